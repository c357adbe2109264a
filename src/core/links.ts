/** An http or https address that a page or a sitemap points to. */
export interface Link {
  /** Absolute, without a fragment. */
  url: string;
  /** What a visitor reads on the link, cut to 80 characters. */
  text?: string;
  /** Marked `rel=next`. */
  next?: boolean;
  /** In the header, the footer or a menu of a page that may be a home page. */
  inMenu?: boolean;
  /** A sitemap's `lastmod`. */
  modifiedAt?: number;
  /** Listed by a sitemap index. */
  isSitemap?: boolean;
}

/** One item as a list page shows it. */
export interface Card {
  /** The item's page. */
  url: string;
  /** Of its prices and its words about stock or status. */
  digest: number;
  /** The first few that it shows. They only check a record, and are never published. */
  prices: { amount: string; currency?: string }[];
}

/** What a list says that it holds, where that is more than one page of it shows. */
export interface ListCount {
  stated: number;
  /** How many cards the page shows, if it leads to no further page. */
  stranded: number;
}

/** What robots meta tags and `X-Robots-Tag` ask of this bot. */
export interface Directives {
  noindex: boolean;
  nofollow: boolean;
  /** `unavailable_after`: noindex from this moment. */
  unavailableAt?: number;
}
