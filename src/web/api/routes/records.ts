import { z } from "zod";
import { FieldError } from "../../../core/errors.ts";
import { isoTime } from "../../../core/time.ts";
import { findRecords, getRecord, listChanges, listRecords, teach } from "../../../operations/records/records.ts";
import { checkType } from "../../../records/changes.ts";
import { LIMIT, listed, listOf, paging, SITE, text, TIME } from "../../../operations/fields.ts";
import { blaming } from "../../../operations/operation.ts";
import { CHANGE, RECORD } from "../../../operations/records/shapes.ts";
import { type Route, route } from "./route.ts";

const TYPE = text(100).describe("`product`, `property`, `business` or a type of your own.");
const FILTERS = { type: TYPE.optional(), site: SITE.optional() };
const NAME = { type: TYPE, site: SITE, key: text() };
const FIELDS = z.record(z.string(), z.unknown());

export const RECORD_ROUTES: Route[] = [
  route({
    id: "listRecords",
    method: "GET",
    path: "/records",
    summary: "The live records, oldest first",
    query: {
      ...FILTERS,
      distinct: z.boolean().optional().describe("Only the oldest record of each group."),
      ...paging(z.int()),
    },
    blames: "type",
    answer: listOf(RECORD),
    async handle(query, { store }) {
      if (query.type !== undefined) await checkType(store, query.type);
      return listed(await listRecords(store, query));
    },
  }),
  route({
    id: "findRecords",
    method: "GET",
    path: "/search",
    summary: "The live records that hold all the words, newest first",
    query: { text: text(300).describe("Words, or their beginnings."), ...FILTERS, ...paging(z.int()) },
    blames: "text",
    answer: listOf(RECORD).extend({ isComplete: z.boolean().describe("False while records are being indexed.") }),
    async handle(query, { store }) {
      const found = await findRecords(store, query);
      return { ...listed(found), isComplete: found.isComplete };
    },
  }),
  route({
    id: "getRecord",
    method: "GET",
    path: "/record",
    summary: "One live record, with its latest revisions",
    query: NAME,
    answer: z.object({
      record: RECORD,
      expiresAt: TIME.optional(),
      revisions: z.array(z.object({
        at: TIME,
        change: z.enum(["added", "updated", "withdrawn"]),
        differences: z.array(z.object({ field: z.string(), from: z.unknown().optional(), to: z.unknown().optional() })),
      })),
    }),
    async handle(name, { store }) {
      const { record, expiresAt, revisions } = await getRecord(store, name);
      return {
        record,
        expiresAt: expiresAt === null ? undefined : isoTime(expiresAt),
        revisions: revisions.map(({ at, change, differences }) => ({ at: isoTime(at), change, differences })),
      };
    },
  }),
  route({
    id: "teach",
    method: "POST",
    path: "/teach",
    summary: "Make a rule from the right values for one record. It changes nothing until it is in the policy",
    body: {
      ...NAME,
      set: z.record(text(100), text(500).min(1)).refine((set) => Object.keys(set).length > 0, "Give a field's value")
        .describe("For each field, its value as the page shows it."),
    },
    answer: z.object({
      toml: z.string().describe("A `[[rules]]` block, to append to the policy."),
      previews: z.array(z.object({ url: z.string(), now: FIELDS.optional(), read: FIELDS })),
    }),
    handle: (lesson, { store, policy }) =>
      teach(store, policy, lesson).catch((error) => {
        // The console's form has a box for the field and one for its value.
        throw error instanceof FieldError ? new FieldError("set", error.message) : error;
      }),
  }),
  route({
    id: "listChanges",
    method: "GET",
    path: "/changes",
    summary: "Additions, updates and withdrawals, in order",
    query: {
      ...FILTERS,
      limit: LIMIT,
      after: z.int().min(0).optional().describe("The cursor of the last change that you have dealt with."),
    },
    blames: "after",
    answer: z.object({
      items: z.array(CHANGE),
      next: z.int().nullable().describe("Null once you have caught up. Keep the last item's cursor for next time."),
    }),
    async handle(query, { store }) {
      if (query.type !== undefined) await blaming("type", checkType(store, query.type));
      const { items, next = null } = await listChanges(store, query);
      return { items, next };
    },
  }),
];
