// Reads a bill of materials as buyers save one. A line that cannot be read says why, and the rest are still priced.
import { UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import type { FeedRow } from "../../parse/feeds/feed.ts";
import { openFeed, type OpenOptions } from "../../parse/feeds/open.ts";
import { openFile, spool } from "../../records/feeds/spool.ts";
import { checkQuery } from "../../records/matching/offers.ts";
import type { Line } from "./report.ts";

export const BILL_LIMITS = { lines: 5000, uploadBytes: 4 * 2 ** 20 } as const;

export type BillLine = Pick<Line, "row" | "mpn" | "gtin" | "brand" | "quantity" | "problem">;

const MAKER = "(?:manufacturers?|mfr|mfg|manuf|makers?|oem)";
const NUMBER = "(?:number|num|no|nr|code)";
const UNFITTED = "dn[pfi]|do not (?:populate|place|fit|install)|not (?:fitted|populated)|no ?(?:fit|pop)";
/** Of several columns that would do, the one that matches earliest is read. */
const HEADINGS = {
  mpn: [
    `mpn|${MAKER} ?(?:part ?${NUMBER}?|p ?n|${NUMBER}|ref)|hersteller ?(?:teile|artikel)?nummer`,
    `part ?${NUMBER}|p ?n|(?:cat|catalog|catalogue|model) ${NUMBER}|teilenummer|artikelnummer`,
    "part|model|sku|(?:product|item|stock|order) code",
  ],
  gtin: ["gtin|ean|ean ?13|upc|barcode"],
  brand: [`(?:brand|make|${MAKER})(?: name)?|hersteller|fabricant`],
  unfitted: [UNFITTED],
  quantity: [
    "(?:total|order) (?:quantity|qty)|(?:quantity|qty) (?:total|to order|required|reqd?|needed)",
    "quantity|qty|qnty|quant|menge|anzahl|quantité",
    "(?:quantity|qty) (?:pcs|pieces|units|each|per .*)|count|pcs|pieces|units|required|needed|no off",
  ],
};
const PATTERNS = Object.entries(HEADINGS)
  .map(([field, all]) => [field, all.map((words) => new RegExp(`^(?:${words})(?: 1)?$`))] as const);
type Columns = Partial<Record<keyof typeof HEADINGS, number>>;

/** Alone in a cell, or after a value: "10k (DNP)". */
const MARKED_UNFITTED = new RegExp(`^(?:\\d\\S*[ /_,(-]+)?(?:${UNFITTED})\\)?$`, "i");
const TOTAL = /^(?:grand |sub-?)?totals?:?$/i;
const QUANTITY =
  /^(?:x ?)?([1-9]\d{0,2}(?:[,\s'’]\d{3})+|\d+)(?:[.,](\d+))? ?(?:x|pcs?|pieces?|ea|each|off|units?|m|kg|l)?\.?$/i;

type Source = string | AsyncIterable<Uint8Array>;
type Options = Pick<OpenOptions, "sheet" | "encoding">;

export function readBill(source: Source, options: Options): Promise<BillLine[]> {
  return linesIn(source, options).catch((error) => {
    // The table reader calls every file a feed.
    throw error instanceof UsageError ? new UsageError(error.message.replace(/(?<=\bthe )feed\b/i, "bill")) : error;
  });
}

async function linesIn(source: Source, options: Options): Promise<BillLine[]> {
  await using file = await (typeof source === "string" ? openFile(source) : spool(source, BILL_LIMITS.uploadBytes));
  const isHeading = (cell: string): boolean => Object.keys(columnsOf([cell])).length > 0;
  await using table = await openFeed(file, { ...options, isHeading, examples: ["MPN"] });
  if (!table.headings) throw new UsageError("A bill of materials is a table: a CSV file or an Excel workbook.");
  const columns = columnsOf(table.headings);
  if (columns.mpn === undefined && columns.gtin === undefined) {
    throw new UsageError("The bill has no column of part numbers. Head it MPN, Part number or GTIN.");
  }
  const rows: FeedRow[] = [];
  for await (const row of table.rows) {
    if (columns.quantity === undefined) checkHasNoCounts(table.headings, columns, row);
    if (rows.push(row) > BILL_LIMITS.lines) {
      throw new UsageError(`A bill may have ${count(BILL_LIMITS.lines, "line")} at most. Split it.`);
    }
  }
  const hasDecimalCommas = rows.some(({ values }) => /\d,\d\d?(?!\d)/.test(values[columns.quantity!] ?? ""));
  const lines = rows.flatMap((row) => lineOf(row, columns, hasDecimalCommas) ?? []);
  if (lines.length === 0) throw new UsageError("The bill has no lines under its headings.");
  return lines;
}

function columnsOf(headings: readonly string[]): Columns {
  const names = headings.map((heading) =>
    heading.toLowerCase().replace(/['’]/g, "").replace("#", " no").replace(/[^\p{L}\d]+/gu, " ").trim()
  );
  return Object.fromEntries(PATTERNS.flatMap(([field, patterns]) => {
    const column = patterns.map((pattern) => names.findIndex((name) => pattern.test(name))).find((at) => at >= 0);
    return column === undefined ? [] : [[field, column]];
  }));
}

/** A plain list means one of each, but a column of counts under another heading must not be passed over. */
function checkHasNoCounts(headings: string[], columns: Columns, { values }: FeedRow): void {
  const at = values.findIndex((value, at) => !Object.values(columns).includes(at) && QUANTITY.test(value.trim()));
  if (at < 0) return;
  throw new UsageError(`The bill has no column headed Quantity or Qty. If "${headings[at] ?? ""}" is it, rename it.`);
}

/** Undefined for a section's title, a note or a total. */
function lineOf(
  { number: row, values, problem }: FeedRow,
  columns: Columns,
  hasDecimalCommas: boolean,
): BillLine | undefined {
  const [mpn, gtin, brand, wanted] = [columns.mpn, columns.gtin, columns.brand, columns.quantity]
    .map((column) => values[column!]?.trim().replace(/^'|^="(.*)"$/, "$1") || undefined);
  if (!(mpn ?? gtin ?? wanted) || TOTAL.test(mpn ?? values.find(Boolean)!.trim())) return undefined;
  const line: BillLine = { row, mpn: mpn ?? null, ...gtin && { gtin }, brand: brand ?? null, quantity: null };
  try {
    if (problem) throw new UsageError(problem);
    const isUnfitted = values.some((value, at) => at !== columns.brand && MARKED_UNFITTED.test(value.trim())) ||
      /^ *(?:x|y|yes|true|1) *$/i.test(values[columns.unfitted!]);
    if (isUnfitted) throw new UsageError("It is marked as not to be fitted.");
    line.quantity = columns.quantity === undefined ? 1 : quantityIn(wanted ?? "", hasDecimalCommas);
    if (!mpn && !gtin) throw new UsageError("It has no part number.");
    if (/^\d[.,]\d+E\+\d+$/i.test(mpn ?? gtin!)) {
      throw new UsageError("A spreadsheet has rounded its number. Format that column as text, and type it again.");
    }
    checkQuery({ mpn, gtin, brand, quantity: line.quantity });
    return line;
  } catch (error) {
    if (!(error instanceof UsageError)) throw error;
    return { ...line, problem: error.message };
  }
}

/** Part of a piece or of a metre is bought as a whole one. */
function quantityIn(text: string, hasDecimalCommas: boolean): number {
  const usual = text.normalize("NFKC").replace(
    /[.,](?=\d{3})/g,
    (mark) => (mark === ",") === hasDecimalCommas ? "." : ",",
  );
  const [, whole, fraction = ""] = QUANTITY.exec(usual) ?? [];
  if (!whole) {
    throw new UsageError(text ? `Its quantity, "${text.slice(0, 40)}", is not a number.` : "It has no quantity.");
  }
  if (fraction.length === 3 && /^[1-9]\d{0,2}$/.test(whole)) {
    throw new UsageError(
      `Its quantity, "${text}", may be ${whole} or ${whole}${fraction}. Write it in digits alone.`,
    );
  }
  return Math.ceil(Number(`${whole.replace(/\D/g, "")}.${fraction}`));
}
