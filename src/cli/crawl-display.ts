// What a crawl shows while it runs: a live line on a terminal, and plain lines anywhere else.
import { count } from "../core/text.ts";
import { formatDuration, type Milliseconds, SECOND } from "../core/time.ts";
import type { CrawlEvent, VisitEvent } from "../crawl/run.ts";
import { backlogOf } from "../operations/sites/progress.ts";
import type { Policy } from "../policy/policy.ts";
import { wordsFor } from "../store/reasons.ts";
import type { Store } from "../store/store.ts";
import { log } from "./output.ts";

const ROUTINE: readonly VisitEvent["outcome"][] = [
  "read",
  "not-modified",
  "redirect",
  "not-found",
  "gone",
  "not-a-page",
];
const STOPPING: readonly VisitEvent["outcome"][] = ["denied", "challenge", "login-wall"];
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
    const words = `${wordsFor({ reason: outcome })}${detail ? ` (${detail})` : ""}${
      stops ? "; the site is stopped" : ""
    }`;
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
      // Counting a long queue takes time, which the crawl should keep most of.
      this.#showProgressIn(Math.max(this.#live ? SECOND / 2 : 30 * SECOND, 50 * (performance.now() - startedAt)));
    }, wait);
  }

  async #progressLine(): Promise<string> {
    const { sites, active, waiting, timeLeft } = await backlogOf(this.store, this.policy);
    if (this.options.keepRunning && waiting === 0) return this.#live ? "Waiting for work" : "";
    const elapsed = performance.now() - this.#startedAt;
    const atThisRate = this.#pages > 20 ? waiting * elapsed / this.#pages : 0;
    const left = Math.min(Math.max(timeLeft, atThisRate), (this.options.lasts ?? Infinity) - elapsed);
    return [
      `${active} of ${count(sites, "site")}`,
      count(this.#pages, "page"),
      count(this.#records, "record"),
      `${waiting.toLocaleString("en")} waiting`,
      `about ${formatDuration(Math.max(SECOND, Math.round(left / SECOND) * SECOND))} left`,
    ].join(", ");
  }

  #draw(line: string): void {
    if (this.#live) Deno.stderr.writeSync(new TextEncoder().encode(CLEAR_LINE + line));
  }
}
