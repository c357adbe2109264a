import { LIMITS } from "../model/limits.ts";

/** `reference` as an absolute http or https URL without a fragment, if it is one and carries no credentials. */
export function webAddress(reference: string, base?: string): string | undefined {
  const url = URL.parse(reference, base);
  if (!url || (url.protocol !== "https:" && url.protocol !== "http:") || url.username || url.password) return undefined;
  return url.href.split("#", 1)[0];
}

export function isTooLong(address: string): boolean {
  return address.length > LIMITS.urlLength;
}

/** A copy that shares no memory with its source. In V8 a substring keeps the whole page or chunk alive. */
export function detached<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data));
}
