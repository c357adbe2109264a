import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { prune } from "../../src/records/pruning.ts";
import { openStore } from "../../src/records/record-store.ts";
import { confirmPage } from "../../src/records/save-record.ts";
import { withdrawPages } from "../../src/records/withdrawals.ts";
import { addConsent, listConsents, removeConsent } from "../../src/registers/consents.ts";
import { addOptOut, listOptOuts, optOutCovering, removeOptOut } from "../../src/registers/opt-outs.ts";
import { age, inBrief, pageOf, rowsOf } from "../store/fixtures.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { freshDatabase, postgresMissing, testOnBothEngines } from "../support/postgres.ts";

const keysOf = async (bot, query?) => (await bot.records(query)).map((record) => record.key);

testOnBothEngines("the feed has each addition, update and withdrawal once, and no confirmation", async (database) => {
  await using bot = await testBot({ database });
  const page = await pageOf(bot, "https://shop.example/a");
  for (const price of ["1.00", "1.00", "2.00"]) await page.save("A", price);
  assert.deepEqual((await bot.records()).map((record) => record.data.price), ["2.00"]);
  await bot.store.write((tx) => withdrawPages(tx, "shop.example", [page.id], "gone"));

  const changes = await bot.changes();
  assert.deepEqual(inBrief(changes), ["added A", "updated A", "withdrawn A gone"]);
  assert.deepEqual(changes.map((change) => change.record?.data.price), ["1.00", "2.00", undefined]);
  assert.deepEqual(await bot.changes({ after: changes[0].cursor }), changes.slice(1));
  assert.deepEqual(await bot.changes({ after: changes[2].cursor }), []);
  await assert.rejects(bot.changes({ after: changes[2].cursor + 1 }), {
    name: "UsageError",
    message: /past this database's last change/,
  });
  assert.deepEqual(await bot.records(), []);
});

testOnBothEngines("an item is gone only when its last page is", async (database) => {
  await using bot = await testBot({ database });
  const pages = [await pageOf(bot, "https://shop.example/a"), await pageOf(bot, "https://shop.example/b")];
  for (const page of pages) await page.save("A");
  await bot.store.write((tx) => withdrawPages(tx, "shop.example", [pages[1].id], "gone"));
  assert.deepEqual(await keysOf(bot), ["A"]);
  await bot.store.write((tx) => withdrawPages(tx, "shop.example", [pages[0].id], "gone"));
  assert.deepEqual(inBrief(await bot.changes()), ["added A", "withdrawn A gone"]);
});

testOnBothEngines("records and changes come whole and in order across pages, with filters", async (database) => {
  await using bot = await testBot({ database });
  const pages = [await pageOf(bot, "https://even.example/"), await pageOf(bot, "https://odd.example/")];
  const keys = Array.from({ length: 1100 }, (_, index) => `K${index}`);
  await Promise.all(keys.map((key, index) => pages[index % 2].save(key)));
  const odd = keys.filter((_, index) => index % 2);
  assert.deepEqual(await keysOf(bot, { type: "product" }), keys);
  assert.deepEqual(await keysOf(bot, { site: "odd.example" }), odd);
  assert.deepEqual(await keysOf(bot, { type: "property" }), []);
  const changes = await bot.changes();
  assert.deepEqual(
    changes.map(({ cursor, key }) => [cursor, key]),
    keys.map((key, at) => [changes[0].cursor + at, key]),
  );
  assert.deepEqual((await bot.changes({ site: "odd.example" })).map((change) => change.key), odd);
});

testOnBothEngines("readers that follow the cursor miss nothing while several stores commit", async (database) => {
  await using bot = await testBot({ database });
  const stores = await Promise.all(Array.from({ length: 5 }, () => openStore(bot.policy)));
  let writing = true;
  async function follow(store) {
    const seen = [];
    for (let last = false; !last;) {
      last = !writing;
      seen.push(...await Array.fromAsync(store.changes({ after: seen.at(-1)?.cursor })));
    }
    return seen;
  }
  const readers = stores.slice(3).map(follow);
  await Promise.all(
    stores.slice(0, 3).map(async (store, writer) => {
      const page = await pageOf({ policy: bot.policy, store }, `https://shop-${writer}.example/`);
      for (let index = 0; index < 40; index++) await page.save(`${writer}-${index}`);
    }),
  );
  writing = false;
  const [first, second] = await Promise.all(readers);
  assert.equal(new Set(first.map((change) => change.key)).size, 120);
  assert.deepEqual(first, await bot.changes());
  assert.deepEqual(second, first);
  await Promise.all(stores.map((store) => store.close()));
});

Deno.test("a change that began first and committed last is not skipped", { ignore: postgresMissing }, async () => {
  await using bot = await testBot({ database: await freshDatabase() });
  await using slow = await openStore(bot.policy);
  const [early, late] = [await pageOf(bot, "https://early.example/"), await pageOf(bot, "https://late.example/")];
  const seen = await slow.write(async (tx) => {
    await early.saveIn(tx, "EARLY");
    await late.save("LATE");
    return await bot.changes();
  });
  assert.deepEqual(inBrief(seen), ["added LATE"]);
  assert.deepEqual(inBrief(await bot.changes({ after: seen[0].cursor })), ["added EARLY"]);
});

testOnBothEngines("a record expires without a crawl, and a 304 brings it back", async (database) => {
  await using bot = await testBot({ database });
  const page = await pageOf(bot, "https://shop.example/a");
  await page.save("A");
  await age(bot.store, 6.9 * DAY, { records: ["expires_at"] });
  assert.deepEqual(await keysOf(bot), ["A"]);
  await age(bot.store, DAY / 10, { records: ["expires_at"] });
  assert.deepEqual(await keysOf(bot), []);
  assert.deepEqual(inBrief(await bot.changes()), ["added A", "withdrawn A expired"]);
  await bot.store.write((tx) => confirmPage(tx, page.source(tx)));
  assert.deepEqual(inBrief(await bot.changes()), ["added A", "withdrawn A expired", "added A"]);
  assert.deepEqual(await keysOf(bot), ["A"]);
});

testOnBothEngines("an opt-out erases its hosts' past, leaves withdrawals, and reuses no cursor", async (database) => {
  await using bot = await testBot({ database });
  const hosts = { KEPT: "myshop.example", WWW: "www.shop.example", SUB: "eu.shop.example", GONE: "shop.example" };
  for (const [key, host] of Object.entries(hosts)) {
    const page = await pageOf(bot, `https://${host}/`);
    await page.save(key, "1.00");
    if (key === "GONE") await bot.store.write((tx) => withdrawPages(tx, "shop.example", [page.id], "gone"));
  }
  const { cursor } = (await bot.changes()).at(-1);
  await addOptOut(bot.store, "shop.example", { by: "form", proved: true });

  const erased = ["withdrawn SUB opt-out", "withdrawn WWW opt-out"];
  assert.deepEqual(inBrief(await bot.changes({ after: cursor })).sort(), erased);
  assert.deepEqual(inBrief(await bot.changes()).sort(), ["added KEPT", "withdrawn GONE gone", ...erased]);
  assert.deepEqual((await rowsOf(bot.store, "records")).map((row) => row.key), ["KEPT"]);
});

testOnBothEngines("the four rules of the opt-out form", async (database) => {
  await using bot = await testBot({ database });
  const { store } = bot;
  const send = (host, proved = false) => addOptOut(store, host, { by: "form", proved });
  const remove = (host, reason = "a prank") => removeOptOut(store, host, reason);
  const host = "shop.example";

  assert.deepEqual(await send(" https://WWW.Shop.Example/page "), { host, active: true, verified: false });
  for (const covered of [host, `www.${host}`, `a.b.${host}`]) assert.ok(await optOutCovering(store.db, covered));
  assert.equal(await optOutCovering(store.db, `my${host}`), undefined);
  await assert.rejects(remove(host, " "), /Give the reason/);
  await assert.rejects(remove(`eu.${host}`), /covered by the opt-out of shop.example/);

  await remove(host);
  assert.deepEqual(await send(host), { host, active: false, verified: false });
  assert.equal(await optOutCovering(store.db, host), undefined);
  assert.deepEqual(await send(host, true), { host, active: true, verified: true });
  assert.deepEqual(await send(host), { host, active: true, verified: true });
  await assert.rejects(remove(host), /verified by its owner/);
  assert.deepEqual((await listOptOuts(store.db)).map((entry) => entry.removed_reason), [null, "a prank"]);

  await send("other.example");
  assert.equal((await send("other.example", true)).verified, true);
  await assert.rejects(send("co.uk"), { name: "UsageError", message: /public suffix/ });
  await assert.rejects(send("not a host"), { name: "UsageError", message: /not a host name/ });
});

testOnBothEngines("one host opted out from several processes at once has one entry", async (database) => {
  await using bot = await testBot({ database });
  const stores = await Promise.all(Array.from({ length: 4 }, () => openStore(bot.policy)));
  await Promise.all(stores.map((store) => addOptOut(store, "shop.example", { by: "form" })));
  assert.equal((await listOptOuts(bot.store.db)).length, 1);
  await Promise.all(stores.map((store) => store.close()));
});

testOnBothEngines("a consent replaces the last, keeps its history, and erases when withdrawn", async (database) => {
  await using bot = await testBot({ database });
  await addConsent(bot.store, "www.shop.example", { kind: "competitor" });
  await addConsent(bot.store, "shop.example", { kind: "owner", note: "signed up" });
  const register = async () => (await listConsents(bot.store.db)).map((row) => [row.kind, row.withdrawn_at === null]);
  assert.deepEqual(await register(), [["owner", true], ["competitor", false]]);

  await (await pageOf(bot, "https://www.shop.example/")).save("A");
  await removeConsent(bot.store, "shop.example");
  assert.deepEqual(await register(), [["owner", false], ["competitor", false]]);
  assert.deepEqual(inBrief(await bot.changes()), ["withdrawn A consent-withdrawn"]);
  await assert.rejects(removeConsent(bot.store, "shop.example"), /no consent for shop.example/);
});

testOnBothEngines("pruning waits its time, and keeps the robots.txt in force", async (database) => {
  await using site = await mockSite({
    "/robots.txt": "User-agent: *\nAllow: /",
    "/": links("/a"),
    "/a": productPage("A"),
  });
  await using bot = await testBot({ database, seeds: [site.url()], keep: { requests: "40d", copies: "3d" } });
  await bot.crawl();
  async function leftAfter(days) {
    await age(bot.store, days * DAY, {
      requests: ["started_at", "ended_at"],
      runs: ["started_at", "ended_at"],
      robots_copies: ["last_read_at"],
      copies: ["taken_at", "expires_at"],
      records: ["expires_at"],
    });
    await bot.changes();
    await prune(bot.store, bot.policy);
    const tables = ["copies", "records", "requests", "runs", "robots_copies"];
    const sizes = await Promise.all(tables.map(async (table) => (await rowsOf(bot.store, table)).length));
    return tables.filter((_, index) => sizes[index] > 0);
  }
  assert.deepEqual(await leftAfter(2), ["copies", "records", "requests", "runs", "robots_copies"]);
  assert.deepEqual(await leftAfter(2), ["records", "requests", "runs", "robots_copies"]);
  assert.deepEqual(await leftAfter(35), ["requests", "runs", "robots_copies"]);
  assert.equal((await rowsOf(bot.store, "requests")).length, site.log.length);
  assert.deepEqual(await leftAfter(5), ["robots_copies"]);
});
