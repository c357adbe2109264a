// What the gate will make of the pages that are asked of one site. It only reads.
import { sql } from "kysely";
import * as z from "zod";
import { isoTime } from "../../core/time.ts";
import { hasFreshRobots } from "../../frontier/obstacles.ts";
import { refreshableAt } from "../../frontier/queue/refreshes.ts";
import { nextSlot } from "../../frontier/schedule.ts";
import type { Policy } from "../../policy/policy.ts";
import { RobotsCache } from "../../politeness/robots-cache.ts";
import type { Db, Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import { OBSTACLE, TIME } from "../fields.ts";
import { type HostState, hostState, isRobotsFile, type Obstacle, obstaclesTo } from "../sites/obstacles.ts";
import { spendingOf } from "../sites/site-detail.ts";

const PAGE = z.object({ url: z.string(), site: z.string() });
export const ACCEPTED = PAGE.extend({
  fetchAt: TIME.describe("An estimate, from the site's gap and the pages that were asked for before it."),
});
export type RefreshAccepted = z.output<typeof ACCEPTED>;

/** Nothing is queued for it. */
export const REFUSED = PAGE.extend(OBSTACLE.shape);
export type RefreshRefused = z.output<typeof REFUSED>;

export interface Asked {
  url: URL;
  row?: Row<"urls">;
}

export interface Forecast {
  site: string;
  wholeSite: boolean;
  isBudgeted: boolean;
  /** Each page that is accepted counts against those after it. */
  answer(pages: readonly Asked[]): Promise<(RefreshAccepted | RefreshRefused)[]>;
}

const TOTAL = sql<number>`count(*)`.as("total");
const NOT_A_PAGE: Obstacle = { reason: "not-a-page", why: "robots.txt and sitemaps are read on their own schedule" };
const BUDGET_SPENT: Obstacle = { reason: "budget-spent", why: "the site's budget has no room for it" };

export async function forecastFor(store: Store, policy: Policy, site: string, wholeSite: boolean): Promise<Forecast> {
  const { db } = store;
  const now = await store.now();
  const origins = await db.selectFrom("origins").selectAll().where("site", "=", site).execute();
  const asked = db.selectFrom("refreshes").where("refreshes.origin_id", "in", [0, ...origins.map(({ id }) => id)]);
  const { slot, gap } = await paceOf(db, policy, site, origins, now);
  const robots = new RobotsCache(policy.identity.name);
  const hosts = new Map<string, HostState>();

  // The requests that will go before the next page that is asked for.
  let ahead = await namedBefore({ due_at: now, id: Number.MAX_SAFE_INTEGER });
  if (!origins.some((origin) => hasFreshRobots(origin, now))) ahead++;

  // What the budget has left, once the pages that were asked for earlier have had theirs.
  const room = { requests: Infinity, discovery: Infinity };
  for (const { what, spent, allowed } of await spendingOf(db, policy, site, now)) {
    const pages = asked.innerJoin("urls", "urls.id", "url_id").select(TOTAL);
    const promised = await (what === "discovery" ? pages.where("findings", "=", 0) : pages).executeTakeFirstOrThrow();
    room[what === "discovery" ? what : "requests"] = allowed - spent - promised.total;
  }

  /** How many of the pages that were asked for by name go before this place in the order. */
  async function namedBefore({ due_at, id }: Pick<Row<"refreshes">, "due_at" | "id">): Promise<number> {
    const before = asked.where("whole_site", "=", 0).where(sql<boolean>`(due_at, id) < (${due_at}, ${id})`);
    return (await before.select(TOTAL).executeTakeFirstOrThrow()).total;
  }

  async function obstacleTo({ url, row }: Asked): Promise<Obstacle | undefined> {
    if (isRobotsFile(url) || row?.kind === "sitemap") return NOT_A_PAGE;
    const origin = origins.find(({ origin }) => origin === url.origin);
    // An old copy will be read again first, and may no longer say the same.
    const rules = origin && hasFreshRobots(origin, now) ? await robots.rules(db, origin.robots_id!) : undefined;
    const known = { url, row: row && { ...row, due_at: null }, origin, now, robots: rules?.decide(url.href) };
    if (!hosts.has(url.hostname)) hosts.set(url.hostname, await hostState(store, policy, url.hostname, now));
    const all = await obstaclesTo(store, policy, known, hosts.get(url.hostname));
    // A stranger's site is outside the scope before it is anything else.
    return all.find(({ reason }) => reason === "opted-out" || reason === "out-of-scope") ?? all[0];
  }

  function charge({ row }: Asked): Obstacle | undefined {
    const isDiscovery = !row?.findings;
    if (room.requests <= 0 || (isDiscovery && room.discovery <= 0)) return BUDGET_SPENT;
    room.requests--;
    if (isDiscovery) room.discovery--;
  }

  async function turnOf({ row }: Asked, earlier?: Row<"refreshes">): Promise<number> {
    const place = earlier?.whole_site === 0 && !wholeSite ? await namedBefore(earlier) : ahead++;
    return Math.round(Math.max(slot + place * gap, row ? refreshableAt(policy, row) : 0));
  }

  async function answer(pages: readonly Asked[]): Promise<(RefreshAccepted | RefreshRefused)[]> {
    const ids = pages.flatMap(({ row }) => row?.id ?? []);
    const pending = await db.selectFrom("refreshes").selectAll().where("url_id", "in", [0, ...ids]).execute();
    return await Array.fromAsync(pages, async (page) => {
      const earlier = pending.find(({ url_id }) => url_id === page.row?.id);
      const obstacle = await obstacleTo(page) ?? (earlier ? undefined : charge(page));
      return { url: page.url.href, site, ...obstacle ?? { fetchAt: isoTime(await turnOf(page, earlier)) } };
    });
  }

  return { site, wholeSite, isBudgeted: room.requests < Infinity, answer };
}

/** When the site's next request can go, and how far apart they are. */
async function paceOf(
  db: Db,
  { pace: { min_gap, max_gap } }: Policy,
  site: string,
  origins: readonly Row<"origins">[],
  now: number,
): Promise<{ slot: number; gap: number }> {
  const row = await db.selectFrom("sites").selectAll().where("site", "=", site).executeTakeFirst();
  const asked = Math.max(row?.back_off_ms ?? 0, ...origins.map((origin) => origin.crawl_delay_ms));
  const gap = Math.max((min_gap + max_gap) / 2, asked);
  // A request in flight has booked the site until its lease ends, and will give most of that back.
  const isInFlight = !!row && (row.lease_until ?? 0) > now && row.next_at >= row.lease_until!;
  return { gap, slot: isInFlight ? now + gap : Math.max(now, row ? nextSlot(row, Math.max(min_gap, asked)) : 0) };
}
