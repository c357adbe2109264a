// Whether a site's pages fit into `revisit.max` at the pace that the bot has promised.
import { sql } from "kysely";
import { count } from "../../core/text.ts";
import { DAY, formatDuration, isoTime, type Milliseconds, MINUTE, SECOND } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { HAS_FINDINGS, QUEUED } from "../../store/conditions.ts";
import type { Db, Row } from "../../store/schema.ts";
import { BARREN, type Tally } from "../profile/patterns.ts";

type Terms = Pick<Policy, "pace" | "revisit" | "promises">;

export interface Behind {
  /** Pages with records, and as many of the unread ones as are likely to have some. */
  pages: number;
  /** From the start of one request to the start of the next. */
  requestMs: Milliseconds;
  /** How many requests fit into `revisit.max`. */
  fit: number;
  /** The numbers in words, with what to change. */
  detail: string;
}

const TIMED_REQUESTS = 50;

/** Columns of a query on `sites`, for `mayBeBehind`. */
export const PACE_CLUES = {
  crawlDelay: sql<number | null>`(select max(crawl_delay_ms) from origins where origins.site = sites.site)`,
  oldestRead: sql<number | null>`(select min((select min(public_at) from urls
    where origin_id = origins.id and findings > 0 and urls.failures = 0)) from origins where origins.site = sites.site)`,
};

/** A quick test that most sites fail, which spares them `whyBehind`. */
export function mayBeBehind(
  site: Pick<Row<"sites">, "url_count"> & Record<keyof typeof PACE_CLUES, number | null> & { queued?: number | null },
  { pace, revisit }: Terms,
  now: number,
): boolean {
  const requestMs = Math.max(pace.max_gap, site.crawlDelay ?? 0) + MINUTE;
  return (site.url_count + (site.queued ?? 0) + 1) * requestMs > revisit.max ||
    (site.oldestRead ?? now) < now - revisit.max;
}

/** Says so if the site cannot all be read within `revisit.max`, or could but the runs are too few or too short. */
export async function whyBehind(db: Db, terms: Terms, site: string, now: number): Promise<Behind | undefined> {
  const { pace, revisit } = terms;
  const load = await loadOf(db, site, now - revisit.max - DAY);
  // Under a budget, most of a long queue is never meant to be read.
  const unread = terms.promises.budget ? 0 : Math.round(load.unread * (load.fruitful + 1) / (load.fetched + 1));
  const pages = load.giving + unread;
  if (pages === 0) return undefined;
  const gap = Math.max((pace.min_gap + pace.max_gap) / 2, load.crawlDelay);
  const answerMs = await answerTime(db, site);
  const requestMs = Math.max(1, Math.round(gap + answerMs));
  const fit = Math.floor(revisit.max / requestMs);
  const most = `revisit.max (${formatDuration(revisit.max)})`;

  if (pages <= fit) {
    const detail = `${count(load.overdue, "page")} of its ${pages.toLocaleString("en")} went unread for longer than ` +
      `${most}. All would fit in ${formatDuration(pages * requestMs)}, so crawl more often or for longer.`;
    return load.overdue > 0 && load.isActive ? { pages, requestMs, fit, detail } : undefined;
  }
  const gapThatFits = Math.floor(revisit.max / pages - answerMs);
  const faster = gapThatFits >= Math.max(1, load.crawlDelay)
    ? `, shorten pace.min_gap and pace.max_gap to ${formatDuration(gapThatFits)}`
    : "";
  const detail = `It cannot fit into ${most}: ${unread > 0 ? "about " : ""}${count(pages, "page")} at ` +
    `${load.crawlDelay >= gap && gap > 0 ? "its Crawl-delay" : "a gap"} of ${formatDuration(gap)} take ` +
    `${formatDuration(Math.ceil(pages * requestMs / SECOND) * SECOND)}, and only ${fit.toLocaleString("en")} fit. ` +
    `Raise revisit.max above that${faster}, or leave pages out with scope.exclude.`;
  return { pages, requestMs, fit, detail };
}

interface Load extends Record<"giving" | "overdue" | "unread" | "fetched" | "fruitful" | "crawlDelay", number> {
  /** Nothing but the runs' length holds it up. */
  isActive: boolean;
}

async function loadOf(db: Db, site: string, overdueBefore: number): Promise<Load> {
  const origins = db.selectFrom("origins").where("site", "=", site);
  const urls = db.selectFrom("urls").select(sql<number>`count(*)`.as("n"))
    .where("origin_id", "in", origins.select("id"));
  const tallies = await db.selectFrom("beliefs").select("claim").where("origin_id", "in", origins.select("id"))
    .where("kind", "=", BARREN.name).execute();
  const sumOf = (count: keyof Tally): number => tallies.reduce((sum, { claim }) => sum + JSON.parse(claim)[count], 0);
  const row = await db.selectFrom("sites").where("site", "=", site).select([
    "state",
    urls.where(HAS_FINDINGS).as("giving"),
    urls.where(HAS_FINDINGS).where(sql<boolean>`failures = 0`).where("public_at", "<", overdueBefore).as("overdue"),
    urls.where(QUEUED).where("kind", "=", "page").where("fetched_at", "is", null).as("unread"),
    origins.select((origin) => origin.fn.max("crawl_delay_ms").as("n")).as("crawlDelay"),
    origins.select((origin) => origin.fn.max("down_since").as("n")).as("downSince"),
  ]).executeTakeFirst();
  return {
    giving: row?.giving ?? 0,
    overdue: row?.overdue ?? 0,
    unread: row?.unread ?? 0,
    fetched: sumOf("fetched"),
    fruitful: sumOf("fruitful"),
    crawlDelay: row?.crawlDelay ?? 0,
    isActive: (row?.state === "crawling" || row?.state === "up-to-date") && row.downSince === null,
  };
}

/** The median, so that one time-out does not count. */
async function answerTime(db: Db, site: string): Promise<Milliseconds> {
  const latest = await db.selectFrom("requests").select(["started_at", "ended_at"]).where("site", "=", site)
    .orderBy("started_at", "desc").limit(TIMED_REQUESTS).execute();
  const times = latest.flatMap(({ started_at, ended_at }) => ended_at === null ? [] : ended_at - started_at);
  return times.sort((a, b) => a - b)[times.length >> 1] ?? 0;
}

/** A sentence for each of the site's hosts that is in an outage. */
export async function outagesOf(db: Db, site: string): Promise<string[]> {
  const down = await db.selectFrom("origins").select(["origin", "failing_since", "probe_at"]).where("site", "=", site)
    .where("down_since", "is not", null).execute();
  return down.map(({ origin, failing_since, probe_at }) =>
    `${origin} seems to be down: its pages have all failed or redirected since ${isoTime(failing_since!)}. ` +
    `Its records are held until they expire, and it is next tried after ${isoTime(probe_at!)}.`
  );
}
