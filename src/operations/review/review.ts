import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { count } from "../../core/text.ts";
import * as decisions from "../../records/review.ts";
import * as links from "../../registers/review-links.ts";
import { DURATION, listed, listOf, paging, text, TIME } from "../fields.ts";
import { operation, type Terminal } from "../operation.ts";
import * as suggestions from "./suggestions.ts";
import { valueText } from "./values.ts";

const { DECISION, SUGGESTION } = suggestions;
const HOST = text(300).describe("A host such as cafe.example or, where customers share one, host.example/folder.");
const ID = text(100);
const VALUE = z.union([text(), z.number(), z.boolean(), z.record(z.string(), z.unknown())])
  .describe("Words as a site would write them, or a value shaped like a suggestion's.");
const POSITION = z.object({ before: z.object({ type: text(), site: text(), key: text() }).optional(), id: text() });

export const listAllSuggestions = operation({
  summary: "List the suggestions that await a decision",
  route: "GET /suggestions",
  input: {
    site: HOST.optional(),
    all: z.boolean().optional().describe("Also what is confirmed or rejected."),
    ...paging(POSITION),
  },
  output: listOf(SUGGESTION),
  run: async (query, { store }) => listed(await suggestions.listSuggestions(store, query)),
  command: {
    usage: "review list [site]",
    example: "review list cafe.example",
    group: "confirm, correct or reject what was suggested",
    columns: {
      ID: "id",
      RECORD: "key",
      FIELD: "field",
      STATE: ({ state, change }) => change === "new" ? state : change ?? state,
      SURE: ({ confidence }) => confidence.toFixed(2),
      PAGES: ({ urls }) => urls.length,
      VALUE: ({ field, value, replaces }) =>
        valueText(field, value) + (replaces ? ` (was ${valueText(field, replaces.value)})` : ""),
    },
  },
});

export const listSuggestions = operation({
  ...listAllSuggestions.declared,
  summary: "List a site's suggestions that await a decision",
  route: "GET /sites/{site}/suggestions",
  command: undefined,
});

export const confirmSuggestion = operation({
  summary: "Make a suggestion a fact, or a correction in its place",
  route: "POST /suggestions/{id}/confirm",
  input: { id: ID, value: VALUE.optional().describe("A correction, to confirm in place of one suggestion.") },
  blames: "value",
  output: DECISION,
  run: ({ id, value }, { store, policy }) => suggestions.confirmSuggestion(store, policy, id, value),
  command: {
    usage: "review confirm [id...]",
    example: 'review confirm 3f9c1a07d2b84e55 --value "0113 496 0123"',
    flags: {
      id: z.array(ID),
      best: HOST.meta({ placeholder: "site" }).optional()
        .describe("This site's surest suggestion for everything that has no confirmed fact yet."),
    },
    async run({ id: ids, value, best }, terminal) {
      if ((ids.length === 0) === (best === undefined)) {
        throw new UsageError("Give either the ids that `houseguest review list` shows, or --best SITE.");
      }
      if (value !== undefined && ids.length !== 1) {
        throw new UsageError("--value corrects one suggestion. Give one id.");
      }
      const { store, policy, note } = await terminal.context();
      const decided = best !== undefined
        ? (await confirmBest(store, policy, { site: best })).confirmed
        : value !== undefined
        ? [await suggestions.confirmSuggestion(store, policy, ids[0], value)]
        : await decisions.confirmSuggestions(store, ids, { by: "staff", policy });
      await showDecided(decided, terminal);
      if (best === undefined) return;
      note(`Confirmed ${count(decided.length, "suggestion")}.`);
      const { items } = await suggestions.listSuggestions(store, { site: best, limit: 1 });
      if (items.length > 0) note(`Changes to its facts still wait. See \`houseguest review list ${best}\`.`);
    },
  },
});

export const confirmBest = operation({
  summary: "Confirm the surest suggestion for everything that has no fact yet",
  route: "POST /sites/{site}/confirm-best",
  input: { site: HOST },
  output: z.object({ confirmed: z.array(DECISION) }),
  async run({ site }, { store, policy }) {
    const scope = await links.scopeOf(store, site);
    return { confirmed: await decisions.confirmBest(store, scope.host, { by: "staff", policy, ...scope }) };
  },
});

export const acceptChanges = operation({
  summary: "Accept all that is proposed: add what is new, replace what changed, withdraw what has gone",
  route: "POST /sites/{site}/accept-changes",
  input: { site: HOST },
  output: z.object({ decided: z.array(DECISION) }),
  async run({ site }, { store, policy }) {
    const scope = await links.scopeOf(store, site);
    return { decided: await decisions.acceptAll(store, scope.host, "changes", { by: "staff", policy, ...scope }) };
  },
  command: {
    usage: "review accept <site>",
    example: "review accept cafe.example",
    print: ({ decided }, terminal) => showDecided(decided, terminal),
  },
});

export const rejectSuggestion = operation({
  summary: "Reject a suggestion for good, or withdraw a fact",
  route: "POST /suggestions/{id}/reject",
  input: { id: ID },
  blames: "id",
  output: DECISION,
  run: ({ id }, { store, policy }) => suggestions.rejectSuggestion(store, policy, id),
  command: {
    usage: "review reject <id...>",
    example: "review reject 3f9c1a07d2b84e55",
    flags: { id: z.array(ID) },
    async run({ id: ids }, terminal) {
      const { store, policy } = await terminal.context();
      await showDecided(await decisions.rejectSuggestions(store, ids, { by: "staff", policy }), terminal);
    },
  },
});

export const addFact = operation({
  summary: "Confirm a value that the crawl missed",
  route: "POST /sites/{site}/facts",
  status: 201,
  input: {
    site: HOST,
    field: text(100),
    value: VALUE,
    key: text().optional().describe("Which record, where the site has several."),
  },
  blames: "value",
  output: DECISION,
  run: (fact, { store, policy }) => suggestions.addSiteFact(store, policy, fact),
  command: {
    usage: "review add <site> <field> <value>",
    example: 'review add cafe.example services "Cream tea £8.50"',
    print: (decision, terminal) => showDecided([decision], terminal),
  },
});

export const makeReviewLink = operation({
  summary: "Make a link with which a site's owner can review it, while `serve` runs",
  route: "POST /sites/{site}/review-link",
  input: { site: HOST, for: DURATION.optional().describe("How long it works (default: 7d).") },
  output: z.object({ host: z.string(), url: z.string(), expiresAt: TIME }),
  async run({ site, for: lifetime }, { store, policy, note }) {
    const link = await links.makeReviewLink(store, policy, site, lifetime);
    note(`Until ${link.expiresAt}, whoever has this link can decide for ${site}. Send it to the owner alone.`);
    if (!URL.canParse(link.url)) note("Set serve.public_url to get the link's whole address.");
    return link;
  },
  command: {
    usage: "review link <site>",
    example: "review link cafe.example --for 14d",
    print: ({ url }, { print }) => print(url),
  },
});

export const revokeReviewLinks = operation({
  summary: "End every link that has been made for a site",
  route: "POST /sites/{site}/revoke-links",
  input: { site: HOST },
  output: z.object({ host: z.string(), revoked: z.boolean() }),
  run: async ({ site }, { store }) => ({ host: await links.revokeLinks(store, site), revoked: true }),
  command: {
    usage: "review revoke <site>",
    example: "review revoke cafe.example",
    print: ({ host }, { print }) => print(`Every link made so far for ${host} has stopped working.`),
  },
});

async function showDecided(decided: decisions.Decided[], { result }: Terminal): Promise<void> {
  for (const decision of decided) {
    const { id, state, key, field, value } = decision;
    await result(decision, `${id} ${state}: ${key} ${field} ${valueText(field, value)}`);
  }
}
