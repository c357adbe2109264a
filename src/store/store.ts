import { randomBytes } from "node:crypto";
import type { Clock } from "../core/clock.ts";
import { FaultError } from "../core/errors.ts";
import { SECOND } from "../core/time.ts";
import { Committer } from "./committer.ts";
import { type Engine, InUseError, type Tx } from "./engine.ts";
import { readMeta } from "./meta.ts";
import { checkFormat, migrate, NewerFormatError } from "./migrations/migrate.ts";
import type { Db } from "./schema.ts";
import type { Place } from "./side-by-side.ts";
import { openSqlite } from "./sqlite.ts";

const WAIT_TO_UPGRADE_MS = 3 * SECOND;

/** A crawl's database: its queue, clocks, registers, request log and records. */
export class Store {
  readonly #committer: Committer;
  #actor?: string;

  /** @internal */
  constructor(readonly engine: Engine, readonly clock: Clock, committer: Committer = new Committer(engine, clock)) {
    this.#committer = committer;
  }

  /** @internal For reading. Never use it inside `write`, which has the connection. */
  get db(): Db {
    return this.engine.db;
  }

  /** @internal The time that all processes on this database share. */
  now(): Promise<number> {
    return this.engine.now(this.db);
  }

  /** @internal Runs `work` in a transaction, which it may share with other work. With a `place`, side by side. */
  write<T>(work: (tx: Tx) => Promise<T>, place?: Place): Promise<T> {
    return this.#committer.write(this.#withActor(work), { place });
  }

  /** @internal Like `write`, for what must outlive a power cut: opt-outs and takedowns. */
  writeSynced<T>(work: (tx: Tx) => Promise<T>): Promise<T> {
    return this.#committer.write(this.#withActor(work), { synced: true });
  }

  /** The same store, on which the registers and the review note that it was `actor` who acted. */
  actingAs(actor: string | undefined): Store {
    const view = new Store(this.engine, this.clock, this.#committer);
    view.#actor = actor;
    return view;
  }

  #withActor<T>(work: (tx: Tx) => Promise<T>): (tx: Tx) => Promise<T> {
    const actor = this.#actor;
    return actor === undefined ? work : (tx) => work({ ...tx, actor });
  }

  /** @internal A view for long reports, which waits for `pause` after each query. */
  pausing(pause: () => Promise<void>): Store {
    const db = this.db.withPlugin({
      transformQuery: ({ node }) => node,
      transformResult: ({ result }) => pause().then(() => result),
    });
    return new Store({ ...this.engine, db }, this.clock);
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

/** Connects, and brings the tables up to date. */
export async function openEngine(clock: Clock, database: string): Promise<Engine> {
  // pg is slow to load, and most crawls never need it.
  const open = isPostgres(database) ? (await import("./postgres.ts")).openPostgres : openSqlite;
  for (const giveUpAt = clock.monotonic() + WAIT_TO_UPGRADE_MS;; await clock.sleep(300 * Math.random())) {
    const engine = open(database, clock);
    try {
      await migrate(engine);
      return engine;
    } catch (error) {
      // Hanging up between tries lets one of several processes that start together find itself alone.
      await engine.db.destroy();
      if (!(error instanceof InUseError)) throw engine.faultOf(error) ?? error;
      if (clock.monotonic() < giveUpAt) continue;
      throw new FaultError(
        `${error.message} Its tables are from an earlier release, and cannot be upgraded while that release may be ` +
          "at work. Stop every crawl and `serve` on it, then run this again. Nothing was changed.",
      );
    }
  }
}

/** Resolves when `signal` aborts, or sooner with the error, once a later release has upgraded the database. */
export async function watchFormat(store: Store, signal: AbortSignal): Promise<NewerFormatError | undefined> {
  while (await store.clock.sleep(SECOND, signal), !signal.aborted) {
    // Any other fault is met, and reported, by the work that it holds up.
    const result = await checkFormat(store).catch((error) => error);
    if (result instanceof NewerFormatError) return result;
  }
}

/** A random value that is made on first use, and is then the same for every process on this database. */
export async function sharedSecret(store: Store, key: "secret" | "console-token"): Promise<string> {
  return await readMeta(store.db, key) ?? await store.writeSynced((tx) => secretIn(tx, key));
}

export async function secretIn({ db }: Tx, key: "secret" | "console-token"): Promise<string> {
  await db.insertInto("meta").values({ key, value: randomBytes(24).toString("base64url") })
    .onConflict((row) => row.doNothing()).execute();
  return (await readMeta(db, key))!;
}
