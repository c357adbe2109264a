// A list's cards are a second reading of its items. A few are kept, to hold the records against.
import { sql } from "kysely";
import type { Card } from "../../core/links.ts";
import type { Fields } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import { HOUR } from "../../core/time.ts";
import { isLive } from "../../records/live-records.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import type { Fault, Reader } from "./figures.ts";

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
  db.selectFrom("urls").select(["urls.url", "fetched_at", "findings", "facts_digest", "page_of_list"])
    .leftJoin("record_sources", "url_id", "urls.id").select("record_id")
    .select((page) =>
      page.selectFrom("records").select("data").whereRef("records.id", "=", "record_id").where(isLive(now)).as("data")
    )
    .where("urls.url", "in", db.selectFrom(jsonRows(urls, engine).as("card")).select("card.value"))
    // A takedown has removed or corrected what such a page shows.
    .where(sql<boolean>`not exists (select 1 from takedown_pages where takedown_pages.url_id = urls.id)`)
    .where("reason", "in", ["read", "not-modified"]).limit(sql.lit(2000))
);

/** The cards whose price is not their record's, and those whose page was read and gave nothing. */
export async function againstCards(reader: Reader, site: string): Promise<Record<"mispriced" | "unread", Fault[]>> {
  const lists = (await selectLists(reader, { site })).reverse();
  const cards = new Map(
    lists.flatMap(({ seen_at: at, cards }) =>
      (JSON.parse(cards) as Shown[]).map(({ url, prices }) => [url, { at, prices }] as const)
    ),
  );
  const rows = await selectPages(reader, { urls: JSON.stringify([...cards.keys()]), now: reader.now });
  const pages = [...Map.groupBy(rows.filter((row) => row.page_of_list === null), ({ url }) => url).values()];
  // A page that was last read well before its card may just be due.
  const compared = pages.filter(([{ url, data, fetched_at }]) => data && fetched_at! > cards.get(url)!.at - HOUR);
  const mispriced = compared.filter((all) =>
    !all.some(({ url, data }) => agrees(JSON.parse(data ?? "{}"), cards.get(url)!.prices))
  );
  // A page in another language or currency shows an item, though another page speaks for it.
  const unread = pages.filter(([{ findings, facts_digest }]) => findings === 0 && facts_digest === null);
  const isMany = (some: unknown[], all: unknown[]): boolean =>
    some.length >= Math.max(MANY.cards, all.length * MANY.share);
  return {
    mispriced: !isMany(mispriced, compared) ? [] : [{
      detail: `${mispriced.length} of ${
        count(compared.length, "item")
      } have a price on their card that their record lacks`,
      field: "price",
      records: mispriced.map(([{ record_id }]) => ({ id: record_id! })),
    }],
    unread: !isMany(unread, pages) ? [] : [{
      detail: `${unread.length} of ${count(pages.length, "page")} that its lists offer at a price gave no record`,
      field: "price",
      pages: unread.map(([{ url }]) => url),
    }],
  };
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
