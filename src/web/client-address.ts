import type { Context } from "hono";
import ipaddr from "ipaddr.js";
import { inRanges } from "../net/addresses.ts";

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
