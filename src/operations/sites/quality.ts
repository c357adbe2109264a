// How full each site's records are, and what looks wrong with it.
import { sql } from "kysely";
import * as z from "zod";
import type { Fields } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import type { Policy } from "../../policy/policy.ts";
import { fieldNamed } from "../../record-types/registry.ts";
import { isLive, SOURCE_PAGE } from "../../records/live-records.ts";
import {
  checkQuality,
  type QualityWarning,
  severityOf,
  WARNING_CODES,
  type WarningCode,
  WARNINGS,
} from "../../site/quality/check.ts";
import { percent } from "../../site/quality/figures.ts";
import { unlessDiskIsFull } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { listed, listOf, paging, SITE, word } from "../fields.ts";
import { operation } from "../operation.ts";
import { briefText, fieldLabel } from "../review/values.ts";
import { ofKnownSite } from "./site-status.ts";

const EXAMPLE = z.object({
  url: z.string(),
  field: z.string().optional().describe("The field that looks wrong."),
  value: z.unknown().optional().describe("What the record has in that field, or else its name."),
});

const QUALITY = z.object({
  site: z.string(),
  records: z.int(),
  fill: z.record(z.string(), z.number())
    .describe("For each field, the share of the records that have it. On a large site, that of a sample."),
  warnings: z.array(
    z.object({
      code: word(...WARNING_CODES),
      detail: z.string(),
      fix: z.string().describe("The step that mends it."),
      examples: z.array(EXAMPLE),
    }),
  ).describe("The gravest first."),
}).meta({ id: "Quality" });
export type SiteQuality = z.output<typeof QUALITY>;

export interface QualityTotals {
  sites: number;
  /** The sites with any warning, and with each. */
  warned: number;
  byCode: Record<WarningCode, number>;
  /** For each field of the built-in types, over the records of the largest sites. */
  fill: Record<string, number>;
}

type Verdict = Pick<Row<"site_quality">, "site" | "records" | "fill" | "warnings" | "severity">;

const LARGEST_SITES = 1000;
const SITES_AT_ONCE = 2000;
const COLUMNS = ["site", "records", "fill", "warnings", "severity"] as const;

export const getQuality = operation({
  summary: "How complete a site's records are, and what looks wrong",
  route: "GET /sites/{site}/quality",
  input: { site: SITE },
  output: QUALITY,
  run: async ({ site }, { store, policy }) => ofKnownSite(site, await siteQuality(store, policy, site)),
  command: {
    async print({ site, records, fill, warnings }, { print, table }) {
      await print(`${site}: ${count(records, "record")}, ${count(warnings.length, "warning")}`);
      for (const { code, detail, fix, examples } of warnings) {
        const lines = examples.map((one) => `    ${one.url}  ${exampleText(one)}`.trimEnd());
        await print(`  ${code}: ${detail}`, ...lines, `    ${fix}`);
      }
      const { url, field } = warnings.flatMap(({ examples }) => examples).find(({ field }) => field) ?? {};
      if (url) {
        await print("", `To teach: houseguest teach --url '${url.replaceAll("'", "%27")}' --set ${field}=VALUE --save`);
      }
      if (Object.keys(fill).length === 0) return;
      await print("");
      await table(["FIELD", "FILLED"], Object.entries(fill).map(([field, share]) => [field, percent(share)]));
    },
  },
});

/** The command checks every site first. The route gives what was last found. */
export const listQuality = operation({
  summary: "Show how full each site's records are and what looks wrong, the worst site first",
  route: "GET /quality",
  input: paging(z.int().min(0)),
  output: listOf(QUALITY),
  async run({ limit, after: offset = 0 }, { store }) {
    const items = await lastQualities(store, { offset, limit: limit + 1 });
    return listed({ items: items.slice(0, limit), next: items.length > limit ? offset + limit : undefined });
  },
  command: {
    usage: "quality [site]",
    example: "quality shop.example",
    flags: { site: SITE.optional() },
    async run({ site }, { show, context, policy, json, printJson, table }) {
      if (site !== undefined) return await show(getQuality, { site });
      const qualities = siteQualities((await context()).store, policy);
      if (json) { for await (const quality of qualities) await printJson(quality); }
      else await table(["SITE", "RECORDS", "WARNINGS"], rowsOf(qualities));
    },
  },
});

async function* rowsOf(qualities: AsyncIterable<SiteQuality>): AsyncGenerator<string[]> {
  for await (const { site, records, warnings } of qualities) {
    const [first = "none", ...rest] = warnings.map(({ code, detail }) => `${code}: ${detail}`);
    yield [site, String(records), first];
    for (const warning of rest) yield ["", "", warning];
  }
}

/** Checks one site now. Undefined if it is not in the crawl. */
export async function siteQuality(store: Store, policy: Policy, site: string): Promise<SiteQuality | undefined> {
  await checkQuality(store, policy, { site, maxAgeMs: 0 }).catch(unlessDiskIsFull);
  const row = await store.db.selectFrom("site_quality").select(COLUMNS).where("site", "=", site).executeTakeFirst();
  return row && (await withExamples(store, [row]))[0];
}

/** Checks every site now, and gives those that most need attention first. */
export async function* siteQualities(store: Store, policy: Policy): AsyncGenerator<SiteQuality> {
  await checkQuality(store, policy, { maxAgeMs: 0 }).catch(unlessDiskIsFull);
  for (let offset = 0;; offset += SITES_AT_ONCE) {
    const page = await lastQualities(store, { offset, limit: SITES_AT_ONCE });
    if (page.length === 0) return;
    yield* page;
  }
}

/** As they were last checked, in the same order. Among equals, the site with more records at stake comes first. */
export async function lastQualities(
  store: Store,
  { offset = 0, limit }: { offset?: number; limit: number },
): Promise<SiteQuality[]> {
  const rows = await store.db.selectFrom("site_quality").select(COLUMNS).orderBy("severity", "desc")
    .orderBy(sql`case when severity > 0 then records else 0 end`, "desc").orderBy("site").limit(limit).offset(offset)
    .execute();
  return await withExamples(store, rows);
}

/** As they were last checked. */
export async function qualityTotals(store: Store): Promise<QualityTotals> {
  const groups = await store.db.selectFrom("site_quality").select(["severity", sql<number>`count(*)`.as("sites")])
    .groupBy("severity").execute();
  const sitesWith = (test: (severity: number) => boolean): number =>
    sumOf(groups.filter(({ severity }) => test(severity)), "sites");
  const byCode = WARNING_CODES.map((code) => [code, sitesWith((severity) => (severity & severityOf(code)) > 0)]);
  return {
    sites: sitesWith(() => true),
    warned: sitesWith((severity) => severity > 0),
    byCode: Object.fromEntries(byCode),
    fill: await overallFill(store),
  };
}

async function overallFill({ db }: Store): Promise<QualityTotals["fill"]> {
  const sites = await db.selectFrom("site_quality").select(["records", "fill"]).where("records", ">", 0)
    .orderBy("records", "desc").limit(LARGEST_SITES).execute();
  const counts = sites.flatMap(({ records, fill }) =>
    Object.entries<number>(JSON.parse(fill)).map(([field, share]) => ({ field, records, filled: share * records }))
  );
  const shares = [...Map.groupBy(counts.filter(({ field }) => fieldNamed(field)), ({ field }) => field)]
    .map(([field, all]) => [field, sumOf(all, "filled") / sumOf(all, "records")] as const);
  return Object.fromEntries(shares.map(([field, share]) => [field, Number(share.toFixed(3))]));
}

function sumOf<Name extends string>(rows: readonly Record<Name, number>[], name: Name): number {
  return rows.reduce((sum, row) => sum + row[name], 0);
}

/** An example whose record has since been withdrawn is left out. */
async function withExamples(store: Store, verdicts: Verdict[]): Promise<SiteQuality[]> {
  const stored = verdicts.map(({ warnings }): QualityWarning[] => JSON.parse(warnings));
  const ids = stored.flat().flatMap(({ examples = [] }) => examples.flatMap(({ record }) => record ?? []));
  const live = new Map<number, { url: string; data: Fields }>();
  for (const some of chunks(ids)) {
    const rows = await store.db.selectFrom("records").select(["id", "data", "url", SOURCE_PAGE.as("page")])
      .where("id", "in", some).where(isLive(await store.now())).execute();
    for (const { id, data, url, page } of rows) live.set(id, { url: page ?? url, data: JSON.parse(data) });
  }
  return verdicts.map(({ site, records, fill }, index) => {
    const warnings = stored[index].map(({ code, detail, fix = WARNINGS[code].fix, examples = [] }) => {
      const shown = examples.flatMap(({ record, url: page, field }) => {
        const { url = page, data } = live.get(record!) ?? {};
        return url ? { url, field, value: field ? data?.[field] : data?.name ?? data?.address } : [];
      });
      return { code, detail, fix, examples: shown };
    });
    return { site, records, fill: JSON.parse(fill), warnings };
  });
}

export function exampleText({ field, value }: z.output<typeof EXAMPLE>): string {
  return field ? `${fieldLabel(field)}: ${briefText(field, value)}` : String(value ?? "");
}
