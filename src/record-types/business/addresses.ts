import type { ItemRegion } from "../../extract/region.ts";
import { closest, namesOf, rankOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Country } from "../../parse/values/phones.ts";
import { anyOf, phrases } from "../../parse/values/phrases.ts";
import { findPostcodes, type Postcode } from "../../parse/values/postcodes-v1.ts";
import { STREET_WORDS } from "../../parse/values/streets.ts";
import { hiddenText, isInPost, type JoinedLines, shownText, siteCountry } from "./region.ts";
import type { BusinessDraft } from "./weights.ts";
import { isStockPage } from "./wording.ts";

export const MAX_ADDRESS = 160;
const NOT_THE_PREMISES = phrases(`reg(?:istered|d)?\\.? (?:office|address|in|at|company), company (?:no|number|reg~),
  mailing, postal, billing, correspondence, sat nav, car park, moved from, formerly, previously,
  (?:old|previous) address, returns (?:to|address), nearest (?:a&e|hospital), parking (?:is )?(?:available )?at(?! the| our)`);
const OWN_ADDRESS = phrases("trading (?:address|from), (?:visit|find) us");
const PANEL = /\btabs?(?:\b|_|pan)|accordion|collapse/;
export const POST_BOX = /\bbox \d/i;
const CONTACT_WORDS = /\b(?:address|find us|visit|located|location|contact|tel|telephone|phone|call|fax|e-?mail)\b/i;

/** Offers each address with its postcode, and returns those that are shown. */
export function offerAddresses(draft: BusinessDraft, site: ItemRegion): Address[] {
  const { page } = site;
  const shown = addressesOn(shownText(page), siteCountry(page));
  const joined = shown.length > 0 ? shownText(page) : hiddenText(page);
  const own = (shown.length > 0 ? shown : addressesOn(joined, siteCountry(page)))
    .filter(({ first }) => !joined.isSomeoneElses(first, 0) && !isInPost(page, first.element))
    .filter(({ first, text }) => !joined.isSomeoneElses(first, Math.max(0, first.text.indexOf(text.split(",")[0]))));
  for (const { text, postcode, hasStreet, first, isElsewhere } of own) {
    const repeats = own.filter((other) => other.postcode.code === postcode.code).length - 1;
    const around = joined.text.slice(Math.max(0, postcode.start - MAX_ADDRESS), postcode.end + 60);
    draft.offer(
      { postcode: postcode.code, address: hasStreet ? text : undefined },
      { text, element: first.element },
      hasStreet ? "a street address" : "a postcode on its own",
      CONTACT_WORDS.test(around) && "among contact details",
      first.region !== "main" && "outside the main text",
      ["a repeated postcode", repeats],
      isElsewhere ? "not the premises" : POST_BOX.test(text) && "a post box",
      joined.isHidden && "hidden, or too slight to contradict the markup",
    );
  }
  return joined.isHidden ? [] : own;
}

/** Tabs and accordions show one branch at a time. Any other hidden address may be an old one. */
export function foldedAddresses(page: Page): Address[] {
  return addressesOn(hiddenText(page), siteCountry(page))
    .filter(({ first }) => closest(first.element, (box) => PANEL.test(`${box.attribs.role} ${namesOf(box)}`), 6));
}

export interface Address {
  text: string;
  postcode: Postcode;
  hasStreet: boolean;
  /** The line that it starts on. */
  first: Line;
  joined: JoinedLines;
  /** The words before it say that customers do not come there, as of a registered office. */
  isElsewhere: boolean;
}

const MAX_ADDRESSES = 40;
const MAX_LINES = 7;
const MAX_PART = 60;
const LOOK_BACK = 160;
/** "Leeds ls1 4ap" and "Tampa, Fl 33602", which are believed only after a street. */
const CARELESS_CODE = /\b[a-z]{1,2}\d[a-z\d]? ?\d[a-z]{2}\b|\b[a-z]{2}(?=\.?,? \d{5}\b)/gi;
/** A business's address may name a building or an estate in place of a street. */
const STREET_TYPE = anyOf(`${STREET_WORDS}, sq, estate, yard, house, farm, centre, center, mill,
  \\p{L}{2,20}str`);
const PREMISES = anyOf("units?, suite, ste, flat, floor, studio, shop, p\\.? ?o\\.? box, box");
export const STREET_START = new RegExp(
  `(?<![\\p{L}\\d:.#/-])(?:${PREMISES}\\.? #?[a-z]?\\d|` +
    `\\d{1,6}[a-z]?(?: ?[-–/&] ?\\d{1,5}[a-z]?)?,? (?:[\\p{L}\\d.'’-]{1,20} ){0,4}${STREET_TYPE}(?!\\p{L}))`,
  "iu",
);
const NUMBERED_LINE = /^\d{1,6}[a-zA-Z]?(?:-\d{1,3})?,? \p{Lu}|^\p{Lu}[\p{L} .-]{4,30} \d{1,4}[a-z]?,?$/u;
const NAMES_STREET = new RegExp(`\\p{L} ${STREET_TYPE}\\.?(?:,|$)`, "iu");
/** Whatever stands before one of these is not part of the address. */
const BOUNDARY =
  /:|@\S{1,60}|©|\b(?:19|20)\d\d\.|\d{3}[ .-]\d{3,4}[ .-]?\d{3,4}\b|\b(?:at|is|to|address|reserved)\b|[!?]/gi;

/** The addresses that end in a postcode, in order. */
function addressesOn(joined: JoinedLines, country: Country | undefined): Address[] {
  const capitals = joined.text.replace(CARELESS_CODE, (code) => code.toUpperCase());
  const isLocal = ({ form, code, end }: Postcode): boolean =>
    country === "US"
      ? /^\d{5}$/.test(code) && !/^ \p{L}/u.test(capitals.slice(end, end + 2))
      : form === "number" && country !== "GB" && country !== "CA";
  const postcodes = findPostcodes(capitals).filter((postcode) => postcode.form === "unit" || isLocal(postcode));
  return postcodes.slice(0, MAX_ADDRESSES).flatMap((postcode) => {
    const address = addressEndingIn(joined, postcode);
    const from = Math.max(0, postcode.start - 4);
    const isAsTyped = joined.text.startsWith(capitals.slice(from, postcode.end), from);
    const isSure = postcode.form === "unit" && isAsTyped && (postcode.country !== "IE" || country === "IE");
    return address.hasStreet || isSure ? [address] : [];
  });
}

/** Reads back from a postcode, over commas and short lines, to where the street is named. */
function addressEndingIn(joined: JoinedLines, postcode: Postcode): Address {
  const { line, offset } = joined.locate(postcode.start);
  const end = offset + postcode.end - postcode.start;
  const town = postcode.form === "number"
    ? /^ \p{Lu}[\p{L} -]{1,30}/u.exec(line.text.slice(end, end + 32))?.[0] ?? ""
    : "";
  const parts: string[] = [];
  // Lines are read upwards, and the address keeps those up to the highest that names a street or a building.
  let [streetParts, first] = [0, line];
  for (const at of joined.lines.slice(Math.max(0, line.index - MAX_LINES + 1), line.index + 1).reverse()) {
    const words = at === line
      ? line.text.slice(Math.max(0, offset - LOOK_BACK), end) + town
      : at.text.slice(-LOOK_BACK);
    if (at !== line && findPostcodes(words).some(({ form }) => form === "unit")) break;
    const boundary = [...words.matchAll(BOUNDARY)].at(-1);
    const rest = boundary ? words.slice(boundary.index + boundary[0].length) : words;
    const street = STREET_START.exec(rest);
    if (!street && at !== line && (rest.length > MAX_PART || isStockPage(rest))) break;
    parts.unshift(rest.slice(street?.index ?? 0));
    if (street || NUMBERED_LINE.test(rest.replace(postcode.code, "").trim()) || NAMES_STREET.test(rest)) {
      [streetParts, first] = [parts.length, at];
    } else if (streetParts > 0) break;
    if (street?.index || (boundary && (rest.trim() || streetParts > 0) && !/post ?code|zip/i.test(words))) break;
  }
  const text = parts.slice(-(streetParts || 1)).map(tidied).filter(Boolean).join(", ");
  const hasStreet = streetParts > 0;
  return { text, postcode, hasStreet, first, joined, isElsewhere: isElsewhere(joined, first, postcode) };
}

/** By the words that introduce it, which reach up to a heading, or by a remark after it. */
function isElsewhere({ lines, text }: JoinedLines, first: Line, { start, end }: Postcode): boolean {
  const above = lines.slice(Math.max(0, first.index - 3), first.index);
  const top = above.findLastIndex(({ text, element }) => /\d/.test(text) || rankOf(element) > 0);
  const intro = above.slice(Math.max(0, top)).flatMap(({ text }) => /\d/.test(text) ? [] : text.slice(-MAX_PART));
  const own = text.slice(Math.max(text.lastIndexOf(first.text, start), start - LOOK_BACK), start);
  const lead = [...intro, own].join("\n").split(OWN_ADDRESS).at(-1)!;
  const since = findPostcodes(lead).findLast(({ form }) => form === "unit")?.end ?? 0;
  const remark = text.slice(end, end + 30).split("\n")[0];
  return NOT_THE_PREMISES.test(lead.slice(since)) ||
    /^ ?(?:\(reg|(?:has|is) (?:now|permanently) closed)/i.test(remark) ||
    /\b(?:ltd|limited|llp|plc)\b/i.test(own) && /^\W{1,3}(?:registered|company n)/i.test(remark);
}

function tidied(part: string): string {
  return part.replace(/ ?[|•·] ?/g, ", ").replace(/^[\s,.–-]+|[\s,]+$/g, "");
}
