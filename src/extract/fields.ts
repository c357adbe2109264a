// How a record type declares a field. Labels, rules, feeds, CSV, corrections and the console all follow from that.
import { firstCount } from "../parse/values/amounts.ts";
import { isoCode } from "../parse/values/currencies.ts";
import { readDate } from "../parse/values/dates.ts";
import { isQuote, type Quote, verbatim } from "../parse/values/phrases.ts";
import { normalisePostcode, postcodeOfAddress } from "../parse/values/postcodes-v1.ts";
import { localeOfPage, type PageText } from "./region.ts";

export interface Field<Value = unknown> {
  /** How it is held outside JSON, as in a column. A `decimal` is a string such as `4.20`. */
  kind: "text" | "decimal" | "number" | "integer" | "boolean" | "json";
  /** What it means, for the manual and the OpenAPI document, where its name does not say. */
  about?: string;
  /** What a typed value must be, worded to follow "must be". */
  expects: string;
  /** Reads a value that was typed on its own. Undefined if it is not one. */
  read(typed: string): Value | undefined;
  /**
   * Reads words that are known to state it: a labelled value, a feed's cell, a rule's match or the model's answer.
   * Without one, `read` does. A `Quote` narrows the evidence to the words that it names.
   */
  fromWords?(words: string, page: PageText, label?: string): Value | Quote<Value> | undefined;
  /** The labels that pages give it, as `exactly("council tax, council tax band")`. */
  labels?: RegExp;
  /** The headings, beside its name, of a feed's column that needs no other to be understood. The surest is first. */
  headings?: string;
  /** The fields whose correction voids it. */
  restsOn?: readonly string[];
  /** Its only values, if they are few. */
  choices?: readonly string[];
  /** A flag that is left out unless it is true, so that a search for `false` finds the records without it. */
  onlyTrue?: boolean;
  /** The largest number that a person may type, where more is surely a slip. */
  most?: number;
  /** Where its name does not make one. */
  label?: string;
  /** For a message about words that could not be read. */
  example?: string;
  /** A structured value, or one entry of a list, in words. */
  describe?(entry: never): string | undefined;
  /** A list whose entries are confirmed or rejected one by one. */
  reviewedByEntry?: boolean;
  /** Its value is spread over several lines or elements, which are read as one text. */
  multiline?: boolean;
  /** It holds web addresses, which are in a page's attributes and not in its text. */
  holdsLinks?: boolean;
  /** A structured value's shape, for the API's OpenAPI document. */
  jsonSchema?: object;
}

/** Every field of a record, in the order of a spreadsheet's columns. */
export type FieldsOf<Data> = { readonly [Name in keyof Data]-?: Field<NonNullable<Data[Name]>> };

const MAX_WORDS = 2000;

/** A field's value in words that are known to state it, with those of them that do. */
export function quoteField(field: Field, words: string, page: PageText, label?: string): Quote<unknown> | undefined {
  const text = words.trim().slice(0, MAX_WORDS);
  const value = (field.fromWords ?? field.read)(text, page, label);
  return value === undefined || isQuote(value) ? value : { value, text: label ? `${label}: ${text}` : text };
}

/** That value, as part of a record. */
export function readDeclared<T>(fields: FieldsOf<T>, name: keyof T, words: string, page: PageText): T | undefined {
  const quote = quoteField(fields[name], words, page);
  return quote && { [name]: quote.value } as T;
}

export function readFlag(text: string | undefined): boolean | undefined {
  if (/^(?:1|y|yes|true|on)$/i.test(text ?? "")) return true;
  return /^(?:0|n|no|false|off)$/i.test(text ?? "") ? false : undefined;
}

export function matching(pattern: RegExp, expects: string, tidy: (typed: string) => string = String): Field<string> {
  return { kind: "text", expects, read: (typed) => pattern.test(typed) ? tidy(typed) : undefined };
}

export function oneOf<Choice extends string>(...choices: Choice[]): Field<Choice> {
  return {
    kind: "text",
    choices,
    expects: `one of ${choices.join(", ")}`,
    read: (typed) => choices.find((choice) => choice.toLowerCase() === typed.toLowerCase()),
  };
}

export const TEXT: Field<string> = matching(/^\P{Cc}{1,200}$/u, "one line of 200 characters at most");

export const AMOUNT: Field<string> = {
  ...matching(
    /^(?:0|[1-9]\d{0,11}|[1-9]\d{0,2}(?:,\d{3}){1,3})(?:\.\d{1,6})?$/,
    "an amount with no currency sign, such as 250000 or 4.20",
    (typed) => typed.replaceAll(",", ""),
  ),
  kind: "decimal",
};

export const CURRENCY: Field<string> = {
  kind: "text",
  expects: "an ISO 4217 code such as GBP",
  read: (typed) => isoCode(typed.toUpperCase()),
};

export const COUNT: Field<number> = {
  kind: "integer",
  expects: "a whole number",
  read: (typed) => /^\d{1,9}$/.test(typed) ? Number(typed) : undefined,
  fromWords: firstCount,
};

export const FLAG: Field<boolean> = {
  kind: "boolean",
  expects: "true or false",
  read: (typed) => /^(?:true|false)$/i.test(typed) ? typed.toLowerCase() === "true" : undefined,
  fromWords: readFlag,
};

export const DATE: Field<string> = {
  kind: "text",
  expects: "a date such as 2026-12-01",
  read: (typed) => new Date(typed).toJSON()?.slice(0, 10) === typed ? typed : undefined,
  fromWords: (words, page) => readDate(words, localeOfPage(page)),
};

export const POSTCODE: Field<string> = {
  kind: "text",
  expects: "a postcode or its first half",
  read: normalisePostcode,
  fromWords: (words) => verbatim(normalisePostcode(words) ?? postcodeOfAddress(words)?.code),
};

/** A list or an object, which no one line can stand for. */
export const STRUCTURED: Field<never> = {
  kind: "json",
  expects: "empty, since this field can only be removed",
  read: () => undefined,
};

export const STRINGS_SCHEMA: object = { type: "array", items: { type: "string" } };

/** The JSON Schema of an object, from its members' plain types. */
export function objectSchema(required: Record<string, string>, optional: Record<string, string> = {}): object {
  const members = Object.entries({ ...required, ...optional }).map(([name, type]) => [name, { type }]);
  return { type: "object", properties: Object.fromEntries(members), required: Object.keys(required) };
}
