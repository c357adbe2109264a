// How a person types a field's value. Unlike a page's words, theirs are kept whole or refused with the part at fault.
import type { Fields } from "../core/records.ts";

export type Boxes = Partial<Record<string, string>>;

/** The record that a value is typed for. It says which country a phone number or a price belongs to. */
export interface Setting {
  host: string;
  /** Its confirmed or surest values, and the confirmed ones alone. */
  data: Fields;
  confirmed: Fields;
}

/** Each reader throws a `FieldError` that names its box, which for one line is `value`. */
export interface Editor<Value = unknown> {
  readLine?(typed: string, setting: Setting): Value;
  /** For a value that is easier to type in parts. */
  parts?: {
    boxes: readonly { name: string; label: string; placeholder?: string }[];
    hint?: string;
    show(value: Value): Boxes;
    read(typed: Boxes, setting: Setting): Value;
  };
  /** What other fields must become when this one goes from `old` to `value`. Null takes one out. */
  implies?(value: Value, old: Value | undefined, setting: Setting): Fields;
}
