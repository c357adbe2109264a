import type { Clock } from "../core/clock.ts";
import type { Transport } from "../core/http.ts";
import type { ModelClient } from "../extract/model-client.ts";
import type { Discovery } from "../frontier/queue/discovery.ts";
import type { SitemapBacklog } from "../frontier/queue/sitemaps.ts";
import type { Policy } from "../policy/policy.ts";
import type { Gate } from "../politeness/gate.ts";
import type { MemoryBudget } from "../politeness/memory-budget.ts";
import type { AddressSlots } from "../politeness/wait.ts";
import type { Store } from "../store/store.ts";
import type { UrlReason } from "../store/tables/urls.ts";
import type { ExtractionPlan } from "./extraction-plan.ts";
import type { WorkerPool } from "./workers/pool.ts";

/** One visit's result, given once it has committed. */
export interface VisitEvent {
  kind: "visit";
  site: string;
  url: string;
  purpose: "robots" | "sitemap" | "page" | "file";
  /** False when the visit was refused or failed before any request went out. */
  sent: boolean;
  status?: number;
  outcome: UrlReason;
  detail?: string;
  added: number;
  updated: number;
}

/** Its text may come from a site, so escape it for wherever it is shown. */
export type CrawlEvent = VisitEvent | { kind: "warning"; message: string };

/** What the chains of one run share. */
export interface Run {
  policy: Policy;
  store: Store;
  clock: Clock;
  transport: Transport;
  slots: AddressSlots;
  gate: Gate;
  pool: WorkerPool;
  extraction: ExtractionPlan;
  model: ModelClient;
  discovery: Discovery;
  sitemaps: SitemapBacklog;
  memory: MemoryBudget;
  random(): number;
  report(event: CrawlEvent): void;
}
