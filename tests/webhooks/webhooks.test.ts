import assert from "node:assert/strict";
import { DAY, HOUR, MINUTE } from "../../src/core/time.ts";
import { addOptOut, definePolicy, deliverWebhooks, listWebhooks, refresh, replayWebhook } from "../../src/mod.ts";
import { backOff } from "../../src/operations/webhooks/sender.ts";
import { EVENT_TYPES } from "../../src/policy/policy.ts";
import { eventually, servedApi } from "../api/support.ts";
import { age, pageOf } from "../store/fixtures.ts";
import { finished, testBot } from "../support/bot.ts";
import { fillSite } from "../support/large-site.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { crawledSalon } from "../support/salon.ts";
import { served } from "../web/console/support.ts";
import { receiver, SECRET } from "./receiver.ts";

function shopOf(length, prefix = "P") {
  const paths = Array.from({ length }, (_, index) => `/p/${index}`);
  return {
    "/": links(...paths),
    ...Object.fromEntries(paths.map((path, index) => [path, productPage(`${prefix}-${index}`, `${index + 1}.00`)])),
  };
}

function delivering(bot) {
  const stop = new AbortController();
  const done = deliverWebhooks(bot.store, bot.policy, { signal: stop.signal });
  return { [Symbol.asyncDispose]: () => (stop.abort(), done) };
}

const changesIn = (events) => events.filter(({ type }) => type.startsWith("record.")).map(({ data }) => data);
const stateOf = async (bot) => (await listWebhooks(bot.store, bot.policy))[0];

testOnBothEngines("every type of event arrives signed, once, and as the OpenAPI document says", async (database) => {
  await using app = receiver();
  await using picky = receiver();
  await using salon = await crawledSalon({
    database,
    collect: ["business", "product"],
    revisit: { on_request: "0s" },
    webhooks: [app.hook, { ...picky.hook, events: ["record.withdrawn", "site.stopped"] }],
  });
  const { bot } = salon;
  const waiting = (await salon.entries()).length;
  assert.deepEqual(app.ofType("suggestions.ready"), [{
    site: "willow.example",
    suggestions: waiting,
    new: waiting,
    gone: 0,
  }]);
  await salon.recrawl();
  await salon.recrawl({ closes: "8pm" });
  assert.deepEqual(app.ofType("suggestions.ready").slice(1).map((data) => data.new), [1]);
  await salon.recrawl({ extra: '<a href="tel:01134960999">0113 496 0123</a>' });
  assert.deepEqual(app.ofType("site.health").map(({ site, kind }) => [site, kind]), [["willow.example", "phone-link"]]);

  await using shop = await mockSite(shopOf(1), { address: "127.0.0.2" });
  await using empty = await mockSite((hit) => hit.path === "/" ? links("/a", "/b", "/c") : { status: 404 }, {
    address: "127.0.0.3",
  });
  bot.configure({ promises: { consent: false, "owner-confirms": false }, collect: ["product"] });
  await bot.crawl([shop.url(), empty.url()]);
  for (const page of [productPage("P-0", "2.00"), { status: 403 }]) {
    shop.routes["/p/0"] = page;
    await refresh(bot.store, bot.policy, { urls: [shop.url("/p/0")] });
    await bot.crawl();
  }
  await using api = await servedApi(bot);
  await api.client.addOptOut(null, { host: "other.example" });
  await api.client.addTakedown(null, { address: "12 Mill Road, Ely CB7 4AA", contact: "jo@mail.example" });
  await bot.store.write(({ db }) => db.updateTable("requests").set({ user_agent: "A browser" }).execute());
  for (const _ of [1, 2]) await api.client.audit({ site: shop.address });
  await bot.crawl();

  assert.deepEqual([...new Set(app.taken.map(({ type }) => type))].sort(), EVENT_TYPES.toSorted());
  assert.deepEqual([app.unverified, new Set(app.taken.map(({ id }) => id)).size], [[], app.taken.length]);
  for (const { type, timestamp, data } of app.taken) {
    const schema = ["webhooks", type, "post", "requestBody", "content", "application/json", "schema"];
    api.validate(schema, { type, timestamp, data });
  }
  assert.deepEqual(app.ofType("opt-out.received"), [{ host: "other.example", verified: false, by: "app" }]);
  assert.equal(app.ofType("audit.breach").filter(({ promise }) => promise === "identity").length, 1);
  assert.doesNotMatch(JSON.stringify(app.ofType("takedown.received")), /Mill Road|jo@/);
  assert.deepEqual(picky.taken.map(({ type }) => type).sort(), ["record.withdrawn", "site.stopped"]);
});

testOnBothEngines("what is hidden or erased while a receiver is down is never sent", async (database) => {
  await using app = receiver({ answer: () => 503 });
  await using stack = new AsyncDisposableStack();
  const shops = [];
  for (const [index, prefix] of ["HIDDEN", "ERASED", "KEPT"].entries()) {
    shops.push(stack.use(await mockSite(shopOf(3, prefix), { address: `127.0.0.${index + 1}` })));
  }
  await using bot = await testBot({ database, seeds: shops.map((shop) => shop.url()), webhooks: [app.hook] });
  await bot.crawl();
  assert.equal((await stateOf(bot)).state, "failing");
  await addOptOut(bot.store, shops[0].address, { by: "form" });
  await addOptOut(bot.store, shops[1].address, { by: "staff" });
  app.answer = () => 200;
  await bot.crawl();

  assert.deepEqual(app.ofType("record.added").map(({ key }) => key).sort(), ["KEPT-0", "KEPT-1", "KEPT-2"]);
  assert.deepEqual(changesIn(app.taken), await bot.changes());
  const last = app.taken.map(({ type }) => type).filter((type) => /opt-out|withdrawn/.test(type));
  assert.deepEqual(last, [1, 2].flatMap(() => ["opt-out.received", ...Array(3).fill("record.withdrawn")]));
  assert.equal((await stateOf(bot)).state, "ok");
});

testOnBothEngines("an event is kept until it is old and taken, and is then not sent again", async (database) => {
  await using app = receiver({ answer: () => 503 });
  await using shop = await mockSite({});
  await using bot = await testBot({ database, seeds: [shop.url()], webhooks: [app.hook] });
  const kept = async () => (await bot.store.db.selectFrom("events").selectAll().execute()).map(({ type }) => type);
  await addOptOut(bot.store, "other.example", { by: "staff" });
  await bot.crawl();
  await bot.store.write(async ({ db, now }) => {
    await db.updateTable("events").set({ at: now - 32 * DAY }).execute();
    await db.updateTable("exclusions").set({ created_at: now - 32 * DAY }).execute();
  });
  await bot.crawl();
  assert.ok((await kept()).includes("opt-out.received"));
  app.answer = () => 200;
  for (const _ of [1, 2, 3]) await bot.crawl();
  assert.deepEqual([await kept(), app.ofType("opt-out.received").length], [[], 1]);
});

testOnBothEngines("what events tell of a site is erased with it", async (database) => {
  await using app = receiver();
  await using salon = await crawledSalon({ database, webhooks: [app.hook] });
  const { store } = salon.bot;
  const kept = async () => (await store.db.selectFrom("events").selectAll().execute()).map(({ type }) => type);
  assert.ok((await kept()).includes("suggestions.ready"));
  await addOptOut(store, "willow.example", { by: "staff" });
  await salon.bot.crawl();
  assert.deepEqual(await kept(), ["opt-out.received"]);
});

Deno.test("an opt-out in the middle of a backlog stops the rest of it", async () => {
  await using app = receiver();
  await using shop = await mockSite(shopOf(5));
  await using bot = await testBot({ seeds: [shop.url()] });
  await bot.crawl();
  bot.configure({ webhooks: [app.hook] });
  app.answer = () => addOptOut(bot.store, shop.address, { by: "staff" }).then(() => 200);
  await bot.crawl();
  assert.deepEqual([app.ofType("record.added").length, app.ofType("record.withdrawn").length], [1, 5]);
});

Deno.test("across kill -9, two senders and a receiver that is down, nothing is lost or out of order", async () => {
  await using shop = await mockSite(shopOf(60));
  let app = receiver();
  const { port, hook } = app;
  await using bot = await testBot({ seeds: [shop.url()], webhooks: [{ url: hook.url }], network: { lease: "1s" } });
  const start = (...args) => {
    const child = bot.spawn(args, { env: { HOUSEGUEST_WEBHOOK_SECRET: SECRET } });
    const ended = finished(child);
    return { kill: (signal) => (child.kill(signal), ended) };
  };
  const crawl = start("crawl", "--keep-running");
  // It dies with a delivery in hand.
  const killed = Promise.withResolvers();
  app.answer = () => app.attempts.length === 10 ? crawl.kill("SIGKILL").then(killed.resolve).then(() => 200) : 200;
  await killed.promise;
  await app[Symbol.asyncDispose]();
  const first = app;

  const running = [start("serve", "--port", "0", "--console-port", "0"), start("crawl", "--keep-running")];
  try {
    await eventually(async () => (await stateOf(bot)).failures > 0);
    app = receiver({ port });
    await eventually(() => new Set(changesIn([...first.taken, ...app.taken]).map(({ key }) => key)).size === 60);
  } finally {
    await Promise.all(running.map((child) => child.kill("SIGTERM")));
    await app[Symbol.asyncDispose]();
  }
  const events = [...first.taken, ...app.taken];
  const distinct = [...new Map(events.map((event) => [event.id, event])).values()];
  assert.deepEqual(changesIn(distinct), await bot.changes());
  assert.ok(events.length > distinct.length, "The delivery in hand is sent again.");
  assert.deepEqual([...first.unverified, ...app.unverified], []);
});

Deno.test("a redirect is a failure, which backs off and shows in status, doctor, the console and the API", async () => {
  await using elsewhere = receiver();
  await using app = receiver({ answer: () => Response.redirect(elsewhere.hook.url, 307) });
  await using shop = await mockSite(shopOf(2));
  await using bot = await testBot({ seeds: [shop.url()], webhooks: [app.hook] });
  {
    await using _ = delivering(bot);
    await bot.crawl();
    await eventually(() => app.attempts.length >= 3);
  }
  assert.deepEqual([elsewhere.attempts, new Set(app.attempts.map(({ id }) => id)).size], [[], 1]);
  assert.ok(app.attempts[2].receivedAt - app.attempts[0].receivedAt >= 750);

  await using api = await servedApi(bot);
  await using web = served(bot);
  const overview = await web.read("/");
  const [status, doctor] = await Promise.all([bot.run("status"), bot.run("doctor")]);
  for (
    const text of [status.stdout, doctor.stdout, overview.text, JSON.stringify(await api.client.listWebhooks())]
  ) {
    assert.match(text, /\/hooks.*answered 307/s);
    assert.doesNotMatch(text, /key=private|whsec_/);
  }
  assert.equal(doctor.code, 1);
});

Deno.test("back-off doubles to five minutes, with jitter, and waits out a Retry-After of up to an hour", () => {
  assert.deepEqual([1, 2, 3, 2000].map((failures) => backOff(failures, 0, 0)), [1000, 2000, 4000, 5 * MINUTE]);
  const waits = new Set(Array.from({ length: 50 }, () => backOff(3)));
  assert.ok(waits.size > 1 && Math.min(...waits) >= 3000 && Math.max(...waits) <= 4000);
  assert.deepEqual([backOff(1, 10 * MINUTE), backOff(1, DAY)], [10 * MINUTE, HOUR]);
});

testOnBothEngines("a replay sends again what follows a cursor, under the same ids", async (database) => {
  await using app = receiver();
  await using shop = await mockSite(shopOf(4));
  const events = ["record.added", "opt-out.received"];
  await using bot = await testBot({ database, seeds: [shop.url()], webhooks: [{ ...app.hook, events }] });
  await addOptOut(bot.store, "before.example", { by: "staff" });
  await bot.crawl();
  await addOptOut(bot.store, "after.example", { by: "staff" });
  await bot.crawl();
  const sent = app.taken.splice(0).map(({ id }) => id);
  const cursors = (await bot.changes()).map(({ cursor }) => cursor);
  await replayWebhook(bot.store, bot.policy, { after: cursors[1] });
  await bot.crawl();
  assert.deepEqual([sent.length, app.taken.map(({ id }) => id)], [6, sent.slice(3)]);
  await assert.rejects(
    replayWebhook(bot.store, bot.policy, { after: cursors[3] + 1 }),
    /past this database's last change/,
  );
  await assert.rejects(replayWebhook(bot.store, bot.policy, { webhook: "https://a.example/", after: 0 }), /policy's/);
});

Deno.test("a webhook that is wrongly set up is refused, and its secret is not repeated", async () => {
  const url = "https://app.example/hooks";
  const cases = [
    [[{ url, secret: "hunter2-hunter2-hunter2" }], /webhooks\[1\]\.secret must be "whsec_"/],
    [[{ url, secret: `whsec_${btoa("hunter2".padEnd(23))}` }], /24 or more random bytes/],
    [[{ url, secret: `${SECRET} whsec_${btoa("hunter2".padEnd(16))}` }], /24 or more random bytes/],
    [[{ url: "https://jo:hunter2@app.example/" }], /webhooks\[1\]\.url must be/],
    [[{ url, events: ["record.changed"] }], /events\[1\] must be "record\.added"/],
    [[{ url }, { url }], /one url twice/],
    [{ url }, /double brackets/],
  ];
  for (const [webhooks, cause] of cases) {
    assert.throws(() => definePolicy({ webhooks }), ({ message }) => cause.test(message) && !/hunter2/.test(message));
  }
  await using bot = await testBot({ webhooks: [{ url: "http://127.0.0.1/hooks" }] });
  await assert.rejects(bot.crawl(), /has no secret\. Set HOUSEGUEST_WEBHOOK_SECRET/);
});

testOnBothEngines("a receiver that answers 410 is disabled and shown, until a replay", async (database) => {
  await using app = receiver({ answer: () => 410 });
  await using shop = await mockSite(shopOf(2));
  await using bot = await testBot({ database, seeds: [shop.url()], webhooks: [app.hook] });
  for (const _ of [1, 2]) await bot.crawl();
  const { id, state, waiting, retryAt } = await stateOf(bot);
  assert.deepEqual([app.attempts.length, state, waiting, retryAt], [1, "disabled", 2, undefined]);
  assert.match((await bot.run("status")).stdout, new RegExp(`disabled: it answered 410.*replay ${id} --after 0`));

  app.answer = () => 200;
  assert.equal((await bot.run("webhooks", "replay", id, "--after", "0")).code, 0);
  await bot.crawl();
  assert.deepEqual([changesIn(app.taken), (await stateOf(bot)).state], [await bot.changes(), "ok"]);
});

Deno.test("while a secret is rotated, a receiver can check with either", async () => {
  const other = `whsec_${btoa("the secret that replaces it")}`;
  await using app = receiver();
  await using shop = await mockSite(shopOf(1));
  const webhooks = [`${other} ${SECRET}`, `${SECRET} ${other}`, other]
    .map((secret, index) => ({ url: `${app.hook.url}${index}`, secret }));
  await using bot = await testBot({ seeds: [shop.url()], webhooks });
  await bot.crawl();
  const states = (await listWebhooks(bot.store, bot.policy)).map(({ state }) => state);
  assert.deepEqual([app.taken.length, states], [2, ["ok", "ok", "failing"]]);
});

testOnBothEngines("a backlog shows with its age, and warns when it is long or old", async (database) => {
  const url = "http://127.0.0.1/hooks";
  const webhooks = [{ url, secret: SECRET }, { url: `${url}/2`, secret: SECRET, events: ["record.updated"] }];
  await using bot = await testBot({ database, webhooks });
  const backlogs = async () => (await listWebhooks(bot.store, bot.policy)).map((one) => `${one.state} ${one.waiting}`);
  const page = await pageOf(bot, "https://shop.example/");
  for (const price of ["1.00", "2.00"]) await page.save("A", price);
  assert.deepEqual(await backlogs(), ["ok 2", "ok 1"]);
  const [{ at }] = await bot.changes();
  await fillSite(bot.store, "https://shop.example/", { products: 1000, versions: 1 });
  assert.deepEqual([await backlogs(), (await stateOf(bot)).waitingSince], [["behind 1002", "ok 1"], at]);
  await age(bot.store, 6 * MINUTE, { changes: ["at"] });
  assert.deepEqual(await backlogs(), ["behind 1002", "behind 1"]);
  for (const command of ["status", "doctor"]) {
    assert.match((await bot.run(command)).stdout, /is behind.*1,?002 messages, the oldest from 2/s);
  }
});

testOnBothEngines("a filter passes over a long run of other changes, and misses none", async (database) => {
  await using app = receiver();
  await using bot = await testBot({ database, webhooks: [{ ...app.hook, events: ["record.updated"] }] });
  const page = await pageOf(bot, "https://shop.example/");
  for (const price of ["1.00", "2.00"]) await page.save("A", price);
  await fillSite(bot.store, "https://shop.example/", { products: 1200, versions: 1 });
  await page.save("A", "3.00");
  await page.save("B");
  await using _ = delivering(bot);
  const last = (await bot.changes()).at(-1).cursor;
  await eventually(async () => (await stateOf(bot)).cursor === last);
  assert.deepEqual(app.taken.map(({ data }) => data.record.data.price), ["2.00", "3.00"]);
});
