import type { CompiledQuery } from "kysely";
import { FaultError } from "../core/errors.ts";
import type { Db } from "./schema.ts";

/** Everything that differs between SQLite and PostgreSQL. The schema and the queries are the same. */
export interface Engine {
  name: "sqlite" | "postgres";
  /** The database's name in messages. It never holds a password. */
  label: string;
  db: Db;
  types: { id: string; bytes: string };
  /** Commits `work` or none of it. It may run `work` again. */
  transaction<T>(work: (db: Db) => Promise<T>, options?: Commit): Promise<T>;
  /** Runs a query that Kysely has compiled, and gives its rows. */
  run<Row>(db: Db, query: CompiledQuery<Row>): Row[] | Promise<Row[]>;
  /** The time that all processes on this database share. */
  now(db: Db): Promise<number>;
  /** Keeps out other transactions that ask for the same name, until this one ends. */
  lock(db: Db, name: string): Promise<void>;
  hasTable(db: Db, table: string): Promise<boolean>;
  /** The error in the operator's terms, if it means that the database cannot be used. */
  faultOf(error: unknown): FaultError | undefined;
}

export interface Commit {
  /** It reaches the disk first. */
  synced?: boolean;
  /** Whether someone's wish is in it, or waits behind it. */
  isUrgent?(): boolean;
  /** It throws `InUseError` if another process has the database open. */
  alone?: boolean;
}

export class InUseError extends FaultError {}

export class DiskFullError extends FaultError {}

/** Catches for a write that a read can do without, so that reads go on while the disk is full. */
export function unlessDiskIsFull(error: unknown): undefined {
  if (!(error instanceof DiskFullError)) throw error;
}

/** One transaction's view of the store. Its work may be run twice, so other effects belong in `afterCommit`. */
export interface Tx {
  db: Db;
  engine: Engine;
  /** The store's time when the transaction began. */
  now: number;
  /** A monotonic reading from no later than `now`. */
  startedAt: number;
  /** Who the work is done for, such as the name of a token. The registers and the review keep it. */
  actor?: string;
  /** For a job that runs beside others: waits for its turn at sites other than its own. `lockSites` calls it. */
  claimSites?(sites: readonly string[]): Promise<void>;
  afterCommit(effect: () => void): void;
}
