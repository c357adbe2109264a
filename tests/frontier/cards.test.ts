import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fc from "fast-check";
import { withoutPage } from "../../src/site/profile/lists.ts";
import { parsePage } from "../../src/parse/page.ts";
import { cardsOf } from "../../src/site/reading/cards.ts";
import { sharedData, withoutSharedData } from "../support/shared-data.ts";

const CHROME = `<header><a href="/"><img src="logo.png"></a><a href="/cart">Basket £0.00</a></header>`;
const cards = (html: string) => cardsOf(parsePage(`${CHROME}<main>${html}</main>`, "https://shop.example/list"));
const paths = (html: string) => cards(html).map(({ url }) => new URL(url).pathname);

const TEMPLATES = {
  "a grid": (id, price, note) =>
    `<li><a href="/p/${id}"><img></a><b>${note}</b><div><a href="/brand/${id}">Acme</a>
    <h3><a href="/p/${id}">Bolt</a></h3><p>£${price}.50</p><a href="/?add-to-cart=${id}">Buy</a></div></li>`,
  "one link round it all": (id, price, note) =>
    `<a href="/p/${id}"><h2>Bolt</h2><span><i>£</i>${price}<sup>50</sup></span><img alt="${note}"></a>`,
  "a table": (id, price, note) =>
    `<table><tr><td><a href="/p/${id}">M8</a><td>${note}<td>${price},50&nbsp;€<td>10+ 0,20 €</table>`,
  "no wrappers": (id, price, note) => `<a href="/p/${id}">Bolt</a> ${note} CHF ${price}.50<br>`,
  "a shipping link beside each price": (id, price, note) =>
    `<div><h3><a href="/p/${id}">Schraube</a></h3>${note}<p>${price},50 zł zzgl. <a href="/versand">Versand</a></div>`,
  "a sign from the style sheet": (id, price, note) =>
    `<div><a href="/p/${id}">Bolt</a><span class="price">${price}.50</span>${note}</div>`,
  "adverts": (id, price, note) =>
    `<article><div class="sash">${note}</div><a href="/p/${id}"><img></a><section><h2>Guide price £${price},000</h2>
    <a href="/p/${id}">Mill Road</a><a href="/branch/ely">Ely branch</a></section></article>`,
};

for (const [name, card] of Object.entries(TEMPLATES)) {
  Deno.test(`in ${name}, a card's digest follows its own price and state, and nothing else`, () => {
    const prices = fc.array(fc.integer({ min: 1, max: 900 }), { minLength: 3, maxLength: 8 });
    const property = fc.property(prices, fc.nat(), (prices, pick) => {
      const at = pick % prices.length;
      const page = (rise = 0, note = "Added 2 days ago") =>
        prices.map((price, id) => id === at ? card(id, price + rise, note) : card(id, price, "New")).join("");
      const before = cards(page());
      const changed = (html) => cards(html).flatMap(({ digest }, id) => digest === before[id].digest ? [] : id);
      assert.deepEqual(paths(page()), prices.map((_, id) => `/p/${id}`));
      assert.deepEqual(changed(page(1)), [at]);
      assert.deepEqual(changed(page(0, "Out of stock")), [at]);
      assert.deepEqual(changed(page(0, "Added 3 days ago")), []);
    });
    return fc.assert(property, { seed: 1, numRuns: 10 });
  });
}

Deno.test("links without a price, to other sites or marked nofollow make no card", () => {
  assert.deepEqual(paths(`<p><a href="/p/1">Bolt</a><p><a href="/p/2">Nut</a>`), []);
  const others = `<p><a href="https://other.example/p/1">Bolt £4</a><p><a rel="nofollow" href="/p/2">Nut £4</a>`;
  assert.ok(paths(others).every((path) => !path.startsWith("/p/")));
});

Deno.test("the pages of a list share one address", () => {
  const own = (path) => withoutPage(new URL(path, "https://shop.example")).slice("https://shop.example".length);
  assert.deepEqual(["/bolts/", "/bolts/page/2/", "/bolts?page=2", "/bolts/page-3"].map(own), Array(4).fill("/bolts"));
  assert.equal(own("/index.php?path=20&page=2&sort=name"), "/index.php?path=20&sort=name");
});

const RECORDED = { "opencart-4": 19, "woocommerce-classic": 22, "property-hive": 36, "zen-cart": 122 };

Deno.test("the recorded sites' lists give a card for each item with a price", { ignore: withoutSharedData }, () => {
  const idOf = (url: string) => /products?_id=(\d+)|\/(?:product|property)\/([^/]+)/.exec(url)?.[0];
  for (const [name, items] of Object.entries(RECORDED)) {
    const warc = execFileSync("xz", ["-dc", sharedData(`sites/${name}.warc.xz`)], { maxBuffer: 2 ** 28 });
    const found = new Set();
    for (const record of warc.toString().split(/^WARC\/1\.\d\r\n/m).slice(1)) {
      const url = /WARC-Target-URI: (.*)\r/.exec(record)[1];
      if (idOf(url) || /sort=|limit=|orderby=|review|ask_a/.test(url)) continue;
      for (const card of cardsOf(parsePage(record.slice(record.indexOf("<")), url))) found.add(idOf(card.url));
    }
    found.delete(undefined);
    assert.ok(found.size >= items, `${name}: ${found.size} items`);
  }
});
