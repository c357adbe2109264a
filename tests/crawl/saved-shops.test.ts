import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { extractPage } from "../../src/crawl/extract-page.ts";
import { parsePage } from "../../src/parse/page.ts";
import { testBot } from "../support/bot.ts";
import { gapsIn, mockSite } from "../support/mock-site.ts";
import { sharedData, withoutSharedData } from "../support/shared-data.ts";

Deno.test(
  "the saved shop pages are crawled at the preset's own gap, and exported",
  { ignore: withoutSharedData },
  async () => {
    const pages = JSON.parse(readFileSync(sharedData("product/labels.json"), "utf8"))
      .map(({ file, url }, index) => ({
        path: `/item/${index}`,
        host: new URL(url).host,
        body: readFileSync(sharedData(`product/${file}`)),
      }));
    await using stack = new AsyncDisposableStack();
    const sites = [];
    for (const own of Map.groupBy(pages, (page) => page.host).values()) {
      // Two pages to a host keep the test short.
      for (let start = 0; start < own.length; start += 2) {
        const some = own.slice(start, start + 2);
        const routes = some.map(({ path, body }) => [path, { headers: { "content-encoding": "gzip" }, body }]);
        const site = stack.use(await mockSite(Object.fromEntries(routes), { address: `127.0.1.${sites.length + 1}` }));
        for (const page of some) page.url = site.url(page.path);
        sites.push(site);
      }
    }
    await using bot = await testBot({ pace: { min_gap: undefined, max_gap: undefined }, scope: { max_depth: 0 } });
    assert.equal((await bot.run("crawl", ...pages.map((page) => page.url))).code, 0);
    assert.equal(sites.flatMap((site) => site.pages()).length, 77);
    assert.ok(Math.min(...sites.flatMap((site) => gapsIn(site.log))) >= 2000);

    const exported = new Set(
      (await bot.run("export", "--type", "product")).json().map(({ site, key }) => `${site} ${key}`),
    );
    const options = { types: ["product"], rules: [], promises: bot.policy.promises, structuredOnly: false };
    const expected = pages.flatMap(({ url, body }) => {
      const page = parsePage(gunzipSync(body), url, "text/html; charset=utf-8");
      const findings = /noindex|none|unavailable_after/i.test(page.meta("robots") ?? "")
        ? []
        : extractPage(page, options).findings;
      return findings.slice(0, 1).map(({ key }) => `${page.url.hostname} ${key}`);
    });
    console.log(`${exported.size} records, from ${expected.length} pages`);
    assert.ok(expected.length >= 65);
    assert.deepEqual(expected.filter((name) => !exported.has(name)), []);
  },
);
