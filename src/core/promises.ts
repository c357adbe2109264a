import { DAY, HOUR, SECOND } from "./time.ts";

/** Kept by every bot. They cannot be switched off. */
export const CORE_PROMISES = [
  "identity",
  "public-only",
  "robots-first",
  "robots-fresh",
  "robots-failure",
  "robots-redirect",
  "one-at-a-time",
  "gap",
  "back-off",
  "stop-on-refusal",
  "directives",
  "conditional",
  "no-private",
  "opt-out",
  "withdraw",
  "content-signal",
] as const;

/** Switched on by a preset, or under `[promises]`. */
export const OPTIONAL_PROMISES = [
  "signed",
  "consent",
  "budget",
  "never-google",
  "structured-only",
  "owner-confirms",
  "facts-only",
  "no-photos",
  "address-precision",
  "branch-contacts",
  "short-copies",
  "takedown",
  "traceable",
] as const;

export type OptionalPromise = typeof OPTIONAL_PROMISES[number];
export type PromiseName = typeof CORE_PROMISES[number] | OptionalPromise;
export type PromiseSwitches = Readonly<Record<OptionalPromise, boolean>>;

export function promisesInForce(switches: PromiseSwitches): PromiseName[] {
  return [...CORE_PROMISES, ...OPTIONAL_PROMISES.filter((name) => switches[name])];
}

/** The numbers that no policy changes. The crawl, the bot page and the audit all read them here. */
export const TERMS = {
  robotsMaxAge: 24 * HOUR,
  uncrawlableDelay: 12 * HOUR,
  minBackOff: 2 * SECOND,
  maxBackOff: DAY,
  refusalsInARow: 3,
  /** How long a hold lasts for `Disallow`, `noindex` and an unverified opt-out, and for a refusal once its stop ends. */
  heldFor: 6 * DAY,
  heldAfterStop: 7 * DAY,
  /** Erasing starts at the deadline of a hold, and has this long to finish. */
  erasingTakes: DAY,
  /** How long a page that was fetched for teaching is kept, if `keep.copies` is shorter. */
  teachingCopies: HOUR,
  budgetWindow: 31 * DAY,
} as const;

/** Cloudflare can block a crawler with 402, and Shopify slows one with 430. */
export const REFUSAL_STATUSES: readonly number[] = [401, 402, 403, 451];
export const THROTTLE_STATUSES: readonly number[] = [429, 430, 503];

export interface Fault {
  owed: string;
  happened: string;
}
