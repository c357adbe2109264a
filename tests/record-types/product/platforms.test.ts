import assert from "node:assert/strict";
import { products } from "./shop.ts";

const NAME = "Brass hinge";
const page = (body, title = NAME) => `<!doctype html><html lang="en-GB"><title>${title} - Fixings</title><body>${body}`;
const BUY = `<button type="submit">Add to Cart</button>`;

/** Pages with no product markup, laid out in the manner of common shop software. */
const LAYOUTS = {
  "tables, with the price in a second heading": [
    `<table><tr><td><div class="infoBoxHeading">What's New?</div><a href="/product_info.php?products_id=9">
      <img src="9.jpg"></a><br><a href="/product_info.php?products_id=9">Latch</a><br>£3.00</td><td>
      <h1 style="float: right"><del>£6.00</del> <span class="productSpecialPrice">£4.20</span></h1>
      <h1>${NAME}<br><span class="smallText">[BH-50]</span></h1><p>A solid hinge.</p>${BUY}</td></tr></table>`,
    { price: "4.20" },
  ],
  "a label before each state of the price": [
    `<h1>${NAME}</h1><div class="price price--on-sale"><div class="price__regular"><span>Regular price</span>
      <span class="price-item price-item--regular">£4.20 GBP</span></div><div class="price__sale">
      <span>Regular price</span>
      <s class="price-item price-item--regular">£6.00 GBP</s><span>Sale price</span>
      <span class="price-item price-item--sale">£4.20 GBP</span></div>
      <small class="unit-price"><span>Unit price</span><span>£2.10</span><span>/</span><span>item</span></small>
      </div>${BUY}`,
    { price: "4.20" },
  ],
  "a special price over the old one": [
    `<h1 class="page-title"><span>${NAME}</span></h1><div class="price-box price-final_price">
      <span class="special-price"><span class="price-label">Special Price</span> <span class="price">£4.20</span></span>
      <span class="old-price">
      <span class="price-label">Regular Price</span> <span class="price">£6.00</span></span></div>
      <div class="stock available">In stock</div><div class="product attribute sku"><strong>SKU</strong>
      <div class="value">BH-50</div>
      </div><ul class="prices-tier"><li>Buy 10 for £3.90 each and save 7%</li></ul>${BUY}`,
    { price: "4.20", sku: "BH-50", availability: "InStock" },
  ],
  "a saving as an amount, and a unit price": [
    `<h1>${NAME}</h1><div class="product-prices"><div class="product-discount">
      <span class="regular-price">£6.00</span></div>
      <div class="product-price has-discount"><div class="current-price"><span class="current-price-value">£4.20</span>
      <span class="discount discount-amount">- £1.80</span></div>
      <p class="product-unit-price">(£0.42 per piece)</p></div>
      <div class="tax-shipping-delivery-label">Tax included</div></div>${BUY}
      <div class="product-reference"><label>Reference</label> <span>demo_11</span></div>`,
    { price: "4.20", sku: "demo_11" },
  ],
  "a list price, a price now and a saving": [
    `<h1 class="productView-title">${NAME}</h1><div class="productView-price">
      <div class="price-section rrp-price--withoutTax">MSRP: <span class="price price--rrp">£7.00</span></div>
      <div class="price-section non-sale-price--withoutTax">Was: <span class="price price--non-sale">£6.00</span></div>
      <div class="price-section">
      <span class="price-now-label">Now:</span> <span class="price price--withoutTax">£4.20</span></div>
      <div class="price-section price-section--saving">(You save <span class="price price--saving">£2.80</span>)</div></div>
      <dl><dt>SKU:</dt><dd>BH-50</dd></dl>${BUY}`,
    { price: "4.20", sku: "BH-50" },
  ],
  "a base price, a sales price and a discount, each labelled": [
    `<h1>${NAME}</h1><div class="product-price"><div class="PricebasePrice">Base price <span>£3.50</span></div>
      <div class="PricesalesPrice">Sales price <span>£4.20</span></div>
      <div class="PricediscountAmount">Discount <span>-£0.50</span></div></div>${BUY}`,
    { price: "4.20" },
  ],
  "a price by the pack, with its pieces' price first": [
    `<h1>${NAME}</h1><p>Stock no.: 123-4567</p><div class="prices"><p>Price each (in a pack of 10)</p>
      <p class="price">£0.42</p><p>Price per pack of 10</p><p class="price">£4.20</p></div>${BUY}`,
    { price: "4.20", sku: "123-4567", packSize: 10 },
  ],
  "a loyalty price above the shelf price": [
    `<h1>${NAME}</h1><div class="offer"><p class="offer-text">£3.00 Clubcard Price</p>
      <p>Offer valid until 3 March</p></div>
      <p class="value price">£4.20</p><p class="price-per-quantity">£2.10/each</p>${BUY}`,
    { price: "4.20" },
  ],
  "a table of prices for members and others": [
    `<h1>${NAME}</h1><table class="prices"><tr><th>Members</th><td>£3.00</td></tr>
      <tr><th>Non-members</th><td>£4.20</td></tr></table>${BUY}`,
    { price: "4.20" },
  ],
  "an image for a button, under a small heading": [
    `<table><tr><td><font size="4"><b>${NAME}</b></font><br>Product Code: BH-50<br>List Price: £6.00<br>
      <b>Our Price: £4.20</b><br>You Save: £1.80 (30%)<br><input type="image" alt="Add to cart" src="add.gif">
      </td></tr></table>`,
    { price: "4.20", sku: "BH-50" },
  ],
};

for (const [layout, [body, expected]] of Object.entries(LAYOUTS)) {
  Deno.test(`a shop page with ${layout}`, () => {
    const [product = {}] = products(page(body));
    const read = Object.fromEntries(Object.keys(expected).map((field) => [field, product[field]]));
    assert.deepEqual([product.name, read], [NAME, expected]);
  });
}
