import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { audit } from "../../src/audit/audit.ts";
import { DAY, MINUTE } from "../../src/core/time.ts";
import { openStore } from "../../src/mod.ts";
import { importStream } from "../../src/operations/feeds/import.ts";
import { recordLifetime } from "../../src/policy/policy.ts";
import { stoppedFeed } from "../../src/records/feeds/report.ts";
import { finishErasures } from "../../src/records/holds/holds.ts";
import { addOptOut, removeOptOut } from "../../src/registers/opt-outs.ts";
import { confirmTakedown } from "../../src/registers/takedowns/action.ts";
import { receiveTakedown } from "../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../src/registers/takedowns/request.ts";
import { checkQuality } from "../../src/site/quality/check.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { AGENT, blm, counts, dataByKey, everythingIn, feed, sendMessage } from "./support.ts";

const keysOf = async (bot, query) => Object.keys(await dataByKey(bot, query));
const inBranch = (BRANCH_ID, ...refs) => refs.map((AGENT_REF) => ({ AGENT_REF, BRANCH_ID }));

async function takeDown(bot, target, decision) {
  const request = readTakedownRequest({ kind: "remove", role: "occupier", contact: "a@b.example", ...target });
  const { reference } = await receiveTakedown(bot.store, bot.policy, request);
  return await confirmTakedown(bot.store, bot.policy, reference, decision);
}

testOnBothEngines("a whole feed withdraws what it leaves out, for the branches that it names", async (database) => {
  await using bot = await testBot({ ...AGENT, database });
  await feed(bot, blm([...inBranch("1", "a", "b", "c", "d", "e"), ...inBranch("2", "f")]));
  await feed(bot, blm(inBranch("1", "a", "b")), { site: "rival.example" });
  const next = blm([
    { AGENT_REF: "a", BRANCH_ID: "1", PRICE: "240000" },
    { AGENT_REF: "c", BRANCH_ID: "1", PRICE: "soon" },
    { AGENT_REF: "d", BRANCH_ID: "1", PUBLISHED_FLAG: "0" },
    ...inBranch("1", "e", "g"),
  ]);
  const { cursor } = (await bot.changes()).at(-1);
  const before = await everythingIn(bot);
  assert.deepEqual(counts(await feed(bot, next, { dryRun: true })), [1, 1, 2, 1, 1]);
  assert.equal(await everythingIn(bot), before);
  assert.deepEqual(counts(await feed(bot, next)), [1, 1, 2, 1, 1]);
  assert.deepEqual(await keysOf(bot, { site: "site.example" }), ["a", "c", "e", "f", "g"]);
  assert.deepEqual(await keysOf(bot, { site: "rival.example" }), ["a", "b"]);
  const news = (await bot.changes({ after: cursor })).map(({ change, key, reason = "" }) =>
    `${change} ${key} ${reason}`
  );
  assert.deepEqual(news, ["updated a ", "added g ", "withdrawn b removed", "withdrawn d removed"]);
});

Deno.test("a feed that would withdraw most of a site needs force", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, blm(["a", "b", "c", "d", "e"]));
  await assert.rejects(feed(bot, blm(["a", "z"])), /withdraw 4 of the 5 records.*--force/);
  assert.equal((await bot.changes()).length, 5);
  assert.deepEqual(counts(await feed(bot, blm(["a", "z"]), { force: true })), [1, 0, 4, 1, 0]);
});

Deno.test("a damaged row withdraws nothing, though its branch cannot be read", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, blm(["a", "b", "c"]));
  const damaged = blm(["a", { AGENT_REF: "b", DESCRIPTION: "~\r\n5 minutes" }, { AGENT_REF: "c", DESCRIPTION: "a^b" }]);
  assert.deepEqual(counts(await feed(bot, damaged)), [0, 0, 0, 1, 3]);
});

Deno.test("an unpublished advert is withdrawn, though a damaged row may hold its reference", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, blm(["3", "b"]));
  await feed(bot, blm([{ AGENT_REF: "3", PUBLISHED_FLAG: "0" }, { AGENT_REF: "b", DESCRIPTION: "a^b" }]));
  assert.deepEqual(await keysOf(bot), ["b"]);
});

Deno.test("two branches may use one reference, and an advert may move between them", async () => {
  await using bot = await testBot(AGENT);
  const both = blm([...inBranch("1", "a", "b"), ...inBranch("2", "a")]);
  await feed(bot, both);
  assert.deepEqual(await keysOf(bot), ["a", "b", "2/a"]);
  assert.deepEqual(counts(await feed(bot, both)), [0, 0, 0, 3, 0]);
  assert.deepEqual(counts(await feed(bot, blm([...inBranch("1", "a"), ...inBranch("2", "a", "b")]))), [0, 0, 0, 3, 0]);
  assert.deepEqual(counts(await feed(bot, blm(inBranch("2", "a")))), [0, 0, 1, 1, 0]);
});

Deno.test("a row with no branch and one with a branch may share a reference", async () => {
  await using bot = await testBot(AGENT);
  const both = blm([...inBranch("1", "a"), { AGENT_REF: "a", BRANCH_ID: "", PRICE: "90000" }]);
  assert.deepEqual(counts(await feed(bot, both)), [2, 0, 0, 0, 0]);
  assert.deepEqual(counts(await feed(bot, both)), [0, 0, 0, 2, 0]);
});

testOnBothEngines("a takedown stays out, even by an address that the advert hides", async (database) => {
  await using bot = await testBot({ ...AGENT, database });
  const rows = ["a", "b", "c", "d"].map((AGENT_REF, index) => (
    { AGENT_REF, ADDRESS_1: `${index + 1}`, PRICE: `${200_000 + index}` }
  ));
  await feed(bot, blm(rows));
  const [a, , c] = await bot.records();
  // With no links, all have the home page, and the key tells them apart.
  assert.deepEqual((await takeDown(bot, { url: a.url }, { key: "a" })).items.map(({ key }) => key), ["a"]);
  await takeDown(bot, { address: "2 Mill Road, Ely CB7 4ZZ" });
  await takeDown(bot, { url: c.url }, { key: "c", correction: { bedrooms: "5" } });
  const { rejected } = await feed(bot, blm(rows));
  assert.deepEqual(rejected.map(({ row }) => row), [1, 2]);
  assert.deepEqual((await bot.records()).map(({ key, data }) => [key, data.bedrooms]), [["c", 5], ["d", 3]]);
  assert.doesNotMatch(JSON.stringify(await bot.changes()), /20000[01]/);
  assert.deepEqual((await audit(bot.store, bot.policy)).breaches, []);
});

testOnBothEngines("an opt-out hides and erases what a site has sent, and refuses more", async (database) => {
  await using bot = await testBot({ ...AGENT, database });
  await feed(bot, blm(["a", "b", { AGENT_REF: "c", PRICE: "soon" }]), { site: "www.site.example" });
  await feed(bot, blm(["a", { AGENT_REF: "c", PRICE: "soon" }]), { site: "www.site.example" });
  await addOptOut(bot.store, "site.example", { by: "form" });
  assert.deepEqual(await keysOf(bot), []);
  assert.deepEqual((await bot.changes()).filter(({ record }) => record), []);
  await assert.rejects(feed(bot, blm(["a"])), /opted out/);
  await removeOptOut(bot.store, "site.example", "not the owner");
  await finishErasures(bot.store, "site.example");
  assert.deepEqual(await keysOf(bot), ["a"]);
  await addOptOut(bot.store, "site.example", { by: "staff" });
  await finishErasures(bot.store, "site.example");
  assert.doesNotMatch(await everythingIn(bot), /Mill Road|soon/);
});

Deno.test("the audit sees a fed record that outlives an opt-out", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, blm(["a"]));
  const optOut = { kind: "opt-out", target: "site.example", created_at: Date.now(), created_by: "staff" };
  await bot.store.write(({ db }) => db.insertInto("exclusions").values(optOut).execute());
  bot.skip(8 * DAY);
  assert.deepEqual((await audit(bot.store, bot.policy)).breaches.map(({ promise }) => promise), ["withdraw"]);
});

for (
  const [block, routes] of [["robots.txt", { "/robots.txt": "User-agent: *\nDisallow: /" }], [
    "a 403",
    () => ({ status: 403 }),
  ]]
) {
  Deno.test(`${block} erases what was crawled, but not what the site sends`, async () => {
    await using site = await mockSite({ "/": links("/1", "/2"), "/1": productPage("P-1"), "/2": productPage("P-2") });
    await using bot = await testBot({ seeds: [site.url()] });
    const send = () => feed(bot, "sku,price\nP-2,1.00\nF-1,2.00\n", { site: "127.0.0.1" });
    await bot.crawl();
    await send();
    site.routes = routes;
    for (let round = 0; round < 3; round++) {
      bot.skip(6.5 * DAY);
      await bot.crawl();
      assert.deepEqual(counts(await send()), [0, 0, 0, 2, 0]);
    }
    assert.deepEqual(await keysOf(bot), ["P-2", "F-1"]);
    assert.deepEqual((await audit(bot.store, bot.policy)).breaches, []);
  });
}

Deno.test("a feed has the last word on an item that a page shows too, until it lets go or stops", async () => {
  const page = (sku) => (hit) =>
    hit.headers["if-none-match"] ? { status: 304 } : { body: productPage(sku), headers: { etag: '"1"' } };
  await using site = await mockSite({ "/": links("/1", "/2"), "/1": page("P-1"), "/2": page("P-2") });
  await using bot = await testBot({ seeds: [site.url()] });
  const sources = async () =>
    (await bot.records()).map(({ key, evidence }) => `${key} ${evidence.price.source === "feed"}`).sort();
  await feed(bot, "sku,price\nP-1,1.00\nP-2,2.00\n", { site: "127.0.0.1" });
  assert.deepEqual(site.log, []);
  await bot.crawl();
  assert.deepEqual([await sources(), (await bot.changes()).length], [["P-1 true", "P-2 true"], 2]);

  await feed(bot, "sku,price\nP-1,1.00\n", { site: "127.0.0.1" });
  assert.deepEqual(await keysOf(bot), ["P-1", "P-2"]);
  await bot.crawl();
  assert.deepEqual(await sources(), ["P-1 true", "P-2 false"]);
  for (let round = 0; round < 3; round++) {
    bot.skip(4 * DAY);
    await bot.crawl();
  }
  assert.deepEqual(await sources(), ["P-1 false", "P-2 false"]);
  assert.deepEqual((await audit(bot.store, bot.policy)).breaches, []);
});

Deno.test("fed records expire when the feed stops, and quality warns first", async () => {
  await using bot = await testBot(AGENT);
  async function warnings() {
    await checkQuality(bot.store, bot.policy, { maxAgeMs: 0, triedOnly: true });
    return JSON.parse((await bot.store.db.selectFrom("site_quality").selectAll().executeTakeFirst()).warnings);
  }
  await feed(bot, blm(["a"]));
  assert.deepEqual(await warnings(), []);
  bot.skip(4 * DAY);
  const [{ code, detail }] = await warnings();
  assert.deepEqual([code, await keysOf(bot)], ["behind", ["a"]]);
  assert.match(detail, /feed has stopped.*1 fed record will expire/);
  bot.skip(3.1 * DAY);
  assert.deepEqual([await keysOf(bot), (await bot.changes()).at(-1).reason], [[], "expired"]);
  assert.deepEqual(counts(await feed(bot, blm(["a"]))), [1, 0, 0, 0, 0]);
});

testOnBothEngines("offers give the regular price as soon as a sale has ended", async (database) => {
  await using bot = await testBot({ database });
  await feed(bot, `mpn,price,sale price,sale ends\nX100,5.00,4.00,${new Date(Date.now() + DAY).toISOString()}\n`);
  await bot.store.write(({ db, now }) => db.updateTable("records").set({ expires_at: now - 1 }).execute());
  assert.deepEqual((await bot.store.offers({ mpn: "X100" })).map(({ unitPrice }) => unitPrice), ["5.00"]);
});

Deno.test("a sale's price gives way to the regular one when the sale ends", async () => {
  await using bot = await testBot();
  const day = (days) => new Date(Date.now() + days * DAY).toISOString();
  const list = (days) =>
    `id,name,price,sale price,sale ends,expiration date\nsale,Nut,5.00,4.00,${day(days)},\n` +
    `last,Pin,2.00,,,${day(1)}\nplain,Bolt,3.00,,,\n`;
  const prices = async () => (await bot.records()).map(({ data }) => data.price).sort();
  await feed(bot, list(30));
  assert.deepEqual(counts(await feed(bot, list(1))), [0, 0, 0, 3, 0]);
  assert.deepEqual(await prices(), ["2.00", "3.00", "4.00"]);
  assert.deepEqual(await stoppedFeed(bot.store.db, bot.policy, "site.example", await bot.store.now()), []);
  bot.skip(2 * DAY);
  assert.deepEqual(await prices(), ["3.00", "5.00"]);
  const news = (await bot.changes()).slice(3).map(({ change, key }) => `${change} ${key}`);
  assert.deepEqual(news, ["updated sale", "withdrawn last"]);
  // The sale's end does not confirm the record.
  bot.skip(recordLifetime(bot.policy) - DAY);
  assert.deepEqual(await prices(), []);
});

Deno.test("any message keeps the rest of its branch alive", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, JSON.stringify([sendMessage("a"), sendMessage("b", { branch_id: 78 })]));
  bot.skip(5 * DAY);
  await feed(bot, JSON.stringify(sendMessage("c")));
  bot.skip(5 * DAY);
  assert.deepEqual(await keysOf(bot), ["a", "c"]);
});

Deno.test("under consent a feed needs it, and under owner-confirms there are none", async () => {
  await using bot = await testBot({ promises: { consent: true } });
  await assert.rejects(feed(bot, "sku,price\nA,1\n"), /not given consent/);
  bot.configure({ promises: { consent: false, "owner-confirms": true } });
  await assert.rejects(feed(bot, "sku,price\nA,1\n"), /owner-confirms/);
});

/** An upload that sends nothing until it is told to. */
async function heldUpload(bot, body) {
  const [began, goOn] = [Promise.withResolvers(), Promise.withResolvers()];
  async function* bytes() {
    began.resolve();
    await goOn.promise;
    yield Buffer.from(body);
  }
  const report = importStream(bot.store, bot.policy, bytes(), { site: "site.example" });
  await began.promise;
  return { report, goOn: goOn.resolve };
}

const priced = (items, price) => `sku,price\n${Array.from({ length: items }, (_, n) => `P-${n},${price}\n`).join("")}`;

testOnBothEngines("feeds that overlap, on two connections, apply in turn and the newer wins", async (database) => {
  await using bot = await testBot({ database });
  await using store = await openStore(bot.policy.database);
  const older = await heldUpload(bot, priced(400, 1));
  const newer = await heldUpload({ store, policy: bot.policy }, priced(300, 2));
  newer.goOn();
  await feed(bot, priced(1, 9), { site: "rival.example" });
  older.goOn();
  const reports = await Promise.all([older.report, newer.report]);
  assert.deepEqual(reports.map(counts), [[400, 0, 0, 0, 0], [0, 300, 100, 0, 0]]);
  assert.deepEqual((await bot.records({ site: "site.example" })).map(({ data }) => data.price), Array(300).fill("2"));
});

Deno.test("a stalled upload holds up no newer feed, and cannot undo it", async () => {
  await using bot = await testBot();
  const older = await heldUpload(bot, priced(3, 1));
  bot.skip(MINUTE);
  await feed(bot, priced(2, 2));
  older.goOn();
  await assert.rejects(older.report, /stalled, and a newer one/);
  assert.deepEqual((await bot.records()).map(({ data }) => data.price), ["2", "2"]);
});

Deno.test("a branch that is renamed, or changes its case, is still one branch", async () => {
  await using bot = await testBot(AGENT);
  const stock = (branch, price, street = "Ash", refs = [1, 2, 3]) =>
    `Ref,Branch,Address,Price\n${
      refs.map((ref) => `${ref},${branch},"${ref} ${street} Road, Ely",${price}\n`).join("")
    }`;
  await feed(bot, stock("Ely", 300000));
  assert.deepEqual(counts(await feed(bot, stock("ELY", 290000))), [0, 3, 0, 0, 0]);
  assert.deepEqual(counts(await feed(bot, stock("Ely Central", 280000, "Ash", [1, 2]))), [0, 2, 1, 0, 0]);
  assert.deepEqual(counts(await feed(bot, stock("Soham", 280000, "Elm"))), [3, 0, 0, 0, 0]);
  assert.deepEqual(counts(await feed(bot, stock("Ely Central", 280000, "Ash", [1, 2]))), [0, 0, 0, 2, 0]);
});

Deno.test("a row with no id, or whose id has moved, leaves its record as it was", async () => {
  await using bot = await testBot();
  await feed(bot, "name,sku,price\nNut,A,1\nBolt,B,2\nPin,C,3\nRod,D,4\n");
  assert.deepEqual(counts(await feed(bot, "name,sku,price\nNut,A,1\nBolt,,2\nPin, long,C,3\n")), [0, 0, 1, 1, 2]);
  assert.deepEqual(await keysOf(bot), ["A", "B", "C"]);
  assert.deepEqual(counts(await feed(bot, "sku,price\nA,1\nB,2\n,3\n")), [0, 2, 0, 0, 1]);
});

Deno.test("a table that is cut off inside its last cell changes nothing", async () => {
  await using bot = await testBot();
  const whole = "sku,price\nA,5.00\nB,1249.00\nC,7.00\n";
  await feed(bot, whole);
  for (const end of ["B,", "B,12", "C,"]) {
    await assert.rejects(feed(bot, whole.slice(0, whole.indexOf(end) + end.length)), /cut off/);
  }
  assert.deepEqual(counts(await feed(bot, whole.trim())), [0, 0, 0, 3, 0]);
  assert.deepEqual(counts(await feed(bot, whole.replace("7.00\n", "6"))), [0, 1, 0, 2, 0]);
});

Deno.test("an advert with no link has the template's, which is remembered, or the home page", async () => {
  await using bot = await testBot(AGENT);
  async function sent(options) {
    await feed(bot, blm(["a/1"]), options);
    return (await bot.records()).map(({ url, data }) => `${url} ${data.advertiser}`).join();
  }
  assert.equal(await sent(), "https://site.example/ site.example");
  await feed(bot, 'Ref,Branch,Agent,Address\nb,9,Fenland Estates,"Ash Road, Ely"\n');
  const linked = /^https:..site.example.p.a%2F1 Fenland Estates,/;
  assert.match(await sent({ link: "https://site.example/p/{id}" }), linked);
  for (const link of ["https://rival.example/{id}", "/p/"]) await assert.rejects(sent({ link }), /link template must/);
  assert.match(await sent(), linked);
  assert.match(await sent({ link: "" }), /^https:..site.example. Fen/);
  assert.deepEqual((await audit(bot.store, bot.policy)).breaches, []);
});
