// All that stands between a URL and a request for it, by the same rules as the gate's.
import { LIMITS } from "../../core/limits.ts";
import { TERMS } from "../../core/promises.ts";
import { siteOf, twinOf } from "../../core/site.ts";
import { isoTime } from "../../core/time.ts";
import { allowanceOf } from "../../frontier/budget.ts";
import { isCapped } from "../../frontier/queue/yields.ts";
import { isFetchable, scopeRefusal } from "../../frontier/scope.ts";
import { forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { permissionFor } from "../../registers/permission.ts";
import type { RobotsDecision } from "../../robots/robots.ts";
import { WHY_BANNED, wordsFor } from "../../store/reasons.ts";
import type { Db, Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import type { UrlReason } from "../../store/tables/urls.ts";

/** Something that keeps a URL from being fetched. With `until`, it ends by itself. */
export interface Obstacle {
  reason: string;
  why: string;
  until?: string;
}

/** A URL with what is stored about it, any of which may be missing. */
export interface Known {
  url: URL;
  row?: Row<"urls">;
  origin?: Row<"origins">;
  robots?: RobotsDecision;
  now: number;
}

export async function obstaclesTo(store: Store, policy: Policy, known: Known): Promise<Obstacle[]> {
  return [...await siteObstacles(store, policy, known), ...await urlObstacles(store.db, policy, known)];
}

export async function siteObstacles(
  store: Store,
  policy: Policy,
  { url, row, origin, now }: Known,
): Promise<Obstacle[]> {
  const { db } = store;
  const name = siteOf(url.hostname);
  const obstacles: Obstacle[] = [];
  const add = (reason: string, why: string, until?: number | null): void =>
    void obstacles.push({ reason, why, until: until ? isoTime(Math.max(until, now)) : undefined });

  const { ban, competitor = false } = await permissionFor(store, policy, url.hostname);
  if (ban) add(ban, `${url.hostname} is not fetched: ${WHY_BANNED[ban]}`);
  const site = await db.selectFrom("sites").selectAll().where("site", "=", name).executeTakeFirst();
  if (site?.paused_at) add("paused", `${name} is paused by the operator; \`houseguest resume\` lifts that`);
  if (site && (site.stopped_until ?? 0) > now) {
    add("stopped", `${name} refused us with ${site.stop_reason}`, site.stopped_until);
  }
  if (isRobotsFile(url)) return obstacles;

  if (origin && origin.robots_failures > 0) {
    add("robots-failed", `robots.txt could not be read (${origin.robots_detail})`, origin.robots_retry_at ?? now);
  }
  const slow = await db.selectFrom("origins").select("origin").where("site", "=", name)
    .where("crawl_delay_ms", ">=", TERMS.uncrawlableDelay).limit(1).executeTakeFirst();
  if (slow) add("uncrawlable", `the Crawl-delay of ${slow.origin} leaves no room for pages`);
  const { revisitAt, discoveryAt } = await allowanceOf({ db, now }, policy, name, competitor);
  const roomAt = row && row.findings > 0 ? revisitAt : discoveryAt;
  if (roomAt > Math.max(now, row?.due_at ?? 0)) add("budget-spent", "the site's budget has no room for it", roomAt);
  return obstacles;
}

/** A link that is forbidden, capped or on another host is never stored, so those are worked out again. */
export async function urlObstacles(
  db: Db,
  policy: Policy,
  { url, row, origin, robots, now }: Known,
): Promise<Obstacle[]> {
  if (isRobotsFile(url)) return [];
  const obstacles: Obstacle[] = [];
  const add = (reason: UrlReason | "retired" | "too-long", why: string): void => void obstacles.push({ reason, why });

  const host = await db.selectFrom("hosts").select("retired_at").where("host", "=", url.hostname).executeTakeFirst();
  if (host?.retired_at && !isListed(policy, url)) add("retired", WHY_BANNED.retired);
  if (!host && !row && !isListed(policy, url)) {
    add("out-of-scope", `${url.hostname} is outside the scope: it is no seed's host, and is not in scope.hosts`);
  }
  if (!isFetchable(url)) add("too-long", `it is longer than the limit of ${LIMITS.urlLength} characters`);
  const forbidden = forbiddenReason(url);
  const place = row ?? { kind: "page", depth: isSeed(policy, url) ? 0 : Math.min(1, policy.scope.max_depth) };
  const refusals = [
    scopeRefusal(policy, url, place),
    place.kind === "sitemap" && forbidden === "media" ? undefined : forbidden,
  ];
  for (const reason of refusals) if (reason) add(reason, wordsFor({ reason }));
  if (robots && !robots.allowed) {
    add("disallowed", `disallowed by robots.txt${robots.line ? `, line ${robots.line}: ${robots.text}` : ""}`);
  }
  if (row || !origin) return obstacles;

  const { pattern } = patternOf(url);
  const history = await db.selectFrom("patterns").select("capped_at").where("origin_id", "=", origin.id)
    .where("pattern", "=", pattern).executeTakeFirst();
  if (isCapped(history, now)) {
    add("capped", `${wordsFor({ reason: "capped" })} (${pattern})`);
  }
  const site = await db.selectFrom("sites").select("url_count").where("site", "=", origin.site).executeTakeFirst();
  if (site && site.url_count >= policy.scope.max_urls) add("capped", "the site already has scope.max_urls URLs");
  return obstacles;
}

export function isRobotsFile(url: URL): boolean {
  return url.pathname === "/robots.txt" && url.search === "";
}

export function isSeed({ seeds }: Policy, url: URL): boolean {
  return seeds.some((seed) => tidyUrl(seed) === url.href);
}

/** The policy may list a host that no crawl has taken up yet. */
function isListed({ seeds, scope }: Policy, { hostname }: URL): boolean {
  return [...seeds.map((seed) => new URL(seed).hostname), ...scope.hosts]
    .some((host) => host === hostname || twinOf(host) === hostname);
}
