// What a visit leaves in its URL's row, and when that URL is next due.
import { header, type ResponseHeaders } from "../../core/http.ts";
import { DAY, type Milliseconds } from "../../core/time.ts";
import { hintOf } from "../../frontier/hints.ts";
import { followAdvice } from "../../frontier/queue/advice.ts";
import { PRIORITY } from "../../frontier/queue/priority.ts";
import { endRefresh } from "../../frontier/queue/refreshes.ts";
import { dropGuess } from "../../frontier/queue/sitemaps.ts";
import { DROP, REQUEUE, updateUrl, type UrlChanges, waitUntil } from "../../frontier/queue/states.ts";
import { heldDelay, longestInterval, nextInterval, retryDelay } from "../../frontier/schedule.ts";
import { refusesMissingFiles } from "../../net/headers.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import { NO_PROBLEMS, NO_VALIDATORS, NOTHING_KEPT } from "../../records/source-pages.ts";
import { healthColumns } from "../../site/health/survey.ts";
import { factsDigest } from "../../site/profile/lists.ts";
import { hasLinks, isForGood } from "../../site/profile/outages.ts";
import type { Advice } from "../../site/profile/profile.ts";
import type { Tx } from "../../store/engine.ts";
import { DUPLICATE_OF, NOT_FOLLOWED } from "../../store/reasons.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import type { Run } from "../run.ts";
import type { Ending } from "./ending.ts";
import type { Saved } from "./records.ts";

/** How many times `revisit.max` to leave a URL that is unlikely ever to give anything. */
const RARE_VISIT_FACTOR = 5;
/** Worth one more try straight after the gap. */
const MOMENTARY: readonly UrlReason[] = ["connection-failure", "cut-off"];
/** Worth trying again within hours. */
const TRANSIENT: readonly UrlReason[] = [
  ...MOMENTARY,
  "throttled",
  "timeout",
  "dns-failure",
  "tls-failure",
  "private-address",
];
/** A `noindex` page is read once more this long before its hold ends, so that even a daily run is in time. */
const LAST_LOOK: Milliseconds = 1.5 * DAY;
const THROTTLED_TRIES = 5;

/** When a URL is next fetched: after a wait, as soon as its turn comes, or never. */
interface Next {
  wait: Milliseconds | "none" | "for ever";
  priority?: number;
  /** The pace that the page's changes have set, which the next one starts from. */
  interval?: Milliseconds;
}

export async function updateQueue(tx: Tx, run: Run, ending: Ending, saved: Saved, advice: Advice): Promise<void> {
  const { visit, visit: { row }, admission, response, result } = ending;
  const usual = beforeErasure(run.policy, tx.now, ending, saved, nextVisit(run.policy, ending, saved, advice));
  const { wait, priority, interval } = advice.hasFailed
    ? afterFailure(run.policy, tx.now, ending, saved, advice, usual)
    : { priority: row.priority === PRIORITY.probe ? PRIORITY.seed : row.priority, ...usual };
  // A page behind a session id is revisited only through its plain address.
  const isSpentSession = row.hops > 0 && row.kind === "page" && wait !== "none" && tidyUrl(row.url) !== row.url;
  await updateUrl(tx, {
    id: row.id,
    reason: saved.dropped ?? result.outcome,
    detail: result.detail ?? null,
    ...ending.isSent && { fetched_at: admission!.at, status: response?.status ?? null },
    ...columnsOf(tx.now, run, ending, saved),
    findings: saved.findings,
    // A page on hold keeps its count. It is asked for in full, since a 304 would not say that the cause has gone.
    ...saved.heldUntil && { ...NO_VALIDATORS, findings: row.findings },
    is_check: null,
    // A page that has failed stays as near to expiry as its records are.
    ...advice.hasFailed && { failures: row.failures + 1, public_at: row.public_at },
    ...wait === "for ever" || isSpentSession ? DROP : wait === "none" ? REQUEUE : waitUntil(tx.now + wait),
    priority: priority ?? row.priority,
    interval_ms: interval ?? row.interval_ms,
  });
  await followAdvice({ tx, policy: run.policy, origin: visit.origin }, advice);
  if (visit.isRequested) await endRefresh(tx, row.id, admission?.at ?? tx.now);
  // A CDN may write robots.txt itself, so that only the seed, which goes before the guess, shows what is behind it.
  if (row.depth === 0 && refusesMissingFiles(response?.headers ?? {})) await dropGuess(tx, visit.url.origin);
}

/** On a site that is up. */
function nextVisit(policy: Policy, ending: Ending, saved: Saved, advice: Advice): Next {
  const { revisit: { min, max }, promises } = policy;
  const { row } = ending.visit;
  const isGivenSeed = row.kind === "page" && row.depth === 0 && row.found_on === null;
  // A sitemap's `lastmod` can only steer revisits if it is read often. Under a budget, the pages need the requests.
  const asSitemap = every(promises.budget ? max : min);
  // What the profile skips comes due in time for a check, and for what that calls for, within `revisit.max`.
  const skipped = Math.max(min, max - min);
  switch (ending.kind) {
    case "page":
    case "unchanged":
      return row.kind === "sitemap" ? asSitemap : afterReading(policy, ending, saved, advice);
    case "sitemap":
      return asSitemap;
    case "redirect": {
      // A seed may lead elsewhere just for today.
      const isSeedAway = isGivenSeed && ending.response?.status !== 301;
      return { wait: isSeedAway || (ending.reason === "redirect" && tidyUrl(ending.to) === row.url) ? min : max };
    }
    case "login":
      return ending.walled === row.url ? afterDenial(policy, ending) : { wait: "for ever" };
    case "denied":
      return afterDenial(policy, ending);
    case "refused":
      if (ending.reason === "capped") return { wait: skipped };
      // A new robots.txt brings it back sooner. Coming due is what has robots.txt read again on a site without records.
      return { wait: ending.reason === "disallowed" ? Math.max(row.depth === 0 ? min : max, DAY) : "for ever" };
    case "alias":
      // If its page has yet to be read, that goes first.
      return ending.isPageRead ? { wait: skipped } : { wait: "none", priority: PRIORITY.alias };
    case "missing":
      return { wait: ending.isInDoubt || isGivenSeed ? min : max * Math.min(row.failures + 1, 10) };
    case "not-a-page":
      return ending.isPageAfterAll ? { wait: "none", priority: PRIORITY.plain } : { wait: RARE_VISIT_FACTOR * max };
    case "failed":
      return afterError(policy, ending);
  }
}

function beforeErasure({ revisit }: Policy, now: number, ending: Ending, { heldUntil }: Saved, next: Next): Next {
  if (!heldUntil || ending.kind === "denied" || ending.kind === "refused" || typeof next.wait !== "number") return next;
  const usual = ending.visit.row.findings > 0 ? revisit.max : next.wait;
  const lastLook = heldUntil - LAST_LOOK - now;
  return { ...next, wait: lastLook > 0 ? Math.min(usual, lastLook) : usual };
}

function every(interval: Milliseconds): Next {
  return { wait: interval, interval };
}

function afterReading(policy: Policy, ending: Ending<"page" | "unchanged">, saved: Saved, advice: Advice): Next {
  const { revisit, collect } = policy;
  const { row, url, passMs } = ending.visit;
  if (saved.dropped === "nothing-new") return { wait: "for ever" };
  if (saved.dropped === "duplicate") return { wait: revisit.max, priority: PRIORITY.plain };
  if (advice.role === "watched-list" || advice.role === "hopeful-list") {
    return { ...every(revisit.min), priority: row.depth === 0 ? PRIORITY.seed : PRIORITY.watched };
  }
  const isItem = saved.findings > 0;
  const lane = ending.kind === "page" && {
    priority: row.depth === 0 ? PRIORITY.seed : isItem ? PRIORITY.hasFindings : hintOf({ url: row.url }, url, collect),
  };
  // Tokens and adverts make most pages differ on every view, so a page with records is judged by those.
  const changed = ending.kind === "page" &&
    (saved.changed ?? (ending.page.hash !== row.hash && row.hash !== null && !ending.page.isAsBefore));
  // A watched item keeps its own pace too, which it returns to if its card turns out not to tell.
  const interval = nextInterval(revisit, row, changed);
  const chosen = advice.role === "suspect-item" ? revisit.min : advice.role ? revisit.max : interval;
  const wait = isItem && !advice.hasFailed ? Math.min(chosen, longestInterval(revisit, passMs)) : chosen;
  const rereadAt = ending.kind === "page" && ending.page.findings ? ending.page.rereadAt : row.reread_at;
  const untilDate = isItem && rereadAt ? Math.max(revisit.min, rereadAt - ending.admission!.at) : Infinity;
  return { ...lane, wait: Math.min(wait, untilDate), interval };
}

/** When the stop ends, the seed goes first. One forbidden link must not stop the site again before it has been read. */
function afterDenial({ pace, revisit }: Policy, { visit: { row }, result }: Ending): Next {
  if (row.kind === "page" && row.depth === 0) return { wait: 0, priority: PRIORITY.seed };
  if (row.public_at === null || (row.kind === "sitemap" && pace.refusal === "any")) return { wait: "for ever" };
  return { wait: pace.stop_for + (result.stops ? Math.min(revisit.min, DAY) : 0), priority: PRIORITY.denied };
}

function afterError({ revisit }: Policy, { visit: { row }, response, result: { outcome } }: Ending): Next {
  const failures = row.failures + 1;
  const isServerError = (response?.status ?? 0) >= 500;
  const isWorthRetrying = outcome === "throttled"
    ? failures <= THROTTLED_TRIES
    : failures === 1 && (MOMENTARY.includes(outcome) || isServerError);
  if (isWorthRetrying) return { wait: "none" };
  const lasting = row.findings > 0 ? revisit.min : revisit.max;
  return { wait: TRANSIENT.includes(outcome) || isServerError ? retryDelay(failures, lasting) : lasting };
}

/** A page that has failed may be tried sooner than its answer alone suggests, in case the fault was the site's. */
function afterFailure(policy: Policy, now: number, ending: Ending, saved: Saved, { outage }: Advice, next: Next): Next {
  const { row, origin } = ending.visit;
  const { revisit } = policy;
  if (outage?.kind === "down") {
    // Pages that keep failing make way for others, one of which may show that the site is up.
    if (outage.probeAt === undefined) return { ...next, wait: Math.min(revisit.max, revisit.min * (row.failures + 1)) };
    return { ...next, wait: outage.probeAt - now, priority: PRIORITY.probe };
  }
  if (typeof next.wait !== "number" || (isForGood(ending.response?.status) && origin.failures < 2)) return next;
  if (row.findings > 0 && saved.findings > 0) {
    const timeLeft = (row.public_at ?? 0) + recordLifetime(policy) - now;
    return { ...next, wait: Math.min(next.wait, heldDelay(revisit, timeLeft)) };
  }
  return row.public_at !== null && row.failures === 0 ? { ...next, wait: Math.min(next.wait, revisit.min) } : next;
}

/** What the row keeps of the answer. */
function columnsOf(now: number, run: Run, ending: Ending, saved: Saved): UrlChanges {
  const { row } = ending.visit;
  const failures = row.failures + 1;
  switch (ending.kind) {
    case "page":
      return { ...wasRead(now, run, ending), ...columnsOfPage(now, run, ending, saved) };
    case "sitemap":
      return wasRead(now, run, ending);
    case "unchanged": {
      const detail = row.detail === NOT_FOLLOWED ? NOT_FOLLOWED : null;
      const linked_at = row.linked_at === row.public_at ? now : row.linked_at;
      return { ...wasRead(now, run, ending), detail, linked_at, ...ending.noindex && { hash: null } };
    }
    case "redirect": {
      const { reason, to, cookies = null } = ending;
      return { ...NOTHING_KEPT, ...NO_PROBLEMS, reason, redirect_to: to, detail: cookies };
    }
    case "login":
      return { reason: ending.walled === row.url ? "login-wall" : "login", detail: null };
    case "refused":
      return ending.reason === "disallowed" ? NOTHING_KEPT : {};
    case "missing":
      return ending.isInDoubt ? { failures } : { ...NOTHING_KEPT, failures, ...NO_PROBLEMS, redirect_to: null };
    case "not-a-page":
      return ending.isPageAfterAll
        ? { kind: "page", depth: 1, listed_for: null, hops: 0, chain_start: null }
        : { ...NOTHING_KEPT, ...NO_PROBLEMS };
    case "failed":
      return { failures, ...ending.noindex && NOTHING_KEPT };
    default:
      return {};
  }
}

function wasRead(now: number, { extraction }: Run, { visit: { row }, response, admission }: Ending): UrlChanges {
  const { status, headers } = response!;
  return {
    public_at: now,
    failures: 0,
    hops: 0,
    chain_start: null,
    redirect_to: null,
    etag: validator(headers, "etag") ?? (status === 304 ? row.etag : null),
    last_modified: validator(headers, "last-modified") ?? (status === 304 ? row.last_modified : null),
    read_as: row.kind === "page" ? extraction.versionFor(admission!.signals) : null,
  };
}

function columnsOfPage(now: number, run: Run, ending: Ending<"page">, saved: Saved): UrlChanges {
  const { dropped, duplicateOf, isTakenDown } = saved;
  const { page: { hash, findings, problems, survey, unreadByModel, outline, stamp, rereadAt }, response, result } =
    ending;
  const { directives, mostlyNofollow } = outline;
  const { "content-signal": signal, "content-usage": usage } = response!.headers;
  // One missing file would stop such a site, so none is checked.
  if (survey && refusesMissingFiles(response!.headers)) survey.files = [];
  return {
    hash: directives.noindex ? null : hash,
    detail: result.detail ?? (directives.nofollow || mostlyNofollow ? NOT_FOLLOWED : null),
    unavailable_at: directives.unavailableAt ?? null,
    signal_headers: signal || usage ? JSON.stringify({ "content-signal": signal, "content-usage": usage }) : null,
    ...(findings || directives.noindex) && healthColumns(problems, survey),
    ...isTakenDown && NO_PROBLEMS,
    ...(findings || directives.noindex) &&
      { stated: outline.count?.stated ?? null, stranded: outline.count?.stranded ?? null },
    ...(findings || directives.noindex) && { stamp: stamp ? JSON.stringify(stamp) : null, reread_at: rereadAt ?? null },
    ...hasLinks({ page: ending.page, origin: ending.visit.origin }) && { linked_at: now },
    ...findings && { facts_digest: findings.length > 0 ? factsDigest(findings) : null },
    ...unreadByModel && forModelAgain(run, ending),
    ...dropped === "nothing-new" && NOTHING_KEPT,
    ...dropped === "duplicate" && { ...NOTHING_KEPT, detail: DUPLICATE_OF + duplicateOf },
  };
}

/**
 * The model is asked again the next time that the page comes with a body. Only a first failure costs the site an
 * unconditional request for that.
 */
function forModelAgain({ extraction }: Run, { visit: { row }, admission }: Ending): UrlChanges {
  const isFirstFailure = row.hash !== null || row.public_at === null;
  const version = extraction.versionFor(admission!.signals);
  return { hash: null, read_as: isFirstFailure ? `${version}, without the model` : version };
}

/** It goes back to the site unchanged, so it must be something that a header can hold. */
function validator(headers: ResponseHeaders, name: string): string | undefined {
  const value = header(headers, name);
  return value !== undefined && /^[\x20-\x7e\x80-\xff]{1,1000}$/.test(value) ? value : undefined;
}
