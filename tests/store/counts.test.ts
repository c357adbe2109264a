import assert from "node:assert/strict";
import * as fc from "fast-check";
import { DAY } from "../../src/core/time.ts";
import { EXPIRY } from "../../src/records/expiry.ts";
import { hold, holdsJob, release } from "../../src/records/holds/holds.ts";
import { withdrawPages } from "../../src/records/withdrawals.ts";
import { runJobs } from "../../src/store/jobs.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";
import { assertCountsAreTrue, pageOf } from "./fixtures.ts";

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
