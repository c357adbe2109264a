// Parts are one by brand and part number, or by GTIN.
import { longPattern } from "../../../core/long-pattern.ts";
import { DisjointSets, type Matcher, type MatchKeys } from "../../matching.ts";
import type { Product } from "../fields.ts";

/** Each is empty where it is unknown. */
export interface Part {
  brand: string;
  number: string;
  /** The two together, where there are both. */
  name: string;
  gtin: string;
}

/** Numbers of one maker that begin alike for this long are two parts of one range, whatever their GTINs say. */
const RANGE_PREFIX = 3;
const MAX_BRAND = 30;

export function partOf(data: Product): Part {
  const brand = brandKey(data.brand);
  return named({ brand, number: partKey(data.mpn, brand), gtin: gtinKey(data.gtin) });
}

function named({ brand, number, gtin }: Omit<Part, "name">): Part {
  return { brand, number, name: brand && number && `${number} ${brand}`, gtin };
}

/** The number comes first, so that one range of the index has it from every maker. */
export function keysOfPart({ brand, number, gtin }: Part): MatchKeys {
  return [number && `part ${number} ${brand}`, gtin && `gtin ${gtin}`, number && `number ${number}`];
}

/** The first keys that a number has if it starts with its maker's name, as `SKF 6205` does. */
export function keysWithin(number: string): string[] {
  const brands = Array.from(number.slice(0, MAX_BRAND), (_, last) => number.slice(0, last + 1));
  return brands.map((brand) => keysOfPart(partOf({ brand, mpn: number }))[0]!);
}

export const PART_MATCHER: Matcher<Product, Part> = {
  keys: ({ data }) => keysOfPart(partOf(data)),
  traits: ({ data }) => partOf(data),
  links: (a, b) =>
    (a.name !== "" && a.name === b.name) || (a.gtin !== "" && a.gtin === b.gtin) ||
    (a.number === b.number && (mayBorrowBrand(a) || mayBorrowBrand(b))),

  groups(listed) {
    const originals = new Map(listed.map((part) => [withBrand(part, listed), part]));
    const parts = [...originals.keys()];
    const byName = Map.groupBy(parts.filter((part) => part.name), (part) => part.name);
    const sets = new DisjointSets<Part>();
    for (const named of byName.values()) sets.join(...named);
    for (const [gtin, claimants] of Map.groupBy(parts.filter((part) => part.gtin), (part) => part.gtin)) {
      const rivals = [...new Map(claimants.filter(({ name }) => name).map((part) => [part.name, part])).values()];
      // One shop's wrong GTIN must not join two parts. So each part's listings vote on whether it is theirs.
      const support = ({ name }: Part): number =>
        byName.get(name)!.reduce((sum, part) => sum + (part.gtin === gtin ? 1 : part.gtin ? -1 : 0), 0);
      const owners = rivals.filter((part) =>
        support(part) > 0 && !rivals.some((other) => isSibling(part, other) && support(other) >= support(part))
      );
      const unnamed = claimants.filter(({ name }) => !name);
      // A listing with no brand may still have a number, and so disown them.
      const undisputed = owners.filter((owner) =>
        support(owner) >
          unnamed.filter((part) => part.number && isSibling(owner, { ...part, brand: owner.brand })).length
      );
      sets.join(...unnamed, ...undisputed);
    }
    return sets.all().map((group) => group.map((part) => originals.get(part)!));
  },
};

function mayBorrowBrand({ brand, number, gtin }: Part): boolean {
  return !brand && number !== "" && gtin !== "";
}

/** One shop may give a GTIN's part number, and another its maker. */
function withBrand(part: Part, others: readonly Part[]): Part {
  if (!mayBorrowBrand(part)) return part;
  const agreeing = others.filter(({ brand, number, gtin }) =>
    brand && gtin === part.gtin && (!number || number === part.number)
  );
  const [brand, rival] = new Set(agreeing.map(({ brand }) => brand));
  return brand && !rival ? named({ ...part, brand }) : part;
}

function isSibling(a: Part, b: Part): boolean {
  return a.brand === b.brand && a.number !== b.number && a.number.startsWith(b.number.slice(0, RANGE_PREFIX));
}

/** A short number with one mark in it is a size: 1.5K is not 15K, and 1/2 is not 12. */
const SIZE_MARK = /(?<=(?<![\d.,/])\d{1,2})[.,/](?=\d{1,3}(?![\d.,/]))/g;
const COMPANY_WORDS = longPattern("")`
  (?: (?:ltd|limited|plc|llc|inc|incorporated|corp|corporation|co|company|gmbh|kg|ag|ab|as|sa|spa|srl|bv|nv|oy|group
  |uk|usa|europe|international|bearings?|tools|electronics?))+$`;
const NO_BRAND = new Set(["generic", "oem", "unbranded", "budget", "economy", "various", "ownbrand", "aftermarket"]);

function plain(text: string): string {
  return text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
}

/** `S.K.F.`, `skf` and `SKF (UK) Ltd` are one. Empty where the words name no maker. */
function brandKey(brand: string = ""): string {
  const words = plain(brand.replace(/[®™.'’]/g, "")).replace(/[^\p{L}\d]+/gu, " ").trim();
  const key = words.replace(/^the | and\b/g, "").replace(COMPANY_WORDS, "").replaceAll(" ", "");
  return NO_BRAND.has(key) ? "" : key;
}

/** `6205-2RS`, `6205 2RS`, `62052rs` and, for that brand, `SKF 6205-2RS` are one. Every letter and digit counts. */
function partKey(mpn: string = "", brand: string = ""): string {
  const key = plain(mpn).replace(SIZE_MARK, (mark) => mark === "/" ? "÷" : "·").replace(/[^\p{L}\d+÷·]/gu, "");
  const rest = key.slice(brand.length);
  return /\p{L}/u.test(brand) && key.startsWith(brand) && /\d/.test(rest) ? rest : key;
}

/** A UPC is an EAN with a leading zero. Empty for the numbers that GS1 leaves to each shop's own use. */
function gtinKey(gtin: string = ""): string {
  const digits = gtin.replace(/[\s-]/g, "").padStart(14, "0");
  return /^\d{14}$/.test(digits) && !/^0(?:2|0[24])|^0{6}[02]/.test(digits) ? digits : "";
}
