import { type Command, Option } from "commander";
import { FaultError, UsageError } from "../../core/errors.ts";
import { extractPage } from "../../crawl/extract-page.ts";
import { valueText } from "../../operations/review/values.ts";
import { changesIn } from "../../operations/sites/sample.ts";
import { teachPage } from "../../operations/sites/teaching.ts";
import { type Page, parsePage } from "../../parse/page.ts";
import { RECORD_TYPE_NAMES, type RecordTypeName } from "../../policy/policy.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { ruleText, teachRule } from "../../site/teaching/teach.ts";
import { addCommand, settingsIn } from "../command.ts";
import { withStore } from "../context.ts";
import { log, print, printJson, write } from "../output.ts";
import { pageAddress, policyForType, readSaved, type SavedPageOptions } from "../saved-page.ts";

interface Options extends Omit<SavedPageOptions, "type"> {
  type?: RecordTypeName;
  set?: string[];
  check?: string[];
  item: boolean;
  save?: boolean;
}

export function register(program: Command): void {
  addCommand(program, "teach [file]", {
    does: "make a rule from the right values for one page, which is a saved file or else the crawl's working copy",
    example: "teach --url https://shop.example/p/ab-12 --set price=4.20 --save",
  })
    .addOption(new Option("--type <type>", "what the page shows").choices(RECORD_TYPE_NAMES))
    .requiredOption("--url <url>", "the page's address")
    .option("--set <field=value...>", "the right value of a field")
    .option("--no-item", "pages of this kind show no item")
    .option("--check <file...>", "other saved pages of the same kind, which the rule should read too")
    .option("--save", "keep the rule in the database, where it is in force at once")
    .action(teach);
}

async function teach(file: string | undefined, options: Options): Promise<void> {
  const { type, check = [], item, save } = options;
  const url = pageAddress(options);
  const set = valuesOf(options.set ?? []);
  if (!options.set === item) throw new UsageError("Give either --set FIELD=VALUE or --no-item.");
  if (check.length > 0 && !file) throw new UsageError("--check goes with a saved page. Name that file first.");
  const files = file === undefined ? undefined : [file, ...check];
  const pages = files?.map((file) => readSaved(file, (bytes) => parsePage(bytes, url.href)));
  if (pages && item && !save) return await printRule(pages, set, options);

  const teaching = { url, type, set, noItem: !item, save, pages };
  const taught = await withStore(options, (store, policy) => teachPage({ store, policy }, teaching));
  const lines = taught.previews.map((preview) => `${preview.url}: ${changesIn(preview).join("; ") || "the same"}`);
  if (options.json) await printJson(taught);
  else for (const line of lines) await print(line);
  if (taught.fetchAt) {
    throw new FaultError(
      `There is no working copy of the page, so it has been asked for, and is due at about ${taught.fetchAt}. ` +
        "Once a crawl has fetched it, give this command again within an hour.",
    );
  }
  if (!save) log("Add --save to keep it.");
  else log(`Saved as rule ${taught.saved.join(" and ")}. A crawl reads the other pages again.`);
}

/** It needs no database. */
async function printRule([page, ...others]: Page[], values: Record<string, string>, options: Options): Promise<void> {
  const { type, check = [] } = options;
  if (!type) throw new UsageError(`Give --type, which is one of ${RECORD_TYPE_NAMES.join(", ")}.`);
  const { promises } = await policyForType({ ...options, type });
  const rule = teachRule(RECORD_TYPES.get(type)!, page, values, others);
  const checks = others.map((other, index) => {
    const [found] = extractPage(other, { types: [type], rules: [rule], promises, structuredOnly: false }).findings;
    const read = Object.keys(values).filter((field) => found?.evidence[field]?.source === "rule");
    return { file: check[index], read: Object.fromEntries(read.map((field) => [field, found.data[field]])) };
  });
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

function valuesOf(settings: string[]): Record<string, string> {
  const fields = [...RECORD_TYPES.values()].flatMap(({ fields }) => Object.keys(fields));
  const spelt = (name: string): string => fields.find((known) => known.toLowerCase() === name.toLowerCase()) ?? name;
  const values = settingsIn("--set", settings, spelt);
  const blank = Object.keys(values).find((field) => !values[field]);
  if (blank) throw new UsageError(`--set takes FIELD=VALUE, such as price=4.20, not "${blank}=".`);
  return values;
}
