// How the declared fields are held for searching: each in a column of `search_values`, as text that sorts rightly.
import { Buffer } from "node:buffer";
import type { Fields } from "../../core/records.ts";
import type { Field } from "../../extract/fields.ts";
import { inHundredths, type Point } from "../../parse/values/points.ts";
import { folded } from "../../parse/values/text.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Row } from "../../store/schema.ts";

export type Searched = Pick<Row<"records">, "id" | "type" | "first_seen"> & { data: Fields };

/** Longer text is cut, so it is sorted and compared by its start. */
const LONGEST = 200;

/** The fields whose columns have an index of their own. */
export const INDEXED: readonly string[] = ["firstSeen", "price", "town", "district", "newOn"];

/** In the order of their columns. A list or an object has none. */
export const SEARCHABLE: readonly string[] = [
  ...new Set([
    ...INDEXED,
    ...[...RECORD_TYPES.values()].flatMap(({ fields }) =>
      Object.keys(fields).filter((name) => fields[name].kind !== "json")
    ),
  ]),
];

export function columnOf(field: string): `value_${number}` {
  return `value_${SEARCHABLE.indexOf(field)}`;
}

/** A field's value as its column holds it. Letter case and accents do not count. */
export function sortable(kind: Field["kind"], value: unknown): string {
  if (kind === "text" || kind === "boolean") {
    return folded(String(value).slice(0, LONGEST)).replaceAll("\0", "").toWellFormed();
  }
  // A float's bytes sort as it does, once the sign is turned over and a negative's other bits too.
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(Number(value));
  if (Number(value) < 0) bytes.forEach((byte, at) => bytes[at] = ~byte);
  else bytes[0] |= 0x80;
  return bytes.toString("hex").replace(/0+$/, "");
}

export function valueOf({ type, first_seen, data }: Searched, field: string): string | null {
  if (field === "firstSeen") return sortable("number", first_seen);
  const declared = RECORD_TYPES.get(type)?.fields[field];
  const value = declared && (data[field] ?? (declared.onlyTrue ? false : undefined));
  return value === undefined ? null : sortable(declared!.kind, value);
}

export function pointOf({ type, data }: Pick<Searched, "type" | "data">): Point | undefined {
  return RECORD_TYPES.get(type)?.fields.point && data.point as Point | undefined;
}

export function valuesRow(record: Searched): Row<"search_values"> {
  const point = pointOf(record);
  const values = SEARCHABLE.map((field, index) => [`value_${index}`, valueOf(record, field)]);
  const given = Object.fromEntries(values.filter(([, value]) => value !== null));
  return { source_id: record.id, type: record.type, ...point && inHundredths(point), ...given };
}
