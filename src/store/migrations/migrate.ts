// Invariant: a process never writes to a database of another format than its own.
import { sql } from "kysely";
import { FaultError } from "../../core/errors.ts";
import type { Engine, Tx } from "../engine.ts";
import { writeMeta } from "../meta.ts";
import type { Db } from "../schema.ts";
import { statement } from "../statement.ts";
import { format1 } from "./format-1.ts";
import { format2 } from "./format-2.ts";
import { format3 } from "./format-3.ts";

/** Each entry takes the schema up one format. A released entry never changes: add another. */
const MIGRATIONS: ((engine: Engine) => string)[] = [({ types }) => format1(types), format2, format3];

/** A semicolon, but not one in the body of a trigger. */
const STATEMENT_END = /;(?! return| end)/;

export class NewerFormatError extends FaultError {}

const selectFormat = statement((db, _: object) => db.selectFrom("meta").select("value").where("key", "=", "schema"));

/** Brings the schema up to date in one transaction. Throws `InUseError` while another process could be an older one. */
export async function migrate(engine: Engine): Promise<void> {
  // Looking first lets a reader open the database while a crawl holds the write lock.
  const seen = await formatOf(engine.db, engine);
  if (seen === MIGRATIONS.length) return;
  await engine.transaction(async (db) => {
    await engine.lock(db, "schema");
    const format = await formatOf(db, engine);
    if (format === 0) await sql`create table meta (key text primary key, value text not null)`.execute(db);
    const statements = MIGRATIONS.slice(format).flatMap((migration) => migration(engine).split(STATEMENT_END));
    for (const statement of statements.filter(Boolean)) await sql.raw(statement).execute(db);
    await writeMeta(db, "schema", String(MIGRATIONS.length));
  }, { alone: seen > 0 });
}

async function formatOf(db: Db, engine: Engine): Promise<number> {
  return await engine.hasTable(db, "meta") ? await checkFormat({ db, engine }) : 0;
}

/** Gives the database's format. Throws `NewerFormatError` if a later release has upgraded it. */
export async function checkFormat(tx: Pick<Tx, "db" | "engine">): Promise<number> {
  const format = Number((await selectFormat(tx, {}))[0]?.value);
  if (!(format >= 1)) throw new FaultError(`${tx.engine.label} is not a Houseguest database.`);
  if (format <= MIGRATIONS.length) return format;
  throw new NewerFormatError(
    `${tx.engine.label} was written by a newer Houseguest (format ${format}; this one reads up to ` +
      `${MIGRATIONS.length}). Upgrade Houseguest.`,
  );
}
