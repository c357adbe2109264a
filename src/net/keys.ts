import { createHash, createPrivateKey, createPublicKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import * as z from "zod";
import { codeOf, FaultError, messageOf, UsageError } from "../core/errors.ts";
import { DAY, isoTime, type Milliseconds } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";

/** A new key is published this long before it signs, so that verifiers' cached directories have it by then. */
export const KEY_LEAD_TIME: Milliseconds = 2 * DAY;
/** An old key stays published this long after it last signs. */
export const KEY_OVERLAP: Milliseconds = 7 * DAY;

/** An Ed25519 key. It signs from `signsFrom` until the next key in the file takes over. */
export interface SigningKey {
  /** The RFC 7638 thumbprint. */
  id: string;
  publicKey: KeyObject;
  /** Gone from a key that was retired before the last rotation. */
  privateKey?: KeyObject;
  createdAt: number;
  signsFrom: number;
}

export interface KeyDescription {
  id: string;
  state: "pending" | "signing" | "retiring" | "retired";
  createdAt: number;
  signsFrom: number;
  signsUntil?: number;
  publishedUntil?: number;
}

const HALF = z.string().regex(/^[\w-]{43}$/, "expected 32 bytes in base64url");
const MOMENT = z.iso.datetime({ offset: true }).transform(Date.parse);
const STORED_KEY = z.object({ x: HALF, d: HALF.optional(), createdAt: MOMENT, signsFrom: MOMENT });
const KEY_FILE = z.object({ keys: z.array(STORED_KEY).min(1) });

/** `HOUSEGUEST_KEYS` comes first, because systemd hands a service its credentials under a path of its own. */
export function keysPath(policy: Pick<Policy, "signing">): string {
  return Deno.env.get("HOUSEGUEST_KEYS") || policy.signing.keys;
}

/** Writes a file with one key, which signs at once. It never replaces a file. */
export function generateKeys(path: string, now: number): SigningKey[] {
  const keys = [newKey(now, now)];
  // Unlike a rename, a link fails when the name is taken.
  writeKeys(path, keys, linkSync);
  return keys;
}

/** Adds a key that takes over after `KEY_LEAD_TIME`, and forgets the private halves of retired keys. */
export function rotateKeys(path: string, now: number): SigningKey[] {
  const before = readKeys(path);
  const described = describeKeys(before, now);
  const pending = described.find(({ state }) => state === "pending");
  if (pending) {
    throw new UsageError(
      `A rotation is under way: key ${pending.id} starts signing at ${isoTime(pending.signsFrom)}. Rotate after that.`,
    );
  }
  const kept = before.map((key, index) =>
    described[index].state === "retired" ? { ...key, privateKey: undefined } : key
  );
  const keys = [...kept, newKey(now, now + KEY_LEAD_TIME)];
  writeKeys(path, keys, renameSync);
  return keys;
}

/** Every key that the bot has had, oldest first. */
export function readKeys(path: string): SigningKey[] {
  let text: string;
  try {
    text = new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    throw new UsageError(
      codeOf(error) === "ENOENT"
        ? `There is no signing key at ${path}. Make one with \`houseguest keys generate\`.`
        : `Cannot read the key file ${path}: ${messageOf(error)}`,
    );
  }
  try {
    return parseKeys(text);
  } catch (error) {
    // JSON.parse quotes the text around a fault, which may be a private key.
    const cause = error instanceof SyntaxError ? "it is not valid JSON" : messageOf(error);
    throw new UsageError(`The key file ${path} is damaged: ${cause}. Restore it from a backup.`);
  }
}

/** The keys' states and times, in the same order, with nothing secret. */
export function describeKeys(keys: readonly SigningKey[], now: number): KeyDescription[] {
  const current = keys.indexOf(keyInForce(keys, now));
  return keys.map(({ id, createdAt, signsFrom }, index) => {
    const signsUntil = keys.at(index + 1)?.signsFrom;
    const publishedUntil = signsUntil === undefined ? undefined : signsUntil + KEY_OVERLAP;
    const afterSigning = now < (publishedUntil ?? Infinity) ? "retiring" : "retired";
    const state = index > current ? "pending" : index === current ? "signing" : afterSigning;
    return { id, state, createdAt, signsFrom, signsUntil, publishedUntil };
  });
}

/** The first key also signs before its time, since it may have been made on a machine whose clock is ahead. */
export function keyInForce(keys: readonly SigningKey[], now: number): SigningKey {
  return keys.findLast((key) => key.signsFrom <= now) ?? keys[0];
}

/** The public half as a JWK, named by its thumbprint. */
export function publicJwk(publicKey: KeyObject): { kty: string; crv: string; kid: string; x?: string } {
  const { x } = publicKey.export({ format: "jwk" });
  const kid = createHash("sha256").update(JSON.stringify({ crv: "Ed25519", kty: "OKP", x })).digest("base64url");
  return { kty: "OKP", crv: "Ed25519", kid, x };
}

function newKey(createdAt: number, signsFrom: number): SigningKey {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  return { id: publicJwk(publicKey).kid, publicKey, privateKey, createdAt, signsFrom };
}

function parseKeys(text: string): SigningKey[] {
  const { data, error } = KEY_FILE.safeParse(JSON.parse(text));
  if (error) throw new Error(`${error.issues[0].path.join(".") || "its top level"}: ${error.issues[0].message}`);
  const keys = data.keys.map(importKey).sort((a, b) => a.signsFrom - b.signsFrom);
  if (!keys.at(-1)?.privateKey) throw new Error("its newest key has no private half");
  return keys;
}

function importKey({ x, d, createdAt, signsFrom }: z.infer<typeof STORED_KEY>): SigningKey {
  const jwk = { kty: "OKP", crv: "Ed25519", x };
  const publicKey = createPublicKey({ format: "jwk", key: jwk });
  const privateKey = d === undefined ? undefined : createPrivateKey({ format: "jwk", key: { ...jwk, d } });
  if (privateKey && !createPublicKey(privateKey).equals(publicKey)) {
    throw new Error("a key's private half does not match its public half");
  }
  return { id: publicJwk(publicKey).kid, publicKey, privateKey, createdAt, signsFrom };
}

function writeKeys(path: string, keys: SigningKey[], putInPlace: (draft: string, path: string) => void): void {
  const stored = keys.map((key) => ({
    ...publicJwk(key.publicKey),
    d: key.privateKey?.export({ format: "jwk" }).d,
    createdAt: isoTime(key.createdAt),
    signsFrom: isoTime(key.signsFrom),
  }));
  const draft = `${path}.${crypto.randomUUID()}.tmp`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    try {
      writeFileSync(draft, `${JSON.stringify({ keys: stored }, null, 2)}\n`, { mode: 0o600, flag: "wx", flush: true });
      putInPlace(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    if (codeOf(error) === "EEXIST" && existsSync(path)) {
      throw new UsageError(
        `${path} already exists, and is left as it is. For a new key, use \`houseguest keys rotate\`.`,
      );
    }
    throw new FaultError(`Cannot write the key file ${path}: ${messageOf(error)}`);
  }
}
