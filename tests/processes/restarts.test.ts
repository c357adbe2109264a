import assert from "node:assert/strict";
import { join } from "node:path";
import { ROOT, testBot } from "../support/bot.ts";
import { gapsIn, links, mockSite, pause, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { assertAllLogged, assertGaps, CHAIN_SCOPE, endlessShops, namesOf, watched } from "./rig.ts";

const pace = { min_gap: "150ms", max_gap: "150ms" };

Deno.test("two overlapping runs share each gap, and fetch no page twice", async () => {
  await using shops = await endlessShops(4, { delayMs: 30 });
  await using bot = await testBot({ seeds: shops.seeds, scope: CHAIN_SCOPE, pace: { ...pace, sites_at_once: 2 } });
  await using first = watched(bot.spawn(["crawl"]));
  await using second = watched(bot.spawn(["crawl"]));
  await first.until("each site has gone from one run to the other", async () => {
    const turns = await bot.store.db.selectFrom("requests").select(["site", "run_id"]).distinct().execute();
    return turns.length === 2 * shops.sites.length && shops.hits().length > 40;
  });
  const expected = shops.finish();
  for (const { code, stderr } of await Promise.all([first.ended, second.ended])) assert.equal(code, 0, stderr);

  assertGaps(shops.sites, 150);
  assert.deepEqual(namesOf(await bot.records()), expected);
  assert.equal(new Set(shops.hits().map((hit) => hit.url)).size, shops.hits().length);
});

Deno.test("Crawl-delay and Retry-After outlive a restart", async () => {
  const pages = { "/": links("/a"), "/a": productPage("A") };
  const throttle = (retryAfter) => ({ status: 429, headers: { "retry-after": retryAfter } });
  await using slow = await mockSite({ "/robots.txt": "User-agent: *\nCrawl-delay: 4", ...pages });
  await using busy = await mockSite({ "/": () => busy.log.length > 2 ? links() : throttle("6") }, {
    address: "127.0.0.2",
  });
  await using shut = await mockSite({ "/": throttle("86400") }, { address: "127.0.0.3" });
  await using bot = await testBot({ seeds: [slow.url(), busy.url(), shut.url()], scope: CHAIN_SCOPE });
  {
    await using first = watched(bot.spawn(["crawl"]));
    await first.until("each site has asked for its wait", () => slow.log[0] && busy.log[1] && shut.log[1]);
    first.signal("SIGTERM");
    await first.ended;
  }
  const second = await bot.run("crawl", "--json");
  assert.equal(second.code, 0, second.stderr);

  assert.deepEqual([slow.pages(), busy.pages(), shut.pages()], [["/", "/a"], ["/", "/"], ["/"]]);
  assertGaps([slow], 4000);
  assert.ok(gapsIn(busy.log)[1] >= 6000);
  assert.deepEqual(second.json()[0].waiting.map(({ site }) => site), [shut.address]);
});

/** In a process group of its own, as a terminal would start it. */
function startTask(bot) {
  const args = ["task", "--config", join(ROOT, "deno.json"), "crawl"];
  const env = { NO_COLOR: "1", INIT_CWD: bot.folder.path };
  return new Deno.Command(Deno.execPath(), {
    args,
    env,
    cwd: bot.folder.path,
    detached: true,
    stdout: "piped",
    stderr: "piped",
  })
    .spawn();
}

const INTERRUPTIONS = {
  "Ctrl-C": [(bot) => bot.spawn(["crawl"]), (run) => run.signal("SIGINT")],
  "SIGTERM": [(bot) => bot.spawn(["crawl"]), (run) => run.signal("SIGTERM")],
  "Ctrl-C to `deno task crawl`": [startTask, (run) => Deno.kill(-run.pid, "SIGINT")],
  "SIGTERM to `deno task crawl`": [startTask, (run) => run.signal("SIGTERM")],
};

for (const [name, [start, interrupt]] of Object.entries(INTERRUPTIONS)) {
  Deno.test(`${name} finishes the requests in flight, and loses nothing`, async () => {
    await using shops = await endlessShops(3);
    await using bot = await testBot({ seeds: shops.seeds, scope: CHAIN_SCOPE, pace });
    const answers = Promise.withResolvers();
    shops.onHit = ({ path }) => path === "/p/1" && answers.promise;
    await using run = watched(start(bot));
    await run.until("each site has a request in flight", () => shops.sites.every((site) => site.log.length === 3));
    const expected = shops.finish();
    interrupt(run);
    await pause(500);
    answers.resolve();

    const { code, stdout, stderr } = await run.ended;
    assert.equal(code, 0, stderr);
    assert.match(stdout, /^Interrupted/);
    assert.ok((await bot.records()).length >= 3);
    const open = await bot.store.db.selectFrom("requests").selectAll().where("ended_at", "is", null).execute();
    assert.deepEqual(open, []);
    await bot.crawl();
    assert.deepEqual(namesOf(await bot.records()), expected);
    for (const site of shops.sites) assert.deepEqual(site.paths(), ["/robots.txt", "/", "/p/1", "/p/2"]);
  });
}

testOnBothEngines("`optout add` stops another process's crawl before its next request", async (database) => {
  await using shops = await endlessShops(2);
  await using bot = await testBot({ database, seeds: shops.seeds, scope: CHAIN_SCOPE, pace });
  const [leaver, stayer] = shops.sites;
  let optOut;
  // The opt-out is made while this request is in flight, so any later one would be a breach.
  shops.onHit = async ({ url }) =>
    url === leaver.url("/p/3") && (optOut = await bot.run("optout", "add", leaver.address));
  await using run = watched(bot.spawn(["crawl"]));
  await run.until("the site has opted out", () => optOut);
  assert.equal(optOut.code, 0, optOut.stderr);
  const expected = shops.finish().filter((name) => name.startsWith(`${stayer.address} `));
  assert.equal((await run.ended).code, 0);

  assert.deepEqual(leaver.paths(), ["/robots.txt", "/", "/p/1", "/p/2", "/p/3"]);
  assert.deepEqual(namesOf(await bot.records()), expected);
  assert.ok((await bot.changes({ site: leaver.address })).every((change) => change.change === "withdrawn"));
  await assertAllLogged(bot.store, shops.hits());
});
