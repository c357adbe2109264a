import assert from "node:assert/strict";
import { VisitError } from "../../src/core/errors.ts";
import { siteHealth } from "../../src/operations/health/health.ts";
import { siteStatus } from "../../src/operations/sites/site-status.ts";
import { testBot } from "../support/bot.ts";
import { OK, startClient, startRawServer, textOf } from "./raw-server.ts";
import { startSecureServer, withoutOpenssl as ignore } from "./secure-server.ts";

const AIA = "authorityInfoAccess=caIssuers;URI:http://ca.test/middle.der";
const addresses = ["127.0.0.7"];

Deno.test("HTTPS goes to the pinned address with the host as SNI, and reads the expiry", { ignore }, async () => {
  await using server = await startSecureServer();
  for (let connection = 0; connection < 2; connection++) {
    await using client = startClient();
    for (let request = 0; request < 2; request++) {
      const response = await client.get(server.url("shop.test"), { addresses });
      assert.equal(await textOf(response.body), "ok");
      assert.equal(response.remoteAddress, "127.0.0.7");
      assert.equal(response.certificateExpiresAt, server.expiresAt);
    }
  }
  assert.deepEqual(server.requests, Array(4).fill({ servername: "shop.test", protocol: "http/1.1" }));
});

Deno.test("a certificate is checked against the URL's host", { ignore }, async () => {
  await using server = await startSecureServer();
  await using client = startClient();
  for (const host of ["other.test", "127.0.0.7"]) {
    await assert.rejects(client.get(server.url(host), { addresses }), { failure: "tls-failure" });
  }
  assert.equal(server.requests.length, 0);
});

Deno.test("an address is sent no SNI, and needs a certificate for itself", { ignore }, async () => {
  await using server = await startSecureServer({ names: "IP:127.0.0.7" });
  await using client = startClient();
  await assert.rejects(client.get(server.url("shop.test"), { addresses }), { failure: "tls-failure" });
  assert.equal(await client.text(server.url("127.0.0.7"), { addresses }), "ok");
  assert.ok(!server.requests[0].servername);
});

Deno.test("a certificate from an unknown authority is refused", { ignore }, async () => {
  await using server = await startSecureServer({ trusted: false });
  await using client = startClient();
  await assert.rejects(client.get(server.url("shop.test"), { addresses }), { failure: "tls-failure" });
  assert.equal(server.requests.length, 0);
});

Deno.test("a large HTTPS body that ends with the connection arrives whole", { ignore }, async () => {
  const page = "x".repeat(3_000_000);
  await using server = await startSecureServer({ answer: (socket) => socket.end(`HTTP/1.0 200 OK\r\n\r\n${page}`) });
  await using client = startClient();
  assert.equal((await client.text(server.url("shop.test"), { addresses })).length, page.length);
});

Deno.test("an unread HTTPS body is not taken in, and later arrives whole", { ignore }, async () => {
  const length = 50_000_000;
  await using server = await startSecureServer({
    answer: (socket) => socket.end(`HTTP/1.0 200 OK\r\n\r\n${"x".repeat(length)}`),
  });
  await using client = startClient();
  const { body } = await client.get(server.url("shop.test"), { addresses });
  await new Promise((resolve) => setTimeout(resolve, 500));
  const sizes = await Array.fromAsync(body, (chunk) => chunk.length);
  assert.ok(sizes[0] < length / 4, `${sizes[0]} bytes were held`);
  assert.equal(sizes.reduce((sum, size) => sum + size), length);
});

Deno.test("a port that does not speak TLS is a TLS failure, and a stalled handshake can be aborted", async () => {
  await using server = await startRawServer();
  await using client = startClient();
  const url = new URL(`https://shop.test:${server.port}/`);
  const accepted = async (count: number) => {
    while (server.connections.length < count) await new Promise((resolve) => setTimeout(resolve, 5));
    return server.connections[count - 1];
  };

  const plain = assert.rejects(client.get(url), { failure: "tls-failure" });
  (await accepted(1)).socket.end(OK);
  await plain;

  const hungUp = assert.rejects(client.get(url), { failure: "tls-failure" });
  (await accepted(2)).socket.end();
  await hungUp;

  const deadline = new AbortController();
  const stalled = assert.rejects(client.get(url, { signal: deadline.signal }), { failure: "timeout" });
  const { closed } = await accepted(3);
  deadline.abort(new VisitError("timeout", "too slow"));
  await stalled;
  await closed;
});

for (
  const [name, options, cause, fix] of [
    ["a missing intermediate", { issuer: "middle", extensions: AIA }, /sends no intermediate .* Middle$/, /full chain/],
    ["a private authority", { trusted: false }, /private authority/, /full chain/],
    ["a private authority on TLS 1.2", { trusted: false, legacy: "-tls1_2" }, /private authority/, /full chain/],
    ["an unknown root", { issuer: "middle", sendsChain: true, trusted: false }, /trusted authority/, /own authority/],
    ["an expired certificate", { dates: ["20200101", "20200401"] }, /has expired, at 2020-04-01/, /^Renew/],
    ["a certificate from the future", { dates: ["20480101", "20480401"] }, /not valid yet/, /clock/],
    ["another host's certificate", { names: "DNS:other.test" }, /another name \(other.test\)/, /lists this host/],
    ["a port that is not HTTPS", { plain: true }, /does not speak TLS/, /Turn on HTTPS/],
    ["CBC ciphers alone", { legacy: "-tls1_2 -cipher ECDHE-ECDSA-AES128-SHA" }, /cipher suites/, /AES-GCM/],
    ["TLS 1.0 alone", { legacy: "-tls1 -cipher DEFAULT@SECLEVEL=0" }, /older than TLS 1.2/, /Enable TLS 1.2/],
  ]
) {
  Deno.test(`${name} is named in status and health, and no request is sent`, { ignore }, async () => {
    await using server = await startSecureServer(options);
    await using bot = await testBot({ network: { resolve: { "shop.test": addresses[0] } } });
    await bot.crawl([server.url("shop.test").href]);
    const { robots_detail } = await bot.store.db.selectFrom("origins").selectAll().executeTakeFirst();
    assert.match(robots_detail, cause);
    assert.ok(JSON.stringify(await siteStatus(bot.store, "shop.test")).includes(robots_detail));
    const [finding, ...others] = (await siteHealth(bot.store, "shop.test")).findings;
    assert.deepEqual([finding.kind, finding.places[0].detail.includes(robots_detail), others], [
      "certificate",
      true,
      [],
    ]);
    assert.match(finding.fix, fix);
    // Looking at the certificate must leave no session behind that a later connection could resume unchecked.
    await using client = startClient();
    await assert.rejects(client.get(server.url("shop.test"), { addresses }), { failure: "tls-failure" });
    assert.deepEqual(server.requests, []);
  });
}

Deno.test("the next address is tried when TLS fails or stalls at the first", { ignore }, async () => {
  await using good = await startSecureServer();
  const url = good.url("shop.test");
  await using silent = await startRawServer(() => {}, { host: "127.0.0.8", port: Number(url.port) });
  await using wrong = await startSecureServer({ trusted: false, host: "127.0.0.9", port: Number(url.port) });
  await using client = startClient();
  const response = await client.get(url, { addresses: ["127.0.0.9", "127.0.0.8", "127.0.0.7"] });
  assert.deepEqual([await textOf(response.body), response.remoteAddress, wrong.requests], ["ok", "127.0.0.7", []]);
  await silent.connections[0].closed;
});
