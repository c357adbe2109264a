import assert from "node:assert/strict";
import { BUY, jsonLd, products, shopPage } from "./shop.ts";

function read(more, body = "") {
  const offers = { price: "4.00", priceCurrency: "GBP", seller: { "@type": "Organization", name: "Acme" } };
  const head = jsonLd({ "@type": "Product", name: "Brass hinge 50 mm", offers, ...more });
  const form = `<form><input type="hidden" name="id_product" value="48">${BUY}</form>`;
  return products(shopPage(`<p>£4.00</p>${form}`, { head }).replace("</header>", `${body}</header>`))[0];
}

Deno.test("the id of the shop's row is no MPN", () => {
  assert.equal(read({ sku: "48", mpn: "48" }).mpn, undefined);
  assert.equal(read({ sku: "48", mpn: "6205" }).mpn, "6205");
});

Deno.test("a shop's name is the brand only where it sells no other maker's goods", () => {
  const link = `<a href="/brand/1-skf">SKF</a>`;
  assert.equal(read({ brand: "Acme" }, link).brand, undefined);
  assert.equal(read({ brand: "Acme" }).brand, "Acme");
  assert.equal(read({ brand: "Timken" }, link).brand, "Timken");
});

Deno.test("a menu's link that starts the name is no brand", () => {
  const brand = (box) =>
    products(`<div class="${box}"><a href="/c/1">Oil</a></div><h1>Oil Seal 25x47</h1><p>£4.00</p>${BUY}`)[0].brand;
  assert.equal(brand("header-menu"), undefined);
  assert.equal(brand("above"), "Oil");
});
