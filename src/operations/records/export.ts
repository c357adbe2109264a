// The operations that read records and changes: a page at a time, by words or name, or as `export` prints them.
import { stringify } from "csv-stringify/sync";
import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import type { CrawlRecord, Fields } from "../../core/records.ts";
import { isoTime } from "../../core/time.ts";
import { fieldNamesOf, RECORD_TYPES } from "../../record-types/registry.ts";
import { checkType, readChanges } from "../../records/changes.ts";
import { type ExportQuery, KM, liveRecords, Search } from "../../records/search/search.ts";
import { LIMIT, listed, listOf, paging, text, TIME } from "../fields.ts";
import { blaming, checkInput, operation, type Terminal } from "../operation.ts";
import * as pages from "./records.ts";
import { CHANGE, RECORD, RECORD_FILTERS, RECORD_NAME } from "./shapes.ts";

const QUERY = {
  ...RECORD_FILTERS,
  where: z.array(text(1000)).max(30).optional().describe(
    "A condition such as `price<=400000` or `bedrooms=3,4`, with = != < <= > or >=. Give it again for each further one.",
  ),
  sort: text(100).optional().describe("A field, such as `price`, or `-firstSeen` for the highest first."),
  near: text(200).optional().describe("A town, a postcode, a district or `LAT,LON`. Each record gains `km`."),
  km: z.number().positive().max(KM.most).optional().describe(`How far from that place (default: ${KM.usual}).`),
  distinct: z.boolean().optional().describe(
    "One record of each part or home, the oldest, where several sites list it.",
  ),
};
const CURSOR = z.int().min(0).optional();
export const POSITION = z.int().or(z.object({
  id: z.int(),
  order: z.string(),
  value: text().or(z.int32()).nullable(),
  centre: z.object({ lat: z.number().min(-90).max(90), lon: z.number().min(-180).max(180) }).optional(),
}));

export const listRecords = operation({
  summary: "List the live records, or search them by field and place",
  route: "GET /records",
  input: { ...QUERY, ...paging(POSITION) },
  blames: "type",
  output: listOf(RECORD),
  async run(query, { store }) {
    if (query.type !== undefined) await checkType(store, query.type);
    return listed(await pages.listRecords(store, query));
  },
  command: {
    usage: "export",
    example: "export --type product --format csv",
    flags: {
      format: z.enum(["jsonl", "csv"]).default("jsonl").describe("JSON Lines or CSV."),
      changes: z.boolean().optional().describe("Additions, updates and withdrawals, in order."),
      after: CURSOR.describe("With --changes: only those after this cursor."),
    },
    async run({ format, changes, after, ...typed }, terminal) {
      const query = checkInput(QUERY, typed);
      const searching = Object.keys(query).find((name) => !(name in RECORD_FILTERS));
      if (searching && changes) throw new UsageError(`--${searching} goes with the live records, not with --changes.`);
      if (after !== undefined && !changes) throw new UsageError("--after goes with --changes.");
      if (changes && format === "csv") throw new UsageError("--changes is JSON Lines only. Leave out --format csv.");
      const { store } = await terminal.context();
      if (query.type !== undefined) await checkType(store, query.type);
      if (!changes) return await printRecords(query, format, terminal);
      for await (const change of readChanges(store, { ...query, after })) await terminal.printJson(change);
    },
  },
});

async function printRecords(query: ExportQuery, format: "jsonl" | "csv", terminal: Terminal): Promise<void> {
  const { store, policy, note } = await terminal.context();
  if (format === "csv") {
    const type = query.type ?? (policy.collect.length === 1 ? policy.collect[0] : undefined);
    if (!type) throw new UsageError("A CSV file holds one type of record. Say which with --type.");
    const search = await Search.of(store, { ...query, type });
    for await (const line of csvLines(type, () => search.records(), !!query.near)) await terminal.write(line);
  } else for await (const record of liveRecords(store, query)) await terminal.printJson(record);
  if (policy.promises["owner-confirms"]) {
    note("Only confirmed facts are exported. `houseguest review list` shows the rest.");
  }
}

export const listChanges = operation({
  summary: "List additions, updates and withdrawals, in order",
  route: "GET /changes",
  input: {
    ...RECORD_FILTERS,
    limit: LIMIT,
    after: CURSOR.describe("The cursor of the last change that you have dealt with."),
  },
  blames: "after",
  output: z.object({
    items: z.array(CHANGE),
    next: z.int().nullable().describe("Null once you have caught up. Keep the last item's cursor for next time."),
  }),
  async run(query, { store }) {
    if (query.type !== undefined) await blaming("type", checkType(store, query.type));
    const { items, next = null } = await pages.listChanges(store, query);
    return { items, next };
  },
});

/** Tells a spreadsheet that the file is UTF-8. */
export const BOM = "\ufeff";
const LEADING = ["type", "site", "key", "url", "firstSeen", "lastSeen"] as const;

/** Records as CSV, a line at a time. `records` is called twice for a custom type, whose columns must first be found. */
export async function* csvLines(
  type: string,
  records: () => AsyncIterable<CrawlRecord>,
  hasKm: boolean = false,
): AsyncGenerator<string> {
  const fields = fieldNamesOf(type) ?? await fieldsOf(records());
  const trailing: (keyof CrawlRecord)[] = ["signals"];
  if (RECORD_TYPES.get(type)?.matcher) trailing.push("group");
  if (hasKm) trailing.push("km");
  yield BOM + csvLine([...LEADING, ...fields, ...trailing]);
  for await (const record of records()) {
    yield csvLine([
      ...LEADING.map((name) => record[name]),
      ...fields.map((field) => cell(record.data[field])),
      ...trailing.map((name) => cell(record[name])),
    ]);
  }
}

async function fieldsOf(records: AsyncIterable<CrawlRecord>): Promise<string[]> {
  const fields = new Set<string>();
  for await (const { data } of records) for (const field of Object.keys(data)) fields.add(field);
  return [...fields];
}

function cell(value: unknown): string {
  if (value === undefined || value === null) return "";
  if (typeof value !== "object") return String(value);
  if (Array.isArray(value) && value.every((item) => typeof item === "string")) return value.join("; ");
  return Object.keys(value as Fields).length === 0 ? "" : JSON.stringify(value);
}

export function csvLine(cells: readonly string[]): string {
  // Spreadsheets that split on semicolons or tabs would otherwise start a new cell, and so a formula, inside this one.
  return stringify([cells.map(asText)], { record_delimiter: "\r\n", quoted_match: /[;\t\r\n]/ });
}

/** A spreadsheet takes a cell that begins with = + - or @ as a formula, also after blanks. The apostrophe keeps it text. */
function asText(text: string): string {
  const shown = text.replace(/[^\P{Cc}\t\r\n]/gu, " ");
  return /^(\s*[=+\-@＝＋－＠]|[\t\r\n])/.test(shown) ? `'${shown}` : shown;
}

export const findRecords = operation({
  summary: "List the live records that hold all the words, newest first",
  route: "GET /search",
  input: { text: text(300).describe("Words, or their beginnings."), ...RECORD_FILTERS, ...paging(z.int()) },
  blames: "text",
  output: listOf(RECORD).extend({ isComplete: z.boolean().describe("False while records are being indexed.") }),
  async run(query, { store }) {
    const found = await pages.findRecords(store, query);
    return { ...listed(found), isComplete: found.isComplete };
  },
});

export const getRecord = operation({
  summary: "One live record, with its latest revisions",
  route: "GET /record",
  input: RECORD_NAME,
  output: z.object({
    record: RECORD,
    expiresAt: TIME.optional(),
    revisions: z.array(z.object({
      at: TIME,
      change: z.enum(["added", "updated", "withdrawn"]),
      differences: z.array(z.object({ field: z.string(), from: z.unknown().optional(), to: z.unknown().optional() })),
    })),
  }),
  async run(name, { store }) {
    const { record, expiresAt, revisions } = await pages.getRecord(store, name);
    return {
      record,
      expiresAt: expiresAt === null ? undefined : isoTime(expiresAt),
      revisions: revisions.map(({ at, change, differences }) => ({ at: isoTime(at), change, differences })),
    };
  },
});
