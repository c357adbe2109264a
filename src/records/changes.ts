// Invariant: a change gets its cursor only after it has committed, so a reader never passes one that it has not seen.
// Cursors keep up with the clock. A database that is put back to an earlier state, by whatever means, therefore skips
// those that it gave out after that state, and can tell that a reader's cursor is one of them.
import { sql } from "kysely";
import { UsageError } from "../core/errors.ts";
import type { CrawlRecord, Fields } from "../core/records.ts";
import { isoTime } from "../core/time.ts";
import { RECORD_TYPE_NAMES } from "../policy/policy.ts";
import { type Tx, unlessDiskIsFull } from "../store/engine.ts";
import { runJobs } from "../store/jobs.ts";
import { readMeta, writeMeta } from "../store/meta.ts";
import { statement } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import type { WithdrawalReason } from "../store/tables/records.ts";
import { finishHiding } from "./holds/holds.ts";
import { CHANGE_IS_SHOWN } from "./holds/hidden.ts";
import { EXPIRY } from "./expiry.ts";
import type { RecordQuery } from "./live-records.ts";

export interface ChangeQuery extends RecordQuery {
  /** The `cursor` of the last change that the reader has dealt with. Without it, the oldest that is kept comes first. */
  after?: number;
}

/** An update's `previous` has the earlier value of each field that changed, or null where it had none. */
export type Change =
  & { cursor: number; at: string; type: string; site: string; key: string }
  & ({ change: "added" | "updated"; record: CrawlRecord; previous?: Fields } | {
    change: "withdrawn";
    reason: WithdrawalReason;
  });

const NUMBERED_AT_ONCE = 5000;
const READ_AT_ONCE = 500;
/** A reader of one site, or one who meets a hidden site's history, passes over many rows for each that it takes. */
const SCANNED_AT_ONCE = 10_000;

/** More than can be numbered in a millisecond, and few enough that a cursor stays within a spreadsheet's 15 digits. */
const CURSORS = { eachMs: 200, since: Date.UTC(2026, 0) };

/** The reader has missed changes: `keep.changes` has pruned them, or the database was restored from a backup. */
export class PrunedCursorError extends UsageError {
  /** `oldest` is the oldest cursor that still works, and `latest` is that of the last change. */
  constructor(why: string, readonly oldest: number, readonly latest: number) {
    super(
      `${why} To start again, replace your copy with all the live records (\`houseguest export\`), then read the ` +
        `changes after cursor ${latest}.`,
    );
  }
}

export async function* readChanges(store: Store, query: ChangeQuery): AsyncGenerator<Change> {
  await settleChanges(store).catch(unlessDiskIsFull);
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

const selectMarks = statement((db, { cursor }: { cursor: number }) =>
  db.selectNoFrom([
    db.selectFrom("meta").select("value").where("key", "=", "pruned-cursor").as("oldest"),
    db.selectFrom("meta").select("value").where("key", "=", "cursor").as("latest"),
    db.selectFrom("cursor_gaps").select("before_cursor").where("after_cursor", "<", cursor)
      .orderBy("after_cursor", "desc").limit(sql.lit(1)).as("gapEnd"),
  ])
);

/** The oldest cursor that works, and the latest. Throws `PrunedCursorError` if `cursor` is not one that works. */
export async function cursorRange(store: Store, cursor?: number): Promise<{ oldest: number; latest: number }> {
  const [marks] = await selectMarks(store, { cursor: cursor ?? 0 });
  const [oldest, latest] = [Number(marks.oldest), Number(marks.latest)];
  if (cursor === undefined) return { oldest, latest };
  const why = cursor < oldest
    ? `is too old: keep.changes has pruned the changes up to ${oldest}`
    : cursor > latest
    ? `is past this database's last change (${latest}), which may have been restored from a backup`
    : cursor < (marks.gapEnd ?? 0) &&
      "is not from this database, or is later than the backup that it was restored from";
  if (why) throw new PrunedCursorError(`Cursor ${cursor} ${why}.`, oldest, latest);
  return { oldest, latest };
}

const selectAhead = statement((db, { after, skipped }: { after: number; skipped: number }) =>
  db.selectFrom("changes").select("cursor").where("cursor", ">", after).orderBy("cursor").limit(sql.lit(1))
    .offset(skipped)
);

/** The cursor that is so many changes on, if there is one. */
export async function cursorAhead(store: Store, after: number, changes: number): Promise<number> {
  return (await selectAhead(store, { after, skipped: changes - 1 }))[0]?.cursor ?? Infinity;
}

/** The next changes that have a cursor and may be shown. It writes nothing. */
export async function changesAfter(
  store: Store,
  { after, type, site, kinds, limit, until = Infinity }:
    & ChangeQuery
    & { kinds?: Change["change"][]; limit: number; until?: number },
): Promise<Change[]> {
  const { oldest, latest } = await cursorRange(store, after);
  const shown = store.db.selectFrom("changes").selectAll().where(CHANGE_IS_SHOWN).orderBy("cursor")
    .$if(type !== undefined, (query) => query.where("type", "=", type!))
    .$if(site !== undefined, (query) => query.where(sql`site || ''`, "=", site!))
    .$if(kinds !== undefined, (query) => query.where("change", "in", kinds!));
  const changes: Change[] = [];
  const last = Math.min(latest, until);
  for (let from = after ?? oldest, span = limit + 50; from < last && changes.length < limit; span *= 4) {
    if (span > SCANNED_AT_ONCE) await store.clock.sleep(0);
    const to = Math.min(last, await cursorAhead(store, from, Math.min(span, SCANNED_AT_ONCE)));
    const rows = await shown.where("cursor", ">", from).where("cursor", "<=", to).limit(limit - changes.length)
      .execute();
    for (const { cursor, at, change, type, site, key, record, reason, previous } of rows) {
      const detail = record === null
        ? { reason }
        : { record: JSON.parse(record), ...previous && { previous: JSON.parse(previous) } };
      changes.push({ cursor, at: isoTime(at), change, type, site, key, ...detail } as Change);
    }
    from = to;
  }
  // Again, since pruning may have overtaken the reader meanwhile.
  await cursorRange(store, after);
  return changes;
}

/** Gives the oldest changes that have no cursor theirs, and says how many. */
export async function numberChanges({ db, engine, now }: Tx, most: number = NUMBERED_AT_ONCE): Promise<number> {
  await engine.lock(db, "cursor");
  const latest = Number(await readMeta(db, "cursor") ?? 0);
  const start = Math.max(latest, Math.floor((now - CURSORS.since) * CURSORS.eachMs));
  const { numAffectedRows } = await sql`
    update changes set cursor = fresh.position + ${start}
    from (
      select id, row_number() over (order by id) as position
      from (select id from changes where cursor is null order by id limit ${most}) as oldest
    ) as fresh
    where changes.id = fresh.id`.execute(db);
  if (!numAffectedRows) return 0;
  const { last } = await db.selectFrom("changes").select((row) => row.fn.max("cursor").as("last"))
    .executeTakeFirstOrThrow();
  await writeMeta(db, "cursor", String(last));
  if (start > latest) {
    await db.insertInto("cursor_gaps").values({ after_cursor: latest, before_cursor: start + 1 }).execute();
  }
  return Number(numAffectedRows);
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
