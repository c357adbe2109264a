import assert from "node:assert/strict";
import { siteHealth } from "../../src/operations/health/health.ts";
import { testBot } from "../support/bot.ts";
import { links, mockSite, productPage, redirect } from "../support/mock-site.ts";

const refresh = (to) => `<meta http-equiv="refresh" content="0; url=${to}">`;

Deno.test("identity: a token that would pass a check is never sent back, and the site is stopped", async () => {
  for (
    const wall of [
      refresh("/?bm-verify=AAQAAAAJ"),
      refresh("/?zz=4be1c07a99d2"),
      links("/?zz=4be1c07a99d2"),
      { headers: { refresh: "1; url=/?zz=4be1c07a99d2" }, body: "<p>Wait</p>" },
      redirect("/?bm-verify=AAQAAAAJ"),
    ]
  ) {
    await using site = await mockSite((hit) =>
      hit.path === "/" ? wall : hit.path.includes("?") ? productPage("A1") : null
    );
    await using bot = await testBot();
    await bot.crawl([site.url()]);
    assert.deepEqual(site.paths(), ["/robots.txt", "/"]);
    assert.equal((await bot.store.db.selectFrom("sites").selectAll().executeTakeFirst()).state, "stopped");
  }
});

Deno.test("identity: an ordinary page's links to a check or to /cdn-cgi/ are neither fetched nor broken", async () => {
  const unfollowed = [
    "/cdn-cgi/l/email-protection#1a2b",
    "/cdn-cgi/content?id=1",
    "/a?bm-verify=AAQ",
    "/z0?wsidchk=12",
  ];
  const others = Array.from({ length: 12 }, () => "/p/1");
  await using site = await mockSite({
    "/": refresh("/?zz=4be1c07a99d2") + links(...unfollowed, ...others),
    "/p/1": productPage("A1"),
  });
  await using bot = await testBot();
  await bot.crawl([site.url()]);
  assert.deepEqual(site.pages(), ["/", "/p/1"]);
  const { findings } = await siteHealth(bot.store, site.address);
  assert.ok(!findings.some(({ kind }) => kind === "broken-link"));
});
