import { isDeepStrictEqual } from "node:util";
import type { Insertable } from "kysely";
import type { Fields, Finding, Signals } from "../core/records.ts";
import { RECORD_TYPES } from "../record-types/registry.ts";
import { IS_GATHERED, isConfirmed } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Row, Schema } from "../store/schema.ts";
import { statement } from "../store/statement.ts";
import { FROM_FEED } from "../store/tables/records.ts";
import { withHistory } from "./identity/history.ts";
import { type SignColumns, signColumns } from "./identity/signs.ts";
import { toRecordJson } from "./live-records.ts";
import { type KeyColumns, keyColumns, TO_REGROUP } from "./matching/keys.ts";
import { withCentre } from "./places/places.ts";

/** The page that findings came from. */
export interface SourcePage {
  urlId: number;
  site: string;
  host: string;
  signals: Signals;
  /** When what it says expires, unless it is confirmed again. */
  expiresAt: number;
  /** When the page was last seen, if it is a working copy that has been read. */
  seenAt?: number;
}

/** Where a record comes from. A fact that its owner confirmed has no page and no expiry. */
export type Provenance = Omit<SourcePage, "urlId" | "expiresAt"> & {
  urlId: number | null;
  expiresAt: number | null;
  /** Set for a feed's row, which has no page either. */
  feedBranch?: string;
  feedColumns?: FeedColumns;
};

type FeedColumns = Pick<Row<"records">, "private_address" | "feed_stamp" | "after_sale">;

/** For a record that is no longer as its feed's row gave it. */
export const NOT_AS_FED = { feed_stamp: null, after_sale: null };

const NO_SIGNS: SignColumns = { signs: null, by_id: null, by_name: null };

export type RecordChange = "added" | "updated" | "unchanged";

type Extras = KeyColumns & SignColumns & FeedColumns;
type RecordValues = Omit<Row<"records">, "id" | keyof Extras> & Partial<Extras>;

const findRecord = statement((db, { site, type, key }: Pick<RecordValues, "site" | "type" | "key">) =>
  db.selectFrom("records").selectAll().where("site", "=", site).where("type", "=", type).where("key", "=", key)
);
const insertRecord = statement((db, row: RecordValues) => db.insertInto("records").values(row).returning("id"));
const updateRecord = statement((
  db,
  { id, site: _site, type: _type, key: _key, ...row }: RecordValues & { id: number },
) => db.updateTable("records").set(row).where("id", "=", id));
const insertChange = statement((db, row: Insertable<Schema["changes"]>) => db.insertInto("changes").values(row));
const upsertSource = statement((db, row: Omit<Row<"record_sources">, "missing_at">) =>
  db.insertInto("record_sources").values(row).onConflict((source) =>
    source.columns(["url_id", "record_id"]).doUpdateSet({ confirmed_at: row.confirmed_at, missing_at: null })
  )
);

/** Adds, updates or confirms one record. */
export async function saveRecord(
  tx: Tx,
  found: Omit<Finding, "confidence">,
  from: Provenance,
): Promise<{ id: number; change: RecordChange }> {
  const { type, key } = found;
  const [old] = await findRecord(tx, { site: from.site, type, key });
  const seenAt = from.seenAt ?? tx.now;
  const addSource = async (id: number): Promise<unknown> =>
    from.urlId !== null &&
    await upsertSource(tx, { url_id: from.urlId, record_id: id, site: from.site, confirmed_at: seenAt });
  const hasNewerPage = from.seenAt !== undefined && old?.last_seen > seenAt;
  const hasFeed = from.urlId !== null && old?.feed_branch !== null && old?.expires_at! > tx.now;
  if (old?.state === "live" && (hasNewerPage || hasFeed)) {
    // A feed has the last word, or another page has shown the item since this copy was taken.
    await addSource(old.id);
    return { id: old.id, change: "unchanged" };
  }
  const history = RECORD_TYPES.get(type)?.history;
  const { finding: dated, firstSeen } = history ? await withHistory(tx, history, found, old, from) : { finding: found };
  const finding = await withCentre(tx, from.site, dated, old?.data);
  const row: RecordValues = {
    type,
    site: from.site,
    key,
    host: from.host,
    url: finding.url,
    state: "live",
    first_seen: old?.first_seen ?? firstSeen ?? seenAt,
    last_seen: seenAt,
    expires_at: from.expiresAt,
    data: JSON.stringify(finding.data),
    evidence: JSON.stringify(finding.evidence),
    signals: JSON.stringify(from.signals),
    feed_branch: from.feedBranch ?? null,
    ...from.feedColumns,
  };
  const change = old?.state !== "live" ? "added" : differs(old, row) ? "updated" : "unchanged";
  // The same item on a second page is no news, so it keeps the address that it was announced under.
  if (change === "unchanged" && row.feed_branch === null && await isSourceOf(tx, old, finding.url)) {
    Object.assign(row, { url: old.url, host: old.host });
  }
  if (typeof old?.feed_branch === "string" && !from.feedColumns) Object.assign(row, NOT_AS_FED);
  // Left out otherwise, so that confirming a record rewrites none of their indexes.
  if (change !== "unchanged") Object.assign(row, keyColumns(row, finding.data));
  // A feed's ids leave no twins to find, and an index of digests costs a page's write for every row.
  const signs = from.feedColumns && !history ? NO_SIGNS : signColumns(from.site, finding);
  if (change !== "unchanged" || signs.signs !== old.signs || old.feed_branch !== null) Object.assign(row, signs);
  const id = old ? old.id : (await insertRecord(tx, row))[0].id;
  if (old) await updateRecord(tx, { id, ...row });
  const announced = change === "unchanged" && row.url !== old.url ? "updated" : change;
  if (announced !== "unchanged") await logChange(tx, announced, row, from.urlId, old?.data);
  await addSource(id);
  return { id, change: announced };
}

function differs(old: RecordValues, fresh: RecordValues): boolean {
  return old.data !== fresh.data || old.signals !== fresh.signals;
}

/** Whether the record's own address still shows it, when a page at `url` has just shown it too. */
async function isSourceOf(tx: Tx, record: Row<"records">, url: string): Promise<boolean> {
  if (record.url === url) return true;
  const source = await tx.db.selectFrom("record_sources").innerJoin("urls", "urls.id", "record_sources.url_id")
    .select("url_id").where("record_id", "=", record.id).where("urls.url", "=", record.url)
    .where("missing_at", "is", null).executeTakeFirst();
  return source !== undefined;
}

/** Has a record link to another of the pages that show it. */
export async function moveRecord(tx: Tx, id: number, page: { id: number; url: string }): Promise<void> {
  const moved = await tx.db.updateTable("records").set({
    url: page.url,
    host: new URL(page.url).hostname,
    ...NOT_AS_FED,
  })
    .where("id", "=", id).where("url", "!=", page.url).returningAll().executeTakeFirst();
  if (moved?.state === "live") await logChange(tx, "updated", moved, page.id);
}

/** Changes what a stored record says, unless it has been saved again since it was read. `before` is as for `logChange`. */
export async function editRecord(
  tx: Tx,
  old: Row<"records">,
  { data, evidence }: Pick<Finding, "data" | "evidence">,
  before?: string,
): Promise<void> {
  const edited = await tx.db.updateTable("records")
    .set({ data: JSON.stringify(data), evidence: JSON.stringify(evidence), ...keyColumns(old, data), ...NOT_AS_FED })
    .where("id", "=", old.id).where("data", "=", old.data).returningAll().executeTakeFirst();
  if (edited?.state !== "live") return;
  const page = await tx.db.selectFrom("record_sources").select("url_id").where("record_id", "=", old.id)
    .executeTakeFirst();
  await logChange(tx, "updated", edited, isConfirmed(old) ? null : page?.url_id ?? FROM_FEED, before);
}

/** The search indexes follow a change only later, so what is erased from a record is taken out of them at once. */
export async function unindex({ db }: Tx, id: number): Promise<void> {
  for (const index of ["search_records", "search_values"] as const) {
    await db.deleteFrom(index).where("source_id", "=", id).execute();
  }
}

/** `before` is the data that an update replaces. Left out, nothing of it is told, as after a correction. */
export async function logChange(
  tx: Tx,
  change: "added" | "updated",
  row: RecordValues,
  urlId: number | null,
  before: string = row.data,
): Promise<void> {
  const { type, site, key, host } = row;
  await insertChange(tx, {
    at: tx.now,
    change,
    type,
    site,
    key,
    host,
    url_id: row.feed_branch === null ? urlId : FROM_FEED,
    record: toRecordJson(row),
    previous: change === "updated" ? JSON.stringify(earlierValues(JSON.parse(before), JSON.parse(row.data))) : null,
    by_name: RECORD_TYPES.get(type)?.history && row.by_name || null,
  });
}

function earlierValues(old: Fields, fresh: Fields): Fields {
  const changed = Object.keys({ ...old, ...fresh }).filter((field) => !isDeepStrictEqual(old[field], fresh[field]));
  return Object.fromEntries(changed.map((field) => [field, old[field] ?? null]));
}

type Confirmed = { page: number; last_seen: number; expires_at: number };

const confirmSuggestions = statement((db, { page, ...fresh }: Confirmed & { signals: string }) =>
  db.updateTable("suggestions").set(fresh).where("url_id", "=", page)
);
const confirmSources = statement((db, { page, now }: { page: number; now: number }) =>
  db.updateTable("record_sources").set({ confirmed_at: now }).where("url_id", "=", page).where("missing_at", "is", null)
);
const confirmRecords = statement((db, { page, ...fresh }: Confirmed) =>
  db.updateTable("records").set(fresh).where(IS_GATHERED).where("feed_branch", "is", null).where(
    "id",
    "in",
    db.selectFrom("record_sources").select("record_id").where("url_id", "=", page).where("missing_at", "is", null),
  ).returning(["id", "state", "signals"])
);

/** The page has not changed, so all that it said still holds, also what had expired meanwhile. */
export async function confirmPage(tx: Tx, { urlId: page, expiresAt, ...source }: SourcePage): Promise<void> {
  const [fresh, signals] = [{ page, last_seen: tx.now, expires_at: expiresAt }, JSON.stringify(source.signals)];
  await confirmSuggestions(tx, { ...fresh, signals });
  await confirmSources(tx, { page, now: tx.now });
  const records = await confirmRecords(tx, fresh);
  if (records.some((record) => record.signals !== signals)) await updateSignals(tx, page, source.signals);
  const expired = records.filter(({ state }) => state === "expired").map(({ id }) => id);
  if (expired.length === 0) return;
  const revived = await tx.db.updateTable("records").set({ state: "live", ...TO_REGROUP }).where("id", "in", expired)
    .returningAll()
    .execute();
  for (const record of revived) await logChange(tx, "added", record, page);
}

/** Gives a page's records and suggestions the signals that a new robots.txt sets for it. */
export async function updateSignals(tx: Tx, urlId: number, signals: Signals): Promise<void> {
  const json = JSON.stringify(signals);
  await tx.db.updateTable("suggestions").set({ signals: json }).where("url_id", "=", urlId).execute();
  const changed = await tx.db.updateTable("records").set({ signals: json }).where("signals", "!=", json)
    .where("id", "in", tx.db.selectFrom("record_sources").select("record_id").where("url_id", "=", urlId))
    .returningAll().execute();
  for (const record of changed) if (record.state === "live") await logChange(tx, "updated", record, urlId);
}
