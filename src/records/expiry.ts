import type { Tx } from "../store/engine.ts";
import type { Job } from "../store/jobs.ts";
import { lockSites } from "../store/sites.ts";
import { statement } from "../store/statement.ts";
import { rereadPagesOf } from "./feeds/fed-records.ts";
import { endSales } from "./feeds/sales.ts";
import { TO_REGROUP } from "./matching/keys.ts";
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
