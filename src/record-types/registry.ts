import type { Field } from "../extract/fields.ts";
import type { Business } from "./business/fields.ts";
import { BUSINESS } from "./business/type.ts";
import type { Product } from "./product/fields.ts";
import { PRODUCT } from "./product/type.ts";
import type { Property } from "./property/fields.ts";
import { PROPERTY } from "./property/type.ts";
import type { RecordType } from "./record-type.ts";

export interface RecordTypes {
  product: Product;
  property: Property;
  business: Business;
}

/** By name. The shared code handles every record as plain fields; each folder is checked against its own type. */
export const RECORD_TYPES: ReadonlyMap<string, RecordType> = new Map(
  [PRODUCT, PROPERTY, BUSINESS].map((type) => [type.name, type as unknown as RecordType]),
);

/** A built-in type's fields in their order. A user's own type declares none. */
export function fieldNamesOf(type: string): string[] | undefined {
  const fields = RECORD_TYPES.get(type)?.fields;
  return fields && Object.keys(fields);
}

/** Where the type is not known, the first that has a field of this name. */
export function fieldNamed(name: string): Field | undefined {
  return RECORD_TYPES.values().find(({ fields }) => Object.hasOwn(fields, name))?.fields[name];
}

export function isFactSheet(type: string): boolean {
  return RECORD_TYPES.get(type)?.isFactSheet ?? false;
}
