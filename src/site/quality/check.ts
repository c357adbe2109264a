// Judges each site, and keeps the verdict in `site_quality`, where its status and the console read it.
import { sql } from "kysely";
import { DAY, type Milliseconds } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { stoppedFeed } from "../../records/feeds/report.ts";
import { permissionFor } from "../../registers/permission.ts";
import type { Tx } from "../../store/engine.ts";
import { WHY_BANNED } from "../../store/reasons.ts";
import type { Row } from "../../store/schema.ts";
import { readSideBySide } from "../../store/side-by-side.ts";
import type { Store } from "../../store/store.ts";
import { whyBehind } from "./capacity.ts";
import { emptiedPages, failingPages, noRecords, recentPages, unreachedItems, unreadableText } from "./crawl-faults.ts";
import { type Figures, measureSite, type Reader } from "./figures.ts";
import { missingFields, overwrittenKeys, sharedCodes, suddenChanges } from "./record-faults.ts";

/** Each warning's code, and how much it adds to a site's need of attention. */
export const SEVERITY = {
  "incomplete": 128,
  "unreadable-text": 64,
  "no-records": 32,
  "sudden-change": 16,
  "failing": 8,
  "missing-field": 4,
  "shared-key": 2,
  "behind": 1,
} as const;

export type WarningCode = keyof typeof SEVERITY;

export interface QualityWarning {
  code: WarningCode;
  /** A clause, which quotes nothing from the site. */
  detail: string;
}

interface Baseline extends Figures {
  /** The crawl had read the whole site. */
  isWhole: boolean;
  /** When a sudden change from these figures was first seen. */
  changedAt?: number;
}

/** After this long, a sudden change is the site's new normal. */
const CHANGE_SHOWN_MS: Milliseconds = 7 * DAY;
const SITES_AT_ONCE = 25;
const IS_TRIED = sql<boolean>`(sites.request_count > 0 or sites.state = 'robots-failed'
  or sites.site in (select site from feeds))`;

export interface CheckOptions {
  site?: string;
  /** A site is checked if it has had a request since its last check, or if that check is at least this old. */
  maxAgeMs: Milliseconds;
  /** Leaves out the sites that the crawl has not come to yet, of which there may be very many. */
  triedOnly?: boolean;
  /** Ends the check after the sites in hand. The rest stay due. */
  signal?: AbortSignal;
}

export async function checkQuality(store: Store, policy: Policy, options: CheckOptions): Promise<void> {
  const now = await store.now();
  const due = store.db.selectFrom("sites").leftJoin("site_quality as last", "last.site", "sites.site")
    .selectAll("sites").select("last.baseline as lastBaseline")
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
    const sites = await due.where("sites.site", ">", after).execute();
    if (sites.length === 0) return;
    const verdicts = await readSideBySide(
      store,
      sites,
      (db, site) => judge({ db, engine: store.engine, now }, policy, site, JSON.parse(site.lastBaseline ?? "null")),
    );
    await store.write((tx) => saveVerdicts(tx, verdicts));
    if (options.signal?.aborted) return;
    after = sites.at(-1)!.site;
  }
}

async function judge(
  reader: Reader,
  policy: Policy,
  site: Row<"sites">,
  before: Baseline | null,
): Promise<Row<"site_quality">> {
  const { now } = reader;
  const { figures, sample } = await measureSite(reader, site.site);
  // What is no longer to be crawled cannot go wrong.
  const isWanted = !(site.state in WHY_BANNED) && (await permissionFor(reader, policy, site.site)).ban !== "opted-out";
  const isComparable = isWanted && before && (before.changedAt ?? now) > now - CHANGE_SHOWN_MS;
  const changes = isComparable ? suddenChanges(before, figures, before.isWhole) : [];
  const pages = isWanted ? await recentPages(reader, site.site) : [];
  const behind = isWanted && await whyBehind(reader.db, policy, site.site, now);
  const hasRecords = figures.records > 0;
  const faults: Partial<Record<WarningCode, string[]>> = !isWanted ? {} : {
    "incomplete": site.state === "up-to-date" ? await unreachedItems(reader, site.site, figures.records) : [],
    "unreadable-text": await unreadableText(reader, pages),
    "no-records": sample.length === 0 ? await noRecords(reader, site, pages) : [],
    "sudden-change": [...changes, ...hasRecords ? await emptiedPages(reader, site.site, figures.records) : []],
    "failing": failingPages(site, pages, now),
    "missing-field": missingFields(sample),
    "shared-key": [...sharedCodes(sample), ...hasRecords ? await overwrittenKeys(reader, policy, site.site) : []],
    "behind": [...behind ? [behind.detail] : [], ...await stoppedFeed(reader.db, policy, site.site, now)],
  };
  const warnings = Object.entries(faults).filter(([, clauses]) => clauses.length > 0)
    .map(([code, clauses]): QualityWarning => ({ code: code as WarningCode, detail: clauses.join("; ") }));
  const fresh: Baseline = { ...figures, isWhole: site.state === "up-to-date" };
  return {
    site: site.site,
    checked_at: now,
    request_count: site.request_count,
    records: figures.records,
    fill: JSON.stringify(figures.fill),
    warnings: JSON.stringify(warnings),
    severity: warnings.reduce((sum, { code }) => sum + SEVERITY[code], 0),
    baseline: JSON.stringify(isComparable ? nextBaseline(before, fresh, changes.length > 0, policy) : fresh),
  };
}

/** A change reaches the records page by page, so a baseline stands for a whole round of revisits. */
function nextBaseline(before: Baseline, fresh: Baseline, hasChanged: boolean, { revisit }: Policy): Baseline {
  if (hasChanged) return { changedAt: fresh.at, ...before };
  const hasGrown = fresh.records > before.records * 1.1 || (fresh.isWhole && !before.isWhole);
  return hasGrown || before.at + revisit.max <= fresh.at ? fresh : { ...before, changedAt: undefined };
}

async function saveVerdicts(tx: Tx, verdicts: Row<"site_quality">[]): Promise<void> {
  await tx.db.insertInto("site_quality").values(verdicts).onConflict((row) =>
    row.column("site").doUpdateSet(({ ref }) => ({
      checked_at: ref("excluded.checked_at"),
      request_count: ref("excluded.request_count"),
      records: ref("excluded.records"),
      fill: ref("excluded.fill"),
      warnings: ref("excluded.warnings"),
      severity: ref("excluded.severity"),
      baseline: ref("excluded.baseline"),
    }))
  ).execute();
}
