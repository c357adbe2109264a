import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { DAY, HOUR } from "../../src/core/time.ts";
import { defineExtractor } from "../../src/extract/define.ts";
import { siteQualities, siteQuality } from "../../src/operations/sites/quality.ts";
import { siteStatuses } from "../../src/operations/sites/site-status.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { checkQuality } from "../../src/site/quality/check.ts";
import { addSites } from "../../src/store/sites.ts";
import { Simulation } from "../simulation/simulation.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { served, wordsOf } from "../web/console/support.ts";

const unpriced = (n) => `<title>Part ${n}</title><h1>Part ${n}</h1><p>SKU: AB-${n}</p><button>Add to basket</button>`;
const named = (name, sku) => productPage(sku).replaceAll(`Part ${sku}`, name);
const always = (page) => ({ page });
const later = (page) => ({ page: (n, isLater) => isLater ? page(n) : undefined });

/** Each fault's warning, and what the shop sends in place of its nth product. */
const BROKEN = [
  ["no-records", always(() => "<title>Loading</title><div id=app></div>")],
  ["no-records", { robots: { body: "User-agent: *\nDisallow: /" } }],
  ["missing-field", always(unpriced)],
  ["missing-field", always((n) => n % 2 ? unpriced(n) : undefined)],
  ["missing-field", always((n) => `${unpriced(n)}<p class="price">$4.20</p>`)],
  ["shared-key", always((n) => named(["Hinge", "Bolt", "Washer", "Spring"][n], "SAME"))],
  ["failing", always((n) => n > 0 ? { status: 500 } : undefined)],
  ["failing", { robots: { status: 503 } }],
  ["failing", always((n) => n > 0 ? { status: 403 } : undefined)],
  ["failing", later(() => redirect("/maintenance"))],
  ["sudden-change", later((n) => productPage(`AB-${n}`, "420.00"))],
  ["sudden-change", later((n) => n > 0 ? { status: 410 } : undefined)],
  ["sudden-change", later(() => "<title>New look</title><div id=app></div>")],
  ["sudden-change", later((n) => productPage(`AB-${n}`).replace("GBP", "EUR").replace("£", "€"))],
  ["behind", { products: 200, robots: { body: "User-agent: *\nCrawl-delay: 21600" } }],
];

/** What sound shops do. */
const SOUND = [
  {},
  always((n) => n === 3 ? { status: 404 } : undefined),
  always((n) => n === 3 ? unpriced(n) : undefined),
  later((n) => productPage(`AB-${n}`, "4.90")),
  later((n) => n === 0 ? { status: 410 } : undefined),
  later((n) => n === 0 ? productPage(`AB-${n}`, "1.00") : undefined),
];

function shopOf(name, { page, robots, products = 4 }, laterFrom) {
  const paths = Array.from({ length: products }, (_, n) => `/p/${n}`);
  const reply = ({ pathname }, _, now) => {
    const n = paths.indexOf(pathname);
    if (pathname === "/robots.txt") return robots ?? { status: 404 };
    if (n < 0) return pathname === "/sitemap.xml" ? { status: 404 } : { body: links(...paths) };
    const answer = page?.(n, now >= laterFrom) ?? productPage(`AB-${n}`);
    return typeof answer === "string" ? { body: answer } : answer;
  };
  return { name, log: [], reply };
}

/** Set QUALITY_SHOPS=300 for a crawl of full size. */
const SHOPS = Number(Deno.env.get("QUALITY_SHOPS") ?? 42);

Deno.test(`among ${SHOPS} shops, quality names the 30 that are broken and no other`, async () => {
  await using simulation = new Simulation(7);
  const kinds = Array.from({ length: SHOPS }, (_, n) => n < 30 ? BROKEN[n % 15] : [undefined, SOUND[n % 6]]);
  const shops = kinds.map(([, kind], n) => shopOf(`shop${n}.com`, kind, simulation.start + DAY));
  await simulation.run(2, shops, { promises: { signed: false } });
  const qualities = await simulation.clock.run(Array.fromAsync(siteQualities(simulation.store, simulation.policy)));
  const codesOf = new Map(qualities.map(({ site, warnings }) => [site, warnings.map(({ code }) => code)]));
  const wrong = kinds.flatMap(([code], n) => {
    const codes = codesOf.get(shops[n].name);
    return (code ? codes.includes(code) : codes.length === 0) ? [] : `${shops[n].name}: ${codes}, not ${code}`;
  });
  assert.deepEqual(wrong, []);
  assert.equal(qualities.findIndex(({ warnings }) => warnings.length === 0), 30);
  for await (const { site, state } of siteStatuses(simulation.store)) {
    if (codesOf.get(site).length > 0) assert.notEqual(state, "up-to-date", site);
  }
});

const routesOf = (page) => ({
  "/": links("/p/0", "/p/1", "/p/2", "/p/3"),
  ...Object.fromEntries([0, 1, 2, 3].map((n) => [`/p/${n}`, page(n)])),
});

testOnBothEngines("the command, the console and the metrics agree on a site's fill and warnings", async (database) => {
  await using site = await mockSite(routesOf((n) => n === 0 ? productPage("AB-0") : unpriced(n)));
  await using bot = await testBot({ seeds: [site.url()], database });
  await bot.crawl();
  const [{ records, fill, warnings }] = (await bot.run("quality", "--json")).json();
  assert.deepEqual([records, fill.name, fill.price, fill.gtin], [4, 1, 0.25, 0]);
  const [{ examples, ...warning }, ...others] = warnings;
  assert.deepEqual([warning, others], [{
    code: "missing-field",
    detail: "75% of its records have no price",
    fix: "Teach the right price on one of the examples.",
  }, []]);
  assert.deepEqual(examples.map(({ url }) => url).sort(), [1, 2, 3].map((n) => site.url(`/p/${n}`)));

  await using web = served(bot);
  assert.match(
    wordsOf(await web.read("/quality")),
    /Look at these first.*127\.0\.0\.1 Missing field 75% .* 4 100% 25%/,
  );
  assert.match(wordsOf(await web.read(`/sites/${site.address}/quality`)), /Price 25%/);
  const { text } = await web.read("/metrics");
  assert.match(text, /^houseguest_quality_warnings\{code="missing-field"\} 1$/m);
  assert.match(text, /^houseguest_field_fill_ratio\{field="price"\} 0.25$/m);

  await addOptOut(bot.store, site.address, { by: "staff" });
  assert.deepEqual((await siteQuality(bot.store, bot.policy, site.address)).warnings, []);
  assert.equal(await siteQuality(bot.store, bot.policy, "other.example"), undefined);
});

Deno.test("a sudden change is shown for a week, and is then the site's normal", async () => {
  await using site = await mockSite(routesOf((n) => productPage(`AB-${n}`)));
  await using bot = await testBot({ seeds: [site.url()] });
  const codesAfter = async (ms) => {
    bot.skip(ms);
    await bot.crawl();
    return (await siteQuality(bot.store, bot.policy, site.address)).warnings.map(({ code }) => code);
  };
  assert.deepEqual(await codesAfter(0), []);
  site.routes = routesOf((n) => productPage(`AB-${n}`, "0.04"));
  assert.deepEqual(await codesAfter(DAY + HOUR), ["sudden-change"]);
  assert.deepEqual(await codesAfter(4 * DAY), ["sudden-change"]);
  assert.deepEqual(await codesAfter(4 * DAY), []);
});

Deno.test("an interrupted check stops early, and the next one takes up the sites that it left", async () => {
  await using bot = await testBot();
  const { store, policy } = bot;
  await store.write((tx) => addSites(tx, Array.from({ length: 60 }, (_, index) => `shop-${index}.example`)));
  const checked = async () => (await store.db.selectFrom("site_quality").select("site").execute()).length;
  await checkQuality(store, policy, { maxAgeMs: DAY, signal: AbortSignal.abort() });
  assert.ok(await checked() < 60);
  await checkQuality(store, policy, { maxAgeMs: DAY });
  assert.equal(await checked(), 60);
});

testOnBothEngines("text that did not decode is never published, and quality names the cause", async (database) => {
  const latin1 = (n, charset) => ({
    headers: { "content-type": `text/html${charset}` },
    body: Buffer.from(named("Café press", n === 0 ? "Ä-0" : `AB-${n}`), "latin1"),
  });
  await using silent = await mockSite(routesOf((n) => latin1(n, "")));
  await using declared = await mockSite(routesOf((n) => latin1(n, "; charset=iso-8859-1")), { address: "127.0.0.2" });
  await using bot = await testBot({ seeds: [silent.url(), declared.url()], database });
  const headings = defineExtractor({
    type: "heading",
    extract: (page) => page.text("h1") && { key: page.text("h1"), data: { all: [{ text: page.text("h1") }], n: 1 } },
  });
  await bot.crawl([], { extractors: [headings] });

  assert.doesNotMatch(JSON.stringify([await bot.records(), await bot.changes()]), /\ufffd|%EF%BF%BD/);
  const dataOf = async (site, type) => (await bot.records({ site: site.address, type })).map(({ data }) => data);
  assert.deepEqual((await dataOf(silent, "product")).map(({ price }) => price), Array(4).fill("4.20"));
  assert.deepEqual(await dataOf(silent, "heading"), [{ n: 1 }]);
  assert.deepEqual((await dataOf(declared, "product")).map(({ name }) => name), Array(4).fill("Café press"));
  const warningsOf = async (site) => (await siteQuality(bot.store, bot.policy, site.address)).warnings;
  const [cause] = await warningsOf(silent);
  assert.equal(cause.code, "unreadable-text");
  assert.match(cause.detail, /on 4 of its last 5 pages.*charset/);
  assert.ok((await warningsOf(declared)).every(({ code }) => code !== "unreadable-text"));
});
