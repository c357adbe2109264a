import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { OPTIONAL_PROMISES, promisesInForce } from "../../../src/core/promises.ts";
import { definePolicy } from "../../../src/operations/policy.ts";
import { parsePage } from "../../../src/parse/page.ts";
import { userAgent } from "../../../src/policy/policy.ts";
import { parseRobots } from "../../../src/robots/robots.ts";
import { botPage, staticBotPage } from "../../../src/web/public/bot-page.ts";
import { finished, scratchFolder, spawnCommand, testBot } from "../../support/bot.ts";

const identity = { name: "TestBot", info_url: "https://bot.example/bot", contact: "bot@bot.example" };
const policyOf = (settings = {}) => definePolicy({ ...settings, identity: { ...identity, ...settings.identity } });
const pageOf = (settings) => parsePage(String(botPage(policyOf(settings))), identity.info_url);

Deno.test("each promise in force has an anchor in both formats, and no other promise is there", async () => {
  const eachAlone = OPTIONAL_PROMISES.map((name) => ({ promises: { signed: false, [name]: true } }));
  for (const settings of [{ preset: "parts" }, { preset: "business" }, { preset: "property" }, ...eachAlone]) {
    const policy = policyOf(settings);
    const expected = promisesInForce(policy.promises).sort();
    const page = pageOf(settings);
    assert.deepEqual(page.select(".promises > div").map(({ attribs }) => attribs.id).sort(), expected);
    assert.ok(page.text.includes(userAgent(policy)));
    assert.doesNotMatch(page.text, /undefined|false|NaN|\[object/);
    const markdown = await staticBotPage(policy, "markdown");
    assert.deepEqual([...markdown.matchAll(/^- <a id="(.*?)">/gm)].map(([, id]) => id).sort(), expected);
    assert.equal(/signature/i.test(page.text), policy.promises.signed);
    assert.equal(page.select('a[href="/bot/remove"]').length > 0, policy.promises.takedown);
  }
});

Deno.test("the numbers are the policy's", () => {
  const { text } = pageOf({
    preset: "business",
    promises: { "takedown": true, "short-copies": true, "traceable": true },
    pace: { min_gap: "7s", max_gap: "2m", stop_for: "45d" },
    revisit: { min: "10d", max: "20d" },
    budget: { requests: 1200, discovery: 33, competitors: true, competitor_pages: 8 },
    keep: { requests: "41d", copies: "36h" },
    takedown: { reply_days: 1, act_days: 9 },
    network: { public_addresses: ["203.0.113.7"] },
    ai: { endpoint: "http://127.0.0.1:9/v1", model: "small-model" },
  });
  // deno-fmt-ignore
  const phrases = ["waits 7 seconds to 2 minutes", "site for 45 days", "After 10 to 20 days", "for 40 days",
    "1,200 requests", "33 of them", "without being asked, for at most 8 pages in any 31 days", "kept for 41 days",
    "deleted after 36 hours", "within 1 working day,", "9 working days", "203.0.113.7", "model (small-model)"];
  assert.deepEqual(phrases.filter((phrase) => !text.includes(phrase)), []);
  assert.doesNotMatch(text, /127\.0\.0\.1|uses none/);
  assert.match(pageOf({ preset: "business" }).text, /not visit their competitors.*uses none at all/s);
});

Deno.test("the robots.txt examples do what they say, even above another bot's group", () => {
  const page = pageOf({ pace: { min_gap: "30s" } });
  const [block, part, slow] = page.select("pre").map(({ children: [{ data }] }) =>
    parseRobots(new TextEncoder().encode(`${data}\n\nUser-agent: OtherBot\nDisallow: /`), "TestBot")
  );
  const allowed = (robots) => ["/", "/private/a"].map((path) => robots.allows(`https://shop.example${path}`));
  assert.deepEqual([block, part, slow].map(allowed), [[false, false], [true, false], [true, true]]);
  assert.equal(slow.crawlDelay, 60_000);
});

Deno.test("the operator's words stay text in Markdown", async () => {
  const words = { purpose: "<script>x</script> [a](javascript:b)", complaints: "- *all*" };
  const markdown = await staticBotPage(policyOf({ identity: words }), "markdown");
  assert.ok(markdown.includes("\\<script\\>x\\</script\\> \\[a\\](javascript:b)"));
  assert.ok(markdown.includes("\n\\- \\*all\\*\n"));
});

Deno.test("bot-page writes one self-contained file, with absolute links to the forms", async () => {
  await using bot = await testBot({ preset: "property", serve: { public_url: "https://forms.example/" } });
  const { stdout } = await bot.run("bot-page");
  assert.match(stdout, /^<!DOCTYPE html>.*<style>.*href="https:\/\/forms.example\/bot\/opt-out"/s);
  assert.doesNotMatch(stdout, /<link|(href|src)="\//);
  await bot.run("bot-page", "--out", "bot.md");
  assert.match(
    readFileSync(bot.folder.file("bot.md"), "utf8"),
    /^# About TestBot.*\(https:\/\/forms.example\/bot\/remove\)/s,
  );
});

Deno.test("bot-page works with no policy file", async () => {
  using folder = scratchFolder();
  const { code, stdout } = await finished(spawnCommand(["bot-page", "--format", "markdown"], { cwd: folder.path }));
  assert.equal(code, 0);
  assert.match(stdout, /User-agent: Houseguest/);
  assert.doesNotMatch(stdout, /undefined|mailto/);
});
