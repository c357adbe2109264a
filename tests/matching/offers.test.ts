import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { listOffers } from "../../src/mod.ts";
import { servedApi } from "../api/support.ts";
import { feed } from "../feeds/support.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { served, wordsOf } from "../web/console/support.ts";
import { gtinOf, storeListings } from "./worlds.ts";

const NET = { brand: "SKF", mpn: "6205-2RS", currency: "GBP", priceIncludesTax: false };
const SHOPS = Object.entries({
  "breaks.example": {
    ...NET,
    gtin: gtinOf(1),
    price: "5.00",
    priceBreaks: [{ minQuantity: 10, price: "4.00" }, { minQuantity: 100, price: "3.00" }],
    stockQuantity: 20,
    delivery: { maxDays: 1, text: "<b>Next day</b>" },
  },
  "gross.example": { ...NET, mpn: "6205 2rs", price: "5.40", priceIncludesTax: true, availability: "InStock" },
  "packs.example": { ...NET, mpn: "62052RS", price: "42.00", packSize: 10, availability: "BackOrder" },
  "vague.example": { gtin: gtinOf(1), price: "4.75", currency: "GBP" },
  "laden.de": { ...NET, price: "11.90", currency: "EUR", priceIncludesTax: true },
  "euro.example": { ...NET, price: "9.00", currency: "EUR", priceIncludesTax: true },
  "ask.example": { brand: "SKF", mpn: "6205-2RS" },
  "rival.example": { ...NET, brand: "FAG", price: "1.00" },
  "sealed.example": { ...NET, mpn: "6205-2RSH", price: "1.00" },
}).map(([site, data]) => ({ site, data }));

testOnBothEngines(
  "offers are priced by the piece for the quantity, without VAT where that is known",
  async (database) => {
    await using bot = await testBot({ database });
    await storeListings(bot, SHOPS);
    const lines = async (query) =>
      (await bot.store.offers(query)).map(({ record, unitPrice, currency, pieces, total, tax, inStock }) =>
        `${record.site} ${unitPrice} ${currency} ${pieces} ${total} ${tax} ${inStock}`
      );
    const expected = [
      "euro.example 9.00 EUR 25 225.00 included null",
      "laden.de 10.00 EUR 25 250.00 excluded null",
      "breaks.example 4.00 GBP 25 100.00 excluded false",
      "packs.example 4.20 GBP 30 126.00 excluded false",
      "gross.example 4.50 GBP 25 112.50 excluded true",
      "vague.example 4.75 GBP 25 118.75 unknown null",
      "ask.example null null 25 null unknown null",
    ];
    assert.deepEqual(await lines({ mpn: "6205/2rs", brand: "skf", quantity: 25 }), expected);
    assert.deepEqual(await lines({ gtin: `0${gtinOf(1)}`, quantity: 25 }), expected);
    const anyMaker = (await lines({ mpn: "6205 2RS" })).map((line) => line.split(".")[0]);
    assert.deepEqual(anyMaker, ["euro", "laden", "rival", "packs", "gross", "vague", "breaks", "ask"]);
    assert.match((await lines({ mpn: "62052rs", vatRate: 25 }))[0], /^euro.example 7.20 .* excluded/);
    assert.deepEqual(await lines({ mpn: "6205" }), []);
    for (
      const query of [{}, { mpn: "-" }, { gtin: "12" }, { mpn: "6205", quantity: 0.5 }, { mpn: "6205", vatRate: NaN }]
    ) {
      await assert.rejects(bot.store.offers(query), { name: "UsageError" });
    }
  },
);

Deno.test("the console has the table, and each shop's history on one plot", async () => {
  await using bot = await testBot();
  await storeListings(bot, SHOPS.slice(0, 4));
  bot.skip(DAY);
  await storeListings(bot, [{ site: "gross.example", data: { ...SHOPS[1].data, price: "4.56" } }]);
  await using pages = served(bot);
  const page = await pages.read("/offers?mpn=6205+2rs&quantity=25");
  assert.match(wordsOf(page), /gross.example .* £3.80 .* breaks.example .* £4.00 .* only 20 in stock .* tax unknown/);
  assert.doesNotMatch(page.text, /<b>Next day/);
  const lines = [...page.text.matchAll(/<path class="line \w+" d="([^"]+)"/g)].map(([, path]) =>
    path.split("V").length
  );
  assert.deepEqual([page.text.match(/<svg viewBox="0 0 1000/g).length, lines], [1, [2, 1, 1, 1]]);
  assert.equal((await pages.read("/offers")).status, 200);
  assert.equal((await pages.read("/offers?mpn=6205&quantity=many")).status, 400);
});

Deno.test("the API gives the same offers a page at a time, and records with their groups", async () => {
  await using bot = await testBot();
  await storeListings(bot, SHOPS);
  await using api = await servedApi(bot);
  const query = { mpn: "6205 2rs", brand: "SKF", quantity: 25, vatRate: 17.5 };
  const first = await api.client.listOffers({ ...query, limit: 4 });
  const second = await api.client.listOffers({ ...query, limit: 4, after: first.next });
  assert.deepEqual([[...first.items, ...second.items], second.next], [await bot.store.offers(query), null]);
  assert.deepEqual((await api.client.listRecords({ distinct: true })).items, await bot.records({ distinct: true }));
  await assert.rejects(api.client.listOffers({ quantity: 2 }));
});

Deno.test("a number that starts with its maker's name is found as it is written, with or without the brand", async () => {
  await using bot = await testBot();
  await storeListings(bot, [{ site: "a.example", data: { brand: "Acme", mpn: "ACME-12" } }]);
  for (const query of [{ mpn: "ACME-12" }, { mpn: "acme12" }, { mpn: "acme12", brand: "Acme" }, { mpn: "12" }]) {
    assert.equal((await bot.store.offers(query)).length, 1, JSON.stringify(query));
  }
  assert.deepEqual(await bot.store.offers({ mpn: "BRIX-12" }), []);
  await assert.rejects(bot.store.offers({ gtin: "123456789" }), { field: "gtin" });
});

const found = async (bot, query) =>
  (await listOffers(bot.store, bot.policy, query)).items.map(({ record, matchedBy }) =>
    `${record.site.split(".")[0]} ${matchedBy}`
  ).sort();
const shops = (listings) => Object.entries(listings).map(([name, data]) => ({ site: `${name}.example`, data }));

Deno.test("a listing counts once towards the thousand, however many spellings of the number it has", async () => {
  await using bot = await testBot({ database: ":memory:" });
  const data = { name: "SKF 6205-2RS bearing", price: "4.00" };
  await storeListings(bot, Array.from({ length: 510 }, (_, n) => ({ site: "shop.example", key: `${n}`, data })));
  assert.equal((await bot.store.offers({ mpn: "6205-2RS", brand: "SKF" })).length, 510);
});

testOnBothEngines("a part is found by its number wherever a shop puts it", async (database) => {
  await using bot = await testBot({ database });
  await storeListings(
    bot,
    shops({
      stated: { name: "Contactor", brand: "Schneider Electric", mpn: "LC1D09BD", gtin: gtinOf(1) },
      barcode: { name: "Contactor 9A", gtin: gtinOf(1) },
      coded: { name: "Contactor", brand: "Schneider", sku: "LC1-D09BD" },
      named: { name: "Schneider LC1D09BD 3-pole contactor 24V", sku: "77001" },
      suffix: { name: "Schneider LC1D09BD3 contactor" },
      coil: { name: "Schneider coil for LC1D09BD" },
      copy: { name: "LC1D09BD compatible contactor", sku: "LC1D09BD" },
      cover: { name: "Schneider LC1D09BD terminal cover" },
      other: { name: "Schneider LC1D09BD auxiliary block", brand: "Schneider", mpn: "LADN11" },
      rival: { name: "Contactor LC1D09BD", brand: "Chint" },
    }),
  );
  const own = ["barcode gtin", "coded sku", "named name", "stated mpn"];
  assert.deepEqual(await found(bot, { mpn: "lc1d09bd", brand: "Schneider Electric" }), own);
  assert.deepEqual(await found(bot, { mpn: "LC1D09BD" }), [...own, "rival name"].sort());
  assert.deepEqual(await found(bot, { mpn: "77001" }), []);
});

testOnBothEngines("a site whose SKUs prove to be part numbers is believed, until they stop", async (database) => {
  await using bot = await testBot({ database });
  const numbers = ["AB-100", "AB-200", "AB-300"];
  const send = (site, lines) => feed(bot, `sku,brand,mpn,gtin\n${lines.join("\n")}\n`, { site, force: true });
  await send("coded.example", [...numbers, "4711"].map((sku) => `${sku},Acme,,`));
  assert.deepEqual(await found(bot, { mpn: "4711" }), []);
  await send("stated.example", numbers.map((mpn, at) => `S${at},Acme,${mpn},${gtinOf(at)}`));
  assert.deepEqual(await found(bot, { mpn: "4711" }), ["coded sku"]);
  await send("coded.example", [...numbers.map((_, at) => `90${at},Acme,,${gtinOf(at)}`), "4711,Acme,,"]);
  assert.deepEqual(await found(bot, { mpn: "4711" }), []);
});

testOnBothEngines("a maker is found under its other names, from the policy and from shared GTINs", async (database) => {
  await using bot = await testBot({ database, matching: { brands: { "Schneider Electric": ["Telemecanique"] } } });
  const send = (site, ...lines) => feed(bot, `id,brand,mpn,gtin\n${lines.join("\n")}\n`, { site });
  await send("old.example", "1,Télémécanique,XB4BA21,", "2,Klockner,DILM9,", `3,Klockner,A100,${gtinOf(1)}`);
  await send("new.example", "1,Schneider,XB4BA21,", "2,Eaton,DILM9,", `3,Eaton,A100,${gtinOf(1)}`);
  assert.deepEqual(await found(bot, { mpn: "XB4BA21", brand: "Schneider Electric" }), ["new mpn", "old mpn"]);
  assert.deepEqual(await found(bot, { mpn: "DILM9", brand: "Eaton" }), ["new mpn"]);
  await send("a.example", `1,Klockner,B200,${gtinOf(2)}`);
  await send("b.example", `1,Eaton,B200,${gtinOf(2)}`);
  assert.deepEqual(await found(bot, { mpn: "DILM9", brand: "Eaton" }), ["new mpn", "old mpn"]);
  assert.ok((await bot.store.db.selectFrom("product_records").select("group").execute()).every(({ group }) => group));
});

testOnBothEngines("an offer is for what must be bought, and used goods stay out unless asked for", async (database) => {
  await using bot = await testBot({ database });
  await storeListings(
    bot,
    shops({
      least: { ...NET, price: "3.00", minQuantity: 100, priceBreaks: [{ minQuantity: 100, price: "2.00" }] },
      steps: { ...NET, price: "10.50", packSize: 4, quantityStep: 5, priceIncludesTax: true, taxRate: 5 },
      worn: { ...NET, price: "1.00", condition: "used" },
      mended: { ...NET, price: "1.50", condition: "refurbished" },
    }),
  );
  const totals = async (...args) =>
    (await bot.run("offers", "--mpn", "6205-2RS", "--json", ...args)).json().map((is) => `${is.pieces} ${is.total}`);
  assert.deepEqual(await totals("--quantity", "50"), ["100 200.00", "60 150.00"]);
  assert.deepEqual(await totals("--quantity", "1,000"), ["1000 2000.00", "1000 2500.00"]);
  assert.deepEqual((await totals("--condition", "refurbished")).slice(0, -2), ["1 1.50"]);
  assert.deepEqual((await totals("--condition", "used")).slice(0, -2), ["1 1.00", "1 1.50"]);
  await using pages = served(bot);
  assert.match(wordsOf(await pages.read("/offers?mpn=6205-2RS&quantity=1,000")), /£2,?000.00 for 1,000/);
});
