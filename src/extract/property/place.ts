/** Where the property is, as far as the advert shows it. */
import type { Line } from "../../parse/lines.ts";
import { findPrices } from "../money.ts";
import { districtOf, findPostcodes, normalisePostcode, postcodeOfAddress } from "../postcodes.ts";
import { type Advert, fading, isControl, wordsOf } from "./advert.ts";
import { type Offer, verbatim } from "./offers.ts";
import { describesHome, readStatus } from "./phrases.ts";
import { LABELS } from "./vocabulary/facts.ts";
import { NOT_AN_ADDRESS, PROSE, STREET, TITLE_SEPARATOR } from "./vocabulary/layout.ts";
import { BRANCH } from "./vocabulary/people.ts";

const MAX_ADDRESS = 130;
/** An address further from the headline needs a label, or the headline's words, to be taken for the property's. */
const ADDRESS_REACH = 8;
export const PHONE_LIKE = /(?<![\d£$€,])(?:\+\d|\(?0|\(?\d{3}[).-])[\d ().-]{7,16}\d/;
export const COORDINATE = /(?<![\w.])\d{1,3}\.(?:\d{4}|\d{3}(?:,|%2C) ?-?\d{1,3}\.\d{3})/;

/** The address in a headline or a line, without the words around it: "2 bed flat to rent in Mill Lane, Ely - £900". */
export function readAddress(text: string): string | undefined {
  if (text.length > 2 * MAX_ADDRESS) return undefined;
  const unpriced = findPrices(text).reduceRight(
    (rest, { start, end }) => `${rest.slice(0, start)}|${rest.slice(end)}`,
    text,
  );
  return unpriced.split(/\|| [–—·•-] (?<!\b\d{4,5} . )(?!\d{6}\b)/).map(withoutDescription).find((part) =>
    part.length <= MAX_ADDRESS && isAddressLike(part) &&
    (postcodeOfAddress(part) !== undefined || STREET.test(part) && /,|^\d/.test(part) ||
      /^\p{Lu}[^,]+, \p{Lu}/u.test(part))
  );
}

function withoutDescription(part: string): string {
  let rest = part.replace(/^\s*(?:address|location) ?:/i, "");
  const [, described, place] = /^(.+?) (?:in|at|on|en|à) (.+)$/i.exec(rest) ?? [];
  if (place && describesHome(`${described} in`)) rest = place;
  else if (describesHome(rest)) {
    const parts = rest.split(/,| (?=(?:\d+ bed|for sale|to let|to rent))|(?<=for sale|to rent|to let):? /i);
    rest = parts.filter((part) => !describesHome(part)).map((part) => part.trim()).join(", ");
  }
  // An English-language address ends at its postcode.
  const code = findPostcodes(rest).find(({ country, form, end }) =>
    country &&
    (form === "unit" || /^(?:$|\)| [A-Za-z]{4}| \d{3})/.test(rest.slice(end)) && rest.slice(0, end).includes(","))
  );
  if (code && code.start > 0) rest = rest.slice(0, code.end + Number(rest[code.end] === ")"));
  return rest.replace(/^[\s,:–-]{1,5}|[\s,:(–-]{1,5}$/g, "");
}

/** Not a sentence, and free of contact details and coordinates. */
export function isAddressLike(text: string): boolean {
  return text.length <= MAX_ADDRESS && /\p{L}{3}/u.test(text) && !PROSE.test(text) && !/[@!?]/.test(text) &&
    !PHONE_LIKE.test(text) && !COORDINATE.test(text) && !describesHome(text) && !NOT_AN_ADDRESS.test(text);
}

/** Whether the line at `index` is part of a branch's contact details. */
export function isBranchAddress(lines: readonly string[], index: number): boolean {
  const isContact = (text: string): boolean => text.length < 200 && (BRANCH.test(text) || PHONE_LIKE.test(text));
  // A branch's address may take several short lines below its name.
  const above = lines.slice(Math.max(0, index - 4), index);
  const block = above.slice(Math.max(0, above.findLastIndex((text) => text.length > 30 || /[£$€]/.test(text))));
  return [...block, lines[index]].some(isContact) || PHONE_LIKE.test(lines[index + 1]?.slice(0, 40) ?? "");
}

/** `hiddenCodes` are what markup and scripts say the postcode is. They only vouch for one that is shown. */
export function offerPlace(advert: Advert, hiddenCodes: ReadonlySet<unknown>, offer: Offer): void {
  const offerAddress = (text: string, weight: number, reason: string): void => {
    const address = readAddress(text);
    // The fullest form of the address is the one with a postcode.
    const code = postcodeIn(address ?? "") ?? (text.length <= MAX_ADDRESS ? looseCode(text, weight) : undefined);
    offer("address", verbatim(address), weight - (code ? 0 : STREET.test(address ?? "") ? 0.15 : 0.3), reason);
    offer("postcode", verbatim(code), weight + (code && code !== districtOf(code) ? 0.12 : 0), reason);
  };
  const { headline, page, lines } = advert;
  if (headline) offerAddress(headline.text, 0.85, "in the headline");
  const [title = "", ...rest] = advert.titles.at(-1)?.split(TITLE_SEPARATOR) ?? [];
  for (const part of [title, ...rest].filter((part) => !BRANCH.test(part) || describesHome(part))) {
    offerAddress(part, part === title ? 0.8 : 0.76, "in the title");
  }

  // A "Contact agent" button says nothing about the address below it.
  const texts = lines.map((line) => /^(?:contact|call|email)\D*$/i.test(line.text) && isControl(line) ? "" : line.text);
  const titleWords = new Set(advert.titles.flatMap(wordsOf));
  const districts = advert.titles.flatMap(findPostcodes).map(({ code }) => districtOf(code));
  const labels = new Map(advert.pairs.map((pair) => [pair.line, pair]));
  const siteCodes = codesOfSite(advert);
  lines.forEach((line, index) => {
    if (line === headline || line.text.length > 2 * MAX_ADDRESS) return;
    const pair = labels.get(line);
    const isNear = advert.distanceOf(line) <= ADDRESS_REACH;
    const isLabelled = pair && (LABELS.address.test(pair.label) || LABELS.postcode.test(pair.label));
    if (!isNear && !isLabelled && !/\d/.test(line.text)) return;
    const text = isLabelled ? withNextLine(pair.value, page.lines[line.index + 1]) : line.text;
    const code = isLabelled && LABELS.postcode.test(pair.label) ? normalisePostcode(pair.value) : postcodeIn(text);
    if (!code && !isNear && !isLabelled) return;
    if (code && (siteCodes.has(code) || districts.length > 0 && !districts.includes(districtOf(code)))) return;
    const street = wordsOf(text.split(",", 1)[0]);
    const echoesTitle = street.length > 1 && street.every((word) => titleWords.has(word));
    const isSubtitle = line.index === (headline?.index ?? NaN) + 1 && !BRANCH.test(text);
    if (!isSubtitle && isBranchAddress(texts, index) && !(echoesTitle && !PHONE_LIKE.test(texts[index + 1] ?? ""))) {
      return;
    }
    const isVouched = isLabelled || hiddenCodes.has(code);
    if (isVouched) offer("postcode", verbatim(code), code === districtOf(code ?? "") ? 0.7 : 0.88, "labelled");
    if (isVouched || echoesTitle) offerAddress(text, 0.74, "labelled, or repeats the headline");
    else if (isNear && (code || !isControl(line) && !readStatus(text) && STREET.test(text))) {
      offerAddress(text, fading(advert, line, 0.75, 0.4), "near the headline");
    }
  });
}

function postcodeIn(text: string): string | undefined {
  return postcodeOfAddress(text)?.code;
}

/** A title may run on past its code: "Camden NW1 950pcm". Road numbers rule out the rest of the text. */
function looseCode(text: string, weight: number): string | undefined {
  const found = findPostcodes(text).find(({ form, code }) =>
    form !== "outward" || weight > 0.75 && !/^[BMG]\d/.test(code)
  );
  return PHONE_LIKE.test(text) ? undefined : found?.code;
}

/** An address is often broken before its town. */
function withNextLine(value: string, next: Line | undefined): string {
  return next && next.text.length < 50 && !next.text.includes(":") && !postcodeIn(value) && postcodeIn(next.text)
    ? `${value.replace(/,$/, "")}, ${next.text}`
    : value;
}

/** The full postcodes in the site's footer and in its description of itself. */
function codesOfSite({ page }: Advert): Set<string | undefined> {
  const footer = page.lines.filter(({ region }) => region === "footer").map(({ text }) => text).join("\n").slice(-5000);
  const firms = page.itemsOfType("RealEstateAgent", "LocalBusiness", "Organization");
  return new Set([
    ...findPostcodes(footer).map(({ code }) => code),
    ...firms.flatMap((firm) => normalisePostcode(firm.item("address")?.text("postalCode") ?? "") ?? []),
  ].filter((code) => code !== districtOf(code)));
}
