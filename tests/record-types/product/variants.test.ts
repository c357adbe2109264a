import assert from "node:assert/strict";
import { BUY, jsonLd, read, shopPage, URL_OF_PAGE } from "./shop.ts";

const NAME = "Brass hinge 50 mm";
const FINISHES = [
  { id: 11, label: "Satin", sku: "H-S", price: "4.20", inStock: true },
  { id: 12, label: "Polished", sku: "H-P", price: "5.00", inStock: false },
];
type Finish = typeof FINISHES[0];
const offer = ({ id, price, inStock }: Finish) => ({
  "@type": "Offer",
  price,
  url: `${URL_OF_PAGE}?variant=${id}`,
  availability: inStock ? "InStock" : "OutOfStock",
});
const shopify = (finishes: Finish[]) =>
  `<script type="application/json">${
    JSON.stringify({
      title: NAME,
      variants: finishes.map(({ id, label, sku, price, inStock }) => (
        { id, title: label, option1: label, sku, price: Math.round(Number(price) * 100), available: inStock }
      )),
    })
  }</script>`;
const offers = jsonLd({
  "@type": "Product",
  name: NAME,
  offers: FINISHES.map((f) => ({ ...offer(f), sku: f.sku, name: f.label })),
});

const STYLES = {
  "a product group": jsonLd({
    "@type": "ProductGroup",
    name: NAME,
    hasVariant: FINISHES.map((f) => ({ "@type": "Product", sku: f.sku, color: f.label, offers: offer(f) })),
  }),
  "offers with their own codes": offers,
  "Shopify's product data": shopify(FINISHES),
  "markup and Shopify's data together": offers + shopify(FINISHES),
  "a WooCommerce form": `<form data-product_variations='${
    JSON.stringify(FINISHES.map(({ id, label, sku, price, inStock }) => (
      {
        variation_id: id,
        attributes: { attribute_finish: label },
        sku,
        display_price: Number(price).toFixed(2),
        is_in_stock: inStock,
      }
    )))
  }'></form>`,
  "a table of parts": `<table><tr><th>Order code</th><th>Finish</th><th>Stock</th><th>Price</th></tr>${
    FINISHES.map((f) =>
      `<tr><td>${f.sku}</td><td>${f.label}</td><td>${f.inStock ? 8 : 0}</td><td>£${f.price}</td></tr>`
    ).join("")
  }</table>`,
  "a list of options": `<select>${
    FINISHES.map((f) =>
      `<option data-sku="${f.sku}">${f.label} - £${f.price} (${f.inStock ? "in stock" : "sold out"})</option>`
    ).join("")
  }</select>`,
};

const records = (html: string, url?: string) => read(shopPage(`<p>Brand: Acme</p>${html}${BUY}`), url).findings;

for (const [name, html] of Object.entries(STYLES)) {
  Deno.test(`each variant in ${name} is a record`, () => {
    assert.deepEqual(
      records(html).map(({ key, data }) => [key, data.name, data.brand, data.price, data.availability]),
      [
        ["H-S", `${NAME} - Satin`, "Acme", "4.20", "InStock"],
        ["H-P", `${NAME} - Polished`, "Acme", "5.00", "OutOfStock"],
      ],
    );
  });
}

Deno.test("Magento's configurable products are variants", () => {
  const jsonConfig = {
    attributes: { 93: { options: FINISHES.map(({ id, label }) => ({ label, products: [String(id)] })) } },
    optionPrices: Object.fromEntries(FINISHES.map(({ id, price }) => [id, { finalPrice: { amount: price } }])),
    sku: Object.fromEntries(FINISHES.map(({ id, sku }) => [id, sku])),
  };
  const html = `<script type="text/x-magento-init">${JSON.stringify({ "#form": { jsonConfig } })}</script>`;
  assert.deepEqual(records(html).map(({ key, data }) => [key, data.price]), [["H-S", "4.20"], ["H-P", "5.00"]]);
});

Deno.test("the variant in the address comes first", () => {
  for (const html of [offers, shopify(FINISHES)]) {
    assert.deepEqual(records(html, `${URL_OF_PAGE}?variant=12`).map(({ key }) => key), ["H-P", "H-S"]);
  }
});

Deno.test("variants that share a SKU keep their keys when another comes first", () => {
  const prices = (soldOut: number) =>
    Object.fromEntries(
      records(shopify(FINISHES.map((f) => ({ ...f, sku: "H", inStock: f.id !== soldOut })))).map((
        { key, data },
      ) => [key, data.price]),
    );
  assert.deepEqual(prices(11), { [`${URL_OF_PAGE}#11`]: "4.20", [`${URL_OF_PAGE}#12`]: "5.00" });
  assert.deepEqual(prices(12), prices(11));
});

Deno.test("several sellers of one product are not variants", () => {
  const sellers = FINISHES.map((f) => ({ ...offer(f), seller: { name: f.label } }));
  assert.equal(records(jsonLd({ "@type": "Product", name: NAME, offers: sellers })).length, 1);
});

Deno.test("a product written once for each size is a set of variants, one in stock first", () => {
  const html = jsonLd(
    FINISHES.toReversed().map((f) => ({ "@type": "Product", name: NAME, sku: f.sku, offers: offer(f) })),
  );
  assert.deepEqual(records(html).map(({ key }) => key), ["H-S", "H-P"]);
});
