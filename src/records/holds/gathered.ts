// The one list of what an erasure deletes, besides records and their history. A new table that holds a site's text or
// items belongs here, with an index that starts with each column named.
import { type Expression, sql, type SqlBool } from "kysely";
import type { Tx } from "../../store/engine.ts";
import type { Schema } from "../../store/schema.ts";

interface Gathered {
  table: keyof Schema;
  /** The column that says whose a row is. With `site`, the rows go when any of the site's hosts is erased. */
  owner: "host" | "origin_id" | "site";
  /** The column that holds a page's id, if a row goes when that page is withdrawn. */
  page?: string;
  /** Fewer than usual for rows that are large. */
  rowsAtOnce?: number;
}

const GATHERED: readonly Gathered[] = [
  { table: "suggestions", owner: "host", page: "url_id" },
  { table: "copies", owner: "host", page: "url_id", rowsAtOnce: 100 },
  { table: "beliefs", owner: "origin_id" },
  { table: "belief_pages", owner: "origin_id", page: "url_id" },
  { table: "shown_cards", owner: "origin_id", page: "url_id" },
  { table: "site_quality", owner: "site" },
  { table: "health_reports", owner: "site" },
  { table: "feeds", owner: "host" },
  { table: "events", owner: "site" },
];

const ROWS_AT_ONCE = 2000;

/** Deletes some of a host's rows, and says whether there may be more. */
export async function deleteSomeGathered(tx: Tx, { host, site }: { host: string; site: string }): Promise<boolean> {
  const owners = { host: [host], site: [site], origin_id: await originsOf(tx, { host, site }) };
  for (const { table, owner, rowsAtOnce } of GATHERED) {
    for (const value of owners[owner]) if (await deleteSome(tx, { table, owner, value, rowsAtOnce })) return true;
  }
  return false;
}

export async function deleteGatheredFrom({ db }: Tx, urlIds: readonly number[]): Promise<void> {
  for (const { table, page } of GATHERED) {
    if (page) await sql`delete from ${sql.table(table)} where ${sql.ref(page)} in (${sql.join(urlIds)})`.execute(db);
  }
}

export async function originsOf({ db }: Tx, { host, site }: { host: string; site: string }): Promise<number[]> {
  const origins = await db.selectFrom("origins").select("id").where("site", "=", site).where("host", "=", host)
    .execute();
  return origins.map((origin) => origin.id);
}

/** Says whether there may be more. Neither engine's DELETE takes a limit, but each has its own address for a row. */
export async function deleteSome(
  { db, engine }: Tx,
  { table, owner, value, rowsAtOnce = ROWS_AT_ONCE }: Gathered & { value: string | number },
  condition: Expression<SqlBool> = sql`true`,
): Promise<boolean> {
  // A range, in order, holds PostgreSQL to the index. A scan of the table would pass all that earlier steps deleted.
  const rows = sql`from ${sql.table(table)} where ${sql.ref(owner)} between ${value} and ${value} and ${condition}
    order by ${sql.ref(owner)} limit ${sql.lit(rowsAtOnce)}`;
  const chosen = engine.name === "sqlite"
    ? sql`rowid in (select rowid ${rows})`
    : sql`ctid = any(array(select ctid ${rows}))`;
  const { numAffectedRows } = await sql`delete from ${sql.table(table)} where ${chosen}`.execute(db);
  return Number(numAffectedRows) === rowsAtOnce;
}
