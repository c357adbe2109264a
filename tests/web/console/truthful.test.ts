// What the console says must be true of this crawl, and it shows only what the policy uses.
import assert from "node:assert/strict";
import { DAY, HOUR } from "../../../src/core/time.ts";
import { traceRequest } from "../../../src/operations/log/trace.ts";
import { FEED_PATTERN, patternText } from "../../../src/parse/urls/patterns.ts";
import { priceAxes } from "../../../src/web/console/plots.ts";
import { testBot } from "../../support/bot.ts";
import { mockSite } from "../../support/mock-site.ts";
import { served, wordsOf } from "./support.ts";

Deno.test("an audit of an empty log is not shown once there are requests", async () => {
  await using site = await mockSite({ "/": "<h1>Hello</h1>" });
  await using bot = await testBot({ seeds: [site.url()] });
  await using web = served(bot);
  assert.match(wordsOf(await web.read("/audit")), /no requests to audit/);
  await bot.crawl();
  assert.doesNotMatch(wordsOf(await web.read("/")), /No requests to audit/);
  assert.match(wordsOf(await web.read("/audit")), /No promise was breached in \d+ requests/);
});

Deno.test("a log line that fits several sites is not said to be one site's", async () => {
  await using one = await mockSite({});
  await using other = await mockSite({}, { address: "127.0.0.2" });
  await using bot = await testBot({ seeds: [one.url(), other.url()] });
  await bot.crawl();
  const [, day, month, year, time] = new Date().toUTCString().split(" ");
  const line = `127.0.0.1 - - [${day}/${month}/${year}:${time} +0000] "GET /robots.txt HTTP/1.1" 404 0`;
  const { why } = await traceRequest(bot.store, { line });
  assert.match(why, /2 sites/);
  assert.doesNotMatch(why, /It went to/);
});

Deno.test("a pattern that is no path is not run into its origin", () => {
  assert.equal(patternText("http://a.example:81", "/p/*"), "http://a.example:81/p/*");
  assert.equal(patternText("http://a.example:81", FEED_PATTERN), "each feed of http://a.example:81");
});

Deno.test("no label of a price plot repeats another", () => {
  for (const span of [0, 5000, HOUR, DAY, 3 * DAY, 30 * DAY]) {
    const labels = priceAxes([4], 1e12, 1e12 + span).times.filter(Boolean);
    assert.equal(new Set(labels).size, span > 5000 ? 4 : 1, labels.join());
    assert.equal(new Set(labels).size, labels.length);
  }
});

for (
  const [preset, expected] of Object.entries({ parts: "offers", business: "review consents", property: "takedowns" })
) {
  Deno.test(`under ${preset}, the console's only optional tabs are: ${expected}`, async () => {
    await using bot = await testBot({ preset });
    await using web = served(bot);
    const tabs = (await web.read("/sites")).text.matchAll(/href="\/(offers|review|consents|takedowns)"/g);
    assert.equal(tabs.map(([, name]) => name).toArray().join(" "), expected);
  });
}
