import assert from "node:assert/strict";
import { BUY, products, shopPage, shown, tiles } from "./shop.ts";

const STYLES = {
  "colons": `<p>Brand: Acme</p><p>Product code: 447-120</p><p>Manufacturer's Part No.: H50/B</p>`,
  "one line": `<p>Brand: Acme | SKU: 447-120 | MPN: H50/B</p>`,
  "number signs": `<p>by <a href="/a">Acme</a> </p><p class="brand">Acme</p><p>Item # 447-120 MFR #H50/B</p>`,
  "a table": `<table><tr><th>Manufacturer</th><td>Acme</td></tr><tr><th>Mfr. Part #</th><td>H50/B</td></tr>
    <tr><th>Shop Stock No.</th><td>447-120</td></tr></table>`,
  "a closed tab":
    `<dl hidden><dt>Marke</dt><dd>Acme</dd><dt>Art.-Nr.</dt><dd>447-120</dd><dt>Herst.-Nr.</dt><dd>H50/B</dd></dl>`,
  "French": `<p>Marque : Acme</p><p>Réf. 447-120</p><p>Référence fabricant : H50/B</p>`,
  "Russian": `<p>Бренд: Acme</p><p>Артикул 447-120</p><p>Код производителя: H50/B</p>`,
  "Japanese": `<p>ブランド：Acme</p><p>商品コード：447-120</p><p>メーカー型番：H50/B</p>`,
  "class names":
    `<a href="/brands/acme" class="product__vendor">Acme</a><span class="sku">447-120</span><i class="product-mpn">H50/B</i>`,
  "data attributes": `<div data-product-sku="447-120" data-mpn="H50/B" data-brand="Acme"></div>`,
  "an analytics event": `<script>dataLayer.push({ecommerce: {impressions: [{name: 'Latch', brand: 'Other', price: 1}],
    items: [{item_name: 'Brass hinge 50 mm', item_brand: 'Acme', sku: '447-120', mpn: 'H50/B', price: 4.2}]}});</script>`,
};

for (const [name, html] of Object.entries(STYLES)) {
  Deno.test(`the shop's code, the maker's and the brand are told apart in ${name}`, () => {
    const { sku, mpn, brand } = shown(`<p>£4.20</p>${html}`);
    assert.deepEqual({ sku, mpn, brand }, { sku: "447-120", mpn: "H50/B", brand: "Acme" });
  });
}

Deno.test("a barcode needs its check digit", () => {
  assert.equal(shown("<p>£4.20</p><p>EAN: 4006381333931</p>").gtin, "4006381333931");
  assert.equal(shown("<p>£4.20</p><p>EAN: 4006381333930</p>").gtin, undefined);
});

Deno.test("the codes of other products, the shop's logo and its footer are ignored", () => {
  const product = shown(`<p>£4.20</p><p>Model: Classic</p><div>${tiles(2, (n) => `<p>SKU: L-10${n}</p>`)}</div>`);
  assert.deepEqual(product, { name: "Brass hinge 50 mm", price: "4.20", currency: "GBP" });
});

Deno.test("with no code shown, an id in the address stands in, but a size does not", () => {
  const sku = (path: string, more = "") =>
    products(shopPage(`<p>£4.20</p>${more}${BUY}`), `https://shop.example${path}`)[0].sku;
  assert.equal(sku("/item/88412907"), "88412907");
  assert.equal(sku("/hinge-4471.html", `<input type="hidden" name="product_id" value="4471">`), "4471");
  assert.equal(sku("/resistor-10000.html"), undefined);
});

Deno.test("a shop's code of several words is read whole, but not what follows it", () => {
  const sku = (html) => shown(`<p>£4.20</p>${html}`).sku;
  assert.equal(sku("<p>SKU: M8 X 40 zinc plated bolt</p>"), "M8 X 40 zinc plated bolt");
  assert.equal(sku("<table><tr><th>Product code</th><td>Oak Shelf Large</td></tr></table>"), "Oak Shelf Large");
  assert.equal(sku("<p><b>SKU</b> <span>HB 50 brass left</span> <a href=/s>Size guide</a></p>"), "HB 50 brass left");
  assert.equal(sku("<p>SKU: 447-120 In stock</p>"), "447-120");
  assert.equal(sku("<p>SKU: Please select a size</p>"), undefined);
});

Deno.test("a model stands in for the shop's code only where there is no other", () => {
  assert.equal(shown("<p>£4.20</p><p>Model: HB50</p>").sku, "HB50");
  assert.equal(shown("<p>£4.20</p><p>Model: HB50</p><p>Item no: 4471</p>").sku, "4471");
  assert.equal(shown("<p>£4.20</p><table><tr><th>Model</th><td>HB50</td></tr></table>").sku, undefined);
});

Deno.test("a code in brackets under the name is the shop's, and a word there is not", () => {
  const read = (words) => products(`<title>Hinge</title><h1>Hinge<br><span>${words}</span></h1><p>£4.20</p>${BUY}`)[0];
  assert.deepEqual([read("[HG-450]").name, read("[HG-450]").sku, read("[NEW]").sku], ["Hinge", "HG-450", undefined]);
});
