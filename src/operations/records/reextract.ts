import { count } from "../../core/text.ts";
import * as copies from "../../crawl/reextract.ts";
import { SITE } from "../fields.ts";
import { operation } from "../operation.ts";
import { getSite } from "../sites/site-status.ts";

export const reextract = operation({
  summary: "Read the working copies again with today's rules and lessons, and send no request",
  route: "POST /sites/{site}/reextract",
  input: { site: SITE.optional().describe("Only this site's copies.") },
  output: copies.REEXTRACTED,
  async run({ site }, { store, policy, note }) {
    if (site !== undefined) await getSite(store, site);
    const result = await copies.reextract(store, policy, { site });
    for (const warning of result.warnings) note(`warning: ${warning}`, "warning");
    if (policy.keep.copies === 0 && result.pages === 0) {
      note('keep.copies is "0s", so there are no working copies. New rules apply to each page at its next visit.');
    }
    return result;
  },
  command: {
    usage: "reextract",
    example: "reextract --site agent.example",
    async print({ pages, added, updated, skipped }, { print }) {
      await print(`Read ${count(pages, "page")} again: ${count(added, "record")} added, ${updated} updated.`);
      if (skipped > 0) await print(`Skipped ${count(skipped, "page")} that changed, or may no longer be read.`);
    },
  },
});
