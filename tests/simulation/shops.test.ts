import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { DAY, HOUR, SECOND } from "../../src/core/time.ts";
import { breachesIn, type Entry, readRobots } from "./checker.ts";
import { priceText, Shop, skuOf } from "./shop.ts";
import { BOT, SEED, Simulation } from "./simulation.ts";
import { STORIES, trade } from "./stories.ts";

const [DAYS, SITES] = [40, 200];
const USER_AGENT = `Mozilla/5.0 (compatible; ${BOT}/1.0; +https://bot.example/bot)`;

const isDenial = ({ status }: Entry) => status === 401 || status === 403;
/** Under `parts`, a status stops the site on robots.txt or the seed, or as the third in a row. */
const isRefusal = (entry: Entry, index: number, log: Entry[]) =>
  entry.body?.includes("anubis") || entry.headers?.location === "/login" || isDenial(entry) && (
      /example\/(robots.txt)?$/.test(entry.url) ||
      log.slice(0, index).filter((earlier) => earlier.status && !isRobots(earlier)).slice(-2).every(isDenial)
    );
const isRobots = ({ url }: Entry) => url?.endsWith("/robots.txt");
const isPage = ({ url }: Entry) => url?.includes("/p/");
const answered = (status: number, where = (_: Entry) => true) => (log: Entry[]) =>
  log.some((entry) => entry.status === status && where(entry));
const served = (text: string) => (log: Entry[]) => log.some((entry) => entry.body?.includes(text));
const thenRead = (event) => (log: Entry[]) => log.some(event) && answered(200, isPage)(log.slice(log.findIndex(event)));

/** Each must be found in some site's log, or the simulation has not tested it. */
const EVENTS = {
  "a page disallowed": served("Disallow: /p/1"),
  "pages read under a long Crawl-delay": thenRead((entry) => entry.body?.includes("Crawl-delay: 900")),
  "a Crawl-delay that leaves no room": served("Crawl-delay: 43200"),
  "a recovery from a failing robots.txt": thenRead((entry) => isRobots(entry) && entry.status >= 500),
  "a missing robots.txt": answered(404, isRobots),
  "a robots.txt on another host": answered(200, ({ url }) => url.startsWith("https://static.")),
  "a 429 with Retry-After in seconds": answered(429, ({ headers }) => headers["retry-after"] === "100000"),
  "a 503 with Retry-After as a date": answered(503, ({ headers }) => headers["retry-after"]?.endsWith("GMT")),
  "a time-out": (log) => log.some((entry) => entry.endedAt - entry.at >= 30 * SECOND),
  "a return after a 403": thenRead((entry) => entry.status === 403),
  "a return after a challenge": thenRead((entry) => entry.body?.includes("anubis")),
  "a return after a login wall": thenRead((entry) => entry.headers?.location === "/login"),
  "a second refusal": (log) => log.filter(isRefusal).length === 2,
  "a return after an opt-out": thenRead((entry) => entry.note === "opted out"),
  "noindex in a page": served('content="noindex'),
  "noindex in a header": answered(200, ({ headers }) => "x-robots-tag" in headers),
  "a page that moved": answered(200, ({ url }) => /\/www\..*\/p\//.test(url)),
  "a 304 by ETag": answered(304, ({ sent }) => "if-none-match" in sent),
  "a 304 by date": answered(304, ({ sent }) => "if-modified-since" in sent),
  "a sitemap": served("<urlset>"),
};

/** Whether the site's log shows that the bot must be keeping away, and so must hold nothing from it. */
function hasSentBotAway({ log }: Shop, now: number) {
  return log.findLast((entry) => entry.note)?.note === "opted out" ||
    log.filter(isRefusal).some((entry) => entry.endedAt < now && entry.endedAt + 30 * DAY > now);
}

/** What a visitor who obeys the shop's rules would find there now. */
function onShow(shop: Shop, now: number) {
  const rules = readRobots(shop.robots, BOT);
  if (hasSentBotAway(shop, now) || rules.delay >= 12 * HOUR) return [];
  const signal = shop.robots.includes("ai-train=no") ? "no" : undefined;
  return [...shop.products]
    .filter(([path, { state }]) => state === "moved" ? readRobots(shop.twinRobots, BOT).allows(path) : !state)
    .filter(([path]) => rules.allows(path))
    .map(([path, { price }]) => `${shop.name} ${skuOf(path)} ${priceText(price)} ${signal}`);
}

const inBrief = ({ site, key, data, signals }) => `${site} ${key} ${data.price} ${signals["ai-train"]}`;

Deno.test(`${DAYS} days of hourly runs against ${SITES} shops (seed ${SEED})`, async (t) => {
  await using simulation = new Simulation();
  const { chance, clock } = simulation;
  const stories = Object.entries(STORIES);
  const shops = Array.from({ length: SITES }, (_, index) => {
    const [title, story] = stories[index % stories.length];
    const name = `${title.toLowerCase().replace(/\W+/g, "-")}-${index}.example`;
    const shop = new Shop(name, chance.pick(["etag", "etag", "last-modified", undefined]));
    trade(shop, simulation, chance);
    story(shop, simulation, chance);
    return shop;
  });

  // Each day, between runs, a customer follows the change feed and an inspector looks at the export.
  const feed = [];
  const replica = new Map();
  const exported = async () => (await Array.fromAsync(simulation.store.records())).map(inBrief).sort();
  for (let day = 1; day <= DAYS; day++) {
    simulation.at(day * DAY - SECOND, async (now) => {
      for await (const change of simulation.store.changes({ after: feed.at(-1)?.cursor })) {
        feed.push(change);
        if (change.record) replica.set(`${change.site} ${change.key}`, inBrief(change.record));
        else replica.delete(`${change.site} ${change.key}`);
      }
      assert.deepEqual([...replica.values()].sort(), await exported(), `the feed and the export differ on day ${day}`);
      const away = new Set(shops.filter((shop) => hasSentBotAway(shop, now)).map((shop) => shop.name));
      const replayed = await Array.fromAsync(simulation.store.changes());
      assert.deepEqual(replayed.filter((change) => change.record && away.has(change.site)), []);
    });
  }
  await simulation.run(DAYS, shops);

  await t.step("the sites' logs show no breach", () => {
    const terms = { name: BOT, userAgent: USER_AGENT, gap: 2 * SECOND, signed: true, until: clock.now() };
    assert.deepEqual(shops.flatMap((shop) => breachesIn(shop.log, terms)), []);
  });

  await t.step("the audit agrees", async () => {
    const { breaches, requests } = await audit(simulation.store, simulation.policy);
    assert.deepEqual(breaches, []);
    assert.equal(requests, shops.flatMap((shop) => shop.log).filter((entry) => entry.url).length);
  });

  await t.step("every kind of event happened", () => {
    assert.deepEqual(Object.keys(EVENTS).filter((event) => !shops.some((shop) => EVENTS[event](shop.log))), []);
    assert.deepEqual(
      new Set(feed.map((change) => change.reason ?? change.change)),
      new Set("added updated gone not-found removed noindex disallowed blocked opt-out expired".split(" ")),
    );
  });

  await t.step("the export is what the sites now show", async () => {
    const [found, shown] = [new Set(await exported()), new Set(shops.flatMap((shop) => onShow(shop, clock.now())))];
    assert.ok(shown.size > 2 * SITES);
    assert.deepEqual({ stale: [...found.difference(shown)], missing: [...shown.difference(found)] }, {
      stale: [],
      missing: [],
    });
  });

  await t.step("the request log is the sites' logs", async () => {
    const logged = await simulation.store.db.selectFrom("requests").select(["url", "started_at"]).execute();
    const seen = shops.flatMap((shop) => shop.log).filter((entry) => entry.url);
    assert.deepEqual(
      logged.map(({ url, started_at }) => `${started_at} ${url}`).sort(),
      seen.map(({ url, at }) => `${at} ${url}`).sort(),
    );
  });
});
