// Invariant: a live record never leaves without a withdrawal in the change feed.
import { sql } from "kysely";
import { isFactSheet } from "../record-types/registry.ts";
import { IS_GATHERED, isConfirmed } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Row } from "../store/schema.ts";
import { chunks, statement } from "../store/statement.ts";
import type { WithdrawalReason } from "../store/tables/records.ts";
import { deleteGatheredFrom } from "./holds/gathered.ts";
import { pageIsHeld } from "./holds/hidden.ts";
import { TO_REGROUP } from "./matching/keys.ts";
import { logChange } from "./save-record.ts";
import { forgetPages, NO_VALIDATORS, updatePages } from "./source-pages.ts";

type RecordName = Pick<Row<"records">, "type" | "site" | "key" | "host">;

/** Reasons that are someone's wish. The data then leaves the change feed too, so that an old cursor cannot replay it. */
const ERASING: readonly WithdrawalReason[] = [
  "noindex",
  "disallowed",
  "blocked",
  "opt-out",
  "consent-withdrawn",
  "takedown",
];

/** An update must not repeat what has been erased from before it. */
export const NO_PREVIOUS = { previous: "{}" };

const eraseVersions = statement((db, { site, type, key }: Omit<RecordName, "host">) =>
  db.deleteFrom("changes").where("site", "=", site).where("type", "=", type).where("key", "=", key)
    .where("change", "!=", "withdrawn")
);

export async function logWithdrawals(tx: Tx, records: readonly RecordName[], reason: WithdrawalReason): Promise<void> {
  for (const some of chunks(records)) {
    await tx.db.insertInto("changes")
      .values(
        some.map(({ type, site, key, host }) => ({ at: tx.now, change: "withdrawn", type, site, key, host, reason })),
      )
      .execute();
  }
}

export async function withdrawRecords(tx: Tx, ids: readonly number[], reason: WithdrawalReason): Promise<void> {
  for (const some of chunks(ids)) {
    const sources = await tx.db.deleteFrom("record_sources").where("record_id", "in", some).returning("url_id")
      .execute();
    await forgetPages(tx, sources.map((source) => source.url_id));
    const members = tx.db.selectFrom("group_members");
    const groups = members.select("first_id").where("record_id", "in", some);
    await tx.db.updateTable("records").set(TO_REGROUP)
      .where("id", "in", members.select("record_id").where("first_id", "in", groups)).execute();
    const records = await tx.db.deleteFrom("records").where("id", "in", some)
      .returning(["type", "site", "key", "host", "state"]).execute();
    for (const { site, type, key } of ERASING.includes(reason) ? records : []) {
      await eraseVersions(tx, { site, type, key });
    }
    await logWithdrawals(tx, records.filter((record) => record.state === "live"), reason);
  }
}

/** Takes a page off these records' sources. An item is gone only when its last source page is. */
export async function dropSources(
  tx: Tx,
  urlId: number,
  recordIds: readonly number[],
  reason: WithdrawalReason,
): Promise<void> {
  for (const some of chunks(recordIds)) {
    await tx.db.deleteFrom("record_sources").where("url_id", "=", urlId).where("record_id", "in", some).execute();
    const records = await tx.db.selectFrom("records").selectAll().where("id", "in", some)
      .where(IS_GATHERED).where("feed_branch", "is", null).execute();
    const gone: number[] = [];
    for (const record of records) if (!await moveToOtherSource(tx, record, urlId, reason)) gone.push(record.id);
    await withdrawRecords(tx, gone, reason);
  }
}

/** Says whether another page still shows the item. If so, the record no longer links to the page that was dropped. */
async function moveToOtherSource(
  tx: Tx,
  record: Row<"records">,
  droppedId: number,
  reason: WithdrawalReason,
): Promise<boolean> {
  const other = await tx.db.selectFrom("record_sources").innerJoin("urls", "urls.id", "url_id")
    .select(["url_id", "url"]).where("record_id", "=", record.id)
    .$if(record.state === "live", (pages) => pages.where(({ not }) => not(pageIsHeld("urls.id"))))
    .orderBy("confirmed_at", "desc").limit(1).executeTakeFirst();
  if (!other) return false;
  if (reason !== "removed" && !isFactSheet(record.type)) {
    // The record may hold what the dropped page said, and a 304 from the other would confirm that for ever.
    await updatePages(tx.db, { ...NO_VALIDATORS, due_at: tx.now })
      .where("id", "=", other.url_id).where("state", "=", "waiting").execute();
  }
  const dropped = await tx.db.selectFrom("urls").select("url").where("id", "=", droppedId).executeTakeFirstOrThrow();
  const hasMoved = dropped.url === record.url && !isFactSheet(record.type);
  const address = hasMoved ? { url: other.url, host: new URL(other.url).hostname } : undefined;
  if (address) await tx.db.updateTable("records").set(address).where("id", "=", record.id).execute();
  // The versions that came from a page on hold are hidden, so the change feed needs one from the other page.
  if (record.state === "live" && (hasMoved || ERASING.includes(reason))) {
    await logChange(tx, "updated", { ...record, ...address }, other.url_id);
  }
  return true;
}

export async function recordsFrom(tx: Tx, urlId: number): Promise<number[]> {
  const sources = await tx.db.selectFrom("record_sources").select("record_id").where("url_id", "=", urlId).execute();
  return sources.map((source) => source.record_id);
}

/** Withdraws all that rests on these pages of one site. Give it a few hundred at most. */
export async function withdrawPages(
  tx: Tx,
  site: string,
  urlIds: readonly number[],
  reason: WithdrawalReason,
): Promise<void> {
  for (const some of chunks(urlIds)) {
    const sources = await tx.db.selectFrom("record_sources as here").innerJoin("records", "records.id", "record_id")
      .select(["url_id", "record_id", "expires_at", "feed_branch"])
      .select(sql<number>`(select count(*) from record_sources where record_id = here.record_id)`.as("pages"))
      .where("url_id", "in", some).orderBy("record_id").execute();
    // Most records rest on one page, and can go together.
    const { sole = [], shared = [] } = Object.groupBy(
      sources,
      (source) => source.pages === 1 && !isConfirmed(source) && source.feed_branch === null ? "sole" : "shared",
    );
    const lost = sole.map((source) => source.record_id);
    // First, so that the pages keep their validators: what they say now is known.
    for (const ids of chunks(lost)) await tx.db.deleteFrom("record_sources").where("record_id", "in", ids).execute();
    await withdrawRecords(tx, lost, reason);
    for (const source of shared) await dropSources(tx, source.url_id, [source.record_id], reason);
    await deleteGatheredFrom(tx, some);
    await updatePages(tx.db, { findings: 0, hash: null }).where("id", "in", some).execute();
    if (ERASING.includes(reason)) await erasePageHistory(tx, site, some);
  }
}

/** Erases what these pages said, except the latest version of an item that is still there. */
async function erasePageHistory(tx: Tx, site: string, urlIds: number[]): Promise<void> {
  const items = tx.db.selectFrom("changes").select(["type", "key"]).where("url_id", "in", urlIds);
  await tx.db.updateTable("changes").set(NO_PREVIOUS).where("site", "=", site).where("change", "=", "updated")
    .where(sql`(type, key)`, "in", items).execute();
  const isOfItem = sql`item.site = ${site} and item.type = changes.type and item.key = changes.key`;
  await tx.db.deleteFrom("changes").where("url_id", "in", urlIds).where(sql<boolean>`(
    not exists (select 1 from records as item where ${isOfItem})
    or exists (select 1 from changes as item where ${isOfItem} and item.id > changes.id)
  )`).execute();
}
