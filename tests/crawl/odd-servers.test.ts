import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { siteHealth } from "../../src/operations/health/health.ts";
import { siteStatus } from "../../src/operations/sites/site-status.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";

const WARNING = "<br />\n<b>Warning</b>: Undefined variable in <b>/var/www/a.php</b> on line <b>7</b><br />\n";
const sitemapOf = (hit) => `<?xml version="1.0"?><urlset><url><loc>http://${hit.host}/p/1</loc></url></urlset>`;

Deno.test("a sitemap is read after a warning, with 404, or as a seed that is sent as HTML", async () => {
  for (
    const [seed, reply, found] of [
      ["/", (hit) => WARNING + sitemapOf(hit), true],
      ["/", (hit) => ({ status: 404, body: sitemapOf(hit) }), true],
      ["/sitemap.xml", (hit) => WARNING + sitemapOf(hit), true],
      ["/", (hit) => ({ status: 404, body: `Not found. Try\nhttp://${hit.host}/p/1\n` }), false],
    ]
  ) {
    await using site = await mockSite({ "/": links(), "/sitemap.xml": reply, "/p/1": productPage("A1") });
    await using bot = await testBot();
    await bot.crawl([site.url(seed)]);
    assert.equal(site.paths().includes("/p/1"), found);
  }
});

Deno.test("no sitemap is guessed at where a missing file is refused, until robots.txt names one", async () => {
  const store = { server: "cloudflare", "x-amz-request-id": "4442587FB7D0A2F9" };
  for (const [ofRobots, ofSeed] of [[store, {}], [{}, store], [{ "x-goog-generation": "1" }, {}]]) {
    await using site = await mockSite({
      "/robots.txt": { headers: ofRobots, body: "User-agent: *\nAllow: /" },
      "/": { headers: ofSeed, body: productPage("A1") },
      "/sitemap.xml": { status: 403 },
    });
    await using bot = await testBot();
    await bot.crawl([site.url()]);
    bot.skip(2 * DAY);
    await bot.crawl([site.url()]);
    assert.ok(!site.paths().includes("/sitemap.xml"));
    site.routes["/robots.txt"].body += "\nSitemap: /sitemap.xml";
    site.routes["/sitemap.xml"] = sitemapOf;
    bot.skip(2 * DAY);
    await bot.crawl([site.url()]);
    assert.ok(site.paths().includes("/p/1"));
  }
});

Deno.test("CloudFront's own headers do not stop the guess", async () => {
  await using site = await mockSite(() => ({ headers: { "x-amz-cf-id": "a", "x-amz-cf-pop": "LHR" }, body: "" }));
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.ok(site.paths().includes("/sitemap.xml"));
});

Deno.test("a redirect loop that sets a cookie says that the site needs cookies, and no other does", async () => {
  const withCookie = (location) => ({ status: 302, headers: { location, "set-cookie": "seen=1" } });
  for (
    const [routes, needsCookies] of [
      [{ "/": withCookie("/") }, true],
      [{ "/": withCookie("/check"), "/check": redirect("/") }, true],
      [{ "/robots.txt": redirect("/set"), "/set": withCookie("/robots.txt") }, true],
      [{ "/": redirect("/check"), "/check": redirect("/") }, false],
    ]
  ) {
    await using site = await mockSite(routes);
    await using bot = await testBot();
    await bot.crawl([site.url()]);
    for (const report of [await siteStatus(bot.store, site.address), await siteHealth(bot.store, site.address)]) {
      assert.equal(JSON.stringify(report).includes("the site needs cookies"), needsCookies, JSON.stringify(report));
    }
    assert.ok(site.log.every(({ headers }) => !headers.cookie));
  }
});
