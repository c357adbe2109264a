// A priced bill: its shape, the tables of the command and the console, and the spreadsheet.
import * as z from "zod";
import { count } from "../../core/text.ts";
import { priceText } from "../../parse/values/money.ts";
import { OFFER, offerInWords } from "../offers.ts";
import type { Terminal } from "../operation.ts";
import { BOM, csvLine } from "../records/export.ts";

const LINE = z.object({
  row: z.int().describe("As a spreadsheet numbers it."),
  mpn: z.string().nullable(),
  gtin: z.string().optional(),
  brand: z.string().nullable(),
  quantity: z.int().nullable(),
  best: OFFER.nullable().describe("The offer with the lowest total that is not out of stock."),
  offers: z.int().describe("How many there are, in stock or not."),
  problem: z.string().optional().describe("Why there is no best offer."),
  near: z.array(z.object({ mpn: z.string().optional(), brand: z.string().optional() })).optional()
    .describe("Where there is no offer, the parts whose numbers are most like it."),
  notRefreshed: z.string().optional().describe("Why `refresh` could not check the best offer."),
});
const SUM = z.object({
  currency: z.string().nullable(),
  lines: z.int(),
  total: z.string(),
  linesWithVat: z.int().describe("How many of the lines' prices hold VAT, or may."),
});
export const QUOTE = z.object({
  lines: z.array(LINE),
  totals: z.array(SUM).describe("Of the best offers, for each currency."),
  shops: z.array(SUM.extend({ site: z.string() })).describe("What each shop could supply, the fullest first."),
}).meta({ id: "Quote" });
export type PricedBill = z.output<typeof QUOTE>;
export type Line = PricedBill["lines"][number];
export type Sum = PricedBill["totals"][number];

function noteOn({ problem, near = [], notRefreshed, best }: Line): string {
  const numbers = near.map(({ brand, mpn }) => [brand, mpn].filter(Boolean).join(" ")).join(", ");
  return [
    problem,
    numbers && `Near: ${numbers}.`,
    best?.record.data.priceIsFrom && "The price is the lowest of a range.",
    notRefreshed && `Not checked: ${notRefreshed}.`,
  ].filter(Boolean).join(" ");
}

function sumInWords({ total, currency, linesWithVat }: Sum): string {
  const tax = linesWithVat > 0 ? `, with VAT perhaps in ${count(linesWithVat, "line")}` : " ex VAT";
  return priceText({ price: total, currency: currency ?? undefined }) + tax;
}

/** The headings of each, and then its rows. */
export function quoteTables({ lines, totals, shops }: PricedBill, now: number): Record<"lines" | "sums", string[][]> {
  const rowOf = (line: Line): string[] => {
    const { row, brand, mpn, gtin, quantity, best } = line;
    const { each, total, tax, stock, delivery, match, seen } = best ? offerInWords(best, now) : {} as never;
    const part = [brand, mpn ?? gtin].filter(Boolean).join(" ");
    return [row, part, quantity, best?.record.site, each, total, tax, stock, delivery, match, seen, noteOn(line)]
      .map((cell) => String(cell ?? ""));
  };
  const sumRow = (name: string, sum: Sum): string[] => [name, `${sum.lines} of ${lines.length}`, sumInWords(sum)];
  return {
    lines: [
      ["Row", "Part", "Qty", "Shop", "Each", "Total", "Tax", "Stock", "Delivery", "Match", "Seen", "Note"],
      ...lines.map(rowOf),
    ],
    sums: [
      ["Buying from", "Lines", "Total"],
      ...totals.map((sum) => sumRow("the best offers", sum)),
      ...shops.map((sum) => sumRow(sum.site, sum)),
    ],
  };
}

export async function printQuote(priced: PricedBill, { table, print }: Terminal, now: number): Promise<void> {
  for (const [headings, ...rows] of Object.values(quoteTables(priced, now))) {
    if (rows.length === 0) continue;
    await table(headings.map((heading) => heading.toUpperCase()), rows);
    await print("");
  }
}

const COLUMNS: Record<string, (line: Line) => unknown> = {
  "Row": ({ row }) => row,
  "MPN": ({ mpn, gtin }) => mpn ?? gtin,
  "Brand": ({ brand }) => brand,
  "Quantity": ({ quantity }) => quantity,
  "Shop": ({ best }) => best?.record.site,
  "Product": ({ best }) => best?.record.data.name,
  "Pieces to buy": ({ best }) => best?.pieces,
  "Each": ({ best }) => best?.unitPrice,
  "Total": ({ best }) => best?.total,
  "Currency": ({ best }) => best?.currency,
  "VAT": ({ best }) => best?.tax,
  "Stock": ({ best }) => best && (best.inStock ? "in stock" : "not stated"),
  "Delivery": ({ best }) => best?.record.data.delivery?.text,
  "Matched by": ({ best }) => best?.matchedBy,
  "Seen": ({ best }) => best?.record.lastSeen,
  "Offers": ({ offers }) => offers,
  "Page": ({ best }) => best?.record.url,
  "Note": noteOn,
};

/** A row for each line and nothing else, so that its columns can be sorted and summed. */
export function quoteAsCsv({ lines }: PricedBill): string {
  const rows = lines.map((line) => Object.values(COLUMNS).map((cell) => String(cell(line) ?? "")));
  return BOM + [Object.keys(COLUMNS), ...rows].map(csvLine).join("");
}
