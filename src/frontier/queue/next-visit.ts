import { type SelectQueryBuilder, sql } from "kysely";
import { HOUR } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { HAS_FINDINGS, QUEUED } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { continueTask } from "../../store/jobs.ts";
import type { Db, Row, Schema } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { Visit } from "../host-frontier.ts";
import type { Step } from "../plan.ts";
import { IN_LANE, laneOf, LANES, lanesInOrder, NOT_NEW, PRIORITY } from "./priority.ts";
import { nextRefresh } from "./refreshes.ts";
import { queueDue } from "./states.ts";
import { SWEEP } from "./sweeps.ts";

type Urls = SelectQueryBuilder<Schema, "urls", object>;

/** The first URL in an origin's queue, among those that meet any conditions added to it. */
export function headOfQueue(db: Db, origin: number): Urls {
  return db.selectFrom("urls").where("origin_id", "=", origin).where(QUEUED)
    .orderBy("priority", "desc").orderBy("id").limit(sql.lit(1));
}

/** The same for revisits, where the page that was read longest ago, and so is nearest to expiry, goes first. */
function longestUnread(db: Db, origin: number): Urls {
  return db.selectFrom("urls").where("origin_id", "=", origin).where(QUEUED)
    .orderBy("priority", "desc").orderBy(sql`coalesce(public_at, 0)`).orderBy("id").limit(sql.lit(1));
}

const selectBest = statement((db, { origin }: { origin: number }) => headOfQueue(db, origin).selectAll());

const selectRevisit = statement((db, { origin }: { origin: number }) =>
  db.selectFrom("urls").selectAll().where(
    "id",
    "=",
    (urls) =>
      urls.fn.coalesce(
        longestUnread(db, origin).select("id").where(NOT_NEW).where(HAS_FINDINGS),
        headOfQueue(db, origin).select("id").where(HAS_FINDINGS),
      ),
  )
);

const selectHeads = statement((db, { origin }: { origin: number }) =>
  db.selectFrom("urls").selectAll().where(
    "id",
    "in",
    LANES.map((lane) => (lane === "new" ? headOfQueue : longestUnread)(db, origin).select("id").where(IN_LANE[lane])),
  )
);

/** The request that a step comes to. A step of a sweep is done here, and comes to none. */
export async function visitFor(tx: Tx, policy: Policy, step: Step): Promise<Visit | undefined> {
  const { kind, origin } = step;
  if (kind === "sweep") return void await continueTask(tx, SWEEP, { id: origin.sweep! });
  if (kind === "hop") return { kind: "robots", url: new URL(origin.hop_url!), origin, hops: origin.hops };
  if (kind === "robots") return { kind, url: new URL("/robots.txt", origin.origin), origin, hops: 0 };
  const hasRefresh = (origin.refresh_at ?? Infinity) <= step.at;
  const asked = hasRefresh ? await nextRefresh(tx, policy, { ...step, origin: origin.id }) : undefined;
  const row = asked ?? await nextUrl(tx, step);
  return row && { kind: row.kind, url: new URL(row.url), origin, row, isRequested: !!asked, passMs: step.turn.passMs };
}

/** The order of choice: what cannot wait, and then the lane whose turn it is. */
async function nextUrl(tx: Tx, { at, origin, revisitsOnly, turn }: Step): Promise<Row<"urls"> | undefined> {
  const isAnyDue = origin.revisit_at !== null && origin.revisit_at <= at;
  if (isAnyDue) await queueDue(tx, { origin: origin.id, by: at, underBudget: turn.underBudget });
  if (revisitsOnly) return (await selectRevisit(tx, { origin: origin.id }))[0];
  if (!isAnyDue && laneOf(origin.top_priority ?? PRIORITY.plain) === "new") {
    return (await selectBest(tx, { origin: origin.id }))[0];
  }

  const heads = new Map((await selectHeads(tx, { origin: origin.id })).map((row) => [laneOf(row.priority), row]));
  const entry = heads.get("entries");
  // A budget has shares of its own, and too few requests to spend any on turns.
  if (turn.underBudget) return entry ?? heads.get("records") ?? heads.get("known") ?? heads.get("new");
  if (entry && cannotWait(entry, tx.now)) return entry;
  const isPressed = (heads.get("records")?.public_at ?? Infinity) < turn.pressedBefore;
  const isPromising = (heads.get("new")?.priority ?? PRIORITY.plain) > PRIORITY.plain;
  return lanesInOrder(turn.requestCount, isPressed, isPromising).map((lane) => heads.get(lane)).find(Boolean);
}

/** A redirect's target or a probe. Also a seed or first sitemap, unless `revisit.min` is so short that it would hog. */
function cannotWait({ priority, public_at }: Row<"urls">, now: number): boolean {
  return priority > PRIORITY.seed || (priority >= PRIORITY.sitemap && (public_at ?? 0) < now - HOUR);
}
