import type { Generated } from "kysely";
import type { Json } from "./columns.ts";

/** An origin's recent failures. */
export interface OutageColumns {
  /** Visits in a row that failed, and when the first of them began. */
  failures: Generated<number>;
  failing_since: number | null;
  /** Set once a seed has failed with them. No page is then asked for before `probe_at`. */
  down_since: number | null;
  probe_at: number | null;
}

/** A URL's part in the tripwires: as a page of a list that is watched, or as an item that such a page shows. */
export interface TripwireColumns {
  /** A list is known by a digest of its address without any page number. */
  page_of_list: number | null;
  /** The list that watches this item, and the page of it that last showed its card. */
  card_list: number | null;
  card_page: number | null;
  card_digest: number | null;
  /**
   * `tripped`: the card has changed, and the item is to be read. `suspect`: it was read and had not changed, so it is
   * read once more. `missing`: the card has left its page, perhaps for another. `ahead`: the item has changed, and its
   * card has not been seen since.
   */
  card_state: "tripped" | "suspect" | "missing" | "ahead" | null;
  /** Of the prices and stock on the item's own page. Null if it showed no item. */
  facts_digest: number | null;
}

export interface ProfileTables {
  /** One thing that is believed of an origin, or that its pages have begun to suggest. */
  beliefs: {
    origin_id: number;
    kind: string;
    /** What it is about, such as a pattern of URLs. It holds no text from a page. */
    subject: string;
    /** What it says of its subject, in its kind's own form. */
    claim: Json;
    /** It is acted on while it is `held`, `doubted` or `pinned`. */
    state: "forming" | "held" | "doubted" | "dropped" | "pinned";
    /** Digests of the different witnesses that have agreed since its state last changed. */
    witnesses: Json;
    /** When a page last bore it out or contradicted it. */
    checked_at: number;
  };

  /** A page whose treatment rests on a belief, or would if that came to be held. */
  belief_pages: {
    url_id: number;
    origin_id: number;
    kind: string;
    subject: string;
  };

  /** The latest check of a site's records. It holds counts and shares, and none of the site's text. */
  site_quality: {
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
  };

  /** The first cards of a few of an origin's lists, which its records are checked against. */
  shown_cards: {
    origin_id: number;
    /** There are only so many, so a later list takes an earlier one's place. */
    slot: number;
    url_id: number;
    seen_at: number;
    /** Each card's address and prices. */
    cards: Json;
  };

  /** What the last report on a site, or on one owner's part of it, listed as wrong or as fixed. JSON. */
  health_reports: { site: string; scope: string; places: string };
}
