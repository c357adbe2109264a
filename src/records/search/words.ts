// Searches read the index as it stands: call `updateSearchIndex` first.
import { type Expression, sql, type SqlBool } from "kysely";
import type { CrawlRecord } from "../../core/records.ts";
import { siteOf } from "../../core/site.ts";
import { CHANGE_IS_SHOWN } from "../holds/hidden.ts";
import { isLive, type RecordQuery, toRecord } from "../live-records.ts";
import { IS_LAST_VERSION } from "./indexes.ts";
import { hostIn, indexedForm, readingsOf, termsOf } from "./terms.ts";
import { containing } from "../../store/conditions.ts";
import type { Db } from "../../store/schema.ts";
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

/** Live records, newest first. */
export async function searchRecords(store: Store, search: RecordSearch): Promise<Found> {
  const live = store.db.selectFrom("records").selectAll().where(isLive(await store.now()))
    .where(wanted(store.db, "search_records", search)).orderBy("id", "desc").limit(search.limit + 1);
  return await firstMatches(search, async (before) => {
    return (await live.where("id", "<", before).execute()).map((row) => ({ id: row.id, ...toRecord(row) }));
  });
}

/** The last versions of records that have been withdrawn but not erased, newest first. */
export async function searchWithdrawn(store: Store, search: RecordSearch): Promise<Found> {
  const { db } = store;
  const gone = db.selectFrom("changes").select(["id", "record"]).where(wanted(db, "search_changes", search))
    .$if(!search.text, (rows) => rows.where("id", "in", db.selectFrom("search_changes").select("source_id")))
    .where(isWithdrawnVersion(db, await store.now())).orderBy("id", "desc").limit(search.limit + 1);
  return await firstMatches(search, async (before) => {
    return (await gone.where("id", "<", before).execute()).map(({ id, record }) => ({ id, ...JSON.parse(record!) }));
  });
}

/** The condition that a row of `changes` is all that can still be shown of a withdrawn record. */
export function isWithdrawnVersion(db: Db, now: number): Expression<SqlBool> {
  const live = db.selectFrom("records").select("records.id").where(isLive(now))
    .where(sql<boolean>`records.site = changes.site and records.type = changes.type and records.key = changes.key`);
  return sql`(${IS_LAST_VERSION} and ${CHANGE_IS_SHOWN} and not exists ${live})`;
}

function wanted(
  db: Db,
  index: "search_records" | "search_changes",
  { text, type, site, siteText }: RecordSearch,
): Expression<SqlBool> {
  const beginning = (word: string): Expression<SqlBool> =>
    sql`select source_id from ${sql.table(index)} where term >= ${word} and term < ${`${word}\u{10FFFF}`}`;
  const readings = readingsOf(text ?? "").map((words) =>
    sql`select source_id from (${sql.join(words.map(indexedForm).map(beginning), sql` intersect `)}) as reading`
  );
  const host = text && hostIn(text);
  // With words, the concatenation keeps the planner off the site's index and on theirs.
  const siteColumn = text ? sql`site || ''` : sql`site`;
  return sql.join([
    !text ? sql`true` : readings.length > 0 ? sql`id in (${sql.join(readings, sql` union all `)})` : sql`false`,
    ...type ? [sql`type || '' = ${type}`] : [],
    ...[site, host && siteOf(host)].filter(Boolean).map((site) => sql`${siteColumn} = ${site}`),
    ...siteText
      ? [sql`${siteColumn} in ${db.selectFrom("sites").select("site").where(containing("site", siteText))}`]
      : [],
  ], sql` and `) as Expression<SqlBool>;
}

/** The index holds only the starts of long terms, and may lag, so each record has the last word. */
async function firstMatches(
  { text, limit, before = Number.MAX_SAFE_INTEGER }: RecordSearch,
  candidates: (before: number) => Promise<Match[]>,
): Promise<Found> {
  const readings = readingsOf(text ?? "");
  const records: Match[] = [];
  for await (const record of paged<Match>((last) => candidates(last?.id ?? before))) {
    const terms = text ? termsOf(record) : [];
    if (text && !readings.some((words) => words.every((word) => terms.some((term) => term.startsWith(word))))) continue;
    if (records.length === limit) return { records, next: records.at(-1)!.id };
    records.push(record);
  }
  return { records };
}
