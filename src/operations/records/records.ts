// Records and changes a page at a time. `store.records()` and `store.changes()` give the same as streams.
import { NotFoundError } from "../../core/errors.ts";
import type { CrawlRecord, Evidence, Fields } from "../../core/records.ts";
import type { Product } from "../../record-types/product/fields.ts";
import {
  type Change,
  type ChangeQuery,
  changesAfter,
  cursorAhead,
  cursorRange,
  settleChanges,
} from "../../records/changes.ts";
import { CHANGE_IS_SHOWN } from "../../records/holds/hidden.ts";
import { isLive, type RecordQuery, toRecord } from "../../records/live-records.ts";
import { Groups } from "../../records/matching/groups.ts";
import { updateIndex, WORDS } from "../../records/search/indexes.ts";
import { type ExportQuery, type Position, Search } from "../../records/search/search.ts";
import { isWithdrawnVersion, searchRecords } from "../../records/search/words.ts";
import type { RecordName } from "../../records/suggestions.ts";
import { unlessDiskIsFull } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { type Page, pageOf, type Paging } from "../fields.ts";
import { type Difference, differencesOf } from "../review/values.ts";

/** No index holds the changes of one site or type in order, so a page of those looks through this many. */
const MOST_CHANGES_SCANNED = 10_000;
const NUMBERED_FOR_A_PAGE = 500;
const INDEXING_WAIT_MS = 1000;

/** Live records, oldest first unless `sort` or `near` is given. */
export async function listRecords(
  store: Store,
  query: ExportQuery & Paging<Position>,
): Promise<Page<CrawlRecord, Position>> {
  const search = await Search.of(store, query);
  const { items, next } = await pageOf(search.results(), query.limit, ({ position }) => position);
  return { items: items.map(({ record }) => record), next };
}

/** Live records that hold all the words, newest first. `isComplete` is false while some are still to be indexed. */
export async function findRecords(
  store: Store,
  { after: before, ...search }: RecordQuery & Paging<number> & { text: string },
): Promise<Page<CrawlRecord, number> & { isComplete: boolean }> {
  const isComplete = await updateIndex(store, WORDS, INDEXING_WAIT_MS);
  const { records, next } = await searchRecords(store, { ...search, before });
  return { items: records.map(({ id: _, ...record }) => record), next, isComplete };
}

/** A live record, and what it has said before. */
export async function getRecord(store: Store, name: RecordName): Promise<RecordHistory> {
  const groups = await Groups.of(store);
  const [row, history] = await lookUp(store, name, (id) => recordHistory(store, id));
  const group = (await groups.among([row])).get(row.id)?.id;
  return group ? { ...history, record: { ...history.record, group } } : history;
}

export async function lookUp<Found>(
  { db }: Store,
  { type, site, key }: RecordName,
  readLive: (id: number) => Promise<Found | undefined>,
): Promise<[Row<"records">, Found]> {
  const row = await db.selectFrom("records").selectAll().where((where) => where.and({ site, type, key }))
    .executeTakeFirst();
  const found = row && await readLive(row.id);
  if (!found) throw new NotFoundError(`${site} has no live ${type} record with that key.`);
  return [row, found];
}

export async function listChanges(
  store: Store,
  { limit, ...query }: ChangeQuery & Paging<number>,
): Promise<Page<Change, number>> {
  // A long crawl that nobody has read leaves more changes to number than one page should wait for.
  const hasMore = await settleChanges(store, Math.max(limit + 1, NUMBERED_FOR_A_PAGE)).catch(unlessDiskIsFull);
  const { oldest, latest } = await cursorRange(store, query.after);
  const isFiltered = query.site !== undefined || query.type !== undefined;
  const until = isFiltered ? await cursorAhead(store, query.after ?? oldest, MOST_CHANGES_SCANNED) : latest;
  const changes = await changesAfter(store, { ...query, until, limit: limit + 1 });
  const page = await pageOf(changes, limit, ({ cursor }) => cursor);
  return { ...page, next: page.next ?? (hasMore || until < latest ? Math.min(until, latest) : undefined) };
}

export const HISTORY_LENGTH = 100;

export interface Revision
  extends Pick<Row<"changes">, "at" | "change" | "reason">, Pick<Product, "price" | "currency"> {
  /** Where that price was read. */
  priceEvidence?: Evidence & { url: string };
  /** The fields that differ from the revision before. */
  differences: Difference[];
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

/** A record's latest changes, oldest first. */
export async function latestChanges(
  { db }: Store,
  { site, type, key }: RecordName,
): Promise<Pick<Row<"changes">, "at" | "change" | "reason" | "record">[]> {
  const changes = await db.selectFrom("changes").select(["at", "change", "reason", "record"])
    .where((where) => where.and({ site, type, key })).where(CHANGE_IS_SHOWN)
    .orderBy("id", "desc").limit(HISTORY_LENGTH).execute();
  return changes.reverse();
}

async function revisionsOf(store: Store, name: RecordName): Promise<Revision[]> {
  let before: Fields | undefined;
  return (await latestChanges(store, name)).map(({ record, ...change }): Revision => {
    if (record === null) return { ...change, differences: [] };
    const { data, evidence, url } = JSON.parse(record) as CrawlRecord;
    const differences = before ? differencesOf(before, data) : [];
    before = data;
    const { price, currency } = data as Product;
    return { ...change, differences, price, currency, priceEvidence: evidence.price && { ...evidence.price, url } };
  });
}
