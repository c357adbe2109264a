import assert from "node:assert/strict";
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { DatabaseSync } from "node:sqlite";
import {
  addOptOut,
  addToken,
  allTakedowns,
  confirmTakedown,
  createCrawler,
  listTokens,
  openStore,
  operations,
  optOuts,
  PrunedCursorError,
  receiveTakedown,
  refresh,
  removeOptOut,
  removeToken,
  restore,
} from "../../src/mod.ts";
import { confirmBest, confirmSuggestions, rejectSuggestions, reviews } from "../../src/records/review.ts";
import { addFact, correctSuggestion } from "../../src/records/typed-facts.ts";
import { isPostgres } from "../../src/store/store.ts";
import { agentSite } from "../support/adverts.ts";
import { testBot } from "../support/bot.ts";
import { mockSite, productPage } from "../support/mock-site.ts";
import { freshDatabase, testOnBothEngines } from "../support/postgres.ts";
import { crawledSalon, MAIN_PHONE, OTHER_PHONE } from "../support/salon.ts";
import { receiver } from "../webhooks/receiver.ts";
import { inBrief, pageOf, rowsOf } from "./fixtures.ts";
import { format2 } from "./released/format-2.ts";

/** A bot whose store is closed, since a restore needs the database to itself. `open` gives another. */
async function stoppedBot(settings) {
  const bot = await testBot(settings);
  await bot.store.close();
  async function open(work) {
    await using store = await openStore(bot.policy);
    return await work(store, bot.policy);
  }
  const crawl = (seeds = []) => open((store, policy) => createCrawler({ policy, store }).run({ seeds }));
  return Object.assign(bot, { open, crawl, [Symbol.asyncDispose]: () => bot.folder[Symbol.dispose]() });
}

const changesAfter = (bot, after?) => bot.open((store) => Array.fromAsync(store.changes({ after })));

const WAYS = {
  restore: async (bot) => assert.equal((await bot.run("restore", "backup.db")).code, 0),
  async hand(bot) {
    if (!isPostgres(bot.policy.database)) return copyFileSync(bot.folder.file("backup.db"), bot.policy.database);
    const database = await freshDatabase();
    bot.configure({ database: "backup.db" });
    assert.equal((await bot.run("copy", database)).code, 0);
    bot.configure({ database });
  },
};

for (const [way, putBack] of Object.entries(WAYS)) {
  testOnBothEngines(`after a backup is put back by ${way}, a cursor from after it is refused`, async (database) => {
    await using app = receiver();
    await using site = await mockSite(({ path }) => path.startsWith("/p/") ? productPage(path.slice(3)) : undefined);
    await using bot = await stoppedBot({ database, webhooks: [{ ...app.hook, events: ["record.added"] }] });
    const find = (...keys) => bot.crawl(keys.map((key) => site.url(`/p/${key}`)));
    await find("A1", "A2");
    assert.equal((await bot.run("backup", "backup.db")).code, 0);
    await find("LOST1", "LOST2");
    const [, kept, ...lost] = (await changesAfter(bot)).map(({ cursor }) => cursor);

    await putBack(bot);
    await assert.rejects(changesAfter(bot, lost[0]), PrunedCursorError);
    await find("B1", "B2", "B3");
    const later = await changesAfter(bot, kept);
    assert.deepEqual(later.map(({ key }) => key).sort(), ["B1", "B2", "B3"]);
    for (const cursor of lost) {
      const { code, stdout, stderr } = await bot.run("export", "--changes", "--after", String(cursor));
      assert.deepEqual([code, stdout], [2, ""]);
      assert.match(stderr, new RegExp(`backup.*To start again.*after cursor ${later.at(-1).cursor}`));
    }
    // A receiver may pass over what it has had, by its id or by its cursor.
    const cursors = app.taken.map(({ data }) => data.cursor);
    assert.deepEqual([new Set(app.taken.map(({ id }) => id)).size, cursors], [7, cursors.toSorted((a, b) => a - b)]);
  });
}

testOnBothEngines("0.2.0's cursors work in its backup, but for those that it gave out later", async (database) => {
  using old = await format2("sqlite");
  await using bot = await stoppedBot({ database });
  const before = readFileSync(old.database);
  await restore(bot.policy, old.database);
  assert.ok(before.equals(readFileSync(old.database)));
  const last = Number(old.written.get("meta").find(({ key }) => key === "cursor").value);
  await bot.open(async (store, policy) => {
    await (await pageOf({ store, policy }, "https://new.example/")).save("NEW");
    assert.equal((await listTokens(store)).length, 3);
  });
  assert.equal(inBrief(await changesAfter(bot, last)).at(-1), "added NEW");
  await assert.rejects(changesAfter(bot, last + 1), /later than the backup/);
});

testOnBothEngines("restore keeps later opt-outs, takedowns, refusals and removals", async (database) => {
  const advert = (ref, number) => ({ [`/property/${ref}`]: { ref, address: `${number} Mill Road, Ely CB7 4AA` } });
  await using agent = await agentSite({ ...advert("GONE1", 12), ...advert("WRONG1", 14), ...advert("KEPT1", 16) });
  await using stack = new AsyncDisposableStack();
  const [leaver, unverified, returner, refuser] = await Promise.all(["LEFT1", "HELD1", "BACK1", "SHUT1"].map(
    async (ref, index) => stack.use(await agentSite(advert(ref, 20 + index), `127.0.0.${index + 2}`)),
  ));
  const sites = [agent, leaver, unverified, returner, refuser];
  const seeds = sites.map((site) => site.url());
  await using bot = await stoppedBot({ database, preset: "property", seeds, revisit: { on_request: "0s" } });
  await bot.crawl();
  await bot.open(async (store, policy) => {
    await addOptOut(store, returner.address, { by: "form" });
    await addToken(store, "leaked", "write");
    await operations.backup(store, policy, { file: bot.folder.file("backup.db") });

    await removeToken(store, "leaked");
    await removeOptOut(store, returner.address, "A stranger sent it");
    await addOptOut(store, leaver.address, { by: "staff" });
    await addOptOut(store, unverified.address, { by: "form" });
    const request = async (target) => (await receiveTakedown(store, policy, { kind: "remove", ...target })).reference;
    await confirmTakedown(store, policy, await request({ address: "12 Mill Road, Ely CB7 4AA" }));
    const wrong = await request({ kind: "correct", url: agent.url("/property/WRONG1") });
    await confirmTakedown(store, policy, wrong, { correction: { bedrooms: 4 } });
    await request({ url: agent.url("/property/KEPT1") });
    refuser.routes = () => ({ status: 403 });
    await refresh(store, policy, { urls: [refuser.url()] });
  });
  await bot.crawl();
  const state = () =>
    bot.open(async (store) => ({
      records: (await Array.fromAsync(store.records())).map(({ key, data }) => `${key} ${data.bedrooms}`).sort(),
      optOuts: await Array.fromAsync(optOuts(store, { all: true })),
      takedowns: (await Array.fromAsync(allTakedowns(store.db))).map((row) => ({ ...row })),
      tokens: await listTokens(store),
    }));
  const before = await state();
  assert.deepEqual(before.records, ["BACK1 3", "KEPT1 3", "WRONG1 4"]);

  const { stdout, stderr } = await bot.run("restore", "backup.db");
  assert.match(stdout, /carried over 3 opt-outs and 3 takedowns/, stderr);
  assert.deepEqual(await state(), before);
  const history = await bot.open((store) => rowsOf(store, "changes"));
  assert.deepEqual(history.filter(({ key, record }) => record && /GONE|LEFT/.test(key)), []);
  assert.deepEqual(readdirSync(bot.folder.path).filter((name) => name.includes("partial")), []);

  for (const site of sites) site.log.length = 0;
  await bot.open((store, policy) => refresh(store, policy, { urls: [...seeds, agent.url("/property/GONE1")] }));
  await bot.crawl();
  assert.deepEqual([leaver.log, unverified.log, refuser.log], [[], [], []]);
  assert.deepEqual([agent.pages().includes("/property/GONE1"), (await state()).records], [true, before.records]);
  assert.equal((await bot.run("audit")).code, 0);
});

/** A salon whose best suggestions were confirmed before `backup.db` was taken. Its store is closed by `restored`. */
async function backedUpSalon(database) {
  const salon = await crawledSalon({ database });
  const { store, policy, folder } = salon.bot;
  const owner = { by: "owner", policy };
  await confirmBest(store, "willow.example", owner);
  await operations.backup(store, policy, { file: folder.file("backup.db") });
  const stateOf = async (store) => ({
    data: (await Array.fromAsync(store.records())).map(({ data }) => data),
    decisions: (await rowsOf(store, "decisions")).map(({ id, verdict, decided_by }) => [id, verdict, decided_by])
      .sort(),
  });
  async function restored(file = "backup.db", into = policy) {
    await store.close();
    await restore(into, folder.file(file));
    await using opened = await openStore(into);
    const entries = (await Array.fromAsync(reviews(opened.db, await opened.now()))).flatMap(({ entries }) => entries);
    return { state: await stateOf(opened), entries };
  }
  return { ...salon, store, policy, folder, owner, restored, state: () => stateOf(store) };
}

testOnBothEngines("restore keeps owners' later rejections, corrections and withdrawals", async (database) => {
  await using salon = await backedUpSalon(database);
  const { store, owner, idOf } = salon;
  await rejectSuggestions(store, [await idOf(OTHER_PHONE)], owner);
  await correctSuggestion(store, await idOf("Willow Hair"), "Willow Hair Studio", owner);
  await salon.recrawl({ price: "20", email: "" });
  await confirmSuggestions(store, [await idOf('"20"')], owner);
  // The site has dropped it, so this leaves no row.
  await rejectSuggestions(store, [await idOf("hello@")], owner);
  const before = await salon.state();
  const [{ name, phones, emails, services }] = before.data;
  assert.deepEqual([name, phones, emails], ["Willow Hair Studio", [MAIN_PHONE], undefined]);
  assert.ok(services.some(({ price }) => price === "20"));

  const { state, entries } = await salon.restored();
  assert.deepEqual(state, before);
  assert.equal(entries.find(({ value }) => value === OTHER_PHONE).state, "rejected");
});

Deno.test("a backup's decisions outlive a database that is older, or was made anew", async () => {
  await using salon = await backedUpSalon("houseguest.db");
  const { store, policy, folder, owner, idOf } = salon;
  await salon.recrawl({ email: "" });
  await rejectSuggestions(store, [await idOf("hello@"), await idOf(OTHER_PHONE)], owner);
  await operations.backup(store, policy, { file: folder.file("later.db") });
  const later = await salon.state();
  assert.deepEqual((await salon.restored("later.db", { ...policy, database: folder.file("backup.db") })).state, later);

  const anew = { ...policy, database: folder.file("anew.db") };
  {
    await using store = await openStore(anew);
    await addFact(store, { host: "willow.example", field: "name" }, "Willow Two", owner);
  }
  const { state } = await salon.restored("later.db", anew);
  assert.deepEqual(state.data, [{ ...later.data[0], name: "Willow Two" }]);
});

testOnBothEngines("restore changes nothing if the file is no backup, or the database is in use", async (database) => {
  await using bot = await testBot({ database });
  await bot.run("backup", "backup.db");
  await (await pageOf(bot, "https://shop.example/")).save("A");
  const whole = readFileSync(bot.folder.file("backup.db"));
  const files = { "empty.db": "", "text.db": "no database".repeat(99), "cut.db": whole.subarray(0, whole.length / 2) };
  for (const [name, content] of Object.entries(files)) writeFileSync(bot.folder.file(name), content);
  for (const name of [...Object.keys(files), "absent.db", "."]) {
    const { code, stderr } = await bot.run("restore", name);
    assert.deepEqual([code, /cannot be restored, and nothing was changed/.test(stderr)], [2, true], name);
  }
  await assert.rejects(restore(bot.policy, bot.folder.file("backup.db")), /Stop every crawl and `serve`/);
  assert.equal((await bot.records()).length, 1);
});

Deno.test("a damaged database is replaced if its registers can be read, and is otherwise left", async () => {
  await using bot = await stoppedBot({});
  await bot.open(async (store, policy) => (await pageOf({ store, policy }, "https://shop.example/")).save("A"));
  await bot.run("backup", "backup.db");
  await bot.run("optout", "add", "later.example");
  const { database } = bot.policy;
  function damage(table) {
    const file = new DatabaseSync(database);
    const { rootpage } = file.prepare("select rootpage from sqlite_master where name = ?").get(table);
    file.close();
    writeFileSync(database, readFileSync(database).fill(7, (rootpage - 1) * 4096, rootpage * 4096));
  }
  damage("records");
  assert.deepEqual((await bot.run("restore", "backup.db", "--json")).json(), [{ optOuts: 1, takedowns: 0 }]);
  assert.equal((await bot.run("export")).json().length, 1);
  damage("exclusions");
  assert.match((await bot.run("restore", "backup.db")).stderr, /too damaged.*Move it aside/);
});

testOnBothEngines("a backup holds the tables that refer to records", async (database) => {
  await using bot = await testBot({ database });
  await (await pageOf(bot, "https://shop.example/a")).save("A");
  await Array.fromAsync(bot.store.records({ where: "price>0" }));
  const [{ id }] = await rowsOf(bot.store, "records");
  await bot.store.write(({ db }) =>
    db.insertInto("group_members").values({ record_id: id, first_id: id, name: "a" }).execute()
  );
  const run = await bot.run("backup", "backup.db");
  assert.equal(run.code, 0, run.stderr);
  await using copy = await openStore(bot.folder.file("backup.db"));
  for (const table of ["group_members", "search_values"]) assert.equal((await rowsOf(copy, table)).length, 1, table);
});

testOnBothEngines("requests that came after a backup still count against the budget", async (database) => {
  await using site = await mockSite(({ path }) => path.startsWith("/p/") ? productPage(path.slice(3)) : undefined);
  await using bot = await stoppedBot({ database, promises: { budget: true }, budget: { requests: 12, discovery: 12 } });
  const find = (...keys) => bot.crawl(keys.map((key) => site.url(`/p/${key}`)));
  const spent = () => site.log.filter(({ path }) => path !== "/robots.txt").length;
  await find("A1");
  await bot.open((store, policy) => operations.backup(store, policy, { file: bot.folder.file("backup.db") }));
  await find("B1", "B2", "B3");
  const before = spent();
  for (let times = 0; times < 2; times++) await restore(bot.policy, bot.folder.file("backup.db"));
  await find(...Array.from({ length: 12 }, (_, index) => `C${index}`));
  assert.ok(before < spent() && spent() <= 12, `${before}, then ${spent()}`);
});
