import { deepEqual, match, ok } from "node:assert/strict";
import { searchRecords } from "../../src/records/search/words.ts";
import { finishErasures } from "../../src/records/holds/holds.ts";
import { updateIndex, WORDS } from "../../src/records/search/indexes.ts";
import { addOptOut, removeOptOut } from "../../src/registers/opt-outs.ts";
import { chunks } from "../../src/store/statement.ts";
import { testBot } from "../support/bot.ts";
import { productPage } from "../support/mock-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { shopConsole, wordsOf } from "../web/console/support.ts";

testOnBothEngines(
  "a search finds each live match once, newest first, once the index has been filled in steps",
  async (database) => {
    await using bot = await testBot({ database });
    const special = { 3: 'ÉCROU 3/8" 100%', 4: "Écrou, expired", 4500: "écrou borgne" };
    const rows = Array.from({ length: 4600 }, (_, index) => ({
      ...{
        type: "product",
        site: `shop-${index % 2}.example`,
        key: String(index),
        host: "shop.example",
        url: `https://shop.example/p${index}/`,
      },
      ...{
        state: "live",
        first_seen: 1,
        last_seen: 1,
        expires_at: index === 4 ? 2 : null,
        evidence: "{}",
        signals: "{}",
      },
      data: JSON.stringify({ name: special[index] ?? (index % 7 === 0 ? "Hex bolt" : "Washer"), brand: "Norden" }),
    }));
    for (const some of chunks(rows)) await bot.store.db.insertInto("records").values(some).execute();

    ok(!await updateIndex(bot.store, WORDS, 0));
    ok(await updateIndex(bot.store, WORDS));

    async function keysFor(search) {
      const keys = [];
      let found;
      while (!found || found.next) {
        found = await searchRecords(bot.store, { limit: 90, before: found?.next, ...search });
        ok(found.records.length <= 90);
        keys.push(...found.records.map(({ key }) => Number(key)));
      }
      return keys;
    }
    const bolts = rows.map((_, index) => index).filter((index) => index % 7 === 0).reverse();
    deepEqual(await keysFor({ text: "BOLT norden" }), bolts);
    deepEqual(
      await keysFor({ text: "bolt", site: "shop-1.example" }),
      bolts.filter((index) => index % 2 === 1),
    );
    // Too common to start from.
    deepEqual(await keysFor({ text: "nord" }), rows.map((_, index) => index).filter((index) => index !== 4).reverse());
    deepEqual(await keysFor({ text: "écrou" }), [4500, 3]);
    for (const text of ['ecrou 3/8"', "écr 100%", "https://shop-1.example/P3/"]) {
      deepEqual(await keysFor({ text }), [3]);
    }
    for (const search of [{ text: "shop" }, { text: "brand" }, { text: "_" }, { type: "property" }]) {
      deepEqual(await keysFor(search), []);
    }
  },
);

testOnBothEngines(
  "search forgives punctuation, finds the withdrawn, and keeps nothing that is hidden or erased",
  async (database) => {
    const skus = { "/p/1": "6204 2RS", "/p/2": "6205-ZZ", "/p/3": "LM317T" };
    await using web = await shopConsole(
      { database },
      Object.fromEntries(Object.entries(skus).map(([path, sku]) => [path, productPage(sku)])),
    );
    const { store } = web.bot;
    const found = async (q, site = "") =>
      [...(await web.read(`/records?${new URLSearchParams({ q, site })}`)).text.matchAll(
        /href="\/records\/(withdrawn)?[/\d]+">Part ([^<]+)/g,
      )]
        .map(([, withdrawn, sku]) => withdrawn ? `${sku} withdrawn` : sku);
    const terms = async () =>
      JSON.stringify(
        await store.db.selectFrom("search_records").select("term").unionAll(
          store.db.selectFrom("search_changes").select("term"),
        ).execute(),
      );
    for (const q of ["6204-2RS", "62042rs", "2rs par", "6204/2R"]) deepEqual(await found(q), ["6204 2RS"], q);
    deepEqual([await found("lm 317"), await found("6205zz", "127.0"), await found("6205zz", "other")], [["LM317T"], [
      "6205-ZZ",
    ], []]);

    web.site.routes["/p/1"] = { status: 410 };
    web.site.routes["/p/2"] = productPage("6205-ZZ", "4.20", '<meta name="robots" content="noindex">');
    web.site.routes["/p/3"] = productPage("LM317T", "77.15");
    await store.db.updateTable("urls").set({ due_at: 1 }).where("state", "=", "waiting").execute();
    await store.db.updateTable("sites").set({ due_at: 1 }).execute();
    await web.bot.crawl();
    deepEqual(await found("6205zz"), []);
    for (const [table, column] of [["holds", "erase_at"], ["jobs", "due_at"]]) {
      await store.db.updateTable(table).set({ [column]: 1 }).execute();
    }
    await web.bot.crawl();
    ok(!(await terms()).includes("6205"));
    deepEqual([await found("620"), await found("77.15")], [["6204 2RS withdrawn"], ["LM317T"]]);
    const [path] = /\/records\/withdrawn\/\d+/.exec((await web.read("/records?q=6204")).text);
    match(wordsOf(await web.read(path)), /Part 6204 2RS .*Withdrawn .*Last changed .* withdrawn .*gone/);

    await addOptOut(store, web.site.address, { by: "form" });
    deepEqual([await found("part"), (await web.read(path)).status], [[], 404]);
    await removeOptOut(store, web.site.address, "A stranger sent it");
    await finishErasures(store, web.site.address);
    deepEqual(await found("part"), ["LM317T", "6204 2RS withdrawn"]);
    await addOptOut(store, web.site.address, { by: "staff" });
    await finishErasures(store, web.site.address);
    deepEqual(await terms(), "[]");
  },
);

testOnBothEngines("common words that are seldom together find the records that have them all", async (database) => {
  await using bot = await testBot({ database });
  // A word is common by the number of terms that it begins, and each of these begins 45.
  const often = (word) => Array.from({ length: 45 }, (_, index) => `${word}${index}`).join(" ");
  const rows = Array.from({ length: 200 }, (_, index) => ({
    ...{ type: "product", site: "shop.example", key: `K${index}`, host: "shop.example", url: "https://shop.example/" },
    ...{ state: "live", first_seen: 1, last_seen: 1, evidence: "{}", signals: "{}" },
    data: JSON.stringify({ name: often(index % 2 ? "nut" : "bolt"), brand: index === 150 ? "Nutley" : "Acme" }),
  }));
  await bot.store.db.insertInto("records").values(rows).execute();
  await updateIndex(bot.store, WORDS);
  const { records } = await searchRecords(bot.store, { text: "bolt nut", limit: 10 });
  deepEqual(records.map(({ key }) => key), ["K150"]);
});
