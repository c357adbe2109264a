// Invariant: a visit's outcome, links and records commit together with the release of its lease, or not at all.
import { FaultError, messageOf } from "../../core/errors.ts";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import { leasedSite, leasedSiteAndPermission } from "../../frontier/lease.ts";
import { planSite, releaseSite } from "../../frontier/plan.ts";
import { retryAfter } from "../../net/headers.ts";
import type { Policy } from "../../policy/policy.ts";
import { paceAfter } from "../../politeness/pace.ts";
import { abandon, type Ended } from "../../politeness/stage.ts";
import { isFactSheet } from "../../record-types/registry.ts";
import { remergeFactSheets } from "../../records/fact-sheets.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import type { Outcome } from "../outcome.ts";
import type { Run } from "../run.ts";
import { endRefusal, stopSite, weighRefusal } from "./refusal.ts";
import { closeRequest } from "./request-log.ts";
import { type Result, resultOf } from "./result.ts";
import { commitRobots } from "./robots.ts";
import { commitUrl } from "./url.ts";

/** A site takes a moment to see that we have hung up, and its gap starts only then. */
const HANG_UP_MARGIN_MS = 30;

/** Where a back-off starts to ease from after an outage, and how many errors in a row are one. */
const RETURN_GAP_MS: Milliseconds = 30 * SECOND;
const OUTAGE_ERRORS = 8;

/** The end of a chain. All chains' sinks feed the store's one committer. */
export function commit(run: Run): WritableStream<Ended<Outcome>> {
  return new WritableStream({
    async write(attempt): Promise<void> {
      attempt.exchange?.response?.close();
      const endedAt = attempt.exchange?.completedAt ?? run.clock.monotonic() + HANG_UP_MARGIN_MS;
      try {
        const place = { lane: "outcomes", site: attempt.frontier.lease.site } as const;
        const write = (attempt: Ended<Outcome>): Promise<Result | undefined> =>
          run.store.write((tx) => commitVisit(tx, run, attempt, endTime(tx, attempt, endedAt)), place);
        const result = await write(attempt).catch((error) => write(asUnstorable(attempt, error)));
        if (result) announce(run, attempt, result);
      } finally {
        abandon(attempt);
      }
    },
  });
}

/** Content that trips up the commit would stay first in its queue and end every run, so it fails only its visit. */
function asUnstorable(attempt: Ended<Outcome>, error: unknown): Ended<Outcome> {
  if (error instanceof FaultError || !["page", "sitemap", "robots", "redirect"].includes(attempt.outcome.kind)) {
    throw error;
  }
  return {
    ...attempt,
    outcome: { kind: "failed", failure: "unreadable", detail: `it could not be stored: ${messageOf(error)}` },
  };
}

/** The store's time for the end of a response, erring late, even if the clock was set back during it. */
function endTime({ now, startedAt }: Tx, { admission }: Ended<Outcome>, monotonic: number): number {
  const offset = Math.max(now - startedAt, admission ? admission.at - admission.monotonic : -Infinity);
  return Math.ceil(monotonic + offset) + 1;
}

async function commitVisit(tx: Tx, run: Run, attempt: Ended<Outcome>, endedAt: number): Promise<Result | undefined> {
  const { lease, visit, visit: { origin: { host } } } = attempt.frontier;
  let [site, permission] = await leasedSiteAndPermission(tx, run.policy, lease, host);
  if (!site) return await commitLate(tx, run, attempt, endedAt);
  const isBanned = (site.stopped_until ?? 0) > tx.now || !!permission.ban;
  const isRead = visit.kind === "page" && ["page", "same-page", "not-modified"].includes(attempt.outcome.kind);
  if (isRead && !isBanned) await endRefusal(tx, site);
  const result = await applyOutcome(tx, run, attempt, isBanned);
  if (result) await closeRequest(tx, run, attempt, result, endedAt);
  if (result?.stops) {
    await stopSite(tx, run.policy, attempt, result.stops, Math.max(endedAt, tx.now));
    site = (await leasedSite(tx, lease))!;
  }
  const response = attempt.exchange?.response;
  // A name that stops resolving is silence too, or its whole queue would fail in one burst of look-ups.
  if (attempt.exchange || (result?.outcome === "dns-failure" && attempt.frontier.visit.kind !== "robots")) {
    const answer = { endedAt, status: response?.status, retryAfter: response && retryAfter(response.headers, endedAt) };
    const crawlDelay = result?.crawlDelay ?? attempt.frontier.crawlDelay;
    site = { ...site, back_off_ms: await backOffOnReturn(tx, attempt, site) };
    site = { ...site, ...paceAfter(answer, site, { gaps: run.policy.pace, crawlDelay, chance: run.random() }) };
  }
  await releaseSite(tx, site, await planSite(tx, run.policy, site, new Map([[host, permission]])));
  return result;
}

/**
 * The site's back-off, before this answer eases it. An outage's 503s double the gap up to a day, which would then
 * take four days to ease away. They were no complaint about our pace, so a site that is back starts from much less.
 */
async function backOffOnReturn(
  { db }: Tx,
  { frontier: { visit }, exchange, admission }: Ended<Outcome>,
  { site, back_off_ms }: Row<"sites">,
): Promise<Milliseconds> {
  if (back_off_ms <= RETURN_GAP_MS || (exchange?.response?.status ?? Infinity) >= 400) return back_off_ms;
  if (visit.kind === "page" && visit.origin.down_since !== null) return RETURN_GAP_MS;
  const earlier = await db.selectFrom("requests").select("status").where("site", "=", site)
    .where("id", "!=", admission!.requestId).orderBy("started_at", "desc").limit(OUTAGE_ERRORS).execute();
  return earlier.filter(({ status }) => (status ?? 500) >= 500).length === OUTAGE_ERRORS ? RETURN_GAP_MS : back_off_ms;
}

/** Another process has had the site since, so what this one saw is out of date. A refusal or a wait still counts. */
async function commitLate(tx: Tx, run: Run, attempt: Ended<Outcome>, endedAt: number): Promise<Result> {
  const { outcome, exchange, frontier: { lease } } = attempt;
  const stops = outcome.kind !== "deferred" &&
    (await weighRefusal(tx, run.policy, attempt, resultOf(outcome, attempt))).stops;
  if (stops) await stopSite(tx, run.policy, attempt, stops, Math.max(endedAt, tx.now));
  const wait = exchange?.response && retryAfter(exchange.response.headers, endedAt);
  if (wait) {
    await tx.db.updateTable("sites").set({ next_at: endedAt + wait })
      .where("site", "=", lease.site).where("next_at", "<", endedAt + wait).execute();
  }
  await closeRequest(tx, run, attempt, { outcome: "lease-lost" }, null);
  return { outcome: "lease-lost" };
}

async function applyOutcome(
  tx: Tx,
  run: Run,
  attempt: Ended<Outcome>,
  isBanned: boolean,
): Promise<Result | undefined> {
  const { outcome, frontier: { visit } } = attempt;
  if (outcome.kind === "deferred") return undefined;
  const result = await weighRefusal(tx, run.policy, attempt, resultOf(outcome, attempt));
  // An opt-out or a stop that came while the request was in flight keeps its answer out of the store.
  if (isBanned || result.outcome === "lease-lost") return result;
  const effects = visit.kind === "robots"
    ? await commitRobots(tx, run, visit, attempt, result)
    : await commitUrl(tx, run, visit, attempt, result);
  // A page that has been withdrawn must take its share out of a fact sheet that other pages keep alive.
  if (mergesFactSheets(run.policy)) await remergeFactSheets(tx, visit.origin.site, { erasing: true });
  return { ...result, ...effects };
}

function mergesFactSheets({ collect, promises }: Policy): boolean {
  return collect.some(isFactSheet) && !promises["owner-confirms"];
}

function announce(run: Run, { frontier: { visit, lease }, exchange }: Ended<Outcome>, result: Result): void {
  const { outcome, detail, added = 0, updated = 0, warning } = result;
  const [site, url, status] = [lease.site, visit.url.href, exchange?.response?.status];
  run.report({
    kind: "visit",
    site,
    url,
    purpose: visit.kind,
    sent: !!exchange,
    status,
    outcome,
    detail,
    added,
    updated,
  });
  if (warning) run.report({ kind: "warning", message: warning });
}
