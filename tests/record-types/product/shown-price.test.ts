import assert from "node:assert/strict";
import { shown, tiles } from "./shop.ts";

const DECOYS = {
  "a struck price": `<p><s>£6.00</s> £4.20</p>`,
  "was and now": `<p>Was £6.00</p><p>Now £4.20</p><p>Save £1.80</p>`,
  "a class for the old price":
    `<div class="price-box"><p class="old-price">£6.00</p><p class="special-price">£4.20</p></div>`,
  "a strike drawn by a style sheet": `<p><span class="x1">£6.00</span> <span class="x2">£4.20</span></p>`,
  "a table of prices": `<table><tr><td>RRP:</td><td>£6.00</td></tr><tr><td>Price:</td><td>£4.20</td></tr></table>`,
  "finance": `<p>From £1.40 per month</p><p>3 payments of £1.40</p><p>£4.20</p>`,
  "delivery": `<p>Delivery £2.99</p><p>£4.20 + £2.99 shipping</p>`,
  "a conversion": `<p>£4.20 (€3.90)</p>`,
  "a price per kilogram": `<p>£2.10/kg</p><p>Tin of two kilograms</p><p>£4.20</p>`,
  "other products first": `<div>${tiles(3)}</div><p>£4.20</p>`,
  "a box of related products": `<div class="related"><p class="price">£1.00</p></div><p>£4.20</p>`,
  "pence in their own element": `<p><span>£</span><span>4</span><sup>20</sup></p>`,
  "a sale theme":
    `<div class="price price--on-sale"><span>Regular price</span> <span>£6.00</span> <span>Sale price</span> <span>£4.20</span></div>`,
};

for (const [name, html] of Object.entries(DECOYS)) {
  Deno.test(`the current price wins over ${name}`, () => {
    const { price, currency } = shown(html);
    assert.deepEqual([price, currency], ["4.20", "GBP"]);
  });
}

Deno.test("tax is read from the words beside the price that won", () => {
  const styles: [string, string, boolean | undefined][] = [
    [`<p>£10.00 ex VAT (£12.00 inc. VAT)</p>`, "10.00", false],
    [`<p>£12.00 inc VAT</p><p>£10.00 ex VAT</p>`, "12.00", true],
    [`<p>Ex. VAT £10.00 Inc. VAT £12.00</p>`, "10.00", false],
    [`<p>£10.00 + VAT</p>`, "10.00", false],
    [`<p>£12.00</p><p>Ex Tax: £10.00</p>`, "12.00", true],
    [`<p>£12.00 (£10.00 ex VAT)</p>`, "12.00", true],
    [`<p class="price-excluding-tax">£10.00</p>`, "10.00", false],
    [`<p>11,90 €</p><p>inkl. 19% MwSt. zzgl. <a href="/versand">Versand</a></p>`, "11.90", true],
    [`<p>10,00 € HT</p><p>12,00 € TTC</p>`, "10.00", false],
    [`<p>1,100円(税込)</p>`, "1100", true],
    [`<p>£12.00</p><p>A hinge.</p><p>All prices exclude VAT</p>`, "12.00", false],
    [`<p>£12.00</p>`, "12.00", undefined],
  ];
  for (const [html, ...expected] of styles) {
    const { price, priceIncludesTax } = shown(html);
    assert.deepEqual([price, priceIncludesTax], expected, html);
  }
});

Deno.test("a dollar takes its currency from the page, or has none", () => {
  assert.equal(shown(`<p>$4.20</p>`).currency, undefined);
  assert.equal(shown(`<p>$4.20</p><script>Shopify.currency = {"active":"CAD"};</script>`).currency, "CAD");
});

Deno.test("words about tax that end in a colon belong to the amount after them", () => {
  const read = (html) => Object.values((({ price, priceIncludesTax }) => ({ price, priceIncludesTax }))(shown(html)));
  assert.deepEqual(read("<p>Including Tax: £12.32</p>"), ["12.32", true]);
  assert.deepEqual(read("<p>£10.27 (Including Tax: £12.32)</p>"), ["10.27", false]);
  assert.deepEqual(read("<p>£12.32 Ex Tax: £10.27</p>"), ["12.32", true]);
  assert.deepEqual(read("<p>£12.32 inc VAT Was: £15.00</p>"), ["12.32", true]);
});
