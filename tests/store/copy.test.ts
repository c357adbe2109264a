import assert from "node:assert/strict";
import { sql } from "kysely";
import { MINUTE } from "../../src/core/time.ts";
import { openStore } from "../../src/records/record-store.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { copyCrawl } from "../../src/store/copy.ts";
import { sharedSecret } from "../../src/store/store.ts";
import { finished, testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { freshDatabase, PASSWORD, postgresMissing } from "../support/postgres.ts";
import { inBrief, pageOf, rowsOf } from "./fixtures.ts";

const test = (name, body) => Deno.test(name, { ignore: postgresMissing }, body);

/** Every row of every table, in a form that is the same on both engines. */
async function contentsOf(store) {
  const plain = (row) => JSON.stringify(Object.values(row).map((cell) => ArrayBuffer.isView(cell) ? [...cell] : cell));
  const contents = {};
  for (const { name, isView } of await store.db.introspection.getTables()) {
    if (!isView) contents[name] = (await rowsOf(store, name)).map(plain).sort();
  }
  return contents;
}

test("a crawl is copied whole, and carries on from where it was", async () => {
  await using shop = await mockSite({
    "/robots.txt": "User-agent: *\nDisallow: /é\n",
    "/": links("/a"),
    "/a": productPage("A"),
    "/b": productPage("B"),
  }, { address: "127.0.4.1" });
  const busyReply = { status: 429, headers: { "retry-after": "3600" } };
  await using busy = await mockSite({ "/": busyReply }, { address: "127.0.4.2" });
  await using leaver = await mockSite({ "/": productPage("L") }, { address: "127.0.4.3" });
  await using bot = await testBot({ seeds: [shop.url(), busy.url(), leaver.url()], keep: { copies: "1d" } });
  await bot.crawl();
  const bulk = await pageOf(bot, shop.url("/a"));
  await Promise.all(Array.from({ length: 1200 }, (_, index) => bulk.save(`Ünï-${index}`)));
  const { id: lastId } = await (await pageOf(bot, leaver.url())).save("LAST");
  await addOptOut(bot.store, leaver.address, { by: "staff" });
  await sharedSecret(bot.store, "secret");
  const { cursor } = (await bot.changes()).at(-1);
  const before = await contentsOf(bot.store);

  const database = await freshDatabase();
  const copy = await finished(bot.spawn(["copy"], { env: { HOUSEGUEST_COPY_TO: database } }));
  assert.equal(copy.code, 0, copy.stderr);
  assert.match(copy.stdout, /^Copied 3 sites, \d+ URLs, 1,201 records and \d+ logged requests to postgres:/);
  assert.ok(!(copy.stdout + copy.stderr).includes(PASSWORD));
  await using moved = await testBot({ database, keep: { copies: "1d" } });
  assert.deepEqual(await contentsOf(moved.store), before);
  assert.deepEqual(await contentsOf(bot.store), before);

  for (const site of [shop, busy, leaver]) site.log.length = 0;
  await moved.crawl([shop.url(), shop.url("/b"), busy.url(), leaver.url()]);
  assert.deepEqual([shop.paths(), busy.paths(), leaver.paths()], [["/b"], [], []]);
  assert.deepEqual(inBrief(await moved.changes({ after: cursor })), ["added B"]);
  assert.equal((await rowsOf(moved.store, "records")).find((row) => row.key === "B").id, lastId + 1);
});

test("a copy is refused, with the target untouched, for each of its reasons", async () => {
  await using bot = await testBot();
  await (await pageOf(bot, "https://shop.example/")).save("A");
  await using target = await openStore(await freshDatabase());
  const setLease = (length) =>
    bot.store.write(({ db, now }) => db.updateTable("sites").set({ lease_until: now + length }).execute());
  async function assertRefused(why) {
    const before = await contentsOf(target);
    await assert.rejects(copyCrawl(bot.store, target), why);
    assert.deepEqual(await contentsOf(target), before);
  }

  await setLease(MINUTE);
  await assertRefused(/A crawl is at work on shop.example/);
  await setLease(-1);

  bot.skip(-10 * MINUTE);
  await assertRefused(/clocks .* are 10m apart/);
  bot.skip(10 * MINUTE);

  await sql`alter table changes add constraint refuses_all check (false)`.execute(target.db);
  await assertRefused(/refuses_all/);
  await sql`alter table changes drop constraint refuses_all`.execute(target.db);

  assert.equal((await copyCrawl(bot.store, target)).records, 1);
  await assertRefused(/already holds a crawl/);
});

Deno.test("wrong uses of copy are named, and nothing typed is repeated", async () => {
  await using bot = await testBot();
  const address = `postgres://me:${PASSWORD}@127.0.54.34/crawl`;
  const cases = [
    [[], {}, /Give the target/],
    [[address.replace("postgres", "mysql")], {}, /Give the target/],
    [["houseguest.db", address], {}, /too many arguments/],
    [[address], { HOUSEGUEST_DATABASE: address }, /must be a SQLite file/],
    [[address], { HOUSEGUEST_DATABASE: "missing.db" }, /no database at .*missing.db/],
  ];
  await Promise.all(cases.map(async ([args, env, cause]) => {
    const { code, stderr } = await finished(bot.spawn(["copy", ...args], { env }));
    assert.equal(code, 2, stderr);
    assert.match(stderr, cause);
    assert.ok(!stderr.includes(PASSWORD));
  }));
});
