// Whole crawls of an agent, an auction house and a builder whose stock changes.
import assert from "node:assert/strict";
import { sql } from "kysely";
import { DAY } from "../../../src/core/time.ts";
import { confirmTakedown } from "../../../src/registers/takedowns/action.ts";
import { receiveTakedown } from "../../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../../src/registers/takedowns/request.ts";
import { AGENT, blm, counts, dataByKey, feed } from "../../feeds/support.ts";
import { testBot } from "../../support/bot.ts";
import { links, mockSite, productPage } from "../../support/mock-site.ts";
import { testOnBothEngines } from "../../support/postgres.ts";
import { agentPage } from "./support.ts";

function advert(address, price, { kind = "house", photos = [], more = "" } = {}) {
  const gallery = photos.map((name) => `<img src="/media/${name}.jpg">`).join("");
  return agentPage(
    `<h1>3 bed ${kind} for sale</h1><p>${address}</p><p>${price}</p>${more}<div class="gallery">${gallery}</div>`,
  );
}

async function crawling(options = {}) {
  const [site, bot] = [await mockSite({}), await testBot({ preset: "property", ...options })];
  /** Crawls the site once it has just these pages. PostgreSQL keeps its own time, so the pages are made due. */
  async function show(pages) {
    site.routes = { "/": links(...Object.keys(pages)), ...pages };
    await bot.store.write(async ({ db }) => {
      await db.updateTable("urls").set({ due_at: 1 }).where("state", "=", "waiting").execute();
      await db.updateTable("sites").set({ due_at: 1 }).execute();
    });
    await bot.crawl([site.url()]);
    return Object.fromEntries((await bot.records()).map((record) => [record.key.replace(site.url(), "/"), record]));
  }
  const decide = async (path, decision = {}) => {
    const request = await receiveTakedown(bot.store, bot.policy, readTakedownRequest({ url: site.url(path) }));
    await confirmTakedown(bot.store, bot.policy, request.reference, decision);
  };
  const today = async () => new Date(await bot.store.now()).toISOString().slice(0, 10);
  const dispose = async () => void [await bot[Symbol.asyncDispose](), await site[Symbol.asyncDispose]()];
  return { bot, show, decide, today, [Symbol.asyncDispose]: dispose };
}

testOnBothEngines("a reduction is in the record, the change and the price history", async (database) => {
  await using agent = await crawling({ database });
  const { bot, show } = agent;
  await show({ "/p/1": advert("Mill Lane, Truro", "£300,000", { more: "<p>Added on 14/09/2026</p>" }) });
  await show({ "/p/1": advert("Mill Lane, Truro", "£285,000") });
  const { "/p/1": { data } } = await show({
    "/p/1": advert("Mill Lane, Truro", "£285,000", { more: "<p>Sold STC</p>" }),
  });
  assert.deepEqual([data.previousPrice, data.priceChangedOn, data.listedOn], [
    "300000",
    await agent.today(),
    "2026-09-14",
  ]);
  assert.deepEqual((await bot.changes()).map(({ previous }) => previous), [
    undefined,
    { price: "300000", previousPrice: null, priceChangedOn: null },
    { status: null },
  ]);
  const { rows } = await sql`select * from price_history order by at`.execute(bot.store.db);
  assert.deepEqual(rows.map((row) => [row.type, Number(row.price), row.previous_price && Number(row.previous_price)]), [
    ["property", 300000, null],
    ["property", 285000, 300000],
  ]);
});

Deno.test("'today' and 'yesterday' are counted from the day when the advert first said so", async () => {
  await using agent = await crawling();
  const badges = ["Added today", "Reduced yesterday", "Listed: 3 days ago", "12 homes added today"];
  const pages = (more) =>
    Object.fromEntries(badges.map((badge, at) => [
      `/p/${at}`,
      advert(`${at + 1} Mill Lane, Truro`, `£30${at},000`, { more: `<p>${badge}</p>${more}` }),
    ]));
  agent.bot.skip(2 * DAY);
  const today = Date.parse(await agent.today());
  const ago = (days) => new Date(today - days * DAY).toISOString().slice(0, 10);
  for (const more of ["", "<p>Freehold</p>"]) {
    const records = await agent.show(pages(more));
    assert.deepEqual(
      badges.map((_, at) => records[`/p/${at}`].data).map(({ listedOn, priceChangedOn }) => [listedOn, priceChangedOn]),
      [[ago(0), undefined], [undefined, ago(1)], [ago(3), undefined], [undefined, undefined]],
    );
    agent.bot.skip(2 * DAY);
  }
});

Deno.test("an update of any type has the earlier values", async () => {
  await using shop = await crawling({ preset: "parts" });
  await shop.show({ "/p/1": productPage("A", "9.50") });
  await shop.show({ "/p/1": productPage("A", "8.00") });
  assert.deepEqual((await shop.bot.changes()).at(-1).previous, { price: "9.50" });
});

Deno.test("a correction is no reduction, and leaves nothing that rested on the wrong value", async () => {
  await using agent = await crawling();
  const page = advert("Mill Lane, Truro", "£300,000", { more: `<div data-lat="50.206" data-lng="-5.051"></div>` });
  await agent.show({ "/p/1": page });
  await agent.decide("/p/1", { correction: { price: "280000", address: "Fore Street, Redruth" } });
  const { "/p/1": { data } } = await agent.show({ "/p/1": `${page}<p></p>` });
  assert.deepEqual([data.price, data.town, data.point, data.previousPrice], [
    "280000",
    "Redruth",
    undefined,
    undefined,
  ]);
  assert.doesNotMatch(JSON.stringify(await agent.bot.changes()), /300000|Truro|50\.21/);
  await agent.decide("/p/1", { correction: { address: "Fore Street, Camborne" } });
  assert.equal((await agent.bot.records())[0].data.town, "Camborne");
});

Deno.test("a home that is listed again carries on its history, and its neighbour does not", async () => {
  await using agent = await crawling();
  const [photos, flat] = [["a", "b"], { kind: "flat", photos: ["c", "d"] }];
  const before = await agent.show({
    "/p/1": advert("12 Mill Lane, Truro", "£300,000", { more: "<p>Added on 14/09/2026</p>" }),
    "/p/2": advert("Fore Street, Truro", "£200,000", { photos }),
    "/p/3": advert("Bay Road, Truro", "£150,000", flat),
    "/p/4": advert("Kea Close, Truro", "£400,000", { photos: ["e", "f"] }),
  });
  agent.bot.skip(2 * DAY);
  const stock = { "/p/5": advert("12 Mill Lane, Truro", "£280,000", { more: "<p>Added on 01/12/2026</p>" }) };
  await agent.show(stock);
  const after = await agent.show({
    ...stock,
    "/p/6": advert("Fore Street, Truro", "£190,000", { photos }),
    "/p/7": advert("Bay Road, Truro", "£145,000", flat),
    "/p/8": advert("Kea Close, Truro", "£390,000", { photos: ["g", "h"] }),
  });
  for (
    const [old, fresh] of [["/p/1", "/p/5"], ["/p/2", "/p/6"], ["/p/3", "/p/7"]].map(([a, b]) => [before[a], after[b]])
  ) {
    assert.deepEqual(
      [fresh.firstSeen, fresh.data.previousPrice, fresh.data.listedOn, fresh.data.newOn],
      [old.firstSeen, old.data.price, old.data.listedOn, old.data.newOn],
    );
  }
  assert.deepEqual([after["/p/8"].data.previousPrice, after["/p/8"].data.newOn], [undefined, await agent.today()]);
});

Deno.test("an agent who joins with old stock has nothing new today", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, blm(["a"]));
  bot.skip(2 * DAY);
  await feed(bot, blm([{ AGENT_REF: "a", PRICE: "240000" }, "b"]));
  const { a, b } = await dataByKey(bot);
  const today = new Date(await bot.store.now()).toISOString().slice(0, 10);
  assert.deepEqual([a.newOn, a.previousPrice, b.newOn, b.listedOn], [undefined, "250000", today, undefined]);
  assert.deepEqual(counts(await feed(bot, blm([{ AGENT_REF: "a", PRICE: "240000" }, "b"]))), [0, 0, 0, 2, 0]);
  await feed(bot, blm([{ AGENT_REF: "c", BRANCH_ID: "78" }]));
  assert.equal((await dataByKey(bot)).c.newOn, undefined);
});

Deno.test("a lot's address that is used again is a new home, which the old one's takedown lets in", async () => {
  await using auction = await crawling();
  const { bot, show } = auction;
  const lot = (address, price = "Guide price £90,000") => ({ "/lot/1": advert(address, price) });
  const [first] = Object.values(await show(lot("12 Mill Lane, Truro")));
  bot.skip(30 * DAY);
  const [second, ...others] = Object.values(await show(lot("4 Fore Street, Redruth")));
  assert.deepEqual([second.data.town, others], ["Redruth", []]);
  assert.ok(second.firstSeen > first.firstSeen && second.key !== first.key);
  assert.deepEqual((await bot.changes()).filter(({ key }) => key === first.key).at(-1).change, "withdrawn");
  const [reduced] = Object.values(await show(lot("4 Fore Street, Redruth", "Guide price £80,000")));
  assert.deepEqual([reduced.key, reduced.data.previousPrice], [second.key, "90000"]);

  await auction.decide("/lot/1");
  for (const address of ["4 Fore Street, Redruth", "Fore Street, Redruth", "Redruth, TR15"]) {
    assert.deepEqual(await show(lot(address, "Guide price £70,000")), {}, address);
  }
  assert.deepEqual(Object.values(await show(lot("9 Bay Road, Falmouth"))).map(({ data }) => data.town), ["Falmouth"]);
});

Deno.test("a feed's lot number that is used again is a new home too", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, `Lot,Address,Guide price\n1,"12 Mill Lane, Truro",90000\n`);
  await feed(bot, `Lot,Address,Guide price\n1,"4 Fore Street, Redruth",80000\n`);
  assert.deepEqual((await bot.changes()).map(({ change }) => change), ["added", "withdrawn", "added"]);
  assert.equal((await dataByKey(bot))[1].previousPrice, undefined);
});

Deno.test("an address that is put right is the same home", async () => {
  await using agent = await crawling();
  await agent.show({ "/p/1": advert("Mil Lane, Truro", "£300,000") });
  await agent.show({ "/p/1": advert("Mill Lane, Truro", "£300,000") });
  assert.deepEqual((await agent.bot.changes()).map(({ change }) => change), ["added", "updated"]);
});

Deno.test("each plot is one record, on the development's page, the house type's or both", async () => {
  await using builder = await crawling();
  const home = "/new-homes/ely/kings-meadow";
  const card = (type, plot, beds, price) =>
    `<div class="plot"><a href="${home}/${type}"><h3>The ${type}</h3></a><p>Plot ${plot}</p>
    <p>${beds} bedroom detached house</p><p>${price}</p></div>`;
  const houseType = (name, beds, plots) =>
    agentPage(`<h1>The ${name}</h1><p>${beds} bedroom detached house</p><p>Kings Meadow, Ely, CB6 1DA</p>${plots}`);
  const rows = (...plots) =>
    `<table>${plots.map(([plot, price]) => `<tr><td>Plot ${plot}</td><td>${price}</td></tr>`).join("")}</table>`;
  const pages = (price) => ({
    [home]: agentPage(`<h1>Kings Meadow</h1><p>Lynn Road, Ely, Cambridgeshire, CB6 1DA</p><p>Homes from £289,995</p>
      ${card("Alder", 12, 2, price)}${card("Alder", 13, 2, "Reserved")}${card("Birch", 30, 4, "£469,995")}
      ${card("Cedar", 40, 5, "£599,995")}`),
    [`${home}/Alder`]: houseType("Alder", 2, rows([12, price], [13, "Reserved"], [14, "£292,995"])),
    [`${home}/Birch`]: houseType("Birch", 4, rows([30, "£469,995"])),
  });
  const inBrief = (records) =>
    Object.values(records).map(({ data }) =>
      [data.address.split(",")[0], data.bedrooms, data.price ?? data.status, data.newBuild].join()
    )
      .sort();
  const plots = (price) =>
    [`12,2,${price}`, "13,2,reserved", "14,2,292995", "30,4,469995", "40,5,599995"].map((plot) => `Plot ${plot},true`);
  const before = await builder.show(pages("£289,995"));
  assert.deepEqual(inBrief(before), plots(289995));
  assert.doesNotMatch((await builder.bot.run("quality")).stdout, /shared-key/);
  const after = await builder.show(pages("£279,995"));
  assert.deepEqual([inBrief(after), Object.keys(after).sort()], [plots(279995), Object.keys(before).sort()]);
});

Deno.test("an agent's advert is not replaced by the plots that it suggests", async () => {
  await using agent = await crawling();
  const others = [3, 4].map((plot) =>
    `<div class="tile"><a href="/p/90${plot}"><h3>Plot ${plot}, Kea</h3></a><p>3 bed house</p><p>£35${plot},000</p></div>`
  );
  const records = await agent.show({ "/p/1": advert("Mill Lane, Truro", "£300,000", { more: others.join("") }) });
  assert.deepEqual(Object.values(records).map(({ data }) => [data.price, data.newBuild]), [["300000", undefined]]);
});

testOnBothEngines(
  "a correction reaches a forerunner's and a merged twin's versions, and no neighbour's",
  async (database) => {
    await using agent = await crawling({ database });
    const home = advert("12 Mill Lane, Truro", "£300,000", { photos: ["a", "b"] });
    await agent.show({ "/p/1": home, "/p/2": advert("14 Mill Lane, Truro", "£200,000") });
    for (let visits = 0; visits < 2; visits++) await agent.show({ "/p/1": { status: 410 }, "/p/2": { status: 410 } });
    const twins = await agent.show({ "/p/3": home, "/p/4": home.replace("£300,000", "£310,000") });
    assert.equal(Object.keys(twins).length, 2);
    const twin = home.replace("<title>", `<link rel="canonical" href="/p/3"><title>`);
    assert.equal(Object.keys(await agent.show({ "/p/3": home, "/p/4": twin })).length, 1);
    await agent.decide("/p/3", { correction: { price: "280000" } });
    const prices = (await agent.bot.changes()).flatMap(({ record }) => record?.data.price ?? []);
    assert.deepEqual(prices, ["200000", "280000"]);
  },
);

for (
  const [act, decision, left] of [["correction", { correction: { price: "280000" } }, ["280000"]], ["removal", {}, []]]
) {
  testOnBothEngines(`a ${act} reaches a merged twin that had its own code`, async (database) => {
    await using agent = await crawling({ database });
    const more = `<input type="hidden" name="property_id" value="7">`;
    const home = advert("Mill Lane, Truro", "£300,000", { photos: ["a"], more });
    const keysWith = async (price, photo) => {
      const coded = advert("Mill Lane, Truro", price, { photos: [photo], more: `${more}<p>Ref: AB123</p>` });
      return Object.keys(await agent.show({ "/p/1": home, "/p/2": coded })).sort();
    };
    await agent.show({ "/p/1": home });
    assert.deepEqual(await keysWith("£310,000", "b"), ["/p/1", "AB123"]);
    assert.deepEqual(await keysWith("£300,000", "a"), ["/p/1"]);
    await agent.decide("/p/1", decision);
    assert.deepEqual((await agent.bot.changes()).flatMap(({ record }) => record?.data.price ?? []), left);
  });
}

Deno.test("health does not name a removed advert's page once it has been read again", async () => {
  await using agent = await crawling();
  const pages = {
    "/p/12-mill-lane": advert("12 Mill Lane, Truro", "£300,000"),
    "/p/bay": advert("Bay Road, Truro", "£150,000"),
  };
  await agent.show(pages);
  await agent.decide("/p/12-mill-lane");
  await agent.show(pages);
  const { stdout } = await agent.bot.run("health", "127.0.0.1");
  assert.deepEqual([stdout.includes("/p/bay"), stdout.includes("12-mill-lane")], [true, false]);
});

testOnBothEngines("no list's card is kept for an advert that was taken down", async (database) => {
  await using agent = await crawling({ database });
  const homes = [1, 2, 3, 4].map((n) => [`/property/${n}`, `${n} Mill Lane, Truro`, `£${n}50,000`]);
  const cards = homes.map(([path, address, price]) =>
    `<li class="card"><a href="${path}"><img src="${path}.jpg"><h2>${address}</h2></a><p class="price">${price}</p></li>`
  );
  const pages = (more) => ({
    "/": agentPage(`<h1>Properties for sale</h1><ul>${cards.join("")}</ul>${more}`),
    ...Object.fromEntries(homes.map(([path, address, price]) => [path, advert(address, price)])),
  });
  const kept = async () => JSON.stringify(await agent.bot.store.db.selectFrom("shown_cards").select("cards").execute());
  await agent.show(pages(""));
  assert.match(await kept(), /150000/);
  await agent.decide("/property/1");
  assert.doesNotMatch(await kept(), /property\/1|150000/);
  await agent.show(pages("<p>Open on Sundays</p>"));
  assert.match(await kept(), /250000/);
  assert.doesNotMatch(await kept(), /property\/1|150000/);
});
