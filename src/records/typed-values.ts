// Invariant: what an edit box shows can be saved again unchanged, and anything else is kept whole or refused.
import { FieldError, UsageError } from "../core/errors.ts";
import type { Field } from "../extract/fields.ts";
import { findPrices } from "../parse/values/money.ts";
import type { Boxes, Editor, Setting } from "../record-types/editor.ts";
import { RECORD_TYPES } from "../record-types/registry.ts";

export const MAX_CORRECTION = 500;

/** One line, or the boxes of a field that is typed in parts. */
export type Typed = string | Boxes;

export function editorOf(type: string, field: string): Editor {
  return RECORD_TYPES.get(type)?.editors?.[field] ?? {};
}

/** What the field's edit boxes hold for a value. Undefined for one that cannot be typed, such as a list of pictures. */
export function boxesFor(type: string, field: string, value: unknown): Boxes | undefined {
  const { parts, readLine } = editorOf(type, field);
  const declared = RECORD_TYPES.get(type)?.fields[field];
  if (parts) return value === undefined ? {} : parts.show(value);
  if (!declared || declared.kind === "json" && !readLine && !declared.describe) return undefined;
  return { value: value === undefined ? "" : lineFor(declared, value) };
}

/** `old` is the value whose boxes were filled in. Also gives the words, as its evidence. */
export function readTyped(
  { type, field, old }: { type: string; field: string; old?: unknown },
  typed: Typed,
  setting: Setting,
): { value: unknown; words: string } {
  const fields = RECORD_TYPES.get(type)?.fields;
  if (!fields) throw new UsageError(`A record of your own type "${type}" can be confirmed, but not corrected.`);
  if (!Object.hasOwn(fields, field)) {
    throw new UsageError(`A ${type} record has no field ${field}. It has ${Object.keys(fields).join(", ")}.`);
  }
  const { parts, readLine } = editorOf(type, field);
  const given = typeof typed === "string" ? { value: typed } : typed;
  const inParts = given.value === undefined ? parts : undefined;
  const names = inParts?.boxes.map(({ name }) => name) ?? ["value"];
  const tidy = (boxes: Boxes): string[] => names.map((name) => tidied(boxes[name] ?? "", fields[field]));
  const texts = tidy(given);
  const words = texts.filter(Boolean).join("; ");
  if (old !== undefined) {
    const shown = tidy(inParts?.show(old) ?? { value: lineFor(fields[field], old) });
    if (texts.every((text, index) => text === shown[index])) return { value: old, words };
  }
  const tooLong = names.find((_, index) => texts[index].length > MAX_CORRECTION);
  if (tooLong) throw new FieldError(tooLong, `A correction may have ${MAX_CORRECTION} characters at most.`);
  if (inParts) {
    return { value: inParts.read(Object.fromEntries(names.map((name, at) => [name, texts[at]])), setting), words };
  }
  return { value: readLine ? readLine(words, setting, old) : readDeclared(type, field, words, setting), words };
}

function tidied(typed: string, { multiline }: Field): string {
  return typed.replace(/[^\P{Cc}\n]/gu, " ").trim().replace(/,? *\n\s*/g, multiline ? "\n" : ", ");
}

function lineFor({ describe }: Field, value: unknown): string {
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value !== "object") return String(value);
  return [value].flat().map((entry) => describe?.(entry as never) ?? JSON.stringify(entry)).join("; ");
}

function readDeclared(type: string, name: string, typed: string, { host, data }: Setting): unknown {
  const { fields, extractor } = RECORD_TYPES.get(type)!;
  const { kind, read, expects, example, most = Infinity } = fields[name];
  if (Number(typed) > most) throw new FieldError("value", `${name} must be ${most} at most, not ${typed}.`);
  const [price] = kind === "decimal" ? findPrices(typed) : [];
  if (price?.currency && data.currency && price.currency !== data.currency) {
    throw new FieldError("value", `"${typed}" is not in ${data.currency}, the record's currency. Correct that first.`);
  }
  const flag = kind === "boolean" && { yes: "true", no: "false" }[typed.toLowerCase()];
  // A structured value has no form of its own, so it is read as it would be on the site.
  const value = kind === "json"
    ? extractor.readField(name, typed, {
      url: new URL(`https://${host}/`),
      language: undefined,
      text: "",
      mainText: "",
    })?.[name]
    : read(price?.text === typed ? price.amount : flag || typed);
  if (value !== undefined) return value;
  const advice = example ? `Write it like ${example}.` : `It must be ${expects}.`;
  throw new FieldError("value", `"${typed}" cannot be read as ${name}. ${advice}`);
}
