// How a takedown knows an item again. It holds some of the item's prints, and an item is caught when a print that it
// is sought by is held. Only digests of prints are stored.
import { createHash } from "node:crypto";
import type { Fields } from "../model/records.ts";
import { withoutWww } from "../model/site.ts";
import { readStreetAddress, type StreetAddress } from "./street-address.ts";

/** A finding, a record, or a past version of one. */
export interface Item {
  type: string;
  site: string;
  key: string;
  /** Its own address, and that of the page that showed it. */
  urls: string[];
  data: Fields;
}

/** `held` is what a takedown keeps, and `sought` is what a later item is looked up by. */
type Side = "held" | "sought";

/** The prints that an item is sought by. */
export interface Probe {
  /** One of these is enough. */
  sure: string[];
  /** For each photograph after the main one. It takes two, since neighbours may share a view of the street. */
  photos: string[][];
}

const RESIZING = /^(?:w|h|width|height|size|q|quality|v|ver|t|fit|format|fm|auto|dpr)$/i;

export function digestOf(print: string): string {
  return createHash("sha256").update(print).digest("base64url").slice(0, 22);
}

export function probeOf(item: Item): Probe {
  const [main = [], ...photos] = photoPrints(item, "sought");
  const address = addressOf(item);
  const sure = [keyPrint(item), ...item.urls.map(urlPrint), ...main, ...advertPrints(item, "sought")];
  return { sure: [...sure, ...address ? addressPrints(address, "sought") : []], photos };
}

export function isCaught({ sure, photos }: Probe, isHeld: (print: string) => boolean): boolean {
  return sure.some(isHeld) || photos.filter((prints) => prints.some(isHeld)).length >= 2;
}

export function keyPrint({ site, type, key }: Item): string {
  return `key ${site} ${type} ${key}`;
}

/** The same with either scheme, with or without www, and with or without a closing slash. */
export function urlPrint(address: string): string {
  const url = URL.parse(address);
  return url ? `url ${withoutWww(url.host)}${url.pathname.replace(/\/$/, "")}${url.search}` : `url ${address}`;
}

/** One home, on every site. The same door in another town or district is another home. */
export function addressPrints({ door, places, district, postcode }: StreetAddress, side: Side): string[] {
  if (!door) return [];
  const [nearest] = places;
  // "Romsey, Cambridge" is in "Cambridge", but "Sutton, Ely" is not "Haddenham, Ely".
  const [first, any] = side === "held" ? ["first", "any"] : ["any", "first"];
  const towns = nearest ? [`${first} ${nearest}`, ...places.map((place) => `${any} ${place}`)] : [];
  return [
    ...postcode ? [`door ${door} at ${postcode}`] : [],
    ...district ? unlessOther(nearest, `door ${door} in ${district}`, side) : [],
    ...towns.flatMap((town) => unlessOther(district, `door ${door} ${town}`, side)),
    // An advert that names no place at all may be this home.
    ...side === "held" || !nearest && !district ? [`door ${door}`] : [],
  ];
}

/** The prints of each photograph, on this site. */
export function photoPrints(item: Item, side: Side): string[][] {
  const { imageUrls } = item.data;
  const door = addressOf(item)?.door;
  return (Array.isArray(imageUrls) ? imageUrls : []).flatMap((address) => URL.parse(String(address)) ?? [])
    .map((url) => {
      const choosing = [...url.searchParams].filter(([name]) => !RESIZING.test(name));
      return unlessOther(door, `photo ${item.site} ${url.host}${url.pathname} ${choosing}`, side);
    });
}

/** An advert's address with its facts, on this site. Where it gives only a street, the price is one of the facts. */
export function advertPrints(item: Item, side: Side): string[] {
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

/** Forms of a print that match unless both sides know `detail` and differ on it. */
function unlessOther(detail: string | undefined, print: string, side: Side): string[] {
  const endings = side === "held" ? [detail ?? "?", "*"] : detail ? [detail, "?"] : ["*"];
  return endings.map((ending) => `${print} | ${ending}`);
}

const addresses = new WeakMap<Fields, StreetAddress>();

export function addressOf({ data }: Item): StreetAddress | undefined {
  const { address, postcode } = data;
  if (typeof address !== "string") return undefined;
  if (!addresses.has(data)) addresses.set(data, readStreetAddress(address, String(postcode ?? "")));
  return addresses.get(data);
}
