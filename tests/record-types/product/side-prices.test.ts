import assert from "node:assert/strict";
import { BUY, jsonLd, products, shopPage, shown } from "./shop.ts";

const price = (words, name = "price") => `<p class="${name}">${words}</p>`;

function assertEach(read, cases) {
  assert.deepEqual(cases.map(([html]) => [html, read(html)]), cases);
}
const assertPrices = (cases) => assertEach((html) => shown(html).price, cases);

Deno.test("a members' price is not what any visitor pays", () => {
  assertPrices([
    [price("£10.00") + price("Member price: £8.00"), "10.00"],
    [price("Members £8.00") + price("£10.00"), "10.00"],
    [price("£10.00 Member price £8.00"), "10.00"],
    [price("£8.00 Clubcard Price") + price("£10.00"), "10.00"],
    [price("£8.00 for members, £10.00 for non-members"), "10.00"],
    [price("£8.00", "price price--member") + price("£10.00"), "10.00"],
    [price("£8.00", "memberPrice") + price("£10.00"), "10.00"],
    [price("<s>£10.00</s> VIP price £8.00"), "10.00"],
    [price("Regular price £10.00") + price("Trade price £8.00"), "10.00"],
    [price("£10.00") + price("£8.50 with Subscribe & Save"), "10.00"],
    [price("£10.00") + price("or £9.00 with code SPRING"), "10.00"],
    [price("Members pay £8.00") + price("<s>£12.00</s> £10.00"), "10.00"],
    [
      `<div><b>Club price</b><div class=price>£8.00</div></div><div><b>Price</b><div class=price>£10.00</div></div>`,
      "10.00",
    ],
    [price("<s>£10.00</s> £8.00") + "<p>Members earn double points</p>", "8.00"],
    [price("£10.00 £8.00") + "<p>Free delivery for members</p>", "8.00"],
    [`<div class="subscription-box">${price("£10.00 £8.00")}</div>`, "8.00"],
    [price("Subscription £9.99"), "9.99"],
    [price("£10.00") + "<p>Join our members' club</p>", "10.00"],
  ]);
  const marked = jsonLd({ "@type": "Product", name: "Brass hinge 50 mm", offers: { price: "8.00" } });
  assert.equal(shown(marked + price("£10.00") + price("Member price £8.00")).price, "10.00");
});

Deno.test("the price of one piece, or of a measure, is not the pack's", () => {
  assertPrices([
    [price("£12.00 (£1.20 each)"), "12.00"],
    [price("£12.48 (£6.24 / Pack)"), "12.48"],
    [price("£9.99") + price("£0.83 per roll", "price price--current"), "9.99"],
    [price("£9.99") + price("Unit price: £3.33"), "9.99"],
    [price("£5.00") + price("Only £2.50 each"), "5.00"],
    [price("£0.12 each") + price("£12.00 per box of 100"), "12.00"],
    [price("£4.00 per litre", "price sale") + price("£8.00"), "8.00"],
    [price("£8.00") + price("£4.00/100ml"), "8.00"],
    [price("£1.20 each"), "1.20"],
    [price("<s>£2.40</s> £1.20 each"), "1.20"],
    [price("£5.00 £4.00 each"), "4.00"],
    [price("£1.20 each, or £12.00 for 10"), "1.20"],
  ]);
  const [pack] = products(shopPage(price("£0.06 each") + price("£6.00") + BUY, { title: "M6 bolts, pack of 100" }));
  assert.deepEqual([pack.price, pack.packSize], ["6.00", 100]);
});

Deno.test("a discount's amount is not the price", () => {
  assertPrices([
    [price("<s>£50.00</s> £40.00 £10.00"), "40.00"],
    [price("£10.00", "badge") + price("<s>£50.00</s> £40.00"), "40.00"],
    [price("£40.00 (−£10.00)"), "40.00"],
    [price("-£10.00") + price("£40.00"), "40.00"],
    [price("£10.00", "price__discount-amount") + price("£40.00"), "40.00"],
    [price("£40.00") + price("Reduced by £10.00"), "40.00"],
    [price("£50.00 £40.00 £10.00"), "40.00"],
    [price("Small £5.00") + price("Medium £10.00") + price("Large £15.00"), "5.00"],
    [price("£10 OFF") + price("£40.00"), "40.00"],
    [price("£40.00, reduced from £50.00"), "40.00"],
    [`<div class=price><div>£10</div><div>off</div></div>` + price("£40.00"), "40.00"],
  ]);
});

Deno.test("a base price is the price until another replaces it", () => {
  assertPrices([
    [price("£25.00", "basePrice"), "25.00"],
    [price("£25.00", "base-price") + price("£20.00"), "20.00"],
    [price("£120.00 £90.00") + price("Sale: £108.00"), "108.00"],
    [price("£20.00") + price("Two on special offer £35.00"), "20.00"],
  ]);
});

Deno.test("the lowest price of a range says so", () => {
  const aggregate = (lowPrice, highPrice) =>
    jsonLd({
      "@type": "Product",
      name: "Brass hinge 50 mm",
      offers: { "@type": "AggregateOffer", lowPrice, highPrice },
    });
  assertEach((html) => [shown(html).price, shown(html).priceIsFrom], [
    [price("£1.00 – £36.00"), ["1.00", true]],
    [price("£1.00 to £3.00"), ["1.00", true]],
    [price("From £4.20"), ["4.20", true]],
    [price("As low as: £4.20"), ["4.20", true]],
    [price("ab 4,20 €"), ["4.20", true]],
    [aggregate("1.00", "36.00"), ["1.00", true]],
    [aggregate("1.00", "1.00"), ["1.00", undefined]],
    [price("£4.20") + "<p>Delivery from £3.00</p>", ["4.20", undefined]],
    [price("£4.20 - £1.00 off"), ["4.20", undefined]],
  ]);
});

Deno.test("a pack's size is read from the name, a label or the price", () => {
  const named = (title) => products(shopPage(price("£6.00") + BUY, { title }))[0].packSize;
  assertEach(named, [
    ["M6 Bolt (Pack of 100)", 100],
    ["Cable ties, box of 1,000", 1000],
    ["AA batteries 24-pack", 24],
    ["Washers 50pcs", 50],
    ["Dübel 10er Pack", 10],
    ["Cola 24 x 330ml", 24],
    ["M6 x 20 bolt", undefined],
    ["42 piece socket set", undefined],
    ["Bag of 25 kg cement", undefined],
    ["Box of 500g nails", undefined],
    ["40 x 40 box section", undefined],
    ["Tool box 22", undefined],
  ]);
  assertEach((html) => shown(html).packSize, [
    [price("£6.00 per 100"), 100],
    [price("£6.00 per pack of 25"), 25],
    [price("£6.00") + "<table><tr><th>Pack size</th><td>50</td></tr></table>", 50],
    [price("£6.00") + "<p>Sold in packs of 10</p>", 10],
    [price("£6.00") + "<p>Pack size: 500 ml</p>", undefined],
    [price("£0.60 each") + "<p>Sold in packs of 10</p>", undefined],
    [price("£6.00 per 100 g"), undefined],
    [price("£6.00") + "<p>120 pcs in stock</p>", undefined],
  ]);
});

Deno.test("markup's price for a measure is passed over, unless it is the product's own", () => {
  const priced = (...priceSpecification) =>
    shown(jsonLd({ "@type": "Product", name: "Brass hinge 50 mm", offers: { priceSpecification } }));
  const perLitre = { price: 40, referenceQuantity: { value: 1, unitText: "l" } };
  const own = { price: 8, referenceQuantity: { value: 200, unitCode: "ML", valueReference: { value: 100 } } };
  assert.deepEqual([priced(perLitre, { price: 8 }).price, priced(own).price], ["8", "8"]);
  assert.equal(priced({ price: 8, referenceQuantity: { value: 10, unitCode: "C62" } }).packSize, 10);
});

Deno.test("a variant keeps its product's code, and its own pack and price", () => {
  const member = (sku, size, price) => ({ "@type": "Product", sku, size, offers: { price } });
  const members = [member("H-10", "Pack of 10", "4.00"), member("H-50", "Pack of 50", "18.00")];
  const group = { "@type": "ProductGroup", "@id": "#g", name: "Brass hinge 50 mm" };
  const pages = [
    jsonLd({ ...group, productGroupID: "HG-1", hasVariant: members }),
    jsonLd({ ...group, hasVariant: members }) + "<p>SKU: HG-1</p>" + price("From £4.00"),
    jsonLd([{ ...group, productGroupID: "HG-1" }, ...members.map((one) => ({ ...one, isVariantOf: { "@id": "#g" } }))]),
    jsonLd([{ ...group, productGroupID: "HG-1" }, ...members.map((one) => ({ ...one, inProductGroupWithID: "HG-1" }))]),
  ];
  for (const html of pages) {
    const read = products(shopPage(html + BUY)).map((one) => [one.sku, one.groupSku, one.packSize, one.priceIsFrom]);
    assert.deepEqual(read, [["H-10", "HG-1", 10, undefined], ["H-50", "HG-1", 50, undefined]], html);
  }
  assert.equal(shown(jsonLd({ ...group, hasVariant: members }) + "<p>SKU: H-10</p>").groupSku, undefined);
});

Deno.test("a part of a standard is no part number", () => {
  assertEach((words) => shown(`${price("£4.20")}<ul><li>${words}</li></ul>`).mpn, [
    ["ISO 13406 part 2", undefined],
    ["BS 5839 Part 1", undefined],
    ["Tested to BS 1881 Part 116", undefined],
    ["Part 2", undefined],
    ["EN 60335 part 2-40", undefined],
    ["Part 6205-2RS", "6205-2RS"],
    ["Part no. 12", "12"],
  ]);
});

Deno.test("lists, searches, errors and reviews give no product", () => {
  const card = (n) => `<div class="item"><span>Hinge ${n}</span><p>SKU: H-${n}00</p>${price(`£${n}.00`)}${BUY}</div>`;
  const linked = (n) => `<li><h3><a href="/p/${n}">Hinge ${n}</a></h3>${price(`£${n}.00`)}</li>`;
  const bands = ["£0 - £10", "£10 - £25", "£25 - £50"].map((band) => `<div>${band}</div>`).join("");
  const pages = [
    ["Search results for “hinge”", card(1)],
    ["You searched for hinge", card(1) + card(2)],
    ["404 Page not found", card(1)],
    ["Sorry, product not found", card(1)],
    ["Hinges", `<p>Showing 1–2 of 2 results</p>${card(1)}${card(2)}`],
    ["Hinges", `<label>Sort by</label>${card(1)}`],
    ["Hinges", `<div>In stock</div>${bands}`],
    ["Hinges", `<ul>${[1, 2, 3].map(linked).join("")}</ul><section>${price("£9.00")}In stock</section>`],
  ];
  for (const [title, html] of pages) assert.deepEqual(products(shopPage(html, { title })), [], `${title}: ${html}`);
  assert.deepEqual(products(shopPage(price("£4.20") + BUY), "https://shop.example/product-reviews/7"), []);

  const own = `${price("£4.20")}${BUY}<h2>Reviews</h2><label>Sort by</label>`;
  for (const title of ["Search light 404 lumens", "Peugeot 404 wing mirror", "Oil filter"]) {
    assert.equal(products(shopPage(own, { title }), "https://shop.example/p/peer-review").length, 1, title);
  }
});
