// The SQL that proposes a search's records, a batch at a time.
import { type Expression, type RawBuilder, sql, type SqlBool } from "kysely";
import { inHundredths, KM_IN_A_DEGREE, narrowingAt, type Point } from "../../parse/values/points.ts";
import type { Db } from "../../store/schema.ts";
import type { RecordQuery } from "../live-records.ts";
import { type Condition, conditionSql, type Order } from "./conditions.ts";
import { columnOf, INDEXED } from "./values.ts";
import { holdsWords } from "./words.ts";

export type Area = Point & { km: number };
/** A record's id, and what it is sorted by. */
export type Candidate = { id: number; value: string | number | null };

type Wanted = RecordQuery & { conditions: Condition[]; order?: Order; area?: Area; text?: string };
/** Unless it `isSorting`, a batch is of those that have no value to sort by. */
type Batch = { last?: Candidate; size: number; isSorting?: boolean };

/** How many records are tried in the order of an index, for each that is wanted, before all are sifted instead. */
const TRIED = { forEach: 50, most: 25_000 };

export async function oldest(db: Db, { site, type }: RecordQuery, { last, size }: Batch): Promise<Candidate[]> {
  let records = db.selectFrom("records").select(["id", sql<null>`null`.as("value")]);
  if (site !== undefined) records = records.where("site", "=", site);
  if (site !== undefined && type !== undefined) {
    if (!await records.where("type", "=", type).limit(1).executeTakeFirst()) return [];
  }
  // The first form is the one that `records_type` indexes. The second keeps the planner on the site's index.
  if (type !== undefined) records = records.where(site === undefined ? sql`('' || type)` : sql`type || ''`, "=", type);
  return await records.where("id", ">", last?.id ?? 0).orderBy("id").limit(size).execute();
}

export async function indexed(db: Db, wanted: Wanted, { last, size, isSorting }: Batch): Promise<Candidate[]> {
  const { type, site, text, area, conditions, order } = wanted;
  // The planners know too little of the data, so all indexes but the likely best are hidden from them.
  const isWide = !area && !site && !text;
  const place = conditions.find(({ field, operator }) => /^(?:town|district)$/.test(field) && operator === "=");
  const leading = place?.field ?? (conditions.every(({ field }) => field === order?.field) && order?.field);
  const valueOf = (field: string): RawBuilder<string> =>
    sql.raw(INDEXED.includes(field) && !(isWide && field === leading) ? `(${columnOf(field)} || '')` : columnOf(field));
  const isWanted = sql.join([
    ...conditions.map((condition) => conditionSql(valueOf(condition.field), condition)),
    type ? sql`type = ${type}` : sql`true`,
    ...area ? [isWithin(area)] : [],
    ...site ? [isOnSite(db, site, !area)] : [],
    ...text ? [await holdsWords(db, text, "search_values.source_id")] : [],
  ], sql` and `);
  const run = async (query: RawBuilder<unknown>): Promise<Candidate[]> =>
    (await sql<Candidate>`${query} limit ${sql.lit(size)}`.execute(db)).rows;
  if (!order || !isSorting) {
    const id = area ? sql`source_id + 0` : sql`source_id`;
    return await run(sql`select source_id as id, null as value from search_values
      where ${isWanted} and ${order ? valueOf(order.field) : sql`null`} is null and ${id} > ${
      last?.id ?? 0
    } order by ${id}`);
  }

  const [direction, beyond] = [order.direction, order.direction === "asc" ? ">" : "<"].map((word) => sql.raw(word));
  const from = (key: Expression<unknown>): RawBuilder<unknown> =>
    last ? sql`(${key}, source_id) ${beyond} (${last.value}, ${last.id})` : sql`true`;
  const inOrder = (key: Expression<unknown>): RawBuilder<unknown> =>
    sql`${key} is not null and ${from(key)} order by ${key} ${direction}, source_id ${direction}`;
  const key = order.field === "km" ? sql`cast(${squaredKm(area!)} * 1000 as bigint)` : valueOf(order.field);
  const among = (rows: RawBuilder<unknown>): Promise<Candidate[]> =>
    run(sql`select source_id as id, ${key} as value from ${rows} where ${isWanted} and ${inOrder(key)}`);
  if (isWide && !leading && INDEXED.includes(order.field) && size * TRIED.forEach <= TRIED.most) {
    const first = await among(sql`(select * from search_values where ${inOrder(sql.ref(columnOf(order.field)))}
      limit ${sql.lit(size * TRIED.forEach)}) as tried`);
    if (first.length === size) return first;
  }
  return await among(sql`search_values`);
}

function isOnSite(db: Db, site: string, leads: boolean): Expression<SqlBool> {
  const ids = db.selectFrom("records").select("id").where("site", "=", site);
  return leads ? sql`source_id in ${ids}` : sql`exists ${ids.where("id", "=", sql<number>`source_id`)}`;
}

/** The square of `kmBetween`. */
function squaredKm({ lat, lon }: Point): RawBuilder<number> {
  const { level, slope } = narrowingAt(lat);
  const real = (amount: number): RawBuilder<number> => sql`cast(${amount} as double precision)`;
  const north = sql`(lat - ${real(lat * 100)})`;
  const east = sql`(lon - ${real(lon * 100)}) * (${real(level)} - ${real(slope / 100)} * lat)`;
  return sql`(${north} * ${north} + ${east} * ${east}) * ${real((KM_IN_A_DEGREE / 100) ** 2)}`;
}

/** Points lie on rows a hundredth of a degree apart, so each row that the circle crosses is one range of the index. */
function isWithin(area: Area): Expression<SqlBool> {
  const { lat, lon, km } = area;
  const north = km / KM_IN_A_DEGREE + 0.005;
  const east = north / Math.cos(Math.min(89, Math.abs(lat) + north) * Math.PI / 180);
  const [low, high] = [-1, 1].map((side) => inHundredths({ lat: lat + side * north, lon: lon + side * east }));
  const rows = Array.from({ length: high.lat - low.lat + 1 }, (_, index) => low.lat + index);
  return sql`lat in (${sql.raw(rows.join())}) and lon between ${low.lon} and ${high.lon}
    and ${squaredKm(area)} <= ${km * km * 1.0001}`;
}
