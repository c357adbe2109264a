// Each file in released/ is a database that a release wrote, with rows in every table. None of them ever changes.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import { gunzipSync } from "node:zlib";
import { systemClock } from "../../src/model/clock.ts";
import { optOutCovering } from "../../src/store/opt-outs.ts";
import { openStoreOn } from "../../src/store/store.ts";
import { finished, scratchFolder, spawnCommand } from "../support/bot.ts";

const RELEASED = new URL("released/", import.meta.url);

function tablesOf(file: string) {
  const database = new DatabaseSync(file);
  const names = database.prepare("select name from sqlite_master where type = 'table' and name not like 'sqlite%'")
    .all();
  const tables = new Map(
    names.map(({ name }) => [name, database.prepare(`select * from ${name} order by rowid`).all()]),
  );
  database.close();
  return tables;
}

for (const name of readdirSync(RELEASED)) {
  Deno.test(`${name} opens whole`, async () => {
    using folder = scratchFolder();
    const file = folder.file("houseguest.db");
    writeFileSync(file, gunzipSync(readFileSync(new URL(name, RELEASED))));
    const written = tablesOf(file);
    const lastRunEnd = written.get("runs").at(-1).ended_at;

    {
      await using store = await openStoreOn({ ...systemClock, now: () => lastRunEnd }, file);
      const opened = tablesOf(file);
      for (const [table, rows] of written) {
        assert.ok(rows.length > 0, `${table} is empty in the fixture`);
        const kept = rows.filter((row) => table !== "meta" || row.key !== "schema");
        // A later format may add columns and rows.
        const same = (row) => (other) =>
          Object.keys(row).every((column) => String(other[column]) === String(row[column]));
        assert.deepEqual(kept.filter((row) => !opened.get(table).some(same(row))), [], table);
      }

      const records = await Array.fromAsync(store.records());
      assert.deepEqual(
        records.map(({ key, data }) => [key, data]),
        written.get("records").map(({ key, data }) => [key, JSON.parse(data)]),
      );
      assert.equal(new Set(records.map((record) => record.type)).size, 3);
      assert.equal((await Array.fromAsync(store.changes())).length, written.get("changes").length);
      assert.ok(await optOutCovering(store.db, "www.private.example"));
    }
    const log = await finished(spawnCommand(["requests", "--json"], { cwd: folder.path }));
    assert.equal(log.json().length, written.get("requests").length);
  });
}
