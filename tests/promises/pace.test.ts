import assert from "node:assert/strict";
import { DAY, HOUR } from "../../src/core/time.ts";
import { testBot } from "../support/bot.ts";
import { gapsIn, links, mockSite, pause, productPage, redirect } from "../support/mock-site.ts";

const GAP = 150;
const paced = { pace: { min_gap: `${GAP}ms`, max_gap: `${GAP}ms` } };
const shortest = (log) => Math.min(...gapsIn(log));

Deno.test("one-at-a-time: a site's hosts and ports share one turn, even with no gap", async () => {
  const slowly = (hit) => ({ body: hit.path === "/" ? links("/1", "/2", "/3") : "", delayMs: 20 });
  await using first = await mockSite(slowly);
  await using second = await mockSite(slowly, { address: "127.0.0.2" });
  const resolve = { "shop.test": "127.0.0.1", "www.shop.test": "127.0.0.1", "parts.shop.test": "127.0.0.2" };
  await using bot = await testBot({ network: { resolve } });
  await bot.crawl([
    `http://shop.test:${first.port}/`,
    `http://www.shop.test:${first.port}/`,
    `http://parts.shop.test:${second.port}/`,
  ]);
  assert.equal(first.log.length + second.log.length, 18);
  assert.ok(shortest([...first.log, ...second.log]) >= 0);
});

Deno.test("one-at-a-time: a slow site holds up no other", async () => {
  const finish = Promise.withResolvers();
  await using slow = await mockSite({ "/": () => finish.promise.then(() => links()) });
  await using quick = await mockSite({ "/": links("/1"), "/1": links("/2"), "/2": () => (finish.resolve(), links()) }, {
    address: "127.0.0.2",
  });
  await using bot = await testBot();
  await bot.crawl([slow.url(), quick.url()]);
  assert.deepEqual(slow.log.filter((hit) => hit.path === "/").map((hit) => hit.status), [200]);
});

Deno.test("one-at-a-time: sites that share an address are capped together", async () => {
  let [open, most] = [0, 0];
  await using host = await mockSite(async () => {
    most = Math.max(most, ++open);
    await pause(40);
    open--;
  });
  const names = Array.from({ length: 8 }, (_, index) => `shop${index}.test`);
  await using bot = await testBot({
    pace: { per_address: 2 },
    network: { resolve: Object.fromEntries(names.map((name) => [name, "127.0.0.1"])) },
  });
  await bot.crawl(names.map((name) => `http://${name}:${host.port}/`));
  assert.equal(host.log.length, 24);
  assert.ok(most <= 2);
});

Deno.test("gap: a slow response still gets its full gap afterwards", async () => {
  const dripping = async (_, response) => {
    response.writeHead(200, { "content-type": "text/html" }).write("<p>");
    await pause(3 * GAP);
    response.end(links("/after"));
  };
  await using site = await mockSite({ "/": { body: links("/drip"), delayMs: 3 * GAP }, "/drip": dripping });
  await using bot = await testBot(paced);
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages(), ["/", "/drip", "/after"]);
  assert.ok(shortest(site.log) >= GAP, String(gapsIn(site.log)));
});

Deno.test("gap: each redirect hop is paced", async () => {
  await using site = await mockSite({
    "/": redirect("/1"),
    "/1": redirect("/2", 301),
    "/2": redirect("/3", 308),
    "/3": productPage("A"),
  });
  await using bot = await testBot(paced);
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages(), ["/", "/1", "/2", "/3"]);
  assert.ok(shortest(site.log) >= GAP);
});

Deno.test("gap: a seed's hop to another site waits in that site's queue", async () => {
  const routes = {
    "/robots.txt": "User-agent: *\nCrawl-delay: 0.3",
    "/": links("/1", "/2"),
    "/landing": productPage("A"),
  };
  await using target = await mockSite(routes, { address: "127.0.0.2" });
  await using moved = await mockSite({ "/": redirect(target.url("/landing")) });
  await using bot = await testBot(paced);
  await bot.crawl([target.url(), moved.url()]);
  assert.deepEqual(target.pages().sort(), ["/", "/1", "/2", "/landing"]);
  assert.ok(shortest(target.log) >= 300, "its Crawl-delay holds from the robots.txt on");
});

Deno.test("gap: a shorter Crawl-delay changes nothing, and a random gap never goes under its minimum", async () => {
  await using site = await mockSite({
    "/robots.txt": "User-agent: *\nCrawl-delay: 0.01",
    "/": links("/1", "/2", "/3", "/4", "/5"),
  });
  await using bot = await testBot({ pace: { min_gap: "100ms", max_gap: "200ms" } });
  await bot.crawl([site.url()]);
  assert.equal(site.log.length, 8);
  assert.ok(shortest(site.log) >= 100);
});

Deno.test("gap: it carries over from one run to the next", async () => {
  await using site = await mockSite({ "/": links("/1", "/2") });
  await using bot = await testBot({ pace: { min_gap: "400ms", max_gap: "400ms" }, scope: { sitemaps: false } });
  for (let run = 0; run < 3; run++) await bot.crawl([site.url()], { maxPages: 1 });
  assert.deepEqual(site.pages(), ["/", "/1", "/2"]);
  assert.ok(shortest(site.log) >= 400);
});

Deno.test("gap: a delay of 12 hours is reported as not crawlable, and one of 11 still gets pages", async () => {
  await using closed = await mockSite({ "/robots.txt": "User-agent: *\nCrawl-delay: 43200" });
  await using slow = await mockSite({ "/robots.txt": "User-agent: *\nCrawl-delay: 39600" }, { address: "127.0.0.2" });
  await using bot = await testBot();
  assert.match((await bot.run("crawl", closed.url(), slow.url())).stdout, /127\.0\.0\.1: not crawlable/);
  for (let step = 0; step < 4; step++) {
    bot.skip(11.5 * HOUR);
    await bot.crawl();
  }
  assert.ok(closed.paths().every((path) => path === "/robots.txt"));
  assert.deepEqual(slow.paths().slice(0, 2), ["/robots.txt", "/"]);
});

Deno.test("back-off: each 429 or 503 doubles the whole site's gap, from 2 s", async () => {
  const statuses = [429, 503];
  await using site = await mockSite({
    "/": links("/a", "/b"),
    "/a": () => ({ status: statuses.shift() ?? 200, body: productPage("A") }),
  });
  await using bot = await testBot({ scope: { sitemaps: false } });
  await bot.crawl([site.url()]);
  assert.deepEqual(site.log.slice(2).map((hit) => hit.status), [429, 503, 200, 404]);
  const [first, second, eased] = gapsIn(site.log).slice(2);
  assert.ok(first >= 2000 && second >= 4000 && eased >= 2000, String([first, second, eased]));
  assert.equal((await bot.records()).length, 1);
  assert.ok((await bot.store.db.selectFrom("sites").selectAll().executeTakeFirst()).back_off_ms < 3000);
});

Deno.test("back-off: a long Retry-After is waited out in full, as a date too, and on a redirect", async () => {
  const replies = [
    { status: 429, headers: { "retry-after": String(40 * 86_400) } },
    { status: 503, headers: { "retry-after": new Date(Date.now() + 40 * DAY + HOUR).toUTCString() } },
    { status: 302, headers: { "retry-after": String(40 * 86_400), location: "/new" } },
  ];
  for (const reply of replies) {
    await using site = await mockSite({ "/": reply });
    await using bot = await testBot();
    await bot.crawl([site.url()]);
    bot.skip(40 * DAY - HOUR);
    await bot.crawl();
    assert.deepEqual(site.paths(), ["/robots.txt", "/"]);
    bot.skip(3 * HOUR);
    await bot.crawl([], { for: "1s" });
    assert.equal(site.paths()[2], "/robots.txt");
  }
});

Deno.test("back-off: a 430 counts as a 429, on a page or on robots.txt", async () => {
  await using site = await mockSite({ "/": { status: 430 } });
  await using closed = await mockSite({ "/robots.txt": { status: 430 } }, { address: "127.0.0.2" });
  await using bot = await testBot({ scope: { sitemaps: false } });
  await bot.crawl([site.url(), closed.url()], { for: "1500ms" });
  assert.deepEqual([site.paths(), closed.paths()], [["/robots.txt", "/"], ["/robots.txt"]]);
  const sites = await bot.store.db.selectFrom("sites").select("back_off_ms").execute();
  assert.deepEqual(sites.map((row) => row.back_off_ms), [2000, 2000]);
});
