/** Tells an address from the words around it, and reads its street, town and district. */
import { longPattern } from "../../core/long-pattern.ts";
import { findPrices } from "../../parse/values/money.ts";
import { exactly, looselyAnyOf, phrases } from "../../parse/values/phrases.ts";
import { districtOf, findPostcodes, postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { STREET, STREET_WORDS } from "../../parse/values/streets.ts";
import { NUMBERED_ADDRESS, PROSE } from "./vocabulary/layout.ts";
import { BRANCH } from "./vocabulary/people.ts";
import { describesHome } from "./wording.ts";

export const MAX_ADDRESS = 130;
export const PHONE_LIKE = /(?<![\d£$€,])(?:\+\d|\(?0|\(?\d{3}[).-])[\d ().-]{7,16}\d/;
export const COORDINATE = /(?<![\w.])\d{1,3}\.(?:\d{4}|\d{3}(?:,|%2C) ?-?\d{1,3}\.\d{3})/;

/** The address in a headline or a line, without the words around it: "2 bed flat to rent in Mill Lane, Ely - £900". */
export function readAddress(text: string): string | undefined {
  if (text.length > 2 * MAX_ADDRESS) return undefined;
  return withoutAll(findPrices(text), text, "|").split(/\|| [–—·•-] (?<!\b\d{4,5} . )(?!\d{6}\b)/).map(
    withoutDescription,
  ).find((part) =>
    part.length <= MAX_ADDRESS && isAddressLike(part) &&
    (postcodeOfAddress(part) !== undefined || STREET.test(part) && /,|^\d/.test(part) || NUMBERED_ADDRESS.test(part) ||
      /^\p{Lu}[^,]+, \p{Lu}/u.test(part))
  );
}

function withoutAll(found: { start: number; end: number }[], text: string, mark: string): string {
  return found.reduceRight((rest, { start, end }) => rest.slice(0, start) + mark + rest.slice(end), text);
}

export function namesStreet(text: string): boolean {
  return STREET.test(text) || NUMBERED_ADDRESS.test(text) ||
    text.includes(",") && RARER_STREET.test(text.split(",")[0]);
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

const NOT_AN_ADDRESS = phrases(
  "agents?, receptions?, sq\\.? (?:ft|m), m², square (?:feet|met(?:re|er)s), (?<=\\d )acres?",
);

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
  const below = lines.slice(index + 1, index + 4);
  const phone = below.findIndex((text) => PHONE_LIKE.test(text.slice(0, 40)));
  return [...block, lines[index]].some(isContact) ||
    phone >= 0 && below.slice(0, phone).every((text) => text.length <= 20 && !/[£$€]|bed/i.test(text));
}

const COUNTY = exactly(
  `(?:(?:north|south|east|west|mid) )?(?:[a-z-]{2,20}shire|sussex|lothian|glamorgan|midlands|wales),
  (?:county|co|east riding of|vale of|isle of(?! dogs))\\b[a-z. ]{3,20}, greater (?:london|manchester), (?:north )?somerset,
  cornwall, cumbria, devon, dorset, essex, kent, middlesex, middx, norfolk, suffolk, surrey, rutland, northumberland,
  merseyside, tyne (?:and|&) wear, avon, cleveland, beds, berks, (?:south )?bucks, cambs, glos, hants, herts, lancs, leics, lincs,
  northants, notts, oxon, staffs, wilts, worcs, (?:[nsew]\\w* )?yorks, powys, gwynedd, gwent, dyfed, clwyd, ceredigion,
  anglesey, fife, angus, moray, highlands?, argyll(?: (?:and|&) bute)?, scottish borders, dumfries (?:and|&) galloway,
  england, scotland, (?:northern )?ireland, united (?:kingdom|states), usa, (?!st)[a-z]{2}`,
);
export const LONDON_DISTRICT = /^(?:EC?|NW?|S[EW]|WC?)\d/;
const LONDON_OR_BOROUGH = exactly(
  `.*london.*, barking.*, barnet, bexley, brent, bromley, camden, croydon, ealing, enfield,
  greenwich, hackney, hammersmith.*, haringey, harrow, havering, hillingdon, hounslow, islington, kensington.*,
  kingston.*, lambeth, lewisham, merton, newham, redbridge, richmond.*, southwark, sutton, tower hamlets,
  waltham forest, wandsworth, (?:city of )?westminster`,
);
/** These end the names of as many villages and suburbs as of streets. */
const AREA_END = / (?:hill|park|green|end|vale)$/i;
const STREET_END = new RegExp(`[\\w.'’] ${looselyAnyOf(STREET_WORDS)}\\.?(?: (?:north|south|east|west))?$`, "i");
const UNPARTED = /(?<=\w (?:road|street|lane|avenue|close|drive)) (?!(?:north|south|east|west)?(?:,|$))/i;
/** Streets with none of the usual endings, whose names no town or suburb has. */
const RARER_STREET = longPattern("i")`
  ^(?:[a-z'’. ]{2,30} (?:circus|yard|passage|path|alley|arcade|bypass|embankment|wynd|loan|cottages|mansions|ride)
  |(?:heol|ffordd|stryd|l[oô]n|rhodfa|clos|cwrt)[ -].{2,30}|(?:the )?(?:kings|queens|princes)way
  |cheapside|the (?:green|glebe|strand|paddocks?|spinney|orchards?|coppice|copse|glade|limes|willows|beeches|oaks|elms
  |maltings|sidings|ridings|fairway|ridgeway|pastures))$`;
/** Names that streets share with towns and suburbs: Micklegate and Harrogate, The Butts and The Mumbles. */
const MAYBE_STREET = /^the | hill$|(?:gate|way|side)$/i;
const BUILDING =
  /\b(?:house|cottages?|farm|lodge|barn|flat|apartments?|plot|lot|land|estate|centre|the|development)\b/i;

/** The parts between commas, without the postcode. */
function partsOf(address: string): string[] {
  const rest = withoutAll(findPostcodes(address), address, ",");
  const parts = rest.split(/[,()]| [-–] /).map((part) => part.replace(/^[\s.]*(?:n(?:ea)?r\.? )?|[\s.]+$/gi, ""));
  return parts.filter(Boolean).flatMap((part) => STREET_END.test(part) ? part : part.split(UNPARTED));
}

function isStreet(part: string): boolean {
  return /^\d+[a-z]? \D/i.test(part) || STREET_END.test(part) && !AREA_END.test(part);
}

/** Whether the advert shows as much as a pin would, once that is rounded: a street, or a full postcode. */
export function mayKeepPin({ address = "", postcode = "" }: { address?: string; postcode?: string }): boolean {
  return partsOf(address).some((part) => isStreet(part) || RARER_STREET.test(part)) ||
    showsStreetInSuburb(address) || districtOf(postcode) !== postcode;
}

/** In a town, such a name may be a suburb. In a suburb or a village, it is a street: "Holly Hill, Hampstead NW3". */
function showsStreetInSuburb(address: string): boolean {
  const parts = partsOf(address);
  const at = parts.findIndex((part) => MAYBE_STREET.test(part));
  const places = parts.slice(at + 1).filter((part) => !COUNTY.test(part) && !LONDON_OR_BOROUGH.test(part));
  const isInLondon = /\blondon\b/i.test(address) || LONDON_DISTRICT.test(readDistrict(address) ?? "");
  return at >= 0 && places.length >= (isInLondon && / hill$/i.test(parts[at]) ? 1 : 2);
}

/** The last place that is no county. On its own, a name needs a county or a postcode to show that it is no house's. */
export function townOf(address: string): string | undefined {
  const parts = partsOf(address);
  const at = parts.findLastIndex((part) => !COUNTY.test(part));
  const hasCounty = at < parts.length - 1;
  const isPlain = at >= 0 && !AREA_END.test(parts[at]) &&
    (at > 0 || !STREET.test(parts[at]) && postcodeOfAddress(address));
  return at >= 0 && (hasCounty || isPlain || parts.some(isStreet)) ? readTown(parts[at]) : undefined;
}

/** Words that are known to be a town's name, in its usual letter case. */
export function readTown(words: string): string | undefined {
  const name = words.replace(/ (?:city|town) centre$/i, "");
  const isName = /^\p{L}[\p{L}'’. -]{1,34}$/u.test(name) && name.split(" ").length <= 4 && isAddressLike(name);
  if (!isName || isStreet(name) || COUNTY.test(name) || BUILDING.test(name.replace(/[ -]the[ -]/i, " "))) {
    return undefined;
  }
  if (/\p{Lu}/u.test(name) && /\p{Ll}/u.test(name)) return name;
  return name.toLowerCase().replace(
    /(?<![\p{L}'’])(?!(?:on|upon|under|le|in|the|by)[ -])\p{L}/gu,
    (first) => first.toUpperCase(),
  );
}

/** The first half of a British postcode. */
export function readDistrict(code = ""): string | undefined {
  const found = postcodeOfAddress(code.toUpperCase());
  return found?.country === "GB" ? districtOf(found.code) : undefined;
}
