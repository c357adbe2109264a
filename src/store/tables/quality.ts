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

/** The first cards of a few of an origin's lists, which its records are checked against. */
export interface ShownCardsTable {
  origin_id: number;
  /** There are only so many, so a later list takes an earlier one's place. */
  slot: number;
  url_id: number;
  seen_at: number;
  /** Each card's address and prices. */
  cards: Json;
}
