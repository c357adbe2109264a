import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { type HealthReport, siteHealth } from "../../operations/health/health.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { hostArgument, withStore } from "../context.ts";
import { print, printJson } from "../output.ts";

export function register(program: Command): void {
  addCommand(program, "health <site>", {
    does: "list what a site's owner should fix, from the crawl's own visits",
    example: "health bakery.example",
  })
    .action((typed: string, options: CommonOptions) =>
      withStore(options, async (store) => {
        const site = siteOf(hostArgument(typed));
        const report = await siteHealth(store, site);
        if (!report) {
          throw new UsageError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
        }
        await (options.json ? printJson(report) : printHealth(report));
      })
    );
}

async function printHealth({ site, findings, ...basis }: HealthReport): Promise<void> {
  const { pagesVisited, pagesRead, pagesWaiting, lastVisitAt } = basis;
  const verdict = findings.length > 0 ? `${count(findings.length, "kind")} of problem` : "no problem found";
  await print(
    pagesVisited === 0
      ? `${site}: no page has been visited. \`houseguest status ${site}\` says why.`
      : `${site}: ${verdict} in ${
        count(pagesVisited, "page")
      } visited (${pagesRead} read), the last at ${lastVisitAt}.`,
  );
  if (pagesWaiting > 0) await print(`Not visited yet: ${count(pagesWaiting, "page")}.`);
  for (const finding of findings) {
    await print();
    await print(`${finding.title} (${finding.count})`);
    for (const { url, detail, linkedFrom } of finding.places) {
      await print(`  ${url}`);
      await print(`    ${detail}${linkedFrom ? ` Linked from ${linkedFrom}` : ""}`);
    }
    const unlisted = finding.count - new Set(finding.places.map(({ url }) => url)).size;
    if (unlisted > 0) await print(`  … and ${unlisted} more.`);
    await print(`  Fix: ${finding.fix}`);
  }
}
