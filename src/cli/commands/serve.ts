import type { Hono } from "hono";
import * as z from "zod";
import { messageOf, UsageError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import { keepDeadlines } from "../../crawl/housekeeping.ts";
import { command, type Context } from "../../operations/operation.ts";
import type { Policy } from "../../policy/policy.ts";
import { EXPIRY } from "../../records/expiry.ts";
import { indexJob, VALUES, WORDS } from "../../records/search/indexes.ts";
import { matchingJobs } from "../../site/profile/part-numbers.ts";
import { JobRunner } from "../../store/jobs.ts";
import { sharedSecret, watchFormat } from "../../store/store.ts";
import { consoleApp } from "../../web/console/app.ts";
import { listen } from "../../web/listen.ts";
import { publicApp } from "../../web/public/app.ts";
import { deliverWebhooks, signingKeysOf } from "../../web/webhooks.ts";
import { onShutdown } from "../command.ts";
import { following, restarting } from "../following.ts";
import { flush, log, logError, printJson } from "../output.ts";

const QUIET_MS = 500;

const NO_PORT = "Give a port from 0 to 65535";
const PORT = z.int(NO_PORT).min(0, NO_PORT).max(65535, NO_PORT);

export const serve = command({
  summary: "Serve the public bot page and its forms, the operator's console and the API",
  usage: "serve",
  example: "serve --port 8080 --console-port 8081",
  flags: {
    port: PORT.default(8080).describe("The port of the public pages; 0 takes any free one."),
    consolePort: PORT.default(8081).describe("The port of the console and the API."),
    host: z.string().meta({ placeholder: "address" }).optional()
      .describe("The address that the public pages listen on (default: serve.host)."),
    showToken: z.boolean().optional().describe("Print the console token that Houseguest made, and exit."),
  },
  async run({ showToken, ...where }, { context, json, result }) {
    const { store, policy } = await context({ creates: !showToken });
    const token = await sharedSecret(store, "console-token");
    if (!showToken) return await serveUntilStopped({ store, policy }, token, { ...where, json });
    const { setIn } = givenToken(policy) ?? {};
    if (setIn) throw new UsageError(`The console's token is the one that you set in ${setIn}, so it is not shown.`);
    await result({ token }, token);
  },
});

async function serveUntilStopped(
  { store, policy }: Pick<Context, "store" | "policy">,
  ownToken: string,
  { port, consolePort, host = policy.serve.host, json }: {
    port: number;
    consolePort: number;
    host?: string;
    json: boolean;
  },
): Promise<void> {
  if (port !== 0 && port === consolePort) throw new UsageError("The console needs a port of its own.");
  using shutdown = onShutdown();
  const upgraded = new AbortController();
  const signal = AbortSignal.any([shutdown.signal, upgraded.signal]);
  // Whoever has started it is likely to ask for something at once.
  let askedAt = performance.now();
  // On SQLite a step of a chore holds the thread, so none starts while the console or the API is being used.
  const whenQuiet = store.pausing(async () => {
    while (performance.now() - askedAt < QUIET_MS && !signal.aborted) await store.clock.sleep(QUIET_MS);
  });
  const apps = following(policy, (policy) => {
    policy.webhooks.forEach(signingKeysOf);
    const token = givenToken(policy)?.value ?? ownToken;
    return { policy, pages: publicApp({ store, policy }), console: consoleApp({ store, policy, token, whenQuiet }) };
  });
  await using pages = listen({ fetch: (...request) => apps().pages.fetch(...request) }, { host, port });
  const answerOperator: Hono["fetch"] = (...request) => {
    askedAt = performance.now();
    return apps().console.fetch(...request);
  };
  await using operator = listen({ fetch: answerOperator }, {
    host: policy.serve.console_host,
    port: consolePort,
    option: "--console-port",
  });
  log(`Public pages: ${pages.origin}/bot`);
  log(`Console:      ${operator.origin}/`);
  log(`API:          ${operator.origin}/api/v1/openapi.json`);
  log(howToSignIn(policy, ownToken));
  if (json) await printJson({ public: pages.origin, console: operator.origin }).then(flush);

  const onWarning = (message: string): void => log(`warning: ${message}`, "warning");
  const onError = (error: unknown): void => logError(messageOf(error));
  await Promise.all([
    watchFormat(store, signal).then((error) => error && upgraded.abort(error)),
    keepDeadlines(store, () => apps().policy, signal, onError),
    // So that a list or a search seldom has to wait for them.
    new JobRunner(whenQuiet, () => [EXPIRY, indexJob(VALUES), indexJob(WORDS), ...matchingJobs(apps().policy)])
      .keepRunning({ signal, pollMs: 10 * SECOND, onError }),
    restarting(apps, signal, ({ policy }, signal) => deliverWebhooks(store, policy, { signal, onWarning })),
  ]);
  upgraded.signal.throwIfAborted();
}

/** The token that the operator set, and where. */
function givenToken({ serve }: Policy): { value: string; setIn: string } | undefined {
  const given = Deno.env.get("HOUSEGUEST_CONSOLE_TOKEN")?.trim();
  if (given && !/^[!-~]{16,}$/.test(given)) {
    throw new UsageError("HOUSEGUEST_CONSOLE_TOKEN must be at least 16 ASCII characters, with no spaces.");
  }
  if (given) return { value: given, setIn: "HOUSEGUEST_CONSOLE_TOKEN" };
  if (serve.console_token) return { value: serve.console_token, setIn: "serve.console_token" };
}

function howToSignIn(policy: Policy, ownToken: string): string {
  const { setIn } = givenToken(policy) ?? {};
  if (setIn) return `Sign in to the console with the token in ${setIn}.`;
  // More people can read the journal than the database.
  return Deno.env.has("JOURNAL_STREAM") && !Deno.stderr.isTerminal()
    ? "Sign in to the console with the token that `houseguest serve --show-token` prints."
    : `Sign in to the console with this token: ${ownToken}`;
}
