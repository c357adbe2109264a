import assert from "node:assert/strict";
import { siteOf } from "../../src/core/site.ts";
import { DAY } from "../../src/core/time.ts";
import { seedFrontier } from "../../src/frontier/queue/seeding.ts";
import { siteStatuses } from "../../src/operations/sites/site-status.ts";
import { totalsOf } from "../../src/operations/sites/totals.ts";
import { builtInPolicy } from "../../src/policy/load.ts";
import { saveRecord } from "../../src/records/save-record.ts";

/** Queues a page, as a seed would be, and gives a function that saves products as found on it. Nothing is fetched. */
export async function pageOf(bot, url: string) {
  await seedFrontier(bot.store, { ...bot.policy, file: undefined }, [url]);
  const { id } = await bot.store.db.selectFrom("urls").select("id").where("url", "=", url).executeTakeFirstOrThrow();
  const host = new URL(url).hostname;
  const source = (tx) => ({ urlId: id, site: siteOf(host), host, signals: {}, expiresAt: tx.now + 7 * DAY });
  const saveIn = (tx, key: string, price = "1.00") =>
    saveRecord(tx, { type: "product", key, url, data: { sku: key, price }, evidence: {} }, source(tx));
  return { id, source, saveIn, save: (key, price?) => bot.store.write((tx) => saveIn(tx, key, price)) };
}

export const inBrief = (changes) => changes.map(({ change, key, reason }) => `${change} ${key} ${reason ?? ""}`.trim());

export const rowsOf = (store, table) => store.db.selectFrom(table).selectAll().execute();

/** The store's time cannot be moved on PostgreSQL, so the rows are made older instead. */
export function age(store, length: number, columns: Record<string, string[]>) {
  return store.write(async ({ db }) => {
    for (const [table, names] of Object.entries(columns)) {
      await db.updateTable(table).set((row) => Object.fromEntries(names.map((name) => [name, row(name, "-", length)])))
        .execute();
    }
  });
}

/** Holds the counts that are kept for each site against its rows and its export. Gives the number of live records. */
export async function assertCountsAreTrue(store) {
  const records = await Array.fromAsync(store.records());
  const urls = await store.db.selectFrom("urls").innerJoin("origins", "origins.id", "origin_id")
    .select(["site", "state", "kind", "fetched_at", "findings"]).execute();
  const kept = new Map((await rowsOf(store, "sites")).map((row) => [row.site, row]));
  for await (const { site, ...status } of siteStatuses(store)) {
    const own = urls.filter((url) => url.site === site);
    const queued = own.filter(({ state }) => state === "queued");
    assert.deepEqual([status.records, status.queued, kept.get(site).unread_count, kept.get(site).giving_count], [
      records.filter((record) => record.site === site).length,
      queued.length,
      queued.filter(({ kind, fetched_at }) => kind === "page" && fetched_at === null).length,
      own.filter(({ findings }) => findings > 0).length,
    ], site);
  }
  assert.equal((await totalsOf(store, builtInPolicy())).liveRecords, records.length);
  return records.length;
}
