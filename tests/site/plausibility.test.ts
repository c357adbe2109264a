// Each way in which filled records can be wrong gives a warning, with examples. Their sound look-alikes give none.
import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { operations } from "../../src/mod.ts";
import { confirmTakedown } from "../../src/registers/takedowns/action.ts";
import { receiveTakedown } from "../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../src/registers/takedowns/request.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { served, wordsOf } from "../web/console/support.ts";

const NUMBERS = [1, 2, 3, 4, 5, 6, 7, 8];

function product(n, { price = 10 * n, currency = "GBP", extra = "", ...own } = {}) {
  const offers = { "@type": "Offer", price: price.toFixed(2), priceCurrency: currency };
  const item = {
    "@context": "https://schema.org",
    "@type": "Product",
    name: `Hinge ${n}`,
    sku: `H-${n}`,
    offers,
    ...own,
  };
  return `<html lang="en-GB"><title>${item.name}</title><script type="application/ld+json">${
    JSON.stringify(item)
  }</script>
    <h1>${item.name}</h1>${extra}`;
}

const advert = (n, terms) =>
  `<html lang="en-GB"><title>Flat to let</title><h1>${n} Mill Road, Ely</h1><p>£${n},100 ${terms}</p>
    <p>2 bedroom flat to let</p>`;

const cards = (priceOf) =>
  `<h1>Hinges</h1>${
    NUMBERS.map((n) =>
      `<div class="card"><h2><a href="/p/${n}">Hinge ${n}</a></h2><p>£${priceOf(n).toFixed(2)}</p></div>`
    ).join("")
  }`;

const routesOf = ({ page = product, home = links(...NUMBERS.map((n) => `/p/${n}`)) }) => ({
  "/": home,
  ...Object.fromEntries(NUMBERS.map((n) => [`/p/${n}`, page(n)])),
});

async function warningsOf(shop, { later, ...settings } = {}) {
  await using site = await mockSite(routesOf(shop));
  await using bot = await testBot({ seeds: [site.url()], ...settings });
  await bot.crawl();
  if (later) {
    site.routes = routesOf({ page: later });
    bot.skip(3 * DAY);
    await bot.crawl();
  }
  return (await operations.getQuality(bot.store, bot.policy, { site: site.address })).warnings;
}

const SHELL = `<title>Shop</title><div id="root"></div><script src="/app.js"></script>`;
const RENTS = { preset: "property" };

const WRONG = {
  "one name": [/implausible.*same name/, { page: (n) => product(n, { name: "Northern Fixings" }) }],
  "one price": [/implausible.*same price/, { page: (n) => product(n, { price: 6.95 }) }],
  "a heading as the brand": [/implausible.*heading as their brand/, { page: (n) => product(n, { brand: "Overview" }) }],
  "mixed currencies": [/implausible.*2 of 8 prices are in EUR/, {
    page: (n) => product(n, { currency: n > 6 ? "EUR" : "GBP" }),
  }],
  "rents with no period": [/implausible.*rents with no period/, { page: (n) => advert(n, "") }, RENTS],
  "prices that rise together": [/implausible.*all risen by 50%/, {}, { later: (n) => product(n, { price: 15 * n }) }],
  "prices that become one": [/implausible.*become one and the same/, {}, { later: (n) => product(n, { price: 45 }) }],
  "cards with other prices": [/implausible.*price on their card/, { home: cards((n) => 7 * n) }],
  "an item twice": [/duplicates 1 of 8/, {
    page: (n) =>
      product(Math.min(n, 7), { sku: undefined, extra: `<p>Aisle ${"ABCDEFGHI"[n]} has all of them in boxes.</p>` }),
  }],
  "cards whose pages give nothing": [/incomplete.*4 of 8 pages/, {
    home: cards((n) => 10 * n),
    page: (n) => n > 4 ? "<h1>Hello</h1>" : product(n),
  }],
  "pages that a script draws": [/needs-script/, { page: () => SHELL }],
  "a code that is shown and not read": [/missing-field.*no sku, though/, {
    page: (n) => product(n, { sku: undefined, extra: `<p>Item code → H${n}, in the catalogue of this spring</p>` }),
  }],
};

for (const [name, [expected, shop, settings]] of Object.entries(WRONG)) {
  Deno.test(`quality warns of ${name}, with examples and a step`, async () => {
    const warnings = await warningsOf(shop, settings);
    const warning = warnings.find(({ code, detail }) => expected.test(`${code} ${detail}`));
    assert.ok(warning?.fix && warning.examples.some(({ url }) => /\/p\/\d$/.test(url)), JSON.stringify(warnings));
  });
}

const SOUND = {
  "one brand": [{ page: (n) => product(n, { brand: "Acme" }) }],
  "two items of one name": [{ page: (n) => product(n, n > 6 ? { name: "Hinge" } : {}) }],
  "cards with VAT added": [{ home: cards((n) => 12 * n) }],
  "rents by the month": [{ page: (n) => advert(n, "pcm") }, RENTS],
  "prices that each move their own way": [{}, { later: (n) => product(n, { price: 10 * n + 3 }) }],
  "one page that a script draws": [{ page: (n) => n === 1 ? SHELL : product(n) }],
};

for (const [name, [shop, settings]] of Object.entries(SOUND)) {
  Deno.test(`quality is quiet about ${name}`, async () => assert.deepEqual(await warningsOf(shop, settings), []));
}

Deno.test("quality is quiet about a second market's pages, for which the first's speak", async () => {
  const routes = routesOf({ home: cards((n) => 10 * n) + links("/fr/") });
  routes["/fr/"] = cards((n) => 12 * n).replaceAll("/p/", "/fr/p/").replaceAll("£", "€");
  for (const n of NUMBERS) routes[`/fr/p/${n}`] = product(n, { price: 12 * n, currency: "EUR" });
  await using site = await mockSite(routes);
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  assert.equal((await bot.records()).length, 8);
  assert.deepEqual((await operations.getQuality(bot.store, bot.policy, { site: site.address })).warnings, []);
});

testOnBothEngines("a warning leads to teaching, and shows nothing of a record that has gone", async (database) => {
  const page = (n) => product(n, { brand: "Overview", price: 7 * n });
  await using site = await mockSite(routesOf({ page, home: cards((n) => 10 * n) }));
  await using bot = await testBot({ seeds: [site.url()], database });
  await bot.crawl();
  await using web = served(bot);
  const shown = await web.read(`/sites/${site.address}/quality`);
  assert.match(wordsOf(shown), /on their card.*Teach the right brand.*\/p\/\d Brand: Overview Teach/);
  assert.match(shown.text, /href="\/teach\?url=[^"]+&amp;field=brand"/);
  assert.match((await bot.run("quality", site.address)).stdout, /Brand: Overview.*houseguest teach --url/s);
  await bot.run("optout", "add", site.address);
  assert.doesNotMatch(JSON.stringify(await operations.listQuality(bot.store, bot.policy)), /Overview/);
});

Deno.test("quality does not send staff to teach the pages that they have taken down", async () => {
  await using site = await mockSite(routesOf({ home: cards((n) => 10 * n) }));
  await using bot = await testBot({ seeds: [site.url()] });
  await bot.crawl();
  for (const n of [1, 2, 3]) {
    const request = await receiveTakedown(bot.store, bot.policy, readTakedownRequest({ url: site.url(`/p/${n}`) }));
    await confirmTakedown(bot.store, bot.policy, request.reference);
  }
  bot.skip(2 * DAY);
  await bot.crawl();
  assert.equal((await bot.records()).length, 5);
  assert.deepEqual((await operations.getQuality(bot.store, bot.policy, { site: site.address })).warnings, []);
});
