// What stands in front of every route. A guard refuses by throwing `HTTPException`, which `showErrors` presents.
import type { Context, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { HTTPException } from "hono/http-exception";
import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { type Milliseconds, SECOND, spellDuration } from "../core/time.ts";
import { inRanges } from "../net/addresses.ts";
import type { WebDeps } from "./deps.ts";

const MAX_BODY_KIB = 64;
const CLIENTS_REMEMBERED = 50_000;

/** Nothing inline and nothing from another host. `scripts` allows the app's own script files, and their requests. */
export function securityHeaders({ scripts = false }: { scripts?: boolean } = {}): MiddlewareHandler {
  const headers = {
    "content-security-policy": "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; " +
      `base-uri 'none'; frame-ancestors 'none'${scripts ? "; script-src 'self'; connect-src 'self'" : ""}`,
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
    // A review link or a reference in the address must not reach another site.
    "referrer-policy": "same-origin",
    "cross-origin-opener-policy": "same-origin",
    "cache-control": "no-store",
  };
  return async (c, next): Promise<void> => {
    await next();
    for (const [name, value] of Object.entries(headers)) if (!c.res.headers.has(name)) c.header(name, value);
  };
}

export function sizeLimit(kib: number = MAX_BODY_KIB): MiddlewareHandler {
  return bodyLimit({
    maxSize: kib * 1024,
    onError: (): never => {
      throw new HTTPException(413, { message: `A form may hold ${kib} KiB at most. Nothing was saved.` });
    },
  });
}

/** A client may send `burst` requests at once, and earns another `every` so often. */
export interface Rate {
  burst: number;
  every: Milliseconds;
}

/** Each call keeps its own count, in bounded memory. A client is an address, unless `tokenOf` names its token. */
export function rateLimit(
  { store, policy }: WebDeps,
  { burst, every }: Rate,
  tokenOf?: (c: Context) => string,
): MiddlewareHandler {
  /** When each client will have its whole burst again. */
  const restoredAt = new LRUCache<string, number>({ max: CLIENTS_REMEMBERED });
  return (c, next): Promise<void> => {
    const client = tokenOf?.(c) ?? clientKey(clientAddress(c, policy.serve.trusted_proxies));
    const now = store.clock.now();
    const owed = Math.max(0, (restoredAt.get(client) ?? 0) - now) + every;
    const seconds = Math.ceil((owed - burst * every) / SECOND);
    if (seconds > 0) {
      c.header("retry-after", String(seconds));
      const wait = spellDuration(seconds * SECOND);
      throw new HTTPException(429, {
        message: `Your ${tokenOf ? "token" : "address"} has sent too many requests, so this one was not taken. ` +
          `Try again in ${wait}.`,
      });
    }
    restoredAt.set(client, now + owed);
    return next();
  };
}

/**
 * Who sent the request. Each proxy appends its peer to `X-Forwarded-For` and anyone can write the rest, so the list is
 * read from the right, for as long as each hop is a trusted proxy.
 */
export function clientAddress(c: Context, trustedProxies: readonly string[]): string {
  let client = (c.env as Deno.ServeHandlerInfo<Deno.NetAddr> | undefined)?.remoteAddr?.hostname ?? "unknown";
  const hops = c.req.header("x-forwarded-for")?.split(",") ?? [];
  while (hops.length > 0 && inRanges(client, trustedProxies)) {
    const hop = withoutPort(hops.pop()!.trim());
    if (!ipaddr.isValid(hop)) break;
    client = hop;
  }
  return client;
}

/** One subscriber has a whole IPv6 /64, so that counts as one client. */
export function clientKey(address: string): string {
  if (!ipaddr.isValid(address)) return address;
  const parsed = ipaddr.process(address);
  return parsed.kind() === "ipv4" ? parsed.toString() : parsed.toByteArray().slice(0, 8).join(":");
}

function withoutPort(hop: string): string {
  return /^\[([^\]]+)\](?::\d+)?$/.exec(hop)?.[1] ?? /^([\d.]+):\d+$/.exec(hop)?.[1] ?? hop;
}
