// Invariant: no change to a queue touches more than a step's worth of URLs. The rest is noted, and the planner has it
// finished before the origin's next request.
import { type SelectQueryBuilder, sql } from "kysely";
import { QUEUED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { addTask, type Job } from "../../store/jobs.ts";
import type { Db, Schema } from "../../store/schema.ts";
import { IN_LANE } from "./priority.ts";
import { DROP, REQUEUE } from "./states.ts";

export const SWEEP_STEP = 500;

type Sweep =
  /** Of a pattern's untried pages: adds to their priority. */
  | { kind: "shift"; pattern: string; amount: number }
  /** Drops the queue, but for its seeds, as refused. */
  | { kind: "drop" }
  /** Queues every URL that has failed since then. */
  | { kind: "retry"; since: number };

/** With the span that is left: of ids for a pattern, and of fetch times for `retry`. */
interface Progress {
  kind: Sweep["kind"];
  pattern?: string | null;
  amount?: number | null;
  from: number;
  to: number;
}

type Urls = SelectQueryBuilder<Schema, "urls", { id: number }>;

/** Its subject is an origin's id. */
export const SWEEP: Job<Progress> = {
  name: "sweep",
  queues: true,
  step: (tx, { subject, state }) => step(tx, Number(subject), state).then((rest) => !!rest && { state: rest }),
};

/** Does the first step at once, which is all that most sites need. The caller holds the site's lock. */
export async function startSweep(tx: Tx, originId: number, sweep: Sweep): Promise<void> {
  const span = sweep.kind === "retry" ? { from: sweep.since, to: tx.now } : { from: 0, to: Number.MAX_SAFE_INTEGER };
  const state = await step(tx, originId, { ...sweep, ...span });
  if (!state) return;
  const { site, lastId } = await tx.db.selectFrom("origins").where("id", "=", originId)
    .select(["site", sql<number>`(select max(id) from urls)`.as("lastId")]).executeTakeFirstOrThrow();
  // A URL that is found from now on has the new bonus already.
  if ("pattern" in sweep) state.to = lastId;
  await addTask(tx, SWEEP, { subject: String(originId), site, state });
}

/** Gives what is left, unless that was the last step. */
function step({ db }: Tx, originId: number, sweep: Progress): Promise<Progress | undefined> {
  const urls = db.selectFrom("urls").select("id").where("origin_id", "=", originId).limit(SWEEP_STEP);
  return sweep.kind === "drop" || sweep.kind === "retry"
    ? stepThroughState(db, urls, sweep)
    : stepThroughPattern(db, urls, sweep);
}

/** Each URL leaves the set as it is changed, so there is no place to keep. */
async function stepThroughState(db: Db, urls: Urls, sweep: Progress): Promise<Progress | undefined> {
  const notSeeds = urls.where(QUEUED).where(sql<boolean>`(kind = 'sitemap' or depth > 0)`);
  const failed = urls.where(WAITING).where(sql<boolean>`failures > 0`)
    .where("fetched_at", ">=", sweep.from).where("fetched_at", "<=", sweep.to);
  const update = sweep.kind === "drop"
    ? db.updateTable("urls").set({ ...DROP, reason: "denied" }).where("id", "in", notSeeds)
    : db.updateTable("urls").set(REQUEUE).where("id", "in", failed);
  return (await update.executeTakeFirstOrThrow()).numUpdatedRows < SWEEP_STEP ? undefined : sweep;
}

async function stepThroughPattern(db: Db, urls: Urls, sweep: Progress): Promise<Progress | undefined> {
  const some = urls.where("pattern", "=", sweep.pattern!).where("fetched_at", "is", null)
    .where("id", ">", sweep.from).where("id", "<=", sweep.to).orderBy("id");
  await db.updateTable("urls").set({ priority: sql`priority + ${sweep.amount ?? 0}` }).where("id", "in", some)
    .where(QUEUED).where(IN_LANE.new).execute();
  const last = await some.clearLimit().limit(1).offset(SWEEP_STEP - 1).executeTakeFirst();
  return last && { ...sweep, from: last.id };
}
