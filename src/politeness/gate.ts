// Invariant: no request is sent without an admission, and none is admitted that is not first in the request log.
import { type Insertable, sql } from "kysely";
import { VisitError } from "../core/errors.ts";
import type { Signals } from "../core/records.ts";
import type { Milliseconds } from "../core/time.ts";
import { allowanceOf } from "../frontier/budget.ts";
import type { HostFrontier, UrlVisit, Visit } from "../frontier/host-frontier.ts";
import { leasedSiteAndPermission } from "../frontier/lease.ts";
import { hasFreshRobots, type HostFacts, obstaclesIn } from "../frontier/obstacles.ts";
import { nextSlot } from "../frontier/schedule.ts";
import { ACCEPT_ENCODING } from "../net/inflate.ts";
import type { Signer } from "../net/signing.ts";
import { type Policy, userAgent } from "../policy/policy.ts";
import { permissionFor } from "../registers/permission.ts";
import { FOR_TEACHING } from "../site/copies.ts";
import { type Belief, noteCheck } from "../site/profile/beliefs.ts";
import { isAskedToCheck, skipOrCheck } from "../site/profile/skips.ts";
import { type Shortcut, shortcutFor } from "../site/profile/unchanged.ts";
import { lessonsFor } from "../site/reading/lessons.ts";
import { isOverruled } from "../site/reading/site-reading.ts";
import type { Tx } from "../store/engine.ts";
import type { Row, Schema } from "../store/schema.ts";
import { statement } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import { longestGap, shortestGap } from "./pace.ts";
import { RobotsCache } from "./robots-cache.ts";
import {
  type Admission,
  type Denial,
  type Exchange,
  type Failed,
  failed,
  type Stage,
  stage,
  type Verdict,
} from "./stage.ts";
import type { Ready } from "./wait.ts";

const DEFERRED: Denial = { kind: "deferred" };

const logRequest = statement((db, row: Insertable<Schema["requests"]>) =>
  db.insertInto("requests").values(row).returning("id")
);
const reserveSlot = statement((db, { site, nextAt }: { site: string; nextAt: number }) =>
  db.updateTable("sites").set({ next_at: nextAt, request_count: sql`request_count + 1` }).where("site", "=", site)
);

export interface GateOptions {
  policy: Policy;
  runId: number;
  signer?: Signer;
  /** The version of the extractors that will read a page with these signals. */
  readAs(signals: Signals): string;
  /** Asked last of all: whether the run still wants this request. */
  takeTurn(visit: Visit): boolean;
}

/** What robots.txt signals for a URL that may be fetched, and the beliefs that fetching it checks. */
interface Clearance {
  signals: Signals;
  checks: Belief[];
}

/** The one gate. It decides after the wait, from the database, so it sees what any process has done meanwhile. */
export class Gate {
  readonly #robots: RobotsCache;

  constructor(private readonly options: GateOptions) {
    this.#robots = new RobotsCache(options.policy.identity.name);
  }

  async admit(tx: Tx, { frontier, addresses }: Ready): Promise<Verdict | Failed> {
    const { policy } = this.options;
    const { visit } = frontier;
    const [site, permission] = await leasedSiteAndPermission(tx, policy, frontier.lease, visit.url.hostname);
    const host: HostFacts = { now: tx.now, site, ban: permission.ban };
    if (!site || obstaclesIn(policy, host).length > 0) return DEFERRED;
    if (tx.now < nextSlot(site, Math.max(policy.pace.min_gap, frontier.crawlDelay))) return DEFERRED;

    const clearance = visit.kind === "robots"
      ? { signals: {}, checks: [] }
      : await this.#clear(tx, visit, frontier.crawlDelay, permission.competitor ?? false);
    if ("kind" in clearance) return clearance;
    if (addresses instanceof VisitError) return failed(addresses);
    if (!this.options.takeTurn(visit)) return DEFERRED;
    return await this.#reserve(tx, frontier, site, clearance);
  }

  /** The checks for pages and sitemaps: scope, public-only, robots.txt and the budget. */
  async #clear(
    tx: Tx,
    visit: UrlVisit,
    crawlDelay: Milliseconds,
    competitor: boolean,
  ): Promise<Denial | Clearance> {
    const { url, origin, row } = visit;
    const { policy } = this.options;
    if (row.listed_for !== null && (competitor || (await permissionFor(tx, policy, row.listed_for)).ban)) {
      return { kind: "refused", reason: "out-of-scope" };
    }
    const hasRules = origin.robots_failures === 0 && hasFreshRobots(origin, tx.now);
    const rules = hasRules ? await this.#robots.rules(tx.db, origin.robots_id!) : undefined;
    const robots = rules?.decide(url.href);
    const allowance = await allowanceOf(tx, policy, origin.site, competitor, row.priority);
    const page = { url, kind: row.kind, depth: row.depth, findings: row.findings };
    const obstacles = obstaclesIn(policy, { now: tx.now, origin, crawlDelay, allowance, page, robots });

    const reason = obstacles.find((obstacle) => obstacle.isRefusal === true)?.reason;
    if (reason) return { kind: "refused", reason, detail: reason === "disallowed" ? robots?.text : undefined };
    if (!rules) return DEFERRED;
    const checks = visit.isRequested ? [] : await skipOrCheck({ tx, policy, origin }, url, row);
    if ("reason" in checks) return { kind: "refused", ...checks };
    return obstacles.length > 0 ? DEFERRED : { signals: rules.signals(url.href), checks };
  }

  /** Logs the request and books the site until the lease's end plus the gap, so that a crash can only wait too long. */
  async #reserve(
    tx: Tx,
    { visit, crawlDelay }: HostFrontier,
    site: Row<"sites">,
    { signals, checks }: Clearance,
  ): Promise<Verdict> {
    const { policy, runId, signer, readAs } = this.options;
    const signature = await signer?.sign(visit.url, tx.now);
    await noteCheck({ tx, policy, origin: visit.origin }, checks);
    const isCheck = checks.length > 0 ||
      (visit.kind === "page" && !visit.isRequested && isAskedToCheck(visit.row, tx.now, policy));
    const lessons = visit.kind === "page" ? await lessonsFor(tx, visit.row) : undefined;
    const shortcut = visit.kind === "page" ? await shortcutFor(tx, visit.origin, visit.row) : {};
    if (lessons && isOverruled(lessons)) shortcut.refetch = "new-extractors";
    if (isCheck || (visit.kind === "page" && visit.isRequested)) shortcut.maySkip = false;
    const { validators, refetch } = conditionsFor(visit, readAs(signals), shortcut);
    const [{ id }] = await logRequest(tx, {
      run_id: runId,
      site: site.site,
      url: visit.url.href,
      purpose: visit.kind !== "page" ? visit.kind : visit.row.findings > 0 ? "revisit" : "discovery",
      robots_for: visit.kind === "robots" ? visit.origin.origin : null,
      robots_id: visit.kind === "robots" ? null : visit.origin.robots_id,
      gap_ms: shortestGap(policy.pace, crawlDelay, site),
      user_agent: userAgent(policy),
      key_id: signature?.keyId ?? null,
      conditional: validators ? 1 : 0,
      refetch: refetch ?? null,
      requested: visit.kind !== "robots" && visit.isRequested ? 1 : null,
      is_check: isCheck ? 1 : null,
      started_at: tx.now,
    });
    await reserveSlot(tx, { site: site.site, nextAt: site.lease_until! + longestGap(policy.pace, crawlDelay, site) });
    const shownOn = visit.kind === "file" && await refererOf(tx, visit.row);
    const headers = { ...plainHeaders(policy, visit), ...shownOn, ...validators, ...signature?.headers };
    return {
      kind: "admitted",
      admission: {
        requestId: id,
        at: tx.now,
        monotonic: tx.startedAt,
        headers,
        conditional: !!validators,
        signals,
        isCheck,
        lessons,
        shortcut,
      },
    };
  }
}

export interface Admitted extends Ready {
  addresses: string[];
  admission: Admission;
  /** Set by the next stage, the moment that it sends. */
  exchange?: Exchange;
}

/** Puts each visit to the gate, in a transaction that commits before anything is sent. */
export function admit({ store, gate }: { store: Store; gate: Gate }): Stage<Ready, Admitted> {
  return stage(async (ready: Ready) => {
    const { site } = ready.frontier.lease;
    const verdict = await store.write((tx) => gate.admit(tx, ready), { lane: "admissions", site });
    return verdict.kind === "admitted"
      ? { ...ready, admission: verdict.admission } as Admitted
      : { ...ready, outcome: verdict };
  });
}

const ACCEPT: Record<Visit["kind"], string> = {
  robots: "text/plain, */*;q=0.5",
  sitemap: "application/xml, text/xml, */*;q=0.5",
  page: "text/html, application/xhtml+xml, */*;q=0.5",
  file: "*/*",
};

/** All that a request says about us, validators and a signature aside. There is no cookie jar to draw on. */
export function plainHeaders(policy: Policy, visit: Visit): Record<string, string> {
  const part: Record<string, string> = visit.kind === "file"
    ? { range: "bytes=0-0" }
    : { "accept-encoding": ACCEPT_ENCODING };
  return { "user-agent": userAgent(policy), accept: ACCEPT[visit.kind], ...part };
}

/** The page that links to a file. A site that keeps its pictures to its own pages would otherwise refuse us. */
function refererOf({ db }: Tx, { found_on }: Row<"urls">): Promise<{ referer: string } | undefined> {
  return db.selectFrom("urls").select("url as referer").where("id", "=", found_on).executeTakeFirst();
}

/** The validators that spare the site an unchanged download, or why a page that was read before goes without. */
export function conditionsFor(
  visit: Visit,
  readAs: string,
  { refetch }: Shortcut,
): { validators?: Record<string, string>; refetch?: Row<"requests">["refetch"] } {
  if (visit.kind === "robots" || visit.row.public_at === null) return {};
  const { etag, last_modified, read_as } = visit.row;
  if (read_as === FOR_TEACHING) return { refetch: "teaching" };
  if (etag === null && last_modified === null) return { refetch: "nothing-kept" };
  if (read_as !== null && read_as !== readAs) return { refetch: "new-extractors" };
  if (refetch) return { refetch };
  return {
    validators: { ...etag && { "if-none-match": etag }, ...last_modified && { "if-modified-since": last_modified } },
  };
}
