import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { audit } from "../../src/audit/audit.ts";
import { DAY, isoTime } from "../../src/core/time.ts";
import { createCrawlerIn } from "../../src/crawl/crawler.ts";
import { createTransport } from "../../src/net/transport.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const DAILY = { revisit: { min: "1d", max: "1d" } };
const [NEVER_CHECKED, ALWAYS_CHECKED] = [0.5, 0];
const token = () => `<input type="hidden" name="csrf" value="${randomUUID()}"><!-- ${Math.random()} -->`;

/** Each answer has new tokens. `pages` may be changed between visits. */
async function shop(pages, settings = DAILY) {
  const site = await mockSite((hit) => {
    const route = pages[hit.path];
    if (typeof route === "function") return route(hit);
    const page = typeof route === "string" ? { body: route } : route;
    return typeof page === "object" ? { ...page, body: page.body + token() } : page;
  });
  const bot = await testBot(settings);
  return {
    site,
    bot,
    async visit(chance = NEVER_CHECKED) {
      const surroundings = { connect: createTransport, random: () => chance, workers: 0 };
      await createCrawlerIn(surroundings, { policy: bot.policy, store: bot.store }).run({ seeds: [site.url()] });
      bot.skip(DAY + 60_000);
    },
    prices: async () => Object.fromEntries((await bot.records()).map(({ data }) => [data.sku, data.price])),
    hits: async () => (await bot.store.db.selectFrom("sites").selectAll().executeTakeFirst()).unchanged_count,
    async [Symbol.asyncDispose]() {
      await bot[Symbol.asyncDispose]();
      await site[Symbol.asyncDispose]();
    },
  };
}

const twoItems = () => ({
  "/": links("/p/1", "/p/2"),
  "/p/1": productPage("AB-1"),
  "/p/2": productPage("AB-2", "7.50"),
});

Deno.test("pages with new tokens are not parsed, their records last, and status says so", async () => {
  await using run = await shop(twoItems());
  for (let day = 0; day < 10; day++) await run.visit();
  assert.deepEqual(await run.prices(), { "AB-1": "4.20", "AB-2": "7.50" });
  assert.deepEqual([await run.hits(), (await run.bot.changes()).length], [27, 2]);
  assert.match((await run.bot.run("status")).stdout, /HIT RATE[^]* 100% /);
  assert.equal(JSON.parse((await run.bot.run("status", run.site.address, "--json")).stdout).hitRate, 1);
  assert.match((await run.bot.run("explain", run.site.url("/p/1"))).stdout, /only tokens, comments and styles/);
  assert.deepEqual((await audit(run.bot.store, run.bot.policy)).promises.filter(({ breaches }) => breaches), []);
});

testOnBothEngines("a page that is not parsed brings back its expired record", async (database) => {
  await using run = await shop(twoItems(), { ...DAILY, database });
  await run.visit();
  await run.bot.store.write(async ({ db }) => {
    await db.updateTable("records").set({ state: "expired" }).execute();
    await db.updateTable("urls").set({ due_at: 0 }).where("reason", "=", "read").execute();
    await db.updateTable("sites").set({ due_at: 0 }).execute();
  });
  await run.visit();
  assert.deepEqual([await run.hits(), await run.prices()], [3, { "AB-1": "4.20", "AB-2": "7.50" }]);
});

Deno.test("a price, a link, a robots tag or header and a challenge are each seen at once", async () => {
  const pages = twoItems();
  await using run = await shop(pages);
  await run.visit();
  Object.assign(pages, { "/": links("/p/1", "/p/2", "/p/3"), "/p/1": productPage("AB-1", "4.30") });
  pages["/p/3"] = productPage("AB-3", "9.00");
  await run.visit();
  assert.deepEqual(await run.prices(), { "AB-1": "4.30", "AB-2": "7.50", "AB-3": "9.00" });
  pages["/p/1"] += '<meta name="robots" content="noindex">';
  pages["/p/2"] = { body: pages["/p/2"], headers: { "x-robots-tag": "noindex" } };
  await run.visit();
  assert.deepEqual(await run.prices(), { "AB-3": "9.00" });
  pages["/"] = "<title>Just a moment...</title><script>window._cf_chl_opt = {};</script>";
  await run.visit();
  assert.ok((await run.bot.store.db.selectFrom("sites").selectAll().executeTakeFirst()).stopped_until);
});

const bolt = (lang, more = "") =>
  `<html lang="${lang}"><title>Hex bolt</title>${more}<h1>Hex bolt</h1><p>$4.20</p><p>SKU: HB-1</p>
  <p>In stock</p><button>Add to basket</button>`;
const stating = (code, sku) => productPage(sku).replace("GBP", code);
const tagged = (body) => ({ headers }) =>
  headers["if-none-match"] ? { status: 304 } : { body, headers: { etag: '"1"' } };
const currencyOf = async ({ bot }) => (await bot.records()).find(({ data }) => data.sku === "HB-1").data.currency;
const downloads = ({ site }) => site.log.filter(({ path, headers }) => path === "/p/1" && !headers["if-none-match"]);

Deno.test("a page whose currency was guessed is read again once its site has stated another", async () => {
  const pages = { "/": links("/p/1"), "/p/1": bolt("en-US") };
  await using run = await shop(pages);
  await run.visit();
  assert.equal(await currencyOf(run), "USD");
  Object.assign(pages, { "/": links("/p/1", "/p/2"), "/p/2": stating("CAD", "AB-2") });
  await run.visit();
  await run.visit();
  assert.equal(await currencyOf(run), "CAD");
  const hits = await run.hits();
  await run.visit();
  assert.equal(await run.hits(), hits + 3);
});

for (
  const [name, page, stated, times] of [
    ["by its language", bolt("en-US"), "CAD", 2],
    ["and it says nofollow", bolt("en-US", '<meta name="robots" content="nofollow">'), "CAD", 2],
    ["by its switcher's list", bolt("en", '<ul class="currencies"><li>EUR</li><li>USD</li></ul>'), "CAD", 2],
    ["rightly", bolt("en-US"), "USD", 1],
  ]
) {
  Deno.test(`a page that answers 304 takes its site's currency, where that was guessed ${name}`, async () => {
    const pages = { "/": links("/p/1"), "/p/1": tagged(page) };
    await using run = await shop(pages);
    await run.visit();
    assert.equal(await currencyOf(run), "USD");
    Object.assign(pages, { "/": links("/p/1", "/p/2"), "/p/2": stating(stated, "AB-2") });
    for (let day = 0; day < 4; day++) await run.visit();
    assert.deepEqual([await currencyOf(run), downloads(run).length], [stated, times]);
    assert.deepEqual((await audit(run.bot.store, run.bot.policy)).breaches, []);
  });
}

Deno.test("a page that was read while a belief was in doubt is read again once the doubt has ended", async () => {
  const pages = {};
  await using run = await shop(pages);
  const add = async (path, page) => {
    pages[path] = tagged(page);
    pages["/"] = links(...Object.keys(pages));
    await run.visit();
  };
  await add("/p/2", stating("CAD", "AB-2"));
  await add("/p/3", stating("AUD", "AB-3"));
  await add("/p/1", bolt("en"));
  assert.equal(await currencyOf(run), undefined);
  for (const n of [4, 5, 6]) await add(`/p/${n}`, stating("CAD", `AB-${n}`));
  await run.visit();
  assert.deepEqual([await currencyOf(run), downloads(run).length], ["CAD", 2]);
});

Deno.test("a missing page is still tried again while an unchanged page links to it", async () => {
  const pages = { ...twoItems(), "/p/2": undefined };
  await using run = await shop(pages, { revisit: { min: "1d", max: "6d" } });
  await run.visit();
  pages["/p/2"] = productPage("AB-2", "7.50");
  for (let day = 0; day < 4; day++) await run.visit();
  assert.equal((await run.prices())["AB-2"], "7.50");
});

Deno.test("a check that finds a missed change ends the shortcut, and what it skipped is fetched whole", async () => {
  const pages = twoItems();
  pages["/p/2"] = ({ headers }) =>
    headers["if-none-match"] && isCached
      ? { status: 304 }
      : { headers: { etag: '"1"' }, body: productPage("AB-2", "7.50", token()) };
  let isCached = false;
  await using run = await shop(pages);
  await run.visit();
  await run.visit(ALWAYS_CHECKED);
  assert.equal(await run.hits(), 0);
  await run.visit();
  assert.equal(await run.hits(), 3);

  // No edit is known to fool the checksum, so the stamp is made to say that the page gave something else.
  const urls = run.bot.store.db.selectFrom("urls").select("stamp").where("url", "=", run.site.url("/p/1"));
  const stamp = JSON.stringify({ ...JSON.parse((await urls.executeTakeFirst()).stamp), result: 1 });
  await run.bot.store.write(({ db }) =>
    db.updateTable("urls").set({ stamp }).where("url", "=", run.site.url("/p/1")).execute()
  );
  isCached = true;
  run.site.log.length = 0;
  await run.visit(ALWAYS_CHECKED);
  for (let day = 0; day < 3; day++) await run.visit();
  assert.equal(await run.hits(), 3);
  assert.equal(run.site.log.filter(({ path, status }) => path === "/p/2" && status === 200).length, 1);
});

Deno.test("a page is read again when its sale ends, though it answers 304", async () => {
  const realNow = Date.now;
  const offers = {
    priceCurrency: "GBP",
    priceSpecification: [
      { price: "8.00", priceCurrency: "GBP", validThrough: isoTime(realNow() + 2.5 * DAY) },
      { price: "10.00", priceCurrency: "GBP", priceType: "https://schema.org/ListPrice" },
    ],
  };
  const product = JSON.stringify({ "@type": "Product", name: "Part", sku: "AB-1", offers });
  const body = `<title>Part</title><script type="application/ld+json">${product}</script><h1>Part</h1>`;
  const page = ({ headers }) => headers["if-none-match"] ? { status: 304 } : { headers: { etag: '"1"' }, body };
  await using run = await shop({ "/": page });
  try {
    for (let day = 0; day < 3; day++) await run.visit();
    assert.deepEqual(await run.prices(), { "AB-1": "8.00" });
    // Extractors go by the real clock, which the bot's own is ahead of.
    run.bot.skip(-3 * DAY);
    Date.now = () => realNow() + 3 * DAY;
    for (let day = 0; day < 2; day++) await run.visit();
    assert.deepEqual(await run.prices(), { "AB-1": "10.00" });
  } finally {
    Date.now = realNow;
  }
  assert.deepEqual(run.site.log.filter(({ path }) => path === "/").map(({ status }) => status), [
    200,
    304,
    304,
    200,
    304,
  ]);
});
