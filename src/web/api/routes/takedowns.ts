import { z } from "zod";
import { pageOf } from "../../../operations/pages.ts";
import { confirmTakedown, previewTakedown, previewVersion } from "../../../registers/takedowns/action.ts";
import { readCorrection } from "../../../registers/takedowns/corrections.ts";
import { itemEntry, takedownEntry } from "../../../registers/takedowns/outcome.ts";
import {
  allTakedowns,
  declineTakedown,
  knownTakedown,
  markReplied,
  receiveTakedown,
  type Takedown,
} from "../../../registers/takedowns/register.ts";
import { readTakedownRequest, readTarget, ROLES } from "../../../registers/takedowns/request.ts";
import { amendTakedown, undoTakedown } from "../../../registers/takedowns/undo.ts";
import type { Store } from "../../../store/store.ts";
import { ALL, listed, listOf, paging, text, TIME } from "../../../operations/fields.ts";
import { type Route, route } from "./route.ts";

const params = { reference: text(100) };
const note = text().optional().describe("Kept in the register.");
const reason = text().describe("Kept in the register.");
const TARGET = {
  url: text().optional().describe("The advert's page."),
  address: text().optional().describe("One home's postal address. It covers every site."),
};
const KIND = z.enum(["remove", "correct"]);

const TAKEDOWN = z.object({
  reference: z.string(),
  kind: KIND.describe("What was asked for."),
  state: z.enum(["received", "confirmed", "done", "declined"]),
  receivedAt: TIME,
  replyDueAt: TIME,
  ...z.object({
    url: z.string(),
    address: z.string(),
    role: z.string(),
    contact: z.string(),
    message: z.string(),
    note: z.string(),
    action: KIND.describe("What was done."),
    matched: z.int().describe("How many records that touched."),
    correction: z.record(z.string(), z.unknown()),
    repliedAt: TIME,
    confirmedAt: TIME,
    actDueAt: TIME,
    closedAt: TIME,
    undoneAt: TIME,
    receivedBy: z.string().describe("The token that entered it."),
    actedBy: z.string().describe("The token that took its last step."),
    next: z.enum(["reply", "decide", "act"]),
    overdue: z.boolean(),
  }).partial().shape,
}).meta({ id: "Takedown" });

const ITEMS = z.array(z.object({ type: z.string(), site: z.string(), key: z.string(), url: z.string() }));
type Items = z.input<typeof ITEMS>;

type Entry = z.input<typeof TAKEDOWN>;

async function entryOf(store: Store, takedown: Takedown | Promise<Takedown>): Promise<Entry> {
  return takedownEntry(await takedown, await store.now()) as Entry;
}

export const TAKEDOWN_ROUTES: Route[] = [
  route({
    id: "listTakedowns",
    method: "GET",
    path: "/takedowns",
    summary: "The open requests to remove or correct a record, newest first",
    query: { all: ALL, ...paging(z.object({ received_at: z.int(), reference: text() })) },
    answer: listOf(TAKEDOWN),
    async handle({ all, after, limit }, { store }) {
      const takedowns = allTakedowns(store.db, { after, openOnly: !all });
      const { items, next } = await pageOf(
        takedowns,
        limit,
        ({ received_at, reference }) => ({ received_at, reference }),
      );
      const now = await store.now();
      return listed({ items: items.map((takedown) => takedownEntry(takedown, now) as Entry), next });
    },
  }),
  route({
    id: "addTakedown",
    method: "POST",
    path: "/takedowns",
    summary: "Enter a request. Nothing changes until it is confirmed",
    body: {
      ...TARGET,
      kind: KIND.default("remove"),
      role: z.enum(ROLES).optional(),
      contact: text().optional(),
      message: text().optional(),
    },
    status: 201,
    answer: TAKEDOWN,
    handle: (typed, { store, policy }) => entryOf(store, receiveTakedown(store, policy, readTakedownRequest(typed))),
  }),
  route({
    id: "getTakedown",
    method: "GET",
    path: "/takedowns/{reference}",
    summary: "A request and, while it is open, the records that confirming would touch",
    params,
    answer: TAKEDOWN.extend({ records: ITEMS.optional(), seen: z.string().optional() }),
    async handle({ reference }, { store }) {
      const takedown = await knownTakedown(store.db, reference);
      const items = takedown.closed_at === null ? await previewTakedown(store, takedown) : undefined;
      const preview = items && { records: items.map(itemEntry) as Items, seen: previewVersion(takedown, items) };
      return { ...await entryOf(store, takedown), ...preview };
    },
  }),
  route({
    id: "replyToTakedown",
    method: "POST",
    path: "/takedowns/{reference}/reply",
    summary: "Note that you have answered the sender. No mail is sent",
    params,
    body: { note },
    blames: "reference",
    answer: TAKEDOWN,
    handle: ({ reference, note }, { store }) => entryOf(store, markReplied(store, reference, note)),
  }),
  route({
    id: "confirmTakedown",
    method: "POST",
    path: "/takedowns/{reference}/confirm",
    summary: "Confirm a request, and act on it at once",
    params,
    body: {
      ...TARGET,
      set: z.record(text(100), z.union([text(), z.number(), z.boolean(), z.null()])).optional()
        .describe("The fields to correct. Null removes one."),
      remove: z.boolean().optional().describe("Remove the record although the sender asked for a correction."),
      key: text().optional().describe("Touch only this one of the records that match."),
      seen: text(200).optional().describe("From the request's GET. If what it would touch has changed, 409."),
      note,
    },
    blames: "reference",
    answer: TAKEDOWN.extend({ records: ITEMS }),
    async handle({ reference, set = {}, ...choices }, { store, policy }) {
      const correction = readCorrection(Object.entries(set).map(([field, value]) => `${field}=${value ?? ""}`));
      const decision = { ...choices, ...readTarget(choices), correction };
      const { takedown, items } = await confirmTakedown(store, policy, reference, decision);
      return { ...await entryOf(store, takedown), records: items.map(itemEntry) as Items };
    },
  }),
  route({
    id: "declineTakedown",
    method: "POST",
    path: "/takedowns/{reference}/decline",
    summary: "Close a request without acting",
    params,
    body: { reason },
    blames: "reference",
    answer: TAKEDOWN,
    handle: ({ reference, reason }, { store }) => entryOf(store, declineTakedown(store, reference, reason)),
  }),
  route({
    id: "amendTakedown",
    method: "POST",
    path: "/takedowns/{reference}/amend",
    summary: "Change what a request is about. An empty field is cleared",
    params,
    body: { ...TARGET, note },
    blames: "reference",
    answer: TAKEDOWN,
    handle: ({ reference, ...amendment }, { store }) => entryOf(store, amendTakedown(store, reference, amendment)),
  }),
  route({
    id: "undoTakedown",
    method: "POST",
    path: "/takedowns/{reference}/undo",
    summary: "Take back a decision, and reopen the request",
    params,
    body: { reason },
    blames: "reference",
    answer: TAKEDOWN,
    async handle({ reference, reason }, { store }) {
      return await entryOf(store, (await undoTakedown(store, reference, { reason })).takedown);
    },
  }),
];
