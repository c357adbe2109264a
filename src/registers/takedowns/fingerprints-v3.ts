// The fingerprints that format 3 adds. Frozen like the others, since takedowns store their digests.
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import { addressFingerprints } from "./fingerprints-v1.ts";

const STREET = / (?:road|rd|street|st|lane|ln|avenue|ave|drive|dr|close|cl)\.?\s*$/i;

/** A house whose name ends like a street's, where the street follows: "Windy Hill, Main Street". */
export function streetLikeNameFingerprints(address: string, postcode: string, side: "stored" | "lookup"): string[] {
  const [name, ...rest] = address.slice(0, 300).split(",");
  if (/\d/.test(name) || STREET.test(name) || !STREET.test(rest[0] ?? "")) return [];
  const { door, street } = readStreetAddress(address);
  if (door) return [];
  return addressFingerprints(readStreetAddress([street.replaceAll(" ", ""), ...rest].join(), postcode), side);
}
