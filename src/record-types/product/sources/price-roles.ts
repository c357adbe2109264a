/** Works out what each amount near a product is, from how it stands to the others. */
import type { Element } from "domhandler";
import { longPattern } from "../../../core/long-pattern.ts";
import { type Cues, weigh } from "../../../extract/candidates.ts";
import type { Line } from "../../../parse/html/lines.ts";
import type { FoundPrice } from "../../../parse/values/money.ts";
import { phrases } from "../../../parse/values/phrases.ts";
import { folded } from "../../../parse/values/text.ts";
import { agrees, ratesOf } from "../terms/arithmetic.ts";
import { readPackSize } from "../terms/words.ts";
import { type Cue, WEIGHTS } from "../weights.ts";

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
const HALF_PENNY = 0.0051;

/** "Regular price" is the price, unless a lower one stands beside it. */
const USUAL_PRICE = phrases(`regular~, reg, normal~, habituel, standard, de, обычная`);

/** Straight after a price for comparison, which is the item's price only where there is no other. */
export const PER_MEASURE = longPattern()`
  ^ ?(?:\/|per |pro |je |par |le |al |por |за ) ?(?:1|10|100)? ?(?:kg|kilo\w*|g|l|ml|lit\w+|oz|fl oz|ounce|lb
  |count|m|metre|meter|lfm|кг|л)(?![a-z])`;

/** Straight after, or before, the price of one piece. */
const PER_PIECE = /^ ?(?:\/ ?\p{L}|(?:each|ea|apiece|per|pro|je|par|l'unite|por|cada|cad)(?![a-z]))/u;
const PIECE_LABEL = phrases(`each, (unit|piece) price, (price|cost) per, per (unit|item|piece), works out at,
  equivalent to, stückpreis, prix unitaire, precio unitario`);

/** Beside a price that only some buyers get. */
const FOR_SOME_BUYERS = phrases(`(?<!non.?)members?(hip)?( price)?, club( card)? price, club card, loyalty, vip,
  rewards? price, (trade|account|staff|student|prime|nectar|app|card ?holders?) price,
  with (prime|code|coupon|voucher|(your |a )?card), subscri(be|ption|bers?), auto ship, auto delivery,
  (log|sign)(ged|ed)? in (price|to pay), mitglieder~, kundenkarte, adhérents?, membres?, socios?, soci, leden~, medlem~,
  по карте, 会員~, 会员~`);

/** Before the price that replaces those shown ahead of it. */
const NEW_PRICE = phrases("(sale|now|offer|special)( price)?[ :]{0,2}$");

export const PRICE_CLASS = /pric|preis|prix|prec[io]|prezz|prijs|pris|cena|fiyat|amount|cost/;
const BASE_CLASS = /base[-_]{0,2}price/;

export const weightOf = ({ cues }: Shown): number => weigh(WEIGHTS, cues);
export const isForSome = (text: string): boolean => FOR_SOME_BUYERS.test(text);
const valueOf = ({ amount }: Shown): number => Number(amount);
const pricesAmong = (shown: Shown[]): Shown[] => shown.filter(({ role }) => role === "price");

export function isNear(a: Shown, b: Shown): boolean {
  return Math.abs(a.line.index - b.line.index) <= NEAR_LINES;
}

/**
 * Leaves the role `price` to the amounts that any visitor could pay for the item. Each amount is judged against the
 * others as their own words describe them, and then those that are left are compared with their neighbours.
 */
export function settleRoles(shown: Shown[], name: string): Shown[] {
  // A membership or a subscription may be what is on sale.
  const forSome = isForSome(name) ? [] : pricesAmong(shown).filter((price) => isForSomeBuyers(price, shown));
  const forAll = forSome.map((price) => struckOutFor(price, shown));
  const roleOf = (amount: Shown): Shown["role"] => {
    if (forAll.includes(amount)) return "price";
    if (amount.role !== "price") return amount.role;
    if (forSome.includes(amount) || isPartPrice(amount, shown, name)) return "side";
    if (isBasePrice(amount, shown)) return "former";
    return isSaving(amount, shown) ? "other" : "price";
  };
  const judged = shown.map((amount) => ({ ...amount, role: roleOf(amount) }));
  const superseded = pricesAmong(judged).map((first, at, prices) => formerOf(first, prices[at + 1], judged));
  return judged.map((amount) => superseded.includes(amount) ? { ...amount, role: "former" } : amount);
}

function neighboursOf(amount: Shown, shown: Shown[]): Shown[] {
  return shown.filter((other) => other !== amount && isNear(other, amount) && other.role !== "other");
}

/** What others may pay in place of a members' price, the lowest first. */
function dearerThan(price: Shown, shown: Shown[]): Shown[] {
  const isWithTax = ({ includesTax }: Shown): boolean => includesTax === true && price.includesTax !== true;
  // A class that both have is their wrapper's.
  return neighboursOf(price, shown).filter((other) =>
    valueOf(other) > valueOf(price) && !isWithTax(other) && (isForSome(price.context) || !isForSome(other.names))
  ).sort((a, b) => valueOf(a) - valueOf(b));
}

/** Words between two amounts could belong to either, but a members' price is the lower. */
function isForSomeBuyers(price: Shown, shown: Shown[]): boolean {
  if (!isForSome(`${price.context} | ${price.names}`)) return false;
  const [near, dearer] = [neighboursOf(price, shown), dearerThan(price, shown)];
  if (pricesAmong(dearer).length > 0) return true;
  if (pricesAmong(near).some((other) => valueOf(other) < valueOf(price))) return false;
  if (near.length === 0) return isForSome(price.label) && /price|pay|only/.test(price.label);
  // After a was-price, "£8. Members earn points" is an ordinary reduction.
  return dearer.length > 0 && isForSome(`${price.label} | ${price.sequel.split(/[.|!]/, 1)[0]}`);
}

/** With no other price on show, what is struck out for members is what the others pay. */
function struckOutFor(membersPrice: Shown, shown: Shown[]): Shown | undefined {
  const dearer = dearerThan(membersPrice, shown);
  return pricesAmong(dearer).length === 0 ? dearer[0] : undefined;
}

/** One price, with tax and without. */
function areTwins(a: Shown, b: Shown): boolean {
  return a.includesTax !== b.includesTax && ratesOf(a.amount, valueOf(a) > valueOf(b), b.amount).length > 0;
}

/** "£12.00 (£1.20 each)" and "£8.00, £40.00 per litre". On its own, such an amount is the price. */
function isPartPrice(part: Shown, shown: Shown[], name: string): boolean {
  const isMeasured = ({ sequel }: Shown): boolean => PER_MEASURE.test(sequel);
  const wholes = pricesAmong(neighboursOf(part, shown)).filter((whole) => !isMeasured(whole) && !areTwins(part, whole));
  if (isMeasured(part)) return wholes.length > 0;
  return (PER_PIECE.test(part.sequel) || PIECE_LABEL.test(part.label)) && wholes.some((whole) => {
    const pieces = Math.round(valueOf(whole) / valueOf(part));
    if (pieces < 2 || !agrees(part.amount, pieces, whole.amount)) return false;
    // "£1.20 each, or £12 for a box" sells single pieces, unless the product is the box.
    const isPack = [name, part.context, whole.label, whole.sequel].some((text) => readPackSize(text)?.value === pieces);
    return shown.indexOf(whole) < shown.indexOf(part) ||
      isPack && (part.line !== whole.line || !/\bor\b/.test(part.sequel));
  });
}

/** A base price is the price, until one that is worked out from it stands beside it. */
function isBasePrice(price: Shown, shown: Shown[]): boolean {
  const isFinal = ({ names }: Shown): boolean => PRICE_CLASS.test(names) && !BASE_CLASS.test(names);
  return BASE_CLASS.test(price.names) && pricesAmong(neighboursOf(price, shown)).some(isFinal);
}

/** Where two amounts add up to the was-price, the smaller is what is saved, whatever it is called. */
function isSaving(saving: Shown, shown: Shown[]): boolean {
  return neighboursOf(saving, shown).some((former) => {
    const isFormer = former.role === "former" || isBasePrice(former, shown);
    // Three sizes at £5, £10 and £15 add up too, so a sum that is no was-price must lead its line.
    const parts = pricesAmong(shown).filter((price) =>
      isFormer ? isNear(price, former) : price.line === former.line && price.start > former.start
    );
    const isRest = (price: Shown): boolean =>
      valueOf(price) > valueOf(saving) && Math.abs(valueOf(price) + valueOf(saving) - valueOf(former)) < HALF_PENNY;
    return parts.includes(saving) && parts.some(isRest);
  });
}

/** Of two prices side by side the higher is a was-price, struck out by a style sheet, unless something explains it. */
function formerOf(first: Shown, second: Shown | undefined, shown: Shown[]): Shown | undefined {
  if (!second || second.line.index - first.line.index > 1 || first.currency !== second.currency) return undefined;
  const ratio = valueOf(second) / valueOf(first);
  const isExplained = first.includesTax !== second.includesTax || weightOf(second) < weightOf(first) - MUCH_LIGHTER;
  if (isExplained || ratio === 1 || ratio < 0.2 || ratio > 5) return undefined;
  // "£120, £90, now £108" are three steps of one price.
  const isNewest = NEW_PRICE.test(second.label) && !NEW_PRICE.test(first.label) &&
    shown.slice(0, shown.indexOf(second)).some((other) => isNear(other, second) && valueOf(other) > valueOf(second));
  if (isNewest) return first;
  if (ratio > 1) return second;
  return first === pricesAmong(shown)[0] || USUAL_PRICE.test(folded(first.line.text)) ? first : undefined;
}
