// Prices a whole bill of materials: each line's best offer, the totals, and what each shop could supply.
import * as z from "zod";
import { count } from "../../core/text.ts";
import { MINUTE } from "../../core/time.ts";
import { Groups } from "../../records/matching/groups.ts";
import { nearNumbers, type NumberedOffer, offersForEach, TOO_MANY } from "../../records/matching/offers.ts";
import { adoptBrands } from "../../records/matching/stored-groups.ts";
import { chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { FILE, text } from "../fields.ts";
import { TERMS_OF_ORDER } from "../offers.ts";
import { checkInput, operation } from "../operation.ts";
import type { BillLine } from "./bill.ts";
import { type Line, type PricedBill, printQuote, QUOTE, quoteAsCsv, type Sum } from "./report.ts";

const LINES_AT_ONCE = 100;
const REFRESH_FOR = 2 * MINUTE;
/** A price that has risen makes another offer the best, which is then checked in its turn. */
const REFRESH_ROUNDS = 3;

const INPUT = {
  file: FILE,
  sheet: text(200).optional().describe("The workbook's sheet, where several have headings."),
  encoding: text(100).optional().describe("A CSV file's encoding, such as windows-1252 (default: utf-8)."),
  currency: z.string().regex(/^[A-Za-z]{3}$/, "Give a code such as GBP").optional()
    .describe("The currency to buy in where a line has a choice (default: the one that most offers are in)."),
  ...TERMS_OF_ORDER,
  refresh: z.boolean().optional().describe("Read the best offers' pages again first, for up to two minutes."),
};
type Terms = Omit<z.output<z.ZodObject<typeof INPUT>>, "file">;

export const quote = operation({
  summary: "Price a bill of materials, from a CSV file or an Excel workbook",
  route: "POST /quotes",
  scope: "read",
  writesWith: "refresh",
  input: INPUT,
  blames: "file",
  output: QUOTE,
  async run({ file, ...terms }, { store, policy }): Promise<PricedBill> {
    // `--help` loads every operation, and has no use for the table readers or the crawler.
    const bill = await (await import("./bill.ts")).readBill(file, terms);
    await adoptBrands(store, policy.matching);
    const [checked, unchecked] = [new Set<number>(), new Map<number, string>()];
    const endAt = await store.now() + REFRESH_FOR;
    for (let round = 0;; round++) {
      const lines = await priceLines(store, bill, terms);
      const ids = [...new Set(lines.flatMap(({ best }) => terms.refresh && best ? best.id : [])).difference(checked)];
      if (round === REFRESH_ROUNDS) ids.forEach((id) => unchecked.set(id, "other offers were checked first"));
      if (round === REFRESH_ROUNDS || ids.length === 0) return summed(lines, unchecked);
      const { refreshRecords } = await import("./refresh-prices.ts");
      for (const [id, why] of await refreshRecords(store, policy, ids, endAt)) unchecked.set(id, why);
      for (const id of ids) checked.add(id);
    }
  },
  command: {
    usage: "quote <file>",
    example: "quote bom.xlsx --refresh",
    flags: { format: z.enum(["table", "csv"]).default("table").describe("A table, or a spreadsheet.") },
    async run({ format, ...typed }, terminal): Promise<void> {
      const context = await terminal.context();
      const priced = await quote.declared.run(checkInput(INPUT, typed), context);
      if (terminal.json) await terminal.list(priced.lines, {});
      else if (format === "csv") await terminal.write(quoteAsCsv(priced));
      else await printQuote(priced, terminal, await context.store.now());
      const left = priced.lines.filter(({ best }) => !best).length;
      if (left > 0) terminal.note(`${left} of ${count(priced.lines.length, "line")} could not be priced.`);
    },
  },
});

interface PricedLine extends Omit<Line, "best"> {
  best?: NumberedOffer;
  /** Each shop's cheapest that can be bought, the lowest total first. */
  usable: NumberedOffer[];
}

async function priceLines(
  store: Store,
  bill: BillLine[],
  { currency, condition, vatRate }: Terms,
): Promise<PricedLine[]> {
  const groups = await Groups.of(store);
  const queryOf = ({ mpn, gtin, brand, quantity }: BillLine) =>
    ({ mpn: mpn ?? undefined, gtin, brand: brand ?? undefined, quantity: quantity!, condition, vatRate }) as const;
  const lines: PricedLine[] = [];
  for (const some of chunks(bill, LINES_AT_ONCE)) {
    const asked = some.filter(({ problem }) => !problem);
    const found = await offersForEach(store, groups, asked.map(queryOf));
    for (const line of some) {
      const offers = line.problem ? [] : found[asked.indexOf(line)];
      const usable = usableAmong(offers ?? []);
      const problem = line.problem ?? (usable.length > 0 ? undefined : whyNone(offers));
      const near = offers?.length === 0 && !line.problem ? await nearNumbers(store, groups, queryOf(line)) : undefined;
      lines.push({ ...line, offers: offers?.length ?? 0, ...problem && { problem }, ...near && { near }, usable });
    }
  }
  // Totals in two currencies cannot be compared.
  const supplied = lines.flatMap(({ usable }) => usable.flatMap(({ offer }) => offer.currency ?? []));
  const commonest = [...Map.groupBy(supplied.sort(), String).values()].sort((a, b) => b.length - a.length);
  const preferred = [currency?.toUpperCase(), ...commonest.map(([code]) => code), null];
  return lines.map((line) => ({
    ...line,
    best: preferred.map((code) => line.usable.find(({ offer }) => offer.currency === code)).find(Boolean),
  }));
}

function usableAmong(offers: NumberedOffer[]): NumberedOffer[] {
  const cheapest = offers.filter(({ offer }) => offer.total !== null && offer.inStock !== false)
    .sort((a, b) => Number(a.offer.total) - Number(b.offer.total));
  const byShop = Map.groupBy(cheapest, ({ offer }) => `${offer.record.site} ${offer.currency}`);
  return [...byShop.values()].map(([one]) => one);
}

function whyNone(offers: NumberedOffer[] | undefined): string {
  if (!offers) return TOO_MANY;
  if (offers.length === 0) return "No offer was found.";
  return offers.some(({ offer }) => offer.total !== null)
    ? "No shop has that many in stock."
    : "No shop gives a price.";
}

function summed(lines: PricedLine[], unchecked: Map<number, string>): PricedBill {
  const sums = (offers: NumberedOffer[]): Sum[] =>
    [...Map.groupBy(offers.map(({ offer }) => offer), ({ currency }) => currency)].map(([currency, some]) => ({
      currency,
      lines: some.length,
      total: (some.reduce((cents, { total }) => cents + Math.round(100 * Number(total)), 0) / 100).toFixed(2),
      linesWithVat: some.filter(({ tax }) => tax !== "excluded").length,
    }));
  const bySite = Map.groupBy(lines.flatMap(({ usable }) => usable), ({ offer }) => offer.record.site);
  return {
    lines: lines.map(({ best, usable: _, ...line }) => ({
      ...line,
      best: best?.offer ?? null,
      ...best && unchecked.has(best.id) && { notRefreshed: unchecked.get(best.id) },
    })),
    totals: sums(lines.flatMap(({ best }) => best ?? [])),
    shops: [...bySite].flatMap(([site, offers]) => sums(offers).map((sum) => ({ site, ...sum })))
      .sort((a, b) => b.lines - a.lines || Number(a.total) - Number(b.total)),
  };
}
