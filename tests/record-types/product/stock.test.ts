import assert from "node:assert/strict";
import { jsonLd, products, shopPage, shown, tiles } from "./shop.ts";

Deno.test("stock is read in the shop's own words", () => {
  const styles: [string, string | undefined, number?][] = [
    ["<p>In stock</p>", "InStock"],
    ["<p>1,250 in stock</p>", "InStock", 1250],
    ["<p>Only 3 left!</p>", "InStock", 3],
    ["<p>In stock (14)</p>", "InStock", 14],
    ["<dl><dt>Stock level</dt><dd>27</dd></dl>", "InStock", 27],
    ["<p>Stock: 0</p>", "OutOfStock", 0],
    ["<p>Availability: Not in stock</p>", "OutOfStock"],
    ["<p>Available on backorder</p>", "BackOrder"],
    ["<p>Pre-order now</p>", "PreOrder"],
    ["<p>Nur noch 2 Stück auf Lager</p>", "InStock", 2],
    ["<p>Disponibilité : en rupture de stock</p>", "OutOfStock"],
    ["<p>在庫あり</p>", "InStock"],
    ["<p>Stock code: 12345</p><p>Stock No.</p><p>54321</p>", undefined],
    ["<p>Email me when back in stock</p>", undefined],
    ["<p>3 colours available</p>", undefined],
    [`<ul class="swatches"><li>XL sold out</li></ul>`, undefined],
    [`<span class="badge">Sold out</span>`, undefined],
    [`<div>${tiles(2, () => "<p>Out of stock</p>")}</div>`, undefined],
  ];
  for (const [html, availability, stockQuantity] of styles) {
    const product = shown(`<p>£4.20</p>${html}`);
    assert.deepEqual([product.availability, product.stockQuantity], [availability, stockQuantity], html);
  }
});

Deno.test("a product that cannot be bought is still a record", () => {
  const [product] = products(shopPage("<p>SKU: AB-12</p><p>This product has been discontinued.</p>"));
  assert.deepEqual(product, { name: "Brass hinge 50 mm", sku: "AB-12", availability: "Discontinued" });
});

Deno.test("a sold-out notice with no button beats stale markup", () => {
  const head = jsonLd({ "@type": "Product", name: "Brass hinge 50 mm", offers: { price: 4, availability: "InStock" } });
  assert.equal(products(shopPage(`<p class="stock">Out of stock</p>`, { head }))[0].availability, "OutOfStock");
});
