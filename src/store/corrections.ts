// The field values that staff set in answer to a correction request.
import { parsePhone } from "../extract/phones.ts";
import { normalisePostcode } from "../extract/postcodes.ts";
import { UsageError } from "../model/errors.ts";
import { FIELDS, type Fields } from "../model/records.ts";
import { nearest } from "../model/text.ts";

interface Reader {
  expects: string;
  read(typed: string): unknown;
}

const matching = (pattern: RegExp, expects: string, convert: (typed: string) => unknown = String): Reader => ({
  expects,
  read: (typed) => pattern.test(typed) ? convert(typed) : undefined,
});
const oneOf = (...choices: string[]): Reader => ({
  expects: `one of ${choices.join(", ")}`,
  read: (typed) => choices.find((choice) => choice.toLowerCase() === typed.toLowerCase()),
});
const TEXT = matching(/^\P{Cc}{1,200}$/u, "one line of 200 characters at most");
const COUNT = matching(/^\d{1,9}$/, "a whole number", Number);
const NOTHING: Reader = { expects: "empty, since this field can only be removed", read: () => undefined };

/** Any other field is text. */
const READERS: Record<string, Reader> = {
  price: matching(
    /^(?:0|[1-9]\d{0,11}|[1-9]\d{0,2}(?:,\d{3}){1,3})(?:\.\d{1,6})?$/,
    "an amount with no currency sign, such as 250000 or 4.20",
    (typed) => typed.replaceAll(",", ""),
  ),
  currency: matching(/^[a-z]{3}$/i, "an ISO 4217 code such as GBP", (typed) => typed.toUpperCase()),
  priceIncludesTax: matching(/^(?:true|false)$/i, "true or false", (typed) => typed.toLowerCase() === "true"),
  gtin: matching(/^(?:\d{8}|\d{12,14})$/, "8, 12, 13 or 14 digits"),
  availability: oneOf("InStock", "OutOfStock", "PreOrder", "BackOrder", "Discontinued"),
  transaction: oneOf("sale", "let"),
  rentPeriod: oneOf("week", "month", "year"),
  propertyType: oneOf("house", "flat", "bungalow", "land", "room", "commercial", "other"),
  auctionDate: {
    expects: "a date such as 2026-12-01",
    read: (typed) => new Date(typed).toJSON()?.slice(0, 10) === typed ? typed : undefined,
  },
  postcode: { expects: "a postcode or its first half", read: normalisePostcode },
  branchPhone: { expects: "a number with its country code", read: (typed) => parsePhone(typed, undefined)?.number },
  ...Object.fromEntries(["stockQuantity", "bedrooms", "bathrooms"].map((field) => [field, COUNT])),
  ...Object.fromEntries(
    ["priceBreaks", "delivery", "imageUrls", "phones", "emails", "hours", "services"].map((field) => [field, NOTHING]),
  ),
};

/** Reads `bedrooms=3` and the like into typed values. `postcode=` gives null, which removes the field. */
export function readCorrection(assignments: readonly string[]): Fields {
  const known: string[] = Object.values(FIELDS).flat();
  return Object.fromEntries(
    assignments.filter((line) => line.trim()).map((line) => {
      const [name, ...rest] = line.split("=");
      if (rest.length === 0) throw new UsageError(`"${line}" is not FIELD=VALUE, as bedrooms=3 is.`);
      const field = known.find((field) => field.toLowerCase() === name.trim().toLowerCase());
      if (!field) throw new UsageError(`No record has a field "${name}". Did you mean ${nearest(name, known)}?`);
      const typed = rest.join("=").trim();
      const { read, expects } = READERS[field] ?? TEXT;
      const value = typed === "" ? null : read(typed);
      if (value === undefined) throw new UsageError(`${field} must be ${expects}, not "${typed}".`);
      return [field, value];
    }),
  );
}
