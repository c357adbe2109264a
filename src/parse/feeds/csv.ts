// CSV and TSV as people save them, with any common separator. A row whose cells have moved is marked.
import { pipeline } from "node:stream";
import { CsvError, type Options, parse } from "csv-parse";
import { parse as parseAll } from "csv-parse/sync";
import { UsageError } from "../../core/errors.ts";
import { cutOff, type Feed, FEED_LIMITS, type FeedRow, rowTooLong } from "./feed.ts";
import { type Header, headerIn, noHeadings, type TableOptions, tableRow, TOP_ROWS } from "./table.ts";

const DELIMITERS = ["\t", ";", "|", "~", ","];
const LENIENT: Options = {
  // Merchant's tables quote nothing, and have inches: 12" wheel.
  relax_quotes: true,
  relax_column_count: true,
  ltrim: true,
  record_delimiter: ["\r\n", "\n", "\r"],
  max_record_size: FEED_LIMITS.rowCharacters,
};
const NUMBER = /^\p{Sc}?\s?\d[\d.,]*\s*$/u;
const WORDS = /\p{L}{3}/u;

interface Layout extends Header {
  delimiter: string;
  /** The first items, which show what a row is like. */
  sample: string[][];
}

export function readCsv(head: string, text: AsyncIterable<string>, options: TableOptions): Feed {
  const layouts = DELIMITERS.filter((delimiter) => delimiter === "," || head.includes(delimiter)).flatMap(
    (delimiter) => {
      const top = firstRecords(head, delimiter);
      const header = headerIn(top.slice(0, TOP_ROWS), options);
      return header ? { ...header, delimiter, sample: top.slice(header.height) } : [];
    },
  );
  const [layout] = layouts.sort((a, b) => b.known - a.known || b.headings.length - a.headings.length);
  if (!layout) throw noHeadings(options, "the file");
  return { format: "table", headings: layout.headings, title: layout.title, rows: rowsOf(text, layout) };
}

function firstRecords(head: string, delimiter: string): string[][] {
  const records: string[][] = [];
  try {
    parseAll(head, { ...LENIENT, delimiter, to: 4 * TOP_ROWS, on_record: (record) => (records.push(record), record) });
  } catch (error) {
    // The head may end inside a quoted cell.
    if (!(error instanceof CsvError)) throw error;
  }
  return records;
}

async function* rowsOf(text: AsyncIterable<string>, layout: Layout): AsyncGenerator<FeedRow> {
  let isOpenEnded = false;
  async function* watched(): AsyncGenerator<string> {
    for await (const chunk of text) {
      if (chunk) isOpenEnded = !/[\r\n][ \t]*$/.test(chunk.slice(-100));
      yield chunk;
    }
  }
  const parser = parse({ ...LENIENT, delimiter: layout.delimiter });
  const shiftIn = shiftTest(layout);
  let number = 0;
  // Each row waits for the next, since the last one is judged by how the file ends.
  let last: FeedRow | undefined;
  try {
    for await (const values of pipeline(watched, parser, () => {}) as AsyncIterable<string[]>) {
      if (last) yield last;
      last = tableRow(layout, ++number, values);
      if (last && values.some((value) => holdsRows(value, layout))) throw openQuote(number);
      if (last) last.problem = shiftIn(values);
    }
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw (error.code === "CSV_MAX_RECORD_SIZE" ? rowTooLong : openQuote)(parser.info.records + 1);
  }
  if (last && isOpenEnded && last.values.length <= layout.headings.findLastIndex(Boolean)) {
    throw cutOff(`it ends in the middle of row ${number}`);
  }
  if (last) yield { ...last, isOpenEnded };
}

/** Some writers end every row with a separator, and some leave out empty last cells. The other rows show which. */
function shiftTest({ headings, sample, delimiter }: Layout): (values: string[]) => string | undefined {
  const width = headings.length;
  const whole = sample.filter((values) => values.length >= width && values.some(Boolean) && !hasSplitNumber(values));
  const usual = whole.length > 0 ? Math.min(...whole.map((values) => values.length)) : width;
  const isAll = (kind: RegExp): boolean[] =>
    headings.map((_, column) => {
      const cells = whole.filter((values) => values.length === usual).flatMap((values) => values[column] || []);
      return cells.length > 0 && cells.every((cell) => kind.test(cell));
    });
  const [numbers, words] = [isAll(NUMBER), isAll(WORDS)];
  const isOutOfPlace = (cell: string, column: number): boolean =>
    (numbers[column] && WORDS.test(cell) && !/\d|^(?:POA|TBC)$/i.test(cell)) || (words[column] && NUMBER.test(cell));
  const short = sample.filter((values) => values.length > 1 && values.length < width).length;
  const writesEmptyCells = 2 * short <= whole.length && whole.some((values) => !values[width - 1]);
  // Where rows differ in length, `325,000` shows only as a small number among large ones, before three odd digits.
  const isSplit = (cell: string, column: number, values: string[]): boolean =>
    /^\p{Sc}?\d{1,3}$/u.test(cell) && /^\d{3}(?:\.\d\d)?$/.test(values[column + 1] ?? "") &&
    sample.some((other) => /\d,?\d{3}|\dk/.test(other[column] ?? "")) &&
    sample.every((other) => !/^\d{3}/.test(other[column + 1] ?? "") || /^\p{Sc}?\d{1,3}$/u.test(other[column])) &&
    (/^0/.test(values[column + 1]) ||
      /price|rent/i.test(headings[column]) && /bed|bath|type|status/i.test(headings[column + 1]));
  return (values) => {
    if (delimiter === "," && short > 0 && values.some(isSplit)) {
      return "A comma in one of its numbers has split it in two. Quote that number.";
    }
    const counts = `It has ${values.length} values for ${width} columns`;
    if (values.length > usual || values.slice(width).some((value) => value.trim())) {
      return `${counts}. Quote any that holds the separator.`;
    }
    const isShort = values.length > 1 && values.length < width && (writesEmptyCells || values.some(isOutOfPlace));
    return isShort ? `${counts}, and is unlike the other rows. One may be missing.` : undefined;
  };
}

/** As an unquoted `325,000` leaves, in a row that then ends in an empty cell. */
function hasSplitNumber(values: string[]): boolean {
  return !values.at(-1) && /(?:^|\t)\p{Sc}?\d{1,3}\t(?:0\d\d|\d[05]0|99\d)(?:\.\d\d)?\t/u.test(values.join("\t"));
}

/** A stray quote swallows the rows down to the next one, and they would then be withdrawn. */
function holdsRows(value: string, { delimiter, headings }: Layout): boolean {
  if (!value.includes("\n")) return false;
  // Prose has commas too, but with a space after them.
  const breaks = value.split(delimiter).slice(1).filter((after) => delimiter === "\t" || !after.startsWith(" "));
  return breaks.length >= Math.max(2, headings.length - 1) && !/<\/\w+>/.test(value);
}

function openQuote(number: number): UsageError {
  return new UsageError(`A quote that opens in row ${number} is not closed there. The feed may be cut off.`);
}
