import type { Finding } from "../core/records.ts";
import type { Tx } from "../store/engine.ts";
import type { Job } from "../store/jobs.ts";
import { lockSites } from "../store/sites.ts";
import { statement } from "../store/statement.ts";
import { rereadPagesOf } from "./feeds/fed-records.ts";
import { TO_REGROUP } from "./matching/keys.ts";
import { editRecord } from "./save-record.ts";
import { logWithdrawals } from "./withdrawals.ts";

const AT_ONCE = 500;

/** Writes a withdrawal for each record that has gone unconfirmed for too long. */
export const EXPIRY: Job = {
  name: "expiry",
  isNeeded: async (store) => (await selectDue(store, { now: await store.now(), most: 1 })).length > 0,
  step: expireSome,
};

const selectDue = statement((db, { now, most }: { now: number; most: number }) =>
  db.selectFrom("records").select(["id", "site"]).where("state", "=", "live").where("expires_at", "<=", now).limit(most)
);

async function expireSome(tx: Tx): Promise<boolean> {
  if (await endSales(tx)) return true;
  const due = await selectDue(tx, { now: tx.now, most: AT_ONCE });
  if (due.length === 0) return false;
  await lockSites(tx, due.map((record) => record.site));
  const expired = await tx.db.updateTable("records").set({ state: "expired", ...TO_REGROUP })
    .where("id", "in", due.map((record) => record.id)).where("state", "=", "live").where("expires_at", "<=", tx.now)
    .returning(["id", "type", "site", "key", "host", "feed_branch"]).execute();
  await logWithdrawals(tx, expired, "expired");
  await rereadPagesOf(tx, expired.flatMap(({ id, feed_branch }) => feed_branch === null ? [] : id));
  return due.length === AT_ONCE;
}

/** A feed gives the regular price beside a sale's, so its record goes back to that instead of expiring. */
export interface AfterSale extends Pick<Finding, "data" | "evidence"> {
  expiresAt: number;
}

export const SALE_ENDS: Job = {
  name: "sale-ends",
  isNeeded: async (store) => (await selectEnded(store, { now: await store.now(), most: 1 })).length > 0,
  step: endSales,
};

const selectEnded = statement((db, { now, most }: { now: number; most: number }) =>
  db.selectFrom("records").selectAll().where("after_sale", "is not", null).where("expires_at", "<=", now).limit(most)
);

async function endSales(tx: Tx): Promise<boolean> {
  const ended = await selectEnded(tx, { now: tx.now, most: AT_ONCE });
  await lockSites(tx, ended.map(({ site }) => site));
  for (const record of ended) {
    const regular: AfterSale = JSON.parse(record.after_sale!);
    const isStillDue = await tx.db.updateTable("records").set({ expires_at: regular.expiresAt, after_sale: null })
      .where("id", "=", record.id).where("after_sale", "=", record.after_sale).where("expires_at", "<=", tx.now)
      .returning("id").executeTakeFirst();
    if (isStillDue) await editRecord(tx, record, regular, record.data);
  }
  return ended.length > 0;
}
