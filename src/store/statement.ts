import { type Compilable, type CompiledQuery, type RawBuilder, type SelectQueryBuilder, sql } from "kysely";
import { type Clock, systemClock } from "../core/clock.ts";
import type { Engine, Tx } from "./engine.ts";
import type { Db } from "./schema.ts";

/** Starts a statement whose answer nobody reads. A PostgreSQL transaction sends it and goes on without waiting. */
export const ANSWER_UNREAD = "/* answer unread */ ";

/** Stands for a value, or for one item of a list, while a query is built. */
class Slot {
  constructor(readonly name: string, readonly index?: number) {}
}

/**
 * A query that Kysely builds once, for the queries that run on every page: building one costs more than SQLite takes
 * to run it. `build` is given stand-ins for the values, so it must only pass them on. Each set of names, and each length of a list,
 * is another query, so keep those few.
 */
export function statement<Values extends object, Result>(
  build: (db: Db, values: Values, engine: Engine["name"]) => Compilable<Result>,
): (tx: Pick<Tx, "db" | "engine">, values: Values) => Promise<Result[]> {
  const built = new Map<string, CompiledQuery<Result>>();
  return async ({ db, engine }, values): Promise<Result[]> => {
    const given = values as Record<string, unknown>;
    let shape: string = engine.name;
    for (const name in given) shape += Array.isArray(given[name]) ? ` ${given[name].length}` : name;
    let query = built.get(shape);
    if (!query) built.set(shape, query = tuned(build(db, standIns(given) as Values, engine.name).compile()));
    const parameters = query.parameters.map((slot) => {
      if (!(slot instanceof Slot)) return slot;
      return slot.index === undefined ? given[slot.name] : (given[slot.name] as unknown[])[slot.index];
    });
    return await engine.run(db, { ...query, parameters });
  };
}

function tuned<Result>(compiled: CompiledQuery<Result>): CompiledQuery<Result> {
  const { query } = compiled;
  const isWrite = query.kind === "InsertQueryNode" || query.kind === "UpdateQueryNode" ||
    query.kind === "DeleteQueryNode";
  // SQLite would plan the query again at every run, to suit the value of a bare limit.
  const sql = compiled.sql.replaceAll(" limit ?", " limit 0 + ?");
  // A `statement` gives only rows, so a write that returns none has nothing to say unless it fails.
  return { ...compiled, sql: isWrite && !query.returning ? ANSWER_UNREAD + sql : sql };
}

function standIns(values: Record<string, unknown>): object {
  return Object.fromEntries(
    Object.entries(values).map(([name, value]) => [
      name,
      Array.isArray(value) ? value.map((_, index) => new Slot(name, index)) : new Slot(name),
    ]),
  );
}

/** A JSON array of strings as a table, so that one statement serves any number of them. */
export function jsonRows(json: string, engine: Engine["name"]): RawBuilder<{ value: string }> {
  return sql`${sql.raw(engine === "sqlite" ? "json_each" : "json_array_elements_text")}(${json})`;
}

/** The same for an array of ids, to follow `in`. */
export function jsonIds(json: string, engine: Engine["name"]): RawBuilder<number> {
  return sql`(select cast(value as bigint) from ${jsonRows(json, engine)} as ids)`;
}

/** Pieces small enough for one statement's parameters. */
export function* chunks<T>(items: readonly T[], size: number = 200): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** Reads a long result a page at a time, since a query inside an open Kysely stream hangs on SQLite. */
export async function* paged<T>(page: (last: T | undefined) => Promise<T[]>): AsyncGenerator<T> {
  for (let rows = await page(undefined); rows.length > 0; rows = await page(rows.at(-1))) yield* rows;
}

/**
 * A long result in batches, in the order of `key`: selected columns that are never null, and are unique together.
 * Other work gets a turn between batches, which SQLite's synchronous queries never give it.
 */
export async function* batchesOf<Tables, From extends keyof Tables, Result>(
  query: SelectQueryBuilder<Tables, From, Result>,
  key: readonly string[],
  { size = 500, after, clock = systemClock }: { size?: number; after?: unknown[]; clock?: Clock } = {},
): AsyncGenerator<Result[]> {
  const columns = sql.join(key.map((column) => sql.ref(column)));
  const inOrder = query.orderBy(columns).limit(size);
  for (;; await clock.sleep(0)) {
    const rows = await (after ? inOrder.where(sql<boolean>`(${columns}) > (${sql.join(after)})`) : inOrder).execute();
    const last = rows[size - 1] as Record<string, unknown> | undefined;
    after = last && key.map((column) => last[column.split(".").at(-1)!]);
    if (rows.length > 0) yield rows;
    if (!after) return;
  }
}

/** The same, a row at a time. */
export async function* rowsOf<Tables, From extends keyof Tables, Result>(
  ...query: Parameters<typeof batchesOf<Tables, From, Result>>
): AsyncGenerator<Result> {
  for await (const rows of batchesOf(...query)) yield* rows;
}
