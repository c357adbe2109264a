import assert from "node:assert/strict";
import { rmSync, writeFileSync } from "node:fs";
import { httpbis } from "http-message-signatures";
import { rotateKeys } from "../../../src/net/keys.ts";
import { DIRECTORY_PATH } from "../../../src/net/signing.ts";
import { keyLookupIn } from "../../support/verify-signature.ts";
import { publicSide } from "./support.ts";

Deno.test("the directory is signed for the host that was asked, and shows a rotation at once", async () => {
  await using side = await publicSide();
  const { headers, json } = await side.get(DIRECTORY_PATH);
  assert.equal(headers.get("content-type"), "application/http-message-signatures-directory+json");
  assert.match(headers.get("cache-control"), /^max-age=/);
  const verifiesAt = (origin) =>
    httpbis.verifyMessage(
      { keyLookup: keyLookupIn(json().keys) },
      { status: 200, headers: Object.fromEntries(headers) },
      { method: "GET", url: origin + DIRECTORY_PATH, headers: {} },
    );
  assert.deepEqual([await verifiesAt(side.origin), await verifiesAt("https://other.example")], [true, false]);

  const keys = rotateKeys(side.bot.policy.signing.keys, Date.now());
  const published = (await side.get(DIRECTORY_PATH)).json().keys;
  assert.deepEqual(published.map(({ kid, d }) => [kid, d]), keys.map(({ id }) => [id, undefined]));
});

Deno.test("it is signed for no stranger's name", async () => {
  await using side = await publicSide();
  const statuses = { "bot.example": 200, "WWW.bot.example:8443": 200, "other.example": 421, "a b": 400, "a/b@c": 400 };
  for (const [host, status] of Object.entries(statuses)) {
    assert.equal((await side.app.request(DIRECTORY_PATH, { headers: { host } })).status, status, host);
  }
});

Deno.test("a damaged or missing key file gives away no path", async () => {
  await using side = await publicSide();
  writeFileSync(side.bot.policy.signing.keys, "{");
  const damaged = await side.get(DIRECTORY_PATH);
  rmSync(side.bot.policy.signing.keys);
  const missing = await side.get(DIRECTORY_PATH);
  assert.deepEqual([damaged.status, missing.status], [500, 404]);
  assert.match(missing.text, /no signing key/);
  assert.doesNotMatch(damaged.text + missing.text, /keys\.json/);
});
