import assert from "node:assert/strict";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage } from "../support/mock-site.ts";
import { PASSWORD, testOnBothEngines } from "../support/postgres.ts";

testOnBothEngines("the commands crawl a site, report on it and export it", async (database) => {
  await using site = await mockSite({
    "/robots.txt": "User-agent: *\nDisallow: /private\n",
    "/": links("/p/1", "/p/2", "/private"),
    "/p/1": productPage("A-1", "1.00"),
    "/p/2": productPage("A-2", "2.00"),
  });
  await using bot = await testBot({ database, seeds: [site.url()] });
  const crawl = await bot.run("crawl", "--verbose");
  assert.equal(crawl.code, 0, crawl.stderr);
  assert.deepEqual(site.pages().sort(), ["/", "/p/1", "/p/2"]);

  const [status, records, changes] = await Promise.all([
    bot.run("status", "--json"),
    bot.run("export", "--type", "product"),
    bot.run("export", "--changes"),
  ]);
  assert.deepEqual(status.json().map(({ site, state }) => [site, state]), [[site.address, "up-to-date"]]);
  assert.deepEqual(records.json().map(({ key, data }) => [key, data.price]).sort(), [["A-1", "1.00"], ["A-2", "2.00"]]);
  assert.deepEqual(changes.json().map(({ cursor, change }) => [cursor, change]), [[1, "added"], [2, "added"]]);
  for (const { stdout, stderr } of [crawl, status, records, changes]) assert.ok(!(stdout + stderr).includes(PASSWORD));
});
