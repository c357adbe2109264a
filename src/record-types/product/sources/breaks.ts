/**
 * Quantity breaks. On a page they are read from the order of the lines alone, so tables, lists and grids are one case:
 * either each quantity is followed by its prices, or a row of quantities is followed by a row of prices.
 */
import type { Money } from "../../../core/records.ts";
import { type ItemRegion, pricesOn } from "../../../extract/region.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { type Price, readPrice } from "../../../parse/values/money.ts";
import { folded } from "../../../parse/values/text.ts";
import { QUANTITY_LABEL, TIER_FILLER, TIER_FROM, TIER_UP_TO } from "../vocabulary/prices.ts";
import { ProductDraft } from "../weights.ts";
import { asScale, type PriceBreaks, taxInWords } from "../wording.ts";

interface Quantity {
  line: Line;
  quantity: number;
  /** Written as a tier, such as "10+" or "10 - 49", not as a bare number. */
  isTier: boolean;
}

interface Amount extends Price {
  line: Line;
}

/** Quantities in a row, and the prices that follow them. */
interface Group {
  quantities: Quantity[];
  prices: Amount[];
}

interface ShownBreaks {
  draft: ProductDraft;
  /** The lines that were read as tiers. */
  lines: ReadonlySet<Line>;
}

/** Headings, savings and buttons can stand between one cell of a table and the next. */
const MAX_GAP = 4;
const HEADER_LINES = 6;
const TIER_WORDS = new RegExp([TIER_FROM, TIER_UP_TO, TIER_FILLER].map(({ source }) => source).join("|"), "g");
const RANGE = /^(\d{1,3}(?:[,. ]\d{3}){1,2}|\d{1,7})(?: *[-–—~〜] *|  +)?([\d,.]{1,9})?$/;

export function findShownBreaks(region: ItemRegion, markedPrice: Money | undefined): ShownBreaks {
  const draft = new ProductDraft();
  for (const run of runsIn(region)) {
    const [first] = run[0].quantities;
    const header = region.lines.filter(({ index, text }) =>
      index <= first.line.index && index >= first.line.index - HEADER_LINES && text.length <= 60
    );
    const isHeaded = header.some((line) => QUANTITY_LABEL.test(folded(line.text)));
    const tiers = tiersOf(run, markedPrice).filter(([{ isTier }]) => isTier || isHeaded);
    // One tier alone is believed only as a sentence: "Buy 10 for £3.90 each".
    const isSentence = tiers.length === 1 && tiers[0][0].line === tiers[0][1].line &&
      /each|\bea\b|per |\bje\b|chacun|l'unit|stuk|stuck/.test(folded(tiers[0][0].line.text));
    const isFalling = tiers.length > 1 && Number(tiers.at(-1)![1].amount) < Number(tiers[0][1].amount);
    const written: PriceBreaks = tiers.map(([{ quantity }, { amount }]) => ({ minQuantity: quantity, price: amount }));
    const priceBreaks = isSentence || isFalling ? asScale(written) : undefined;
    if (!priceBreaks) continue;

    const text = [...new Set(tiers.flat().map(({ line }) => line))].map(({ text }) => text).join(" ");
    draft.offer({ priceBreaks }, { ...first.line, text }, "quantities beside falling prices");
    const [{ quantity }, { amount, currency, line }] = tiers[0];
    const taxes = [...header, line].map((line) => taxInWords(folded(line.text)));
    const priceIncludesTax = taxes.find((tax) => tax !== undefined);
    const cue = quantity === 1 ? "the break for one" : "the first break";
    draft.offer({ price: amount, currency, priceIncludesTax }, line, cue);
    return { draft, lines: new Set(run.flatMap(({ prices }) => prices.map(({ line }) => line))) };
  }
  return { draft, lines: new Set() };
}

/** Pairs quantities with prices. Of several columns of prices, takes the one with the marked price, or the first. */
function tiersOf(run: Group[], markedPrice: Money | undefined): [Quantity, Amount][] {
  const [{ quantities, prices }] = run;
  const marked = Math.max(0, prices.findIndex(({ amount }) => Number(amount) === Number(markedPrice)));
  if (quantities.length > 1 && prices.length >= quantities.length && (run.length === 1 || quantities.length > 2)) {
    const row = marked % quantities.length === 0 && prices.length >= marked + quantities.length ? marked : 0;
    return quantities.map((quantity, column) => [quantity, prices[row + column]]);
  }
  // Two quantities in every row are its "from" and "to".
  const hasLimits = run.length > 1 && run.slice(0, -1).every(({ quantities }) => quantities.length === 2);
  return run.map((row) => [row.quantities.at(hasLimits ? 0 : -1)!, row.prices[marked] ?? row.prices[0]]);
}

/** Each stretch of lines in which quantities and prices take turns. */
function runsIn(region: ItemRegion): Group[][] {
  const runs: Group[][] = [];
  let [run, last]: [Group[], number] = [[], -Infinity];
  for (const line of region.lines) {
    if (line.text.length > 120 || !/\d/.test(line.text)) continue;
    for (const cell of cellsOf(line, region)) {
      const group = run.at(-1);
      const falls = "quantity" in cell && group !== undefined && cell.quantity <= group.quantities[0].quantity;
      if (line.index - last > MAX_GAP || falls) runs.push(run = []);
      last = line.index;
      if (!("quantity" in cell)) run.at(-1)?.prices.push(cell);
      else if (run.at(-1)?.prices.length === 0) run.at(-1)!.quantities.push(cell);
      else run.push({ quantities: [cell], prices: [] });
    }
  }
  return runs.map((run) => run.filter(({ prices }) => prices.length > 0)).filter((run) => run.length > 0);
}

function cellsOf(line: Line, region: ItemRegion): (Quantity | Amount)[] {
  const { text } = line;
  const prices = pricesOn(line, region.locale);
  if (prices.length === 0) {
    const quantity = quantityIn(text, line);
    const unsigned = !quantity && /^\d{1,6}[.,]\d{2,5}$/.test(text) ? readPrice(text, region.locale) : undefined;
    return quantity ? [quantity] : unsigned ? [{ ...unsigned, line }] : [];
  }
  const follows = prices.length === 1 && prices[0].start === 0 && quantityIn(text.slice(prices[0].end), line);
  if (follows && follows.isTier) return [follows, { ...prices[0], line }];
  return prices.flatMap((price, index) => {
    const quantity = quantityIn(text.slice(prices[index - 1]?.end ?? 0, price.start), line);
    const isStruck = !line.unstruck.includes(price.text);
    return [...(quantity ? [quantity] : []), ...(isStruck ? [] : [{ ...price, line }])];
  });
}

function quantityIn(text: string, line: Line): Quantity | undefined {
  if (text.length > 50 || !/\d/.test(text)) return undefined;
  const words = folded(text);
  const range = RANGE.exec(words.replace(TIER_WORDS, " ").replace(/^[ .,:;(/|]+|[ .,:=@)–—-]+$/g, ""));
  if (!range || (range[2] && !/[-–—~〜] *[\d,.]+\D*$|to|bis| a /.test(words))) return undefined;
  const isUpTo = !range[2] && TIER_UP_TO.test(words);
  const quantity = isUpTo ? 1 : Number(range[1].replace(/\D/g, ""));
  const isTier = isUpTo || range[2] !== undefined || TIER_FROM.test(words);
  return quantity > 0 ? { line, quantity, isTier } : undefined;
}
