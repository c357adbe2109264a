/** Reads one fact from a few words, wherever they came from. */
import { longPattern } from "../../core/long-pattern.ts";
import type { Money } from "../../core/records.ts";
import { firstCount } from "../../parse/values/amounts.ts";
import type { Locale } from "../../parse/values/currencies.ts";
import { findPrices } from "../../parse/values/money.ts";
import { anyOf, type Quote } from "../../parse/values/phrases.ts";
import { folded } from "../../parse/values/text.ts";
import { WITH_TAX, WITH_TAX_CLASS, WITHOUT_TAX, WITHOUT_TAX_CLASS } from "./vocabulary/prices.ts";
import type { Availability } from "./vocabulary/schema.ts";
import { AT_MOST, NEXT_DAY, SAME_DAY, STOCK_STATES, TIME_UNITS, WORKING } from "./vocabulary/stock.ts";

/** Whether folded words say that tax is included. Nothing if they say neither, or both. */
export function taxInWords(words: string): boolean | undefined {
  const without = WITHOUT_TAX.exec(words);
  const included = WITH_TAX.test(without ? words.replace(without[0], "") : words);
  return included === (without !== null) ? undefined : included;
}

export function taxInClasses(names: string): boolean | undefined {
  return WITHOUT_TAX_CLASS.test(names) ? false : WITH_TAX_CLASS.test(names) || undefined;
}

export function availabilityIn(foldedText: string): Availability | undefined {
  return STOCK_STATES.find(([, pattern]) => pattern.test(foldedText))?.[0];
}

const UNITS = TIME_UNITS.map(([source]) => `(${source})`).join("|");
export const SPAN = new RegExp(
  `(\\d(?<![\\d.,:/].)\\d{0,2})(?: ?(?:[-–—~〜～/]|to|bis|a|et|y|e|tot|do|до) ?(\\d{1,3}))?` +
    `[ -]?(?:(?:${WORKING}) )?(?:${UNITS})(?![a-zа-я\\d])`,
);
const EVERY_SPAN = new RegExp(SPAN, "g");
/** "Order within 2 hours" and "before 14h" are deadlines, and "3月5日" is a date. */
const NOT_A_WAIT = longPattern()`
  (?:order(?:ed)? (?:with)?in(?: the next)?|before|avant|antes de las|bestell\w{0,4} (?:sie )?innerhalb(?: von)?
  |月) ?$`;

export interface Delivery {
  minDays?: number;
  maxDays?: number;
  text: string;
}

/** Reads words that are known to be about delivery. Days are as the shop counts them, working or not. */
export function deliveryIn(text: string): Delivery | undefined {
  const words = folded(text);
  const span = words.matchAll(EVERY_SPAN).take(4).find(({ index }) => !NOT_A_WAIT.test(words.slice(0, index)));
  if (!span) {
    const days = SAME_DAY.test(words) ? 0 : NEXT_DAY.test(words) ? 1 : undefined;
    return days === undefined ? undefined : { minDays: days, maxDays: days, text };
  }
  const [, length] = TIME_UNITS[span.slice(3).findIndex(Boolean)];
  const [minDays, maxDays] = [span[1], span[2] ?? span[1]].map((count) => Math.ceil(Number(count) * length));
  if (minDays > maxDays) return undefined;
  return !span[2] && AT_MOST.test(words) ? { maxDays, text } : { minDays, maxDays, text };
}

export type PriceBreaks = { minQuantity: number; price: Money }[];

const MAX_BREAKS = 30;

/** The tiers in order of quantity, if they make a scale: one price for each quantity, and none dearer than the last. */
export function asScale(tiers: PriceBreaks): PriceBreaks | undefined {
  const scale = tiers.toSorted((a, b) => a.minQuantity - b.minQuantity);
  const isScale = scale.every(({ minQuantity, price }, index) =>
    Number.isSafeInteger(minQuantity) && minQuantity > (scale[index - 1]?.minQuantity ?? 0) && Number(price) > 0 &&
    (index === 0 || Number(price) <= Number(scale[index - 1].price))
  );
  return isScale && scale.length <= MAX_BREAKS && scale.some(({ minQuantity }) => minQuantity > 1) ? scale : undefined;
}

/** A scale from data, which has no words of its own to quote. */
export function quotedScale(tiers: PriceBreaks): Quote<PriceBreaks> | undefined {
  const value = asScale(tiers);
  return value && { value, text: value.map(({ minQuantity, price }) => `${minQuantity}+ ${price}`).join(", ") };
}

/** Quantities and prices in turn: "10+ £4.20, 100+ £3.90". */
export function breaksIn(text: string, locale: Locale): PriceBreaks | undefined {
  const tiers = findPrices(text, locale).flatMap(({ amount, start }, index, prices) => {
    const minQuantity = firstCount(text.slice(prices[index - 1]?.end ?? 0, start).replace(/\d{1,3} ?%/g, ""));
    return minQuantity ? { minQuantity, price: amount } : [];
  });
  return asScale(tiers);
}

const COUNT = String.raw`(?<![\d.,x×/-])(\d{1,2}[,.]\d{3}|[1-9]\d{0,4})(?![.,]?\d)`;
const PACK = anyOf(`(?:multi-?)?pack(?:et|age)?, pk, box, bag, case, carton, tub, reel, strip, set, lot, bundle, boite,
  sachet, paquete, caja, confezione, pacco, doos, packung`);
const PIECES = anyOf("pcs?, pieces?, units?, count, ct, stuck, stk, stuks, unidades, uds, pezzi, szt, шт");
/** "Box of 500 g" and "pack of 2 m" are measures. */
const NO_MEASURE = String.raw`(?! ?(?:[mck]?[mlg]|ft|oz|lbs?|in|litres?|metres?|["%])(?![a-z])|[a-z]{1,2}\b|/)`;

/** For folded text. The first group is the count. */
const PACK_FORMS = [
  `(?<![a-z])${PACK}s?(?: (?:of|de|da|van|mit|a) |/)${COUNT}(?:${NO_MEASURE}|(?= ?${PIECES}))`,
  `(?<![a-z])${COUNT}(?:er)?(?:[ -]?| per | ?/ ?)(?:pack|pk|box)(?![a-z]| (?:of|section|spanner|file))`,
  // A "42 piece socket set" is one set.
  `(?<![a-z])${COUNT} ?${PIECES}(?![a-z]|.*\\b(?:set|kit|suite|puzzle|jigsaw)\\b)(?<!piece|unit)`,
  `(?<![a-z])${COUNT} ?[x×] ?[\\d.,]{1,5} ?(?:ml|cl|l|g|kg)(?![a-z])`,
  `(?<![a-z])pk ?${COUNT}(?![a-z-])`,
].map((source) => new RegExp(source));

const PER_COUNT = new RegExp(
  `^[ (]{0,2}(?:per|/|for|pro|je) ?${COUNT}(?: ?${PIECES}\\b|(?! ?[a-z+%-])|(?= (?:ex|inc)))`,
);
export const BARE_COUNT = new RegExp(`^${COUNT}(?: ?${PIECES}\\.?)?$`);

function countIn(pattern: RegExp, text: string): Quote<number> | undefined {
  const match = pattern.exec(text);
  return match ? { value: Number(match[1].replace(/\D/g, "")), text: match[0].trim() } : undefined;
}

/** "Pack of 100", "10-pack" or "50 pcs", in a name. */
export function readPackSize(text: string): Quote<number> | undefined {
  const words = /\d/.test(text) ? folded(text.slice(0, 300)) : "";
  return PACK_FORMS.values().map((form) => countIn(form, words)).find((count) => count && count.value > 1);
}

/** "£6.00 per 100" and "Box of 50: £9". "Each, in a pack of 10" prices one piece. */
export function packBeside(label: string, sequel: string): Quote<number> | undefined {
  if (/\b(?:each|ea)\b|in stock|available|left|min|\bor\b|\bbuy\b/.test(`${label} ${sequel}`)) return undefined;
  const counted = countIn(PER_COUNT, sequel) ?? countIn(PER_COUNT, label.replace(/^price/, ""));
  return counted && counted.value > 1 ? counted : readPackSize(sequel) ?? readPackSize(label);
}
