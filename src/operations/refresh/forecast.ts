// What the gate will make of the pages that are asked of one site. It only reads.
import { sql } from "kysely";
import * as z from "zod";
import { isoTime, type Milliseconds } from "../../core/time.ts";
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

interface Outlook {
  site: string;
  wholeSite: boolean;
  now: number;
  origins: Row<"origins">[];
  /** When the site's next request can go, and how far apart they are. */
  slot: number;
  gap: Milliseconds;
  /** The requests that will go before the next page that is asked for. */
  ahead: number;
  /** What the budget has left, once the pages that were asked for earlier have had theirs. */
  room: { requests: number; discovery: number };
}

const NOT_A_PAGE: Obstacle = { reason: "not-a-page", why: "robots.txt and sitemaps are read on their own schedule" };
const BUDGET_SPENT: Obstacle = { reason: "budget-spent", why: "the site's budget has no room for it" };

export class Forecast {
  readonly #robots: RobotsCache;
  readonly #hosts = new Map<string, HostState>();

  private constructor(private readonly store: Store, private readonly policy: Policy, private readonly is: Outlook) {
    this.#robots = new RobotsCache(policy.identity.name);
  }

  static async of(store: Store, policy: Policy, site: string, wholeSite: boolean): Promise<Forecast> {
    const { db } = store;
    const now = await store.now();
    const row = await db.selectFrom("sites").selectAll().where("site", "=", site).executeTakeFirst();
    const origins = await db.selectFrom("origins").selectAll().where("site", "=", site).execute();
    const { min_gap, max_gap } = policy.pace;
    const asked = Math.max(row?.back_off_ms ?? 0, ...origins.map((origin) => origin.crawl_delay_ms));
    const gap = Math.max((min_gap + max_gap) / 2, asked);
    // A request in flight has booked the site until its lease ends, and will give most of that back.
    const isInFlight = !!row && (row.lease_until ?? 0) > now && row.next_at >= row.lease_until!;
    const slot = isInFlight ? now + gap : Math.max(now, row ? nextSlot(row, Math.max(min_gap, asked)) : 0);
    const readsRobots = !origins.some((origin) => hasFreshRobots(origin, now));
    const ahead = await namedBefore(db, origins, { due_at: now, id: Number.MAX_SAFE_INTEGER }) + Number(readsRobots);
    const room = await roomOf(db, policy, site, origins, now);
    return new Forecast(store, policy, { site, wholeSite, now, origins, slot, gap, ahead, room });
  }

  get isBudgeted(): boolean {
    return this.is.room.requests < Infinity;
  }

  /** Each page that is accepted counts against those after it. */
  async answer(pages: readonly Asked[]): Promise<(RefreshAccepted | RefreshRefused)[]> {
    const ids = pages.flatMap(({ row }) => row?.id ?? []);
    const pending = await this.store.db.selectFrom("refreshes").selectAll().where("url_id", "in", [0, ...ids])
      .execute();
    const answers: (RefreshAccepted | RefreshRefused)[] = [];
    for (const page of pages) {
      const earlier = pending.find(({ url_id }) => url_id === page.row?.id);
      const obstacle = await this.#obstacleTo(page) ?? (earlier ? undefined : this.#charge(page));
      const about = { url: page.url.href, site: this.is.site };
      answers.push({ ...about, ...obstacle ?? { fetchAt: isoTime(await this.#turnOf(page, earlier)) } });
    }
    return answers;
  }

  async #obstacleTo({ url, row }: Asked): Promise<Obstacle | undefined> {
    const { store, policy, is: { now, origins } } = this;
    if (isRobotsFile(url) || row?.kind === "sitemap") return NOT_A_PAGE;
    const origin = origins.find(({ origin }) => origin === url.origin);
    // An old copy will be read again first, and may no longer say the same.
    const rules = origin && hasFreshRobots(origin, now)
      ? await this.#robots.rules(store.db, origin.robots_id!)
      : undefined;
    const known = { url, row: row && { ...row, due_at: null }, origin, now, robots: rules?.decide(url.href) };
    const { hostname } = url;
    if (!this.#hosts.has(hostname)) this.#hosts.set(hostname, await hostState(store, policy, hostname, now));
    const all = await obstaclesTo(store, policy, known, this.#hosts.get(hostname));
    // A stranger's site is outside the scope before it is anything else.
    return all.find(({ reason }) => reason === "opted-out" || reason === "out-of-scope") ?? all[0];
  }

  #charge({ row }: Asked): Obstacle | undefined {
    const { room } = this.is;
    if (room.requests <= 0 || (!gaveFacts(row) && room.discovery <= 0)) return BUDGET_SPENT;
    room.requests--;
    if (!gaveFacts(row)) room.discovery--;
  }

  async #turnOf({ row }: Asked, earlier?: Row<"refreshes">): Promise<number> {
    const { slot, gap, origins, wholeSite } = this.is;
    const keepsPlace = earlier?.whole_site === 0;
    const ahead = keepsPlace && !wholeSite ? await namedBefore(this.store.db, origins, earlier) : this.is.ahead++;
    return Math.round(Math.max(slot + ahead * gap, row ? refreshableAt(this.policy, row) : 0));
  }
}

function gaveFacts(row?: Row<"urls">): boolean {
  return !!row && row.findings > 0;
}

function idsOf(origins: readonly Row<"origins">[]): number[] {
  return [0, ...origins.map(({ id }) => id)];
}

/** How many of the pages that were asked for by name go before this place in the order. */
async function namedBefore(
  db: Db,
  origins: readonly Row<"origins">[],
  { due_at, id }: Pick<Row<"refreshes">, "due_at" | "id">,
): Promise<number> {
  const { total } = await db.selectFrom("refreshes").select(sql<number>`count(*)`.as("total"))
    .where("origin_id", "in", idsOf(origins)).where("whole_site", "=", 0)
    .where(sql<boolean>`(due_at, id) < (${due_at}, ${id})`).executeTakeFirstOrThrow();
  return total;
}

async function roomOf(
  db: Db,
  policy: Policy,
  site: string,
  origins: readonly Row<"origins">[],
  now: number,
): Promise<Outlook["room"]> {
  const room = { requests: Infinity, discovery: Infinity };
  const limits = await spendingOf(db, policy, site, now);
  if (limits.length === 0) return room;
  const promised = await db.selectFrom("refreshes").innerJoin("urls", "urls.id", "url_id")
    .select([sql<number>`count(*)`.as("requests"), sql<number>`count(*) filter (where findings = 0)`.as("discovery")])
    .where("refreshes.origin_id", "in", idsOf(origins)).executeTakeFirstOrThrow();
  for (const { what, spent, allowed } of limits) {
    const share = what === "discovery" ? what : "requests";
    room[share] = allowed - spent - promised[share];
  }
  return room;
}
