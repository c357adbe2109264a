// What a site's refusal does: which ones stop the site, the stop and its hold, and how they end.
import { sql } from "kysely";
import { REFUSAL_STATUSES, TERMS } from "../../core/promises.ts";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Attempt } from "../../politeness/stage.ts";
import { hold, hostsWhere, release } from "../../records/holds/holds.ts";
import { updatePages } from "../../records/source-pages.ts";
import { IS_SEED } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { WHOLE_HOST } from "../../store/tables/records.ts";
import type { Result } from "./result.ts";

/** The result without its stop, if `pace.refusal = "confirmed"` lets it cost one page alone. */
export async function weighRefusal(tx: Tx, { pace }: Policy, attempt: Attempt, result: Result): Promise<Result> {
  const { visit } = attempt.frontier;
  if (pace.refusal === "any" || result.outcome !== "denied" || visit.kind === "robots") return result;
  // The targets of a seed's redirects have depth 0 too.
  if (visit.kind === "page" && visit.row.depth === 0) return result;
  if (!await endsRun(tx, attempt)) return { outcome: "denied", detail: "only this page is left alone" };
  const { site, reason } = result.stops!;
  return { ...result, stops: { site, reason: `${reason}, the last of ${TERMS.refusalsInARow} in a row` } };
}

/** The log is the account, so a run of refusals outlasts a restart. A read of robots.txt does not break one. */
async function endsRun({ db }: Tx, { frontier, admission }: Attempt): Promise<boolean> {
  const earlier = await db.selectFrom("requests").select("status").where("site", "=", frontier.lease.site)
    .where("id", "!=", admission!.requestId).where("purpose", "!=", "robots").where("status", "is not", null)
    .orderBy("started_at", "desc").limit(TERMS.refusalsInARow - 1).execute();
  return earlier.filter(({ status }) => REFUSAL_STATUSES.includes(status!)).length === TERMS.refusalsInARow - 1;
}

/** No request for `pace.stop_for`, and what the site gave is on hold. It is erased if the last stop changed nothing. */
export async function stopSite(
  tx: Tx,
  policy: Policy,
  { frontier: { visit } }: Attempt,
  { site, reason }: NonNullable<Result["stops"]>,
  at: number,
): Promise<void> {
  const last = await tx.db.selectFrom("sites").selectAll().where("site", "=", site).executeTakeFirstOrThrow();
  const isLasting = (last.stopped_until ?? Infinity) <= tx.now &&
    (await isStillHeld(tx, site) || (visit.kind !== "robots" && refusedLastTime(last, visit, reason)));
  const until = at + policy.pace.stop_for;
  await tx.db.updateTable("sites").set({ state: "stopped", stopped_at: at, stopped_until: until, stop_reason: reason })
    .where("site", "=", site).execute();
  // However rarely it is revisited, the site is asked again before its hold runs out.
  await updatePages(tx.db, { due_at: until }).where(IS_SEED).where(sql`due_at + 0`, ">", until)
    .where("origin_id", "in", tx.db.selectFrom("origins").select("id").where("site", "=", site)).execute();
  const eraseAt = isLasting ? tx.now : until + TERMS.heldAfterStop;
  await hold(tx, await hostsWhere(tx.db, sql`site = ${site}`), "blocked", eraseAt);
}

async function isStillHeld({ db }: Tx, site: string): Promise<boolean> {
  return !!await db.selectFrom("holds").select("host").where("url_id", "=", WHOLE_HOST).where("site", "=", site)
    .where("cause", "=", "blocked").where("erase_at", "is not", null).executeTakeFirst();
}

/** Other pages have answered since the last stop, but the one that caused it never has. */
function refusedLastTime(last: Row<"sites">, { row }: UrlVisit, reason: string): boolean {
  return last.stop_reason === reason && (row.public_at ?? 0) <= last.stopped_at!;
}

/** A page has been read, so a refusal whose stop has ended is over. robots.txt alone does not show that. */
export async function endRefusal(tx: Tx, { site, stopped_until: until }: Row<"sites">): Promise<void> {
  if (until === null || tx.now > until + TERMS.heldAfterStop || !await isStillHeld(tx, site)) return;
  await release(tx, await hostsWhere(tx.db, sql`site = ${site}`), "blocked");
}
