import { type SelectQueryBuilder, sql } from "kysely";
import { DAY } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import { IS_BRIEF } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import { type Job, startJob } from "../store/jobs.ts";
import { writeMeta } from "../store/meta.ts";
import type { Db, Schema } from "../store/schema.ts";
import { lockSites } from "../store/sites.ts";
import type { Store } from "../store/store.ts";
import { numberChanges } from "./changes.ts";
import { RECORD_IS_SHOWN } from "./holds/hidden.ts";
import { NOTHING_KEPT, updatePages } from "./source-pages.ts";
import { withdrawRecords } from "./withdrawals.ts";

const AT_ONCE = { requests: 2000, changes: 1000, records: 400, suggestions: 1000, copies: 100 };
/** How long an expired record or suggestion is kept, hidden, in case its page answers 304. */
const EXPIRED_KEPT_MS = 30 * DAY;

/** Deletes what has been kept for long enough, a little at a time. After `mustEnd`, each kind gets one step more. */
export async function prune(store: Store, policy: Policy, mustEnd?: () => boolean): Promise<void> {
  const { requests, changes } = policy.keep;
  const jobs: Job[] = [
    pruneCopies(policy),
    { name: "prune-requests", step: (tx) => pruneRequests(tx, tx.now - requests) },
    { name: "prune-suggestions", step: (tx) => pruneSuggestions(tx, tx.now - EXPIRED_KEPT_MS) },
    { name: "prune-records", step: (tx) => pruneRecords(tx, tx.now - EXPIRED_KEPT_MS) },
    // Synced, since it may give out cursors.
    {
      name: "prune-changes",
      synced: changes !== undefined,
      step: async (tx) => changes !== undefined && await pruneChanges(tx, tx.now - changes),
    },
  ];
  for (const job of jobs) await startJob(store, job, { mustEnd });
}

/** A copy goes when it expires, or sooner if `keep.copies` has been shortened since it was taken. */
export function pruneCopies({ keep }: Policy): Job {
  const old = (db: Db, now: number): SelectQueryBuilder<Schema, "copies", { url_id: number }>[] => {
    const copies = db.selectFrom("copies").select("url_id").limit(AT_ONCE.copies);
    return [
      copies.where("expires_at", "<=", now).orderBy("expires_at"),
      copies.where("taken_at", "<=", now - keep.copies).where(({ not }) => not(IS_BRIEF)).orderBy("taken_at"),
    ];
  };
  return {
    name: "prune-copies",
    async isNeeded(store): Promise<boolean> {
      const found = await Promise.all(old(store.db, await store.now()).map((copies) => copies.executeTakeFirst()));
      return found.some(Boolean);
    },
    async step({ db, now }): Promise<boolean> {
      for (const copies of old(db, now)) await db.deleteFrom("copies").where("url_id", "in", copies).execute();
      return false;
    },
  };
}

/** No record says what these pages show, so whatever may concern one takes them all. Says if there may be more. */
export async function deleteCopiesWithoutRecord({ db }: Tx, host?: string): Promise<boolean> {
  const some = db.selectFrom("copies").select("url_id").where(sql<boolean>`gave_nothing = 1`)
    .$if(host !== undefined, (query) => query.where("host", "=", host!)).limit(AT_ONCE.copies);
  const { numDeletedRows } = await db.deleteFrom("copies").where("url_id", "in", some).executeTakeFirstOrThrow();
  return numDeletedRows === BigInt(AT_ONCE.copies);
}

async function pruneRequests({ db }: Tx, before: number): Promise<boolean> {
  const old = db.selectFrom("requests").select("id").where("started_at", "<", before).orderBy("started_at")
    .limit(AT_ONCE.requests);
  const { numDeletedRows } = await db.deleteFrom("requests").where("id", "in", old).executeTakeFirstOrThrow();
  if (numDeletedRows === BigInt(AT_ONCE.requests)) return true;
  // A copy can be in force for a day after it was last read.
  const copies = db.selectFrom("robots_copies").select("id").where("last_read_at", "<", before - 2 * DAY)
    .where("id", "not in", db.selectFrom("origins").select("robots_id").where("robots_id", "is not", null))
    .limit(AT_ONCE.copies);
  const deleted = await db.deleteFrom("robots_copies").where("id", "in", copies).executeTakeFirstOrThrow();
  await db.deleteFrom("runs").where("ended_at", "<", before - DAY).execute();
  return deleted.numDeletedRows === BigInt(AT_ONCE.copies);
}

async function pruneSuggestions(tx: Tx, before: number): Promise<boolean> {
  const { db } = tx;
  const stale = await db.selectFrom("suggestions").select(["url_id", "site"]).where("expires_at", "<", before)
    .orderBy("expires_at").limit(AT_ONCE.suggestions).execute();
  if (stale.length === 0) return false;
  await lockSites(tx, stale.map(({ site }) => site));
  const pages = [...new Set(stale.map((suggestion) => suggestion.url_id))];
  await updatePages(db, NOTHING_KEPT).where("id", "in", pages).execute();
  await db.deleteFrom("suggestions").where("url_id", "in", pages).where(sql`expires_at + 0`, "<", before).execute();
  return true;
}

async function pruneRecords(tx: Tx, before: number): Promise<boolean> {
  const records = await tx.db.selectFrom("records").select(["id", "site"]).where("state", "=", "expired")
    .where("expires_at", "<", before).limit(AT_ONCE.records).execute();
  if (records.length === 0) return false;
  await lockSites(tx, records.map(({ site }) => site));
  // What is on hold stays until the hold ends.
  const held = await tx.db.updateTable("records").set({ expires_at: tx.now }).where(({ not }) => not(RECORD_IS_SHOWN))
    .where("id", "in", records.map(({ id }) => id)).returning("id").execute();
  const kept = new Set(held.map(({ id }) => id));
  await withdrawRecords(tx, records.map(({ id }) => id).filter((id) => !kept.has(id)), "expired");
  return records.length === AT_ONCE.records;
}

/** Only from the feed's start, and only what has a cursor, so that one mark tells any reader if it has missed some. */
async function pruneChanges(tx: Tx, before: number): Promise<boolean> {
  const { db } = tx;
  if (!await db.selectFrom("changes").select("at").where("at", "<", before).limit(1).executeTakeFirst()) return false;
  await tx.engine.lock(db, "cursor");
  const oldest = await db.selectFrom("changes").select(["cursor", "at"]).where("cursor", ">", 0).orderBy("cursor")
    .limit(AT_ONCE.changes).execute();
  if (oldest.length === 0) return await numberChanges(tx) > 0;
  const kept = oldest.findIndex(({ at }) => at >= before);
  const last = oldest[(kept < 0 ? oldest.length : kept) - 1]?.cursor;
  if (!last) return false;
  await db.deleteFrom("changes").where("cursor", ">", 0).where("cursor", "<=", last).execute();
  await db.deleteFrom("cursor_gaps").where("after_cursor", "<", last).execute();
  await writeMeta(db, "pruned-cursor", String(last));
  return kept < 0;
}
