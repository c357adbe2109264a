// Searching by words. It reads their index as it stands, so call `updateIndex` first.
import { type Expression, type SelectQueryBuilder, sql, type SqlBool } from "kysely";
import type { CrawlRecord } from "../../core/records.ts";
import { siteOf } from "../../core/site.ts";
import { CHANGE_IS_SHOWN } from "../holds/hidden.ts";
import { isLive, type RecordQuery, toRecord } from "../live-records.ts";
import { SAME_ITEM } from "./indexes.ts";
import { hasWords, hostIn, indexedForm, readingsOf } from "./terms.ts";
import { containing } from "../../store/conditions.ts";
import type { Db, Row, Schema } from "../../store/schema.ts";
import { paged } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";

export interface RecordSearch extends RecordQuery {
  /** Words, or their beginnings, that must all be in the record's key or values. Case and punctuation do not count. */
  text?: string;
  /** Part of a site's name, where `site` is not known. */
  siteText?: string;
  /** The `next` of the search before. */
  before?: number;
  limit: number;
}

/** A withdrawn record's `id` is that of its last change. */
type Match = CrawlRecord & { id: number };

export interface Found {
  records: Match[];
  next?: number;
}

/** Each has an index of its own, whose name starts with `search_`. */
type Table = "records" | "changes";
type Reading = { test: Expression<SqlBool>; isRare: boolean };

/** A word that begins this many terms is common. Matches are then found sooner by trying record after record. */
const COMMON = 4000;
/** Unless common words are seldom in one record, when that would try them all. */
const TOGETHER = { tried: 400, often: 8 };
const MOST_COUNTED = 200_000;

/** Live records, newest first. */
export async function searchRecords(store: Store, search: RecordSearch): Promise<Found> {
  const live = store.db.selectFrom("records").selectAll().where(isLive(await store.now()));
  return await firstMatches(store.db, "records", search, live, toRecord);
}

/** The last versions of records that have been withdrawn but not erased, newest first. */
export async function searchWithdrawn(store: Store, search: RecordSearch & { text: string }): Promise<Found> {
  const gone = store.db.selectFrom("changes").selectAll().where(isWithdrawnVersion(store.db, await store.now()));
  return await firstMatches(store.db, "changes", search, gone, ({ record }) => JSON.parse(record!));
}

/** The condition that a row of `changes` is all that can still be shown of a withdrawn record. */
export function isWithdrawnVersion(db: Db, now: number): Expression<SqlBool> {
  const live = db.selectFrom("records").select("records.id").where(isLive(now))
    .where(sql<boolean>`records.site = changes.site and records.type = changes.type and records.key = changes.key`);
  const newer = sql`select 1 from changes as later
    where ${SAME_ITEM} and later.id > changes.id and later.change != 'withdrawn'`;
  return sql`(changes.record is not null and not exists (${newer}) and ${CHANGE_IS_SHOWN} and not exists ${live})`;
}

/** The condition that the index has these words for the record whose id is in the column `id`. */
export async function holdsWords(db: Db, text: string, id: string): Promise<Expression<SqlBool>> {
  const readings = await readingsIn(db, "records", id, text);
  return sql`(${sql.join([sql`false`, ...readings.map(({ test }) => test)], sql` or `)})`;
}

/**
 * A condition for each reading of the text that can match. It starts from its rarest word. If all are common, it starts
 * from the records that have the two rarest, unless the words are often found together.
 */
async function readingsIn(db: Db, table: Table, id: string, text: string): Promise<Reading[]> {
  const beginning = (word: string): Expression<number> =>
    sql`select source_id from ${sql.table(`search_${table}`)} where term >= ${word} and term < ${`${word}\u{10FFFF}`}`;
  const holds = (id: string, word: string): Expression<SqlBool> =>
    sql`(${beginning(word)} and source_id = ${sql.ref(id)} limit 1) is not null`;
  /** Of a word's first terms, how many are in a record with the other words. */
  const countOf = async (most: number, word: string, ...others: string[]): Promise<number> => {
    const some = sql`(${beginning(word)} order by term limit ${sql.lit(most)})`.as("first");
    return (await db.selectFrom(some).where(({ and }) => and(others.map((other) => holds("first.source_id", other))))
      .select(sql<number>`count(*)`.as("total")).executeTakeFirstOrThrow()).total;
  };
  const readings: Reading[] = [];
  for (const words of readingsOf(text).map((words) => words.map(indexedForm))) {
    const countsUpTo = (most: number): Promise<number[]> => Promise.all(words.map((word) => countOf(most, word)));
    let counts = await countsUpTo(COMMON);
    const areCommon = Math.min(...counts) === COMMON;
    const isRare = !areCommon || await countOf(TOGETHER.tried, words[0], ...words.slice(1)) < TOGETHER.often;
    if (areCommon && isRare) counts = await countsUpTo(MOST_COUNTED);
    const byRarity = words.toSorted((a, b) => counts[words.indexOf(a)] - counts[words.indexOf(b)]);
    const rarest = byRarity.splice(0, !isRare ? 0 : areCommon ? 2 : 1);
    const tests = byRarity.map((word) => holds(id, word));
    if (isRare) tests.push(sql`${sql.ref(id)} in (${sql.join(rarest.map(beginning), sql` intersect `)})`);
    if (!counts.includes(0)) readings.push({ test: sql`(${sql.join(tests, sql` and `)})`, isRare });
  }
  return readings;
}

/** A row is wanted if it meets any of these. */
async function wanted(db: Db, table: Table, search: RecordSearch): Promise<Expression<SqlBool>[]> {
  const { text, type, site, siteText } = search;
  const host = text && hostIn(text);
  const readings = text ? await readingsIn(db, table, `${table}.id`, text) : [{ test: sql`true`, isRare: false }];
  const sites = [site, host && siteOf(host)].filter(Boolean);
  const likeSites = siteText && db.selectFrom("sites").select("site").where(containing("site", siteText));
  return readings.map(({ test, isRare }) => {
    // A concatenation keeps the planner off a column's index, but for the one that `records_type` is made on.
    const siteColumn = isRare ? sql`site || ''` : sql`site`;
    const typeColumn = isRare || sites.length > 0 ? sql`type || ''` : sql`('' || type)`;
    const tests = [test, ...sites.map((site) => sql`${siteColumn} = ${site}`)];
    if (type) tests.push(sql`${typeColumn} = ${type}`);
    if (likeSites) tests.push(sql`${siteColumn} in ${likeSites}`);
    return sql.join<SqlBool>(tests, sql` and `);
  });
}

/** The index holds only the starts of long terms, and may lag, so each record has the last word. */
async function firstMatches<From extends Table, Source extends Row<Table>>(
  db: Db,
  table: From,
  search: RecordSearch,
  rows: SelectQueryBuilder<Schema, From, Source>,
  recordOf: (row: Source) => CrawlRecord,
): Promise<Found> {
  const { text, limit, before = Number.MAX_SAFE_INTEGER } = search;
  const readings = await wanted(db, table, search);
  async function page(last: Match | undefined): Promise<Match[]> {
    const older = rows.where(sql`id`, "<", last?.id ?? before).orderBy(sql`id`, "desc").limit(limit + 1);
    const all = (await Promise.all(readings.map((reading) => older.where(reading).execute()))).flat();
    return [...new Map(all.map((row) => [row.id, row])).values()].sort((a, b) => b.id - a.id).slice(0, limit + 1)
      .map((row) => ({ id: row.id, ...recordOf(row) }));
  }
  const records: Match[] = [];
  for await (const record of paged(page)) {
    if (text && !hasWords(record, text)) continue;
    if (records.length === limit) return { records, next: records.at(-1)!.id };
    records.push(record);
  }
  return { records };
}
