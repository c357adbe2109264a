import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { sql } from "kysely";
import { finished, scratchFolder, spawnCommand, testBot } from "../support/bot.ts";
import { startDnsServer } from "../support/dns-server.ts";
import { gapsIn, links, mockSite, productPage } from "../support/mock-site.ts";
import { startServe } from "../web/public/support.ts";
import { signIn } from "../web/console/support.ts";

const bearer = (token) => ({ headers: { authorization: `Bearer ${token}` } });

Deno.test("with no policy it makes a token, keeps the console off the public port, and ends on SIGTERM", async () => {
  using folder = scratchFolder();
  const spawn = (args, options = {}) => spawnCommand(args, { cwd: folder.path, ...options });
  await using server = await startServe(spawn);
  const token = /this token: (\S+)/.exec(server.said)[1];
  assert.equal((await server.get("/bot")).status, 200);
  const { session: headers } = await signIn(server.console, token);
  for (const path of ["/metrics", "/sign-in", "/sites", "/records", "/takedowns"]) {
    assert.equal((await server.console.get(path, { headers })).status, 200, path);
    assert.equal((await server.get(path, bearer(token))).status, 404, path);
  }

  const taken = await finished(spawn(["serve", "--port", "0", "--console-port", new URL(server.origin).port]));
  assert.equal(taken.code, 1);
  assert.match(taken.stderr, /^error: Cannot listen on 127.0.0.1:\d+: the port is in use.*--console-port\.\n$/);
  assert.equal((await finished(spawn(["serve", "--show-token"]))).stdout, `${token}\n`);

  // A client that never finishes its request must not hold the server up.
  using stalled = await Deno.connect({ hostname: "127.0.0.1", port: Number(new URL(server.origin).port) });
  await stalled.write(
    new TextEncoder().encode(
      "POST /bot/opt-out HTTP/1.1\r\nhost: x\r\ncontent-type: application/json\r\ncontent-length: 9\r\n\r\n{",
    ),
  );
  await server.get("/bot");
  server.child.kill("SIGTERM");
  assert.equal((await server.child.status).code, 0);
});

Deno.test("a configured token is never shown, nor a made one in the journal", async () => {
  const [inPolicy, inEnvironment] = ["policy-token-0123456", "environment-token-01"];
  await using bot = await testBot();
  await using underSystemd = await startServe(bot.spawn, { env: { JOURNAL_STREAM: "8:1" } });
  assert.match(underSystemd.said, /token that `houseguest serve --show-token` prints\.\n$/);

  bot.configure({ serve: { console_token: inPolicy } });
  await using server = await startServe(bot.spawn, { env: { HOUSEGUEST_CONSOLE_TOKEN: inEnvironment } });
  const statusWith = async (token) => (await server.console.get("/metrics", bearer(token))).status;
  assert.deepEqual([await statusWith(inEnvironment), await statusWith(inPolicy)], [200, 401]);
  const { stdout, stderr } = await bot.run("serve", "--show-token");
  assert.doesNotMatch(server.said + stdout + stderr, /-token-0/);
});

Deno.test("it deletes expired copies of pages", async () => {
  await using bot = await testBot({ preset: "property" });
  const copy = (url_id, expires_at) => ({
    url_id,
    host: "a",
    taken_at: Date.now(),
    expires_at,
    body: new Uint8Array(1),
  });
  await bot.store.write(({ db }) => db.insertInto("copies").values([copy(1, 1), copy(2, 9e12)]).execute());
  await using server = await startServe(bot.spawn);
  server.child.kill("SIGINT");
  assert.equal((await server.child.status).code, 0);
  assert.deepEqual((await bot.store.db.selectFrom("copies").selectAll().execute()).map((row) => row.url_id), [2]);
});

Deno.test("an opt-out during a crawl stops the site before its next request, and survives kill -9", async () => {
  await using dns = await startDnsServer();
  await using bot = await testBot({ network: { dns_servers: [dns.address], resolve: { "shop.test": "127.0.0.1" } } });
  await using server = await startServe(bot.spawn);
  let answer, requestsBefore;
  await using site = await mockSite(async ({ path }) => {
    if (path === "/") return links("/p/1", "/p/2", "/p/3", "/p/4");
    if (!path.startsWith("/p/")) return { status: 404 };
    if (site.pages().length === 3) {
      answer = await server.optOut("shop.test");
      server.child.kill("SIGKILL");
      requestsBefore = site.log.length;
    }
    return productPage(`P${path.at(-1)}`);
  });
  const crawl = () => bot.run("crawl", `http://shop.test:${site.port}/`);
  assert.equal((await crawl()).code, 0);
  assert.deepEqual([answer.active, (await server.child.status).signal], [true, "SIGKILL"]);
  await crawl();
  assert.equal(site.log.length, requestsBefore);
  assert.deepEqual((await bot.changes()).map(({ change, reason }) => [change, reason]), [["withdrawn", "opt-out"]]);
});

Deno.test("a number or a promise in the policy changes the page, the crawl and the audit together", async () => {
  const pages = { "/": links("/a", "/b", "/c", "/d"), "/a": "a", "/b": "b", "/c": "c", "/d": "d" };
  await using before = await mockSite(pages);
  await using after = await mockSite(pages, { address: "127.0.0.2" });
  await using bot = await testBot({ scope: { sitemaps: false } });
  await using server = await startServe(bot.spawn);
  async function audited(name) {
    const [{ promises }] = (await bot.run("audit", "--json")).json();
    return promises.find(({ promise }) => promise === name);
  }

  await bot.run("crawl", before.url());
  assert.match((await server.get("/bot")).text, /id="signed"/);
  assert.doesNotMatch((await server.get("/bot")).text, /id="budget"/);
  assert.ok(before.pages().length === 5 && before.log.every((hit) => hit.headers.signature));
  assert.equal(await audited("budget"), undefined);

  bot.configure({
    pace: { min_gap: "250ms", max_gap: "250ms" },
    promises: { signed: false, budget: true },
    budget: { requests: 3, discovery: 3 },
  });
  await bot.run("crawl", after.url());
  const { text } = await server.get("/bot");
  assert.match(text, /waits 0\.25 seconds.*id="budget".*at most 3 requests/s);
  assert.doesNotMatch(text, /id="signed"/);
  assert.ok(after.pages().length === 3 && after.log.every((hit) => !hit.headers.signature));
  assert.ok(Math.min(...gapsIn(after.log)) >= 250);
  const { status, checked } = await audited("budget");
  assert.deepEqual([status, checked], ["kept", 3]);

  // Gaps of a millisecond were allowed by the first policy, and are a breach of the second.
  await bot.store.write(async ({ db }) => {
    const start = sql`(select min(started_at) from requests as first where first.site = requests.site) + id * 2`;
    await db.updateTable("requests").set({ started_at: start, gap_ms: 0 }).where("purpose", "!=", "robots").execute();
    await db.updateTable("requests").set({ ended_at: sql`started_at + 1` }).execute();
  });
  assert.deepEqual([...new Set((await audited("gap")).examples.map(({ site }) => site))], [after.address]);

  writeFileSync(bot.folder.file("houseguest.toml"), "[pace");
  assert.equal((await server.get("/bot")).text, text);
  await server.heard(/not valid TOML.*keep to the policy as it was/s);
});
