import type { Generated } from "kysely";

/** An origin's recent failures. */
export interface OutageColumns {
  /** Visits in a row that failed, and when the first of them began. */
  failures: Generated<number>;
  failing_since: number | null;
  /** Set once a seed has failed with them. No page is then asked for before `probe_at`. */
  down_since: number | null;
  probe_at: number | null;
}

/** A category or search, with all its pages. It holds counts alone, and nothing that the site said. */
export interface ListTable {
  id: Generated<number>;
  /** Its address without any page number. */
  url: string;
  origin_id: number;
  pattern: string;
  /** The first URL of that pattern to be read as a list. */
  first_url_id: number;
  /** The most cards that one of its pages has shown. */
  size: number;
  /** Rises when its cards foretell a change on their pages, and falls when they do not. */
  trust: number;
  dropped_at: number | null;
}

/** A URL's part in the tripwires: as a page of a list that is watched, or as an item that such a page shows. */
export interface TripwireColumns {
  page_of_list: number | null;
  /** The list that watches this item, and the page of it that last showed its card. */
  card_list: number | null;
  card_page: number | null;
  card_digest: number | null;
  /**
   * `tripped`: the card has changed, and the item is to be read. `missing`: the card has left its page, perhaps for
   * another. `ahead`: the item's price has changed, and its card has not been seen since.
   */
  card_state: "tripped" | "missing" | "ahead" | null;
  /** Of the prices on the item's own page. */
  price_digest: number | null;
}
