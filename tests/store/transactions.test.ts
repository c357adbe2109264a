import assert from "node:assert/strict";
import { sql } from "kysely";
import { systemClock } from "../../src/core/clock.ts";
import { FaultError, UsageError } from "../../src/core/errors.ts";
import { openStore } from "../../src/records/record-store.ts";
import { readMeta, writeMeta } from "../../src/store/meta.ts";
import { openPostgres } from "../../src/store/postgres.ts";
import { openSqlite } from "../../src/store/sqlite.ts";
import { statement } from "../../src/store/statement.ts";
import { isPostgres } from "../../src/store/store.ts";
import { finished, scratchFolder, spawnCommand, testBot } from "../support/bot.ts";
import { testOnBareEngines, testOnBothEngines } from "../support/postgres.ts";
import { rowsOf } from "./fixtures.ts";

/** A database that has no schema yet. */
function bare(database: string) {
  const folder = scratchFolder();
  const address = isPostgres(database) ? database : folder.file(database);
  const engine = (isPostgres(database) ? openPostgres : openSqlite)(address, systemClock);
  return { address, engine, [Symbol.asyncDispose]: () => engine.db.destroy().finally(folder[Symbol.dispose]) };
}

const addSite = (site) => ({ db }) => db.insertInto("sites").values({ site, state: "up-to-date" }).execute();
const sitesIn = async (store) => (await rowsOf(store, "sites")).map((row) => row.site).sort();

testOnBareEngines("several first opens at once all get the one schema", async (database) => {
  await using empty = bare(database);
  const stores = await Promise.all(Array.from({ length: 6 }, () => openStore(empty.address)));
  await Promise.all(stores.map((store, index) => store.write(addSite(`${index}.example`))));
  assert.equal((await sitesIn(stores[0])).length, 6);
  await Promise.all(stores.map((store) => store.close()));
});

testOnBareEngines("several processes can make the database at once", async (database) => {
  using folder = scratchFolder();
  const options = { cwd: folder.path, env: { HOUSEGUEST_DATABASE: database } };
  const hosts = ["a.example", "b.example", "c.example"];
  const runs = await Promise.all(hosts.map((host) => finished(spawnCommand(["optout", "add", host], options))));
  for (const { code, stderr } of runs) assert.equal(code, 0, stderr);
  await using store = await openStore(isPostgres(database) ? database : folder.file(database));
  assert.deepEqual((await rowsOf(store, "exclusions")).map((row) => row.target).sort(), hosts);
});

testOnBothEngines("a newer schema is refused and left as it is", async (database) => {
  await using bot = await testBot({ database });
  await bot.store.write(({ db }) => writeMeta(db, "schema", "999"));
  await assert.rejects(openStore(bot.policy), { name: "FaultError", message: /newer Houseguest \(format 999/ });
  assert.equal(await readMeta(bot.store.db, "schema"), "999");
});

testOnBareEngines("a migration that fails late leaves nothing, and can be run again", async (database) => {
  await using empty = bare(database);
  const { engine, address } = empty;
  await sql`create table snapshots (theirs text)`.execute(engine.db);
  await assert.rejects(openStore(address), /snapshots.* already exists/);
  for (const table of ["meta", "runs", "urls"]) assert.equal(await engine.hasTable(engine.db, table), false, table);

  await sql`drop table snapshots`.execute(engine.db);
  await using store = await openStore(address);
  assert.deepEqual(await sitesIn(store), []);
});

testOnBothEngines("writes that arrive together share a transaction", async (database) => {
  await using bot = await testBot({ database });
  const starts = await Promise.all(
    Array.from({ length: 20 }, () => bot.store.write((tx) => Promise.resolve(tx.startedAt))),
  );
  assert.equal(new Set(starts).size, 1);
});

testOnBothEngines("a bad job fails alone, leaves nothing, and the others' effects happen once", async (database) => {
  await using bot = await testBot({ database });
  const effects = [];
  const job = (site, then = (_tx) => {}) =>
    bot.store.write(async (tx) => {
      tx.afterCommit(() => effects.push(site));
      await addSite(site)(tx);
      await then(tx);
      return site;
    });
  const results = await Promise.allSettled([
    job("a"),
    job("thrown", () => Promise.reject(new UsageError('"SSL certificate is locked, malformed" is not a host name'))),
    job("b"),
    job("duplicate", addSite("a")),
    job("c", (tx) => tx.afterCommit(() => assert.fail("a bad effect"))),
    job("d"),
  ]);
  assert.deepEqual(results.map((result) => result.value), ["a", undefined, "b", undefined, undefined, "d"]);
  assert.ok(results[1].reason instanceof UsageError);
  assert.match(results[4].reason.message, /a bad effect/);
  assert.deepEqual(await sitesIn(bot.store), ["a", "b", "c", "d"]);
  assert.deepEqual(effects, ["a", "b", "c", "d"]);
});

testOnBothEngines("writes that were started beside one that fails are not kept", async (database) => {
  await using bot = await testBot({ database });
  const insert = statement((db, { site }) => db.insertInto("sites").values({ site, state: "up-to-date" }));
  const work = (tx) => Promise.all(["a", "a", "b"].map((site) => insert(tx, { site })));
  await assert.rejects(bot.store.write(work), /unique constraint/i);
  assert.deepEqual(await sitesIn(bot.store), []);
});

testOnBothEngines("a fault fails all that was waiting, and later writes are tried afresh", async (database) => {
  await using bot = await testBot({ database });
  const results = await Promise.allSettled([
    bot.store.write(addSite("a")),
    bot.store.write(() => Promise.reject(new FaultError("The clock has been set back."))),
  ]);
  assert.deepEqual(results.map((result) => result.reason?.name), ["FaultError", "FaultError"]);
  await bot.store.writeSynced(addSite("b"));
  assert.deepEqual(await sitesIn(bot.store), ["b"]);
});

testOnBothEngines("closing waits for the writes that are under way", async (database) => {
  await using bot = await testBot({ database });
  const other = await openStore(bot.policy);
  void other.write(addSite("a"));
  await other.close();
  assert.deepEqual(await sitesIn(bot.store), ["a"]);
});

Deno.test("timers keep running while SQLite's write lock is waited for", async () => {
  await using bot = await testBot();
  await using other = await openStore(bot.policy);
  let waiting;
  await other.write(async (tx) => {
    waiting = bot.store.write(addSite("second"));
    await systemClock.sleep(100);
    await addSite("first")(tx);
  });
  await waiting;
  assert.deepEqual(await sitesIn(bot.store), ["first", "second"]);
});

Deno.test("a file that is no database, or a path that cannot be one, is named in a clear error", async () => {
  using folder = scratchFolder();
  const notes = folder.file("notes.txt");
  Deno.writeTextFileSync(notes, "Not a database. ".repeat(100));
  await assert.rejects(openStore(notes), { name: "FaultError", message: /notes.txt .* not a SQLite database/ });
  await assert.rejects(openStore(`${notes}/crawl.db`), { name: "FaultError", message: /cannot be opened for writing/ });
  await assert.rejects(openStore(folder.path), { name: "FaultError", message: /cannot be opened for writing/ });
});
