import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { testBot } from "../support/bot.ts";
import { CHALLENGES } from "../support/challenges.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";

const LOGIN_FORM =
  `<title>Sign in</title><form method="post"><input name="user"><input type="password" name="pass"></form>`;
const noSitemaps = { scope: { sitemaps: false } };

for (const status of [401, 402, 403, 451]) {
  Deno.test(`stop-on-refusal: a ${status} stops the site for 30 days and hides its records`, async () => {
    await using site = await mockSite({ "/": productPage("A", "1.00", links("/1", "/2", "/3")), "/1": { status } });
    await using bot = await testBot({ ...noSitemaps, pace: { refusal: "any" } });
    await bot.crawl([site.url()]);
    assert.deepEqual(site.pages(), ["/", "/1"]);
    assert.deepEqual((await bot.changes()).map(({ change, reason }) => [change, reason]), [["withdrawn", "blocked"]]);

    assert.match((await bot.run("resume", site.address)).stdout, /stays stopped/);
    bot.skip(30 * DAY - 120_000);
    await bot.crawl([site.url("/another-seed")]);
    assert.equal(site.log.length, 3);

    bot.skip(DAY);
    await bot.crawl();
    assert.deepEqual(site.paths().slice(3).sort(), ["/", "/2", "/3", "/another-seed", "/robots.txt"]);
    assert.equal((await bot.records()).length, 1);
  });
}

for (const { vendor, ...challenge } of CHALLENGES) {
  Deno.test(`stop-on-refusal: a ${vendor} challenge stops its site, as a page, a sitemap or robots.txt`, async () => {
    await using bot = await testBot();
    await using atPage = await mockSite({ "/": links("/1", "/2"), "/1": challenge });
    await using atSitemap = await mockSite({ "/": links("/1"), "/sitemap.xml": challenge }, { address: "127.0.0.2" });
    await using atRobots = await mockSite({ "/robots.txt": challenge }, { address: "127.0.0.3" });
    await bot.crawl([atPage.url(), atSitemap.url(), atRobots.url()]);
    bot.skip(29 * DAY);
    await bot.crawl();
    assert.deepEqual([atPage, atSitemap, atRobots].map((site) => site.log.length), [4, 3, 1]);
  });
}

Deno.test("stop-on-refusal: a seed that leads to a login is a wall", async () => {
  await using signOn = await mockSite({ "/start": LOGIN_FORM }, { address: "127.0.0.2" });
  const walls = [redirect("/login?next=/"), LOGIN_FORM, redirect("/members"), redirect(signOn.url("/start"))];
  for (const wall of walls) {
    await using site = await mockSite({ "/": wall, "/members": LOGIN_FORM });
    await using bot = await testBot(noSitemaps);
    await bot.crawl([site.url()]);
    const asked = site.log.length;
    bot.skip(10 * DAY);
    await bot.crawl([site.url("/other")]);
    assert.equal(site.log.length, asked);
    assert.ok(!site.pages().some((path) => path.startsWith("/login")));
  }
  assert.deepEqual(signOn.pages(), ["/start"]);
});

Deno.test("stop-on-refusal: a page that was public and now leads to a login is a wall, and any other is dropped", async () => {
  await using site = await mockSite({
    "/": links("/trade", "/members", "/p"),
    "/trade": redirect("/login"),
    "/members": LOGIN_FORM,
    "/p": productPage("A"),
  });
  await using bot = await testBot(noSitemaps);
  await bot.crawl([site.url()]);
  assert.equal((await bot.records()).length, 1);

  site.routes["/p"] = redirect("/login");
  site.log.length = 0;
  for (const days of [7, 7]) {
    bot.skip(days * DAY);
    await bot.crawl();
  }
  assert.deepEqual(site.paths(), ["/robots.txt", "/", "/p"]);
  assert.deepEqual(await bot.records(), []);
});

Deno.test("opt-out: a host, its twin and its subdomains are never tried again, not even robots.txt", async () => {
  await using site = await mockSite((hit) =>
    hit.path === "/" ? productPage(hit.host.split(".").length + hit.host[0]) : undefined
  );
  const hosts = ["shop.test", "www.shop.test", "trade.shop.test", "myshop.test"];
  await using bot = await testBot({
    network: { resolve: Object.fromEntries(hosts.map((host) => [host, "127.0.0.1"])) },
  });
  const seeds = hosts.map((host) => `http://${host}:${site.port}/`);
  await bot.crawl(seeds);
  assert.equal((await bot.run("optout", "add", "https://WWW.Shop.test./about")).code, 0);
  assert.deepEqual((await bot.records()).map((record) => record.site), ["myshop.test"]);
  assert.ok(
    (await bot.changes({ site: "shop.test" })).every(({ change, reason }) =>
      change === "withdrawn" && reason === "opt-out"
    ),
  );

  site.log.length = 0;
  bot.skip(40 * DAY);
  await bot.crawl(seeds);
  assert.deepEqual([...new Set(site.log.map((hit) => hit.host))], [`myshop.test:${site.port}`]);
});

Deno.test("opt-out: an answer that was in flight is not stored, and no redirect leads back to the host", async () => {
  await using bot = await testBot();
  await using site = await mockSite({
    "/": async () => (await bot.run("optout", "add", "127.0.0.1"), productPage("A", "1", links("/1"))),
  });
  await bot.crawl([site.url()]);
  await using byPage = await mockSite({ "/": redirect(site.url("/1")) }, { address: "127.0.0.2" });
  await using byRobots = await mockSite({ "/robots.txt": redirect(site.url("/robots.txt")) }, { address: "127.0.0.3" });
  await bot.crawl([byPage.url(), byRobots.url()]);
  assert.deepEqual(site.paths(), ["/robots.txt", "/"]);
  assert.deepEqual([await bot.changes(), byRobots.pages()], [[], []]);
});

Deno.test("pause: the operator's stop holds until it is lifted", async () => {
  await using site = await mockSite({ "/": productPage("A") });
  await using bot = await testBot();
  await bot.run("pause", site.url());
  assert.match((await bot.run("crawl", site.url())).stdout, /paused/);
  assert.deepEqual(site.log, []);
  await bot.run("resume", site.address);
  await bot.crawl();
  assert.deepEqual(site.pages(), ["/"]);
});

Deno.test("stop-on-refusal: one forbidden address does not stop the site again when the stop ends", async () => {
  await using files = await mockSite({ "/robots.txt": { status: 403 } }, { address: "127.0.0.2" });
  await using byRedirect = await mockSite({
    "/": links("/old"),
    "/old": redirect("/private"),
    "/private": { status: 403 },
  }, { address: "127.0.0.3" });
  await using bySitemap = await mockSite({
    "/robots.txt": `Sitemap: http://cdn.shop.test:${files.port}/map.xml`,
    "/": links(),
  });
  await using bot = await testBot({
    network: { resolve: { "shop.test": bySitemap.address, "cdn.shop.test": files.address } },
  });
  await bot.crawl([byRedirect.url(), `http://shop.test:${bySitemap.port}/`]);
  bot.skip(31 * DAY);
  await bot.crawl();
  assert.deepEqual([byRedirect.pages().sort(), files.paths()], [["/", "/", "/old", "/old", "/private"], [
    "/robots.txt",
  ]]);
  assert.equal(bySitemap.pages().length, 2);
});

Deno.test("stop-on-refusal: a refusal counts even if the lease was lost while it was on its way", async () => {
  await using bot = await testBot(noSitemaps);
  const takeOver = () =>
    bot.store.write(({ db, now }) =>
      db.updateTable("sites").set({ lease_token: "other", due_at: now + 500, next_at: 0 }).execute()
    );
  await using site = await mockSite({ "/": async () => (await takeOver(), { status: 403 }) });
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages(), ["/"]);
});
