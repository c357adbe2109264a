// What shops', distributors' and agents' software writes, read for what it means.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { testBot } from "../support/bot.ts";
import { AGENT, counts, dataByKey, feed, rss, sendMessage, xlsx } from "./support.ts";

/** The records' values of these fields, by key, and the reasons given for rows. */
async function read(body, fields, { preset = "parts", ...options } = {}) {
  await using bot = await testBot({ preset, database: ":memory:" });
  const { rejected, warnings } = await feed(bot, body, options);
  const shown = (value) =>
    Array.isArray(value) ? value.map((tier) => `${tier.minQuantity}+ ${tier.price}`).join() : value;
  const lineOf = ({ url, data }) => fields.split(" ").map((field) => shown({ url, ...data }[field]) ?? "-").join(" | ");
  const notes = [...rejected, ...warnings].map(({ row, reason }) => `${row}: ${reason}`).join("\n");
  return {
    ...Object.fromEntries((await bot.records()).map((record) => [record.key, lineOf(record)])),
    ...notes && { notes },
  };
}

Deno.test("Shopify's export, under its old headings and its new", async () => {
  const rows = `
    oak,Oak shelf,Northway,true,Default Title,OS-1,,0,deny,45.00,1.jpg,active
    oak,,,,,,,,,,2.jpg,
    ash,Ash shelf,Northway,true,60 cm,,shopify,0,continue,39.00,,active
    ash,,,,90 cm,AS,shopify,-2,deny,52.00,,
    ash,,,,2 m,AS,shopify,3,deny,80.00,,
    elm,Elm shelf,Northway,false,60 cm,ES-1,,0,deny,9,,active
    elm,,,,90 cm,ES-2,,0,deny,9,,
    fir,Fir shelf,Northway,true,Default Title,,,0,deny,9,,unlisted\n`;
  for (
    const headings of [
      "Handle,Title,Vendor,Published,Option1 Value,Variant SKU,Variant Inventory Tracker,Variant Inventory Qty," +
      "Variant Inventory Policy,Variant Price,Image Src,Status",
      "URL handle,Title,Vendor,Published on online store,Option1 value,SKU,Inventory tracker,Inventory quantity," +
      "Continue selling when out of stock,Price,Product image URL,Status",
    ]
  ) {
    assert.deepEqual(await read(headings + rows, "name sku price availability stockQuantity groupSku url"), {
      "OS-1": "Oak shelf | OS-1 | 45.00 | InStock | - | - | https://site.example/products/oak",
      "ash/60 cm": "Ash shelf - 60 cm | - | 39.00 | BackOrder | 0 | ash | https://site.example/products/ash",
      "AS": "Ash shelf - 90 cm | AS | 52.00 | OutOfStock | 0 | ash | https://site.example/products/ash",
      "ash/2 m": "Ash shelf - 2 m | AS | 80.00 | InStock | 3 | ash | https://site.example/products/ash",
    });
  }
});

Deno.test("WooCommerce's export: parents anywhere in the file, drafts, backorders and sale dates", async () => {
  const body = `ID,Type,SKU,Name,Published,Visibility in catalog,Date sale price starts,Date sale price ends,\
In stock?,Stock,Backorders allowed?,Sale price,Regular price,Parent,Brands,Brands
    11,variation,GLV-M,Gloves - M,1,visible,,,1,,0,,6.50,id:10,,
    10,variable,GLV,Gloves,'-1,visible,,,1,,0,,,,,
    20,variable,HAT,Hat,1,visible,,,1,4,0,,,,Torvik,Torvik
    21,"variation, virtual",,Hat - S,1,visible,2020-01-01 0:00:00,,1,parent,0,7,9,id:20,,
    22,variation,HAT-L,Hat - L,1,visible,2020-01-01,2020-02-01 23:59:59,backorder,,0,7,9,HAT,,
    30,simple,SAW,Saw,1,visible,25/11/2099,,1,'-3,notify,7,18,,,
    31,simple,AXE,Axe,1,visible,,,0,0,0,25,18,,,
    32,simple,KEY,Key,1,hidden,,,1,,0,,18,,,\n`;
  assert.deepEqual(await read(body, "sku brand price availability stockQuantity groupSku"), {
    21: "- | Torvik | 7 | InStock | 4 | HAT",
    22: "HAT-L | Torvik | 9 | BackOrder | - | HAT",
    30: "SAW | - | 18 | BackOrder | 0 | -",
    31: "AXE | - | 18 | OutOfStock | 0 | -",
  });
});

Deno.test("Wix's exports: surcharges, discounts, and rows that are no item", async () => {
  const first = `handleId,fieldType,name,sku,price,surcharge,visible,discountMode,discountValue,inventory,\
productOptionDescription1
    p1,Product,Scarf,SC,45.0,,true,AMOUNT,5.0,InStock,Red;Blue
    p2,Product,Jumper,,70.0,,true,PERCENT,10.0,InStock,#000000:Black;#ffffff:White
    p2,Variant,,JU-B,,5.0,true,,,4,#000000:Black
    p2,Variant,,,,-10.0,true,,,OutOfStock,#ffffff:White
    p3,Product,Hat,,9.0,,false,PERCENT,0.0,InStock,S
    p3,Variant,,HA,,,true,,,1,S\n`;
  assert.deepEqual(await read(first, "name price availability"), {
    "SC": "Scarf | 40.00 | InStock",
    "JU-B": "Jumper - Black | 67.50 | InStock",
    "p2/White": "Jumper - White | 54.00 | OutOfStock",
  });
  const second = `handle,fieldType,name,media,price,strikethroughPrice,inventory,sku,productOptionChoices1
    mug,PRODUCT,Mug,,,,,,Big
    mug,VARIANT,,,30,35,OUT_OF_STOCK,M-B,Big
    mug,MEDIA,,a.jpg,,,,,
    soap,PRODUCT,Soap,,9,,IN_STOCK,,
    soap,MEDIA,,b.jpg,,,,,\n`;
  assert.deepEqual(await read(second, "name price availability"), {
    "M-B": "Mug - Big | 30 | OutOfStock",
    "soap": "Soap | 9 | InStock",
  });
});

Deno.test("Merchant's prices include VAT, and its other attributes change the offer", async () => {
  const item = (id, rest, price = "5.00 GBP") => `<g:id>${id}</g:id><g:price>${price}</g:price>${rest}`;
  const bulk = (least, price) =>
    `<g:bulk_price><g:price>${price} GBP</g:price><g:min_quantity>${least}</g:min_quantity></g:bulk_price>`;
  const fields = "name priceIncludesTax priceBreaks condition packSize unit";
  const xml = rss(
    item("A", `<title>Nut</title>${bulk(10, "4.50")}${bulk(100, "4.00")}<g:condition>used</g:condition>`),
    item(
      "B",
      `<g:structured_title><g:digital_source_type>default</g:digital_source_type><g:content>Pin</g:content>
      </g:structured_title><g:unit_pricing_measure>50 ct</g:unit_pricing_measure><g:pause>ads</g:pause>`,
    ),
    item("C", "<title>Tile</title><g:unit_pricing_measure>1 sqm</g:unit_pricing_measure>", "5.00 USD"),
    item("D", "<g:pause>all</g:pause>"),
    item("E", "<g:expiration_date>2020-01-01T00:00Z</g:expiration_date>"),
  );
  const A = "Nut | true | 10+ 4.50,100+ 4.00 | used | - | -";
  assert.deepEqual(await read(xml, fields), { A, B: "Pin | true | - | - | 50 | -", C: "Tile | - | - | - | - | m2" });
  const tsv = "id\ttitle\tlink\tprice\tcondition\tbulk_price(min_quantity:price)\tbulk_price(min_quantity:price)\n" +
    "A\tNut\t/a\t5.00 GBP\tused\t10:4.50 GBP\t100:4.00 GBP\n";
  assert.deepEqual(await read(tsv, fields), { A });
  assert.deepEqual(await read(Buffer.from(`\ufeff${tsv}`, "utf16le"), fields), { A });
});

Deno.test("a distributor's workbook: merged headings, prices per 100, breaks and leading zeros", async () => {
  const money = (amount) => [amount, '"£"0.00'];
  const Prices = [
    ["Northway Fixings: trade prices"],
    [],
    ["Code", "Description", "Per", "Price (ex VAT)", "", "", "MOQ"],
    ["", "", "", "1+", "500+", "1000+", ""],
    [[420, "000000"], "Hex bolt", 100, money(14.2), money(13), money(12.125), 200],
    ["0007", "Spanner", "each", money(4.5), money(4), "", ""],
    ["C-1", "Cable", "metre", money(1.125), "", "", ""],
    ["X-1", "Unpriced", 1, { xml: 't="e"><v>#REF!</v>' }],
  ];
  const fields = "name price currency priceIncludesTax packSize unit minQuantity priceBreaks";
  assert.deepEqual(await read(xlsx({ Prices }), fields), {
    "000420": "Hex bolt | 14.20 | GBP | false | 100 | - | 2 | 1+ 14.20,5+ 13,10+ 12.125",
    "0007": "Spanner | 4.50 | GBP | false | - | - | - | 1+ 4.50,500+ 4",
    "C-1": "Cable | 1.125 | GBP | false | - | m | - | -",
    notes: '8: Its Price (ex VAT) 1+, "#REF!", is a formula that has no result.',
  });
});

Deno.test("what a price buys is read from its cell, its heading, a column or the name", async () => {
  const tables = {
    "sku,Price per 100\nA,14.20": "14.20 | 100 | - | -",
    "sku,Price/1000 (£)\nA,14.20": "14.20 | 1000 | - | -",
    "sku,price\nA,£14.20 per 100": "14.20 | 100 | - | -",
    "sku,price\nA,£1.20/m": "1.20 | - | m | -",
    "sku,price,UOM\nA,6,Box of 50": "6 | 50 | - | -",
    "sku,price,UOM,Pack qty\nA,6,Box,50": "6 | 50 | - | -",
    "sku,Price each,Pack qty\nA,0.06,50": "0.06 | - | - | -",
    "sku,price,name\nA,6,Washers (pack of 20)": "6 | 20 | - | -",
    "sku,Price per kg,Price\nA,9,6": "6 | - | - | -",
    "sku,Price/Unit\nA,6": "6 | - | - | -",
    "sku,price,Unit\nA,6,per 100": "6 | 100 | - | -",
    "All prices are per 100 and exclude VAT\nsku,price\nA,6": "6 | 100 | - | -",
    "Carriage is £5 per 100\nsku,price\nA,6": "6 | - | - | -",
    ",Price (£),,\nsku,1+,10+,Min qty\nA,6,5,2": "6 | - | - | 1+ 6,10+ 5",
    "sku,Price (cost),Sale price\nA,1,6": "6 | - | - | -",
    "sku,price,Break 1 qty,Break 1 price\nA,6,10,5": "6 | - | - | 10+ 5",
    "sku,1-9,10-99,Age 3+\nA,6,5,1": "6 | - | - | 1+ 6,10+ 5",
  };
  for (const [table, A] of Object.entries(tables)) {
    assert.deepEqual(await read(`${table}\n`, "price packSize unit priceBreaks"), { A }, table);
  }
  assert.deepEqual(Object.keys(await read("sku,Price per 100\nHEX BOLTS,\nA,6\n", "price")), ["A", "notes"]);
  assert.match((await read("sku,price,per\nA,6,M\n", "price")).notes, /a metre or a thousand/);
});

Deno.test("an agent's price and status mean what they would on a page", async () => {
  const body = `Ref,Price,Status
    A,350k,Exchanged
    B,£1.2m,Unavailable
    C,£18.50 per sq ft,To let
    D,£120 pppw,Let agreed
    E,"Offers over £300,000",SSTC
    F,£195 per m2,\n`;
  const { notes, ...adverts } = await read(body, "price currency rentPeriod rentPerPerson status", AGENT);
  assert.deepEqual(adverts, {
    A: "350000 | - | - | - | sold",
    B: "1200000 | GBP | - | - | withdrawn",
    C: "- | - | - | - | available",
    D: "120 | GBP | week | true | let agreed",
    E: "300000 | GBP | - | - | sold STC",
  });
  assert.match(notes, /^7: .*\n4: Its price is for an area/);
  assert.equal((await read("Ref,Beds,Rent\nA,1,GBP 185 PSF\n", "price", AGENT)).A, "-");
  assert.equal((await read("Ref,Beds,Rent (per sq ft)\nA,1,185\n", "price", AGENT)).A, "-");
  assert.equal((await read("Ref,Beds,Price (£000s)\nA,1,325\n", "price", AGENT)).A, "-");
});

Deno.test("a column's other rows settle the order of its dates, or else none is guessed", async () => {
  const first = (other, site) =>
    read(`Ref,Price,Auction date\nA,90000,3/4/2027\nB,90000,${other}\n`, "auctionDate", { ...AGENT, site });
  assert.equal((await first("2/18/2027")).A, "2027-03-04");
  assert.equal((await first("18/2/2027")).A, "2027-04-03");
  assert.equal((await first("", "agent.co.uk")).A, "2027-04-03");
  assert.deepEqual(await first(""), {
    A: "-",
    B: "-",
    notes: "2: Its Auction date could be 2027-04-03 or 2027-03-04. Write it year first.",
  });
});

Deno.test("an unquoted 325,000 is rejected, however the rows end, and its hidden address stays hidden", async () => {
  const rows = ["Q1,300000,3,1 Ash Road,Ash Road,", "Q2,325,000,3,2 Elm Road,Elm Road,"];
  for (const some of [rows, rows.map((row) => row.slice(0, -1))]) {
    const { notes, ...adverts } = await read(
      `Ref,Price,Beds,Address,Display address,Notes\n${some.join("\n")}\n`,
      "address",
      AGENT,
    );
    assert.deepEqual(adverts, { Q1: "Ash Road" });
    assert.match(notes, /^3: .*Quote/);
  }
});

Deno.test("a sale and a letting may share a reference, and a price in words never erases a good one", async () => {
  await using bot = await testBot(AGENT);
  const table = "Ref,Sale or let,Price\nA,sale,300000\nA,let,900\n";
  assert.deepEqual([counts(await feed(bot, table)), counts(await feed(bot, table))], [[2, 0, 0, 0, 0], [
    0,
    0,
    0,
    2,
    0,
  ]]);
  for (const [price, rejected] of [["300,000", 0], ["soon", 1]]) {
    const report = await feed(bot, JSON.stringify(sendMessage("m", { price: { price } })));
    assert.deepEqual([(await dataByKey(bot)).m.price, report.rejected.length], ["300000", rejected]);
  }
});

Deno.test("a format that we do not read is named as the cause", async () => {
  const causes = {
    "<root><kyero><feed_version>3</feed_version></kyero><property><id>1</id></property></root>": /<root> markup, not/,
    '{"products":[{"id":1,"title":"Nut"}]}': /JSON, but not Rightmove's/,
    "sku,name,priceA,Nut,4.50B,Bolt,2": /one line.*--data-binary/,
    "": /empty/,
  };
  for (const preset of ["parts", "property"]) {
    for (const [body, cause] of Object.entries(causes)) await assert.rejects(read(body, "", { preset }), cause);
  }
});

Deno.test("the report says how each heading was read", async () => {
  await using bot = await testBot();
  assert.deepEqual((await feed(bot, "Code,List price,Net price,Bin\nA,5,4,7\n")).columns, [
    { heading: "Code", readAs: "sku" },
    { heading: "List price", readAs: "price", ifEmpty: "Net price" },
    { heading: "Net price", readAs: "price" },
    { heading: "Bin", readAs: null },
  ]);
});

Deno.test("other shops' exports: stock that is not counted, a status of 0, limits of 0 and a price on call", async () => {
  const fields = "sku price availability minQuantity quantityStep";
  const counted = `Product ID,Name,Product Code/SKU,Price,Track Inventory,Current Stock Level,Minimum Purchase Quantity
    1,Saw,SAW,18.00,none,0,5
    2,Axe,AXE,25.00,by product,0,0\n`;
  assert.deepEqual(await read(counted, fields), {
    1: "SAW | 18.00 | - | 5 | -",
    2: "AXE | 25.00 | OutOfStock | - | -",
  });
  const flagged = `SKU,Name,Price,CallForPrice,ManageInventoryMethod,StockQuantity,qty_increments,Status
    SAW,Saw,18.00,FALSE,Dont Manage Stock,0,0.0000,1
    AXE,Axe,25.00,TRUE,Manage Stock,4,2.0000,1
    KEY,Key,3.00,FALSE,Manage Stock,4,0.0000,0\n`;
  assert.deepEqual(await read(flagged, fields), { SAW: "SAW | 18.00 | - | - | -", AXE: "AXE | - | InStock | - | 2" });
});

Deno.test("beside a price per 100, stock in pieces is counted in hundreds", async () => {
  const table = "sku,price,Price per,Stock\nA,1.50,100,12050\nB,1.50,1,12050\nC,1.50,Box of 50,30\n";
  assert.deepEqual(await read(table, "packSize stockQuantity"), { A: "100 | 120", B: "- | 12050", C: "50 | 30" });
});
