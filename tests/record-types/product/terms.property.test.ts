// One offer, written in many layouts and wordings. Each page must give the offer's own quote, or none.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import * as fc from "fast-check";
import { sharedData, withoutSharedData } from "../../support/shared-data.ts";
import { BUY, jsonLd, list, products, read, shopPage, table } from "./shop.ts";

const NAME = "Torvik hose clip";
const VAT = 1.2;

/** Amounts are in pence, without tax. The quantities count packs, and each is the last one's multiple. */
const offers = fc.record({
  pack: fc.constantFrom(1, 1, 10, 25, 100),
  piece: fc.integer({ min: 1, max: 40 }).map((pounds) => pounds * 100),
  least: fc.constantFrom(1, 1, 2, 3),
  isStepped: fc.boolean(),
  breaks: fc.subarray([[4, 5], [12, 10], [48, 25], [480, 35]]),
}).map(({ pack, piece, least, isStepped, breaks }) => ({
  pack,
  least,
  step: isStepped ? least : 1,
  tiers: [[1, 0], ...breaks].map(([times, off]) => ({
    from: least * times,
    off,
    net: pack * piece * (100 - off) / 100,
  })),
}));

const pounds = (pence) =>
  `£${(pence / 100).toLocaleString("en", { minimumFractionDigits: 2, maximumFractionDigits: 4 })}`;
const line = (words, name = "") => `<p class="${name}">${words}</p>`;

const PACKS = {
  "in the name": (n) => ({ name: ` (Pack of ${n})` }),
  "as a suffix": (n) => ({ name: ` x${n}` }),
  "per bag": (n) => ({ name: `, ${n}/bag` }),
  "after the price": (n) => ({ after: ` / pkg. of ${n}` }),
  "per count": (n) => ({ after: ` per ${n}` }),
  "as a label": (n) => ({ body: `<dl><dt>Pack size</dt><dd>${n}</dd></dl>` }),
  "as a statement": (n) => ({ body: line(`Sold in packs of ${n}`) }),
  "as a box": (n) => ({ body: line(`1 Box (${n} Clips)`) }),
};

const PRICES = {
  "without tax": (net, after) => ({ html: line(`${pounds(net)}${after} ex VAT`, "price") }),
  "plus tax": (net, after) => ({ html: line(`${pounds(net)}${after} + VAT`, "price") }),
  "under a notice": (net, after) => ({ html: line(pounds(net) + after, "price") + line("All prices exclude VAT") }),
  "with the rate": (net, after) => ({ html: line(`${pounds(net * VAT)}${after} inc. 20% VAT`, "price"), tax: VAT }),
  "with tax first": (net, after) => ({
    html: line(`${pounds(net * VAT)}${after} inc VAT (${pounds(net)} ex VAT)`, "price"),
    tax: VAT,
  }),
  "on two lines": (net, after) => ({
    html: line(`Ex VAT: ${pounds(net)}${after}`, "price") + line(`Inc VAT: ${pounds(net * VAT)}${after}`, "price"),
  }),
};

const LIMITS = {
  "as labels": (least, step, packs) => line(`Minimum: ${least}${packs}`) + line(`Multiple: ${step}${packs}`),
  "as sentences": (least, step, packs) =>
    line(`Minimum order quantity is ${least}${packs}. Order in multiples of ${step}${packs}.`),
  "in a table": (least, step) => table(`Min. order qty|${least}`, `Order multiple|${step}`),
  "in the form": (least, step) => `<input type="number" name="quantity" min="${least}" step="${step}">`,
};

/** `tax` is what the shown price has been multiplied by. */
const BREAKS = {
  "rows": (tiers, tax) => table("Quantity|Price", ...tiers.map(({ from, net }) => `${from}+|${pounds(net * tax)}`)),
  "rows, largest first": (tiers, tax) =>
    table("Qty|Price", ...tiers.toReversed().map(({ from, net }) => `${from}+|${pounds(net * tax)}`)),
  "rows without tax": (tiers) =>
    table("Quantity|Price (ex VAT)", ...tiers.map(({ from, net }) => `${from}+|${pounds(net)}`)),
  "later rows with tax": (tiers) =>
    table("Quantity|Price (inc VAT)", ...tiers.slice(1).map(({ from, net }) => `${from}+|${pounds(net * VAT)}`)),
  "rows with totals": (tiers, tax) =>
    table(
      "Qty|Price|Total",
      ...tiers.map(({ from, net }) => [from, pounds(net * tax), pounds(net * tax * from)].join("|")),
    ),
  "rows in pieces": (tiers, tax, pack) =>
    table("Units|Per unit", ...tiers.map(({ from, net }) => `${from * pack}+|${pounds(net * tax / pack)}`)),
  "columns": (tiers) =>
    table(
      ["Quantity", ...tiers.map(({ from }) => `${from}+`)].join("|"),
      ["Inc VAT", ...tiers.map(({ net }) => pounds(net * VAT))].join("|"),
      ["Ex VAT", ...tiers.map(({ net }) => pounds(net))].join("|"),
    ),
  "a grid": (tiers, tax) => tiers.map(({ from, net }) => `<div>${from}+</div><div>${pounds(net * tax)}</div>`).join(""),
  "sentences": (tiers, tax) =>
    list(...tiers.slice(1).map(({ from, net, off }) => `Buy ${from} for ${pounds(net * tax)} each and save ${off}%`)),
  "percentages": (tiers) => list(...tiers.slice(1).map(({ from, off }) => `Buy ${from} or above and get ${off}% off`)),
  "a table of percentages": (tiers) =>
    table("Quantity|Discount", ...tiers.slice(1).map(({ from, off }) => `${from}|${off}%`)),
  "the page's data": (tiers, tax, _, name) => {
    const priceBreaks = tiers.map(({ from, net }) => ({ quantity: from, price: net * tax / 100 }));
    return `<script type="application/json">${JSON.stringify({ product: { name, priceBreaks } })}</script>`;
  },
};

const oneOf = (layouts) => fc.constantFrom(...Object.keys(layouts));
const layouts = fc.record({
  pack: oneOf(PACKS),
  price: oneOf(PRICES),
  limits: oneOf(LIMITS),
  breaks: oneOf(BREAKS),
  isMarked: fc.boolean(),
  order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
});

function pageOf({ pack, least, step, tiers }, layout) {
  const { name = "", after = "", body = "" } = pack > 1 ? PACKS[layout.pack](pack) : {};
  const title = NAME + name;
  const { html, tax = 1 } = PRICES[layout.price](tiers[0].net, after);
  const offers = { price: tiers[0].net * tax / 100, priceCurrency: "GBP" };
  const parts = [
    body,
    least > 1 ? LIMITS[layout.limits](least, step, pack > 1 ? " packs" : "") : "",
    tiers.length > 1 ? BREAKS[layout.breaks](tiers, tax, pack, title) : "",
  ];
  const markup = layout.isMarked ? jsonLd({ "@type": "Product", name: title, offers }) : "";
  return shopPage(markup + html + layout.order.map((at) => parts[at]).join("") + BUY, { title });
}

function costOf({ pack, least, step, tiers }, quantity) {
  const packs = Math.ceil(Math.max(Math.ceil(quantity / pack), least) / step) * step;
  return { pieces: packs * pack, pence: Math.round(packs * tiers.findLast(({ from }) => from <= packs).net) };
}

function offerOf({ price, priceBreaks = [], priceIncludesTax, taxRate, packSize, minQuantity, quantityStep }) {
  const tax = { true: 1 + taxRate / 100, false: 1 }[priceIncludesTax];
  const tiers = [{ minQuantity: 1, price }, ...priceBreaks]
    .map(({ minQuantity, price }) => ({ from: minQuantity, net: 100 * price / tax }));
  return { pack: packSize ?? 1, least: minQuantity ?? 1, step: quantityStep ?? 1, tiers };
}

Deno.test("an offer gives the same quote in every layout, or none", () => {
  const runs = 600;
  let quoted = 0;
  fc.assert(
    fc.property(offers, layouts, (offer, layout) => {
      const html = pageOf(offer, layout);
      const [data] = products(html);
      if (data?.price === undefined) return;
      quoted++;
      const quantities = offer.tiers.flatMap(({ from }) => [(from - 1) * offer.pack, from * offer.pack]).map((n) =>
        n || 1
      );
      const [found, wanted] = [offerOf(data), offer].map((terms) =>
        quantities.map((quantity) => costOf(terms, quantity))
      );
      assert.deepEqual(found, wanted, `${JSON.stringify(data)} from ${html}`);
    }),
    { seed: 1, numRuns: runs },
  );
  assert.ok(quoted > 0.9 * runs, `only ${quoted} of ${runs} pages gave a quote`);
});

Deno.test("the saved trade pages give their labelled quotes", { ignore: withoutSharedData }, () => {
  for (const { file, url, mainSku, quotes } of JSON.parse(readFileSync(sharedData("terms/labels.json"), "utf8"))) {
    const records = read(gunzipSync(readFileSync(sharedData(`terms/${file}`))), url).findings.map(({ data }) => data);
    const data = records.find(({ sku }) => sku === mainSku) ?? records[0];
    for (const { quantity, pieces, total, tax } of quotes) {
      const cost = costOf(
        offerOf({ ...data, priceIncludesTax: tax === "excluded" && !!data.priceIncludesTax }),
        quantity,
      );
      assert.equal(cost.pieces, pieces, file);
      assert.ok(
        Math.abs(cost.pence / 100 - total) <= Math.max(0.011, 0.002 * total),
        `${file}: ${cost.pence} for ${quantity}`,
      );
    }
  }
});
