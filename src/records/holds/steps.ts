// The steps of a hold:  hiding → hidden → erased, or  hiding → restoring  once its cause has gone. Each does a bounded
// amount, and the rows alone say what is left, so any process can take the next one.
import { type Expression, sql, type SqlBool } from "kysely";
import { CHANGE_IS_GATHERED, HAS_FINDINGS, IS_GATHERED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Rest } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { wakeSites } from "../../store/sites.ts";
import { chunks } from "../../store/statement.ts";
import { WHOLE_HOST } from "../../store/tables/records.ts";
import { remergeFactSheets } from "../fact-sheets.ts";
import { logChange } from "../save-record.ts";
import { NO_PROBLEMS, NO_VALIDATORS, NOTHING_KEPT, pagesOf, updatePages } from "../source-pages.ts";
import { dropSources, logWithdrawals, withdrawPages, withdrawRecords } from "../withdrawals.ts";
import { TO_REGROUP } from "../matching/keys.ts";
import { deleteSome, deleteSomeGathered, originsOf } from "./gathered.ts";
import { HAS_OPEN_SOURCE, pageIsHeld, RECORD_IS_SHOWN } from "./hidden.ts";

/** A host's hold, or with `pages` several of its pages' holds that are at the same point. */
type Batch = Row<"holds"> & { pages?: number[] };

/** A step takes so many batches, unless one of them stops at another of these bounds. */
const AT_ONCE = { batches: 6, records: 200, pages: 200, changes: 2000, copies: 100 };

/** One step for a site, whose lock the caller holds. What readers wait for goes before deleting. */
export async function advanceSite(tx: Tx, site: string): Promise<Rest<null>> {
  const holds = tx.db.selectFrom("holds").selectAll().where("site", "=", site).orderBy("erase_at");
  const atStage = (stage: Batch["stage"]): Promise<Batch[]> =>
    holds.where("stage", "=", stage).limit(AT_ONCE.pages).execute();
  for (let batches = 0; batches < AT_ONCE.batches; batches++) {
    let rows = await atStage("hiding");
    if (rows.length === 0) rows = await atStage("restoring");
    if (rows.length === 0) rows = await atStage("hidden");
    if (rows.length === 0) return false;
    const { stage, erase_at: eraseAt } = rows[0];
    if (stage === "hidden" && eraseAt! > tx.now) return { dueAt: eraseAt! };

    const batch = batchOf(stage === "hidden" ? rows.filter((row) => row.erase_at! <= tx.now) : rows);
    const isFull = await { hiding: hideSome, restoring: restoreSome, hidden: eraseSome }[stage](tx, batch);
    // Erasing goes to the back of the line, behind other sites' steps.
    if (isFull || rows.length === AT_ONCE.pages) return { dueAt: stage === "hidden" ? tx.now : 0 };
  }
  return { dueAt: 0 };
}

function batchOf(rows: Batch[]): Batch {
  const [first] = rows;
  const alike = rows.filter(({ host, cause }) => host === first.host && cause === first.cause);
  return alike.find((row) => row.url_id === WHOLE_HOST) ?? { ...first, pages: alike.map((row) => row.url_id) };
}

function rowsOf({ host, cause, pages = [WHOLE_HOST] }: Batch): Expression<SqlBool> {
  return sql`url_id in (${sql.join(pages)}) and host = ${host} and cause = ${cause}`;
}

/** Confirmed facts stay. */
async function someRecords({ db }: Tx, batch: Batch, state?: Row<"records">["state"]): Promise<number[]> {
  const { host, pages, stage, record_id: after } = batch;
  const all = db.selectFrom("records").select("id").where(IS_GATHERED);
  const some = pages
    ? all.where("id", "in", db.selectFrom("record_sources").select("record_id").where("url_id", "in", pages))
      .where(sql`state || ''`, "=", state)
    : all.where("host", "=", host).$if(!!state, (query) => query.where("state", "=", state!))
      .$if(stage === "restoring", (query) => query.where("id", ">", after).orderBy("id")).limit(AT_ONCE.records);
  return (await some.execute()).map((record) => record.id);
}

/** Tells the change feed, and deletes working copies. Like the two below, it says whether it stopped at its bound. */
async function hideSome(tx: Tx, batch: Batch): Promise<boolean> {
  const { site, host, cause, pages } = batch;
  if (pages) await leaveSharedRecords(tx, batch, pages);
  const ids = await someRecords(tx, batch, "live");
  for (const some of chunks(ids)) {
    const hidden = await tx.db.updateTable("records").set({ state: "expired", ...TO_REGROUP }).where("id", "in", some)
      .returning(["type", "site", "key", "host"]).execute();
    await logWithdrawals(tx, hidden, cause);
  }
  if (pages) {
    await tx.db.deleteFrom("copies").where("url_id", "in", pages).execute();
    await remergeFactSheets(tx, site, { erasing: true });
  } else if (
    ids.length === AT_ONCE.records ||
    await deleteSome(tx, { table: "copies", owner: "host", value: host, rowsAtOnce: AT_ONCE.copies })
  ) return true;
  await tx.db.updateTable("holds").set({ stage: sql`case when erase_at is null then 'restoring' else 'hidden' end` })
    .where(rowsOf(batch)).execute();
  return false;
}

/** An item that another page or a feed also shows stays on show, and no longer rests on these pages. */
async function leaveSharedRecords(tx: Tx, { cause }: Batch, pages: number[]): Promise<void> {
  const isShared = sql<SqlBool>`url_id in (${sql.join(pages)})
    and exists (select 1 from records where id = record_sources.record_id and ${HAS_OPEN_SOURCE})`;
  const left = new Set(await dropSources(tx, isShared, cause));
  if (left.size > 0) await updatePages(tx.db, NO_VALIDATORS).where("id", "in", [...left]).execute();
}

/** A record that has outlived its expiry returns when its page confirms it, and is kept as long again for that. */
async function restoreSome(tx: Tx, batch: Batch): Promise<boolean> {
  const ids = await someRecords(tx, batch, "expired");
  for (const some of chunks(ids)) {
    const records = tx.db.updateTable("records").where("id", "in", some);
    await records.set({ expires_at: tx.now }).where(sql`expires_at + 0`, "<", tx.now).execute();
    const live = await records.set({ state: "live", ...TO_REGROUP }).where(sql`expires_at + 0`, ">", tx.now)
      .where(RECORD_IS_SHOWN).returningAll().returning(FIRST_OPEN_PAGE.as("urlId")).execute();
    for (const record of live) await logChange(tx, "added", record, record.urlId);
    await makeDue(tx, batch, await pagesOf(tx, some));
  }
  if (batch.pages) {
    await makeDue(tx, batch, batch.pages);
    await remergeFactSheets(tx, batch.site);
  }
  const isFull = !batch.pages && ids.length === AT_ONCE.records;
  if (isFull) await tx.db.updateTable("holds").set({ record_id: ids.at(-1) }).where(rowsOf(batch)).execute();
  else await tx.db.deleteFrom("holds").where(rowsOf(batch)).execute();
  return isFull;
}

const FIRST_OPEN_PAGE = sql<number>`(
  select coalesce(min(url_id), 0) from record_sources
  where record_id = records.id and not ${pageIsHeld("record_sources.url_id")}
)`;

/** For a host, every step starts from the top, so what a crawl adds meanwhile is never left half erased. */
async function eraseSome(tx: Tx, batch: Batch): Promise<boolean> {
  if (batch.pages) return await erasePages(tx, batch, batch.pages);
  // A confirmed fact's changes come from no page.
  if (await deleteSome(tx, { table: "changes", owner: "host", value: batch.host }, CHANGE_IS_GATHERED)) return true;
  for (const originId of await originsOf(tx, batch)) {
    const pages = tx.db.selectFrom("urls").select("id").where("origin_id", "=", originId).limit(AT_ONCE.records);
    const sources = await pages.where(HAS_FINDINGS).orderBy("id").execute();
    const checked = await pages.where("problems", "is not", null).execute();
    const ids = [...new Set([...sources, ...checked].map((page) => page.id))].slice(0, AT_ONCE.records);
    await clearPages(tx, batch, ids);
    // A record of another of the site's hosts must not come to rest on them.
    await tx.db.deleteFrom("record_sources").where("url_id", "in", [0, ...ids]).execute();
    // If the register lets us back in, there is nothing to show until these have been read again.
    if (["opt-out", "consent-withdrawn", "removed"].includes(batch.cause)) await makeDue(tx, batch, ids);
    if (ids.length === AT_ONCE.records) return true;
  }
  if (await deleteSomeGathered(tx, batch)) return true;
  const ids = await someRecords(tx, batch);
  await withdrawRecords(tx, ids, batch.cause);
  if (ids.length === AT_ONCE.records) return true;
  await tx.db.deleteFrom("holds").where(rowsOf(batch)).execute();
  return false;
}

async function erasePages(tx: Tx, batch: Batch, given: number[]): Promise<boolean> {
  const sizes = await tx.db.selectFrom("urls").select("id").where("id", "in", given)
    .select(sql<number>`(select count(*) from changes where changes.url_id = urls.id)`.as("changes")).execute();
  let total = 0;
  const later = new Set(
    sizes.filter(({ changes }) => (total += changes) - changes >= AT_ONCE.changes).map(({ id }) => id),
  );
  const pages = given.filter((id) => !later.has(id));
  await withdrawPages(tx, batch.site, pages, batch.cause);
  await clearPages(tx, batch, pages);
  await tx.db.deleteFrom("holds").where(rowsOf({ ...batch, pages })).execute();
  await remergeFactSheets(tx, batch.site, { erasing: true });
  return later.size > 0;
}

/** A page that is marked as disallowed is queued again when robots.txt allows it. */
async function clearPages({ db }: Tx, { cause }: Batch, urlIds: number[]): Promise<void> {
  if (urlIds.length === 0) return;
  await updatePages(db, { ...NOTHING_KEPT, ...NO_PROBLEMS, ...cause === "disallowed" && { reason: cause } })
    .where("id", "in", urlIds).execute();
}

async function makeDue(tx: Tx, { site }: Batch, urlIds: number[]): Promise<void> {
  for (const some of chunks(urlIds)) {
    await updatePages(tx.db, { due_at: tx.now }).where("id", "in", some).where(WAITING).where("due_at", ">", tx.now)
      .where(({ not }) => not(pageIsHeld("urls.id"))).execute();
  }
  await wakeSites(tx, [site]);
}
