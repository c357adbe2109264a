import assert from "node:assert/strict";
import { audit } from "../../src/audit/audit.ts";
import { DAY } from "../../src/core/time.ts";
import { testBot } from "../support/bot.ts";
import { agentRoutes, AGENTS, compared, homesList, partsList, shopRoutes, SHOPS } from "../support/generated-sites.ts";
import { mockSite } from "../support/mock-site.ts";

for (const [name, shape] of Object.entries(SHOPS)) {
  Deno.test(`a shop is read whole, with few requests: ${name}`, async () => {
    await using site = await mockSite(shopRoutes(shape));
    await using bot = await testBot({ seeds: [site.url()] });
    await bot.crawl();
    assert.deepEqual(...compared(await bot.records(), partsList(), shape));
    const again = site.pages().filter((path, index, all) => all.indexOf(path) < index);
    assert.ok(again.length <= 6 && new Set(again).size === again.length, `read again: ${again}`);

    site.log.length = 0;
    bot.skip(6 * DAY);
    await bot.crawl();
    assert.deepEqual(
      new Set(site.log.filter(({ path }) => path in site.routes).map(({ status }) => status)),
      new Set([304]),
    );
    assert.equal((await audit(bot.store, bot.policy)).breachCount, 0);
  });
}

for (const [name, shape] of Object.entries(AGENTS)) {
  Deno.test(`an agent is read whole from its working copies, with no page fetched twice: ${name}`, async () => {
    await using site = await mockSite(agentRoutes(shape));
    await using bot = await testBot({ preset: "property", seeds: [site.url()] });
    await bot.crawl();
    assert.deepEqual(...compared(await bot.records(), homesList(), shape));
    assert.deepEqual(site.pages(), [...new Set(site.pages())]);
  });
}
