// Price lists, tables and cards: which name each price belongs to, and what tells services of one name apart.
import { closest, rankOf } from "../../../parse/html/elements.ts";
import type { Line } from "../../../parse/html/lines.ts";
import type { Locale } from "../../../parse/values/currencies.ts";
import type { Quote } from "../../../parse/values/phrases.ts";
import { serviceKey } from "../identities-v1.ts";
import { type Cell, cellOf } from "../region.ts";
import { findStatedPrices, type PriceTerms, type StatedPrice, termsAtStart, termsIn, termsText } from "./prices.ts";
import { cleanServiceName, namesAmong } from "./vocabulary.ts";

export interface Service extends PriceTerms {
  name: string;
  group?: string;
}

/** The same for a service at any price. */
export function serviceSlot({ name, group }: Service): string {
  return group ? `${serviceKey(name)}: ${serviceKey(group)}` : serviceKey(name);
}

/** One price, before it is compared with the others on its page. */
interface Entry {
  words: string;
  terms: PriceTerms;
  /** A measure that `per` cannot hold. It joins the name, since the price would mislead without it. */
  unit?: string;
  /** The heading of its column, or its own label among several on a line. */
  column?: string;
  /** The cell between its name and its price. */
  note?: string;
  line: Line;
  label: Line;
}

const MAX_LINE = 160;
const MAX_ENTRIES = 200;
const MAX_GROUP = 40;
/** A price list has at least two entries, no further apart than this many lines. */
const LINES_APART = 12;
const DURATION = /^\d{1,3} ?(?:h|hrs?|hours?|mins?|minutes)\b.{0,12}$/i;
const PRICE = /\p{Sc} ?\d|\d ?\p{Sc}/u;
const OTHER_UNIT = /^ ?(?:per |\/ ?)(\p{L}[\p{L}\d². ]{0,14}?)(?= ?(?:$|[,(+*/]|\b(?:plus|inc|ex|per |an? )))/iu;
const NO_GROUP = /\b(?:our |standard )?(?:prices?|costs?|fees?|rates?|charges?|amount)\b|\p{Sc}|[()*:]/giu;

/** The entries of price lists, tables and menus: a name, then its price on the same line or soon after. */
export function findPricedLines(lines: readonly Line[], locale: Locale): (Quote<Service> & { line: Line })[] {
  const all = lines.values().filter(({ text }) => text.length <= MAX_LINE && /\d/.test(text))
    .flatMap((line) => entriesOn(lines, line, locale)).take(MAX_ENTRIES).toArray();
  const names = namesAmong(all.map(({ words }) => words));
  const named = all.flatMap((entry, at) => names[at] && !DURATION.test(names[at]) ? { ...entry, name: names[at] } : []);
  const entries = named.filter(({ line }, at) =>
    [named[at - 1], named[at + 1]].some((other) => other && Math.abs(other.line.index - line.index) <= LINES_APART)
  );
  if (entries.length === 0) return [];
  const footnote = lines.find(({ text }) => /\b(?:prices|fees|rates)\b.{0,40}\b(?:vat|tax|gst)/i.test(text));
  const { priceIncludesTax } = termsIn(footnote?.text.slice(0, 300) ?? "").terms;
  const sections = sectionsOf(lines, entries);
  return entries.map((entry) => {
    const { name, unit, terms, column, line, label } = entry;
    const group = [sections.get(entry), column].filter(Boolean).join(", ");
    const tax = priceIncludesTax !== undefined && { priceIncludesTax };
    const value = { name: unit ? `${name} (per ${unit})` : name, ...group && { group }, ...tax, ...terms };
    return { value, line, text: label === line ? line.text : `${label.text} ${line.text}` };
  });
}

function entriesOn(lines: readonly Line[], line: Line, locale: Locale): Entry[] {
  // A card may set "From" and "per month" on lines of their own.
  const [above, below = ""] = [lines[line.index - 1]?.text, lines[line.index + 1]?.text.slice(0, MAX_LINE)];
  const isQualified = below.length < 30 && termsAtStart(below).length === below.length;
  const text = [/^from:?$/i.test(above ?? "") && above, line.unstruck, isQualified && below].filter(Boolean).join(" ")
    .replace(/\(?\bwas:? \S+\)?,? ?|\bnow\b:? ?(?=\S?\d)/gi, "");
  const prices = findStatedPrices(text, locale).filter((price) => isCharge(text, price));
  if (prices.length === 0) return [];
  const labels = prices.map(({ start }, at) =>
    text.slice(prices[at - 1]?.end ?? 0, start).replace(/^[^\p{L}\d]+|[^\p{L}\d]+$/gu, "")
  );
  const units = prices.map(({ end }) => OTHER_UNIT.exec(text.slice(end)));
  const trailing = /^[ :–—-]+(\p{Lu}.*)/u.exec(text.slice(prices[0].end))?.[1];
  const inline = /\p{L}/u.test(labels[0]) && !DURATION.test(labels[0])
    ? text.slice(0, prices[0].start)
    : trailing && cleanServiceName(trailing);
  const cell = cellOf(line);
  const place = inline ? { label: line } : cell && placeInTable(lines, line, cell) || placeBelowLabel(lines, line);
  if (!place) return [];
  const words = inline || place.label.text;
  // "Massage: 30 mins £25 / 60 mins £40" is one service, and "Cut £20, Colour £40" is two.
  const [, stem, variant] = /^(.+?)(?:: | [-–—] | (?=\d+ ?(?:min|h)))(.+)/.exec(labels[0]) ?? [];
  // "£20 / £30" does not say what each is for.
  if (/^ ?\/ ?$/.test(text.slice(prices[0].end, prices[1]?.start))) prices[0].terms.priceIsFrom = true;
  const areVariants = prices.length > 1 && labels.slice(1).every(Boolean) && (!inline || !!stem);
  return prices.flatMap(({ terms, end }, at) => {
    const further = termsAtStart(text.slice(end + (units[at]?.[0].length ?? 0))).terms;
    const entry = { ...place, words, line, unit: units[at]?.[1], terms: { ...place.terms, ...further, ...terms } };
    if (!areVariants) return at === 0 ? entry : /^\p{Lu}/u.test(labels[at]) ? { ...entry, words: labels[at] } : [];
    return { ...entry, words: inline ? stem : words, column: at === 0 && inline ? variant : labels[at] };
  }).map((entry) => DURATION.test(labels[0]) && !entry.column ? { ...entry, note: labels[0] } : entry);
}

/** A saving is not what the service costs, and nor is a supplement: "Toner +£15", "£5 extra". */
function isCharge(text: string, { terms, start, end }: StatedPrice): boolean {
  return Number(terms.price) > 0 && !/^ ?(?:off|m\b|million|deposit|(?:extra|supplement)\W*$)/i.test(text.slice(end)) &&
    !/\b(?:up to|save|over|under|worth|add|an extra|an additional) $|(?<!\d)\+ ?$/i.test(text.slice(0, start));
}

type Place = Pick<Entry, "label"> & Partial<Entry>;

/** The row's first cell names it. Where the table has several columns of prices, their headings tell them apart. */
function placeInTable(lines: readonly Line[], line: Line, { row, column, fromEnd, table }: Cell): Place | undefined {
  const cells = lines.slice(Math.max(0, line.index - 4 * MAX_ENTRIES), line.index + 2 * LINES_APART)
    .flatMap((line) => cellOf(line)?.table === table ? { ...cellOf(line)!, line } : []);
  const rows = [...Map.groupBy(cells, (cell) => cell.row).values()];
  const isPriced = ({ line }: { line: Line }): boolean => PRICE.test(line.text);
  const left = cells.filter((cell) => cell.row === row && cell.column < column && !isPriced(cell));
  // A table may have two lists side by side.
  const own = left.find((cell) => cell.column === column - 1 && column % 2 === 1 && column > left.length);
  const label = own && cleanServiceName(own.line.text) ? own : left[0];
  if (!label) return undefined;
  const header = rows.findLast((some) =>
    some[0].line.index < label.line.index && !some.some(isPriced) && some.some((cell) => cell.fromEnd === fromEnd) &&
    (some === rows[0] || some.every((cell) => cell.isHeading))
  );
  const heading = header?.filter((cell) => cell.fromEnd === fromEnd).map(({ line }) => line.text).join(" ") ?? "";
  const { terms, rest } = termsIn(heading.slice(0, MAX_LINE));
  const hasColumns = new Set(cells.filter(isPriced).map((cell) => cell.column)).size > 1;
  const words = rest.replace(NO_GROUP, "").replace(/^[\s/-]+|[\s/-]+$/g, "");
  const group = words || (terms.per && heading);
  const note = left.find((cell) => cell.column > label.column)?.line.text;
  return { label: label.line, terms, note, column: hasColumns ? group : undefined };
}

/** A card's heading, or else the nearest line above that is neither a duration nor a description. */
function placeBelowLabel(lines: readonly Line[], price: Line): Place | undefined {
  // Prices for several lengths of time share their label.
  const isTimed = ({ text }: Line): boolean => PRICE.test(text) && DURATION.test(text.split(PRICE)[0].trim());
  const near = lines.slice(Math.max(0, price.index - 5), price.index).filter((line) =>
    !(isTimed(price) && isTimed(line))
  );
  const above = near.slice(near.findLastIndex(({ text }) => PRICE.test(text)) + 1);
  const names = above.filter(({ text }) =>
    !DURATION.test(text) && !/\d.* pounds$/.test(text) && cleanServiceName(text)
  );
  const next = lines.slice(price.index + 1, price.index + 5).find((line) => isHeading(line) || PRICE.test(line.text));
  // A heading over several prices is their section's.
  const heading = next && !isHeading(next) ? undefined : names.findLast(isHeading);
  const label = heading ?? names.at(-1);
  return label && { label, note: above.find(({ text }) => DURATION.test(text))?.text };
}

/** Site builders often give a heading as a bold line, a caption or a row of one cell. */
function isHeading(line: Line): boolean {
  const { element, runs, text } = line;
  const isBold = runs.every((run) => closest(run.element, ({ name }) => name === "b" || name === "strong", 2));
  return text.length <= MAX_GROUP && !PRICE.test(text) &&
    (cellOf(line)?.isAlone ?? (rankOf(element) > 0 || isBold || /^(?:caption|summary|legend)$/.test(element.name)));
}

/** For entries of one name and several prices: the nearest heading, or cell, that differs between them. */
function sectionsOf(lines: readonly Line[], entries: (Entry & { name: string })[]): Map<Entry, string> {
  const labels = new Set(entries.map(({ label }) => label));
  const headings = lines.slice(0, entries.at(-1)!.line.index).filter((line) => !labels.has(line) && isHeading(line));
  const sections = new Map<Entry, string>();
  const namesakes = Map.groupBy(entries, ({ name, column, unit }) => [serviceKey(name), column, unit].join());
  for (const same of namesakes.values()) {
    if (new Set(same.map(({ terms }) => termsText(terms))).size < 2) continue;
    const paths = same.map(({ label, note }) => [note?.slice(0, MAX_GROUP), ...headingsOver(headings, label)]);
    const levels = paths[0].map((_, level) => paths.map((path) => path[level]));
    const telling = levels.filter((level) => new Set(level).size > 1);
    const enough = telling.find((level) => new Set(level).size === same.length);
    same.forEach((entry, at) => {
      sections.set(entry, (enough ? [enough] : telling.toReversed()).flatMap((level) => level[at] ?? []).join(", "));
    });
  }
  return sections;
}

/** Innermost first. */
function headingsOver(headings: Line[], line: Line): string[] {
  let limit = rankOf(line.element) || Infinity;
  return headings.filter(({ index }) => index < line.index).reverse().flatMap(({ element, text }) => {
    const rank = rankOf(element) || 7;
    if (rank >= limit) return [];
    limit = rank;
    return text.replace(/:$/, "");
  });
}
