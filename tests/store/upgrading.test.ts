import assert from "node:assert/strict";
import { DatabaseSync } from "node:sqlite";
import pg from "pg";
import { systemClock } from "../../src/core/clock.ts";
import { openStore, openStoreOn } from "../../src/records/record-store.ts";
import { writeMeta } from "../../src/store/meta.ts";
import { isPostgres } from "../../src/store/store.ts";
import { eventually } from "../api/support.ts";
import { finished, testBot } from "../support/bot.ts";
import { links, mockSite } from "../support/mock-site.ts";
import { testOnBareEngines, testOnBothEngines } from "../support/postgres.ts";
import { format2 } from "./released/format-2.ts";

/** A connection such as an earlier release keeps, even while it has nothing to do. */
async function olderProcess(database: string) {
  if (!isPostgres(database)) {
    const file = new DatabaseSync(database);
    file.exec("pragma journal_mode = wal; select 1 from meta");
    return { query: (text) => file.prepare(text).all(), end: () => file.close() };
  }
  const client = new pg.Client({ connectionString: database, application_name: "houseguest" });
  await client.connect();
  return { query: async (text) => (await client.query(text)).rows, end: () => client.end() };
}

testOnBareEngines(
  "nothing is migrated while an older process is at work, and its stale keys are mended",
  async (database) => {
    using old = await format2(database);
    const older = await olderProcess(old.database);
    const hurried = { ...systemClock, monotonic: () => 10 * performance.now() };
    await assert.rejects(openStoreOn(hurried, old.database), {
      name: "FaultError",
      message: /Stop every crawl and `serve`/,
    });
    assert.equal((await older.query("select value from meta where key = 'schema'"))[0].value, "2");
    // As format 1 wrote a record, knowing nothing of its keys.
    await older.query("update records set data = replace(data, 'AC-200', 'AC-900') where key = 'NUT'");
    await older.end();

    const stores = await Promise.all([1, 2, 3].map(() => openStore(old.database)));
    const found = async (mpn) => (await stores[0].offers({ mpn })).map(({ record }) => record.key);
    assert.deepEqual([await found("AC-200"), await found("AC-900")], [[], ["NUT"]]);
    await Promise.all(stores.map((store) => store.close()));
  },
);

testOnBothEngines("a crawl and a server stop when a later release upgrades their database", async (database) => {
  await using site = await mockSite(({ path }) => links(`/${path.length % 9}${crypto.randomUUID()}`));
  await using bot = await testBot({
    database,
    pace: { min_gap: "50ms", max_gap: "50ms" },
    scope: { max_depth: 10_000 },
  });
  const server = bot.spawn(["serve", "--port", "0", "--console-port", "0", "--json"]);
  const serving = finished(server);
  const crawling = bot.crawl([site.url()], { keepRunning: true }).catch((error) => error);
  await eventually(async () =>
    (await bot.store.db.selectFrom("meta").select("key").execute())
      .some(({ key }) => key === "console-token") && site.log.length > 2
  );
  await bot.store.write(({ db }) => writeMeta(db, "schema", "999"));
  const sent = site.log.length;
  assert.match((await crawling).message, /newer Houseguest \(format 999/);
  assert.ok(site.log.length <= sent + 1);
  const { code, stderr } = await serving;
  assert.deepEqual([code, /newer Houseguest/.test(stderr)], [1, true]);
});
