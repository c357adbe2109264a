import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { gzipSync } from "node:zlib";
import { Ajv } from "ajv";
import * as fc from "fast-check";
import { importStream } from "../../src/operations/feeds/import.ts";
import { receiveTakedown } from "../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../src/registers/takedowns/request.ts";
import { addToken } from "../../src/registers/tokens.ts";
import { publicApp } from "../../src/web/public/app.ts";
import { testBot } from "../support/bot.ts";
import { sharedData, withoutSharedData } from "../support/shared-data.ts";
import { served, wordsOf } from "../web/console/support.ts";
import { AGENT, blm, counts, feed, removeMessage, sendMessage, zip } from "./support.ts";

async function feedSide() {
  const stack = new AsyncDisposableStack();
  const bot = stack.use(await testBot(AGENT));
  const pages = stack.use(served(bot));
  const { token } = await addToken(bot.store, "agent", "feed:site.example");
  const post = (body, { path = "site.example", ...headers } = {}) =>
    pages.outside.get(`/bot/feeds/${path}`, {
      method: "POST",
      body,
      headers: { authorization: `Bearer ${token}`, ...headers },
    });
  return { bot, pages, token, post, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

Deno.test("only the holder of a site's token can send its feed", async () => {
  await using side = await feedSide();
  const { token: staff } = await addToken(side.bot.store, "app", "write");
  const tries = [{ authorization: "" }, { authorization: "Bearer hg_x" }, { authorization: `Bearer ${staff}` }, {
    path: "rival.example",
  }];
  const statuses = [];
  for (const options of tries) statuses.push((await side.post(blm(["a"]), options)).status);
  assert.deepEqual([statuses, await side.bot.records()], [[401, 401, 403, 403], []]);
});

Deno.test("the answer, and the console, say what was accepted and why any row was not", async () => {
  await using side = await feedSide();
  const rows = [..."abcde", { AGENT_REF: "f", PRICE: "<i>soon<script>" }, {
    AGENT_REF: "g",
    DESCRIPTION: "x".repeat(2e5),
  }];
  assert.deepEqual(counts((await side.post(zip({ "a.blm": blm(rows) }))).json()), [6, 0, 0, 0, 1]);
  const page = await side.pages.read("/sites/site.example");
  assert.match(wordsOf(page), /Its last feed .* BLM .* 6 added.* 1 rejected row .* 6 Its price, .*soon/);
  assert.doesNotMatch(page.text, /soon<script>/);

  const refused = await side.post(blm(["a"]));
  assert.deepEqual([refused.status, /\?force=true/.test(refused.json().error)], [409, true]);
  assert.match(wordsOf(await side.pages.read("/sites/site.example")), /It was refused. The feed would withdraw 5/);
  assert.equal((await side.post(blm(["a"]).slice(0, -9))).status, 400);
  assert.equal((await side.post(blm(["a"]), { path: "site.example?force=true" })).json().withdrawn, 5);
  const latin = Buffer.from(blm([{ AGENT_REF: "a", DISPLAY_ADDRESS: "Caf\xe9 Row, Ely" }]), "latin1");
  assert.match((await side.post(latin)).json().rejected[0].reason, /\?encoding=windows-1252/);
  assert.equal((await side.post(latin, { "content-type": "text/plain; charset=windows-1252" })).json().updated, 1);
});

Deno.test("an upload past the limit is refused, whether or not it states its size", async () => {
  await using side = await feedSide();
  const app = publicApp({ store: side.bot.store, policy: side.bot.policy });
  let sentMib = 0;
  const endless = () => new ReadableStream({ pull: (stream) => (sentMib++, stream.enqueue(new Uint8Array(2 ** 20))) });
  const send = (headers) =>
    app.request("/bot/feeds/site.example", {
      method: "POST",
      body: endless(),
      headers: { authorization: `Bearer ${side.token}`, ...headers },
    }, { remoteAddr: { hostname: "127.0.0.1" } });
  assert.deepEqual([(await send({ "content-length": `${2 ** 30}` })).status, sentMib < 3], [413, true]);
  const answer = await send();
  assert.deepEqual([answer.status, sentMib < 110], [413, true]);
  assert.match((await answer.json()).error, /100 MiB/);
});

Deno.test("Rightmove's messages are answered in its shape", { ignore: withoutSharedData }, async () => {
  await using side = await feedSide();
  function assertValid(schema, value) {
    const ajv = new Ajv({ strict: false });
    assert.ok(
      ajv.validate(JSON.parse(readFileSync(sharedData(`feeds/${schema}Schema.json`), "utf8")), value),
      ajv.errorsText(),
    );
  }
  const exchanges = [
    ["SendPropertyDetails", sendMessage("a"), "CREATE"],
    ["SendPropertyDetails", sendMessage("a", { status: 4 }), "UPDATE"],
    ["RemoveProperty", removeMessage("a"), "DELETE"],
    ["RemoveProperty", removeMessage("a"), null],
  ];
  for (const [kind, message, change] of exchanges) {
    assertValid(`${kind}Request`, message);
    const answer = (await side.post(JSON.stringify(message))).json();
    assertValid(`${kind}Response`, answer);
    assert.deepEqual([answer.success, answer.property.agent_ref, answer.property.change_type], [true, "a", change]);
    assert.match(answer.request_timestamp, /^\d\d-\d\d-\d{4} \d\d:\d\d:\d\d$/);
  }
  const json = { "content-type": "application/json" };
  const failures = [[JSON.stringify(sendMessage("b", { address: {} })), {}], ['{"network":', json], ["{}", {
    ...json,
    authorization: "",
  }]];
  for (const [body, headers] of failures) {
    const answer = await side.post(body, headers);
    assertValid("SendPropertyDetailsResponse", answer.json());
    assert.deepEqual([answer.status >= 400, answer.json().success, answer.json().errors.length], [true, false, 1]);
  }
});

Deno.test("a new bot's page says how to send a feed, with a sample that imports cleanly", async () => {
  for (const [preset, type] of [["property", "property"], ["parts", "product"]]) {
    await using bot = await testBot({ preset });
    await using pages = served(bot);
    const page = await pages.outside.get("/bot");
    assert.match(wordsOf(page), /token.*https:\/\/bot.example\/bot\/feeds\/example.com.*Price/);
    assert.ok(page.text.includes(`href="/bot/feeds/${type}-sample.csv"`));
    const { added, rejected, warnings, columns } = await feed(
      bot,
      (await pages.outside.get(`/bot/feeds/${type}-sample.csv`)).text,
    );
    assert.deepEqual([added, rejected, warnings, columns.filter(({ readAs }) => !readAs)], [2, [], [], []]);
  }
});

Deno.test("Rightmove's own paths send, list and remove, with the token alone naming the site", async () => {
  await using side = await feedSide();
  async function call(name, message, token = side.token) {
    const { status, text } = await side.pages.outside.get(`/v1/property/${name}`, {
      method: "POST",
      body: JSON.stringify(message),
      headers: { authorization: `Bearer ${token}` },
    });
    return { status, ...JSON.parse(text) };
  }
  const listed = async (branch) =>
    (await call("getbranchpropertylist", { network: { network_id: 5 }, branch })).property
      .map(({ agent_ref, channel }) => `${agent_ref} ${channel}`);
  for (const options of [{}, { channel: 2, price: { price: 900 } }, { branch_id: 78 }]) {
    assert.equal((await call("sendpropertydetails", sendMessage("a", options))).property.change_type, "CREATE");
  }
  assert.deepEqual(await listed({ branch_id: 77 }), ["a 1", "a 2"]);
  assert.deepEqual([await listed({ branch_id: 77, channel: 2 }), await listed({ branch_id: 78 })], [["a 2"], ["a 1"]]);
  assert.equal((await call("removeproperty", removeMessage("a"))).property.change_type, "DELETE");
  await call("sendpropertydetails", sendMessage("a", { channel: 2, price: { price: 950 } }));
  assert.deepEqual((await side.bot.records()).map(({ key, data }) => `${key} ${data.price}`), [
    "a/let 950",
    "78/a 180000",
  ]);

  const { token: rival } = await addToken(side.bot.store, "rival", "feed:rival.example");
  assert.deepEqual((await call("getbranchpropertylist", { branch: { branch_id: 77 } }, rival)).property, []);
  const refusals = [await call("getbranchpropertylist", {}), await call("getbranchpropertylist", {}, "hg_x")];
  assert.deepEqual(refusals.map(({ status, success }) => [status, success]), [[400, false], [401, false]]);
});

Deno.test("a takedown's preview lists the other adverts of its group", async () => {
  await using bot = await testBot(AGENT);
  const advert = blm([{ AGENT_REF: "a", DISPLAY_ADDRESS: "12 Mill Road, Ely" }]);
  for (const site of ["site.example", "rival.example"]) await feed(bot, advert, { site, link: "/p/{id}" });
  const [{ url }] = await bot.records();
  const request = readTakedownRequest({ kind: "remove", role: "advertiser", contact: "a@b.example", url });
  const { reference } = await receiveTakedown(bot.store, bot.policy, request);
  await using pages = served(bot);
  assert.match(
    wordsOf(await pages.read(`/takedowns/${reference}`)),
    /site.example .* The same home elsewhere .* rival.example/,
  );
  const [{ records, others }] = (await bot.run("takedown", "show", reference, "--json")).json();
  assert.deepEqual([records, others].map((items) => items.map(({ site }) => site)), [["site.example"], [
    "rival.example",
  ]]);
});

Deno.test("the commands import a feed, compare its offers and export one of each", async () => {
  await using bot = await testBot();
  await feed(bot, "sku,brand,mpn,price\nA,SKF,6205-2RS,£4.50\n", { site: "other.example" });
  writeFileSync(bot.folder.file("stock.csv"), "sku,brand,mpn,price\nB,SKF,6205 2rs,£4.20\nC,SKF,6206,soon\n");
  const [{ rejected, ...totals }] = (await bot.run("import", "stock.csv", "--site", "site.example", "--json")).json();
  assert.deepEqual([totals, rejected.map(({ row }) => row)], [{ added: 1, updated: 0, withdrawn: 0, unchanged: 0 }, [
    3,
  ]]);
  const [offers, distinct, missing] = await Promise.all([
    bot.run("offers", "--mpn", "62052RS"),
    bot.run("export", "--distinct", "--format", "csv"),
    bot.run("import", "nothing.csv", "--site", "site.example"),
  ]);
  assert.match(offers.stdout, /site.example .* £4.20 .* tax unknown.*\nother.example .* £4.50/);
  assert.match(distinct.stdout, /,group\r\nproduct,other.example,.*,[\da-f]{16}\r\n$/);
  assert.deepEqual([missing.code, /no such file/.test(missing.stderr)], [2, true]);
});

Deno.test("no archive, however damaged, raises an error outside its own request", async () => {
  await using side = await feedSide();
  const parts = Object.fromEntries(Array.from({ length: 40 }, (_, at) => [`xl/part${at}.bin`, "x"]));
  const long = blm(Array.from({ length: 1500 }, (_, at) => `${at * 7919}`));
  const refused = [
    zip({ "[Content_Types].xml": "<Types/>", ...parts }),
    zip({ mimetype: "application/vnd.oasis.opendocument.spreadsheet", ...parts }),
    zip({ "../a.blm": long, ...parts }),
    zip({ "a.xml": `<html>${long}` }, { statedSize: 200_000 }),
    gzipSync(`<html>${long}`).subarray(0, -20),
    Buffer.from("\x1f\x8b", "latin1"),
  ];
  for (const body of refused) assert.equal((await side.post(body)).status, 400);
  const archives = [zip({ "a.blm": blm(["a", "b"]), "b.jpg": "x" }), gzipSync(blm(["a", "b"]))];
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...archives), fc.nat(), fc.nat(255), fc.boolean(), async (whole, at, to, cuts) => {
      const body = Buffer.from(whole).fill(to, at % whole.length, at % whole.length + 1);
      assert.ok((await side.post(cuts ? body.subarray(0, at % whole.length + 1) : body)).status < 500);
    }),
    { seed: 1, numRuns: 150 },
  );
});

Deno.test("a feed that is still arriving has no name on disk for a killed process to leave behind", async () => {
  await using bot = await testBot(AGENT);
  const spooled = () => readdirSync(tmpdir()).filter((name) => name.startsWith("houseguest-feed-"));
  const before = spooled();
  let during;
  function* slowly() {
    yield Buffer.from(blm(["a"]).slice(0, -20));
    during = spooled().filter((name) => !before.includes(name));
    yield Buffer.from(blm(["a"]).slice(-20));
  }
  assert.equal((await importStream(bot.store, bot.policy, slowly(), { site: "site.example" })).added, 1);
  assert.deepEqual(during, []);
});
