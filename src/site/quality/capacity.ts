// Whether a site's pages fit into `revisit.max` at the pace that the bot has promised.
import { type SelectQueryBuilder, sql } from "kysely";
import { count } from "../../core/text.ts";
import { DAY, formatDuration, isoTime, type Milliseconds, MINUTE, SECOND } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { liveCount } from "../../records/live-records.ts";
import { HAS_FINDINGS } from "../../store/conditions.ts";
import type { Db, Row, Schema } from "../../store/schema.ts";
import { BARREN, type Tally } from "../profile/patterns.ts";

type Terms = Pick<Policy, "pace" | "revisit" | "promises">;

const TIMED_REQUESTS = 50;
const MOST_OVERDUE_COUNTED = 10_000;

/** For a row of `sites`, the longest that any of its origins asks for. */
export const CRAWL_DELAY = sql<number>`(select coalesce(max(crawl_delay_ms), 0) from origins where site = sites.site)`;

/** The sites with their counts, and with clues that spare most of them any other query. */
export function countedSites(db: Db, now: number): SelectQueryBuilder<Schema, "sites", CountedSite> {
  return db.selectFrom("sites").selectAll("sites").select([
    liveCount(now).as("records"),
    CRAWL_DELAY.as("crawlDelay"),
    sql<number | null>`(select min(down_since) from origins where site = sites.site)`.as("downSince"),
    sql<number | null>`(select min((select min(public_at) from urls where origin_id = origins.id and findings > 0
      and urls.failures = 0)) from origins where site = sites.site)`.as("oldestRead"),
  ]);
}

export type CountedSite =
  & Row<"sites">
  & { records: number; crawlDelay: number }
  & Record<"downSince" | "oldestRead", number | null>;

/**
 * Says so, with what to change, if the site cannot all be read within `revisit.max`, or could but the runs are too few
 * or too short.
 */
export async function whyBehind(db: Db, terms: Terms, site: CountedSite, now: number): Promise<string | undefined> {
  const { pace, revisit } = terms;
  const { crawlDelay } = site;
  const longestPass = (site.giving_count + site.unread_count) * (Math.max(pace.max_gap, crawlDelay) + MINUTE);
  if (longestPass <= revisit.max && (site.oldestRead ?? now) >= now - revisit.max) return undefined;
  // Under a budget, most of a long queue is never meant to be read.
  const unread = terms.promises.budget ? 0 : Math.round(site.unread_count * await fruitfulShare(db, site.site));
  const pages = site.giving_count + unread;
  if (pages === 0) return undefined;
  const gap = Math.max((pace.min_gap + pace.max_gap) / 2, crawlDelay);
  const answerMs = await answerTime(db, site.site);
  const requestMs = Math.max(1, Math.round(gap + answerMs));
  const fit = Math.floor(revisit.max / requestMs);
  const most = `revisit.max (${formatDuration(revisit.max)})`;

  if (pages <= fit) {
    // Otherwise something besides the runs' length holds it up.
    const isActive = (site.state === "crawling" || site.state === "up-to-date") && site.downSince === null;
    const overdue = isActive ? await countUnreadSince(db, site.site, now - revisit.max - DAY) : 0;
    if (overdue === 0) return undefined;
    return `${overdue === MOST_OVERDUE_COUNTED ? "At least " : ""}${count(overdue, "page")} of its ` +
      `${pages.toLocaleString("en")} went unread for longer than ${most}. All would fit in ` +
      `${formatDuration(pages * requestMs)}, so crawl more often or for longer.`;
  }
  const gapThatFits = Math.floor(revisit.max / pages - answerMs);
  const faster = gapThatFits >= Math.max(1, crawlDelay)
    ? `, shorten pace.min_gap and pace.max_gap to ${formatDuration(gapThatFits)}`
    : "";
  return `It cannot fit into ${most}: ${unread > 0 ? "about " : ""}${count(pages, "page")} at ` +
    `${crawlDelay >= gap && gap > 0 ? "its Crawl-delay" : "a gap"} of ${formatDuration(gap)} take ` +
    `${formatDuration(Math.ceil(pages * requestMs / SECOND) * SECOND)}, and only ${fit.toLocaleString("en")} fit. ` +
    `Raise revisit.max above that${faster}, or leave pages out with scope.exclude.`;
}

/** How likely an unread page is to give a record. */
async function fruitfulShare(db: Db, site: string): Promise<number> {
  const tallies = await db.selectFrom("beliefs").select("claim").where("kind", "=", BARREN.name)
    .where("origin_id", "in", db.selectFrom("origins").select("id").where("site", "=", site)).execute();
  const sumOf = (count: keyof Tally): number => tallies.reduce((sum, { claim }) => sum + JSON.parse(claim)[count], 0);
  return (sumOf("fruitful") + 1) / (sumOf("fetched") + 1);
}

async function countUnreadSince(db: Db, site: string, since: number): Promise<number> {
  const overdue = db.selectFrom("urls").select("id").where(HAS_FINDINGS).where(sql<boolean>`failures = 0`)
    .where("origin_id", "in", db.selectFrom("origins").select("id").where("site", "=", site))
    .where("public_at", "<", since).limit(MOST_OVERDUE_COUNTED);
  return (await db.selectFrom(overdue.as("overdue")).select(sql<number>`count(*)`.as("n")).executeTakeFirstOrThrow()).n;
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
