import { sql } from "kysely";
import type { Milliseconds } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import { type Permission, permissionFor } from "../registers/permission.ts";
import { HAS_FINDINGS, QUEUED, WAITING } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Row } from "../store/schema.ts";
import { statement } from "../store/statement.ts";
import type { Ban, SiteState } from "../store/tables/sites.ts";
import { type Allowance, allowanceOf } from "./budget.ts";
import { LEAD_MS } from "./lease.ts";
import { obstaclesIn } from "./obstacles.ts";
import { laneOf, PRIORITY, reservedLane } from "./queue/priority.ts";
import { firstRevisitAskedFor } from "./queue/refreshes.ts";
import { SWEEP } from "./queue/sweeps.ts";
import { longestInterval, nextSlot, nextTask, type Task } from "./schedule.ts";

/** An origin with a summary of its queue. */
export type Queue = Row<"origins"> & {
  top_priority: number | null;
  revisit_at: number | null;
  with_findings: number | null;
  retired_at: number | null;
  /** The id of its first unfinished sweep. */
  sweep: number | null;
  /** When the first of the pages that were asked for is due. */
  refresh_at: number | null;
};

/** What decides between the kinds of work that are due. */
export interface Turn {
  requestCount: number;
  underBudget: boolean;
  /** About how long it takes to read all of the site once. */
  passMs: Milliseconds;
  /** A record that was last confirmed before this cannot wait for the site's lists. */
  pressedBefore: number;
}

/**
 * What a site will be asked for next. `hop` is another step of a robots.txt redirect, perhaps for another site.
 * `sweep` is work on the queue that must come first, and asks for nothing.
 */
export interface Step {
  kind: Task["kind"] | "hop" | "sweep";
  at: number;
  origin: Queue;
  turn: Turn;
  /** The budget has room only for pages that gave facts. */
  revisitsOnly?: boolean;
  /** It is the budget that puts the next page off. */
  overBudget?: boolean;
}

export interface Plan {
  state: SiteState;
  dueAt: number | null;
  crawlDelay: Milliseconds;
  step?: Step;
}

const selectQueues = statement((db, { site }: { site: string }) => {
  const urls = db.selectFrom("urls").where(sql<boolean>`urls.origin_id = origins.id`);
  return db.selectFrom("origins").leftJoin("hosts", "hosts.host", "origins.host").selectAll("origins").select([
    "hosts.retired_at",
    urls.select("priority").where(QUEUED).orderBy("priority", "desc").limit(sql.lit(1)).as("top_priority"),
    urls.select("due_at").where(WAITING).orderBy("due_at").limit(sql.lit(1)).as("revisit_at"),
    urls.select("urls.id").where(HAS_FINDINGS).limit(sql.lit(1)).as("with_findings"),
    db.selectFrom("jobs").select("jobs.id").where("name", "=", SWEEP.name)
      .where(sql<boolean>`subject = cast(origins.id as text)`).orderBy("jobs.id").limit(sql.lit(1)).as("sweep"),
    db.selectFrom("refreshes").select("refreshes.due_at").where(sql<boolean>`refreshes.origin_id = origins.id`)
      .orderBy("refreshes.due_at").limit(sql.lit(1)).as("refresh_at"),
  ]).where((where) => where.or([where("origins.site", "=", site), where("hop_site", "=", site)]));
});

/**
 * Works out a site's next request and its time, or why there is none. It changes nothing. `known` has, by host, the
 * permissions that this transaction has already read.
 */
export async function planSite(
  tx: Pick<Tx, "db" | "engine" | "now">,
  policy: Policy,
  site: Row<"sites">,
  known?: ReadonlyMap<string, Permission>,
): Promise<Plan> {
  const queues = await selectQueues(tx, { site: site.site });
  const crawlDelay = Math.max(0, ...queues.map((origin) => origin.site === site.site ? origin.crawl_delay_ms : 0));
  const obstacles = obstaclesIn(policy, { now: tx.now + LEAD_MS, site, crawlDelay }).map(({ reason }) => reason);
  if (obstacles.includes("stopped")) return { state: "stopped", dueAt: site.stopped_until, crawlDelay };
  // The last conclusion is kept, for when the site is resumed.
  if (obstacles.includes("paused")) return { state: site.state, dueAt: null, crawlDelay };

  const gap = Math.max(policy.pace.min_gap, crawlDelay);
  const pace = {
    slot: Math.max(tx.now, site.stopped_until ?? 0, nextSlot(site, gap)),
    gap,
    backOff: site.back_off_ms,
    crawlable: !obstacles.includes("uncrawlable"),
  };

  const turn = turnOf(policy, site, gap, tx.now);
  const sweeping = queues.find((origin) => origin.site === site.site && origin.sweep !== null);
  if (sweeping) {
    return {
      state: "crawling",
      dueAt: tx.now,
      crawlDelay,
      step: { kind: "sweep", at: tx.now, origin: sweeping, turn },
    };
  }

  const steps: Step[] = [];
  let ban: Ban | undefined;
  for (const origin of queues) {
    if (origin.hop_site === site.site && await mayHop(tx, policy, origin)) {
      steps.push({ kind: "hop", at: pace.slot, origin, turn });
    }
    const hasWork = (origin.top_priority ?? origin.revisit_at ?? origin.with_findings ?? origin.refresh_at) !== null;
    if (origin.site !== site.site || !hasWork) continue;
    const permission: Permission = origin.retired_at === null
      ? known?.get(origin.host) ?? await permissionFor(tx, policy, origin.host)
      : { ban: "retired" };
    ban ??= permission.ban;
    if (permission.ban) continue;
    const { pageAt, ...budget } = await firstPage(
      tx,
      origin,
      await allowanceOf(tx, policy, site.site, permission.competitor, origin.top_priority ?? undefined),
      pace.slot,
    );
    const mayAskAt = pageAt === undefined ? undefined : Math.max(pageAt, origin.probe_at ?? 0);
    const task = nextTask({ ...origin, hasFindings: origin.with_findings !== null }, mayAskAt, pace);
    if (task) steps.push({ ...task, ...budget, origin, turn });
  }

  const step = firstOf(steps, turn);
  if (!step) return { state: ban ?? "up-to-date", dueAt: null, crawlDelay };
  return { state: pace.crawlable ? stateBefore(step, pace.slot) : "uncrawlable", dueAt: step.at, crawlDelay, step };
}

function turnOf({ revisit, promises }: Policy, site: Row<"sites">, gap: Milliseconds, now: number): Turn {
  const passMs = site.url_count * gap;
  // A small site has time for everything, and there the lists go first.
  const pressedAfter = passMs > revisit.max / 4 ? longestInterval(revisit, passMs) : revisit.max * 25 / 24;
  return { requestCount: site.request_count, underBudget: promises.budget, passMs, pressedBefore: now - pressedAfter };
}

/** The earliest step. Origins with revisits due take turns, and leave the reserved turns to all the others. */
function firstOf(steps: Step[], { requestCount }: Turn): Step | undefined {
  const [first] = steps.sort((a, b) => a.at - b.at || urgency(b) - urgency(a));
  if (!first || urgency(first) !== PRIORITY.hasFindings) return first;
  const rivals = steps.filter((step) =>
    step.at === first.at && (urgency(step) === PRIORITY.hasFindings || reservedLane(requestCount) !== undefined)
  );
  return rivals[requestCount % rivals.length];
}

/** A hop is asked of one host for the sake of another, so either can ban it. */
async function mayHop(tx: Pick<Tx, "db" | "engine">, policy: Policy, { host, hop_url }: Queue): Promise<boolean> {
  return !(await permissionFor(tx, policy, host)).ban &&
    !(await permissionFor(tx, policy, new URL(hop_url!).hostname)).ban;
}

/** When the origin's first page is both due and within the budget. */
async function firstPage(
  { db }: Pick<Tx, "db">,
  origin: Queue,
  allowance: Allowance,
  slot: number,
): Promise<{ pageAt?: number; revisitsOnly?: boolean; overBudget?: boolean }> {
  const queueAt = origin.top_priority !== null ? slot : origin.revisit_at;
  const dueAt = Math.min(queueAt ?? Infinity, origin.refresh_at ?? Infinity);
  if (dueAt === Infinity) return {};
  if (allowance.discoveryAt <= Math.max(slot, dueAt)) return { pageAt: dueAt };
  const { revisitAt } = await db.selectFrom("urls").select(sql<number | null>`min(coalesce(due_at, 0))`.as("revisitAt"))
    .where("origin_id", "=", origin.id).where(HAS_FINDINGS).where("state", "!=", "dropped").executeTakeFirstOrThrow();
  const askedAt = origin.refresh_at === null ? undefined : await firstRevisitAskedFor({ db }, origin.id);
  const knownAt = Math.max(Math.min(revisitAt ?? Infinity, askedAt ?? Infinity), allowance.revisitAt);
  return { pageAt: Math.min(knownAt, allowance.discoveryAt), revisitsOnly: true, overBudget: dueAt <= slot };
}

/** These go before the page of any priority. */
const URGENCY = { hop: 2000, dailyRead: 1000, refresh: 900 };

/** Between steps that are due together: a robots.txt redirect, a daily read, a refresh, then the best page. */
function urgency({ kind, origin, at }: Step): number {
  if (kind === "hop") return URGENCY.hop;
  if (kind === "robots" && origin.with_findings !== null) return URGENCY.dailyRead;
  if ((origin.refresh_at ?? Infinity) <= at) return URGENCY.refresh;
  const top = origin.top_priority ?? PRIORITY.plain;
  const hasRevisits = laneOf(top) !== "new" || (origin.revisit_at ?? Infinity) <= at;
  return hasRevisits && top < PRIORITY.sitemap ? PRIORITY.hasFindings : top;
}

function stateBefore(step: Step, slot: number): SiteState {
  if (step.kind === "robots" && step.origin.robots_failures > 0) return "robots-failed";
  if (step.at <= slot || step.origin.hop_url !== null) return "crawling";
  return step.overBudget ? "budget-spent" : "up-to-date";
}

type SiteClock = Pick<Row<"sites">, "site" | "next_at" | "last_end_at" | "back_off_ms" | "failures">;

const updateReleased = statement((db, { site, ...values }: SiteClock & { state: SiteState; due_at: number | null }) =>
  db.updateTable("sites").set({ ...values, lease_token: null, lease_until: null }).where("site", "=", site)
);

/** Gives up the lease, and leaves the site to wait as a row. */
export async function releaseSite(tx: Tx, row: SiteClock, { state, dueAt }: Plan): Promise<void> {
  const { site, next_at, last_end_at, back_off_ms, failures } = row;
  await updateReleased(tx, { site, next_at, last_end_at, back_off_ms, failures, state, due_at: dueAt });
}
