// Invariant: a live record never leaves without a withdrawal in the change feed.
import { type Expression, sql, type SqlBool } from "kysely";
import { isFactSheet } from "../record-types/registry.ts";
import { IS_GATHERED } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Row } from "../store/schema.ts";
import { chunks, statement } from "../store/statement.ts";
import type { WithdrawalReason } from "../store/tables/records.ts";
import { deleteGatheredFrom } from "./holds/gathered.ts";
import { pageIsHeld } from "./holds/hidden.ts";
import { TO_REGROUP } from "./matching/keys.ts";
import { logChange, moveRecord } from "./save-record.ts";
import { forgetPages, readSoon, updatePages } from "./source-pages.ts";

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

/** The page now shows only the records that are `kept`. Says whether it was a source of any other. */
export async function dropOtherRecords(tx: Tx, urlId: number, kept: number[] = []): Promise<boolean> {
  const isLost = sql<SqlBool>`url_id = ${urlId} and record_id not in (${sql.join([0, ...kept])})`;
  return (await dropSources(tx, isLost, "removed")).length > 0;
}

/** For a row of `records`, the page that showed it last. A live record cannot rest on one that is on hold. */
const OTHER_PAGE = sql<number | null>`(select url_id from record_sources as other where record_id = records.id
  and (records.state != 'live' or not ${pageIsHeld("other.url_id")}) order by confirmed_at desc limit 1)`;

/** Deletes the `record_sources` that meet a condition, and gives their pages. An item goes only with its last page. */
export async function dropSources(
  tx: Tx,
  condition: Expression<SqlBool>,
  reason: WithdrawalReason,
): Promise<number[]> {
  const dropped = await tx.db.deleteFrom("record_sources").where(condition).returningAll().execute();
  const byRecord = Map.groupBy(dropped, (source) => source.record_id);
  for (const some of chunks([...byRecord.keys()])) {
    const records = await tx.db.selectFrom("records").select(["id", OTHER_PAGE.as("otherId")]).where("id", "in", some)
      .where(IS_GATHERED).where("feed_branch", "is", null).orderBy("id").execute();
    await withdrawRecords(tx, records.filter(({ otherId }) => otherId === null).map(({ id }) => id), reason);
    for (const { id, otherId } of records) {
      if (otherId !== null) await moveToPage(tx, id, otherId, byRecord.get(id)!.map(({ url_id }) => url_id), reason);
    }
  }
  return dropped.map((source) => source.url_id);
}

/** Another page still shows the item, so the record no longer links to those that were dropped. */
async function moveToPage(
  tx: Tx,
  id: number,
  pageId: number,
  dropped: number[],
  reason: WithdrawalReason,
): Promise<void> {
  const record = await tx.db.selectFrom("records").selectAll().where("id", "=", id).executeTakeFirstOrThrow();
  if (!isFactSheet(record.type)) {
    // The record may hold what a dropped page said, and a 304 from the other would confirm that for ever.
    if (reason !== "removed") await readSoon(tx, [pageId]);
    const pages = await tx.db.selectFrom("urls").select(["id", "url"]).where("id", "in", [pageId, ...dropped])
      .execute();
    const page = pages.find((page) => page.id === pageId)!;
    if (pages.some((other) => other !== page && other.url === record.url)) return await moveRecord(tx, id, page);
  }
  // The versions that came from a page on hold are hidden, so the change feed needs one from the other page.
  if (record.state === "live" && ERASING.includes(reason)) await logChange(tx, "updated", record, pageId);
}

/** Withdraws all that rests on these pages of one site. Give it a few hundred at most. */
export async function withdrawPages(
  tx: Tx,
  site: string,
  urlIds: readonly number[],
  reason: WithdrawalReason,
): Promise<void> {
  for (const some of chunks(urlIds)) {
    await dropSources(tx, sql`url_id in (${sql.join(some)})`, reason);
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
