/** Works out how a seeds file is laid out: a plain list or a table, and where the table keeps its URLs. */
import { CsvError, parse } from "csv-parse/sync";
import { parse as parseDomain } from "tldts";
import { isIpLiteral, parseAddress } from "../core/site.ts";

const SAMPLE_LINES = 1000;
/** A comma comes last, because it also turns up in the cells of the others. */
const DELIMITERS = ["\t", ";", "|", ","];

const URL_WORD = "(?:url|uri|web ?sei?te|web ?site|domain|link|host ?name|host|home ?page|site|web|www|seed)s?";
const QUALIFIER = "(?:start|company|business|shop|page|product|address|name)";
const URL_HEADING = new RegExp(`^(?:(?:${URL_WORD}|${QUALIFIER}) ?)?${URL_WORD}(?: ?${QUALIFIER})?$`);
const MENTIONS_URL = new RegExp(`\\b${URL_WORD}\\b`);
const NOT_A_SEED = /image|img|logo|photo|picture|thumb|icon|mail|facebook|linked ?in|twitter|instagram|\bmaps?\b/;

/** An address that someone meant as one: "Acme" and "n/a" would pass for hosts. */
export function addressIn(cell = ""): URL | undefined {
  const url = parseAddress(cell);
  if (!url) return undefined;
  if (/^https?:\/\//i.test(cell)) return url;
  const { hostname, port } = url;
  const isMeant = isIpLiteral(hostname) ? cell.includes(hostname) : /\.|^localhost$/.test(hostname) || port;
  return isMeant ? url : undefined;
}

/** Stricter, for telling columns apart: "St.Albans" has a dot but no known ending. */
export function looksLikeAddress(cell = ""): boolean {
  const host = addressIn(cell)?.hostname;
  if (!host) return false;
  return /\/\/|^www\./i.test(cell) || isIpLiteral(host) || /(^|\.)(example|test|localhost|internal)$/.test(host) ||
    parseDomain(host).isIcann === true;
}

function wordsOf(heading: string): string {
  return heading.slice(0, 100).replace(/([a-z])([A-Z])/g, "$1 $2").toLowerCase().replace(/[^a-z]+/g, " ").trim();
}

export function isUrlHeading(cell = ""): boolean {
  return URL_HEADING.test(wordsOf(cell)) && !addressIn(cell);
}

function filledCells({ cells }: Row): number {
  return cells.filter(Boolean).length;
}

/** The row that names a URL column. A title may mention websites too, but it is narrower. */
export function findHeader(rows: readonly Row[]): Row | undefined {
  let header: Row | undefined;
  let dataHasBegun = false;
  for (const row of rows.slice(0, 50)) {
    if (row.cells.some(looksLikeAddress)) {
      dataHasBegun = true;
      continue;
    }
    const mentionsUrl = !dataHasBegun && filledCells(row) > 1 &&
      row.cells.some((cell) => MENTIONS_URL.test(wordsOf(cell)));
    if (!mentionsUrl && !row.cells.some(isUrlHeading)) continue;
    if (!header || (!dataHasBegun && filledCells(row) > filledCells(header))) header = row;
  }
  return header;
}

/** A line that is no single URL, so its delimiters must be between cells. */
function isPlainlyCells({ text }: Row): boolean {
  return /[\s"]|\/[,;|]|[,;|](https?:\/\/|$)/i.test(text.split(/\s#/, 1)[0].trim()) || !addressIn(text);
}

/**
 * No delimiter means a plain list. `mayBeTable` marks a list in which every URL has as many commas as the next, and
 * which could therefore be a table without a header.
 */
export function findDelimiter(lines: readonly string[]): { delimiter?: string; mayBeTable?: boolean } {
  const sample = lines.slice(0, SAMPLE_LINES);
  const readings = DELIMITERS.map((delimiter) => {
    const rows = readRows(sample, delimiter);
    const hasHeader = (findHeader(rows)?.cells.length ?? 0) > 1;
    const addressed = rows.filter(({ cells }) => cells.some(looksLikeAddress));
    const split = addressed.filter(({ cells }) => cells.length > 1);
    return {
      delimiter,
      isTable: hasHeader || (split.length * 2 > addressed.length && split.some(isPlainlyCells)),
      isEven: split.length > 0 && addressed.every(({ cells }) => cells.length === split[0].cells.length),
      score: split.length + Number(hasHeader),
    };
  });
  const [best] = readings.filter(({ isTable }) => isTable).sort((a, b) => b.score - a.score);
  return best ? { delimiter: best.delimiter } : { mayBeTable: readings.some(({ isEven }) => isEven) };
}

/** The columns that could be the one: by heading where that settles it, and else by what they hold. */
export function findUrlColumns(header: Row | undefined, data: readonly Row[]): number[] {
  const addresses = new Map<number, number>();
  for (const { cells } of data.slice(0, SAMPLE_LINES)) {
    cells.forEach((cell, column) => {
      if (looksLikeAddress(cell)) addresses.set(column, (addresses.get(column) ?? 0) + 1);
    });
  }
  const headings = header?.cells ?? [];
  const holding = [...addresses.keys()].filter((column) => !NOT_A_SEED.test(wordsOf(headings[column] ?? "")))
    .sort((a, b) => a - b);
  const most = holding.reduce((most, column) => Math.max(most, addresses.get(column)!), 0);
  const named = holding.filter((column) => MENTIONS_URL.test(wordsOf(headings[column] ?? "")));
  const mostlyAddresses = holding.filter((column) => addresses.get(column)! * 2 > most);
  const namedButEmpty = headings.flatMap((heading, column) => isUrlHeading(heading) ? column : []).slice(-1);
  return [named, mostlyAddresses].find((columns) => columns.length > 0) ?? namedButEmpty;
}

export interface Row {
  /** Counted from 1. */
  line: number;
  text: string;
  /** Empty when a quote is never closed. */
  cells: string[];
}

const MAX_LINES_IN_A_ROW = 50;

/** Without a delimiter each line is one cell. Blank rows and `#` comments are left out. */
export function readRows(lines: readonly string[], delimiter?: string): Row[] {
  const rows: Row[] = [];
  for (let index = 0; index < lines.length; index++) {
    const text = lines[index].trim();
    // In a table, "#" may head a column of row numbers, and "#1" may start a name.
    if (text === "" || (text.startsWith("#") && !(delimiter && /^#[\d,;\t|]/.test(text)))) continue;
    const { cells, extraLines = 0 } = delimiter ? readRecord(lines, index, delimiter) : { cells: [wholeLine(text)] };
    const isBlank = cells.length > 0 && cells.every((cell) => /^[\s,;]*$/.test(cell));
    if (!isBlank) rows.push({ line: index + 1, text, cells: cells.map((cell) => cell.trim()) });
    index += extraLines;
  }
  return rows;
}

/** A line of a plain list, without a closing comment, a closing comma or its quotes. */
function wholeLine(text: string): string {
  return text.split(/\s#/, 1)[0].trim().replace(/[,;]$/, "").replace(/^"(.*)"$|^'(.*)'$/, "$1$2");
}

/** One record at a time, so that a stray quote costs its own row and not the rest of the file. */
function readRecord(
  lines: readonly string[],
  start: number,
  delimiter: string,
): { cells: string[]; extraLines?: number } {
  if (!lines[start].includes('"')) return { cells: lines[start].split(delimiter) };
  for (let end = start; end < Math.min(lines.length, start + MAX_LINES_IN_A_ROW); end++) {
    if (!lines[end].includes('"')) continue;
    try {
      const options = { delimiter, trim: true, relax_quotes: end === start, record_delimiter: "\0" };
      return { cells: parse(lines.slice(start, end + 1).join("\n"), options)[0], extraLines: end - start };
    } catch (error) {
      if (!(error instanceof CsvError)) throw error;
      if (error.code !== "CSV_QUOTE_NOT_CLOSED") break;
    }
  }
  return { cells: [] };
}
