import assert from "node:assert/strict";
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import * as fc from "fast-check";
import { parse } from "smol-toml";
import { extractPage } from "../../src/crawl/extract-page.ts";
import { definePolicy } from "../../src/mod.ts";
import { parsePage } from "../../src/parse/page.ts";
import { matchesPattern } from "../../src/policy/url-pattern.ts";
import { RECORD_TYPES } from "../../src/record-types/registry.ts";
import { pagesLike, ruleText, teachRule } from "../../src/site/teaching/teach.ts";
import { optionsWith } from "../extract/options.ts";
import { testBot } from "../support/bot.ts";
import { sharedData, withoutSharedData } from "../support/shared-data.ts";

const URL_OF = "https://shop.example/product/hinge";
const pageOf = (body) => parsePage(`<title>Hinge</title><div class="item"><h1>Hinge</h1>${body}</div>`, URL_OF);

/** Through the policy's own reading of the printed rule. */
function taught(page, values, type = "product") {
  const text = ruleText(teachRule(RECORD_TYPES.get(type), page, values));
  const { rules } = definePolicy(parse(text));
  const read = (other) => extractPage(other, optionsWith({ types: [type], rules })).findings[0];
  return { text, read };
}

/** The page that is taught, and another on which the same place holds 7.77. */
const LAYOUTS = {
  "rows that move": [
    "<table><tr><td>List price</td><td>£9.00</td></tr><tr><td>Price</td><td>£4.20</td></tr></table>",
    "<table><tr><td>Weight</td><td>2</td></tr><tr><td>List price</td><td>£9.00</td></tr><tr><td>Trade price</td><td>£6</td></tr><tr><td>Price</td><td>£7.77</td></tr></table>",
  ],
  "an id with the item's number": [
    `<b id="old-price-811">£9</b> <b id="product-price-811">£4.20</b>`,
    `<b id="old-price-95">£9</b> <b id="product-price-95">£7.77</b>`,
  ],
  "ids that a framework numbers": [
    `<span id="ctl00_Main_lblWas">£9</span> <span id="ctl00_Main_lblNow">£4.20</span>`,
    `<span id="ctl01_Main_lblWas">£9</span> <span id="ctl01_Main_lblNow">£7.77</span>`,
  ],
  "classes from a build": [
    `<p class="Price_was__x81Ab">£9</p><p class="css-1a2b3c Price_now__9fK2x">£4.20</p>`,
    `<p class="Price_was__q77Zc">£9</p><p class="css-7x8y9z Price_now__0pL3m">£7.77</p>`,
  ],
  "cards with the same class": [
    `<div class="also"><p class="price">£1</p></div><div class="buy"><p class="price">£4.20</p></div>`,
    `<div class="also"><p class="price">£1</p><p class="price">£2</p></div><div class="buy"><p class="price">£7.77</p></div>`,
  ],
  "a card that happens to cost the same": [
    `<div class="also"><p class="price">£4.20</p><p class="price">£3</p></div><div class="buy"><p class="cost">£4.20</p></div>`,
    `<div class="also"><p class="price">£1</p></div><div class="buy"><p class="cost">£7.77</p></div>`,
  ],
  "a sale on the other page": [
    `<p class="price"><span>£4.20</span></p>`,
    `<p class="price"><del>£9</del> <ins>£7.77</ins></p>`,
  ],
  "words before the value": [`<p>Was £9</p><p>Yours for £4.20</p>`, `<p>New in</p><p>Was £9</p><p>Yours for £7.77</p>`],
  "an attribute alone": [`<div data-price="4.20"></div>`, `<div></div><div data-price="7.77"></div>`],
  "no names at all": [
    `<p>Hello</p><div><font><b>£4.20</b></font></div>`,
    `<div>New</div><p>Hello</p><div><font><b>£7.77</b></font></div>`,
  ],
};

for (const [name, [first, second]] of Object.entries(LAYOUTS)) {
  Deno.test(`a taught rule holds on another page: ${name}`, () => {
    const { text, read } = taught(pageOf(first), { price: "4.2" });
    const { data, evidence } = read(pageOf(second));
    assert.deepEqual([data.price, evidence.price.source], ["7.77", "rule"], text);
    assert.doesNotMatch(text, /nth-|first-|last-|811|css-|9fK2x/);
  });
}

Deno.test("a taught rule makes no record of a list with the same classes", () => {
  const list = `<title>All</title><h1>All</h1>${
    [1, 2, 3].map((n) => `<div class="card"><a href="/x${n}">X</a><p class="price">£${n}</p><p>Code: A${n}</p></div>`)
      .join("")
  }`;
  const { read, text } = taught(pageOf(`<p class="price">£4.20</p><p>Code: AB-1</p>`), { price: "£4.20", sku: "AB-1" });
  assert.equal(read(parsePage(list, URL_OF)), undefined, text);
});

Deno.test("an advert's fields are taught as they are shown, and an unsaid currency as a fixed value", () => {
  const advert = (place, beds) => pageOf(`<dl><dt>Where</dt><dd>${place}</dd><dt>Sleeps in</dt><dd>${beds}</dd></dl>`);
  const { read } = taught(
    advert("Tanyard, Elm", 3),
    { address: "tanyard, elm", bedrooms: "3", currency: "gbp" },
    "property",
  );
  const { address, bedrooms, currency } = read(advert("Cobbleside, Upwell", 5)).data;
  assert.deepEqual([address, bedrooms, currency], ["Cobbleside, Upwell", 5, "GBP"]);
});

Deno.test("what cannot be taught is refused with its cause", () => {
  const page = pageOf(`<p class="price">£4.20</p><p>Made by Acme in Leeds</p>`);
  assert.throws(() => taught(page, { prise: "4.20" }), /Did you mean price/);
  assert.throws(() => taught(page, { price: "cheap" }), /cannot be read as price/);
  assert.throws(() => taught(page, { price: "4.21" }), /is not on the page/);
  assert.throws(() => taught(page, { brand: "Acme" }), /is on the page, but not by itself/);
});

Deno.test("a rule's URL pattern keeps the kind of page, and drops the item", async () => {
  const patterns = {
    "https://www.a.example/product/brass-hinge/": "a.example/product/*",
    "https://a.example/en-gb/Acme/hinge-p-12.html?sid=9": "a.example/en-gb/*/*-p-*.html",
    "https://a.example/index.php?route=product/product&path=20&product_id=7":
      "a.example/index.php?*route=product/product*product_id=",
    "https://a.example/brass-hinge.html": "a.example/*.html",
  };
  for (const [url, pattern] of Object.entries(patterns)) assert.equal(pagesLike(new URL(url)), pattern);
  await fc.assert(
    fc.property(fc.webPath(), fc.constantFrom("", "?id=4", "?page=item&x=1&ref=a", "?q"), (path, query) => {
      const url = new URL(`https://a.example${path}${query}`);
      assert.ok(matchesPattern(pagesLike(url), url), pagesLike(url));
    }),
    { seed: 11 },
  );
});

Deno.test("the command prints a rule that can be appended to the policy", async () => {
  await using bot = await testBot();
  for (const [index, body] of LAYOUTS["rows that move"].entries()) {
    writeFileSync(bot.folder.file(`${index}.html`), body);
  }
  const page = ["--type", "product", "--url", URL_OF];
  const { stdout, stderr } = await bot.run("teach", "0.html", ...page, "--set", "price=4.20", "--check", "1.html");
  assert.equal(stderr, "1.html: price=7.77\n");
  appendFileSync(bot.folder.file("houseguest.toml"), stdout);
  const [{ data }] = (await bot.run("extract", "1.html", ...page, "--config", "houseguest.toml")).json();
  assert.equal(data.price, "7.77");
});

Deno.test("one price, taught on any of a real shop's pages, reads the rest", { ignore: withoutSharedData }, () => {
  const labels = JSON.parse(readFileSync(sharedData("product-more/labels.json"), "utf8"));
  const shop = (labels.pages ?? labels).filter(({ file }) => file.startsWith("beachaudio")).map((
    { file, url, expected },
  ) => (
    { page: parsePage(gunzipSync(readFileSync(sharedData(`product-more/${file}`))), url), price: expected.price[0] }
  ));
  const rules = new Map(shop.map(({ page, price }) => taught(page, { price })).map(({ text, read }) => [text, read]));
  for (const [text, read] of rules) {
    const found = shop.map(({ page }) => read(page)).map(({ data, evidence }) => [data.price, evidence.price.source]);
    assert.deepEqual(found, shop.map(({ price }) => [price, "rule"]), text);
  }
});
