// Whole crawls of sites that give an item no code, and show it under many addresses.
import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { saveRecord } from "../../src/records/save-record.ts";
import { age } from "../store/fixtures.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const FORMS = {
  "a hidden field": (id) => `<form action="/cart"><input type="hidden" name="product" value="${id}">`,
  "the form's action": (id) => `<form action="/checkout/cart/add/uenc/aHR0cA/product/${id}/">`,
  "a field's name": (id) => `<form action="/line-item"><input type="hidden" name="lineItems[f${id}][id]" value="x">`,
  "the button": (id) => `<form action="/cart"><button data-productid="${id}">Add to wish list</button>`,
};

function item(name, { form = "<form>", price = "£10.00", picture = name, head = "", more = "" } = {}) {
  return `<title>${name}</title>${head}<main><img src="/media/${picture.replaceAll(" ", "-")}.jpg"><h1>${name}</h1>
    <p class="price">${price}</p>${more}${form}<button>Add to basket</button></form></main>`;
}

const siteOf = (pages) => mockSite(Object.assign(pages, { "/": links(...Object.keys(pages)) }));
const inBrief = (records) =>
  records.map(({ data, url }) => `${data.name} ${data.price} ${new URL(url).pathname}`).sort();

/** What a crawl gives, which a second round of visits must leave as it is. */
async function crawled(pages, options = {}) {
  await using site = await siteOf(pages);
  await using bot = await testBot(options);
  await bot.crawl([site.url()]);
  const [records, changes] = [await bot.records(), await bot.changes()];
  for (const path in pages) pages[path] += "<p></p>";
  bot.skip(3 * DAY);
  await bot.crawl();
  assert.deepEqual(await bot.changes(), changes);
  return records;
}

for (const [where, formOf] of Object.entries(FORMS)) {
  Deno.test(`an id in ${where} makes one record of a product's paths and currencies`, async () => {
    const records = await crawled({
      "/hinge": item("Hinge", { form: formOf(7) }),
      "/doors/brass-hinge": item("Hinge", { form: formOf(7) }),
      "/hinge?currency=EUR": item("Hinge", { form: formOf(7), price: "€12.00" }),
      "/gates/hinge": item("Hinge", { form: formOf(8) }),
    });
    assert.deepEqual(inBrief(records), ["Hinge 10.00 /gates/hinge", "Hinge 10.00 /hinge"]);
  });
}

Deno.test("a translation with its own name and picture is known by its id and price", async () => {
  const product = (id, name, price = id) => item(name, { form: FORMS["a hidden field"](id), price: `£${price}.00` });
  const names = ["Hinge", "Latch", "Bolt", "Knob"];
  const pages = Object.fromEntries(names.map((name, at) => [`/${name}`, product(at + 1, name)]));
  const namesWith = async (page) => (await crawled({ ...pages, "/de/teil": page })).map(({ data }) => data.name).sort();
  assert.deepEqual(await namesWith(product(1, "Scharnier")), names.toSorted());
  assert.deepEqual(await namesWith(product(2, "Ofen", 90)), [...names, "Ofen"].sort());
});

Deno.test("a link to one variant does not part a product from its other market", async () => {
  const records = await crawled({
    "/hinge?variant=41": item("Hinge"),
    "/en-ie/hinge": item("Hinge", { price: "€12.00" }),
  });
  assert.deepEqual(inBrief(records), ["Hinge 10.00 /hinge"]);
});

Deno.test("an id that every product has joins none of them", async () => {
  const form = FORMS["a hidden field"](1);
  const names = ["Hinge", "Latch", "Bolt", "Knob", "Hook"];
  const pages = names.map((name) => [`/${name}`, item(name, { form, picture: "none" })]);
  assert.equal((await crawled(Object.fromEntries(pages))).length, 5);
});

Deno.test("with no id, one product is known by its words, and a page for printing takes nothing from it", async () => {
  const washer = (size) => item("Washer", { more: `<p>Fits a bolt of ${size}.</p><p>In stock</p>` });
  const records = await crawled({
    "/m8/washer": washer("8 mm"),
    "/sale/washer": washer("8 mm"),
    "/m10/washer": washer("10 mm"),
    "/m8/washer?view=plain": item("Washer"),
  });
  assert.deepEqual(inBrief(records), ["Washer 10.00 /m10/washer", "Washer 10.00 /m8/washer"]);
  assert.ok(records.every(({ data }) => data.availability === "InStock"));
});

Deno.test("ten products that share a canonical link are ten records, each with its own address", async () => {
  const head = `<link rel="canonical" href="/shop/product">`;
  const pages = Array.from({ length: 10 }, (_, n) => [`/p/${n}`, item(`Hinge ${"ABCDEFGHIJ"[n].repeat(3)}`, { head })]);
  const records = await crawled(Object.fromEntries(pages));
  assert.deepEqual(records.map(({ url }) => new URL(url).pathname).sort(), pages.map(([path]) => path));
});

Deno.test("adverts are one under a filter, and apart under one canonical link or one reference", async () => {
  const advert = (street, more = "") =>
    `<title>3 bed house for sale</title><h1>3 bed house for sale</h1><p>${street}, Ely, CB7 4DL</p><p>£300,000</p>${more}`;
  const [shared, reference] = [`<link rel="canonical" href="/property">`, "<p>Ref: AB123</p>"];
  const records = await crawled({
    "/property/1": advert("Mill Lane"),
    "/property/1?from=map": advert("Mill Lane"),
    "/property/2": advert("Fen Road", shared),
    "/property/3": advert("Quay Street", shared),
    "/property/4": advert("Oak Close", reference),
    "/property/5": advert("Elm Drive", reference),
  }, { preset: "property" });
  assert.deepEqual(records.map(({ url }) => url.split("/").at(-1)).sort(), ["1", "2", "3", "4", "5"]);
});

Deno.test("a value above its label is the reference, and the floor area beside it is not", async () => {
  const facts = (id) =>
    [[id, "Property ID"], ["790", "SqFt"]].map((pair) => `<ul><li><b>${pair[0]}</b></li><li>${pair[1]}</li></ul>`);
  const advert = (id) =>
    `<h1>2 bed flat for sale in Mill Lane, Ely</h1><p>£200,000</p><div>${facts(id).join("")}</div>`;
  const records = await crawled({ "/a": advert("EE2145"), "/b": advert("EE2146") }, { preset: "property" });
  assert.deepEqual(records.map(({ key }) => key).sort(), ["EE2145", "EE2146"]);
});

testOnBothEngines("records that turn out to be one merge into the oldest, whose key lasts", async (database) => {
  const pages = { "/hinge": item("Hinge"), "/doors/brass": item("Hinge") };
  await using site = await siteOf(pages);
  await using bot = await testBot({ database });
  await bot.crawl([site.url()]);
  const [oldest, younger] = await bot.records();
  const form = FORMS["a hidden field"](7);
  for (const more of ["", "<p>SKU: H-50</p>"]) {
    for (const path of ["/doors/brass", "/hinge"]) pages[path] = item("Hinge", { form, more });
    await age(bot.store, 3 * DAY, { urls: ["due_at", "fetched_at"], sites: ["due_at"] });
    await bot.crawl();
    const records = await bot.records();
    assert.deepEqual(records.map(({ key, firstSeen }) => [key, firstSeen]), [[oldest.key, oldest.firstSeen]]);
  }
  const withdrawn = (await bot.changes()).filter(({ change }) => change === "withdrawn");
  assert.deepEqual(withdrawn.map(({ key }) => key), [younger.key]);
});

Deno.test("ids that are steady across a shop join its translations, until they turn up on other products", async () => {
  const product = (id, name, picture) => item(name, { form: FORMS["a hidden field"](id), picture });
  const names = ["Hinge", "Latch", "Bolt", "Knob"];
  const pages = Object.fromEntries(names.map((name, at) => [`/${name}`, product(at + 1, name, name)]));
  pages["/french/charniere"] = product(1, "Charniere", "Hinge");
  await using site = await siteOf(pages);
  await using bot = await testBot();
  const shown = async () => (await bot.records()).map(({ data }) => data.name).sort();
  await bot.crawl([site.url()]);
  assert.deepEqual(await shown(), names.toSorted());

  for (const name of ["Latch", "Bolt", "Knob"]) pages[`/${name}`] = product(1, name, name);
  bot.skip(8 * DAY);
  await bot.crawl();
  await bot.crawl();
  assert.deepEqual(await shown(), [...names, "Charniere"].sort());
});

Deno.test("a fed record outlasts an older twin from a page", async () => {
  const form = FORMS["a hidden field"](7);
  const pages = { "/hinge": item("Hinge", { form }), "/brass": "" };
  await using site = await siteOf(pages);
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  const row = {
    type: "product",
    key: "H-50",
    url: site.url("/brass"),
    data: { name: "Hinge", sku: "H-50" },
    evidence: {},
  };
  const feed = { site: "127.0.0.1", host: "127.0.0.1", urlId: null, signals: {}, feedBranch: "" };
  await bot.store.write((tx) => saveRecord(tx, row, { ...feed, expiresAt: tx.now + DAY }));
  pages["/new"] = item("Hinge", { form, more: "<p>SKU: H-50</p>" });
  await bot.crawl([site.url("/new")]);
  assert.deepEqual((await bot.records()).map(({ key }) => key), ["H-50"]);
});
