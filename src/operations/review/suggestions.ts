// The review as an app takes part in it: a page of suggestions, and one decision at a time.
import * as z from "zod";
import { FieldError } from "../../core/errors.ts";
import type { Policy } from "../../policy/policy.ts";
import { confirmSuggestions, type Decided, decisionsOf, rejectSuggestions, reviews } from "../../records/review.ts";
import type { RecordName } from "../../records/suggestions.ts";
import { addFact, correctSuggestion } from "../../records/typed-facts.ts";
import { scopeOf } from "../../registers/review-links.ts";
import type { Store } from "../../store/store.ts";
import { type Page, pageOf, type Paging } from "../fields.ts";
import { EVIDENCE } from "../records/shapes.ts";
import { valueText } from "./values.ts";

export const DECISION = z.object({
  id: z.string(),
  type: z.string(),
  site: z.string(),
  key: z.string(),
  field: z.string(),
  value: z.unknown().describe("As the record holds it. For a list, one entry."),
  state: z.enum(["suggested", "confirmed", "rejected"]),
}).meta({ id: "Decision" });

export const SUGGESTION = DECISION.extend({
  confidence: z.number(),
  evidence: EVIDENCE,
  urls: z.array(z.string()),
  change: z.enum(["new", "replaces", "gone"]).optional()
    .describe(
      "What awaits a decision. A fact that has `gone` is kept by confirming it, and withdrawn by rejecting it.",
    ),
  replaces: DECISION.pick({ id: true, value: true }).optional().describe("The fact that confirming it takes out."),
  by: z.string().optional().describe("Who decided: a token's name, `staff` or `owner`."),
}).meta({ id: "Suggestion" });
export type SuggestionEntry = z.output<typeof SUGGESTION>;

/** The record before, and the last entry that was given. Deciding leaves an entry in its place. */
export interface SuggestionPosition {
  before?: RecordName;
  id: string;
}

/** Those that await a decision or, with `all`, the decided too. `site` covers its subdomains. */
interface SuggestionQuery {
  site?: string;
  all?: boolean;
}

export async function listSuggestions(
  store: Store,
  { limit, ...query }: SuggestionQuery & Paging<SuggestionPosition>,
): Promise<Page<SuggestionEntry, SuggestionPosition>> {
  const { items, next } = await pageOf(placedSuggestions(store, query), limit, ([, position]) => position);
  return { items: items.map(([entry]) => entry), next };
}

/** All of them, each with the position that leads on from it. */
async function* placedSuggestions(
  store: Store,
  { site, all, after }: SuggestionQuery & { after?: SuggestionPosition },
): AsyncGenerator<[SuggestionEntry, SuggestionPosition]> {
  const scope = site === undefined ? undefined : await scopeOf(store, site);
  let before = after?.before;
  for await (const { type, site, key, entries } of reviews(store.db, await store.now(), { ...scope, after: before })) {
    const rest = entries.slice(entries.findIndex(({ id }) => id === after?.id) + 1);
    const decisions = all ? await decisionsOf(store.db, { type, site, key }) : undefined;
    for (const { id, field, value, state, confidence, evidence, pages, change, replaces: old } of rest) {
      if (!all && !change) continue;
      const known = { confidence: Number(confidence.toFixed(3)), evidence, urls: pages.map(({ url }) => url) };
      const by = decisions?.get(id)?.actor ?? decisions?.get(id)?.decided_by;
      const asked = { ...change && { change }, ...old && { replaces: { id: old.id, value: old.value } } };
      yield [{ id, type, site, key, field, value, state, ...asked, ...known, by }, { before, id }];
    }
    before = { type, site, key };
  }
}

/** Makes a suggestion a fact. A `value` takes its place, as words or in the shape of the suggestion's own. */
export async function confirmSuggestion(store: Store, policy: Policy, id: string, value?: unknown): Promise<Decided> {
  const reviewer = { by: "staff", policy } as const;
  if (value === undefined) return (await confirmSuggestions(store, [id], reviewer))[0];
  return await correctSuggestion(store, id, (field) => asWords(field, value), reviewer);
}

/** Confirms a value that the crawl missed. `key` says which record, where the site has several. */
export async function addSiteFact(
  store: Store,
  policy: Policy,
  { site, key, field, value }: { site: string; key?: string; field: string; value: unknown },
): Promise<Decided> {
  const scope = await scopeOf(store, site);
  const fact = { host: scope.host, key: key ?? scope.key, field };
  return await addFact(store, fact, asWords(field, value), { by: "staff", policy, ...scope });
}

/** So that a value from an app passes the same checks as one that was typed. */
function asWords(field: string, value: unknown): string {
  try {
    return typeof value === "string" ? value : valueText(field, value);
  } catch {
    throw new FieldError("value", `That is not the shape of a value of ${field}.`);
  }
}

/** Rejects a suggestion for good, or withdraws a fact. */
export async function rejectSuggestion(store: Store, policy: Policy, id: string): Promise<Decided> {
  return (await rejectSuggestions(store, [id], { by: "staff", policy }))[0];
}
