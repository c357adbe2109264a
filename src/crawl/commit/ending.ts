// What a visit to a page or a sitemap came to. Working that out queues the addresses that it led to, and no more.
import { header, type HttpResponse } from "../../core/http.ts";
import { LIMITS } from "../../core/limits.ts";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { retryLinked, wentWithOthers } from "../../frontier/queue/missing.ts";
import { PRIORITY } from "../../frontier/queue/priority.ts";
import { chainSetsCookie, followRedirect } from "../../frontier/queue/redirects.ts";
import { pastLimit } from "../../frontier/queue/sitemaps.ts";
import { headerDirectives } from "../../parse/html/directives.ts";
import type { Admission, Ended } from "../../politeness/stage.ts";
import { pagesAt } from "../../site/profile/aliases.ts";
import { isHub } from "../../site/profile/unchanged.ts";
import type { Tx } from "../../store/engine.ts";
import { ALIAS_OF, NEEDS_COOKIES, SETS_COOKIE } from "../../store/reasons.ts";
import { warnAbout } from "../../store/sites.ts";
import type { Refusal, UrlReason } from "../../store/tables/urls.ts";
import type { Outcome, PageOutcome, SitemapOutcome } from "../outcome.ts";
import type { Run } from "../run.ts";
import { isHtml } from "../stages/classify.ts";
import type { Result } from "./result.ts";

interface Facts {
  visit: UrlVisit;
  /** What the log and whoever watches the run are told. */
  result: Result;
  admission?: Admission;
  /** Whether a request went out, and its answer if one came. */
  isSent: boolean;
  response?: Pick<HttpResponse, "status" | "headers">;
}

type Finish =
  /** `isLeading`: one of its links was both new and promising. */
  | { kind: "page"; page: PageOutcome; isLeading: boolean }
  | { kind: "sitemap"; isLeading: boolean }
  /** A 304, or a page that was known by its checksum. The directives that it had stay in force. */
  | { kind: "unchanged"; noindex: boolean; unavailableAt: number }
  /** `reason` is `redirect` if it was followed, and otherwise says why not. */
  | { kind: "redirect"; to: string; reason: UrlReason; cookies?: string }
  /** `walled` is the seed or once public page that now leads there. */
  | { kind: "login"; walled?: string }
  | { kind: "denied" }
  | { kind: "refused"; reason: Refusal }
  /** Not fetched, since it is another address of `page`. */
  | { kind: "alias"; page: string; isPageRead: boolean }
  /** `isInDoubt`: it may be a slip or an outage, so the page's records stay for now. */
  | { kind: "missing"; reason: "not-found" | "gone"; isInDoubt: boolean }
  /** `isPageAfterAll`: a sitemap's address has led to a page. */
  | { kind: "not-a-page"; isPageAfterAll: boolean }
  /** `noindex`: the headers got as far as saying so. */
  | { kind: "failed"; noindex: boolean };

export type Ending<Kind extends Finish["kind"] = Finish["kind"]> = Facts & Extract<Finish, { kind: Kind }>;

export async function endingOf(
  tx: Tx,
  run: Run,
  visit: UrlVisit,
  { outcome, admission, exchange }: Ended<Outcome>,
  result: Result,
): Promise<Ending> {
  const response = exchange?.response;
  const facts: Facts = { visit, result, admission, isSent: !!exchange, response };
  switch (outcome.kind) {
    case "page":
      return await pageRead(tx, run, facts, outcome);
    case "sitemap":
      return await sitemapRead(tx, run, facts, outcome);
    case "same-page":
    case "not-modified": {
      const directives = headerDirectives(response!.headers, run.policy.identity.name);
      const unavailableAt = Math.min(directives.unavailableAt ?? Infinity, visit.row.unavailable_at ?? Infinity);
      const noindex = directives.noindex || visit.row.reason === "noindex" || unavailableAt <= tx.now;
      return { ...facts, kind: "unchanged", noindex: noindex && visit.kind === "page", unavailableAt };
    }
    case "redirect":
      return await redirected(tx, run, facts, outcome.to);
    case "login":
      return await metLogin(tx, facts, visit.url.href);
    case "denied":
    case "challenge":
      return { ...facts, kind: "denied" };
    case "refused":
      if (outcome.reason === "alias") return await passedOver(tx, run, facts, outcome.detail!);
      return { ...facts, kind: "refused", reason: outcome.reason };
    case "not-found":
    case "gone":
      return { ...facts, kind: "missing", reason: outcome.kind, isInDoubt: await isInDoubt(tx, visit, outcome.kind) };
    case "not-a-page": {
      // Many sites send any unknown address to a page. Left as a sitemap, that page would never be read.
      const isPageAfterAll = visit.kind === "sitemap" && visit.row.hops > 0 && isHtml(response!) &&
        !!await run.discovery.scope.originOf(tx, visit.row.url);
      return { ...facts, kind: "not-a-page", isPageAfterAll };
    }
    default: {
      const noindex = response?.status === 200 && headerDirectives(response.headers, run.policy.identity.name).noindex;
      return { ...facts, kind: "failed", noindex };
    }
  }
}

async function pageRead(tx: Tx, { discovery, policy }: Run, facts: Facts, page: PageOutcome): Promise<Ending> {
  const { visit, result } = facts;
  const { directives, canonical, linksCut } = page.outline;
  const links = directives.nofollow ? [] : canonical ? [...page.outline.links, { url: canonical }] : page.outline.links;
  const isLeading = await discovery.enqueue(tx, links, { visit, depth: visit.row.depth + 1 });
  if (isHub(visit.row)) await retryLinked(tx, policy, visit, links);
  const detail = linksCut ? "some links were past the limits on their number or length, and are ignored" : undefined;
  return { ...facts, result: { ...result, detail }, kind: "page", page, isLeading };
}

async function sitemapRead(tx: Tx, run: Run, facts: Facts, { links, parts, cut }: SitemapOutcome): Promise<Ending> {
  const { visit, result } = facts;
  const isLeading = await run.sitemaps.add(tx, visit, links, parts);
  const tooDeep = links[0]?.isSitemap && visit.row.depth >= LIMITS.sitemapDepth;
  const warning = cut || tooDeep ? pastLimit(visit.url.href, tooDeep ? "nested indexes" : "entries") : undefined;
  if (warning) await warnAbout(tx, visit.origin.site, warning);
  return { ...facts, result: { ...result, warning }, kind: "sitemap", isLeading };
}

async function redirected(tx: Tx, { discovery }: Run, facts: Facts, target: URL): Promise<Ending> {
  const { visit, result, response } = facts;
  const { to, reason } = await followRedirect(tx, discovery.scope, visit, target);
  if (reason === "login") return await metLogin(tx, facts, to);
  const setsCookie = !!header(response!.headers, "set-cookie");
  const ending = { ...facts, kind: "redirect", to, reason } as const;
  if (reason === "redirect") return { ...ending, cookies: setsCookie ? SETS_COOKIE : undefined };
  const isEndless = reason === "redirect-loop" || reason === "too-many-redirects";
  const cookies = isEndless && (setsCookie || await chainSetsCookie(tx, visit.row)) ? NEEDS_COOKIES : undefined;
  const detail = `not followed: ${reason}${cookies ? `; ${cookies}` : ""}`;
  return { ...ending, cookies, result: { ...result, detail } };
}

/** A seed, or a page that was public, that now leads to a login is a wall. Any other link to one is just dropped. */
async function metLogin(tx: Tx, facts: Facts, login: string): Promise<Ending> {
  const { visit: { row }, result } = facts;
  const chain = await tx.db.selectFrom("urls").innerJoin("origins", "origins.id", "origin_id")
    .select(["url", "kind", "depth", "public_at", "site"]).where("urls.id", "in", [row.chain_start ?? row.id, row.id])
    .orderBy("urls.hops").orderBy("urls.id").execute();
  const walled = chain.find((url) => url.kind === "page" && (url.depth === 0 || url.public_at !== null));
  if (!walled) return { ...facts, kind: "login", result: { ...result, outcome: "login" } };
  const stops = { site: walled.site, reason: `a login wall at ${walled.url}` };
  const detail = `${walled.url} leads to ${login}`;
  return { ...facts, kind: "login", walled: walled.url, result: { ...result, outcome: "login-wall", detail, stops } };
}

async function passedOver(tx: Tx, { discovery }: Run, facts: Facts, page: string): Promise<Ending> {
  const { visit: { origin, row }, result } = facts;
  const isPageRead = !!(await pagesAt(tx, [page])).get(page)?.reason;
  const referrer = { origin, row: { id: row.found_on ?? row.id, pattern: row.pattern } };
  if (!isPageRead) await discovery.enqueue(tx, [{ url: page }], { visit: referrer, depth: row.depth });
  return { ...facts, kind: "alias", page, isPageRead, result: { ...result, detail: ALIAS_OF + page } };
}

/** One 404 may be a slip, and many may be an outage. It takes a second, on a site that is up. */
async function isInDoubt(tx: Tx, visit: UrlVisit, answer: "not-found" | "gone"): Promise<boolean> {
  if (visit.row.findings === 0) return false;
  if (visit.origin.down_since !== null || visit.row.priority === PRIORITY.probe) return true;
  return answer === "not-found" && (visit.row.reason !== "not-found" || await wentWithOthers(tx, visit));
}
