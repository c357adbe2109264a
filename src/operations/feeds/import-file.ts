import * as z from "zod";
import { count } from "../../core/text.ts";
import { FEED_REPORT, headingsOf, type RowNote, summaryOf } from "../../records/feeds/report.ts";
import { FILE, text } from "../fields.ts";
import { operation } from "../operation.ts";

const NOTES_SHOWN = 20;

export const importFeed = operation({
  summary: "Read a site's own feed: BLM, Rightmove JSON, Google Merchant, CSV or Excel",
  input: {
    file: FILE,
    site: text().describe("The site whose feed it is."),
    encoding: text(100).optional().describe("The file's encoding, such as windows-1252 (default: utf-8)."),
    sheet: text(100).optional().describe("The workbook's sheet, if several have a table."),
    link: z.string().max(1000).optional()
      .describe("The address of an item that has no link, with {id} for its id. It is remembered for the site."),
    dryRun: z.boolean().optional().describe("Say what would change, and change nothing."),
    force: z.boolean().optional().describe("Apply it even if it withdraws most of the site's fed records."),
  },
  output: FEED_REPORT,
  async run({ file, ...options }, { store, policy, note }) {
    // `--help` loads every operation, and has no use for the feed readers.
    const feeds = await import("./import.ts");
    const report = await (typeof file === "string"
      ? feeds.importFeed(store, policy, file, options)
      : feeds.importStream(store, policy, file, options));
    for (const [how, list] of Object.entries(headingsOf(report))) {
      if (list) {
        note(`Headings ${how}: ${list}.`);
      }
    }
    for (const line of linesOf(report.warnings, report.moreWarnings, "warning")) {
      note(line, "warning");
    }
    return report;
  },
  command: {
    usage: "import <file>",
    example: "import listings.blm --site agent.example",
    json: (report) => ({ ...report, warnings: undefined, moreWarnings: undefined, columns: undefined }),
    print: (report, { print }, { dryRun }) =>
      print(
        `${dryRun ? "Nothing was changed. It would be: " : ""}${summaryOf(report)}.`,
        ...linesOf(report.rejected, report.moreRejected, "rejection"),
      ),
  },
});

function linesOf(notes: RowNote[], uncounted: number = 0, kind: string): string[] {
  const more = notes.length + uncounted - NOTES_SHOWN;
  const lines = notes.slice(0, NOTES_SHOWN).map(({ row, reason }) => `${kind}: row ${row}: ${reason}`);
  return more > 0 ? [...lines, `… and ${count(more, `more ${kind}`)}.`] : lines;
}
