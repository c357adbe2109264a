// Judges each site, and keeps the verdict in `site_quality`, where its status and the console read it.
import { type RawBuilder, sql, type SqlBool } from "kysely";
import { DAY, type Milliseconds } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { stoppedFeed } from "../../records/feeds/report.ts";
import { permissionFor } from "../../registers/permission.ts";
import type { Tx } from "../../store/engine.ts";
import { WHY_BANNED } from "../../store/reasons.ts";
import type { Row } from "../../store/schema.ts";
import { readSideBySide } from "../../store/side-by-side.ts";
import type { Store } from "../../store/store.ts";
import { PACE_CLUES, whyBehind } from "./capacity.ts";
import { againstCards } from "./cards.ts";
import {
  emptiedPages,
  failingPages,
  noRecords,
  recentPages,
  scriptedPages,
  unreachedItems,
  unreadableText,
} from "./crawl-faults.ts";
import { type Fault, type Figures, measureSite, type Reader, type Sampled } from "./figures.ts";
import { duplicates, implausibleRecords } from "./plausibility.ts";
import {
  missingFields,
  MOST_CHANGES,
  overwrittenKeys,
  pricesMovedTogether,
  sharedCodes,
  suddenChanges,
  unreadFields,
} from "./record-faults.ts";

/** Each warning's code, the gravest first: its bit in a site's need of attention, and what usually mends it. */
export const WARNINGS = {
  "implausible": { severity: 1024, fix: "Compare an example with its page, and teach what is right" },
  "duplicates": {
    severity: 512,
    fix: "If one of a pair comes from a list, teach that it is no item. Otherwise teach its SKU or " +
      "reference, or leave the extra addresses out with `scope.exclude`",
  },
  "needs-script": { severity: 256, fix: "Add its sitemap to the seeds, or ask the site for a feed and `import` it" },
  "incomplete": { severity: 128, fix: "Add a sitemap, or the list's further pages, to the seeds" },
  "unreadable-text": { severity: 64, fix: "Ask the site to name its charset" },
  "no-records": { severity: 32, fix: "Teach the price on one of its items' pages" },
  "sudden-change": { severity: 16, fix: "Compare a record's history with its page, and teach what is now wrong" },
  "failing": { severity: 8, fix: "`requests --site` shows its answers" },
  "missing-field": { severity: 4, fix: "Teach the field" },
  "shared-key": { severity: 2, fix: "Teach the SKU or the reference" },
  "behind": { severity: 1, fix: "Crawl more often or for longer, or raise `revisit.max`" },
} as const;

export type WarningCode = keyof typeof WARNINGS;

/** As it is stored. An example names its record, so that nothing of one that is withdrawn is kept or shown. */
export interface QualityWarning {
  code: WarningCode;
  detail: string;
  fix?: string;
  examples?: Example[];
}

type Example = { record?: number; url?: string; field?: string };

interface Baseline extends Figures {
  /** The crawl had read the whole site. */
  isWhole: boolean;
  /** When a sudden change from these figures was first seen. */
  changedAt?: number;
  /** When a rule was saved or removed, while its pages are still being read again. */
  mendedAt?: number;
}

/** After this long, a sudden change is the site's new normal. */
const CHANGE_SHOWN_MS: Milliseconds = 7 * DAY;
const SITES_AT_ONCE = 50;
const EXAMPLES = 4;
const IS_TRIED = sql<boolean>`(sites.request_count > 0 or sites.state = 'robots-failed'
  or sites.site in (select site from feeds))`;

const OF_SITE = sql`origin_id in (select id from origins where origins.site = sites.site)`;

/** Read along with each site, since they spare most sites most of the queries. */
const CLUES = {
  firstAt: sql<number | null>`(select min(started_at) from requests where requests.site = sites.site)`,
  isListed: sql<SqlBool>`exists (select 1 from hosts where hosts.site = sites.site)`,
  isFed: sql<SqlBool>`exists (select 1 from feeds where feeds.site = sites.site)`,
  hasEmptied: sql<
    SqlBool
  >`exists (select 1 from record_sources as held where held.site = sites.site and missing_at is not null)`,
  hasCounts: sql<SqlBool>`exists (select 1 from urls where ${OF_SITE} and stated is not null)`,
  hasCards: sql<SqlBool>`exists (select 1 from shown_cards where ${OF_SITE})`,
  hasUpdates: sql<SqlBool>`exists (select 1 from (select change from changes where changes.site = sites.site
    limit ${sql.lit(MOST_CHANGES)}) as first where change = 'updated')`,
  ...PACE_CLUES,
};
type Site =
  & Row<"sites">
  & { lastBaseline: string | null }
  & {
    [Name in keyof typeof CLUES]: typeof CLUES[Name] extends RawBuilder<infer Value> ? Value : never;
  };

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
  const due = store.db.selectFrom("sites").leftJoin("site_quality as last", "last.site", "sites.site")
    .selectAll("sites").select("last.baseline as lastBaseline").select(
      Object.entries<RawBuilder<unknown>>(CLUES).map(([name, clue]) => clue.as(name)),
    )
    .$if(options.site !== undefined, (query) => query.where("sites.site", "=", options.site!))
    .$if(!!options.triedOnly, (query) => query.where(IS_TRIED))
    .where((where) =>
      where.or([
        where("last.site", "is", null),
        where("last.request_count", "!=", where.ref("sites.request_count")),
        where("last.checked_at", "<=", now - options.maxAgeMs),
      ])
    ).orderBy("sites.site").limit(SITES_AT_ONCE);
  for (let after = "";;) {
    const sites = await due.where("sites.site", ">", after).$castTo<Site>().execute();
    if (sites.length === 0) return;
    const verdicts = await readSideBySide(
      store,
      sites,
      (db, site) => judge({ db, engine: store.engine, now }, policy, site, !!options.isMended),
    );
    await store.write((tx) => saveVerdicts(tx, verdicts));
    if (options.signal?.aborted) return;
    after = sites.at(-1)!.site;
  }
}

async function judge(reader: Reader, policy: Policy, site: Site, isMended: boolean): Promise<Row<"site_quality">> {
  const { db, now } = reader;
  const before: Baseline | null = JSON.parse(site.lastBaseline ?? "null");
  const { figures, sample, namesakes } = await measureSite(reader, site.site);
  // What is no longer to be crawled cannot go wrong.
  const isWanted = !(site.state in WHY_BANNED) && (await permissionFor(reader, policy, site.site)).ban !== "opted-out";
  const mendedAt = isMended ? now : before?.mendedAt;
  const isComparable = isWanted && before && !mendedAt && (before.changedAt ?? now) > now - CHANGE_SHOWN_MS;
  const changes = isComparable ? suddenChanges(before, figures, before.isWhole) : [];
  const moves = isComparable ? pricesMovedTogether(before, figures) : [];
  const pages = isWanted ? await recentPages(reader, site.site) : [];
  const behind = isWanted && await whyBehind(db, policy, site, now);
  const { records } = figures;
  const cards = isWanted && site.hasCards && records > 0 ? await againstCards(reader, site.site) : undefined;
  const said = (clauses: string[], fix?: string): Fault[] => clauses.map((detail) => ({ detail, fix }));
  const faults: Partial<Record<WarningCode, Fault[]>> = !isWanted ? {} : {
    "implausible": [...implausibleRecords(sample), ...moves, ...cards?.mispriced ?? []],
    "duplicates": duplicates([...sample, ...namesakes]),
    "needs-script": scriptedPages(pages, sample.length > 0),
    "incomplete": [
      ...site.hasCounts && site.state === "up-to-date" ? await unreachedItems(reader, site.site, records) : [],
      ...cards?.unread ?? [],
    ],
    "unreadable-text": unreadableText(pages),
    "no-records": sample.length === 0 ? await noRecords(reader, site, pages) : [],
    "sudden-change": [
      ...said(changes),
      ...site.hasEmptied && records > 0 ? await emptiedPages(reader, site.site, records) : [],
    ],
    "failing": failingPages(site, pages, now),
    "missing-field": [...missingFields(sample), ...unreadFields(sample)],
    "shared-key": [
      ...sharedCodes(sample),
      ...said(site.hasUpdates && records > 0 ? await overwrittenKeys(reader, policy, site.site) : []),
    ],
    "behind": [
      ...said(behind ? [behind] : []),
      ...said(site.isFed ? await stoppedFeed(db, policy, site.site, now) : [], "Ask the site to send its feed again"),
    ],
  };
  const warnings = Object.entries(faults).filter(([, found]) => found.length > 0)
    .map(([code, found]) => warningOf(code as WarningCode, found, sample));
  const fresh: Baseline = { ...figures, isWhole: site.state === "up-to-date" };
  const isBusy = site.state === "crawling" || (site.due_at ?? Infinity) <= now;
  if (mendedAt && isBusy && mendedAt > now - policy.revisit.max) fresh.mendedAt = mendedAt;
  return {
    site: site.site,
    checked_at: now,
    request_count: site.request_count,
    records: figures.records,
    fill: JSON.stringify(figures.fill),
    warnings: JSON.stringify(warnings),
    severity: warnings.reduce((sum, { code }) => sum + WARNINGS[code].severity, 0),
    baseline: JSON.stringify(
      isComparable ? nextBaseline(before, fresh, changes.length + moves.length > 0, policy) : fresh,
    ),
  };
}

function warningOf(code: WarningCode, faults: Fault[], sample: readonly Sampled[]): QualityWarning {
  const fixes = faults.map(({ fix, field }) =>
    fix ?? (field ? `Teach the right ${field} on one of the examples` : WARNINGS[code].fix)
  );
  const examples = faults.flatMap(({ field, pages, records = code === "sudden-change" ? sample : [] }): Example[] =>
    pages?.slice(0, EXAMPLES).map((url) => ({ url, field })) ??
      records.filter(({ id }) => id > 0).slice(0, EXAMPLES).map(({ id }) => ({ record: id, field }))
  );
  return {
    code,
    detail: faults.map(({ detail }) => detail).join("; "),
    fix: `${[...new Set(fixes)].join(". ")}.`,
    examples,
  };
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
