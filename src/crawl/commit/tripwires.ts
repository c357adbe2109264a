// A visit's part in watching a site through its lists: as a list that is compared, or as an item that proves its card.
import { itemsAt } from "../../frontier/lists/items.ts";
import { judge, listsById } from "../../frontier/lists/lists.ts";
import { NO_CARD, type Role, watchList } from "../../frontier/lists/watch.ts";
import { isDownOrProbed, retryLinked } from "../../frontier/queue/outages.ts";
import { updateUrl } from "../../frontier/queue/states.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Tx } from "../../store/engine.ts";
import type { Run } from "../run.ts";
import type { Ending } from "./ending.ts";
import type { Sign } from "./outage.ts";
import type { Saved } from "./records.ts";

/** `isRepriced` says that the page's prices differ from those that it last gave. */
export async function watchCards(
  tx: Tx,
  { policy, discovery: { aliases } }: Run,
  ending: Ending,
  saved: Saved,
  { sign, isRepriced }: { sign?: Sign; isRepriced: boolean },
): Promise<Role | undefined> {
  const { visit, visit: { row }, kind } = ending;
  if (visit.kind !== "page" || sign === "error" || (sign === "loss" && isDownOrProbed(visit))) return undefined;
  if (kind === "alias") return await asNoItem(tx, ending, saved);
  const wasRead = (kind === "page" || kind === "unchanged") && sign !== "loss";
  if (!wasRead && sign !== "loss" && kind !== "redirect") return undefined;
  const isItem = wasRead && saved.findings > 0;
  const role = isItem ? await asItem(tx, ending, saved, isRepriced) : await asNoItem(tx, ending, saved);

  const outline = kind === "page" ? ending.page.outline : undefined;
  const mayBeList = wasRead && !isItem && saved.dropped !== "duplicate";
  if (outline && (mayBeList || row.depth === 0) && row.public_at !== null && !outline.directives.nofollow) {
    await retryLinked(tx, policy, visit, outline.links);
  }
  // A page that was a list and is none now has lost all its cards.
  const cards = mayBeList ? outline?.cards : [];
  if (row.page_of_list === null && !cards?.length) return role;
  return await watchList({ tx, policy, aliases, visit }, cards) ?? role;
}

async function asItem(tx: Tx, ending: Ending, saved: Saved, isRepriced: boolean): Promise<Role | undefined> {
  const { id, card_list, card_state, card_page, public_at } = ending.visit.row;
  if (card_list === null) return undefined;
  const hasChanged = !!saved.added || !!saved.updated;
  if (card_state === "tripped") {
    await judgeCard(tx, card_list, hasChanged ? "foretold" : "false-alarm");
    await updateUrl(tx, { id, ...card_page === null ? NO_CARD : { card_state: null } });
    return card_page === null ? undefined : "watched-item";
  }
  if (!hasChanged || public_at === null) return "watched-item";
  // The card gave no warning, so the page is revisited as if it had none. Whether it hid a new price is seen next.
  if (isRepriced && card_state === null) await updateUrl(tx, { id, card_state: "ahead" });
}

/** A page that has lost its item has proved its card right. One that is an alias hands its card on. */
async function asNoItem(tx: Tx, ending: Ending, saved: Saved): Promise<undefined> {
  const { id, card_list, card_page, card_digest, card_state } = ending.visit.row;
  if (card_list === null) return;
  if (card_state === "tripped") await judgeCard(tx, card_list, "foretold");
  const address = pageBehind(ending, saved);
  const target = address && card_page !== null ? (await itemsAt(tx, [address])).get(address) : undefined;
  if (target?.card_list === null) await updateUrl(tx, { id: target.id, card_list, card_page, card_digest });
  await updateUrl(tx, { id, ...NO_CARD, price_digest: null });
}

function pageBehind(ending: Ending, { dropped }: Saved): string | undefined {
  if (ending.kind === "page" && dropped === "duplicate") return tidyUrl(ending.page.outline.canonical!);
  if (ending.kind === "redirect" && ending.reason === "redirect") return ending.to;
  return ending.kind === "alias" ? ending.page : undefined;
}

async function judgeCard(tx: Tx, listId: number, event: "foretold" | "false-alarm"): Promise<void> {
  for (const list of (await listsById(tx, [listId])).values()) await judge(tx, list, [event]);
}
