import { TERMS } from "../core/promises.ts";
import { DAY, MINUTE } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import type { Tx } from "../store/engine.ts";
import type { Row } from "../store/schema.ts";
import { reserveBefore } from "./queue/key-pages.ts";

/** From when the budget has room for a page that gave facts, and from when for any other request. */
export interface Allowance {
  revisitAt: number;
  discoveryAt: number;
}

type Spent = Pick<Row<"requests">, "purpose" | "started_at" | "ended_at">;

/** The request log is the only account, so a crash cannot lose a charge. robots.txt is free. */
export async function allowanceOf(
  tx: Pick<Tx, "db" | "now">,
  policy: Policy,
  site: string,
  competitor: boolean,
  priority: number = Infinity,
): Promise<Allowance> {
  const { promises, budget } = policy;
  if (!promises.budget && !competitor) return { revisitAt: 0, discoveryAt: 0 };
  const spent = await tx.db.selectFrom("requests").select(["purpose", "started_at", "ended_at"])
    .where("site", "=", site).where("started_at", ">", tx.now - TERMS.budgetWindow - DAY)
    .where("purpose", "!=", "robots")
    .orderBy("started_at", "desc").execute();
  const most = Math.min(promises.budget ? budget.requests : Infinity, competitor ? budget.competitor_pages : Infinity);
  const revisitAt = roomAt(spent, most, tx.now);
  const discoveries = spent.filter((request) => request.purpose !== "revisit");
  return {
    revisitAt,
    discoveryAt: Math.max(
      revisitAt,
      promises.budget ? roomAt(discoveries, budget.discovery - reserveBefore(policy, priority), tx.now) : 0,
    ),
  };
}

/** When the window will hold fewer than `most` of these requests, newest first. */
function roomAt(spent: readonly Spent[], most: number, now: number): number {
  if (most === 0) return now + TERMS.budgetWindow;
  const oldest = spent[most - 1];
  // The site dates a request by its arrival, which is some time between our start and our end.
  return oldest ? (oldest.ended_at ?? oldest.started_at) + MINUTE + TERMS.budgetWindow : 0;
}
