import assert from "node:assert/strict";
import * as fc from "fast-check";
import { patternOf } from "../../src/parse/urls/patterns.ts";

const of = (path: string) => patternOf(new URL(`https://shop.example${path}`));

function assertPatterns(flags: { endless: boolean; paging: boolean }, patterns: Record<string, string>) {
  for (const [path, pattern] of Object.entries(patterns)) assert.deepEqual(of(path), { pattern, ...flags }, path);
}

Deno.test("similar pages share a pattern", () => {
  assertPatterns({ endless: false, paging: false }, {
    "/": "/",
    "/m8-bolt": "/*",
    "/m8-bolt.html": "/*.html",
    "/m8-bolt/reviews": "/*/reviews",
    "/m8-bolt/datasheet": "/*/*",
    "/product/m8-bolt/": "/product/*",
    "/product/2012/10": "/product/*/*",
    "/en-gb/product/7": "/en-gb/product/*",
    "/blog/2026/a-post": "/blog/*/*",
    "/2026/12/01/a-post": "/*/*/*/*",
    "/collections/bolts/products/m8?variant=1": "/collections/*/products/*?variant",
    "/index.php?route=product/product&product_id=7": "/index.php?product_id&route=product/product",
    "/?p=12": "/?p",
  });
});

Deno.test("plain paging is never endless", () => {
  assertPatterns({ endless: false, paging: true }, {
    "/shop?page=2": "/shop?page",
    "/shop?start=40": "/shop?start",
    "/bolts.html?p=3": "/*.html?p",
    "/list.php?page=2&cat=4": "/list.php?cat&page",
    "/shop/page/2/": "/shop/page/*",
    "/category/bolts/page-900": "/category/*/page/*",
  });
});

Deno.test("filters, calendars and very deep paths are endless", () => {
  assertPatterns({ endless: true, paging: false }, {
    "/shop?colour=red": "/shop?colour",
    "/shop?colour=red&colour=blue": "/shop?*",
    "/shop?sort=price&page=2": "/shop?page&sort",
    "/shop?page=2&page=3": "/shop?page&page",
    "/shop?1764547200": "/shop?*",
    "/shop/filter/red": "/shop/filter/*",
    "/events?start=2031-01-01": "/events?start",
    "/events/2031/01": "/events/{date}",
    "/events/2031/jan/5/": "/events/{date}",
    "/rooms/blue/2031-01-05": "/rooms/*/{date}",
    "/calendar/2031": "/calendar/*",
    "/docs/1/2/3/4/5/6/7/8/x": "/docs/**",
  });
});

Deno.test("filters share one pattern however they combine", async () => {
  const filters = fc.shuffledSubarray(["colour", "size", "brand_id", "f[a]", "sort", "min"], { minLength: 2 });
  await fc.assert(
    fc.property(filters, fc.nat(), (names, value) => {
      assert.equal(of(`/shop?${names.map((name) => `${name}=${value}`).join("&")}`).pattern, "/shop?*");
    }),
    { seed: 1 },
  );
});

Deno.test("a pattern is short and printable, whatever the URL", async () => {
  const piece = fc.oneof(
    fc.string({ unit: "binary" }),
    fc.constantFrom("/", "/product-category/", "?", "&", "%00", "%", "&id_variation_number=1", "&currentpagenumber=1"),
  );
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 60, size: "max" }), (pieces) => {
      assert.match(of(`/${pieces.join("")}`).pattern, /^\/[!-~]{0,198}$/);
    }),
    { seed: 1, numRuns: 500 },
  );
});
