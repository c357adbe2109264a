import assert from "node:assert/strict";
import { openStore } from "../../src/records/record-store.ts";
import { addTask, JobRunner, pendingJobs, runJobs, startTask, stepJobs } from "../../src/store/jobs.ts";
import { testBot } from "../support/bot.ts";
import { testOnBothEngines } from "../support/postgres.ts";

/** Writes one row to a step, so a step that is taken twice breaks the table's key. */
const counting = (name, last, more = {}) => ({
  name,
  async step({ db }, { subject, state }) {
    await db.insertInto("meta").values({ key: `count ${name} ${subject} ${state ?? 0}`, value: "" }).execute();
    return (state ?? 0) < last && { state: (state ?? 0) + 1 };
  },
  ...more,
});
const counted = async ({ db }) => (await db.selectFrom("meta").select("key").where("key", "like", "count %").execute());

testOnBothEngines("two stores share a task, and take each step once", async (database) => {
  await using bot = await testBot({ database });
  await using other = await openStore(bot.policy.database);
  const job = counting("a", 19);
  await bot.store.write((tx) => startTask(tx, job, { subject: "x" }));
  assert.deepEqual(await pendingJobs(other.db), [{ name: "a", tasks: 1, dueAt: 0 }]);
  await Promise.all([runJobs(bot.store, [job]), runJobs(other, [job])]);
  assert.equal((await counted(other)).length, 20);
  assert.deepEqual(await pendingJobs(other.db), []);
});

testOnBothEngines("a step that fails leaves no trace, and the task goes on from there", async (database) => {
  await using bot = await testBot({ database });
  const job = counting("a", 3);
  const failing = { ...job, step: (...given) => job.step(...given).then(() => Promise.reject(new Error("cut"))) };
  await bot.store.write((tx) => startTask(tx, job));
  await assert.rejects(runJobs(bot.store, [failing]), /cut/);
  assert.equal((await counted(bot.store)).length, 1);
  await runJobs(bot.store, [job]);
  assert.equal((await counted(bot.store)).length, 4);
});

Deno.test("a task waits for its time, and a new one replaces it", async () => {
  await using bot = await testBot();
  const job = counting("a", 0);
  await bot.store.write((tx) => addTask(tx, job, { dueAt: tx.now + 60_000 }));
  assert.equal(await stepJobs(bot.store, [job]), false);
  await bot.store.write((tx) => addTask(tx, job));
  assert.equal(await stepJobs(bot.store, [job]), true);
  assert.deepEqual(await pendingJobs(bot.store.db), []);
});

Deno.test("status lists the jobs that are pending", async () => {
  await using bot = await testBot();
  for (const subject of ["x", "y"]) await bot.store.write((tx) => addTask(tx, counting("sitemap", 0), { subject }));
  assert.match((await bot.run("status")).stdout, /Pending: sitemap \(2 tasks\)/);
  assert.deepEqual((await bot.run("status", "--json")).json(), [{ job: "sitemap", tasks: 2 }]);
});

Deno.test("a runner hears of a new task at once, and one job's fault holds up no other", async () => {
  await using bot = await testBot();
  const [stop, errors] = [new AbortController(), []];
  const bad = { name: "bad", isNeeded: () => Promise.resolve(true), step: () => Promise.reject(new Error("bad")) };
  const good = { name: "good", step: (tx) => Promise.resolve(tx.afterCommit(() => stop.abort())) };
  const failed = Promise.withResolvers();
  const running = new JobRunner(bot.store, () => [bad, good])
    .keepRunning({ signal: stop.signal, pollMs: 3_600_000, onError: (error) => failed.resolve(errors.push(error)) });
  await failed.promise;
  await bot.store.write((tx) => addTask(tx, good));
  await running;
  assert.equal(errors[0].message, "bad");
  assert.deepEqual(await pendingJobs(bot.store.db), []);
});
