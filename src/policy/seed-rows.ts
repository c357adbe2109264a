/** A seeds file as rows of cells, each with the line that it starts on. */
import { CsvError, parse } from "csv-parse/sync";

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
