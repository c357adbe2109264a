// A small business whose site has nothing wrong with it, until a test plants something.
import { createCrawlerIn } from "../../src/crawl/crawler.ts";
import { createTransport } from "../../src/net/transport.ts";
import { siteHealth } from "../../src/operations/health/health.ts";
import { addConsent } from "../../src/registers/consents.ts";
import { testBot } from "./bot.ts";
import { mockSite } from "./mock-site.ts";

export const HOST = "bakery.example";
export const PICTURE = { body: "bytes", headers: { "content-type": "image/jpeg" } };

export function bakeryPage(path, {
  title = `Page ${path.slice(1)} | Mill Bakery`,
  description = "Bread and cakes",
  viewport = "width=device-width, initial-scale=1",
  heading = "<h1>Mill Bakery</h1>",
  footer = "<p>Tel: 0113 496 0123<address>12 Mill Road, Leeds LS1 4AP</address><p>Opening hours: Mon-Fri 9am-5pm",
  head = "",
  body = "",
} = {}) {
  return `<!doctype html><html lang="en-GB"><title>${title}</title><meta name="description" content="${description}">
    <meta name="viewport" content="${viewport}"><meta property="og:site_name" content="Mill Bakery">${head}
    <nav><a href="/">Home</a> <a href="/about">About</a> <a href="/contact">Contact</a></nav>
    <main>${heading}<p>We bake every morning.</p><img src="/shop.jpg" alt="The shop">${body}</main>
    <footer>${footer}</footer>`;
}

export const SOUND = {
  ...Object.fromEntries(["/", "/about", "/contact"].map((path) => [path, bakeryPage(path)])),
  "/shop.jpg": PICTURE,
};

/** As if a proxy with a good certificate stood in front of the mock site. */
function connect(network) {
  const plain = createTransport(network);
  return {
    resolve: (host) => plain.resolve(host),
    close: () => plain.close(),
    get: (request, addresses) =>
      plain.get({ ...request, url: Object.assign(new URL(request.url), { protocol: "http:" }) }, addresses),
  };
}

/** The site with these routes changed, crawled once under its https address. */
export async function bakery(changes = {}, settings = {}, kind = "owner") {
  const stack = new AsyncDisposableStack();
  const site = stack.use(await mockSite({ ...SOUND, ...changes }));
  const origin = `https://${HOST}:${site.port}`;
  const network = { resolve: { [HOST]: site.address } };
  const bot = stack.use(await testBot({ preset: "business", seeds: [`${origin}/`], network, ...settings }));
  await addConsent(bot.store, HOST, { kind });
  const crawl = () =>
    createCrawlerIn({ connect, random: Math.random, workers: 0 }, { policy: bot.policy, store: bot.store }).run({});
  await crawl();
  const report = () => siteHealth(bot.store, HOST);
  return {
    bot,
    site,
    origin,
    report,
    /** Each as its kind and its path. A busy machine may make any page slow. */
    faults: async () =>
      (await report()).findings.filter(({ kind }) => kind !== "slow-page")
        .flatMap(({ kind, places }) => [...new Set(places.map(({ url }) => `${kind} ${new URL(url).pathname}`))]),
    async later(routes, wait) {
      site.routes = routes;
      bot.skip(wait);
      await crawl();
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}
