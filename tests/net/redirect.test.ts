import assert from "node:assert/strict";
import { redirectTarget } from "../../src/net/headers.ts";
import { startClient, startRawServer } from "./raw-server.ts";

const from = new URL("https://shop.test/a/b?c#d");

Deno.test("a target is resolved against the page, under any scheme, without its fragment", () => {
  const target = (location?: string | string[]) => redirectTarget({ location }, from)?.href;
  assert.equal(target("e#f"), "https://shop.test/a/e");
  assert.equal(target(["//other.test", "/second"]), "https://other.test/");
  assert.equal(target("mailto:a@shop.test"), "mailto:a@shop.test");
  assert.equal(target("/caf\xe9"), "https://shop.test/caf%E9");
  for (const unusable of [undefined, "", " ", "http://", "http://[x"]) assert.equal(target(unusable), undefined);
});

Deno.test("raw UTF-8 in Location keeps its bytes", async () => {
  await using server = await startRawServer((socket) =>
    socket.write("HTTP/1.1 301 Moved\r\nLocation: http://bücher.test/€?q=à\r\nContent-Length: 0\r\n\r\n")
  );
  await using client = startClient();
  const { headers } = await client.get(server.url);
  assert.equal(redirectTarget(headers, from)?.href, "http://xn--bcher-kva.test/%E2%82%AC?q=%C3%A0");
});
