// All that stands between a URL and a request for it, in words. The rule is the gate's own.
import type { z } from "zod";
import { LIMITS } from "../../core/limits.ts";
import { siteOf, twinOf } from "../../core/site.ts";
import { isoTime } from "../../core/time.ts";
import { allowanceOf } from "../../frontier/budget.ts";
import { type Facts, isFetchable, type Obstacle as RuleObstacle, obstaclesIn } from "../../frontier/obstacles.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { permissionFor } from "../../registers/permission.ts";
import type { RobotsDecision } from "../../robots/robots.ts";
import { beliefsOf, isHeld } from "../../site/profile/beliefs.ts";
import { BARREN } from "../../site/profile/patterns.ts";
import { WHY_BANNED, wordsFor } from "../../store/reasons.ts";
import type { Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import type { OBSTACLE } from "../fields.ts";

/** Something that keeps a URL from being fetched. With `until`, it ends by itself. */
export type Obstacle = z.output<typeof OBSTACLE>;

/** A URL with what is stored about it, any of which may be missing. */
export interface Known {
  url: URL;
  row?: Row<"urls">;
  origin?: Row<"origins">;
  robots?: RobotsDecision;
  now: number;
}

/** The facts that all of a host's URLs share. */
export interface HostState extends Pick<Facts, "ban" | "allowance"> {
  site?: Row<"sites">;
  /** The site's origin with the longest Crawl-delay. */
  slowest?: Pick<Row<"origins">, "origin" | "crawl_delay_ms">;
  scope?: Pick<Row<"hosts">, "retired_at">;
}

export async function hostState(store: Store, policy: Policy, host: string, now: number): Promise<HostState> {
  const [{ db }, name] = [store, siteOf(host)];
  const { ban, competitor = false } = await permissionFor(store, policy, host);
  return {
    ban,
    allowance: await allowanceOf({ db, now }, policy, name, competitor),
    site: await db.selectFrom("sites").selectAll().where("site", "=", name).executeTakeFirst(),
    slowest: await db.selectFrom("origins").select(["origin", "crawl_delay_ms"]).where("site", "=", name)
      .orderBy("crawl_delay_ms", "desc").limit(1).executeTakeFirst(),
    scope: await db.selectFrom("hosts").select("retired_at").where("host", "=", host).executeTakeFirst(),
  };
}

export async function obstaclesTo(store: Store, policy: Policy, known: Known, state?: HostState): Promise<Obstacle[]> {
  const { url, row, origin, robots, now } = known;
  state ??= await hostState(store, policy, url.hostname, now);
  const { site, ban, allowance, slowest } = state;
  const depth = row?.depth ?? (isSeed(policy, url) ? 0 : Math.min(1, policy.scope.max_depth));
  const page = { url, depth, kind: row?.kind ?? "page", findings: row?.findings ?? 0 };
  const pageFacts = !isRobotsFile(url) && { origin, crawlDelay: slowest?.crawl_delay_ms, allowance, page, robots };
  const obstacles = obstaclesIn(policy, { now, site, ban, ...pageFacts })
    // The budget may have room again by the time that the page is due.
    .filter((obstacle) => obstacle.reason !== "budget-spent" || obstacle.until! > (row?.due_at ?? 0))
    .map((obstacle) => ({
      reason: obstacle.reason,
      why: whyOf(obstacle, known, state),
      ...!obstacle.isRefusal && { until: obstacle.until ? isoTime(Math.max(obstacle.until, now)) : undefined },
    }));
  return pageFacts ? [...obstacles, ...await obstaclesToQueuing(store, policy, known, state)] : obstacles;
}

function whyOf(obstacle: RuleObstacle, { url, origin, robots }: Known, { site, slowest }: HostState): string {
  if (obstacle.reason === "disallowed") {
    return `disallowed by robots.txt${robots?.line ? `, line ${robots.line}: ${robots.text}` : ""}`;
  }
  if (obstacle.isRefusal) return wordsFor(obstacle);
  switch (obstacle.reason) {
    case "paused":
      return `${site!.site} is paused by the operator; \`houseguest resume\` lifts that`;
    case "stopped":
      return `${site!.site} refused us with ${site!.stop_reason}`;
    case "robots-failed":
      return `robots.txt could not be read (${origin!.robots_detail})`;
    case "uncrawlable":
      return `the Crawl-delay of ${slowest!.origin} leaves no room for pages`;
    case "budget-spent":
      return "the site's budget has no room for it";
    default:
      return `${url.hostname} is not fetched: ${WHY_BANNED[obstacle.reason]}`;
  }
}

/** A link that is capped, too long or on another host is never stored, so it never comes to the gate. */
async function obstaclesToQueuing(
  store: Store,
  policy: Policy,
  { url, row, origin }: Known,
  { site, scope }: HostState,
): Promise<Obstacle[]> {
  const obstacles: Obstacle[] = [];
  const add = (reason: string, why: string): void => void obstacles.push({ reason, why });
  if (scope?.retired_at && !isListed(policy, url)) add("retired", WHY_BANNED.retired);
  if (!scope && !row && !isListed(policy, url)) {
    add("out-of-scope", `${url.hostname} is outside the scope: it is no seed's host, and is not in scope.hosts`);
  }
  if (!isFetchable(url)) add("too-long", `it is longer than the limit of ${LIMITS.urlLength} characters`);
  if (row || !origin) return obstacles;

  const { pattern } = patternOf(url);
  const [tally] = await beliefsOf(store, origin.id, [BARREN], [pattern]);
  if (isHeld(tally)) add("capped", `${wordsFor({ reason: "capped" })} (${pattern})`);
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
