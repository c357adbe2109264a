/** Reads stock and delivery from a few words, wherever they came from. */
import { longPattern } from "../../core/long-pattern.ts";
import { folded } from "../../parse/values/text.ts";
import type { Availability } from "./vocabulary/schema.ts";
import { AT_MOST, NEXT_DAY, SAME_DAY, STOCK_STATES, TIME_UNITS, WORKING } from "./vocabulary/stock.ts";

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
