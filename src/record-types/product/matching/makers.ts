// One maker under all its names.
import { longPattern } from "../../../core/long-pattern.ts";
import type { Known } from "../../matching.ts";
import { plain } from "./numbers.ts";

const COMPANY_WORDS = longPattern("")`
  (?: (?:ltd|limited|plc|llc|inc|incorporated|corp|corporation|co|company|gmbh|kg|ag|ab|as|sa|spa|srl|bv|nv|oy|group
  |uk|usa|europe|international|bearings?|tools|electronics?))+$`;
const NO_BRAND = new Set(["generic", "oem", "unbranded", "budget", "economy", "various", "ownbrand", "aftermarket"]);
/** A name this long is still itself with one letter wrong. */
const MISSPELT_FROM = 8;

export function wordsOf(text: string): string[] {
  return plain(text.replace(/[®™'’]|\.(?!\d)/g, "")).match(/[\p{L}\d]+(?:\.\d+\p{L}*)?/gu) ?? [];
}

/** A brand's telling words, with spaces between: `skf` for `S.K.F.` and `SKF (UK) Ltd`. Empty if it names no maker. */
export function makerOf(brand: string = ""): string {
  const maker = wordsOf(brand).join(" ").replace(/^the | and\b/g, "").replace(COMPANY_WORDS, "");
  return NO_BRAND.has(makerKey(maker)) ? "" : maker;
}

export function makerKey(maker: string): string {
  return maker.includes(" ") ? maker.replaceAll(" ", "") : maker;
}

/** Spelling alone would not prove it, so ask only about the makers of one part number. */
export function isSameMaker(a: string, b: string, { makerNames }: Known): boolean {
  if (a === "" || b === "" || (a[0] !== b[0] && !makerNames.has(makerKey(a)) && !makerNames.has(makerKey(b)))) {
    return false;
  }
  const isNameOf = (one: string, other: string): boolean =>
    [one, ...makerNames.get(makerKey(one)) ?? []].some((name) => isShortFor(name, other) || isShortFor(other, name));
  return a === b || isNameOf(a, b) || isNameOf(b, a) || isMisspelt(makerKey(a), makerKey(b));
}

/** `schneider` for `schneider electric`, and `ti` for `texas instruments`. */
function isShortFor(short: string, maker: string): boolean {
  const [key, words] = [makerKey(short), maker.split(" ")];
  let start = "";
  return words.some((word) => (start += word) === key) ||
    (words.length > 1 && words.map(([initial]) => initial).join("") === key);
}

function isMisspelt(a: string, b: string): boolean {
  if (a[0] !== b[0] || Math.min(a.length, b.length) < MISSPELT_FROM) return false;
  let at = 0;
  while (at < a.length && a[at] === b[at]) at++;
  return [[1, 1], [0, 1], [1, 0]].some(([one, other]) => a.slice(at + one) === b.slice(at + other));
}

/** Whether a product's name has the maker in it, or starts with a short form of it. */
export function mentions(words: readonly string[], maker: string, known: Known): boolean {
  const key = makerKey(maker);
  const isAt = (name: string, at: number): boolean =>
    name.startsWith(words[at]) && [1, 2, 3].some((length) => words.slice(at, at + length).join("") === name);
  return isSameMaker(words[0] ?? "", maker, known) ||
    (known.makerNames.get(key)?.map(makerKey) ?? [key]).some((name) => words.some((_, at) => isAt(name, at)));
}
