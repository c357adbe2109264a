import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { siteQualities, type SiteQuality, siteQuality } from "../../operations/sites/quality.ts";
import type { Policy } from "../../policy/policy.ts";
import { percent } from "../../site/quality/figures.ts";
import type { Store } from "../../store/store.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { hostArgument, withStore } from "../context.ts";
import { print, printJson, printTable } from "../output.ts";

export function register(program: Command): void {
  addCommand(program, "quality [site]", {
    does: "show how full each site's records are and what looks wrong, the worst site first",
    example: "quality shop.example",
  })
    .action((site: string | undefined, options: CommonOptions) =>
      withStore(
        options,
        (store, policy) =>
          site === undefined
            ? showAll(store, policy, options)
            : showOne(store, policy, siteOf(hostArgument(site)), options),
      )
    );
}

async function showAll(store: Store, policy: Policy, { json }: CommonOptions): Promise<void> {
  const qualities = siteQualities(store, policy);
  if (json) { for await (const quality of qualities) await printJson(quality); }
  else await printTable(["SITE", "RECORDS", "WARNINGS"], rowsOf(qualities));
}

async function* rowsOf(qualities: AsyncIterable<SiteQuality>): AsyncGenerator<string[]> {
  for await (const { site, records, warnings } of qualities) {
    const [first = "none", ...rest] = warnings.map(({ code, detail }) => `${code}: ${detail}`);
    yield [site, String(records), first];
    for (const warning of rest) yield ["", "", warning];
  }
}

async function showOne(store: Store, policy: Policy, site: string, { json }: CommonOptions): Promise<void> {
  const quality = await siteQuality(store, policy, site);
  if (!quality) throw new UsageError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
  if (json) return await printJson(quality);
  const { records, fill, warnings } = quality;
  await print(`${site}: ${count(records, "record")}, ${count(warnings.length, "warning")}`);
  for (const { code, detail } of warnings) await print(`  ${code}: ${detail}`);
  if (Object.keys(fill).length === 0) return;
  await print();
  await printTable(["FIELD", "FILLED"], Object.entries(fill).map(([field, share]) => [field, percent(share)]));
}
