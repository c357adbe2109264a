/** The last word on what is kept of an advert: its data, its evidence and its working copy. */
import type { PromiseSwitches } from "../../core/promises.ts";
import type { Resolved } from "../../extract/extractor.ts";
import { quoteField } from "../../extract/fields.ts";
import type { PageText } from "../../extract/region.ts";
import type { Page } from "../../parse/page.ts";
import { anyOf } from "../../parse/values/phrases.ts";
import { districtOf, findPostcodes } from "../../parse/values/postcodes-v1.ts";
import { STREET, STREET_WORDS } from "../../parse/values/streets.ts";
import { wordsOf } from "../../parse/values/text.ts";
import type { Version } from "../record-type.ts";
import { COORDINATE, isAddressLike, isBranchAddress, mayKeepPin, readDistrict } from "./addresses.ts";
import { type Property, PROPERTY_FIELDS } from "./fields.ts";
import { isBranchLine, isPlainlyFirm, readFirm } from "./sources/advertiser.ts";
import { JOB_TITLE } from "./vocabulary/people.ts";

/** no-photos needs no step here: a record can only hold a photograph's address. */
export function keepPromises(item: Resolved<Property>, promises: PromiseSwitches, page: PageText): void {
  const { data } = item;
  if (!promises["facts-only"] && !promises["address-precision"] && !promises["branch-contacts"]) return;
  if (data.address && (!isAddressLike(data.address) || namesStaff(data.address, item))) delete data.address;
  if (promises["facts-only"] && data.advertiser && !/^[^!?]{1,60}$/.test(data.advertiser)) delete data.advertiser;
  if (promises["address-precision"]) keepToShownPlace(item, page);
  if (promises["branch-contacts"]) keepToBranch(item, page);
  narrowEvidence(item, page);
}

/** A rule or the model can give any words as the address. Two bare words are more often a person than a place. */
function namesStaff(address: string, { evidence }: Resolved<Property>): boolean {
  // A feed's column says that it is an address.
  return JOB_TITLE.test(address) ||
    evidence.address?.source !== "feed" && /^\p{L}+ [\p{L}'’-]+$/u.test(address) && !STREET.test(address);
}

function replace(item: Resolved<Property>, field: "address" | "postcode" | "advertiser", value?: string): void {
  if (value === item.data[field]) return;
  if (!value) return void delete item.data[field];
  item.data[field] = value;
  item.evidence[field] = { ...item.evidence[field], text: value };
}

/**
 * A value from the advert's text, an empty page's summary or a display address is shown. Any other is cut back. Only
 * an advert that shows its street keeps its pin, or a town or district that it does not show.
 */
function keepToShownPlace(item: Resolved<Property>, page: PageText): void {
  const { data, evidence } = item;
  const [district, districtSource] = [readDistrict(data.postcode), evidence.postcode?.source];
  const isUnseen = (field: keyof Property): boolean =>
    field in data && !["text", "meta", "feed"].includes(evidence[field]?.source);
  if ((["address", "postcode", "town", "district"] as const).some(isUnseen)) {
    const shown = shownWords(page);
    const isShown = (text: string): boolean => shown.includes(` ${wordsOf(text).join(" ")} `);
    const shownCode = (code: string): string | undefined =>
      isShown(code) || isShown(code.replace(" ", "")) ? code : [districtOf(code)].find(isShown);
    if (isUnseen("postcode")) replace(item, "postcode", shownCode(data.postcode!));
    if (isUnseen("address")) replace(item, "address", shownAddress(data.address!, isShown));
    for (const field of ["town", "district"] as const) {
      if (isUnseen(field) && !isShown(data[field]!)) delete data[field];
    }
  }
  if (!mayKeepPin(data)) delete data.point;
  else if (district && !data.postcode) {
    [data.district, evidence.district] = [district, { source: districtSource, text: district }];
  }
  if (data.reference && givesPlaceAway(`ref ${data.reference}`, data)) delete data.reference;
  const photos = data.imageUrls?.filter((url) => !givesPlaceAway(url, data));
  if (photos?.length) data.imageUrls = photos;
  else delete data.imageUrls;
}

/** The page's words, without the branch's own address. */
function shownWords({ mainText }: PageText): string {
  const lines = mainText.split("\n", 2000);
  const own = lines.filter((text, index) => !/\d/.test(text) || !isBranchAddress(lines, index));
  return ` ${own.map((text) => wordsOf(text).join(" ")).join(" | ")} `;
}

/** Each part of the address, less the words at either end of it that are not shown: a house number, an inward code. */
function shownAddress(address: string, isShown: (text: string) => boolean): string {
  const parts = address.split(",").map((part) => part.trim());
  return parts.flatMap((part, index) => {
    // "12" or "Flat 2" alone could be shown for any reason, so it counts only along with its street.
    if (/^(?:\p{L}+ )?\d+\p{L}?$/u.test(part) && parts[index + 1]) {
      return isShown(`${part} ${parts[index + 1]}`) ? part : [];
    }
    const unnumbered = part.replace(/^(?:\p{L}+ )?\d[\w/-]* /u, "");
    const forms = [part, unnumbered, part.replace(/ \d\w*$/, ""), unnumbered.replace(/ \d\w*$/, "")];
    return forms.find(isShown) ?? [];
  }).join(", ");
}

/** A map's address holds coordinates, and a photograph is often named after the house. */
function givesPlaceAway(url: string, { address = "", postcode }: Property): boolean {
  const words = wordsOf(url.replaceAll("%20", " ")).join(" ");
  const district = postcode && districtOf(postcode);
  const hasFullerCode = findPostcodes(words.toUpperCase())
    .filter(({ country, form }) => form === "unit" && country === "GB")
    .some(({ code }) => code !== postcode && (!district || districtOf(code) === district));
  const shown = ` ${wordsOf(address).join(" ")}`;
  const hasNumber = words.matchAll(/ [1-9]\d{0,2}[a-z]? (?!bed)[a-z]{2,20}(?=((?: [a-z]{2,20}){1,2}))/g)
    .some(([numbered, rest]) => STREET.test(rest) && !shown.includes(numbered));
  return COORDINATE.test(url) || hasFullerCode || hasNumber;
}

function keepToBranch(item: Resolved<Property>, page: PageText): void {
  const { data } = item;
  if (data.branchPhone && !isBranchLine(data.branchPhone, page)) delete data.branchPhone;
  // Every built-in source has been through `readFirm` already.
  if (isFromOutside(item, "advertiser")) replace(item, "advertiser", readFirm(data.advertiser, page)?.value);
}

/** Release 0.2.0 took a name with no sign of a firm from a page's words, and a single word from any source. */
export function unfitFields({ url, data, evidence }: Omit<Version<Property>, "key">): string[] {
  const { advertiser } = data;
  if (!advertiser || evidence.advertiser?.text === "corrected on request") return [];
  const wasUnchecked = evidence.advertiser?.source === "text" || !/^\S+(?: \S+){1,3}$/.test(advertiser);
  return wasUnchecked && !isPlainlyFirm(advertiser, new URL(url)) ? ["advertiser"] : [];
}

function isFromOutside({ evidence }: Resolved<Property>, field: string): boolean {
  return ["rule", "model", "feed"].includes(evidence[field]?.source);
}

/** The built-in readers quote only the fact. A rule, the model or a feed may quote a whole paragraph. */
function narrowEvidence(item: Resolved<Property>, page: PageText): void {
  for (const [field, value] of Object.entries(item.data)) {
    if (!isFromOutside(item, field) || field === "point") continue;
    const evidence = item.evidence[field];
    if (Array.isArray(value)) evidence.text = "image addresses";
    else if (evidence.text !== String(value)) {
      const stated = quoteField(PROPERTY_FIELDS[field as keyof Property], evidence.text, page);
      evidence.text = stated && stated.value === value ? stated.text : String(value);
    }
  }
}

// These search a page's whole source, so each looks behind only once it has met a digit.
/** It is no part of a date, a version or a file's name. */
const DECIMAL = /\d(?<=(?:[^\d.]|%20)\d)\d{0,2}\.\d{3,}(?!\d|\.\d|[\w-]{0,40}\.(?:jpe?g|png|webp))/g;
/** With only three places, it is otherwise as likely a price. */
const BEFORE_DEGREES = /(?:l(?:at|ng|on)|geo|coord|cent[er]|map|marker|\d\.\d{3}[,;%])\D{0,40}(?:[\d.]+\W{1,3})?$/i;
const INWARD_CODE = /[ +]?\d[ABD-HJLNP-UW-Z]{2}\b(?<=\b[A-Z]{1,2}\d[A-Z\d]?[ +]?\d..)(?![\w-]*\.\w)/g;
const STREET_NAME = `(?:[a-z'.]{2,20} ){1,3}${anyOf(STREET_WORDS)}`;
const DOOR = new RegExp(`\\d(?<=(?:["'>] ?|, )\\d)\\d{0,3}[a-z]?,? (?=(${STREET_NAME})\\b)`, "gi");
/** A key of the page's data whose value names one house. */
const HOUSE_KEY = anyOf(
  "(?:house|building|flat|door|street)_?(?:name|number|no){1,2}, (?:street|full)_?address, address_?(?:line_?)?1",
);
const HOUSE = new RegExp(`(${HOUSE_KEY}\\\\?["']: ?\\\\?["'])([^"'\\\\]{1,130})`, "gi");

/** A working copy must not hold what its record may not: the exact pin, or the part of an address that is not shown. */
export function withoutHiddenPlace(source: string, page: Page): string {
  const shown = `${page.title} ${page.text}`.toLowerCase();
  const isShown = (words: string): boolean => shown.includes(words.toLowerCase());
  const isDegrees = (decimal: string, at: number): boolean =>
    /\.\d{4}/.test(decimal) || BEFORE_DEGREES.test(source.slice(Math.max(0, at - 70), at));
  return source
    .replace(DECIMAL, (decimal, at) => isDegrees(decimal, at) ? Number(decimal).toFixed(2) : decimal)
    .replace(INWARD_CODE, (code) => isShown(code.slice(-3)) ? code : "")
    .replace(DOOR, (door, street) => isShown(door + street) ? door : "")
    .replace(HOUSE, (both, key, house) => /[a-z]{3}/i.test(house) && isShown(house) ? both : key);
}
