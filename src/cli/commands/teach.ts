import * as z from "zod";
import { FaultError, UsageError } from "../../core/errors.ts";
import { extractPage } from "../../crawl/extract-page.ts";
import { ADDRESS } from "../../operations/fields.ts";
import { command, type Terminal } from "../../operations/operation.ts";
import { valueText } from "../../operations/review/values.ts";
import { changesIn } from "../../operations/sites/sample.ts";
import { teachPage } from "../../operations/sites/teaching.ts";
import { type Page, parsePage } from "../../parse/page.ts";
import { RECORD_TYPE_NAMES, type RecordTypeName } from "../../policy/policy.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { ruleText, teachRule } from "../../site/teaching/teach.ts";
import { PATH, settingsIn } from "../command.ts";
import { policyForType, readSaved } from "../saved-page.ts";

export const teach = command({
  summary: "Make a rule from the right values for one page, which is a saved file or else the crawl's working copy",
  usage: "teach [file]",
  example: "teach --url https://shop.example/p/ab-12 --set price=4.20 --save",
  flags: {
    file: PATH.optional(),
    type: z.enum(RECORD_TYPE_NAMES).optional().describe("What the page shows."),
    url: ADDRESS.describe("The page's address."),
    set: z.array(z.string()).meta({ placeholder: "field=value..." }).optional().describe("The right value of a field."),
    noItem: z.boolean().optional().describe("Pages of this kind show no item."),
    check: z.array(PATH).meta({ placeholder: "file..." }).optional()
      .describe("Other saved pages of the same kind, which the rule should read too."),
    save: z.boolean().optional().describe("Keep the rule in the database, where it is in force at once."),
  },
  async run({ file, type, url, set: settings = [], noItem = false, check = [], save }, terminal) {
    const { json, print, printJson, note } = terminal;
    const set = valuesOf(settings);
    if (settings.length > 0 === noItem) throw new UsageError("Give either --set FIELD=VALUE or --no-item.");
    if (check.length > 0 && !file) throw new UsageError("--check goes with a saved page. Name that file first.");
    const files = file === undefined ? undefined : [file, ...check];
    const pages = files?.map((file) => readSaved(file, (bytes) => parsePage(bytes, url.href)));
    if (pages && !noItem && !save) return await printRule(pages, set, { type, check }, terminal);

    const taught = await teachPage(await terminal.context(), { url, type, set, noItem, save, pages });
    const lines = taught.previews.map((preview) => `${preview.url}: ${changesIn(preview).join("; ") || "the same"}`);
    await (json ? printJson(taught) : print(...lines));
    if (taught.fetchAt) {
      throw new FaultError(
        `There is no working copy of the page, so it has been asked for, and is due at about ${taught.fetchAt}. ` +
          "Once a crawl has fetched it, give this command again within an hour.",
      );
    }
    if (!save) note("Add --save to keep it.");
    else note(`Saved as rule ${taught.saved.join(" and ")}. A crawl reads the other pages again.`);
  },
});

/** It needs no database. */
async function printRule(
  [page, ...others]: Page[],
  values: Record<string, string>,
  { type, check }: { type?: RecordTypeName; check: string[] },
  terminal: Terminal,
): Promise<void> {
  const { json, printJson, write, note } = terminal;
  if (!type) throw new UsageError(`Give --type, which is one of ${RECORD_TYPE_NAMES.join(", ")}.`);
  const { promises } = policyForType(terminal, type);
  const rule = teachRule(RECORD_TYPES.get(type)!, page, values, others);
  const checks = others.map((other, index) => {
    const [found] = extractPage(other, { types: [type], rules: [rule], promises, structuredOnly: false }).findings;
    const read = Object.keys(values).filter((field) => found?.evidence[field]?.source === "rule");
    return { file: check[index], read: Object.fromEntries(read.map((field) => [field, found.data[field]])) };
  });
  if (json) return await printJson({ rule, toml: ruleText(rule), checks });

  // The policy's last line may have no line feed.
  await write(`\n${ruleText(rule)}\n`);
  for (const { file, read } of checks) {
    const found = Object.keys(values).map((field) =>
      field in read ? `${field}=${valueText(field, read[field])}` : `no ${field}`
    );
    note(`${file}: ${found.join(", ")}`);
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
