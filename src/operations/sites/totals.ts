// The whole crawl in a few numbers: what it has done, and what is waiting.
import { sql } from "kysely";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { liveCount } from "../../records/live-records.ts";
import { CRAWL_DELAY } from "../../site/quality/capacity.ts";
import { readMeta } from "../../store/meta.ts";
import type { Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { type SiteState, stateAt } from "./site-state.ts";

/** A run marks the clock every few seconds, also while it waits. */
const LONGEST_SILENCE: Milliseconds = 30 * SECOND;

const BEING_FETCHED: readonly SiteState[] = ["crawling", "up-to-date", "needs-attention", "failing"];

export interface Totals {
  sites: Partial<Record<SiteState, number>>;
  allSites: number;
  /** Every request that was ever admitted. Pruning the log does not lower it. */
  requests: number;
  liveRecords: number;
  firstRequestAt: number | null;
  lastRequestAt: number | null;
  lastRun?: Pick<Row<"runs">, "started_at" | "ended_at" | "ending">;
  /** A run is open and shows signs of life. One that was killed stays open for good. */
  running: boolean;
  /** Sites that have work now, and how many URLs are waiting in their queues. */
  active: number;
  waiting: number;
  /** URLs in the queues of sites that are paused, stopped or otherwise not being fetched. */
  held: number;
  /** The slowest site's queue at its gap. New links will add to it. */
  timeLeft: Milliseconds;
}

/** Read from the sites' rows and from indexes alone. */
export async function totalsOf(store: Store, { pace }: Policy): Promise<Totals> {
  const [{ db, engine }, now] = [store, await store.now()];
  const greatest = sql.raw(engine.name === "sqlite" ? "max" : "greatest");
  const gap = sql`${greatest}(${sql.lit(Math.round((pace.min_gap + pace.max_gap) / 2))}, back_off_ms, ${CRAWL_DELAY})`;
  const states = await db.selectFrom("sites").select([
    stateAt(now).as("current"),
    sql<number>`count(*)`.as("sites"),
    sql<number>`sum(request_count)`.as("requests"),
    sql<number>`sum(${liveCount(now)})`.as("records"),
    sql<number>`sum(queued_count)`.as("queued"),
    sql<number>`count(nullif(queued_count, 0))`.as("active"),
    sql<number>`max(queued_count * ${gap})`.as("timeLeft"),
  ]).groupBy("current").execute();
  const fetched = states.filter(({ current }) => BEING_FETCHED.includes(current));
  const sum = (count: Exclude<keyof typeof states[number], "current">, some = states): number =>
    some.reduce((total, state) => total + state[count], 0);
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
    sites: Object.fromEntries(states.map(({ current, sites }) => [current, sites])),
    allSites: sum("sites"),
    requests: sum("requests"),
    liveRecords: sum("records"),
    active: sum("active", fetched),
    waiting: sum("queued", fetched),
    held: sum("queued") - sum("queued", fetched),
    timeLeft: Math.max(0, ...fetched.map(({ timeLeft }) => timeLeft)),
    lastRun,
    running: openRun !== null && markedAt > Math.max(now - LONGEST_SILENCE, lastEndAt ?? 0),
  };
}

/** For the `most` sites with the most revisits, the share of those that needed no parsing. */
export async function hitRates({ db }: Store, most: number): Promise<Record<string, number>> {
  const sites = await db.selectFrom("sites").select(["site", "revisit_count", "unchanged_count"])
    .where("revisit_count", ">", 0).orderBy("revisit_count", "desc").orderBy("site").limit(most).execute();
  return Object.fromEntries(sites.map((row) => [row.site, row.unchanged_count / row.revisit_count]));
}
