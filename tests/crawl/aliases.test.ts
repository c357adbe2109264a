import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DAY } from "../../src/core/time.ts";
import { addConsent } from "../../src/registers/consents.ts";
import { rewriteBetween, rewritten } from "../../src/site/profile/aliases.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { salonPages } from "../support/salon.ts";

const range = (length) => Array.from({ length }, (_, index) => index);
const [ITEMS, LISTS] = [range(15), range(4)];

/** Four lists that each link every product in their own way. `skuOf` says what an address really shows. */
function shop({ linkTo, idOf, own, skuOf = idOf, hasCanonical = true }) {
  return mockSite(({ path }) => {
    if (path === "/") return links(...LISTS.map((list) => `/category/${list}`));
    const list = /^\/category\/(\d)$/.exec(path)?.[1];
    if (list) return links(...ITEMS.map((id) => linkTo(id, list)));
    const id = idOf(path);
    return id &&
      productPage(`SKU-${skuOf(path)}`, "4.20", hasCanonical ? `<link rel="canonical" href="${own(id)}">` : "");
  });
}

const BY_PARAMETER = {
  linkTo: (id, list) => `/index.php?route=product&path=${list}&product_id=${id}`,
  idOf: (path) => /product_id=(\d+)/.exec(path)?.[1],
  own: (id) => `/index.php?route=product&product_id=${id}`,
};
const BY_PREFIX = {
  linkTo: (id, list) => `/collections/c${list}/products/bolt-${id}`,
  idOf: (path) => /products\/bolt-(\d+)/.exec(path)?.[1],
  own: (id) => `/products/bolt-${id}`,
};
const WITHOUT_CANONICAL = {
  linkTo: (id, list) => `/product/${id}${list === "0" ? "" : `?cat=${list}`}`,
  idOf: (path) => /product\/(\d+)/.exec(path)?.[1],
  hasCanonical: false,
};

for (
  const [name, shape] of Object.entries({
    "a parameter": BY_PARAMETER,
    "a path prefix": BY_PREFIX,
    "the same item alone": WITHOUT_CANONICAL,
  })
) {
  Deno.test(`aliases known by ${name} are passed over, and every item is still found`, async () => {
    await using site = await shop(shape);
    await using bot = await testBot();
    await bot.crawl([site.url()]);
    assert.equal((await bot.records()).length, ITEMS.length);
    // With no canonical URL to go by, nothing shows until a second list is read.
    const most = shape.own ? ITEMS.length + 6 : 2 * ITEMS.length;
    assert.ok(site.pages().filter(shape.idOf).length <= most, site.pages().join("\n"));
  });
}

Deno.test("a parameter that chooses another item is no alias, whatever its canonical URL says", async () => {
  await using site = await shop({ ...BY_PARAMETER, skuOf: (path) => path.replace(/\D+/g, "-") });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.equal((await bot.records()).length, ITEMS.length * (LISTS.length + 1));
});

Deno.test("an alias is fetched after all where its page is disallowed", async () => {
  await using site = await shop(BY_PREFIX);
  const routes = site.routes;
  site.routes = (hit) => hit.path === "/robots.txt" ? "User-agent: *\nDisallow: /products/bolt-1" : routes(hit);
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.equal((await bot.records()).length, ITEMS.length);
});

Deno.test("a lesson that no longer holds is dropped, and what it passed over is read", async () => {
  let differs = false;
  await using site = await shop({
    ...BY_PARAMETER,
    skuOf: (path) => differs && path.includes("path=") ? path.replace(/\D+/g, "-") : BY_PARAMETER.idOf(path),
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  differs = true;
  bot.skip(31 * DAY);
  await bot.crawl();
  assert.equal((await bot.records()).length, ITEMS.length * (LISTS.length + 1));
});

Deno.test("a rewrite that is found leads from the alias to the page", () => {
  const word = fc.stringMatching(/^[a-c0-2_]{1,3}$/);
  const url = fc.tuple(fc.array(word, { maxLength: 3 }), fc.dictionary(fc.constantFrom("a", "b", "c"), word))
    .map(([path, query]) =>
      new URL(`https://shop.example/${path.join("/")}?${new URLSearchParams(query)}`.replace(/\?$/, ""))
    );
  fc.assert(
    fc.property(url, word, word, (page, prefix, value) => {
      fc.pre(page.pathname !== "/");
      const alias = new URL(`${page.origin}/${prefix}${page.pathname}?z=${value}${page.search.replace("?", "&")}`);
      assert.equal(rewritten(alias, rewriteBetween(alias, page)), page.href);
      assert.equal(rewriteBetween(page, alias), undefined);
    }),
    { seed: 17 },
  );
});

Deno.test("review pages and feeds are left once a few have given nothing", async () => {
  const feed = { headers: { "content-type": "application/rss+xml" }, body: "<rss><channel></channel></rss>" };
  await using site = await mockSite(({ path }) => {
    if (path === "/") return links(...ITEMS.map((id) => `/product/${id}`));
    const [, id, side] = /^\/product\/(\d+)(?:\/(\w+))?$/.exec(path) ?? [];
    const extra =
      `<a href="${path}/reviews">Reviews</a><link rel="alternate" type="application/rss+xml" href="${path}/rss">`;
    return side === "rss" ? feed : side ? links("/") : id && productPage(`SKU-${id}`, "4.20", extra);
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.equal((await bot.records()).length, ITEMS.length);
  for (const side of ["/reviews", "/rss"]) {
    assert.equal(site.pages().filter((path) => path.endsWith(side)).length, 3, side);
  }
});

Deno.test("under a budget, menus come before posts, empty posts are read once, and a new contact page is read", async () => {
  const pages = salonPages();
  const posts = range(80).map((n) => `/our-week-${n}`);
  const menu = ["/faq", "/team", "/gallery"];
  const home = () =>
    `${pages["/"]().replace(/<nav>.*<\/nav>/, `<nav>${links(...menu)}</nav>`)}<main>${links(...posts)}</main>`;
  await using site = await mockSite(({ path }) =>
    path === "/" ? home : path === "/contact" ? pages[path] : path.includes(".") ? undefined : links("/")
  );
  await using bot = await testBot({ preset: "business" });
  await addConsent(bot.store, site.address, { kind: "owner" });
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages().slice(1, 4).sort(), menu.toSorted());
  const readPosts = () => site.pages().filter((path) => posts.includes(path));
  assert.equal(readPosts().length, 5);

  menu.push("/contact");
  bot.skip(15 * DAY);
  await bot.crawl();
  assert.ok(site.pages().includes("/contact"));
  bot.skip(60 * DAY);
  await bot.crawl();
  assert.equal(new Set(readPosts()).size, readPosts().length);
});

for (const address of ["/shop?cat=N", "/shop?c=N", "/category/cN"]) {
  Deno.test(`a run of subcategories that repeat their parent does not hide the next one: ${address}`, async () => {
    const pathOf = (list) => address.replace("N", list);
    // Every twelfth list is a parent, which shows the items of the eleven after it.
    const itemsOf = (list) =>
      range(24).map((n) => n + 24 * Math.floor(list / 12)).filter((n) => list % 12 === 0 || n % 12 === list % 12);
    const cards = (ids) => ids.map((id) => `<li><h3><a href="/product/${id}">Part</a></h3><p>£4.20</p></li>`).join("");
    await using site = await mockSite({
      "/": links("/shop"),
      "/shop": `<ul>${cards([0, 1])}</ul>${links(...range(36).map(pathOf))}`,
      ...Object.fromEntries(range(36).map((list) => [pathOf(list), `<ul>${cards(itemsOf(list))}</ul>`])),
      ...Object.fromEntries(range(72).map((id) => [`/product/${id}`, productPage(`SKU-${id}`)])),
    });
    await using bot = await testBot();
    await bot.crawl([site.url()]);
    assert.equal((await bot.records()).length, 72);
  });
}
