import { deepEqual, doesNotMatch, equal, match } from "node:assert/strict";
import { DAY } from "../../../src/core/time.ts";
import { prune } from "../../../src/records/pruning.ts";
import { receiveTakedown } from "../../../src/registers/takedowns/register.ts";
import { readTakedownRequest } from "../../../src/registers/takedowns/request.ts";
import { testBot } from "../../support/bot.ts";
import { productPage } from "../../support/mock-site.ts";
import { testOnBothEngines } from "../../support/postgres.ts";
import { served, shopConsole, wordsOf } from "./support.ts";

const LISTS = [
  "/",
  "/?range=month",
  "/sites",
  "/records",
  "/review",
  "/audit",
  "/requests",
  "/opt-outs",
  "/consents",
  "/takedowns",
];

const metricsOf = async (web) =>
  Object.fromEntries(
    (await web.read("/metrics")).text.trim().split("\n").filter((line) => !line.startsWith("#")).map((line) => {
      match(line, /^houseguest_[a-z_]+(\{[a-z]+="[a-z-]+"\}|\{site="[\d.]+"\})? [\d.]+$/);
      return [line.split(" ")[0].replace("houseguest_", ""), Number(line.split(" ")[1])];
    }),
  );

testOnBothEngines("every page stands up on an empty database", async (database) => {
  await using bot = await testBot({ database });
  await using web = served(bot);
  for (const path of LISTS) {
    const page = await web.read(path);
    equal(page.status, 200, path);
    doesNotMatch(page.text, /undefined|NaN|Infinity|\[object/, path);
  }
  for (const path of ["/sites/none.example", "/sites/none.example/health", "/records/7", "/takedowns/none"]) {
    const { status, text } = await web.read(path);
    equal(status, 404, text);
  }
  for (const path of ["/records?before=x", "/records?site=a+b", "/requests?at=teatime", "/review/co.uk"]) {
    equal((await web.read(path)).status, 400, path);
  }
  for (const path of ["/?range=constructor", "/records?q=%00%25_%5C", "/sites?q=%25&after=%00", "/review?after=%00"]) {
    equal((await web.read(path)).status, 200, path);
  }
});

testOnBothEngines("the pages show what the site's own log shows", async (database) => {
  await using web = await shopConsole({
    database,
    promises: { budget: true },
    pace: { min_gap: "50ms", max_gap: "50ms" },
  });
  const { site } = web;
  const words = async (path) => wordsOf(await web.read(path));
  const sent = site.log.length;

  match(await words("/"), new RegExp(`Requests ${sent} in the last hour.* Live records 3 `));
  match(await words("/sites?state=up-to-date&q=127.0"), new RegExp(`127.0.0.1 Up to date 3 0 ${sent} `));
  match(await words("/sites?state=stopped"), /No site matches/);

  const page = await words("/sites/127.0.0.1");
  match(page, /for TestBot by name: 5 Disallow: \/private /);
  match(page, new RegExp(` ${sent - 1} of 100 requests`));
  match(page, new RegExp(`before ${sent - 1} requests; none shorter than promised`));
  match(page, /\/missing 404 not found .* 50ms/);
  match(await words("/sites/127.0.0.1/health"), /\/missing Not found \(HTTP 404\)\. Linked from/);

  match(
    await words("/records?q=part+ab-2&site=127.0.0.1&type=product"),
    /Last seen Part AB-2 Product · AB-2 £4.20 127.0.0.1 [\w ]+ Times/,
  );
  match(await words("/audit"), new RegExp(`No promise was breached in ${sent} requests`));
  const lookUp = (url) =>
    words(`/requests?${new URLSearchParams({ at: new Date(site.log[0].startedAt).toISOString(), url })}`);
  match(await lookUp(site.url("/p/2")), / Ours\. /);
  match(await lookUp(site.url("/private")), / Not ours\. /);

  const metrics = await metricsOf(web);
  deepEqual(
    [
      "requests_total",
      "live_records",
      'sites{state="up-to-date"}',
      'recent_answers{answer="missing"}',
      'audit_breaches{promise="gap"}',
    ].map((name) => metrics[name]),
    [sent, 3, 1, site.log.filter(({ status }) => status === 404).length, 0],
  );
});

Deno.test("a gap that was too short shows on the timeline, in the audit and in the metrics", async () => {
  await using web = await shopConsole({ pace: { min_gap: "50ms", max_gap: "50ms" } });
  equal((await web.read("/audit")).status, 200);
  const [before, last] = (await web.bot.store.db.selectFrom("requests").selectAll().orderBy("id").execute()).slice(-2);
  await web.bot.store.db.updateTable("requests").set({ started_at: before.ended_at + 5 }).where("id", "=", last.id)
    .execute();

  match(wordsOf(await web.read("/sites/127.0.0.1")), /1 shorter than promised/);
  await web.send("/audit");
  match(wordsOf(await web.read("/audit")), / gap 1 breach /);
  equal((await metricsOf(web))['audit_breaches{promise="gap"}'], 1);
});

Deno.test("the request counter survives the pruning of the log, and overdue takedowns are counted", async () => {
  await using web = await shopConsole({ promises: { takedown: true } });
  const { store, policy } = web.bot;
  const { reference } = await receiveTakedown(store, policy, readTakedownRequest({ url: web.site.url("/p/1") }));
  web.bot.skip(400 * DAY);
  await prune(store, policy);
  match(wordsOf(await web.read("/requests")), /The log is empty/);
  const metrics = await metricsOf(web);
  deepEqual([metrics.requests_total, metrics.takedowns_overdue, metrics.live_records], [web.site.log.length, 1, 0]);
  match(wordsOf(await web.read("/")), new RegExp(`${reference} Reply was due`));
});

Deno.test("the metrics give each site's share of revisits that needed no parsing", async () => {
  await using web = await shopConsole();
  await web.bot.store.db.updateTable("sites").set({ revisit_count: 8, unchanged_count: 6 }).execute();
  equal((await metricsOf(web))['revisit_hit_ratio{site="127.0.0.1"}'], 0.75);
});

Deno.test("a record shows its evidence and its price history", async () => {
  await using web = await shopConsole();
  for (const price of ["5.10", "3.95"]) {
    web.site.routes["/p/1"] = productPage("AB-1", price);
    web.bot.skip(6 * DAY);
    await web.bot.crawl();
  }
  const [, path] = /href="(\/records\/\d+)"/.exec((await web.read("/records?q=AB-1")).text);
  const page = wordsOf(await web.read(path));
  match(page, /£3.95 now; from £3.95 to £5.10/);
  match(page, /Price 3.95 (json-ld|text) /);
  match(page, /Price: 5.10 → 3.95 .* Price: 4.20 → 5.10 .* added £4.20/);
});

Deno.test("crawled and typed text stays text, and a javascript: URL is no link", async () => {
  await using web = await shopConsole({ promises: { takedown: true } }, {
    "/robots.txt": 'User-agent: *\nDisallow: /"><marquee>\n',
  });
  const { db } = web.bot.store;
  const [markup, url] = ['"><marquee>', "javascript:void(0)"];
  const data = JSON.stringify({
    name: markup,
    price: markup,
    currency: markup,
    imageUrls: [url],
    [markup]: { a: markup },
  });
  const evidence = JSON.stringify({ name: { source: markup, text: markup } });
  await db.updateTable("records").set({ url, data, evidence }).execute();
  await db.updateTable("requests").set({ url: url + markup }).execute();
  await db.updateTable("sites").set({ warning: `\`${markup}\`` }).execute();
  await web.send("/consents", { host: "shop.example", note: markup });
  const request = { kind: "remove", url: null, address: markup, role: null, contact: markup, message: markup };
  const { reference } = await receiveTakedown(web.bot.store, web.bot.policy, request);

  const searches = ["/records?q=", "/sites?q=", "/requests?at=", "/records?type="].map((path) =>
    path + encodeURIComponent(markup)
  );
  for (
    const path of [
      "/records",
      "/records/1",
      "/sites",
      "/sites/127.0.0.1",
      "/requests",
      "/consents",
      "/takedowns",
      `/takedowns/${reference}`,
      ...searches,
    ]
  ) {
    const { text, headers } = await web.read(path);
    match(text, /&lt;marquee&gt;/, path);
    doesNotMatch(text, /<marquee|href="javascript:|<script| style=/, path);
    match(headers.get("content-security-policy"), /^default-src 'none'; style-src 'self';/);
  }
});

testOnBothEngines("staff can work the registers, and are told what is wrong", async (database) => {
  await using web = await shopConsole({ database });
  match((await web.send("/opt-outs", { host: "co.uk" })).refusal, /public suffix/);
  match((await web.send("/opt-outs", { host: "127.0.0.1" })).said, /has opted out/);
  deepEqual(await web.bot.records(), []);
  match((await web.send("/opt-outs/127.0.0.1/remove")).refusal, /Give the reason/);

  for (let index = 0; index < 55; index++) await web.send("/consents", { host: `cafe-${index}.example` });
  const first = await web.read("/consents");
  const second = await web.read(/href="(\/consents\?before=\d+)"/.exec(first.text)[1]);
  deepEqual([first, second].map((page) => wordsOf(page).match(/example Agreed/g).length), [50, 5]);
  match(wordsOf(await web.read("/consents?q=https://WWW.cafe-7.example/")), /Removal cafe-7.example Agreed/);
});
