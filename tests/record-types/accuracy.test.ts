import assert from "node:assert/strict";
import { extractPage } from "../../src/crawl/extract-page.ts";
import { parsePage } from "../../src/parse/page.ts";
import { PRESETS } from "../../src/policy/presets.ts";
import { optionsWith } from "../extract/options.ts";
import { f1Of, labelledPages } from "../support/scorer.ts";
import { withoutSharedData } from "../support/shared-data.ts";

/** Each is just under the measured F1. Raise it when the figure rises. */
const FLOORS = {
  "product": { price: 0.99, currency: 0.99, sku: 0.85, mpn: 0.95, brand: 0.89, outOfStock: 0.94 },
  "product-more": { price: 0.98, currency: 0.96, sku: 0.89, mpn: 0.99, brand: 0.99, outOfStock: 0.93 },
  "property": {
    price: 0.99,
    currency: 0.99,
    rentPeriod: 0.99,
    transaction: 0.99,
    propertyType: 0.99,
    bedrooms: 0.99,
    bathrooms: 0.99,
    postcode: 0.99,
    advertiser: 0.99,
  },
  "business": { name: 0.99, phone: 0.99, postcode: 0.99, hours: 0.99, email: 0.99, services: 0.99 },
};

function extracted(set, type) {
  const options = optionsWith({ types: [type], promises: PRESETS[type === "product" ? "parts" : type].promises });
  return labelledPages(set).map(({ html, ...label }) => {
    return { ...label, data: extractPage(parsePage(html, label.url), options).findings[0]?.data };
  });
}

for (const [set, floors] of Object.entries(FLOORS)) {
  Deno.test(`the labelled ${set} pages reach each field's floor`, { ignore: withoutSharedData }, () => {
    const pages = extracted(set, set.split("-")[0]);
    for (const [field, floor] of Object.entries(floors)) {
      const f1 = f1Of(field, pages);
      assert.ok(f1 >= floor, `${field}: F1 ${f1.toFixed(3)} is under ${floor}`);
    }
    assert.deepEqual(pages.filter(({ negative, data }) => negative && data).map(({ file }) => file), []);
  });
}

Deno.test("the labelled businesses' pages give no product", { ignore: withoutSharedData }, () => {
  assert.deepEqual(extracted("business", "product").filter(({ data }) => data).map(({ file }) => file), []);
});

Deno.test("a wrong value costs twice what a missing or made-up one does", () => {
  const right = { expected: { price: ["4.20"] }, data: { price: "4.2" } };
  assert.equal(f1Of("price", [right, { expected: {}, data: { price: "1" } }]), 1);
  assert.equal(f1Of("price", [right, { expected: { price: ["1"] } }]), 2 / 3);
  assert.equal(f1Of("price", [right, { expected: { price: [] }, data: { price: "1" } }]), 2 / 3);
  assert.equal(f1Of("price", [right, { expected: { price: ["1"] }, data: { price: "2" } }]), 1 / 2);
});
