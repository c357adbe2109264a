import assert from "node:assert/strict";
import { BUY, jsonLd, products, shopPage, tiles } from "./shop.ts";

const latch = (n: number) => ({
  "@type": "Product",
  name: `Latch ${n}`,
  sku: `L-${n}`,
  url: `/p/latch-${n}`,
  offers: { price: "1.10", priceCurrency: "GBP" },
});
const latches = (main: string) => shopPage(main, { title: "Latches" });
const microdata = (n: number) =>
  `<div itemscope itemtype="https://schema.org/Product"><a itemprop="url" href="/p/latch-${n}"><b itemprop="name">Latch ${n}</b></a>
    <p itemprop="offers" itemscope><span itemprop="price">£1.10</span></p>${BUY}</div>`;

const NOT_PRODUCTS: Record<string, [html: string, path?: string]> = {
  "a category of plain tiles": [latches(tiles(6, (n) => `<p>SKU: L-10${n}</p><p>In stock</p>`))],
  "a category with a price filter": [
    latches(`<div><p>Price: £1 - £20</p><label>In stock</label></div><div>${tiles(6)}</div>`),
  ],
  "a category with a product in JSON-LD for each tile": [
    latches(tiles(3) + [0, 1, 2].map((n) => jsonLd(latch(n))).join("")),
  ],
  "a category with an item list": [
    latches(tiles(2) + jsonLd({ "@type": "ItemList", itemListElement: [{ item: latch(0) }] })),
  ],
  "a category with microdata": [latches([0, 1, 2].map(microdata).join(""))],
  "a category with one marked tile": [latches(microdata(0))],
  "a category with one plain tile": [latches(`<div><h2><a href="/p/latch">Latch</a></h2><p>£1.10</p>${BUY}</div>`)],
  "a category that poses as a product": [
    latches(
      tiles(6) + jsonLd({ "@type": "Product", name: "Latches", offers: { "@type": "AggregateOffer", lowPrice: 1.1 } }),
    ),
  ],
  "a list without links": [
    latches([1, 2, 3].map((n) => `<div><h2>Latch ${n}</h2><p>£${n}.10</p>${BUY}</div>`).join("")),
  ],
  "a list without links, whose prices are deep in their boxes": [
    latches(
      [1, 2, 3].map((n) => `<div class="c"><div><h3>Latch ${n}</h3><div><span>£${n}.10</span>${BUY}</div></div></div>`)
        .join(""),
    ),
  ],
  "a category whose one priced tile is among others on request": [
    latches(
      ["Call for price", "£4.20", "Call for price"].map((price, n) =>
        `<div class="c"><a href="/p/${n}"><img src="/${n}.jpg"></a><b>Latch ${n}</b><p>SKU: L-10${n}</p><p>${price}</p>${BUY}</div>`
      ).join(""),
    ),
  ],
  "a search with one result": [shopPage(jsonLd(latch(0)), { title: "Results for Latch 0" }), "/search?q=latch+0"],
  "a home page with a featured product": [shopPage(tiles(4) + jsonLd(latch(0)), { title: "Welcome" }), "/"],
  "an article that reviews a product": [
    shopPage(
      `<p>We paid £1.10 for ours.</p>${jsonLd({ "@type": "BlogPosting" })}${jsonLd({ ...latch(0), url: undefined })}`,
      {
        title: "How to hang a gate",
      },
    ),
  ],
  "an article with a price in it": [shopPage("<p>Hinges rose to £4.20 this year.</p>", { title: "Prices are up" })],
  "a delivery page": [shopPage("<p>Standard: £3.95</p><p>Ships in 2 days</p>", { title: "Delivery" })],
  "a basket": [shopPage("<p>SKU: L-100</p><p>£1.10</p><button>Buy now</button>", { title: "Your basket" })],
};

for (const [name, [html, path = "/c/latches"]] of Object.entries(NOT_PRODUCTS)) {
  Deno.test(`${name} gives no product`, () => assert.deepEqual(products(html, `https://shop.example${path}`), []));
}

Deno.test("a product's page gives that product alone, though others are marked up before it", () => {
  const own = jsonLd({ "@type": "Product", name: "Brass hinge 50 mm", sku: "AB-12", offers: { price: "4.20" } });
  const page = shopPage(`${BUY}${[0, 1].map(microdata).join("")}${own}`, { head: jsonLd(latch(3)) });
  assert.deepEqual(products(page).map(({ sku, price }) => [sku, price]), [["AB-12", "4.20"]]);
});

Deno.test("a product without markup is read from its text, though its neighbours have some", () => {
  assert.deepEqual(
    products(shopPage(`<p>£4.20</p>${BUY}${[0, 1].map(microdata).join("")}`)).map(({ price }) => price),
    ["4.20"],
  );
});

Deno.test("an estate agent's advert gives no product", () => {
  assert.deepEqual(products(shopPage("<p>£250,000</p><p>Ref: 81234</p>", { title: "3 bedroom house for sale" })), []);
});

Deno.test("a home page's featured product is not the page's own, under any of its addresses", () => {
  const featured = jsonLd({ ...latch(0), url: undefined }) + `<p class="price">£1.10</p>${BUY}`;
  const html = shopPage(featured + "<p>We have sold ironmongery for years.</p>".repeat(25), { title: "Welcome" });
  assert.equal(products(html, "https://shop.example/latch").length, 1);
  for (const path of ["/", "/index.php", "/en/", "/en-gb/home"]) {
    assert.deepEqual(products(html, `https://shop.example${path}`), [], path);
  }
});
