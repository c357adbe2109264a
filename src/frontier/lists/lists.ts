// Which of a site's lists are worth watching: the fewest that show all its items, for as long as their cards tell true.
import { sql } from "kysely";
import { patternOf } from "../../parse/urls/patterns.ts";
import { partsOf } from "../../parse/urls/url-parts.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { UrlVisit } from "../host-frontier.ts";

/** `reach` is the most cards that a page of any list of its pattern has shown. */
export type List = Row<"lists"> & { reach: number };

/**
 * What each event adds to a list's trust, in pages of cards and in single cards. A change that a card hid costs days of
 * freshness, and a false alarm only a request. Trust goes no higher than two pages' worth, and as far below it ends.
 */
const EVIDENCE = {
  "foretold": { pages: 0.5, cards: 1 },
  "quiet": { pages: 0, cards: 1 },
  "false-alarm": { pages: 0, cards: -1 },
  "hidden": { pages: -1, cards: 0 },
} as const;
const MOST_TRUST_PAGES = 2;
/** A dropped list is tried again after this many times `revisit.max`, in case the site has changed. */
const DROP_FACTOR = 5;
/** Lists this close in size are as good as each other, so a stray card or two decides nothing. */
const CLEARLY_LARGER = 1.25;

const NAMED_PAGE = /\/(?:page|seite|pagina|strona|sida)[-_/]?\d{1,5}(?:\.\w{3,4})?\/?$/i;
const NUMBERED_PAGE = /[-_/,](?:p|pg|page)?[-_]?\d{1,3}(?=(?:\.\w{3,4})?(?:\?|$))/i;

const selectLists = statement((db, { ids }: { ids: number[] }) =>
  db.selectFrom("lists").selectAll().where("id", "in", ids).select(
    sql<number>`(select max(size) from lists as alike
      where alike.origin_id = lists.origin_id and alike.pattern = lists.pattern)`.as("reach"),
  )
);

export async function listsById(tx: Tx, ids: readonly number[]): Promise<Map<number, List>> {
  const lists = ids.length > 0 ? await selectLists(tx, { ids: [...new Set(ids)] }) : [];
  return new Map(lists.map((list) => [list.id, list]));
}

/** The list that a page with `size` cards belongs to, made if it is new. */
export async function listOf(tx: Tx, visit: UrlVisit, size: number): Promise<List> {
  const id = visit.row.page_of_list ?? await findOrAdd(tx, visit, size);
  const list = (await listsById(tx, [id])).get(id)!;
  if (size <= list.size) return list;
  await tx.db.updateTable("lists").set({ size }).where("id", "=", id).execute();
  return { ...list, size, reach: Math.max(size, list.reach) };
}

async function findOrAdd({ db }: Tx, { url, row }: UrlVisit, size: number): Promise<number> {
  const own = withoutPage(url);
  // `/bolts/2` is a later page if `/bolts` is a list.
  const known = await db.selectFrom("lists").select("id").where("url", "in", [own, own.replace(NUMBERED_PAGE, "")])
    .orderBy("id").executeTakeFirst();
  if (known) return known.id;
  const { origin_id } = row;
  const { pattern } = patternOf(new URL(own));
  const alike = await db.selectFrom("lists").select("first_url_id").where("origin_id", "=", origin_id)
    .where("pattern", "=", pattern).limit(1).executeTakeFirst();
  const list = { url: own, origin_id, pattern, first_url_id: alike?.first_url_id ?? row.id, size, trust: 0 };
  return (await db.insertInto("lists").values(list).returning("id").executeTakeFirstOrThrow()).id;
}

/** One address for all the pages of a list, since its items move between them. */
export function withoutPage(url: URL): string {
  const { parameters } = partsOf(url);
  const query = url.search.slice(1).split("&").filter(Boolean).filter((_, index) =>
    parameters[index].role !== "paging"
  );
  const path = url.pathname.replace(NAMED_PAGE, "").replace(/\/$/, "") || "/";
  return `${url.origin}${path}${query.length > 0 ? `?${query.join("&")}` : ""}`;
}

/**
 * Each item is watched by the best list that shows it. Whole patterns rank before single lists: categories and brands
 * each show every item once, and a mixture of the two would take nearly all of both.
 */
export function isBetter(list: List, other: List): boolean {
  if (list.pattern === other.pattern) return list.size === other.size ? list.id < other.id : list.size > other.size;
  if (Math.max(list.reach, other.reach) >= CLEARLY_LARGER * Math.min(list.reach, other.reach)) {
    return list.reach > other.reach;
  }
  const [isFiltered, isOtherFiltered] = [list, other].map(({ url }) => patternOf(new URL(url)).endless);
  return isFiltered === isOtherFiltered ? list.first_url_id < other.first_url_id : isOtherFiltered;
}

export function isDropped({ dropped_at }: List, { revisit }: Policy, now: number): boolean {
  return dropped_at !== null && now < dropped_at + DROP_FACTOR * revisit.max;
}

/** Weighs what has been seen of a list's cards, and drops it if they do not predict its pages. */
export async function judge(tx: Tx, list: List, events: readonly (keyof typeof EVIDENCE)[]): Promise<List> {
  const most = MOST_TRUST_PAGES * list.size;
  const gained = events.reduce((sum, event) => sum + EVIDENCE[event].pages * list.size + EVIDENCE[event].cards, 0);
  const trust = Math.min(most, Math.round(list.trust + gained));
  if (trust === list.trust) return list;
  const changes = trust < -most ? { trust: 0, dropped_at: tx.now } : { trust };
  await tx.db.updateTable("lists").set(changes).where("id", "=", list.id).execute();
  return { ...list, ...changes };
}
