import assert from "node:assert/strict";
import { gzipSync } from "node:zlib";
import { DAY, HOUR } from "../../src/core/time.ts";
import { testBot } from "../support/bot.ts";
import { gapsIn, links, mockSite, productPage, redirect } from "../support/mock-site.ts";

const PAGES = { "/": links("/open", "/closed"), "/open": productPage("OPEN"), "/closed": productPage("CLOSED") };
const CLOSED = "User-agent: *\nDisallow: /closed";

async function pagesUnder(robots, more = {}) {
  await using site = await mockSite({ ...PAGES, "/robots.txt": robots, ...more });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.equal(site.paths()[0], "/robots.txt");
  return site.pages().filter((path) => path in PAGES).sort();
}

Deno.test("robots-first: the bot's own groups count, else *", async () => {
  assert.deepEqual(await pagesUnder(CLOSED), ["/", "/open"]);
  assert.deepEqual(await pagesUnder("User-agent: *\nDisallow: /\n\nUser-agent: testbot\nDisallow: /open"), [
    "/",
    "/closed",
  ]);
  assert.deepEqual(await pagesUnder("User-agent: TestBot\nDisallow: /"), []);
});

Deno.test("robots-first: each port has its own file, read before its pages", async () => {
  await using second = await mockSite({ ...PAGES, "/robots.txt": "User-agent: *\nDisallow: /open" });
  await using first = await mockSite({ ...PAGES, "/robots.txt": CLOSED, "/open": links(second.url()) });
  await using bot = await testBot();
  await bot.crawl([first.url()]);
  assert.equal(second.paths()[0], "/robots.txt");
  assert.deepEqual([first.pages(), second.pages()], [["/", "/open"], ["/", "/closed"]]);
});

Deno.test("robots-first: odd files are obeyed", async () => {
  const padding = "# filler\n".repeat(60_000);
  for (
    const robots of [
      `\ufeff${CLOSED}`,
      CLOSED.replace("\n", "\r"),
      padding + CLOSED,
      `${CLOSED}\n${padding.repeat(3)}`,
      { body: gzipSync(CLOSED), headers: { "content-encoding": "gzip" } },
      { body: CLOSED, headers: { "content-type": "text/html" } },
    ]
  ) assert.deepEqual(await pagesUnder(robots), ["/", "/open"]);
  assert.deepEqual(await pagesUnder("<!doctype html><title>Home</title><p>Welcome"), ["/", "/closed", "/open"]);
});

Deno.test("robots-first: a chain of five redirects is followed, and a loop means no crawling", async () => {
  const chain = Object.fromEntries([1, 2, 3, 4].map((hop) => [`/r${hop}`, redirect(`/r${hop + 1}`)]));
  assert.deepEqual(await pagesUnder(redirect("/r1"), { ...chain, "/r5": CLOSED }), ["/", "/open"]);
  assert.deepEqual(await pagesUnder(redirect("/r1"), { "/r1": redirect("/robots.txt") }), []);
});

Deno.test("robots-first: a hop to another site waits its turn there, and the rules bind the first origin", async () => {
  await using other = await mockSite({ "/": links("/1", "/2"), "/rules.txt": CLOSED }, { address: "127.0.0.2" });
  await using site = await mockSite({ ...PAGES, "/robots.txt": redirect(other.url("/rules.txt")) });
  await using bot = await testBot({ pace: { min_gap: "100ms", max_gap: "100ms" } });
  await bot.crawl([site.url(), other.url()]);
  assert.deepEqual(site.pages(), ["/", "/open"]);
  assert.ok(other.paths().includes("/rules.txt"));
  assert.ok(Math.min(...gapsIn(other.log)) >= 100);
});

Deno.test("robots-failure: a missing file means open", async () => {
  for (const status of [400, 404, 410]) assert.deepEqual(await pagesUnder({ status }), ["/", "/closed", "/open"]);
});

Deno.test("robots-failure: a server error, 429, no answer or half a file means no crawling", async () => {
  const hangUp = (_, response) => void response.destroy();
  const half = (_, response) =>
    void response.writeHead(200, { "content-length": 999 }).write("User-agent: *\n", () => response.destroy());
  for (const robots of [{ status: 500 }, { status: 503 }, { status: 429 }, hangUp, half]) {
    assert.deepEqual(await pagesUnder(robots), []);
  }
});

Deno.test("robots-failure: an old copy is no excuse, and crawling resumes when the file is back", async () => {
  await using site = await mockSite({ ...PAGES, "/robots.txt": CLOSED });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  site.routes["/robots.txt"] = { status: 500 };
  site.log.length = 0;
  bot.skip(2 * DAY);
  await bot.crawl();
  assert.deepEqual(site.paths(), ["/robots.txt"]);
  assert.equal((await bot.records()).length, 1);

  site.routes["/robots.txt"] = CLOSED;
  bot.skip(HOUR);
  await bot.crawl();
  assert.deepEqual(site.pages(), ["/", "/open"]);
});

Deno.test("robots-redirect: each target of a redirect is checked against its own robots.txt", async () => {
  await using other = await mockSite({ ...PAGES, "/robots.txt": CLOSED }, { address: "127.0.0.2" });
  await using site = await mockSite({
    "/robots.txt": CLOSED,
    "/a": redirect("/closed"),
    "/b": redirect(other.url("/closed")),
  });
  await using bot = await testBot();
  await bot.crawl([site.url("/a"), site.url("/b")]);
  assert.deepEqual(site.pages(), ["/a", "/b"]);
  assert.deepEqual([other.paths()[0], other.pages()], ["/robots.txt", []]);
});

Deno.test("robots-fresh: the file is read daily while there are live records, even if no page is due", async () => {
  await using shop = await mockSite({ "/": productPage("A") });
  await using empty = await mockSite({ "/": links() }, { address: "127.0.0.2" });
  await using bot = await testBot({ revisit: { min: "5d", max: "6d" } });
  await bot.crawl([shop.url(), empty.url()]);
  shop.log.length = empty.log.length = 0;
  for (let hour = 6; hour <= 72; hour += 6) {
    bot.skip(6 * HOUR);
    await bot.crawl();
    assert.equal(shop.log.length, Math.floor(hour / 24));
  }
  assert.deepEqual([shop.paths(), empty.paths()], [["/robots.txt", "/robots.txt", "/robots.txt"], []]);
});

Deno.test("robots-fresh: a queue that has waited a day is judged by the new file", async () => {
  await using site = await mockSite({ ...PAGES, "/robots.txt": "User-agent: *\nDisallow: /open" });
  await using bot = await testBot();
  await bot.crawl([site.url()], { maxPages: 1 });
  site.routes["/robots.txt"] = CLOSED;
  site.log.length = 0;
  bot.skip(DAY);
  await bot.crawl();
  assert.equal(site.paths()[0], "/robots.txt");
  assert.deepEqual(site.pages().sort(), ["/", "/open"]);
});

Deno.test("robots-first: a Disallow that is a whole URL binds its own host, and no other", async () => {
  await using site = await mockSite({ "/": links("/own/1", "/other/1", "/port/1", "/secure/1") });
  const rules = [site.url("/own"), "http://other.example/other", `http://${site.address}:1/port`];
  rules.push(`HTTPS://${site.address}/secure`);
  site.routes["/robots.txt"] = ["User-agent: *", ...rules.map((url) => `Disallow: ${url}`)].join("\n");
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages().sort(), ["/", "/other/1", "/port/1"]);
});
