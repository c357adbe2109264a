import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { extractPage } from "../../src/crawl/extract-page.ts";
import { PageWorker } from "../../src/crawl/workers/page-worker.ts";
import { createCrawler } from "../../src/mod.ts";
import { explainUrl } from "../../src/operations/sites/explain.ts";
import { parsePage } from "../../src/parse/page.ts";
import { openStore } from "../../src/records/record-store.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { lessonsFor } from "../../src/site/reading/lessons.ts";
import { optionsWith } from "../extract/options.ts";
import { testBot } from "../support/bot.ts";
import { compared, framed, partsList, shopRoutes, SHOPS } from "../support/generated-sites.ts";
import { mockSite } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const [unlabelled, table] = Object.values(SHOPS);
const parts = partsList(12);
const rowsOf = ({ store }, table) => store.db.selectFrom(table).selectAll().execute();
const placesOf = async (bot) => (await rowsOf(bot, "beliefs")).filter(({ kind }) => kind === "place");
const saidOf = async (bot, url) =>
  (await explainUrl(bot.store, bot.policy, new URL(url))).beliefs.map(({ says }) => says);

testOnBothEngines(
  "a lesson outlasts the process, is explained, holds no text and goes with the site",
  async (database) => {
    await using site = await mockSite(shopRoutes(unlabelled, parts));
    await using bot = await testBot({ seeds: [site.url()], database });
    await bot.crawl([], { maxPages: 5 });
    await using other = await openStore(bot.policy);
    await createCrawler({ policy: bot.policy, store: other }).run();
    const records = await bot.records();
    assert.deepEqual(...compared(records, parts, unlabelled));
    assert.deepEqual(records.find(({ key }) => key === parts[0].sku).evidence.sku, {
      source: "template",
      text: "ZX-410",
    });

    assert.ok((await saidOf(bot, site.url("/goods/g0"))).includes("the sku is in div.sheet > div.c"));
    assert.match(
      (await bot.run("explain", site.url("/goods/g0"))).stdout,
      /Belief: +the sku is in .* \(held, last checked 20/,
    );
    const stored = JSON.stringify(await rowsOf(bot, "beliefs"));
    assert.doesNotMatch(
      stored + JSON.stringify(await rowsOf(bot, "belief_pages")),
      /Brass|ZX-4|Acme|Northern|Made to last/,
    );
    assert.ok(stored.length < 3000);

    await addOptOut(bot.store, site.address, { by: "staff" });
    await bot.crawl();
    assert.deepEqual([await rowsOf(bot, "beliefs"), await rowsOf(bot, "belief_pages")], [[], []]);
  },
);

Deno.test("a Worker reads a page with its site's memory", async () => {
  await using site = await mockSite(shopRoutes(unlabelled, parts));
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  const context = await lessonsFor(bot.store, (await rowsOf(bot, "urls")).find(({ url }) => url.endsWith("/g0")));
  const odd = partsList(17)[16];
  const worker = new PageWorker();
  try {
    const options = optionsWith({ types: ["product"], site: context });
    const { extraction } = await worker.read(new TextEncoder().encode(unlabelled.page(odd)), {
      url: site.url("/goods/g16"),
      options,
    });
    assert.deepEqual(extraction.findings.map(({ key }) => key), [odd.sku]);
  } finally {
    worker.close();
  }
});

Deno.test("a redesign drops the lesson, and the new design is learnt", async () => {
  await using site = await mockSite(shopRoutes(unlabelled, parts));
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  const redesigned = { ...table, path: unlabelled.path };
  const dearer = parts.map((part) => ({ ...part, price: (Number(part.price) + 1).toFixed(2) }));
  site.routes = shopRoutes(redesigned, dearer);
  bot.skip(6 * DAY);
  await bot.crawl();
  assert.deepEqual(...compared(await bot.records(), dearer, redesigned));
  assert.deepEqual((await saidOf(bot, site.url("/goods/g1"))).filter((says) => says.startsWith("the ")), [
    "the price is in tr > td, by its label",
  ]);
});

Deno.test("a redesign is learnt from the pages with markup, even if they all come before those without", async () => {
  const sorted = partsList(20).map((part) => ({ ...part, isOdd: part.n >= 17 }));
  await using site = await mockSite(shopRoutes(unlabelled, sorted));
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  const page = (part) => unlabelled.page(part).replace(/class="(sheet|[tmcvd])"/g, 'class="new-$1"');
  const dearer = sorted.map((part) => ({ ...part, price: (Number(part.price) + 1).toFixed(2) }));
  site.routes = shopRoutes({ ...unlabelled, page }, dearer);
  bot.skip(6 * DAY);
  await bot.crawl();
  assert.deepEqual(...compared(await bot.records(), dearer, unlabelled));
});

Deno.test("pages with markup teach the rest, however late they come", async () => {
  const sorted = partsList(30).map((part) => ({ ...part, isOdd: part.n < 24 }));
  await using site = await mockSite(shopRoutes(unlabelled, sorted));
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  assert.deepEqual(...compared(await bot.records(), sorted, unlabelled));
});

/** Every page has markup. That of an odd one lacks the brand, which it shows with no label, and it shows no price. */
const markedUp = (isOdd) => ({
  path: unlabelled.path,
  page(part) {
    const page = unlabelled.page({ ...part, isOdd: false });
    return isOdd(part) ? page.replace(/"brand":"[^"]*",/, "").replace(/<div class="v">.*?<\/div>/, "") : page;
  },
});

Deno.test("a site that is read well alone has only its first pages studied, and none fetched twice", async () => {
  await using site = await mockSite(shopRoutes(markedUp(() => false), partsList(30)));
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  assert.equal(new Set(site.pages()).size, site.pages().length);
  assert.ok(
    new Set(
      (await rowsOf(bot, "belief_pages")).filter(({ kind }) => kind !== "quiet-cards").map(({ url_id }) => url_id),
    ).size <= 3,
  );
  const context = await lessonsFor(bot.store, (await rowsOf(bot, "urls")).find(({ url }) => url.endsWith("/g20")));
  const page = parsePage(markedUp(() => false).page(parts[0]), site.url("/goods/g20"));
  assert.deepEqual(extractPage(page, optionsWith({ types: ["product"], site: context })).learnt, {
    evidence: [],
    restsOn: [],
  });
});

Deno.test("a page that answers 304 gains a field whose place was learnt after it was read", async () => {
  await using site = await mockSite(shopRoutes(markedUp(({ n }) => n === 0), parts));
  await using bot = await testBot({ seeds: [site.url()] });
  const brand = async () => (await bot.records()).find(({ key }) => key === parts[0].sku).data.brand;
  await bot.crawl();
  assert.equal(await brand(), undefined);
  bot.skip(6 * DAY);
  await bot.crawl();
  assert.equal(await brand(), parts[0].brand);
  site.log.length = 0;
  bot.skip(6 * DAY);
  await bot.crawl();
  assert.deepEqual(site.log.filter(({ path, headers }) => path.startsWith("/goods") && !headers["if-none-match"]), []);
});

Deno.test("pages whose items have gone give no record, and leave the lesson standing", async () => {
  await using site = await mockSite(shopRoutes(unlabelled, parts));
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  const gone = framed(
    "Sorry",
    `<div class="sheet"><h2 class="t">Item not found</h2><p class="d">Try a search.</p></div>`,
  );
  for (const part of parts.slice(0, 6)) site.routes[unlabelled.path(part)] = gone;
  bot.skip(6 * DAY);
  await bot.crawl();
  assert.deepEqual(...compared(await bot.records(), parts.slice(6), unlabelled));
  assert.ok((await saidOf(bot, site.url("/goods/g8"))).includes("the price is in div.sheet > div.v"));
});

Deno.test("under structured-only a site has no memory, and loses the one that it had", async () => {
  await using site = await mockSite(shopRoutes(unlabelled, parts));
  await using bot = await testBot({ seeds: [site.url()], promises: { "structured-only": true } });
  await bot.crawl();
  assert.notDeepEqual(await placesOf(bot), []);
  site.routes["/robots.txt"] = "User-agent: *\nContent-Signal: ai-input=no\nAllow: /";
  bot.skip(6 * DAY);
  await bot.crawl();
  assert.deepEqual(await placesOf(bot), []);
  assert.deepEqual(...compared(await bot.records(), parts.filter(({ isOdd }) => !isOdd), unlabelled));
});

Deno.test("a currency switcher settles a bare sign only where it leaves one choice", () => {
  const currencyWith = (switcher, price = "$4.20") => {
    const html =
      `${switcher}<h1>Brass hinge</h1><p>SKU: AB-12</p><p class="price">${price}</p><button>Add to cart</button>`;
    const page = parsePage(html, "https://shop.example/p/1");
    return extractPage(page, optionsWith({ types: ["product"] })).findings[0].data.currency;
  };
  const menu = (...options) =>
    `<select name="currency">${options.map((option) => `<option ${option}</option>`).join("")}</select>`;
  assert.equal(currencyWith(menu('value="EUR">Euro', 'value="AUD">Dollar')), "AUD");
  assert.equal(currencyWith(menu(">USD", "selected>NZD", ">GBP")), "NZD");
  assert.equal(currencyWith(menu(">USD", ">CAD")), undefined);
  assert.equal(currencyWith(menu("selected>EUR", ">USD", ">CAD")), undefined);
  assert.equal(currencyWith(`<ul class="currencies"><li>€ Euro</li><li>$ Canadian Dollar</li></ul>`), "CAD");
  assert.equal(currencyWith(`<a href="?currency=EUR">€</a> <a href="?currency=SEK">kr</a>`, "420 kr"), "SEK");
  assert.equal(currencyWith(menu("selected>USD"), "£4.20"), "GBP");
  assert.equal(currencyWith("<p>We take USD and EUR.</p>"), undefined);
});
