import assert from "node:assert/strict";
import { readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { sql } from "kysely";
import { openStore } from "../../src/mod.ts";
import { backUp } from "../../src/operations/database/backup.ts";
import { finished, testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { freshDatabase, postgresMissing, testOnBothEngines } from "../support/postgres.ts";

const rowsIn = async (store, query) => (await sql.raw(query).execute(store.db)).rows;

testOnBothEngines("a backup made during a crawl is whole, private and of one moment", async (database) => {
  const underWay = Promise.withResolvers();
  await using site = await mockSite(({ path }) => {
    if (path === "/robots.txt" || path === "/sitemap.xml") return undefined;
    const number = Number(path.slice(3));
    if (number === 20) underWay.resolve();
    return productPage(`A-${number}`, "4.20", links(`/p/${number + 1}`));
  });
  await using bot = await testBot({ database, scope: { max_depth: 1_000_000 } });
  const stop = new AbortController();
  const crawling = bot.crawl([site.url("/p/1")], { signal: stop.signal });
  await Promise.race([underWay.promise, crawling]);
  const { code, stderr } = await bot.run("backup", "copies/one.db");
  stop.abort();
  assert.equal((await crawling).ending, "interrupted");
  assert.equal(code, 0, stderr);

  const file = bot.folder.file("copies/one.db");
  assert.deepEqual(readdirSync(bot.folder.file("copies")), ["one.db"]);
  assert.equal(statSync(file).mode & 0o777, 0o600);
  await using copy = await openStore(file);
  assert.equal((await rowsIn(copy, "pragma integrity_check"))[0].integrity_check, "ok");
  // A page's record and its line in the log are committed together, so a torn copy would have more of one.
  const read = await rowsIn(copy, "select id from requests where purpose = 'discovery' and outcome = 'read'");
  assert.ok(read.length >= 19);
  assert.equal((await Array.fromAsync(copy.records())).length, read.length);
});

Deno.test("a PostgreSQL backup restores with `copy`, row for row", { ignore: postgresMissing }, async () => {
  await using site = await mockSite({ "/robots.txt": "User-agent: *\nDisallow: /x", "/": productPage("A-1") });
  await using bot = await testBot({ database: await freshDatabase() });
  await bot.crawl([site.url()]);
  await bot.run("optout", "add", "gone.example");
  await bot.store.write(({ db }) => db.deleteFrom("runs").execute());
  assert.equal((await bot.run("backup", "one.db")).code, 0);

  const target = await freshDatabase();
  const restoring = await finished(bot.spawn(["copy", target], { env: { HOUSEGUEST_DATABASE: "one.db" } }));
  assert.equal(restoring.code, 0, restoring.stderr);
  await using restored = await openStore(target);
  for (const { name } of await bot.store.db.introspection.getTables()) {
    const query = `select * from ${name} order by 1, 2`;
    assert.deepEqual(await rowsIn(restored, query), await rowsIn(bot.store, query), name);
  }
  assert.deepEqual(await rowsIn(restored, "select nextval(pg_get_serial_sequence('runs', 'id')) as id"), [{ id: 2 }]);
});

Deno.test("backup replaces nothing, and makes no empty database to copy", async () => {
  await using bot = await testBot();
  writeFileSync(bot.folder.file("taken.db"), "mine");
  for (const name of ["taken.db", "houseguest.db", ".", "folder/"]) {
    assert.equal((await bot.run("backup", name)).code, 2);
  }
  assert.equal(readFileSync(bot.folder.file("taken.db"), "utf8"), "mine");

  bot.configure({ database: "absent.db" });
  const { code, stderr } = await bot.run("backup", "new.db");
  assert.equal(code, 2);
  assert.match(stderr, /no database/);
});

Deno.test("a backup removes the drafts of killed backups, and nothing else", async () => {
  await using bot = await testBot();
  const folder = bot.folder.file("copies");
  const [killed, running] = ["monday", "other"].map((name) => `${name}.db.${crypto.randomUUID()}.partial`);
  const kept = ["notes.partial", running, `${running}-lock`];
  Deno.mkdirSync(folder);
  for (const name of [killed, `${killed}-lock`, `${killed}-journal`, ...kept]) writeFileSync(`${folder}/${name}`, "");
  using lock = Deno.openSync(`${folder}/${running}-lock`, { write: true });
  lock.lockSync(true);
  await backUp(bot.store, `${folder}/tuesday.db`);
  assert.deepEqual(readdirSync(folder).sort(), [...kept, "tuesday.db"]);
});
