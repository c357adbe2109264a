import { UsageError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { printable } from "../core/text.ts";
import { readUserFile } from "./read-file.ts";
import {
  addressIn,
  findDelimiter,
  findHeader,
  findUrlColumns,
  isUrlHeading,
  looksLikeAddress,
  readRows,
  type Row,
} from "./seed-layout.ts";

export interface Seeds {
  /** In the file's order, each once. */
  urls: string[];
  /** The rows that gave no URL. Lines count from 1. */
  problems: { line: number; message: string }[];
}

interface Table {
  rows: Row[];
  header?: Row;
  column: number;
}

/**
 * Reads one URL or bare host a line, or a CSV with a URL column.
 *
 * @throws {UsageError} if the file cannot be read, or could be read in two ways.
 */
export function readSeeds(file: string): Seeds {
  const table = readTable(file);
  const urls = new Set<string>();
  const problems: Seeds["problems"] = [];
  for (const row of table.rows) {
    const cell = row.cells[table.column] ?? "";
    const isTitle = table.header && row.line <= table.header.line && !looksLikeAddress(cell);
    if (isTitle || isUrlHeading(cell)) continue;
    const found = readRow(row, table);
    if (found instanceof URL) urls.add(found.href);
    else problems.push({ line: row.line, message: found });
  }
  return { urls: [...urls], problems };
}

function readTable(file: string): Table {
  const refusal = (cause: string): UsageError => new UsageError(`The seeds file ${printable(file)} ${cause}.`);
  const lines = readUserFile(file, "seeds file", 256).split(/\r\n?|\n/);
  // Excel's way to name the delimiter.
  const stated = /^"?sep=(.)"?[,;\s]*$/i.exec(lines[0])?.[1];
  if (stated) lines[0] = "";
  const { delimiter, mayBeTable } = stated ? { delimiter: stated, mayBeTable: false } : findDelimiter(lines);
  const rows = readRows(lines, delimiter);
  const header = findHeader(rows);
  if (mayBeTable && !header && /\.csv$/i.test(file)) {
    throw refusal("could hold several columns, or URLs with commas. Add a header row that calls one column url");
  }
  if (!delimiter) return { rows, header, column: 0 };

  const columns = findUrlColumns(header, rows.filter(({ line }) => line > (header?.line ?? 0)));
  if (columns.length === 1) return { rows, header, column: columns[0] };
  if (columns.length === 0) throw refusal("has no URL column. Add a header row that calls one column url");
  const names = columns.slice(0, 5).map((column) => header?.cells[column] ? quote(header.cells[column]) : column + 1);
  throw refusal(`has URLs in columns ${names.join(" and ")}. Call the one to crawl url, and rename or remove the rest`);
}

/** The row's URL, or why it has none. */
function readRow({ line, cells }: Row, { header, column }: Table): URL | string {
  if (cells.length === 0) return "a quote is not closed, or text follows a closing quote";
  const cell = cells[column];
  if (!cell) return "the URL column is empty";
  if (cell.includes("\ufffd")) return `${quote(cell)} is not UTF-8 text. Save the file as UTF-8`;
  if (/[\s,;|](https?:\/\/|www\.)/i.test(cell)) {
    return `${quote(cell)} holds more than a URL. Give each URL its own line`;
  }
  const url = addressIn(cell);
  if (!url) return `${quote(cell)} is not an http or https address`;
  // In a table, the cell's edges show that a space belongs to the URL.
  if (/\p{Cc}/u.test(cell) || (cells.length === 1 && /\s/.test(cell))) {
    return `${quote(cell)} has a space in it. Write it as %20, or put # before a comment`;
  }
  if (url.href.length > LIMITS.urlLength) return `${quote(cell)} is longer than ${LIMITS.urlLength} characters`;
  if (header && line < header.line) return `${quote(cell)} is above the header on line ${header.line}`;
  const overflows = header && cells.slice(header.cells.length).some(Boolean);
  if (overflows && url.href !== `${url.origin}/`) {
    return `there are more cells than headings, so ${quote(cell)} may be cut short. Put cells with commas in quotes`;
  }
  return url;
}

function quote(cell: string): string {
  return `"${printable(cell.slice(0, 100).replace(/:[^:/]*@/, ":…@"))}"`;
}

/** The same, for a command, which warns of each bad line. `what` is their name in a refusal. */
export function urlsIn(file: string, what: string, warn: (text: string, priority: "warning") => void): string[] {
  const { urls, problems } = readSeeds(file);
  for (const { line, message } of problems) warn(`${file}, line ${line}: ${message}`, "warning");
  if (urls.length === 0) throw new UsageError(`${file} has no ${what}. Put one URL or host on each line.`);
  return urls;
}
