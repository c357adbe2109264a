// Invariant: whoever changes a site's records, queue or standing holds the lock on its row, so they take turns.
import { type Expression, sql, type SqlBool } from "kysely";
import { UsageError } from "../model/errors.ts";
import { siteOf } from "../model/site.ts";
import type { Tx } from "./engine.ts";
import type { Bar } from "./schema.ts";
import { chunks } from "./statement.ts";

/** On SQLite the transaction already has the whole file. */
export async function lockSites(tx: Tx, sites: readonly string[]): Promise<void> {
  if (tx.engine.name === "sqlite") return;
  for (const some of chunks([...new Set(sites)].sort())) {
    await tx.db.selectFrom("sites").select("site").where("site", "in", some).orderBy("site").forUpdate().execute();
  }
}

export async function addSites(tx: Tx, sites: readonly string[]): Promise<void> {
  for (const some of chunks([...new Set(sites)])) {
    await tx.db.insertInto("sites").values(some.map((site) => ({ site, state: "up-to-date" })))
      .onConflict((row) => row.doNothing()).execute();
  }
}

/** A leased site keeps its `due_at`, because the holder plans afresh when it lets go. */
function dueNow(tx: Tx): Expression<number> {
  return sql`case when lease_token is not null or due_at <= ${tx.now} then due_at else ${tx.now} end`;
}

/** Has the planner look at these sites again. It never brings a request forward: `next_at` stays. */
export async function wakeSites(tx: Tx, sites: readonly string[]): Promise<void> {
  for (const some of chunks([...new Set(sites)].sort())) {
    await tx.db.updateTable("sites").set({ due_at: dueNow(tx) }).where("site", "in", some).execute();
  }
}

export async function wakeAllSites(tx: Tx): Promise<void> {
  await tx.db.updateTable("sites").set({ due_at: dueNow(tx) }).execute();
}

export async function warnAbout(tx: Tx, site: string, warning: string): Promise<void> {
  await tx.db.updateTable("sites").set({ warning }).where("site", "=", site).execute();
}

/** The operator's own stop, for the site that `host` is on. It can be set before the site's first crawl. */
export async function pauseSite(tx: Tx, host: string): Promise<string> {
  const site = siteOf(host);
  await addSites(tx, [site]);
  await tx.db.updateTable("sites").set({ paused_at: sql`coalesce(paused_at, ${tx.now})`, state: "paused" })
    .where("site", "=", site).execute();
  await wakeSites(tx, [site]);
  return site;
}

/** Lifts a pause, and nothing that the site asked for. Says whether there was one, and when a refusal ends. */
export async function resumeSite(
  tx: Tx,
  host: string,
): Promise<{ site: string; wasPaused: boolean; stoppedUntil?: number }> {
  const site = siteOf(host);
  const row = await tx.db.selectFrom("sites").selectAll().where("site", "=", site).executeTakeFirst();
  if (!row) throw new UsageError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
  const stoppedUntil = row.stopped_until !== null && row.stopped_until > tx.now ? row.stopped_until : undefined;
  const state = row.state !== "paused" ? row.state : stoppedUntil ? "stopped" : "crawling";
  await tx.db.updateTable("sites").set({ paused_at: null, state }).where("site", "=", site).execute();
  await wakeSites(tx, [site]);
  return { site, wasPaused: row.paused_at !== null, stoppedUntil };
}

/** The condition that a `host` column is `host` or one of its subdomains. */
export function isUnder(host: string): Expression<SqlBool> {
  return sql`(host = ${host} or host like ${`%.${host.replaceAll("_", "!_")}`} escape '!')`;
}

/** Wakes the sites that a register's entry for `host` touches. Those wholly under it show their new state at once. */
export async function wakeUnder(tx: Tx, host: string, change: { bar: Bar } | { lift: Bar }): Promise<string[]> {
  const origins = await tx.db.selectFrom("origins").select("site").distinct().where(isUnder(host)).execute();
  const sites = origins.map((origin) => origin.site);
  await wakeSites(tx, sites);
  for (const some of chunks(sites.filter((site) => site.length >= host.length))) {
    const update = tx.db.updateTable("sites").where("site", "in", some);
    if ("bar" in change) await update.set({ state: change.bar }).where("state", "!=", "opted-out").execute();
    else await update.set({ state: "crawling" }).where("state", "=", change.lift).execute();
  }
  return sites;
}
