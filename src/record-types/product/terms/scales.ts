/**
 * Finds the quantity breaks that a page shows. They are read from the order of the lines, so tables, lists, grids and
 * sentences are one case: each quantity is followed by its figures, or a row of quantities by rows of figures.
 */
import type { Money } from "../../../core/records.ts";
import { type ItemRegion, pricesOn } from "../../../extract/region.ts";
import { childrenOf, closest, contains, parentOf, sizeOf } from "../../../parse/html/elements.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { readAmount } from "../../../parse/values/amounts.ts";
import { BARE_PENCE, readPrice } from "../../../parse/values/money.ts";
import { phrases } from "../../../parse/values/phrases.ts";
import { folded, matchesIn } from "../../../parse/values/text.ts";
import { isForSome } from "../sources/price-roles.ts";
import { agrees, asMoney, type PriceBreaks, ratesOf } from "./arithmetic.ts";
import { PRICE_LABEL, QUANTITY_LABEL, readRate, readTier, taxInWords, type Tier } from "./words.ts";

/** One figure for each quantity. */
export interface Column {
  /** What the tiers' `price` holds. */
  kind: "price" | "per cent off" | "amount off";
  /** Each tier's own kind, in a list that mixes them. A total is for the whole quantity, if one costs less. */
  kinds?: (Column["kind"] | "total")[];
  tiers: PriceBreaks;
  currency?: string;
  includesTax?: boolean;
  /** Its heading, and the words beside its first figure, folded. */
  words: string;
}

export interface Scale {
  columns: Column[];
  lines: Line[];
  /** The words above and beside its first quantity, folded. */
  counted: string;
  /** "10 - 90" and then "100 - 490" are sold in tens. */
  step?: number;
  /** It is shown among the product's own lines. Any other counts only if it repeats the price. */
  isNear: boolean;
  /** It is near, and headed or has several prices, so it can stand in for the price. */
  isTable: boolean;
}

type Quantity = Tier & { line: Line };

interface Figure {
  line: Line;
  text: string;
  amount: Money;
  currency?: string;
  isPercent?: boolean;
  /** The words on its line: before each figure, and after the last. Its own place is `at`. */
  between: string[];
  at: number;
}

/** Quantities in a row, and the figures that follow them. */
interface Row {
  quantities: Quantity[];
  figures: Figure[];
}

/** Savings and buttons can stand between one cell and the next, and new headings before a reel's prices. */
const [MAX_GAP, MAX_ROW_GAP] = [4, 8];
const HEADER_LINES = 6;
/** A distributor may put its whole specification between the name and the prices. */
const FAR_LINES = 300;
const FIRST_TIER = /^(?:(?:ab|buy) \d|\d[\d,.]{0,6} ?(?:\+|:|[-–] ?\d+)(?:$| \p{Sc}))/iu;
const HIDDEN_SCALE = /\b(?:bulk|volume|quantity|tier(?:ed)?) (?:pric|disc|break)|price breaks|staffelpreis/i;
/** The heading over charges for delivery, which go by quantity too. */
const CARRIAGE = /^ ?(?:delivery|shipping|postage|versand)(?: ?(?:costs?|charges?|rates?|prices?|kosten))?:? ?$/;
const PRICES_HEADING = new RegExp(`^(?!.*(?:break|qty|quantit)).*(?:${PRICE_LABEL.source})`, PRICE_LABEL.flags);
const PERCENT = /(?<![\d.,])(\d\d?(?:[.,]\d\d?)?) ?%/g;

/** Beside or above a figure that is taken off the price. */
const REDUCTION = phrases(`off, sav(e|ing|ings), discount(?!ed| price), rabatt, ersparnis, sparen, remise,
  réduction, économi~, descuento, ahorr~, sconto, korting, bespaar~`);
/** A reduction that not every order of the item gets. */
const STRINGS_ATTACHED = phrases(`code, coupon, voucher, members?, subscri~, next, second, 2nd, cheapest, up to,
  spend, selected, delivery, shipping, gutschein`);

export function findScales(region: ItemRegion): Scale[] {
  const { page, lines } = region;
  const scalesOn = (some: readonly Line[], all: readonly Line[]): Scale[] =>
    runsIn(some, region).flatMap((run) => scaleOf(run, all, region) ?? []);
  const end = (lines.at(-1)?.index ?? Infinity) + 1;
  const beyond = page.lines.slice(end, end + FAR_LINES);
  const far = beyond.findIndex(({ text }) => text.length <= 40 && FIRST_TIER.test(text));
  const scales = scalesOn(far < 0 ? lines : [...lines, ...beyond.slice(0, far + 10 * MAX_ROW_GAP)], page.lines);
  if (scales.length > 0 || !lines.some(({ text }) => HIDDEN_SCALE.test(text))) return scales;
  return scalesOn(page.hiddenLines.slice(0, FAR_LINES), page.hiddenLines);
}

export const isInPerCent = ({ columns }: Scale): boolean => columns.every(({ kind }) => kind === "per cent off");

/** The lines whose amounts are breaks, and so not the product's own price. */
export function pricedLinesOf(scales: Scale[]): Set<Line> {
  return new Set(scales.flatMap((scale) => isInPerCent(scale) ? [] : scale.lines));
}

/** Each stretch of lines in which quantities and figures take turns. */
function runsIn(lines: readonly Line[], region: ItemRegion): Row[][] {
  const runs: Row[][] = [];
  let [run, last]: [Row[], number] = [[], -Infinity];
  for (const line of quantitiesFirst(mayBeCells(lines, region))) {
    for (const cell of cellsOf(line, region)) {
      const row = run.at(-1);
      const gap = line.index - last;
      const before = row?.quantities.at(-1)?.upTo;
      if ("from" in cell && before && gap <= MAX_GAP && cell.upTo! > before) cell.from = before + 1;
      if (!("from" in cell)) {
        // "3 for £10" is whole, and the item's own price may follow it.
        if (gap > MAX_GAP || gap > 0 && row?.figures[0] && kindOf(row.figures[0]) === "total") continue;
        row?.figures.push(cell);
      } else if (!continues(run, cell, gap)) runs.push(run = [{ quantities: [cell], figures: [] }]);
      else if (row!.figures.length === 0) row!.quantities.push(cell);
      else run.push({ quantities: [cell], figures: [] });
      last = line.index;
    }
  }
  return runs.map((run) => run.filter(({ figures }) => figures.length > 0)).filter((run) => run.length > 0)
    .map((run) => run.sort((a, b) => a.quantities[0].from - b.quantities[0].from));
}

/** The lines with a figure, and the numbers that lead up to one or follow it. Most pages have only a few. */
function mayBeCells(lines: readonly Line[], { locale }: ItemRegion): Line[] {
  const numbered = lines.filter(({ text }) => text.length <= 120 && /\d/.test(text));
  const hasFigure = (line: Line): boolean =>
    /%|^\d+[.,]\d+$|^[\d.]+p$/.test(line.text) || pricesOn(line, locale).length > 0;
  const cells: Line[] = [];
  for (let at = numbered.length - 1; at >= 0; at--) {
    const line = numbered[at];
    const leads = cells.length > 0 && cells.at(-1)!.index - line.index <= MAX_GAP;
    if (leads || hasFigure(line) || numbered[at - 1]?.index === line.index - 1 && hasFigure(numbered[at - 1])) {
      cells.push(line);
    }
  }
  return cells.reverse();
}

/** A small card may have its price above its quantity. */
function quantitiesFirst(lines: Line[]): Line[] {
  for (let at = 1; at < lines.length; at++) {
    const [above, line] = [lines[at - 1], lines[at]];
    const card = parentOf(line.element);
    const isCard = card && card === parentOf(above.element) && sizeOf(card) <= 6 &&
      childrenOf(card)[0] === above.element && lines[at - 2]?.element !== above.element;
    if (isCard && /\p{Sc}/u.test(above.text) && readTier(line.text)?.isWorded) {
      [lines[at - 1], lines[at]] = [line, above];
    }
  }
  return lines;
}

/** Quantities rise, or else fall all the way and are worded as tiers. */
function continues(run: Row[], next: Quantity, gap: number): boolean {
  if (run.length === 0 || gap > (run.length > 1 ? MAX_ROW_GAP : MAX_GAP)) return false;
  const [first, last] = [run[0].quantities[0], run.at(-1)!.quantities[0]];
  // A number with no figures of its own is a stray, unless it is a cell in the same row as the next.
  const { element } = run.at(-1)!.quantities.at(-1)!.line;
  const isInRow = element.name === next.line.element.name &&
    closest(element, (box) => contains(box, next.line.element), 3);
  const isAlone = run.length === 1 && run[0].figures.length === 0;
  if (isAlone && !(isInRow && gap <= (next.isWorded && last.isWorded ? 2 : 1))) return false;
  if (next.from > last.from) return first.from <= last.from;
  return next.from < last.from && first.from >= last.from && next.isWorded && last.isWorded && gap <= 2 &&
    run.at(-1)!.figures.length > 0;
}

function cellsOf(line: Line, region: ItemRegion): (Quantity | Figure)[] {
  const { text } = line;
  const percents = text.includes("%") && (readRate(text) === undefined || !/\p{L}/u.test(text))
    ? matchesIn(text, PERCENT, Infinity).map(({ 0: text, 1: digits, index: start }) => (
      { text, amount: digits.replace(",", "."), isPercent: true, start, end: start + text.length }
    ))
    : [];
  const found = [...pricesOn(line, region.locale), ...percents].sort((a, b) => a.start - b.start);
  if (found.length === 0) {
    // Only its column says whether 1.250 is a price or a quantity.
    const decimals = /^\d{1,6}[.,](\d{2,5})$/.exec(text)?.[1];
    const isAmount = decimals &&
      (decimals.length !== 3 || text[0] === "0" || PRICES_HEADING.test(headingOf(line, false, region)));
    if (isAmount || BARE_PENCE.test(text)) {
      return [{ ...readPrice(text, region.locale)!, text, line, between: ["", ""], at: 0 }];
    }
    const tier = readTier(text);
    return tier ? [{ ...tier, line }] : [];
  }
  const between = [...found, undefined].map((one, at) => text.slice(found[at - 1]?.end ?? 0, one?.start));
  const tiers = between.map(readTier);
  // "£3.90 each for 10 or more" has its quantity last.
  if (!tiers[0] && tiers.findLast(Boolean)?.isWorded) tiers.shift();
  const cells: (Quantity | Figure)[] = [];
  found.forEach((figure, at) => {
    if (tiers[at]) cells.push({ line, ...tiers[at] });
    if (line.unstruck.includes(figure.text)) cells.push({ line, between, at, ...figure });
  });
  return cells;
}

/** The folded words that are about one figure of a line. Words about tax all lead their figures, or all follow. */
function wordsOf({ between, at }: Figure): string {
  const words = folded(between[taxInWords(folded(between[0])) === undefined ? at + 1 : at]);
  const verb = /(?:save|sparen sie) $/i.exec(between[at])?.[0] ?? "";
  return verb + words.replace(/(?:and |[(,&-] ?)(?:you )?save $/, "");
}

function kindOf(figure: Figure): Column["kind"] | "total" {
  const words = wordsOf(figure);
  if (figure.isPercent || /^ ?(?:off|save)\b/.test(words)) return figure.isPercent ? "per cent off" : "amount off";
  return /\d for $/i.test(figure.between[figure.at]) && !/\bea|per|\/|vat|tax/.test(words) ? "total" : "price";
}

function scaleOf(run: Row[], all: readonly Line[], region: ItemRegion): Scale | undefined {
  const [{ quantities: across, figures }] = run;
  const isAcross = across.length > 1 && (run.length === 1 || across.length > 2) &&
    figures.length >= across.length - Number(figures.every(({ isPercent }) => isPercent));
  // Two quantities in every row are its "from" and "to".
  const hasLimits = run.length > 1 && run.slice(0, -1).every(({ quantities }) => quantities[1]?.isWorded === false);
  const top = Math.min(...run.map(({ quantities }) => quantities[0].line.index));
  const above = all.slice(Math.max(0, top - HEADER_LINES), top + 1).map(({ text }) => folded(text.slice(0, 200)));
  const labelAt = above.findLastIndex((text) =>
    text.length <= 60 && QUANTITY_LABEL.test(text) && !/stock|available/.test(text)
  );
  const rows = (isAcross ? transposed(run[0]) : run)
    .map(({ quantities, figures }) => ({ ...quantities.at(hasLimits ? 0 : -1)!, figures }))
    .filter(({ isWorded, figures }) => figures.length > 0 && (isWorded || labelAt >= 0));
  const [first] = rows;
  if (!first || !region.owns(first.line.element)) return undefined;
  const isTabled = QUANTITY_LABEL.test(headingOf(first.line, isAcross, region));
  const isSentence = first.isWorded &&
    first.figures[0].line.index - first.line.index <= Number(/^buy /i.test(first.line.text));
  if (rows.length === 1 && (first.from === 1 || !(isSentence || isTabled || first.isWorded && labelAt >= 0))) return;

  // The main price's "inc VAT" may stand just above the table too.
  const header = above.filter((text, at) =>
    at < above.length - 1 && (labelAt >= 0 && at >= labelAt || PRICE_LABEL.test(text) && !/\d[.,]\d/.test(text))
  ).join(" | ");
  const columnOf = (cells: { from: number; figure: Figure }[]): Column => {
    const [{ figure }] = cells;
    const heading = headingOf(figure.line, isAcross, region);
    const words = `${figure.line === first.line ? "" : heading} ${wordsOf(figure)}`;
    const amounts = onOneMark(cells.map(({ figure }) => figure));
    // Amounts that fall are prices, though they be headed "Discount".
    const isOff = REDUCTION.test(words) && !PRICE_LABEL.test(words) && Number(amounts.at(-1)) >= Number(amounts[0]);
    return {
      kind: figure.isPercent ? "per cent off" : isOff ? "amount off" : "price",
      tiers: cells.map(({ from }, at) => ({ minQuantity: from, price: amounts[at] })),
      currency: figure.currency,
      includesTax: taxInWords(wordsOf(figure)) ?? taxInWords(heading) ?? taxInWords(header),
      words,
    };
  };
  const columnAt = (column: number, isPercent: boolean): Column[] => {
    const cells = rows
      .map(({ from, figures }) => ({ from, figure: figures.filter((one) => !!one.isPercent === isPercent)[column] }))
      .filter(({ figure }) => figure);
    return cells.length > 0 ? [columnOf(cells)] : [];
  };
  const amounts = [0, 1, 2, 3].flatMap((column) => columnAt(column, false));
  const lines = [...new Set(rows.flatMap(({ line, figures }) => [line, ...figures.map(({ line }) => line)]))];
  const said = folded(lines.map(({ text }) => text).join(" "));
  const offs = [...columnAt(0, true), ...amounts.filter(({ kind }) => kind !== "price")];
  const reductions = offs.filter(({ tiers, words }) =>
    REDUCTION.test(`${header} ${words} ${said}`) && !STRINGS_ATTACHED.test(isSentence ? said : header) &&
    tiers.every(({ price }, at) => Number(price) >= Number(tiers[at - 1]?.price ?? 0))
  );
  const prices = amounts.filter(({ kind, tiers }) => kind === "price" && tiers[0].minQuantity === first.from);
  const units = prices.flatMap((column) => isTotal(column, prices) ? [] : falling(column, rows.length) ?? []);
  // "£0.50 (£0.60)" has one heading for two prices.
  const [net, gross] = units;
  if (gross && net.includesTax && ratesOf(net.tiers[0].price, false, gross.tiers[0].price).length > 0) {
    net.includesTax = false;
  }
  // A table with totals alone sells those quantities.
  const totals = units.length === 0 && isTabled && !first.isWorded && prices[0] && perPiece(prices[0]);
  const cells = rows.map(({ from, figures: [figure] }) => ({ from, figure }));
  const kinds = cells.map(({ figure }) => kindOf(figure));
  if (kinds.includes("total") && (STRINGS_ATTACHED.test(said) || isForSome(said))) return undefined;
  // In "2 for £7, save £1" the saving is on both.
  const isOneFigure = ({ line, figures: [own, other] }: typeof first, at: number): boolean =>
    own.line === line && (!other || kinds[at] === "total" && kindOf(other) === "amount off");
  const isMixed = first.from > 1 && rows.every(isOneFigure) &&
    (new Set(kinds).size > 1 || kinds[0] === "total" && !units[0]?.tiers[1]) && !STRINGS_ATTACHED.test(said);
  const columns = [...totals ? [totals] : units, ...reductions];
  if (isMixed) columns.splice(0, Infinity, { ...columnOf(cells), kind: "amount off", kinds });
  if (columns.length === 0 || CARRIAGE.test(labelAt < 0 ? above.at(-2) ?? "" : columns[0].words)) return undefined;
  const isNear = all === region.page.hiddenLines || region.lines.includes(first.line);
  return {
    columns,
    lines: lines.slice(0, lines.indexOf(rows.at(-1)!.figures.slice(0, figures.length).at(-1)!.line) + 1),
    counted: `${above[labelAt] ?? ""} ${above.at(-1)}`,
    step: totals ? first.from : first.to && rows[1] && rows[1].from - first.to,
    isNear,
    isTable: isNear && columns[0].kind === "price" && (isTabled || columns[0].tiers.length > 1),
  };
}

function transposed({ quantities, figures }: Row): Row[] {
  const percents = figures.filter(({ isPercent }) => isPercent);
  const amounts = figures.filter(({ isPercent }) => !isPercent);
  // The first quantity may have no discount, and so an empty cell.
  const skipped = percents.length === quantities.length - 1 ? 1 : 0;
  return quantities.map((quantity, column) => ({
    quantities: [quantity],
    figures: [
      ...amounts.filter((_, at) => at % quantities.length === column),
      ...percents.filter((_, at) => at + skipped === column),
    ],
  }));
}

/** In a table, the folded heading of the line's column, or of its row. */
function headingOf(line: Line, isAcross: boolean, { page }: ItemRegion): string {
  const cell = closest(line.element, ({ name }) => name === "td" || name === "th", 3);
  const table = cell && closest(cell, ({ name }) => name === "table", 3);
  if (!table) return "";
  const cells = childrenOf(parentOf(cell)!);
  const heading = isAcross ? cells[0] : childrenOf(page.byTag("tr", table)[0] ?? table)[cells.indexOf(cell)];
  return heading && heading !== cell ? folded(page.textOf(heading).slice(0, 80)) : "";
}

/** `12,345 €` is twelve euros and a bit, in a column that also holds `9,87 €`. */
function onOneMark(figures: Figure[]): Money[] {
  if (!figures.some(({ text }) => /[.,]\d{3}/.test(text))) return figures.map(({ amount }) => amount);
  const readings = figures.map(({ text }) => readAmount(text)?.readings ?? {});
  const mark = ([".", ","] as const).filter((mark) => readings.every((one) => one[mark] !== undefined));
  return figures.map(({ amount }, at) => mark.length === 1 ? readings[at][mark[0]]! : amount);
}

/** Whether it is another column times the quantity. */
function isTotal(column: Column, columns: Column[]): boolean {
  const { minQuantity, price } = column.tiers.at(-1)!;
  const others = columns.filter((other) => other !== column).flatMap(({ tiers }) => tiers);
  return minQuantity > 1 &&
    others.some((tier) => tier.minQuantity === minQuantity && agrees(tier.price, minQuantity, price));
}

/** Totals rise with the quantity, and the price of a piece falls. */
function perPiece(column: Column): Column | undefined {
  if (column.tiers.some(({ price }, at) => Number(price) <= Number(column.tiers[at - 1]?.price))) return undefined;
  const tiers = column.tiers.map((tier) => ({ ...tier, price: asMoney(Number(tier.price) / tier.minQuantity) }));
  return falling({ ...column, tiers }, 2);
}

/** The column as far as its prices fall, if they do. */
function falling(column: Column, rows: number): Column | undefined {
  const prices = column.tiers.map(({ price }) => Number(price));
  const rise = prices.findIndex((price, at) => price === 0 || price > prices[at - 1]);
  const tiers = column.tiers.slice(0, rise < 0 ? undefined : rise);
  return tiers.length > 0 && (rows === 1 || prices[tiers.length - 1] < prices[0]) ? { ...column, tiers } : undefined;
}
