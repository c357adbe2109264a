import type { Money } from "../../../core/records.ts";
import { closest } from "../../../parse/html/elements.ts";
import type { Line } from "../../../parse/html/lines.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import { findPrices, type FoundPrice } from "../../../parse/values/money.ts";
import { cleanServiceName } from "./vocabulary.ts";

export interface Service {
  name: string;
  price?: Money;
  currency?: string;
}

export interface PricedLine {
  service: Service;
  line: Line;
  text: string;
}

const MAX_LINE = 160;
const MAX_ENTRIES = 200;
/** A price list has at least two entries, no further apart than this many lines. */
const LINES_APART = 12;
const LEAD_IN = /\b(?:prices? )?(?:start(?:s|ing)? )?(?:from|at|only|just|price|cost)\W{0,3}$/i;
const DURATION = /^\d{1,3} ?(?:h|hrs?|hours?|mins?|minutes)\b.{0,12}$/i;

/** Reads "Dry cut … from £18". */
export function readService(text: string, locale: Locale): Service | undefined {
  const [price] = findPrices(text, locale);
  return price && pricedService(wordsBefore(text, price).split(/ [-–—] |: /)[0], price);
}

/** The entries of price lists, tables and menus: a name, then its price on the same line or soon after. */
export function findPricedLines(lines: readonly Line[], locale: Locale): PricedLine[] {
  const entries = lines.values().filter(({ text }) => text.length <= MAX_LINE && /\d/.test(text)).flatMap((line) => {
    const [price] = findPrices(line.unstruck, locale);
    if (!price || Number(price.amount) === 0 || /^ ?(?:off|m\b|million)/i.test(line.unstruck.slice(price.end))) {
      return [];
    }
    const standsAlone = !/\p{L}/u.test(wordsBefore(line.unstruck, price));
    const label = standsAlone ? labelAbove(lines, line) : undefined;
    const service = label ? pricedService(label.text, price) : readService(line.unstruck, locale);
    return service ? [{ service, line, text: label ? `${label.text} ${line.text}` : line.text }] : [];
  }).take(MAX_ENTRIES).toArray();
  return entries.filter(({ line }, at) =>
    [entries[at - 1], entries[at + 1]].some((other) => other && Math.abs(other.line.index - line.index) <= LINES_APART)
  );
}

function wordsBefore(text: string, price: FoundPrice): string {
  return text.slice(0, price.start).replace(LEAD_IN, "");
}

/** A row's first cell, or a card's heading, or the nearest line above that is neither a duration nor a description. */
function labelAbove(lines: readonly Line[], price: Line): Line | undefined {
  const near = lines.slice(Math.max(0, price.index - 4), price.index);
  const above = near.slice(near.findLastIndex(({ text }) => /\p{Sc} ?\d|\d ?\p{Sc}/u.test(text)) + 1);
  const rowOf = (line: Line): unknown => closest(line.element, ({ name }) => name === "tr", 3);
  const row = rowOf(price);
  return (row ? above.find((line) => rowOf(line) === row) : undefined) ??
    above.findLast(({ element }) => /^h[3-6]$/.test(element.name)) ??
    above.findLast(({ text }) => !DURATION.test(text) && cleanServiceName(text));
}

function pricedService(words: string, { amount, currency }: FoundPrice): Service | undefined {
  const name = cleanServiceName(words);
  return name && !DURATION.test(name) ? { name, price: amount, ...currency && { currency } } : undefined;
}
