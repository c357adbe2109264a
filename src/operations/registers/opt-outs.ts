import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import { finishErasures } from "../../records/holds/holds.ts";
import type { RegisterQuery } from "../../registers/hosts.ts";
import { paged } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { ALL, HOST_PART, listed, listOf, pageOf, paging, text, TIME, WHO } from "../fields.ts";
import { operation } from "../operation.ts";
import * as register from "../../registers/opt-outs.ts";

const host = text().describe("A host name such as shop.example.");
const STATE = z.object({ host: z.string(), active: z.boolean(), verified: z.boolean() });
const OPT_OUT = STATE.extend({
  id: z.int(),
  since: TIME,
  by: WHO,
  reversibleUntil: TIME.optional().describe("Until then its records are only hidden, and return if it is removed."),
  removedAt: TIME.optional(),
  removedBy: WHO.optional(),
  reason: z.string().optional(),
}).meta({ id: "OptOut" });

export type OptOutEntry = z.output<typeof OPT_OUT>;

export const addOptOut = operation({
  summary: "Stop fetching a host and its subdomains, and erase their records",
  route: "POST /opt-outs",
  status: 201,
  input: { host },
  blames: "host",
  output: STATE,
  async run({ host }, { store, front }) {
    const state = await register.addOptOut(store, host, { by: "staff" });
    if (front === "command") await finishErasures(store, state.host);
    return state;
  },
  command: {
    usage: "optout add <host>",
    group: "keep the register of hosts that are never fetched",
    example: "optout add shop.example",
    creates: true,
    print: ({ host }, { print, policy }) => print(register.optedOutWords(policy, host)),
  },
});

export const removeOptOut = operation({
  summary: "Remove an opt-out that its owner has not verified",
  route: "DELETE /opt-outs/{host}",
  input: { host, reason: text().describe("Why. It is kept in the register.") },
  blames: "host",
  output: STATE.extend({ coveredBy: z.string().optional().describe("A parent whose opt-out still covers it.") }),
  async run({ host, reason }, { store }) {
    return await register.afterRemoval(store.db, await register.removeOptOut(store, host, reason));
  },
  command: {
    usage: "optout remove <hosts...>",
    example: 'optout remove shop.example --reason "The owner says they did not send it"',
    without: ["host"],
    flags: { hosts: z.array(host) },
    async run({ hosts, reason }, { context, result }) {
      const { store } = await context();
      const { removed, refused } = await register.removeOptOuts(store, hosts, reason);
      for (const host of removed) {
        await finishErasures(store, host);
        const removal = await register.afterRemoval(store.db, host);
        await result(removal, register.removedWords(removal));
      }
      if (refused.length > 0) throw new UsageError(refused.join("\n"));
    },
  },
});

export const listOptOuts = operation({
  summary: "List the opt-outs, newest first",
  route: "GET /opt-outs",
  input: { all: ALL, text: HOST_PART, ...paging(z.int()) },
  output: listOf(OPT_OUT),
  run: async (query, { store }) => listed(await pageOf(optOuts(store, query), query.limit, ({ id }) => id)),
  command: {
    usage: "optout list",
    example: "optout list --all",
    columns: {
      HOST: "host",
      SINCE: "since",
      BY: "by",
      STATE: ({ verified, removedAt, removedBy, reason }) =>
        removedAt ? `removed ${removedAt} by ${removedBy}: ${reason}` : verified ? "verified" : "unverified",
    },
  },
});

export async function* optOuts({ db }: Store, query: RegisterQuery = {}): AsyncGenerator<OptOutEntry> {
  const rows = paged<register.OptOutRow>((last) =>
    register.listOptOuts(db, { text: query.text, after: last?.id ?? query.after })
  );
  for await (const row of rows) {
    if (row.removed_at !== null && !query.all) continue;
    const until = register.reversibleUntil(row);
    yield {
      id: row.id,
      host: row.target,
      active: row.removed_at === null,
      verified: row.verified_at !== null,
      since: isoTime(row.created_at),
      by: row.actor ?? row.created_by,
      ...row.removed_at === null && until > row.created_at && { reversibleUntil: isoTime(until) },
      ...row.removed_at !== null &&
        { removedAt: isoTime(row.removed_at), removedBy: row.removed_by ?? "staff", reason: row.removed_reason ?? "" },
    };
  }
}
