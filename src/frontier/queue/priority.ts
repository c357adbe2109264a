// The order of an origin's queue. A URL's priority puts it in a lane, and gives its place there.
import { type Expression, sql, type SqlBool } from "kysely";

/** They are stored, so they cannot change without a migration. */
export const PRIORITY = {
  redirect: 300,
  /** A seed, asked to tell an outage from pages that have gone. */
  probe: 290,
  seed: 200,
  sitemap: 150,
  /** A list whose cards are watched, or a listed sitemap that is due again. */
  watched: 145,
  /** A record expires unless its page is revisited. */
  hasFindings: 140,
  /** Any other page that is due again. The index `urls_turn` begins here. */
  known: 130,
  /** The most that a new URL gets from its hint and its bonuses. */
  bestHinted: 90,
  /** Under a budget, a page that its site presents as a main one. No post reaches it with its bonuses. */
  keyPage: 60,
  /** For a sitemap in an index, before its hint is added. */
  listedSitemap: 38,
  /** A new URL with nothing for or against it. */
  plain: 0,
  /** Another address of a page that has yet to be read. */
  alias: -100,
  /** A picture or a document, which is only checked. */
  file: -150,
  /** A page that the site refused. It goes last, so that it cannot stop the site again before the rest is read. */
  denied: -200,
} as const;

/**
 * `entries` are seeds, sitemaps and watched lists. `records` are the pages that records rest on, `known` any other
 * pages that are due again, and `new` those that have never been read.
 */
export const LANES = ["entries", "records", "known", "new"] as const;
export type Lane = typeof LANES[number];

/** Each lane reaches from here up to the lane before it. */
const LANE_START: Record<Lane, number> = {
  entries: PRIORITY.hasFindings + 1,
  records: PRIORITY.hasFindings,
  known: PRIORITY.known,
  new: -Infinity,
};

export function laneOf(priority: number): Lane {
  return LANES.find((lane) => priority >= LANE_START[lane])!;
}

/** The condition of the index `urls_turn`. A query must repeat it to use that index. */
export const NOT_NEW: Expression<SqlBool> = sql`priority >= ${sql.lit(LANE_START.known)}`;

export const IN_LANE: Record<Lane, Expression<SqlBool>> = {
  entries: sql`(${NOT_NEW} and priority >= ${sql.lit(LANE_START.entries)})`,
  records: sql`(${NOT_NEW} and priority = ${sql.lit(LANE_START.records)})`,
  known: sql`(${NOT_NEW} and priority < ${sql.lit(LANE_START.records)})`,
  new: sql`priority < ${sql.lit(LANE_START.known)}`,
};

/** Added for a page that its site's sitemap lists. */
export const LISTED_BONUS = 5;

/** When a page has this many links of an untried pattern, one of them goes early, to learn what the rest are worth. */
export const PROBE = { siblings: 4, bonus: 25 } as const;

/** The share of requests that a lane gets, however much the others want. One with nothing due leaves its turn. */
const RESERVED: readonly [Lane, number][] = [["new", 0.2], ["known", 0.05], ["entries", 0.1], ["records", 0.2]];
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

/**
 * The lane that a site's nth request is reserved for, if any. The sequence is even over any stretch and has no period,
 * so daily runs of any length cannot fall into step with it.
 */
export function reservedLane(requestCount: number): Lane | undefined {
  let point = requestCount * GOLDEN_RATIO % 1;
  return RESERVED.find(([, share]) => (point -= share) < 0)?.[0];
}

/**
 * The lanes in the order in which they are offered a request. `isPressed` says that records are close to expiry, and
 * `isPromising` that the next new URL is likely to give one. An item that has never been read is staler than any.
 */
export function lanesInOrder(requestCount: number, isPressed: boolean, isPromising: boolean): Lane[] {
  const first: Lane[] = isPressed ? ["records"] : isPromising ? ["entries", "new"] : [];
  const reserved = reservedLane(requestCount);
  return [...reserved ? [reserved] : [], ...first, "entries", "records", "new", "known"];
}
