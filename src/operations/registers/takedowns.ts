// Requests to remove or correct a record. They hold senders' addresses and contacts, so even reading needs `write`.
import * as z from "zod";
import { count } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import * as action from "../../registers/takedowns/action.ts";
import { readCorrection } from "../../registers/takedowns/corrections.ts";
import type { Item } from "../../registers/takedowns/fingerprints-v1.ts";
import { confirmedWords, outcomeOf, undoneWords } from "../../registers/takedowns/outcome.ts";
import { preview, previewVersion } from "../../registers/takedowns/preview.ts";
import * as register from "../../registers/takedowns/register.ts";
import { readTakedownRequest, readTarget, ROLES } from "../../registers/takedowns/request.ts";
import * as undo from "../../registers/takedowns/undo.ts";
import type { Store } from "../../store/store.ts";
import { ALL, listed, listOf, pageOf, paging, text, TIME } from "../fields.ts";
import { operation, type Terminal } from "../operation.ts";

const EXAMPLE = "7K2M-9QXA-04TD-HW6B";
const reference = text(100);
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
    outcome: z.enum(["removed", "corrected", "nothing-matched"]),
    matched: z.int().describe("How many records that touched."),
    earlier: z.string().describe("The request that had removed its advert already."),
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

const ITEMS = z.array(z.object({
  type: z.string(),
  site: z.string(),
  key: z.string(),
  url: z.string(),
  title: z.string().optional().describe("Its address or name."),
}));

type Entry = z.output<typeof TAKEDOWN>;
type Items = z.output<typeof ITEMS>;

export const addTakedown = operation({
  summary: "Enter a request that came by email or phone. Nothing changes until it is confirmed",
  route: "POST /takedowns",
  status: 201,
  input: {
    ...TARGET,
    kind: KIND.default("remove"),
    role: z.enum(ROLES).optional().describe("Who sent it."),
    contact: text().optional().describe("How to reach them."),
    message: text().optional().describe("What they said."),
  },
  output: TAKEDOWN,
  run: (typed, { store, policy }) =>
    entryOf(store, register.receiveTakedown(store, policy, readTakedownRequest(typed))),
  command: {
    usage: "takedown add",
    group: "handle requests to remove or correct a record",
    example: 'takedown add --address "12 Mill Road, Ely CB7 4AA" --role occupier',
    without: ["kind"],
    flags: { correct: z.boolean().optional().describe("The sender wants a correction, which --message describes.") },
    run: ({ correct, ...typed }, { show }): Promise<void> =>
      show(addTakedown, { ...typed, kind: correct ? "correct" : "remove" }),
    print: ({ reference, replyDueAt }, { print }) =>
      print(`Received as ${reference}. Reply by ${replyDueAt}. Nothing changes until \`houseguest takedown confirm\`.`),
  },
});

export const listTakedowns = operation({
  summary: "List the open requests to remove or correct a record",
  route: "GET /takedowns",
  scope: "write",
  input: { all: ALL, ...paging(z.object({ received_at: z.int(), reference: text() })) },
  output: listOf(TAKEDOWN),
  async run({ all, after, limit }, { store, front }) {
    // A command prints them all, so it can put the most pressing first.
    const { items, next } = front === "command" && !all
      ? { items: await register.dueTakedowns(store.db, await store.now()), next: undefined }
      : await pageOf(
        register.allTakedowns(store.db, { after, openOnly: !all }),
        limit,
        ({ received_at, reference }) => ({ received_at, reference }),
      );
    const now = await store.now();
    return listed({ items: items.map((takedown) => entryAt(now, takedown)), next });
  },
  command: {
    usage: "takedown list",
    example: "takedown list --all",
    columns: {
      REFERENCE: "reference",
      KIND: "kind",
      STATE: ({ outcome, state }) => outcome ?? state,
      NEXT: ({ next, overdue, replyDueAt, actDueAt }) =>
        next === "decide"
          ? "confirm or decline"
          : next && `${overdue ? "OVERDUE: " : ""}${next} by ${next === "reply" ? replyDueAt : actDueAt}`,
      ABOUT: ({ url, address }) => [url, address].filter(Boolean).join(" "),
    },
  },
});

export const getTakedown = operation({
  summary: "Show a request and, while it is open, the records that confirming would touch",
  route: "GET /takedowns/{reference}",
  scope: "write",
  input: { reference },
  output: TAKEDOWN.extend({
    records: ITEMS.optional(),
    others: ITEMS.optional().describe("Other agents' adverts for the same home."),
    seen: z.string().optional(),
  }),
  async run({ reference }, { store }) {
    const takedown = await register.knownTakedown(store.db, reference);
    const entry = await entryOf(store, takedown);
    if (takedown.closed_at !== null) return entry;
    const { items, others, earlier } = await preview(store, takedown);
    const seen = previewVersion(takedown, items, others);
    return { ...entry, earlier, records: entriesOf(items), others: entriesOf(others), seen };
  },
  command: {
    usage: "takedown show <reference>",
    example: `takedown show ${EXAMPLE}`,
    async print({ records, others, seen: _, ...entry }, terminal) {
      for (const [name, value] of Object.entries(entry).filter(([, value]) => value !== undefined)) {
        const lines = (typeof value === "string" ? value : JSON.stringify(value)).split("\n");
        await terminal.print(...lines.map((line, index) => (index === 0 ? name : "").padEnd(13) + line));
      }
      if (records) {
        await printItems(terminal, records, "", `Confirming would touch ${count(records.length, "record")}.`);
      }
      if (!others?.length) return;
      const found = `Other agents have ${count(others.length, "advert")} for the same home.`;
      await printItems(terminal, others, `${found} Confirm with --others remove or --others leave.`);
    },
  },
});

export const replyToTakedown = operation({
  summary: "Note that you have answered the sender. No mail is sent",
  route: "POST /takedowns/{reference}/reply",
  input: { reference, note },
  blames: "reference",
  output: TAKEDOWN,
  run: ({ reference, note }, { store }) => entryOf(store, register.markReplied(store, reference, note)),
  command: {
    usage: "takedown reply <reference>",
    example: `takedown reply ${EXAMPLE} --note "Asked for proof of address"`,
    print: ({ reference }, { print }) => print(`Noted your reply to ${reference}. Confirm or decline it next.`),
  },
});

export const confirmTakedown = operation({
  summary: "Confirm a request, and act on it at once",
  route: "POST /takedowns/{reference}/confirm",
  input: {
    reference,
    ...TARGET,
    set: z.record(text(100), z.union([text(), z.number(), z.boolean(), z.null()])).optional()
      .describe("The fields to correct. An empty value or null removes one."),
    remove: z.boolean().optional().describe("Remove the record although the sender asked for a correction."),
    key: text().optional().describe("Touch only this one of the records that match."),
    others: z.enum(["remove", "leave"]).optional()
      .describe("What becomes of other agents' adverts for the same home. A removal that has any needs it."),
    seen: text(200).optional().describe("From the request's GET. If what it would touch has changed, 409."),
    note,
  },
  blames: "reference",
  output: TAKEDOWN.extend({ records: ITEMS }),
  async run({ reference, set = {}, ...choices }, { store, policy }) {
    const correction = readCorrection(Object.entries(set).map(([field, value]) => `${field}=${value ?? ""}`));
    const decision = { ...choices, ...readTarget(choices), correction };
    const { takedown, items } = await action.confirmTakedown(store, policy, reference, decision);
    return { ...await entryOf(store, takedown), records: entriesOf(items) };
  },
  command: {
    usage: "takedown confirm <reference>",
    example: `takedown confirm ${EXAMPLE} --set bedrooms=3`,
    without: ["seen"],
    print: (done, terminal) =>
      printItems(terminal, done.records, `${done.reference} is done. ${confirmedWords(done, "Erased")}`),
  },
});

export const amendTakedown = operation({
  summary: "Change what a request is about. An empty field is cleared",
  route: "POST /takedowns/{reference}/amend",
  input: { reference, ...TARGET, note },
  blames: "reference",
  output: TAKEDOWN,
  run: ({ reference, ...amendment }, { store }) => entryOf(store, undo.amendTakedown(store, reference, amendment)),
  command: {
    usage: "takedown amend <reference>",
    example: `takedown amend ${EXAMPLE} --address "12 Mill Road, Ely CB7 4AA"`,
    async print({ reference, url = null, address = null }, { context, print }) {
      const { items } = await preview((await context()).store, { url, address });
      await print(`Amended ${reference}. Confirming would touch ${count(items.length, "record")}.`);
    },
  },
});

export const undoTakedown = operation({
  summary: "Reopen a request and lift what it did, so that a crawl may bring the advert back",
  route: "POST /takedowns/{reference}/undo",
  input: { reference, reason },
  blames: "reference",
  output: TAKEDOWN.extend({ wasActedOn: z.boolean(), pages: z.int().describe("How many pages are now due again.") }),
  async run({ reference, reason }, { store }) {
    const { takedown, ...effect } = await undo.undoTakedown(store, reference, { reason });
    return { ...await entryOf(store, takedown), ...effect };
  },
  command: {
    usage: "takedown undo <reference>",
    example: `takedown undo ${EXAMPLE} --reason "It was the wrong house"`,
    print: (undone, { print }) => print(undoneWords(undone)),
  },
});

export const declineTakedown = operation({
  summary: "Close a request without acting",
  route: "POST /takedowns/{reference}/decline",
  input: { reference, reason },
  blames: "reference",
  output: TAKEDOWN,
  run: ({ reference, reason }, { store }) => entryOf(store, register.declineTakedown(store, reference, reason)),
  command: {
    usage: "takedown decline <reference>",
    example: `takedown decline ${EXAMPLE} --reason "Not the occupier"`,
    print: ({ reference }, { print }) => print(`Declined ${reference}.`),
  },
});

async function entryOf(store: Store, takedown: register.Takedown | Promise<register.Takedown>): Promise<Entry> {
  const row = await takedown;
  return entryAt(await store.now(), row);
}

/** The row's public columns, with their names in camel case, times in ISO 8601 and the empty ones left out. */
function entryAt(now: number, takedown: register.Takedown): Entry {
  const columns = Object.entries(takedown).filter(([, value]) => value !== null).map(([name, value]) => [
    name.replace(/_(.)/g, (_, letter) => letter.toUpperCase()),
    name.endsWith("_at") ? isoTime(Number(value)) : name === "correction" ? JSON.parse(String(value)) : value,
  ]);
  const entry = Object.fromEntries(columns.filter(([name]) => name in TAKEDOWN.shape));
  if (takedown.closed_at !== null) return { ...entry, outcome: outcomeOf(takedown) };
  const { step, overdue } = register.withNextStep(takedown, now);
  return { ...entry, next: step, overdue };
}

function entriesOf(items: Item[]): Items {
  return items.map(({ type, site, key, urls: [url], data }) => (
    { type, site, key, url, title: (data.address ?? data.name)?.toString() }
  ));
}

async function printItems({ print, table }: Terminal, items: Items, ...heading: string[]): Promise<void> {
  await print(...heading);
  const rows = items.map(({ key, url, title = "" }) => [key, url, title]);
  if (rows.length > 0) await table(["KEY", "URL", "ADDRESS OR NAME"], rows);
}
