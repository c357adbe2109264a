// Each .db.gz in released/ is a database that a release wrote, with rows in every table. None of them ever changes.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { systemClock } from "../../src/core/clock.ts";
import { DAY } from "../../src/core/time.ts";
import { openStoreOn } from "../../src/records/record-store.ts";
import { reviews } from "../../src/records/review.ts";
import { optOutCovering } from "../../src/registers/opt-outs.ts";
import { finished, scratchFolder, spawnCommand } from "../support/bot.ts";
import { assertCountsAreTrue } from "./fixtures.ts";
import { tablesOf } from "./released/format-2.ts";
import { ADVERTS, agentPages, crawlSites, policyFor, SALON } from "./released/sites.ts";

const RELEASED = new URL("released/", import.meta.url);

for (const name of readdirSync(RELEASED).filter((name) => name.startsWith("format-1"))) {
  Deno.test(`${name} opens whole`, async () => {
    using folder = scratchFolder();
    const file = folder.file("houseguest.db");
    writeFileSync(file, gunzipSync(readFileSync(new URL(name, RELEASED))));
    const written = tablesOf(file);
    const lastRunEnd = written.get("runs").at(-1).ended_at;

    {
      await using store = await openStoreOn({ ...systemClock, now: () => lastRunEnd }, file);
      const opened = tablesOf(file);
      for (const [table, rows] of written) {
        assert.ok(rows.length > 0, `${table} is empty in the fixture`);
        // What a site's patterns have given is learnt again.
        if (table === "patterns") continue;
        const kept = rows.filter((row) => table !== "meta" || row.key !== "schema");
        // A later format may add columns and rows.
        const same = (row) => (other) =>
          Object.keys(row).every((column) => String(other[column]) === String(row[column]));
        assert.deepEqual(
          kept.filter((row) => !opened.get(table === "snapshots" ? "copies" : table).some(same(row))),
          [],
          table,
        );
      }

      const records = await Array.fromAsync(store.records());
      assert.deepEqual(
        records.map(({ key, data }) => [key, data]),
        written.get("records").map(({ key, data }) => [key, JSON.parse(data)]),
      );
      await assertCountsAreTrue(store);
      assert.equal(new Set(records.map((record) => record.type)).size, name === "format-1.db.gz" ? 3 : 2);
      assert.equal((await Array.fromAsync(store.changes())).length, written.get("changes").length);
      assert.ok(await optOutCovering(store.db, "www.private.example"));
    }
    const log = await finished(spawnCommand(["requests", "--json"], { cwd: folder.path }));
    assert.equal(log.json().length, written.get("requests").length);
  });
}

Deno.test("format 1's rejections, corrections and takedowns still act after a recrawl", async () => {
  using folder = scratchFolder();
  const file = folder.file("houseguest.db");
  writeFileSync(file, gunzipSync(readFileSync(new URL("format-1-decisions.db.gz", RELEASED))));
  const shift = tablesOf(file).get("runs").at(-1).ended_at + 32 * DAY - Date.now();
  await using store = await openStoreOn({ ...systemClock, now: () => Date.now() + shift }, file);
  // Every page differs from its stored hash, so each is read afresh.
  const edited = (pages) => Object.fromEntries(Object.entries(pages).map(([path, page]) => [path, `${page}<!-- -->`]));
  const sites = {
    "willow.example": edited(SALON),
    "fenside.example": edited(
      agentPages({ ...ADVERTS, "/property/relisted": { ...ADVERTS["/property/removed-by-url"], ref: "FE201" } }),
    ),
    "rival.example": agentPages({
      "/property/same-home": { ref: "RV1", address: "12 Mill Road, Ely", price: "£305,000" },
    }),
  };

  const salonRequests = await crawlSites(store, policyFor("business"), sites);
  assert.ok(salonRequests.includes("https://willow.example/prices"));
  const [{ entries }] = await Array.fromAsync(reviews(store.db, await store.now()));
  const seenAgain = entries.filter(({ pages }) => pages.length > 0);
  const rejected = seenAgain.filter(({ state }) => state === "rejected").map(({ field }) => field);
  assert.deepEqual(rejected, ["name", "phones", "hours", "services", "services"]);
  assert.deepEqual(entries.filter(({ state }) => state === "suggested"), []);
  const [profile] = await Array.fromAsync(store.records({ type: "business" }));
  assert.deepEqual(profile.data.services.map(({ name, price }) => `${name} ${price}`), [
    "Dry cut 20",
    "Full head colour 60",
  ]);

  const requests = await crawlSites(store, policyFor("property", ["https://rival.example/"]), sites);
  assert.equal(requests.filter((url) => url.includes("/property/")).length, 6);
  const adverts = await Array.fromAsync(store.records({ type: "property" }));
  assert.deepEqual(adverts.map(({ key, data }) => [key, data.bedrooms]).sort(), [["FE103", 4], ["FE104", 3]]);
});
