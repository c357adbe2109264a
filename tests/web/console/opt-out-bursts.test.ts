import assert from "node:assert/strict";
import { HOUR } from "../../../src/core/time.ts";
import { addOptOut, countOptOuts } from "../../../src/registers/opt-outs.ts";
import { shopConsole, wordsOf } from "./support.ts";

Deno.test("the console shows a burst of opt-outs, and staff remove several together", async () => {
  await using shop = await shopConsole();
  const { bot, site } = shop;
  const send = (host, proved = false) => addOptOut(bot.store, host, { by: "form", proved });
  await send("earlier.example");
  bot.skip(2 * HOUR);
  for (const host of [site.address, "a.example", "b.example", "c.example"]) await send(host);
  assert.doesNotMatch(wordsOf(await shop.read("/opt-outs")), /burst/);
  await send("owner.example");

  assert.match(wordsOf(await shop.read("/")), /A burst of 5 unverified opt-outs .* return if the opt-outs are removed/);
  for (const path of ["/records", `/sites/${site.address}`]) assert.doesNotMatch((await shop.read(path)).text, /AB-1/);
  const ticks = [...(await shop.read("/opt-outs")).text.matchAll(/name="(host:[^"]+)" value="on" checked/g)];
  const form = Object.fromEntries(ticks.map(([, name]) => [name, "on"]));
  assert.equal(ticks.length, 5);

  assert.match((await shop.send("/opt-outs/remove", form)).refusal, /reason/);
  await send("owner.example", true);
  const { said } = await shop.send("/opt-outs/remove", { ...form, reason: "a prank" });
  assert.match(said, /^Removed 4 opt-outs\. The opt-out of owner.example was verified/);
  assert.equal(await countOptOuts(bot.store.db), 2);
  assert.match((await shop.read("/records")).text, /AB-1/);
  assert.doesNotMatch(wordsOf(await shop.read("/")), /burst/);
});
