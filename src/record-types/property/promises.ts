/** The last word on an advert's data and evidence, whichever source they came from. */
import type { PromiseSwitches } from "../../core/promises.ts";
import type { CrawlRecord } from "../../core/records.ts";
import type { Resolved } from "../../extract/extractor.ts";
import { quoteField } from "../../extract/fields.ts";
import type { PageText } from "../../extract/region.ts";
import { districtOf, findPostcodes } from "../../parse/values/postcodes-v1.ts";
import { STREET } from "../../parse/values/streets.ts";
import { wordsOf } from "../../parse/values/text.ts";
import { COORDINATE, isAddressLike, isBranchAddress } from "./addresses.ts";
import { type Property, PROPERTY_FIELDS } from "./fields.ts";
import { mayKeepPin, readDistrict } from "./places.ts";
import { isPlainlyFirm, readFirm } from "./sources/advertiser.ts";
import { isBranchLine } from "./sources/branch-phone.ts";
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

function replace(
  item: Resolved<Property>,
  field: "address" | "postcode" | "advertiser",
  value: string | undefined,
): void {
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
  const isUnseen = (field: "address" | "postcode" | "town" | "district"): boolean =>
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
    .some(({ code, country, form }) =>
      form === "unit" && country === "GB" && code !== postcode &&
      (!district || districtOf(code) === district)
    );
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
export function unfitFields(
  { url, data, evidence }: Pick<CrawlRecord<Property>, "url" | "data" | "evidence">,
): string[] {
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
    const stated = quoteField(PROPERTY_FIELDS[field as keyof Property], evidence.text, page);
    evidence.text = Array.isArray(value)
      ? "image addresses"
      : stated && stated.value === value
      ? stated.text
      : String(value);
  }
}
