import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { DAY } from "../../src/core/time.ts";
import { explainUrl, storedCopy } from "../../src/operations/sites/explain.ts";
import { addConsent } from "../../src/registers/consents.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { pauseSite } from "../../src/registers/pauses.ts";
import { ADVERT } from "../audit/support.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const explain = (bot, url) => explainUrl(bot.store, bot.policy, new URL(url));
const reasons = async (bot, url) => (await explain(bot, url)).obstacles.map(({ reason }) => reason);

testOnBothEngines("explain says what became of each URL, and sends nothing", async (database) => {
  await using shop = await mockSite({
    "/robots.txt": "# Welcome\nUser-agent: *\nDisallow: /private\nAllow: /private/open",
    "/": links("/p/1", "/private/1", "/logout", "/skip/1", "/old", "/hidden"),
    "/p/1": productPage("A-1"),
    "/old": redirect("/new"),
    "/hidden": '<meta name="robots" content="noindex">',
  });
  await using bot = await testBot({ database, scope: { exclude: ["/skip/"] } });
  await bot.crawl([shop.url()]);
  const sent = shop.log.length;

  const product = await explain(bot, shop.url("/p/1?utm_source=mail#top"));
  assert.deepEqual([product.state, product.tidied, product.found.on], ["waiting", shop.url("/p/1"), shop.url()]);
  assert.deepEqual([product.records[0].key, product.requests[0].status, product.robots.allowed], ["A-1", 200, true]);
  assert.equal(Math.round((Date.parse(product.nextAt) - Date.parse(product.fetchedAt)) / DAY), 1);

  const disallowed = await explain(bot, shop.url("/private/1"));
  assert.deepEqual([disallowed.robots.line, disallowed.nextAt, disallowed.fetchedAt], [3, undefined, undefined]);
  assert.match(disallowed.future, /line 3: Disallow: \/private/);
  const unseen = await explain(bot, shop.url("/private/open"));
  assert.deepEqual([unseen.state, unseen.robots.line, unseen.past], ["unknown", 4, "Never found, and never fetched."]);

  assert.deepEqual(await reasons(bot, shop.url("/logout")), ["login"]);
  assert.deepEqual(await reasons(bot, shop.url("/a.jpg")), ["media"]);
  assert.deepEqual(await reasons(bot, shop.url("/skip/1")), ["excluded"]);
  assert.deepEqual(await reasons(bot, "https://elsewhere.example/"), ["out-of-scope"]);
  assert.equal((await explain(bot, shop.url("/old"))).redirectsTo, shop.url("/new"));
  assert.equal((await explain(bot, shop.url("/new"))).found.how, "redirect");
  assert.match((await explain(bot, shop.url("/hidden"))).past, /says noindex/);
  assert.match((await explain(bot, shop.url("/robots.txt"))).past, /^Fetched/);

  await pauseSite(bot.store, shop.address);
  await addOptOut(bot.store, shop.address, { by: "staff" });
  assert.deepEqual(await reasons(bot, shop.url("/p/1")), ["opted-out", "paused"]);
  assert.equal(shop.log.length, sent);
});

Deno.test("explain says when a stop, a failing robots.txt or a spent budget ends", async () => {
  await using closed = await mockSite({ "/": { status: 403 } });
  await using broken = await mockSite({ "/robots.txt": { status: 500 } }, { address: "127.0.0.2" });
  await using large = await mockSite({ "/": links("/a") }, { address: "127.0.0.3" });
  await using bot = await testBot({ preset: "business", budget: { discovery: 1 }, scope: { sitemaps: false } });
  assert.deepEqual(await reasons(bot, "https://www.google.com/"), ["google", "out-of-scope"]);
  assert.deepEqual(await reasons(bot, closed.url()), ["no-consent", "out-of-scope"]);
  const sites = [closed, broken, large];
  for (const { address } of sites) await addConsent(bot.store, address, { kind: "owner" });
  await bot.crawl(sites.map((site) => site.url()));
  const waits = [[closed.url(), "stopped", 31], [broken.url(), "robots-failed", 0], [
    large.url("/a"),
    "budget-spent",
    31,
  ]];
  for (const [url, reason, days] of waits) {
    const { obstacles, nextAt } = await explain(bot, url);
    assert.deepEqual([obstacles[0].reason, Math.round((Date.parse(nextAt) - Date.now()) / DAY)], [reason, days]);
  }
});

Deno.test("explain names the cap on an endless run of pages", async () => {
  const month = (index) => `/calendar?month=${index}`;
  await using site = await mockSite(({ path }) => links(month(Number(path.split("=")[1] ?? 0) + 1)));
  await using bot = await testBot({ scope: { max_depth: 200, sitemaps: false } });
  await bot.crawl([site.url(month(0))]);
  assert.deepEqual(await reasons(bot, site.url(month(500))), ["capped"]);
});

Deno.test("--copy gives the page to extract, until the copy expires", async () => {
  await using agent = await mockSite({ "/": links("/property/1041"), "/property/1041": ADVERT });
  await using bot = await testBot({ preset: "property", seeds: [agent.url()] });
  assert.match((await explain(bot, agent.url())).future, /It is a seed/);
  await bot.crawl();
  const url = agent.url("/property/1041");
  assert.match(
    (await bot.run("explain", url)).stdout,
    /Fetched at[^]*no file \(HTTP 404\)[^]*Record: +property[^]*Copy:/,
  );
  const { stdout } = await bot.run("explain", url, "--copy");
  assert.equal(stdout, ADVERT);
  writeFileSync(bot.folder.file("page.html"), stdout);
  const extracted = await bot.run("extract", "page.html", "--type", "property", "--url", url);
  assert.deepEqual(extracted.json()[0].data, (await bot.records())[0].data);
  assert.equal((await bot.run("explain", agent.url(), "--copy")).code, 1);
  assert.equal((await bot.run("explain", "javascript:alert(1)")).code, 2);
  bot.skip(3 * DAY);
  assert.equal(await storedCopy(bot.store, bot.policy, new URL(url)), undefined);
});

Deno.test("explain and the gate agree on a seed that would be no link to follow", async () => {
  await using shop = await mockSite({ "/list?token=abcdef0123456789": links("/other?token=abcdef0123456789") });
  await using bot = await testBot();
  const [seed, link] = ["/list", "/other"].map((path) => shop.url(`${path}?token=abcdef0123456789`));
  await bot.crawl([seed]);
  assert.deepEqual(shop.pages(), ["/list?token=abcdef0123456789"]);
  assert.deepEqual([await reasons(bot, seed), await reasons(bot, link)], [[], ["action"]]);
});
