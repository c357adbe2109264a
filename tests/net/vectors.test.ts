import assert from "node:assert/strict";
import { component, verifySignature, webcrypto } from "http-message-sig";
import { readKeys } from "../../src/net/keys.ts";
import { signedDirectory, signRequest } from "../../src/net/signing.ts";
import { parsePastedRequest, verifyPastedRequest } from "../../src/net/verify.ts";
import { sharedData, withoutSharedData as ignore } from "../support/shared-data.ts";
import { keyFile } from "./key-file.ts";

const load = (name: string) => JSON.parse(Deno.readTextFileSync(sharedData(`web-bot-auth/${name}.json`)));

function requestVectors(kty: string) {
  return ["web_bot_auth_architecture_v1", "web_bot_auth_architecture_v2", "ietf_01_request"].flatMap(load)
    .filter(({ key }) => key.kty === kty);
}

function keysOf(jwk: object) {
  using file = keyFile();
  const time = "2025-01-01T00:00:00Z";
  Deno.writeTextFileSync(file.path, JSON.stringify({ keys: [{ ...jwk, createdAt: time, signsFrom: time }] }));
  return readKeys(file.path);
}

function pasted({ target_url, signature, signature_input, signature_agent }: Record<string, string>) {
  const agent = signature_agent ? `Signature-Agent: ${signature_agent}` : "";
  return `GET ${target_url} HTTP/1.1\nSignature: ${signature}\nSignature-Input: ${signature_input}\n${agent}`;
}

Deno.test("the five Ed25519 request vectors are reproduced exactly, and verify", { ignore }, async () => {
  const vectors = requestVectors("OKP");
  assert.equal(vectors.length, 5);
  for (const vector of vectors) {
    const keys = keysOf(vector.key);
    const agent = vector.signature_agent ? [component("signature-agent", { key: vector.signature_agent_key })] : [];
    const headers = signRequest(new URL(vector.target_url), keys[0], {
      label: vector.label,
      components: ["@authority", ...agent],
      agent: vector.signature_agent ?? "",
      createdAt: vector.created_ms,
      expiresAt: vector.expires_ms,
      nonce: vector.nonce,
    });
    assert.deepEqual([headers["signature-input"], headers.signature], [vector.signature_input, vector.signature]);
    assert.ok((await verifyPastedRequest(pasted(vector), keys, vector.created_ms)).valid);
  }
});

Deno.test("the directory vector is reproduced exactly", { ignore }, async () => {
  const vector = load("ietf_01_directory_response");
  const [{ key, created_ms, expires_ms }] = load("ietf_01_request");
  const { host } = new URL(vector.url);
  const { body, headers } = await signedDirectory(keysOf(key), host, created_ms, expires_ms - created_ms, 0);
  assert.deepEqual(
    [body, headers["content-digest"], headers["signature-input"], headers.signature],
    [vector.body, vector.content_digest, vector.signature_input, vector.signature],
  );
});

Deno.test("the four RSA vectors verify as we read them, and are reported as someone else's", { ignore }, async () => {
  const vectors = requestVectors("RSA");
  assert.equal(vectors.length, 4);
  using file = keyFile();
  for (const vector of vectors) {
    const { kty, n, e } = vector.key;
    const key = await crypto.subtle.importKey("jwk", { kty, n, e }, { name: "RSA-PSS", hash: "SHA-512" }, false, [
      "verify",
    ]);
    const { label } = await verifySignature(parsePastedRequest(pasted(vector)).message, {
      resolveVerifier: () => webcrypto.verifier(key),
      policy: {
        algorithms: ["rsa-pss-sha512"],
        requiredComponents: [],
        requiredParameters: [],
        now: vector.created_ms / 1000,
      },
    });
    assert.equal(label, vector.label);
    assert.match((await verifyPastedRequest(pasted(vector), file.keys, vector.created_ms)).reason, /not one of ours/);
  }
});
