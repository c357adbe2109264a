import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { gzipSync } from "node:zlib";
import { HOUR } from "../../src/core/time.ts";
import { startRawServer, startRawSite } from "../net/raw-server.ts";
import { testBot } from "../support/bot.ts";
import { links, productPage } from "../support/mock-site.ts";

/** What follows a status line. The server then closes. */
const UNTIDY = {
  "a control byte in a cookie": "Set-Cookie: a=\x01\x7f\r\nContent-Length: 0\r\n\r\n",
  "the same length twice, with a space after it": "Content-Length: 0 \r\nContent-Length: 0\r\n\r\n",
  "a folded line, and a space before a colon": "X-A: b\r\n c\nX-Frame-Options : deny\n\n",
  "conflicting lengths": "Content-Length: 1\r\nContent-Length: 2\r\n\r\nno",
  "a broken chunk": "Transfer-Encoding: chunked\r\n\r\nno\r\n",
  "a body that is not the gzip it claims": "Content-Encoding: gzip\r\n\r\nno",
  "headers past the limit": `X-A: ${"a".repeat(70_000)}\r\n\r\n`,
  "a head that breaks off": "X-A: b",
};

for (const [name, rest] of Object.entries(UNTIDY)) {
  Deno.test(`a 403 stops the site, and a 429's wait is kept, despite ${name}`, async () => {
    for (const start of ["HTTP/1.1 403 Forbidden\r\n", "HTTP/1.1 429 Slow\r\nRetry-After : 7200\r\n"]) {
      await using site = await startRawSite({ "/": links("/a", "/b"), "/a": start + rest, "/b": start + rest });
      await using bot = await testBot({ pace: { refusal: "any" } });
      await bot.crawl([site.origin], { for: "20s" });
      bot.skip(HOUR);
      await bot.crawl([site.origin], { for: "20s" });
      assert.equal(site.paths().filter((path) => path === "/a" || path === "/b").length, 1);
      const last = await bot.store.db.selectFrom("requests").selectAll().orderBy("id", "desc").executeTakeFirst();
      assert.deepEqual(
        [last.status, last.outcome, last.retry_after_ms],
        start.includes("403") ? [403, "denied", null] : [429, "throttled", 2 * HOUR],
      );
    }
  });
}

Deno.test("robots.txt and pages are read through odd content codings, but not through conflicting lengths", async () => {
  const answer = (headers, body) => `HTTP/1.1 200 OK\r\n${headers}\r\n\r\n${Buffer.from(body).toString("latin1")}`;
  const rules = "User-agent: *\nDisallow: /private\n";
  for (const robots of [answer("Content-Encoding: none", rules), answer("Server: unlabelled", gzipSync(rules))]) {
    await using site = await startRawSite({
      "/robots.txt": robots,
      "/": links("/private", "/p/1", "/p/2", "/p/3"),
      "/p/1": answer("Content-Encoding: UTF-8", productPage("A1")),
      "/p/2": `${answer("Content-Encoding: gzip", gzipSync(productPage("A2")))}<!-- cached -->`,
      "/p/3": answer("Content-Length: 5000\r\nContent-Length: 420", productPage("A3").padEnd(5000)),
    });
    await using bot = await testBot();
    await bot.crawl([site.origin]);
    assert.deepEqual((await bot.records()).map(({ data }) => data.sku).sort(), ["A1", "A2"]);
    assert.ok(!site.paths().includes("/private"));
  }
});

Deno.test("a 403 counts even when its headers never end", async () => {
  await using server = await startRawServer((socket) => socket.write("HTTP/1.1 403 Forbidden\r\nX-A: b\r\n"));
  await using bot = await testBot({ network: { timeout: "2s" } });
  await bot.crawl([`http://127.0.0.1:${server.port}/`]);
  const { state } = await bot.store.db.selectFrom("sites").select("state").executeTakeFirst();
  assert.deepEqual([state, server.heads.length], ["stopped", 1]);
});
