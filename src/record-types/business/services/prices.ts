// A price as a business writes it: "from £45 a month", "£15 - £25", "£60/hr + VAT".
import type { Money } from "../../../core/records.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { findPrices, type FoundPrice, priceText, readPrice } from "../../../parse/values/money.ts";
import { anyOf } from "../../../parse/values/phrases.ts";

const PERIODS = {
  hour: "(?:per|an?|each|/) ?(?:hour|hr|h), p[/.]?h, hourly",
  day: "(?:per|a|each|/) ?(?:day|night), daily, day rate, nightly",
  week: "(?:per|a|each|every|/) ?(?:week|wk), p[/.]?w, weekly",
  month: "(?:per|a|each|every|/) ?(?:calendar )?(?:month|mth|mo), p[/.]?c?m, monthly",
  year:
    "(?<!(?:half|twice|times|bi|semi)[ -])(?:(?:per|a|each|every|/) ?(?:year|yr|annum)|p[/.]?a|yearly|annual(?:ly)?)",
  person: "(?:per|a|/) ?(?:person|head|guest), p[/.]?p",
};
type Per = keyof typeof PERIODS;

export interface PriceTerms {
  price?: Money;
  currency?: string;
  priceIsFrom?: true;
  priceMax?: Money;
  per?: Per;
  priceIncludesTax?: boolean;
}

/** A price with the words around it that qualify it, and where those start and end. */
export interface StatedPrice {
  terms: PriceTerms;
  start: number;
  end: number;
}

const TAX = "(?:v\\.?a\\.?t|gst|(?:sales )?tax(?:es)?)";
const RATE = "(?: ?(?:@|at)? ?\\d\\d?(?:\\.\\d)?%)?";
const EXCLUDING = "(?:\\+|plus|ex|excl?|exclud\\w+|exclusive of|before|subject to|(?:do |does )?not includ\\w+)";
const WITHOUT_TAX = anyOf(`${EXCLUDING}\\.?${RATE} ?${TAX}${RATE}, ${TAX} (?:extra|excluded|not included)`);
const WITH_TAX = anyOf(`(?:inc|incl|includ\\w+|inclusive of)\\.?${RATE} ?${TAX}${RATE}, ${TAX} (?:inc|incl|inclu\\w+)`);
const FROM = "(?:(?:prices? )?start(?:s|ing)? (?:from|at)|(?:prices? )?from|fr\\.|as little as|ab|à partir de|desde)";

/** In the order in which they are tried, since "+ VAT" is no "£45+". */
const QUALIFIERS: [PriceTerms, string][] = [
  [{ priceIncludesTax: false }, WITHOUT_TAX],
  [{ priceIncludesTax: true }, WITH_TAX],
  ...Object.entries(PERIODS).map(([per, words]): [PriceTerms, string] => [{ per: per as Per }, anyOf(words)]),
  [{ priceIsFrom: true }, "\\+(?= ?$| ?[^\\s\\p{L}\\p{Sc}\\d]| per | an? )|upwards|onwards|(?:and|&) (?:up|over)"],
  [{}, "each|(?:per|a|/) ?(?:session|visit|treatment|appointment|lesson|class)"],
];
const FOLLOWING = QUALIFIERS.map(([terms, words]) =>
  [terms, new RegExp(`^[ ,*]{0,2}\\(?(?:${words})(?!\\p{L})\\.?\\)?`, "iu")] as const
);
const ANYWHERE = [...QUALIFIERS.slice(0, -2), [{ priceIsFrom: true }, FROM] as const].map(([terms, words]) =>
  [terms, new RegExp(`(?<!\\p{L})(?:${words})(?!\\p{L})`, "iu")] as const
);
const LEAD_IN = new RegExp(
  `(?<!\\p{L})(?:(${FROM}):? ?)?(?:(?:between|(?:is |are )?(?:charged )?at|only|just|price|cost):? ?)?$`,
  "iu",
);
const UNTIL = /^ ?(?:[-–—]|(?:up )?to|and) ?/i;
const BARE_MAXIMUM = /^\d[\d,]{0,8}(?:\.\d\d)?(?![\d%]| ?(?:min|h(?:ou)?r|sessions|lessons|people|x\b))/i;
const BARE_MINIMUM = /(?<![\w.,])(\d[\d.,]{0,8}) ?[-–—] ?$/;

export function findStatedPrices(text: string, locale: Locale): StatedPrice[] {
  const stated: StatedPrice[] = [];
  const prices = findPrices(text, locale);
  for (const [index, price] of prices.entries()) {
    const after = stated.at(-1)?.end ?? 0;
    if (price.start < after) continue;
    const range = rangeAt(text, price, prices[index + 1], locale);
    const lead = LEAD_IN.exec(text.slice(after, range.start));
    const { terms, length } = termsAtStart(text.slice(range.end));
    const from = lead?.[1] && !range.terms.priceMax ? { priceIsFrom: true } as const : undefined;
    const start = lead ? after + lead.index : range.start;
    stated.push({ terms: { ...range.terms, ...from, ...terms }, start, end: range.end + length });
  }
  return stated;
}

/** Either end of a range may go without its sign: "£15-25", "15-25 €". */
function rangeAt(text: string, first: FoundPrice, next: FoundPrice | undefined, locale: Locale): StatedPrice {
  const { amount, currency, start, end } = first;
  const alone = { terms: { price: amount, ...currency && { currency } }, start, end };
  const range = (low = "", high = "", from: number, to: number): StatedPrice => {
    const [price, priceMax] = [low, high].map((words) => readPrice(words, locale)?.amount);
    const isRange = Number(price) < Number(priceMax);
    return isRange ? { terms: { ...alone.terms, price, priceMax }, start: from, end: to } : alone;
  };
  const low = /^\d/.test(first.text) && BARE_MINIMUM.exec(text.slice(0, start));
  if (low) return range(low[1], first.text, low.index, end);
  const at = end + (UNTIL.exec(text.slice(end))?.[0].length ?? NaN);
  const bare = at ? BARE_MAXIMUM.exec(text.slice(at))?.[0] : undefined;
  const high = next?.start === at ? next.text : bare;
  return high ? range(first.text, high, start, at + high.length) : alone;
}

/** The qualifiers that a text starts with, and how much of it they take. */
export function termsAtStart(text: string): { terms: PriceTerms; length: number } {
  const terms: PriceTerms = {};
  for (let length = 0;;) {
    const rest = text.slice(length);
    const [found, pattern] = FOLLOWING.find(([, pattern]) => pattern.test(rest)) ?? [];
    // "Per person per night" is more than one `per` can hold.
    if (!pattern || found?.per && terms.per) return { terms, length };
    Object.assign(terms, found);
    length += pattern.exec(rest)![0].length;
  }
}

/** What a column's heading or a footnote says of its prices, and its other words. */
export function termsIn(text: string): { terms: PriceTerms; rest: string } {
  const terms: PriceTerms = {};
  for (const [found, pattern] of ANYWHERE) {
    if (pattern.test(text)) Object.assign(terms, found);
    text = text.replace(pattern, "");
  }
  return { terms, rest: text };
}

/** In the words that `findStatedPrices` reads back. */
export function termsText({ price, currency, priceIsFrom, priceMax, per, priceIncludesTax }: PriceTerms): string {
  const amounts = [price, priceMax].flatMap((price) => priceText({ price, currency }) ?? []).join(" to ");
  const tax = priceIncludesTax !== undefined && (priceIncludesTax ? "including VAT" : "plus VAT");
  return [priceIsFrom && "from", amounts, per && `per ${per}`, tax].filter(Boolean).join(" ");
}
