import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { DAY } from "../../src/core/time.ts";
import { testBot } from "../support/bot.ts";
import { CHALLENGES } from "../support/challenges.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";

const FORBIDDEN = { status: 403 };
const breaches = async (bot) => (await audit(bot.store, bot.policy)).breaches.map((breach) => breach.promise);
const stopped = async ({ store }) =>
  (await store.db.selectFrom("sites").select("state").execute())[0].state === "stopped";
const shop = (...hrefs) => ({ "/": links("/p/1", ...hrefs), "/p/1": productPage("A") });

for (const refusal of ["any", "confirmed"]) {
  Deno.test(`under "${refusal}", no link or redirect with a preview or an order is followed`, async () => {
    const traps = ["/about?preview=true&preview_nonce=9f3a", "/p/1?action=notify", "/p/1?token=abc"];
    await using site = await mockSite({ ...shop(...traps, "/old"), "/old": redirect(traps[0]) });
    await using bot = await testBot({ pace: { refusal } });
    await bot.crawl([site.url()]);
    assert.deepEqual(site.pages().sort(), ["/", "/old", "/p/1"]);
  });
}

Deno.test("a token in a seed is the operator's own, and is sent", async () => {
  await using site = await mockSite({ "/p/1?token=abc": productPage("A") });
  await using bot = await testBot();
  await bot.crawl([site.url("/p/1?token=abc")]);
  assert.equal((await bot.records()).length, 1);
  assert.deepEqual(await breaches(bot), []);
});

Deno.test("a refusal drops a page that was never public, and the audit holds each run to its mode", async () => {
  await using site = await mockSite({ ...shop("/a", "/b", "/c"), "/a": FORBIDDEN, "/b": { status: 401 }, "/c": "C" });
  site.routes["/sitemap.xml"] = FORBIDDEN;
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  bot.skip(40 * DAY);
  await bot.crawl();
  assert.deepEqual(site.pages().filter((path) => path !== "/").sort(), ["/a", "/b", "/c", "/c", "/p/1", "/p/1"]);
  assert.equal((await bot.records()).length, 1);
  assert.deepEqual(await breaches(bot), []);

  const { terms } = await bot.store.db.selectFrom("runs").select("terms").executeTakeFirst();
  await bot.store.write(({ db }) => db.updateTable("runs").set({ terms: terms.replace("confirmed", "any") }).execute());
  assert.ok((await breaches(bot)).includes("stop-on-refusal"));
});

const ROW = ["/a", "/b", "/c", "/d", "/e", "/f", "/g"];
const STOPS = {
  "robots.txt": { "/robots.txt": FORBIDDEN },
  "a seed": { "/": FORBIDDEN },
  "a seed's redirect": { "/": redirect("/en"), "/en": FORBIDDEN },
  "a seed's 402": { "/": { status: 402 } },
  "451 on robots.txt": { "/robots.txt": { status: 451 } },
  "three in a row": { "/": links(...ROW), ...Object.fromEntries(ROW.map((path) => [path, FORBIDDEN])) },
  "a challenge": { "/": links("/a"), "/a": CHALLENGES[0] },
};

for (const [name, routes] of Object.entries(STOPS)) {
  Deno.test(`a refusal is confirmed by ${name}, and the audit would see a request after it`, async () => {
    await using site = await mockSite(shop());
    await using bot = await testBot();
    await bot.crawl([site.url()]);
    Object.assign(site.routes, routes);
    bot.skip(2 * DAY);
    await bot.crawl();
    assert.ok(await stopped(bot));
    assert.deepEqual([await bot.records(), await breaches(bot)], [[], []]);

    await bot.store.write(({ db }) => db.updateTable("sites").set({ stopped_until: null, due_at: 0 }).execute());
    bot.skip(2 * DAY);
    await bot.crawl();
    assert.ok((await breaches(bot)).includes("stop-on-refusal"));
  });
}
