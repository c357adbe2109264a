import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { isoTime, type Milliseconds } from "../../core/time.ts";
import type { Crawler } from "../../crawl/crawler.ts";
import type { RunOptions, RunSummary } from "../../crawl/run-control.ts";
import type { CrawlEvent } from "../../crawl/run.ts";
import { createCrawler } from "../../crawler.ts";
import { hasUrls } from "../../frontier/queue/seeding.ts";
import { keysPath } from "../../net/keys.ts";
import { DURATION } from "../../operations/fields.ts";
import { command } from "../../operations/operation.ts";
import { notDue } from "../../operations/refresh/refresh.ts";
import { type Policy, userAgent } from "../../policy/policy.ts";
import { urlsIn } from "../../policy/seeds.ts";
import { addressRange, seed } from "../../policy/values.ts";
import { onShutdown, PATH } from "../command.ts";
import { CrawlDisplay, printSummary } from "../crawl-display.ts";
import { following, restarting } from "../following.ts";
import { flush, log, print, shellLine } from "../output.ts";

export const crawl = command({
  summary: "Fetch what is due",
  usage: "crawl [urls...]",
  example: "crawl https://shop.example/ --for 30m",
  creates: true,
  flags: {
    urls: z.array(z.string()),
    seeds: PATH.optional().describe("More seeds: a URL or host to a line, or a CSV with a URL column."),
    for: DURATION.refine(Boolean, "Give a length of time above zero").meta({ placeholder: "time" }).optional()
      .describe("Stop after this long; without it, when nothing is due within a minute."),
    keepRunning: z.boolean().optional()
      .describe("Stay when nothing is due, until --for ends or for good, and take up new work at once."),
    site: z.string().optional().describe("Fetch from this site alone."),
    maxPages: z.int().min(1).optional().describe("Stop after this many requests for pages."),
    allowPrivate: z.array(z.string()).meta({ placeholder: "cidr" }).optional()
      .describe("Also reach this private range, for a test site of your own."),
    verbose: z.boolean().optional().describe("Log every visit."),
  },
  async run({ urls, seeds: file, allowPrivate = [], verbose, ...limits }, { policy: written, context, json }) {
    const adapted = (policy: Policy): Policy => withPrivateRanges(policy, allowPrivate);
    const policy = adapted(written);
    const named = urls.map((url) => checked(seed, url, "A seed"));
    const seeds = [...named, ...file ? urlsIn(file, "seeds", log) : []];
    const { for: lasts, keepRunning } = limits;
    using shutdown = onShutdown();
    const { store } = await context();
    const crawlerFor = (edited: Policy): Crawler => createCrawler({ policy: adapted(edited), store });
    const crawler = following(policy, crawlerFor, [keysPath(policy)]);
    if (!keepRunning && seeds.length + policy.seeds.length === 0 && !await hasUrls(store)) {
      throw new UsageError("There is nothing to crawl. Give a URL, or --seeds FILE, or list seeds in the policy file.");
    }
    if (!policy.file) {
      log("There is no policy file. `houseguest init` writes one, with your bot's own name and contact.");
    }
    log(`Crawling as ${userAgent(policy)}`);
    for (const { url, dueAt } of await notDue(store, named)) {
      const words = `${url} is not due until ${isoTime(dueAt)}. To fetch it sooner, run: ` +
        shellLine("houseguest", "refresh", url);
      await (json ? log(words) : print(words).then(flush));
    }

    const display = new CrawlDisplay(store, policy, { verbose, lasts, keepRunning });
    shutdown.signal.addEventListener("abort", () => display.say("Finishing the requests in flight."));
    const onEvent = (event: CrawlEvent): void => display.show(event);
    const run = { ...limits, seeds, signal: shutdown.signal, onEvent };
    const summary = await (keepRunning ? runFollowing(crawler, run) : crawler().run(run))
      .finally(() => display[Symbol.dispose]());
    await printSummary(store, policy, summary, json);
  },
});

/** An edit to the policy or a new key ends one run and starts another, which gets what is left of the limits. */
async function runFollowing(
  crawler: () => Crawler,
  options: RunOptions & { for?: Milliseconds; signal: AbortSignal },
): Promise<RunSummary> {
  const startedAt = performance.now();
  let total: RunSummary | undefined;
  await restarting(crawler, options.signal, async (current, signal) => {
    const last = await current.run({
      ...options,
      signal,
      for: options.for && Math.max(1, options.for - (performance.now() - startedAt)),
      maxPages: options.maxPages && Math.max(1, options.maxPages - (total?.pages ?? 0)),
    });
    for (const key of ["requests", "pages", "added", "updated"] as const) last[key] += total?.[key] ?? 0;
    total = { ...last, startedAt: total?.startedAt ?? last.startedAt };
  });
  return total!;
}

function withPrivateRanges(policy: Policy, typed: string[]): Policy {
  const ranges = typed.flatMap((list) => list.split(",")).map((range) =>
    checked(addressRange, range, "--allow-private")
  );
  return { ...policy, network: { ...policy.network, allow_private: [...policy.network.allow_private, ...ranges] } };
}

function checked(kind: typeof seed, typed: string, name: string): string {
  const { data, error } = kind.safeParse(typed);
  if (error) throw new UsageError(`${name} ${error.issues[0].message}.`);
  return data;
}
