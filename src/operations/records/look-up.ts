import { z } from "zod";
import { isoTime } from "../../core/time.ts";
import { listed, listOf, paging, text, TIME } from "../fields.ts";
import { operation } from "../operation.ts";
import * as records from "./records.ts";
import { RECORD, RECORD_FILTERS, RECORD_NAME } from "./shapes.ts";

export const findRecords = operation({
  summary: "List the live records that hold all the words, newest first",
  route: "GET /search",
  input: { text: text(300).describe("Words, or their beginnings."), ...RECORD_FILTERS, ...paging(z.int()) },
  blames: "text",
  output: listOf(RECORD).extend({ isComplete: z.boolean().describe("False while records are being indexed.") }),
  async run(query, { store }) {
    const found = await records.findRecords(store, query);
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
    const { record, expiresAt, revisions } = await records.getRecord(store, name);
    return {
      record,
      expiresAt: expiresAt === null ? undefined : isoTime(expiresAt),
      revisions: revisions.map(({ at, change, differences }) => ({ at: isoTime(at), change, differences })),
    };
  },
});
