import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { getHealth, type HealthReport, verdictOf } from "../../operations/health/health.ts";
import { command, type Terminal } from "../../operations/operation.ts";
import { healthFile } from "../../web/health-view.ts";

export const health = command({
  summary: getHealth.declared.summary,
  usage: "health <site>",
  example: "health bakery.example --format html",
  flags: {
    site: getHealth.declared.input.site,
    format: z.enum(["text", "html"]).default("text").describe("Text, or one HTML file to send to the owner."),
  },
  async run({ format, site }, terminal) {
    if (terminal.json && format === "html") throw new UsageError("Give --json or --format html, not both.");
    const { store, policy } = await terminal.context();
    const report = await getHealth(store, policy, { site });
    if (format === "html") await terminal.write(await healthFile(report, policy.identity));
    else await (terminal.json ? terminal.printJson(report) : printHealth(report, terminal));
  },
});

async function printHealth(report: HealthReport, { print }: Terminal): Promise<void> {
  const { site, pagesWaiting, lastVisitAt, findings, fixed } = report;
  await print(`${site}: ${verdictOf(report)}`);
  await print(lastVisitAt ? `Last visited at ${lastVisitAt}.` : `\`houseguest status ${site}\` says more.`);
  if (pagesWaiting > 0) await print(`Not visited yet: ${count(pagesWaiting, "page")}.`);
  for (const finding of findings) {
    await print("", `${finding.title} (${finding.count})`);
    for (const { url, detail, linkedFrom } of finding.places) {
      await print(`  ${url}`, `    ${detail}${linkedFrom ? ` Linked from ${linkedFrom}` : ""}`);
    }
    const unlisted = finding.count - new Set(finding.places.map(({ url }) => url)).size;
    if (unlisted > 0) await print(`  … and ${unlisted} more.`);
    await print(`  Fix: ${finding.fix}`);
  }
  if (fixed.length === 0) return;
  await print("", "Fixed since the last report", ...fixed.map(({ title, url }) => `  ${title}: ${url}`));
}
