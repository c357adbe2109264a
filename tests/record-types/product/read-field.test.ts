import assert from "node:assert/strict";
import { parsePage } from "../../../src/parse/page.ts";
import { readField } from "../../../src/record-types/product/fields.ts";

const page = parsePage("<html lang=en>", "https://shop.co.uk/");

Deno.test("the words that a rule selects become typed fields", () => {
  assert.deepEqual(readField("price", "Now £3.350 ex VAT", page), {
    price: "3.35",
    currency: "GBP",
    priceIncludesTax: false,
  });
  assert.deepEqual(readField("sku", "SKU: AB-12", page), { sku: "AB-12" });
  assert.deepEqual(readField("availability", "Sorry, sold out", page), { availability: "OutOfStock" });
  assert.deepEqual(readField("stockQuantity", "1,200 in stock", page), { stockQuantity: 1200 });
  assert.deepEqual(readField("delivery", "2-3 days", page), { delivery: { minDays: 2, maxDays: 3, text: "2-3 days" } });
  assert.deepEqual(readField("priceBreaks", "1-9 £4.20 10+ £3.90", page), {
    priceBreaks: [{ minQuantity: 1, price: "4.20" }, { minQuantity: 10, price: "3.90" }],
  });
});

Deno.test("words that cannot be the field give nothing", () => {
  for (const field of ["price", "currency", "gtin", "availability", "stockQuantity", "priceBreaks"] as const) {
    assert.equal(readField(field, "Call us", page), undefined, field);
  }
});
