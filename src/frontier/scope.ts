import { LIMITS } from "../core/limits.ts";
import type { Policy } from "../policy/policy.ts";
import { matchesPattern } from "../policy/url-pattern.ts";
import type { Row } from "../store/schema.ts";
import type { Refusal } from "../store/tables/urls.ts";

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
