import assert from "node:assert/strict";
import { chmodSync, existsSync, rmSync, writeFileSync } from "node:fs";
import { markClock } from "../../src/store/clock-guard.ts";
import { testBot } from "../support/bot.ts";
import { mockSite } from "../support/mock-site.ts";
import { PASSWORD, testOnBothEngines } from "../support/postgres.ts";

async function problems(bot, ...args) {
  const result = await bot.run("doctor", "--json", ...args);
  const found = result.json().filter(({ state }) => state === "problem");
  return { code: result.code, ...Object.fromEntries(found.map(({ check, detail }) => [check, detail])) };
}

testOnBothEngines("doctor passes a sound set-up, and sends no request", async (database) => {
  await using site = await mockSite({});
  await using bot = await testBot({ database, seeds: [site.url()], identity: { info_url: site.url("/bot") } });
  const { code, stdout, stderr } = await bot.run("doctor");
  assert.equal(code, 0, stdout + stderr);
  for (const check of ["policy", "key", "database", "clock"]) assert.match(stdout, new RegExp(`^${check} +ok `, "m"));
  assert.ok(!(stdout + stderr).includes(PASSWORD));
  assert.deepEqual(site.log, []);
});

Deno.test("doctor names the fix for a key that is open to others, or missing", async () => {
  await using bot = await testBot();
  chmodSync(bot.policy.signing.keys, 0o644);
  assert.match((await problems(bot)).key, /chmod 600/);
  rmSync(bot.policy.signing.keys);
  const { code, key } = await problems(bot);
  assert.equal(code, 1);
  assert.match(key, /keys generate/);
});

Deno.test("doctor makes no database, and reports one that is damaged or cannot be made", async () => {
  await using bot = await testBot();
  bot.configure({ database: "new/crawl.db" });
  assert.deepEqual(await problems(bot), { code: 0 });
  assert.ok(!existsSync(bot.folder.file("new")));

  writeFileSync(bot.folder.file("notes.txt"), "Not a database. ".repeat(100));
  bot.configure({ database: "notes.txt" });
  assert.match((await problems(bot)).database, /Restore a backup/);
  bot.configure({ database: "notes.txt/crawl.db" });
  assert.match((await problems(bot)).database, /not a folder/);
});

Deno.test("doctor reports a clock that was set back, until it is accepted", async () => {
  await using bot = await testBot();
  bot.skip(3_600_000);
  await bot.store.write(markClock);
  const { code, clock } = await problems(bot);
  assert.equal(code, 1);
  assert.match(clock, /--accept-clock/);
  assert.deepEqual(await problems(bot, "--accept-clock"), { code: 0 });
});

Deno.test("doctor ends with status 2 on a bad policy", async () => {
  await using bot = await testBot();
  bot.configure({ pace: { min_gpa: "2s" } });
  const { code, policy } = await problems(bot);
  assert.equal(code, 2);
  assert.match(policy, /min_gap/);
});
