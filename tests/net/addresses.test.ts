import assert from "node:assert/strict";
import * as fc from "fast-check";
import { inRanges, isPublicAddress, mayConnect, sameAddress } from "../../src/net/addresses.ts";

const words = (text: string) => text.trim().split(/\s+/);

Deno.test("both ends of each special range are refused", () => {
  const special = words(`
    0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.0 127.255.255.255
    169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.0.0.0 192.0.0.255 192.0.2.0 192.0.2.255
    192.88.99.0 192.88.99.255 192.168.0.0 192.168.255.255 198.18.0.0 198.19.255.255 198.51.100.0 198.51.100.255
    203.0.113.0 203.0.113.255 224.0.0.0 239.255.255.255 240.0.0.0 255.255.255.255
    :: ::1 [::1] ::8.8.8.8 64:ff9b:1::808:808 100::1 100:0:0:1::1 2001:: 2001:1ff:ffff:: 2001:db8::1 2002:808:808::
    3fff:: 3fff:fff:: 4000:: 5f00::1 fc00:: fdff::1 fe80::1 fe80::1%eth0 febf:: ff02::1`);
  assert.deepEqual(special.filter(isPublicAddress), []);
});

Deno.test("the addresses beside them are public", () => {
  const neighbours = words(`
    1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 169.255.0.0
    172.15.255.255 172.32.0.0 192.0.1.0 192.0.3.0 192.88.100.0 192.169.0.0 198.17.255.255 198.20.0.0 223.255.255.255
    2000:: 2001:200:: 2001:db9:: 2003:: [2a00::1] 3fff:1000::`);
  assert.deepEqual(neighbours.filter((ip) => !isPublicAddress(ip)), []);
});

Deno.test("text that is no plain address is never allowed", () => {
  for (const text of ["", "shop.test", "8.8.8", "010.8.8.8", "0x8.8.8.8", "134744072", "8.8.8.8/32", "2a00:::1"]) {
    assert.equal(mayConnect(text, ["0.0.0.0/0", "::/0"]), false, text);
  }
});

Deno.test("an embedded IPv4 address is judged as itself", async () => {
  await fc.assert(
    fc.property(fc.ipV4(), (ip) => {
      const mapped = new URL(`http://[::ffff:${ip}]`).hostname;
      assert.equal(isPublicAddress(mapped), isPublicAddress(ip));
      assert.equal(isPublicAddress(`64:ff9b::${ip}`), isPublicAddress(ip));
      assert.ok(sameAddress(mapped, ip) && sameAddress(ip, mapped));
    }),
    { seed: 1, numRuns: 500 },
  );
});

Deno.test("ranges may be bare, bracketed or mapped, and allow only what they cover", () => {
  assert.ok(inRanges("10.1.2.3", ["nonsense", "10.0.0.0/8"]));
  assert.ok(inRanges("10.1.2.3", ["::ffff:10.1.0.0/112"]));
  assert.ok(inRanges("0:0::1", ["[::1]"]));
  assert.ok(!inRanges("10.1.2.3", ["10.1.2.4", "::/0", "10.0.0.0/", "10.1.2.3/33", ""]));
  assert.ok(mayConnect("::ffff:127.0.0.2", ["127.0.0.0/8"]));
  assert.ok(!mayConnect("192.168.0.1", ["127.0.0.0/8"]));
  assert.ok(!sameAddress("10.1.2.3", "10.0.0.0/8") && !sameAddress("a", "a"));
});
