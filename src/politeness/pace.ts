// The gap and back-off promises, as pure functions.
import { TERMS, THROTTLE_STATUSES } from "../core/promises.ts";
import { type Milliseconds, MINUTE } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import type { Row } from "../store/schema.ts";

type Gaps = Pick<Policy["pace"], "min_gap" | "max_gap">;
type SitePace = Pick<Row<"sites">, "back_off_ms" | "failures">;

/** Each success keeps this much of the back-off, until it is no longer than the ordinary gap. */
const EASING = 0.75;
const NEGLIGIBLE_MS: Milliseconds = 250;
/** A site that gives no answer this often in a row is left alone for a while. */
const SILENCES = 5;
const REST_MS: Milliseconds = 15 * MINUTE;

export interface Answer {
  endedAt: number;
  /** Missing when the site gave no answer. */
  status?: number;
  retryAfter?: Milliseconds;
}

export function shortestGap(gaps: Gaps, crawlDelay: Milliseconds, site: SitePace): Milliseconds {
  return Math.max(gaps.min_gap, crawlDelay, site.back_off_ms);
}

export function longestGap(gaps: Gaps, crawlDelay: Milliseconds, site: SitePace): Milliseconds {
  return Math.max(gaps.max_gap, crawlDelay, site.back_off_ms);
}

/** The site's clock after an answer. `chance`, from 0 to 1, places the gap between the policy's bounds. */
export function paceAfter(
  { endedAt, status, retryAfter = 0 }: Answer,
  site: SitePace,
  { gaps, crawlDelay, chance }: { gaps: Gaps; crawlDelay: Milliseconds; chance: number },
): SitePace & { next_at: number; last_end_at: number } {
  const failures = status === undefined ? site.failures + 1 : 0;
  let backOff = site.back_off_ms;
  if (THROTTLE_STATUSES.includes(status ?? 0)) {
    backOff = Math.min(TERMS.maxBackOff, Math.max(TERMS.minBackOff, 2 * longestGap(gaps, crawlDelay, site)));
  } else if (status !== undefined && status < 500) {
    backOff = backOff * EASING > Math.max(gaps.min_gap, crawlDelay, NEGLIGIBLE_MS) ? Math.ceil(backOff * EASING) : 0;
  }
  const drawn = gaps.min_gap + chance * (gaps.max_gap - gaps.min_gap);
  const gap = Math.max(drawn, crawlDelay, backOff, retryAfter, failures >= SILENCES ? REST_MS : 0);
  // A little extra, so that the gap is whole by the site's clock too.
  const margin = Math.min(gap / 20, 15);
  return { back_off_ms: backOff, failures, last_end_at: endedAt, next_at: Math.ceil(endedAt + gap + margin) };
}
