// How a person types a field's value. Unlike a page's words, theirs are kept whole or refused with the part at fault.
import type { Fields } from "../core/records.ts";

export type Boxes = Partial<Record<string, string>>;

/** The record that a value is typed for. It says which country a phone number or a price belongs to. */
export interface Setting {
  host: string;
  /** Its confirmed or surest values. */
  data: Fields;
}

/** Each reader throws a `FieldError` that names its box, which for one line is `value`. */
export interface Editor<Value = unknown> {
  /** `old` is the value that is being corrected. */
  readLine?(typed: string, setting: Setting, old?: Value): Value;
  /** For a value that is easier to type in parts. */
  parts?: {
    boxes: readonly { name: string; label: string; placeholder?: string }[];
    hint?: string;
    show(value: Value): Boxes;
    read(typed: Boxes, setting: Setting): Value;
  };
}
