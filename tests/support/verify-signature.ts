import { createHash, createPublicKey } from "node:crypto";
import { readFileSync } from "node:fs";
import { createVerifier, httpbis } from "http-message-signatures";

/** Finds a key by its thumbprint among JWKs, with none of the crawler's own code. */
export function keyLookupIn(jwks: { x: string }[]) {
  return ({ keyid }: { keyid?: string }) => {
    const key = jwks.map(({ x }) => ({ crv: "Ed25519", kty: "OKP", x }))
      .find((jwk) => createHash("sha256").update(JSON.stringify(jwk)).digest("base64url") === keyid);
    const verify = key && createVerifier(createPublicKey({ format: "jwk", key }), "ed25519");
    return Promise.resolve(verify ? { id: keyid, algs: ["ed25519"], verify } : null);
  };
}

/** Checks a GET's Web Bot Auth signature with a second library. Its age is not judged, so a simulated clock will do. */
export async function verifiesIndependently(
  request: { url: string | URL; headers: Headers | Record<string, string | string[] | undefined> },
  keysFile: string,
): Promise<boolean> {
  const entries = request.headers instanceof Headers ? [...request.headers] : Object.entries(request.headers);
  const headers = Object.fromEntries(entries.map(([name, value]) => [name.toLowerCase(), String(value)]));
  const input = headers["signature-input"] ?? "";
  if (!input.includes(';tag="web-bot-auth"') || !input.includes('"signature-agent"')) return false;
  const verified = await httpbis.verifyMessage({
    keyLookup: keyLookupIn(JSON.parse(readFileSync(keysFile, "utf8")).keys),
    requiredFields: ["@authority"],
    requiredParams: ["created", "expires", "keyid", "tag"],
    tolerance: 1e10,
  }, { method: "GET", url: request.url, headers }).catch(() => false);
  return verified === true;
}
