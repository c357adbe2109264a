// How a record type reads feeds. Each format is put into the words of the type's own table, so one function reads all.
import type { Money } from "../core/records.ts";
import type { FieldOf } from "../extract/extractor.ts";
import { type Field, type FieldsOf, readFlag } from "../extract/fields.ts";
import type { FeedFormat } from "../parse/feeds/feed.ts";
import type { DecimalMark } from "../parse/values/amounts.ts";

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

/** One row while it is being read. What it has been given then passes the promises, as a page's item does. */
export interface Listing<Data> {
  readonly now: number;
  readonly format: FeedFormat;
  /** What the lines above a table say of its prices. */
  readonly note: string;
  /** Those in which this row has a value. */
  readonly columns: string[];
  /** Whether the feed has this column, even if it is empty here. */
  has(column: string): boolean;
  /** As the sender wrote it. */
  heading(column: string): string;
  /** The cell, to be kept. Throws `BadRow` if some of its bytes were not text. */
  text(column: string): string | undefined;
  /** The cell, only to be looked at. */
  peek(column: string): string | undefined;
  /** Throws `BadRow` if the cell is no amount, or could be two. */
  price(column: string, options?: PriceOptions): { amount: Money; currency?: string; words: string } | undefined;
  /** The cell, with a date such as `3/4/2027` put year first if the file settles its order. */
  date(column: string): string | undefined;
  /** A field's value in these words, as a rule's would be read. */
  valueIn<Field extends FieldOf<Data>>(field: Field, words: string | undefined): Data[Field] | undefined;
  /** The same, with the other fields that the words state. */
  valuesIn(field: FieldOf<Data>, words: string): Partial<Data> | undefined;
  /** Sets each field from the column of its name, and warns of a cell that cannot be read. */
  take(...fields: FieldOf<Data>[]): void;
  /** Sets the fields that are not set yet. */
  set(values: Partial<Data>, evidence: string | undefined): void;
  /** What a visitor may not see. Takedowns are checked against it, and it is never stored. */
  keepPrivate(values: Partial<Data>): void;
  warn(message: string): void;
}

export interface PriceOptions {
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
