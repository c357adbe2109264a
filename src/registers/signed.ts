import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import { sharedSecret, type Store } from "../store/store.ts";

/** `claim.MAC`. The purpose keeps a signature from being used for anything else. */
export async function signed(store: Store, purpose: string, claim: string): Promise<string> {
  const secret = await sharedSecret(store, "secret");
  return `${claim}.${createHmac("sha256", secret).update(`${purpose}\n${claim}`).digest("base64url")}`;
}

export async function isSigned(store: Store, purpose: string, text: string): Promise<boolean> {
  return sameSecret(text, await signed(store, purpose, text.slice(0, text.lastIndexOf("."))));
}

/** Takes the same time wherever they differ, and whatever their lengths. */
export function sameSecret(given: string, expected: string): boolean {
  const digest = (text: string): Uint8Array => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given), digest(expected));
}
