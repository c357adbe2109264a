// Invariant: a change gets its cursor only after it has committed, so a reader never passes one that it has not seen.
import { sql } from "kysely";
import { UsageError } from "../core/errors.ts";
import type { CrawlRecord } from "../core/records.ts";
import { isoTime } from "../core/time.ts";
import { RECORD_TYPE_NAMES } from "../policy/policy.ts";
import type { Tx } from "../store/engine.ts";
import { runJobs } from "../store/jobs.ts";
import { readMeta, writeMeta } from "../store/meta.ts";
import type { Store } from "../store/store.ts";
import type { WithdrawalReason } from "../store/tables/records.ts";
import { finishHiding } from "./erasure/erasure.ts";
import { CHANGE_IS_SHOWN } from "./erasure/hidden.ts";
import { EXPIRY } from "./expiry.ts";
import type { RecordQuery } from "./live-records.ts";

export interface ChangeQuery extends RecordQuery {
  /** The `cursor` of the last change that the reader has dealt with. Without it, the oldest that is kept comes first. */
  after?: number;
}

export type Change =
  & { cursor: number; at: string; type: string; site: string; key: string }
  & ({ change: "added" | "updated"; record: CrawlRecord } | { change: "withdrawn"; reason: WithdrawalReason });

const NUMBERED_AT_ONCE = 5000;
const READ_AT_ONCE = 500;
/** A reader of one site, or one who meets a hidden site's history, passes over many rows for each that it takes. */
const SCANNED_AT_ONCE = 10_000;

/** Some of the changes after a reader's cursor are older than `keep.changes`, and have gone. */
export class PrunedCursorError extends UsageError {
  /** `oldest` is the oldest cursor that still works, and `latest` is that of the last change. */
  constructor(cursor: number, readonly oldest: number, readonly latest: number) {
    super(`Cursor ${cursor} is too old: keep.changes has pruned the changes up to ${oldest}. ${howToRestart(latest)}`);
  }
}

function howToRestart(latest: number): string {
  return "To start again, replace your copy with all the live records (`houseguest export`), then read the changes " +
    `after cursor ${latest}.`;
}

export async function* readChanges(store: Store, query: ChangeQuery): AsyncGenerator<Change> {
  await settleChanges(store);
  for (let { after } = query;;) {
    const changes = await changesAfter(store, { ...query, after, limit: READ_AT_ONCE });
    yield* changes;
    if (changes.length < READ_AT_ONCE) return;
    after = changes.at(-1)!.cursor;
  }
}

/**
 * Writes the withdrawals that are due, and gives each change its cursor. With nothing to do, it writes nothing.
 * Given `most`, it numbers no more than that, and says whether some may be left.
 */
export async function settleChanges(store: Store, most?: number): Promise<boolean> {
  // Awaited SQLite queries never yield, and a program may call this in a loop.
  await store.clock.sleep(0);
  await finishHiding(store);
  await runJobs(store, [EXPIRY]);
  const unnumbered = store.db.selectFrom("changes").select("id").where("cursor", "is", null).limit(1);
  if (!await unnumbered.executeTakeFirst()) return false;
  if (most !== undefined) return await store.writeSynced((tx) => numberChanges(tx, most)) === most;
  while (await store.writeSynced(numberChanges) === NUMBERED_AT_ONCE);
  return false;
}

/** The next changes that have a cursor and may be shown. It writes nothing. */
export async function changesAfter(
  { db, clock }: Store,
  { after, type, site, limit, until = Infinity }: ChangeQuery & { limit: number; until?: number },
): Promise<Change[]> {
  const marks = async (): Promise<number[]> =>
    (await Promise.all([readMeta(db, "pruned-cursor"), readMeta(db, "cursor")])).map((mark) => Number(mark ?? 0));
  const [oldest, latest] = await marks();
  const start = after ?? oldest;
  if (start > latest) {
    const advice = oldest === 0 ? "If it was restored, start again from 0." : howToRestart(latest);
    throw new UsageError(`Cursor ${start} is past this database's last change (${latest}). ${advice}`);
  }
  const shown = db.selectFrom("changes").selectAll().where(CHANGE_IS_SHOWN).orderBy("cursor")
    .$if(type !== undefined, (query) => query.where("type", "=", type!))
    .$if(site !== undefined, (query) => query.where(sql`site || ''`, "=", site!));
  const changes: Change[] = [];
  const last = Math.min(latest, until);
  for (let from = start; from >= oldest && from < last && changes.length < limit; from += SCANNED_AT_ONCE) {
    if (from > start) await clock.sleep(0);
    const rows = await shown.where("cursor", ">", from).where("cursor", "<=", Math.min(last, from + SCANNED_AT_ONCE))
      .limit(limit - changes.length).execute();
    for (const { cursor, at, change, type, site, key, record, reason } of rows) {
      const detail = record === null ? { reason } : { record: JSON.parse(record) };
      changes.push({ cursor, at: isoTime(at), change, type, site, key, ...detail } as Change);
    }
  }
  // Looked at last, since pruning may have overtaken the reader meanwhile.
  const [pruned] = await marks();
  if (after !== undefined && after < pruned) throw new PrunedCursorError(after, pruned, latest);
  return changes;
}

/** Gives the oldest changes that have no cursor theirs, and says how many. */
export async function numberChanges({ db, engine }: Tx, most: number = NUMBERED_AT_ONCE): Promise<number> {
  await engine.lock(db, "cursor");
  const latest = Number(await readMeta(db, "cursor") ?? 0);
  const { numAffectedRows } = await sql`
    update changes set cursor = fresh.position + ${latest}
    from (
      select id, row_number() over (order by id) as position
      from (select id from changes where cursor is null order by id limit ${most}) as oldest
    ) as fresh
    where changes.id = fresh.id`.execute(db);
  if (numAffectedRows) {
    const { last } = await db.selectFrom("changes").select((row) => row.fn.max("cursor").as("last"))
      .executeTakeFirstOrThrow();
    await writeMeta(db, "cursor", String(last));
  }
  return Number(numAffectedRows ?? 0);
}

/** A mistyped type would otherwise look like a crawl that found nothing. */
export async function checkType({ db }: Store, type: string): Promise<void> {
  if (RECORD_TYPE_NAMES.some((name) => name === type)) return;
  for (const table of ["records", "changes"] as const) {
    if (await db.selectFrom(table).select("id").where("type", "=", type).limit(1).executeTakeFirst()) return;
  }
  throw new UsageError(
    `There has never been a record of type "${type}" here. The built-in types are ${RECORD_TYPE_NAMES.join(", ")}.`,
  );
}
