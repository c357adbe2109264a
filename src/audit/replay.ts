// Invariant: each request is judged only by what the rows before it show. One site's state is in memory at a time.
import type { OptionalPromise } from "../core/promises.ts";
import type { RunTerms } from "../store/runs.ts";
import { checkConduct } from "./checks/conduct.ts";
import { Pacing, Spending } from "./checks/pacing.ts";
import { Pages, Refreshes } from "./checks/pages.ts";
import { Refusals } from "./checks/refusals.ts";
import { checkRegisters, HostRegisters } from "./checks/registers.ts";
import { checkRobots, checkRobotsRead } from "./checks/robots-rules.ts";
import type { AuditContext } from "./context.ts";
import type { Ledger } from "./ledger.ts";
import { isForRobots, LOG_KEPT, type Sent, SETTLING } from "./log.ts";
import { RobotsHistory } from "./robots-history.ts";

/** One site's log, played back in order. What it ends up knowing is then held against the stored records. */
export class SiteReplay {
  readonly robots: RobotsHistory;
  readonly refusals: Refusals;
  readonly pacing: Pacing = new Pacing();
  readonly pages: Pages = new Pages();
  readonly #refreshes = new Refreshes();
  readonly #spending: Spending;
  readonly #registers = new Map<string, Promise<HostRegisters>>();
  /** For each policy, when its last request to this site ended. */
  readonly #lastUsed = new Map<RunTerms, number>();
  /** Rows before this may have been pruned. */
  #wholeFrom: number;

  constructor(private readonly context: AuditContext, readonly site: string, largestLimit: number) {
    this.robots = new RobotsHistory(context, site);
    this.refusals = new Refusals(context, site);
    this.#spending = new Spending(largestLimit);
    this.#wholeFrom = context.now - LOG_KEPT;
  }

  async see(ledger: Ledger, request: Sent): Promise<void> {
    const { at, terms, url } = request;
    if (this.#lastUsed.size === 0) {
      this.#wholeFrom = Math.min(this.#wholeFrom, at);
      await this.robots.begin(request);
    }
    this.#lastUsed.set(terms, request.ended_at ?? at);
    await this.advanceTo(at);
    const registers = await this.registersOf(request.address?.hostname ?? this.site);
    const wasRead = this.pages.of(url) !== undefined;
    // Some checks teach nothing that a later request needs, so they are left out where nothing is reported.
    const isJudged = ledger === this.context.ledger;

    if (isJudged) checkConduct(this.context, request);
    if (isJudged) checkRegisters(ledger, request, registers);
    this.pacing.see(ledger, request, this.robots.crawlDelayFor(request));
    this.refusals.see(ledger, request, wasRead && !isForRobots(request));
    if (isForRobots(request)) {
      if (isJudged) await checkRobotsRead(this.context, request);
      return await this.robots.learn(request);
    }
    if (isJudged) await checkRobots(this.context, this.robots, request);
    // A request that calls itself a revisit is none if the page has never been read.
    const mayBeKnown = wasRead || this.pages.isFull || (request.found_at ?? Infinity) < this.#wholeFrom;
    this.#spending.see(ledger, request, {
      competitor: terms.promises.consent && registers.consentAt(at) === "competitor",
      discovery: request.purpose !== "revisit" || !mayBeKnown,
    });
    this.#refreshes.see(ledger, request);
    this.pages.see(ledger, request, registers);
  }

  /** Takes up what had happened to this site in other sites' logs by `at`. */
  advanceTo(at: number): Promise<void> {
    this.refusals.advanceTo(at);
    return this.robots.advanceTo(at);
  }

  registersOf(host: string): Promise<HostRegisters> {
    return this.#registers.getOrInsertComputed(host, () => HostRegisters.read(this.context, host));
  }

  /** Whether the promise is in force, and was when the site gave something that was last seen at `seenAt`. */
  binds(promise: OptionalPromise, seenAt: number): boolean {
    return this.context.policy.promises[promise] && seenAt >= this.#wholeFrom &&
      this.#lastUsed.entries().every(([terms, lastAt]) => terms.promises[promise] || seenAt > lastAt + SETTLING);
  }
}
