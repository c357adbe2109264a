// What a listing says about which part it is, and how alike two listings are.
import type { Known } from "../../matching.ts";
import type { Product } from "../fields.ts";
import { isSameMaker, makerKey, makerOf, mentions, wordsOf } from "./makers.ts";
import { bareNumber, gtinKey, isDistinctive, type Name, numberKey, readName, uncoloured } from "./numbers.ts";

const COLOUR = /\b(?:black|white|grey|silver|gold|red|orange|yellow|green|blue|purple|pink|brown)\b/g;
/** A name with one of these may have the number of the machine that it goes with. */
const ACCESSORY = /(?<!and |& )\b(?:bag|battery|bracket|case(?! pack| of)|charger|cover|holder|manual|spare)\b/g;
const SIZE = /(?<![\w.])(\d+(?:\.\d+)?)[ -]?(gb|tb|mm|ml|kg|v|w|ah|ft|inch)\b/g;
const WORD = /(?:^| )[A-Za-z][a-z]{4,}(?: |$)/;
const SMALL_WORDS = new Set(["a", "and", "by", "in", "new", "of", "the", "with"]);
/** Standard parts, such as 6205-2RS and LM358N, have many makers. A longer code that starts with letters seldom has. */
const ONE_MAKERS = /^(?=.{7})[a-z]+\d/;
const NUMBERS_IN_NAME = 3;
/** A name with fewer words than this says only what kind of thing it is. */
const TELLING_WORDS = 4;
/** How many times one price may be the other: to bear out a weak sign, and at all. */
const PRICE_RATIO = { close: 1.6, most: 4 };

/** Its keys are empty where they are unknown. Its name is read only when it is asked about. */
export class Part {
  readonly maker: string;
  readonly mpn: string;
  readonly sku: string;
  readonly gtin: string;
  /** Some shops put a description in that field. */
  readonly hasMpn: boolean;
  #name?: Name;
  #words?: string[];
  #colours?: string[];

  constructor(readonly data: Product, readonly site: string = "") {
    this.maker = makerOf(data.brand);
    this.mpn = numberKey(data.mpn, makerKey(this.maker));
    this.sku = this.mpn ? "" : numberKey(data.sku, makerKey(this.maker));
    this.gtin = gtinKey(data.gtin);
    this.hasMpn = /\d/.test(this.mpn) && !WORD.test(data.mpn!.replace(data.brand ?? "", "").replace(COLOUR, ""));
  }

  get name(): Name {
    return this.#name ??= readName(this.data.name ?? "", makerKey(this.maker));
  }

  /** Of its own part of the name. */
  get words(): string[] {
    return this.#words ??= wordsOf(this.name.own.replace(/^new\b/i, ""));
  }

  get colours(): string[] {
    return this.#colours ??= `${this.data.name} ${this.data.mpn}`.toLowerCase().replace("gray", "grey").match(COLOUR) ??
      [];
  }

  /** Those that it gives as its own. Beside an MPN, a number in the name may be a range's or a machine's. */
  get numbers(): string[] {
    if (this.hasMpn) return [this.mpn];
    const named = this.name.isImitation && !this.maker ? [] : this.name.numbers.slice(0, NUMBERS_IN_NAME);
    return this.mpn ? [...named, this.mpn] : named;
  }

  /** The whole name in any order, without its maker and its numbers. Empty where that tells too little. */
  get title(): string {
    const [makers, all] = [this.maker.split(" "), this.data.name?.split(" ") ?? []];
    if (!this.maker || all.length < TELLING_WORDS) return "";
    const kept = all.filter((word) => !/\d/.test(word) || !this.name.numbers.includes(numberKey(word))).join(" ");
    const words = new Set(wordsOf(kept).filter((word) => !makers.includes(word) && !SMALL_WORDS.has(word)));
    return words.size < TELLING_WORDS ? "" : [makers[0], ...[...words].sort()].join(" ");
  }

  /** How other shops may write one of its numbers: bare, then with no colour, then with the colour's initial. */
  formsOf(number: string, others: readonly string[] = []): string[] {
    // Only letters can be a word of a name, and most names need not be split for a figure.
    const bare = bareNumber(number, makerKey(this.maker), /^\d/.test(number) ? [] : [...this.words, ...others]);
    return [bare, ...uncoloured(bare, this.colours)];
  }

  isBy(maker: string, known: Known): boolean {
    if (isSameMaker(this.maker, maker, known)) return true;
    // Some shops give their own name as the brand.
    const isNamed = this.maker ? isSameMaker(this.words[0] ?? "", maker, known) : mentions(this.words, maker, known);
    return isNamed && !this.name.isImitation;
  }
}

/** From 0, for not at all, to 3, where each gives the same number first. */
export function likeness(a: Part, b: Part, known: Known): number {
  if (!haveOneMaker(a, b, known)) return 0;
  const either = (test: (one: Part, other: Part) => boolean): boolean => test(a, b) || test(b, a);
  if (a.mpn && a.mpn === b.mpn) return 3;
  if (a.name.isImitation !== b.name.isImitation || differ(a, b)) return 0;
  if (either((one, other) => isSkuOf(one, other, known))) return 3;
  const haveOneFirst = a.numbers.length > 0 && a.numbers[0] === b.numbers[0];
  if (haveOneFirst && isDistinctive(a.numbers[0]) && either(startsNumbersOf)) return 3;
  if (hasRival(a, b) && hasRival(b, a)) return 0;
  if (haveOneFirst) return 3;
  if (a.numbers.some((number) => isNumberOf(b, number, a)) || either(endsWithNumberOf)) return 2;
  // Where each states a number of its own, nothing in their names makes them one.
  if (a.hasMpn && b.hasMpn) return 0;
  const isModel = either((one, other) => other.name.numbers.some((number) => one.numbers[0] === number));
  if (isModel && priceRatio(a, b) <= PRICE_RATIO.close) return 1;
  // A title leaves out the numbers, so it cannot join two names that each have their own.
  const areNumbered = [a, b].every(({ name }) => name.numbers.some(isDistinctive));
  return Number(!areNumbered && a.site !== b.site && a.title !== "" && a.title === b.title);
}

function haveOneMaker(a: Part, b: Part, known: Known): boolean {
  if (a.maker || b.maker) return a.isBy(b.maker, known) || b.isBy(a.maker, known);
  // With no brand, a name starts with its maker.
  const startsAs = (one: Part, { words: [first = ""] }: Part): boolean =>
    one.words.some((word, at) => at < 2 && word[0] === first[0]) && /^\p{L}{2}/u.test(first) &&
    mentions(one.words.slice(0, 2), first, known);
  const isShared = (number = ""): boolean =>
    ONE_MAKERS.test(number) && (b.name.last === number || b.numbers.includes(number));
  if (a.numbers.some(isShared) || isShared(a.name.last)) return !isSwapped(a, b);
  return (startsAs(a, b) || startsAs(b, a)) && !haveTwoMakers(a, b, known);
}

/** Not merely unknown. A listing with a GTIN and no brand is taken at its GTIN's word. */
export function haveTwoMakers(a: Part, b: Part, known: Known): boolean {
  if (!a.maker && !b.maker) return isSwapped(a, b) || (hasInitials(a, b) && hasInitials(b, a));
  return [a, b].every(({ maker, gtin }) => maker || !gtin) && !haveOneMaker(a, b, known);
}

/** Three capitals that the other name lacks may be a maker, such as SKF. */
function hasInitials({ name }: Part, { words }: Part): boolean {
  return name.own.match(/(?<!\S)[A-Z]{3}(?!\S)/g)?.some((word) => !words.includes(word.toLowerCase())) ?? false;
}

/** One name is the other with a word changed, which may well be the maker. */
function isSwapped(a: Part, b: Part): boolean {
  const [own, other] = [[a, b], [b, a]].map(([one, { words }]) => one.words.filter((word) => !words.includes(word)));
  return own.length === 1 && other.length === 1 && !/\d/.test(own[0] + other[0]) &&
    a.words.indexOf(own[0]) === b.words.indexOf(other[0]);
}

/** Two shops may use one code by chance, so a SKU must be distinctive, or from a site whose SKUs are part numbers. */
function isSkuOf({ sku, site }: Part, other: Part, { numberedSites }: Known): boolean {
  if (!numberedSites.has(site)) return isDistinctive(sku) && other.numbers.includes(sku);
  return sku !== "" && (sku === other.sku || other.numbers.includes(sku));
}

/** Whether `part` has a number that `giver` gives. Its colour may be left out where both name that colour. */
function isNumberOf(part: Part, number: string, giver: Part): boolean {
  if (part.numbers.includes(number)) return true;
  const colours = giver.colours.filter((colour) => part.colours.includes(colour));
  const stemOf = (bare: string): string => uncoloured(bare, colours)[0] ?? bare;
  const [bare, , short] = giver.formsOf(number, part.words);
  return part.numbers.map((own) => part.formsOf(own, giver.words))
    .some(([ownBare, , ownShort]) => ownBare === short || ownShort === bare || stemOf(ownBare) === stemOf(bare));
}

/** `Case for iPad THZ061` is `THZ061 case`, but `Battery for drill DHP482` is not `DHP482 drill`. */
function endsWithNumberOf({ name: { last, fitsOthers }, words, hasMpn }: Part, other: Part): boolean {
  if (!last || hasMpn || (fitsOthers && !other.words.includes(words.at(-1)!))) return false;
  return other.numbers.includes(last) || (other.name.last === last && last.length >= 6);
}

/** As `X100BL X100` does those of `X100BL X100BK`. */
function startsNumbersOf(part: Part, other: Part): boolean {
  return part.numbers.every((number) => other.numbers.some((longer) => longer.startsWith(number)));
}

/** Whether a part has a number that starts like one of the other's, and is not among them. */
function hasRival(part: Part, other: Part): boolean {
  return part.numbers.some((number) =>
    other.numbers.some((one) => one.startsWith(number.slice(0, 3))) && !isNumberOf(other, number, part)
  );
}

/** In colour, in size, in price, or as a thing does from its accessory. */
export function differ(a: Part, b: Part): boolean {
  const areApart = (one: string[], other: string[]): boolean =>
    one.length > 0 && other.length > 0 && !one.some((value) => other.includes(value));
  const [own, others] = [a, b].map(({ name }) => Map.groupBy(name.own.toLowerCase().matchAll(SIZE), (is) => is[2]));
  const sizes = (found: RegExpExecArray[] = []): string[] => found.map(([, size]) => size);
  const isAccessory = ({ name }: Part, { data }: Part): boolean =>
    name.own.toLowerCase().match(ACCESSORY)?.some((word) => data.name?.toLowerCase().includes(word) === false) ?? false;
  const ratio = priceRatio(a, b);
  return ratio > PRICE_RATIO.most || areApart(a.colours, b.colours) ||
    (!(ratio <= PRICE_RATIO.close) && (isAccessory(a, b) || isAccessory(b, a))) ||
    [...own].some(([unit, found]) => areApart(sizes(found), sizes(others.get(unit))));
}

/** NaN where they cannot be compared. */
function priceRatio(a: Part, b: Part): number {
  const each = [a, b].map(({ data }) => Number(data.price) / (data.packSize ?? 1));
  return a.data.currency === b.data.currency ? Math.max(...each) / Math.min(...each) : NaN;
}
