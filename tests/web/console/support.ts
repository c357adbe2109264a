import { decodeHTML } from "entities";
import { consoleApp } from "../../../src/web/console/app.ts";
import { listen } from "../../../src/web/listen.ts";
import { publicApp } from "../../../src/web/public/app.ts";
import { testBot } from "../../support/bot.ts";
import { links, mockSite, productPage } from "../../support/mock-site.ts";
import { clientOf } from "../public/support.ts";

export const TOKEN = "a-token-for-the-tests";
export const BEARER = { authorization: `Bearer ${TOKEN}` };
export const AS_BROWSER = { accept: "text/html" };

export async function signIn(client, token = TOKEN) {
  const { headers } = await client.post("/sign-in", { token }, AS_BROWSER);
  const session = { ...AS_BROWSER, cookie: headers.get("set-cookie").split(";")[0] };
  const [, csrf] = /name="csrf" value="([^"]+)"/.exec((await client.get("/offers", { headers: session })).text);
  return { session, csrf };
}

/** A bot's console and public pages on loopback ports. `read` and `send` act as a browser that has signed in. */
export function served(bot) {
  const stack = new AsyncDisposableStack();
  const deps = { store: bot.store, policy: bot.policy };
  const [client, outside] = [consoleApp({ ...deps, token: TOKEN }), publicApp(deps)]
    .map((app) => clientOf(stack.use(listen(app, { host: "127.0.0.1", port: 0 })).origin));
  let signedIn;
  /** Signs in again if the bot's clock has passed the session's end. */
  async function inSession(request) {
    const answer = await request(await (signedIn ??= signIn(client)));
    return /^\/sign-in/.test(answer.headers.get("location"))
      ? await request(await (signedIn = signIn(client)))
      : answer;
  }
  const get = (path) => inSession(({ session }) => client.get(path, { headers: { ...session, ...BEARER } }));
  return {
    ...client,
    outside,
    /** Gives the page that a form leads to, with what it `said` was done, or the words of its `refusal`. */
    async send(path, fields = {}) {
      const answer = await inSession(({ session, csrf }) => client.post(path, { ...fields, csrf }, session));
      const page = answer.status === 303 ? await get(answer.headers.get("location")) : answer;
      const wordsIn = (role) => {
        const [, text] = new RegExp(`role="${role}"[^>]*>(.*?)</(?:div|p)>`, "s").exec(page.text) ?? [];
        return text && decodeHTML(wordsOf({ text }).trim());
      };
      return { ...page, said: wordsIn("status"), refusal: wordsIn("alert") };
    },
    /** A page, once any work behind it is done. */
    async read(path) {
      for (;;) {
        const page = await get(path);
        if (!/refreshes until|Searching the log|Still searching|Running now/.test(page.text)) return page;
        await bot.store.clock.sleep(50);
      }
    },
    signIn: () => signIn(client),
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
