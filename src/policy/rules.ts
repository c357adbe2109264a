/** `[[rules]]`: the user's own selectors. */
import { compile } from "css-select";
import * as z from "zod";
import { messageOf } from "../core/errors.ts";
import { nearest, printable } from "../core/text.ts";
import { RECORD_TYPE_NAMES } from "./names.ts";
import { matching, mustBe, oneOf, text, urlPattern } from "./values.ts";

export function closedTable<Shape extends z.ZodRawShape>(
  shape: Shape,
  expected: string,
): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const meant = (key: string): string | undefined => known.find((name) => name.startsWith(key)) ?? nearest(key, known);
  const unknown = (key: string): string => `has the unknown key "${printable(key)}". Did you mean ${meant(key)}?`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? issue.keys.map(unknown).join(" It ") : mustBe(expected)(issue),
  });
}

export function tablesOf<Table, Typed>(
  table: z.ZodType<Table, Typed>,
  name: string,
): z.ZodType<Table[], readonly Typed[]> {
  return z.array(table, { error: `must be tables headed [[${name}]], in double brackets` });
}

const selector = text("a CSS selector", matching(/./s)).superRefine((source, context) => {
  try {
    compile(source);
  } catch (error) {
    context.addIssue({ code: "custom", message: `is not a CSS selector: ${printable(messageOf(error))}` });
  }
});

const FIELD_FORMS = 'a selector in quotes, { selector = "…", attribute = "…" }, { label = "…" } or { value = … }';

const fieldTable = closedTable({
  selector: selector.optional(),
  attribute: text('an attribute name such as "content"', (name) => matching(/^[^\s"'=<>/]+$/)(name.toLowerCase()))
    .optional(),
  label: text('a label such as "Our price"', matching(/\S/)).optional(),
  own: z.boolean({ error: mustBe("true or false") }).optional(),
  value: z.union([z.string(), z.number(), z.boolean()], { error: mustBe("text, a number, true or false") })
    .optional(),
}, FIELD_FORMS).refine(
  ({ selector, attribute, label, own, value }) =>
    value === undefined ? (label ? !attribute : selector) : !selector && !attribute && !label && !own,
  `must be one of ${FIELD_FORMS}`,
);

const fieldRule = z.preprocess(
  (input: string | z.input<typeof fieldTable>) => typeof input === "string" ? { selector: input } : input,
  fieldTable,
);

export const RULE = closedTable({
  url: urlPattern.describe("The pages that the rule applies to, as a URL pattern."),
  type: oneOf(RECORD_TYPE_NAMES).describe("The type of record that those pages hold."),
  fields: z.record(z.string(), fieldRule, { error: mustBe('a table such as { price = ".price" }') })
    .refine((fields) => Object.keys(fields).length > 0, 'must set a field, such as price = ".price"')
    .describe(
      "For each field of the record: a CSS selector whose text is read, `{ selector, attribute }` to read an " +
        "attribute, `{ label }` for the value that the page gives that label (with a `selector`, only inside it), or " +
        "a fixed `{ value }`. With `own = true`, nothing is read from the boxes that offer other items.",
    ),
}, "a table with url, type and fields");

export const rules = tablesOf(RULE, "rules");

/** A record type's fields, if it is a built-in one. */
export type FieldNames = (type: string) => readonly string[] | undefined;

/** Reads the rules as they were typed, so that a rule's other faults do not hide these. */
export function strayFields(typed: unknown, fieldNamesOf: FieldNames): { path: PropertyKey[]; message: string }[] {
  const outline = z.object({ type: z.string(), fields: z.looseObject({}) });
  return (Array.isArray(typed) ? typed : []).flatMap((rule, index) => {
    const { type = "", fields = {} } = outline.safeParse(rule).data ?? {};
    const known = fieldNamesOf(type);
    return Object.keys(fields).filter((name) => known && !known.includes(name)).map((name) => ({
      path: ["rules", index, "fields", name],
      message: `is not a field of a ${type}. Did you mean ${nearest(name, known!)}?`,
    }));
  });
}
