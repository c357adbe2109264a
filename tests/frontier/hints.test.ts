import assert from "node:assert/strict";
import * as fc from "fast-check";
import { hintOf } from "../../src/frontier/hints.ts";

/** `link` is a path, then any text after a space. */
function hint(collect: string[], link: string, more = {}) {
  const [path, ...words] = link.split(" ");
  const url = new URL(`https://site.example${path}`);
  return hintOf({ url: url.href, text: words.join(" "), ...more }, url, collect);
}

function assertBetween(type: string, low: number, high: number, links: string[], more = {}) {
  const outside = links.map((link) => [link, hint([type], link, more)] as const);
  assert.deepEqual(outside.filter(([, value]) => value < low || value > high), []);
}

Deno.test("in a shop, products come before lists, and lists before filters and the blog", () => {
  assertBetween("product", 25, 35, [
    "/product/m8-bolt",
    "/products/calendar",
    "/collections/bolts/products/m8",
    "/item.php?id=7",
    "/m8-bolt M8 bolt £4.20",
    "/category/bolts/m8 M8 4,20 €",
    "/m8-bolt-10442.html",
  ]);
  assertBetween("product", 15, 15, ["/products", "/category/bolts Under £10", "/products/page/2", "/bolts?page=2"]);
  assertBetween("product", 15, 15, ["/more"], { next: true });
  assertBetween("product", 0, 0, ["/something"]);
  assertBetween("product", -50, -1, [
    "/blog/products/best-bolts",
    "/2026/12/a-post",
    "/privacy-policy",
    "/calendar/2031/01",
    "/category/bolts?sort=price",
    "/products/bolts?colour=red",
    "/bolts?price=0-10 Under £10",
  ]);
});

Deno.test("at an agent's, adverts come before searches", () => {
  assertBetween("property", 25, 35, [
    "/property/12-high-street",
    "/property-for-sale/3-bed-house-in-oxford",
    "/x 3 bed semi",
    "/auctions/lot-12",
    "/property/12?minprice=1 £950 pcm",
  ]);
  assertBetween("property", 15, 15, ["/properties/for-sale/oxford", "/to-let?page=2", "/x Homes for sale"]);
  assertBetween("property", -50, -1, ["/news/house-prices £1m homes", "/for-sale?beds=2&radius=5"]);
});

Deno.test("a business's own fact pages come before their children and before articles", () => {
  assertBetween("business", 40, 50, [
    "/contact-us.html",
    "/get-in-touch",
    "/about/opening-hours",
    "/de/öffnungszeiten",
    "/our-services/",
    "/pages/price-list",
    "/menu",
    "/about",
    "/index.php?page=fees",
    "/17.html Contact us",
  ]);
  assertBetween("business", 1, 39, [
    "/services/boiler-repair Our services",
    "/services/emergency-services",
    "/services/boilers/prices",
    "/team/jo Contact",
    "/contact-lenses",
    "/contact?lang=en",
    "/why-our-prices-went-up-in-spring",
  ]);
  assertBetween("business", -50, -1, ["/blog/contact", "/news/new-opening-hours Opening hours", "/gallery?page=2"]);
});

Deno.test("a sitemap is judged by its name", () => {
  const isSitemap = { isSitemap: true };
  assertBetween("product", 40, 50, ["/product-sitemap.xml", "/wp-sitemap-posts-product-1.xml"], isSitemap);
  assertBetween("product", 30, 39, ["/sitemap.xml"], isSitemap);
  assertBetween("product", 0, 15, ["/product_cat-sitemap.xml", "/page-sitemap.xml"], isSitemap);
  assertBetween("product", -50, -1, ["/post-sitemap2.xml", "/product_tag-sitemap.xml", "/feed/"], isSitemap);
  assertBetween("business", 40, 50, ["/page-sitemap.xml"], isSitemap);
});

Deno.test("a hint is a whole number from -50 to 50, and the best over the wanted types", async () => {
  const piece = fc.oneof(fc.string(), fc.constantFrom("/product/", "/contact", "/blog/", "?a=1", "&b=2", " £5", "/"));
  const types = fc.subarray(["product", "property", "business", "constructor"], { minLength: 1 });
  await fc.assert(
    fc.property(fc.array(piece), types, fc.boolean(), (pieces, collect, isSitemap) => {
      const link = `/${pieces.join("")}`;
      const value = hint(collect, link, { isSitemap });
      assert.ok(Number.isInteger(value) && Math.abs(value) <= 50);
      assert.equal(value, Math.max(...collect.map((type) => hint([type], link, { isSitemap }))));
    }),
    { seed: 1, numRuns: 500 },
  );
});
