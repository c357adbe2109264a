import { z } from "zod";
import {
  addSiteFact,
  confirmSuggestion,
  listSuggestions,
  rejectSuggestion,
} from "../../../operations/review/suggestions.ts";
import { confirmBest } from "../../../records/review.ts";
import { knownHost } from "../../../registers/hosts.ts";
import { revokeLinks } from "../../../registers/review-links.ts";
import { makeReviewLink } from "../../public/review-link.ts";
import { DURATION, HOST, listed, listOf, paging, text, TIME } from "../../../operations/fields.ts";
import { EVIDENCE } from "../../../operations/records/shapes.ts";
import { type Route, route } from "./route.ts";

const ON_SITE = { site: HOST };
const BY_ID = { id: text(100) };
const NAME = { type: text(), site: text(), key: text() };

const VALUE = z.union([text(), z.number(), z.boolean(), z.record(z.string(), z.unknown())])
  .describe("Words as a site would write them, or a value shaped like a suggestion's.");

const DECISION = z.object({
  id: z.string(),
  type: z.string(),
  site: z.string(),
  key: z.string(),
  field: z.string(),
  value: z.unknown().describe("As the record holds it. For a list, one entry."),
  state: z.enum(["suggested", "confirmed", "rejected"]),
}).meta({ id: "Decision" });

const SUGGESTION = DECISION.extend({
  confidence: z.number(),
  evidence: EVIDENCE,
  urls: z.array(z.string()),
  by: z.string().optional().describe("Who decided: a token's name, `staff` or `owner`."),
}).meta({ id: "Suggestion" });

const query = {
  all: z.boolean().optional().describe("Also what is confirmed or rejected."),
  ...paging(z.object({ before: z.object(NAME).optional(), id: text() })),
};

export const REVIEW_ROUTES: Route[] = [
  route({
    id: "listAllSuggestions",
    method: "GET",
    path: "/suggestions",
    summary: "Every site's suggestions that await a decision",
    query,
    answer: listOf(SUGGESTION),
    handle: async (query, { store }) => listed(await listSuggestions(store, query)),
  }),
  route({
    id: "listSuggestions",
    method: "GET",
    path: "/sites/{site}/suggestions",
    summary: "A site's suggestions that await a decision",
    params: ON_SITE,
    query,
    answer: listOf(SUGGESTION),
    handle: async (query, { store }) => listed(await listSuggestions(store, query)),
  }),
  route({
    id: "confirmSuggestion",
    method: "POST",
    path: "/suggestions/{id}/confirm",
    summary: "Make a suggestion a fact, or a correction in its place",
    params: BY_ID,
    body: { value: VALUE.optional() },
    blames: "value",
    answer: DECISION,
    handle: ({ id, value }, { store, policy }) => confirmSuggestion(store, policy, id, value),
  }),
  route({
    id: "rejectSuggestion",
    method: "POST",
    path: "/suggestions/{id}/reject",
    summary: "Reject a suggestion for good, or withdraw a fact",
    params: BY_ID,
    blames: "id",
    answer: DECISION,
    handle: ({ id }, { store, policy }) => rejectSuggestion(store, policy, id),
  }),
  route({
    id: "confirmBest",
    method: "POST",
    path: "/sites/{site}/confirm-best",
    summary: "Confirm the surest suggestion for everything that has no fact yet",
    params: ON_SITE,
    answer: z.object({ confirmed: z.array(DECISION) }),
    async handle({ site }, { store, policy }) {
      return { confirmed: await confirmBest(store, await knownHost(store, site), { by: "staff", policy }) };
    },
  }),
  route({
    id: "makeReviewLink",
    method: "POST",
    path: "/sites/{site}/review-link",
    summary: "Make a link with which a site's owner can review it",
    params: ON_SITE,
    body: { for: DURATION.optional() },
    answer: z.object({ host: z.string(), url: z.string(), expiresAt: TIME }),
    handle: ({ site, for: lifetime }, { store, policy }) => makeReviewLink(store, policy, site, lifetime),
  }),
  route({
    id: "revokeReviewLinks",
    method: "POST",
    path: "/sites/{site}/revoke-links",
    summary: "End every link that has been made for a site",
    params: ON_SITE,
    answer: z.object({ host: z.string(), revoked: z.boolean() }),
    handle: async ({ site }, { store }) => ({ host: await revokeLinks(store, site), revoked: true }),
  }),
  route({
    id: "addFact",
    method: "POST",
    path: "/sites/{site}/facts",
    summary: "Confirm a value that the crawl missed",
    params: ON_SITE,
    body: {
      field: text(100),
      value: VALUE,
      key: text().optional().describe("Which record, where the site has several."),
    },
    blames: "value",
    status: 201,
    answer: DECISION,
    handle: (fact, { store, policy }) => addSiteFact(store, policy, fact),
  }),
];
