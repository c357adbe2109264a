// A feed gives the regular price beside a sale's, so its record goes back to that price when the sale ends.
import type { Finding } from "../../core/records.ts";
import type { Tx } from "../../store/engine.ts";
import type { Job } from "../../store/jobs.ts";
import { lockSites } from "../../store/sites.ts";
import { statement } from "../../store/statement.ts";
import { editRecord } from "../save-record.ts";

const AT_ONCE = 100;

export interface AfterSale extends Pick<Finding, "data" | "evidence"> {
  expiresAt: number;
}

export const SALE_ENDS: Job = {
  name: "sale-ends",
  isNeeded: async (store) => (await selectEnded(store, { now: await store.now(), most: 1 })).length > 0,
  step: endSales,
};

const selectEnded = statement((db, { now, most }: { now: number; most: number }) =>
  db.selectFrom("records").select(["id", "site"]).where("after_sale", "is not", null).where("expires_at", "<=", now)
    .limit(most)
);

/** Says whether it found any. */
export async function endSales(tx: Tx): Promise<boolean> {
  const ended = await selectEnded(tx, { now: tx.now, most: AT_ONCE });
  if (ended.length === 0) return false;
  await lockSites(tx, ended.map(({ site }) => site));
  const records = await tx.db.selectFrom("records").selectAll().where("id", "in", ended.map(({ id }) => id))
    .where("after_sale", "is not", null).where("expires_at", "<=", tx.now).execute();
  for (const record of records) {
    const regular: AfterSale = JSON.parse(record.after_sale!);
    await tx.db.updateTable("records").set({ expires_at: regular.expiresAt }).where("id", "=", record.id).execute();
    await editRecord(tx, record, regular, record.data);
  }
  return true;
}
