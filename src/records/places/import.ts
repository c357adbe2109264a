// Stores a file's places, a few thousand to a transaction, and then gives the stored adverts their centres.
import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { UsageError } from "../../core/errors.ts";
import type { PlaceRow } from "../../parse/places.ts";
import { inHundredths, type Point } from "../../parse/values/points.ts";
import { districtOf } from "../../parse/values/postcodes-v1.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { addTask, type Job, runJobs } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { lockedRecords } from "../../store/sites.ts";
import { chunks, jsonRows } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { toRecord } from "../live-records.ts";
import { editRecord } from "../save-record.ts";
import { codeIn, placeName, withCentre } from "./places.ts";

const PLACES_AT_ONCE = 4000;
const MOST_TOWNS = 200_000;
const TYPES = [...RECORD_TYPES.values()].filter(({ fields }) => fields.point).map(({ name }) => name);

type Named = Omit<Row<"places">, keyof Point>;
/** The sums of a town's or a district's rows, and how many there are. */
type Sum = Named & Point & { weight: number };
export type PlaceCounts = Record<"postcodes" | "districts" | "towns" | "skipped", number>;

export async function storePlaces(store: Store, rows: AsyncIterable<PlaceRow[]>): Promise<PlaceCounts> {
  const counts = { postcodes: 0, skipped: 0 };
  const [districts, towns] = [new Map<string, Sum>(), new Map<string, Sum>()];
  const postcodes = new Map<string, Row<"places">>();
  for await (const some of rows) {
    for (const { point, town, county, isTerminated, ...row } of some) {
      const code = codeIn(row.code);
      if (!code || !point) {
        counts.skipped++;
        continue;
      }
      const district = districtOf(code);
      // A postcode that is out of use counts only where its district has no other.
      add(districts, { ...CODE, name: district }, point, isTerminated ? 1e-9 : 1);
      if (town) add(towns, { name: placeName(town), district, county: county || null }, point, 1);
      if (code !== district) postcodes.set(code, { ...CODE, name: code, ...inHundredths(point) });
    }
    if (towns.size > MOST_TOWNS) {
      throw new UsageError(`The file names over ${MOST_TOWNS} towns, so it is not the UK's.`);
    }
    if (postcodes.size < PLACES_AT_ONCE) continue;
    counts.postcodes += await write(store, [...postcodes.values()]);
    postcodes.clear();
  }
  if (districts.size === 0) {
    throw new UsageError("The file has no row with a British postcode or district and a point.");
  }
  counts.postcodes += await write(store, [...postcodes.values()]);
  const means = [...districts.values(), ...towns.values()].map(({ lat, lon, weight, ...named }) => (
    { ...named, ...inHundredths({ lat: lat / weight, lon: lon / weight }) }
  ));
  await write(store, means);
  await store.write((tx) => addTask(tx, CENTRES));
  await runJobs(store, [CENTRES]);
  return { ...counts, districts: districts.size, towns: towns.size };
}

const CODE = { district: "", county: null };

function add(sums: Map<string, Sum>, named: Named, { lat, lon }: Point, weight: number): void {
  const key = `${named.name} ${named.district}`;
  // The copy frees the piece of the file that the names were cut from.
  if (!sums.has(key)) sums.set(key, { ...JSON.parse(JSON.stringify(named)), lat: 0, lon: 0, weight: 0 });
  const sum = sums.get(key)!;
  sum.lat += lat * weight;
  sum.lon += lon * weight;
  sum.weight += weight;
}

/** A later file's place replaces an earlier one's. */
async function write(store: Store, rows: Row<"places">[]): Promise<number> {
  for (const some of chunks(rows, PLACES_AT_ONCE)) {
    const json = JSON.stringify(some.map(({ name, district, county, lat, lon }) => [name, district, county, lat, lon]));
    await store.write(({ db, engine }) => {
      const cell = (at: number) => sql.raw(`${engine.name === "postgres" ? "value::json" : "value"} ->> ${at}`);
      return sql`insert into places (name, district, county, lat, lon)
        select ${cell(0)}, ${cell(1)}, ${cell(2)}, cast(${cell(3)} as integer), cast(${cell(4)} as integer)
        from ${jsonRows(json, engine.name)} as given where true
        on conflict (name, district) do update set county = excluded.county, lat = excluded.lat, lon = excluded.lon`
        .execute(db);
    });
  }
  return rows.length;
}

/** It goes through the records twice, since a site's other adverts may tell which town one of them means. */
export const CENTRES: Job<{ after: number; isSecond: boolean } | null> = {
  name: "centres",
  async step(tx, { state }) {
    const { after = 0, isSecond = false } = state ?? {};
    const rows = await lockedRecords(tx, after, TYPES);
    for (const row of rows) {
      const record = toRecord(row);
      if (isSecond && record.data.point) continue;
      const placed = await withCentre(tx, row.site, record, row.data);
      if (!isDeepStrictEqual(placed.data, record.data)) await editRecord(tx, row, placed, row.data);
    }
    if (rows.length > 0) return { state: { after: rows.at(-1)!.id, isSecond } };
    return !isSecond && { state: { after: 0, isSecond: true } };
  },
};
