/** `[[rules]]`: the user's own selectors. */
import { compile } from "css-select";
import { z } from "zod";
import { messageOf } from "../model/errors.ts";
import { FIELDS, RECORD_TYPES } from "../model/records.ts";
import { nearest, printable } from "../model/text.ts";
import type { FieldRule, Rule } from "./policy.ts";
import { matching, mustBe, oneOf, text, urlPattern } from "./values.ts";

function closedTable<Shape extends z.ZodRawShape>(shape: Shape, expected: string): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const meant = (key: string): string | undefined => known.find((name) => name.startsWith(key)) ?? nearest(key, known);
  const unknown = (key: string): string => `has the unknown key "${printable(key)}". Did you mean ${meant(key)}?`;
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? issue.keys.map(unknown).join(" It ") : mustBe(expected)(issue),
  });
}

const selector = text("a CSS selector", matching(/./s)).superRefine((source, context) => {
  try {
    compile(source);
  } catch (error) {
    context.addIssue({ code: "custom", message: `is not a CSS selector: ${printable(messageOf(error))}` });
  }
});

const FIELD_FORMS = 'a selector in quotes, { selector = "…", attribute = "…" } or { value = … }';

const fieldRule: z.ZodType<FieldRule> = z.preprocess(
  (input) => typeof input === "string" ? { selector: input } : input,
  closedTable({
    selector: selector.optional(),
    attribute: text('an attribute name such as "content"', (name) => matching(/^[^\s"'=<>/]+$/)(name.toLowerCase()))
      .optional(),
    value: z.union([z.string(), z.number(), z.boolean()], { error: mustBe("text, a number, true or false") })
      .optional(),
  }, FIELD_FORMS).refine(
    ({ selector, attribute, value }) => value === undefined ? selector : !selector && !attribute,
    `must be one of ${FIELD_FORMS}`,
  ),
);

export const RULE = closedTable({
  url: urlPattern.describe("The pages that the rule applies to, as a URL pattern."),
  type: oneOf(RECORD_TYPES).describe("The type of record that those pages hold."),
  fields: z.record(z.string(), fieldRule, { error: mustBe('a table such as { price = ".price" }') })
    .refine((fields) => Object.keys(fields).length > 0, 'must set a field, such as price = ".price"')
    .describe(
      "For each field of the record: a CSS selector whose text is read, `{ selector, attribute }` to read an " +
        "attribute, or a fixed `{ value }`.",
    ),
}, "a table with url, type and fields");

const rule = RULE.superRefine(({ type, fields }, context) => {
  const known: readonly string[] = FIELDS[type];
  for (const name of Object.keys(fields).filter((name) => !known.includes(name))) {
    const message = `is not a field of a ${type}. Did you mean ${nearest(name, known)}?`;
    context.addIssue({ code: "custom", message, path: ["fields", name] });
  }
}, { when: ({ value }) => z.object({ type: z.enum(RECORD_TYPES), fields: z.object({}) }).safeParse(value).success });

export const rules: z.ZodType<Rule[]> = z.array(rule, { error: "must be tables headed [[rules]], in double brackets" });
