import { deepEqual, doesNotMatch, equal, match, ok, rejects } from "node:assert/strict";
import { DAY, MINUTE } from "../../src/core/time.ts";
import { importFeed } from "../../src/mod.ts";
import { siteStatus } from "../../src/operations/sites/site-status.ts";
import { addConsent } from "../../src/registers/consents.ts";
import { addOptOut } from "../../src/registers/opt-outs.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, pause, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { crawledSalon } from "../support/salon.ts";
import { served, shopConsole, wordsOf } from "../web/console/support.ts";

const SHOP = { "/": links("/p/1"), "/p/1": productPage("AB-1") };

testOnBothEngines("every front gives a site the same state, also after a pause and a resume", async (database) => {
  await using stack = new AsyncDisposableStack();
  const kinds = {
    "up-to-date": SHOP,
    "opted-out": SHOP,
    "robots-failed": { "/robots.txt": { status: 500 } },
    failing: { "/": { status: 500 } },
    "needs-attention": SHOP,
  };
  const sites = {};
  for (const [index, [state, routes]] of Object.entries(kinds).entries()) {
    sites[state] = stack.use(await mockSite(routes, { address: `127.0.0.${index + 1}` }));
  }
  await using bot = await testBot({ database, seeds: Object.values(sites).map((site) => site.url()) });
  await bot.crawl();
  await addOptOut(bot.store, sites["opted-out"].address, { by: "staff" });
  await bot.store.db.updateTable("sites").set({ warning: "Its records are on hold." })
    .where("site", "=", sites["needs-attention"].address).execute();
  await using web = served(bot);
  for (const { address } of Object.values(sites)) await web.send(`/sites/${address}/pause`);
  await bot.crawl();
  equal((await siteStatus(bot.store, sites.failing.address)).state, "paused");

  for (const [state, { address }] of Object.entries(sites)) {
    await web.send(`/sites/${address}/resume`);
    equal((await siteStatus(bot.store, address)).state, state);
    match((await web.read("/metrics")).text, new RegExp(`sites\\{state="${state}"\\} 1\\n`));
    match((await web.read("/")).text, new RegExp(`state=${state}">1 site<`));
    deepEqual((await web.read(`/sites?state=${state}`)).text.match(/(?<=href="\/sites\/)[\d.]+/g), [address]);
    equal((await web.read(`/api/v1/sites/${address}`)).json().state, state);
  }
  match(wordsOf(await web.read(`/sites/${sites.failing.address}`)), /Failing .*No page could be read .*HTTP 500/);
  deepEqual((await siteStatus(bot.store, sites.failing.address)).warnings, []);

  equal((await web.send("/sites/mistyped.example/pause")).status >= 400, true);
  equal(await siteStatus(bot.store, "mistyped.example"), undefined);
});

Deno.test("the overview counts a paused site's queue, and sees a run that waits out a Crawl-delay", async () => {
  await using site = await mockSite({ ...SHOP, "/robots.txt": "User-agent: *\nCrawl-delay: 3600" });
  await using bot = await testBot({ seeds: [site.url()] });
  await using web = served(bot);
  const overview = async () => wordsOf(await web.read("/"));
  match(wordsOf(await web.read("/audit")), /no requests to audit/);
  doesNotMatch(await overview(), /No breach/);

  const stop = new AbortController();
  const run = bot.crawl([], { for: DAY, signal: stop.signal });
  while (
    (await siteStatus(bot.store, site.address))?.nextRequestAt < new Date(Date.now() + MINUTE).toISOString() ||
    site.log.length === 0
  ) await pause(20);
  bot.skip(10 * MINUTE);
  for (let tries = 0; !/Crawling now/.test(await overview()); tries++) ok(tries < 300 && !await pause(200));
  deepEqual(site.paths(), ["/robots.txt"]);
  stop.abort();
  await run;
  await web.send(`/sites/${site.address}/pause`);
  match(await overview(), /No crawl running .* \d held on sites that are not being fetched/);
});

Deno.test("a status names the limit that was reached, and nofollow as a cause", async () => {
  const many = Array.from({ length: 9 }, (_, index) => `/page-${index}`);
  await using large = await mockSite({
    "/": links(...many),
    ...Object.fromEntries(many.map((path) => [path, links()])),
  });
  await using meta = await mockSite({ "/": `<meta name="robots" content="nofollow">${links("/p/1")}` }, {
    address: "127.0.0.2",
  });
  await using rel = await mockSite({ "/": '<title>Shop</title><a rel="nofollow" href="/p/1">Part</a>' }, {
    address: "127.0.0.3",
  });
  await using bot = await testBot({ promises: { budget: true }, budget: { requests: 10, discovery: 6 } });
  await bot.crawl([large, meta, rel].map((site) => site.url()));
  match(
    (await siteStatus(bot.store, large.address)).why,
    /^it has had 6 of its 10 requests .* New pages may take only 6/,
  );
  await using web = served(bot);
  for (const { address } of [meta, rel]) {
    match(wordsOf(await web.read(`/sites?q=${address}`)), /because of nofollow/);
    match((await siteStatus(bot.store, address)).whyNothing, /because of nofollow/);
  }
});

testOnBothEngines("a site whose last feed was refused is not up to date", async (database) => {
  await using bot = await testBot({ database });
  const send = (text) => {
    Deno.writeTextFileSync(bot.folder.file("feed.csv"), text);
    return importFeed(bot.store, bot.policy, bot.folder.file("feed.csv"), { site: "shop.example" });
  };
  const status = () => siteStatus(bot.store, "shop.example");
  const whole = "id,title,price,link\nA1,Bearing,4.10 GBP,https://shop.example/a1\n";
  await send(whole);
  await rejects(send("Service unavailable"));
  equal((await status()).state, "needs-attention");
  match((await status()).warnings.join(), /last feed.* was refused/);
  await send(whole);
  deepEqual([(await status()).state, (await status()).warnings], ["up-to-date", []]);
});

Deno.test("removing a register's entry says when another still covers the host", async () => {
  const hosts = ["willow.hosting.example", "rival.hosting.example"];
  await using salon = await crawledSalon({ hosts });
  await using web = served(salon.bot);
  const said = async (path, fields?) => (await web.send(path, fields)).said;
  const suggested = () => Promise.all(hosts.map(async (host) => (await salon.entries(host)).length > 0));
  await addConsent(salon.bot.store, "hosting.example", { kind: "owner" });
  match(await said(`/consents/${hosts[1]}/remove`), /still fetched.* consent of hosting.example covers it/);
  deepEqual(await suggested(), [true, true]);
  match(await said("/consents/hosting.example/remove"), /erased, except under willow.hosting.example/);
  deepEqual(await suggested(), [true, false]);

  for (const host of ["hosting.example", hosts[0]]) {
    match(await said("/opt-outs", { host }), /Facts that its owner has confirmed stay/);
  }
  match(
    await said(`/opt-outs/${hosts[0]}/remove`, { reason: "A slip" }),
    /still not fetched: the opt-out of hosting.example/,
  );
  equal((await siteStatus(salon.bot.store, "hosting.example")).state, "opted-out");
});

Deno.test("the price plot claims no more than it shows, and each earlier price has its evidence", async () => {
  await using web = await shopConsole();
  const inEuros = productPage("AB-1", "4.20").replace("GBP", "EUR").replace("£", "€");
  const stories = { "/p/1": [inEuros, productPage("AB-1")], "/p/2": [{ status: 410 }, productPage("AB-2")] };
  for (const step of [0, 1]) {
    for (const [path, pages] of Object.entries(stories)) web.site.routes[path] = pages[step];
    web.bot.skip(6 * DAY);
    await web.bot.crawl(step === 0 ? [] : [web.site.url("/p/2")]);
  }
  const pageOf = async (key) =>
    wordsOf(await web.read(/href="(\/records\/\d+)"/.exec((await web.read(`/records?q=${key}`)).text)[1]));
  match(await pageOf("AB-3"), /£4.20 since it was first seen/);
  match(await pageOf("AB-1"), /£4.20 since \d{4}-.* updated €4.20 (json-ld|text) \S*4.20/);
  match(await pageOf("AB-2"), /£4.20 since \d{4}-/);
});
