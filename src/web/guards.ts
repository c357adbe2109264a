// What stands in front of every route. A guard refuses by throwing `HTTPException`, which `showErrors` presents.
import type { Context, Hono, MiddlewareHandler } from "hono";
import { bodyLimit } from "hono/body-limit";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import ipaddr from "ipaddr.js";
import { LRUCache } from "lru-cache";
import { NotFoundError } from "../core/errors.ts";
import { type Milliseconds, SECOND, spellDuration } from "../core/time.ts";
import { inRanges } from "../net/addresses.ts";
import type { WebDeps } from "./deps.ts";
import { formAgain } from "./form-view.ts";
import { problemOf, readForm, wantsJson } from "./forms.ts";
import type { Html } from "./shell.ts";

const MAX_BODY_KIB = 64;
const CLIENTS_REMEMBERED = 50_000;

/** No script, nothing inline and nothing from another host. */
export function securityHeaders(): MiddlewareHandler {
  const headers = {
    "content-security-policy": "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; " +
      "base-uri 'none'; frame-ancestors 'none'",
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

export function sizeLimit(kib: number = MAX_BODY_KIB, what: string = "form"): MiddlewareHandler {
  return bodyLimit({
    maxSize: kib * 1024,
    onError: (): never => {
      throw new HTTPException(413, { message: `A ${what} may hold ${kib} KiB at most. Nothing was saved.` });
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

/** A proxy in front may add an Authorization header of its own kind. */
export function bearerOf(c: Context): string | undefined {
  return /^bearer +(\S+)$/i.exec(c.req.header("authorization") ?? "")?.[1];
}

const TITLES: Record<number, string> = {
  403: "Not allowed",
  404: "Not found",
  413: "That was too long",
  429: "Too many requests",
  500: "Something went wrong",
};

/** Gives the app its error pages, in the frame that `frame` draws. A form that may yet succeed comes back on them. */
export function showErrors(app: Hono, deps: WebDeps, frame: (title: string, content: Html, c: Context) => Html): void {
  async function show(c: Context, { status, message }: ReturnType<typeof problemOf>): Promise<Response> {
    if (wantsJson(c)) return c.json({ error: message }, status);
    const title = TITLES[status] ?? "That did not work";
    // Only a signed-in browser's 403 is put right by sending the form again.
    const mayRetry = status === 429 || status >= 500 || status === 403 && c.get("csrf") !== undefined;
    const typed = mayRetry && c.req.method === "POST" && await readForm(c).catch(() => undefined);
    const content = html`
      <h1>${title}</h1>
      <p class="lead" role="alert">${message}</p>
      ${typed && !("token" in typed) && formAgain(c, typed)}
    `;
    return c.html(frame(title, content, c), status);
  }
  app.notFound((c) => show(c, { status: 404, message: "There is no page at this address." }));
  app.onError((error, c) =>
    show(c, { ...problemOf(error, deps), ...error instanceof NotFoundError && { status: 404 } })
  );
}
