// What one visit says about whether its site is up.
import { twinOf } from "../../core/site.ts";
import { type Milliseconds, SECOND } from "../../core/time.ts";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { callWitness, isDownOrProbed, noteFailure, noteSuccess, type Outage } from "../../frontier/queue/outages.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Attempt } from "../../politeness/stage.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import type { PageOutcome } from "../outcome.ts";
import type { Ending } from "./ending.ts";
import type { Saved } from "./records.ts";

/** An `error` is no answer or a 5xx. A `loss` is an answer without the page, which may be true of that page alone. */
export type Sign = "up" | "error" | "loss";

const NO_ANSWER: readonly UrlReason[] = ["connection-failure", "cut-off", "timeout", "dns-failure", "tls-failure"];

/** Where a back-off starts to ease from after an outage, and how many errors in a row are one. */
const RETURN_GAP_MS: Milliseconds = 30 * SECOND;
const OUTAGE_ERRORS = 8;

/** Undefined if the visit says nothing either way. */
export function signOf(ending: Ending, saved: Saved): Sign | undefined {
  const { visit, response, result } = ending;
  if (result.stops || ending.kind === "denied" || saved.dropped === "nothing-new") return undefined;
  if (NO_ANSWER.includes(result.outcome) || (response?.status ?? 0) >= 500) return "error";
  if (ending.kind === "page") return signOfPage(visit, saved, ending.page);
  if (ending.kind === "unchanged") return visit.kind === "page" ? signOfPage(visit, saved) : undefined;
  if (ending.kind === "redirect") return isSamePage(visit.url, new URL(ending.to)) ? undefined : "loss";
  if (ending.kind === "not-a-page") return visit.row.public_at !== null ? "loss" : undefined;
  if (ending.kind !== "missing" && result.outcome !== "http-error") return undefined;
  // Most sitemaps that were never there are our own guess.
  return visit.kind === "page" || visit.row.public_at !== null ? "loss" : undefined;
}

/** A maintenance page may well come with 200, in place of the page or at the end of its redirect. */
function signOfPage(visit: UrlVisit, saved: Saved, page?: PageOutcome): Sign | undefined {
  const { row, origin } = visit;
  if (page?.findings?.length) return "up";
  const isHeld = saved.findings > 0;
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

/** Keeps the origin's account of failures. Says so if the origin is down. */
export async function weighSign(
  tx: Tx,
  policy: Policy,
  ending: Ending,
  saved: Saved,
  sign: Sign | undefined,
): Promise<Outage | undefined> {
  const { visit, response, admission } = ending;
  if (sign === "up") await noteSuccess(tx, visit);
  if (sign === "up" || !sign) return undefined;
  // Another item's page is asked for early: after a passing redirect, which may lead to a maintenance page, and after
  // a third loss in a row, which would otherwise look like a fault of the whole site.
  const { failures } = visit.origin;
  const needsWitness = ending.kind === "redirect" && !isForGood(ending) ? failures <= 2 : failures === 2;
  const isFirstLoss = sign === "loss" && visit.row.findings > 0 && saved.findings > 0 && visit.row.failures === 0;
  if (isFirstLoss && needsWitness) await callWitness(tx, policy, visit);
  return await noteFailure(tx, policy, visit, {
    isError: sign === "error",
    isThrottled: response?.status === 503,
    startedAt: admission?.at ?? tx.now,
  });
}

export function isForGood({ response }: Ending): boolean {
  return response?.status === 301 || response?.status === 308 || response?.status === 410;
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
