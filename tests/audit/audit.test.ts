import { pause } from "../support/mock-site.ts";
import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { promisesInForce } from "../../src/core/promises.ts";
import { DAY, HOUR } from "../../src/core/time.ts";
import { addOptOut, removeOptOut } from "../../src/registers/opt-outs.ts";
import { pauseSite, resumeSite } from "../../src/registers/pauses.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";
import { ADVERT, assertClean, breached, execute, resultFor, withEtag } from "./support.ts";

const SHOP = {
  "/robots.txt": "User-agent: *\nDisallow: /private",
  "/": links("/p/1"),
  "/p/1": withEtag(productPage("A")),
};
const requestsOf = (bot) => bot.store.db.selectFrom("requests").selectAll().orderBy("id").execute();
const auditOf = (bot, options?) => audit(bot.store, bot.policy, options);

Deno.test("with nothing stored, no promise is called kept", async () => {
  await using bot = await testBot({ preset: "property" });
  const { ok, promises } = await auditOf(bot);
  assert.ok(ok);
  assert.deepEqual(promises.map(({ promise }) => promise), promisesInForce(bot.policy.promises));
  assert.deepEqual([...new Set(promises.map(({ status }) => status))], ["not-checkable"]);
});

Deno.test("a request that never ended raises no alarm, but still starts a gap", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot({ pace: { min_gap: "20ms", max_gap: "20ms" } });
  await bot.crawl([shop.url()]);
  await execute(bot, "update requests set ended_at = null, status = 403, outcome = 'lease-lost' where id = 2");
  await assertClean(bot);
  await execute(
    bot,
    "update requests set started_at = (select started_at + 19 from requests where id = 2) where id = 3",
  );
  assert.deepEqual(breached(await auditOf(bot)), ["gap"]);
});

Deno.test("back-off doubles for each 429 in a row, across a request with no answer", async () => {
  await using shop = await mockSite({ ...SHOP, "/": links("/a", "/b", "/c") });
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  const [{ ended_at: start }] = await requestsOf(bot);
  const replay = async (lastWait) => {
    const rows = [[1000, 429], [3000, 503], [7000, null], [11_000, 429], [11_000 + lastWait, 200]];
    for (const [index, [offset, status]] of rows.entries()) {
      const times = `started_at = ${start + offset}, ended_at = ${start + offset}`;
      await execute(bot, `update requests set ${times}, status = ${status} where id = ${index + 2}`);
    }
    return (await auditOf(bot)).breaches;
  };
  assert.deepEqual(await replay(8000), []);
  const [breach, ...others] = await replay(7999);
  assert.deepEqual([breach.promise, breach.happened, others], ["back-off", "waited 7.999 seconds", []]);
  assert.match(breach.owed, /^8 seconds after/);
});

Deno.test("the longest Crawl-delay among a site's origins binds them all", async () => {
  await using quick = await mockSite(SHOP);
  await using slow = await mockSite({ "/robots.txt": "User-agent: *\nCrawl-delay: 0.05", "/": links() });
  await using bot = await testBot();
  await bot.crawl([slow.url()]);
  await bot.crawl([quick.url()]);
  await assertClean(bot);
  const [before, final] = (await requestsOf(bot)).slice(-2);
  await execute(bot, `update requests set started_at = ${before.ended_at + 49} where id = ${final.id}`);
  assert.match((await auditOf(bot)).breaches[0].owed, /^0.05 seconds .*\(Crawl-delay\)/);
});

Deno.test("a log whose start has been pruned raises no alarm", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot({ keep: { requests: "35d" }, promises: { traceable: true } });
  await bot.crawl([shop.url()], { maxPages: 1 });
  bot.skip(2 * HOUR);
  await bot.crawl();
  bot.skip(35 * DAY - HOUR);
  await bot.crawl();
  const [oldest] = await requestsOf(bot);
  assert.notEqual(oldest.purpose, "robots");
  await assertClean(bot);
  // The copy that the pruned read gave still binds.
  await execute(bot, `update requests set url = '${shop.url("/private")}' where id = ${oldest.id}`);
  assert.deepEqual(breached(await auditOf(bot)), ["robots-first"]);
});

Deno.test("a robots.txt that redirects across sites binds the first origin alone", async () => {
  await using store = await mockSite({ "/rules.txt": "User-agent: *\nDisallow: /private\nCrawl-delay: 0.03" }, {
    address: "127.0.0.3",
  });
  await using relay = await mockSite({ "/on.txt": redirect(store.url("/rules.txt")), "/private": links() }, {
    address: "127.0.0.2",
  });
  await using shop = await mockSite({ ...SHOP, "/robots.txt": redirect(relay.url("/on.txt")) });
  await using bot = await testBot();
  await bot.crawl([shop.url(), relay.url("/private")]);
  assert.deepEqual([shop.pages(), relay.pages().sort()], [["/", "/p/1"], ["/on.txt", "/private"]]);
  await assertClean(bot);
  await execute(bot, `update requests set url = '${shop.url("/private")}' where url = '${shop.url("/p/1")}'`);
  assert.match((await auditOf(bot, { site: shop.address })).breaches[0].owed, /line 2 \("Disallow: \/private"\)/);
});

Deno.test("a login wall on another site stops the site that led there", async () => {
  await using portal = await mockSite({ "/enter": redirect("/login"), "/": links() }, { address: "127.0.0.2" });
  await using shop = await mockSite({ "/": redirect(portal.url("/enter")) });
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  await bot.crawl([portal.url()]);
  assert.deepEqual(portal.pages(), ["/enter", "/"]);
  await assertClean(bot);
  const latest = `(select max(id) from requests where site = '${shop.address}')`;
  await execute(bot, `update requests set started_at = started_at + ${HOUR}, ended_at = null where id = ${latest}`);
  assert.deepEqual(breached(await auditOf(bot)), ["stop-on-refusal"]);
});

Deno.test("each request is held to the policy of its own run", async () => {
  await using agent = await mockSite({ "/": links("/property/1"), "/property/1": ADVERT });
  await using bot = await testBot({ collect: ["property"], promises: { signed: false } });
  await bot.crawl([agent.url()]);
  await execute(bot, `update records set data = '{"description":"Lovely"}'`);
  bot.configure({
    identity: { name: "OtherBot" },
    pace: { min_gap: "30ms", max_gap: "30ms" },
    promises: { signed: true, "facts-only": true },
  });
  bot.skip(HOUR);
  await bot.crawl([agent.url("/more")]);
  bot.configure({ pace: { min_gap: "9s", max_gap: "9s" }, promises: { signed: false, consent: true } });
  const report = await assertClean(bot);
  assert.deepEqual(["signed", "consent", "facts-only"].map((name) => resultFor(report, name).status), [
    "kept",
    "not-checkable",
    "not-checkable",
  ]);
});

Deno.test("an opt-out binds from the next millisecond, and until it is removed", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  await addOptOut(bot.store, shop.address, { by: "form" });
  const { started_at } = (await requestsOf(bot)).at(-1);
  await execute(bot, `update exclusions set created_at = ${started_at}`);
  await assertClean(bot);
  await execute(bot, `update exclusions set created_at = ${started_at - 1}`);
  assert.deepEqual(breached(await auditOf(bot)), ["opt-out"]);
  await execute(bot, `update exclusions set created_at = ${started_at}`);
  bot.skip(8 * DAY);
  await removeOptOut(bot.store, shop.address, "a stranger sent it");
  await bot.crawl();
  assert.equal((await bot.records()).length, 1);
  await assertClean(bot);
});

Deno.test("an unverified opt-out that staff remove in time owes no erasure", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  await addOptOut(bot.store, shop.address, { by: "form" });
  bot.skip(5 * DAY);
  await assertClean(bot);
  await removeOptOut(bot.store, shop.address, "a stranger sent it");
  bot.skip(3 * DAY);
  await bot.crawl();
  await assertClean(bot);
  await execute(bot, "update exclusions set created_by = 'staff'");
  assert.deepEqual(breached(await auditOf(bot)), ["withdraw"]);
});

Deno.test("downtime and pauses are no missed daily read", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  bot.skip(3 * DAY);
  await assertClean(bot);
  await pauseSite(bot.store, shop.address);
  await bot.crawl();
  await assertClean(bot);
  await resumeSite(bot.store, shop.address);
  await assertClean(bot);
  await execute(bot, `update sites set due_at = due_at + ${DAY}`);
  await bot.crawl();
  assert.deepEqual(breached(await auditOf(bot)), ["robots-fresh"]);
});

Deno.test("robots.txt is owed its daily read while it holds all of a site's records", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  shop.routes = { ...SHOP, "/robots.txt": "User-agent: *\nDisallow: /" };
  for (let days = 0; days < 2; days++) {
    bot.skip(1.1 * DAY);
    await bot.crawl();
  }
  assert.deepEqual(await bot.records(), []);
  await assertClean(bot);
  bot.skip(2 * DAY);
  await execute(bot, `update sites set due_at = due_at + ${3 * DAY}`);
  await bot.crawl();
  assert.deepEqual(breached(await auditOf(bot)), ["robots-fresh"]);
});

Deno.test("a long log is read whole, with few examples kept, and other work runs meanwhile", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  await execute(
    bot,
    `with recursive n(i) as (select 1 union all select i + 1 from n where i < 3000)
    insert into requests (run_id, site, url, purpose, gap_ms, user_agent, conditional, started_at, ended_at)
    select run_id, site, url || i, purpose, 0, user_agent, 0, ended_at, ended_at from n, requests where id = 4`,
  );
  let turns = 0;
  let next = setImmediate(function count() {
    turns++;
    next = setImmediate(count);
  });
  const report = await auditOf(bot);
  clearImmediate(next);
  assert.deepEqual([report.requests, report.breachCount, report.breaches.length], [3004, 3000, 20]);
  assert.ok(turns >= 6);
  await assert.rejects(auditOf(bot, { signal: AbortSignal.abort() }), { name: "AbortError" });
});

Deno.test("the command exits 1 on a breach, and --since and --site narrow it", async () => {
  await using shop = await mockSite(SHOP);
  await using other = await mockSite(SHOP, { address: "127.0.0.2" });
  await using bot = await testBot();
  await bot.crawl([shop.url(), other.url()]);
  await execute(bot, `update requests set user_agent = 'Evil\x1b[2J' where url = '${shop.url("/robots.txt")}'`);
  const text = await bot.run("audit");
  assert.equal(text.code, 1);
  assert.match(text.stdout, /identity +BREACHED \(1\)[^]*Breach of identity: +127.0.0.1 .*robots.txt[^]*Evil\\u001b/);

  const elsewhere = await bot.run("audit", "--json", "--site", other.url());
  assert.deepEqual([elsewhere.code, elsewhere.json().map(({ requests }) => requests)], [0, [4]]);
  const { started_at } = (await requestsOf(bot)).find(({ url }) => url === shop.url());
  const since = await bot.run("audit", "--since", new Date(started_at).toISOString());
  assert.deepEqual([since.code, /robots-first +kept/.test(since.stdout)], [0, true]);
  assert.equal((await bot.run("audit", "--site", "typo.example")).code, 2);
});

Deno.test("a run that keeps running is held to the daily read whenever it has caught up", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  bot.skip(3 * DAY);
  await execute(bot, `update sites set due_at = due_at + ${4 * DAY}`);
  const stop = new AbortController();
  const running = bot.crawl([], { keepRunning: true, signal: stop.signal });
  try {
    const caughtUp = bot.store.db.selectFrom("runs").select("id").where("caught_up_at", "is not", null);
    for (let tries = 0; tries < 600 && !await caughtUp.executeTakeFirst(); tries++) await pause(50);
    assert.deepEqual(breached(await audit(bot.store, bot.policy)), ["robots-fresh"]);
  } finally {
    stop.abort();
    await running;
  }
});
