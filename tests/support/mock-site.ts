import { once } from "node:events";
import { createServer } from "node:http";

/** A request as the server saw it. Times are epoch milliseconds with fractions, from one clock for all mock sites. */
export interface Hit {
  method: string;
  host: string;
  path: string;
  url: string;
  headers: Record<string, string>;
  startedAt: number;
  endedAt?: number;
  status?: number;
}

const now = () => performance.timeOrigin + performance.now();

export const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * A site on a loopback address that logs every request. Each address is a site of its own.
 *
 * `routes` maps a path, query included, to a reply, or is a function of the `Hit` that gives one. Anything else is a
 * 404. A reply is an HTML string, or `{ status, headers, body, delayMs }`, or a function `(hit, response)` that gives
 * one of those or answers through Node's `response` itself. Routes can be changed while the site runs.
 */
export async function mockSite(routes, { address = "127.0.0.1", port = 0 } = {}) {
  const log: Hit[] = [];
  const server = createServer(async (request, response) => {
    const { method, url: path, headers } = request;
    const hit = {
      method,
      host: headers.host,
      path,
      url: `http://${headers.host}${path}`,
      headers,
      startedAt: now(),
    } as Hit;
    log.push(hit);
    response.on("close", () => hit.endedAt ??= now());
    let reply = typeof site.routes === "function" ? site.routes : site.routes[path];
    while (typeof reply === "function") reply = await reply(hit, response);
    if (response.headersSent || response.destroyed) return void (hit.status = response.statusCode);
    if (typeof reply === "string") reply = { body: reply };
    const { status = 200, headers: extra = {}, body = "", delayMs } = reply ?? { status: 404 };
    if (delayMs) await pause(delayMs);
    hit.status = status;
    hit.endedAt ??= now();
    response.writeHead(status, {
      "content-type": path.endsWith(".txt") ? "text/plain" : "text/html; charset=utf-8",
      ...extra,
    });
    response.end(body);
  });
  await once(server.listen(port, address), "listening");
  const origin = `http://${address}:${server.address().port}`;
  const site = {
    routes,
    log,
    address,
    origin,
    port: server.address().port,
    url: (path = "/") => origin + path,
    paths: () => log.map((hit) => hit.path),
    /** Without robots.txt and the guess at a sitemap. */
    pages: () => site.paths().filter((path) => path !== "/robots.txt" && path !== "/sitemap.xml"),
    async [Symbol.asyncDispose]() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
    },
  };
  return site;
}

/** From the end of each response to the start of the next request. An overlap is negative. */
export function gapsIn(log: Hit[]) {
  const hits = log.toSorted((a, b) => a.startedAt - b.startedAt);
  return hits.slice(1).map((hit, index) => hit.startedAt - (hits[index].endedAt ?? Infinity));
}

export const redirect = (location, status = 302) => ({ status, headers: { location } });

export const links = (...hrefs) =>
  `<!doctype html><title>Links</title>${hrefs.map((href) => `<a href="${href}">Link</a>`).join("\n")}`;

export function productPage(sku, price = "4.20", extra = "") {
  const offers = { "@type": "Offer", price, priceCurrency: "GBP", availability: "https://schema.org/InStock" };
  const product = { "@context": "https://schema.org", "@type": "Product", name: `Part ${sku}`, sku, offers };
  return `<!doctype html><html lang="en-GB"><title>Part ${sku}</title>
    <script type="application/ld+json">${JSON.stringify(product)}</script><h1>Part ${sku}</h1><p>£${price}</p>${extra}`;
}
