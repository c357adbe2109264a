// Invariant: the target gets the whole crawl as it was at one moment, or nothing.
import { type Kysely, sql } from "kysely";
import { FaultError, UsageError } from "../core/errors.ts";
import { formatDuration, SECOND } from "../core/time.ts";
import type { Db } from "./schema.ts";
import { paged } from "./statement.ts";
import type { Store } from "./store.ts";

type Cells = Record<string, string | number | Uint8Array | null>;

type AnyDb = Kysely<Record<string, Cells>>;

type Sequence = { name: string; seq: number | null };

const BATCH = { rows: 400, bytes: 4 * 1024 * 1024 };
/** Few, because a row may hold a page. */
const FETCHED_AT_ONCE = 100;
const MOST_SKEW_MS = 2 * SECOND;

/** Copies a SQLite crawl into an empty PostgreSQL database. Gives the number of rows in each table. */
export async function copyCrawl(source: Store, target: Store): Promise<Record<string, number>> {
  await checkClocks(source, target);
  // Holding the source's write lock keeps a crawl from sending a request that the copy would not know of.
  return await source.write(async ({ db: from, now }) => {
    await checkIdle(from, now);
    return await target.writeSynced(({ db: to }) =>
      replaceRows(from, to, (tables) => checkEmpty(to as unknown as AnyDb, tables, target.engine.label))
    );
  });
}

/** Gives a PostgreSQL transaction the rows of a SQLite crawl in place of its own. No other writes during `prepare`. */
export async function replaceRows(
  from: Db,
  to: Db,
  prepare: (tables: string[]) => Promise<unknown>,
): Promise<Record<string, number>> {
  const tables = await tablesOf(from);
  const all = sql.join(tables.map(sql.table));
  await sql`lock table ${all} in exclusive mode`.execute(to);
  await sql`set local idle_in_transaction_session_timeout = 0`.execute(to);
  await prepare(tables);
  await sql`truncate ${all}`.execute(to);
  const copied: Record<string, number> = {};
  for (const table of tables) {
    copied[table] = await insertAll(to, table, (from as unknown as AnyDb).selectFrom(table).selectAll().stream());
  }
  await copySequences(from, to);
  await sql`analyze ${all}`.execute(to);
  return copied;
}

/** Copies a PostgreSQL crawl into a new SQLite one. A crawl can carry on meanwhile. */
export async function copyToSqlite(postgres: Db, target: Store): Promise<void> {
  await postgres.transaction().setIsolationLevel("repeatable read").setAccessMode("read only").execute((from) =>
    target.writeSynced(async ({ db: to }) => {
      const tables = await tablesOf(to);
      for (const table of tables) {
        await sql`delete from ${sql.table(table)}`.execute(to);
        await insertAll(to, table, fetchRows(from, table));
      }
      // So that a restored crawl never gives out the id of a deleted row.
      const { rows: sequences } = await sql<Sequence>`
        select table_name as name, pg_sequence_last_value(pg_get_serial_sequence(table_name, 'id')) as seq
        from information_schema.columns where table_schema = current_schema() and is_identity = 'YES'
        and table_name in (${sql.join(tables)})`.execute(from);
      await sql`delete from sqlite_sequence`.execute(to);
      for (const { name, seq } of sequences) {
        await sql`insert into sqlite_sequence (name, seq) values (${name}, cast(${seq ?? 0} as integer))`.execute(to);
      }
    })
  );
}

/** The sites' waits were set by this machine's clock, and will be read by the server's. */
async function checkClocks(source: Store, target: Store): Promise<void> {
  const [before, theirs, after] = [await source.now(), await target.now(), await source.now()];
  const skew = Math.max(before - theirs, theirs - after);
  if (skew <= MOST_SKEW_MS) return;
  throw new FaultError(
    `The clocks of this machine and of ${target.engine.label} are ${formatDuration(skew)} apart, so the sites' ` +
      "waits would change. Set them right, then copy again.",
  );
}

async function checkIdle(db: Db, now: number): Promise<void> {
  const leased = await db.selectFrom("sites").select(["site", "lease_until"]).where("lease_until", ">", now)
    .orderBy("lease_until", "desc").limit(1).executeTakeFirst();
  if (!leased) return;
  throw new FaultError(
    `A crawl is at work on ${leased.site}. Stop it and its timer, then copy again. If it has crashed, its lease ` +
      `ends in ${formatDuration(leased.lease_until! - now)}.`,
  );
}

/**
 * They are read from the file, so that one added by a later migration cannot be forgotten here. Each comes after those
 * that it refers to, and `sites` is last, so that the triggers add nothing to the counts that its rows bring.
 */
async function tablesOf(sqlite: Db): Promise<string[]> {
  const query = sql<{ name: string }>`select name from sqlite_master where type = 'table' and name not like 'sqlite%'
    order by name = 'sites', rowid`;
  return (await query.execute(sqlite)).rows.map((row) => row.name);
}

async function checkEmpty(db: AnyDb, tables: string[], label: string): Promise<void> {
  for (const table of tables.filter((table) => table !== "meta")) {
    if (await db.selectFrom(table).selectAll().limit(1).executeTakeFirst()) {
      throw new UsageError(`${label} already holds a crawl (its ${table} table has rows). Give an empty database.`);
    }
  }
}

async function* fetchRows(postgres: Db, table: string): AsyncGenerator<Cells> {
  await sql`declare backup cursor for select * from ${sql.table(table)}`.execute(postgres);
  const fetch = sql<Cells>`fetch ${sql.lit(FETCHED_AT_ONCE)} from backup`;
  yield* paged(async () => (await fetch.execute(postgres)).rows);
  await sql`close backup`.execute(postgres);
}

async function insertAll(to: Db, table: string, all: AsyncIterable<Cells>): Promise<number> {
  let inserted = 0;
  for await (const rows of inBatches(all)) {
    await (to as unknown as AnyDb).insertInto(table).values(rows).execute();
    inserted += rows.length;
  }
  return inserted;
}

async function* inBatches(rows: AsyncIterable<Cells>): AsyncGenerator<Cells[]> {
  let batch: Cells[] = [];
  let bytes = 0;
  for await (const row of rows) {
    for (const cell of Object.values(row)) bytes += cell === null || typeof cell === "number" ? 8 : cell.length;
    if (batch.push(row) < BATCH.rows && bytes < BATCH.bytes) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** From the last id ever given, not the highest that is left: the log may still point at a deleted row. */
async function copySequences(from: Db, to: Db): Promise<void> {
  const sequences = sql<Sequence>`select name, seq from sqlite_sequence where seq > 0`;
  for (const { name, seq } of (await sequences.execute(from)).rows) {
    // Never backwards, since a rollback would not undo it.
    await sql`select setval(ids, greatest(${seq}, pg_sequence_last_value(ids)))
      from pg_get_serial_sequence(${name}, 'id') as ids`.execute(to);
  }
}
