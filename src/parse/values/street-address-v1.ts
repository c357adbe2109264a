// Reads a postal address into the parts that say which home it is, in one spelling.
// Frozen: stored takedowns hold digests of these parts. To read addresses differently, write another function.
import { districtOf, normalisePostcode, postcodeOfAddress } from "./postcodes-v1.ts";

export interface StreetAddress {
  /** `12 mill rd` or `rose cottage`: one home. Missing where the address gives only a street or a town. */
  door?: string;
  /** `mill rd`, or failing that the address's first part. */
  street: string;
  /** The words after the street, the most local first. */
  places: string[];
  district?: string;
  /** Only where it is fuller than the district. */
  postcode?: string;
}

const MAX_LENGTH = 300;
const wordsIn = (text: string): Set<string> => new Set(text.split(/\s+/));

/** Street and Saint share a short form, so every word goes to its short form. */
const SHORT_FORMS = new Map(
  `road:rd street:st saint:st avenue:ave av:ave lane:ln drive:dr drv:dr close:cl court:ct crt:ct crescent:cres
  place:pl square:sq terrace:ter terr:ter tce:ter gardens:gdns grove:gr gro:gr park:pk parade:pde boulevard:blvd
  highway:hwy green:grn way:wy mount:mt house:hse cottages:cotts north:n south:s east:e west:w great:gt upper:upr
  lower:lwr apartment:flat apt:flat`.split(/\s+/).map((pair) => pair.split(":") as [string, string]),
);
const STREET_ENDS = wordsIn("rd st ave ln dr cl ct cres pl sq ter gdns pde blvd hwy wy mews row walk cotts");
/** These end a street's name unless one of the above follows: Mill Hill, Mill Hill Road. */
const LIKELY_STREET_ENDS = wordsIn("hill pk grn gr view rise end gate vale chase wharf quay yard croft fields meadow");
const HOUSE_WORDS = wordsIn("cottage hse farm farmhouse lodge barn bungalow manor hall villa rectory vicarage");
const DIRECTIONS = wordsIn("n s e w");
/** Little Downham and Little Thetford differ by their second word. */
const VAGUE_PLACES = wordsIn("n s e w st gt little upr lwr new old near nr on upon uk england united kingdom");
const FILLERS = wordsIn("no number the and");

export function readStreetAddress(address: string, postcode: string = ""): StreetAddress {
  const text = address.slice(0, MAX_LENGTH);
  const written = postcodeOfAddress(text.replace(/[a-z]/g, (letter) => letter.toUpperCase()));
  const codes = [written?.code, normalisePostcode(postcode)].filter((code) => code !== undefined);
  const rest = written ? `${text.slice(0, written.start)},${text.slice(written.end)}` : text;
  const { home, places } = splitAtStreet(partsOf(rest));
  const start = home.findIndex(isNumber);
  // A house's name adds nothing to its number, but a flat's does.
  const door = start >= 0 && !home.includes("flat") ? home.slice(start) : home;
  const isHome = start >= 0 || home.includes(",") || namesHouse(home);
  return {
    door: isHome ? spelled(door) : undefined,
    street: spelled(home.slice(home.findLastIndex((word) => isNumber(word) || word === ",") + 1)),
    places: places.filter((word) => !VAGUE_PLACES.has(word)),
    district: codes.map(districtOf)[0],
    postcode: codes.find((code) => code !== districtOf(code)),
  };
}

/** Whether the address tells one home from every other. */
export function isOneHome({ door, places, district }: StreetAddress): boolean {
  return door !== undefined && (places.length > 0 || district !== undefined);
}

/** The words of each part between commas. */
function partsOf(text: string): string[][] {
  const plain = text.normalize("NFKD").toLowerCase().replace(/[\p{M}'’]/gu, "").replace(/(\d) ([a-d])\b/g, "$1$2");
  return plain.split(/[,;\n]/).map((part) =>
    (part.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => SHORT_FORMS.get(word) ?? word)
      .filter((word) => !FILLERS.has(word))
  ).filter((words) => words.length > 0);
}

/** `home` runs to the end of the street's name. A comma in it follows the name of a house. */
function splitAtStreet(parts: string[][]): { home: string[]; places: string[] } {
  const numbered = parts.slice(0, 3).findIndex((words) => words.some(isNumber) && streetEnd(words) > 0);
  const found = numbered >= 0 ? numbered : parts.slice(0, 3).findIndex((words) => streetEnd(words) > 0);
  // Without a word such as Road, it is the first part that has a name in it: "12, Broadway".
  const at = found >= 0 ? found : Math.max(0, parts.findIndex((words) => words.some(isName)));
  const words = parts[at] ?? [];
  const end = streetEnd(words) || words.length;
  const before = parts.slice(0, at).flat();
  return {
    home: [...before, ...before.length > 0 ? [","] : [], ...words.slice(0, end)],
    places: [...words.slice(end), ...parts.slice(at + 1).flat()],
  };
}

/** How many of the words belong to the street and what precedes it, or 0 if they name none. */
function streetEnd(words: string[]): number {
  const last = words.findIndex((word, index) =>
    index > 0 && isName(words[index - 1]) &&
    (STREET_ENDS.has(word) || LIKELY_STREET_ENDS.has(word) && !STREET_ENDS.has(words[index + 1]))
  );
  // High Street North is not High Street South.
  return last >= 0 && last === words.length - 2 && DIRECTIONS.has(words[last + 1]) ? words.length : last + 1;
}

/** "Manor Farm" and "Rose Cottage Mill Lane" do. In "Manor Farm Road", the farm is only the street's name. */
function namesHouse(home: string[]): boolean {
  return home.some((word, index) => HOUSE_WORDS.has(word) && index > 0 && index !== home.length - 2);
}

function isNumber(word: string): boolean {
  return /^\d{1,5}[a-z]?$/.test(word);
}

function isName(word: string): boolean {
  return !isNumber(word) && word !== "flat";
}

function spelled(words: string[]): string {
  return words.filter((word) => word !== ",").join(" ");
}
