import { sql } from "kysely";
import type { Milliseconds } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { countSites } from "../../store/checks.ts";
import { QUEUED } from "../../store/conditions.ts";
import type { Store } from "../../store/store.ts";
import { type SiteState, stateAt } from "./site-state.ts";

const BEING_FETCHED: readonly SiteState[] = ["crawling", "up-to-date", "needs-attention", "failing"];

export interface Backlog {
  sites: number;
  /** Sites that have work now, and how many URLs are waiting in their queues. */
  active: number;
  waiting: number;
  /** URLs in the queues of sites that are paused, stopped or otherwise not being fetched. */
  held: number;
  /** The slowest site's queue at its gap. New links will add to it. */
  timeLeft: Milliseconds;
}

/** What is left to do, as far as the queues show. */
export async function backlogOf(store: Store, { pace }: Policy): Promise<Backlog> {
  const { db } = store;
  const state = stateAt(await store.now());
  const queues = db.selectFrom("sites").innerJoin("origins", "origins.site", "sites.site")
    .groupBy("sites.site").select([
      "sites.site",
      sql<number>`sum(${
        db.selectFrom("urls").select(sql`count(*)`.as("n")).where(sql<boolean>`origin_id = origins.id`).where(QUEUED)
      })`.as("queued"),
      sql<number>`max(case when back_off_ms > crawl_delay_ms then back_off_ms else crawl_delay_ms end)`.as("delay"),
    ]).as("queues");
  const gap = sql.lit(Math.round((pace.min_gap + pace.max_gap) / 2));
  const groups = await db.selectFrom(queues).innerJoin("sites", "sites.site", "queues.site").where("queued", ">", 0)
    .select([
      state.as("current"),
      sql<number>`count(*)`.as("sites"),
      sql<number>`sum(queued)`.as("queued"),
      sql<number>`max(queued * case when delay > ${gap} then delay else ${gap} end)`.as("timeLeft"),
    ]).groupBy("current").execute();
  const backlog = { sites: await countSites(store), active: 0, waiting: 0, held: 0, timeLeft: 0 };
  for (const { current, sites, queued, timeLeft } of groups) {
    if (!BEING_FETCHED.includes(current)) backlog.held += queued;
    else {
      backlog.active += sites;
      backlog.waiting += queued;
      backlog.timeLeft = Math.max(backlog.timeLeft, timeLeft);
    }
  }
  return backlog;
}
