import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { writeFileSync } from "node:fs";
import { HOUR } from "../../src/core/time.ts";
import { operations, quote } from "../../src/mod.ts";
import { addToken } from "../../src/registers/tokens.ts";
import { servedApi } from "../api/support.ts";
import { xlsx } from "../feeds/support.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { served, wordsOf } from "../web/console/support.ts";
import { storeListings } from "./worlds.ts";

const LISTINGS = [
  ["a", "6205-2RS", "4.00"],
  ["b", "6205-2RS", "3.00", { minQuantity: 100 }],
  ["c", "6205-2RS", "1.00", { availability: "OutOfStock" }],
  ["d", "6205-2RS", "0.50", { currency: "EUR" }],
  ["a", "6206", "6.00"],
  ["b", "6206", "0.10", { name: "=1+1" }],
  ["d", "6207", "7.00", { currency: "EUR" }],
  ["a", "6208", "8.00", { stockQuantity: 1 }],
  ["a", "6209", "9.00"],
].map(([shop, mpn, price, more]) => ({
  site: `${shop}.example`,
  key: mpn,
  data: { brand: "SKF", mpn, price, currency: "GBP", priceIncludesTax: false, ...more },
}));
const ROWS = [
  ["Gearbox, rev. B"],
  ["Part No", "Manufacturer", "Mfr Part #", "Qty"],
  ["G-1", "SKF", "6205 2RS", "50"],
  ["G-2", "", "6206", "1,000"],
  ["G-3", "SKF", "6207", "2 pcs"],
  ["G-4", "SKF", "6208", "2"],
  ["G-5", "SKF", "6205-2RSH", "1"],
  ["G-6", "SKF", "6206", "some"],
  ["Total", "", "", "1055"],
];
const CSV = ROWS.map((row) => row.join(";")).join("\r\n");
const priced = (bot, body, terms = {}) => quote(bot.store, bot.policy, { file: new Blob([body]).stream(), ...terms });

testOnBothEngines(
  "each line gets its lowest total, with the sums and what each shop could supply",
  async (database) => {
    await using bot = await testBot({ database });
    await storeListings(bot, LISTINGS);
    const { lines, totals, shops } = await priced(bot, `\ufeff${CSV}`);
    assert.deepEqual(
      lines.map(({ row, quantity, best, offers, problem }) => [row, quantity, offers, best?.total ?? problem]),
      [
        [3, 50, 4, "200.00"],
        [4, 1000, 2, "100.00"],
        [5, 2, 1, "14.00"],
        [6, 2, 1, "No shop has that many in stock."],
        [7, 1, 0, "No offer was found."],
        [8, null, 0, 'Its quantity, "some", is not a number.'],
      ],
    );
    assert.deepEqual(lines[4].near, [{ mpn: "6205-2RS", brand: "SKF" }]);
    assert.deepEqual(totals.map(({ currency, lines, total }) => [currency, lines, total]), [["GBP", 2, "300.00"], [
      "EUR",
      1,
      "14.00",
    ]]);
    assert.deepEqual(shops.map(({ site, lines, total }) => `${site} ${lines} ${total}`), [
      "d.example 2 39.00",
      "b.example 2 400.00",
      "a.example 2 6200.00",
    ]);
    assert.equal((await priced(bot, CSV, { currency: "eur" })).lines[0].best.total, "25.00");
    assert.deepEqual((await priced(bot, xlsx({ Bill: ROWS }))).lines, lines);
  },
);

Deno.test("a bill that cannot be read surely says why", async () => {
  await using bot = await testBot();
  const problemOf = async (line) => (await priced(bot, `mpn,qty\n${line}\n`)).lines[0].problem;
  assert.match(await problemOf("6206,1.000"), /may be 1 or 1000/);
  const continental = await priced(bot, "mpn;qty\nA1;2,5\nA2;12.000\nA3;2,000\n");
  assert.deepEqual(continental.lines.map(({ quantity }) => quantity), [3, 12_000, null]);
  assert.match(await problemOf("4.35E+07,1"), /spreadsheet has rounded/);
  assert.match(await problemOf("6206,"), /no quantity/);
  assert.match(await problemOf(",3"), /no part number/);
  assert.equal((await priced(bot, "MPN\n6206\n")).lines[0].quantity, 1);
  await assert.rejects(priced(bot, "mpn,how many\n6206,4\n"), /"how many"/);
  await assert.rejects(priced(bot, "name,qty\nBolt,4\n"), /no column of part numbers/);
  await assert.rejects(priced(bot, `mpn,qty\n${"6206,1\n".repeat(5001)}`), /5,000 lines at most/);
});

Deno.test("the command, the API and the console give the same quote", async () => {
  await using bot = await testBot();
  await storeListings(bot, LISTINGS);
  const expected = JSON.parse(JSON.stringify(await priced(bot, CSV)));
  writeFileSync(bot.folder.file("bom.csv"), CSV);
  const run = (...args) => bot.run("quote", bot.folder.file("bom.csv"), ...args);
  assert.deepEqual((await run("--json")).json(), expected.lines);
  assert.match((await run()).stdout, /£200.00 for 50.*Near: SKF 6205-2RS.*the best offers +2 of 6 +£300.00 ex VAT/s);

  await using api = await servedApi(bot);
  const { token } = await addToken(bot.store, "reader", "read");
  const post = (query) =>
    fetch(`${api.origin}/api/v1/quotes${query}`, {
      method: "POST",
      body: CSV,
      headers: { authorization: `Bearer ${token}` },
    });
  assert.deepEqual(await (await post("")).json(), expected);
  api.validate(["components", "schemas", "Quote"], expected);
  assert.match(await (await post("?refresh=true")).text(), /needs the write scope/);

  await using pages = served(bot);
  const { session, csrf } = await pages.signIn();
  async function upload(format, content) {
    const body = new FormData();
    for (const [name, value] of Object.entries({ csrf, format, file: new File([content], "bom.csv") })) {
      body.set(name, value);
    }
    const answer = await fetch(`${pages.origin}/offers/quote`, { method: "POST", body, headers: session });
    return { status: answer.status, text: Buffer.from(await answer.arrayBuffer()).toString() };
  }
  const sheet = (await upload("csv", CSV + "\r\n".padEnd(100_000))).text;
  assert.equal(sheet.slice(1), (await run("--format", "csv")).stdout.replace(/^\ufeff/, ""));
  assert.match(sheet, /\r\n4,6206,,1000,b.example,'=1\+1,1000,0.10,100.00,GBP,/);
  assert.match(wordsOf(await upload("page", CSV)), /the best offers 2 of 6 £300.00/);
  assert.match(wordsOf(await upload("page", "nothing,here\n1,2\n")), /top of the (bill|file) .* such as MPN/);
});

Deno.test("--refresh reads the chosen pages again, and only those", async () => {
  const routes = (price) => ({
    "/": links("/1", "/2"),
    "/1": productPage("AB-100", price),
    "/2": productPage("AB-200"),
  });
  const [own, others] = [routes("1.00"), routes("2.00")];
  await using first = await mockSite(own, { address: "127.0.0.2" });
  await using second = await mockSite(others, { address: "127.0.0.3" });
  await using bot = await testBot({ seeds: [first.url(), second.url()] });
  await bot.crawl();
  const check = async () => {
    for (const site of [first, second]) site.log.length = 0;
    const [{ best, notRefreshed }] = (await priced(bot, "mpn\nAB-100", { refresh: true })).lines;
    return [best.total, notRefreshed, ...[first, second].map(({ log }) => log.map(({ path }) => path).join())];
  };
  own["/1"] = productPage("AB-100", "3.00");
  assert.deepEqual(await check(), ["1.00", undefined, "", ""]);
  bot.skip(2 * HOUR);
  assert.deepEqual(await check(), ["2.00", undefined, "/1", "/1"]);
  bot.skip(2 * HOUR);
  await operations.pauseSite(bot.store, bot.policy, { site: "127.0.0.3" });
  const [total, why, ...logs] = await check();
  assert.deepEqual([total, ...logs], ["2.00", "", ""]);
  assert.match(why, /paused/);
});

Deno.test("a line that is not to be fitted is not priced", async () => {
  await using bot = await testBot();
  await storeListings(bot, LISTINGS);
  const rows = ["6209,1,,", "6209,1,10k (DNP),", "6209,1,,x", "6209,1,,DNP", "6209,1,Do not fit,", "6209,1,,no"];
  const { lines } = await priced(bot, ["MPN,Qty,Value,DNP", ...rows].join("\n"));
  assert.deepEqual(lines.map(({ best }) => best?.total), ["9.00", undefined, undefined, undefined, undefined, "9.00"]);
  assert.match(lines[1].problem, /not to be fitted/);
});

Deno.test("a listing that has the number in its name but states another MPN is near", async () => {
  await using bot = await testBot();
  const data = { name: "SKF 6204-2RS bearing", brand: "SKF", mpn: "TX4100", price: "4.00", currency: "GBP" };
  await storeListings(bot, [{ site: "a.example", key: "1", data }]);
  const { lines: [{ best, near }] } = await priced(bot, "MPN,Qty\n6204-2RS,1\n");
  assert.deepEqual([best, near], [null, [{ mpn: "TX4100", brand: "SKF" }]]);
  assert.match((await bot.run("offers", "--mpn", "6204-2RS")).stderr, /Near: SKF TX4100/);
});
