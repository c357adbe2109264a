// What one shop asks for a number of pieces.
import * as z from "zod";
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

export const QUOTED = z.object({
  unitPrice: z.string().nullable().describe("A decimal, for one piece at this quantity. Null where there is no price."),
  currency: z.string().nullable(),
  pieces: z.int().describe("How many must be bought, by the packs, the minimum and the multiple."),
  total: z.string().nullable(),
  tax: z.enum(["excluded", "included", "unknown"]).describe("Whether these prices hold VAT."),
  vatRemoved: z.number().optional().describe("The per cent that was taken off the shop's price."),
  inStock: z.boolean().nullable().describe("Whether the shop has that many."),
});
export type Quote = z.output<typeof QUOTED>;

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
