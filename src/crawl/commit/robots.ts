// What an answer to a request for robots.txt does to its origin, by RFC 9309 §2.3.1.
import { Buffer } from "node:buffer";
import type { Updateable } from "kysely";
import { header } from "../../core/http.ts";
import { LIMITS } from "../../core/limits.ts";
import { siteOf } from "../../core/site.ts";
import { DAY } from "../../core/time.ts";
import type { RobotsVisit } from "../../frontier/host-frontier.ts";
import { isFetchable } from "../../frontier/obstacles.ts";
import { enqueueSitemaps, GUESSED_PATH } from "../../frontier/queue/sitemaps.ts";
import { startSweep } from "../../frontier/queue/sweeps.ts";
import { retryDelay } from "../../frontier/schedule.ts";
import { refusesMissingFiles } from "../../net/headers.ts";
import { isLoginUrl } from "../../parse/urls/forbidden-links.ts";
import type { Ended } from "../../politeness/stage.ts";
import { deleteCopiesWithoutRecord } from "../../records/pruning.ts";
import { permissionFor } from "../../registers/permission.ts";
import { parseRobots, type Robots } from "../../robots/robots.ts";
import { forgetLessons } from "../../site/reading/lessons.ts";
import type { Tx } from "../../store/engine.ts";
import { NEEDS_COOKIES, SETS_COOKIE } from "../../store/reasons.ts";
import type { Schema } from "../../store/schema.ts";
import { addSites, wakeSites } from "../../store/sites.ts";
import type { Outcome } from "../outcome.ts";
import type { Run } from "../run.ts";
import { applyNewRules } from "./new-rules.ts";
import type { Result } from "./result.ts";

const NO_FILE = new Uint8Array();
const NO_HOP = { hop_url: null, hop_site: null, hops: 0 };

export async function commitRobots(
  tx: Tx,
  run: Run,
  visit: RobotsVisit,
  attempt: Ended<Outcome>,
  result: Result,
): Promise<Partial<Result>> {
  const { outcome, exchange, frontier } = attempt;
  const status = exchange?.response?.status ?? 0;
  // A hop runs under its own site's lease, and the first site is waiting for its result.
  if (visit.origin.site !== frontier.lease.site) await wakeSites(tx, [visit.origin.site]);

  if (outcome.kind === "robots") return await adopt(tx, run, visit, attempt, outcome.body);
  if (outcome.kind === "redirect") {
    // A login page is HTML, and HTML means no rules. The seed will show whether the site has a login wall.
    return isLoginUrl(outcome.to)
      ? await adopt(tx, run, visit, attempt, NO_FILE)
      : await hop(tx, run, visit, outcome.to, !!header(exchange!.response!.headers, "set-cookie"));
  }
  const isMissing = status >= 400 && status < 500 && status !== 408 && outcome.kind !== "throttled" && !result.stops;
  if (isMissing) return await adopt(tx, run, visit, attempt, NO_FILE);
  // A side host that has never let us in must not stop its whole site again each time the stop ends.
  if (result.stops && visit.origin.robots_id === null) await startSweep(tx, visit.origin.id, { kind: "drop" });
  await fail(tx, visit, result.outcome, result.detail ?? `HTTP ${status}`);
  return {};
}

async function updateOrigin(tx: Tx, { origin }: RobotsVisit, values: Updateable<Schema["origins"]>): Promise<void> {
  await tx.db.updateTable("origins").set(values).where("id", "=", origin.id).execute();
}

function fail(tx: Tx, visit: RobotsVisit, failure: string, detail: string): Promise<void> {
  const failures = visit.origin.robots_failures + 1;
  const retry = { robots_failures: failures, robots_retry_at: tx.now + retryDelay(failures) };
  return updateOrigin(tx, visit, { ...NO_HOP, ...retry, robots_failure: failure, robots_detail: detail });
}

async function hop(
  tx: Tx,
  { policy }: Run,
  visit: RobotsVisit,
  to: URL,
  setsCookie: boolean,
): Promise<Partial<Result>> {
  const hasCookie = setsCookie || (visit.hops > 0 && visit.origin.robots_detail === SETS_COOKIE);
  const obstacle = !isFetchable(to)
    ? "an address that is not fetched"
    : visit.hops >= LIMITS.redirects || to.href === visit.url.href
    ? `itself, or too many times${hasCookie ? `, and ${NEEDS_COOKIES}` : ""}`
    : (await permissionFor(tx, policy, to.hostname)).ban && `${to.hostname}, which may not be fetched`;
  if (obstacle) {
    await fail(tx, visit, "redirect", `it redirects to ${obstacle}`);
    return { detail: `to ${obstacle}` };
  }
  const site = siteOf(to.hostname);
  await addSites(tx, [site]);
  // If that site cannot be asked within a day, the origin starts again from its own /robots.txt.
  await updateOrigin(tx, visit, {
    hop_url: to.href,
    hop_site: site,
    hops: visit.hops + 1,
    robots_retry_at: tx.now + DAY,
    ...hasCookie && { robots_detail: SETS_COOKIE },
  });
  await wakeSites(tx, [site]);
  return {};
}

async function adopt(
  tx: Tx,
  run: Run,
  visit: RobotsVisit,
  attempt: Ended<Outcome>,
  body: Uint8Array,
): Promise<Partial<Result>> {
  const { origin } = visit;
  const response = attempt.exchange!.response!;
  const readAt = attempt.admission!.at;
  const robots = parseRobots(body, run.policy.identity.name);
  const robotsId = await storeCopy(tx, visit, { status: response.status, body, readAt });
  await updateOrigin(tx, visit, {
    ...NO_HOP,
    robots_id: robotsId,
    robots_at: readAt,
    robots_failures: 0,
    robots_failure: null,
    robots_detail: null,
    robots_retry_at: null,
    crawl_delay_ms: robots.crawlDelay ?? 0,
    ...visit.hops === 0 && { certificate_expires_at: response.certificateExpiresAt ?? null },
  });
  // The copy may be the same and the rules new, if the bot has been renamed.
  if (origin.robots_id !== null && (robotsId !== origin.robots_id || origin.robots_at === null)) {
    await applyNewRules(tx, origin, robots, run.policy.identity.name);
    // The new rules may forbid a page whose copy no record accounts for, or forbid learning.
    await deleteCopiesWithoutRecord(tx, origin.host);
    if (run.extraction.optionsFor(robots.signals(`${origin.origin}/`)).structuredOnly) {
      await forgetLessons(tx, origin.id);
    }
  }
  await queueSitemaps(tx, run, visit, robots, !refusesMissingFiles(response.headers));

  const { longest } = await tx.db.selectFrom("origins").select((row) => row.fn.max("crawl_delay_ms").as("longest"))
    .where("site", "=", attempt.frontier.lease.site).executeTakeFirstOrThrow();
  return { robotsId, crawlDelay: longest ?? 0 };
}

async function storeCopy(
  { db }: Tx,
  { origin }: RobotsVisit,
  { status, body, readAt }: { status: number; body: Uint8Array; readAt: number },
): Promise<number> {
  const old = await db.selectFrom("robots_copies").selectAll().where("id", "=", origin.robots_id ?? 0)
    .executeTakeFirst();
  if (old && old.status === status && Buffer.compare(old.body, body) === 0) {
    await db.updateTable("robots_copies").set({ last_read_at: readAt }).where("id", "=", old.id).execute();
    return old.id;
  }
  const copy = await db.insertInto("robots_copies")
    .values({ origin: origin.origin, status, body, first_read_at: readAt, last_read_at: readAt })
    .returning("id").executeTakeFirstOrThrow();
  return copy.id;
}

/** Only for a host in the scope, and with a guess at `/sitemap.xml` only where robots.txt names none. */
async function queueSitemaps(
  tx: Tx,
  run: Run,
  { origin }: RobotsVisit,
  robots: Robots,
  mayGuess: boolean,
): Promise<void> {
  if (robots.blocksEverything || !await run.discovery.scope.originOf(tx, `${origin.origin}/`)) return;
  const isGuess = robots.sitemaps.length === 0 && mayGuess;
  const named = isGuess ? [GUESSED_PATH] : robots.sitemaps;
  const links = named.map((address) => ({ url: URL.parse(address, origin.origin)?.href ?? "" }));
  await enqueueSitemaps(tx, run.policy, links, { host: origin.host, depth: 0, foundOn: null, isGuess });
}
