import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { confirmTakedown } from "../../src/registers/takedowns/action.ts";
import { previewTakedown } from "../../src/registers/takedowns/preview.ts";
import { readCorrection } from "../../src/registers/takedowns/corrections.ts";
import {
  allTakedowns,
  declineTakedown,
  dueTakedowns,
  markReplied,
  receiveTakedown,
} from "../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../src/registers/takedowns/request.ts";
import { advertPage, agentSite } from "../support/adverts.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const receive = (bot, typed) => receiveTakedown(bot.store, bot.policy, readTakedownRequest(typed));
const takeDown = async (bot, typed, decision = {}) =>
  await confirmTakedown(bot.store, bot.policy, (await receive(bot, typed)).reference, decision);
const keys = async (bot) => (await bot.records()).map((record) => record.key).sort();

/** PostgreSQL keeps its own time, so the pages are made due and the clock is left alone. */
async function recrawl(bot, ...sites) {
  await bot.store.write(async ({ db }) => {
    await db.updateTable("urls").set({ due_at: 1 }).where("state", "=", "waiting").execute();
    await db.updateTable("sites").set({ due_at: 1 }).execute();
  });
  await bot.crawl(sites.map((site) => site.url()));
}

/** Everything that the tables of gathered data hold. */
async function gathered({ store: { db } }) {
  const tables = ["records", "changes", "suggestions", "decisions", "exclusions"];
  return JSON.stringify(await Promise.all(tables.map((table) => db.selectFrom(table).selectAll().execute())));
}

testOnBothEngines("a removed advert is erased, and stays out under a new URL and reference", async (database) => {
  const home = { address: "Mill Road, Ely CB7", price: "£251,000", photos: ["a1", "a2", "street"] };
  const neighbours = {
    "/p/2": { ref: "AB102", address: home.address, price: "£260,000", photos: ["street", "b1"] },
    "/p/3": { ref: "AB103", address: "Fen Lane, Ely CB7", price: home.price, photos: ["c1"] },
  };
  await using site = await agentSite({ "/p/1": { ref: "AB101", ...home }, ...neighbours });
  await using bot = await testBot({ preset: "property", database });
  await bot.crawl([site.url()]);
  const { reference } = await receive(bot, { url: site.url("/p/1/?utm_source=mail#photos") });
  assert.deepEqual(await keys(bot), ["AB101", "AB102", "AB103"]);

  const { takedown, items } = await confirmTakedown(bot.store, bot.policy, reference.toLowerCase());
  assert.deepEqual([takedown.state, items.map((item) => item.key)], ["done", ["AB101"]]);
  assert.doesNotMatch(await gathered(bot), /a1\.jpg/);
  assert.deepEqual(
    (await bot.changes()).filter(({ key }) => key === "AB101").map(({ change, reason }) => [change, reason]),
    [["withdrawn", "takedown"]],
  );

  site.show({
    "/p/1": { ref: "AB101", ...home, price: "£240,000" },
    "/same-photos": { ref: "ZZ901", ...home, address: "Ely CB7", price: "£245,000" },
    "/same-facts": { ref: "ZZ902", ...home, address: "Mill Rd, Ely", photos: ["new1"] },
    "/new-neighbour": { ref: "AB104", address: home.address, price: "£199,000", photos: ["street", "d1"] },
    ...neighbours,
  });
  await recrawl(bot, site);
  assert.ok(site.pages().includes("/same-photos") && site.pages().includes("/same-facts"));
  assert.deepEqual(await keys(bot), ["AB102", "AB103", "AB104"]);
  const copies = await bot.store.db.selectFrom("copies").innerJoin("urls", "urls.id", "url_id").select("url")
    .orderBy("url").execute();
  assert.deepEqual(copies.map(({ url }) => url), ["/new-neighbour", "/p/2", "/p/3"].map(site.url));
});

testOnBothEngines(
  "a removed address goes from every site and from the past, and its neighbours stay",
  async (database) => {
    const next = { ref: "AB114", address: "14 Mill Road, Ely CB7 4AA", price: "£251,000" };
    await using first = await agentSite({
      "/p/1": { ref: "AB112", address: "12 Mill Road, Ely CB7 4AA", price: "£251,000" },
      "/p/2": next,
    });
    const quiet = { ref: "CD300", address: "Mill Road, Ely CB7", price: "£333,000" };
    await using second = await agentSite({
      "/p/1": { ref: "CD212", address: "12, Mill Rd, Ely", price: "£252,000" },
      "/p/3": quiet,
    }, "127.0.0.2");
    await using bot = await testBot({ preset: "property", database });
    await bot.crawl([first.url(), second.url()]);
    second.routes["/p/1"] = { status: 410 };
    await recrawl(bot, first, second);
    assert.deepEqual(await keys(bot), ["AB112", "AB114", "CD300"]);
    assert.match(await gathered(bot), /252000/);

    const { items } = await takeDown(bot, { address: "12 mill road, ELY" });
    assert.deepEqual(items.map((item) => item.key).sort(), ["AB112", "CD212"]);
    assert.doesNotMatch(await gathered(bot), /12,? mill|252000/i);

    first.show({ "/let": { ref: "L9001", address: "12 MILL ROAD, Ely, Cambs", price: "£1,100 pcm" }, "/p/2": next });
    second.show({ "/p/3": { ...quiet, address: "12 Mill Road, Ely CB7" } });
    await recrawl(bot, first, second);
    assert.ok(first.pages().includes("/let"));
    assert.deepEqual(await keys(bot), ["AB114"]);
    assert.doesNotMatch(await gathered(bot), /333000/);
  },
);

Deno.test("an identical house on the same street is a neighbour, and the same advert twice is not", async () => {
  const plot = { address: "Kiln Close, Ely CB7", price: "£300,000" };
  await using site = await agentSite({
    "/p/1": { ref: "AB101", ...plot, photos: ["a1", "a2"] },
    "/p/2": { ref: "AB102", ...plot, photos: ["b1", "b2"] },
    "/again": { ref: "AB103", ...plot, photos: ["a1", "a2"] },
  });
  await using bot = await testBot({ preset: "property" });
  await bot.crawl([site.url()]);
  await takeDown(bot, { url: site.url("/p/1") });
  assert.deepEqual(await keys(bot), ["AB102"]);
  await recrawl(bot, site);
  assert.deepEqual(await keys(bot), ["AB102"]);
});

Deno.test("an advert that gave its house number stays out with a new price and new photographs", async () => {
  const address = "12 Mill Road, Ely CB7";
  await using site = await agentSite({
    "/p/1": { ref: "AB101", address, photos: ["a1"] },
    "/again": { ref: "AB102", address, photos: ["b1"] },
  });
  await using bot = await testBot({ preset: "property" });
  await bot.crawl([site.url()]);
  await takeDown(bot, { url: site.url("/p/1") });
  site.show({
    "/new": { ref: "AB103", address: "12 Mill Rd, Ely", price: "£230,000", photos: ["c1"] },
    "/next-door": { ref: "AB104", address: "14 Mill Road, Ely CB7", photos: ["a1"] },
  });
  await recrawl(bot, site);
  assert.deepEqual(await keys(bot), ["AB104"]);
});

Deno.test("a removal that comes before the crawl keeps the advert out", async () => {
  await using site = await agentSite({ "/p/1": { ref: "AB101" }, "/p/2": { ref: "AB102", price: "£1,000,000" } });
  await using bot = await testBot({ preset: "property" });
  assert.deepEqual((await takeDown(bot, { url: site.url("/p/1") })).items, []);
  await bot.crawl([site.url()]);
  assert.deepEqual(await keys(bot), ["AB102"]);
});

testOnBothEngines("a removal reaches suggestions", async (database) => {
  await using site = await agentSite({ "/p/1": { ref: "AB101", address: "12 Mill Road, Ely CB7" } });
  await using bot = await testBot({ preset: "property", database, promises: { "owner-confirms": true } });
  await bot.crawl([site.url()]);
  assert.match(await gathered(bot), /Mill Road/);
  await takeDown(bot, { address: "12 Mill Rd, Ely" });
  assert.doesNotMatch(await gathered(bot), /Mill Road/);
});

testOnBothEngines(
  "a correction holds now and after a recrawl, and the wrong value leaves the feed",
  async (database) => {
    const advert = { ref: "AB101", address: "12 Mill Road, Ely CB7 4AA" };
    await using site = await agentSite({ "/p/1": advert });
    await using bot = await testBot({ preset: "property", database });
    await bot.crawl([site.url()]);
    const request = { kind: "correct", url: site.url("/p/1"), message: "It has two bedrooms." };
    await assert.rejects(takeDown(bot, request), /Give the right values/);
    await assert.rejects(takeDown(bot, request, { correction: { sku: "x" } }), /property record has no field sku/);
    await takeDown(bot, request, { correction: readCorrection(["bedrooms=2", "address=Mill Road, Ely", "postcode="]) });

    async function assertCorrected(price) {
      const [{ data, evidence }] = await bot.records();
      assert.deepEqual([data.bedrooms, data.address, data.postcode, data.price], [
        2,
        "Mill Road, Ely",
        undefined,
        price,
      ]);
      assert.deepEqual([evidence.bedrooms.source, evidence.postcode], ["rule", undefined]);
      assert.doesNotMatch(await gathered(bot), /4AA/);
    }
    await assertCorrected("250000");
    await recrawl(bot, site);
    assert.deepEqual((await bot.changes()).map(({ change }) => change), ["updated"]);
    site.routes["/p/1"] = advertPage({ ...advert, price: "£240,000" });
    await recrawl(bot, site);
    await assertCorrected("240000");

    await takeDown(bot, request, { correction: { bedrooms: 4 } });
    await recrawl(bot, site);
    assert.equal((await bot.records())[0].data.bedrooms, 4);
  },
);

Deno.test("a key picks one of a page's several items", async () => {
  const offer = (sku) => ({ "@type": "Product", sku, name: sku, offers: { price: "4.20", priceCurrency: "GBP" } });
  const group = { "@type": "ProductGroup", name: "Bolt", hasVariant: ["M4", "M5"].map(offer) };
  const page = `<title>Bolt</title><script type="application/ld+json">${JSON.stringify(group)}</script><h1>Bolt</h1>`;
  await using site = await mockSite({ "/": links("/bolt", "/nut"), "/bolt": page, "/nut": productPage("N1") });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  const request = { url: site.url("/bolt") };
  assert.equal((await previewTakedown(bot.store, readTakedownRequest(request))).length, 2);
  await assert.rejects(takeDown(bot, request, { correction: { price: "1" } }), /2 records match.*M4, M5/);
  await takeDown(bot, request, { key: "M4" });
  site.routes["/bolt"] += "<p>Changed</p>";
  await recrawl(bot, site);
  assert.deepEqual(await keys(bot), ["M5", "N1"]);
});

testOnBothEngines("a request is due until it is answered, and a closed one cannot be reopened", async (database) => {
  await using bot = await testBot({ preset: "property", database });
  const due = async () => (await dueTakedowns(bot.store.db, Date.now() + 5 * DAY)).map((t) => [t.step, t.overdue]);
  const { reference } = await receive(bot, { url: "agent.example/p/1" });
  assert.deepEqual(await due(), [["reply", true]]);
  assert.equal((await dueTakedowns(bot.store.db, Date.now()))[0].overdue, false);
  await markReplied(bot.store, reference, "Asked for proof");
  assert.deepEqual(await due(), [["decide", false]]);
  await assert.rejects(declineTakedown(bot.store, reference, " "), /Give the reason/);
  assert.equal((await declineTakedown(bot.store, reference, "None came")).note, "Asked for proof\nNone came");
  assert.deepEqual(await due(), []);
  await assert.rejects(confirmTakedown(bot.store, bot.policy, reference), /closed: it was declined/);
  await receive(bot, { url: "agent.example/p/2" });
  assert.equal((await Array.fromAsync(allTakedowns(bot.store.db))).length, 2);
});

Deno.test("after a crash between confirming and erasing, the request is still due and can be finished", async () => {
  await using site = await agentSite({ "/p/1": { ref: "AB101" } });
  await using bot = await testBot({ preset: "property" });
  await bot.crawl([site.url()]);
  const { reference } = await receive(bot, { url: site.url("/p/1") });
  let commits = 0;
  const { db, clock, engine } = bot.store;
  const now = () => bot.store.now();
  const write = (work) => bot.store.write(work);
  const writeSynced = (work) => commits++ > 0 ? Promise.reject(new Error("power cut")) : bot.store.writeSynced(work);
  await assert.rejects(
    confirmTakedown({ db, clock, engine, now, write, writeSynced }, bot.policy, reference),
    /power cut/,
  );
  const [{ step, overdue }] = await dueTakedowns(db, Date.now() + 9 * DAY);
  assert.deepEqual([step, overdue], ["act", true]);
  await confirmTakedown(bot.store, bot.policy, reference);
  await recrawl(bot, site);
  assert.deepEqual(await keys(bot), []);
});

Deno.test("a correction's values are typed, and a bad one is named", () => {
  assert.deepEqual(
    readCorrection([
      "Price=250,000",
      "currency=gbp",
      "bedrooms = 3",
      "propertytype=Flat",
      "postcode=cb74aa",
      "tenure=",
    ]),
    { price: "250000", currency: "GBP", bedrooms: 3, propertyType: "flat", postcode: "CB7 4AA", tenure: null },
  );
  for (
    const [line, cause] of Object.entries({
      "bedroms=3": /Did you mean bedrooms/,
      "bedrooms=three": /whole number/,
      "price=4,20": /an amount/,
      "auctionDate=2026-02-30": /a date/,
      "currency=pcm": /ISO 4217/,
      "imageUrls=x": /only be removed/,
      "bedrooms": /FIELD=VALUE/,
    })
  ) assert.throws(() => readCorrection([line]), cause);
});
