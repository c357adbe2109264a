// The one rule for what may be fetched. The planner, the gate, `explain` and `refresh` each give it the facts that they
// have. The audit has rules of its own, so that it does not share a mistake.
import { LIMITS } from "../core/limits.ts";
import { TERMS } from "../core/promises.ts";
import { type Milliseconds, MINUTE } from "../core/time.ts";
import { forbiddenEvenIfGiven, forbiddenReason } from "../parse/urls/forbidden-links.ts";
import type { Policy } from "../policy/policy.ts";
import { matchesPattern } from "../policy/url-pattern.ts";
import type { RobotsDecision } from "../robots/robots.ts";
import { isCheckableFile, isSurveyed } from "../site/health/survey.ts";
import type { Row } from "../store/schema.ts";
import type { Ban } from "../store/tables/sites.ts";
import type { Refusal } from "../store/tables/urls.ts";
import type { Allowance } from "./budget.ts";

/** What binds every request to a host, its robots.txt included. */
export interface HostFacts {
  now: number;
  site?: Pick<Row<"sites">, "paused_at" | "stopped_until">;
  ban?: Ban;
}

/** What also binds pages and sitemaps. */
export interface Facts extends HostFacts {
  origin?: Pick<Row<"origins">, "robots_failures" | "robots_retry_at">;
  /** The longest among the site's origins. */
  crawlDelay?: Milliseconds;
  allowance?: Allowance;
  page?: Pick<Row<"urls">, "kind" | "depth" | "findings"> & { url: URL };
  robots?: RobotsDecision;
}

/** A refusal is about the URL, and takes it off the queue. Anything else leaves it there, perhaps `until` a time. */
export type Obstacle =
  | { isRefusal: true; reason: Refusal }
  | { isRefusal?: false; reason: Ban | Delay; until?: number };

type Delay = "paused" | "stopped" | "robots-failed" | "uncrawlable" | "budget-spent";

/** All that these facts put in the way of a request, the widest first. */
export function obstaclesIn(policy: Policy, facts: Facts): Obstacle[] {
  const { now, site, ban, origin, crawlDelay = 0, allowance, page, robots } = facts;
  const obstacles: Obstacle[] = [];
  if (ban) obstacles.push({ reason: ban });
  if (site && site.paused_at !== null) obstacles.push({ reason: "paused" });
  if (site?.stopped_until && site.stopped_until > now) obstacles.push({ reason: "stopped", until: site.stopped_until });
  if (origin?.robots_failures) obstacles.push({ reason: "robots-failed", until: origin.robots_retry_at ?? now });
  if (crawlDelay >= TERMS.uncrawlableDelay) obstacles.push({ reason: "uncrawlable" });
  if (!page) return obstacles;

  const roomAt = (page.findings > 0 ? allowance?.revisitAt : allowance?.discoveryAt) ?? 0;
  if (roomAt > now) obstacles.push({ reason: "budget-spent", until: roomAt });
  const disallowed = robots && !robots.allowed ? "disallowed" : undefined;
  for (const reason of [scopeRefusal(policy, page.url, page), publicOnlyRefusal(policy, page), disallowed] as const) {
    if (reason) obstacles.push({ isRefusal: true, reason });
  }
  return obstacles;
}

/** Whether the origin's copy of robots.txt may still be used. It has a margin for the request to arrive. */
export function hasFreshRobots({ robots_at }: Pick<Row<"origins">, "robots_at">, now: number): boolean {
  return robots_at !== null && now < robots_at + TERMS.robotsMaxAge - 10 * MINUTE;
}

function publicOnlyRefusal(policy: Policy, { url, kind, depth }: NonNullable<Facts["page"]>): Refusal | undefined {
  const mayBePicture = !policy.promises["no-photos"];
  if (kind === "file" && isSurveyed(policy.collect) && isCheckableFile(url, { mayBePicture })) return undefined;
  const reason = kind === "sitemap" || depth === 0 ? forbiddenEvenIfGiven(url) : forbiddenReason(url);
  // A sitemap's name may well end like a file that is no page.
  return kind === "sitemap" && reason === "media" ? undefined : reason;
}

/** The refusals that a change of policy can undo. */
export const SCOPE_REFUSALS: readonly Refusal[] = ["excluded", "past-max-depth", "out-of-scope"];

/** Why the policy's `[scope]` leaves out a URL on a host that is in it. `include` does not bind seeds or sitemaps. */
export function scopeRefusal(
  { scope }: Policy,
  url: URL,
  { kind, depth }: Pick<Row<"urls">, "kind" | "depth">,
): Refusal | undefined {
  const matches = (pattern: string): boolean => matchesPattern(pattern, url);
  if (scope.exclude.some(matches)) return "excluded";
  if (kind === "sitemap") return scope.sitemaps && scope.max_depth > 0 ? undefined : "excluded";
  if (depth > scope.max_depth) return "past-max-depth";
  if (depth > 0 && scope.include.length > 0 && !scope.include.some(matches)) return "excluded";
}

/** For an address that a site hands us: http or https, with no credentials, and not too long. */
export function isFetchable(url: URL): boolean {
  return /^https?:$/.test(url.protocol) && !url.username && !url.password && url.href.length <= LIMITS.urlLength;
}
