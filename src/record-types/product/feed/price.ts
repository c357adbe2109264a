// A row's price as a buyer would pay it today, with what it buys and its breaks.
import { parseDate } from "../../../core/dates.ts";
import { DAY, MINUTE } from "../../../core/time.ts";
import { readFlag } from "../../../extract/fields.ts";
import { BadRow, type Listing, quoted } from "../../feed-mapping.ts";
import type { Product } from "../fields.ts";
import { asScale, type PriceBreaks } from "../terms/arithmetic.ts";
import { readPackSize, readTier } from "../terms/words.ts";

type Row = Listing<Product>;

const ON_REQUEST = /^(?:p\.?o\.?[ar]\.?|tb[ac]|call(?: for price)?|(?:price )?on (?:application|request))$/i;
const PER = /(?:\bper ?|\/ ?)(\d[\d,]*\b(?!\+| ?[-–] ?\d)|[a-z][a-z\d²]*(?: of \d+| met[er]+)?)|\b(each|ea)\b/i;
const ONE_PIECE = /^(?:[01]|e|ea|each|single|piece|pc|item)$/i;
/** What stands around the quantity in `Price 100-499 (ex VAT)` or `Price per 100 500+`. */
const BESIDE_A_BREAK =
  /\bper \d[\d,]*\b(?!\+)|\b(?:prices?|unit|net|trade|qty|quantity|breaks?|each|ex|exc?l|incl?|vat|gbp|eur|usd)\b|[£€$()]/gi;
/** `Break 1 qty` and `Break 1 price`. */
const NUMBERED_BREAK =
  /^(?=.*(?:break|tier))(?:[\s_]|break|tier|qty|quantity|price|min)*(\d)(?:[\s_]|qty|quantity|price|min)*$/i;
/** Google has prices include tax, but for these countries'. */
const WITHOUT_TAX = new Set(["USD", "CAD"]);

export function breakColumn(heading: string): string | undefined {
  const tier = readTier(heading.replace(BESIDE_A_BREAK, " "));
  if (tier?.isWorded) return `price for ${tier.from}+`;
  const [, number] = NUMBERED_BREAK.exec(heading) ?? [];
  return number && `${/price(?! ?break)/i.test(heading) ? "price" : "quantity"} of break ${number}`;
}

export function readPrice(row: Row, name: string | undefined): void {
  const amountIn = (column: string): ReturnType<Row["price"]> =>
    ON_REQUEST.test(row.peek(column) ?? "") ? undefined : row.price(column, { without: PER });
  const tiers = row.columns.filter((column) => /^price (?:for|of)/.test(column) && /[1-9#]/.test(row.peek(column)!))
    .map((column) => ({ column, minQuantity: leastFor(row, column), price: amountIn(column)?.amount ?? "0" }))
    .sort((a, b) => a.minQuantity - b.minQuantity);
  // A list with only columns of breaks sells from the first of them.
  const usual = row.has("price") || tiers.length === 0 ? "price" : tiers[0].column;
  const regular = amountIn(usual);
  // With no sale on, a template may still write the currency.
  const sale = /[1-9]/.test(row.peek("salePrice") ?? "") ? amountIn("salePrice") : undefined;
  const isLower = sale && Number(sale.amount) < (Number(regular?.amount) || Infinity);
  const column = isLower && isOnSale(row) ? "salePrice" : usual;
  const price = column === usual ? regular : sale;
  if (!price || ON_REQUEST.test(row.peek("price") ?? "") || readFlag(row.peek("callForPrice"))) return;
  const pieces = readMeasure(row, name, [row.text(column), row.heading(column), row.heading(usual)]);
  const amount = adjusted(row, price.amount);
  if (Number(amount) <= 0) return row.warn("Its price is 0, so it has none.");
  row.set({ price: amount }, row.text(column));

  const currency = price.currency ?? regular?.currency;
  const stated = row.valueIn("currency", row.text("currency"));
  if (stated && /[A-Z]{3}|[£€]/.test(price.words) && currency && currency !== stated) {
    throw new BadRow(`Its price is in ${currency}, but its currency is ${quoted(row.text("currency")!)}.`);
  }
  row.take("currency", "priceIncludesTax");
  row.set({ currency }, row.text(column));
  const taxIn = (words: string): boolean | undefined =>
    /vat|tax/i.test(words) ? row.valueIn("priceIncludesTax", words.replaceAll("_", " ")) : undefined;
  const basis = [price.words, row.heading(column), row.heading(usual), row.feed.note].find((words) =>
    taxIn(words) !== undefined
  );
  if (basis) row.set({ priceIncludesTax: taxIn(basis) }, basis);
  if (isMerchant(row) && currency && !WITHOUT_TAX.has(currency)) row.set({ priceIncludesTax: true }, row.text(column));

  if (tiers.some(({ column }) => basis && taxIn(row.heading(column)) === !taxIn(basis))) {
    return row.warn("Its price breaks and its price differ on VAT, so the breaks are left out.");
  }
  const scale = inPacks([...tiers, ...tiersIn(row.text("priceBreaks") ?? "")], pieces);
  if (usual !== "price" && scale[0].minQuantity > 1) row.set({ minQuantity: scale[0].minQuantity }, row.heading(usual));
  // A sale may undercut the first breaks.
  const current = scale.filter((tier) => column === usual || Number(tier.price) <= Number(amount));
  if (!row.text("priceBreaks") && current.every(({ minQuantity }) => minQuantity === 1)) return;
  const priceBreaks = current.every((tier) => tier.minQuantity > 1 ? +tier.price <= +amount : +tier.price === +amount)
    ? asScale(current)
    : undefined;
  const text = row.text("priceBreaks") ?? tiers.map(({ minQuantity, price }) => `${minQuantity}+ ${price}`).join(", ");
  if (priceBreaks) row.set({ priceBreaks }, text);
  else row.warn("Its price breaks do not fall from its price, as in 10+ 4.20; 100+ 3.90, so they are left out.");
}

/** Its XML, or a table with its attributes and its way of writing a price. */
function isMerchant(row: Row): boolean {
  const hasAttributes = /^(?:g:)?id (?:g:)?title (?:g:)?price$/i.test(
    ["key", "name", "price"].map((column) => row.heading(column)).join(" "),
  );
  return row.feed.format === "merchant" ||
    (hasAttributes && row.has("url") && /[A-Z]{3}/.test(row.peek("price") ?? ""));
}

/** Wix gives a variant's surcharge, and then a discount as an amount or in per cent. */
function adjusted(row: Row, amount: string): string {
  const [surcharge, discount] = ["surcharge", "discountValue"].map((column) => {
    const sign = row.text(column)?.startsWith("-") ? -1 : 1;
    return row.has("rowType") ? sign * Number(row.price(column, { without: /^-|%$/ })?.amount ?? 0) : 0;
  });
  if (!surcharge && !discount) return amount;
  const [full, mode] = [Number(amount) + surcharge, row.text("discountMode")?.toUpperCase()];
  if (discount && mode !== "PERCENT" && mode !== "AMOUNT") {
    throw new BadRow("Its discountMode is neither PERCENT nor AMOUNT.");
  }
  return (Math.round(100 * full - (mode === "PERCENT" ? full : 100) * discount + 1e-6) / 100).toFixed(2);
}

/** Sets what the price buys. Gives the number of pieces, where it is a price per so many rather than for a pack. */
function readMeasure(row: Row, name: string | undefined, beside: (string | undefined)[]): number {
  // Merchant's measure is of the whole item: `100 ct`, `1 sqm`.
  const measure = /^(?:(\d+) ?ct|1 ?([a-z]+))$/i.exec(row.text("measure") ?? "")?.slice(1).join("");
  const said = beside.map((words) => PER.exec(words ?? "")?.slice(1).join("")).find(Boolean);
  const stated = row.text("per") ?? said ?? row.text("unit") ?? measure ??
    /\bper (\d[\d,]*\d|\d)(?=\W*$|[.,;] | (?:and|unless|ex|inc|p))/i.exec(row.feed.note)?.[1];
  const per = stated?.replace(/^(?:per\b|\/) ?/i, "") ?? "";
  if (row.text("per") === "M" && /per$/i.test(row.heading("per"))) {
    throw new BadRow('Its price is per "M", which could be a metre or a thousand. Write metre or 1000.');
  }
  // The trade writes C for a hundred.
  const count = per === "C" ? 100 : /^\d[\d,]*(?:\.0+)?$/.test(per) ? row.valueIn("packSize", per) : undefined;
  const unit = row.valueIn("unit", per);
  row.set({ unit, packSize: count! > 1 ? count : readPackSize(per)?.value }, per);
  if (!ONE_PIECE.test(per) && !ONE_PIECE.test(row.peek("packSize") ?? "")) {
    if (!unit || row.heading("unit") === "unit") row.take("packSize");
    if (!unit) row.set({ packSize: readPackSize(name ?? "")?.value }, name);
  }
  for (const field of ["minQuantity", "quantityStep"] as const) {
    const pieces = row.valueIn(field, row.text(field));
    if (pieces && count! > 1 && pieces % count! === 0) row.set({ [field]: pieces / count! }, row.text(field));
  }
  // Stock is counted in pieces too, unless so many are the unit that is sold.
  const stock = count! > 1 && !/uom|unit of|sold/i.test(row.heading("per")) && row.text("stockQuantity");
  const held = stock && /^\d/.test(stock) && row.valueIn("stockQuantity", stock);
  if (held) row.set({ stockQuantity: Math.floor(held / count!) }, stock);
  return count || 1;
}

/** Beside a price per 100, `500+` and `1000+` count pieces, but `5+` and `10+` count hundreds. */
function inPacks(tiers: PriceBreaks, pieces: number): PriceBreaks {
  const size = tiers.every(({ minQuantity }) => minQuantity === 1 || minQuantity % pieces === 0) ? pieces : 1;
  return tiers.map(({ minQuantity, price }) => ({ minQuantity: Math.ceil(minQuantity / size), price }));
}

function leastFor(row: Row, column: string): number {
  const words = column.startsWith("price of") ? row.text(column.replace("price", "quantity")) : column;
  return row.valueIn("minQuantity", words) ?? 0;
}

const TIER =
  /(?<![\d.])(\d{1,3}(?:,000)+|\d+)(?:-\d+)?(?! \d+(?:$| ))[^\d.]+(\d+(?:,\d{3})*\.\d+|\d+(?:,\d\d(?!\d))?)/g;

/** Quantities and prices in turn: `10+ 4.20; 100+ 3.90`, Merchant's `10:4.20 GBP`, or the JSON that `export` writes. */
function tiersIn(text: string): PriceBreaks {
  const inOrder = /^[\d.]+ [A-Z]{3}:/.test(text) ? text.replace(/([\d.]+) [A-Z]{3}:(\d+)/g, "$2:$1;") : text;
  return Array.from(inOrder.matchAll(TIER), ([, least, price]) => ({
    minQuantity: Number(least.replaceAll(",", "")),
    price: price.replaceAll(",", price.includes(".") ? "" : "."),
  }));
}

const MOMENT = /^\d{4}-\d\d-\d\d([T ]\d\d?:\d\d(:\d\d(?:\.\d{1,9})?)? ?(?:Z|[+-]\d\d(?::?\d\d)?)?)?$/i;

/** Whether the sale price holds now, by Merchant's `START/END` in ISO 8601 or by two columns. Either may be open. */
function isOnSale(row: Row): boolean {
  if (readFlag(row.peek("onSale")) === false) return false;
  const dates = row.text("saleDates")?.split("/") ?? ["saleStart", "saleEnd"].map((column) => row.date(column) ?? "");
  const [from, until] = dates.map((part) => part.trim());
  const startAt = from ? spanOf(from)[0] : -Infinity;
  const endAt = until ? spanOf(until)[1] : Infinity;
  if (dates.length === 2 && startAt < endAt) return row.isWithin(startAt, endAt);
  row.warn(`Its sale dates, ${quoted(dates.join("/"))}, are not START/END in ISO 8601, so the regular price is used.`);
  return false;
}

/** When that day or minute starts and ends. With no zone it is UTC's. */
export function spanOf(text: string): [number, number] {
  const [moment = "", time, seconds] = MOMENT.exec(text) ?? [];
  // A spreadsheet writes 9:00 for 09:00.
  const at = parseDate(moment.replace(/(?<=[T ])\d:/i, "0$&")) ?? NaN;
  return [at, at + (time === undefined ? DAY : seconds ? 1 : MINUTE)];
}
