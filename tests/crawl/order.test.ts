import assert from "node:assert/strict";
import { testBot } from "../support/bot.ts";
import { mockSite, productPage } from "../support/mock-site.ts";

const range = (length, from = 0) => Array.from({ length }, (_, index) => index + from);
const anchors = (pairs) => pairs.map(([href, text]) => `<a href="${href}">${text}</a>`).join("\n");

/** 500 products in 10 paged categories, behind filters, sorting, a blog and a calendar. No sitemap. */
function shop({ product, category, label }) {
  const chrome = [
    ...["about", "delivery", "returns", "terms", "privacy"].map((name) => [`/${name}`, name]),
    ["/blog", "Blog"],
    ["/calendar/2026/12", "Events"],
    ...range(10).map((group) => [category(group), `Range ${group}`]),
  ];
  const products = new Map(range(500).map((id) => [product(id), id]));
  const categories = new Map(range(10).map((group) => [category(group), group]));
  return (path) => {
    const { pathname, searchParams } = new URL(path, "http://shop");
    if (products.has(path)) return { sku: `P${products.get(path)}`, links: chrome };
    if (categories.has(pathname)) {
      const page = Number(searchParams.get("page") ?? 1);
      const vary = (
        name,
        value,
      ) => [`${pathname}?${new URLSearchParams({ ...Object.fromEntries(searchParams), [name]: value })}`, value];
      const filters = ["colour", "size", "sort"].flatMap((name) =>
        ["a", "b", "c", "d"].map((value) => vary(name, value))
      );
      const items = range(10, categories.get(pathname) * 50 + (page - 1) * 10).map((id) => [product(id), label(id)]);
      return { links: [...chrome, ...filters, ...items, ...page < 5 ? [vary("page", String(page + 1))] : []] };
    }
    if (pathname.startsWith("/blog")) {
      return { links: [...chrome, ...range(40).map((post) => [`/blog/post-${post}`, `Post ${post}`])] };
    }
    if (pathname.startsWith("/calendar")) {
      const year = Number(pathname.split("/")[2]);
      return { links: [...chrome, ...range(12, 1).map((month) => [`/calendar/${year + 1}/${month}`, "Month"])] };
    }
    if (!pathname.includes(".")) {
      return { links: [...range(8).map((post) => [`/blog/post-${post}`, `Post ${post}`]), ...chrome] };
    }
  };
}

function productsByBreadthFirst(pageAt, requests) {
  const queue = new Set(["/"]);
  let found = 0;
  for (const path of queue) {
    if (requests-- === 0) break;
    found += Number("sku" in pageAt(path));
    for (const [href] of pageAt(path).links) queue.add(href);
  }
  return found;
}

const STYLES = {
  "telling addresses": {
    product: (id) => `/product/part-${id}`,
    category: (group) => `/category/range-${group}`,
    label: (id) => `Part ${id} £4.20`,
  },
  "addresses that say nothing": {
    product: (id) => `/x/${id}`,
    category: (group) => `/y/${group}`,
    label: () => "More",
  },
};

for (const [name, style] of Object.entries(STYLES)) {
  Deno.test(`the first 100 requests find at least twice the products of breadth-first order, with ${name}`, async () => {
    const pageAt = shop(style);
    await using site = await mockSite(({ path }) => {
      const page = pageAt(path);
      return page &&
        (page.sku ? productPage(page.sku, "4.20", `<nav>${anchors(page.links)}</nav>`) : anchors(page.links));
    });
    await using bot = await testBot();
    await bot.crawl([site.url()], { maxPages: 98 });
    const [ours, theirs] = [(await bot.records()).length, productsByBreadthFirst(pageAt, 100)];
    console.log(`${ours} products against ${theirs}`);
    assert.equal(site.log.length, 100);
    assert.ok(ours >= 2 * theirs && ours >= 70);

    await bot.crawl([], { maxPages: 2000 });
    assert.equal((await bot.records()).length, 500);
  });
}

Deno.test("a fruitful pattern that was first in the queue anyway overtakes the rest when their turn comes", async () => {
  const products = range(20, 1).map((id) => `/x/${id}`);
  const others = ["/red", "/green/tea", "/blue/sky/above"];
  const queue = products.toSpliced(10, 0, ...others);
  await using site = await mockSite(({ path }) =>
    path === "/" ? anchors(queue.map((href) => [href, ""])) : products.includes(path) ? productPage(path) : "Nothing"
  );
  await using bot = await testBot({ scope: { sitemaps: false } });
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages().slice(1, 21).sort(), products.toSorted());
});

const WANTED = [["/contact-us", "Get in touch"], ["/visit/opening-times", "When we're open"], [
  "/our-services",
  "What we do",
], ["/about/price-list", "Prices"]];
const FILLER = range(1996).map((id) => [
  [
    `/blog/how-to-contact-a-plumber-${id}`,
    `/areas/town-${id}`,
    `/news-story-${id}`,
    `/services/boiler-repair-in-town-${id}`,
  ][id % 4],
  `Story ${id}`,
]);

for (const where of ["the home page's footer", "the sitemap alone"]) {
  Deno.test(`a 2,000-page business site's key pages come in the first 20 requests, from ${where}`, async () => {
    await using site = await mockSite(({ path }) => {
      if (path === "/sitemap.xml" && where.includes("sitemap")) {
        return [...FILLER, ...WANTED].map(([href]) => site.url(href)).join("\n");
      }
      const body = `<html lang="en-GB"><title>Acme Plumbing</title><h1>${path}</h1>${anchors(FILLER.slice(0, 300))}`;
      return path.includes(".")
        ? undefined
        : `${body}<footer>Tel: 01865 496000 ${where.includes("footer") ? anchors(WANTED) : ""}</footer>`;
    });
    await using bot = await testBot({ preset: "business", promises: { consent: false } });
    await bot.crawl([site.url()], { maxPages: 20 });
    const places = WANTED.map(([href]) => site.paths().indexOf(href) + 1);
    console.log(`requests ${places}`);
    assert.ok(places.every((place) => place >= 1 && place <= 20));
  });
}
