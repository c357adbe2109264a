// What an advert says of which home it is. Records keep keys made from this, so a change needs new keys.
import { readStreetAddress, type StreetAddress } from "../../../parse/values/street-address-v1.ts";
import type { Matchable, MatchKeys } from "../../matching.ts";
import type { Property } from "../fields.ts";

const PLOT = /\bplots?\b\W*(?:no\W*)?(\d{1,4}[a-z]?)?/i;
/** Words for one home in a building. The address reader knows only "flat" and "apartment". */
const UNIT = /\b(?:unit|studio|suite|penthouse|maisonette)(?= \w{1,4}\b)/i;
const NAMES_UNIT =
  /\bflat (?:\d+[a-z]?|[a-z])\b|^\d+ .*\b(?:ct|hse|mansions|building|tower|point|heights|apartments)\b/;
const PART_OF_PLOT = /\b(?:land|garages?|parking|annexe?|adjacent|adjoining|rear|next to|opposite|room)\b/i;

export interface Home extends Partial<StreetAddress>, Omit<Matchable<Property>, "isFed"> {
  /** A site's pages are one source, and its feed is another. */
  source: string;
  isFed: boolean;
  /** A new-build plot's number, or "" for a plot without one. */
  plot?: string;
  /** Whether `door` is this home's alone, and not that of its block or of the house next to it. */
  hasOwnDoor: boolean;
}

export function homeOf(record: Matchable<Property>): Home {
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
export function keysOfHome({ site, key, door, street, data: { price, bedrooms } }: Home): MatchKeys {
  const number = referenceNumber(key);
  return [
    door && `door ${door}`,
    street && price ? `street ${street} ${Number(price)} ${bedrooms}` : undefined,
    number && `reference ${site} ${number}`,
  ];
}

/** `347614` for the feed's `2559_347614`, and for a page whose key is `https://agent.example/homes/347614`. */
function referenceNumber(key: string): string | undefined {
  return key.replace(/^https?:\/\/[^/]+/, "").match(/\d{3,}/g)?.at(-1);
}
