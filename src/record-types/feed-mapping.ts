// How a record type reads feeds. Each format is put into the words of the type's own table, so one function reads all.
import type { Money } from "../core/records.ts";
import type { FieldOf } from "../extract/extractor.ts";
import type { Field, FieldsOf } from "../extract/fields.ts";
import type { FeedFormat } from "../parse/feeds/feed.ts";
import type { DecimalMark } from "../parse/values/amounts.ts";

/** A row's values, by the type's own column names. */
export type Columns = Record<string, string | undefined>;

export interface FeedMapping<Data> {
  /**
   * For each column, the other headings that mean it, the surest first. Case and spacing do not matter. The columns
   * `key`, `url`, `branch`, `published` and `family` mean the same for every type.
   */
  headings: Readonly<Record<string, string>>;
  /** What tells one item from another. The first that a table has is used. */
  keyColumns: readonly string[];
  /** Columns that may come several times, as `Image 1` and `Image 2` do. Their values are joined by line breaks. */
  listColumns?: readonly string[];
  /** In a run of rows that have the same `family`, only the first need give these. */
  familyColumns?: readonly string[];
  /** Those whose `1,250` is settled by the rest of the file. */
  priceColumns?: readonly string[];
  /** Beside tables. One with codes of its own has a function, which may throw `BadRow`. */
  formats: Partial<Record<FeedFormat, true | ((cells: ReadonlyMap<string, string>) => Columns)>>;
  read(row: Listing<Data>): void;
}

/** One row while it is being read. What it has been given then passes the promises, as a page's item does. */
export interface Listing<Data> {
  readonly now: number;
  /** Whether the feed has this column, even if it is empty here. */
  has(column: string): boolean;
  /** As the sender wrote it. */
  heading(column: string): string;
  /** The cell, to be kept. Throws `BadRow` if some of its bytes were not text. */
  text(column: string): string | undefined;
  /** The cell, only to be looked at. */
  peek(column: string): string | undefined;
  /** Throws `BadRow` if the cell is no amount, or could be two. `mark` settles a `1,250` that the file does not. */
  price(column: string, mark?: DecimalMark): { amount: Money; currency?: string; words: string } | undefined;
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
