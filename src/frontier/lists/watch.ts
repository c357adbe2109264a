// A list page is a tripwire, never a source: a card that changes, appears or vanishes brings its item's page forward.
import { sql } from "kysely";
import type { Card } from "../../core/links.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import type { UrlVisit } from "../host-frontier.ts";
import type { Aliases } from "../queue/aliases.ts";
import { updateEach, updateUrl, type UrlChanges } from "../queue/states.ts";
import { longestInterval } from "../schedule.ts";
import { isItem, type Item, itemsLastOn, itemsOf, selectItems, type Shown } from "./items.ts";
import { isBetter, isDropped, judge, type List, listOf, listsById } from "./lists.ts";

export const NO_CARD = { card_list: null, card_page: null, card_digest: null, card_state: null } as const;

/** Any more are tripped when the list is next read. */
const MISSING_AT_ONCE = 500;

interface Reading {
  tx: Tx;
  policy: Policy;
  aliases: Aliases;
  visit: UrlVisit;
}

/** What a page is to the watch. A covered list has nothing of its own to tell, since better ones show its items. */
export type Role = "watched-item" | "watched-list" | "covered-list";

/** Compares a page's cards with what they were. Without `cards`, the page is as it was. */
export async function watchList(reading: Reading, cards?: readonly Card[]): Promise<Role | undefined> {
  const { tx, policy, visit } = reading;
  const before = visit.row.page_of_list === null ? [] : await itemsLastOn(tx, visit.row.id);
  const shown = cards
    ? await itemsOf(tx, reading.aliases, visit, cards)
    : before.filter((item) => item.card_state !== "missing" && item.card_digest !== null && isItem(item))
      .map((item) => ({ item, digest: item.card_digest! }));
  const isTooFew = (count: number): boolean => count < (patternOf(visit.url).paging ? 1 : 2);
  if (visit.row.page_of_list === null && isTooFew(shown.length)) return undefined;

  let list = await listOf(tx, visit, shown.length);
  const own = isDropped(list, policy, tx.now) ? [] : await ownShare(reading, list, shown);
  if (own.length > 0) list = await judge(tx, list, evidenceIn(own));
  const isWatched = !isDropped(list, policy, tx.now) && !isTooFew(own.length);

  const changes = new Map<number, UrlChanges>();
  for (const item of before) {
    const isGone = !isDropped(list, policy, tx.now) && !shown.some((card) => card.item.id === item.id) && isItem(item);
    changes.set(item.id, isGone ? { card_state: "missing" } : released(reading, item));
  }
  for (const card of isWatched ? own : []) changes.set(card.item.id, compared(reading, list, card));
  await updateEach(tx, [...changes].filter(([, change]) => Object.keys(change).length > 0));
  if (visit.row.page_of_list !== null) await tripMissing(reading, list);

  const page_of_list = isWatched ? list.id : null;
  if (page_of_list !== visit.row.page_of_list) await updateUrl(tx, { id: visit.row.id, page_of_list });
  if (isWatched) return "watched-list";
  const isCovered = !isDropped(list, policy, tx.now) && !isTooFew(shown.length) && visit.row.depth > 0;
  return isCovered ? "covered-list" : undefined;
}

/** The cards that this page is to watch: all but those that a better list, or another page of this one, shows. */
async function ownShare({ tx, policy, visit: { row } }: Reading, list: List, shown: Shown[]): Promise<Shown[]> {
  const others = await listsById(tx, shown.flatMap(({ item }) => item.card_list ?? []).filter((id) => id !== list.id));
  const claims = Map.groupBy(shown, ({ item }): "take" | "contest" | "leave" => {
    const shownAgo = tx.now - (item.card_page_read_at ?? 0);
    if (item.card_page === row.id || item.card_state === "missing" || shownAgo > policy.revisit.max) return "take";
    const other = others.get(item.card_list!);
    if (!other) return shownAgo < policy.revisit.min / 2 ? "leave" : "take";
    if (isDropped(other, policy, tx.now)) return "take";
    return !isBetter(list, other) ? "leave" : other.pattern === list.pattern ? "contest" : "take";
  });
  // A parent category takes over from its children. A few cards from a neighbour are only today's special offers.
  const contested = claims.get("contest") ?? [];
  return [...claims.get("take") ?? [], ...contested.length >= shown.length / 3 ? contested : []];
}

function evidenceIn(own: Shown[]): Parameters<typeof judge>[2] {
  const verdicts = own.filter(({ item }) => item.card_state === "ahead")
    .map(({ item, digest }) => digest === item.card_digest ? "hidden" as const : "foretold" as const);
  return own.every(({ item, digest }) => digest === item.card_digest) ? [...verdicts, "quiet"] : verdicts;
}

function compared(reading: Reading, list: List, { item, digest }: Shown): UrlChanges {
  const { tx, policy: { revisit }, visit } = reading;
  const state = item.card_state === "tripped" ? "tripped" : null;
  const isSame = digest === item.card_digest;
  if (isSame && item.card_page === visit.row.id && item.card_state === state) return {};
  const card = { card_list: list.id, card_page: visit.row.id, card_digest: digest, card_state: state } as const;
  if (isSame || item.public_at === null || item.card_state === "ahead") return card;
  if (item.card_digest !== null) return { ...card, ...soon(reading, item), card_state: "tripped" };
  // A first card vouches only for a page that was read about when it was.
  if (item.public_at < tx.now - revisit.min / 2) return { ...card, ...soon(reading, item) };
  const isRoutine = item.state === "waiting" && item.failures === 0 && (item.modified_at ?? 0) <= item.public_at;
  const due_at = item.public_at + longestInterval(revisit, visit.passMs);
  return isRoutine ? { ...card, interval_ms: revisit.max, due_at } : card;
}

/** Puts an item back on the schedule that learns from its own page. */
function released(reading: Reading, item: Item): UrlChanges {
  return isItem(item) && item.fetched_at !== null
    ? { ...NO_CARD, ...soon(reading, item), interval_ms: reading.policy.revisit.min }
    : NO_CARD;
}

/** As soon as `revisit.min` allows. */
function soon({ policy }: Reading, { state, due_at, fetched_at }: Item): Pick<Partial<Row<"urls">>, "due_at"> {
  return state === "waiting" ? { due_at: Math.min(due_at!, (fetched_at ?? 0) + policy.revisit.min) } : {};
}

/** A card that has left its page may be on the next. It has vanished only once all the list's pages have been read. */
async function tripMissing(reading: Reading, list: List): Promise<void> {
  const { tx, policy, visit } = reading;
  const unread = tx.db.selectFrom("urls as page").select("page.id").where("page.page_of_list", "=", list.id)
    .where("page.public_at", "<", tx.now - policy.revisit.min / 2).where("page.id", "!=", visit.row.id)
    .where("page.failures", "=", 0).where("page.state", "!=", "dropped");
  if (await unread.limit(1).executeTakeFirst()) return;
  const missing = await selectItems(tx.db).where("urls.card_list", "=", list.id)
    .where(sql<boolean>`urls.card_state = 'missing'`).limit(MISSING_AT_ONCE).execute();
  await updateEach(
    tx,
    missing.map((
      item,
    ) => [item.id, { ...soon(reading, item), card_page: null, card_digest: null, card_state: "tripped" }]),
  );
}
