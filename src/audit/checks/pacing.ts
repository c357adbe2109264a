// one-at-a-time, gap, back-off and budget, worked out from the times and statuses in the log alone.
import { type Fault, TERMS } from "../../core/promises.ts";
import { siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { isoTime, type Milliseconds, spellDuration } from "../../core/time.ts";
import type { RunTerms } from "../../store/runs.ts";
import type { Ledger } from "../ledger.ts";
import type { Sent } from "../log.ts";

export class Pacing {
  /** The request that ended last. One that never ended counts as ending when it began, which is the least it took. */
  #last?: { request: Sent; endedAt: number };
  #backOff: Milliseconds = 0;
  #retryAt = 0;
  #knownHost?: string;

  /** A moment by which the site's pace surely had room for another request. */
  freeBy(crawlDelay: Milliseconds): number {
    if (!this.#last) return 0;
    const { request, endedAt } = this.#last;
    // How fast a back-off eases is the crawler's choice, so any may still be at its longest.
    const backOff = this.#retryAt > 0 ? TERMS.maxBackOff : 0;
    return Math.max(this.#retryAt, endedAt + Math.max(request.terms.pace.max_gap, crawlDelay, backOff));
  }

  see(ledger: Ledger, request: Sent, crawlDelay: Milliseconds): void {
    const gap = Math.max(request.terms.pace.min_gap, crawlDelay);
    if (this.#isMisfiled(request)) {
      const owed = `a turn in the queue of ${siteOf(request.address!.hostname)}`;
      ledger.breach("one-at-a-time", request, owed, `it took a turn of ${request.site}`);
    } else if (this.#last) this.#check(ledger, request, crawlDelay);

    const { status, retry_after_ms: retryAfter } = request;
    const endedAt = Math.max(request.ended_at ?? 0, request.at);
    if (endedAt >= (this.#last?.endedAt ?? 0)) this.#last = { request, endedAt };
    const isThrottled = status === 429 || status === 503 || (status === 430 && !!request.terms.edition);
    if (isThrottled) {
      this.#backOff = Math.min(TERMS.maxBackOff, Math.max(TERMS.minBackOff, 2 * Math.max(gap, this.#backOff)));
    } else if (status !== null && status < 500) this.#backOff = 0;
    if (isThrottled || retryAfter) this.#retryAt = Math.max(this.#retryAt, endedAt + (retryAfter ?? 0));
  }

  #check(ledger: Ledger, request: Sent, crawlDelay: Milliseconds): void {
    const { request: last, endedAt } = this.#last!;
    const waited = request.at - endedAt;
    if (waited < 0) {
      const owed = `no request until ${last.url} had ended, at ${isoTime(endedAt)}`;
      return ledger.breach("one-at-a-time", request, owed, `it began ${spellDuration(-waited)} before that`);
    }
    ledger.pass("one-at-a-time");
    const tooSoon = (owed: Milliseconds, cause: string): Fault | false =>
      waited < owed &&
      { owed: `${spellDuration(owed)} after ${last.url} (${cause})`, happened: `waited ${spellDuration(waited)}` };

    const retryAfter = this.#retryAt - endedAt;
    if (this.#backOff > 0 || retryAfter > 0) {
      const cause = retryAfter > this.#backOff ? "Retry-After" : "the gap, doubled for each 429, 430 or 503";
      const fault = tooSoon(Math.max(this.#backOff, retryAfter), cause);
      ledger.check("back-off", request, fault);
      if (fault) return;
    }
    // A process that died had booked the next slot under its own policy.
    const { min_gap } = request.terms.pace;
    const policyGap = last.ended_at === null ? Math.min(min_gap, last.terms.pace.min_gap) : min_gap;
    const cause = crawlDelay > policyGap ? "Crawl-delay" : "pace.min_gap";
    ledger.check("gap", request, tooSoon(Math.max(policyGap, crawlDelay), cause));
  }

  /** A request that is logged under another site's name has not waited for its own site's turn. */
  #isMisfiled({ address, site }: Sent): boolean {
    if (address && address.hostname !== this.#knownHost && siteOf(address.hostname) !== site) return true;
    this.#knownHost = address?.hostname;
    return false;
  }
}

// budget, and the competitors' share of consent: so many requests in any 31 days.

export function largestLimit(policies: Iterable<RunTerms>): number {
  return [...new Set(policies)].reduce(
    (most, { budget }) => Math.max(most, budget.requests, budget.discovery, budget.competitor_pages),
    1,
  );
}

export class Spending {
  /** The times of the last few requests: no more than the largest limit needs. */
  readonly #all: number[] = [];
  readonly #discoveries: number[] = [];

  constructor(private readonly largestLimit: number) {}

  /** For any request but those for robots.txt, which are free. */
  see(ledger: Ledger, request: Sent, is: { competitor: boolean; discovery: boolean }): void {
    const { at, terms: { promises, budget } } = request;
    if (is.competitor && budget.competitors) {
      const fault = overflow(this.#all, at, budget.competitor_pages, "competitor's page");
      if (fault) ledger.check("consent", request, fault);
    }
    if (promises.budget) {
      const fault = overflow(this.#all, at, budget.requests, "request") ||
        (is.discovery && overflow(this.#discoveries, at, budget.discovery, "discovery request"));
      ledger.check("budget", request, fault);
    }
    for (const times of is.discovery ? [this.#all, this.#discoveries] : [this.#all]) {
      if (times.push(at) > 2 * this.largestLimit) times.splice(0, this.largestLimit);
    }
  }
}

/** The fault in one more request at `at`, if `most` are allowed. */
function overflow(times: readonly number[], at: number, most: number, noun: string): Fault | false {
  const oldest = most === 0 ? at : times.at(-most);
  return oldest !== undefined && at - oldest < TERMS.budgetWindow && {
    owed: `at most ${count(most, noun)} in any ${spellDuration(TERMS.budgetWindow)}`,
    happened: `this made ${most + 1} since ${isoTime(oldest)}`,
  };
}
