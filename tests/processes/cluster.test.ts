import assert from "node:assert/strict";
import { assertCountsAreTrue } from "../store/fixtures.ts";
import { testBot } from "../support/bot.ts";
import { atADistance } from "../support/distant-postgres.ts";
import { pause } from "../support/mock-site.ts";
import { PASSWORD, postgresMissing, startPostgres } from "../support/postgres.ts";
import { assertAllLogged, assertGaps, CHAIN_SCOPE, endlessShops, namesOf, watched, withClockOff } from "./rig.ts";

const GAP = 2000;

/** Each machine's version shows in its user agent, which tells the sites' logs who asked. */
const MACHINES = [
  { version: "1.0", clock: "+0", atOnce: 16 },
  { version: "2.0", clock: "+3h", atOnce: 16 },
  { version: "3.0", clock: "-2d", atOnce: 16 },
  // With a second site, the freeze could fall between that one's lease check and its send: the one stated limit.
  { version: "4.0", clock: "+40d", atOnce: 1 },
];

Deno.test("four processes 5 ms from the server share 200 sites through a kill, a freeze and a restart of the server", {
  ignore: postgresMissing,
}, async () => {
  await using server = await startPostgres();
  using link = await atADistance(await server.createDatabase(), 5);
  await using shops = await endlessShops(200, { delayMs: 20 });
  await using bot = await testBot({
    database: link.url,
    seeds: shops.seeds,
    scope: CHAIN_SCOPE,
    pace: { min_gap: `${GAP}ms`, max_gap: `${GAP}ms` },
    network: { lease: "5s" },
  });
  await using stack = new AsyncDisposableStack();
  const [steady, killed, behind, frozen] = MACHINES.map(({ version, clock, atOnce }) => {
    bot.configure({ identity: { version }, pace: { sites_at_once: atOnce } });
    Deno.copyFileSync(bot.policy.file, bot.folder.file(`${version}.toml`));
    const run = watched(bot.spawn(["crawl", "--config", `${version}.toml`], { env: withClockOff(clock) }));
    return { ...stack.use(run), version, sent: (hit) => hit.headers["user-agent"].includes(`TestBot/${version}`) };
  });

  const feed = [];
  const readOn = async () => void feed.push(...await bot.changes({ after: feed.at(-1)?.cursor }));
  let following = true;
  const reader = (async () => {
    for (; following; await pause(200)) await readOn();
  })();
  stack.defer(() => (following = false, reader));

  async function untilAllFetch(...machines) {
    const earlier = new Set(shops.hits());
    const fetches = (machine) => shops.hits().some((hit) => !earlier.has(hit) && machine.sent(hit));
    for (const machine of machines) await machine.until(`machine ${machine.version} fetches`, () => fetches(machine));
  }

  /** Signals the machine when it has half of a product's page, and waits until another has fetched that page. */
  async function strikeInMidResponse(machine, signal: Deno.Signal) {
    let struck;
    shops.onHit = async (hit, response, body) => {
      if (struck || !machine.sent(hit) || !hit.path.startsWith("/p/")) return;
      struck = hit;
      response.writeHead(200, { "content-type": "text/html" }).write(body.slice(0, 100));
      await pause(50);
      machine.signal(signal);
      await pause(50);
      response.end(body.slice(100));
    };
    const takenOver = () => shops.hits().some((hit) => hit.url === struck?.url && hit.startedAt > struck.endedAt);
    await steady.until(`a site is taken over after ${signal}`, takenOver);
  }

  await untilAllFetch(steady, killed, behind, frozen);
  await strikeInMidResponse(killed, "SIGKILL");
  await strikeInMidResponse(frozen, "SIGSTOP");
  frozen.signal("SIGCONT");
  await untilAllFetch(frozen);
  await server.restart("immediate");
  await untilAllFetch(steady, behind, frozen);

  const expected = shops.finish();
  for (const { code, stdout, stderr } of await Promise.all([steady.ended, behind.ended, frozen.ended])) {
    assert.equal(code, 0, stderr);
    assert.ok(!(stdout + stderr).includes(PASSWORD));
  }
  following = false;
  await reader;
  await readOn();

  assertGaps(shops.sites, GAP);
  await assertAllLogged(bot.store, shops.hits());
  assert.deepEqual(namesOf(await bot.records()), expected);
  assert.deepEqual(namesOf(feed), expected);
  await assertCountsAreTrue(bot.store);
  const [changes, audit] = await Promise.all([bot.run("export", "--changes"), bot.run("audit")]);
  assert.deepEqual(changes.json(), feed);
  assert.equal(audit.code, 0, audit.stdout + audit.stderr);
});
