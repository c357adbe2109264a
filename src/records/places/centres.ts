// An advert with no pin of its own gets the centre of the district or town that it names, and never a postcode's.
import type { Evidence, Fields } from "../../core/records.ts";
import { kmBetween, type Point } from "../../parse/values/points.ts";
import { districtOf } from "../../parse/values/postcodes-v1.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Json } from "../../store/tables/columns.ts";
import { codeIn, importedPlaces, liesIn, type Place, placeName, sharesArea } from "./places.ts";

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
