import type { Json } from "./columns.ts";

/** The latest check of a site's records. It holds counts and shares, and none of the site's text. */
export interface SiteQualityTable {
  site: string;
  checked_at: number;
  /** The site's count of requests then. While that stands, the crawl has seen nothing new. */
  request_count: number;
  records: number;
  fill: Json;
  /** `QualityWarning[]`, the gravest first. */
  warnings: Json;
  /** 0 without a warning. It orders the sites. */
  severity: number;
  /** The earlier `Figures` that a sudden change is measured from. */
  baseline: Json;
}
