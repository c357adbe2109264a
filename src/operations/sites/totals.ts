// The whole crawl in a few numbers: what it has done, and what is waiting.
import { sql } from "kysely";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { liveCount } from "../../records/live-records.ts";
import { PACE_CLUES } from "../../site/quality/capacity.ts";
import { countSites } from "../../store/checks.ts";
import { readMeta } from "../../store/meta.ts";
import type { Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { type SiteState, stateAt } from "./site-state.ts";

/** A run marks the clock every few seconds, also while it waits. */
const LONGEST_SILENCE: Milliseconds = 30 * SECOND;

export interface Totals {
  sites: Partial<Record<SiteState, number>>;
  /** Every request that was ever admitted. Pruning the log does not lower it. */
  requests: number;
  liveRecords: number;
  firstRequestAt: number | null;
  lastRequestAt: number | null;
  lastRun?: Pick<Row<"runs">, "started_at" | "ended_at" | "ending">;
  /** A run is open and shows signs of life. One that was killed stays open for good. */
  running: boolean;
}

/** Read from the sites' rows and from indexes alone. */
export async function totalsOf(store: Store): Promise<Totals> {
  const { db } = store;
  const now = await store.now();
  const states = await db.selectFrom("sites").select([
    stateAt(now).as("current"),
    sql<number>`count(*)`.as("total"),
    sql<number>`sum(request_count)`.as("requests"),
    sql<number>`sum(${liveCount(now)})`.as("records"),
  ]).groupBy("current").execute();
  const times = db.selectFrom("requests").select("started_at").limit(1);
  const { openRun, lastEndAt, ...log } = await db.selectNoFrom([
    db.selectFrom("runs").select("id").where("ended_at", "is", null).limit(1).as("openRun"),
    db.selectFrom("runs").select((run) => run.fn.max("ended_at").as("at")).as("lastEndAt"),
    times.orderBy("started_at").as("firstRequestAt"),
    times.orderBy("started_at", "desc").as("lastRequestAt"),
  ]).executeTakeFirstOrThrow();
  const lastRun = await db.selectFrom("runs").select(["started_at", "ended_at", "ending"])
    .orderBy("id", "desc").limit(1).executeTakeFirst();
  const markedAt = Number(await readMeta(db, "clock") ?? 0);
  return {
    ...log,
    sites: Object.fromEntries(states.map(({ current, total }) => [current, total])),
    requests: states.reduce((sum, { requests }) => sum + requests, 0),
    liveRecords: states.reduce((sum, { records }) => sum + records, 0),
    lastRun,
    running: openRun !== null && markedAt > Math.max(now - LONGEST_SILENCE, lastEndAt ?? 0),
  };
}

const BEING_FETCHED: readonly SiteState[] = ["crawling", "up-to-date", "needs-attention", "failing"];

export interface Backlog {
  sites: number;
  /** Sites that have work now, and how many URLs are waiting in their queues. */
  active: number;
  waiting: number;
  /** URLs in the queues of sites that are paused, stopped or otherwise not being fetched. */
  held: number;
  /** The slowest site's queue at its gap. New links will add to it. */
  timeLeft: Milliseconds;
}

/** What is left to do, as far as the queues show. */
export async function backlogOf(store: Store, { pace }: Policy): Promise<Backlog> {
  const { db } = store;
  const queues = db.selectFrom("sites").where("queued_count", ">", 0).select([
    stateAt(await store.now()).as("current"),
    "queued_count as queued",
    sql`case when back_off_ms > ${PACE_CLUES.crawlDelay} then back_off_ms else ${PACE_CLUES.crawlDelay} end`.as(
      "delay",
    ),
  ]);
  const gap = sql.lit(Math.round((pace.min_gap + pace.max_gap) / 2));
  const groups = await db.selectFrom(queues.as("queues")).select([
    "current",
    sql<number>`count(*)`.as("sites"),
    sql<number>`sum(queued)`.as("queued"),
    sql<number>`max(queued * case when delay > ${gap} then delay else ${gap} end)`.as("timeLeft"),
  ]).groupBy("current").execute();
  const backlog = { sites: await countSites(store), active: 0, waiting: 0, held: 0, timeLeft: 0 };
  for (const { current, sites, queued, timeLeft } of groups) {
    if (!BEING_FETCHED.includes(current)) backlog.held += queued;
    else {
      backlog.active += sites;
      backlog.waiting += queued;
      backlog.timeLeft = Math.max(backlog.timeLeft, timeLeft);
    }
  }
  return backlog;
}

/** For the `most` sites with the most revisits, the share of those that needed no parsing. */
export async function hitRates({ db }: Store, most: number): Promise<Record<string, number>> {
  const sites = await db.selectFrom("sites").select(["site", "revisit_count", "unchanged_count"])
    .where("revisit_count", ">", 0).orderBy("revisit_count", "desc").orderBy("site").limit(most).execute();
  return Object.fromEntries(sites.map((row) => [row.site, row.unchanged_count / row.revisit_count]));
}
