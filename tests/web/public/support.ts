import { listen } from "../../../src/web/listen.ts";
import { publicApp } from "../../../src/web/public/app.ts";
import { testBot } from "../../support/bot.ts";
import { startDnsServer } from "../../support/dns-server.ts";

export const AS_JSON = { accept: "application/json" };

/** A bot with its public pages on a loopback port, and a name server of its own. */
export async function publicSide(settings = {}) {
  const stack = new AsyncDisposableStack();
  const dns = stack.use(await startDnsServer());
  const bot = stack.use(await testBot({ ...settings, network: { ...settings.network, dns_servers: [dns.address] } }));
  const app = publicApp({ store: bot.store, policy: bot.policy });
  const { origin } = stack.use(listen(app, { host: "127.0.0.1", port: 0 }));
  return { ...clientOf(origin), bot, dns, app, [Symbol.asyncDispose]: () => stack.disposeAsync() };
}

export function clientOf(origin) {
  async function get(path, init = {}) {
    const response = await fetch(origin + path, { redirect: "manual", ...init });
    const text = await response.text();
    return { status: response.status, headers: response.headers, text, json: () => JSON.parse(text) };
  }
  const post = (path, fields, headers = AS_JSON) =>
    get(path, { method: "POST", headers, body: new URLSearchParams(fields) });
  return { origin, get, post, optOut: async (host) => (await post("/bot/opt-out", { host })).json() };
}

/** The real `serve` command, on free ports. `said` is its stderr so far, and `heard` waits for more. */
export async function startServe(spawn, options = {}) {
  const child = spawn(["serve", "--port", "0", "--console-port", "0"], options);
  const stderr = child.stderr.pipeThrough(new TextDecoderStream()).getReader();
  let said = "";
  async function heard(pattern) {
    while (!pattern.test(said)) {
      const { value, done } = await stderr.read();
      if (done) throw new Error(`serve ended after saying: ${said}`);
      said += value;
    }
    return said;
  }
  const [pages, operator] = (await heard(/Sign in.*\n/)).match(/http:\/\/[\d.:]+/g);
  let ended = false;
  child.status.then(() => ended = true);
  return {
    ...clientOf(pages),
    console: clientOf(operator),
    child,
    said,
    heard,
    async [Symbol.asyncDispose]() {
      if (!ended) child.kill("SIGKILL");
      await Promise.all([child.status, stderr.cancel(), child.stdout.cancel()]);
    },
  };
}
