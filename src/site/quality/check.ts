// Judges each site, and keeps the verdict in `site_quality`, where its status and the console read it.
import { sql } from "kysely";
import { DAY, type Milliseconds } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { permissionFor } from "../../registers/permission.ts";
import type { Tx } from "../../store/engine.ts";
import { WHY_BANNED } from "../../store/reasons.ts";
import type { Row } from "../../store/schema.ts";
import { readSideBySide } from "../../store/side-by-side.ts";
import { batchesOf } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { type CardFacts, mispricedCards, pagesOfCards, unreadCards } from "./cards.ts";
import * as crawl from "./crawl-faults.ts";
import { type Baseline, type Fault, measureSite, type Reader, type Site, sitesIn } from "./figures.ts";
import { duplicates, implausibleRecords } from "./plausibility.ts";
import * as records from "./record-faults.ts";

type Check = (facts: crawl.CrawlFacts & CardFacts) => Fault[] | Promise<Fault[]>;

/** Each warning's code, the gravest first: what gives it, and what usually mends it. */
export const WARNINGS = {
  "implausible": {
    checks: [implausibleRecords, records.pricesMovedTogether, mispricedCards],
    fix: "Compare an example with its page, and teach what is right",
  },
  "duplicates": {
    checks: [duplicates],
    fix: "If one of a pair comes from a list, teach that it is no item. Otherwise teach its SKU or " +
      "reference, or leave the extra addresses out with `scope.exclude`",
  },
  "needs-script": {
    checks: [crawl.scriptedPages],
    fix: "Add its sitemap to the seeds, or ask the site for a feed and `import` it",
  },
  "incomplete": {
    checks: [crawl.unreachedItems, unreadCards],
    fix: "Add a sitemap, or the list's further pages, to the seeds",
  },
  "unreadable-text": { checks: [crawl.unreadableText], fix: "Ask the site to name its charset" },
  "no-records": { checks: [crawl.noRecords], fix: "Teach the price on one of its items' pages" },
  "sudden-change": {
    checks: [records.suddenChanges, crawl.emptiedPages],
    fix: "Compare a record's history with its page, and teach what is now wrong",
  },
  "failing": { checks: [crawl.failingPages], fix: "`requests --site` shows its answers" },
  "missing-field": { checks: [records.missingFields, records.unreadFields], fix: "Teach the field" },
  "shared-key": { checks: [records.sharedCodes, records.overwrittenKeys], fix: "Teach the SKU or the reference" },
  "behind": { checks: [crawl.fallenBehind], fix: "Crawl more often or for longer, or raise `revisit.max`" },
} satisfies Record<string, { checks: Check[]; fix: string }>;

export type WarningCode = keyof typeof WARNINGS;
export const WARNING_CODES = Object.keys(WARNINGS) as WarningCode[];

/** Each code is a bit of its own in a site's need of attention. */
export function severityOf(code: WarningCode): number {
  return 2 ** (WARNING_CODES.length - 1 - WARNING_CODES.indexOf(code));
}

/** As it is stored. An example names its record, so that nothing of one that is withdrawn is kept or shown. */
export interface QualityWarning {
  code: WarningCode;
  detail: string;
  fix?: string;
  examples?: Example[];
}

type Example = { record?: number; url?: string; field?: string };

/** After this long, a sudden change is the site's new normal. */
const CHANGE_SHOWN_MS: Milliseconds = 7 * DAY;
const SITES_AT_ONCE = 50;
const EXAMPLES = 4;
const IS_TRIED = sql<boolean>`(sites.request_count > 0 or sites.state = 'robots-failed'
  or sites.site in (select site from feeds))`;

export interface CheckOptions {
  site?: string;
  /** A site is checked if it has had a request since its last check, or if that check is at least this old. */
  maxAgeMs: Milliseconds;
  /** Leaves out the sites that the crawl has not come to yet, of which there may be very many. */
  triedOnly?: boolean;
  /** A rule has just been saved or removed, so the changes that follow are no news. */
  isMended?: boolean;
  /** Ends the check after the sites in hand. The rest stay due. */
  signal?: AbortSignal;
}

export async function checkQuality(store: Store, policy: Policy, options: CheckOptions): Promise<void> {
  const now = await store.now();
  const due = sitesIn(store.db, now)
    .$if(options.site !== undefined, (query) => query.where("sites.site", "=", options.site!))
    .$if(!!options.triedOnly, (query) => query.where(IS_TRIED))
    .where(sql<boolean>`(last.site is null or last.request_count != sites.request_count
      or last.checked_at <= ${now - options.maxAgeMs})`);
  for await (const sites of batchesOf(due, ["sites.site"], { size: SITES_AT_ONCE, clock: store.clock })) {
    const verdicts = await readSideBySide(
      store,
      sites,
      (db, site) => judge({ db, engine: store.engine, now }, policy, site, !!options.isMended),
    );
    await store.write((tx) => saveVerdicts(tx, verdicts));
    if (options.signal?.aborted) return;
  }
}

async function judge(reader: Reader, policy: Policy, site: Site, isMended: boolean): Promise<Row<"site_quality">> {
  const { now } = reader;
  const last: Baseline | null = JSON.parse(site.lastBaseline ?? "null");
  const measured = await measureSite(reader, site);
  const fresh: Baseline = { ...measured.figures, isWhole: site.state === "up-to-date" };
  // What is no longer to be crawled cannot go wrong.
  const isWanted = !(site.state in WHY_BANNED) && (await permissionFor(reader, policy, site.site)).ban !== "opted-out";
  const mendedAt = isMended ? now : last?.mendedAt;
  const before = isWanted && last && !mendedAt && (last.changedAt ?? now) > now - CHANGE_SHOWN_MS ? last : undefined;
  const found = new Map<WarningCode, Fault[]>();
  if (isWanted) {
    const cards = site.hasCards && fresh.records > 0 ? await pagesOfCards(reader, site.site) : [];
    const facts = {
      ...reader,
      ...measured,
      policy,
      site,
      before,
      cards,
      pages: await crawl.recentPages(reader, site.site),
    };
    for (const code of WARNING_CODES) {
      const faults: Fault[] = [];
      for (const check of WARNINGS[code].checks) faults.push(...await check(facts));
      if (faults.length > 0) found.set(code, faults);
    }
  }
  const isBusy = site.state === "crawling" || (site.due_at ?? Infinity) <= now;
  if (mendedAt && isBusy && mendedAt > now - policy.revisit.max) fresh.mendedAt = mendedAt;
  const hasChanged = [...found.values()].flat().some(({ isChange }) => isChange);
  return {
    site: site.site,
    checked_at: now,
    request_count: site.request_count,
    records: fresh.records,
    fill: JSON.stringify(fresh.fill),
    warnings: JSON.stringify([...found].map(([code, faults]) => warningOf(code, faults))),
    severity: found.keys().reduce((sum, code) => sum + severityOf(code), 0),
    baseline: JSON.stringify(before ? nextBaseline(before, fresh, hasChanged, policy) : fresh),
  };
}

function warningOf(code: WarningCode, faults: Fault[]): QualityWarning {
  const fixes = faults.map(({ fix, field }) =>
    fix ?? (field ? `Teach the right ${field} on one of the examples` : WARNINGS[code].fix)
  );
  const examples = faults.flatMap(({ field, pages, records = [] }): Example[] =>
    pages?.slice(0, EXAMPLES).map((url) => ({ url, field })) ??
      records.filter(({ id }) => id > 0).slice(0, EXAMPLES).map(({ id }) => ({ record: id, field }))
  );
  const detail = faults.map(({ detail }) => detail).join("; ");
  return { code, detail, fix: `${[...new Set(fixes)].join(". ")}.`, examples };
}

/** A change reaches the records page by page, so a baseline stands for a whole round of revisits. */
function nextBaseline(before: Baseline, fresh: Baseline, hasChanged: boolean, { revisit }: Policy): Baseline {
  if (hasChanged) return { changedAt: fresh.at, ...before };
  const hasGrown = fresh.records > before.records * 1.1 || (fresh.isWhole && !before.isWhole);
  return hasGrown || before.at + revisit.max <= fresh.at ? fresh : { ...before, changedAt: undefined };
}

async function saveVerdicts({ db }: Tx, verdicts: Row<"site_quality">[]): Promise<void> {
  const fresh = Object.fromEntries(Object.keys(verdicts[0]).map((column) => [column, sql.ref(`excluded.${column}`)]));
  await db.insertInto("site_quality").values(verdicts).onConflict((row) => row.column("site").doUpdateSet(fresh))
    .execute();
}
