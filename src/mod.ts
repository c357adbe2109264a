/**
 * Houseguest as a library. Every request that it makes passes the same gate as the command's.
 *
 * @module
 */
export type { Crawler, CrawlerOptions } from "./crawl/crawler.ts";
export { createCrawler } from "./crawler.ts";
export type { Ending, RunOptions, RunSummary } from "./crawl/run-control.ts";
export type { CrawlEvent, VisitEvent } from "./crawl/run.ts";
export {
  type CustomExtractor,
  type CustomRecord,
  defineExtractor,
  type PagePart,
  type PageView,
} from "./extract/define.ts";
export { FaultError, NotFoundError, UsageError } from "./core/errors.ts";
export type { CrawlRecord, Evidence, Signals } from "./core/records.ts";
export type { Business } from "./record-types/business/fields.ts";
export type { Property } from "./record-types/property/fields.ts";
export type { Product } from "./record-types/product/fields.ts";
export { definePolicy } from "./operations/policy.ts";
export { loadPolicy } from "./operations/policy.ts";
export type { Policy, PolicyInput } from "./policy/policy.ts";
export { parseRobots, type Robots } from "./robots/robots.ts";
export { type Change, type ChangeQuery, PrunedCursorError } from "./records/changes.ts";
export { finishErasures } from "./records/holds/holds.ts";
export type { RecordQuery } from "./records/live-records.ts";
export { openStore, type RecordStore as Store } from "./records/record-store.ts";

// Each operation takes `(store, policy, input)`. A name that is also exported below has that form only in `operations`.
export * from "./operations/all.ts";
export * as operations from "./operations/all.ts";

export type { Page, Paging } from "./operations/fields.ts";
export { findRecords, getRecord, listChanges, listRecords, type RecordHistory } from "./operations/records/records.ts";
export { getSite, listSites, type SiteStatus } from "./operations/sites/site-status.ts";
export { pauseSite, resumeSite } from "./registers/pauses.ts";
export {
  type RefreshAccepted,
  type RefreshAnswer,
  refreshEach,
  type RefreshRefused,
  type RefreshRequest,
} from "./operations/refresh/refresh.ts";
export { type HealthReport, siteHealth } from "./operations/health/health.ts";
export { healthFile } from "./web/health-view.ts";
export { reextract, type Reextracted, type ReextractOptions } from "./crawl/reextract.ts";
export { siteQualities, type SiteQuality, siteQuality } from "./operations/sites/quality.ts";
export { explainUrl, type UrlExplanation } from "./operations/sites/explain.ts";
export {
  addSiteFact,
  confirmSuggestion,
  listSuggestions,
  rejectSuggestion,
  type SuggestionEntry,
} from "./operations/review/suggestions.ts";
export { makeReviewLink, revokeLinks } from "./registers/review-links.ts";
export { confirmBest, type Decided } from "./records/review.ts";
export { type ConsentEntry, consents } from "./operations/registers/consents.ts";
export { type OptOutEntry, optOuts } from "./operations/registers/opt-outs.ts";
export { addOptOut, removeOptOut } from "./registers/opt-outs.ts";
export { addConsent, removeConsent } from "./registers/consents.ts";
export { readTakedownRequest } from "./registers/takedowns/request.ts";
export {
  allTakedowns,
  declineTakedown,
  markReplied,
  receiveTakedown,
  type Takedown,
} from "./registers/takedowns/register.ts";
export { confirmTakedown } from "./registers/takedowns/action.ts";
export { previewTakedown } from "./registers/takedowns/preview.ts";
export { amendTakedown, undoTakedown } from "./registers/takedowns/undo.ts";
export { type LoggedRequest, requestLog } from "./operations/log/requests.ts";
export { type Trace, traceRequest } from "./operations/log/trace.ts";
export { audit as runAudit } from "./operations/log/audit.ts";
export type { AuditReport } from "./audit/audit.ts";
export { addToken, listTokens, removeToken, type Scope } from "./registers/tokens.ts";
export { restore } from "./operations/database/database.ts";
export { deliverWebhooks } from "./web/webhooks.ts";
export { listWebhooks, replayWebhook, type WebhookStatus } from "./operations/webhooks/status.ts";
export type { EventType } from "./policy/policy.ts";
export { importFeed, type ImportOptions, importStream } from "./operations/feeds/import.ts";
export type { FeedReport } from "./records/feeds/report.ts";
export { findOffers, type Offer, type OfferQuery } from "./records/matching/offers.ts";
export type { ExportQuery, Position } from "./records/search/search.ts";
