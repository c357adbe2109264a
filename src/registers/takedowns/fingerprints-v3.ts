// The fingerprints that format 3 adds. Frozen like the others, since takedowns store their digests.
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import { addressFingerprints, addressOf, type Item, urlFingerprint } from "./fingerprints-v1.ts";

const STREET = / (?:road|rd|street|st|lane|ln|avenue|ave|drive|dr|close|cl)\.?\s*$/i;

/** A house whose name ends like a street's, where the street follows: "Windy Hill, Main Street". */
export function streetLikeNameFingerprints(address: string, postcode: string, side: "stored" | "lookup"): string[] {
  const [name, ...rest] = address.slice(0, 300).split(",");
  if (/\d/.test(name) || STREET.test(name) || !STREET.test(rest[0] ?? "")) return [];
  const { door, street } = readStreetAddress(address);
  if (door) return [];
  return addressFingerprints(readStreetAddress([street.replaceAll(" ", ""), ...rest].join(), postcode), side);
}

/**
 * An auction gives a lot's page to another home at its next sale. The first fingerprint says that the page was a
 * lot's, and the rest which home it showed. None where the address names no street.
 */
export function lotFingerprints(item: Item, side: "stored" | "lookup"): string[] {
  const [home, page] = [addressOf(item), `lot ${urlFingerprint(item.urls[0] ?? "")}`];
  const isLot = side === "lookup" || item.data.auctionDate || /\blots?(?![a-z])/i.test(item.urls[0]);
  const hasStreet = home?.door || String(item.data.address).split(",").some((part) => STREET.test(part));
  if (!home || !isLot || !hasStreet) return [];
  const doors = side === "stored" ? [home.door ?? "?", "*"] : home.door ? [home.door, "?"] : ["*"];
  return [page, ...doors.map((door) => `${page} ${home.street} | ${door}`)];
}
