// The fingerprints that format 2 adds: homes known by a name or a postcode, and the narrow ones of a correction.
// Frozen like the first, since takedowns store their digests.
import { postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { isOneHome, readStreetAddress, type StreetAddress } from "../../parse/values/street-address-v1.ts";
import {
  addressFingerprints,
  addressOf,
  type Item,
  keyFingerprint,
  photoFingerprints,
  urlFingerprint,
} from "./fingerprints-v1.ts";

type Side = "stored" | "lookup";

/** Words that end a street's name, in their short forms. "View" and "Croft" as often end a house's. */
const STREET_END = new RegExp(
  "(?:^| )(?:rd|st|ave|ln|dr|cl|ct|cres|pl|sq|ter|gdns|pde|blvd|hwy|wy|mews|row|walk|cotts|hill|pk|grn|gr|rise|gate|" +
    "wharf|quay|yard|approach|circus|esplanade|promenade|strand|bypass|drove|estate|\\w+way|\\w+gate)(?: [nsew])?$",
);
const LONGEST_NAME = 4;
const VILLAGE = /^(?:little|gt|upr|lwr|n|s|e|w|st|market|long|kings|near|nr) /;

/** Whether a typed address tells one home from every other. A name with no street needs its full postcode. */
export function namesOneHome(typed: string): boolean {
  return withCommas(typed).some(isWholeAddress);
}

/** Typed with no comma and no street, a house's name may end at any of its first words. Gives each such reading. */
export function withCommas(typed: string): string[] {
  const { door, street, postcode } = readStreetAddress(typed);
  const [whole = "", ...rest] = partsOf(typed);
  const words = whole.trim().split(/\s+/);
  const isPlace = VILLAGE.test(street) || street.split(" ").some((word) => STREET_END.test(word));
  if (door || !postcode || rest.length > 0 || words.length < 2 || isPlace) return [typed];
  return words.slice(1, 1 + LONGEST_NAME).map((_, at) => `${words.toSpliced(at + 1, 0, ",").join(" ")} ${postcode}`);
}

function isWholeAddress(address: string): boolean {
  const home = readStreetAddress(address);
  if (isOneHome(home)) return true;
  const name = houseName(address, home);
  if (!name || !home.postcode) return false;
  return !VILLAGE.test(name) || partsOf(address).length > 2;
}

/** One home on every site: by its name, with or without its street, or by its number and postcode alone. */
export function homeFingerprints(address: string, postcode: string, side: Side): string[] {
  const home = readStreetAddress(address, postcode);
  const number = /^\d+[a-z]?(?= \D+$|$)/.exec(home.door ?? "")?.[0];
  // Two streets can share a postcode, so a request that names its street is held to it.
  const isNumbered = number && home.postcode && (side === "lookup" || number === home.door);
  const name = houseName(address, home);
  const street = home.door === undefined || home.door === name ? undefined : home.street;
  const byName = name ? addressFingerprints({ ...home, door: `named ${name}` }, side) : [];
  return [
    ...isNumbered ? [`number ${number} at ${home.postcode}`] : [],
    ...agreeing(home.postcode, agreeing(street, byName, side), side),
  ];
}

/** One advert on one site: under its key, at its page, or listed again. A letting is never the sale of that home. */
export function correctionFingerprints(item: Item, side: Side): string[] {
  const home = addressOf(item);
  const where = home?.door ?? home?.street;
  const [mainPhoto] = photoFingerprints({ ...item, data: { imageUrls: item.data.imageUrls } }, "lookup");
  const pages = side === "stored" ? item.urls.slice(0, 1) : item.urls;
  const fingerprints = [
    keyFingerprint(item),
    ...pages.map((url) => `${urlFingerprint(url)} ${item.type} ${where}`),
    ...mainPhoto ? [`${mainPhoto[0]} ${where}`] : [],
    ...home?.door ? agreeing(home.district, [`home ${item.site} ${home.door} ${home.places[0]}`], side) : [],
  ];
  return agreeing(item.data.transaction, fingerprints.map((fingerprint) => `correct ${fingerprint}`), side);
}

function houseName(address: string, { district }: StreetAddress): string | undefined {
  const parts = partsOf(address);
  if (parts.length < 2 || /\d/.test(parts[0]) || !district && parts.length < 3) return undefined;
  const { door, street, places } = readStreetAddress(parts[0]);
  const name = [door ?? street, ...places].join(" ");
  return name && !STREET_END.test(name) ? name : undefined;
}

/** The parts between commas, without the postcode. */
function partsOf(address: string): string[] {
  const text = address.slice(0, 300);
  const code = postcodeOfAddress(text.replace(/[a-z]/g, (letter) => letter.toUpperCase()));
  const rest = code ? `${text.slice(0, code.start)},${text.slice(code.end)}` : text;
  return rest.split(/[,;\n]/).filter((part) => /[\p{L}\d]/u.test(part));
}

/** Forms of the fingerprints that match unless both sides know `detail` and differ on it. */
function agreeing(detail: unknown, fingerprints: string[], side: Side): string[] {
  const known = detail === undefined ? [] : [`=${detail}`];
  const endings = side === "stored" ? [known[0] ?? "unknown", "any"] : known[0] ? [known[0], "unknown"] : ["any"];
  return fingerprints.flatMap((fingerprint) => endings.map((ending) => `${fingerprint} / ${ending}`));
}

/** Fed items that have no link all have the home page's, which must not make one's takedown catch the others. */
export function ownUrl({ url, key }: { url: string; key: string }): string {
  return key !== url && /^https?:\/\/[^/]+\/$/.test(url) ? `${url}?${new URLSearchParams({ listing: key })}` : url;
}
