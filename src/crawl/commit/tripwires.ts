// A visit's part in watching a site through its lists: as a list that is compared, or as an item that proves its card.
import { itemsAt, targetOf } from "../../frontier/lists/items.ts";
import { judge, listsById } from "../../frontier/lists/lists.ts";
import { NO_CARD, watchList } from "../../frontier/lists/watch.ts";
import { isDownOrProbed, retryLinked } from "../../frontier/queue/outages.ts";
import { updateUrl, type UrlChanges, waitUntil } from "../../frontier/queue/states.ts";
import { longestInterval } from "../../frontier/schedule.ts";
import { digestOf } from "../../site/lists/cards.ts";
import type { PageOutcome } from "../outcome.ts";
import type { UrlCommit } from "./effects.ts";
import type { Sign } from "./outage.ts";

/** Gives the URL's changes with what the tripwires make of them. `hasChanged` says that one of its records has. */
export async function setTripwires(
  commit: UrlCommit,
  sign: Sign | undefined,
  changes: UrlChanges,
  hasChanged: boolean,
): Promise<UrlChanges> {
  const { visit, attempt: { outcome } } = commit;
  if (visit.kind !== "page" || sign === "error" || (sign === "loss" && isDownOrProbed(visit))) return changes;
  const page = outcome.kind === "page" ? outcome : undefined;
  const wasRead = (page !== undefined || outcome.kind === "not-modified") && sign !== "loss";
  const isItem = wasRead && (changes.findings ?? visit.row.findings) > 0;
  if (outcome.kind === "refused" && outcome.reason === "alias") {
    return { ...changes, ...await asNoItem(commit, { ...changes, reason: "alias" }) };
  }
  if (!wasRead && sign !== "loss" && outcome.kind !== "redirect") return changes;
  return {
    ...changes,
    ...isItem ? await asItem(commit, changes, page, hasChanged) : await asNoItem(commit, changes),
    ...await asList(commit, page, wasRead && !isItem && changes.reason !== "duplicate"),
  };
}

async function asItem(
  commit: UrlCommit,
  changes: UrlChanges,
  page: PageOutcome | undefined,
  hasChanged: boolean,
): Promise<UrlChanges> {
  const { tx, run: { policy: { revisit } }, visit: { row, passMs } } = commit;
  const price_digest = page?.findings ? digestOf(page.findings.map(({ data }) => data.price).join()) : row.price_digest;
  const latest = tx.now + longestInterval(revisit, passMs);
  const unwatched = { price_digest, ...changes.due_at! > latest && waitUntil(latest) };
  if (row.card_list === null) return unwatched;

  const watched = { price_digest, interval_ms: revisit.max, ...waitUntil(latest) };
  if (row.card_state === "tripped") {
    await judgeCard(commit, hasChanged ? "foretold" : "false-alarm");
    return row.card_page === null ? { ...unwatched, ...NO_CARD } : { ...watched, card_state: null };
  }
  if (!hasChanged || row.public_at === null) return watched;
  // The card gave no warning, so the page is revisited as if it had none. Whether it hid a new price is seen next.
  const isAhead = row.price_digest !== null && price_digest !== row.price_digest && row.card_state === null;
  return isAhead ? { ...unwatched, card_state: "ahead" } : unwatched;
}

/** A page that has lost its item has proved its card right. One that is an alias hands its card on. */
async function asNoItem(commit: UrlCommit, changes: UrlChanges): Promise<UrlChanges> {
  const { tx, visit: { row: { card_list, card_page, card_digest, card_state } } } = commit;
  if (card_list === null) return {};
  if (card_state === "tripped") await judgeCard(commit, "foretold");
  const address = targetOf(changes);
  const target = address && card_page !== null ? (await itemsAt(tx, [address])).get(address) : undefined;
  if (target?.card_list === null) await updateUrl(tx, { id: target.id, card_list, card_page, card_digest });
  return { ...NO_CARD, price_digest: null };
}

async function judgeCard({ tx, visit: { row } }: UrlCommit, event: "foretold" | "false-alarm"): Promise<void> {
  for (const list of (await listsById(tx, [row.card_list!])).values()) await judge(tx, list, [event]);
}

/** A page that was a list and is none now has lost all its cards. */
async function asList(
  { tx, run: { policy, discovery }, visit }: UrlCommit,
  page: PageOutcome | undefined,
  mayBeList: boolean,
): Promise<UrlChanges> {
  const { row } = visit;
  if (page && (mayBeList || row.depth === 0) && row.public_at !== null && !page.outline.directives.nofollow) {
    await retryLinked(tx, policy, visit, page.outline.links);
  }
  const cards = mayBeList ? page?.outline.cards : [];
  if (row.page_of_list === null && !cards?.length) return {};
  return await watchList({ tx, policy, aliases: discovery.aliases, visit }, cards);
}
