import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import dnsPacket from "dns-packet";
import { askNameServers } from "../../src/net/dns.ts";
import { startDnsServer } from "../support/dns-server.ts";

Deno.test("after a silent server and a failing one, the next is asked", async () => {
  const silent = createSocket("udp4");
  await once(silent.bind(0, "127.0.0.1"), "listening");
  await using failing = await startDnsServer({ "shop.test": { fail: true } });
  await using working = await startDnsServer({ "shop.test": { A: ["127.0.0.2"] } });
  const servers = [`127.0.0.1:${silent.address().port}`, failing.address, working.address];
  assert.deepEqual(await askNameServers("shop.test", "A", servers), ["127.0.0.2"]);
  assert.equal(failing.questions.length, 1);
  silent.close();
});

Deno.test("a reply to another question is ignored, and a truncated one is asked for again over TCP", async () => {
  const answers = [
    { name: "shop.test", type: "CNAME", data: "other.test" },
    { name: "other.test", type: "TXT", data: ["a", "b"] },
  ];
  const tcp = createServer((socket) =>
    socket.on("data", (query) => socket.end(dnsPacket.streamEncode({ ...dnsPacket.streamDecode(query), answers })))
  );
  await once(tcp.listen(0, "127.0.0.9"), "listening");
  const { port } = tcp.address() as AddressInfo;
  const udp = createSocket("udp4", (query, from) => {
    const { id } = dnsPacket.decode(query);
    for (const reply of [{ id: id ^ 1 }, { id, flags: dnsPacket.TRUNCATED_RESPONSE }]) {
      udp.send(dnsPacket.encode({ type: "response", ...reply }), from.port, from.address);
    }
  });
  await once(udp.bind(port, "127.0.0.9"), "listening");
  assert.deepEqual(await askNameServers("shop.test", "TXT", [`127.0.0.9:${port}`]), ["ab"]);
  udp.close();
  await once(tcp.close(), "close");
});
