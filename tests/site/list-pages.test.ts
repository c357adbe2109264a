import assert from "node:assert/strict";
import * as fc from "fast-check";
import { parsePage } from "../../src/parse/page.ts";
import { checkQuality } from "../../src/site/quality/check.ts";
import { countOf, scriptedLinks } from "../../src/site/reading/list-pages.ts";
import { products } from "../record-types/product/shop.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, at) => from + at);
const cards = (from, to) =>
  range(from, to).map((n) => `<div class="card"><h3><a href="/p/${n}">Part ${n}</a></h3><p>£4.20</p></div>`).join("");
const PARTS = Object.fromEntries(range(1, 18).map((n) => [`/p/${n}`, productPage(`A-${n}`)]));
const nextData = (data) => `<script id="__NEXT_DATA__" type="application/json">${JSON.stringify(data)}</script>`;
const pageOf = (html) => parsePage(html, "https://shop.example/list");

async function crawled(pages) {
  await using site = await mockSite({ ...PARTS, ...pages });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  await checkQuality(bot.store, bot.policy, { maxAgeMs: 0 });
  const { warnings } = await bot.store.db.selectFrom("site_quality").select("warnings").executeTakeFirstOrThrow();
  const codes = JSON.parse(warnings).map(({ code }) => code);
  return {
    records: (await bot.records()).length,
    isIncomplete: codes.includes("incomplete"),
    paths: site.log.map(({ path }) => path),
  };
}

Deno.test("the address behind a load-more button is followed, through the gate", async () => {
  const more = (page) => `<button data-url="/more?page=${page}">Load more</button>`;
  const pages = {
    "/": `<p>Showing 1-6 of 18</p>${cards(1, 6)}${more(2)}<button data-url="/like/1">Like</button>`,
    "/more?page=2": cards(7, 12) + more(3),
    "/more?page=3": cards(13, 18),
  };
  const whole = await crawled(pages);
  assert.deepEqual([whole.records, whole.isIncomplete, whole.paths.includes("/like/1")], [18, false, false]);
  const barred = await crawled({
    ...pages,
    "/robots.txt": { body: "User-agent: *\nDisallow: /more", headers: { "content-type": "text/plain" } },
  });
  assert.deepEqual([barred.records, barred.isIncomplete, barred.paths.some((path) => path.startsWith("/more"))], [
    6,
    true,
    false,
  ]);
});

Deno.test("lists that each show a part of their items are incomplete, unless the rest is found another way", async () => {
  const list = (from) => `<p>Showing 1-4 of 6</p>${cards(from, from + 3)}<button>Load more</button>`;
  const lists = { "/a": list(1), "/b": list(7), "/c": list(13) };
  assert.equal((await crawled({ ...lists, "/": links("/a", "/b", "/c") })).isIncomplete, true);
  assert.equal((await crawled({ ...lists, "/": links("/a", "/b", "/c", ...Object.keys(PARTS)) })).isIncomplete, false);
});

Deno.test("items that only a page's data links to are found", async () => {
  const items = range(1, 18).map((n) => ({ name: `Part ${n}`, url: `/p/${n}`, image: { url: `/i/${n}` } }));
  const { records, paths } = await crawled({
    "/": `<div id="__next"></div>${nextData({ props: { items, api: { url: "/api/x" } } })}`,
  });
  assert.equal(records, 18);
  assert.deepEqual(paths.filter((path) => /^\/(?:i|api)\//.test(path)), []);
});

Deno.test("a list's count is read as shops and agents word it", () => {
  const stated = (words) => countOf(pageOf(`<p>${words}</p>`), 6, [])?.stated;
  const counts = [
    "Showing 1–6 of 18 results",
    "Items 1 to 6 of 18 total",
    "Displaying 1 to 6 (of 18 products)",
    "1-6 of 18",
    "You have viewed 6 of 18 products",
    "There are 18 products.",
    "18 properties found",
    "Showing 1-6 of 18 item(s)",
  ];
  for (const words of counts) assert.equal(stated(words), 18, words);
  assert.equal(stated("Showing 1 - 6 of 1,204"), 1204);
  for (const words of ["Showing 1-6 of 18 reviews", "Page 1 of 18", "Showing all 6 results", "Pack of 18"]) {
    assert.equal(stated(words), undefined, words);
  }
});

Deno.test("whatever a page's data holds, only its own site's addresses become links", () => {
  const address = fc.oneof(fc.webUrl(), fc.webPath(), fc.string(), fc.constant("//other.example/p"));
  const property = fc.property(address, fc.jsonValue(), (url, next) => {
    for (const link of scriptedLinks(pageOf(nextData({ items: [{ name: "Part", url }], next })))) {
      assert.equal(new URL(link.url).origin, "https://shop.example");
    }
  });
  return fc.assert(property, { seed: 1, numRuns: 100 });
});

Deno.test("a page that is drawn by script gives the one product in its data, however that is written", () => {
  const flat = [
    ["Reactive", 1],
    { product: 2, self: 1 },
    { name: 3, sku: 4, price: 5, currency: 6 },
    "Ball bearing",
    "6205",
    8.2,
    "GBP",
  ];
  const bearing = { name: "Ball bearing", sku: "6205", price: 8.2, currency: "GBP" };
  const nuxt = `<script type="application/json" id="__NUXT_DATA__">${JSON.stringify(flat)}</script>`;
  for (const data of [nuxt, nextData({ props: { product: bearing } })]) {
    assert.deepEqual(products(`<title>Shop</title>${data}`), [{ ...bearing, price: "8.20" }]);
  }
  const list = [{ product: bearing }, { product: { ...bearing, name: "Roller bearing" } }];
  assert.deepEqual(products(`<title>Shop</title>${nextData({ list })}`), []);
});
