import type { Compilable, CompiledQuery } from "kysely";
import type { Engine, Tx } from "./engine.ts";
import type { Db } from "./schema.ts";

const SLOT = "\0";

/**
 * A query that Kysely builds once for each engine, for the queries that run on every page: building one costs more
 * than SQLite takes to run it. `build` is given stand-ins for the values, so it must only pass them on.
 */
export function statement<Values extends object, Result>(
  build: (db: Db, values: Values, engine: Engine["name"]) => Compilable<Result>,
): (tx: Tx, values: Values) => Promise<Result[]> {
  const compiled: Partial<Record<Engine["name"], { query: CompiledQuery<Result>; slots: (string | undefined)[] }>> = {};
  return async ({ db, engine }: Tx, values: Values): Promise<Result[]> => {
    if (!compiled[engine.name]) {
      const standIns = Object.fromEntries(Object.keys(values).map((name) => [name, SLOT + name])) as Values;
      const query = build(db, standIns, engine.name).compile();
      const slots = query.parameters.map((value) =>
        String(value).startsWith(SLOT) ? String(value).slice(1) : undefined
      );
      compiled[engine.name] = { query, slots };
    }
    const { query, slots } = compiled[engine.name]!;
    const parameters = slots.map((slot, index) => slot ? values[slot as keyof Values] : query.parameters[index]);
    return (await db.executeQuery<Result>({ ...query, parameters })).rows;
  };
}

/** Pieces small enough for one statement's parameters. */
export function* chunks<T>(items: readonly T[], size: number = 200): Generator<T[]> {
  for (let start = 0; start < items.length; start += size) yield items.slice(start, start + size);
}

/** Reads a long result a page at a time, since a query inside an open Kysely stream hangs on SQLite. */
export async function* paged<T>(page: (last: T | undefined) => Promise<T[]>): AsyncGenerator<T> {
  for (let rows = await page(undefined); rows.length > 0; rows = await page(rows.at(-1))) yield* rows;
}
