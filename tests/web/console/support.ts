import { consoleApp } from "../../../src/web/console/app.ts";
import { listen } from "../../../src/web/listen.ts";
import { publicApp } from "../../../src/web/public/app.ts";
import { testBot } from "../../support/bot.ts";
import { links, mockSite, productPage } from "../../support/mock-site.ts";
import { clientOf } from "../public/support.ts";

export const TOKEN = "a-token-for-the-tests";
export const BEARER = { authorization: `Bearer ${TOKEN}` };
export const AS_BROWSER = { accept: "text/html" };

/** A bot's console and public pages on loopback ports. `read` and `send` carry the bearer token. */
export function served(bot) {
  const stack = new AsyncDisposableStack();
  const deps = { store: bot.store, policy: bot.policy };
  const [client, outside] = [consoleApp({ ...deps, token: TOKEN }), publicApp(deps)]
    .map((app) => clientOf(stack.use(listen(app, { host: "127.0.0.1", port: 0 })).origin));
  return {
    ...client,
    outside,
    send: (path, fields = {}) => client.post(path, fields, { ...BEARER, accept: "application/json" }),
    /** A page, once any work behind it is done. */
    async read(path) {
      for (;;) {
        const page = await client.get(path, { headers: BEARER });
        if (!/refreshes until|Searching the log|Still searching|Running now/.test(page.text)) return page;
        await bot.store.clock.sleep(50);
      }
    },
    async signIn() {
      const { headers } = await client.post("/sign-in", { token: TOKEN }, AS_BROWSER);
      const session = { ...AS_BROWSER, cookie: headers.get("set-cookie").split(";")[0] };
      const [, csrf] = /name="csrf" value="([^"]+)"/.exec((await client.get("/sites", { headers: session })).text);
      return { session, csrf };
    },
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

/** A crawled shop of three products, with the console that shows it. */
export async function shopConsole(settings = {}, pages = {}) {
  const stack = new AsyncDisposableStack();
  const site = stack.use(
    await mockSite({
      "/robots.txt": "User-agent: *\nDisallow: /\n\nUser-agent: TestBot\nDisallow: /private\n",
      "/": links("/p/1", "/p/2", "/p/3", "/missing"),
      ...Object.fromEntries([1, 2, 3].map((number) => [`/p/${number}`, productPage(`AB-${number}`)])),
      ...pages,
    }),
  );
  const bot = stack.use(await testBot({ seeds: [site.url()], ...settings }));
  await bot.crawl();
  return { ...stack.use(served(bot)), site, bot, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

/** What a page says, without its tags. */
export function wordsOf({ text }) {
  return text.replace(/<[^>]*>/g, " ").replace(/\s+/g, " ");
}
