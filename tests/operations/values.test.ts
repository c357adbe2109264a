import { deepEqual, equal } from "node:assert/strict";
import { array, assert, constantFrom, property, tuple } from "fast-check";
import { fieldLabel, valueText } from "../../src/operations/review/values.ts";
import { WEEK } from "../../src/parse/values/hours/vocabulary.ts";
import { priceText } from "../../src/parse/values/money.ts";
import { businessExtractor } from "../../src/record-types/business/extractor.ts";

const PAGE = { url: new URL("https://willow.example/"), language: undefined, text: "", mainText: "" };
const readBack = (field, value) => businessExtractor.readField(field, valueText(field, value), PAGE)?.[field];

Deno.test("hours are shown in words that read back as the same hours", async () => {
  const open = constantFrom(["09:00-17:00"], ["08:30-12:00", "13:00-18:00"], ["18:00-02:00"], ["07:00-24:00"], [
    "00:00-24:00",
  ]);
  const other = array(tuple(open, constantFrom("open", "closed", "unknown")), { minLength: 6, maxLength: 6 });
  await assert(
    property(open, other, (monday, rest) => {
      const days = [monday, ...rest.map(([spans, state]) => ({ open: spans, closed: [] })[state])];
      const hours = Object.fromEntries(WEEK.map((day, index) => [day, days[index]]).filter(([, spans]) => spans));
      deepEqual(readBack("hours", hours), hours);
    }),
    { seed: 7, numRuns: 200 },
  );
});

Deno.test("a service reads back with its price and currency", () => {
  for (const [price, currency] of [["18", "GBP"], ["1250.50", "EUR"], ["9.99", "USD"]]) {
    deepEqual(readBack("services", { name: "Dry cut", price, currency }), [{ name: "Dry cut", price, currency }]);
  }
});

Deno.test("prices keep the site's decimals, and fields have plain names", () => {
  equal(priceText({ price: "1250000", currency: "GBP" }), "£1,250,000");
  equal(priceText({ price: "0.0420", currency: "USD" }), "USD 0.0420");
  equal(priceText({ price: "4.20" }), "4.20");
  deepEqual(["priceIncludesTax", "mpn"].map(fieldLabel), ["Price includes tax", "MPN"]);
});
