import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { pauseSite } from "../../src/registers/pauses.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";
import { PASSWORD, testOnBothEngines } from "../support/postgres.ts";

testOnBothEngines("the commands crawl a site, report on it and export it", async (database) => {
  await using site = await mockSite({
    "/robots.txt": "User-agent: *\nDisallow: /private\n",
    "/": links("/p/1", "/p/2", "/private"),
    "/p/1": productPage("A-1", "1.00"),
    "/p/2": productPage("A-2", "2.00"),
  });
  await using bot = await testBot({ database, seeds: [site.url()] });
  const crawl = await bot.run("crawl", "--verbose");
  assert.equal(crawl.code, 0, crawl.stderr);
  assert.deepEqual(site.pages().sort(), ["/", "/p/1", "/p/2"]);

  const [status, records, changes] = await Promise.all([
    bot.run("status", "--json"),
    bot.run("export", "--type", "product"),
    bot.run("export", "--changes"),
  ]);
  assert.deepEqual(status.json().map(({ site, state }) => [site, state]), [[site.address, "up-to-date"]]);
  assert.deepEqual(records.json().map(({ key, data }) => [key, data.price]).sort(), [["A-1", "1.00"], ["A-2", "2.00"]]);
  const [first, second] = changes.json();
  assert.deepEqual([changes.json().map(({ change }) => change), first.cursor < second.cursor], [
    ["added", "added"],
    true,
  ]);
  for (const { stdout, stderr } of [crawl, status, records, changes]) assert.ok(!(stdout + stderr).includes(PASSWORD));
});

/** PostgreSQL refuses what SQLite lets by: NUL, fractions in whole columns, huge numbers and long index entries. */
const noise = (length) => randomBytes(length).toString("base64url").slice(0, length);
const home = (reply) => ({ "/": reply });
const product = (fields) =>
  `<h1>Part</h1><script type="application/ld+json">${
    JSON.stringify({ "@type": "Product", name: "Part", offers: { price: "1.00", priceCurrency: "GBP" }, ...fields })
  }</script>`;
const sitemap = (entry) => ({
  "/": links(),
  "/sitemap.xml": ({ host }) => ({
    headers: { "content-type": "application/xml" },
    body: `<urlset><url><loc>http://${host}/a</loc>${entry}</url></urlset>`,
  }),
});
const ODD_SITES = {
  "a long SKU": home(product({ sku: noise(6000) })),
  "a long SKU of wide letters": home(
    product({ sku: [...noise(1500)].map((c, i) => String.fromCharCode(0x4e00 + c.charCodeAt(0) * 97 + i)).join("") }),
  ),
  "NUL and half a letter in a SKU": home(product({ sku: "A\0B\ud800" })),
  "NUL in a link and a canonical URL": home(`<link rel="canonical" href="/c\0"><a href="/a\0b?x=%00">\0</a>`),
  "long links": home(links(`/${noise(2000)}`, `/a?${noise(2000)}=1`, `/${noise(3000)}`)),
  "a long redirect": home(redirect(`/${noise(5000)}`)),
  "a long redirect of robots.txt": { "/robots.txt": redirect(`/${noise(5000)}`) },
  "a long sitemap address": { "/robots.txt": `Sitemap: /${noise(5000)}.xml` },
  "NUL in robots.txt": { "/robots.txt": "User-agent: *\nDisallow: / #\0\nContent-Signal: search=\0" },
  "a fractional Crawl-delay": { "/robots.txt": "User-agent: *\nCrawl-delay: 0.00123" },
  "a huge Crawl-delay": { "/robots.txt": `User-agent: *\nCrawl-delay: ${"9".repeat(40)}` },
  "a huge Retry-After": home({ status: 429, headers: { "retry-after": "9".repeat(40) } }),
  "a fractional Retry-After": home({ status: 429, headers: { "retry-after": "100.0005" } }),
  "a far unavailable_after": home(product({}) + `<meta name="robots" content="unavailable_after: 9999-12-31">`),
  "odd sitemap numbers": sitemap("<lastmod>9999-12-31T00:00:00.1234Z</lastmod><priority>0.3333</priority>"),
};

testOnBothEngines("odd values from a site do not end the crawl", async (database) => {
  await using stack = new AsyncDisposableStack();
  await using bot = await testBot({ database });
  const failures = [];
  for (const [index, [oddity, routes]] of Object.entries(ODD_SITES).entries()) {
    const site = stack.use(await mockSite(routes, { address: `127.0.3.${index + 1}` }));
    await bot.crawl([site.url()]).catch((error) => failures.push(`${oddity}: ${error.message}`));
    await pauseSite(bot.store, site.address);
    assert.ok(site.log.length > 0, oddity);
  }
  assert.deepEqual(failures, []);
  const status = await bot.run("status");
  assert.equal(status.code, 0, status.stderr);
});
