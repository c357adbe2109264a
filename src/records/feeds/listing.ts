// One row's cells, as a record type's mapping reads them.
import { decodeHTMLStrict } from "entities/decode";
import type { Fields } from "../../core/records.ts";
import type { Resolved } from "../../extract/extractor.ts";
import { DATE, readFlag } from "../../extract/fields.ts";
import type { PageText } from "../../extract/region.ts";
import type { FeedFormat } from "../../parse/feeds/feed.ts";
import { currencyIn, type DecimalMark, readAmount } from "../../parse/values/amounts.ts";
import type { Locale } from "../../parse/values/currencies.ts";
import { readDate } from "../../parse/values/dates.ts";
import { BadRow, type Listing, type PriceOptions, quoted } from "../../record-types/feed-mapping.ts";
import type { RecordType } from "../../record-types/record-type.ts";
import type { NamedRow } from "./columns.ts";

const MAX_CELL = 2000;
/** What a spreadsheet or a database writes in an empty cell. */
const NOTHING = /^(?:n\/a|#n\/a|#[a-z/0]+[!?]|null|nan|none|\p{Sc}?\s*[-–—]+\s*\p{Sc}?)$/iu;
/** Whoever writes one of these beside an amount uses a decimal point. */
const POINT_CURRENCIES = new Set(["GBP", "USD", "AUD", "NZD", "JPY", "CNY", "INR"]);
/** Most cells need no tidying. */
const PLAIN = /^[\w.,:/?=#%+()£-]+(?: [\w.,:/?=#%+()£-]+)*$/;
/** `'0012` and `="0012"` are how a spreadsheet is kept from reading a number. */
const MARKED_AS_TEXT = /^'(?=[=+\-@\d])|^="([^"]*)"$/;
const MARKUP = /<\/?(?:b|i|u|p|br|em|strong|span|div|font|sup|sub)\b[^<>]*>/gi;

const NUMERIC_DATE = /^(\d\d?)[/.-](\d\d?)[/.-](?:\d{4}|\d\d)\b/;

/** What a feed's other rows show about how its sender writes. */
export class Habits {
  readonly marks: Set<DecimalMark> = new Set();
  readonly dateOrders: Set<"day" | "month"> = new Set();

  learn({ values }: NamedRow, locale: Locale): void {
    for (const column in values) {
      const cell = values[column] ?? "";
      const [, first, second] = /key|sku|mpn|name|address/i.test(column) ? [] : NUMERIC_DATE.exec(cell) ?? [];
      if (+first > 12 !== +second > 12) this.dateOrders.add(+first > 12 ? "day" : "month");
      const readings = /^(?:price|salePrice|surcharge)\b/.test(column) && readAmount(cell, locale)?.readings;
      if (readings && !(readings["."] && readings[","])) this.marks.add(readings["."] ? "." : ",");
    }
  }
}

/** What the rows of one feed share. */
export interface FeedContext {
  type: RecordType;
  format: FeedFormat;
  now: number;
  /** Stands for a page of the site, for the readers that ask where they are. */
  page: PageText;
  locale: Locale;
  /** A table's columns. */
  columns?: ReadonlySet<string>;
  habits: Habits;
  note: string;
}

export class RowListing implements Listing<Fields> {
  readonly item: Resolved<Fields> = { data: {}, evidence: {}, confidence: {} };
  readonly warnings: string[] = [];
  privateData?: Fields;

  constructor(readonly feed: FeedContext, private readonly row: NamedRow) {}

  get now(): number {
    return this.feed.now;
  }

  get format(): FeedFormat {
    return this.feed.format;
  }

  get note(): string {
    return this.feed.note;
  }

  get columns(): string[] {
    return Object.keys(this.row.values);
  }

  has(column: string): boolean {
    return this.feed.columns?.has(column) ?? column in this.row.values;
  }

  heading(column: string): string {
    return this.row.headings[column] ?? column;
  }

  peek(column: string): string | undefined {
    return this.row.values[column];
  }

  text(column: string): string | undefined {
    const cell = this.peek(column);
    if (cell === undefined || NOTHING.test(cell)) return undefined;
    if (cell.includes("\ufffd")) {
      throw new BadRow(
        `Its ${this.heading(column)} has bytes that do not fit the encoding. ` +
          "Name the file's own with --encoding, such as --encoding windows-1252.",
      );
    }
    if (cell.length <= MAX_CELL && PLAIN.test(cell)) return cell;
    const cut = cell.slice(0, MAX_CELL).toWellFormed().replace(MARKED_AS_TEXT, "$1");
    // A link's `&copy=1` has no semicolon, and so stays.
    const plain = /[&<]/.test(cut) ? decodeHTMLStrict(cut).replace(MARKUP, " ") : cut;
    return plain.replace(/[\s\p{Cc}]+/gu, " ").replaceAll("\u200b", "").trim().normalize() || undefined;
  }

  price(column: string, { mark: usual, without }: PriceOptions = {}): ReturnType<Listing<Fields>["price"]> {
    const name = (): string => `Its ${this.heading(column)}, ${quoted(this.peek(column)!)},`;
    if (this.peek(column)?.startsWith("#")) throw new BadRow(`${name()} is a formula that has no result.`);
    const cell = this.text(column);
    if (cell === undefined) {
      if (this.peek(column) && column === "price") {
        this.warn(`Its price is ${quoted(this.peek(column)!)}, so it has none.`);
      }
      return undefined;
    }
    const { habits: { marks }, locale } = this.feed;
    const read = readAmount(without ? cell.replace(without, "").trim() : cell, locale);
    if (!read) throw new BadRow(`${name()} is not an amount such as 4.50.`);
    const { ".": point, ",": comma } = read.readings;
    const byCurrency = marks.size === 0 && POINT_CURRENCIES.has(read.currency ?? "") ? "." : undefined;
    const mark = usual ?? (marks.size === 1 ? [...marks][0] : byCurrency);
    const amount = point && comma && point !== comma ? mark && read.readings[mark] : point ?? comma;
    if (!amount) {
      throw new BadRow(
        `${name()} could be ${point} or ${comma}, and the other prices do not show which is the decimal mark. ` +
          "Write it with two or four decimal places.",
      );
    }
    return { amount, currency: read.currency ?? currencyIn(this.heading(column), locale), words: read.words };
  }

  date(column: string): string | undefined {
    const cell = this.text(column)?.replace(/^(\d{4})\/(\d\d)\//, "$1-$2-");
    if (!cell) return undefined;
    const [day, month] = ["gb", "us"].map((country) => readDate(cell, { country }));
    const { habits: { dateOrders }, locale, format } = this.feed;
    // Nobody writes the month first with dots, on a British site or in Rightmove's formats.
    const usual = /^\d+\./.test(cell) || locale.country === "gb" || format !== "table" ? ["day"] : [];
    const [order, rival] = dateOrders.size > 0 ? dateOrders : usual;
    const isOpen = day && month && day.value !== month.value;
    const date = !isOpen ? day ?? month : rival || !order ? undefined : order === "day" ? day : month;
    if (isOpen && !date) {
      this.warn(`Its ${this.heading(column)} could be ${day.value} or ${month.value}. Write it year first.`);
    }
    return date ? cell.replace(date.text, date.value) : cell;
  }

  valueIn(name: string, words: string | undefined): unknown {
    if (!words) return undefined;
    const field = this.feed.type.fields[name];
    if (field.kind === "boolean" && readFlag(words) !== undefined) return readFlag(words);
    const read = (text: string): unknown =>
      (field.choices || field.kind === "integer" ? field.read(text) : undefined) ??
        this.valuesIn(name, text)?.[name];
    // A spreadsheet writes 3 as 3.0, and a database as 3.0000.
    return read(field.kind === "integer" ? words.replace(/^(\d+)[.,](?:0{1,2}|0{4,})$/, "$1") : words) ??
      read(words.normalize("NFKC").replace(/\.$/, ""));
  }

  valuesIn(name: string, words: string): Fields | undefined {
    return this.feed.type.extractor.readField(name, words, this.feed.page);
  }

  take(...names: string[]): void {
    for (const name of names) {
      const isDate = this.feed.type.fields[name].read === DATE.read;
      const text = isDate ? this.date(name) : this.text(name);
      if (isDate && NUMERIC_DATE.test(text ?? "") && readDate(text!, {})) continue;
      const value = this.valueIn(name, text);
      if (value !== undefined) this.set({ [name]: value }, this.text(name));
      // The cell is not quoted, since it may hold a person's name or number.
      else if (text) this.warn(`Its ${this.heading(name)} could not be read, so it is left out.`);
    }
  }

  set(values: Fields, text: string | undefined): void {
    const { data, evidence, confidence } = this.item;
    for (const [name, value] of Object.entries(values)) {
      if (value === undefined || name in data) continue;
      [data[name], evidence[name], confidence[name]] = [value, { source: "feed", text: text ?? "" }, 1];
    }
  }

  keepPrivate(values: Fields): void {
    this.privateData = values;
  }

  warn(message: string): void {
    this.warnings.push(message);
  }
}
