/** What an address says of where a home is: its street, town and district. */
import { exactly, looselyAnyOf } from "../../parse/values/phrases.ts";
import { districtOf, findPostcodes, postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { STREET, STREET_WORDS } from "../../parse/values/streets.ts";
import { isAddressLike } from "./addresses.ts";

const COUNTY = exactly(
  `(?:(?:north|south|east|west|mid) )?(?:[a-z-]{2,20}shire|sussex|lothian|glamorgan|midlands|wales),
  (?:county|co|east riding of|vale of|isle of(?! dogs))\\b[a-z. ]{3,20}, greater (?:london|manchester), (?:north )?somerset,
  cornwall, cumbria, devon, dorset, essex, kent, middlesex, middx, norfolk, suffolk, surrey, rutland, northumberland,
  merseyside, tyne (?:and|&) wear, avon, cleveland, beds, berks, (?:south )?bucks, cambs, glos, hants, herts, lancs, leics, lincs,
  northants, notts, oxon, staffs, wilts, worcs, (?:[nsew]\\w* )?yorks, powys, gwynedd, gwent, dyfed, clwyd, ceredigion,
  anglesey, fife, angus, moray, highlands?, argyll(?: (?:and|&) bute)?, scottish borders, dumfries (?:and|&) galloway,
  england, scotland, (?:northern )?ireland, united (?:kingdom|states), usa, (?!st)[a-z]{2}`,
);
/** These end the names of as many villages and suburbs as of streets. */
const AREA_END = / (?:hill|park|green|end|vale)$/i;
const STREET_END = new RegExp(`[\\w.'’] ${looselyAnyOf(STREET_WORDS)}\\.?(?: (?:north|south|east|west))?$`, "i");
const UNPARTED = /(?<=\w (?:road|street|lane|avenue|close|drive)) (?!(?:north|south|east|west)?(?:,|$))/i;
const BUILDING =
  /\b(?:house|cottages?|farm|lodge|barn|flat|apartments?|plot|lot|land|estate|centre|the|development)\b/i;

/** The parts between commas, without the postcode. */
function partsOf(address: string): string[] {
  const rest = findPostcodes(address).reduceRight(
    (text, { start, end }) => `${text.slice(0, start)},${text.slice(end)}`,
    address,
  );
  const parts = rest.split(/[,()]| [-–] /).map((part) => part.replace(/^[\s.]*(?:n(?:ea)?r\.? )?|[\s.]+$/gi, ""));
  return parts.filter(Boolean).flatMap((part) => STREET_END.test(part) ? part : part.split(UNPARTED));
}

function isStreet(part: string): boolean {
  return /^\d+[a-z]? \D/i.test(part) || STREET_END.test(part) && !AREA_END.test(part);
}

/** Whether the advert shows as much as a pin would, once that is rounded: a street, or a full postcode. */
export function mayKeepPin({ address = "", postcode = "" }: { address?: string; postcode?: string }): boolean {
  return showsStreet(address) || districtOf(postcode) !== postcode;
}

function showsStreet(address: string): boolean {
  return partsOf(address).some(isStreet);
}

/** The last place that is no county. On its own, a name needs a county or a postcode to show that it is no house's. */
export function townOf(address: string): string | undefined {
  const parts = partsOf(address);
  const at = parts.findLastIndex((part) => !COUNTY.test(part));
  const hasCounty = at < parts.length - 1;
  const isPlain = at >= 0 && !AREA_END.test(parts[at]) &&
    (at > 0 || !STREET.test(parts[at]) && postcodeOfAddress(address));
  return at >= 0 && (hasCounty || isPlain || showsStreet(address)) ? readTown(parts[at]) : undefined;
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
