import { deepEqual, doesNotMatch, equal, match, ok, rejects, throws } from "node:assert/strict";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { confirmTakedown } from "../../src/registers/takedowns/action.ts";
import { previewTakedown, previewVersion } from "../../src/registers/takedowns/preview.ts";
import { readCorrection } from "../../src/registers/takedowns/corrections.ts";
import { digestOf } from "../../src/registers/takedowns/fingerprints-v1.ts";
import { correctionFingerprints, homeFingerprints } from "../../src/registers/takedowns/fingerprints-v2.ts";
import { streetLikeNameFingerprints } from "../../src/registers/takedowns/fingerprints-v3.ts";
import { receiveTakedown } from "../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../src/registers/takedowns/request.ts";
import { amendTakedown, undoTakedown } from "../../src/registers/takedowns/undo.ts";
import { advertPage, agentSite } from "../support/adverts.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { served, wordsOf } from "../web/console/support.ts";

const receive = (bot, typed) => receiveTakedown(bot.store, bot.policy, readTakedownRequest(typed));
const takeDown = async (bot, typed, decision = {}) =>
  await confirmTakedown(bot.store, bot.policy, (await receive(bot, typed)).reference, decision);
const correct = (bot, typed, ...lines) =>
  takeDown(bot, { ...typed, kind: "correct", message: lines.join() }, { correction: readCorrection(lines) });
const keys = async (bot) => (await bot.records()).map(({ key }) => key).sort();
const prices = async (bot) => Object.fromEntries((await bot.records()).map(({ key, data }) => [key, data.price]));

async function recrawl(bot) {
  await bot.store.write(async ({ db }) => {
    await db.updateTable("urls").set({ due_at: 1 }).where("state", "=", "waiting").execute();
    await db.updateTable("sites").set({ due_at: 1 }).execute();
  });
  await bot.crawl();
}

async function crawled(sites, settings = {}) {
  const bot = await testBot({ preset: "property", seeds: sites.map((site) => site.url()), ...settings });
  await bot.crawl();
  return bot;
}

const HOME = { ref: "AB101", address: "12 Mill Road, Ely CB7 4AA", price: "£350,000" };

Deno.test("a request finds its advert by a browser's address, a number and postcode, or a house's name", async () => {
  const adverts = {
    "/p?id=1": { ref: "AB101", address: "Fen Lane, Ely CB7", price: "£101,000" },
    "/p?id=2": { ref: "AB102", address: "12 Mill Road, Ely CB7 4AA" },
    "/p?id=3": { ref: "AB103", address: "Dunroamin, Little Downham, Ely CB6 2ST", price: "£103,000" },
    "/p?id=4": { ref: "AB104", address: "Ty Gwyn, Llanddona, LL58", price: "£104,000" },
    "/p?id=5": { ref: "AB105", address: "Ty Gwyn, Llanddona, LL58 8UW", price: "£105,000" },
    "/p?id=6": { ref: "AB106", address: "Little Downham, Ely CB6", price: "£106,000" },
    "/p?id=7": { ref: "AB107", address: "Flat 12, 3 Mill Road, Ely CB7 4AA", price: "£107,000" },
  };
  await using site = await agentSite(adverts);
  await using bot = await crawled([site]);
  const requests = {
    AB101: { url: site.url("/p?from=search&id=1&page=2") },
    AB102: { address: "12, CB7 4AA" },
    AB103: { address: "dunroamin, Little Downham, Ely cb6 2st" },
    AB104: { address: "Ty Gwyn, Llanddona, LL58 8TS" },
  };
  for (const [key, request] of Object.entries(requests)) {
    deepEqual((await takeDown(bot, request)).items.map((item) => item.key), [key]);
  }
  site.show({
    ...adverts,
    "/new": { ref: "ZZ901", address: "Dunroamin, Main Street, Little Downham, CB6", price: "£9,000" },
  });
  await recrawl(bot);
  ok(site.pages().includes("/new"));
  deepEqual(await keys(bot), ["AB105", "AB106", "AB107"]);
});

Deno.test("a request finds its advert with no commas, or with the punctuation of a sentence", async () => {
  const names = ["Dunroamin, Little Downham", "Ty Gwyn, Llanddona", "Ty Coch, Llanddona", "The Old Forge, Llanddona"];
  await using site = await agentSite(Object.fromEntries(
    names.map((name, at) => [`/p/${at}`, { ref: `AB10${at}`, address: `${name}, LL58 8TS`, price: `£10${at},000` }]),
  ));
  await using bot = await crawled([site]);
  const found = async (typed) => (await previewTakedown(bot.store, readTakedownRequest(typed))).map(({ key }) => key);
  for (const [at, name] of names.entries()) {
    deepEqual(await found({ address: `${name.replace(",", "")} ll58 8ts` }), [`AB10${at}`], name);
  }
  const page = site.url("/p/1");
  for (const url of [`<${page}>`, `"${page}"`, `${page}.`, `(${page}).`]) {
    deepEqual(await found({ url }), ["AB101"], url);
  }
});

Deno.test("an address that a person must read is taken, and confirming it erases no street or village", async () => {
  const addresses = [
    "The Willows, Main Street, Witchford CB6",
    "Long Acre, Stuntney, CB7",
    "Main Street, Witchford CB6",
    "Little Downham, Ely CB6",
    "Little Downham, Ely CB6",
    "Windy Hill, Main Street, Coveney CB6",
    "Littleport, Ely CB6",
    "Littleport, Ely CB6",
    "Dunroamin, Pymoor, CB6 2ST",
  ];
  const adverts = Object.fromEntries(
    addresses.map((address, at) => [`/p/${at},ely.cambs`, { ref: `AB10${at}`, address, price: `£10${at},000` }]),
  );
  await using site = await agentSite(adverts);
  await using bot = await crawled([site]);
  const erased = async (typed) => (await takeDown(bot, typed)).items.map(({ key }) => key);
  await rejects(erased({ address: "Main Street, Witchford CB6 2HQ" }), /more than one home/);
  await rejects(erased({ address: "Little Downham, Ely CB6 2ST" }), /2 records match/);
  deepEqual(await erased({ address: "The Willows Main Street, Witchford, CB6 2HQ" }), ["AB100"]);
  deepEqual(await erased({ address: "Long Acre, Stuntney, CB7 5TL" }), ["AB101"]);
  deepEqual(await erased({ url: `The advert <${site.url("/p/5,ely.cambs")}>,` }), ["AB105"]);
  await rejects(erased({ address: "Littleport, Ely CB6 1AA" }), /2 records match/);
  deepEqual(await erased({ address: "Dunroamin, CB6 2ST" }), ["AB108"]);
  deepEqual(await erased({ address: "Little Thetford, Ely CB6 3HA" }), []);
  site.show({ ...adverts, "/new": { ref: "AB200", address: "Little Thetford, Ely CB6" } });
  await recrawl(bot);
  deepEqual(await keys(bot), ["AB102", "AB103", "AB104", "AB106", "AB107", "AB200"]);
});

testOnBothEngines(
  "a correction ends, for good, when the site changes the value that it corrected",
  async (database) => {
    await using site = await agentSite({ "/p/1": HOME });
    await using bot = await crawled([site], { database });
    await correct(bot, { url: site.url("/p/1") }, "price=345000", "bedrooms=2", "address=Mill Road, Ely");
    async function after(changes) {
      site.routes["/p/1"] = advertPage({ ...HOME, ...changes });
      await recrawl(bot);
      const [{ data }] = await bot.records();
      return [data.price, data.bedrooms, data.address];
    }
    deepEqual(await after({ price: "£330,000" }), ["330000", 2, "Mill Road, Ely"]);
    deepEqual(await after({ address: "12 Mill Rd, Ely, Cambs CB7 4AA" }), ["350000", 2, "Mill Road, Ely"]);
  },
);

Deno.test("staff can correct what was sent as a removal, and a second request names the first", async () => {
  await using site = await agentSite({ "/p/1": HOME });
  await using bot = await crawled([site]);
  await using web = served(bot);
  const url = site.url("/p/1");
  const { reference } = await receive(bot, { url, message: "It has 4 bedrooms, please fix" });
  match(wordsOf(await web.read(`/takedowns/${reference}`)), /Correct it instead .*The right values/);
  for (const correction of ["", "bedrooms=4"]) {
    await web.send(`/takedowns/${reference}/confirm`, { form: "correct-instead", correction });
  }
  deepEqual((await bot.records()).map(({ data }) => data.bedrooms), [4]);

  const first = (await takeDown(bot, { url })).takedown.reference;
  for (const again of [{ url, message: "Again" }, { address: "12 Mill Rd, Ely" }]) {
    const { reference } = await receive(bot, again);
    match(wordsOf(await web.read(`/takedowns/${reference}`)), new RegExp(`${first} has removed it already`));
    match((await bot.run("takedown", "confirm", reference)).stdout, new RegExp(`removed already, by ${first}`));
    const told = wordsOf(await web.outside.get(`/bot/remove?reference=${reference}`));
    deepEqual([/has been erased/.test(told), told.includes(first)], [true, false]);
  }
  equal((await takeDown(bot, { address: "12 Mill Road, Leeds" })).takedown.earlier, null);
});

Deno.test("what is plainly no address, or no one web address, is refused in its own box", () => {
  for (const address of ["n/a", "none", "my house", "Ely", "12", "CB7 4AA", "Mill Road", "???"]) {
    throws(() => readTakedownRequest({ address }), { field: "address" }, address);
  }
  for (
    const url of [
      "n/a",
      "N.A.",
      "none",
      "www.agent",
      "https://a.example/1 https://a.example/2",
      "a.example/1,www.a.example/2",
    ]
  ) {
    throws(() => readTakedownRequest({ url, address: HOME.address }), { field: "url" }, url);
  }
  for (const line of ["tenure=Leashold", "bedrooms=33333", "status=sould", "advertiser=Fenside bedrooms=2"]) {
    throws(() => readCorrection([line]), { field: "correction" }, line);
  }
});

Deno.test("the sender is told what was really done, and a request that missed can be amended", async () => {
  await using site = await agentSite({ "/p/1": HOME });
  await using bot = await crawled([site]);
  await using web = served(bot);
  const request = { kind: "correct", address: "21 Mill Road, Ely", message: "It is not for sale" };
  const { takedown: { reference } } = await takeDown(bot, request, { remove: true });
  const told = async () => wordsOf(await web.outside.get(`/bot/remove?reference=${reference}`));
  match(await told(), /found no record to remove/);
  doesNotMatch(await told(), /erased/);

  const amended = await amendTakedown(bot.store, reference, { address: "12 Mill Road, Ely" });
  deepEqual([amended.state, amended.note], ["received", "Amended: the address was 21 Mill Road, Ely"]);
  const { takedown } = await confirmTakedown(bot.store, bot.policy, reference, { remove: true });
  deepEqual([takedown.kind, takedown.action, await keys(bot)], ["correct", "remove", []]);
  match(await told(), /removed the record instead of correcting it.* erased/);
  await rejects(amendTakedown(bot.store, reference, { address: "1 Fen Lane, Ely" }), /Undo that first/);
});

testOnBothEngines("after an undo, the next crawl brings the advert back as its site shows it", async (database) => {
  await using site = await agentSite({ "/p/1": HOME, "/p/2": { ref: "AB102" } });
  for (const [path, page] of Object.entries(site.routes)) {
    site.routes[path] = ({ headers }) =>
      headers["if-none-match"] ? { status: 304 } : { body: page, headers: { etag: '"1"' } };
  }
  await using bot = await crawled([site], { database });
  const removal = await takeDown(bot, { address: HOME.address });
  const correction = await correct(bot, { url: site.url("/p/2") }, "price=1000");
  await recrawl(bot);
  deepEqual(await prices(bot), { AB102: "1000" });

  for (const { takedown: { reference } } of [removal, correction]) {
    const undone = await undoTakedown(bot.store, reference, { reason: "The wrong house" });
    deepEqual([undone.takedown.state, undone.pages], ["received", 1]);
    await rejects(undoTakedown(bot.store, reference, { reason: "Again" }), /nothing to undo/);
  }
  await bot.crawl();
  deepEqual(await prices(bot), { AB101: "350000", AB102: "250000" });
});

Deno.test("a corrected postcode replaces the one in the address, unless it only adds to it", async () => {
  await using site = await agentSite({ "/p/1": HOME, "/p/2": { ref: "AB102", address: "Fen Lane, Ely CB7" } });
  await using bot = await crawled([site]);
  for (const path of ["/p/1", "/p/2"]) await correct(bot, { url: site.url(path) }, "postcode=cb7 5zz");
  await recrawl(bot);
  deepEqual((await bot.records()).map(({ data }) => [data.address, data.postcode]).sort(), [
    ["12 Mill Road, Ely CB7 5ZZ", "CB7 5ZZ"],
    ["Fen Lane, Ely CB7", "CB7 5ZZ"],
  ]);
});

Deno.test("a correction stays with its advert, and reaches no letting, neighbour or other agent", async () => {
  const street = { ref: "AB102", address: "Fen Lane, Ely CB7", price: "£200,000" };
  await using agent = await agentSite({ "/p/1": HOME, "/p/2": street });
  await using rival = await agentSite({}, "127.0.0.2");
  await using bot = await crawled([agent, rival]);
  await correct(bot, { address: HOME.address }, "price=345000");
  await correct(bot, { url: agent.url("/p/2") }, "price=195000");
  rival.show({ "/let": { ...HOME, ref: "RV1", price: "£1,200 pcm" }, "/sale": { ...HOME, ref: "RV2" } });
  agent.show({
    "/p/1": { ...HOME, price: "£1,100 pcm" },
    "/relisted": { ...HOME, ref: "AB201" },
    "/p/2": street,
    "/numbered": { ...street, ref: "AB202", address: "7 Fen Lane, Ely CB7" },
  });
  await recrawl(bot);
  deepEqual(await prices(bot), {
    AB101: "1100",
    AB201: "345000",
    AB102: "195000",
    AB202: "200000",
    RV1: "1200",
    RV2: "350000",
  });
});

testOnBothEngines(
  "a removal beats an earlier correction, by the advertised address or the corrected one",
  async (database) => {
    const quiet = { ref: "AB102", address: "Fen Lane, Ely CB7", price: "£200,000" };
    const wrong = { ref: "AB103", address: "1 Kiln Close, Ely CB7", price: "£300,000" };
    await using site = await agentSite({ "/p/1": HOME, "/p/2": quiet, "/p/3": wrong });
    await using bot = await crawled([site], { database });
    await correct(bot, { url: site.url("/p/1") }, "address=Mill Road, Ely");
    await correct(bot, { url: site.url("/p/2") }, "price=195000", "bedrooms=2");
    await correct(bot, { url: site.url("/p/3") }, "address=2 Kiln Close, Ely CB7 4BB");
    deepEqual((await bot.records()).map(({ data }) => data.postcode).sort(), ["CB7", "CB7 4BB", undefined]);

    for (const request of [{ address: HOME.address }, { url: site.url("/p/2") }, { address: "2 Kiln Close, Ely" }]) {
      equal((await takeDown(bot, request)).items.length, 1);
    }
    site.show(
      Object.fromEntries([HOME, quiet, wrong].map((advert, at) => [`/new/${at}`, { ...advert, ref: `ZZ90${at}` }])),
    );
    await recrawl(bot);
    ok(site.pages().includes("/new/2"));
    deepEqual(await keys(bot), []);
  },
);

Deno.test("the preview is today's, a stale one confirms nothing, and the list has every request", async () => {
  await using site = await agentSite({ "/p/1": HOME });
  await using bot = await crawled([site]);
  await using web = served(bot);
  const request = await receive(bot, { address: HOME.address });
  const seen = previewVersion(request, await previewTakedown(bot.store, request));
  match(wordsOf(await web.read(`/takedowns/${request.reference}`)), /price=350000 .*bedrooms=3/);
  site.routes["/p/1"] = `${advertPage({ ...HOME, price: "£340,000" })}<a href="/let">To let</a>`;
  site.routes["/let"] = advertPage({ ...HOME, ref: "AB102", price: "£900 pcm" });
  await recrawl(bot);
  match(wordsOf(await web.read(`/takedowns/${request.reference}`)), /price=340000 .*price=900 /);
  await rejects(confirmTakedown(bot.store, bot.policy, request.reference, { seen }), /has changed since/);
  equal((await keys(bot)).length, 2);

  await addOptOut(bot.store, site.address, { by: "form" });
  doesNotMatch((await web.read(`/takedowns/${request.reference}`)).text, /340000/);

  for (let page = 0; page < 55; page++) await receive(bot, { url: `agent.example/${page}` });
  const first = await web.read("/takedowns");
  const second = await web.read(/href="(\/takedowns\?open=\d+)"/.exec(first.text)[1]);
  deepEqual([first, second].map(({ text }) => text.match(/href="\/takedowns\/\w/g).length), [50, 6]);
});

Deno.test("the later fingerprints keep their stored form", () => {
  const data = { address: "12 Mill Road, Ely CB7", transaction: "sale", imageUrls: ["https://agent.example/1.jpg"] };
  const item = { type: "property", site: "agent.example", key: "AB101", urls: ["https://agent.example/p/1"], data };
  const stored = [
    homeFingerprints("Dunroamin, Little Downham, Ely CB6 2ST", "", "stored"),
    homeFingerprints("12, CB7 4AA", "", "stored"),
    correctionFingerprints(item, "stored"),
  ];
  deepEqual(streetLikeNameFingerprints("Windy Hill, Main Street, CB6 2HQ", "", "stored"), [
    "door windyhill main st at CB6 2HQ",
    "door windyhill main st in CB6 | ?",
    "door windyhill main st in CB6 | *",
    "door windyhill main st",
  ]);
  deepEqual(stored.map((fingerprints) => digestOf(fingerprints.join("\n"))), [
    "_vv63P3aTMLb0EAB99OFlf",
    "jyTGz3Jkkf3rfOUsXIm8E-",
    "lLWpY2QZ697YohCo0CxyFg",
  ]);
});
