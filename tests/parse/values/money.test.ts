import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { currencyOf, localeOf } from "../../../src/parse/values/currencies.ts";
import { findPrices, machineAmount, readPrice } from "../../../src/parse/values/money.ts";
import { sharedData, withoutSharedData } from "../../support/shared-data.ts";

const UK = localeOf("https://shop.co.uk/", "en");
const GERMANY = localeOf("https://shop.de/", "de");
const found = (text: string, locale = {}) =>
  findPrices(text, locale).map(({ amount, currency }) => `${amount} ${currency ?? "?"}`);

Deno.test("three digits after a point are read as the page's readers would", () => {
  assert.deepEqual(found("£3.350", UK), ["3.35 GBP"]);
  assert.deepEqual(found("3.350 €", GERMANY), ["3350 EUR"]);
  assert.deepEqual(found("0,125 € / 1,125 €", GERMANY), ["0.125 EUR", "1.125 EUR"]);
  assert.deepEqual(found("£3,350", UK), ["3350 GBP"]);
  assert.deepEqual(found("$12.990", localeOf("https://tienda.cl/", "es")), ["12990 CLP"]);
  assert.deepEqual(found("KWD 3.350"), ["3.35 KWD"]);
});

Deno.test("amounts are read in each country's style", () => {
  const styles = {
    "R 1 395 000": "1395000 ZAR",
    "CHF 1'299.50": "1299.50 CHF",
    "₹1,23,456": "123456 INR",
    "1.899,- €": "1899 EUR",
    "35€99": "35.99 EUR",
    "£ 19 . 99": "19.99 GBP",
    "1 690,54 руб.": "1690.54 RUB",
    "12,800円": "12800 JPY",
    "£1.25m": "1250000 GBP",
    "£250k": "250000 GBP",
    "$5.00 CAD": "5.00 CAD",
    "NZD $100.70": "100.70 NZD",
    "£950pcm": "950 GBP",
  };
  for (const [text, price] of Object.entries(styles)) assert.deepEqual(found(text), [price], text);
});

Deno.test("each sign goes to its own number", () => {
  assert.deepEqual(found("£400 (€452)"), ["400 GBP", "452 EUR"]);
  assert.deepEqual(found("10 £4.20 25 £3.90"), ["4.20 GBP", "3.90 GBP"]);
  assert.deepEqual(found("3,49 zł 1,75 zł"), ["3.49 PLN", "1.75 PLN"]);
  assert.deepEqual(found("€ 10.00 € 8.00"), ["10.00 EUR", "8.00 EUR"]);
  assert.deepEqual(found("£5 100 in stock"), ["5 GBP"]);
  assert.deepEqual(found("AMD 5600, PHP 8, tyre 205/55 R 16, 4 krill"), []);
});

Deno.test("a shared sign takes the page's currency, or none", () => {
  assert.deepEqual(found("$5 or 5 kr"), ["5 ?", "5 ?"]);
  assert.deepEqual(found("$5", localeOf("https://shop.com.au/", "en-US")), ["5 AUD"]);
  assert.deepEqual(found("$5", localeOf("https://shop.com/", "en-US")), ["5 USD"]);
  assert.deepEqual(found("5 kr", localeOf("https://shop.com/", "sv")), ["5 SEK"]);
  assert.deepEqual(found("$5", { country: "us", currency: "CAD" }), ["5 CAD"]);
  assert.deepEqual([currencyOf("gbp"), currencyOf("abc")], ["GBP", undefined]);
});

Deno.test("values from markup keep their decimals and lose floating-point noise", () => {
  const values = ["4.20", 4.2, "299.99000000000001", 0.1 + 0.2, "12.0000", "3.350", "1,299.00", "12,50", 15];
  assert.deepEqual(
    values.map((value) => machineAmount(value)),
    ["4.20", "4.20", "299.99", "0.30", "12.00", "3.35", "1299.00", "12.50", "15"],
  );
  for (const value of [null, {}, "", "POA", -1, 1e21, NaN]) assert.equal(machineAmount(value), undefined);
});

Deno.test("any amount survives being formatted for a locale", async () => {
  const places = [["en-GB", "GBP"], ["de-DE", "EUR"], ["fr-FR", "EUR"], ["de-CH", "CHF"], ["pl-PL", "PLN"], [
    "en-IN",
    "INR",
  ]];
  const formats = places.map(([tag, currency]) => ({
    currency,
    locale: localeOf("https://shop.example/", tag),
    format: new Intl.NumberFormat(tag, { style: "currency", currency }),
  }));
  await fc.assert(
    fc.property(
      fc.integer({ min: 1, max: 2e9 }),
      fc.constantFrom(...formats),
      (cents, { currency, locale, format }) => {
        assert.deepEqual(readPrice(format.format(cents / 100), locale), { amount: (cents / 100).toFixed(2), currency });
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("whatever the text, a price is a decimal and its place is true", async () => {
  const unit = fc.constantFrom(..."0159.,' £€$kmR-", "000", "kr", "EUR");
  await fc.assert(
    fc.property(fc.string({ unit, maxLength: 40 }), (text) => {
      for (const price of findPrices(text)) {
        assert.match(price.amount, /^\d+(\.\d+)?$/);
        assert.equal(text.slice(price.start, price.end), price.text);
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});

Deno.test("98% of the labelled price strings are read correctly", { ignore: withoutSharedData }, () => {
  const rows = readFileSync(sharedData("prices/strings.jsonl"), "utf8").trim().split("\n").map((row) =>
    JSON.parse(row)
  );
  const wrong = rows.filter(({ text, amount }) => {
    const price = readPrice(text ?? "");
    return (price ? Number(price.amount) : null) !== amount;
  });
  assert.ok(wrong.length <= rows.length * 0.02, JSON.stringify(wrong));
});
