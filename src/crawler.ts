import { type Milliseconds, SECOND } from "./core/time.ts";
import { type Crawler, type CrawlerOptions, createCrawler as createBareCrawler } from "./crawl/crawler.ts";
import type { RunOptions, RunSummary } from "./crawl/run-control.ts";

/** A run that has no deadline stays this long for its webhooks to catch up. */
const LAST_DELIVERIES_MS: Milliseconds = 30 * SECOND;

/**
 * A crawler that delivers the policy's webhooks while it runs. Throws `UsageError` if the policy promises signatures
 * and there is no key.
 */
export function createCrawler(options: CrawlerOptions): Crawler {
  const { store, policy } = options;
  const crawler = createBareCrawler(options);
  if (policy.webhooks.length === 0) return crawler;

  async function run(options: RunOptions = {}): Promise<RunSummary> {
    // Most crawls have no webhook, and need not load all this.
    const { Delivery, SHUTDOWN_GRACE_MS } = await import("./web/webhooks.ts");
    const delivery = new Delivery(store, policy, {
      audits: options.keepRunning,
      onWarning: (message) => options.onEvent?.({ kind: "warning", message }),
    });
    let summary: RunSummary | undefined;
    try {
      return summary = await crawler.run(options);
    } finally {
      const runHasEnded = summary?.ending === "done" || summary?.ending === "max-pages";
      await delivery.finish(runHasEnded ? LAST_DELIVERIES_MS : SHUTDOWN_GRACE_MS, { runHasEnded });
    }
  }
  return { run };
}
