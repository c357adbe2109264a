// A URL is `queued` (due now), `waiting` (due at a time) or `dropped` (never due). Only this folder moves it.
import { type RawBuilder, sql } from "kysely";
import type { Milliseconds } from "../../core/time.ts";
import { WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { chunks, statement } from "../../store/statement.ts";
import { PRIORITY } from "./priority.ts";

export type UrlChanges = Partial<Row<"urls">>;

export const REQUEUE: UrlChanges = { state: "queued", due_at: null };
export const DROP: UrlChanges = { state: "dropped", due_at: null };

export function waitUntil(dueAt: number): UrlChanges {
  return { state: "waiting", due_at: dueAt };
}

export const updateUrl = statement((db, { id, ...values }: UrlChanges & { id: number }) =>
  db.updateTable("urls").set(values).where("id", "=", id)
);

export async function updateUrls({ db }: Tx, ids: readonly number[], changes: UrlChanges): Promise<void> {
  for (const some of chunks(ids)) await db.updateTable("urls").set(changes).where("id", "in", some).execute();
}

/** Makes waiting URLs due no later than `wait` after their last fetch. */
export async function bringForward({ db }: Tx, ids: readonly number[], wait: Milliseconds): Promise<void> {
  const dueAt = sql<number>`fetched_at + ${wait}`;
  for (const some of chunks(ids)) {
    await db.updateTable("urls").set({ due_at: dueAt }).where("id", "in", some).where("due_at", ">", dueAt).execute();
  }
}

/** Each visit takes one URL from the queue, so a step to each visit soon has all that is due in it. */
const QUEUED_AT_ONCE = 200;

/** Which lane a URL that falls due waits in. Blog posts and the like stay behind the new pages, with their hints. */
function laneFor(underBudget: boolean): RawBuilder<number> {
  const [probe, watched, hasFindings, known] = [PRIORITY.probe, PRIORITY.watched, PRIORITY.hasFindings, PRIORITY.known]
    .map(sql.lit);
  return sql`case when priority < 0 or priority = ${probe} or public_at is null then priority
    when findings > 0 then ${hasFindings}
    when priority > ${hasFindings} or ${sql.lit(underBudget)} then priority
    when kind = 'sitemap' then ${watched} else ${known} end`;
}

const [queueShared, queueBudgeted] = [false, true].map((underBudget) =>
  statement((db, { origin, by }: { origin: number; by: number }) =>
    db.updateTable("urls").set({ ...REQUEUE, priority: laneFor(underBudget) }).where(
      "id",
      "in",
      db.selectFrom("urls").select("id").where("origin_id", "=", origin).where(WAITING).where("due_at", "<=", by)
        .orderBy("due_at").limit(sql.lit(QUEUED_AT_ONCE)),
    )
  )
);

export async function queueDue(
  tx: Tx,
  { underBudget, ...due }: { origin: number; by: number; underBudget: boolean },
): Promise<void> {
  await (underBudget ? queueBudgeted : queueShared)(tx, due);
}
