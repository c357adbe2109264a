// The field values that staff set in answer to a correction request.
import { FieldError } from "../../core/errors.ts";
import type { Fields } from "../../core/records.ts";
import { nearest } from "../../core/text.ts";
import type { Field } from "../../extract/fields.ts";
import { postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Item } from "./fingerprints-v1.ts";

/** Reads `bedrooms=3` and the like into typed values. `postcode=` gives null, which removes the field. */
export function readCorrection(assignments: readonly string[]): Fields {
  const declared = [...RECORD_TYPES.values()].flatMap(({ fields }) => Object.entries(fields));
  const correction: Fields = {};
  for (const line of assignments.filter((line) => line.trim())) {
    const [name, ...rest] = line.split("=");
    if (rest.length === 0) refuse(`"${line.trim()}" is not FIELD=VALUE, as bedrooms=3 is.`);
    const known = declared.filter(([field]) => field.toLowerCase() === name.trim().toLowerCase());
    if (known.length === 0) {
      refuse(`No record has a field "${name}". Did you mean ${nearest(name, declared.map(([field]) => field))}?`);
    }
    const [field] = known[0];
    const typed = rest.join("=").trim();
    if (Object.hasOwn(correction, field)) refuse(`${field} is given twice. Keep one.`);
    const second = declared.find(([other]) => typed.includes(` ${other}=`));
    if (second) refuse(`"${line.trim()}" also sets ${second[0]}. Give one field to a line.`);
    // The record's type is not known yet, so any type's reading will do here.
    const [, reader] = known.find(([, { read }]) => read(typed) !== undefined) ?? known[0];
    correction[field] = typed === "" ? null : valueOf(field, reader, typed);
  }
  return correction;
}

/** Checks a correction against the fields of the record's own type. The address and the postcode keep in step. */
export function fittedTo({ type, data }: Pick<Item, "type" | "data">, correction: Fields): Fields {
  const fields = RECORD_TYPES.get(type)?.fields;
  if (!fields) return correction;
  const fitted = Object.fromEntries(
    Object.entries(correction).map(([field, value]) => {
      if (!Object.hasOwn(fields, field)) {
        refuse(`A ${type} record has no field ${field}. It has ${Object.keys(fields).join(", ")}.`);
      }
      return [field, value === null ? null : valueOf(field, fields[field], String(value))];
    }),
  );
  if (!("postcode" in fields)) return fitted;
  const address = String(("address" in fitted ? fitted : data).address ?? "");
  const written = postcodeOfAddress(address.replace(/[a-z]/g, (letter) => letter.toUpperCase()));
  if ("address" in fitted) return { postcode: written?.code ?? null, ...fitted };
  const { postcode } = fitted;
  if (!written || typeof postcode !== "string" || `${postcode} `.startsWith(`${written.code} `)) return fitted;
  return { ...fitted, address: address.slice(0, written.start) + postcode + address.slice(written.end) };
}

function valueOf(name: string, { read, expects, most = Infinity }: Field, typed: string): unknown {
  if (Number(typed) > most) refuse(`${name} must be ${most} at most, not ${typed}.`);
  return read(typed) ?? refuse(`${name} must be ${expects}, not "${typed}".`);
}

function refuse(message: string): never {
  throw new FieldError("correction", message);
}
