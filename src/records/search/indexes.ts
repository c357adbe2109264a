// Invariant: saving a record costs the search index nothing. The index follows afterwards, in bounded steps, and its
// terms are deleted with the row that they came from.
import { type Expression, sql, type SqlBool } from "kysely";
import type { Milliseconds } from "../../core/time.ts";
import { type Tx, unlessDiskIsFull } from "../../store/engine.ts";
import { type Job, runJobs } from "../../store/jobs.ts";
import { readMeta, writeMeta } from "../../store/meta.ts";
import type { Db } from "../../store/schema.ts";
import { jsonRows } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { numberChanges } from "../changes.ts";
import { EXPIRY } from "../expiry.ts";
import { indexedForm, termsOf } from "./terms.ts";

/** Large steps are quicker in all. In the background they are small, since a request may have to wait for one. */
const ROWS_AT_ONCE = { waitedFor: 500, background: 60 };

const SAME_ITEM = sql`later.site = changes.site and later.type = changes.type and later.key = changes.key`;

/** The condition that a row of `changes` holds the last version of its item. */
export const IS_LAST_VERSION: Expression<SqlBool> = sql`changes.record is not null and not exists (
  select 1 from changes as later where ${SAME_ITEM} and later.id > changes.id and later.change != 'withdrawn')`;

export function searchIndex(rows: number = ROWS_AT_ONCE.background): Job {
  return { name: "search-index", isNeeded: ({ db }) => isBehind(db), step: (tx) => indexSome(tx, rows) };
}

/** Brings the index up to date, or as far as it can in `timeoutMs`. Says whether it is. */
export async function updateSearchIndex(store: Store, timeoutMs: Milliseconds = Infinity): Promise<boolean> {
  const giveUpAt = store.clock.monotonic() + timeoutMs;
  await runJobs(store, [EXPIRY]).catch(unlessDiskIsFull);
  const mustEnd = (): boolean => store.clock.monotonic() > giveUpAt;
  return await runJobs(store, [searchIndex(ROWS_AT_ONCE.waitedFor)], { mustEnd }).catch(unlessDiskIsFull) ||
    !await isBehind(store.db);
}

/** The last record that has been indexed as new, and the last change that has been followed. */
async function marksOf(db: Db): Promise<{ record: number; cursor: number }> {
  const keys = ["search-record", "search-cursor", "pruned-cursor"] as const;
  const [record, cursor, pruned] = (await Promise.all(keys.map((key) => readMeta(db, key)))).map((mark) =>
    Number(mark ?? 0)
  );
  // Changes that were pruned unseen could have been to any record.
  return cursor < pruned ? { record: 0, cursor: pruned } : { record, cursor };
}

async function isBehind(db: Db): Promise<boolean> {
  const { record, cursor } = await marksOf(db);
  const changes = db.selectFrom("changes").select("id").limit(1);
  const next = await db.selectNoFrom([
    db.selectFrom("records").select("id").where("id", ">", record).orderBy("id").limit(1).as("record"),
    changes.where("cursor", ">", cursor).orderBy("cursor").as("numbered"),
    changes.where("cursor", "is", null).as("unnumbered"),
  ]).executeTakeFirstOrThrow();
  return Object.values(next).some((id) => id !== null);
}

async function indexSome(tx: Tx, rows: number): Promise<boolean> {
  const { db, engine } = tx;
  const marks = await marksOf(db);
  if (marks.cursor >= Number(await readMeta(db, "cursor") ?? 0)) await numberChanges(tx, rows);
  const changes = await db.selectFrom("changes").select([
    "cursor",
    "change",
    sql<number | null>`(select id from records as later where ${SAME_ITEM})`.as("recordId"),
    sql<number>`(select max(id) from changes as later where ${SAME_ITEM})`.as("lastId"),
    "id",
    "site",
    "type",
    "key",
  ]).where("cursor", ">", marks.cursor).orderBy("cursor").limit(rows).execute();
  const latest = changes.filter(({ id, lastId }) => id === lastId);

  const fresh = await db.selectFrom("records").select("id").where("id", ">", marks.record).orderBy("id")
    .limit(rows).execute();
  const changed = latest.flatMap(({ recordId }) => recordId !== null && recordId <= marks.record ? [recordId] : []);
  const isShared = engine.name === "postgres";
  const records = await db.selectFrom("records").select(["id", "type", "key", "url", "data"])
    .where("id", "in", [0, ...changed, ...fresh.map(({ id }) => id)]).$if(isShared, (query) => query.forKeyShare())
    .execute();
  await replaceTerms(
    tx,
    "search_records",
    records.map((row) => [row.id, termsOf({ ...row, data: JSON.parse(row.data) })]),
  );

  const withdrawn: [number, string[]][] = [];
  for (const { site, type, key } of latest.filter(({ change }) => change === "withdrawn")) {
    const last = await db.selectFrom("changes").select(["id", "record"]).where((where) =>
      where.and({ site, type, key })
    )
      .where("record", "is not", null).orderBy("id", "desc").limit(1).$if(isShared, (row) => row.forKeyShare())
      .executeTakeFirst();
    if (last) withdrawn.push([last.id, termsOf(JSON.parse(last.record!))]);
  }
  await replaceTerms(tx, "search_changes", withdrawn);
  await writeMeta(db, "search-record", String(fresh.at(-1)?.id ?? marks.record));
  await writeMeta(db, "search-cursor", String(changes.at(-1)?.cursor ?? marks.cursor));
  return fresh.length === rows || changes.length === rows;
}

async function replaceTerms(
  { db, engine }: Tx,
  table: "search_records" | "search_changes",
  sources: [id: number, terms: string[]][],
): Promise<void> {
  if (sources.length === 0) return;
  await db.deleteFrom(table).where("source_id", "in", sources.map(([id]) => id)).execute();
  // One string to a row, so that a single statement takes them all.
  const rows = sources.flatMap(([id, terms]) =>
    [...new Set(terms.map(indexedForm))].map((term) => String(id).padStart(16, "0") + term)
  );
  await sql`insert into ${sql.table(table)} (source_id, term)
    select cast(substr(given.value, 1, 16) as bigint), substr(given.value, 17)
    from ${jsonRows(JSON.stringify(rows), engine.name)} as given order by 2`.execute(db);
}
