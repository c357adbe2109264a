import { type Command, InvalidArgumentError } from "commander";
import type { Hono } from "hono";
import { messageOf, UsageError } from "../../core/errors.ts";
import { SECOND } from "../../core/time.ts";
import { keepDeadlines } from "../../crawl/housekeeping.ts";
import type { Policy } from "../../policy/policy.ts";
import { EXPIRY } from "../../records/expiry.ts";
import { indexJob, VALUES, WORDS } from "../../records/search/indexes.ts";
import { matchingJobs } from "../../site/profile/part-numbers.ts";
import { JobRunner } from "../../store/jobs.ts";
import { sharedSecret, type Store, watchFormat } from "../../store/store.ts";
import { consoleApp } from "../../web/console/app.ts";
import { listen } from "../../web/listen.ts";
import { publicApp } from "../../web/public/app.ts";
import { deliverWebhooks, signingKeysOf } from "../../web/webhooks.ts";
import { addCommand, type CommonOptions, onShutdown } from "../command.ts";
import { withStore } from "../context.ts";
import { following, restarting } from "../following.ts";
import { flush, log, logError, printJson, printResult } from "../output.ts";

const QUIET_MS = 500;

interface ServeOptions extends CommonOptions {
  port: number;
  consolePort: number;
  host?: string;
  showToken?: boolean;
}

interface Token {
  value: string;
  /** Where the operator set it. Undefined for one that Houseguest made. */
  setIn?: string;
}

interface Apps {
  policy: Policy;
  pages: Hono;
  console: Hono;
}

export function register(program: Command): void {
  addCommand(program, "serve", {
    does: "serve the public bot page and its forms, the operator's console and the API",
    example: "serve --port 8080 --console-port 8081",
  })
    .option("--port <port>", "the port of the public pages; 0 takes any free one", portNumber, 8080)
    .option("--console-port <port>", "the port of the console and the API", portNumber, 8081)
    .option("--host <address>", "the address that the public pages listen on (default: serve.host)")
    .option("--show-token", "print the console token that Houseguest made, and exit")
    .action((options: ServeOptions) =>
      withStore(
        { ...options, create: !options.showToken },
        (store, policy) => (options.showToken ? showToken : serve)(store, policy, options),
      )
    );
}

function portNumber(typed: string): number {
  if (/^\d{1,5}$/.test(typed) && Number(typed) <= 65535) return Number(typed);
  throw new InvalidArgumentError("Give a port from 0 to 65535.");
}

async function serve(store: Store, policy: Policy, options: ServeOptions): Promise<void> {
  const { port, consolePort, host = policy.serve.host } = options;
  if (port !== 0 && port === consolePort) throw new UsageError("The console needs a port of its own.");
  const ownToken = await sharedSecret(store, "console-token");
  using shutdown = onShutdown();
  const upgraded = new AbortController();
  const signal = AbortSignal.any([shutdown.signal, upgraded.signal]);
  // Whoever has started it is likely to ask for something at once.
  let askedAt = performance.now();
  // On SQLite a step of a chore holds the thread, so none starts while the console or the API is being used.
  const whenQuiet = store.pausing(async () => {
    while (performance.now() - askedAt < QUIET_MS && !signal.aborted) await store.clock.sleep(QUIET_MS);
  });
  const apps = following(policy, (policy): Apps => {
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
  log(howToSignIn(await consoleToken(store, policy)));
  if (options.json) await printJson({ public: pages.origin, console: operator.origin }).then(flush);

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

async function consoleToken(store: Store, policy: Policy): Promise<Token> {
  return givenToken(policy) ?? { value: await sharedSecret(store, "console-token") };
}

function givenToken({ serve }: Policy): Token | undefined {
  const given = Deno.env.get("HOUSEGUEST_CONSOLE_TOKEN")?.trim();
  if (given && !/^[!-~]{16,}$/.test(given)) {
    throw new UsageError("HOUSEGUEST_CONSOLE_TOKEN must be at least 16 ASCII characters, with no spaces.");
  }
  if (given) return { value: given, setIn: "HOUSEGUEST_CONSOLE_TOKEN" };
  if (serve.console_token) return { value: serve.console_token, setIn: "serve.console_token" };
}

function howToSignIn({ value, setIn }: Token): string {
  if (setIn) return `Sign in to the console with the token in ${setIn}.`;
  // More people can read the journal than the database.
  return Deno.env.has("JOURNAL_STREAM") && !Deno.stderr.isTerminal()
    ? "Sign in to the console with the token that `houseguest serve --show-token` prints."
    : `Sign in to the console with this token: ${value}`;
}

async function showToken(store: Store, policy: Policy, { json }: CommonOptions): Promise<void> {
  const { value, setIn } = await consoleToken(store, policy);
  if (setIn) throw new UsageError(`The console's token is the one that you set in ${setIn}, so it is not shown.`);
  await printResult(json, { token: value }, value);
}
