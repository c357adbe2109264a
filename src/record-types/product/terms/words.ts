/** Reads one term of sale from a few words, whether they are on a page or in a feed's cell. */
import { firstCount } from "../../../parse/values/amounts.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { findPrices } from "../../../parse/values/money.ts";
import { anyOf, firstTerm, type Quote, terms } from "../../../parse/values/phrases.ts";
import { folded } from "../../../parse/values/text.ts";
import * as vocabulary from "../vocabulary/terms.ts";
import { asScale, type PriceBreaks } from "./arithmetic.ts";

const { PACK, PIECES, TAX, TIER_FILLER, TIER_FROM, TIER_OVER, TIER_UP_TO, WITH_TAX, WITHOUT_TAX } = vocabulary;

export type Unit = "m" | "m2" | "kg" | "l";
export type Condition = "new" | "used" | "refurbished";

/** Whether folded words say that tax is included. Nothing if they say neither, or both. */
export function taxInWords(words: string): boolean | undefined {
  const without = WITHOUT_TAX.exec(words);
  const included = WITH_TAX.test(without ? words.replace(without[0], "") : words);
  return included === (without !== null) ? undefined : included;
}

export function taxInClasses(names: string): boolean | undefined {
  return vocabulary.WITHOUT_TAX_CLASS.test(names) ? false : vocabulary.WITH_TAX_CLASS.test(names) || undefined;
}

const RATE = String.raw`(?<![\d.,])(\d\d?(?:[.,]\d{1,4})?) ?`;
const RATE_FORMS = [
  String.raw`^${RATE}%?$`,
  String.raw`${RATE}% ?${TAX}`,
  String.raw`${TAX}(?: rate| at)?[ .:(@]{0,4}${RATE}%`,
]
  .map((source) => new RegExp(source, "i"));

/** 20 for "20%", "inc. 20% VAT" and "VAT @ 20%". */
export function readRate(words: string): number | undefined {
  const rate = RATE_FORMS.values().map((form) => form.exec(words)?.[1]).find(Boolean);
  return rate === undefined ? undefined : Number(rate.replace(",", "."));
}

const UNITS = terms<Unit>({
  m2: "m2, m², sq\\.? m, square met(re|er)s?, qm, mtk",
  m: "m, mtrs?, (linear )?met(re|er)s?, lfm, metro",
  kg: "kg, kgm, kilo(gram)?s?",
  l: "l, ltr, lit(re|er)s?",
});
const PER = String.raw`(?:/|(?:per|pro|je|par|por|a|le|al)(?= ))`;
const UNIT_OPENING = new RegExp(`^(?:(?:price|sold|preis|prix) )?(?:${PER}|by the)? ?(?:1 ?)?`);

/** "Metre", "per kg", "/ m²", or a UN/CEFACT code such as `MTR`, at the start of the words. */
export function readUnit(words: string): Unit | undefined {
  const rest = folded(words).replace(UNIT_OPENING, "");
  const unit = firstTerm(UNITS, rest);
  return unit && rest.startsWith(unit.text) && !/^[\d³]/.test(rest.slice(unit.text.length)) ? unit.value : undefined;
}

const CONDITIONS = terms<Condition>({
  refurbished: `refurb~, reconditioned, remanufactured, renewed, recertified, generalüberholt, reconditionnée?,
    reacondicionado, ricondizionato`,
  used: `used(condition)?, pre owned, second hand, open box, (like|as) new, ex (demo|display), damaged~, for parts,
    gebraucht, b ware, occasion, usado, usato, gebruikt, tweedehands`,
  new: "new(condition)?, unused, never used, neu(ware)?, neuf, nuevo, nuovo, nieuw",
});

/** From words that are known to state it, or from a term of schema.org. */
export function readCondition(words: string): Condition | undefined {
  return firstTerm(CONDITIONS, folded(words))?.value;
}

const NUMBER = String.raw`(\d{1,2}[,.]\d{3}|[1-9]\d{0,4})(?![.,]?\d)`;
const COUNT = String.raw`(?<![a-z\d.,×/£$€#]|\d-)${NUMBER}`;
/** "Box of 500 g" and "pack of 2 m" are measures. */
const MEASURE = String.raw` ?(?:(?:[mck]?[mlg]|ft|feet|oz|lbs?|in|inch|litres?|met(?:re|er)s?|sq)(?![a-z])|["%])`;
const NO_MEASURE = String.raw`(?:(?= ?${PIECES}\b)|(?!${MEASURE}|[a-z]{1,2}\b|/))`;
const NUMERALS = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const NUMERAL = new RegExp(`(?<= of )${anyOf(NUMERALS.join(", "))}\\b|\\btwin(?=[ -]?pack)`);

/** For folded text. The first group is the count. */
const PACK_FORMS = [
  String.raw`\b(?:${PACK}|set|lot|bundle)(?:e?s|\.)?(?:[ -](?:of|de|da|van|mit|a|zu)[ -]| ?/ ?)${NUMBER}${NO_MEASURE}`,
  // "Two-pack" paint is mixed from two parts, and a rucksack's number is its litres.
  String
    .raw`${COUNT}(?:er)?[ -]?(?:pack|pk|box)\b(?! (?:of|section|spanner|file|epoxy|paint|primer|rucksack|backpack))`,
  String.raw`${COUNT}(?!${MEASURE})(?: ?[a-z]{2,12}\.?)?(?: (?:per|pro|par|je) | ?/ ?)${PACK}\b`,
  String.raw`(?:^|\b1 )${PACK} ?(?:\(|= ?)${NUMBER}${NO_MEASURE}(?: ?[a-z]{2,12})?(?:\)|$)`,
  // A "42 piece socket set" is one set.
  String
    .raw`^(?!.*\b(?:set|kit|suite|puzzle|jigsaw|assortment|satz)\b).*?${COUNT} ?${PIECES}(?![a-z])(?<!piece|unit|\dst)`,
  String.raw`${COUNT} ?[x×] ?[\d.,]{1,5} ?(?:ml|cl|l|g|kg)(?![a-z])`,
  String.raw`(?:\bpk[gt]?\.? ?|(?:\(|[-,] )pack |\bvpe:? |\bvendu par )${NUMBER}(?![a-z-])${NO_MEASURE}`,
  String.raw`(?<!(?:service|battery|power) )\b(?:pack|qty):? ([1-9]\d{0,3}[05])\)?$`,
].map((source) => new RegExp(source));

const NESTED = new RegExp(String.raw`(?<![\d.,])([1-9]\d{0,3}) ?${PIECES},? \(pack of ([1-9]\d?)\)`);

/** "4x AA cells" and "Fuses x10", but no size, model or magnification: "M6 x 20", "Finepix X10", "10x loupe". */
const TIMES_FORMS = [
  /^([1-9]\d{0,3}) ?[x×] (?=\p{L})(?!USB|HDMI|.*\b(?:[Zz]oom|[Mm]agnif|[Ll]oupe|[Ll]ens|[Bb]uffer|[Cc]oncentrat|[Oo]bjective))/u,
  /^(?!.*(?:PCI|[Zz]oom|[Mm]agnif|[Pp]robe)).*(?:(?<![\d"']|\d ?(?:[mc]?m|in|ft)) |\()[x×] ?([1-9]\d{0,3})\)?$/,
  /^(?!.*(?:PCI|[Zz]oom|[Mm]agnif|[Ll]oupe|DVD|CD)).*(?:\(|[-,] )([1-9]\d{0,3})[x×]\)?$/,
];

function countIn(pattern: RegExp, text: string): Quote<number> | undefined {
  const match = pattern.exec(text);
  return match ? { value: Number(match[1].replace(/\D/g, "")), text: match[0].trim() } : undefined;
}

/** "Pack of 100", "10-pack", "100/bag", "1 Box (100 Gloves)" or "50 pcs", among other words. */
export function readPackSize(text: string): Quote<number> | undefined {
  const written = text.slice(0, 300);
  const words = folded(written).replace(NUMERAL, (word) => `${Math.max(0, NUMERALS.indexOf(word)) + 2}`);
  if (!/\d/.test(words)) return undefined;
  const nested = NESTED.exec(words);
  if (nested) return { value: Number(nested[1]) * Number(nested[2]), text: nested[0] };
  const isSeveral = (count: Quote<number> | undefined): boolean => count !== undefined && count.value > 1;
  return PACK_FORMS.values().map((form) => countIn(form, words)).find(isSeveral) ??
    TIMES_FORMS.values().map((form) => countIn(form, written)).find(isSeveral);
}

const PACKS_IN_PACK = new RegExp(String.raw`${COUNT} ?(${PACK})(?:e?s)?(?: per | ?/ ?)(${PACK})\b`);

/** "100/box, 10 boxes/case" holds two packs: the pieces in each, by its name. */
export function nestedPacks(text: string): Map<string, number> | undefined {
  const words = folded(text.slice(0, 300));
  const [outerWords, count, inner, outer] = PACKS_IN_PACK.exec(words) ?? [];
  const pieces = outerWords && readPackSize(words.replace(outerWords, ""))?.value;
  return pieces ? new Map([[inner, pieces], [outer, pieces * Number(count.replace(/\D/g, ""))]]) : undefined;
}

const BARE_COUNT = new RegExp(`^(?:${PER} ?)?${NUMBER}(?: ?${PIECES}\\.?)?(?: \\(.*)?$`);

/** From words that are known to state it, as under "Pack size". "500 g" is no count of pieces. */
export function readPackCount(words: string): number | undefined {
  return readPackSize(words)?.value ?? countIn(BARE_COUNT, folded(words))?.value;
}

const PER_COUNT = new RegExp(
  `^[ (*]{0,3}(?:${PER}|for) ?${NUMBER}(?: ?${PIECES}\\b|(?! ?[a-z+%-])|(?= (?:ex|inc|\\+ ?vat)))`,
);

/** From the folded words on each side of a price: "£6.00 per 100", "Box of 50: £9". Not "each, in a pack of 10". */
export function packBeside(label: string, sequel: string): Quote<number> | undefined {
  if (/\b(?:each|ea)\b|in stock|available|left|min|\bor\b|\bbuy\b/.test(`${label} ${sequel}`)) return undefined;
  const inFigures = (words: string): string => words.replace(/\bhundred\b/, "100").replace(/\bthousand\b/, "1000");
  const counted = countIn(PER_COUNT, inFigures(sequel)) ??
    countIn(PER_COUNT, label.replace(/^(?:price|preis|prix)/, ""));
  return counted && counted.value > 1 ? counted : readPackSize(sequel) ?? readPackSize(label);
}

/** The quantities that one price holds for. */
export interface Tier {
  from: number;
  to?: number;
  /** Written as a tier, such as "10+" or "10 - 49", and not as a bare number. */
  isWorded: boolean;
}

const TIER_WORDS = new RegExp(
  [TIER_FROM, TIER_OVER, TIER_UP_TO, TIER_FILLER].map(({ source }) => source).join("|"),
  "g",
);
/** A quick way out for most lines: they hold a decimal, a code or a long word. */
const NO_TIER = /\d[.,]\d\d?(?!\d)|[a-z]\d+[a-z]|\d{8}|[a-z]{11}/i;
const RANGE = /^(\d{1,3}(?:[,. ]\d{3}){1,2}|\d{1,7})(?: *[-–—~〜] *|  +)?([\d,.]{1,9})?$/;

export function readTier(text: string): Tier | undefined {
  if (text.length > 60 || !/\d/.test(text) || NO_TIER.test(text)) return undefined;
  const words = folded(text);
  const range = RANGE.exec(words.replace(TIER_WORDS, " ").replace(/^[ .,:;(/|*–-]+|[ .,:=@()!*–—-]+$/g, ""));
  if (!range || (range[2] && !/[-–—~〜] *[\d,.]+\D*$|to|bis| a /.test(words))) return undefined;
  const [first, to] = [range[1], range[2]].map((digits) => digits ? Number(digits.replace(/\D/g, "")) : undefined);
  if (!first || to! < first) return undefined;
  if (to) return { from: first, to, isWorded: true };
  if (TIER_UP_TO.test(words)) return { from: 1, isWorded: true };
  return TIER_OVER.test(words) ? { from: first + 1, isWorded: true } : { from: first, isWorded: TIER_FROM.test(words) };
}

/** Quantities and prices in turn: "10+ £4.20, 100+ £3.90". */
export function breaksIn(text: string, locale: Locale): PriceBreaks | undefined {
  const tiers = findPrices(text, locale).flatMap(({ amount, start }, index, prices) => {
    const minQuantity = firstCount(text.slice(prices[index - 1]?.end ?? 0, start).replace(/\d{1,3} ?%/g, ""));
    return minQuantity ? { minQuantity, price: amount } : [];
  });
  return asScale(tiers);
}
