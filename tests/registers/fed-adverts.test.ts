import { deepEqual, doesNotMatch, equal, match, rejects } from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { addToken, confirmTakedown, readTakedownRequest, receiveTakedown } from "../../src/mod.ts";
import { finishErasures, hold, release } from "../../src/records/holds/holds.ts";
import { AGENT, blm, everythingIn, feed, sendMessage } from "../feeds/support.ts";
import { agentSite } from "../support/adverts.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { served, wordsOf } from "../web/console/support.ts";

const receive = async (bot, typed) =>
  (await receiveTakedown(bot.store, bot.policy, readTakedownRequest(typed))).reference;
const takeDown = async (bot, typed, decision?) =>
  await confirmTakedown(bot.store, bot.policy, await receive(bot, typed), decision);
const keys = async (bot) => (await bot.records()).map(({ key }) => key).sort();

testOnBothEngines("an address that a feed hides is taken down at once, and is never stored", async (database) => {
  await using bot = await testBot({ ...AGENT, database });
  const table = (headings, home, next) =>
    `Ref,${headings},Town,Postcode,Price\nhome,${home},Ely,CB7 4ZZ,250000\nnext,${next},Ely,CB7 4ZZ,260000\n`;
  const feeds = {
    "Quince Cottage, Mill Road, Ely": blm(["home", { AGENT_REF: "next", ADDRESS_1: "Pear Cottage" }]),
    "Quince Court, Mill Road, Ely CB7 4ZZ": JSON.stringify(sendMessage("home")),
    "412 Mill Rd, Ely": table(
      "Display Address,House Number,Street",
      "Mill Road,412,Mill Road",
      "Mill Road,414,Mill Road",
    ),
    "416 Mill Road, CB7 4ZZ": table("House No,Street", "416,Mill Road", "418,Mill Road"),
    "Flat 2, 420 Mill Road, Ely": table(
      "Display Address,Address Line 1,Address Line 2",
      "Mill Road,Flat 2,420 Mill Road",
      "Mill Road,Flat 3,420 Mill Road",
    ),
  };
  for (const [at, body] of Object.values(feeds).entries()) await feed(bot, body, { site: `agent${at}.example` });
  doesNotMatch(await everythingIn(bot), /Quince|4\d\d,? Mill|4ZZ/i);
  for (const [at, [address, body]] of Object.entries(feeds).entries()) {
    const site = `agent${at}.example`;
    deepEqual((await takeDown(bot, { address })).items.map((item) => [item.site, item.key]), [[site, "home"]], address);
    equal((await feed(bot, body, { site })).rejected.length, 1);
  }
  deepEqual(await keys(bot), ["next", "next", "next", "next"]);
  deepEqual((await audit(bot.store, bot.policy)).breaches, []);
});

Deno.test("the audit sees an advert that stays although its hidden address was taken down", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, blm(["a"]));
  const row = await bot.store.db.selectFrom("records").selectAll().executeTakeFirst();
  await bot.store.write(({ db }) => db.deleteFrom("records").execute());
  await takeDown(bot, { address: "Quince Cottage, Mill Road, Ely" });
  await bot.store.write(({ db }) => db.insertInto("records").values(row).execute());
  deepEqual((await audit(bot.store, bot.policy)).breaches.map(({ promise }) => promise), ["takedown"]);
});

testOnBothEngines("a home that is both fed and crawled goes from both", async (database) => {
  await using site = await agentSite({ "/p/1": { ref: "AB101", address: "Mill Road, Ely CB7" } });
  await using bot = await testBot({ ...AGENT, database, seeds: [site.url()] });
  await bot.crawl();
  const send = () => feed(bot, blm([{ AGENT_REF: "77_AB101", PRICE: "249,000" }]), { site: site.address });
  await send();
  deepEqual(await keys(bot), ["77_AB101", "AB101"]);
  equal((await takeDown(bot, { url: site.url("/p/1") })).takedown.matched, 2);
  await send();
  deepEqual(await keys(bot), []);
});

Deno.test("another agent's advert for the home needs a decision, on every front", async () => {
  await using bot = await testBot(AGENT);
  await using web = served(bot);
  const rows = ["12", "14"].map((number) => ({ AGENT_REF: number, DISPLAY_ADDRESS: `${number} Mill Road, Ely` }));
  for (const site of ["site.example", "rival.example"]) await feed(bot, blm(rows), { site, link: "/p/{id}" });
  const [first, second] = await Array.fromAsync(
    await bot.records({ site: "site.example" }),
    ({ url }) => receive(bot, { url }),
  );
  const call = async (scope, path, body?) =>
    await web.get(`/api/v1/takedowns${path}`, {
      headers: { authorization: `Bearer ${tokens[scope].token}`, "content-type": "application/json" },
      ...body && { method: "POST", body: JSON.stringify(body) },
    });
  const tokens = { read: await addToken(bot.store, "r", "read"), write: await addToken(bot.store, "w", "write") };
  for (const path of ["", `/${first}`]) equal((await call("read", path)).status, 403);
  deepEqual((await call("write", `/${first}`)).json().others.map(({ site }) => site), ["rival.example"]);
  match(wordsOf(await web.read(`/takedowns/${first}`)), /Remove them too .*Leave them/);

  await rejects(confirmTakedown(bot.store, bot.policy, first), { field: "others" });
  equal((await call("write", `/${first}/confirm`, {})).json().errors[0].field, "others");
  match((await bot.run("takedown", "confirm", first)).stderr, /rival.example/);
  await web.send(`/takedowns/${first}/confirm`, {});
  equal((await keys(bot)).length, 4);

  await web.send(`/takedowns/${first}/confirm`, { others: "remove" });
  const [left] = (await bot.run("takedown", "confirm", second, "--others", "leave", "--json")).json();
  match(left.note, /^Left.*rival.example/);
  deepEqual((await bot.records()).map(({ site, key }) => [site, key]), [["rival.example", "14"]]);
});

Deno.test("a fed correction outlasts the hidden address and an unchanged feed, but not a new price", async () => {
  await using bot = await testBot(AGENT);
  await feed(bot, blm(["a"]));
  await takeDown(bot, { address: "Quince Cottage, Mill Road, Ely" }, { correction: { price: "1", address: "Ely" } });
  for (const [PRICE, price] of [["250,000", "1"], ["240,000", "240000"]]) {
    await feed(bot, blm([{ AGENT_REF: "a", PRICE }]));
    deepEqual((await bot.records()).map(({ data }) => [data.price, data.address]), [[price, "Ely"]]);
  }
});

testOnBothEngines("a fed advert's crawled twin goes with it, even while it is on hold", async (database) => {
  await using site = await agentSite({ "/p/1": { ref: "AB101", address: "Mill Road, Ely CB7" } });
  await using bot = await testBot({ ...AGENT, database, seeds: [site.url()] });
  await bot.crawl();
  await feed(bot, blm([{ AGENT_REF: "77_AB101", PRICE: "249,000" }]), { site: site.address });
  const page = await bot.store.db.selectFrom("urls").select("id").where("url", "=", site.url("/p/1"))
    .executeTakeFirstOrThrow();
  const scopes = [{ site: site.address, host: site.address, urlId: page.id }];
  await bot.store.write((tx) => hold(tx, scopes, "noindex", tx.now + 86_400_000));
  deepEqual(await keys(bot), ["77_AB101"]);
  await takeDown(bot, { address: "Quince Cottage, Mill Road, Ely" });
  await bot.store.write((tx) => release(tx, scopes, "noindex"));
  await finishErasures(bot.store, site.address);
  deepEqual(await keys(bot), []);
});
