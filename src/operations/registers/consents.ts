import * as z from "zod";
import { isoTime } from "../../core/time.ts";
import { finishErasures } from "../../records/holds/holds.ts";
import type { RegisterQuery } from "../../registers/hosts.ts";
import type { Row } from "../../store/schema.ts";
import { paged } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { ALL, HOST_PART, listed, listOf, pageOf, paging, text, TIME, WHO } from "../fields.ts";
import { operation } from "../operation.ts";
import * as register from "../../registers/consents.ts";

const host = text().describe("A host name such as cafe.example.");
const KIND = z.enum(["owner", "competitor"]);
const CONSENT = z.object({
  id: z.int(),
  host: z.string(),
  kind: KIND,
  since: TIME,
  by: WHO,
  until: TIME.optional(),
  removedBy: WHO.optional(),
  note: z.string().optional(),
}).meta({ id: "Consent" });

export type ConsentEntry = z.output<typeof CONSENT>;

export const addConsent = operation({
  summary: "Record an owner's agreement, or a competitor's site, for a host and its subdomains",
  route: "POST /consents",
  status: 201,
  input: { host, kind: KIND.default("owner"), note: text().optional().describe("How the agreement was given.") },
  blames: "host",
  output: z.object({ host: z.string(), kind: KIND }),
  async run({ host: typed, ...consent }, { store, policy, note }) {
    const host = await register.addConsent(store, typed, consent);
    if (!policy.promises.consent) {
      note("This policy does not make the consent promise, so the register is not consulted.");
    } else if (consent.kind === "competitor" && !policy.budget.competitors) {
      note("Competitors are not fetched until budget.competitors is true.");
    }
    return { host, kind: consent.kind };
  },
  command: {
    usage: "consent add <host>",
    group: "keep the register of sites whose owners have agreed",
    example: 'consent add cafe.example --note "Agreed at sign-up"',
    without: ["kind"],
    flags: {
      competitor: z.boolean().optional()
        .describe("A competitor's site, which gets only a few pages, and only under budget.competitors."),
    },
    run: ({ competitor, ...typed }, { show }): Promise<void> =>
      show(addConsent, { ...typed, kind: competitor ? "competitor" : "owner" }),
    print: ({ host, kind }, { print }) => print(`Recorded ${host} as ${kind === "owner" ? "agreed" : "a competitor"}.`),
  },
});

export const removeConsent = operation({
  summary: "Stop fetching a site, and erase its suggestions",
  route: "DELETE /consents/{host}",
  input: { host },
  blames: "host",
  output: z.object({
    host: z.string(),
    removed: z.boolean(),
    coveredBy: z.string().optional().describe("A parent whose consent still covers it."),
    kept: z.array(z.string()).optional().describe("Its subdomains that have a consent of their own, and carry on."),
  }),
  async run({ host: typed }, { store, front }) {
    const { host, coveredBy, kept } = await register.removeConsent(store, typed);
    if (front === "command") await finishErasures(store, host);
    return { host, removed: true, coveredBy, kept: kept.length > 0 ? kept : undefined };
  },
  command: {
    usage: "consent remove <host>",
    example: "consent remove cafe.example",
    print: (removal, { print }) => print(`Removed the consent for ${removal.host}. ${register.removalWords(removal)}`),
  },
});

export const listConsents = operation({
  summary: "List the consents, newest first",
  route: "GET /consents",
  input: { all: ALL, text: HOST_PART, ...paging(z.int()) },
  output: listOf(CONSENT),
  run: async (query, { store }) => listed(await pageOf(consents(store, query), query.limit, ({ id }) => id)),
  command: {
    usage: "consent list",
    example: "consent list --all",
    columns: { HOST: "host", KIND: "kind", SINCE: "since", BY: "by", UNTIL: "until", NOTE: ({ note = "" }) => note },
  },
});

export async function* consents({ db }: Store, query: RegisterQuery = {}): AsyncGenerator<ConsentEntry> {
  const rows = paged<Row<"consents">>((last) =>
    register.listConsents(db, { text: query.text, after: last?.id ?? query.after })
  );
  for await (const row of rows) {
    if (row.withdrawn_at !== null && !query.all) continue;
    yield {
      id: row.id,
      host: row.host,
      kind: row.kind,
      since: isoTime(row.given_at),
      by: row.given_by ?? "staff",
      ...row.withdrawn_at !== null && { until: isoTime(row.withdrawn_at), removedBy: row.withdrawn_by ?? "staff" },
      note: row.note ?? undefined,
    };
  }
}
