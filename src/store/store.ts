import { type Clock, systemClock } from "../model/clock.ts";
import type { CrawlRecord, Fields, RecordTypes } from "../model/records.ts";
import type { Policy } from "../policy/policy.ts";
import { type Change, type ChangeQuery, readChanges } from "./changes.ts";
import { Committer } from "./committer.ts";
import type { Engine, Tx } from "./engine.ts";
import { liveRecords, type RecordQuery } from "./live-records.ts";
import { migrate } from "./migrations.ts";
import type { Db } from "./schema.ts";
import { openSqlite } from "./sqlite.ts";

/** A crawl's database: its queue, clocks, registers, request log and records. */
export class Store {
  readonly #committer: Committer;

  /** @internal */
  constructor(readonly engine: Engine, readonly clock: Clock) {
    this.#committer = new Committer(engine, clock);
  }

  /** Live records of one type, oldest first, in bounded memory. */
  records<Type extends keyof RecordTypes>(
    query: RecordQuery & { type: Type },
  ): AsyncIterable<CrawlRecord<RecordTypes[Type]>>;
  records<Data = Fields>(query?: RecordQuery): AsyncIterable<CrawlRecord<Data>>;
  records(query: RecordQuery = {}): AsyncIterable<CrawlRecord<unknown>> {
    return liveRecords(this, query);
  }

  /** Additions, updates and withdrawals after a cursor. Expiries that are due are written first. */
  changes(query: ChangeQuery = {}): AsyncIterable<Change> {
    return readChanges(this, query);
  }

  /** @internal For reading. Never use it inside `write`, which has the connection. */
  get db(): Db {
    return this.engine.db;
  }

  /** @internal The time that all processes on this database share. */
  now(): Promise<number> {
    return this.engine.now(this.db);
  }

  /** @internal Runs `work` in a transaction, which it may share with other work. */
  write<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#committer.write(work, false);
  }

  /** @internal Like `write`, for what must outlive a power cut: opt-outs and takedowns. */
  writeSynced<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#committer.write(work, true);
  }

  async close(): Promise<void> {
    await this.#committer.idle();
    await this.db.destroy();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

export function isPostgres(database: string): boolean {
  return /^postgres(ql)?:\/\//i.test(database);
}

/** Opens a policy's database, a SQLite file or a `postgres://` URL. Its tables are made on first use. */
export function openStore(database: string | Pick<Policy, "database">): Promise<Store> {
  return openStoreOn(systemClock, typeof database === "string" ? database : database.database);
}

export async function openStoreOn(clock: Clock, database: string): Promise<Store> {
  // pg is slow to load, and most crawls never need it.
  const open = isPostgres(database) ? (await import("./postgres.ts")).openPostgres : openSqlite;
  const engine = open(database, clock);
  try {
    await migrate(engine);
  } catch (error) {
    await engine.db.destroy();
    throw engine.faultOf(error) ?? error;
  }
  return new Store(engine, clock);
}
