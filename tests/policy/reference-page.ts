// docs/policy.md, from the schema. `deno task generate` writes it.
import type { z } from "zod";
import { PRESETS } from "../../src/policy/presets.ts";
import { RULE } from "../../src/policy/rules.ts";
import { keysOf, SCHEMA } from "../../src/policy/schema.ts";
import { settingsOf, writeValue } from "../../src/policy/template.ts";
import { WEBHOOK } from "../../src/policy/webhooks.ts";

export const REFERENCE_PAGE = new URL("../../docs/policy.md", import.meta.url);

const OPENING =
  `<!-- Generated from src/policy/schema.ts and tests/policy/reference-page.ts by \`deno task generate\`. -->

# The policy file

One TOML file decides what the crawler does, what the bot page says and what \`audit\` checks. \`houseguest init\` writes
\`houseguest.toml\`, and \`--config FILE\` names another. \`definePolicy\` takes the same keys as an object.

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

Paths are relative to the file. A duration needs a unit (\`ms\`, \`s\`, \`m\`, \`h\` or \`d\`), as in \`"1h30m"\`. An unknown key or
a bad value stops the command with exit status 2 and a list of every problem.`;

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

As in robots.txt, a pattern matches from the start, \`*\` stands for any characters and a final \`$\` marks the end. Case
counts in a path. A host stands for its www/apex twin too, on any scheme and port that the pattern leaves out.

${
  table([
    ["Pattern", "Matches"],
    ["`/products/`", "Every path that starts so"],
    ["`*.pdf$`", "A path and query that end so"],
    ["`/*?*sort=`", "A query that holds `sort=`"],
    ["`shop.example/p/*`", "Those paths on that host"],
    ["`https://*.shop.example/`", "Every subdomain, over HTTPS"],
  ])
}

## Seeds files

\`crawl --seeds FILE\` reads up to 256 MiB of UTF-8, or UTF-16 with a byte order mark, in either of two forms.

- **A list** has one URL or bare host a line. \`#\` starts a comment, and a comma inside a URL stays there.
- **A table** has commas, semicolons, tabs or bars between its cells, or what a first line such as \`sep=;\` names. The
  URL column is found by its heading (\`url\`, \`website\`, \`domain\`, \`link\` and the like, in any case), or else by what it
  holds. Title rows, blank rows and columns of logos or social links are passed over.

A row without a usable address is reported with its line number, and the other rows still run. The whole file is
refused, with the cause, if it has two URL columns or is a workbook.
`;

/** Aligned as `deno fmt` would. */
function table([head, ...body]: string[][]) {
  const widths = head.map((_, column) => Math.max(...[head, ...body].map((row) => row[column].length)));
  return [head, widths.map((width) => "-".repeat(width)), ...body]
    .map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(" | ")} |`).join("\n");
}

function wrap(words = "") {
  return words.match(/\S.{0,119}(?=\s|$)/g)!.join("\n");
}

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
    return value === undefined ? "none" : `\`${writeValue(schema, value)}\``;
  };
  const sharing = [...Map.groupBy(Object.values(PRESETS), written)];
  const listed = sharing.map(([value, presets]) => `${value} (${presets.map(({ preset }) => preset).join(", ")})`);
  return IN_A_FILE[path.join(".")] ?? (sharing.length === 1 ? sharing[0][0] : listed.join(", "));
}

function keyTable(schema: z.ZodType, path: string[]) {
  const rows = settingsOf(schema).map(([key, setting]) => [
    `\`${key}\``,
    defaultOf([...path, key], setting),
    setting.description!,
  ]);
  return table([["Key", "Default", "Meaning"], ...rows]);
}

export function referencePage() {
  return [
    OPENING,
    "## Top-level keys",
    keyTable(SCHEMA, []),
    ...Object.entries(SCHEMA.shape).filter(([, schema]) => keysOf(schema))
      .flatMap(([name, schema]) => [`## \`[${name}]\``, wrap(schema.description), keyTable(schema, [name])]),
    "## `[[webhooks]]`",
    wrap(SCHEMA.shape.webhooks.description),
    table([["Key", "Meaning"], ...settingsOf(WEBHOOK).map(([key, schema]) => [`\`${key}\``, schema.description!])]),
    "## `[[rules]]`",
    wrap(SCHEMA.shape.rules.description),
    table([["Key", "Meaning"], ...settingsOf(RULE).map(([key, schema]) => [`\`${key}\``, schema.description!])]),
    CLOSING,
  ].join("\n\n");
}
