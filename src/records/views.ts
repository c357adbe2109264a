// One SQL view for each built-in record type, made from its fields' declarations. A column's name and meaning never
// change, since other programs query them.
import { createHash } from "node:crypto";
import { type CreateViewBuilder, type RawBuilder, sql } from "kysely";
import type { Field } from "../extract/fields.ts";
import type { RecordType } from "../record-types/record-type.ts";
import { RECORD_TYPES } from "../record-types/registry.ts";
import type { Engine } from "../store/engine.ts";
import { readMeta, writeMeta } from "../store/meta.ts";
import type { Db } from "../store/schema.ts";
import { CHANGE_IS_SHOWN } from "./holds/hidden.ts";
import { isLive } from "./live-records.ts";
import { storedGroup } from "./matching/stored-groups.ts";

/** Raise it when a view's text changes for any reason but a new field, such as a change to `isLive`. */
const VERSION = 4;

type ViewQuery = Parameters<CreateViewBuilder["as"]>[0];

interface Dialect {
  now: RawBuilder<number>;
  time(column: string): RawBuilder<unknown>;
  json(column: string): RawBuilder<unknown>;
  /** A member of the JSON in `column`. */
  field(path: string[], kind: Field["kind"], column?: string): RawBuilder<unknown>;
}

const POSTGRES_TYPES = {
  text: "text",
  decimal: "numeric",
  number: "numeric",
  integer: "bigint",
  boolean: "boolean",
  json: "jsonb",
};

const DIALECTS: Record<Engine["name"], Dialect> = {
  sqlite: {
    now: sql`(julianday('now') - 2440587.5) * 86400000`,
    time: (column) => sql`strftime('%Y-%m-%dT%H:%M:%fZ', ${sql.ref(column)} / 1000.0, 'unixepoch')`,
    json: (column) => sql.ref(column),
    field(path, kind, column = "data") {
      const value = sql`json_extract(${sql.ref(column)}, ${sql.lit(`$.${path.join(".")}`)})`;
      // The cast also gives the column its type, so that comparing it with '3' or 3 comes out the same.
      return sql`cast(${value} as ${sql.raw(kind === "text" || kind === "json" ? "text" : "numeric")})`;
    },
  },
  postgres: {
    now: sql`extract(epoch from statement_timestamp()) * 1000`,
    time: (column) => sql`to_timestamp(${sql.ref(column)} / 1000.0)`,
    // One NUL in one record would fail every query.
    json: (column) => sql`replace(${sql.ref(column)}, ${sql.lit("\\u0000")}, ${sql.lit("\\ufffd")})::jsonb`,
    field(path, kind, column = "data") {
      const operator = sql.raw(kind === "json" ? "#>" : "#>>");
      return sql`(${this.json(column)} ${operator} ${sql.lit(`{${path}}`)})::${sql.raw(POSTGRES_TYPES[kind])}`;
    },
  },
};

export function viewName(type: string): string {
  return `${type}_records`;
}

export function columnName(field: string): string {
  return field.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}

/** It writes only if the declarations have changed since the views were made. */
export async function updateViews(engine: Engine): Promise<void> {
  const types = [...RECORD_TYPES.values()];
  const outline = types.map(({ name, fields }) => [name, Object.entries(fields).map(([as, { kind }]) => [as, kind])]);
  const digest = createHash("sha256").update(JSON.stringify([VERSION, outline])).digest("hex");
  if (await readMeta(engine.db, "views") === digest) return;
  await engine.transaction(async (db) => {
    await engine.lock(db, "schema");
    for (const type of types) await replaceView(db, engine.name, type);
    await createView(db, engine.name, "price_history", priceHistory(DIALECTS[engine.name]));
    // Format 2's views rested on these. Dropping them any sooner would take the views' grants too.
    for (const table of ["erasures", "page_erasures"]) await db.schema.dropTable(table).ifExists().execute();
    await writeMeta(db, "views", digest);
  });
}

async function replaceView(db: Db, engine: Engine["name"], { name: type, fields, matcher }: RecordType): Promise<void> {
  const [dialect, view] = [DIALECTS[engine], viewName(type)];
  const columns = new Map<string, RawBuilder<unknown>>([
    ...["site", "key", "url"].map((column) => [column, sql.ref(column)] as const),
    ...["first_seen", "last_seen"].map((column) => [column, dialect.time(column)] as const),
    ["signals", dialect.json("signals")],
    ...Object.entries(fields).map(([field, { kind }]) => [columnName(field), dialect.field([field], kind)] as const),
    ...matcher ? [["group", storedGroup(db, dialect.now)] as const] : [],
  ]);
  // New columns go last. That is all that PostgreSQL allows while keeping a view's grants, and the views built on it.
  const order = new Set([...await columnsOf(db, engine, view), ...columns.keys()]);
  const records = db.selectFrom("records").select([...order].map((name) => (columns.get(name) ?? sql`null`).as(name)))
    .where("type", "=", type).where(isLive(dialect.now));
  await createView(db, engine, view, records);
}

/** A row for each record's first price, and for each change of it. */
function priceHistory(dialect: Dialect): RawBuilder<unknown> {
  const [price, stated] = ["price", "previousPrice"].map((name) => dialect.field(["data", name], "decimal", "record"));
  return sql`select * from (
    select type, site, key, ${dialect.time("at")} as at, ${price} as price,
      coalesce(lag(${price}) over (partition by site, type, key order by id), ${stated}) as previous_price,
      ${dialect.field(["data", "currency"], "text", "record")} as currency
    from changes where ${price} is not null and ${CHANGE_IS_SHOWN}
  ) as prices where previous_price is null or previous_price != price`;
}

async function createView(db: Db, engine: Engine["name"], view: string, query: ViewQuery): Promise<void> {
  if (engine === "sqlite") await db.schema.dropView(view).ifExists().execute();
  const create = db.schema.createView(view).as(query);
  await (engine === "sqlite" ? create : create.orReplace()).execute();
}

async function columnsOf(db: Db, engine: Engine["name"], view: string): Promise<string[]> {
  const query = engine === "sqlite"
    ? sql`select name from pragma_table_info(${view}) order by cid`
    : sql`select attname as name from pg_attribute where attrelid = to_regclass(${view}) order by attnum`;
  return (await query.$castTo<{ name: string }>().execute(db)).rows.map(({ name }) => name);
}
