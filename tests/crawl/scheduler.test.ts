import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DAY, HOUR } from "../../src/core/time.ts";
import { lanesInOrder } from "../../src/frontier/queue/priority.ts";
import { startSweep, SWEEP, SWEEP_STEP } from "../../src/frontier/queue/sweeps.ts";
import { siteStatus } from "../../src/operations/sites/site-status.ts";
import { stepJobs } from "../../src/store/jobs.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const range = (length: number) => Array.from({ length }, (_, index) => index);

Deno.test("in any stretch of requests, of any stride, each kind of work gets its share", () =>
  fc.assert(
    fc.property(fc.nat(1e8), fc.integer({ min: 1, max: 12 }), (start, stride) => {
      const lanes = range(400).map((index) => lanesInOrder(start + index * stride, true, true)[0]);
      const share = (lane) => lanes.filter((other) => other === lane).length / lanes.length;
      assert.ok(share("new") > 0.17 && share("known") > 0.03 && share("entries") > 0.07 && share("records") > 0.6);
    }),
    { seed: 1 },
  ));

/** A crawled shop whose home page lists its items. `after` lets time pass and gives the pages then asked for. */
async function crawledShop({ items = 6, cards = true, ...settings } = {}) {
  const stack = new AsyncDisposableStack();
  const shop = { prices: new Map(range(items).map((id) => [id, 4])), shown: undefined, down: undefined };
  const site = stack.use(
    await mockSite(({ path }) => {
      if (shop.down) return shop.down;
      const card = ([id, price]) => `<li><a href="/p/${id}">Part</a> ${cards ? `£${price}.00` : ""}</li>`;
      if (path === "/") return `<ul>${[...shop.shown ?? shop.prices].map(card).join("")}</ul>`;
      const price = path.startsWith("/p/") && shop.prices.get(Number(path.slice(3)));
      return price ? productPage(`S${path.slice(3)}`, `${price}.00`) : undefined;
    }),
  );
  const bot = stack.use(await testBot({ scope: { sitemaps: false }, ...settings }));
  // PostgreSQL keeps its own time, which `bot.skip` does not move.
  const { engine } = bot.store;
  const { now } = engine;
  let skipped = 0;
  engine.now = async (db) => await now(db) + skipped;
  await bot.crawl([site.url()]);
  return Object.assign(shop, {
    bot,
    site,
    async after(wait, options?) {
      site.log.length = 0;
      skipped += wait;
      await bot.crawl([], options);
      return site.pages();
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  });
}

testOnBothEngines("a card that changes, vanishes or returns brings its item forward", async (database) => {
  await using shop = await crawledShop({ database });
  assert.deepEqual(await shop.after(DAY), ["/"]);
  shop.prices.set(1, 5).delete(2);
  assert.deepEqual((await shop.after(DAY)).sort(), ["/", "/p/1", "/p/2"]);
  await shop.after(DAY);
  assert.deepEqual((await shop.bot.records()).map(({ data }) => data.price).sort().join(), "4.00,4.00,4.00,4.00,5.00");
  shop.prices.set(2, 4);
  assert.deepEqual(await shop.after(DAY), ["/", "/p/2"]);
  assert.equal((await shop.bot.records()).length, 6);
});

testOnBothEngines("a list whose cards hide their pages' changes is dropped", async (database) => {
  await using shop = await crawledShop({ database });
  shop.shown = new Map(shop.prices);
  for (const id of range(4)) shop.prices.set(id, 9);
  await shop.after(6 * DAY);
  // Each item is back at its own pace: a day for one that has changed, and two for one that has not.
  assert.deepEqual((await shop.after(DAY)).sort(), ["/", "/p/0", "/p/1", "/p/2", "/p/3"]);
  assert.deepEqual((await shop.after(DAY)).sort(), ["/", "/p/4", "/p/5"]);
  assert.equal((await shop.bot.records()).filter(({ data }) => data.price === "9.00").length, 4);
});

testOnBothEngines("a site that is all 404 on two daily runs keeps its records", async (database) => {
  await using shop = await crawledShop({ database, items: 12, cards: false });
  shop.down = { status: 404 };
  assert.ok((await shop.after(DAY)).length <= 6);
  assert.ok((await shop.after(DAY)).length <= 2);
  assert.equal((await siteStatus(shop.bot.store, "127.0.0.1")).state, "failing");
  shop.down = undefined;
  assert.equal(new Set(await shop.after(DAY)).size, 13);
  assert.deepEqual((await shop.bot.changes()).map(({ change }) => change), Array(12).fill("added"));
});

testOnBothEngines("many items that really go are withdrawn, and stall nothing", async (database) => {
  await using shop = await crawledShop({ database, items: 12, cards: false });
  for (const id of range(9)) shop.prices.delete(id);
  assert.equal(new Set(await shop.after(DAY)).size, 13);
  await shop.after(DAY);
  assert.equal((await shop.bot.records()).length, 3);
});

testOnBothEngines("a changed [revisit] holds from the next run, either way", async (database) => {
  await using shop = await crawledShop({ database, items: 3 });
  shop.bot.configure({ revisit: { min: "1h", max: "2h" } });
  assert.deepEqual(await shop.after(HOUR), ["/"]);
  assert.equal((await shop.after(HOUR)).length, 4);
  shop.bot.configure({ revisit: { min: "3d", max: "6d" } });
  assert.deepEqual(await shop.after(2 * DAY), []);
  assert.equal((await shop.after(DAY)).length, 4);
});

testOnBothEngines("short runs read the oldest records first, and still find new ones", async (database) => {
  await using shop = await crawledShop({ database, items: 20, cards: false, revisit: { min: "1d", max: "1d" } });
  const firstOrder = shop.site.pages().slice(1);
  shop.prices.set(100, 4);
  const asked = [...await shop.after(DAY, { maxPages: 8 }), ...await shop.after(DAY, { maxPages: 8 })];
  const revisits = asked.filter((path) => firstOrder.includes(path));
  assert.deepEqual(revisits, firstOrder.slice(0, revisits.length));
  assert.ok(asked.includes("/p/100"));
});

testOnBothEngines("a change to a long queue goes in steps, and a run finishes it", async (database) => {
  await using shop = await crawledShop({ database, items: 1, cards: false });
  const { store } = shop.bot;
  const total = 2 * SWEEP_STEP + 7;
  shop.site.routes = { "/": links(...range(total).map((id) => `/q/${id}`)) };
  await shop.after(DAY, { maxPages: 1 });
  const urls = store.db.selectFrom("urls").selectAll().where("url", "like", "%/q/%");
  const { origin_id, pattern } = await urls.limit(1).executeTakeFirst();
  const shifted = async () => (await urls.where("priority", "<", -500).execute()).length;
  await store.write((tx) => startSweep(tx, origin_id, { kind: "shift", pattern, amount: -1000 }));
  assert.equal(await shifted(), SWEEP_STEP);
  await stepJobs(store, [SWEEP]);
  assert.equal(await shifted(), 2 * SWEEP_STEP);
  await shop.after(0, { maxPages: 1 });
  assert.equal(await shifted(), total);
});

testOnBothEngines(
  "a long-dead URL is forgotten until it is linked again, unless it has a history",
  async (database) => {
    await using shop = await crawledShop({ database, items: 1, cards: false });
    const { bot } = shop;
    const known = async () =>
      (await bot.store.db.selectFrom("urls").select("url").orderBy("url").execute()).map(({ url }) =>
        new URL(url).pathname
      );
    shop.shown = new Map([[0, 4], [7, 4]]);
    await shop.after(7 * DAY);
    shop.prices.delete(0);
    shop.shown.clear();
    for (let tries = 1; tries < 9; tries++) await shop.after(61 * DAY);
    assert.deepEqual(await known(), ["/", "/p/0", "/p/7"]);
    for (let tries = 0; tries < 3; tries++) await shop.after(61 * DAY);
    assert.deepEqual(await known(), ["/", "/p/0"]);
    assert.deepEqual((await shop.after(61 * DAY)).sort(), ["/", "/p/0"]);

    shop.shown = shop.prices.set(7, 5);
    await shop.after(7 * DAY);
    assert.deepEqual((await bot.records()).map(({ key }) => key), ["S7"]);
  },
);
