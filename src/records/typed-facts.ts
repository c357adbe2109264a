// Facts that an owner or the staff type: in place of a suggestion, or where the crawl found none.
import { FieldError, UsageError } from "../core/errors.ts";
import type { Fields } from "../core/records.ts";
import { siteOf, twinOf } from "../core/site.ts";
import { shortened } from "../extract/findings.ts";
import type { Policy } from "../policy/policy.ts";
import type { Setting } from "../record-types/editor.ts";
import { isFactSheet } from "../record-types/registry.ts";
import type { Tx } from "../store/engine.ts";
import { lockSites } from "../store/sites.ts";
import type { Store } from "../store/store.ts";
import { bestOf, digestIn, type Entry, slotOf } from "./entries.ts";
import { confirm, factInSlot, find, forget, reject, republish, reviews } from "./review.ts";
import type { Decided, Review, Reviewer, Scope } from "./review.ts";
import { priceOf } from "./suggestion-id-v1.ts";
import { idOf, isList } from "./suggestions.ts";
import { editorOf, readTyped, type Typed } from "./typed-values.ts";

/** Confirms what was typed in place of a suggestion or a fact, and of what that would have replaced. */
export function correctSuggestion(
  store: Store,
  id: string,
  typed: Typed | ((field: string) => Typed),
  reviewer: Reviewer,
): Promise<Decided> {
  return store.writeSynced(async (tx) => {
    const { review, entry } = await find(tx, id, reviewer);
    const words = typeof typed === "function" ? typed(entry.field) : typed;
    return await setTyped(tx, review, entry.field, words, reviewer, entry);
  });
}

/** Confirms a value that the crawl missed. `key` chooses among the host's records, and is otherwise its fact sheet. */
export function addFact(
  store: Store,
  { host, key = host, field }: { host: string; key?: string; field: string },
  typed: Typed,
  reviewer: Reviewer & { policy: Pick<Policy, "collect"> },
): Promise<Decided> {
  return store.writeSynced(async (tx) => {
    await lockSites(tx, [siteOf(host)]);
    const isMeant = (review: Review): boolean =>
      review.key === key || isFactSheet(review.type) && review.key === twinOf(key);
    for await (const review of reviews(tx.db, tx.now, { host, key: reviewer.key })) {
      if (isMeant(review)) return await setTyped(tx, review, field, typed, reviewer);
    }
    const empty = emptyFactSheet(reviewer.policy, { host, key: reviewer.key });
    if (!empty || !isMeant(empty)) throw new UsageError(`${host} has no record ${shortened(key, 60)} to add to.`);
    return await setTyped(tx, empty, field, typed, reviewer);
  });
}

/** For a host where the crawl found nothing at all, if the policy collects fact sheets. */
export function emptyFactSheet({ collect }: Pick<Policy, "collect">, { host, key = host }: Scope): Review | undefined {
  const type = collect.find(isFactSheet);
  return type && { type, site: siteOf(host), key, host, entries: [] };
}

async function setTyped(
  tx: Tx,
  review: Review,
  field: string,
  typed: Typed,
  reviewer: Reviewer,
  old?: Entry,
): Promise<Decided> {
  const { type } = review;
  const { value, words } = readTyped({ type, field, old: old?.value }, typed, settingOf(review));
  const taken = factInSlot(review, { field, value });
  const isAnother = taken && taken.id !== old?.id && JSON.stringify(taken.value) !== JSON.stringify(value);
  const wouldDeleteIt = !old || isList(type, field) && factInSlot(review, old) !== taken;
  if (isAnother && wouldDeleteIt) {
    const box = typeof typed === "string" || typed.value !== undefined
      ? undefined
      : editorOf(type, field).parts?.boxes[0];
    throw new FieldError(box?.name ?? "value", "That has a confirmed value already. Edit that one instead.");
  }
  const [main] = review.entries.filter((entry) => entry.field === field);
  const digest = idOf(review, field, value);
  const same = review.entries.find(({ id }) => digestIn(id) === digest);
  const fact: Entry = {
    id: same?.id ?? digest,
    field,
    value,
    state: "confirmed",
    pages: same?.pages ?? [],
    evidence: { source: "review", text: shortened(words) },
    // No page can raise a typed value's rank later, so the main phone's correction is put out of reach.
    confidence: old === main ? 1 : old?.confidence ?? 0,
    firstSeen: tx.now,
  };
  if (old?.replaces) await forget(tx, review, old.replaces);
  if (old && old.id !== fact.id) {
    // A fact that is edited was right once, and giving a service its price does not say that it is no service.
    const isOutdated = slotOf(type, old) === slotOf(type, fact) &&
      (old.state === "confirmed" || !priceOf(old.value) && priceOf(value));
    await (old.pages.length > 0 && !isOutdated ? reject(tx, review, old, reviewer) : forget(tx, review, old));
  }
  const decided = await confirm(tx, review, fact, reviewer);
  await republish(tx, review, reviewer);
  return decided;
}

function settingOf({ type, host, entries }: Review): Setting {
  const dataOf = (some: Entry[]): Fields =>
    Object.fromEntries(
      [...Map.groupBy(some, ({ field }) => field)].map((
        [field, values],
      ) => [field, isList(type, field) ? values.map(({ value }) => value) : values[0].value]),
    );
  // A rejected price still says which currency the site uses.
  return { host, data: { ...dataOf(entries), ...dataOf(bestOf(type, entries)) } };
}
