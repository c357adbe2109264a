/** Where a field's value was read. `review` is a correction that its owner or the staff typed. */
export type Source =
  | "json-ld"
  | "microdata"
  | "rdfa"
  | "meta"
  | "embedded"
  | "text"
  | "template"
  | "rule"
  | "model"
  | "feed"
  | "review";

export interface Evidence {
  source: Source;
  /** The words that were read. */
  text: string;
}

/** A decimal string, such as `4.20`. */
export type Money = string;

export type Weekday = "mon" | "tue" | "wed" | "thu" | "fri" | "sat" | "sun";

export type Fields = Record<string, unknown>;

/** A site's Content-Signal answers, such as `{"ai-train": "no"}`. */
export type Signals = Record<string, "yes" | "no" | "immediate" | "reference" | "full">;

/** What one page says about one item. Plain data, so it can cross from a Worker. */
export interface Finding<Data = Fields> {
  type: string;
  /** Unique within a type and site. */
  key: string;
  url: string;
  data: Data;
  evidence: Record<string, Evidence>;
  /** From 0 to 1 for each field. It decides between pages when a fact sheet is merged. */
  confidence: Record<string, number>;
  signs?: Signs;
  /** But for a rule, the page would not have been taken for an item's. */
  isByRuleAlone?: true;
  seasons?: Season[];
}

/** What a field will be from a later time, on a page that has not changed. They come in order. */
export interface Season {
  from: number;
  field: string;
  value?: unknown;
  evidence?: Evidence;
}

/** Digests by which an item is known on another page, where there is no code to go by. They are never exported. */
export interface Signs {
  /** The site's own number for it, in the basket form or the address. */
  id?: string;
  /** The file name of its main picture. */
  picture?: string;
  /** The end of its address, with the words under its heading. */
  words?: string;
  /** The fields that the page seems to show, and that were not read. It is for `quality`. */
  unread?: string[];
}

/** A record as it is exported. */
export interface CrawlRecord<Data = Fields> {
  type: string;
  site: string;
  key: string;
  /** Equal on the records that are the same part or home. Left out where there is no other, and in the change feed. */
  group?: string;
  /** How far it is from the place, in a search with `near`. */
  km?: number;
  url: string;
  firstSeen: string;
  lastSeen: string;
  signals: Signals;
  data: Data;
  evidence: Record<string, Evidence>;
}

/** Something on a page that its owner would want to fix. */
export interface PageProblem {
  kind:
    | "missing-title"
    | "missing-description"
    | "mixed-content"
    | "bad-structured-data"
    | "markup-conflict"
    | "unreadable-text"
    | "needs-script";
  detail: string;
}
