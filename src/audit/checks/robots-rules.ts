// robots-first, robots-fresh, robots-failure and robots-redirect.
import { TERMS } from "../../core/promises.ts";
import { siteOf } from "../../core/site.ts";
import { DAY, formatDuration, isoTime, spellDuration } from "../../core/time.ts";
import type { AuditContext } from "../context.ts";
import { LOG_KEPT, type Sent, SETTLING } from "../log.ts";
import { failureOf, type RobotsHistory } from "../robots-history.ts";

/** A request for robots.txt is spared the rules for pages, so it must really be one, or a redirect from one. */
export async function checkRobotsRead({ db, ledger, now }: AuditContext, request: Sent): Promise<void> {
  // A failed or missing file is the occasion for robots-failure, which a later request for a page can then break.
  if (failureOf(request) || request.status === 404 || request.status === 410) ledger.pass("robots-failure");
  const file = `${request.robots_for}/robots.txt`;
  const earliest = request.at - DAY - SETTLING;
  if (request.url === file || earliest < now - LOG_KEPT) return;
  const redirects = db.selectFrom("requests").select("id").where("robots_for", "=", request.robots_for)
    .where("location", "=", request.url).where("started_at", ">=", earliest).where("started_at", "<=", request.at)
    .orderBy("started_at", "desc").limit(1);
  // Nearly every hop comes from the origin's own site, whose log is the quicker to search.
  const home = siteOf(URL.parse(file)?.hostname ?? "");
  if (await redirects.where("site", "=", home).executeTakeFirst() ?? await redirects.executeTakeFirst()) return;
  const happened = `it was sent as a read of ${file}, which had not redirected there`;
  ledger.breach("robots-first", request, "a check against robots.txt", happened);
}

/** Holds a request for a page or sitemap to the copy that its origin had last given. */
export async function checkRobots(
  { copies, ledger }: AuditContext,
  history: RobotsHistory,
  request: Sent,
): Promise<void> {
  const { address, terms, url } = request;
  if (!address) return;
  const known = history.of(address.origin);
  if (known?.failure) {
    const happened = `its read at ${isoTime(known.triedAt)} had ended with ${known.failure}`;
    return ledger.breach("robots-failure", request, "no crawling while robots.txt fails", happened);
  }
  const promise = request.referrer_target === url ? "robots-redirect" : "robots-first";
  if (known?.isPruned) return ledger.cannotCheck(promise);
  const copy = known?.copyId === undefined ? undefined : await copies.get(known.copyId, terms.name);
  if (!known || !copy) {
    return ledger.breach(promise, request, `a read of ${address.origin}/robots.txt first`, "no copy had been read");
  }
  const { allowed, line, text } = copy.rules.decide(url);
  const rule = line ? `line ${line} ("${text}") of ` : "";
  if (allowed) ledger.pass(promise);
  else ledger.breach(promise, request, `no request, by ${rule}the robots.txt of ${isoTime(known.readAt)}`);
  const age = request.at - known.readAt;
  if (age <= TERMS.robotsMaxAge) return ledger.pass("robots-fresh");
  const owed = `a robots.txt at most ${spellDuration(TERMS.robotsMaxAge)} old`;
  ledger.breach("robots-fresh", request, owed, `the copy was ${formatDuration(age)} old`);
}
