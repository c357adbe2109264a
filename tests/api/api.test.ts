import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import * as fc from "fast-check";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { addToken, listTokens, removeToken } from "../../src/registers/tokens.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { crawledSalon } from "../support/salon.ts";
import { CONSOLE_TOKEN, servedApi } from "./support.ts";

/** Every route that needs a token, with something in each of its path's blanks. */
const routesOf = ({ paths }) =>
  Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).filter(([, { security }]) => !security)
      .map(([method, operation]) => [method.toUpperCase(), path.replace(/\{\w+\}/g, "x.example"), operation])
  );

Deno.test("every route needs a token, and one whose scope allows it", async () => {
  await using bot = await testBot();
  await using api = await servedApi(bot);
  const { token: reader } = await addToken(bot.store, "reader", "read");
  const { token: feeder } = await addToken(bot.store, "agent", "feed:www.x.example");
  for (const [method, path] of routesOf(api.document)) {
    const status = async (token) => (await api.call(method, path, { token })).status;
    assert.deepEqual([await status(null), await status("hg_wrong"), await status(feeder)], [401, 401, 403], path);
    const writes = method !== "GET" && path !== "/quotes";
    assert.equal(await status(reader) === 403, writes || path.startsWith("/takedowns"), `${method} ${path}`);
  }
  await removeToken(bot.store, "reader");
  assert.equal((await api.call("GET", "/sites", { token: reader })).status, 401);

  await api.call("POST", "/opt-outs", { token: CONSOLE_TOKEN, body: { host: "a.example" } });
  assert.equal((await api.client.listOptOuts()).items[0].by, "staff");
  const page = await fetch(`${api.origin}/opt-outs`, { headers: { authorization: `Bearer ${feeder}` } });
  assert.equal((await page.body.cancel(), page.status), 401);
});

Deno.test("tokens are shown once, and stored only as digests", async () => {
  await using bot = await testBot();
  const [made] = (await bot.run("tokens", "add", "agent", "--scope", "feed:WWW.Agent.example", "--json")).json();
  assert.deepEqual({ ...made, token: 0 }, { name: "agent", scope: "feed:agent.example", token: 0 });
  assert.ok(!JSON.stringify(await listTokens(bot.store)).includes(made.token));
  for (const end of ["", "-wal"]) assert.ok(!readFileSync(bot.policy.database + end).includes(made.token));
  await assert.rejects(addToken(bot.store, "agent", "read"), /already a token called agent/);
  await assert.rejects(addToken(bot.store, "other", "admin"), /read, write or feed:SITE/);
  await assert.rejects(addToken(bot.store, "Staff", "read"), /who acted/);
});

Deno.test("a bad request gets a problem document that names the field", async () => {
  await using bot = await testBot();
  await using api = await servedApi(bot);
  const cases = [
    ["GET", "/records?limit=0", undefined, 400, "limit"],
    ["GET", "/records?limit=1001", undefined, 400, "limit"],
    ["GET", "/records?after=nonsense", undefined, 400, "after"],
    ["GET", "/records?type=produkt", undefined, 400, "type"],
    ["GET", "/records?sight=a.example", undefined, 400, "sight"],
    ["GET", "/records?site=a.example&site=b.example", undefined, 400, "site"],
    ["GET", "/changes?after=99", undefined, 410, "after"],
    ["GET", "/audit?since=lately", undefined, 400, "since"],
    ["GET", "/requests?at=teatime", undefined, 400, "at"],
    ["GET", "/requests?url=/p/1", undefined, 400, "site"],
    ["POST", "/sites", {}, 400, "url"],
    ["POST", "/sites", { url: "ftp://a.example/" }, 400, "url"],
    ["POST", "/sites", { url: "a.example", consent: { note: 7 } }, 400, "consent.note"],
    ["POST", "/refresh", {}, 400, "urls"],
    ["POST", "/refresh", { urls: ["a.example", "not a url"] }, 400, "urls[1]"],
    ["POST", "/refresh", { urls: Array(1001).fill("a.example") }, 400, "urls"],
    ["POST", "/opt-outs", { host: "co.uk" }, 400, "host"],
    ["POST", "/consents", { host: "a.example", note: "a\0b" }, 400, "note"],
    ["DELETE", "/opt-outs/a.example", undefined, 400, "reason"],
    ["POST", "/takedowns", { address: "Mill Road" }, 400, "address"],
    ["POST", "/sites", "{", 400],
    ["POST", "/sites", "[]", 400],
    ["POST", "/sites", { url: "x".repeat(1 << 20) }, 413],
    ["PUT", "/sites", {}, 405],
    ["GET", "/nothing", undefined, 404],
    ...["", "/health", "/quality", "/suggestions"].map((end) => ["GET", `/sites/a.example${end}`, undefined, 404]),
    ...["pause", "resume", "review-link"].map((end) => ["POST", `/sites/a.example/${end}`, undefined, 404]),
    ...["confirm", "reject"].map((end) => ["POST", `/suggestions/abc/${end}`, undefined, 404]),
    ["POST", "/refresh", { site: "a.example" }, 404],
    ["GET", "/takedowns/ABCD", undefined, 404],
  ];
  for (const [method, path, sent, expected, field] of cases) {
    const { status, headers, body } = await api.call(method, path, { body: sent });
    assert.deepEqual(
      [status, body.status, body.errors?.[0].field],
      [expected, expected, field],
      `${path} ${body.detail}`,
    );
    assert.equal(headers.get("content-type"), "application/problem+json");
    api.validate(["components", "schemas", "Problem"], body);
  }
  assert.deepEqual((await api.client.listSites()).items, []);
});

testOnBothEngines("no value in any field is a fault of ours", async (database) => {
  await using bot = await testBot({ database });
  await using api = await servedApi(bot);
  const awkward = fc.constantFrom("", "\0", "\ud800", "-1", "1e99", "99999999999999999999", "%", "a.example", "e30");
  const values = await fc.sample(fc.oneof(awkward, fc.jsonValue({ maxDepth: 1 })), { seed: 14, numRuns: 2000 });
  for (const [method, path, { parameters, requestBody }] of routesOf(api.document)) {
    const inQuery = parameters.filter((parameter) => parameter.in === "query").map(({ name }) => name);
    const inBody = Object.keys(requestBody?.content["application/json"]?.schema.properties ?? {});
    for (const name of [...inQuery, ...inBody].flatMap((name) => [name, name, name])) {
      const given = { [name]: values.pop() };
      const sent = inBody.includes(name) ? [path, { body: given }] : [`${path}?${new URLSearchParams(given)}`];
      const { status, body } = await api.call(method, ...sent);
      assert.ok(status < 500, `${method} ${path} ${JSON.stringify(given)}: ${body.detail}`);
    }
  }
});

/** Follows `next` to the end. */
async function allOf(list, query) {
  const items = [];
  let after;
  while (after !== null) {
    const page = await list({ ...query, limit: 2, ...after !== undefined && { after } });
    assert.ok(page.items.length === 2 || page.next === null);
    items.push(...page.items);
    after = page.next;
  }
  return items;
}

testOnBothEngines("each list gives the same in pages as whole, and a hidden site leaves them", async (database) => {
  const paths = [1, 2, 3].map((number) => `/p/${number}`);
  const routes = { "/": links(...paths), ...Object.fromEntries(paths.map((path) => [path, productPage(path.at(-1))])) };
  await using stack = new AsyncDisposableStack();
  const shops = [];
  for (const end of [1, 2, 3]) shops.push(stack.use(await mockSite(routes, { address: `127.0.0.${end}` })));
  await using bot = await testBot({ database, seeds: shops.map((shop) => shop.url()) });
  await bot.crawl();
  await using api = await servedApi(bot);
  const { client } = api;
  for (const host of ["a.example", "b.example", "c.example"]) {
    await client.addOptOut(null, { host });
    await client.addConsent(null, { host });
    await client.addTakedown(null, { url: `https://${host}/1` });
  }
  const site = "127.0.0.2";
  const lists = ["Records", "Changes", "Sites", "Requests", "OptOuts", "Consents", "Takedowns", "Quality"];
  const filtered = [["Records", { site }], ["Records", { type: "product" }], ["Changes", { site }]];
  for (const [name, query] of [...lists.map((name) => [name, {}]), ...filtered]) {
    const whole = await client[`list${name}`](query);
    assert.ok(whole.items.length >= 3 && whole.next === null, name);
    assert.deepEqual(await allOf(client[`list${name}`], query), whole.items, name);
  }
  assert.deepEqual((await client.listChanges()).items, await bot.changes());

  await addOptOut(bot.store, site, { by: "form" });
  assert.deepEqual((await client.listRecords({ site })).items, []);
  assert.deepEqual((await client.listChanges({ site })).items.map(({ change }) => change), Array(3).fill("withdrawn"));
  assert.equal((await api.call("GET", `/record?type=product&site=${site}&key=1`)).status, 404);
});

Deno.test("suggestions page whole, also while they are being decided", async () => {
  await using salon = await crawledSalon({ hosts: ["willow.example", "rival.example"] });
  await using api = await servedApi(salon.bot);
  const { items } = await api.client.listAllSuggestions();
  const deciding = async (query) => {
    const page = await api.client.listAllSuggestions(query);
    await api.client.rejectSuggestion(page.items.at(-1).id);
    return page;
  };
  assert.ok(new Set(items.map(({ site }) => site)).size === 2);
  assert.deepEqual(await allOf(deciding, {}), items);
});

Deno.test("a record's right value gives a rule, and what it reads on the pages like it", async () => {
  const page = (sku, maker) => productPage(sku, "4.50", `<p class="maker">${maker}</p>`);
  await using shop = await mockSite({
    "/": links("/p/1", "/p/2"),
    "/p/1": page("A", "Acme"),
    "/p/2": page("B", "Brix"),
  });
  await using bot = await testBot({ seeds: [shop.url()], keep: { copies: "1d" } });
  await bot.crawl();
  await using api = await servedApi(bot);
  const name = { type: "product", site: shop.address, key: "A" };
  const { toml, previews } = await api.client.teach(null, { ...name, set: { brand: "Acme" } });
  assert.match(toml, /^\[\[rules\]\].*fields\.brand = .*maker/s);
  assert.deepEqual(previews.map(({ read }) => read.brand), ["Acme", "Brix"]);
  for (const set of [{}, { brnd: "Acme" }, { brand: "Nowhere" }]) {
    const { status, body } = await api.call("POST", "/teach", { body: { ...name, set } });
    assert.deepEqual([status, body.errors[0].field], [400, "set"], body.detail);
  }
  assert.equal((await api.call("POST", "/teach", { body: { ...name, key: "Z", set: { brand: "A" } } })).status, 404);
});

Deno.test("a token that sends too much is told how long to wait, and holds up no other", async () => {
  await using bot = await testBot();
  await using api = await servedApi(bot);
  const { token } = await addToken(bot.store, "other", "read");
  const now = Date.now();
  bot.store.clock.now = () => now;
  for (let sent = 0; sent < 2000; sent++) assert.equal((await api.call("GET", "/webhooks")).status, 200);
  const { status, headers } = await api.call("GET", "/webhooks");
  assert.deepEqual([status, headers.get("retry-after")], [429, "1"]);
  assert.equal((await api.call("GET", "/webhooks", { token })).status, 200);
});
