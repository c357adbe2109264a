// How a takedown recognises an item. It stores digests of the item's fingerprints, and a later item is caught when one
// of its own is among them. Frozen: any change to a fingerprint would void the stored ones. Add new kinds elsewhere.
import { createHash } from "node:crypto";
import type { Fields } from "../../core/records.ts";
import { withoutWww } from "../../core/site.ts";
import { readStreetAddress, type StreetAddress } from "../../parse/values/street-address-v1.ts";

/** A finding, a record, or a past version of one. */
export interface Item {
  type: string;
  site: string;
  key: string;
  /** Its own address, and that of the page that showed it. */
  urls: string[];
  data: Fields;
}

/** A fingerprint has one form for a takedown to store, and another for looking a later item up. */
type Side = "stored" | "lookup";

/** The fingerprints that an item is looked up by. */
export interface Probe {
  /** One of these is enough. */
  sure: string[];
  /** For each photograph after the main one. It takes two, since neighbours may share a view of the street. */
  photos: string[][];
}

const RESIZING = /^(?:w|h|width|height|size|q|quality|v|ver|t|fit|format|fm|auto|dpr)$/i;

export function digestOf(fingerprint: string): string {
  return createHash("sha256").update(fingerprint).digest("base64url").slice(0, 22);
}

export function probeOf(item: Item): Probe {
  const [main = [], ...photos] = photoFingerprints(item, "lookup");
  const address = addressOf(item);
  const sure = [keyFingerprint(item), ...item.urls.map(urlFingerprint), ...main, ...advertFingerprints(item, "lookup")];
  return { sure: [...sure, ...address ? addressFingerprints(address, "lookup") : []], photos };
}

export function isCaught({ sure, photos }: Probe, isStored: (fingerprint: string) => boolean): boolean {
  return sure.some(isStored) || photos.filter((fingerprints) => fingerprints.some(isStored)).length >= 2;
}

export function keyFingerprint({ site, type, key }: Item): string {
  return `key ${site} ${type} ${key}`;
}

/** The same with either scheme, with or without www, and with or without a closing slash. */
export function urlFingerprint(address: string): string {
  const url = URL.parse(address);
  return url ? `url ${withoutWww(url.host)}${url.pathname.replace(/\/$/, "")}${url.search}` : `url ${address}`;
}

/** One home, on every site. The same door in another town or district is another home. */
export function addressFingerprints({ door, places, district, postcode }: StreetAddress, side: Side): string[] {
  if (!door) return [];
  const [nearest] = places;
  // "Romsey, Cambridge" is in "Cambridge", but "Sutton, Ely" is not "Haddenham, Ely".
  const [first, any] = side === "stored" ? ["first", "any"] : ["any", "first"];
  const towns = nearest ? [`${first} ${nearest}`, ...places.map((place) => `${any} ${place}`)] : [];
  return [
    ...postcode ? [`door ${door} at ${postcode}`] : [],
    ...district ? unlessOther(nearest, `door ${door} in ${district}`, side) : [],
    ...towns.flatMap((town) => unlessOther(district, `door ${door} ${town}`, side)),
    // An advert that names no place at all may be this home.
    ...side === "stored" || !nearest && !district ? [`door ${door}`] : [],
  ];
}

/** The fingerprints of each photograph, on this site. */
export function photoFingerprints(item: Item, side: Side): string[][] {
  const { imageUrls } = item.data;
  const door = addressOf(item)?.door;
  return (Array.isArray(imageUrls) ? imageUrls : []).flatMap((address) => URL.parse(String(address)) ?? [])
    .map((url) => {
      const choosing = [...url.searchParams].filter(([name]) => !RESIZING.test(name));
      return unlessOther(door, `photo ${item.site} ${url.host}${url.pathname} ${choosing}`, side);
    });
}

/** An advert's address with its facts, on this site. Where it gives only a street, the price is one of the facts. */
export function advertFingerprints(item: Item, side: Side): string[] {
  const address = addressOf(item);
  if (!address) return [];
  const { transaction, propertyType, bedrooms, price } = item.data;
  const { door, street, places, district } = address;
  const facts = `${item.site} ${transaction} ${bedrooms}`;
  return [
    ...door ? unlessOther(district, `advert ${facts} ${door} ${places[0]}`, side) : [],
    ...door && district ? [`advert ${facts} ${door} ${district}`] : [],
    ...price ? unlessOther(door, `advert ${facts} ${propertyType} ${price} ${street}`, side) : [],
  ];
}

/** Forms of a fingerprint that match unless both sides know `detail` and differ on it. */
function unlessOther(detail: string | undefined, fingerprint: string, side: Side): string[] {
  const endings = side === "stored" ? [detail ?? "?", "*"] : detail ? [detail, "?"] : ["*"];
  return endings.map((ending) => `${fingerprint} | ${ending}`);
}

const addresses = new WeakMap<Fields, StreetAddress>();

export function addressOf({ data }: Item): StreetAddress | undefined {
  const { address, postcode } = data;
  if (typeof address !== "string") return undefined;
  if (!addresses.has(data)) addresses.set(data, readStreetAddress(address, String(postcode ?? "")));
  return addresses.get(data);
}
