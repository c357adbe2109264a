// When a site's robots.txt and pages are next due. These are pure functions of state, policy and time.
import { TERMS } from "../core/promises.ts";
import { DAY, HOUR, type Milliseconds, MINUTE } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import type { Row } from "../store/schema.ts";

type RobotsState = Pick<Row<"origins">, "robots_at" | "robots_failures" | "robots_retry_at">;

export interface Task {
  kind: "robots" | "page";
  at: number;
}

/** The earliest moment for the site's next request. A gap that has grown since the last one counts in full. */
export function nextSlot(site: Pick<Row<"sites">, "next_at" | "last_end_at">, gap: Milliseconds): number {
  return Math.max(site.next_at, site.last_end_at === null ? 0 : site.last_end_at + gap);
}

/** Until when the origin's copy of robots.txt is used, or 0 if there is none to use. */
export function robotsGoodUntil(origin: RobotsState, gap: Milliseconds, backOff: Milliseconds = 0): number {
  if (origin.robots_at === null || origin.robots_failures > 0) return 0;
  // It is read again a gap before the day is out, but late enough that even a long gap leaves room for one page.
  const latest = TERMS.robotsMaxAge - HOUR;
  return origin.robots_at + Math.min(latest, Math.max(latest - Math.max(gap, backOff), gap + HOUR));
}

/** An origin's next request. `pageAt` is when its first page is due, if any is. */
export function nextTask(
  origin: RobotsState & { hasFindings: boolean },
  pageAt: number | undefined,
  { slot, gap, backOff, crawlable }: { slot: number; gap: Milliseconds; backOff?: Milliseconds; crawlable: boolean },
): Task | undefined {
  const goodUntil = robotsGoodUntil(origin, gap, backOff);
  const readAt = Math.max(slot, goodUntil, origin.robots_retry_at ?? 0);
  if (pageAt !== undefined && crawlable && Math.max(slot, pageAt) < goodUntil) {
    return { kind: "page", at: Math.max(slot, pageAt) };
  }
  if (origin.hasFindings) return { kind: "robots", at: readAt };
  return pageAt === undefined ? undefined : { kind: "robots", at: Math.max(readAt, pageAt) };
}

/** A page that has changed comes back twice as soon, and one that has not, twice as late. */
export function nextInterval(
  { min, max }: Policy["revisit"],
  page: Pick<Row<"urls">, "interval_ms" | "modified_at" | "fetched_at">,
  changed: boolean,
): Milliseconds {
  if (page.interval_ms === null) return min;
  // Its sitemap agrees that it is unchanged, and will bring it forward when that is no longer so.
  if (!changed && page.modified_at !== null && page.modified_at <= (page.fetched_at ?? 0)) return max;
  return Math.min(max, Math.max(min, Math.round(changed ? page.interval_ms / 2 : page.interval_ms * 2)));
}

/**
 * The longest wait for a page with records. It falls due a little early, so that it is read within `max` even though
 * it then waits for a run, and for other work's turns. Those add up with the time that a pass over the site takes.
 */
export function longestInterval({ min, max }: Pick<Policy["revisit"], "min" | "max">, passMs = 0): Milliseconds {
  return Math.max(min, Math.round(max - max / 24 - Math.min(max / 4, passMs / 3)));
}

/** How long to leave something that has now failed `failures` times in a row. */
export function retryDelay(failures: number, longest: Milliseconds = DAY / 4): Milliseconds {
  return Math.min(longest, 5 * MINUTE * 3 ** Math.min(failures - 1, 20));
}

/** The wait for a page that has failed while its records have `timeLeft`. It gets several tries before they expire. */
export function heldDelay({ min }: Policy["revisit"], timeLeft: Milliseconds): Milliseconds {
  return Math.round(timeLeft > 0 ? Math.min(min, Math.max(min / 12, timeLeft / 3)) : min * 3 / 4);
}
