import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import { DAY, HOUR } from "../../src/core/time.ts";
import { seedFrontier } from "../../src/frontier/queue/seeding.ts";
import { totalsOf } from "../../src/operations/sites/totals.ts";
import { finishErasures, holdsJob } from "../../src/records/holds/holds.ts";
import { openStore } from "../../src/records/record-store.ts";
import { withdrawPages } from "../../src/records/withdrawals.ts";
import { addConsent, removeConsent } from "../../src/registers/consents.ts";
import { addOptOut, removeOptOut, removeOptOuts } from "../../src/registers/opt-outs.ts";
import { stepJobs } from "../../src/store/jobs.ts";
import { age, inBrief, pageOf } from "../store/fixtures.ts";
import { testBot } from "../support/bot.ts";
import { countRows, fillSite } from "../support/large-site.ts";
import { links, mockSite, pause, productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const LARGE = { products: 1100, versions: 3 };
const SHOP = "shop.example";
const DEADLINES = { holds: ["erase_at"], jobs: ["due_at"] };
const VERSIONS = "changes where record is not null";

async function largeShop(database: string, size = LARGE) {
  const bot = await testBot({ database });
  await seedFrontier(bot.store, { ...bot.policy, file: undefined }, [`https://${SHOP}/`]);
  await fillSite(bot.store, `https://${SHOP}/`, size);
  return bot;
}

/** What a reader who has applied these changes holds. */
function copyFrom(changes) {
  const copy = new Map();
  for (const { key, record } of changes) record ? copy.set(key, record.data.price) : copy.delete(key);
  return copy;
}

async function assertNothingShown(bot) {
  assert.deepEqual(await bot.records(), []);
  assert.equal((await totalsOf(bot.store, bot.policy)).liveRecords, 0);
  assert.ok((await bot.changes()).every(({ change }) => change === "withdrawn"));
}

const LEAVING = {
  "an opt-out": (store) => addOptOut(store, SHOP, { by: "staff" }),
  "an ended consent": (store) => addConsent(store, SHOP, { kind: "owner" }).then(() => removeConsent(store, SHOP)),
};
for (const [name, leave] of Object.entries(LEAVING)) {
  testOnBothEngines(`${name} hides a large site at once, and erases it in bounded steps`, async (database) => {
    await using bot = await largeShop(database);
    const before = await bot.changes();
    await leave(bot.store);
    assert.equal(await countRows(bot.store, "records"), LARGE.products);
    await assertNothingShown(bot);

    const stored = async () => await countRows(bot.store, VERSIONS) + await countRows(bot.store, "records");
    for (let left = await stored(); await stepJobs(bot.store, [holdsJob]); left = await stored()) {
      assert.ok(left - await stored() <= 2400);
      assert.deepEqual(await bot.records(), []);
    }
    assert.equal(await stored(), 0);
    assert.equal(await countRows(bot.store, "urls where findings > 0 or etag is not null"), 0);
    const after = await bot.changes({ after: before.at(-1).cursor });
    assert.deepEqual([after.length, copyFrom([...before, ...after]).size], [LARGE.products, 0]);
  });
}

Deno.test("an erasure that is killed midway shows nothing, and the next crawl finishes it", async () => {
  await using bot = await largeShop("houseguest.db", { products: 3000, versions: 10 });
  const command = bot.spawn(["optout", "add", SHOP]);
  while (await countRows(bot.store, VERSIONS) === 30_000) await pause(2);
  command.kill("SIGKILL");
  await command.output();
  assert.ok(await countRows(bot.store, VERSIONS) > 0, "it was killed too late");
  await assertNothingShown(bot);

  assert.equal((await bot.crawl()).requests, 0);
  for (const rows of [VERSIONS, "records", "record_sources", "holds"]) {
    assert.equal(await countRows(bot.store, rows), 0);
  }
  assert.equal((await bot.changes()).length, 3000);
});

testOnBothEngines("a stranger's opt-out is undone whole, for any reader of the feed", async (database) => {
  await using bot = await largeShop(database);
  const [records, history] = [await bot.records(), await bot.changes()];
  await addOptOut(bot.store, SHOP, { by: "form" });
  await finishErasures(bot.store, SHOP);
  await assertNothingShown(bot);
  // This reader was behind, so it passes versions that it never sees.
  const behind = [...history.slice(0, 500), ...await bot.changes({ after: history[499].cursor })];
  assert.equal(copyFrom(behind).size, 0);

  await removeOptOut(bot.store, SHOP, "a prank");
  await finishErasures(bot.store, SHOP);
  assert.deepEqual(await bot.records(), records);
  const feed = await bot.changes();
  assert.deepEqual(feed.slice(0, history.length), history);
  assert.deepEqual(copyFrom(feed), copyFrom(history));
  assert.deepEqual(copyFrom([...behind, ...await bot.changes({ after: behind.at(-1).cursor })]), copyFrom(history));
  assert.equal(await countRows(bot.store, `urls where due_at > ${await bot.store.now()}`), 0);
});

Deno.test("an opt-out that is removed while it is still being announced withdraws and returns every record", async () => {
  await using bot = await largeShop("houseguest.db");
  const { cursor } = (await bot.changes()).at(-1);
  await addOptOut(bot.store, SHOP, { by: "form" });
  await removeOptOut(bot.store, SHOP, "a prank");
  await finishErasures(bot.store, SHOP);
  const kinds = Map.groupBy(await bot.changes({ after: cursor }), ({ change }) => change);
  assert.deepEqual([...kinds].map(([kind, all]) => [kind, all.length]), [["withdrawn", 1100], ["added", 1100]]);
});

const FINAL = {
  "it is verified": (store) => addOptOut(store, SHOP, { by: "form", proved: true }),
  "staff add it too": (store) => addOptOut(store, SHOP, { by: "staff" }),
  "six days have passed": (store) => age(store, HOUR, DEADLINES),
};
for (const [name, settle] of Object.entries(FINAL)) {
  testOnBothEngines(`an unverified opt-out erases when ${name}, and not before`, async (database) => {
    await using bot = await testBot({ database });
    await (await pageOf(bot, `https://${SHOP}/`)).save("A");
    await addOptOut(bot.store, SHOP, { by: "form" });
    await age(bot.store, 6 * DAY - HOUR, DEADLINES);
    await addOptOut(bot.store, SHOP, { by: "form" });
    await bot.crawl();
    assert.equal(await countRows(bot.store, VERSIONS), 1);
    await settle(bot.store);
    await removeOptOuts(bot.store, [SHOP], "too late");
    await finishErasures(bot.store, SHOP);
    assert.deepEqual([inBrief(await bot.changes()), await countRows(bot.store, "records")], [
      ["withdrawn A opt-out"],
      0,
    ]);
  });
}

testOnBothEngines("a host returns only when no opt-out covers it", async (database) => {
  await using bot = await testBot({ database });
  await (await pageOf(bot, `https://${SHOP}/`)).save("TOP");
  await (await pageOf(bot, `https://eu.${SHOP}/`)).save("EU");
  const shown = async () => (await bot.records()).map(({ key }) => key);
  await addOptOut(bot.store, `eu.${SHOP}`, { by: "form" });
  assert.deepEqual(await shown(), ["TOP"]);
  await addOptOut(bot.store, SHOP, { by: "form" });
  await removeOptOut(bot.store, `eu.${SHOP}`, "a prank");
  assert.deepEqual(await shown(), []);
  await removeOptOut(bot.store, SHOP, "a prank");
  assert.deepEqual(await shown(), ["TOP", "EU"]);
});

Deno.test("`optout remove` takes several hosts, their sites are crawled at once, and the audit is content", async () => {
  await using one = await mockSite({ "/": links("/a"), "/a": productPage("A") });
  await using other = await mockSite({ "/": links("/b"), "/b": productPage("B") }, { address: "127.0.0.2" });
  await using bot = await testBot({ seeds: [one.url(), other.url()] });
  await bot.crawl();
  for (const { address } of [one, other]) await addOptOut(bot.store, address, { by: "form" });
  const run = await bot.run("optout", "remove", one.address, "never.example", other.address, "--reason", "a prank");
  assert.deepEqual([run.code, run.stdout.match(/Removed/g).length], [2, 2]);
  assert.match(run.stderr, /never.example has not opted out/);
  assert.equal((await bot.records()).length, 2);
  await bot.crawl();
  assert.deepEqual([one.pages().sort(), other.pages().sort()], [["/", "/", "/a", "/a"], ["/", "/", "/b", "/b"]]);
  assert.equal((await bot.run("audit")).code, 0);
});

/** A crawled site that has grown large. `after` changes its routes and has its robots.txt read again. */
async function grownSite(database: string) {
  const stack = new AsyncDisposableStack();
  const site = stack.use(await mockSite({ "/": links(), "/robots.txt": "User-agent: *\nAllow: /" }));
  const bot = stack.use(await testBot({ database, seeds: [site.url()] }));
  await bot.crawl();
  await fillSite(bot.store, site.url(), LARGE);
  async function after(routes, options = {}) {
    Object.assign(site.routes, routes);
    await age(bot.store, DAY, { origins: ["robots_at"], sites: ["due_at"] });
    await bot.store.write(({ db }) => db.updateTable("sites").set({ due_at: 0 }).execute());
    await bot.crawl([], options);
  }
  return Object.assign(stack, { site, bot, after });
}

const TURNING_AWAY = { disallowed: "User-agent: *\nDisallow: /", blocked: { status: 403 } };
for (const [reason, answer] of Object.entries(TURNING_AWAY)) {
  testOnBothEngines(`a large site that has ${reason} us is hidden with its answer's commit`, async (database) => {
    await using grown = await grownSite(database);
    const { bot, after } = grown;
    const interruption = new AbortController();
    await after({ "/robots.txt": answer }, { signal: interruption.signal, onEvent: () => interruption.abort() });
    assert.ok(await countRows(bot.store, "records") > 0);
    await assertNothingShown(bot);
    await bot.crawl();
    assert.equal(await countRows(bot.store, VERSIONS), LARGE.products * LARGE.versions);
    await age(bot.store, 37 * DAY, DEADLINES);
    await bot.crawl();
    assert.equal(await countRows(bot.store, "records") + await countRows(bot.store, VERSIONS), 0);
    assert.deepEqual(new Set((await bot.changes()).map((change) => change.reason)), new Set([reason]));
  });
}

testOnBothEngines(
  "new rules reach all of a large site in steps: some pages go, the rest get the signals",
  async (database) => {
    await using grown = await grownSite(database);
    const { site, bot, after } = grown;
    const interruption = new AbortController();
    const rules = "User-agent: *\nContent-Signal: ai-train=no\nDisallow: /p/1\nDisallow: /p/2";
    const isGone = ({ url }) => /\/p\/[12]/.test(url);
    await after({ "/robots.txt": rules }, { signal: interruption.signal, onEvent: () => interruption.abort() });
    assert.ok(await countRows(bot.store, "holds") > 0);
    assert.ok((await bot.records()).filter(isGone).every(({ url }) => /\/p\/1\d{3}$/.test(url)));

    await bot.crawl();
    await age(bot.store, 6 * DAY, DEADLINES);
    await bot.crawl();
    const records = await bot.records();
    assert.equal(records.length, 1100 - 212 - 111);
    assert.ok(records.every((record) => !isGone(record) && record.signals["ai-train"] === "no"));
    assert.equal(await countRows(bot.store, VERSIONS), records.length * (LARGE.versions + 1));
    assert.deepEqual(site.pages(), ["/"]);
  },
);

/** SQLite's plan for each statement that `work` sends. */
async function plansOf(bot, work) {
  const texts = new Set<string>();
  const { prepare } = DatabaseSync.prototype;
  DatabaseSync.prototype.prepare = function (text) {
    texts.add(text);
    return prepare.call(this, text);
  };
  try {
    await using store = await openStore(bot.policy);
    await work(store);
  } finally {
    DatabaseSync.prototype.prepare = prepare;
  }
  using database = new DatabaseSync(bot.policy.database);
  return [...texts].flatMap((text) => database.prepare(`explain query plan ${text}`).all().map(({ detail }) => detail));
}

const LARGE_TABLE = "(changes|records|record_sources|urls|suggestions|copies)";

Deno.test("erasing one page reads only its own history", async () => {
  await using bot = await largeShop("houseguest.db", { products: 20, versions: 3 });
  const { id } = await bot.store.db.selectFrom("urls").select("id").where("findings", ">", 0).executeTakeFirst();
  const plans = await plansOf(bot, (store) => store.write((tx) => withdrawPages(tx, SHOP, [id], "noindex")));
  assert.ok(plans.some((step) => /SEARCH changes .*\(url_id=/.test(step)));
  assert.deepEqual(plans.filter((step) => RegExp(`^SCAN ${LARGE_TABLE}|\\((site|host)=\\?\\)`).test(step)), []);
  assert.equal(await countRows(bot.store, VERSIONS), 19 * 3);
});

Deno.test("no step of hiding, restoring or erasing scans a table that grows with a site", async () => {
  await using bot = await largeShop("houseguest.db", { products: 20, versions: 3 });
  const plans = await plansOf(bot, async (store) => {
    await addOptOut(store, SHOP, { by: "form" });
    await removeOptOut(store, SHOP, "a prank");
    await addOptOut(store, SHOP, { by: "staff" });
    await finishErasures(store, SHOP);
  });
  assert.ok(plans.some((step) => /SEARCH changes .*changes_host/.test(step)));
  assert.deepEqual(plans.filter((step) => RegExp(`^SCAN ${LARGE_TABLE}\\b`).test(step)), []);
});

testOnBothEngines("a record never falls back on a page of a host that has been erased", async (database) => {
  await using bot = await testBot({ database });
  const [main, mobile] = [await pageOf(bot, `https://${SHOP}/a`), await pageOf(bot, `https://m.${SHOP}/a`)];
  for (const page of [main, mobile]) await page.save("A");
  await bot.store.write(({ db }) => db.updateTable("urls").set({ findings: 1 }).execute());
  await addOptOut(bot.store, `m.${SHOP}`, { by: "staff" });
  await finishErasures(bot.store, SHOP);
  assert.deepEqual((await bot.records()).map(({ url }) => url), [`https://${SHOP}/a`]);

  await bot.store.write((tx) => withdrawPages(tx, SHOP, [main.id], "gone"));
  assert.deepEqual(await bot.records(), []);
});
