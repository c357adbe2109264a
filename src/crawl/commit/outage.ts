// What one visit says about whether its site is up.
import { twinOf } from "../../core/site.ts";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { callWitness, isDownOrProbed, noteFailure, noteSuccess } from "../../frontier/queue/outages.ts";
import { PRIORITY } from "../../frontier/queue/priority.ts";
import type { UrlChanges } from "../../frontier/queue/states.ts";
import { heldDelay } from "../../frontier/schedule.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { recordLifetime } from "../../policy/policy.ts";
import type { Attempt } from "../../politeness/stage.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import type { PageOutcome } from "../outcome.ts";
import type { UrlCommit } from "./effects.ts";

/** An `error` is no answer or a 5xx. A `loss` is an answer without the page, which may be true of that page alone. */
export type Sign = "up" | "error" | "loss";

const NO_ANSWER: readonly UrlReason[] = ["connection-failure", "cut-off", "timeout", "dns-failure", "tls-failure"];

/** Where a back-off starts to ease from after an outage, and how many errors in a row are one. */
const RETURN_GAP_MS: Milliseconds = 30 * SECOND;
const OUTAGE_ERRORS = 8;

/** `changes` is what the visit does to its URL on an ordinary day. Undefined if it says nothing either way. */
export function signOf(commit: UrlCommit, changes: UrlChanges): Sign | undefined {
  const { visit, attempt: { outcome, exchange }, result } = commit;
  if (result.stops || changes.state === "dropped") return undefined;
  if (NO_ANSWER.includes(result.outcome) || (exchange?.response?.status ?? 0) >= 500) return "error";
  switch (outcome.kind) {
    case "page":
      return signOfPage(visit, changes, outcome);
    case "not-modified":
      return visit.kind === "page" ? signOfPage(visit, changes) : undefined;
    case "redirect":
      return isSamePage(visit.url, outcome.to) ? undefined : "loss";
    case "not-found":
    case "gone":
    case "http-error":
      // Most sitemaps that were never there are our own guess.
      return visit.kind === "page" || visit.row.public_at !== null ? "loss" : undefined;
    case "not-a-page":
      return visit.row.public_at !== null ? "loss" : undefined;
  }
}

/** A maintenance page may well come with 200, in place of the page or at the end of its redirect. */
function signOfPage(visit: UrlVisit, changes: UrlChanges, page?: PageOutcome): Sign | undefined {
  const { row, origin } = visit;
  if (page?.findings?.length) return "up";
  const isHeld = (changes.findings ?? row.findings) > 0;
  const isAsItFailed = row.failures > 0 && (row.reason === "read" || row.reason === "not-modified");
  if (isHeld) return page?.findings || isAsItFailed ? "loss" : "up";
  const isBlank = page
    ? page.outline.links.filter(({ url }) => url.startsWith(origin.origin)).length < 2
    : isAsItFailed;
  if (isBlank && isDownOrProbed(visit)) return "loss";
  return isBlank || row.hops > 0 ? undefined : "up";
}

/** Another scheme, host or language, a closing slash or a session id. */
function isSamePage(from: URL, to: URL): boolean {
  const [path, newPath] = [from, to].map(({ pathname }) => pathname.replace(/\/$/, ""));
  const isHomeStill = newPath === "" && (to.hostname === from.hostname || to.hostname === twinOf(from.hostname));
  return tidyUrl(to.href) === from.href ||
    ((path === "" ? isHomeStill : newPath.endsWith(path)) && to.search.startsWith(from.search));
}

/** Keeps the origin's account, and gives the URL's changes with what an outage makes of them. */
export async function weighSign(commit: UrlCommit, sign: Sign | undefined, changes: UrlChanges): Promise<UrlChanges> {
  const { tx, run: { policy }, visit, attempt: { outcome, exchange, admission } } = commit;
  const { row, origin } = visit;
  const asSeedAgain = row.priority === PRIORITY.probe && { priority: PRIORITY.seed };
  if (sign === "up") await noteSuccess(tx, visit);
  if (sign === "up" || !sign) return { ...asSeedAgain, ...changes };

  const status = exchange?.response?.status;
  const isForGood = status === 301 || status === 308 || status === 410;
  const isHeld = row.findings > 0 && changes.findings !== 0;
  // One maintenance redirect would settle as a removal, and three removals would pass for a fault.
  const isInDoubt = outcome.kind === "redirect" && !isForGood ? origin.failures <= 2 : origin.failures === 2;
  if (sign === "loss" && isHeld && row.failures === 0 && isInDoubt) await callWitness(tx, policy, visit);

  const wait = isForGood && origin.failures < 2
    ? Infinity
    : isHeld
    ? heldDelay(policy.revisit, (row.public_at ?? 0) + recordLifetime(policy) - tx.now)
    : row.public_at !== null && row.failures === 0
    ? policy.revisit.min
    : Infinity;
  return {
    ...changes,
    failures: row.failures + 1,
    // The page stays as near to expiry as its records are.
    public_at: row.public_at,
    ...changes.state === "waiting" && { due_at: Math.min(changes.due_at!, tx.now + wait) },
    ...await noteFailure(tx, policy, visit, {
      isError: sign === "error",
      isThrottled: status === 503,
      startedAt: admission?.at ?? tx.now,
    }),
  };
}

/**
 * The site's back-off, before this answer eases it. An outage's 503s double the gap up to a day, which would then
 * take four days to ease away. They were no complaint about our pace, so a site that is back starts from much less.
 */
export async function backOffOnReturn(
  { db }: Tx,
  { frontier: { visit }, exchange, admission }: Attempt,
  { site, back_off_ms }: Row<"sites">,
): Promise<Milliseconds> {
  if (back_off_ms <= RETURN_GAP_MS || (exchange?.response?.status ?? Infinity) >= 400) return back_off_ms;
  if (visit.kind === "page" && visit.origin.down_since !== null) return RETURN_GAP_MS;
  const earlier = await db.selectFrom("requests").select("status").where("site", "=", site)
    .where("id", "!=", admission!.requestId).orderBy("started_at", "desc").limit(OUTAGE_ERRORS).execute();
  return earlier.filter(({ status }) => (status ?? 500) >= 500).length === OUTAGE_ERRORS ? RETURN_GAP_MS : back_off_ms;
}
