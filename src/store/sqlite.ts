import { mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { DatabaseSync, type SQLInputValue } from "node:sqlite";
import { type CompiledQuery, Kysely, sql, type SqliteDatabase, SqliteDialect, type SqliteStatement } from "kysely";
import { LRUCache } from "lru-cache";
import type { Clock } from "../core/clock.ts";
import { FaultError, messageOf } from "../core/errors.ts";
import { type Commit, DiskFullError, type Engine, InUseError } from "./engine.ts";
import type { Db, Schema } from "./schema.ts";

const BUSY_SECONDS = 10;
const WAIT_WHILE_BUSY = `pragma busy_timeout = ${BUSY_SECONDS * 1000}`;
/** The lock goes to whoever tries first once it is free, so an opt-out tries more often. */
const RETRY_MS = { urgent: 1, usual: 10 };
const TURN = { longestMs: 100, restMs: 14 };

const ADVICE: [RegExp, string][] = [
  [/is locked|is busy/, `another program has held its lock for over ${BUSY_SECONDS} seconds. End that program`],
  [/disk is full/, "the disk is full. Free some space"],
  [/disk I\/O error/, "it could not be written: the disk is full or failing. Check the disk"],
  [
    /readonly database|unable to open|permission denied|EACCES|EROFS|ENOTDIR|EEXIST/i,
    "it cannot be opened for writing. Check its path and permissions",
  ],
  [/not a database|malformed/, "it is damaged, or is not a SQLite database. Restore a backup"],
];

export function openSqlite(path: string, clock: Clock): Engine {
  const explain = (error: unknown): FaultError | undefined => {
    const advice = ADVICE.find(([symptom]) => symptom.test(messageOf(error)))?.[1];
    const Fault = advice?.includes("disk is full") ? DiskFullError : FaultError;
    return advice ? new Fault(`The database ${path} cannot be used: ${advice}, then run again.`) : undefined;
  };
  let database: DatabaseSync;
  try {
    database = connect(path);
  } catch (error) {
    throw explain(error) ?? error;
  }
  const identity = fileIdentity(path);
  const statements = withCachedStatements(database);
  const driver: SqliteDatabase = {
    ...statements,
    prepare(text: string): SqliteStatement {
      // A failed write has rolled it back, so any that were started beside that one would each commit alone.
      if (writing && !database.isTransaction) throw new Error("A statement was sent after its transaction had ended.");
      return statements.prepare(text);
    },
  };
  const db = new Kysely<Schema>({ dialect: new SqliteDialect({ database: driver }) });
  const turns = new Turns(clock);
  /** The view of the transaction that has the connection. */
  let writing: Db | undefined;

  /** Inside a transaction there is nothing to wait for, and Kysely's queue would cost more than most queries. */
  function run<Row>(db: Db, query: CompiledQuery<Row>): Row[] | Promise<Row[]> {
    if (db !== writing) return db.executeQuery(query).then(({ rows }) => rows);
    return driver.prepare(query.sql).all(query.parameters) as Row[];
  }

  /** Undefined if another process has the lock, and there is still time to try again. */
  async function tryTransaction<T>(
    db: Db,
    work: (db: Db) => Promise<T>,
    { synced, alone, deadline }: Commit & { deadline: number },
  ): Promise<{ result: T } | undefined> {
    if (synced) database.exec("pragma synchronous = full");
    // Each connection holds a shared lock on the file for as long as it is open, and this mode needs them all gone.
    if (alone) database.exec("pragma locking_mode = exclusive");
    try {
      if (!tryToBegin(database, clock.monotonic() > deadline)) {
        if (alone) throw new InUseError(`Another program has ${path} open.`);
        return undefined;
      }
      using _turn = turns.take();
      // SQLite would go on writing to a deleted file, and the log of what we sent would vanish with the process.
      if (fileIdentity(path) !== identity) {
        throw new FaultError(`The database ${path} was deleted or replaced while in use.`);
      }
      const result = await work(writing = db);
      database.exec("commit");
      return { result };
    } finally {
      writing = undefined;
      if (database.isTransaction) database.exec("rollback");
      if (synced) database.exec("pragma synchronous = normal");
      // The lock goes at the next read.
      if (alone) database.exec("pragma locking_mode = normal; pragma user_version");
    }
  }

  /** The connection is let go between tries, so that this process can read while it waits to write. */
  async function transaction<T>(work: (db: Db) => Promise<T>, { isUrgent, ...commit }: Commit = {}): Promise<T> {
    const pause = (): Promise<void> => clock.sleep(isUrgent?.() ? RETRY_MS.urgent : RETRY_MS.usual);
    await turns.giveWay();
    for (const deadline = clock.monotonic() + BUSY_SECONDS * 1000;; await pause()) {
      const done = await db.connection().execute((db) => tryTransaction(db, work, { ...commit, deadline }));
      if (done) return done.result;
    }
  }

  return {
    name: "sqlite",
    label: path,
    db,
    // Without autoincrement a deleted row's id is given out again, and old log rows would point at the new one.
    types: { id: "integer primary key autoincrement", bytes: "blob" },
    transaction,
    run,
    now: () => Promise.resolve(clock.now()),
    lock: () => Promise.resolve(),
    hasTable: async (db, table) =>
      (await sql`select 1 from sqlite_master where name = ${table}`.execute(db)).rows.length > 0,
    // Other errors may quote a user or a site, and so hold any of the symptoms.
    faultOf: (error) => error instanceof FaultError ? error : isFromSqlite(error) ? explain(error) : undefined,
  };
}

/** SQLite's own wait for the lock blocks the thread, and with it the timers that end a request when its lease does. */
function tryToBegin(database: DatabaseSync, isLastTry: boolean): boolean {
  database.exec("pragma busy_timeout = 0");
  try {
    database.exec("begin immediate");
    return true;
  } catch (error) {
    if (!isLocked(error) || isLastTry) throw error;
    return false;
  } finally {
    database.exec(WAIT_WHILE_BUSY);
  }
}

/** SQLite keeps no queue for its lock, so a process that writes without a break would shut the others out. */
class Turns {
  #heldMs = 0;
  #releasedAt = -Infinity;

  constructor(private readonly clock: Clock) {}

  /** After a long turn, leaves the lock free for long enough that any waiting process finds it so. */
  async giveWay(): Promise<void> {
    const restMs = this.#releasedAt + TURN.restMs - this.clock.monotonic();
    if (restMs > 0 && this.#heldMs < TURN.longestMs) return;
    if (restMs > 0) await this.clock.sleep(restMs);
    this.#heldMs = 0;
  }

  take(): Disposable {
    const takenAt = this.clock.monotonic();
    return {
      [Symbol.dispose]: (): void => {
        this.#releasedAt = this.clock.monotonic();
        this.#heldMs += this.#releasedAt - takenAt;
      },
    };
  }
}

function isLocked(error: unknown): boolean {
  return /is locked/.test(messageOf(error));
}

function isFromSqlite(error: unknown): boolean {
  return error instanceof Error && "code" in error && error.code === "ERR_SQLITE_ERROR";
}

function connect(path: string): DatabaseSync {
  if (path !== ":memory:") mkdirSync(dirname(path), { recursive: true });
  const database = new DatabaseSync(path);
  database.exec(WAIT_WHILE_BUSY);
  useWriteAheadLog(database);
  // secure_delete overwrites what is erased, so that it does not linger in the file's free pages.
  database.exec("pragma synchronous = normal; pragma secure_delete = on; pragma cache_size = -16000");
  database.exec("pragma wal_autocheckpoint = 8000; pragma journal_size_limit = 0");
  return database;
}

/** When two processes make a new file at once, SQLite fails one of them here without waiting for `busy_timeout`. */
function useWriteAheadLog(database: DatabaseSync): void {
  for (const deadline = performance.now() + BUSY_SECONDS * 1000;;) {
    try {
      return database.exec("pragma journal_mode = wal");
    } catch (error) {
      if (!isLocked(error) || performance.now() > deadline) throw error;
    }
  }
}

function fileIdentity(path: string): number | undefined {
  return path === ":memory:" ? undefined : statSync(path, { throwIfNoEntry: false })?.ino;
}

/**
 * A failed write ends its transaction anyway. Told so, SQLite does not first copy each page that the write touches, as
 * it otherwise does for one with a trigger, `returning` or several rows. That costs four times the write itself.
 */
function withoutJournal(text: string): string {
  return text.replace(/^(?:\/\*.*?\*\/)?\s*(?:insert|update) (?!or )/, "$&or rollback ");
}

/** `node:sqlite` in the shape that Kysely's dialect expects. */
function withCachedStatements(database: DatabaseSync): SqliteDatabase {
  const statements = new LRUCache<string, SqliteStatement>({
    max: 400,
    memoMethod(text: string): SqliteStatement {
      const statement = database.prepare(withoutJournal(text));
      const names = statement.columns().map(({ name }) => name);
      // The driver's own rows are hash tables, which are slow to make, to read and to copy.
      const blank = Object.fromEntries(names.map((name) => [name, null]));
      statement.setReturnArrays(true);
      const toRow = (cells: unknown): object => {
        const row: Record<string, unknown> = { ...blank };
        for (let at = 0; at < names.length; at++) row[names[at]] = (cells as unknown[])[at];
        return row;
      };
      return {
        reader: names.length > 0,
        all: (values) => statement.all(...values as SQLInputValue[]).map(toRow),
        run: (values) => statement.run(...values as SQLInputValue[]),
        iterate: (values) => Iterator.from(statement.iterate(...values as SQLInputValue[])).map(toRow),
      };
    },
  });
  return { prepare: (text) => statements.memo(text), close: () => database.close() };
}
