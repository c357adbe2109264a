// What CSV files and workbooks share: headings under a title, perhaps in two rows, and rows that are only filler.
import { UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import { FEED_LIMITS, type FeedRow, FeedTooLarge } from "./feed.ts";

/** The headings are looked for in this many rows. */
export const TOP_ROWS = 50;

export interface TableOptions {
  isHeading(cell: string): boolean;
  /** Headings that would do, for the message when there are none. The table needs as many: id and price by default. */
  examples?: readonly string[];
}

export interface Header {
  headings: string[];
  /** The lines above them. */
  title: string[];
  /** How many rows come before the first item. */
  height: number;
  /** How many different headings are known. */
  known: number;
}

const EXAMPLES = ["id", "price"];

/** The row, or pair of rows, that has the most headings that we know. */
export function headerIn(
  top: readonly string[][],
  { isHeading, examples = EXAMPLES }: TableOptions,
): Header | undefined {
  const rows = top.map((row) => row.map((cell) => cell.replace(/\s+/g, " ").trim()));
  const header = (headings: string[], height: number, depth: number): Header => {
    const title = rows.slice(0, height - depth).map((row) => row.filter(Boolean).join(" "));
    return { headings, title, height, known: new Set(headings.filter(isHeading)).size };
  };
  let best: Header | undefined;
  rows.forEach((row, index) => {
    const alone = header(row, index + 1, 1);
    const above = rows[index - 1] ?? [];
    // A title has only its first cell.
    const canPair = above.slice(1).some(Boolean) && row.some(Boolean);
    const paired = canPair ? header(merged(above, row, isHeading), index + 1, 2) : undefined;
    // As `(ex VAT)` under `Price` does.
    const qualifies = best?.height === index && row.every((cell, at) => !cell || isHeading(paired?.headings[at] ?? ""));
    if (paired && paired.known >= alone.known && paired.known + Number(qualifies) > (best?.known ?? 0)) best = paired;
    else if (alone.known > (best?.known ?? 0)) best = alone;
  });
  return best && best.known >= examples.length ? best : undefined;
}

/** A merged heading is in the first of its cells, so `Price` above `1+` and `10+` gives `Price 1+` and `Price 10+`. */
function merged(above: string[], below: string[], isHeading: TableOptions["isHeading"]): string[] {
  let group = "";
  return Array.from({ length: Math.max(above.length, below.length) }, (_, column) => {
    const own = below[column];
    if (above[column] || !own) group = above[column] ?? "";
    if (!own || !group || own === group) return own || group;
    const isRepeated = below.indexOf(own) !== below.lastIndexOf(own);
    return isRepeated || isHeading(`${group} ${own}`) ? `${group} ${own}` : own;
  });
}

export function noHeadings({ examples = EXAMPLES }: TableOptions, where: string): UsageError {
  return new UsageError(
    `No row near the top of ${where} has headings that we know. ` +
      `A table needs at least ${count(examples.length, "heading")}, such as ${examples.join(" and ")}.`,
  );
}

/** Undefined for a row above the items, a blank one, a ruled line, or the headings again. */
export function tableRow({ headings, height }: Header, number: number, values: string[]): FeedRow | undefined {
  if (number > 2 * FEED_LIMITS.rows) throw new FeedTooLarge(`The feed has over ${count(number - 1, "line")}.`);
  const isFiller = number <= height || values.every((value) => /^[\s=_-]*$/.test(value)) ||
    headings.every((heading, column) => heading === (values[column] ?? "").trim());
  return isFiller ? undefined : { number, names: headings, values };
}
