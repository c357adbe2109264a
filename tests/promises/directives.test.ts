import assert from "node:assert/strict";
import { DAY } from "../../src/core/time.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";

const meta = (name, content) => `<meta name="${name}" content="${content}">`;

Deno.test("directives: noindex keeps records out and nofollow keeps links out, by meta tag or header", async () => {
  const cases = {
    plain: [{}, "", "kept followed"],
    noindex: [{}, meta("robots", "NOINDEX"), "followed"],
    nofollow: [{}, meta("robots", "nofollow"), "kept"],
    none: [{}, meta("robots", "none"), ""],
    named: [{}, meta("testbot", "noindex, nofollow"), ""],
    other: [{}, meta("otherbot", "none"), "kept followed"],
    preview: [{}, meta("robots", "max-image-preview:none"), "kept followed"],
    late: [{}, "<p>words</p>".repeat(20_000) + meta("robots", "none"), ""],
    header: [{ "x-robots-tag": "noindex" }, "", "followed"],
    "named-header": [{ "x-robots-tag": "TestBot: none" }, "", ""],
    "two-headers": [{ "x-robots-tag": ["otherbot: noindex", "nofollow"] }, "", "kept"],
    past: [{ "x-robots-tag": "unavailable_after: 2020-01-01" }, "", "followed"],
  };
  await using site = await mockSite({});
  for (const [name, [headers, tag]] of Object.entries(cases)) {
    site.routes[`/${name}`] = { headers, body: productPage(name, "1.00", `<a href="/from/${name}">More</a>${tag}`) };
  }
  await using bot = await testBot();
  await bot.crawl(Object.keys(cases).map((name) => site.url(`/${name}`)));
  const urls = (await bot.records()).map((record) => record.url);
  for (const [name, [, , expected]] of Object.entries(cases)) {
    const seen = [urls.includes(site.url(`/${name}`)) && "kept", site.paths().includes(`/from/${name}`) && "followed"];
    assert.equal(seen.filter(Boolean).join(" "), expected, name);
  }
});

Deno.test("directives: a rel=nofollow link is not followed", async () => {
  await using site = await mockSite({ "/": `<a rel="noopener NoFollow" href="/no">No</a><a href="/yes">Yes</a>` });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages(), ["/", "/yes"]);
});

Deno.test("directives: a record goes when its unavailable_after comes, with no crawl", async () => {
  const until = new Date(Date.now() + 2 * DAY).toISOString();
  await using site = await mockSite({ "/": productPage("A", "1.00", meta("robots", `unavailable_after: ${until}`)) });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.equal((await bot.records()).length, 1);
  bot.skip(2 * DAY);
  assert.deepEqual(await bot.records(), []);
});

Deno.test("conditional: validators go back unchanged, and a 304 confirms the records", async () => {
  const headers = { etag: 'W/"v1"', "last-modified": "Tue, 01 Dec 2026 09:00:00 GMT" };
  await using site = await mockSite({
    "/": (hit) => hit.headers["if-none-match"] ? { status: 304 } : { headers, body: productPage("A") },
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  for (let visit = 0; visit < 2; visit++) {
    bot.skip(6 * DAY);
    await bot.crawl();
  }
  const sent = site.log.filter((hit) => hit.path === "/").map((
    { headers },
  ) => [headers["if-none-match"], headers["if-modified-since"]]);
  assert.deepEqual(sent, [[undefined, undefined], Object.values(headers), Object.values(headers)]);
  const [record] = await bot.records();
  assert.ok(Date.parse(record.lastSeen) - Date.parse(record.firstSeen) >= 12 * DAY);
  assert.equal((await bot.changes()).length, 1);
});

Deno.test("conditional: a 304 keeps an earlier noindex, and new rules read the page afresh", async () => {
  const unchanged = (body) => (hit) =>
    hit.headers["if-none-match"] ? { status: 304 } : { headers: { etag: '"1"' }, body };
  await using site = await mockSite({
    "/": unchanged(productPage("A", "1.00", `<i class="maker">Acme</i>${links("/hidden")}`)),
    "/hidden": unchanged(productPage("B", "1.00", meta("robots", "noindex"))),
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  bot.skip(6 * DAY);
  await bot.crawl();
  assert.deepEqual(site.log.filter((hit) => hit.path === "/hidden").map((hit) => hit.status), [200, 304]);

  bot.configure({ rules: [{ url: "/*", type: "product", fields: { brand: ".maker" } }] });
  bot.skip(6 * DAY);
  await bot.crawl();
  assert.deepEqual((await bot.records()).map(({ key, data }) => [key, data.brand]), [["A", "Acme"]]);
});

Deno.test("content-signal: records carry the site's signals, and follow them when they change", async () => {
  await using site = await mockSite({
    "/robots.txt": "User-agent: *\nContent-Signal: search=yes, ai-train=no",
    "/": { headers: { "content-signal": "ai-train=yes, ai-input=no" }, body: productPage("A") },
  });
  await using bot = await testBot({ revisit: { min: "5d" } });
  await bot.crawl([site.url()]);
  assert.deepEqual((await bot.records())[0].signals, { search: "yes", "ai-train": "no", "ai-input": "no" });

  site.routes["/robots.txt"] = "User-agent: *\nContent-Signal: search=no, ai-train=no";
  bot.skip(DAY);
  await bot.crawl();
  assert.deepEqual(site.pages(), ["/"]);
  assert.deepEqual((await bot.changes()).at(-1).record.signals, { search: "no", "ai-train": "no", "ai-input": "no" });
});

Deno.test("content-signal: under ai-input=no nothing reaches the model, and its failure loses no record", async () => {
  const asked = [];
  await using model = await mockSite(async (_, response) => {
    asked.push(await new Response(response.req).text());
    return { status: 500 };
  });
  await using closed = await mockSite({
    "/robots.txt": "User-agent: *\nContent-Signal: ai-input=no",
    "/": productPage("CLOSED"),
  }, { address: "127.0.0.2" });
  await using byHeader = await mockSite({
    "/": { headers: { "content-signal": "ai-input=no" }, body: productPage("CLOSED") },
  }, { address: "127.0.0.3" });
  await using byUsage = await mockSite({
    "/robots.txt": "User-agent: *\nContent-Usage: ai-use=n",
    "/": productPage("CLOSED"),
  }, { address: "127.0.0.5" });
  await using open = await mockSite({ "/": productPage("OPEN") }, { address: "127.0.0.4" });
  await using bot = await testBot({ ai: { endpoint: model.url("/v1"), model: "any" } });
  await bot.crawl([closed.url(), byHeader.url(), byUsage.url(), open.url()]);
  assert.equal(asked.length, 1);
  assert.ok(asked[0].includes("Part OPEN") && !asked[0].includes("CLOSED"));
  assert.equal((await bot.records()).length, 4);
});
