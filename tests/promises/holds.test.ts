import assert from "node:assert/strict";
import { sql } from "kysely";
import { audit } from "../../src/audit/audit.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import { explainUrl } from "../../src/operations/sites/explain.ts";
import { siteStatus } from "../../src/operations/sites/site-status.ts";
import { testBot } from "../support/bot.ts";
import { countRows } from "../support/large-site.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const tagged = (sku, price) => (hit) =>
  hit.headers["if-none-match"] === `"${price}"`
    ? { status: 304 }
    : { headers: { etag: `"${price}"` }, body: productPage(sku, price) };

/** A shop of four items, of which A has had two prices. */
async function shopWithHistory(database: string, settings = {}) {
  const stack = new AsyncDisposableStack();
  const open = { "/robots.txt": "", "/": links("/a", "/b", "/c", "/d") };
  for (const name of "abcd") open[`/${name}`] = tagged(name.toUpperCase(), "4.00");
  const site = stack.use(await mockSite({ ...open }));
  const bot = stack.use(await testBot({ database, seeds: [site.url()], keep: { copies: "30d" }, ...settings }));
  const { engine, clock } = bot.store;
  // PostgreSQL has a clock of its own, which `skip` does not move.
  if (engine.name === "postgres") engine.now = () => Promise.resolve(clock.now());
  async function after(days: number, routes = {}) {
    Object.assign(site.routes, routes);
    bot.skip(days * DAY);
    await bot.crawl();
    return (await bot.records()).map(({ key }) => key).sort().join("");
  }
  await after(0);
  await after(1, { "/a": open["/a"] = tagged("A", "5.00") });
  const breaches = async () => (await audit(bot.store, bot.policy)).breaches;
  const stored = async (key: string) =>
    await countRows(bot.store, `records where key = '${key}'`) +
    await countRows(bot.store, `changes where key = '${key}' and record is not null`);
  return Object.assign(stack, { site, bot, open, after, breaches, stored });
}

const everywhere = (reply) => Object.fromEntries(["/", "/a", "/b", "/c", "/d"].map((path) => [path, reply]));
const NOINDEX = `<meta name="robots" content="noindex">`;

/** `lasts` is the days until the bot next asks, and then until it erases. */
const BLOCKS = {
  "a firewall": { routes: { "/robots.txt": { status: 403 } }, cause: "blocked", left: "", lasts: [30, 0] },
  "402 on every page": { routes: everywhere({ status: 402 }), cause: "blocked", left: "", lasts: [30.1, 0] },
  "451 on one page": { routes: { "/a": { status: 451 } }, cause: "blocked", left: "BCD", lasts: [30.1, 0] },
  "a staging robots.txt": {
    routes: { "/robots.txt": "User-agent: *\nDisallow: /" },
    cause: "disallowed",
    left: "",
    lasts: [1, 5],
  },
  "a Disallow of one page": {
    routes: { "/robots.txt": "User-agent: *\nDisallow: /a" },
    cause: "disallowed",
    left: "BCD",
    lasts: [1, 5],
  },
  "a noindex tag": {
    routes: { "/a": productPage("A", "5.00", NOINDEX) },
    cause: "noindex",
    left: "BCD",
    lasts: [5, 1],
  },
  "a noindex header on a 304": {
    routes: {
      "/a": (hit) => ({ status: hit.headers["if-none-match"] ? 304 : 200, headers: { "x-robots-tag": "noindex" } }),
    },
    cause: "noindex",
    left: "BCD",
    lasts: [5, 1],
  },
};

for (const [name, { routes, cause, left, lasts: [untilAsked, untilErased] }] of Object.entries(BLOCKS)) {
  testOnBothEngines(`withdraw: ${name} hides at once, and all returns when it passes`, async (database) => {
    await using shop = await shopWithHistory(database);
    const { bot, site } = shop;
    const [before, history] = [await bot.records(), await bot.changes()];
    assert.equal(await shop.after(2, routes), left);

    const { rows: viewed } = await sql`select key from product_records`.execute(bot.store.db);
    const shown = [...viewed, ...(await bot.changes()).filter(({ record }) => record)];
    assert.ok(shown.every(({ key }) => left.includes(key)));
    const told = await bot.changes({ after: history.at(-1).cursor });
    assert.deepEqual(told.map(({ reason }) => reason), Array(4 - left.length).fill(cause));
    assert.equal(await countRows(bot.store, "copies, urls where urls.id = url_id and url like '%/a'"), 0);
    const status = await siteStatus(bot.store, site.address);
    assert.ok(status.holds.every((hold) => hold.cause === cause) && /on hold/.test(status.warnings[0]));
    assert.match((await explainUrl(bot.store, bot.policy, new URL(site.url("/a")))).past, /on hold/);
    assert.deepEqual(await shop.breaches(), []);

    assert.equal(await shop.after(untilAsked, shop.open), "ABCD");
    const identity = (records) => records.map(({ key, firstSeen, data }) => [key, firstSeen, data.price]);
    assert.deepEqual(identity(await bot.records()), identity(before));
    const feed = await bot.changes();
    assert.deepEqual(feed.slice(0, history.length), history);
    assert.equal(feed.findLast(({ key }) => key === "A").change, "added");
    assert.equal(await shop.after(8), "ABCD");
    assert.deepEqual([await countRows(bot.store, "holds"), await shop.breaches()], [0, []]);
  });

  testOnBothEngines(`withdraw: ${name} erases when it has lasted, and not before`, async (database) => {
    await using shop = await shopWithHistory(database);
    await shop.after(2, routes);
    await shop.after(untilErased ? untilAsked : untilAsked - 1);
    assert.equal(await shop.stored("A"), 3);
    assert.equal(await shop.after(untilErased || 1), left);
    assert.equal(await shop.stored("A"), 0);
    assert.deepEqual([await countRows(shop.bot.store, "holds"), await shop.breaches()], [0, []]);
  });
}

Deno.test("withdraw: a refusal is erased a week after its stop if nothing asks, and the audit knows when", async () => {
  await using shop = await shopWithHistory("houseguest.db");
  const { bot, site } = shop;
  await shop.after(2, { "/robots.txt": { status: 403 } });
  await bot.run("pause", site.address);
  await shop.after(36.9);
  assert.deepEqual([await shop.stored("A"), await shop.breaches()], [3, []]);
  bot.skip(DAY + 3 * HOUR);
  assert.deepEqual((await shop.breaches()).map(({ promise }) => promise), ["withdraw"]);
  await shop.after(0);
  assert.deepEqual([await shop.stored("A"), await shop.breaches()], [0, []]);
});

Deno.test(`withdraw: under "any", a page that refuses again erases its site, though others answer`, async () => {
  await using shop = await shopWithHistory("houseguest.db", { pace: { refusal: "any" } });
  assert.equal(await shop.after(2, { "/a": { status: 403 } }), "");
  assert.equal(await shop.after(30.1), "BCD");
  assert.equal(await shop.after(1), "");
  assert.deepEqual([await shop.stored("B"), await shop.breaches()], [0, []]);
});

Deno.test("withdraw: `Disallow: /` that narrows gives back the rest, and the page keeps its deadline", async () => {
  await using shop = await shopWithHistory("houseguest.db");
  await shop.after(1, { "/robots.txt": "User-agent: *\nDisallow: /" });
  assert.equal(await shop.after(3, { "/robots.txt": "User-agent: *\nDisallow: /a" }), "BCD");
  await shop.after(3);
  assert.deepEqual([await shop.stored("A"), await shop.stored("B")], [0, 3]);
});

testOnBothEngines("withdraw: a hold hides what an item's earlier address gave too", async (database) => {
  await using shop = await shopWithHistory(database);
  await shop.after(2, { "/a": redirect("/new", 301), "/new": productPage("A", "6.00") });
  const history = await shop.bot.changes();
  assert.equal(await shop.after(1, { "/robots.txt": "User-agent: *\nDisallow: /new" }), "BCD");
  assert.deepEqual((await shop.bot.changes()).filter(({ record }) => record?.key === "A"), []);
  assert.equal(await shop.after(1, { "/robots.txt": "" }), "ABCD");
  assert.deepEqual((await shop.bot.changes()).slice(0, history.length), history);
});

Deno.test("withdraw: an item on hold returns as itself when another page shows it", async () => {
  await using shop = await shopWithHistory("houseguest.db");
  const [{ firstSeen }] = await shop.bot.records();
  await shop.after(2, BLOCKS["a noindex tag"].routes);
  await shop.after(4, { "/": links("/new"), "/new": productPage("A", "6.00") });
  assert.equal(await shop.after(3), "ABCD");
  const [record] = await shop.bot.records();
  const prices = (await shop.bot.changes()).flatMap(({ record }) => record?.key === "A" ? record.data.price : []);
  assert.deepEqual([record.firstSeen, new Set(prices)], [firstSeen, new Set(["6.00"])]);
  assert.deepEqual(await shop.breaches(), []);
});

for (const [name, { routes }] of Object.entries(BLOCKS)) {
  Deno.test(`the audit sees a record that is on show after ${name}`, async () => {
    await using shop = await shopWithHistory("houseguest.db");
    await shop.after(2, routes);
    shop.bot.skip(2 * HOUR);
    await shop.bot.store.write(async ({ db }) => {
      await db.deleteFrom("holds").execute();
      await db.updateTable("records").set({ state: "live" }).execute();
    });
    assert.deepEqual(new Set((await shop.breaches()).map(({ promise }) => promise)), new Set(["withdraw"]));
  });
}

Deno.test("the audit sees a page's hold that has outlived its deadline", async () => {
  await using shop = await shopWithHistory("houseguest.db");
  await shop.after(2, BLOCKS["a noindex tag"].routes);
  shop.bot.skip(7 * DAY + HOUR);
  assert.match((await shop.breaches())[0].owed, /on hold as noindex/);
});
