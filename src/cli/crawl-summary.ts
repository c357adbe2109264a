import { count } from "../core/text.ts";
import { formatDuration } from "../core/time.ts";
import type { Ending, RunSummary } from "../crawl/run-control.ts";
import { type SiteStatus, siteStatuses } from "../operations/sites/site-status.ts";
import type { Policy } from "../policy/policy.ts";
import type { Store } from "../store/store.ts";
import { print, printJson } from "./output.ts";

/** `status` lists them all. */
const MOST_NAMED = 50;

const ENDINGS: Record<Ending, string> = {
  done: "Done",
  "time-up": "Time is up",
  "max-pages": "Reached --max-pages",
  interrupted: "Interrupted",
  failed: "Failed",
};

interface Remark {
  site: string;
  why: string;
}

/** Ends a crawl with what it did, which sites gave nothing and why, and which are left waiting. */
export async function printSummary(store: Store, policy: Policy, summary: RunSummary, json?: boolean): Promise<void> {
  const took = await store.now() - summary.startedAt;
  const remarks = { gaveNothing: [] as Remark[], waiting: [] as Remark[], warnings: [] as Remark[] };
  let records = 0;
  let nextRequestAt: string | undefined;
  for await (const status of siteStatuses(store)) {
    const { site, whyNothing } = status;
    records += status.records;
    if (whyNothing) remarks.gaveNothing.push({ site, why: whyNothing });
    const why = whyWaiting(status);
    if (why) remarks.waiting.push({ site, why });
    remarks.warnings.push(...status.warnings.map((why) => ({ site, why })));
    if (status.nextRequestAt && status.nextRequestAt < (nextRequestAt ?? "~")) nextRequestAt = status.nextRequestAt;
  }
  const { ending, requests, pages, added, updated } = summary;
  if (json) return await printJson({ ending, requests, pages, added, updated, records, nextRequestAt, ...remarks });

  await print(
    `${ENDINGS[ending]} after ${formatDuration(took)}: ${count(requests, "request")}, ${count(pages, "page")}, ` +
      `${count(added, "record")} added and ${updated.toLocaleString("en")} updated. ${
        count(records, "live record")
      } in all.`,
  );
  await printRemarks("Gave nothing", remarks.gaveNothing);
  await printRemarks("Left waiting", remarks.waiting);
  await printRemarks("Warnings", remarks.warnings);
  if (nextRequestAt && remarks.waiting.length === 0) await print(`The next request is due at ${nextRequestAt}.`);
  if (policy.promises["owner-confirms"]) {
    await print("Findings are suggestions until confirmed: see `houseguest review list`.");
  }
}

function whyWaiting({ queued, nextRequestAt, why, whyNothing }: SiteStatus): string | undefined {
  const cause = why === whyNothing ? undefined : why;
  if (queued === 0 || !nextRequestAt) return cause;
  return `${count(queued, "URL")} queued, next request at ${nextRequestAt}${cause ? `; ${cause}` : ""}`;
}

async function printRemarks(heading: string, remarks: readonly Remark[]): Promise<void> {
  if (remarks.length === 0) return;
  await print(`${heading}:`);
  for (const { site, why } of remarks.slice(0, MOST_NAMED)) await print(`  ${site}: ${why}`);
  if (remarks.length > MOST_NAMED) await print(`  and ${remarks.length - MOST_NAMED} more: see \`houseguest status\``);
}
