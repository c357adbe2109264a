import type { Milliseconds } from "../../core/time.ts";
import type { Attempt } from "../../politeness/stage.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import type { Outcome } from "../outcome.ts";

/** What an outcome came to, for the request log, the site's clock and whoever watches the run. */
export interface Result {
  outcome: UrlReason;
  detail?: string;
  /** The site that has refused us, and how. */
  stops?: { site: string; reason: string };
  /** From a robots.txt that was just read: its copy, and the site's longest Crawl-delay now. */
  robotsId?: number;
  crawlDelay?: Milliseconds;
  added?: number;
  updated?: number;
  warning?: string;
}

/** What an outcome means in itself, whatever was being fetched. */
export function resultOf(outcome: Exclude<Outcome, { kind: "deferred" }>, { frontier, exchange }: Attempt): Result {
  const stops = (how: string): Result["stops"] => ({
    site: frontier.lease.site,
    reason: `${how} at ${frontier.visit.url}`,
  });
  switch (outcome.kind) {
    case "refused":
      return { outcome: outcome.reason, detail: tidy(outcome.detail) };
    case "failed":
      return { outcome: outcome.failure, detail: tidy(outcome.detail) };
    case "challenge":
      return { outcome: "challenge", detail: outcome.detail, stops: stops(`a challenge page (${outcome.detail})`) };
    case "denied":
      return { outcome: "denied", stops: stops(`HTTP ${exchange?.response?.status}`) };
    case "robots":
    case "sitemap":
    case "page":
    case "same-page":
      return { outcome: "read" };
    default:
      return { outcome: outcome.kind };
  }
}

/** A detail may quote a site, and neither engine stores NUL. */
function tidy(detail: string | undefined): string | undefined {
  return detail?.slice(0, 400).replaceAll("\0", "").toWellFormed();
}
