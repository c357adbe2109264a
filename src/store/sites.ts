// Invariant: whoever changes a site's records, queue or permission holds the lock on its row, so they take turns.
import { type Expression, sql, type SqlBool } from "kysely";
import type { Tx } from "./engine.ts";
import type { Row } from "./schema.ts";
import { chunks } from "./statement.ts";

/** On SQLite the transaction already has the whole file. */
export async function lockSites(tx: Tx, sites: readonly string[]): Promise<void> {
  if (tx.engine.name === "sqlite") return;
  await tx.claimSites?.(sites);
  for (const some of chunks([...new Set(sites)].sort())) {
    await tx.db.selectFrom("sites").select("site").where("site", "in", some).orderBy("site").forUpdate().execute();
  }
}

/** Before these URLs are changed, since their triggers would lock the sites last, and a crawl locks them first. */
export async function lockSitesOf(tx: Tx, urls: Expression<SqlBool>): Promise<string[]> {
  const rows = await tx.db.selectFrom("origins").select("site").distinct()
    .where("id", "in", tx.db.selectFrom("urls").select("origin_id").where(urls)).execute();
  const sites = rows.map(({ site }) => site);
  await lockSites(tx, sites);
  return sites;
}

/** For a job that goes through the records: the next few, of these types or of any, read under their sites' locks. */
export async function lockedRecords(tx: Tx, after: number, types?: string[]): Promise<Row<"records">[]> {
  const next = tx.db.selectFrom("records").where("id", ">", after).orderBy("id").limit(250)
    .$if(!!types, (all) => all.where(sql`('' || type)`, "in", types));
  await lockSites(tx, (await next.select("site").execute()).map(({ site }) => site));
  return await next.selectAll().execute();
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
  await tx.claimSites?.(sites);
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

/** The condition that a `host` column is `host` or one of its subdomains. */
export function isUnder(host: string): Expression<SqlBool> {
  return sql`(host = ${host} or host like ${`%.${host.replaceAll("_", "!_")}`} escape '!')`;
}
