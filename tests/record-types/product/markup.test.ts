import assert from "node:assert/strict";
import * as fc from "fast-check";
import { BUY, jsonLd, products, read, shopPage, URL_OF_PAGE } from "./shop.ts";

const hinge = (offers: object, more = {}) => jsonLd({ "@type": "Product", name: "Brass hinge 50 mm", offers, ...more });
const OFFER = { "@type": "Offer", price: "4.20", priceCurrency: "GBP" };

Deno.test("a page with nothing but one JSON-LD product gives a full record", () => {
  const days = (minValue: number, maxValue: number) => ({ minValue, maxValue, unitCode: "DAY" });
  const { findings } = read(hinge({
    ...OFFER,
    availability: "https://schema.org/InStock",
    inventoryLevel: { value: 12 },
    priceSpecification: { price: "4.20", valueAddedTaxIncluded: false },
    shippingDetails: { deliveryTime: { handlingTime: days(0, 1), transitTime: days(2, 3) } },
  }, { sku: "AB-12", mpn: "H50B", gtin13: "4006381333931", brand: { name: "Smith &amp; Locke" } }));
  assert.equal(findings[0].key, "AB-12");
  assert.deepEqual(findings[0].evidence.price, { source: "json-ld", text: "4.20" });
  assert.deepEqual(findings.map(({ data }) => data), [{
    name: "Brass hinge 50 mm",
    brand: "Smith & Locke",
    sku: "AB-12",
    mpn: "H50B",
    gtin: "4006381333931",
    price: "4.20",
    currency: "GBP",
    priceIncludesTax: false,
    availability: "InStock",
    stockQuantity: 12,
    delivery: { minDays: 2, maxDays: 4, text: "2-4 days" },
  }]);
});

Deno.test("one JSON-LD product on a small page counts, whatever the title or address", () => {
  for (const url of ["https://shop.example/", "http://127.0.0.1:8000/a?b=1"]) {
    assert.equal(
      products(`<title>Page</title><h1>Hello</h1><a href="/b">next</a>${hinge(OFFER)}`, url)[0].price,
      "4.20",
    );
  }
});

Deno.test("placeholders, a zero price and a wrong check digit are left out", () => {
  const { findings } = read(
    hinge({ ...OFFER, price: "0.00" }, { sku: "N/A", gtin: "4006381333932", brand: "Unbranded" }),
  );
  assert.deepEqual(findings[0].data, { name: "Brass hinge 50 mm" });
  assert.equal(findings[0].key, URL_OF_PAGE);
});

Deno.test("microdata, RDFa and Open Graph are read too", () => {
  const pages = [
    `<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">Hinge</h1>
      <p itemprop="offers" itemscope><span itemprop="price">1.204,20 €</span></p></div>`,
    `<div vocab="https://schema.org/" typeof="Product"><h1 property="name">Hinge</h1><p property="offers" typeof="Offer">
      <meta property="price" content="1204.20"><meta property="priceCurrency" content="EUR"></p></div>`,
    `<meta property="og:type" content="product"><meta property="og:title" content="Hinge">
      <meta property="product:price:amount" content="1204.20"><meta property="product:price:currency" content="EUR">`,
  ];
  for (const page of pages) assert.deepEqual(products(page), [{ name: "Hinge", price: "1204.20", currency: "EUR" }]);
});

Deno.test("a list price in the markup is not the price", () => {
  const priceSpecification = [{ ...OFFER, price: 6, priceType: "https://schema.org/ListPrice" }, OFFER];
  assert.equal(products(hinge({ priceSpecification }))[0].price, "4.20");
});

Deno.test("what visitors see beats stale markup, and the conflict is reported", () => {
  const { findings, problems } = read(
    shopPage(`<p class="price"><del>£4.20</del> £3.50</p>${BUY}`, { head: hinge(OFFER) }),
  );
  assert.equal(findings[0].data.price, "3.50");
  assert.deepEqual(problems.map(({ kind }) => kind), ["markup-conflict"]);
});

Deno.test("a price converted for the visitor does not overrule the markup", () => {
  const [product] = products(shopPage(`<p class="price">€4.90</p>${BUY}`, { head: hinge(OFFER) }));
  assert.deepEqual([product.price, product.currency], ["4.20", "GBP"]);
});

Deno.test("under structured-only the text is not read", () => {
  const page = shopPage(`<p class="price">£3.50</p><p>MPN: H50B</p>${BUY}`, { head: hinge(OFFER) });
  assert.deepEqual(read(page, URL_OF_PAGE, true).findings[0].data, {
    name: "Brass hinge 50 mm",
    price: "4.20",
    currency: "GBP",
  });
});

Deno.test("no shape of markup or state breaks the extractor or gives a malformed value", async () => {
  const key = fc.constantFrom(
    ..."offers price sku name hasVariant variants priceSpecification eligibleQuantity minValue url brand itemOffered optionPrices tierPrices attributes option1"
      .split(" "),
  );
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 4 },
      fc.jsonValue({ maxDepth: 0 }),
      fc.dictionary(key, tie("value")),
      fc.array(tie("value"), { maxLength: 3 }),
    ),
  }));
  await fc.assert(
    fc.property(fc.dictionary(key, value), (fields) => {
      const data = { ...fields, "@type": "Product", name: "Hinge" };
      for (
        const { price = "0" } of products(
          `${jsonLd(data)}<script>var p = ${JSON.stringify(data)}</script><h1>Hinge</h1>`,
        )
      ) {
        assert.match(price, /^\d+(\.\d+)?$/);
      }
    }),
    { seed: 4, numRuns: 400 },
  );
});
