// A list's cards are a second reading of its items. A few are kept, to hold the records against.
import { sql } from "kysely";
import type { Card } from "../../core/links.ts";
import type { Fields } from "../../core/records.ts";
import { HOUR } from "../../core/time.ts";
import { isLive } from "../../records/live-records.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import { among, type Fault, type Reader } from "./figures.ts";

type Shown = Pick<Card, "url" | "prices">;

const KEPT = { lists: 16, cards: 12 };
const MANY = { cards: 3, share: 0.1 };
/** A card may show a price with tax, or a rent by the week, where the page does not. */
const RATIOS = [1, 1.05, 1.1, 1.19, 1.2, 1.21, 1.22, 1.23, 1.25, 52 / 12, 12];

const upsertList = statement((db, { origin_id, slot, ...rest }: Row<"shown_cards">) =>
  db.insertInto("shown_cards").values({ origin_id, slot, ...rest })
    .onConflict((row) => row.columns(["origin_id", "slot"]).doUpdateSet(rest))
);

const selectTakenDown = statement((db, { urls }: { urls: string }, engine) =>
  db.selectFrom("urls").leftJoin("urls as target", "target.url", "urls.redirect_to").select("urls.url")
    .where("urls.url", "in", db.selectFrom(jsonRows(urls, engine).as("card")).select("card.value"))
    .where(sql<boolean>`exists (select 1 from takedown_pages where url_id in (urls.id, target.id))`)
);

export async function keepCards(tx: Tx, { id, origin_id }: Row<"urls">, all: readonly Card[]): Promise<void> {
  const priced = all.filter(({ prices }) => prices.length > 0).slice(0, KEPT.cards);
  if (priced.length < 2) return;
  const takenDown = await selectTakenDown(tx, { urls: JSON.stringify(priced.map(({ url }) => url)) });
  const cards = priced.filter(({ url }) => !takenDown.some((page) => page.url === url))
    .map(({ url, prices }): Shown => ({ url, prices }));
  await upsertList(tx, { origin_id, slot: id % KEPT.lists, url_id: id, seen_at: tx.now, cards: JSON.stringify(cards) });
}

const selectLists = statement((db, { site }: { site: string }) =>
  db.selectFrom("shown_cards").select(["seen_at", "cards"])
    .where("origin_id", "in", db.selectFrom("origins").select("id").where("site", "=", site))
    .orderBy("seen_at", "desc").limit(sql.lit(KEPT.lists))
);
const selectPages = statement((db, { urls, now }: { urls: string; now: number }, engine) =>
  db.selectFrom("urls").select(["urls.url", "fetched_at", "findings", "facts_digest"])
    .leftJoin("record_sources", "url_id", "urls.id").select("record_id")
    .select((page) =>
      page.selectFrom("records").select("data").whereRef("records.id", "=", "record_id").where(isLive(now)).as("data")
    )
    .where("urls.url", "in", db.selectFrom(jsonRows(urls, engine).as("card")).select("card.value"))
    // A takedown has removed or corrected what such a page shows.
    .where(sql<boolean>`not exists (select 1 from takedown_pages where takedown_pages.url_id = urls.id)`)
    .where("page_of_list", "is", null).where("reason", "in", ["read", "not-modified"]).limit(sql.lit(2000))
);

/** A page that a list offers, with its card, and with its records unless it has none. */
type CardedPage = Shown & { shownAt: number; rows: Awaited<ReturnType<typeof selectPages>> };
export type CardFacts = { cards: CardedPage[] };

export async function pagesOfCards(reader: Reader, site: string): Promise<CardedPage[]> {
  const cards = new Map<string, Omit<CardedPage, "rows">>();
  for (const { seen_at: shownAt, cards: shown } of (await selectLists(reader, { site })).reverse()) {
    for (const card of JSON.parse(shown) as Shown[]) cards.set(card.url, { ...card, shownAt });
  }
  const rows = await selectPages(reader, { urls: JSON.stringify([...cards.keys()]), now: reader.now });
  return [...Map.groupBy(rows, ({ url }) => url)].map(([url, rows]) => ({ ...cards.get(url)!, rows }));
}

export function mispricedCards({ cards }: CardFacts): Fault[] {
  // A page that was last read well before its card may just be due.
  const compared = cards.filter(({ shownAt, rows: [{ data, fetched_at }] }) => data && fetched_at! > shownAt - HOUR);
  const wrong = compared.filter(({ rows, prices }) =>
    !rows.some(({ data }) => agrees(JSON.parse(data ?? "{}"), prices))
  );
  if (!isMany(wrong, compared)) return [];
  const detail = `${among(wrong, compared, "item")} have a price on their card that their record lacks`;
  return [{ detail, field: "price", records: wrong.map(({ rows }) => ({ id: rows[0].record_id! })) }];
}

export function unreadCards({ cards }: CardFacts): Fault[] {
  // A page in another language or currency shows an item, though another page speaks for it.
  const unread = cards.filter(({ rows: [{ findings, facts_digest }] }) => findings === 0 && facts_digest === null);
  const detail = `${among(unread, cards, "page")} that its lists offer at a price gave no record`;
  return isMany(unread, cards) ? [{ detail, field: "price", pages: unread.map(({ url }) => url) }] : [];
}

function isMany(some: unknown[], all: unknown[]): boolean {
  return some.length >= Math.max(MANY.cards, all.length * MANY.share);
}

function agrees({ price, currency, packSize = 1, priceBreaks = [] }: Fields, shown: Card["prices"]): boolean {
  const own = [price, ...(priceBreaks as Fields[]).map(({ price }) => price)].map(Number);
  return shown.some((card) =>
    (card.currency && currency && card.currency !== currency) ||
    own.flatMap((amount) => [amount, amount / Number(packSize)]).some((amount) => {
      const [low, high] = [amount, Number(card.amount)].sort((a, b) => a - b);
      return RATIOS.some((ratio) => Math.abs(high - low * ratio) <= (ratio === 1 ? 0.005 : 0.01 + high / 1000));
    })
  );
}
