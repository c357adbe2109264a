// A list page is a tripwire, never a source: a card that changes or vanishes brings its item's own page forward.
import { crc32 } from "node:zlib";
import type { Card } from "../../core/links.ts";
import type { Finding } from "../../core/records.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { partsOf, rebuilt } from "../../parse/urls/url-parts.ts";
import { type PageChanges, updateEach } from "../../records/source-pages.ts";
import type { Tx } from "../../store/engine.ts";
import { pageNamedBy } from "../../store/reasons.ts";
import type { Db, Row } from "../../store/schema.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import { ownAddresses } from "./aliases.ts";
import { type Belief, beliefsOf, isHeld, type Kind, unformed, weigh } from "./beliefs.ts";
import { askToCheck, type Name, type Profile, recallPages, release, rest, someResting } from "./resting.ts";
import type { Seen } from "./seen.ts";

/** Its claim is when items were last picked to check it. */
export const QUIET_CARDS: Kind<number | null> = {
  name: "quiet-cards",
  needs: 0,
  needsAgain: 10,
  does: "skip",
  describe: () => "an item's price and stock do not change unless its card on a list does",
};

export const TRUE_ALARMS: Kind<number | null> = {
  name: "true-alarms",
  needs: 0,
  needsAgain: 3,
  does: "skip",
  describe: () => "when most of a list's cards change, their items have",
};

/**
 * What a page is to the watch. A `suspect` item was unchanged though its card was not, perhaps because of a cache. A
 * `hopeful-list` shows known items, and watches only pages that have yet to be read. A `covered-list` shows only what
 * other lists watch.
 */
export type Role = "watched-item" | "suspect-item" | "watched-list" | "hopeful-list" | "covered-list";

// deno-fmt-ignore
const COLUMNS = ["id", "url", "state", "reason", "detail", "redirect_to", "due_at", "fetched_at", "public_at", "failures",
  "modified_at", "interval_ms", "findings", "card_list", "card_page", "card_digest", "card_state"] as const;
type Item = Pick<Row<"urls">, typeof COLUMNS[number]> & { shown_at: number | null };
type Shown = { item: Item; digest: number };

const NO_CARD = { card_list: null, card_page: null, card_digest: null, card_state: null } as const;
const RESTS_ON = [{ kind: QUIET_CARDS.name, subject: "" }];
/** Of the watched items, these few are read each `revisit.min` though their cards are quiet. */
const CHECKS = { oneIn: 12, mostARound: 3, firstRound: 4 } as const;
const NAMED_PAGE = /\/(?:page|seite|pagina|strona|sida)[-_/]?\d{1,5}(?:\.\w{3,4})?\/?$/i;

const itemsIn = (db: Db) =>
  db.selectFrom("urls").select(COLUMNS.map((column) => `urls.${column}` as const)).select((urls) =>
    urls.selectFrom("urls as list").select("list.public_at").whereRef("list.id", "=", "urls.card_page").as("shown_at")
  );
const selectOnPage = statement((db, { page }: { page: number }) => itemsIn(db).where("card_page", "=", page));
const selectOtherPage = statement((db, { list, page }: { list: number; page: number }) =>
  db.selectFrom("urls").select("id").where("page_of_list", "=", list).where("id", "!=", page).limit(1)
);
const selectAt = statement((db, { urls }: { urls: string }, engine) =>
  itemsIn(db).where("url", "in", db.selectFrom(jsonRows(urls, engine).as("card")).select("card.value"))
);

/** Of what a card ought to show of a page's items. */
export function factsDigest(findings: readonly Finding[]): number {
  return crc32(findings.map(({ data }) => [data.price, data.availability, data.status]).join()) | 0;
}

/** For a page that has a card, and still shows its item. */
export async function proveCard(profile: Profile, { url, row, page, hasChanged }: Seen): Promise<Role | undefined> {
  const { tx, policy: { revisit } } = profile;
  const { id, card_state } = row;
  let [quiet, alarms] = await beliefsAboutCards(profile);
  if (card_state === "missing") return void await dropCard(tx, id);
  if (card_state === "tripped" && !hasChanged) {
    await updateEach(tx, [[id, { card_state: "suspect" }]]);
    return "suspect-item";
  }
  if (card_state === "tripped" || card_state === "suspect") {
    alarms = await weigh(profile, TRUE_ALARMS, { subject: "", agrees: hasChanged }, alarms);
    if (hasChanged) quiet = await weigh(profile, QUIET_CARDS, { subject: "", agrees: true }, quiet);
    await updateEach(tx, [[id, { card_state: null }]]);
  } else if (hasChanged && row.public_at !== null) {
    // The card gave no warning, so the page is revisited as if it had none.
    if (row.facts_digest === null || row.facts_digest === factsDigest(page!.findings!)) return undefined;
    const shownAt = (await itemsAt(tx, [url.href])).get(url.href)!.shown_at ?? 0;
    if (shownAt < tx.now - revisit.min / 24) await updateEach(tx, [[id, { card_state: "ahead" }]]);
    else await weigh(profile, QUIET_CARDS, { subject: "", agrees: false }, quiet);
    return undefined;
  }
  return isHeld(quiet) && isHeld(alarms) ? "watched-item" : undefined;
}

/** For a page that has a card and no item of its own. If it is another address of a page, that takes the card. */
export async function handOnCard(
  profile: Profile,
  { row, twins, standsFor = twins[0]?.href }: Seen,
): Promise<undefined> {
  const { card_list, card_page, card_digest } = row;
  const target = standsFor ? (await itemsAt(profile.tx, [standsFor])).get(standsFor) : undefined;
  await dropCard(profile.tx, row.id);
  if (target?.card_list !== null) return;
  await updateEach(profile.tx, [[target.id, { card_list, card_page, card_digest }]]);
  await rest(profile, [target.id], RESTS_ON);
}

/** Compares a page's cards with what they were. Without `cards`, the page is as it was. */
export async function watchList(
  profile: Profile,
  { url, row, longestWait }: Seen,
  cards: readonly Card[] | undefined,
): Promise<Role | undefined> {
  const { tx, policy: { revisit: { min, max } } } = profile;
  const list = crc32(withoutPage(url)) | 0;
  const before = row.page_of_list === null ? [] : await selectOnPage(tx, { page: row.id });
  const shown = cards ? await itemsOf(profile, row.id, cards) : before
    .filter((item) => item.card_state !== "missing" && item.card_digest !== null && isItem(item))
    .map((item) => ({ item, digest: item.card_digest! }));
  // An item stays with the list that first showed it, and moves only between that list's pages.
  const own = shown.filter(({ item }) =>
    item.card_page === row.id || item.card_state === "missing" ||
    (item.shown_at ?? 0) < tx.now - (item.card_list === list ? min / 2 : max)
  );
  const least = patternOf(url).paging || row.page_of_list !== null ? 1 : 2;
  const watched = own.length >= least ? own : [];
  const trust = watched.length > 0 ? await weighCards(profile, watched) : undefined;

  const changes = new Map<number, PageChanges>();
  const gone = before.filter(({ id, card_state }) =>
    card_state !== "missing" && !watched.some(({ item }) => item.id === id)
  );
  // It may be on another page of the list, which has a few hours to show it.
  const mayHaveMoved = gone.length > 0 && (await selectOtherPage(tx, { list, page: row.id })).length > 0;
  for (const item of gone) {
    changes.set(item.id, { card_state: "missing", ...dueBy(item, mayHaveMoved ? tx.now + min / 4 : 0, min) });
  }
  for (const { item, digest } of watched) {
    const card = { card_list: list, card_page: row.id, card_digest: digest };
    const change = { ...card, ...compared(item, digest, { ...trust!, min, longestWait, now: tx.now }) };
    if (Object.entries(change).some(([column, value]) => item[column as keyof Item] !== value)) {
      changes.set(item.id, change);
    }
  }
  const page_of_list = watched.length > 0 ? list : null;
  if (page_of_list !== row.page_of_list) changes.set(row.id, { page_of_list });
  await updateEach(tx, [...changes]);
  await rest(profile, watched.filter(({ item }) => item.card_list !== list).map(({ item }) => item.id), RESTS_ON);
  await askToCheck(tx, trust?.checks ?? [], min);
  if (row.page_of_list !== null && watched.length === 0) await recallPages(profile, coveredBy(list), "choose");
  const isRead = ({ item }: Shown): boolean => item.findings > 0;
  if (watched.length > 0) return shown.some(isRead) && !watched.some(isRead) ? "hopeful-list" : "watched-list";
  if (shown.length === 0 || row.depth === 0) return undefined;
  await rest(profile, [row.id], [...new Set(shown.flatMap(({ item }) => item.card_list ?? []))].map(coveredBy));
  return "covered-list";
}

/** A covered list rests on those that watch its items, so that it is read again when one of them goes. */
function coveredBy(list: number): Name {
  return { kind: "covered", subject: String(list) };
}

interface Trust {
  /** Whether an item may wait while its card is quiet, and whether a changed card is taken at its word. */
  mayWait: boolean;
  mayTrip: boolean;
  /** Items to read though their cards are quiet. */
  checks: number[];
}

async function weighCards(profile: Profile, cards: readonly Shown[]): Promise<Trust> {
  const { tx: { now }, policy: { revisit: { min } } } = profile;
  let [quiet, alarms] = await beliefsAboutCards(profile);
  const known = cards.filter(({ item }) => item.card_digest !== null && item.public_at !== null);
  const changed = known.filter(({ item, digest }) => digest !== item.card_digest);
  for (const { item, digest } of known.filter(({ item }) => item.card_state === "ahead")) {
    quiet = await weigh(profile, QUIET_CARDS, { subject: "", agrees: digest !== item.card_digest }, quiet);
  }
  for (const _ of changed.filter(({ item }) => item.card_state === "suspect").slice(0, 2)) {
    alarms = await weigh(profile, TRUE_ALARMS, { subject: "", agrees: false }, alarms);
  }
  const isCalm = changed.length <= known.length / 2;
  if (known.length > 0 && isCalm) alarms = await weigh(profile, TRUE_ALARMS, { subject: "", agrees: true }, alarms);

  const mayWait = isHeld(quiet) && isHeld(alarms);
  const idle = known.filter((card) => !changed.includes(card) && card.item.fetched_at! < now - min / 2)
    .map(({ item }) => item).sort((a, b) => a.fetched_at! - b.fetched_at!);
  const isRound = mayWait && idle.length > 0 && (quiet.claim ?? 0) < now - min / 2;
  // Until the first round, the belief is only an assumption.
  const factor = quiet.claim === null ? CHECKS.firstRound : 1;
  if (isRound) await weigh(profile, QUIET_CARDS, { subject: "", claim: now }, quiet);
  const watched = isRound ? await someResting(profile, RESTS_ON[0], CHECKS.mostARound * CHECKS.oneIn) : [];
  const checks = idle.slice(0, factor * Math.floor(watched.length / CHECKS.oneIn));
  return { mayWait, mayTrip: isCalm || isHeld(alarms), checks: checks.map(({ id }) => id) };
}

function compared(
  item: Item,
  digest: number,
  { mayWait, mayTrip, min, longestWait, now }: Trust & { min: number; longestWait: number; now: number },
): PageChanges {
  const { card_state, card_digest, public_at } = item;
  const pending = card_state === "tripped" || card_state === "suspect" ? card_state : null;
  if (public_at === null || card_state === "ahead") return { card_state: null };
  if (card_digest !== null && digest !== card_digest) {
    if (mayTrip) return { card_state: "tripped", ...dueBy(item, 0, min) };
    return { card_state: null, ...dueBy(item, 0, item.interval_ms ?? min) };
  }
  // A first card vouches only for a page that was read about when it was.
  if (card_digest === null && public_at < now - min / 2) return { card_state: null, ...dueBy(item, 0, min) };
  const isRoutine = item.state === "waiting" && item.failures === 0 && (item.modified_at ?? 0) <= public_at;
  const isTakenUp = card_digest === null || card_state === "missing";
  return { card_state: pending, ...mayWait && isRoutine && isTakenUp && { due_at: public_at + longestWait } };
}

/** Brings a waiting item forward to `at`, but no nearer to its last visit than `wait`. */
function dueBy({ state, due_at, fetched_at }: Item, at: number, wait: number): PageChanges {
  return state === "waiting" ? { due_at: Math.min(due_at!, Math.max(Math.round(at), (fetched_at ?? 0) + wait)) } : {};
}

async function beliefsAboutCards({ tx, origin }: Profile): Promise<Belief<number | null>[]> {
  const stored = await beliefsOf(tx, origin.id, [QUIET_CARDS, TRUE_ALARMS]);
  return [QUIET_CARDS, TRUE_ALARMS].map((kind) =>
    stored.find((one) => one.kind === kind.name) ?? unformed(kind, "", null)
  );
}

async function dropCard(tx: Tx, id: number): Promise<void> {
  await updateEach(tx, [[id, NO_CARD]]);
  await release(tx, id, [QUIET_CARDS]);
}

/** A page with records, or one that may yet turn out to have some. */
function isItem({ findings, reason, state }: Item): boolean {
  return findings > 0 || (reason === null && state !== "dropped");
}

async function itemsAt(tx: Tx, urls: readonly string[]): Promise<Map<string, Item>> {
  const items = urls.length > 0 ? await selectAt(tx, { urls: JSON.stringify(urls) }) : [];
  return new Map(items.map((item) => [item.url, item]));
}

/** Each item once. A card often links to an alias, which has its category in its address. */
async function itemsOf(profile: Profile, pageId: number, cards: readonly Card[]): Promise<Shown[]> {
  const urls = cards.map(({ url }) => url);
  const linked = await itemsAt(profile.tx, urls);
  const believed = await ownAddresses(profile, urls);
  const addresses = new Map(urls.map((url, at) => [url, pageNamedBy(linked.get(url) ?? {}) ?? believed[at]]));
  const targets = await itemsAt(profile.tx, [...addresses].flatMap(([url, own]) => own === url ? [] : own));
  const shown = new Map<number, Shown>();
  for (const { url, digest } of cards) {
    const item = [targets.get(addresses.get(url)!), linked.get(url)].find((one) => one && isItem(one));
    if (item && item.id !== pageId && !shown.has(item.id)) shown.set(item.id, { item, digest });
  }
  return [...shown.values()];
}

/** One address for all the pages of a list, since its items move between them. */
export function withoutPage(url: URL): string {
  const kept = partsOf(url).parameters.filter(({ role }) => role !== "paging").map(({ pair }) => pair);
  return rebuilt(url, url.pathname.replace(NAMED_PAGE, "").replace(/\/$/, "") || "/", kept);
}
