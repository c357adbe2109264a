import { LIMITS } from "../model/limits.ts";

/** Another host, a dot segment, a fragment, or a character that `URL` would escape or drop. */
const NEEDS_PARSING = /^\/\/|\/\.|\/%2e|[^\w/?=&%+,;:.~-]/i;

/** `reference` as an absolute http or https URL without a fragment, if it is one and carries no credentials. */
export function webAddress(reference: string, base?: string): string | undefined {
  const url = URL.parse(reference, base);
  if (!url || (url.protocol !== "https:" && url.protocol !== "http:") || url.username || url.password) return undefined;
  return url.href.split("#", 1)[0];
}

/** `webAddress` for a page's many links. Most are plain paths on its own origin, which need no parsing. */
export function resolverFor({ href, origin }: URL): (reference: string) => string | undefined {
  // Resolving against an overlong base would cost its length for every link.
  if (isTooLong(href)) return (reference) => webAddress(reference);
  const root = `${origin}/`;
  const hasCredentials = !href.startsWith(root);
  return (reference) => {
    const path = reference.startsWith(root) ? reference.slice(origin.length) : reference;
    return path[0] !== "/" || hasCredentials || NEEDS_PARSING.test(path) ? webAddress(reference, href) : origin + path;
  };
}

export function isTooLong(address: string): boolean {
  return address.length > LIMITS.urlLength;
}

/** A copy that shares no memory with its source. In V8 a substring keeps the whole page or chunk alive. */
export function detached<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data));
}
