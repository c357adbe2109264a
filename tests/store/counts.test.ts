import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DAY } from "../../src/core/time.ts";
import { getSite } from "../../src/operations/sites/site-status.ts";
import { totalsOf } from "../../src/operations/sites/totals.ts";
import { EXPIRY } from "../../src/records/expiry.ts";
import { hold, holdsJob, release } from "../../src/records/holds/holds.ts";
import { withdrawPages } from "../../src/records/withdrawals.ts";
import { pauseSite } from "../../src/registers/pauses.ts";
import { runJobs } from "../../src/store/jobs.ts";
import { startRun } from "../../src/store/runs.ts";
import { testBot } from "../support/bot.ts";
import { fillSite } from "../support/large-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { age, assertCountsAreTrue, pageOf } from "./fixtures.ts";

const PAGES = ["a.example/1", "a.example/2", "shop.a.example/1", "b.example/1"];

/** Each is given a transaction, one of the pages, and one of three keys. */
const WRITES = {
  save: (tx, page, key) => page.saveIn(tx, key),
  lapse: ({ db, now }, _, key) =>
    db.updateTable("records").set({ expires_at: now - 1 }).where("key", "=", key).execute(),
  confirm: ({ db }, _, key) => db.updateTable("records").set({ expires_at: null }).where("key", "=", key).execute(),
  holdPage: (tx, page) => hold(tx, [page.source(tx)], "noindex", tx.now + DAY),
  releasePage: (tx, page) => release(tx, [page.source(tx)], "noindex"),
  holdHost: (tx, page) => hold(tx, [{ ...page.source(tx), urlId: undefined }], "blocked", tx.now + DAY),
  releaseHost: (tx, page) => release(tx, [{ ...page.source(tx), urlId: undefined }], "blocked"),
  erase: (tx, page) => hold(tx, [{ ...page.source(tx), urlId: undefined }], "opt-out"),
  withdraw: (tx, page) => withdrawPages(tx, page.source(tx).site, [page.id], "gone"),
  read: ({ db, now }, { id }) =>
    db.updateTable("urls").set({ state: "waiting", fetched_at: now, findings: 1 }).where("id", "=", id).execute(),
  queue: ({ db }) => db.updateTable("urls").set({ state: "queued" }).execute(),
  prune: ({ db }) => db.deleteFrom("urls").where("url", "like", "%/extra").execute(),
};

testOnBothEngines("a site's counts stay exact through saves, holds, expiry and erasure", async (database) => {
  await using bot = await testBot({ database });
  const pages = [];
  for (const path of [...PAGES, "b.example/extra"]) pages.push(await pageOf(bot, `https://${path}`));
  const step = fc.tuple(
    fc.constantFrom(...Object.keys(WRITES), "save", "save", "save", "jobs"),
    fc.nat(PAGES.length - 1),
    fc.constantFrom("X", "Y", "Z"),
  );
  const totals = new Set();
  for (const [name, page, key] of await fc.sample(step, { seed: 1, numRuns: 120 })) {
    if (name === "jobs") await runJobs(bot.store, [holdsJob, EXPIRY]);
    else await bot.store.write((tx) => WRITES[name](tx, pages[page], key));
    totals.add(await assertCountsAreTrue(bot.store));
  }
  assert.ok(totals.size > 3);
});

testOnBothEngines("the backlog, and a site's being behind, follow from those counts", async (database) => {
  await using bot = await testBot({ database, pace: { min_gap: "2s", max_gap: "4s" }, revisit: { max: "2d" } });
  for (const path of PAGES) await pageOf(bot, `https://${path}`);
  await pauseSite(bot.store, "b.example");
  const backlog = async () => {
    const { allSites, active, waiting, held, timeLeft } = await totalsOf(bot.store, bot.policy);
    return [allSites, active, waiting, held, timeLeft];
  };
  assert.deepEqual(await backlog(), [2, 1, 3, 1, 9000]);
  await bot.store.write(({ db }) => db.updateTable("origins").set({ crawl_delay_ms: 5000 }).execute());
  assert.deepEqual(await backlog(), [2, 1, 3, 1, 15_000]);

  await fillSite(bot.store, "https://a.example/", { products: 20, versions: 1 });
  await bot.store.write((tx) => startRun(tx, bot.policy));
  assert.deepEqual((await getSite(bot.store, "a.example")).warnings, []);
  await age(bot.store, 4 * DAY, { urls: ["public_at"] });
  assert.match((await getSite(bot.store, "a.example")).warnings.join(), /^20 pages of its 23 went unread for longer/);
});
