// Invariant: saving a record costs the search indexes nothing. They follow afterwards, in bounded steps, and what
// they hold is deleted with the row that it came from.
import { sql } from "kysely";
import type { Fields } from "../../core/records.ts";
import type { Milliseconds } from "../../core/time.ts";
import { type Tx, unlessDiskIsFull } from "../../store/engine.ts";
import { type Job, runJobs } from "../../store/jobs.ts";
import { readMeta, writeMeta } from "../../store/meta.ts";
import type { Db, Row } from "../../store/schema.ts";
import { jsonRows } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { numberChanges } from "../changes.ts";
import { EXPIRY } from "../expiry.ts";
import { indexedForm, termsOf } from "./terms.ts";
import { SEARCHABLE, valuesRow } from "./values.ts";

/** Large steps are quicker in all. In the background they are small, since a request may have to wait for one. */
const ROWS_AT_ONCE = { waitedFor: 500, background: 60 };

/** For a row of `changes`, and one called `later`. */
export const SAME_ITEM = sql`later.site = changes.site and later.type = changes.type and later.key = changes.key`;

type Indexed = Pick<Row<"records">, "id" | "type" | "key" | "url" | "first_seen"> & { data: Fields };
type Item = Pick<Row<"changes">, "site" | "type" | "key">;

interface Index {
  /** Its job's name, and the start of its keys in `meta`. */
  name: "search" | "values";
  /** It is filled afresh when this changes. */
  layout?: string;
  update(tx: Tx, records: Indexed[], withdrawn: Item[]): Promise<void>;
}

export const WORDS: Index = { name: "search", update: updateWords };
export const VALUES: Index = { name: "values", layout: SEARCHABLE.join(), update: updateValues };

export function indexJob(index: Index, rows: number = ROWS_AT_ONCE.background): Job {
  return {
    name: `${index.name}-index`,
    isNeeded: (store) => isBehind(store, index),
    step: (tx) => indexSome(tx, index, rows),
  };
}

/** Brings an index up to date, or as far as it can in `timeoutMs`. Says whether it is. */
export async function updateIndex(store: Store, index: Index, timeoutMs: Milliseconds = Infinity): Promise<boolean> {
  const giveUpAt = store.clock.monotonic() + timeoutMs;
  await runJobs(store, [EXPIRY]).catch(unlessDiskIsFull);
  const mustEnd = (): boolean => store.clock.monotonic() > giveUpAt;
  return await runJobs(store, [indexJob(index, ROWS_AT_ONCE.waitedFor)], { mustEnd }).catch(unlessDiskIsFull) ||
    !await isBehind(store, index);
}

/** The last record that has been indexed as new, and the last change that has been followed. */
async function marksOf(db: Db, { name, layout }: Index): Promise<{ record: number; cursor: number }> {
  const keys = [`${name}-record`, `${name}-cursor`, "pruned-cursor", `${name}-layout`] as const;
  const marks = await Promise.all(keys.map((key) => readMeta(db, key)));
  const [record, cursor, pruned] = marks.map((mark) => Number(mark ?? 0));
  // Changes that were pruned unseen could have been to any record.
  return cursor < pruned || marks[3] !== layout ? { record: 0, cursor: Math.max(cursor, pruned) } : { record, cursor };
}

async function isBehind({ db }: Store, index: Index): Promise<boolean> {
  const { record, cursor } = await marksOf(db, index);
  const changes = db.selectFrom("changes").select("id").limit(1);
  const next = await db.selectNoFrom([
    db.selectFrom("records").select("id").where("id", ">", record).orderBy("id").limit(1).as("record"),
    changes.where("cursor", ">", cursor).orderBy("cursor").as("numbered"),
    changes.where("cursor", "is", null).orderBy("cursor").as("unnumbered"),
  ]).executeTakeFirstOrThrow();
  return Object.values(next).some((id) => id !== null);
}

async function indexSome(tx: Tx, index: Index, rows: number): Promise<boolean> {
  const { db, engine } = tx;
  const marks = await marksOf(db, index);
  if (marks.cursor >= Number(await readMeta(db, "cursor") ?? 0)) await numberChanges(tx, rows);
  const changes = await db.selectFrom("changes").select([
    "cursor",
    "change",
    sql<number | null>`(select id from records as later where ${SAME_ITEM})`.as("recordId"),
    sql<number>`(select max(id + 0) from changes as later where ${SAME_ITEM})`.as("lastId"),
    "id",
    "site",
    "type",
    "key",
  ]).where("cursor", ">", marks.cursor).orderBy("cursor").limit(rows).execute();
  const latest = changes.filter(({ id, lastId }) => id === lastId);

  const fresh = await db.selectFrom("records").select("id").where("id", ">", marks.record).orderBy("id")
    .limit(rows).execute();
  const changed = latest.flatMap(({ recordId }) => recordId !== null && recordId <= marks.record ? [recordId] : []);
  const records = await db.selectFrom("records").select(["id", "type", "key", "url", "first_seen", "data"])
    .where("id", "in", [0, ...changed, ...fresh.map(({ id }) => id)])
    .$if(engine.name === "postgres", (query) => query.forKeyShare()).execute();
  const withdrawn = latest.filter(({ change }) => change === "withdrawn");
  await index.update(tx, records.map((row) => ({ ...row, data: JSON.parse(row.data) })), withdrawn);
  await writeMeta(db, `${index.name}-record`, String(fresh.at(-1)?.id ?? marks.record));
  await writeMeta(db, `${index.name}-cursor`, String(changes.at(-1)?.cursor ?? marks.cursor));
  if (index.layout) await writeMeta(db, `${index.name}-layout`, index.layout);
  return fresh.length === rows || changes.length === rows;
}

async function updateValues({ db, engine }: Tx, records: Indexed[]): Promise<void> {
  if (records.length === 0) return;
  await db.deleteFrom("search_values").where("source_id", "in", records.map(({ id }) => id)).execute();
  const rows = records.map(valuesRow);
  const json = JSON.stringify(rows);
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const given = engine.name === "postgres"
    ? sql`${sql.raw(columns.join())} from json_populate_recordset(null::search_values, ${json})`
    : sql`${sql.raw(columns.map((column) => `value ->> '${column}'`).join())} from json_each(${json})`;
  await sql`insert into search_values (${sql.raw(columns.join())}) select ${given}`.execute(db);
}

async function updateWords(tx: Tx, records: Indexed[], withdrawn: Item[]): Promise<void> {
  await replaceTerms(tx, "search_records", records.map((record) => [record.id, termsOf(record)]));
  const versions: [number, string[]][] = [];
  for (const { site, type, key } of withdrawn) {
    const last = await tx.db.selectFrom("changes").select(["id", "record"])
      .where((where) => where.and({ site, type, key })).where("record", "is not", null).orderBy("id", "desc").limit(1)
      .$if(tx.engine.name === "postgres", (row) => row.forKeyShare()).executeTakeFirst();
    if (last) versions.push([last.id, termsOf(JSON.parse(last.record!))]);
  }
  await replaceTerms(tx, "search_changes", versions);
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
