import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { DAY } from "../../src/core/time.ts";
import { csvLines } from "../../src/operations/records/export.ts";
import { readBlm } from "../../src/parse/feeds/blm.ts";
import { readMerchant } from "../../src/parse/feeds/merchant.ts";
import { readMessages } from "../../src/parse/feeds/messages.ts";
import { readAmount } from "../../src/parse/values/amounts.ts";
import { testBot } from "../support/bot.ts";
import { blm, counts, dataByKey, everythingIn, feed, rss, sendMessage, zip } from "./support.ts";

const TABLE = [
  ["sku", "name", "price", "currency", "stockQuantity"],
  ["A-1", '12" wheel', "4.50", "EUR", "7"],
  ["A-2", "Nut; M8", "1.125", "EUR", "0"],
  ["A-3", "Café press", "1234.50", "EUR", "1200"],
];
const csv = (rows, separator = ",") =>
  rows.map((row) => row.map((cell) => /[",;]/.test(cell) ? `"${cell.replaceAll('"', '""')}"` : cell).join(separator))
    .join("\n") + "\n";

Deno.test("Merchant's RSS, Atom and TSV give the same product", async () => {
  await using bot = await testBot();
  const attributes = `<g:id>B-1</g:id><description><![CDATA[Sunlit <b>steel</b>]]><br></description>
    <g:shipping><g:price>9.99 USD</g:price></g:shipping><g:price>4.50 USD</g:price><g:brand>SKF</g:brand>
    <g:sale_price> USD</g:sale_price>
    <g:mpn>6205-2RS</g:mpn><g:gtin>4006381333931</g:gtin><g:availability>in_stock</g:availability>
    <g:item_group_id>B</g:item_group_id><g:multipack>10</g:multipack><title>Ball &amp;amp; race</title>`;
  const link = "https://www.site.example/p?id=1&utm_source=google";
  await feed(bot, rss(`${attributes}<link>${link}</link>`));
  const [{ key, url, data, evidence }] = await bot.records();
  assert.deepEqual([key, url, evidence.price], ["B-1", "https://www.site.example/p?id=1", {
    source: "feed",
    text: "4.50 USD",
  }]);
  assert.deepEqual(data, {
    name: "Ball & race",
    brand: "SKF",
    mpn: "6205-2RS",
    sku: "B-1",
    groupSku: "B",
    gtin: "4006381333931",
    price: "4.50",
    currency: "USD",
    packSize: 10,
    availability: "InStock",
  });
  const atom = `<feed xmlns="http://www.w3.org/2005/Atom" xmlns:m="http://base.google.com/ns/1.0"><entry><id>tag:1</id>
    <link rel="self" href="https://other.example/"/><link href="${link}"/>${
    attributes.replaceAll("g:", "m:")
  }</entry></feed>`;
  const tsv =
    "id\ttitle\tlink\tprice\tbrand\tmpn\tgtin\tavailability\titem group id\tmultipack\tshipping(price)\tcolor\n" +
    `B-1\tBall & race\t${link}\t4.50 USD\tSKF\t6205-2RS\t4006381333931\tin stock\tB\t10\t9.99 USD\n`;
  for (const body of [atom, tsv, gzipSync(atom)]) assert.deepEqual(counts(await feed(bot, body)), [0, 0, 0, 1, 0]);
  assert.doesNotMatch(await everythingIn(bot), /Sunlit/);
});

Deno.test("a sale price holds only within its dates", async () => {
  await using bot = await testBot();
  const day = (days) => new Date(Date.now() + days * DAY).toISOString().slice(0, 10);
  const dates = {
    always: "",
    now: `${day(-2)}T13:00-0800/${day(2)}T15:30-0800`,
    today: `${day(-1)}/${day(0)}`,
    over: `${day(-9)}T00:00:00Z/${day(-2)}T00:00:00+01:00`,
    coming: `${day(2)}/${day(9)}`,
    garbled: "next week",
  };
  const items = Object.entries(dates).map(([id, dates]) =>
    `<g:id>${id}</g:id><g:price>5.00 GBP</g:price><g:sale_price>4.00 GBP</g:sale_price>
    <g:sale_price_effective_date>${dates}</g:sale_price_effective_date>`
  );
  const { warnings } = await feed(bot, rss(...items));
  assert.deepEqual((await bot.records()).map(({ data }) => data.price), [
    "4.00",
    "4.00",
    "4.00",
    "5.00",
    "5.00",
    "5.00",
  ]);
  assert.deepEqual(warnings.map(({ row }) => row), [6]);
});

Deno.test("a table as people save it gives the clean file's records", async () => {
  await using bot = await testBot();
  const clean = csv(TABLE);
  await feed(bot, clean);
  assert.deepEqual((await dataByKey(bot))["A-2"], {
    name: "Nut; M8",
    sku: "A-2",
    price: "1.125",
    currency: "EUR",
    availability: "OutOfStock",
    stockQuantity: 0,
  });
  const [, ...rows] = TABLE;
  const forms = {
    "decimal commas": csv(TABLE, ";").replace("4.50", "4,50").replace("1.125", "1,125").replace("1234.50", "1.234,50"),
    "tabs, with no quoting": TABLE.map((row) => row.join("\t")).join("\n"),
    "a title, blank rows and CRLF": `\ufeffPrice list, spring\n,,\n\n${clean.replace("\nA-2", "\n\n,,,,\nA-2")}\n`
      .replaceAll("\n", "\r\n"),
    "Excel's sep line": `sep=|\n${csv(TABLE, "|")}`,
    "everyday headings": csv([["Stock Code", "Product Title", "Unit Price", "CURRENCY", "Qty in stock"], ...rows]),
    "the currency in a heading": csv([["sku", "name", "Price (€)", "notes", "stock"], ...rows]),
    "tildes": csv(TABLE, "~"),
    "codes kept as text": clean.replace("A-2", '"=""A-2"""'),
    "a database's decimals": clean.replace("1200", "1200.0000"),
    "spaces after commas": csv(TABLE, ", "),
    "repeated headings": clean.replace("A-3", `${TABLE[0]}\nA-3`),
    "a row of sums": `${clean}Total,,1240.125,,1207\n`,
    "powers of ten": clean.replace("4.50", "4.50E+00"),
    "thousands": clean.replace("1234.50", '"€1,234.50"').replace("1200", '"1,200"'),
  };
  for (const [form, body] of Object.entries(forms)) {
    assert.deepEqual(counts(await feed(bot, body)), [0, 0, 0, 3, 0], form);
  }
  const utf16 = Buffer.from(`\ufeff${clean}`, "utf16le");
  assert.deepEqual(await feed(bot, utf16), await feed(bot, utf16, { encoding: "utf-16le" }));
  await assert.rejects(feed(bot, utf16.subarray(2)), /--encoding utf-16le/);
  assert.equal((await feed(bot, utf16, { encoding: "utf-16le" })).unchanged, 3);
});

Deno.test("shop software's own exports, and a trade price list, give what the shop shows", async () => {
  const nut = { name: "Nut", brand: "Acme" };
  const inStock = { availability: "InStock" };
  const files = {
    "variants under one handle": [
      `Handle,Title,Vendor,Variant SKU,Variant Price,Variant Barcode,Image Src,Status
      nut,Nut,Acme,A,4.50,36000291452,1.jpg,active
      nut,,,B,4.20,,,
      nut,,,,,,2.jpg,
      belt,Belt,Gates,C,9,,,draft
      belt,,,D,9,,,`,
      { A: { ...nut, sku: "A", gtin: "036000291452", price: "4.50" }, B: { ...nut, sku: "B", price: "4.20" } },
    ],
    "a sale that is over, and a draft": [
      `SKU,Name,Brands,Published,Date sale price starts,Date sale price ends,In stock?,Sale price,Regular price
      A,Nut,Acme,1,2020-01-01 0:00:00,2020-02-01 23:59:59,1,16,18
      B,Nut,Acme,-1,,,1,,18`,
      { A: { ...nut, ...inStock, sku: "A", price: "18" } },
    ],
    "a price list": [
      `Mfr Part #,Description,Make,Trade Price,Free Stock,Lead Time (days),Pack
      N-1,Nut,Acme,4.50,10+,3-5,Each
      N-2,Nut,Acme,POA,,,`,
      {
        "N-1": {
          ...nut,
          ...inStock,
          mpn: "N-1",
          price: "4.50",
          delivery: { minDays: 3, maxDays: 5, text: "3-5 days" },
        },
        "N-2": { ...nut, mpn: "N-2" },
      },
    ],
    "markup in a title, and several GTINs": [
      rss("<g:id>A</g:id><title>A <b>big</b> nut</title><g:gtin>036000291452,4006381333931</g:gtin>"),
      { A: { name: "A big nut", sku: "A", gtin: "036000291452" } },
    ],
  };
  for (const [form, [body, expected]] of Object.entries(files)) {
    await using bot = await testBot({ database: ":memory:" });
    const { rejected, warnings } = await feed(bot, body);
    assert.deepEqual([await dataByKey(bot), rejected, warnings], [expected, [], []], form);
  }
});

Deno.test("a table whose prices have a heading that we do not know says so", async () => {
  await using bot = await testBot();
  const { added, warnings } = await feed(bot, "sku,name,Tarif\nA,Nut,4.50\nB,Bolt,2\n");
  assert.deepEqual([added, warnings.length], [2, 1]);
  assert.match(warnings[0].reason, /Head that column price/);
});

Deno.test("what `export` writes can be imported", async () => {
  await using bot = await testBot();
  await feed(bot, "sku,name,Price ex VAT,quantity breaks,lead time\nA,=Nut,£4.50,10+ 4.20; 100+ 3.90,2-3 days\n");
  const { A } = await dataByKey(bot);
  assert.deepEqual([A.priceIncludesTax, A.priceBreaks[1], A.delivery.maxDays], [false, {
    minQuantity: 100,
    price: "3.90",
  }, 3]);
  const exported = (await Array.fromAsync(csvLines("product", () => bot.store.records()))).join("");
  assert.deepEqual(counts(await feed(bot, exported)), [0, 0, 0, 1, 0]);
});

Deno.test("a bad row is rejected by its number, with the cause", async () => {
  await using bot = await testBot();
  const rows = [
    ["A,Nut,4.50,", undefined],
    [",Nut,4.50,", /no id/],
    ["A,Nut,4.60,", /same id as row 3/],
    ["B,Nut,call us,", /"call us", is not an amount/],
    ["C,Nut,-4.50,", /not an amount/],
    ["D,Nut,4,50,x", /5 values for 4 columns/],
    ["E,Nut,4.50,https://rival.example/e", /link is to rival.example/],
    ["F,Nut,4.50,javascript:alert(1)", /not a web address/],
    ["5.01E+12,Nut,4.50,", /spreadsheet has rounded/],
    ["Exported on Monday,,,", /nothing but an id/],
  ];
  const { added, rejected } = await feed(
    bot,
    `Our stock\nid,title,price,link\n${rows.map(([row]) => `${row}\n`).join("")}`,
  );
  assert.deepEqual([added, rejected.length], [1, rows.length - 1]);
  for (const { row, reason } of rejected) assert.match(reason, rows[row - 3][1]);
  assert.match((await feed(bot, "id;price\nA;1,250\n")).rejected[0].reason, /could be 1250 or 1.25/);
});

Deno.test("a feed that is cut off, ambiguous or too large changes nothing, and says why", async () => {
  await using bot = await testBot({ collect: ["product", "property"] });
  const xml = rss("<g:id>A</g:id><g:price>1 GBP</g:price>", "<g:id>B</g:id><g:price>1 GBP</g:price>");
  const zeros = Buffer.alloc(33 * 2 ** 20, "\n");
  const refusals = [
    [xml.slice(0, -20), /cut off/],
    [xml.replace("</item>", ""), /never closed/],
    [blm(["a", "b"]).slice(0, -9), /cut off: it has no #END#/],
    [blm(["a", "b"]).replace("Count : 2", "Count : 3"), /Property Count is 3/],
    [blm(["a"]) + blm(["b"]), /Another BLM file/],
    [JSON.stringify([sendMessage("a"), sendMessage("b")]).slice(0, -1), /cut off/],
    [csv(TABLE).slice(0, -14), /ends in the middle of row 4/],
    ['id,title,price\nA,"Nut,1\nB,Bolt,2\n', /quote that opens in row 2/],
    ['id\ttitle\tprice\nA\t"Nut\t1\nB\tBolt 2"\t2\n', /quote that opens in row 2/],
    ["id,price,price\nA,1,2\n", /Two of the feed's columns/],
    ["name,price\nNut,1\n", /Add one headed id/],
    ["Dear Sir,\nplease find attached\n", /No row near the top of the file has headings/],
    ["<!doctype html><html><p>Sign in", /not Google Merchant/],
    [" \n", /empty/],
    [zip({ "a.blm": blm(["a"]) }).subarray(0, 200), /zip file is cut off/],
    [gzipSync(xml).subarray(0, 100), /gzip file is cut off/],
    [zip({ "a.blm": "", "b.blm": "" }), /more than one feed/],
    [zip({ "[Content_Types].xml": "" }), /workbook/],
    [zip({ "a.csv": zeros }), /too large/],
    [zip({ "a.csv": csv(TABLE) }, { statedSize: 10 }), /damaged/],
    [gzipSync(zeros), /too large/],
    [`<rss><item>${"x".repeat(3 * 2 ** 20)}`, /over 1 MiB/],
  ];
  for (const [body, cause] of refusals) await assert.rejects(feed(bot, body), cause);
  assert.deepEqual(await bot.changes(), []);
  bot.configure({ collect: ["product"] });
  await assert.rejects(feed(bot, blm(["a"])), /property records, which this bot's policy does not collect/);
});

Deno.test("a reader gives the same rows however its text arrives, and refuses any part of it", async () => {
  const samples = [
    [readBlm, blm(["a", "b"]).trim()],
    [readMerchant, rss("<g:id>A&amp;B</g:id><title><![CDATA[x]]></title>", "<g:id>B</g:id>").trim()],
    [readMessages, JSON.stringify([sendMessage("a"), sendMessage("b")])],
  ];
  const property = fc.asyncProperty(
    fc.constantFrom(...samples),
    fc.nat(),
    fc.nat(),
    async ([read, text], one, other) => {
      const [a, b] = [one % text.length, other % text.length].sort((x, y) => x - y);
      const rows = (...pieces) => Array.fromAsync(read(ReadableStream.from(pieces)));
      assert.deepEqual(await rows(text.slice(0, a), text.slice(a, b), text.slice(b)), await rows(text));
      if (b > 0 && b < text.length - 1) await assert.rejects(rows(text.slice(0, b)), { name: "UsageError" });
    },
  );
  await fc.assert(property, { seed: 15, numRuns: 300 });
});

Deno.test("an amount is read under the mark that it was written with", () => {
  const locales = fc.constantFrom(["en-GB", "."], ["de-DE", ","], ["fr-FR", ","], ["de-CH", "."]);
  const property = fc.property(fc.integer({ min: 0, max: 1e11 }), locales, (pence, [locale, mark]) => {
    const written = (pence / 100).toLocaleString(locale, { style: "currency", currency: "EUR" });
    const { readings, currency } = readAmount(written);
    assert.deepEqual([readings, currency], [{ [mark]: (pence / 100).toFixed(2) }, "EUR"]);
  });
  fc.assert(property, { seed: 15, numRuns: 200 });
  for (const text of ["4-5", "(4.50)", "4.50-", "250k", "1e9", "10%", "1,23,4"]) {
    assert.equal(readAmount(text), undefined);
  }
});

Deno.test("an XML feed is read in the encoding that it declares", async () => {
  await using bot = await testBot();
  const xml = `<?xml version="1.0" encoding="ISO-8859-1"?><rss xmlns:g="http://base.google.com/ns/1.0"><channel><item>
    <g:id>g1</g:id><title>Café grinder</title><link>https://site.example/p/g1</link><g:price>24.50 GBP</g:price>
    </item></channel></rss>`;
  await feed(bot, Buffer.from(xml, "latin1"));
  assert.deepEqual((await bot.records()).map(({ data }) => data.name), ["Café grinder"]);
});
