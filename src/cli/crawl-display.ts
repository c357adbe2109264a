// What a crawl shows: a live line on a terminal or plain lines anywhere else, and then a summary.
import { count, figure } from "../core/text.ts";
import { formatDuration, type Milliseconds, SECOND } from "../core/time.ts";
import type { Ending, RunSummary } from "../crawl/run-control.ts";
import type { CrawlEvent, VisitEvent } from "../crawl/run.ts";
import { type SiteStatus, siteStatuses } from "../operations/sites/site-status.ts";
import { totalsOf } from "../operations/sites/totals.ts";
import type { Policy } from "../policy/policy.ts";
import { wordsFor } from "../store/reasons.ts";
import type { Store } from "../store/store.ts";
import { log, print, printJson } from "./output.ts";

type Outcome = VisitEvent["outcome"];

const ROUTINE: readonly Outcome[] = ["read", "not-modified", "redirect", "not-found", "gone", "not-a-page"];
const STOPPING: readonly Outcome[] = ["denied", "challenge", "login-wall"];
const CLEAR_LINE = "\r\x1b[2K";

export class CrawlDisplay implements Disposable {
  readonly #live = Deno.stderr.isTerminal() && Deno.env.get("TERM") !== "dumb";
  readonly #startedAt = performance.now();
  #pages = 0;
  #records = 0;
  #timer?: ReturnType<typeof setTimeout>;
  #closed = false;

  constructor(
    private readonly store: Store,
    private readonly policy: Policy,
    private readonly options: { verbose?: boolean; lasts?: Milliseconds; keepRunning?: boolean },
  ) {
    this.#showProgressIn(this.#live ? 100 : 5 * SECOND);
  }

  show(event: CrawlEvent): void {
    if (event.kind === "warning") return this.say(`warning: ${event.message}`, "warning");
    const { url, status, outcome, detail, sent } = event;
    this.#pages += Number(event.purpose === "page" && (outcome === "read" || outcome === "not-modified"));
    this.#records += event.added + event.updated;
    const isRoutine = ROUTINE.includes(outcome) || (!sent && event.purpose !== "robots");
    if (isRoutine && !this.options.verbose) return;
    // A 401 or 403 has a detail only where it drops one page alone.
    const stops = STOPPING.includes(outcome) && !(outcome === "denied" && detail);
    const words = wordsFor({ reason: outcome }) + (detail ? ` (${detail})` : "") +
      (stops ? "; the site is stopped" : "");
    this.say(`${status ?? "---"} ${url}: ${words}`, stops ? "warning" : undefined);
  }

  say(line: string, priority?: "warning"): void {
    this.#draw("");
    log(line, priority);
  }

  [Symbol.dispose](): void {
    this.#closed = true;
    clearTimeout(this.#timer);
    this.#draw("");
  }

  #showProgressIn(wait: Milliseconds): void {
    this.#timer = setTimeout(async () => {
      const startedAt = performance.now();
      // A failing database ends the crawl with its own message.
      const line = await this.#progressLine().catch(() => undefined);
      if (this.#closed) return;
      if (line && this.#live) this.#draw(line.slice(0, (Deno.consoleSize().columns || 80) - 1));
      else if (line) log(line);
      // Going through many sites takes time, which the crawl should keep most of.
      this.#showProgressIn(Math.max(this.#live ? SECOND / 2 : 30 * SECOND, 50 * (performance.now() - startedAt)));
    }, wait);
  }

  async #progressLine(): Promise<string> {
    const { allSites, active, waiting, timeLeft } = await totalsOf(this.store, this.policy);
    if (this.options.keepRunning && waiting === 0) return this.#live ? "Waiting for work" : "";
    const elapsed = performance.now() - this.#startedAt;
    const atThisRate = this.#pages > 20 ? waiting * elapsed / this.#pages : 0;
    const left = Math.min(Math.max(timeLeft, atThisRate), (this.options.lasts ?? Infinity) - elapsed);
    return [
      `${active} of ${count(allSites, "site")}`,
      count(this.#pages, "page"),
      count(this.#records, "record"),
      `${figure(waiting)} waiting`,
      `about ${formatDuration(Math.max(SECOND, Math.round(left / SECOND) * SECOND))} left`,
    ].join(", ");
  }

  #draw(line: string): void {
    if (this.#live) Deno.stderr.writeSync(new TextEncoder().encode(CLEAR_LINE + line));
  }
}

/** `status` lists them all. */
const MOST_NAMED = 50;

const ENDINGS: Record<Ending, string> = {
  done: "Done",
  "time-up": "Time is up",
  "max-pages": "Reached --max-pages",
  interrupted: "Interrupted",
  failed: "Failed",
};

interface Remark {
  site: string;
  why: string;
}

/** Ends a crawl with what it did, which sites gave nothing and why, and which are left waiting. */
export async function printSummary(store: Store, policy: Policy, summary: RunSummary, json?: boolean): Promise<void> {
  const took = await store.now() - summary.startedAt;
  const remarks = { gaveNothing: [] as Remark[], waiting: [] as Remark[], warnings: [] as Remark[] };
  let records = 0;
  let nextRequestAt: string | undefined;
  for await (const status of siteStatuses(store)) {
    const { site, whyNothing } = status;
    records += status.records;
    if (whyNothing) remarks.gaveNothing.push({ site, why: whyNothing });
    const why = whyWaiting(status);
    if (why) remarks.waiting.push({ site, why });
    remarks.warnings.push(...status.warnings.map((why) => ({ site, why })));
    if (status.nextRequestAt && status.nextRequestAt < (nextRequestAt ?? "~")) nextRequestAt = status.nextRequestAt;
  }
  const { ending, requests, pages, added, updated } = summary;
  if (json) return await printJson({ ending, requests, pages, added, updated, records, nextRequestAt, ...remarks });

  const work = `${count(requests, "request")}, ${count(pages, "page")}`;
  const gain = `${count(added, "record")} added and ${figure(updated)} updated. ${
    count(records, "live record")
  } in all`;
  await print(`${ENDINGS[ending]} after ${formatDuration(took)}: ${work}, ${gain}.`);
  await printRemarks("Gave nothing", remarks.gaveNothing);
  await printRemarks("Left waiting", remarks.waiting);
  await printRemarks("Warnings", remarks.warnings);
  if (nextRequestAt && remarks.waiting.length === 0) await print(`The next request is due at ${nextRequestAt}.`);
  if (policy.promises["owner-confirms"]) {
    await print("Findings are suggestions until confirmed: see `houseguest review list`.");
  }
}

function whyWaiting({ queued, nextRequestAt, why, whyNothing }: SiteStatus): string | undefined {
  const cause = why === whyNothing ? undefined : why;
  if (queued === 0 || !nextRequestAt) return cause;
  return `${count(queued, "URL")} queued, next request at ${nextRequestAt}${cause ? `; ${cause}` : ""}`;
}

async function printRemarks(heading: string, remarks: readonly Remark[]): Promise<void> {
  if (remarks.length === 0) return;
  await print(`${heading}:`, ...remarks.slice(0, MOST_NAMED).map(({ site, why }) => `  ${site}: ${why}`));
  if (remarks.length > MOST_NAMED) await print(`  and ${remarks.length - MOST_NAMED} more: see \`houseguest status\``);
}
