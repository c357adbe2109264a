import { sql } from "kysely";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import { isAnyHidden, RECORD_IS_SHOWN } from "../../records/holds/hidden.ts";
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

/** The whole crawl in a few numbers, read from the sites' rows and from indexes alone. */
export async function totalsOf(store: Store): Promise<Totals> {
  const { db } = store;
  const now = await store.now();
  const total = sql<number>`count(*)`.as("total");
  const states = await db.selectFrom("sites").select([
    stateAt(now).as("current"),
    total,
    sql<number>`sum(request_count)`.as("requests"),
  ]).groupBy("current").execute();
  const live = db.selectFrom("records").select(total).where("state", "=", "live")
    .$if(await isAnyHidden(db), (records) => records.where(RECORD_IS_SHOWN));
  const times = db.selectFrom("requests").select("started_at").limit(1);
  const { expiring, lasting, openRun, lastEndAt, ...log } = await db.selectNoFrom([
    live.where("expires_at", ">", now).as("expiring"),
    live.where("expires_at", "is", null).as("lasting"),
    db.selectFrom("runs").select("id").where("ended_at", "is", null).limit(1).as("openRun"),
    db.selectFrom("runs").select((run) => run.fn.max("ended_at").as("at")).as("lastEndAt"),
    times.orderBy("started_at").as("firstRequestAt"),
    times.orderBy("started_at", "desc").as("lastRequestAt"),
  ]).executeTakeFirstOrThrow();
  const lastRun = await db.selectFrom("runs").select(["started_at", "ended_at", "ending"]).orderBy("id", "desc").limit(
    1,
  )
    .executeTakeFirst();
  const markedAt = Number(await readMeta(db, "clock") ?? 0);
  return {
    ...log,
    sites: Object.fromEntries(states.map(({ current, total }) => [current, total])),
    requests: states.reduce((sum, { requests }) => sum + requests, 0),
    liveRecords: expiring! + lasting!,
    lastRun,
    running: openRun !== null && markedAt > Math.max(now - LONGEST_SILENCE, lastEndAt ?? 0),
  };
}
