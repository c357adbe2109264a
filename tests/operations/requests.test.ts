import assert from "node:assert/strict";
import { UsageError } from "../../src/core/errors.ts";
import { DAY, HOUR, isoTime } from "../../src/core/time.ts";
import { requestLog } from "../../src/operations/log/requests.ts";
import { traceRequest } from "../../src/operations/log/trace.ts";
import { execute } from "../audit/support.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const SHOP = { "/": links("/p/1?size=é", "/p/2"), "/p/2": links() };
const PATH = "/p/1?size=%C3%A9";
const timeOf = (site, path) => isoTime(site.log.find((hit) => hit.path === path).startedAt);

testOnBothEngines("the log is the servers' own, filtered by site and URL", async (database) => {
  await using shop = await mockSite(SHOP);
  await using other = await mockSite(SHOP, { address: "127.0.0.2" });
  await using bot = await testBot({ database });
  await bot.crawl([shop.url(), other.url()]);
  const urls = (query) => Array.fromAsync(requestLog(bot.store, query), ({ url }) => url);
  assert.equal((await urls({})).length, shop.log.length + other.log.length);
  assert.deepEqual(await urls({ site: other.url() }), other.log.map(({ url }) => url));
  for (
    const url of [shop.url(PATH), `127.0.0.1:${shop.port}/p/1?size=é`, "/p/1?size=%c3%a9", `"GET ${PATH} HTTP/1.1"`]
  ) {
    assert.deepEqual(await urls({ site: shop.address, url }), [shop.url(PATH)], url);
  }
  for (const query of [{ url: PATH }, { site: "no site" }, { ip: "1.2.3" }, { site: other.address, url: shop.url() }]) {
    await assert.rejects(urls(query), UsageError);
  }
});

Deno.test("a request is ours, not ours, or cannot be told", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot();
  await bot.crawl([shop.url()]);
  bot.skip(DAY);
  const at = timeOf(shop, PATH);
  const ask = (query) => traceRequest(bot.store, { at, url: shop.url(PATH), ...query });
  const answer = async (query) => (await ask(query)).answer;

  assert.equal(await answer({}), "ours");
  assert.equal(await answer({ ip: "::ffff:127.0.0.1" }), "ours");
  assert.equal(await answer({ ip: "127.0.0.1:50123" }), "ours");
  assert.equal(await answer({ url: shop.url("/p/3"), ip: "127.0.0.1" }), "not ours");
  assert.equal(await answer({ url: undefined }), "cannot tell");
  assert.match((await ask({ ip: "203.0.113.7" })).why, /behind NAT/);
  assert.equal(await answer({ ip: "203.0.113.7" }), "cannot tell");

  const late = await ask({ at: isoTime(Date.parse(at) + 1.5 * HOUR).replace("Z", "") });
  assert.equal(late.answer, "cannot tell");
  assert.equal(await answer({ at: late.at }), "not ours");
  assert.match(late.notes.join(" "), /read as UTC.*1.5h away/);
  assert.equal(await answer({ at: late.at, within: 2 * HOUR }), "ours");
  for (const away of [-DAY, 2 * DAY]) assert.equal(await answer({ at: isoTime(Date.parse(at) + away) }), "cannot tell");
  await assert.rejects(ask({ at: "2026-12-25" }), /time of day/);

  await execute(bot, "update requests set local_address = '93.184.216.34'");
  assert.deepEqual([await answer({ ip: "93.184.216.34" }), await answer({ ip: "93.184.216.35" })], [
    "ours",
    "not ours",
  ]);
});

Deno.test("public addresses count as they were for the run", async () => {
  await using shop = await mockSite(SHOP);
  await using bot = await testBot({ network: { public_addresses: ["203.0.113.7"] } });
  await bot.crawl([shop.url()]);
  bot.configure({ network: { public_addresses: ["203.0.113.8"] } });
  const ask = (ip, ...more) => bot.run("requests", "--site", shop.address, "--url", PATH, "--ip", ip, ...more);
  const at = timeOf(shop, PATH);
  assert.match((await ask("203.0.113.7", "--at", at)).stdout, /^Ours\. [^]*404 +not found +127.0.0.1 +http/);
  assert.equal((await ask("203.0.113.8", "--at", at, "--json")).json()[0].answer, "not ours");
  assert.deepEqual((await ask("203.0.113.7", "--json")).json().map(({ status }) => status), [404]);
  assert.deepEqual((await ask("203.0.113.8", "--json")).json(), []);
  assert.equal((await ask("203.0.113.7", "--at", "yesterday")).code, 2);
});
