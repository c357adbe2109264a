// docs/policy.md, from the schema. `deno task generate` writes it.
import type { z } from "zod";
import { PRESETS } from "../../src/policy/presets.ts";
import { RULE } from "../../src/policy/rules.ts";
import { keysOf, SCHEMA } from "../../src/policy/schema.ts";
import { settingsOf, writeValue } from "../../src/policy/template.ts";
import { WEBHOOK } from "../../src/policy/webhooks.ts";
import { bullets, wrapped } from "../docs/markdown.ts";

export const REFERENCE_PAGE = new URL("../../docs/policy.md", import.meta.url);

const OPENING = `<!-- Written by \`deno task generate\`. -->

# The policy file

To change how your bot behaves, edit the \`houseguest.toml\` that \`init\` wrote. It decides what the crawler does, what the
bot page says and what \`audit\` checks. This one slows a parts bot down:

\`\`\`toml
preset = "parts"
seeds = ["https://shop.example/"]

[identity]
name = "ExampleBot"
info_url = "https://example.com/bot"
contact = "bot@example.com"

[pace]
min_gap = "5s"
\`\`\`

To use a key that \`init\` left as a comment, remove the \`#\` from it and from its table's heading.

Paths are relative to the file. A duration needs a unit (\`ms\`, \`s\`, \`m\`, \`h\` or \`d\`), as in \`"1h30m"\`. An unknown key or
a bad value stops the command. Each key's default is in brackets, followed by any preset that differs.`;

const CLOSING = `\`\`\`toml
[[rules]]
url = "shop.example/p/*"
type = "product"

[rules.fields]
price = ".price-now"
sku = { selector = "[data-sku]", attribute = "data-sku" }
currency = { value = "GBP" }
\`\`\`

## URL patterns

As in robots.txt, a pattern matches from the start, \`*\` stands for any characters and a final \`$\` marks the end:
\`/products/\`, \`*.pdf$\`, \`/*?*sort=\`, \`shop.example/p/*\` or \`https://*.shop.example/\`. Case counts in a path. A host also
stands for its www twin, on any scheme and port that the pattern leaves out.

## Seeds files

\`crawl --seeds FILE\` reads up to 256 MiB of UTF-8, or UTF-16 with a byte order mark. Give one URL or host on each line,
with \`#\` for comments, or a table separated by commas, semicolons, tabs or bars. The URL column is found by its heading
or its contents. A bad row is reported and skipped. A workbook, or a table with two URL columns, is refused.
`;

/** Defaults that a file does not take from the preset. */
const IN_A_FILE: Record<string, string> = {
  "preset": '`"parts"`',
  "identity.name": "required",
  "identity.version": '`"1.0"`',
  "identity.info_url": "required",
  "identity.contact": "required",
};

function defaultOf(path: string[], schema: z.ZodType) {
  const written = (preset: object) => {
    const value = path.reduce((table, key) => Reflect.get(table, key), preset);
    return value === undefined ? "" : `\`${writeValue(schema, value)}\``;
  };
  const [[usual], ...others] = [...Map.groupBy(Object.values(PRESETS), written)]
    .sort(([, a], [, b]) => b.length - a.length);
  const exceptions = others.map(([value, [{ preset }]]) => `${preset} ${value}`);
  return IN_A_FILE[path.join(".")] ?? [usual, ...exceptions].join("; ");
}

/** With no `path`, the keys have no defaults. */
function keyList(schema: z.ZodType, path?: string[]) {
  return bullets(
    settingsOf(schema).map(([key, setting]) => {
      const usual = path && defaultOf([...path, key], setting);
      return `\`${key}\`${usual ? ` (${usual})` : ""}: ${setting.description}`;
    }),
  );
}

const SWITCHES =
  "Set any of [the presets' promises](promises.md#by-preset) to `true` or `false`, as in `signed = false`.";

export function referencePage() {
  const section = (name: string, schema: z.ZodType) =>
    name === "promises" ? [SWITCHES] : [wrapped(schema.description), keyList(schema, [name])];
  return [
    OPENING,
    "## Top-level keys",
    keyList(SCHEMA, []),
    ...Object.entries(SCHEMA.shape).filter(([, schema]) => keysOf(schema))
      .flatMap(([name, schema]) => [`## \`[${name}]\``, ...section(name, schema)]),
    "## `[[webhooks]]`",
    wrapped(SCHEMA.shape.webhooks.description),
    keyList(WEBHOOK),
    "## `[[rules]]`",
    wrapped(SCHEMA.shape.rules.description),
    keyList(RULE),
    CLOSING,
  ].join("\n\n");
}
