// The rows of the items that a list's cards stand for.
import type { SelectQueryBuilder } from "kysely";
import type { Card } from "../../core/links.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Tx } from "../../store/engine.ts";
import { ALIAS_OF, DUPLICATE_OF } from "../../store/reasons.ts";
import type { Db, Row, Schema } from "../../store/schema.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import type { UrlVisit } from "../host-frontier.ts";
import type { Aliases } from "../queue/aliases.ts";

// deno-fmt-ignore
const COLUMNS = ["id", "url", "state", "reason", "detail", "redirect_to", "due_at", "fetched_at", "public_at",
  "modified_at", "failures", "findings", "card_list", "card_page", "card_digest", "card_state"] as const;

export type Item = Pick<Row<"urls">, typeof COLUMNS[number]> & { card_page_read_at: number | null };

export interface Shown {
  item: Item;
  digest: number;
}

export function selectItems(db: Db): SelectQueryBuilder<Schema, "urls", Item> {
  return db.selectFrom("urls").select(COLUMNS.map((column) => `urls.${column}` as const)).select((urls) =>
    urls.selectFrom("urls as shower").select("shower.public_at").whereRef("shower.id", "=", "urls.card_page")
      .as("card_page_read_at")
  );
}

const selectByPage = statement((db, { page }: { page: number }) => selectItems(db).where("card_page", "=", page));
const selectByUrl = statement((db, { urls }: { urls: string }, engine) =>
  selectItems(db).where("url", "in", db.selectFrom(jsonRows(urls, engine).as("card")).select("card.value"))
);

export function itemsLastOn(tx: Tx, page: number): Promise<Item[]> {
  return selectByPage(tx, { page });
}

/** A page with records, or one that may yet turn out to have some. */
export function isItem({ findings, fetched_at, state }: Item): boolean {
  return findings > 0 || (fetched_at === null && state !== "dropped");
}

/** The page that an alias has turned out to stand for. */
export function targetOf({ reason, detail, redirect_to }: Partial<Item>): string | undefined {
  if (reason === "duplicate" && detail?.startsWith(DUPLICATE_OF)) return tidyUrl(detail.slice(DUPLICATE_OF.length));
  if (reason === "alias" && detail?.startsWith(ALIAS_OF)) return detail.slice(ALIAS_OF.length);
  return reason === "redirect" ? redirect_to ?? undefined : undefined;
}

export async function itemsAt(tx: Tx, urls: readonly string[]): Promise<Map<string, Item>> {
  const items = urls.length > 0 ? await selectByUrl(tx, { urls: JSON.stringify(urls) }) : [];
  return new Map(items.map((item) => [item.url, item]));
}

/** Each item once. A card often links to an alias, which has its category in its address. */
export async function itemsOf(tx: Tx, aliases: Aliases, { row }: UrlVisit, cards: readonly Card[]): Promise<Shown[]> {
  const linked = await itemsAt(tx, cards.map(({ url }) => url));
  const ownAddresses = new Map<string, string>();
  for (const { url } of cards.filter(({ url }) => !linked.get(url)?.findings)) {
    const address = targetOf(linked.get(url) ?? {}) ?? await aliases.ownAddress(tx, row.origin_id, new URL(url));
    if (address !== url) ownAddresses.set(url, address);
  }
  const targets = await itemsAt(tx, [...ownAddresses.values()]);
  const shown = new Map<number, Shown>();
  for (const { url, digest } of cards) {
    const item = targets.get(ownAddresses.get(url) ?? "") ?? linked.get(url);
    if (item && item.id !== row.id && isItem(item) && !shown.has(item.id)) shown.set(item.id, { item, digest });
  }
  return [...shown.values()];
}
