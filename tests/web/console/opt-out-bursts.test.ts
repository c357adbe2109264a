import assert from "node:assert/strict";
import { HOUR } from "../../../src/core/time.ts";
import { addConsent, optOuts, removeConsent } from "../../../src/mod.ts";
import { addOptOut, countOptOuts, removeOptOut } from "../../../src/registers/opt-outs.ts";
import { testBot } from "../../support/bot.ts";
import { testOnBothEngines } from "../../support/postgres.ts";
import { served, shopConsole, wordsOf } from "./support.ts";

async function bulkForm(web) {
  const [form] = /action="\/opt-outs\/remove".*?<\/form>/s.exec((await web.read("/opt-outs")).text);
  const ticks = [...form.matchAll(/name="(host:[^"]+)" value="on" checked/g)].map(([, name]) => [name, "on"]);
  return { ...Object.fromEntries(ticks), seen: /name="seen" value="([^"]+)"/.exec(form)[1] };
}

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
  const form = await bulkForm(shop);
  assert.equal(Object.keys(form).filter((name) => name.startsWith("host:")).length, 5);

  assert.match((await shop.send("/opt-outs/remove", form)).refusal, /reason/);
  await send("owner.example", true);
  const { said } = await shop.send("/opt-outs/remove", { ...form, reason: "a prank" });
  assert.match(said, /^Removed 4 opt-outs\. The opt-out of owner.example was verified/);
  assert.equal(await countOptOuts(bot.store.db), 2);
  assert.match((await shop.read("/records")).text, /AB-1/);
  assert.doesNotMatch(wordsOf(await shop.read("/")), /burst/);
});

testOnBothEngines(
  "an opt-out that staff uphold is theirs, and a stale form removes only what it showed",
  async (database) => {
    await using bot = await testBot({ database });
    await using web = served(bot);
    for (const name of "abcdef") await addOptOut(bot.store, `${name}.example`, { by: "form" });
    const stale = await bulkForm(web);
    await addOptOut(bot.store, "a.example", { by: "staff" });
    assert.ok(!("host:a.example" in await bulkForm(web)));
    await removeOptOut(bot.store, "b.example", "A prank");
    await addOptOut(bot.store.actingAs("crm"), "b.example", { by: "staff" });

    await web.send("/opt-outs/remove", { ...stale, reason: "A prank" });
    const standing = await Array.fromAsync(optOuts(bot.store), ({ host, by }) => `${host} ${by}`);
    assert.deepEqual(standing, ["b.example crm", "a.example staff"]);
  },
);

Deno.test("the registers say who acted", async () => {
  await using bot = await testBot({ promises: { consent: true } });
  await using web = served(bot);
  await addConsent(bot.store, "cafe.example", { kind: "owner" });
  await removeConsent(bot.store.actingAs("crm"), "cafe.example");
  await addOptOut(bot.store, "a.example", { by: "form" });
  await removeOptOut(bot.store, "a.example", "A prank");
  assert.match(wordsOf(await web.read("/consents")), /cafe.example .* by staff .* by crm/);
  assert.match(wordsOf(await web.read("/opt-outs")), /a.example .* the public form .* by staff A prank/);
});
