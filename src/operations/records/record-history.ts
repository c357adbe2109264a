import type { CrawlRecord, Evidence, Fields } from "../../core/records.ts";
import type { Product } from "../../record-types/product/fields.ts";
import { CHANGE_IS_SHOWN } from "../../records/holds/hidden.ts";
import { isLive, toRecord } from "../../records/live-records.ts";
import type { Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { isWithdrawnVersion } from "../../records/search/words.ts";

export const HISTORY_LENGTH = 100;

export interface Revision
  extends Pick<Row<"changes">, "at" | "change" | "reason">, Pick<Product, "price" | "currency"> {
  /** Where that price was read. */
  priceEvidence?: Evidence & { url: string };
  /** The fields that differ from the revision before. */
  differences: { field: string; from: unknown; to: unknown }[];
}

export interface RecordHistory {
  record: CrawlRecord;
  expiresAt: number | null;
  /** The latest ones, oldest first. */
  revisions: Revision[];
}

/** A live record and what it has said before. */
export async function recordHistory(store: Store, id: number): Promise<RecordHistory | undefined> {
  const { db } = store;
  const row = await db.selectFrom("records").selectAll().where("id", "=", id).where(isLive(await store.now()))
    .executeTakeFirst();
  return row && { record: toRecord(row), expiresAt: row.expires_at, revisions: await revisionsOf(store, row) };
}

/** A record that has been withdrawn but not erased, by the id of its last version in the change feed. */
export async function withdrawnHistory(
  store: Store,
  id: number,
): Promise<Omit<RecordHistory, "expiresAt"> | undefined> {
  const last = await store.db.selectFrom("changes").selectAll().where("id", "=", id)
    .where(isWithdrawnVersion(store.db, await store.now())).executeTakeFirst();
  return last && { record: JSON.parse(last.record!), revisions: await revisionsOf(store, last) };
}

async function revisionsOf(
  { db }: Store,
  { site, type, key }: Pick<CrawlRecord, "site" | "type" | "key">,
): Promise<Revision[]> {
  const changes = await db.selectFrom("changes").select(["at", "change", "reason", "record"])
    .where((where) => where.and({ site, type, key })).where(CHANGE_IS_SHOWN)
    .orderBy("id", "desc").limit(HISTORY_LENGTH).execute();
  let before: Fields | undefined;
  return changes.reverse().map(({ record, ...change }): Revision => {
    if (record === null) return { ...change, differences: [] };
    const { data, evidence, url } = JSON.parse(record) as CrawlRecord;
    const differences = before ? differencesOf(before, data) : [];
    before = data;
    const { price, currency } = data as Product;
    return { ...change, differences, price, currency, priceEvidence: evidence.price && { ...evidence.price, url } };
  });
}

function differencesOf(from: Fields, to: Fields): Revision["differences"] {
  return Object.keys({ ...from, ...to }).filter((field) => JSON.stringify(from[field]) !== JSON.stringify(to[field]))
    .map((field) => ({ field, from: from[field], to: to[field] }));
}
