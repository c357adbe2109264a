import { longPattern } from "../../../core/long-pattern.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { folded } from "../../../parse/values/text.ts";
import type { Product } from "../fields.ts";
import { AT_MOST, DELIVERY, NEXT_DAY, NOT_DELIVERY, SAME_DAY, TIME_UNITS, WORKING } from "../vocabulary/stock.ts";
import type { ProductDraft } from "../weights.ts";
import { availabilityIn } from "./stock.ts";

const MAX_SENTENCE = 140;
const UNITS = TIME_UNITS.map(([source]) => `(${source})`).join("|");
const SPAN = new RegExp(
  `(\\d(?<![\\d.,:/].)\\d{0,2})(?: ?(?:[-–—~〜～/]|to|bis|a|et|y|e|tot|do|до) ?(\\d{1,3}))?` +
    `[ -]?(?:(?:${WORKING}) )?(?:${UNITS})(?![a-zа-я\\d])`,
);
const EVERY_SPAN = new RegExp(SPAN, "g");
/** "Order within 2 hours" and "before 14h" are deadlines, and "3月5日" is a date. */
const NOT_A_WAIT = longPattern()`
  (?:order(?:ed)? (?:with)?in(?: the next)?|before|avant|antes de las|bestell\w{0,4} (?:sie )?innerhalb(?: von)?
  |月) ?$`;

/** Reads words that are known to be about delivery. Days are as the shop counts them, working or not. */
export function deliveryIn(text: string): Product["delivery"] {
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

function mentionsTime(line: Line): boolean {
  if (line.text.length > MAX_SENTENCE) return SPAN.test(line.text);
  const words = folded(line.text);
  return SPAN.test(words) || NEXT_DAY.test(words) || SAME_DAY.test(words);
}

/** Reads the estimates near the product. One below the name beats a banner above it. */
export function offerDelivery(draft: ProductDraft, region: ItemRegion): void {
  let estimates = 0;
  for (const [index, line] of region.lines.entries()) {
    if (region.distanceOf(line) === 0 || !mentionsTime(line)) continue;
    const above = region.lines[index - 1];
    const label = above && above.text.length <= 30 ? folded(above.text) : "";
    const isLabelled = DELIVERY.test(label);
    if (isLabelled && NOT_DELIVERY.test(label) && !/[&+]| (?:and|und|et|y|e) /.test(label)) continue;
    for (const sentence of line.text.split(/(?<=[a-zа-я]{3}[.!]) (?=[A-ZА-Я])| [|•·] /)) {
      const said = folded(sentence);
      const isAbout = isLabelled || DELIVERY.test(said) || availabilityIn(said) === "BackOrder";
      if (!isAbout || sentence.length > MAX_SENTENCE || NOT_DELIVERY.test(said)) continue;
      const kind = SPAN.test(said) ? "a time for delivery" : "a day for delivery";
      const [delivery, cue] = [
        deliveryIn(sentence),
        region.distanceOf(line) < 0 ? "a banner about delivery" : kind,
      ] as const;
      if (delivery) draft.offer({ delivery }, { ...line, text: sentence }, cue, ["after other estimates", estimates++]);
    }
    if (estimates >= 3) break;
  }
}
