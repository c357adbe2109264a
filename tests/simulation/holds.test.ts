import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { DAY, HOUR, SECOND } from "../../src/core/time.ts";
import { addOptOut, removeOptOut } from "../../src/registers/opt-outs.ts";
import { CHALLENGES } from "../support/challenges.ts";
import { countRows } from "../support/large-site.ts";
import { productPage, redirect } from "../support/mock-site.ts";
import { breachesIn } from "./checker.ts";
import { Shop } from "./shop.ts";
import { BOT, SEED, Simulation } from "./simulation.ts";

const DAYS = 44;
const ALL = ["SKU-0", "SKU-1", "SKU-2", "SKU-3"];
const on = (paths: RegExp, reply) => (url: URL) => paths.test(url.pathname) && reply;
const PAGES = /^\/(p\/|$)/;
const NOINDEX = `<meta name="robots" content="noindex">`;

/**
 * What the site answers while it blocks, which items that covers, and how many days their hold may last.
 * `answers` is how many it may take to show that the block covers them all.
 */
const BLOCKS = {
  "firewall": { trouble: () => ({ status: 403 }), days: 30 },
  "pay-wall": { trouble: on(PAGES, { status: 402 }), answers: 3, days: 30 },
  "challenge": { trouble: on(PAGES, CHALLENGES.find(({ vendor }) => vendor === "Anubis")), days: 30 },
  "login-wall": { trouble: on(PAGES, redirect("/login")), days: 30 },
  "one-451": { trouble: on(/^\/p\/1/, { status: 451 }), keys: ["SKU-1"], days: 30 },
  "staging": { trouble: on(/robots/, { body: "User-agent: *\nDisallow: /" }), days: 6 },
  "one-disallow": {
    trouble: on(/robots/, { body: "User-agent: *\nDisallow: /private\nDisallow: /p/1" }),
    keys: ["SKU-1"],
    days: 6,
  },
  "noindex": { trouble: on(/^\/p\/1/, { body: productPage("SKU-1", "1.00", NOINDEX) }), keys: ["SKU-1"], days: 6 },
  "noindex-header": { trouble: on(/^\/p\/1/, { headers: { "x-robots-tag": "noindex" } }), keys: ["SKU-1"], days: 6 },
  "form": { optOut: "form", days: 6 },
  "staff": { optOut: "staff", days: 0 },
};

Deno.test(`passing and lasting blocks of each cause (seed ${SEED})`, async (t) => {
  await using simulation = new Simulation(2);
  const { start, chance } = simulation;
  const cases = Object.entries(BLOCKS).flatMap(([name, block]) =>
    (block.days > 0 ? [false, true] : [true]).map((lasts) => {
      const validator = chance.pick(["etag", "last-modified", undefined]);
      const shop = new Shop(`${lasts ? "lasting" : "passing"}-${name}.example`, validator);
      return { keys: ALL, answers: 1, ...block, shop, lasts, metAt: undefined, before: undefined, hiddenOn: 0 };
    })
  );
  const recordsOf = ({ name }: Shop) => Array.fromAsync(simulation.store.records({ site: name }));
  const feedOf = ({ name }: Shop) => Array.fromAsync(simulation.store.changes({ site: name }));
  const storedOf = async ({ shop, keys }) => {
    const theirs = `site = '${shop.name}' and key in ('${keys.join("', '")}')`;
    return await countRows(simulation.store, `records where ${theirs}`) +
      await countRows(simulation.store, `changes where ${theirs} and record is not null`);
  };

  for (const one of cases) {
    const { shop, lasts, optOut, trouble } = one;
    for (let id = 0; id < 4; id++) shop.change(id, start, {});
    simulation.at(HOUR, (now) => shop.change(1, now, { price: 250 }));
    const from = chance.between(1.6 * DAY, 2.4 * DAY);
    simulation.at(from, async (now) => {
      one.before = { records: await recordsOf(shop), feed: await feedOf(shop) };
      if (optOut) return void (one.metAt = now);
      // A passing block lasts for a day from when the bot first meets it.
      shop.trouble = (url, now) => {
        const reply = (lasts || now < (one.metAt ?? now) + DAY) && trouble(url);
        if (reply && (--one.answers <= 0 || url.pathname === "/")) one.metAt ??= now;
        return reply;
      };
    });
    if (!optOut) continue;
    simulation.tell(from + 1, shop, "opted out", (store) => addOptOut(store, shop.name, { by: optOut }));
    if (lasts) continue;
    simulation.tell(from + 2 * DAY, shop, "opted back in", (store) => removeOptOut(store, shop.name, "a prank"));
  }

  const faults = new Set<string>();
  const replica = new Set<string>();
  let cursor;
  for (let hour = 11; hour < DAYS * 24; hour += hour < 10 * 24 ? 12 : 24) {
    simulation.at(hour * HOUR, async (now) => {
      for await (const change of simulation.store.changes({ after: cursor })) {
        replica[change.record ? "add" : "delete"](`${change.site} ${change.key}`);
        cursor = change.cursor;
      }
      const exported = await Array.fromAsync(simulation.store.records(), ({ site, key }) => `${site} ${key}`);
      assert.deepEqual(replica, new Set(exported), `the feed and the export differ at hour ${hour}`);
      for (const one of cases.filter(({ metAt }) => metAt !== undefined)) {
        const { shop, keys, lasts, days } = one;
        const age = (now - one.metAt) / DAY;
        const shown = [...await recordsOf(shop), ...(await feedOf(shop)).filter(({ record }) => record)];
        const isShown = shown.some(({ key }) => keys.includes(key));
        if (!isShown) one.hiddenOn++;
        if (isShown && age > 0.5 && (lasts || age < 1)) faults.add(`${shop.name} is shown`);
        const stored = await storedOf(one);
        if (stored === 0 && (!lasts || age < days)) faults.add(`${shop.name} was erased too soon`);
        if (stored > 0 && lasts && age > days + 1) faults.add(`${shop.name} was not erased on time`);
      }
    });
  }
  await simulation.run(DAYS, cases.map(({ shop }) => shop));

  await t.step("nothing hidden shows, and all that lasts is erased on time", () => {
    assert.deepEqual([...faults], []);
    assert.deepEqual(cases.filter(({ hiddenOn }) => hiddenOn === 0).map(({ shop }) => shop.name), []);
  });

  await t.step("all that a passing block held has returned whole", async () => {
    const identities = (records) => records.map(({ key, firstSeen, data }) => `${key} ${firstSeen} ${data.price}`);
    for (const { shop, before } of cases.filter(({ lasts }) => !lasts)) {
      assert.deepEqual([before.records.length, before.feed.length], [4, 5], shop.name);
      assert.deepEqual(identities(await recordsOf(shop)), identities(before.records), shop.name);
      assert.deepEqual((await simulation.clock.run(feedOf(shop))).slice(0, 5), before.feed, shop.name);
    }
    assert.equal(await countRows(simulation.store, "holds"), 0);
  });

  await t.step("neither the sites' logs nor the audit show a breach", async () => {
    const userAgent = cases[0].shop.log[0].sent["user-agent"];
    const terms = { name: BOT, userAgent, gap: 2 * SECOND, signed: true, until: simulation.clock.now() };
    assert.deepEqual(cases.flatMap(({ shop }) => breachesIn(shop.log, terms)), []);
    assert.deepEqual((await audit(simulation.store, simulation.policy)).breaches, []);
  });
});
