import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { prune } from "../../src/records/pruning.ts";
import { age, inBrief, pageOf } from "../store/fixtures.ts";
import { testBot } from "../support/bot.ts";
import { countRows, fillSite } from "../support/large-site.ts";
import { testOnBothEngines } from "../support/postgres.ts";

testOnBothEngines("keep.changes prunes the feed, and a reader who has missed some is told", async (database) => {
  await using bot = await testBot({ database });
  const page = await pageOf(bot, "https://shop.example/");
  await page.save("A", "1.00");
  const [{ cursor: early }] = await bot.changes();
  // These are pruned before anyone has read them.
  await fillSite(bot.store, "https://shop.example/", { products: 800, versions: 3 });
  await age(bot.store, 181 * DAY, { changes: ["at"] });
  await page.save("A", "2.00");
  await prune(bot.store, bot.policy);
  assert.equal(await countRows(bot.store, "changes"), 2402);

  bot.configure({ keep: { changes: "180d" } });
  await prune(bot.store, bot.policy);
  assert.deepEqual(inBrief(await bot.changes()), ["updated A"]);
  assert.equal((await bot.records()).length, 801);
  const [{ cursor: last }] = await bot.changes();
  for (const after of [0, early, last - 2]) {
    await assert.rejects(bot.changes({ after }), {
      name: "UsageError",
      message: new RegExp(`too old.*houseguest export.*cursor ${last}`),
    });
  }
  assert.deepEqual(inBrief(await bot.changes({ after: last - 1 })), ["updated A"]);
  await page.save("A", "3.00");
  assert.deepEqual((await bot.changes({ after: last })).map(({ record }) => record.data.price), ["3.00"]);
});
