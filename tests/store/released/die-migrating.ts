// A program that is killed when its migration has done all but commit.
import { sql } from "kysely";
import { systemClock } from "../../../src/core/clock.ts";
import { migrate } from "../../../src/store/migrations/migrate.ts";
import { openPostgres } from "../../../src/store/postgres.ts";
import { openSqlite } from "../../../src/store/sqlite.ts";
import { isPostgres } from "../../../src/store/store.ts";

const [database] = Deno.args;
const engine = (isPostgres(database) ? openPostgres : openSqlite)(database, systemClock);
// So that what it has written reaches the disk.
if (engine.name === "sqlite") await sql`pragma cache_size = 1`.execute(engine.db);
await migrate({
  ...engine,
  transaction: (work) => engine.transaction((db) => work(db).then(() => Deno.kill(Deno.pid, "SIGKILL"))),
});
