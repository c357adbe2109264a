/**
 * Houseguest as a library. Every request that it makes passes the same gate as the command's.
 *
 * @module
 */
export { type Crawler, type CrawlerOptions, createCrawler } from "./crawl/crawler.ts";
export type { Ending, RunOptions, RunSummary } from "./crawl/run-control.ts";
export type { CrawlEvent, VisitEvent } from "./crawl/run.ts";
export {
  type CustomExtractor,
  type CustomRecord,
  defineExtractor,
  type PagePart,
  type PageView,
} from "./extract/define.ts";
export { FaultError, UsageError } from "./model/errors.ts";
export type { Business, CrawlRecord, Evidence, Product, Property, Signals } from "./model/records.ts";
export { definePolicy, type PolicyInput } from "./policy/define.ts";
export { loadPolicy } from "./policy/load.ts";
export type { Policy } from "./policy/policy.ts";
export { parseRobots, type Robots } from "./robots/robots.ts";
export type { Change, ChangeQuery } from "./store/changes.ts";
export type { RecordQuery } from "./store/live-records.ts";
export { openStore, type Store } from "./store/store.ts";
