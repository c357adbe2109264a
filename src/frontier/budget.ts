import { TERMS } from "../core/promises.ts";
import { DAY, MINUTE } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import type { Tx } from "../store/engine.ts";
import { readMeta, writeMeta } from "../store/meta.ts";
import type { Row } from "../store/schema.ts";
import type { Store } from "../store/store.ts";
import { reserveBefore } from "./queue/key-pages.ts";

/** From when the budget has room for a page that gave facts, and from when for any other request. */
export interface Allowance {
  revisitAt: number;
  discoveryAt: number;
}

type Spent = Pick<Row<"requests">, "purpose" | "started_at" | "ended_at">;

/** The request log is the account, so a crash cannot lose a charge. robots.txt is free. The newest come first. */
async function spentOn({ db, now }: Pick<Tx, "db" | "now">, site: string): Promise<Spent[]> {
  const since = now - TERMS.budgetWindow - DAY;
  const logged = await db.selectFrom("requests").select(["purpose", "started_at", "ended_at"])
    .where("site", "=", site).where("started_at", ">", since).where("purpose", "!=", "robots").execute();
  const unlogged: Spent[] = JSON.parse(await readMeta(db, `spent ${site}`) ?? "[]");
  return [...logged, ...unlogged.filter((one) => one.started_at > since)].sort((a, b) => b.started_at - a.started_at);
}

/** A restored log lacks the requests that came after its backup, and the site has had them all the same. */
export async function carrySpending(from: Tx["db"], to: Store, { promises, budget }: Policy): Promise<void> {
  if (!promises.budget && !promises.consent) return;
  for (const { site } of await from.selectFrom("sites").select("site").execute()) {
    await to.write(async (tx) => {
      await writeMeta(tx.db, `spent ${site}`, "[]");
      const logged = new Set((await spentOn(tx, site)).map((one) => one.started_at));
      const unlogged = (await spentOn({ db: from, now: tx.now }, site)).filter((one) => !logged.has(one.started_at));
      const newest = unlogged.slice(0, Math.max(budget.requests, budget.competitor_pages));
      await writeMeta(tx.db, `spent ${site}`, JSON.stringify(newest));
    });
  }
}

export async function allowanceOf(
  tx: Pick<Tx, "db" | "now">,
  policy: Policy,
  site: string,
  competitor: boolean,
  priority: number = Infinity,
): Promise<Allowance> {
  const { promises, budget } = policy;
  if (!promises.budget && !competitor) return { revisitAt: 0, discoveryAt: 0 };
  const spent = await spentOn(tx, site);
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
