// Recomputes each promise from what is stored. It shares no arithmetic with the gate, and takes none of its figures.
import * as z from "zod";
import { promisesInForce } from "../core/promises.ts";
import { isoTime, SECOND } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import { termsOf } from "../store/runs.ts";
import type { Store } from "../store/store.ts";
import { checkDailyRead, checkErasure } from "./checks/between-visits.ts";
import { checkCopies, checkLogIsWhole, checkTakedowns } from "./checks/deadlines.ts";
import { checkRecords, checkSuggestions } from "./checks/records.ts";
import { wallsBySite } from "./checks/refusals.ts";
import { largestLimit } from "./checks/pacing.ts";
import { type AuditContext, RobotsCopies } from "./context.ts";
import { BREACH, Ledger, PROMISE_RESULT } from "./ledger.ts";
import { asSent, auditedSites, LOG_KEPT, siteLog, termsByRun } from "./log.ts";
import { SiteReplay } from "./replay.ts";

export interface AuditOptions {
  /** Judge only the requests from this moment on. What is stored is always judged as it stands now. */
  since?: number;
  site?: string;
  /** Ends the audit early, by throwing the signal's reason. */
  signal?: AbortSignal;
}

export const AUDIT_REPORT = z.object({
  ok: z.boolean().describe("No promise was breached."),
  at: z.iso.datetime(),
  since: z.iso.datetime().optional(),
  site: z.string().optional(),
  requests: z.int().describe("The requests that were judged."),
  sites: z.int().describe("The sites that they went to."),
  breachCount: z.int(),
  breaches: z.array(BREACH).describe("The examples of all promises together, oldest first."),
  promises: z.array(PROMISE_RESULT),
}).meta({ id: "Audit" });
export type AuditReport = z.output<typeof AUDIT_REPORT>;

export async function audit(store: Store, policy: Policy, options: AuditOptions = {}): Promise<AuditReport> {
  const { since, site: only, signal } = options;
  const context = await contextFor(store, policy);
  const { db, ledger, now, lastId, runs } = context;
  const today = termsOf(policy);
  const limit = largestLimit([today, ...runs.values()]);
  // Earlier requests are played back all the same, since they decide what later ones owed.
  const unreported = new Ledger();
  const judged = { requests: 0, sites: 0 };

  for await (const site of only === undefined ? auditedSites(db) : [only]) {
    const replay = new SiteReplay(context, site, limit);
    const before = judged.requests;
    for await (const row of siteLog(db, site, lastId)) {
      signal?.throwIfAborted();
      const terms = runs.get(row.run_id);
      // Pruning takes the old runs before it has taken all of their requests.
      const isJudged = row.started_at >= (since ?? 0) && (terms !== undefined || row.started_at >= now - LOG_KEPT);
      await replay.see(isJudged ? ledger : unreported, asSent(row, terms ?? today));
      if (isJudged) judged.requests++;
    }
    if (judged.requests > before) judged.sites++;
    await replay.advanceTo(now);
    for (const check of [checkRecords, checkSuggestions, checkErasure, checkDailyRead]) await check(context, replay);
  }
  for (const check of [checkTakedowns, checkCopies, checkLogIsWhole]) await check(context, only);

  const promises = ledger.results(promisesInForce(policy.promises));
  const breachCount = promises.reduce((sum, { breaches }) => sum + breaches, 0);
  return {
    ok: breachCount === 0,
    at: isoTime(now),
    since: since === undefined ? undefined : isoTime(since),
    site: only,
    ...judged,
    breachCount,
    breaches: promises.flatMap(({ examples }) => examples).sort((a, b) => a.at.localeCompare(b.at)),
    promises,
  };
}

/** In this order, so that the last run's requests are all audited, and every audited request's run is known. */
async function contextFor(store: Store, policy: Policy): Promise<AuditContext> {
  const { db } = store;
  const lastFullRun = await lastFullRunIn(store);
  const last = await db.selectFrom("requests").select("id").orderBy("id", "desc").limit(1).executeTakeFirst();
  return {
    db,
    policy,
    lastFullRun,
    lastId: last?.id ?? 0,
    now: await store.now(),
    runs: await termsByRun(db),
    walls: await wallsBySite(db),
    ledger: new Ledger(),
    copies: new RobotsCopies(db),
    // PostgreSQL's transactions overlap, and each is dated by its start.
    registerSlack: store.engine.name === "postgres" ? SECOND : 0,
  };
}

/** A run that keeps running counts as one that began and ended when it last had nothing due. */
async function lastFullRunIn({ db }: Store): Promise<AuditContext["lastFullRun"]> {
  const ended = await db.selectFrom("runs").select(["id", "started_at", "ended_at"])
    .where("ending", "=", "done").orderBy("ended_at", "desc").limit(1).executeTakeFirst();
  const caughtUp = await db.selectFrom("runs").select(["id", "caught_up_at"])
    .where("caught_up_at", ">", ended?.ended_at ?? 0).orderBy("caught_up_at", "desc").limit(1).executeTakeFirst();
  return caughtUp ? { id: caughtUp.id, started_at: caughtUp.caught_up_at!, ended_at: caughtUp.caught_up_at } : ended;
}
