// How a record type reads feeds. Each format is put into the words of the type's own table, so one function reads all.
import { decodeHTMLStrict } from "entities/decode";
import type { Fields, Money } from "../core/records.ts";
import type { FieldOf, ItemType, Resolved } from "../extract/extractor.ts";
import { DATE, type Field, type FieldsOf, readFlag } from "../extract/fields.ts";
import type { PageText } from "../extract/region.ts";
import type { FeedFormat } from "../parse/feeds/feed.ts";
import { currencyIn, type DecimalMark, readAmount } from "../parse/values/amounts.ts";
import type { Locale } from "../parse/values/currencies.ts";
import { readDate } from "../parse/values/dates.ts";

/** A row's values, by the type's own column names. */
export type Columns = Record<string, string | undefined>;

export interface FeedMapping<Data> {
  /**
   * For each column, the other headings that mean it, the surest first. Case and spacing do not matter. The columns
   * `key`, `url`, `branch` and `published` mean the same for every type.
   */
  headings: Readonly<Record<string, string>>;
  /** For headings that follow a pattern, as `10+` does. */
  columnOf?(heading: string): string | undefined;
  /** What tells one item from another. The first that a table has is used. */
  keyColumns: readonly string[];
  /** Columns that may come several times, as `Image 1` and `Image 2` do. Their values are joined by line breaks. */
  listColumns?: readonly string[];
  /** The fields that tell an item whose id or branch has changed. */
  likeness: readonly string[];
  /** The field that names the sender, where its feed has no such column. */
  senderField?: string;
  /** For a table whose rows depend on each other. It is then read once more, to learn them. */
  familiesIn?(columns: ReadonlySet<string>): Families | undefined;
  /** Beside `published` and `status`. */
  isOver?(row: Listing<Data>): boolean;
  /** Beside tables. One with codes of its own has a function, which may throw `BadRow`. */
  formats: Partial<Record<FeedFormat, true | ((cells: ReadonlyMap<string, string>) => Columns)>>;
  read(row: Listing<Data>): void;
}

export interface Families {
  learn(row: Columns, number: number): void;
  /**
   * The row with its `key` and what it inherits, or undefined if it is no item. Its `usualUrl` is the link, if neither
   * the row nor a template gives one.
   */
  complete(row: Columns, number: number): Columns | undefined;
}

interface PriceOptions {
  /** Settles a `1,250`, whatever the rest of the file does. */
  mark?: DecimalMark;
  /** Words that the caller reads itself. */
  without?: RegExp;
}

/** What shop and agency software calls an item that visitors cannot see. */
const NOT_SHOWN =
  /^(?:'?-1|archived?|deleted|disabled|draft|future|hidden|inactive|private|trash|unlisted|unpublished)$/i;

export function isHidden({ published = "", status = "", visibility = "" }: Columns): boolean {
  return readFlag(published) === false || /^pending$/i.test(published) ||
    [published, status, visibility].some((words) => NOT_SHOWN.test(words));
}

/** Rejects one row. The message is shown to the sender and stored, so it quotes no address. */
export class BadRow extends Error {}

/** A short value, for a message. */
export function quoted(value: string): string {
  return JSON.stringify(value.length > 30 ? `${value.slice(0, 30)}…`.toWellFormed() : value);
}

/** The headings of the columns that fields declare for themselves. */
export function declaredColumns<Data>(fields: FieldsOf<Data>): Record<string, string> {
  const declared = Object.entries<Field>(fields).filter(([, { headings }]) => headings !== undefined);
  return Object.fromEntries(declared.map(([name, { headings }]) => [name, headings!]));
}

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

/** A row by column, with the heading that each value stood under. */
export interface NamedRow {
  values: Columns;
  headings: Columns;
}

/** What a feed's other rows show about how its sender writes. */
export class Habits {
  readonly marks: Set<DecimalMark> = new Set();
  readonly dateOrders: Set<"day" | "month"> = new Set();

  learn(row: Columns): void {
    for (const column in row) {
      const cell = row[column] ?? "";
      const date = NUMERIC_DATE.exec(cell);
      if (date && +date[1] > 12 !== +date[2] > 12 && !/key|sku|mpn|name|address/i.test(column)) {
        this.dateOrders.add(+date[1] > 12 ? "day" : "month");
      }
      // Once the point is known to be the mark, most prices need not be read.
      if (!/^(?:price|salePrice|surcharge)\b/.test(column) || (this.marks.has(".") && /^\D*\d+\.\d\d\D*$/.test(cell))) {
        continue;
      }
      const readings = readAmount(cell)?.readings;
      if (readings && !(readings["."] && readings[","])) this.marks.add(readings["."] ? "." : ",");
    }
  }
}

/** What the rows of one feed share. */
export interface FeedContext {
  type: ItemType;
  format: FeedFormat;
  now: number;
  /** Stands for a page of the site, for the readers that ask where they are. */
  page: PageText;
  locale: Locale;
  /** A table's columns. */
  columns?: ReadonlySet<string>;
  habits: Habits;
  /** What the lines above a table say of its prices. */
  note: string;
}

/** One row while it is being read. What it has been given then passes the promises, as a page's item does. */
export class Listing<Data = Fields> {
  readonly item: Resolved<Fields> = { data: {}, evidence: {}, confidence: {} };
  readonly warnings: Set<string> = new Set();
  /** What a visitor may not see. Takedowns are checked against it, and it is never stored. */
  privateData?: Fields;
  /** When what the row says stops being true, as at the end of a sale. */
  endsAt = Infinity;
  /** It will be read otherwise at some later time. */
  isTimed = false;

  constructor(readonly feed: FeedContext, private readonly row: NamedRow) {}

  /** Whether a span of time has begun and has not yet ended. It is the only way to ask what time it is. */
  isWithin(startAt: number, endAt: number): boolean {
    const { now } = this.feed;
    const isOn = startAt <= now && now < endAt;
    if (isOn) this.endsAt = Math.min(this.endsAt, endAt);
    this.isTimed ||= now < startAt || (isOn && endAt < Infinity);
    return isOn;
  }

  /** Those in which this row has a value. */
  get columns(): string[] {
    return Object.keys(this.row.values);
  }

  /** Whether the feed has this column, even if it is empty here. */
  has(column: string): boolean {
    return this.feed.columns?.has(column) ?? column in this.row.values;
  }

  /** As the sender wrote it. */
  heading(column: string): string {
    return this.row.headings[column] ?? column;
  }

  /** The cell, only to be looked at. */
  peek(column: string): string | undefined {
    return this.row.values[column];
  }

  /** The cell, to be kept. Throws `BadRow` if some of its bytes were not text. */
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

  /** Throws `BadRow` if the cell is no amount, or could be two. */
  price(
    column: string,
    { mark: usual, without }: PriceOptions = {},
  ): { amount: Money; currency?: string; words: string } | undefined {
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

  /** The cell, with a date such as `3/4/2027` put year first if the file settles its order. */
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

  /** A field's value in these words, as a rule's would be read. */
  valueIn<Name extends FieldOf<Data>>(name: Name, words: string | undefined): Data[Name] | undefined {
    if (!words) return undefined;
    const field = this.feed.type.fields[name];
    const flag = field.kind === "boolean" ? readFlag(words) : undefined;
    const read = (text: string): unknown =>
      (field.choices || field.kind === "integer" ? field.read(text) : undefined) ??
        this.valuesIn(name, text)?.[name];
    // A spreadsheet writes 3 as 3.0, and a database as 3.0000.
    const plain = field.kind === "integer" ? words.replace(/^(\d+)[.,](?:0{1,2}|0{4,})$/, "$1") : words;
    return (flag ?? read(plain) ?? read(words.normalize("NFKC").replace(/\.$/, ""))) as Data[Name] | undefined;
  }

  /** The same, with the other fields that the words state. */
  valuesIn(name: FieldOf<Data>, words: string): Partial<Data> | undefined {
    return this.feed.type.extractor.readField(name, words, this.feed.page) as Partial<Data> | undefined;
  }

  /** Sets each field from the column of its name, and warns of a cell that cannot be read. */
  take(...names: FieldOf<Data>[]): void {
    for (const name of names) {
      const isDate = this.feed.type.fields[name].read === DATE.read;
      const text = isDate ? this.date(name) : this.text(name);
      if (isDate && NUMERIC_DATE.test(text ?? "") && readDate(text!, {})) continue;
      const value = this.valueIn(name, text);
      if (value !== undefined) this.set({ [name]: value } as Partial<Data>, this.text(name));
      // The cell is not quoted, since it may hold a person's name or number.
      else if (text) this.warn(`Its ${this.heading(name)} could not be read, so it is left out.`);
    }
  }

  /** Sets the fields that are not set yet. */
  set(values: Partial<Data>, text: string | undefined): void {
    const { data, evidence } = this.item;
    for (const name in values) {
      const value = values[name];
      if (value === undefined || name in data) continue;
      data[name] = value;
      evidence[name] = { source: "feed", text: text ?? "" };
    }
  }

  warn(message: string): void {
    this.warnings.add(message);
  }
}
