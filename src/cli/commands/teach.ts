import { type Command, Option } from "commander";
import { UsageError } from "../../core/errors.ts";
import { valueText } from "../../operations/review/values.ts";
import { readByRule } from "../../operations/sites/teaching.ts";
import { type Page, parsePage } from "../../parse/page.ts";
import { RECORD_TYPE_NAMES } from "../../policy/policy.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { ruleText, teachRule } from "../../site/teaching/teach.ts";
import { addCommand } from "../command.ts";
import { log, printJson, write } from "../output.ts";
import { pageAddress, policyForType, readSaved, type SavedPageOptions } from "../saved-page.ts";

interface Options extends SavedPageOptions {
  set: string[];
  check?: string[];
}

export function register(program: Command): void {
  addCommand(program, "teach <file>", {
    does: "print a rule that finds the values you give for one saved page on the pages like it",
    example: "teach page.html --type product --url https://shop.example/p/ab-12 --set price=4.20 >> houseguest.toml",
  })
    .addOption(new Option("--type <type>", "what the page shows").choices(RECORD_TYPE_NAMES).makeOptionMandatory())
    .requiredOption("--url <url>", "where the page was saved from")
    .requiredOption("--set <field=value...>", "the right value of a field")
    .option("--check <file...>", "other saved pages of the same kind, which the rule should read too")
    .action(teach);
}

async function teach(file: string, options: Options): Promise<void> {
  const type = RECORD_TYPES.get(options.type)!;
  const url = pageAddress(options);
  const values = valuesOf(options.set, Object.keys(type.fields));
  const policy = await policyForType(options);
  const pageIn = (file: string): Page => readSaved(file, (bytes) => parsePage(bytes, url.href));
  const others = (options.check ?? []).map((file) => ({ file, page: pageIn(file) }));
  const rule = teachRule(type, pageIn(file), values, others.map(({ page }) => page));
  const checks = others.map(({ file, page }) => ({ file, read: readByRule(rule, page, policy) }));
  if (options.json) return await printJson({ rule, toml: ruleText(rule), checks });

  // The policy's last line may have no line feed.
  await write(`\n${ruleText(rule)}\n`);
  for (const { file, read } of checks) {
    const found = Object.keys(values).map((field) =>
      field in read ? `${field}=${valueText(field, read[field])}` : `no ${field}`
    );
    log(`${file}: ${found.join(", ")}`);
  }
}

function valuesOf(settings: string[], fields: string[]): Record<string, string> {
  const values = new Map<string, string>();
  for (const setting of settings) {
    const [, name, value] = /^\s*([^=\s]+)\s*=\s*(\S.*?)\s*$/s.exec(setting) ?? [];
    if (!name) {
      throw new UsageError(
        `--set takes FIELD=VALUE, such as price=4.20, not "${setting}". Quote a value that has spaces.`,
      );
    }
    const field = fields.find((known) => known.toLowerCase() === name.toLowerCase()) ?? name;
    if (values.has(field)) throw new UsageError(`--set gives ${field} twice.`);
    values.set(field, value);
  }
  return Object.fromEntries(values);
}
