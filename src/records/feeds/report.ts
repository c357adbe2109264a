// What a feed did, for its sender and for the console.
import * as z from "zod";
import { count } from "../../core/text.ts";
import { formatDuration, isoTime } from "../../core/time.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import type { Tx } from "../../store/engine.ts";
import type { Db, Row } from "../../store/schema.ts";
import { hostIsShown } from "../holds/hidden.ts";

const MAX_NOTES = 1000;

const ROW_NOTE = z.object({
  row: z.int().describe("A table's row as a spreadsheet numbers it, or else the item's place in the file, from 1."),
  reason: z.string(),
});
export type RowNote = z.output<typeof ROW_NOTE>;

const COLUMN_NOTE = z.object({
  heading: z.string(),
  readAs: z.string().nullable().describe("Null if the column is ignored."),
  ifEmpty: z.string().optional().describe("It is read only where the column with this heading is empty."),
});
export type ColumnNote = z.output<typeof COLUMN_NOTE>;

export const FEED_REPORT = z.object({
  added: z.int(),
  updated: z.int(),
  withdrawn: z.int(),
  unchanged: z.int(),
  rejected: z.array(ROW_NOTE).describe("The first 1,000 rows that were not taken."),
  moreRejected: z.int().optional(),
  warnings: z.array(ROW_NOTE).describe("The first 1,000 rows that were taken without one of their values."),
  moreWarnings: z.int().optional(),
  columns: z.array(COLUMN_NOTE).optional().describe("How each of a table's headings was read."),
});
export type FeedReport = z.output<typeof FEED_REPORT>;

export function addNote(report: FeedReport, list: "rejected" | "warnings", note: RowNote): void {
  const more = list === "rejected" ? "moreRejected" : "moreWarnings";
  // A copy, since a piece of a string keeps the whole of it alive.
  if (report[list].length < MAX_NOTES) report[list].push(JSON.parse(JSON.stringify(note)));
  else report[more] = (report[more] ?? 0) + 1;
}

export function rejectedCount({ rejected, moreRejected = 0 }: FeedReport): number {
  return rejected.length + moreRejected;
}

/** `3 added, 1 updated, 0 withdrawn, 33 unchanged, 0 rejected`. */
export function summaryOf(report: FeedReport): string {
  const { added, updated, withdrawn, unchanged } = report;
  return Object.entries({ added, updated, withdrawn, unchanged, rejected: rejectedCount(report) })
    .map(([word, amount]) => `${amount.toLocaleString("en")} ${word}`).join(", ");
}

/** `Beds as bedrooms` for each heading that was read, and the others. */
export function headingsOf({ columns = [] }: FeedReport): { read: string; ignored: string } {
  const read = columns.filter(({ readAs }) => readAs)
    .map(({ heading, readAs, ifEmpty }) => `${heading} as ${readAs}${ifEmpty ? ` where ${ifEmpty} is empty` : ""}`);
  return { read: read.join("; "), ignored: columns.flatMap(({ heading, readAs }) => readAs ? [] : heading).join("; ") };
}

export interface LastFeed extends Omit<Row<"feeds">, "report"> {
  report?: FeedReport;
}

export async function saveLastFeed(
  { db, now }: Tx,
  { site, report, ...feed }: Omit<LastFeed, "received_at" | "accepted_at">,
): Promise<void> {
  const isAccepted = report && report.added + report.updated + report.withdrawn + report.unchanged > 0;
  const values = {
    ...feed,
    received_at: now,
    report: report ? JSON.stringify(report) : null,
    ...isAccepted && { accepted_at: now },
  };
  await db.insertInto("feeds").values({ site, ...values }).onConflict((row) => row.column("site").doUpdateSet(values))
    .execute();
  // `quality` otherwise looks again only after a request.
  await db.updateTable("site_quality").set({ checked_at: 0 }).where("site", "=", site).execute();
}

export async function lastFeed(db: Db, site: string): Promise<LastFeed | undefined> {
  const row = await db.selectFrom("feeds").selectAll().where("site", "=", site).where(hostIsShown("feeds.host"))
    .executeTakeFirst();
  return row && { ...row, report: row.report ? JSON.parse(row.report) : undefined };
}

/** Clauses for `quality`, once fed records are past half of their life. One branch may stop while others go on. */
export async function stoppedFeed(db: Db, policy: Policy, site: string, now: number): Promise<string[]> {
  const feed = await lastFeed(db, site);
  if (!feed?.accepted_at) return [];
  const { total, firstAt } = await db.selectFrom("records")
    .select(({ fn }) => [fn.countAll<number>().as("total"), fn.min("expires_at").as("firstAt")])
    .where("site", "=", site).where("feed_branch", "is not", null).where("state", "in", ["live", "expired"])
    // One that ends with its sale may have been confirmed a moment ago.
    .where("last_seen", "<", now - recordLifetime(policy) / 2)
    .where("expires_at", "<", now + recordLifetime(policy) / 2).executeTakeFirstOrThrow();
  if (total === 0) return [];
  const silence = now - feed.accepted_at;
  const cause = silence > recordLifetime(policy) / 2
    ? `its feed has stopped: none has been accepted for ${formatDuration(silence)}`
    : "its feed has stopped confirming some of its records";
  const fate = firstAt! > now ? "will expire from" : "began to expire at";
  return [`${cause}, and ${count(total, "fed record")} ${fate} ${isoTime(firstAt!)}`];
}
