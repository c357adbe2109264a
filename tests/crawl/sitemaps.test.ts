import assert from "node:assert/strict";
import { setTimeout as delay } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { DAY } from "../../src/core/time.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const urlset = (...entries) =>
  `<urlset>${
    entries.map(([url, lastmod]) => `<url><loc>${url}</loc>${lastmod ? `<lastmod>${lastmod}</lastmod>` : ""}</url>`)
      .join("")
  }</urlset>`;
const index = (...urls) =>
  `<sitemapindex>${urls.map((url) => `<sitemap><loc>${url}</loc></sitemap>`).join("")}</sitemapindex>`;

Deno.test("sitemaps of every form are read by their content, and list only their own site", async () => {
  await using outside = await mockSite({}, { address: "127.0.0.3" });
  await using cdn = await mockSite({}, { address: "127.0.0.2" });
  await using site = await mockSite({});
  cdn.routes["/shop.xml"] = urlset([site.url("/from-cdn")], [cdn.url("/not-ours")]);
  site.routes = {
    "/robots.txt": `Sitemap: ${site.url("/index.xml")}\nSitemap: ${cdn.url("/shop.xml")}`,
    "/index.xml": index(...["/packed.xml", "/plain.xml.gz", "/list.txt", "/rss", "/atom", "/index.xml"].map(site.url)),
    "/packed.xml": { body: gzipSync(urlset([site.url("/from-gzip")], [outside.url()])) },
    "/plain.xml.gz": urlset([site.url("/from-plain")]),
    "/list.txt": `${site.url("/from-text")}\r\n`,
    "/rss": `<rss><channel><item><link>${site.url("/from-rss")}</link></item></channel></rss>`,
    "/atom": `<feed><entry><link href="${site.url("/from-atom")}"/></entry></feed>`,
  };
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  const found = site.paths().filter((path) => path.startsWith("/from-")).sort();
  assert.deepEqual(found, ["atom", "cdn", "gzip", "plain", "rss", "text"].map((form) => `/from-${form}`));
  assert.ok(!site.paths().includes("/sitemap.xml"), "there is no guess where robots.txt names one");
  assert.deepEqual([cdn.paths(), outside.log], [["/robots.txt", "/shop.xml"], []]);
});

Deno.test("there is no guess at a sitemap on Amazon S3, and a sitemap can be a seed", async () => {
  await using site = await mockSite({
    "/robots.txt": { headers: { server: "AmazonS3" } },
    "/sitemap.xml": { status: 403 },
    "/a": productPage("A"),
  });
  site.routes["/feed"] = { headers: { "content-type": "application/xml" }, body: urlset([site.url("/a")]) };
  await using bot = await testBot();
  await bot.crawl([site.url("/feed")]);
  assert.deepEqual(site.paths(), ["/robots.txt", "/feed", "/a"]);
});

Deno.test("a page that changes comes back sooner than one that does not, within the bounds", async () => {
  let price = 1;
  await using site = await mockSite({
    "/": links("/busy", "/still"),
    "/busy": () => productPage("B", `${price++}.00`),
    "/still": productPage("S"),
  });
  await using bot = await testBot();
  const days = { "/busy": [], "/still": [] };
  for (let day = 0; day < 20; day++) {
    await bot.crawl([site.url()]);
    for (const hit of site.log.splice(0)) days[hit.path]?.push(day);
    bot.skip(DAY);
  }
  assert.equal(days["/busy"].length, 20);
  assert.deepEqual(days["/still"], [0, 1, 3, 7, 13, 19]);
});

Deno.test("lastmod puts an unchanged page off, and brings a changed one forward", async () => {
  await using site = await mockSite({ "/a": productPage("A"), "/b": productPage("B") });
  await using bot = await testBot();
  let changedAt = "2020-01-01";
  site.routes["/sitemap.xml"] = () => urlset([site.url("/a"), changedAt], [site.url("/b"), "2020-01-01"]);
  const days = { "/a": [], "/b": [] };
  for (let day = 0; day < 7; day++) {
    if (day === 4) changedAt = new Date(await bot.store.now()).toISOString();
    await bot.crawl([site.url()]);
    for (const hit of site.log.splice(0)) days[hit.path]?.push(day);
    bot.skip(DAY);
  }
  assert.deepEqual(days, { "/a": [0, 1, 4], "/b": [0, 1] });
});

const longSitemap = (site, entries) => ({
  headers: { "content-type": "application/xml" },
  body: `<urlset>${
    Array.from({ length: entries }, (_, n) => `<url><loc>${site.url(`/product/${n}`)}</loc></url>`).join("")
  }</urlset>`,
});

const storedUrls = async ({ store }) =>
  (await store.db.selectFrom("urls").select("url").where("depth", "=", 1).execute()).length;

Deno.test("a long sitemap joins the queue in steps, and an interrupted run leaves the rest to the next", async () => {
  await using site = await mockSite({ "/": links() });
  site.routes["/sitemap.xml"] = longSitemap(site, 4500);
  await using bot = await testBot();
  const interrupt = new AbortController();
  const onEvent = ({ purpose }) => purpose === "sitemap" && interrupt.abort();
  await bot.crawl([site.url()], { signal: interrupt.signal, onEvent });
  assert.ok(await storedUrls(bot) <= 2000);

  await Promise.all([bot.crawl([], { maxPages: 1 }), bot.crawl([], { maxPages: 1 })]);
  assert.equal(await storedUrls(bot), 4500);
  assert.equal(site.paths().filter((path) => path === "/sitemap.xml").length, 1);
  assert.deepEqual(await bot.store.db.selectFrom("sitemap_parts").selectAll().execute(), []);
});

testOnBothEngines("two runs finish the sitemap that a killed one had begun, and lose no entry", async (database) => {
  await using site = await mockSite({ "/": links() });
  site.routes["/sitemap.xml"] = longSitemap(site, 12_500);
  await using bot = await testBot({ database, network: { lease: "2s" } });
  const child = bot.spawn(["crawl", site.url()]);
  while (await storedUrls(bot) < 2000) await delay(5);
  child.kill("SIGKILL");
  await child.output();
  assert.match((await bot.run("status")).stdout, /Pending: sitemap/);

  await Promise.all([bot.crawl([], { maxPages: 1 }), bot.crawl([], { maxPages: 1 })]);
  assert.equal(await storedUrls(bot), 12_500);
  assert.equal(site.paths().filter((path) => path === "/sitemap.xml").length, 1);
  // The last page may have begun a sweep of the queue, which is the next run's to finish.
  assert.doesNotMatch((await bot.run("status")).stdout, /Pending:.*sitemap/);
  assert.deepEqual(await bot.store.db.selectFrom("sitemap_parts").selectAll().execute(), []);
});

Deno.test("a run does not end as done while a sitemap's later entries are on their way", async () => {
  await using site = await mockSite({ "/": links(), "/product/2400": productPage("LAST") });
  site.routes["/sitemap.xml"] = longSitemap(site, 2500);
  await using bot = await testBot({ scope: { include: ["/product/2400"] } });
  await bot.crawl([site.url()]);
  assert.deepEqual((await bot.records()).map(({ key }) => key), ["LAST"]);
});
