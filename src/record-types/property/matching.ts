// Homes are one only on strong evidence. Neighbours, flats in one block and identical plots agree on nearly everything.
import { once } from "../../extract/region.ts";
import { readStreetAddress, type StreetAddress } from "../../parse/values/street-address-v1.ts";
import { DisjointSets, type Matchable, type Matcher, type MatchKeys } from "../matching.ts";
import type { Version } from "../record-type.ts";
import type { Property } from "./fields.ts";

const PLOT = /\bplots?\b\W*(?:no\W*)?(\d{1,4}[a-z]?)?/i;
/** Words for one home in a building. The address reader knows only "flat" and "apartment". */
const UNIT = /\b(?:unit|studio|suite|penthouse|maisonette)(?= \w{1,4}\b)/i;
const NAMES_UNIT =
  /\bflat (?:\d+[a-z]?|[a-z])\b|^\d+ .*\b(?:ct|hse|mansions|building|tower|point|heights|apartments)\b/;
const PART_OF_PLOT = /\b(?:land|garages?|parking|annexe?|adjacent|adjoining|rear|next to|opposite|room)\b/i;

export interface Home extends Partial<StreetAddress>, Matchable<Property> {
  /** A site's pages are one source, and its feed is another. */
  source: string;
  /** A new-build plot's number, or "" for a plot without one. */
  plot?: string;
  /** Whether `door` is this home's alone, and not that of its block or of the house next to it. */
  hasOwnDoor: boolean;
}

function homeOf(record: Matchable<Property>): Home {
  const { address, postcode, propertyType } = record.data;
  const parts = address ? readStreetAddress(address.replace(UNIT, "flat"), postcode) : undefined;
  const plot = PLOT.exec(address ?? "");
  const door = parts?.door ?? "";
  const isOwn = propertyType === "house" || propertyType === "bungalow"
    // "Willow Gardens, Mill Road" may be a whole development.
    ? /\d|\b(?:cottage|hse|farm|farmhouse|lodge|barn|bungalow|villa|rectory|vicarage)\b/.test(door)
    : propertyType !== "room" && propertyType !== "land" && NAMES_UNIT.test(door);
  return {
    ...record,
    ...parts,
    source: `${record.site} ${record.isFed}`,
    plot: plot ? plot[1]?.toLowerCase() ?? "" : undefined,
    hasOwnDoor: isOwn && !PART_OF_PLOT.test(address!),
  };
}

/** The door; the street with the price; and on one site, the number in the agent's reference. */
function keysOf(record: Matchable<Property>): MatchKeys {
  const { site, key, door, street, data: { price, bedrooms } } = homeOf(record);
  // `347614` for the feed's `2559_347614`, and for a page whose key is `https://agent.example/homes/347614`.
  const number = key.replace(/^https?:\/\/[^/]+/, "").match(/\d{3,}/g)?.at(-1);
  return [
    door && `door ${door}`,
    street && price ? `street ${street} ${Number(price)} ${bedrooms}` : undefined,
    number && `reference ${site} ${number}`,
  ];
}

/** Two agents may ask different prices for one home, but not this different. */
const MAX_PRICE_RATIO = 1.25;
const MIN_SHARED_PHOTOS = 2;
const FIGURES = ["councilTaxBand", "epcRating", "tenure", "bathrooms"] as const;

/** `certain` needs nothing more. `likely` counts only if neither advert is as like another from the same source. */
type Evidence = "certain" | "likely" | undefined;

export const HOME_MATCHER: Matcher<Property, Home> = {
  keys: keysOf,
  traits: homeOf,
  links: (a, b) => evidenceFor(a, b) !== undefined || sharesPhotos(a, b) || mayBeOne(a, b),

  groups(homes) {
    const links = new Map(homes.map((a) => [a, homes.filter((b) => a !== b && evidenceFor(a, b))]));
    function isClear(a: Home, b: Home): boolean {
      const others = links.get(a)!.filter((other) => other !== b);
      // "12 High Street, Sutton" may be either of two homes that differ from each other.
      if (others.some((other) => conflicts(b, other) && evidenceFor(a, other) === "certain")) return false;
      if (evidenceFor(a, b) === "certain") return true;
      if (a.site !== b.site && homes.some((other) => hasStockPhotosOf(a, other))) return false;
      // With only a figure to go on, nothing else in the street may fit.
      const rivals = a.site === b.site || sharesPhotos(a, b)
        ? others
        : homes.filter((other) => other !== b && mayBeOne(a, other));
      return !rivals.some((other) => other.source === b.source && !isTaken(other, a));
    }
    /** A neighbour that is certainly another of `a`'s source's adverts is no rival. */
    function isTaken(rival: Home, a: Home): boolean {
      return links.get(rival)!.some((own) =>
        own !== a && own.source === a.source && evidenceFor(rival, own) === "certain"
      );
    }
    const sets = new DisjointSets<Home>();
    for (const [a, linked] of links) {
      for (const b of linked) if (sets.of(a) !== sets.of(b) && isClear(a, b) && isClear(b, a)) sets.join(a, b);
    }
    return sets.all().filter((group) => !group.some((a) => group.some((b) => conflicts(a, b))));
  },
};

function evidenceFor(a: Home, b: Home): Evidence {
  if (conflicts(a, b)) return undefined;
  if (a.hasOwnDoor && b.hasOwnDoor && isOnePlace(a, b)) return "certain";
  if (a.source === b.source) return undefined;
  if (a.site !== b.site) {
    const isBorneOut = sharesPhotos(a, b) || isOnePlace(a, b) && hasSameFigures(a, b);
    return mayBeOne(a, b) && isBorneOut ? "likely" : undefined;
  }

  const [fed, page] = a.isFed ? [a, b] : [b, a];
  if (hasReference(page, fed)) return "certain";
  return hasSameFacts(a, b) && (fed.url === page.url || !mayHaveTwins(a, b)) ? "likely" : undefined;
}

function hasSameFacts(a: Home, b: Home): boolean {
  return same(a.street, b.street) && same(Number(a.data.price), Number(b.data.price)) &&
    a.data.bedrooms === b.data.bedrooms;
}

function mayBeOne(a: Home, b: Home): boolean {
  return hasSameFacts(a, b) && !mayHaveTwins(a, b) && !conflicts(a, b);
}

/** A figure that neighbours seldom share agrees, and no other fact disagrees. Two agents measure a little differently. */
function hasSameFigures({ data: a }: Home, { data: b }: Home): boolean {
  const gap = Math.abs(a.floorAreaSqM! - b.floorAreaSqM!);
  const agrees = gap <= 1 || same(a.leaseYears, b.leaseYears) ||
    same(a.councilTaxBand, b.councilTaxBand) && same(a.epcRating, b.epcRating);
  return agrees && !(gap > 3) && !FIGURES.some((field) => differ(a[field], b[field]));
}

const homeOfVersion = once((advert: Version<Property>) => homeOf({ ...advert, site: "", isFed: false }));

/** Whether an agent's new advert is of the home in an earlier one, whose address and bedrooms it has. */
export function isListedAgain(fresh: Version<Property>, earlier: Version<Property>, isGone: boolean): boolean {
  const [a, b] = [homeOfVersion(fresh), homeOfVersion(earlier)];
  if (conflicts(a, b)) return false;
  if (a.hasOwnDoor && b.hasOwnDoor || same(a.data.reference, b.data.reference)) return true;
  if (a.plot !== undefined || a.data.newBuild) return false;
  return isGone
    ? sharesPhotos(a, b) || !mayHaveTwins(a, b) && hasSameFigures(a, b)
    : !mayHaveTwins(a, b) && sharesPhotos(a, b);
}

function conflicts(a: Home, b: Home): boolean {
  const ratio = Number(a.data.price) / Number(b.data.price);
  const isComparable = a.site !== b.site && a.data.rentPeriod === b.data.rentPeriod;
  return (["transaction", "propertyType", "bedrooms"] as const).some((field) => differ(a.data[field], b.data[field])) ||
    (["door", "district", "postcode"] as const).some((part) => differ(a[part], b[part])) ||
    (a.door !== undefined && b.door !== undefined && a.plot !== b.plot) || differ(a.plot, b.plot) ||
    (isComparable && (ratio > MAX_PRICE_RATIO || 1 / ratio > MAX_PRICE_RATIO));
}

/** Every town has a High Street, and a district may have one in each of its villages. */
function isOnePlace(a: Home, b: Home): boolean {
  if (same(a.postcode, b.postcode)) return true;
  const [here, there] = [a.places ?? [], b.places ?? []];
  if (here.length === 0 || there.length === 0) return same(a.district, b.district);
  // "Romsey, Cambridge" is in "Cambridge", but so may be another street of that name. It takes the district too.
  return here[0] === there[0] || (same(a.district, b.district) && (here.includes(there[0]) || there.includes(here[0])));
}

/** Whether the page shows the feed's reference, with or without the branch's number that BLM puts before it. */
function hasReference(page: Home, fed: Home): boolean {
  const words = (text: string): string => ` ${text.toLowerCase().match(/[a-z]+|\d+/g)?.join(" ")} `;
  const shown = words(page.key.replace(/^https?:\/\/[^/]+/, ""));
  const agrees = same(page.street, fed.street) || same(Number(page.data.price), Number(fed.data.price));
  return agrees && /\d{3}/.test(fed.key) &&
    [fed.key, fed.key.replace(/^\d+[_/]/, "")].some((reference) => shown.includes(words(reference)));
}

/** A block or a development has other homes with the same street, price and photographs. */
function mayHaveTwins(...homes: Home[]): boolean {
  return homes.some(({ plot, data: { propertyType, priceQualifier, newBuild } }) =>
    plot !== undefined || newBuild || priceQualifier === "from" ||
    (propertyType !== "house" && propertyType !== "bungalow")
  );
}

/** Photographs that also show another home, or a plot, are the developer's, and prove nothing. */
function hasStockPhotosOf(home: Home, other: Home): boolean {
  return other !== home && (other.source === home.source || mayHaveTwins(other)) && sharesPhotos(home, other);
}

function sharesPhotos({ data: a }: Home, { data: b }: Home): boolean {
  const shared = a.imageUrls?.filter((url) => b.imageUrls?.includes(url)).length ?? 0;
  return shared >= MIN_SHARED_PHOTOS && 2 * shared > Math.min(a.imageUrls!.length, b.imageUrls!.length);
}

function same<Value>(a: Value | undefined, b: Value | undefined): boolean {
  return a !== undefined && a === b;
}

function differ<Value>(a: Value | undefined, b: Value | undefined): boolean {
  return a !== undefined && b !== undefined && a !== b;
}
