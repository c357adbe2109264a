import assert from "node:assert/strict";
import { chanceFrom } from "../simulation/chance.ts";
import { testBot } from "../support/bot.ts";
import { pause } from "../support/mock-site.ts";
import { assertAllLogged, assertGaps, CHAIN_SCOPE, endlessShops, namesOf, watched } from "./rig.ts";

const [KILLS, AT_ONCE] = [55, 3];

Deno.test(`over ${KILLS} kill -9s no gap is shortened, and no page, record or request is lost`, async () => {
  const chance = chanceFrom(1);
  // The delay is longer than a restart takes, so a run that forgot a site's last request would be early.
  await using shops = await endlessShops(40, { robots: "Crawl-delay: 1.5", delayMs: 10 });
  await using bot = await testBot({
    seeds: shops.seeds,
    scope: CHAIN_SCOPE,
    pace: { sites_at_once: AT_ONCE },
    network: { lease: "3s" },
  });
  for (let kill = 0; kill < KILLS; kill++) {
    const [moment, delay] = [Promise.withResolvers(), chance.between(0, 60)];
    let hitsLeft = chance.between(1, 9);
    shops.onHit = () => void (--hitsLeft === 0 && moment.resolve());
    await using run = watched(bot.spawn(["crawl"]));
    await Promise.race([moment.promise, run.ended.then(({ stderr }) => hitsLeft > 0 && assert.fail(stderr))]);
    await pause(delay);
    run.signal("SIGKILL");
    assert.equal((await run.ended).code, 137);
  }
  const expected = shops.finish();
  const last = await bot.run("crawl");
  assert.equal(last.code, 0, last.stderr);

  assertGaps(shops.sites, 1500);
  assert.deepEqual(namesOf(await bot.records()), expected);
  assert.deepEqual(namesOf(await bot.changes()), expected);
  await assertAllLogged(bot.store, shops.hits());
  // Only a request that a kill cut short is made again, and many kills did cut one short.
  const repeats = shops.hits().length - new Set(shops.hits().map((hit) => hit.url)).size;
  assert.ok(repeats >= KILLS / 5 && repeats <= KILLS * AT_ONCE, `${repeats} requests were made again.`);
  const audit = await bot.run("audit");
  assert.equal(audit.code, 0, audit.stdout + audit.stderr);
});
