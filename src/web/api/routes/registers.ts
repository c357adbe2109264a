import { z } from "zod";
import { pageOf } from "../../../operations/pages.ts";
import { consents, optOuts } from "../../../operations/registers/registers.ts";
import { addConsent, removeConsent } from "../../../registers/consents.ts";
import { addOptOut, afterRemoval, removeOptOut } from "../../../registers/opt-outs.ts";
import { ALL, HOST, listed, listOf, paging, text, TIME } from "../../../operations/fields.ts";
import { type Route, route } from "./route.ts";

const query = { all: ALL, text: text(300).optional().describe("Part of a host's name."), ...paging(z.int()) };
const WHO = z.string().describe("A token's name, `staff` or `form`.");
const REASON = text().optional().describe("Why. It is required, in the query or the body, and kept in the register.");
const KIND = z.enum(["owner", "competitor"]);

const OPT_OUT_STATE = z.object({ host: z.string(), active: z.boolean(), verified: z.boolean() });
const OPT_OUT = OPT_OUT_STATE.extend({
  id: z.int(),
  since: TIME,
  by: WHO,
  reversibleUntil: TIME.optional(),
  removedAt: TIME.optional(),
  removedBy: WHO.optional(),
  reason: z.string().optional(),
}).meta({ id: "OptOut" });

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

export const REGISTER_ROUTES: Route[] = [
  route({
    id: "listOptOuts",
    method: "GET",
    path: "/opt-outs",
    summary: "The opt-outs, newest first",
    query,
    answer: listOf(OPT_OUT),
    handle: async (query, { store }) => listed(await pageOf(optOuts(store, query), query.limit, ({ id }) => id)),
  }),
  route({
    id: "addOptOut",
    method: "POST",
    path: "/opt-outs",
    summary: "Stop fetching a host and its subdomains, and erase their records",
    body: { host: HOST },
    blames: "host",
    status: 201,
    answer: OPT_OUT_STATE,
    handle: ({ host }, { store }) => addOptOut(store, host, { by: "staff" }),
  }),
  route({
    id: "removeOptOut",
    method: "DELETE",
    path: "/opt-outs/{host}",
    summary: "Remove an opt-out that its owner has not verified",
    params: { host: HOST },
    query: { reason: REASON },
    body: { reason: REASON },
    blames: "host",
    answer: OPT_OUT_STATE,
    async handle({ host, reason = "" }, { store }) {
      return (await afterRemoval(store.db, await removeOptOut(store, host, reason))).state;
    },
  }),
  route({
    id: "listConsents",
    method: "GET",
    path: "/consents",
    summary: "The consents, newest first",
    query,
    answer: listOf(CONSENT),
    handle: async (query, { store }) => listed(await pageOf(consents(store, query), query.limit, ({ id }) => id)),
  }),
  route({
    id: "addConsent",
    method: "POST",
    path: "/consents",
    summary: "Record an owner's agreement, or a competitor's site",
    body: { host: HOST, kind: KIND.default("owner"), note: text().optional() },
    blames: "host",
    status: 201,
    answer: z.object({ host: z.string(), kind: KIND }),
    handle: async ({ host, kind, note }, { store }) => ({ host: await addConsent(store, host, { kind, note }), kind }),
  }),
  route({
    id: "removeConsent",
    method: "DELETE",
    path: "/consents/{host}",
    summary: "Stop fetching a site, and erase its suggestions",
    params: { host: HOST },
    blames: "host",
    answer: z.object({
      host: z.string(),
      removed: z.boolean(),
      coveredBy: z.string().optional().describe("A parent whose consent still covers it."),
    }),
    async handle({ host: typed }, { store }) {
      const { host, coveredBy } = await removeConsent(store, typed);
      return { host, removed: true, coveredBy };
    },
  }),
];
