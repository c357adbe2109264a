// A sheet of an Excel workbook, as a table. The parts are unzipped here and not by the library, so that our limits
// hold, and because Excel puts a sheet before its strings, which would make the library keep all of it in memory.
import { Buffer } from "node:buffer";
import type { FileHandle } from "node:fs/promises";
import { crc32 } from "node:zlib";
import { type CellValue, decodeCol, encodeCol, WorkbookReader, WorksheetReader } from "@cj-tech-master/excelts";
import { format, isPercentFormat } from "numfmt";
import { UsageError } from "../../core/errors.ts";
import { type Feed, FEED_LIMITS, type FeedRow, FeedTooLarge } from "./feed.ts";
import { type Header, headerIn, noHeadings, type TableOptions, tableRow, TOP_ROWS } from "./table.ts";
import type { Zip } from "./unpack.ts";

const MAX_SHEETS = 100;
/** What is held in memory while the rows stream, with the most bytes of each. */
const SHARED_PARTS = {
  "xl/_rels/workbook.xml.rels": FEED_LIMITS.partBytes,
  "xl/workbook.xml": FEED_LIMITS.partBytes,
  "xl/styles.xml": FEED_LIMITS.partBytes,
  "xl/sharedStrings.xml": FEED_LIMITS.workbookTextBytes,
};
const LAST_ITEM = /^[^]*(?=<(?:\w+:)?(?:row|si|hyperlink|mergeCell)\b)/;
/** What the library would misread: phonetic guides, the joins in a cell of several fonts, and column widths. */
const NOT_TEXT =
  /<rPh\b[^<]*(?:<t\b[^<]*<\/t>)?<\/rPh>|<\/t><\/r><r>(?:<rPr>(?:<[^<>]*\/>)*<\/rPr>)?<t\b[^<>/]*>|<col [^<>]*\/>/g;

type Rows = AsyncGenerator<[number: number, values: string[], hasFraction: boolean]>;

/** A feed is read twice, and its strings take the most memory. */
const books = new WeakMap<FileHandle, WorkbookReader>();

export async function openWorkbook(
  file: FileHandle,
  zip: Zip,
  options: TableOptions & { sheet?: string },
): Promise<Feed & AsyncDisposable> {
  const book = books.get(file) ?? await readSharedParts(zip);
  books.set(file, book);
  const all = book.model?.sheets ?? [];
  const wanted = options.sheet?.trim().toLowerCase();
  const sheets = all.filter(({ name, state = "visible" }) =>
    wanted === undefined ? state === "visible" : name.trim().toLowerCase() === wanted
  );
  const listed = (some: { name: string }[]): string => some.slice(0, 10).map(({ name }) => `"${name}"`).join(", ");
  if (sheets.length === 0) throw new UsageError(`The workbook has no such sheet. It has ${listed(all) || "none"}.`);
  if (sheets.length > MAX_SHEETS) {
    throw new FeedTooLarge(`The workbook has over ${MAX_SHEETS} sheets. Give --sheet NAME.`);
  }

  const tables = [];
  for (const { name, rId } of sheets) {
    const target = book.workbookRels?.find(({ Id }) => Id === rId)?.Target ?? "";
    const read = (): Rows => rowsIn(book, zip.read(target.startsWith("/") ? target.slice(1) : `xl/${target}`));
    const header = headerIn(await topOf(read()), options);
    if (header) tables.push({ name, header, read });
  }
  // A sheet of notes may have a word or two that we know.
  const most = Math.max(...tables.map(({ header }) => header.known));
  const [table, ...others] = tables.filter(({ header }) => 2 * header.known > most);
  if (!table) throw noHeadings(options, `the sheet ${listed(sheets)}`);
  if (others.length > 0) {
    throw new UsageError(
      `The workbook has tables on several sheets: ${listed([table, ...others])}. Give --sheet NAME.`,
    );
  }
  const rows = itemsIn(table.read(), table.header);
  const { headings, title } = table.header;
  return { format: "table", headings, title, rows, [Symbol.asyncDispose]: () => rows[Symbol.asyncDispose]() };
}

async function topOf(rows: Rows): Promise<string[][]> {
  const top: string[][] = Array.from({ length: TOP_ROWS }, () => []);
  for await (const [number, values] of rows) {
    if (number > TOP_ROWS) break;
    top[number - 1] = values;
  }
  return top;
}

async function* itemsIn(rows: Rows, header: Header): AsyncGenerator<FeedRow> {
  for await (const [number, values, hasFraction] of rows) {
    const row = tableRow(header, number, values);
    if (row) yield { ...row, hasFraction };
  }
}

/** The library takes only a zip, so it is given one of these parts alone, with nothing packed. */
async function readSharedParts(zip: Zip): Promise<WorkbookReader> {
  const pieces: Uint8Array[] = [];
  for (const [name, most] of Object.entries(SHARED_PARTS).filter(([name]) => zip.names.includes(name))) {
    const chunks = await Array.fromAsync(plainXml(zip.read(name, most)));
    const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    const header = Buffer.alloc(30).fill("PK\x03\x04", 0, 4);
    const numbers = [chunks.reduce((sum, chunk) => crc32(chunk, sum), 0), size, size, name.length];
    numbers.forEach((number, index) => header.writeUInt32LE(number, 14 + 4 * index));
    pieces.push(header, Buffer.from(name), ...chunks);
  }
  pieces.push(Buffer.alloc(22).fill("PK\x05\x06", 0, 4));
  const book = new WorkbookReader(Buffer.concat(pieces.splice(0)), { styles: "cache" });
  await Array.fromAsync(book.parse()).catch(damaged);
  // Only what it has parsed is needed now.
  book.input = book.stream = undefined!;
  return book;
}

async function* rowsIn(workbook: WorkbookReader, xml: AsyncIterable<Uint8Array>): Rows {
  const sheet = new WorksheetReader({ workbook, id: 1, iterator: plainXml(xml), options: { worksheets: "emit" } });
  let number = 0;
  try {
    for await (const row of sheet) {
      const values: string[] = [];
      let hasFraction = false;
      row.eachCell(({ value, result, numFmt }, column) => {
        values[column - 1] = textOf(value, String(numFmt ?? ""));
        hasFraction ||= [value, result].some((number) => typeof number === "number" && !Number.isInteger(number));
      });
      yield [number = Math.max(row.number, number + 1), Array.from(values, (value) => value ?? ""), hasFraction];
    }
  } catch (error) {
    damaged(error);
  }
}

/** In pieces that hold whole rows, and without the `x:` that some writers put on every element. */
async function* plainXml(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  const plain = (xml: string): Buffer => Buffer.from(addressed(xml.replace(/(?<=<\/?)x:/g, "").replace(NOT_TEXT, "")));
  const decoder = new TextDecoder();
  let held = "";
  for await (const chunk of bytes) {
    const text = decoder.decode(chunk, { stream: true });
    const whole = LAST_ITEM.exec(text)?.[0];
    if (whole !== undefined) yield plain(held + whole);
    held = whole === undefined ? held + text : text.slice(whole.length);
    if (held.length > FEED_LIMITS.partBytes) throw new FeedTooLarge("A row of the workbook is too large to be one.");
  }
  yield plain(held);
}

/** A row or a cell need not give its place, and a date may be ISO 8601 text. The library takes neither. */
function addressed(xml: string): string {
  if (!/<(?:c|row)\b(?! r=)| t="d"/.test(xml)) return xml;
  let column = -1;
  return xml.replace(/<(row|c)\b([^<>]*)/g, (_, tag, attributes) => {
    const letters = /\sr=["']([A-Z]*)/.exec(attributes)?.[1];
    column = tag === "row" ? -1 : letters ? decodeCol(letters) : column + 1;
    const place = letters === undefined ? ` r="${tag === "c" ? encodeCol(column) : ""}1"` : "";
    return `<${tag}${place}${attributes.replace(' t="d"', ' t="str"')}`;
  });
}

/** What the cell shows, but that no number is rounded and a date is year first. */
function textOf(value: CellValue, pattern: string): string {
  if (typeof value === "number") return Number.isFinite(value) ? numberText(value, pattern) : "#VALUE!";
  if (value instanceof Date) return value.toJSON()?.replace(/T00:00:00.000Z$/, "") ?? "#VALUE!";
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if ("richText" in value && value.richText) return value.richText.map(({ text }) => text ?? "").join("");
  if ("error" in value) return value.error;
  // A formula that was never calculated has no result.
  return textOf("result" in value && value.result !== undefined ? value.result : "#N/A", pattern);
}

function numberText(value: number, pattern: string): string {
  const exact = (number: number): number => Number(number.toPrecision(15));
  if (pattern.includes("%") && isPercentFormat(pattern)) return `${exact(100 * value)}%`;
  const sign = /\p{Sc}|\b(?:GBP|EUR|USD)\b/u.exec(pattern.replaceAll("[$", ""))?.[0] ?? "";
  // A code keeps the leading zeros that its format gives it.
  const isCode = !sign && Number.isInteger(value) && /^[^.,#?;]*00[^.,#?;]*$/.test(pattern);
  return isCode ? format(pattern, value, { throws: false }) : `${sign}${exact(value)}`;
}

function damaged(error: unknown): never {
  // The library's own message may quote a cell.
  throw error instanceof UsageError ? error : new UsageError("The workbook is damaged. Open it and save it again.");
}
