// What one shop asks for a number of pieces.
import type { CrawlRecord, Money } from "../../../core/records.ts";
import { localeOf } from "../../../parse/values/currencies.ts";
import type { Product } from "../fields.ts";

/** Standard rates, in per cent, by the currency or else by the country of the shop's domain. */
// deno-fmt-ignore
const VAT_RATES: Readonly<Record<string, number>> = {
  GBP: 20, CHF: 8.1, DKK: 25, NOK: 25, SEK: 25, PLN: 23, CZK: 21, HUF: 27, AUD: 10, NZD: 15,
  "EUR at": 20, "EUR be": 21, "EUR de": 19, "EUR es": 21, "EUR fi": 25.5, "EUR fr": 20, "EUR gr": 24, "EUR ie": 23,
  "EUR it": 22, "EUR lu": 17, "EUR nl": 21, "EUR pt": 23,
};

export interface Quote {
  /** For one piece, at this quantity. Null where the shop gives no price. */
  unitPrice: Money | null;
  currency: string | null;
  /** How many pieces must be bought, by the packs, the minimum and the multiple, and their price. */
  pieces: number;
  total: Money | null;
  /** Whether these prices hold VAT. It is `included` only where the shop says so and its rate is not known. */
  tax: "excluded" | "included" | "unknown";
  /** The rate that was taken off the shop's price, in per cent. */
  vatRemoved?: number;
  /** Whether the shop has that many now. Null where it does not say. */
  inStock: boolean | null;
}

export interface Order {
  quantity: number;
  /** In per cent, for the shops whose prices include VAT at a rate that they do not give. */
  vatRate?: number;
}

/** Quantity breaks and stock count what the price buys, which may be a pack. */
export function quoteFor({ url, data }: CrawlRecord<Product>, { quantity, vatRate }: Order): Quote {
  const { currency = null, priceIncludesTax, priceBreaks = [], packSize, minQuantity, quantityStep, taxRate } = data;
  const perPack = packSize || 1;
  const step = quantityStep || 1;
  // With no price below the first break, that break is the least that can be ordered.
  const least = Math.max(minQuantity ?? 1, data.price === undefined ? priceBreaks[0]?.minQuantity ?? 1 : 1);
  const packs = Math.ceil(Math.max(Math.ceil(quantity / perPack), least) / step) * step;
  const price = priceBreaks.findLast(({ minQuantity }) => minQuantity <= packs)?.price ?? data.price;
  const rate = priceIncludesTax
    ? taxRate ?? vatRate ?? VAT_RATES[`${currency}`] ?? VAT_RATES[`${currency} ${localeOf(url).country}`]
    : undefined;
  const net = Number(price) / (1 + (rate ?? 0) / 100);
  return {
    unitPrice: moneyOf(net / perPack, 6),
    currency,
    pieces: packs * perPack,
    total: moneyOf(net * packs, 2),
    tax: priceIncludesTax === undefined ? "unknown" : priceIncludesTax && rate === undefined ? "included" : "excluded",
    ...rate !== undefined && { vatRemoved: rate },
    inStock: hasStock(data, packs),
  };
}

function hasStock({ availability, stockQuantity }: Product, packs: number): boolean | null {
  if (availability && availability !== "InStock") return false;
  return stockQuantity !== undefined ? stockQuantity >= packs : availability ? true : null;
}

/** Two decimal places, and up to `places` where a small part needs them. */
function moneyOf(amount: number, places: number): Money | null {
  return Number.isFinite(amount)
    ? amount.toFixed(amount < 0.1 ? places : Math.min(places, 4)).replace(/(\.\d\d\d*?)0+$/, "$1")
    : null;
}
