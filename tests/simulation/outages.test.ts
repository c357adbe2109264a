import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { DAY, HOUR, SECOND } from "../../src/core/time.ts";
import { siteStatus } from "../../src/operations/sites/site-status.ts";
import { redirect } from "../support/mock-site.ts";
import { Catalogue } from "./catalogue.ts";
import { breachesIn } from "./checker.ts";
import { BOT, SEED, Simulation } from "./simulation.ts";

const ITEMS = 10;
const SORRY = "<title>Back soon</title><p>We are down for maintenance.</p>";
const pages = (reply) => (url: URL) => url.pathname !== "/robots.txt" && reply;
const toMaintenance = (status: number, there) => (url: URL) =>
  url.pathname === "/maintenance.html" ? there : redirect("/maintenance.html", status);

const OUTAGES = {
  "302": toMaintenance(302, { body: SORRY }),
  "301": toMaintenance(301, { body: SORRY }),
  "302-to-503": toMaintenance(302, { status: 503 }),
  "302-elsewhere": (url: URL) =>
    url.hostname.startsWith("status.") ? { body: SORRY } : redirect(`https://status.${url.hostname}/`),
  "200": pages({ body: SORRY }),
  "404": () => ({ status: 404 }),
  "500": pages({ status: 500 }),
  "503": pages({ status: 503 }),
  "503-with-robots": () => ({ status: 503 }),
  "silence": pages({ silence: "hangs-up" }),
  "404-for-items": (url: URL) => url.pathname.includes("item") && { status: 404 },
  "302-for-items": (url: URL) => /item|maint/.test(url.pathname) && toMaintenance(302, { body: SORRY })(url),
};
/** Each begins just before most pages fall due. The last outlasts the records. */
const SPELLS = {
  "2d": { from: 0.9 * DAY, length: 2 * DAY, kinds: /./ },
  "3h": { from: 5.7 * DAY, length: 3 * HOUR, kinds: /^302($|-to|-for)/ },
  "late": { from: 5.5 * DAY, length: 2 * DAY, kinds: /^(302|404|503|503-with-robots)$/ },
};

async function assertNoBreach(simulation: Simulation, sites: Catalogue[]) {
  const userAgent = sites[0].log[0].sent["user-agent"];
  const terms = { name: BOT, userAgent, gap: 2 * SECOND, signed: true, until: simulation.clock.now() };
  assert.deepEqual(sites.flatMap((site) => breachesIn(site.log, terms)), []);
  assert.deepEqual((await audit(simulation.store, simulation.policy)).breaches, []);
}

Deno.test(`outages of each kind and length (seed ${SEED})`, async (t) => {
  await using simulation = new Simulation(2);
  const { start, chance } = simulation;
  const live = async (site: string) => (await Array.fromAsync(simulation.store.records({ site }))).length;
  const cases = Object.entries(OUTAGES).flatMap(([kind, trouble]) =>
    Object.entries(SPELLS).filter(([, { kinds }]) => kinds.test(kind)).map(([spell, { from, length }]) => {
      // Without prices on its cards, a shop's items all fall due on its first day.
      const options = {
        items: ITEMS,
        categories: 2,
        cards: spell === "2d" ? "none" : "same",
        etags: chance.next() < 0.5,
      };
      const site = new Catalogue(`${kind}-${spell}.example`, options);
      const seen = { site, kind, spell, from: start + from, until: start + from + length } as never;
      simulation.at(from, () => site.trouble = trouble);
      simulation.at(from + length, async () => {
        seen.liveAtEnd = await live(site.name);
        seen.warnings = (await siteStatus(simulation.store, site.name)).warnings.join();
        site.trouble = undefined;
      });
      simulation.at(from + length + DAY, async () => seen.liveAfter = await live(site.name));
      return seen;
    })
  );
  await simulation.run(9, cases.map(({ site }) => site));
  const changes = await simulation.store.db.selectFrom("changes").select(["site", "reason"]).execute();
  const failing = (test) => cases.filter((seen) => !test(seen)).map(({ site }) => site.name);

  await t.step("the records are all back within a day of recovery", () => {
    assert.deepEqual(failing(({ liveAfter }) => liveAfter === ITEMS), []);
  });

  await t.step("none is withdrawn, except by the promised expiry", () => {
    const reasons = ({ site }) =>
      new Set(changes.flatMap((change) => change.site === site.name && change.reason || []));
    assert.deepEqual(failing((seen) => [...reasons(seen)].join() === (seen.spell === "late" ? "expired" : "")), []);
    assert.deepEqual(failing(({ spell, liveAtEnd }) => liveAtEnd === (spell === "late" ? 0 : ITEMS)), []);
  });

  await t.step("a site that is down is probed gently, and its status says so", () => {
    // Where robots.txt meets a 503, no page is asked for at all.
    const isDown = ({ kind, spell }) => spell === "2d" && !/items|robots|to-503/.test(kind);
    const busiestHour = ({ site, from, until }) => {
      const asked = site.log.filter(({ at, url }) => at >= from && at < until && !/robots|maint|status\./.test(url));
      return Math.max(
        ...[...Map.groupBy(asked, ({ at }) => Math.floor(at / HOUR)).values()].map((some) => some.length),
      );
    };
    assert.deepEqual(failing((seen) => !isDown(seen) || busiestHour(seen) < ITEMS), []);
    assert.deepEqual(failing((seen) => !isDown(seen) || /seems to be down/.test(seen.warnings)), []);
  });

  await t.step("no promise is broken", () => assertNoBreach(simulation, cases.map(({ site }) => site)));
});

Deno.test(`catalogues larger than a day's requests, whose prices all change daily (seed ${SEED})`, async (t) => {
  await using simulation = new Simulation();
  // This leaves 24 requests a day, and 144 in `revisit.max`.
  const [fits, tooLarge] = [70, 150].map((items) =>
    new Catalogue(`shop-${items}.example`, { items, categories: 2, perPage: 60 })
  );
  for (const site of [fits, tooLarge]) {
    site.robots += "\nCrawl-delay: 3590";
    for (let day = 1; day < 26; day++) simulation.at(day * DAY, (now) => site.trade(1, now, simulation.chance));
    simulation.at(12 * DAY, () => site.prices.set(5000, 999));
  }
  await simulation.run(26, [fits, tooLarge]);

  await t.step("every product is found, a new one too", () => {
    for (const site of [fits, tooLarge]) {
      assert.deepEqual([...site.prices.keys()].filter((id) => site.readsOf(id).length === 0), []);
    }
  });

  await t.step("where it fits, each is read within revisit.max", () => {
    const late = [...fits.prices.keys()].filter((id) => {
      const listedAt = simulation.start + (id === 5000 ? 12 * DAY : 0);
      const times = [listedAt, ...fits.readsOf(id).map(({ at }) => at), simulation.clock.now()];
      return times.some((at, index) => at - times[index - 1] > 6 * DAY);
    });
    assert.deepEqual(late, []);
  });

  await t.step("where it does not, status gives the numbers and what to change", async () => {
    const warnings = async ({ name }) => (await siteStatus(simulation.store, name)).warnings.join();
    assert.match(
      await warnings(tooLarge),
      /151 pages at its Crawl-delay of 59\.8m take 6\.3d, and only 144 fit\. Raise/,
    );
    assert.doesNotMatch(await warnings(fits), /revisit\.max/);
  });

  await t.step("no promise is broken", () => assertNoBreach(simulation, [fits, tooLarge]));
});
