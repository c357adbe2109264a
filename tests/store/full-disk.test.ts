import assert from "node:assert/strict";
import { sql } from "kysely";
import { DAY } from "../../src/core/time.ts";
import { addToken } from "../../src/registers/tokens.ts";
import { servedApi } from "../api/support.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { age, pageOf } from "./fixtures.ts";

/** Has every write fail with the error that the engine gives for a full disk. */
async function fillDisk({ db, engine }) {
  const run = (text) => sql.raw(text).execute(db);
  if (engine.name === "postgres") {
    await run(`create function no_space() returns trigger language plpgsql as $$ begin raise disk_full; end $$`);
  }
  const fail = engine.name === "postgres"
    ? "execute function no_space()"
    : "begin select raise(abort, 'database or disk is full'); end";
  for (const { name } of (await db.introspection.getTables()).filter(({ isView }) => !isView)) {
    for (const verb of ["insert", "update", "delete"]) {
      await run(`create trigger full_${name}_${verb} before ${verb} on ${name} for each row ${fail}`);
    }
  }
}

testOnBothEngines("the API's reads work while the disk is full, and its writes say why not", async (database) => {
  await using bot = await testBot({ database });
  const page = await pageOf(bot, "https://shop.example/");
  await page.save("OLD");
  await age(bot.store, 8 * DAY, { records: ["expires_at"] });
  await page.save("READ");
  await bot.store.write(({ db }) => db.updateTable("records").set({ match_1: null }).execute());
  const { token } = await addToken(bot.store, "unused", "write");
  await using api = await servedApi(bot);
  const ask = (path, method = "GET") =>
    fetch(`${api.origin}/api/v1${path}`, { method, headers: { authorization: `Bearer ${token}` } });
  await fillDisk(bot.store);

  const { paths } = await (await ask("/openapi.json")).json();
  const reads = Object.keys(paths).filter((path) => paths[path].get).map((path) =>
    path.replace("{site}", "shop.example")
  );
  for (const path of reads) {
    const response = await ask(path);
    assert.ok(response.status < 500, `${path}: ${await response.text()}`);
  }
  assert.equal((await ask("/offers?mpn=READ")).status, 200);
  assert.equal((await (await ask("/search?text=read")).json()).isComplete, false);
  assert.deepEqual((await (await ask("/records")).json()).items.map(({ key }) => key), ["READ"]);
  assert.match((await (await ask("/sites/shop.example/pause", "POST")).json()).detail, /disk.*full/);
});
