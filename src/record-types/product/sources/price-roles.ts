/** Works out what each amount near a product is, from how it stands to the others. */
import type { Element } from "domhandler";
import { type Cues, weigh } from "../../../extract/candidates.ts";
import type { Line } from "../../../parse/html/lines.ts";
import type { FoundPrice } from "../../../parse/values/money.ts";
import { folded } from "../../../parse/values/text.ts";
import * as words from "../vocabulary/prices.ts";
import { type Cue, WEIGHTS } from "../weights.ts";
import { readPackSize } from "./pack-size.ts";

export interface Shown extends FoundPrice {
  line: Line;
  element: Element;
  /**
   * `former` is a was-price. `side` is a price for members, for one piece of a pack or for a unit of measure. `other`
   * is a saving, a delivery charge, an instalment or the like.
   */
  role: "price" | "former" | "side" | "other";
  cues: Cues<Cue>;
  /** The folded words before and after it. `context` adds a caption below. */
  label: string;
  sequel: string;
  context: string;
  /** The classes around it. */
  names: string;
  /** The lowest of a range. */
  isFrom: boolean;
  includesTax?: boolean;
  /** The amount with the words that speak of its tax. */
  quote: string;
}

/** Of two prices side by side, one that weighs this much less is a remark, and no reduction. */
const MUCH_LIGHTER = 0.1;
const NEAR_LINES = 3;
/** A piece's price is rounded to the penny. */
const HALF_PENNY = 0.0051;

export const weightOf = ({ cues }: Shown): number => weigh(WEIGHTS, cues);
const valueOf = ({ amount }: Shown): number => Number(amount);
const pricesAmong = (shown: Shown[]): Shown[] => shown.filter(({ role }) => role === "price");

export function isNear(a: Shown, b: Shown): boolean {
  return Math.abs(a.line.index - b.line.index) <= NEAR_LINES;
}

/** Leaves the role `price` to the amounts that any visitor could pay for the item. */
export function settleRoles(shown: Shown[], name: string): void {
  // A membership or a subscription may be what is on sale.
  if (!words.FOR_SOME_BUYERS.test(name)) markPricesForSome(shown);
  markPartPrices(shown, name);
  markBasePrices(shown);
  markSavings(shown);
  markReductions(shown);
}

/** Words between two amounts could belong to either, but a members' price is the lower. */
function markPricesForSome(shown: Shown[]): void {
  const isForSome = (text: string): boolean => words.FOR_SOME_BUYERS.test(text);
  for (const price of pricesAmong(shown).filter(({ context, names }) => isForSome(`${context} | ${names}`))) {
    const near = shown.filter((other) => other !== price && isNear(other, price) && other.role !== "other");
    const isWithTax = ({ includesTax }: Shown): boolean => includesTax === true && price.includesTax !== true;
    // A class that both have is their wrapper's.
    const dearer = near.filter((other) =>
      valueOf(other) > valueOf(price) && !isWithTax(other) && (isForSome(price.context) || !isForSome(other.names))
    ).sort((a, b) => valueOf(a) - valueOf(b));
    const isOpenToAll = dearer.some(({ role }) => role === "price");
    if (!isOpenToAll) {
      // After a was-price, "£8. Members earn points" is an ordinary reduction.
      const isNamed = isForSome(`${price.label} | ${price.sequel.split(/[.|!]/, 1)[0]}`);
      const isAlone = near.length === 0 && isForSome(price.label) && /price|pay|only/.test(price.label);
      const isUndercut = pricesAmong(near).some((other) => valueOf(other) < valueOf(price));
      if (isUndercut || !(isAlone || isNamed && dearer.length > 0)) continue;
      // What is struck out for members is what the others pay.
      if (dearer.length > 0) dearer[0].role = "price";
    }
    price.role = "side";
  }
}

/** "£12.00 (£1.20 each)" and "£8.00, £40.00 per litre". On its own, such an amount is the price. */
function markPartPrices(shown: Shown[], name: string): void {
  const isMeasured = ({ sequel }: Shown): boolean => words.PER_MEASURE.test(sequel);
  const isForPiece = ({ label, sequel }: Shown): boolean =>
    words.PER_PIECE.test(sequel) || words.PIECE_LABEL.test(label);
  for (const part of pricesAmong(shown).filter((price) => isMeasured(price) || isForPiece(price))) {
    const isPart = pricesAmong(shown).some((whole) => {
      if (whole === part || !isNear(whole, part) || isMeasured(whole)) return false;
      if (isMeasured(part)) return true;
      const pieces = Math.round(valueOf(whole) / valueOf(part));
      if (pieces < 2 || Math.abs(valueOf(whole) / pieces - valueOf(part)) > HALF_PENNY) return false;
      // "£1.20 each, or £12 for a box" sells single pieces, unless the product is the box.
      const isPack = [name, part.context, whole.label, whole.sequel].some((text) =>
        readPackSize(text)?.value === pieces
      );
      return shown.indexOf(whole) < shown.indexOf(part) ||
        isPack && (part.line !== whole.line || !/\bor\b/.test(part.sequel));
    });
    if (isPart) part.role = "side";
  }
}

/** A base price is the price, until one that is worked out from it stands beside it. */
function markBasePrices(shown: Shown[]): void {
  const { base = [], other = [] } = Object.groupBy(
    pricesAmong(shown).filter(({ names }) => words.PRICE_CLASS.test(names)),
    ({ names }) => words.BASE_CLASS.test(names) ? "base" : "other",
  );
  for (const price of base) if (other.some((final) => isNear(final, price))) price.role = "former";
}

/** Where two amounts add up to the was-price, the smaller is what is saved, whatever it is called. */
function markSavings(shown: Shown[]): void {
  for (const former of shown.filter(({ role }) => role !== "other")) {
    // Three sizes at £5, £10 and £15 add up too.
    const follows = ({ line, start }: Shown): boolean => line === former.line && start > former.start;
    const near = pricesAmong(shown).filter((price) =>
      former.role === "former" ? isNear(price, former) : follows(price)
    );
    for (const saving of near) {
      const isRest = (price: Shown): boolean =>
        valueOf(price) > valueOf(saving) && Math.abs(valueOf(price) + valueOf(saving) - valueOf(former)) < HALF_PENNY;
      if (near.some(isRest)) saving.role = "other";
    }
  }
}

/** Of two prices side by side the higher is a was-price, struck out by a style sheet, unless something explains it. */
function markReductions(shown: Shown[]): void {
  const prices = pricesAmong(shown);
  for (const [index, first] of prices.entries()) {
    const second = prices[index + 1];
    if (!second || second.line.index - first.line.index > 1 || first.currency !== second.currency) continue;
    const ratio = valueOf(second) / valueOf(first);
    const isExplained = first.includesTax !== second.includesTax || weightOf(second) < weightOf(first) - MUCH_LIGHTER;
    if (isExplained || ratio === 1 || ratio < 0.2 || ratio > 5) continue;
    // "£120, £90, now £108" are three steps of one price.
    const isNewest = words.NEW_PRICE.test(second.label) && !words.NEW_PRICE.test(first.label) &&
      shown.slice(0, shown.indexOf(second)).some((other) => isNear(other, second) && valueOf(other) > valueOf(second));
    if (isNewest) first.role = "former";
    else if (ratio > 1) second.role = "former";
    else if (index === 0 || words.USUAL_PRICE.test(folded(first.line.text))) first.role = "former";
  }
}
