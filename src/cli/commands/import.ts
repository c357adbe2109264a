import type { Command } from "commander";
import { count } from "../../core/text.ts";
import type { ImportOptions } from "../../operations/feeds/import.ts";
import { type FeedReport, type RowNote, summaryOf } from "../../records/feeds/report.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { withStore } from "../context.ts";
import { log, print, printJson } from "../output.ts";

const NOTES_SHOWN = 20;

export function register(program: Command): void {
  addCommand(program, "import <file>", {
    does: "read a site's own feed: BLM, Rightmove JSON, Google Merchant or CSV",
    example: "import listings.blm --site agent.example",
  })
    .requiredOption("--site <site>", "the site whose feed it is")
    .option("--encoding <name>", "the file's encoding, such as windows-1252 (default: utf-8)")
    .option("--dry-run", "say what would change, and change nothing")
    .option("--force", "apply it even if it withdraws most of the site's fed records")
    .action(importFile);
}

async function importFile(file: string, options: CommonOptions & ImportOptions): Promise<void> {
  // `--help` loads every command, and has no use for the feed readers.
  const { importFeed, importStream } = await import("../../operations/feeds/import.ts");
  const { warnings, moreWarnings, ...report }: FeedReport = await withStore(
    options,
    (store, policy) =>
      file === "-"
        ? importStream(store, policy, Deno.stdin.readable, options)
        : importFeed(store, policy, file, options),
  );
  for (const line of linesOf(warnings, moreWarnings, "warning")) log(line, "warning");
  if (options.json) return await printJson(report);
  await print(`${options.dryRun ? "Nothing was changed. It would be: " : ""}${summaryOf({ ...report, warnings })}.`);
  for (const line of linesOf(report.rejected, report.moreRejected, "rejection")) await print(line);
}

function linesOf(notes: RowNote[], uncounted: number = 0, kind: string): string[] {
  const more = notes.length + uncounted - NOTES_SHOWN;
  const lines = notes.slice(0, NOTES_SHOWN).map(({ row, reason }) => `${kind}: row ${row}: ${reason}`);
  return more > 0 ? [...lines, `… and ${count(more, `more ${kind}`)}.`] : lines;
}
