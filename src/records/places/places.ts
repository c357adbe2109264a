// Where a name is: by the imported places, or else by the adverts' own points. Nothing here needs the network.
import { sql } from "kysely";
import { FieldError } from "../../core/errors.ts";
import type { Evidence, Fields } from "../../core/records.ts";
import { kmBetween, type Point } from "../../parse/values/points.ts";
import { districtOf, findPostcodes } from "../../parse/values/postcodes-v1.ts";
import { folded } from "../../parse/values/text.ts";
import { DisjointSets } from "../../record-types/matching.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import { statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import type { Json } from "../../store/tables/columns.ts";
import { isLive } from "../live-records.ts";
import { columnOf, sortable } from "../search/values.ts";

/** One sighting of a name: a row of the imported places, or an advert. */
export interface Spot extends Point {
  district?: string;
  county?: string;
}

/** Spots of one name that lie together. */
export interface Place extends Point {
  spots: readonly Spot[];
}

/** A city's outskirts may lie far from the rest of it, but they lie in its county. */
const SAME_PLACE_KM = { anywhere: 12, inCounty: 22 };
const MOST_ADVERTS = 200;
const COORDINATES = /^([-+]?\d+(?:\.\d+)?)\s*,\s*([-+]?\d+(?:\.\d+)?)$/;
const TOWN = /^(.*?)(?:, ?([^,]*?))??(?:,? ?\b([a-z]{1,2}\d[\da-z]?)(?: ?\d[a-z]{2})?)?(?:, ?(?:UK|United Kingdom))?$/i;

/** One spelling for `St. Ives` and `Saint Ives`, or `Stoke-on-Trent` and `Stoke on Trent`. */
export function placeName(name: string): string {
  return folded(name).replace(/\bsaint\b/g, "st").replaceAll("&", "and").replace(/(?<=[ -])the\b|[^\p{L}\d]/gu, "");
}

/** A British postcode or district in its usual spelling, if that is all that the text is. */
export function codeIn(text: string): string | undefined {
  const [found] = findPostcodes(text.toUpperCase());
  return found?.country === "GB" && found.end - found.start === text.length ? found.code : undefined;
}

const selectPlaces = statement((db, { name }: { name: string }) =>
  db.selectFrom("places").selectAll().where("name", "=", name).orderBy("district")
);

/** The imported places that have this code or `placeName`. */
async function importedPlaces(tx: Pick<Tx, "db" | "engine">, name: string): Promise<Place[]> {
  const rows = await selectPlaces(tx, { name });
  return placesAmong(rows.map(({ lat, lon, district, county }) => (
    { lat: lat / 100, lon: lon / 100, district, county: county ?? undefined }
  )));
}

/** The largest first. */
function placesAmong(spots: Spot[]): Place[] {
  const sets = new DisjointSets<Spot>();
  for (const a of spots) {
    for (const b of spots) {
      const reach = a.county && a.county === b.county ? SAME_PLACE_KM.inCounty : SAME_PLACE_KM.anywhere;
      if (a.district && a.district === b.district || kmBetween(a, b) <= reach) sets.join(a, b);
    }
  }
  return [...new Set(spots.map((spot) => sets.of(spot)))].map((spots) => ({ ...middleOf(spots), spots })).sort((a, b) =>
    b.spots.length - a.spots.length
  );
}

/** The median, which one stray pin does not move. */
function middleOf(points: readonly Point[]): Point {
  const middle = (axis: keyof Point): number =>
    points.map((point) => point[axis]).sort((a, b) => a - b)[points.length >> 1];
  return { lat: middle("lat"), lon: middle("lon") };
}

/** Whether a place lies in this county or district. */
function liesIn({ spots }: Place, area: string): boolean {
  return spots.some(({ district, county }) => [district, county].some((is) => is && placeName(is) === placeName(area)));
}

/** Whether a place has a district that starts with the same letters as this one. */
function sharesArea({ spots }: Place, district: string): boolean {
  const area = (code = ""): string => code.toUpperCase().replace(/\d.*/, "");
  return spots.some((spot) => area(spot.district) === area(district));
}

/** Reads `52.4,0.26`, `CB7 4AB`, `CB7`, `Ely`, `Ely, Cambridgeshire` or `Ely CB7`. */
export async function findPlace(store: Store, typed: string): Promise<Point> {
  const text = typed.trim().replace(/\s+/g, " ");
  const [lat, lon] = COORDINATES.exec(text)?.slice(1).map(Number) ?? [];
  if (lat !== undefined) {
    if (Math.abs(lat) <= 90 && Math.abs(lon) <= 180) return { lat, lon };
    throw new FieldError("near", `${text} is not on Earth. Give the latitude first, from -90 to 90.`);
  }
  const code = codeIn(text);
  const [, town, county, district] = TOWN.exec(text)!;
  /** A town's row may name only one of its districts, so the postcode's letters will do. */
  function meant(places: Place[]): Place[] {
    const inCounty = places.filter((place) => !county || liesIn(place, county));
    const exact = inCounty.filter((place) => !district || liesIn(place, district));
    return exact.length > 0 ? exact : inCounty.filter((place) => sharesArea(place, district));
  }
  const sources = code
    ? [
      () => importedPlaces(store, code),
      () => importedPlaces(store, districtOf(code)),
      () => advertisedPlaces(store, "district", districtOf(code)),
    ]
    : [() => importedPlaces(store, placeName(town)), () => advertisedPlaces(store, "town", town)];
  let namesakes: Place[] = [];
  for (const source of sources) {
    const all = await source();
    const places = code ? all : meant(all);
    if (places.length === 1) return { lat: places[0].lat, lon: places[0].lon };
    if (places.length > 1) throw new FieldError("near", `Several places are called ${town}. ${choices(town, places)}`);
    if (namesakes.length === 0) namesakes = all;
  }
  const advice = namesakes.length > 0
    ? choices(town, namesakes)
    : "Give a town, a postcode, a district or LAT,LON. `houseguest places import` loads the names of more places.";
  throw new FieldError("near", `No place is known as "${text}". ${advice}`);
}

/** Each choice is worded so that it can be typed back. */
function choices(town: string, places: Place[]): string {
  const nameOf = (place: Place): string => {
    const { county, district } = place.spots.find((spot) => spot.district) ?? place.spots[0];
    const isOnlyOne = county && places.filter((other) => liesIn(other, county)).length === 1;
    return isOnlyOne ? `${town}, ${county}` : district ? `${town}, ${district}` : `${place.lat},${place.lon}`;
  };
  return `Give one of ${places.map((place) => `"${nameOf(place)}"`).join(", ")}.`;
}

async function advertisedPlaces(store: Store, field: "town" | "district", name: string): Promise<Place[]> {
  const spellings = [name, name.replaceAll("-", " "), name.replaceAll(" ", "-"), name.replace(/\bst\.? /i, "st ")];
  const values = [...new Set([...spellings, name.replace(/\bst /i, "st. ")].map((is) => sortable("text", is)))];
  const named = store.db.selectFrom("search_values").where(columnOf(field), "in", values)
    .where(sql`lat + 0`, "is not", null).limit(MOST_ADVERTS);
  // The first few could all be in one of several such towns, so each square of the map gives one too.
  const ids = [
    ...await named.select("source_id").execute(),
    ...await named.select(sql<number>`max(source_id)`.as("source_id")).groupBy(sql`lat / 10, lon / 10`).execute(),
  ];
  const rows = await store.db.selectFrom("records").select("data").where(isLive(await store.now()))
    .where("id", "in", [0, ...ids.map(({ source_id }) => source_id)]).orderBy("id").execute();
  const adverts = rows.map((row) => JSON.parse(row.data)).filter((data) => data.point);
  return placesAmong(adverts.map(({ point, district, address = "" }) => {
    // What follows the town in an address is its county.
    const parts: string[] = address.split(",").map((part: string) => part.replace(/\b[A-Z]{1,2}\d.*/, "").trim());
    const at = parts.findLastIndex((part) => placeName(part) === placeName(name));
    return { ...point, district, county: at >= 0 && parts[at + 1] || undefined };
  }));
}

// An advert with no pin of its own gets the centre of the district or town that it names, and never a postcode's.

interface Item {
  type: string;
  data: Fields;
  evidence: Record<string, Evidence>;
}

type Whereabouts = Partial<Record<"address" | "postcode" | "district" | "town" | "currency", string>> & {
  point?: Point;
};

const CENTRE = "centre of ";
/** How far a village may be from its post town, and an agent's stock from the agent. */
const REACH_KM = { village: 25, agent: 50 };
const STOCK = { least: 3, most: 50 };
/** A city lies in this many times as many districts as its namesakes do. */
const CITY = 8;

/** The item with its centre as its last field. `before` is its stored data, if it has any. */
export async function withCentre<Found extends Item>(tx: Tx, site: string, item: Found, before?: Json): Promise<Found> {
  const hasPin = item.data.point && !item.evidence.point?.text.startsWith(CENTRE);
  if (hasPin || !RECORD_TYPES.get(item.type)?.fields.point) return item;
  const [{ point: _, ...data }, { point: __, ...evidence }] = [item.data, item.evidence];
  const { postcode, town, district = postcode && codeIn(districtOf(postcode)) } = data as Whereabouts;
  const [ofDistrict] = district ? await importedPlaces(tx, district) : [];
  const place = ofDistrict ?? (town && await townMeant(tx, site, { ...data, district }, before));
  if (place) {
    const { source = "text" } = (ofDistrict ? evidence.district ?? evidence.postcode : evidence.town) ?? {};
    data.point = { lat: place.lat, lon: place.lon };
    evidence.point = { source, text: CENTRE + (ofDistrict ? district : town) };
  }
  return { ...item, data, evidence };
}

/** Whether its centre may depend on the site's other adverts. */
export async function hasUnsureTown(tx: Tx, { data }: Item): Promise<boolean> {
  const { town, district, point } = data as Whereabouts;
  return !!town && !district && !point && (await importedPlaces(tx, placeName(town))).length > 1;
}

/** Of several towns of one name, the one that the first telling clue points to. Without such a clue there is none. */
async function townMeant(tx: Tx, site: string, data: Whereabouts, before?: Json): Promise<Place | undefined> {
  const { town = "", address = "", postcode, district, currency } = data;
  const places = (await importedPlaces(tx, placeName(town))).filter((is) => !district || sharesArea(is, district));
  if (places.length === 0) return undefined;
  const stock = places.length > 1 || !currency ? await stockOf(tx, site) : [];
  // The places are British, and Perth or Birmingham need not be.
  const isInPounds = (currency ?? stock.find((other) => other.currency)?.currency ?? "GBP") === "GBP";
  if (!district && (postcode || !isInPounds)) return undefined;
  if (places.length === 1) return places[0];
  const only = (fits: (place: Place) => boolean): Place | undefined => {
    const [first, second] = places.filter(fits);
    return second ? undefined : first;
  };
  const parts = address.split(",").filter((part) => placeName(part) !== placeName(town));
  const villages = (await Promise.all(parts.slice(-2).map((part) => importedPlaces(tx, placeName(part))))).flat();
  const points = stock.flatMap(({ point }) => point ?? []);
  const had: Point | undefined = JSON.parse(before ?? "{}").point;
  const near = (place: Place, points: Point[], km: number): number =>
    points.filter((point) => kmBetween(place, point) <= km).length;
  return only((place) => parts.some((part) => liesIn(place, part))) ??
    only((place) => near(place, villages, REACH_KM.village) > 0) ??
    only((place) => points.length >= STOCK.least && near(place, points, REACH_KM.agent) > points.length / 2) ??
    only((place) => place.lat === had?.lat && place.lon === had.lon) ??
    only((place) => place.spots.length >= CITY * places[1].spots.length);
}

async function stockOf({ db }: Tx, site: string): Promise<Whereabouts[]> {
  const rows = await db.selectFrom("records").select("data").where("site", "=", site).orderBy("id", "desc")
    .limit(STOCK.most).execute();
  return rows.map((row) => JSON.parse(row.data));
}
