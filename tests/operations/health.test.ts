import assert from "node:assert/strict";
import { VisitError } from "../../src/core/errors.ts";
import { DAY } from "../../src/core/time.ts";
import { createCrawlerIn } from "../../src/crawl/crawler.ts";
import { createTransport } from "../../src/net/transport.ts";
import { siteHealth } from "../../src/operations/health/health.ts";
import { withEtag } from "../audit/support.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const DESCRIBED = '<meta name="description" content="A page">';
const sound = (...hrefs) => links(...hrefs) + DESCRIBED;

/** Each kind's places, as paths with the path that links to them. */
async function findingsOf(bot, site = "127.0.0.1") {
  const path = (url) => url && new URL(url).pathname;
  const { findings } = await siteHealth(bot.store, site);
  assert.ok(findings.every(({ fix, places }) => fix && places.every(({ detail }) => detail)));
  return Object.fromEntries(findings.map(({ kind, places }) => [
    kind,
    places.map(({ url, linkedFrom }) => [path(url), path(linkedFrom)].filter(Boolean).join(" < ")).sort(),
  ]));
}

/** Crawls a mock site under its https address, as if a proxy in front of it had this certificate. */
function crawlSecurely(bot, site, certificate: () => number) {
  const connect = (network) => {
    const plain = createTransport(network);
    return {
      resolve: (host) => plain.resolve(host),
      close: () => plain.close(),
      async get(request, addresses) {
        const certificateExpiresAt = certificate();
        const url = Object.assign(new URL(request.url), { protocol: "http:" });
        return Object.assign(await plain.get({ ...request, url }, addresses), { certificateExpiresAt });
      },
    };
  };
  return createCrawlerIn({ connect, random: Math.random, workers: 0 }, { policy: bot.policy, store: bot.store })
    .run({ seeds: [site.url().replace("http:", "https:")] });
}

testOnBothEngines("health finds each problem, and where it is", async (database) => {
  await using site = await mockSite({
    "/": sound("/about", "/once", "/twice", "/moved", "/loop", "/bare", "/markup", "/p/1", "/slow"),
    "/about": sound("/dead", "/error"),
    "/error": { status: 500 },
    "/once": redirect("/about"),
    "/twice": redirect("/twice/b"),
    "/twice/b": redirect("/twice/c"),
    "/twice/c": redirect("/about"),
    "/moved": redirect("/nowhere"),
    "/loop": redirect("/loop/back"),
    "/loop/back": redirect("/loop"),
    "/bare": "<p>Hello</p>",
    "/markup": `${sound()}<script type="application/ld+json">{"@type": "Product",,</script>`,
    "/p/1": productPage("A-1", "4.20", DESCRIBED).replace("<p>£4.20", '<p class="price">£9.99'),
    "/slow": { body: sound(), delayMs: 3050 },
  });
  await using bot = await testBot({ database });
  await bot.crawl([site.url()]);
  const sent = site.log.length;
  const { "slow-page": slow, ...findings } = await findingsOf(bot);
  assert.ok(slow.includes("/slow"));
  assert.deepEqual(findings, {
    "missing-https": ["/"],
    "broken-link": ["/dead < /about", "/error < /about", "/loop < /", "/moved < /"],
    "markup-conflict": ["/p/1"],
    "bad-structured-data": ["/markup"],
    "redirect-chain": ["/twice < /"],
    "missing-title": ["/bare"],
    "missing-description": ["/bare"],
  });
  const { pagesVisited, pagesRead } = await siteHealth(bot.store, site.address);
  assert.deepEqual([pagesVisited, pagesRead, site.log.length], [new Set(site.pages()).size, 6, sent]);
});

Deno.test("a missing sitemap is a broken link only if robots.txt names it", async () => {
  await using guessed = await mockSite({ "/": sound(), "/sitemap.xml": redirect("/sitemap_index.xml") });
  await using named = await mockSite({ "/": sound(), "/robots.txt": "Sitemap: /sitemap.xml" }, {
    address: "127.0.0.2",
  });
  await using bot = await testBot();
  await bot.crawl([guessed.url(), named.url()]);
  assert.ok(guessed.paths().includes("/sitemap_index.xml"));
  assert.equal((await findingsOf(bot))["broken-link"], undefined);
  assert.deepEqual((await findingsOf(bot, named.address))["broken-link"], ["/sitemap.xml < /robots.txt"]);
});

Deno.test("certificates and mixed content are judged over https, and a fixed problem goes", async () => {
  await using site = await mockSite({
    "/": `${sound("/bare", "/dead")}<script src="http://cdn.example/a.js"></script>`,
    "/bare": withEtag(links()),
  });
  await using bot = await testBot();
  await crawlSecurely(bot, site, () => Date.now() + 9 * DAY);
  const kinds = async () => Object.keys(await findingsOf(bot)).filter((kind) => kind !== "slow-page");
  assert.deepEqual(await kinds(), ["certificate", "broken-link", "mixed-content", "missing-description"]);
  assert.match((await siteHealth(bot.store, site.address)).findings[0].places[0].detail, /expires in 9d/);

  Object.assign(site.routes, { "/": sound("/bare", "/dead"), "/dead": sound() });
  bot.skip(7 * DAY);
  await crawlSecurely(bot, site, () => Date.now() + 90 * DAY);
  // The 304 says that this page is as it was.
  assert.deepEqual(await kinds(), ["missing-description"]);

  bot.skip(7 * DAY);
  await crawlSecurely(bot, site, () => {
    throw new VisitError("tls-failure", "certificate has expired");
  });
  assert.deepEqual(await kinds(), ["certificate", "missing-description"]);
});

Deno.test("the command says what it rests on, and how to fix each finding", async () => {
  await using site = await mockSite({ "/": sound("/dead") });
  await using down = await mockSite({ "/robots.txt": { status: 500 } }, { address: "127.0.0.2" });
  await using bot = await testBot();
  await bot.crawl([site.url(), down.url()]);
  const { code, stdout } = await bot.run("health", site.url());
  assert.equal(code, 0);
  assert.match(stdout, /in 2 pages visited \(1 read\)[^]*Broken links \(1\)\n.*\/dead\n.*Linked from .*\n {2}Fix: /);
  const [report] = (await bot.run("health", down.address, "--json")).json();
  assert.deepEqual([report.pagesVisited, report.findings.map(({ kind }) => kind)], [0, ["unreachable"]]);
  assert.equal((await bot.run("health", "typo.example")).code, 2);
});
