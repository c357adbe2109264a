import { stringify } from "smol-toml";
import type { z } from "zod";
import { policyFrom } from "./define.ts";
import type { Preset } from "./policy.ts";
import { PRESETS } from "./presets.ts";
import { keysOf, SCHEMA } from "./schema.ts";
import { writeDuration } from "./values.ts";

export interface TemplateOptions {
  preset: Preset;
  name: string;
  infoUrl: string;
  contact: string;
  operator?: string;
  seeds: readonly string[];
}

const RULE_EXAMPLES: Record<Preset, string> = {
  parts: 'fields = { price = ".price", sku = { selector = "[data-sku]", attribute = "data-sku" } }',
  business: 'fields = { name = "h1", address = ".address" }',
  property: 'fields = { price = ".price", transaction = { value = "sale" } }',
};

/**
 * The commented policy file that `init` writes. Every table but `[identity]` is a comment, so that one can be appended:
 * TOML refuses a table that is defined twice.
 *
 * @throws {UsageError} if the file would not load.
 */
export function policyTemplate({ preset, name, infoUrl, contact, operator, seeds }: TemplateOptions): string {
  const identity = { name, version: "1.0", info_url: infoUrl, contact, ...operator && { operator } };
  const policy = policyFrom({ preset, seeds, identity });
  const defaults: Record<string, unknown> = { ...PRESETS[policy.preset] };
  const top = { preset: policy.preset, seeds: policy.seeds, database: defaults.database };
  const { agent_style: _, ...liveIdentity } = policy.identity;

  const tables = Object.entries(SCHEMA.shape).filter(([, schema]) => keysOf(schema)).map(([table, schema]) => [
    ...comment(schema.description),
    table === "identity" ? "[identity]" : `# [${table}]`,
    ...keyLines(schema, defaults[table] as object, table === "identity" ? liveIdentity : {}),
  ]);
  const sections = [
    comment(
      "The bot's policy: what it does, what its public page says and what the audit checks. Paths are relative to " +
        'this file. Lines that start with "# " show the preset\'s value or an example. To change one, remove the ' +
        '"# " from it and from its [table] heading.',
    ),
    keyLines(SCHEMA, defaults, top),
    ...tables,
    [
      ...comment(SCHEMA.shape.rules.description),
      "# [[rules]]",
      '# url = "example.com/page/*"',
      `# type = "${policy.collect[0]}"`,
      `# ${RULE_EXAMPLES[policy.preset]}`,
    ],
    [...comment(SCHEMA.shape.webhooks.description), "# [[webhooks]]", '# url = "https://app.example/hooks"'],
  ];
  return `${sections.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}

/** The keys of a table that hold a value of their own, each with its schema. */
export function settingsOf(table: z.ZodType): [string, z.ZodType][] {
  return Object.entries(keysOf(table) ?? {})
    .filter(([key, schema]) => key !== "rules" && key !== "webhooks" && !keysOf(schema) && !schema.meta()?.isFixed);
}

/** A key's value as the file spells it. */
export function writeValue(schema: z.ZodType, value: unknown): string {
  if (Array.isArray(value)) {
    const items = value.map((item) => writeValue(schema, item));
    const inLine = `[${items.join(", ")}]`;
    return inLine.length <= 80 ? inLine : `[\n${items.map((item) => `  ${item},\n`).join("")}]`;
  }
  // No preset fills a table.
  if (typeof value === "object") return "{}";
  const spelt = schema.meta()?.isDuration && typeof value === "number" ? writeDuration(value) : value;
  return stringify({ value: spelt }).slice("value = ".length).trim();
}

function keyLines(table: z.ZodType, defaults: object, live: object): string[] {
  return settingsOf(table).flatMap(([key, schema]) => {
    const value = Reflect.get(live, key) ?? Reflect.get(defaults, key) ?? schema.meta()?.example ?? "…";
    const setting = `${key} = ${writeValue(schema, value)}`;
    return [...comment(schema.description), key in live ? setting : setting.replace(/^/gm, "# ")];
  });
}

/** Explanations start with "##", which sets them apart from the keys that can be uncommented. */
function comment(words = ""): string[] {
  return (words.replaceAll("`", "").match(/\S.{0,115}(?=\s|$)/g) ?? []).map((line) => `## ${line}`);
}
