import { deepEqual, equal, ok } from "node:assert/strict";
import { DAY, HOUR, MINUTE } from "../../src/core/time.ts";
import { Traffic } from "../../src/operations/log/traffic.ts";
import { timelineOf } from "../../src/operations/sites/site-detail.ts";
import { chunks } from "../../src/store/statement.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";

const REQUEST = {
  run_id: 1,
  site: "shop.example",
  url: "https://shop.example/",
  purpose: "revisit",
  gap_ms: 0,
  user_agent: "TestBot",
  conditional: 0,
};

async function log({ db }, requests) {
  for (const some of chunks(requests)) {
    await db.insertInto("requests").values(some.map((request) => ({ ...REQUEST, ...request }))).execute();
  }
}

testOnBothEngines(
  "requests are counted exactly, and a rhythm in the answers does not fool the sample",
  async (database) => {
    await using bot = await testBot({ database });
    const busyAt = (Math.floor(await bot.store.now() / HOUR) - 3) * HOUR;
    const answers = [[200, "read"], [404, "not-found"], [304, "not-modified"], [429, "throttled"], [null, "timeout"]];
    const requestAt = (started_at, [status, outcome]) => ({ started_at, status, outcome });
    await log(bot.store, Array.from({ length: 2000 }, (_, index) => requestAt(busyAt + index, answers[index % 2])));
    await log(bot.store, answers.map((answer) => requestAt(busyAt + HOUR, answer)));

    const [busy, quiet, ...others] = (await new Traffic(bot.store).periods(HOUR, 6)).filter(({ requests }) =>
      requests > 0
    );
    deepEqual([busy.startAt, busy.requests, busy.sampled, others], [busyAt, 2000, true, []]);
    ok(Math.abs(busy.answers.missing - 1000) <= 100, `${busy.answers.missing} of 2,000`);
    equal(quiet.sampled, false);
    deepEqual(quiet.answers, { read: 1, unchanged: 1, redirect: 0, missing: 1, refused: 1, failed: 1 });
  },
);

testOnBothEngines(
  "a timeline's gaps run on across its pages, and a Retry-After is part of the promise",
  async (database) => {
    await using bot = await testBot({ database });
    await log(bot.store, [
      { started_at: 1000, ended_at: 1100, outcome: "throttled", retry_after_ms: 9000 },
      { started_at: 10_200, gap_ms: 4000 },
      { started_at: 60_000, ended_at: 60_100, gap_ms: 2000 },
      { started_at: 62_200, ended_at: 62_300, gap_ms: 2000 },
    ]);
    const first = await timelineOf(bot.store.db, REQUEST.site, { limit: 2 });
    const second = await timelineOf(bot.store.db, REQUEST.site, { limit: 2, before: first.next });
    deepEqual([...first.requests, ...second.requests].map(({ gap, promised }) => [gap, promised]), [
      [2100, 2000],
      [undefined, 2000],
      [9100, 9000],
      [undefined, 0],
    ]);
    equal(second.next, undefined);
  },
);

Deno.test("a period that is still going on takes in each new request once", async () => {
  await using bot = await testBot();
  bot.skip(DAY - Date.now() % DAY + 10 * HOUR + 30 * MINUTE);
  const traffic = new Traffic(bot.store);
  for (let sent = 1; sent <= 4; sent++) {
    await log(bot.store, [{ started_at: await bot.store.now(), status: 200, outcome: "read" }]);
    const [today] = await traffic.periods(DAY, 1);
    deepEqual([today.requests, today.answers.read], [sent, sent]);
    bot.skip(25 * MINUTE);
  }
});
