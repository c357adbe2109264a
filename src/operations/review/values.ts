// A record's fields in words, for the terminal, the console and an owner's review alike.
import type { Fields } from "../../core/records.ts";
import { capitalised } from "../../core/text.ts";
import { fieldNamed } from "../../record-types/registry.ts";

/** `priceIncludesTax` gives "Price includes tax". */
export function fieldLabel(field: string): string {
  return fieldNamed(field)?.label ??
    capitalised(field.replace(/(?<=[a-z])[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));
}

/** A value, or one item of a list, in a form that a correction can be typed in. */
export function valueText(field: string, value: unknown): string {
  if (Array.isArray(value)) return value.map((item) => valueText(field, item)).join("; ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object" || value === null) return String(value);
  return fieldNamed(field)?.describe?.(value as never) ?? JSON.stringify(value);
}

export interface Difference {
  field: string;
  from: unknown;
  to: unknown;
}

export function differencesOf(from: Fields = {}, to: Fields = {}): Difference[] {
  return Object.keys({ ...from, ...to }).filter((field) => JSON.stringify(from[field]) !== JSON.stringify(to[field]))
    .map((field) => ({ field, from: from[field], to: to[field] }));
}

export function differenceText({ field, from, to }: Difference): string {
  return `${fieldLabel(field)}: ${briefText(field, from)} → ${briefText(field, to)}`;
}

export function briefText(field: string, value: unknown): string {
  return value === undefined ? "nothing" : valueText(field, value).slice(0, 200);
}
