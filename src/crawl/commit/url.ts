// What an outcome does to the URL of a page or sitemap, and to the records that rest on it.
import { header } from "../../core/http.ts";
import { DAY } from "../../core/time.ts";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { isDownOrProbed, wentWithOthers } from "../../frontier/queue/outages.ts";
import { PRIORITY } from "../../frontier/queue/priority.ts";
import { chainSetsCookie, followRedirect } from "../../frontier/queue/redirects.ts";
import { endRefresh } from "../../frontier/queue/refreshes.ts";
import { dropGuess } from "../../frontier/queue/sitemaps.ts";
import { DROP, REQUEUE, updateUrl } from "../../frontier/queue/states.ts";
import { learnYield } from "../../frontier/queue/yields.ts";
import { retryDelay } from "../../frontier/schedule.ts";
import { refusesMissingFiles } from "../../net/object-stores.ts";
import { headerDirectives } from "../../parse/html/directives.ts";
import { FEED_PATTERN } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Ended } from "../../politeness/stage.ts";
import { NOTHING_KEPT } from "../../records/source-pages.ts";
import { noteVanished } from "../../records/vanished.ts";
import { withdrawPages } from "../../records/withdrawals.ts";
import type { Tx } from "../../store/engine.ts";
import { NEEDS_COOKIES, SETS_COOKIE } from "../../store/reasons.ts";
import type { Refusal, UrlReason } from "../../store/tables/urls.ts";
import { learnFrom } from "../learning/lessons.ts";
import type { Outcome } from "../outcome.ts";
import type { Run } from "../run.ts";
import { isHtml } from "../stages/answers.ts";
import { passOver } from "./aliases.ts";
import { comeBackIn, type Effects, RARE_VISIT_FACTOR, type UrlCommit } from "./effects.ts";
import { signOf, weighSign } from "./outage.ts";
import { commitPage, commitUnchanged } from "./page.ts";
import type { Result } from "./result.ts";
import { commitSitemap } from "./sitemap.ts";
import { setTripwires } from "./tripwires.ts";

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
const THROTTLED_TRIES = 5;
/** These say what a kind of URL holds. An outage does not, and must not cap it. */
const INFORMATIVE: readonly UrlReason[] = ["read", "not-found", "gone", "not-a-page", "login"];

export async function commitUrl(
  tx: Tx,
  run: Run,
  visit: UrlVisit,
  attempt: Ended<Outcome>,
  result: Result,
): Promise<Partial<Result>> {
  const { exchange, admission } = attempt;
  const { row } = visit;
  const commit: UrlCommit = { tx, run, visit, attempt, result };
  const { url: ordinary, gave = "barren", ...effects } = await effectsOf(commit, attempt.outcome);
  const sign = signOf(commit, ordinary);
  const watched = await setTripwires(commit, sign, ordinary, (effects.added ?? 0) + (effects.updated ?? 0) > 0);
  const changes = await weighSign(commit, sign, watched);

  const fetched = exchange && { fetched_at: admission!.at, status: exchange.response?.status ?? null };
  const reason = effects.outcome ?? result.outcome;
  const isSpentSession = row.hops > 0 && row.kind === "page" && changes.state === "waiting" &&
    tidyUrl(row.url) !== row.url;
  await updateUrl(tx, {
    id: row.id,
    reason,
    detail: result.detail ?? null,
    ...fetched,
    ...changes,
    ...isSpentSession && DROP,
  });

  if (attempt.outcome.kind === "page") await learnFrom(tx, run, visit, attempt.outcome);

  if (visit.isRequested) await endRefresh(tx, row.id, admission?.at ?? tx.now);
  // A CDN may write robots.txt itself, so that only the seed, which goes before the guess, shows what is behind it.
  if (row.depth === 0 && refusesMissingFiles(exchange?.response?.headers ?? {})) await dropGuess(tx, visit.url.origin);

  const isInformative = (row.kind === "page" || row.pattern === FEED_PATTERN) && row.public_at === null &&
    row.failures === 0 && !!exchange &&
    INFORMATIVE.includes(reason) && !isDownOrProbed(visit);
  const cap = isInformative ? await learnYield(tx, run.policy, visit, gave) : undefined;
  return { ...effects, warning: effects.warning ?? cap };
}

async function effectsOf(commit: UrlCommit, outcome: Outcome): Promise<Effects> {
  switch (outcome.kind) {
    case "page":
      return await commitPage(commit, outcome);
    case "sitemap":
      return await commitSitemap(commit, outcome);
    case "not-modified":
      return await commitUnchanged(commit);
    case "redirect":
      return await redirected(commit, outcome.to);
    case "login":
      return await metLogin(commit, commit.visit.url.href);
    case "denied":
    case "challenge":
      return refusedBySite(commit);
    case "refused":
      return await (outcome.reason === "alias"
        ? passOver(commit, outcome.detail!)
        : refusedByGate(commit, outcome.reason));
    case "not-found":
    case "gone":
      return await missing(commit, outcome.kind);
    case "not-a-page":
      return await notAPage(commit);
    default:
      return await failedVisit(commit);
  }
}

/** Not the target of a seed's redirect, which has depth 0 too. */
function isGivenSeed({ kind, depth, found_on }: UrlVisit["row"]): boolean {
  return kind === "page" && depth === 0 && found_on === null;
}

/** The page is still there, but shows no item any more. */
async function vanished({ tx, visit: { row } }: UrlCommit): Promise<Effects["url"]> {
  return { ...NOTHING_KEPT, findings: row.findings > 0 ? await noteVanished(tx, row.id) : 0, problems: null };
}

async function notAPage(commit: UrlCommit): Promise<Effects> {
  const { tx, run, visit: { row }, attempt } = commit;
  // Many sites send any unknown address to a page. Left as a sitemap, that page would never be read.
  const isPage = row.kind === "sitemap" && row.hops > 0 && isHtml(attempt.exchange!.response!) &&
    await run.discovery.scope.originOf(tx, row.url);
  if (isPage) {
    return { url: { ...REQUEUE, kind: "page", depth: 1, priority: 0, listed_for: null, hops: 0, chain_start: null } };
  }
  return { url: { ...await vanished(commit), ...comeBackIn(commit, RARE_VISIT_FACTOR * run.policy.revisit.max) } };
}

async function redirected(commit: UrlCommit, target: URL): Promise<Effects> {
  const { tx, run, visit } = commit;
  const { to, reason } = await followRedirect(tx, run.discovery.scope, visit, target);
  if (reason === "login") return await metLogin(commit, to);
  // A page behind a session id is revisited only through its plain address. A seed may lead elsewhere just for today.
  const isSeedAway = isGivenSeed(visit.row) && commit.attempt.exchange?.response?.status !== 301;
  const isSoon = isSeedAway || (reason === "redirect" && tidyUrl(to) === visit.row.url);
  const wait = isSoon ? run.policy.revisit.min : run.policy.revisit.max;
  const url = { ...await vanished(commit), ...comeBackIn(commit, wait), redirect_to: to, reason };
  const setsCookie = !!header(commit.attempt.exchange!.response!.headers, "set-cookie");
  if (reason === "redirect") return { url: { ...url, detail: setsCookie ? SETS_COOKIE : null } };
  const isEndless = reason === "redirect-loop" || reason === "too-many-redirects";
  return isEndless && (setsCookie || await chainSetsCookie(tx, visit.row))
    ? { url: { ...url, detail: NEEDS_COOKIES }, detail: `not followed: ${reason}; ${NEEDS_COOKIES}` }
    : { url, detail: `not followed: ${reason}` };
}

/** A seed, or a page that was public, that now leads to a login is a wall. Any other link to one is just dropped. */
async function metLogin(commit: UrlCommit, login: string): Promise<Effects> {
  const { tx, visit: { row } } = commit;
  const chain = await tx.db.selectFrom("urls").innerJoin("origins", "origins.id", "origin_id")
    .select(["url", "kind", "depth", "public_at", "site"]).where("urls.id", "in", [row.chain_start ?? row.id, row.id])
    .orderBy("urls.hops").orderBy("urls.id").execute();
  const walled = chain.find((url) => url.kind === "page" && (url.depth === 0 || url.public_at !== null));
  if (!walled) return { outcome: "login", url: DROP };
  const stops = { site: walled.site, reason: `a login wall at ${walled.url}` };
  const url = walled.url === row.url ? refusedBySite(commit).url : { ...DROP, reason: "login" as const };
  return { url, outcome: "login-wall", detail: `${walled.url} leads to ${login}`, stops };
}

/** When the stop ends, the seed goes first. One forbidden link must not stop the site again before it has been read. */
function refusedBySite(commit: UrlCommit): Effects {
  const { visit: { row }, run: { policy } } = commit;
  if (row.kind === "sitemap") return { url: DROP };
  if (row.depth === 0) return { url: { ...comeBackIn(commit, 0), priority: PRIORITY.seed } };
  return {
    url: row.public_at === null
      ? DROP
      : { ...comeBackIn(commit, policy.pace.stop_for + policy.revisit.min), priority: -200 },
  };
}

async function refusedByGate(commit: UrlCommit, reason: Refusal): Promise<Effects> {
  const { tx, visit: { row, origin }, run: { policy } } = commit;
  if (reason !== "disallowed") return { url: DROP };
  if (row.findings > 0) await withdrawPages(tx, origin.site, [row.id], "disallowed");
  // A new robots.txt brings it back sooner. Coming due is what has robots.txt read again on a site without records.
  const wait = row.depth === 0 ? policy.revisit.min : policy.revisit.max;
  return { url: { ...NOTHING_KEPT, ...comeBackIn(commit, Math.max(wait, DAY)) } };
}

async function missing(commit: UrlCommit, kind: "not-found" | "gone"): Promise<Effects> {
  const { tx, visit: { row, origin }, run: { policy: { revisit } } } = commit;
  const failures = row.failures + 1;
  // One 404 may be a slip, and many may be an outage. The records stay until a second, on a site that is up.
  const isHeld = row.findings > 0 && (isDownOrProbed(commit.visit) ||
    (kind === "not-found" && (row.reason !== "not-found" || await wentWithOthers(tx, commit.visit))));
  if (isHeld) return { url: { ...comeBackIn(commit, revisit.min), failures } };
  if (row.findings > 0) await withdrawPages(tx, origin.site, [row.id], kind);
  const wait = isGivenSeed(row) ? revisit.min : revisit.max * Math.min(failures, 10);
  return { url: { ...NOTHING_KEPT, ...comeBackIn(commit, wait), failures, problems: null, redirect_to: null } };
}

/** Its records stay as they are, unless the headers got as far as saying noindex. */
async function failedVisit(commit: UrlCommit): Promise<Effects> {
  const { tx, visit: { row, origin }, run: { policy }, attempt, result: { outcome } } = commit;
  const { status = 0, headers = {} } = attempt.exchange?.response ?? {};
  const noindex = status === 200 && headerDirectives(headers, policy.identity.name).noindex;
  if (noindex) await withdrawPages(tx, origin.site, [row.id], "noindex");

  const failures = row.failures + 1;
  const again = outcome === "throttled"
    ? failures <= THROTTLED_TRIES
    : failures === 1 && (MOMENTARY.includes(outcome) || status >= 500);
  const lasting = row.findings > 0 ? policy.revisit.min : policy.revisit.max;
  const wait = TRANSIENT.includes(outcome) || status >= 500 ? retryDelay(failures, lasting) : lasting;
  return { url: { ...again ? REQUEUE : comeBackIn(commit, wait), failures, ...noindex && NOTHING_KEPT } };
}
