import assert from "node:assert/strict";
import { extractPage } from "../../../src/crawl/extract-page.ts";
import { parsePage } from "../../../src/parse/page.ts";
import { readAmount } from "../../../src/parse/values/amounts.ts";
import { readField } from "../../../src/record-types/product/fields.ts";
import { optionsWith } from "../../extract/options.ts";
import { BUY, jsonLd, list, products, shopPage, table, URL_OF_PAGE } from "./shop.ts";

const price = (words) => `<p class="price">${words}</p>`;
const lines = (...texts) => texts.map((text) => `<p>${text}</p>`).join("");
const marked = (offers, more = {}) => jsonLd({ "@type": "Product", name: "Brass hinge 50 mm", offers, ...more });
const data = (more) =>
  `<script type="application/json">${JSON.stringify({ product: { name: "Brass hinge 50 mm", ...more } })}</script>`;

/** The terms in a line: `3.50 ex 20% pack 10 min 2 step 2 | 1:3.5 10:3`. */
function summary({ price, priceIncludesTax, taxRate, packSize, unit, minQuantity, quantityStep, priceBreaks }) {
  return [
    price ?? "no price",
    priceIncludesTax !== undefined && (priceIncludesTax ? "inc" : "ex"),
    taxRate && `${taxRate}%`,
    packSize && `pack ${packSize}`,
    unit && `per ${unit}`,
    minQuantity && `min ${minQuantity}`,
    quantityStep && `step ${quantityStep}`,
    priceBreaks && `| ${priceBreaks.map(({ minQuantity, price }) => `${minQuantity}:${Number(price)}`).join(" ")}`,
  ].filter(Boolean).join(" ");
}

/** Each case is the page's body, its terms, and perhaps its name and language. */
function assertTerms(cases) {
  const found = cases.map(([html, , options]) => products(shopPage(html + BUY, options)).map(summary).join(" / "));
  const wrong = cases.map(([html, wanted], at) => ({ html, wanted, found: found[at] }));
  assert.deepEqual(wrong.filter(({ wanted, found }) => wanted !== found), []);
}
const named = (title) => ({ title });
const GERMAN = { lang: "de" };

Deno.test("a pack is read in the trade's wordings, alike in a name and in a feed's cell", () => {
  const page = { url: new URL("https://shop.example/"), text: "", mainText: "" };
  const wordings = {
    "Fuses, pkg of 6": 6,
    "Fuses pkg. of 6": 6,
    "Gloves 100/bag": 100,
    "Gloves, 200 gloves per box": 200,
    "Fuses 5A x10": 10,
    "Fuses (x10)": 10,
    "4x AA cells": 4,
    "A pack of ten fuses": 10,
    "Twin pack fuses": 2,
    "Nitrile, 1 Box (100 Gloves)": 100,
    "Fuses PK/25": 25,
    "Fuses PK25": 25,
    "Fuses (Pack 50)": 50,
    "pack-of-50": 50,
    "O-Ring 9.30 x 2.52 (5 St.)": 5,
    "Vis, boîte de 200": 200,
    "Cable ties 200mm Pack 100": 100,
    "Swabs 100 Count (Pack of 2)": 200,
    "AA cells (4x)": 4,
    "2 x USB wall socket": undefined,
    "Trail 25 Pack rucksack": undefined,
    "2 pack epoxy": undefined,
    "Socket set 42 pcs": undefined,
    "Riser card PCI-E x16": undefined,
    "Riser card 4x": undefined,
    "10x magnifier": undefined,
    "Finepix X10": undefined,
    "Timber 2 x 4": undefined,
    "Screw 4mm x 40": undefined,
    "Cement 25 kg/bag": undefined,
    "Junction box (4 way)": undefined,
    "1st fix nailer": undefined,
    "Cable, reel of 100 m": undefined,
  };
  const each = (read) => Object.fromEntries(Object.keys(wordings).map((words) => [words, read(words)]));
  assert.deepEqual(each((title) => products(shopPage(price("£6.00") + BUY, { title }))[0].packSize), wordings);
  assert.deepEqual(each((words) => readField("packSize", words, page)?.packSize), wordings);
});

Deno.test("the words beside a price say what it buys", () => {
  assertTerms([
    [price("$12.34 / pkg. of 6"), "12.34 pack 6"],
    [price("$12.34 /pk 6"), "12.34 pack 6"],
    [price("£14.20 per hundred"), "14.20 pack 100"],
    [price("£8.49") + lines("1 Box (100 Gloves)"), "8.49 pack 100"],
    [price("£8.49") + lines("100/bag"), "8.49 pack 100"],
    [price("£8.49") + lines("Price for: Pack of 10"), "8.49 pack 10"],
    [lines("Price 1 Bag of 100") + price("£8.49"), "8.49 pack 100"],
    [price("£8.49") + "<select><option>Pack of 5<option selected>Pack of 10</select>", "8.49 pack 10"],
    [price("£12.00 (£1.20 each)"), "12.00 pack 10"],
    [price("$12.99 ($0.13 / Count)"), "12.99 pack 100", named("100 Nitrile gloves")],
    [price("$12.99 ($0.13 / Count)"), "12.99"],
    [price("5,00 € *") + lines("Inhalt: 100 Stück (0,05 € * / 1 Stück)"), "5.00 pack 100", GERMAN],
    [price("£0.60 each") + lines("Sold in packs of 10"), "0.60 min 10 step 10"],
    [lines("Price Each (In a Pack of 5)") + price("£0.60"), "0.60 min 5 step 5"],
    [price("£8.49") + table("Case quantity|12"), "8.49"],
    [price("£8.49 per case") + table("Case quantity|12"), "8.49 pack 12"],
    [price("£0.49") + table("Standard package|Bag of 500"), "0.49"],
    [price("£0.49") + lines("Packaging: Reel of 3000"), "0.49"],
    [price("£1.32 per metre ex VAT") + price("£1.58 inc VAT") + lines("Minimum 10 m"), "1.58 inc 20% per m min 10"],
    [price("$12.34") + lines("/ pkg. of 6"), "12.34 pack 6"],
    [price("£4.00") + lines("A pack of ten brass hinges for cupboard doors."), "4.00 pack 10"],
    [price("12,00 € / 100 Stück") + lines("VPE: 200 Stück"), "12.00 pack 100 min 2 step 2", GERMAN],
    [price("£24.00 / m²"), "24.00 per m2"],
    [price("5,00 € (2,50 €/m)"), "5.00", GERMAN],
    [marked({ price: "0.35" }) + lines("Sold in packs of 10") + price("£3.50 per pack"), "3.50 pack 10"],
  ]);
});

Deno.test("the least and the multiple count what is sold", () => {
  assertTerms([
    [price("£0.20") + lines("This product has a minimum quantity of 2"), "0.20 min 2"],
    [price("£0.20") + lines("The minimum purchase order quantity for the product is 5."), "0.20 min 5"],
    [price("£0.20") + lines("MOQ: 1,000 pcs"), "0.20 min 1000"],
    [price("£0.20") + lines("Min: 10 Mult: 5"), "0.20 min 10 step 5"],
    [price("£0.20") + lines("Minimum of 12", "Increments of 6"), "0.20 min 12 step 6"],
    [price("0,20 €") + table("Mindestbestellmenge|25 Stück"), "0.20 min 25", GERMAN],
    [price("£0.20") + `<input name="qty" type="number" min="50" step="50">`, "0.20 min 50 step 50"],
    [price("£0.20") + data({ price: 0.2, minOrderQuantity: 20, orderMultiple: 10 }), "0.20 min 20 step 10"],
    [price("£0.20") + lines("Minimum: 1", "Multiples: 1", "Full Reel (Order in multiples of 3000)"), "0.20"],
    [price("£0.20") + lines("Minimum order £25", "Minimum order 25 €", "Minimum: 5 V", "Ready in 5 min"), "0.20"],
    [price("£6.00") + lines("Minimum order: 2 packs"), "6.00 pack 10 min 2", named("Hinge, pack of 10")],
    [price("£6.00 per 100") + lines("Minimum order: 200 pcs"), "6.00 pack 100 min 2"],
    [price("£0.06") + lines("Order in multiples of 100"), "0.06 min 100 step 100", named("Clip, bag of 100")],
  ]);
});

Deno.test("breaks are read as sentences, percentages and single rows", () => {
  const at = (html) => price("£10.00") + html;
  assertTerms([
    [at(list("Buy 2 - 3 and pay only £9.00 each", "Buy 4 or above and pay only £8.00 each")), "10.00 | 2:9 4:8"],
    [at(list("Buy 2 - 3 and get £0.50 off", "Buy 4 or above and get £1.00 off")), "10.00 | 2:9.5 4:9"],
    [at(list("Buy 2 - 3 and get 5% off", "Buy 4 or above and get 10% off")), "10.00 | 2:9.5 4:9"],
    [at(list("Buy 2 - 3", "£9.00", "Buy 4+", "£8.00")), "10.00 | 2:9 4:8"],
    [at(lines("Buy 5+ Save 10%")), "10.00 | 5:9"],
    [at(lines("Save 10% when you buy 5 or more")), "10.00 | 5:9"],
    [at(lines("10 or more £8.80")), "10.00 | 10:8.8"],
    [at(lines("More than 10: £8.80 each")), "10.00 | 11:8.8"],
    [at(table("Quantity|Price", "10+|£9.00")), "10.00 | 10:9"],
    [at(table("Quantity|Price", "10|£9.00")), "10.00 | 10:9"],
    [at(table("Quantity|Discount|You Save", "5|5%|Up to £2.50", "10|10%|Up to £10.00")), "10.00 | 5:9.5 10:9"],
    [at(table("Quantity|Unit discount|You Save", "5|£0.50|£2.50", "10|£1.00|£10.00")), "10.00 | 5:9.5 10:9"],
    [at(table("Quantity|1-4|5-9|10+", "Discount|-|5%|10%")), "10.00 | 5:9.5 10:9"],
    [at(table("Quantity|Price", "100+|£8.00", "10+|£9.00", "1+|£10.00")), "10.00 | 1:10 10:9 100:8"],
    [at(`<a>Bulk pricing</a><div hidden>${list("Buy 5 or above and get 10% off")}</div>`), "10.00 | 5:9"],
    [at(data({ pricing: { volumePrices: [{ minQty: 5, unitPrice: 9 }] } })), "10.00 | 5:9"],
    [at(data({ prices: [{ ladder: 1, price: 10 }, { ladder: 5, price: 9 }] })), "10.00 | 1:10 5:9"],
    [table("Qty|Unit price|Ext. price", "3,000|$0.05|$150.00"), "0.05 min 3000"],
    [table("Quantity|Price", "100|£5.00", "500|£20.00"), "0.05 min 100 step 100 | 100:0.05 500:0.04"],
    [at(lines("Buy 2 get 1 50% off", "Buy 3+ save 20% with code SPRING", "20+ in stock")), "10.00"],
    [at(lines("Ages 3+", "4 interest-free payments of £2.50", "100% cotton")), "10.00"],
    [at(lines("Quantity", "5", "80%", "4", "10%", "3", "5%")), "10.00"],
    [at(lines("Delivery costs") + list("1-5 items £4.99", "6+ £3.99")), "10.00"],
    [price("£0.05") + lines("Buy 100+ £0.048 each"), "0.05 | 100:0.048"],
    [at(lines("Quantity", "1", "Buy 8 for £9.00 each", "Buy 20 for £8.00 each")), "10.00 | 8:9 20:8"],
    [at(table("Qty|Price", "1|£10.00", "2|£11.60", "3|£11.50")), "10.00"],
    [at(`<div>${lines("£9.00", "25+ units")}</div><div>${lines("£8.00", "100+ units")}</div>`), "10.00 | 25:9 100:8"],
    [at(table("Qty|Discount", "10-99|£9.00", "100+|£8.00")), "10.00 | 10:9 100:8"],
    [at(lines("Buy 10 or more:", "£9.00/each")), "10.00 | 10:9"],
    [at(table("Quantité|Prix", "de 1 à 9|£10.00", "10 et +|£9.00")), "10.00 | 1:10 10:9"],
    [at(data({ priceInfo: { breaks: [{ breakQty: "1,000", unitPrice: "£9.00" }] } })), "10.00 | 1000:9"],
    [at(`<script>var priceBreaks = [{"qty": 5, "price": 9}];</script>`), "10.00 | 5:9"],
    [at(`<div data-tier-prices='[{"qty": "5.0000", "price": 9}]'></div>`), "10.00 | 5:9"],
    [marked({ price: "12.00" }) + at(lines("Buy 5+ Save 10%")), "10.00 | 5:9"],
    [lines("Quantity", "2") + price("£10.00") + lines("Save 20%"), "10.00"],
  ]);
});

Deno.test("a distributor's tables are one scale, however far down the page", () => {
  const cut = table("Quantity|Unit Price|Ext Price", "1|$0.10000|$0.10", "10|$0.03600|$0.36", "100|$0.01410|$1.41");
  const reel = table("Quantity|Unit Price|Ext Price", "5,000|$0.00330|$16.50", "10,000|$0.00290|$29.00");
  const specification = lines(...Array.from({ length: 150 }, () => "Some property"));
  assertTerms([
    [
      cut + lines("A $7.00 reeling fee applies.", "Tape & Reel") + reel,
      "0.10 | 1:0.1 10:0.036 100:0.0141 5000:0.0033 10000:0.0029",
    ],
    [marked({ price: "4.20" }) + specification + table("Qty|Price", "1+|£4.20", "10+|£3.90"), "4.20 | 1:4.2 10:3.9"],
    [marked({ price: "4.20" }) + specification + table("Qty|Price", "1+|£2.20", "10+|£1.90"), "4.20"],
    [table("Qty|Price", "1+|£4.20", "10+|£3.90") + price("Reeling is £7.00"), "4.20 | 1:4.2 10:3.9"],
    [table("Units|Per unit", "50 - 95|£0.20", "100 - 495|£0.15"), "0.20 min 50 step 5 | 50:0.2 100:0.15"],
  ]);
});

Deno.test("the price and its breaks are put on one basis", () => {
  const net = table("Quantity|Price (ex VAT)", "10+|£4.50", "50+|£4.20");
  const pieces = table("Units|Per unit", "10+|£0.35", "100+|£0.30");
  const pack = named("Brass hinge 50 mm, pack of 10");
  assertTerms([
    [price("£6.00 inc VAT (£5.00 ex VAT)") + net, "5.00 ex 20% | 10:4.5 50:4.2"],
    [price("£6.00 inc 20% VAT") + net, "5.00 ex 20% | 10:4.5 50:4.2"],
    [price("£6.00 inc VAT") + table("Qty|Price", "1+|£5.00", "10+|£4.50"), "5.00 ex 20% | 1:5 10:4.5"],
    [price("£5.00 ex VAT") + list("Buy 10 for £4.80 £4.00 each", "Buy 50 for £3.60 £3.00 each"), "5.00 ex | 10:4 50:3"],
    [table("Qty|Price (inc VAT)", "1+|£5.00 (£6.00)", "10+|£4.00 (£4.80)"), "5.00 ex | 1:5 10:4"],
    [price("£6.00 ex. VAT £5.00"), "6.00 inc 20%"],
    [marked({ price: "6.00" }) + price("£5.00 + VAT"), "5.00 ex"],
    [price("£3.50") + pieces, "3.50 pack 10 | 1:3.5 10:3", pack],
    [pieces, "0.35 min 10 step 10 | 10:0.35 100:0.3", pack],
    [price("£3.50") + table("Packs|Price", "1+|£3.50", "10+|£3.00"), "3.50 pack 10 | 1:3.5 10:3", pack],
    [price("£3.50") + lines("Buy 10+ £3.00"), "3.50 pack 10 | 10:3", pack],
    [price("£3.50") + pieces, "0.35 min 10 | 10:0.35 100:0.3"],
    [price("As low as £3.35") + table("Qty|Price", "1+|£4.20", "100+|£3.35"), "4.20 | 1:4.2 100:3.35"],
    [price("<s>£10.00</s> £7.00") + list("10 or more £8.00", "20 or more £6.00"), "7.00 | 20:6"],
    [marked({ price: "3.99" }) + table("Qty|Price", "1+|£4.20", "10+|£3.90"), "4.20 | 1:4.2 10:3.9"],
    [price("5,95 €") + lines("inkl. 19% MwSt., zzgl. Versand"), "5.95 inc 19%", GERMAN],
  ]);
});

Deno.test("figures that cannot be reconciled give no price", () => {
  assertTerms([
    [price("£12.00 per 100") + lines("Pack size: 50"), "no price pack 100"],
    [price("£7.77") + table("Qty|Price", "1+|£4.20", "10+|£3.90"), "no price"],
    [price("£6.00 inc VAT") + table("Quantity|Price (ex VAT)", "10+|£4.50", "50+|£4.20"), "no price"],
    [price("£0.06") + lines("Minimum order: 100"), "no price pack 100 min 100", named("Clip, bag of 100")],
  ]);
});

Deno.test("the explanation says why a price was left out", () => {
  const page = parsePage(shopPage(price("£7.77") + table("Qty|Price", "1+|£4.20", "10+|£3.90") + BUY), URL_OF_PAGE);
  const { explanation } = extractPage(page, optionsWith({ types: ["product"], explain: true }));
  assert.match(JSON.stringify(explanation), /but the page's figures disagree/);
});

Deno.test("a third decimal place is no thousands' mark, and cents may stand alone", () => {
  assertTerms([
    [price("¥20.943"), "20.943", { lang: "zh-CN" }],
    [table("Menge|Preis", "1+|12,345 €", "10+|9,87 €"), "12.345 | 1:12.345 10:9.87", GERMAN],
    [table("Menge|Preis", "1+|1.250 €", "10+|990 €"), "1250 | 1:1250 10:990", GERMAN],
    [table("Qty|Price (£)", "1+|1.250", "100+|0.950"), "1.25 | 1:1.25 100:0.95"],
    [price(",89 €"), "0.89", GERMAN],
    [price("£35<small>50</small>"), "35.50"],
  ]);
});

Deno.test("each row of a family's table has its own pack and breaks", () => {
  const divided = `<table><tr><th rowspan=2>Part number<th rowspan=2>Qty/case<th colspan=2>Price per case
    <tr><th>1<th>5+<tr><td>S-101<td>500<td>$20<td>$18<tr><td>S-102<td>250<td>$30<td>$27</table>`;
  const ordered = (name, amount) => `${name}<div>£${amount}</div>|<input type="number">`;
  assertTerms([
    [
      table("Part number|Price 1+|Price 10+", "A-12|£0.17|£0.15", "A-13|£0.21|£0.19"),
      "0.17 | 1:0.17 10:0.15 / 0.21 | 1:0.21 10:0.19",
    ],
    [table("SKU|Price per 100 (ex VAT)", "A-12|£4.00", "A-13|£5.00"), "4.00 ex pack 100 / 5.00 ex pack 100"],
    [table("SKU|Pack qty|Price", "A-12|50|£4.00", "A-13|1|£5.00"), "4.00 pack 50 / 5.00"],
    [table("SKU|Pack qty|Price each", "A-12|50|£0.04", "A-13|20|£0.05"), "0.04 / 0.05"],
    [price("£9.00") + table("Model|2610", "Width|4.1 in", "Depth|1.7 in"), "9.00"],
    [price("£9.00") + table("Model|221-412", "Width|4.1 in", "Depth|1.7 in"), "9.00"],
    [price("£9.00") + table(...["Couch", "Stool", "Chair"].map((name) => ordered(name, "3.10"))), "9.00"],
    [divided, "20 pack 500 | 1:20 5:18 / 30 pack 250 | 1:30 5:27"],
    [table("Product|Qty", ordered("Left hand", "3.10"), ordered("Right hand", "3.60")), "3.10 / 3.60"],
  ]);
});

Deno.test("a page that lists its product's siblings keeps the product", () => {
  const bulb = (sku, colour, price) => ({ name: `Wessex LED GU10 bulb 3W ${colour}`, sku, offers: { price } });
  const own = bulb("B-2", "cool white", "12.55");
  const html = jsonLd({ "@type": "Product", ...own, hasVariant: [bulb("B-1", "warm white", "12.31")] });
  const found = products(shopPage(html + price("£12.55") + lines("Pack size: 10") + BUY, { title: own.name }));
  assert.deepEqual(found.map(({ sku, price, packSize, groupSku }) => [sku, price, packSize, groupSku]), [
    ["B-2", "12.55", 10, undefined],
    ["B-1", "12.31", 10, undefined],
  ]);
});

Deno.test("markup is read as schema.org defines it", () => {
  const read = (offers, more) => products(shopPage(marked(offers, more) + BUY))[0];
  const [over, on] = [{ price: 8, validThrough: "2020-01-31" }, { price: 8, validThrough: "2999-01-31" }];
  const struck = { price: 10, priceType: "https://schema.org/StrikethroughPrice" };
  assert.equal(read({ priceSpecification: [over, { price: 10 }] }).price, "10");
  assert.equal(read({ price: 8, priceSpecification: [over, struck] }).price, "10");
  assert.equal(read({ priceSpecification: [{ price: 8, validFrom: "2999-01-01" }, { price: 10 }] }).price, "10");
  assert.equal(read({ priceSpecification: [on, struck] }).price, "8");
  assert.equal(read({ priceSpecification: [over] }).price, "8");
  assert.equal(read({ price: 8, deliveryLeadTime: { value: 30, unitCode: "MIN" } }).delivery.maxDays, 1);
  assert.equal(read({ price: 8, deliveryLeadTime: { value: 2, unitCode: "MON" } }).delivery.maxDays, 60);
  assert.equal(read({ price: 8 }, { gtin: "https://id.gs1.org/01/09506000134352/10/A1" }).gtin, "09506000134352");
  assert.equal(read({ priceSpecification: { price: 2, referenceQuantity: { value: 1, unitCode: "MTR" } } }).unit, "m");
});

Deno.test("the condition is that of the offer whose price is taken", () => {
  const offer = (price, condition) => ({ price, itemCondition: `https://schema.org/${condition}Condition` });
  const read = (html, title) => products(shopPage(html + BUY, { title })).map((one) => [one.price, one.condition]);
  assert.deepEqual(read(marked([offer("94.50", "Used"), offer("129.00", "New")])), [["129.00", "new"]]);
  assert.deepEqual(read(marked(offer("94.50", "Refurbished"))), [["94.50", "refurbished"]]);
  assert.deepEqual(read(marked(offer("94.50", "New")) + lines("Condition: Used - like new")), [["94.50", "used"]]);
  assert.deepEqual(read(price("£9.00"), "Drill (Renewed)"), [["9.00", "refurbished"]]);
  assert.deepEqual(read(price("£9.00"), "Drill bit, used for masonry"), [["9.00", undefined]]);
});

Deno.test("stock is the largest branch's, and a date is no count", () => {
  const read = (html) => products(shopPage(price("£9.00") + html))[0];
  assert.equal(read(table("Leeds|3 in stock", "Warehouse|2,400 in stock")).stockQuantity, 2400);
  const { availability, stockQuantity } = read(lines("SKU: H-1", "Expected in stock: 14 February"));
  assert.deepEqual([availability, stockQuantity], ["BackOrder", undefined]);
});

Deno.test("of a pack inside a pack, the price's own words say which is sold, or there is no price", () => {
  for (const name of ["Nitrile gloves 100/box, 10 boxes/case", "Nitrile gloves, 10 boxes per case, 100 per box"]) {
    assertTerms([
      [price("£8.00 per box"), "8.00 pack 100", named(name)],
      [price("£70.00 / case"), "70.00 pack 1000", named(name)],
      [price("£70.00"), "no price", named(name)],
    ]);
  }
});

Deno.test("a tier that names only its end starts where the one before it ends", () => {
  assertTerms([
    [table("Quantity|Unit price", "To 9|€5.00*", "To 49|€4.50*", "From 50|€4.00*"), "5.00 | 1:5 10:4.5 50:4"],
    [
      table("Anzahl|Stückpreis", "Bis 4|5,00 €*", "Bis 9|4,80 €*", "Bis 49|4,50 €*", "Ab 50|4,00 €*"),
      "5.00 | 1:5 5:4.8 10:4.5 50:4",
      GERMAN,
    ],
    [table("Quantity|Price", "Under 10|£5.00", "Under 50|£4.50", "50+|£4.00"), "5.00 | 1:5 10:4.5 50:4"],
  ]);
});

Deno.test("the price of one roll or can shows how many the price buys", () => {
  assertTerms([
    [price("£18.00") + lines("Case of 12", "£1.50 per roll"), "18.00 pack 12"],
    [price("£1.50 per roll") + lines("Case of 12"), "1.50"],
  ]);
});

Deno.test("cells that each hold a quantity above its price are read in that order", () => {
  assertTerms([[price("£10.00") + table("1-4<br>£10.00|5-9<br>£9.00|10+<br>£8.00"), "10.00 | 1:10 5:9 10:8"]]);
});

Deno.test("a price per dozen or per hundred is read in the trade's spellings, and a minimum in a sentence", () => {
  assertTerms([
    [price("£6.00 per dozen"), "6.00 pack 12"],
    [price("$12.50 / C"), "12.50 pack 100"],
    [price("$12.50 /100 EA"), "12.50 pack 100"],
    [price("$12.50 / 1 EA"), "12.50"],
    [price("£2.00") + lines("You must order at least 10 units"), "2.00 min 10"],
  ]);
});

Deno.test("a list of breaks may mix per cents off, amounts off and prices", () => {
  const tiers = [
    "Buy 5 - 9 and get 5% off",
    "Buy 10 - 24 and get £2.00 off",
    "Buy 25 or above and pay only £15.00 each",
  ];
  assertTerms([
    [price("£20.00") + list(...tiers), "20.00 | 5:19 10:18 25:15"],
    [price("£20.00") + list("Buy 2 - 9 and pay only £19.00 each", ...tiers.slice(1)), "20.00 | 2:19 10:18 25:15"],
  ]);
});

Deno.test("fives, pairs and multibuys are read as the trade means them", () => {
  assertTerms([
    [price("£2.00") + lines("Sold in 5s"), "2.00 min 5 step 5"],
    [price("£14.00"), "14.00 pack 12", named("Grip gloves (12 Pairs)")],
    [price("£14.00"), "14.00", named("Telephone cable (4 Pairs)")],
    [price("£5.00") + lines("10 for £45"), "5.00 | 10:4.5"],
    [price("£5.00") + lines("Buy 3 for £14"), "5.00"],
    [price("£5.00") + lines("Multibuy: 10 for £45.00, 50 for £200.00"), "5.00 | 10:4.5 50:4"],
    [price("£5.00") + lines("Buy 2 for £4.50"), "5.00 | 2:4.5"],
  ]);
});

Deno.test("beside a price with tax and without, a bare break counts only where its figures say which it is", () => {
  const [incFirst, exFirst] = [price("£12.00 inc VAT £10.00 ex VAT"), price("£10.00 ex VAT £12.00 inc VAT")];
  const offering = (words) => lines(`Buy 10 or more and ${words}`);
  assertTerms([
    [incFirst + offering("pay only £9.50 each"), "12.00 inc 20%"],
    [exFirst + offering("pay only £9.50 each"), "10.00 ex 20%"],
    [incFirst + offering("get £1.00 off"), "12.00 inc 20%"],
    [incFirst + table("Qty|Price", "10+|£9.50", "20+|£9.00"), "12.00 inc 20%"],
    [exFirst + offering("pay only £11.00 each"), "12.00 inc 20% | 10:11"],
    [incFirst + lines("10 or more £11.50", "20 or more £9.00"), "12.00 inc 20% | 10:11.5 20:9"],
    [incFirst + offering("pay only £9.00 ex VAT"), "10.00 ex 20% | 10:9"],
    [incFirst + offering("get 10% off"), "12.00 inc 20% | 10:10.8"],
    [incFirst + lines("Buy 10 for £9.00 each and save 10%"), "10.00 ex 20% | 10:9"],
    [incFirst + lines("Buy 10 for £9.00 each and save 25%"), "12.00 inc 20% | 10:9"],
    [price("£12.00 inc VAT") + offering("pay only £9.50 each"), "12.00 inc | 10:9.5"],
  ]);
});

Deno.test("pence are a price among a price's words, and never a frame rate or a count of poles", () => {
  assertTerms([
    [lines("45p each"), "0.45"],
    [price("5p"), "0.05"],
    [lines("Price: 45p ex VAT"), "0.45 ex"],
    [lines("Was 60p Now 45p"), "0.45"],
    [price("85p per metre"), "0.85 per m"],
    [lines("50p each", "10+ 45p", "100+ 39.5p"), "0.50 | 10:0.45 100:0.395"],
    [lines("£1.20 each") + table("Qty|Price", "1+|£1.20", "10+|95p"), "1.20 | 1:1.2 10:0.95"],
    [lines("Records 1080p at 24p/30p, 60p video", "3p connector", "Calls cost 13p per minute", "£0.99"), "0.99"],
    [table("Poles|3p", "Frame rate|60p") + lines("£0.99"), "0.99"],
  ]);
  const page = parsePage("", URL_OF_PAGE);
  assert.equal(readField("price", "45p", page).price, "0.45");
  assert.deepEqual(readAmount("4.5p each"), { readings: { ".": "0.045" }, currency: "GBP", words: "each" });
});

Deno.test("the total for several is never the price, nor a break for everyone where strings are attached", () => {
  const offers = ["3 for £10", "Any 3 for £10", "Mix & match 3 for £9", "Two for £7", "3/£10", "3 für £10"];
  assertTerms([
    ...offers.map((offer) => [price(offer) + lines("£4.00"), "4.00"]),
    ...offers.map((offer) => [price("£4.00") + price(offer), "4.00"]),
    [price("£10.00") + lines("3 for £10"), "10.00"],
    [price("£4.00") + lines("Any 2 for £7.00 Clubcard Price"), "4.00"],
    [price("£12.00") + lines("2 for £10 with code TWO"), "12.00"],
    [price("£4.00") + lines("Buy 2 for £7.00, save £1.00"), "4.00 | 2:3.5"],
    [lines("Pack of 10 for £3.50"), "3.50 pack 10"],
  ]);
});

Deno.test("a choice of packs gives no price until one is chosen", () => {
  const menu = (first) => `<select>${first}<option>Pack of 50</option><option>Pack of 100</option></select>`;
  assertTerms([
    [price("£3.20") + menu("<option>Choose an option</option>"), "no price"],
    [price("£3.20") + menu("<option selected>Pack of 10</option>"), "3.20 pack 10"],
    [price("£3.20") + menu("<option>Single</option>"), "3.20"],
  ]);
});

Deno.test("stock counts what the price buys", () => {
  const stock = (...texts) => products(shopPage(price(texts[0]) + lines(...texts.slice(1)) + BUY))[0].stockQuantity;
  assert.equal(stock("£1.50 per 100", "12,050 in stock"), 120);
  assert.equal(stock("£1.50", "Pack of 50", "1200 pcs in stock"), 24);
  assert.equal(stock("£1.50", "Pack of 50", "1210 pcs in stock"), undefined);
  assert.equal(stock("£1.50", "Pack of 50", "200 in stock"), 200);
});

Deno.test("a line of its own may say how many the price is for, and buttons may offer packs", () => {
  assertTerms([
    [price("8,90 €") + lines("Preis pro 100 Stück", "VE: 100 Stück"), "8.90 pack 100", GERMAN],
    [price("14,20 €") + lines("Preiseinheit: 100"), "14.20 pack 100", GERMAN],
    [price("£14.20") + lines("Price per 100"), "14.20 pack 100"],
    [price("£48.00") + "<fieldset><label>Case of 12</label><label>Case of 24</label></fieldset>", "no price"],
  ]);
});

Deno.test("dollars per M may be for a thousand or a metre, so there is no price", () => {
  assertTerms([
    [price("$85.00 / M"), "no price"],
    [price("$8.50 / m"), "8.50 per m"],
    [price("£8.50 / M"), "8.50 per m"],
  ]);
});
