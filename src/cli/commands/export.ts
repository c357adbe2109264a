import { type Command, Option } from "commander";
import { UsageError } from "../../core/errors.ts";
import { siteOf } from "../../core/site.ts";
import { csvLines } from "../../operations/records/csv.ts";
import { RECORD_TYPE_NAMES } from "../../policy/policy.ts";
import { checkType } from "../../records/changes.ts";
import { addCommand, type CommonOptions, wholeNumber } from "../command.ts";
import { hostArgument, withStore } from "../context.ts";
import { log, printJson, write } from "../output.ts";

interface Options extends CommonOptions {
  type?: string;
  site?: string;
  format: "jsonl" | "csv";
  distinct?: boolean;
  changes?: boolean;
  after?: number;
}

export function register(program: Command): void {
  addCommand(program, "export", {
    does: "print the live records, or the changes to them",
    example: "export --type product --format csv",
  })
    .option("--type <type>", `${RECORD_TYPE_NAMES.join(", ")} or a type of your own (default: all)`)
    .option("--site <site>", "only this site's")
    .addOption(new Option("--format <format>", "JSON Lines or CSV").choices(["jsonl", "csv"]).default("jsonl"))
    .option("--distinct", "one record of each part or home, where several sites list it")
    .option("--changes", "additions, updates and withdrawals, in order")
    .option("--after <cursor>", "with --changes: only those after this cursor", wholeNumber(0))
    .action(exportRecords);
}

async function exportRecords(options: Options): Promise<void> {
  const { type, format, distinct, changes, after } = options;
  if (distinct && changes) throw new UsageError("--distinct goes with the live records, not with --changes.");
  if (after !== undefined && !changes) throw new UsageError("--after goes with --changes.");
  if (changes && format === "csv") throw new UsageError("--changes is JSON Lines only. Leave out --format csv.");
  const site = options.site && siteOf(hostArgument(options.site));
  await withStore(options, async (store, policy) => {
    if (type !== undefined) await checkType(store, type);
    if (changes) { for await (const change of store.changes({ type, site, after })) await printJson(change); }
    else if (format === "jsonl") {
      for await (const record of store.records({ type, site, distinct })) await printJson(record);
    } else {
      const only = type ?? (policy.collect.length === 1 ? policy.collect[0] : undefined);
      if (!only) throw new UsageError("A CSV file holds one type of record. Say which with --type.");
      for await (const line of csvLines(only, () => store.records({ type: only, site, distinct }))) await write(line);
    }
    if (policy.promises["owner-confirms"] && !changes) {
      log("Only confirmed facts are exported. `houseguest review list` shows the rest.");
    }
  });
}
