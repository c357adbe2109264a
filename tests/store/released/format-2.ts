// `format-2.db.gz` was written by 0.2.0, whose last crawls were killed with steps left to take.
// `format-2.postgres.sql.gz` is pg_dump's account of the tables and views that the same release made on PostgreSQL.
import { readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { gunzipSync } from "node:zlib";
import pg from "pg";
import { HOUR } from "../../../src/core/time.ts";
import { isPostgres } from "../../../src/store/store.ts";
import { scratchFolder } from "../../support/bot.ts";

export const TOKENS = {
  "shop-app": "hg_Ep7MNHkRxLijjj7wPJ-DCTHtcRMondCqvleP_Iy2bag",
  fed: "hg_hmvAZEoAbrwbfY9R0hWtR2vD5VxWhCnwFL_kb6J7PaQ",
};

/** It took the changes up to cursor 20, and then began to fail. */
export const WEBHOOK_URL = "http://127.0.0.1:48231/hooks?key=private";

export const unzipped = (name) => gunzipSync(readFileSync(new URL(name, import.meta.url)));

export function tablesOf(file: string) {
  using database = new DatabaseSync(file);
  const names = database.prepare("select name from sqlite_master where type = 'table' and name not like 'sqlite%'")
    .all();
  return new Map(names.map(({ name }) => [name, database.prepare(`select * from ${name} not indexed`).all()]));
}

/**
 * Puts the database in a scratch folder, or in an empty PostgreSQL database. Its times are moved so that it was last
 * used `age` ago, since PostgreSQL's clock cannot be.
 */
export async function format2(database: string, age = HOUR) {
  const folder = scratchFolder();
  const file = folder.file("houseguest.db");
  writeFileSync(file, unzipped("format-2.db.gz"));
  moveTimes(file, Date.now() - age);
  const written = tablesOf(file);
  if (isPostgres(database)) await load(database, written);
  return { ...folder, written, database: isPostgres(database) ? database : file };
}

function moveTimes(file: string, lastUsedAt: number) {
  using database = new DatabaseSync(file);
  const shift = lastUsedAt - database.prepare("select value from meta where key = 'clock'").get().value;
  const columns = database.prepare(
    `select tables.name as "table", columns.name from sqlite_master as tables, pragma_table_info(tables.name) as columns
    where tables.type = 'table' and columns.type = 'bigint'`,
  ).all();
  database.exec(`pragma synchronous = off; update meta set value = '${lastUsedAt}' where key = 'clock'`);
  for (const { table, name } of columns) {
    database.exec(`update ${table} set "${name}" = "${name}" + ${shift} where "${name}" between 1e12 and 1e13`);
  }
}

async function load(url: string, tables) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query(unzipped("format-2.postgres.sql.gz").toString());
  const hex = (_, cell) => cell instanceof Uint8Array ? `\\x${cell.toHex()}` : cell;
  for (const [table, rows] of tables) {
    const insert = `insert into ${table} select * from json_populate_recordset(null::${table}, $1)`;
    await client.query(insert, [JSON.stringify(rows, hex)]);
    if (typeof rows[0].id !== "number") continue;
    await client.query(`select setval(pg_get_serial_sequence('${table}', 'id'), max(id)) from ${table}`);
  }
  await client.end();
}
