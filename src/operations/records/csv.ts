import { stringify } from "csv-stringify/sync";
import type { CrawlRecord, Fields } from "../../core/records.ts";
import { fieldNamesOf, RECORD_TYPES } from "../../record-types/registry.ts";

/** Tells a spreadsheet that the file is UTF-8. */
const BOM = "\ufeff";
const LEADING = ["type", "site", "key", "url", "firstSeen", "lastSeen"] as const;

/** Records as CSV, a line at a time. `records` is called twice for a custom type, whose columns must first be found. */
export async function* csvLines(type: string, records: () => AsyncIterable<CrawlRecord>): AsyncGenerator<string> {
  const fields = fieldNamesOf(type) ?? await fieldsOf(records());
  const hasGroups = RECORD_TYPES.get(type)?.matcher !== undefined;
  yield BOM + line([...LEADING, ...fields, "signals", ...hasGroups ? ["group"] : []]);
  for await (const record of records()) {
    yield line([
      ...LEADING.map((name) => record[name]),
      ...fields.map((field) => cell(record.data[field])),
      cell(record.signals),
      ...hasGroups ? [cell(record.group)] : [],
    ]);
  }
}

async function fieldsOf(records: AsyncIterable<CrawlRecord>): Promise<string[]> {
  const fields = new Set<string>();
  for await (const { data } of records) for (const field of Object.keys(data)) fields.add(field);
  return [...fields];
}

function cell(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value.join("; ");
  return Object.keys(value as Fields).length === 0 ? "" : JSON.stringify(value);
}

function line(cells: readonly string[]): string {
  // Spreadsheets that split on semicolons or tabs would otherwise start a new cell, and so a formula, inside this one.
  return stringify([cells.map(asText)], { record_delimiter: "\r\n", quoted_match: /[;\t\r\n]/ });
}

/** A spreadsheet takes a cell that begins with = + - or @ as a formula, also after blanks. The apostrophe keeps it text. */
function asText(text: string): string {
  const shown = text.replace(/[^\P{Cc}\t\r\n]/gu, " ");
  return /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(shown) ? `'${shown}` : shown;
}
