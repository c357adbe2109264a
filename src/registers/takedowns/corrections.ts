// The field values that staff set in answer to a correction request, and how long each holds.
import { FieldError } from "../../core/errors.ts";
import type { Fields } from "../../core/records.ts";
import { nearest } from "../../core/text.ts";
import type { Field } from "../../extract/fields.ts";
import { postcodeOfAddress } from "../../parse/values/postcodes-v1.ts";
import { fieldNamed, RECORD_TYPES } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import { addressOf, digestOf, type Item } from "./fingerprints-v1.ts";
import { knownTakedown } from "./register.ts";

/** The evidence of a corrected value. */
export const CORRECTED = "corrected on request";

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

/** A site's feed and its pages may word one value differently, so each is compared with its own past. */
export interface Shown {
  source: "feed" | "page";
  data: Fields;
}

/** A takedown's `corrected_from`: digests of the wrong values, and the fields whose correction has ended. */
type WrongValues = Partial<Record<Shown["source"], Record<string, string>>> & { ended?: string[] };

export function wrongValues(correction: Fields, { source, data }: Shown, fields: string[]): WrongValues {
  const digests = fields.flatMap((field) => {
    // Photographs that were taken out stay out, whichever are added.
    if (fieldNamed(field)?.holdsLinks) return [];
    if (field !== "address" && field !== "postcode") return [[field, digestOf(JSON.stringify(data[field] ?? null))]];
    // A corrected address often hides a house number, so another spelling of the same home must not end it.
    const home = addressOf({ data } as Item);
    const code = String(correction.postcode).includes(" ") ? data.postcode : "";
    return home || code ? [[field, digestOf(`${home?.door ?? home?.street} ${code}`)]] : [];
  });
  return { [source]: Object.fromEntries(digests) };
}

/** What is left of a correction. That of a field ends for good when the site changes the value that it corrected. */
export async function correctionsInForce(tx: Tx, reference: string, correction: Fields, shown: Shown): Promise<Fields> {
  const { corrected_from, note } = await knownTakedown(tx.db, reference);
  const { ended = [], ...wrong }: WrongValues = JSON.parse(corrected_from ?? "{}");
  const fields = Object.keys(correction).filter((field) => !ended.includes(field));
  const now = wrongValues(correction, shown, fields)[shown.source]!;
  // Where the wrong value is not known, it is the first that is seen.
  const first = { ...now, ...wrong[shown.source] };
  const changed = Object.keys(now).filter((field) => now[field] !== first[field]);
  const next = JSON.stringify({ ...wrong, [shown.source]: first, ended: [...ended, ...changed] });
  if (next !== corrected_from) {
    const endings = changed.map((field) => `The correction of ${field} has ended: the site changed its own value.`);
    await tx.db.updateTable("takedowns")
      .set({ corrected_from: next, note: [note, ...endings].filter(Boolean).join("\n") || null })
      .where("reference", "=", reference).execute();
  }
  return Object.fromEntries(
    fields.filter((field) => !changed.includes(field)).map((field) => [field, correction[field]]),
  );
}

function valueOf(name: string, { read, expects, most = Infinity }: Field, typed: string): unknown {
  if (Number(typed) > most) refuse(`${name} must be ${most} at most, not ${typed}.`);
  return read(typed) ?? refuse(`${name} must be ${expects}, not "${typed}".`);
}

function refuse(message: string): never {
  throw new FieldError("correction", message);
}
