/** Where the property is, as far as the advert shows it. */
import type { Cues, Sighting } from "../../../extract/candidates.ts";
import { pairsOf } from "../../../extract/labels.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { isInNamed } from "../../../parse/html/elements.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { exactly, verbatim } from "../../../parse/values/phrases.ts";
import { districtOf, findPostcodes, normalisePostcode, postcodeOfAddress } from "../../../parse/values/postcodes-v1.ts";
import { wordsOf } from "../../../parse/values/text.ts";
import { isBranchAddress, MAX_ADDRESS, namesStreet, PHONE_LIKE, readAddress, townOf } from "../addresses.ts";
import { isControl, isSpelledByHost, remoteness, titleSighting } from "../region.ts";
import { PROSE, REFERENCE_LABEL, TITLE_SEPARATOR } from "../vocabulary/layout.ts";
import { BRANCH } from "../vocabulary/people.ts";
import type { Cue, PropertyDraft } from "../weights.ts";
import { describesHome, readStatus } from "../wording.ts";

/** An address further from the headline needs a label, or the headline's words, to be taken for the property's. */
const ADDRESS_REACH = 8;
const OPENS_WITH_REFERENCE = new RegExp(`^${REFERENCE_LABEL}\\W{1,3}\\S+$`, "i");
const ADDRESS_LABEL = exactly(
  "(?:property |full |site |lot )?address, location, direcci[oó]n, indirizzo, adresse, adres, ubicaci[oó]n",
);
const POSTCODE_LABEL = exactly(
  "post(?:al)? code, zip(?: code)?, zip / postal code, eircode, c[oó]digo postal, code postal, cap, plz",
);

export function offerPlace(draft: PropertyDraft, advert: ItemRegion): void {
  // What markup and scripts say the postcode is only vouches for one that is shown.
  const hiddenCodes = new Set(draft.valuesOf("postcode"));
  const offerTitle = (text: string, cue: Cue): void =>
    offerAddress(draft, { ...titleSighting(advert, text), text }, postcodeOfTitle(text), cue);
  if (advert.heading) offerTitle(advert.heading.text, "the transaction or place in the headline");
  advert.titles.at(-1)?.split(TITLE_SEPARATOR).forEach((part, index) => {
    const cue = index === 0 ? "stated in the headline" : "a place late in the title";
    if (!BRANCH.test(part) || describesHome(part)) offerTitle(part, cue);
  });
  for (const title of advert.titles) {
    const [, home, place] = /^(.+) in (\p{Lu}[^|£]+)/u.exec(title.split(TITLE_SEPARATOR)[0]) ?? [];
    const town = place && describesHome(home) ? townOf(`${place}, UK`) : undefined;
    draft.offer({ town: verbatim(town) }, titleSighting(advert, title), "mentioned in the headline");
  }
  offerLines(draft, advert, hiddenCodes);
}

/** The fullest form that the advert shows is the best. */
function offerAddress(draft: PropertyDraft, at: Sighting, code: string | undefined, ...cues: Cues<Cue>): void {
  const address = readAddress(at.text!);
  const lack = namesStreet(address ?? "") ? "no postcode" : "no postcode or street";
  draft.offer({ address: verbatim(address) }, at, ...cues, !code && lack);
  if (code) draft.offer({ postcode: verbatim(code) }, at, ...cues, code !== districtOf(code) && "a full postcode");
}

function offerLines(draft: PropertyDraft, advert: ItemRegion, hiddenCodes: ReadonlySet<unknown>): void {
  const { heading, page, lines, titles } = advert;
  // A "Contact agent" button says nothing about the address below it.
  const texts = lines.map((line) => /^(?:contact|call|email)\D*$/i.test(line.text) && isControl(line) ? "" : line.text);
  const titleWords = new Set(titles.flatMap(wordsOf));
  const districts = titles.flatMap(findPostcodes).map(({ code }) => districtOf(code));
  const siteCodes = codesOfSite(advert);
  const isElsewhere = (code: string): boolean =>
    siteCodes.has(code) || districts.length > 0 && !districts.includes(districtOf(code));
  const labelled = new Map(
    pairsOf(advert).filter(({ label }) => ADDRESS_LABEL.test(label) || POSTCODE_LABEL.test(label))
      .map((pair) => [pair.line, pair]),
  );
  lines.forEach((line, index) => {
    const isInMasthead = line.region === "header" && line.index < (heading?.index ?? Infinity);
    if (line === heading || isInMasthead || line.text.length > 2 * MAX_ADDRESS) return;
    // An agent's reference can look like a district: "BR12".
    if (OPENS_WITH_REFERENCE.test(line.text)) return;
    // A trail of crumbs runs the steps together: "For sale House HG4 4JL".
    if (line.runs.length > 1 && isInNamed(line.element, /crumb/, 2)) return;
    const pair = labelled.get(line);
    const isNear = remoteness(advert, line) <= ADDRESS_REACH;
    const text = pair ? withNextLine(pair.value, page.lines[line.index + 1]) : line.text;
    const code = pair && POSTCODE_LABEL.test(pair.label) ? normalisePostcode(pair.value) : codeOnLine(text, line);
    if (code ? isElsewhere(code) : !isNear && !pair && line.element.name !== "h1") return;

    const street = wordsOf(text.split(",", 1)[0]);
    const echoesTitle = street.length > 1 && street.every((word) => titleWords.has(word)) &&
      !isSpelledByHost(street.join(" "), page.url, true);
    const isSubtitle = lines[index - 1] === heading && !BRANCH.test(text);
    const isCleared = isSubtitle || echoesTitle && !PHONE_LIKE.test(`${text} ${texts[index + 1] ?? ""}`);
    if (!isCleared && isBranchAddress(texts, index)) return;
    const offer = (...cues: Cues<Cue>): void => offerAddress(draft, { ...line, text }, code, ...cues);
    if (pair || hiddenCodes.has(code)) return offer("labelled as the place, or borne out by the page's data");
    // A theme heads the page with the advert's name, and the advert's own heading follows.
    if (line.element.name === "h1" && namesStreet(text)) return offer("stated in the headline");
    if (echoesTitle) return offer("repeats the headline's place");
    const isPlace = code
      ? readAddress(text) || text.length <= 20 && !PROSE.test(text)
      : !isControl(line) && !readStatus(text) && namesStreet(text);
    if (isNear && isPlace) offer(["a place near the headline", remoteness(advert, line)]);
  });
}

function postcodeIn(text: string): string | undefined {
  return /\d/.test(text) ? postcodeOfAddress(text)?.code : undefined;
}

/** A district may stand in an element of its own, before a link such as "Area guide". */
function codeOnLine(text: string, line: Line): string | undefined {
  const opening = line.text.slice(0, line.runs[0].end);
  return postcodeIn(text) ?? (opening.length <= 4 ? postcodeIn(opening) : undefined);
}

/** A title may run on past its code: "Camden NW1 950pcm". There, B and M codes are roads, and "2019" a year. */
export function postcodeOfTitle(title: string): string | undefined {
  const addressed = postcodeOfAddress(readAddress(title) ?? "");
  const loose = PHONE_LIKE.test(title) ? [] : findPostcodes(title).filter(({ code }) => !/^[BM]\d+$/.test(code));
  return [addressed, ...loose].find((found) => found && !(found.start === 0 && /^\d{4}$/.test(found.code)))?.code;
}

/** An address is often broken before its town. */
function withNextLine(value: string, next: Line | undefined): string {
  return next && next.text.length < 50 && !next.text.includes(":") && !postcodeIn(value) && postcodeIn(next.text)
    ? `${value.replace(/,$/, "")}, ${next.text}`
    : value;
}

/** The full postcodes in the site's footer and in its description of itself. */
function codesOfSite({ page }: ItemRegion): Set<string | undefined> {
  const footer = page.lines.filter(({ region }) => region === "footer").map(({ text }) => text).join("\n").slice(-5000);
  const firms = page.itemsOfType("RealEstateAgent", "LocalBusiness", "Organization");
  return new Set([
    ...findPostcodes(footer).map(({ code }) => code),
    ...firms.flatMap((firm) => normalisePostcode(firm.item("address")?.text("postalCode") ?? "") ?? []),
  ].filter((code) => code !== districtOf(code)));
}
