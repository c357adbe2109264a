import { sql } from "kysely";
import { FaultError } from "../../core/errors.ts";
import type { Engine } from "../engine.ts";
import { readMeta, writeMeta } from "../meta.ts";
import type { Db } from "../schema.ts";
import { format1 } from "./format-1.ts";
import { format2 } from "./format-2.ts";
import { format3 } from "./format-3.ts";

/** Each entry takes the schema up one version. A released entry never changes: add another. */
const MIGRATIONS: ((engine: Engine) => string)[] = [({ types }) => format1(types), format2, format3];

/** Brings the schema up to date, one transaction to a version. A newer schema is refused. */
export async function migrate(engine: Engine): Promise<void> {
  // Looking first lets a reader open the database while a crawl holds the write lock.
  let version = await schemaVersion(engine.db, engine);
  while (version < MIGRATIONS.length) version = await engine.transaction((db) => migrateOnce(db, engine));
}

async function migrateOnce(db: Db, engine: Engine): Promise<number> {
  await engine.lock(db, "schema");
  const version = await schemaVersion(db, engine);
  if (version === MIGRATIONS.length) return version;
  if (version === 0) await sql`create table meta (key text primary key, value text not null)`.execute(db);
  for (const statement of MIGRATIONS[version](engine).split(";").filter(Boolean)) await sql.raw(statement).execute(db);
  await writeMeta(db, "schema", String(version + 1));
  return version + 1;
}

async function schemaVersion(db: Db, engine: Engine): Promise<number> {
  if (!await engine.hasTable(db, "meta")) return 0;
  const version = Number(await readMeta(db, "schema"));
  if (!(version >= 1)) throw new FaultError(`${engine.label} is not a Houseguest database.`);
  if (version > MIGRATIONS.length) {
    throw new FaultError(
      `${engine.label} was written by a newer Houseguest (format ${version}; this one reads up to ` +
        `${MIGRATIONS.length}). Upgrade Houseguest.`,
    );
  }
  return version;
}
