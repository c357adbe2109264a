import assert from "node:assert/strict";
import { jsonLd, list, shown, table } from "./shop.ts";

const breaks = (html: string, lang?: string) =>
  shown(html, lang).priceBreaks?.map(({ minQuantity, price }) => `${minQuantity}:${price}`).join(" ");

const STYLES = {
  "rows": table("Quantity|Unit price", "1+|£4.20", "10+|£3.90", "1,000+|£3.350"),
  "ranges with a total": table(
    "Units|Per unit|Total",
    "1 - 9|£4.20|£4.20",
    "10 - 999|£3.90|£39.00",
    "1000 +|£3.35|£3,350.00",
  ),
  "bare numbers": table("Qty|Price (£)", "1|4.20", "10|3.90", "1000|3.35"),
  "from and to": table("Qty from|To|Price", "1|9|£4.20", "10|999|£3.90", "1000||£3.35"),
  "a column of savings": table("Quantity|Discount|Price", "1-9|-|£4.20", "10-999|7%|£3.90", "1000+|20%|£3.35"),
  "columns": table("Quantity|1+|10+|1000+", "Price|£4.20|£3.90|£3.35"),
  "columns with and without VAT": table("Qty|1|10|1000", "Ex VAT|£4.20|£3.90|£3.35", "Inc VAT|£5.04|£4.68|£4.02"),
  "a list": list("1+ £4.20", "10+ £3.90", "1000+ £3.35"),
  "prices first": list("£4.20 each for 1-9", "£3.90 each for 10 or more", "£3.35 each for 1000 or more"),
  "a grid": `<div><div>1+</div><div>£4.20</div><div>10+</div><div>£3.90</div><div>1000+</div><div>£3.35</div></div>`,
  "one line": `<p>1-9: £4.20, 10-999: £3.90, 1000+: £3.35</p>`,
  "German": table("Menge|Stückpreis", "bis 9|4,20 € *", "ab 10|3,90 € *", "ab 1.000 Stück|3,35 € *"),
  "offers for quantities": jsonLd({
    "@type": "Product",
    name: "Brass hinge 50 mm",
    offers: [[10, "3.90"], [1, "4.20"], [1000, "3.35"]].map(([minValue, price]) => ({
      price,
      eligibleQuantity: { minValue },
    })),
  }),
  "framework state": `<script id="__NEXT_DATA__" type="application/json">${
    JSON.stringify({
      product: {
        name: "Brass hinge 50 mm",
        price: 4.2,
        priceBreaks: [{ qty: 1, price: 4.2 }, { qty: 10, price: 3.9 }, { qty: 1000, price: 3.35 }],
      },
    })
  }</script>`,
};

for (const [name, html] of Object.entries(STYLES)) {
  Deno.test(`quantity breaks are read from ${name}`, () => {
    assert.equal(breaks(html), "1:4.20 10:3.90 1000:3.35");
    assert.equal(shown(html).price, "4.20");
  });
}

Deno.test("tiers in sentences leave the single price alone", () => {
  const html = `<p class="price">£4.20</p>${
    list("Buy 10 for £3.90 each and save 7%", "Buy 50 for £3.50 each and save 17%")
  }`;
  assert.equal(breaks(html), "10:3.90 50:3.50");
  assert.equal(shown(html).price, "4.20");
  assert.equal(breaks(`<p>£4.20</p><p>Buy 10 or more for £3.90 each</p>`), "10:3.90");
});

Deno.test("a minimum order's price is the first tier's", () => {
  assert.equal(shown(table("Qty|Price", "5+|£4.20", "50+|£3.90")).price, "4.20");
});

Deno.test("sizes, delivery bands and multipacks are not breaks", () => {
  assert.equal(breaks(table("Length|Price", "10|£4.20", "20|£3.90")), undefined);
  assert.equal(breaks(`<p>£4.20</p>${table("Delivery|Cost", "1-2 days|£6.00", "3-5 days|£3.00")}`), undefined);
  assert.equal(breaks(`<p>£4.20</p>${list("Buy 2 for £8.00", "Buy 3 for £11.00")}`), undefined);
});
