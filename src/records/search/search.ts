// The live records that a query asks for. The index proposes them, in order, and each record then has the last word.
// So nothing that is expired, on hold or corrected is shown, however far the index lags.
import { type Expression, type RawBuilder, sql, type SqlBool } from "kysely";
import { FieldError } from "../../core/errors.ts";
import type { CrawlRecord } from "../../core/records.ts";
import { inHundredths, KM_IN_A_DEGREE, kmBetween, narrowingAt, type Point } from "../../parse/values/points.ts";
import type { Db, Row } from "../../store/schema.ts";
import { chunks, jsonIds } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { isLive, type RecordQuery } from "../live-records.ts";
import { withGroup } from "../matching/grouped-records.ts";
import { type Group, Groups } from "../matching/groups.ts";
import { findPlace } from "../places/places.ts";
import { type Condition, conditionSql, meets, type Order, readCondition, readOrder } from "./conditions.ts";
import { updateIndex, VALUES } from "./indexes.ts";
import { hasWords } from "./terms.ts";
import { columnOf, INDEXED, pointOf } from "./values.ts";
import { holdsWords } from "./words.ts";

export interface ExportQuery extends RecordQuery {
  /** Conditions that must all hold, such as `price<=400000` or `bedrooms=3,4`. */
  where?: string | readonly string[];
  /** A field, with `-` before it for the highest first. Without it the oldest come first, or with `near` the nearest. */
  sort?: string;
  /** A town, a postcode, a district or `LAT,LON`. Each record gains `km`. */
  near?: string;
  km?: number;
  /** One record of each group: the oldest that the query would give. */
  distinct?: boolean;
}

/** A place in the results. It keeps the centre, since one that is taken from adverts moves as they come and go. */
export type Position = number | { id: number; order: string; value: string | number | null; centre?: Point };

export interface Result {
  id: number;
  position: Position;
  record: CrawlRecord;
}

export const KM = { usual: 8, most: 500 };
const AT_ONCE = { rows: 500, ids: 20_000 };

type Query = ExportQuery & { text?: string; after?: Position; limit?: number };

export async function* liveRecords(store: Store, query: ExportQuery): AsyncGenerator<CrawlRecord> {
  yield* (await Search.of(store, query)).records();
}

export class Search {
  readonly #conditions: Condition[];
  readonly #order?: Order;
  /** Where `near` is, and how far the search reaches from there. */
  area?: Area;

  /** `limit` is how many are likely to be read. With `text`, the index of words must be up to date. */
  static async of(store: Store, query: Query): Promise<Search> {
    const search = new Search(store, query);
    const { near, km = KM.usual, after } = query;
    if (search.#needsIndex) await updateIndex(store, VALUES);
    if (near) search.area = { ...typeof after === "object" && after.centre || await findPlace(store, near), km };
    return search;
  }

  private constructor(private readonly store: Store, private readonly query: Query) {
    const { type, where = [], near, km, sort = near && "km", after } = query;
    this.#conditions = [where].flat().map((typed) => readCondition(typed, type));
    this.#order = sort ? readOrder(sort, type) : undefined;
    if (!near && (km !== undefined || this.#order?.field === "km")) {
      throw new FieldError("near", "Say which place the distance is from, with near.");
    }
    if (km !== undefined && !(km > 0 && km <= KM.most)) {
      throw new FieldError("km", `km must be more than 0, and ${KM.most} at most.`);
    }
    const { order = "", value = null } = typeof after === "object" ? after : {};
    if (after !== undefined && (order !== this.#orderName || order.startsWith("km ") !== (typeof value === "number"))) {
      throw new FieldError("after", "That cursor is from a search with another sort. Start again without it.");
    }
  }

  get #needsIndex(): boolean {
    return this.#conditions.length > 0 || !!this.#order || !!this.query.text;
  }

  get #orderName(): string {
    return this.#order ? `${this.#order.field} ${this.#order.direction}` : "";
  }

  async *records(): AsyncGenerator<CrawlRecord> {
    for await (const { record } of this.results()) yield record;
  }

  async *results(): AsyncGenerator<Result> {
    const { distinct, limit = Infinity } = this.query;
    const groups = await Groups.of(this.store);
    const atOnce = Math.min(AT_ONCE.rows, limit + 1);
    const centre = this.area && { lat: this.area.lat, lon: this.area.lon };
    for await (const batch of this.#candidates(atOnce)) {
      for (const some of chunks(batch, atOnce)) {
        const rows = await this.#matching(some.map(({ id }) => id), groups.now);
        const found = await groups.among([...rows.values()]);
        const rivals = distinct ? await this.#matchingMembers(found.values(), groups.now) : new Set();
        for (const { id, value } of some) {
          const [row, group] = [rows.get(id), found.get(id)];
          if (!row || group?.members.some((member) => member.id < id && rivals.has(member.id))) continue;
          const { record } = withGroup(row, group);
          if (centre) record.km = Number(kmBetween(centre, pointOf(record)!).toFixed(1));
          yield { id, position: this.#order ? { id, order: this.#orderName, value, centre } : id, record };
        }
        // Awaited SQLite queries never yield, and a long run of records may be on hold.
        if (rows.size < some.length / 2) await this.store.clock.sleep(0);
      }
    }
  }

  async #matchingMembers(groups: Iterable<Group>, now: number): Promise<Set<number>> {
    const { site } = this.query;
    const members = [...new Set(groups)].flatMap((group) => group.members);
    const ids = members.filter((member) => !site || member.site === site).map(({ id }) => id);
    return new Set(this.#needsIndex ? (await this.#matching(ids, now)).keys() : ids);
  }

  async #matching(ids: number[], now: number): Promise<Map<number, Row<"records">>> {
    if (ids.length === 0) return new Map();
    const { store: { db, engine }, query: { site, type, text }, area } = this;
    const rows = await db.selectFrom("records").selectAll().where("id", "in", jsonIds(JSON.stringify(ids), engine.name))
      .where(isLive(now)).execute();
    const isMatch = (row: Row<"records">): boolean => {
      if ((site ?? row.site) !== row.site || (type ?? row.type) !== row.type) return false;
      if (!this.#needsIndex) return true;
      const record = { ...row, data: JSON.parse(row.data) };
      const point = pointOf(record);
      return this.#conditions.every((condition) => meets(record, condition)) && (!text || hasWords(record, text)) &&
        (!area || !!point && kmBetween(area, point) <= area.km);
    };
    return new Map(rows.filter(isMatch).map((row) => [row.id, row]));
  }

  /** Those with a value to sort by, and then the rest by id. Batches grow, since each may cost a whole sort. */
  async *#candidates(size: number): AsyncGenerator<Candidate[]> {
    const { store: { db }, query: { after } } = this;
    const wanted = { ...this.query, conditions: this.#conditions, order: this.#order, area: this.area };
    let last = typeof after === "number" ? { id: after, value: null } : after as Candidate | undefined;
    for (let isSorting = !!this.#order && last?.value !== null;; size = Math.min(8 * size, AT_ONCE.ids)) {
      const batch = await (this.#needsIndex ? indexed : oldest)(db, wanted, { last, size, isSorting });
      yield batch;
      if (batch.length === size) last = batch.at(-1);
      else if (!isSorting || ["km", "firstSeen"].includes(this.#order!.field)) return;
      else [isSorting, last] = [false, undefined];
    }
  }
}

// The SQL that proposes a search's records, a batch at a time.

export type Area = Point & { km: number };
/** A record's id, and what it is sorted by. */
export type Candidate = { id: number; value: string | number | null };

type Wanted = RecordQuery & { conditions: Condition[]; order?: Order; area?: Area; text?: string };
/** Unless it `isSorting`, a batch is of those that have no value to sort by. */
type Batch = { last?: Candidate; size: number; isSorting?: boolean };

/** How many records are tried in the order of an index, for each that is wanted, before all are sifted instead. */
const TRIED = { forEach: 50, most: 25_000 };

async function oldest(db: Db, { site, type }: RecordQuery, { last, size }: Batch): Promise<Candidate[]> {
  let records = db.selectFrom("records").select(["id", sql<null>`null`.as("value")]);
  if (site !== undefined) records = records.where("site", "=", site);
  if (site !== undefined && type !== undefined) {
    if (!await records.where("type", "=", type).limit(1).executeTakeFirst()) return [];
  }
  // The first form is the one that `records_type` indexes. The second keeps the planner on the site's index.
  if (type !== undefined) records = records.where(site === undefined ? sql`('' || type)` : sql`type || ''`, "=", type);
  return await records.where("id", ">", last?.id ?? 0).orderBy("id").limit(size).execute();
}

async function indexed(db: Db, wanted: Wanted, { last, size, isSorting }: Batch): Promise<Candidate[]> {
  const { type, site, text, area, conditions, order } = wanted;
  // The planners know too little of the data, so all indexes but the likely best are hidden from them.
  const isWide = !area && !site && !text;
  const place = conditions.find(({ field, operator }) => /^(?:town|district)$/.test(field) && operator === "=");
  const leading = place?.field ?? (conditions.every(({ field }) => field === order?.field) && order?.field);
  const valueOf = (field: string): RawBuilder<string> => {
    const column = sql.ref<string>(columnOf(field));
    // Any operator would tell SQLite that the value is not null, and it would walk the whole of that partial index.
    return INDEXED.includes(field) && !(isWide && field === leading) ? sql`coalesce(${column}, ${column})` : column;
  };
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
    const [id, value] = [area ? sql`source_id + 0` : sql`source_id`, order ? valueOf(order.field) : sql`null`];
    return await run(sql`select source_id as id, null as value from search_values
      where ${isWanted} and ${value} is null and ${id} > ${last?.id ?? 0} order by ${id}`);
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
