import type { Generated } from "kysely";
import type { Flag, Json } from "./columns.ts";

export type WithdrawalReason =
  | "gone"
  | "not-found"
  | "removed"
  | "noindex"
  | "disallowed"
  | "blocked"
  | "opt-out"
  | "consent-withdrawn"
  | "takedown"
  | "rejected"
  | "expired";

/** The `url_id` of a version that a feed gave. No page has this id. */
export const FROM_FEED = 0;

export type HoldCause = "noindex" | "disallowed" | "blocked" | "opt-out" | "consent-withdrawn" | "removed";

export const WHOLE_HOST = 0;

export interface RecordTables {
  records: {
    id: Generated<number>;
    type: string;
    site: string;
    key: string;
    host: string;
    url: string;
    data: Json;
    evidence: Json;
    signals: Json;
    /** `expired` once the change feed has withdrawn it, for its age or for a hold. It is kept, so that it can return. */
    state: "live" | "expired";
    first_seen: number;
    last_seen: number;
    /** Null for facts that their owner has confirmed. */
    expires_at: number | null;
    /** Null unless a feed sent it. Then the branch whose stock it is, or "". */
    feed_branch: string | null;
    /** Keyed digests of the full address that a feed gave and the advert hides, with spaces between them. */
    private_address: string | null;
    /** A digest of the feed's row that gave it. Null if the same row could give another record next time. */
    feed_stamp: number | null;
    /** The `AfterSale` that a fed record becomes when it would otherwise expire. */
    after_sale: Json | null;
    /** The `Signs` of the page that last gave it, and digests of its id and its name, by which its twins find it. */
    signs: Json | null;
    by_id: string | null;
    by_name: string | null;
    /** What its type matches it by. The first is "" where it has none, and null until they have been worked out. */
    match_1: string | null;
    match_2: string | null;
    match_3: string | null;
    match_4: string | null;
    match_5: string | null;
    match_6: string | null;
    match_weak: string | null;
    /** Set while its row in `group_members` may be out of date. */
    regroup: number | null;
  };

  record_sources: {
    record_id: number;
    url_id: number;
    site: string;
    confirmed_at: number;
    /** When the page was first seen without any item. */
    missing_at: number | null;
  };

  changes: {
    id: Generated<number>;
    /** Given only once the row has committed, by the next reader. So no reader can pass a row that it has not seen. */
    cursor: number | null;
    at: number;
    change: "added" | "updated" | "withdrawn";
    type: string;
    site: string;
    key: string;
    host: string;
    /** The whole `CrawlRecord`. Null for a withdrawal. */
    record: Json | null;
    /** The page that it came from, or `FROM_FEED`. Null for a withdrawal, and for confirmed facts. */
    url_id: number | null;
    reason: WithdrawalReason | null;
    /** For an update since format 3, the earlier value of each field that changed. */
    previous: Json | null;
    /** As in `records`, for a type that has a history. An advert that is listed again finds its past by it. */
    by_name: string | null;
    /** The key of the twin that its record became part of, by which a takedown finds it. */
    merged_into: string | null;
  };

  /** One value of one field, as one page gives it. */
  suggestions: {
    /** A digest of the record, field and value: the same on every page that gives it. */
    id: string;
    url_id: number;
    type: string;
    site: string;
    key: string;
    host: string;
    field: string;
    value: Json;
    evidence: Json;
    signals: Json;
    confidence: number;
    first_seen: number;
    last_seen: number;
    expires_at: number;
    /** For a season's value, the times at which it starts and stops holding, by turns. Null if it always holds. */
    turns: Json | null;
  };

  /** The owner's answer to a suggestion. A rejection keeps only the digest. */
  decisions: {
    id: string;
    type: string;
    site: string;
    key: string;
    host: string;
    field: string;
    verdict: "confirmed" | "rejected";
    /** Orders a confirmed list, also once the suggestions are gone. */
    confidence: number;
    value: Json | null;
    evidence: Json | null;
    /** 1 for a fact that no page has given since it was decided, so that it cannot go from the site. Null: if typed. */
    off_site: Flag | null;
    decided_at: number;
    decided_by: "staff" | "owner";
    /** The token that decided, where a token did. */
    actor: string | null;
  };

  /** A short-lived working copy of a page, gzipped. */
  copies: {
    url_id: number;
    host: string;
    taken_at: number;
    expires_at: number;
    body: Uint8Array;
    /** Of the page as it came, since the copy may have lost a pin. Null if an earlier release took it, unedited. */
    page_hash: string | null;
    content_type: string | null;
    /** 1 for a likely item page that gave no record. */
    gave_nothing: Flag | null;
  };

  /** From the moment that the row is written, nothing that its host or page gave is shown. */
  holds: {
    site: string;
    host: string;
    /** The page, or `WHOLE_HOST`. */
    url_id: number;
    cause: HoldCause;
    /** When it is erased. Null once the cause has gone. */
    erase_at: number | null;
    /** `hiding` while the change feed is told, then `hidden`. `restoring` hides nothing. */
    stage: "hiding" | "hidden" | "restoring";
    /** The last record that restoring has reached. */
    record_id: Generated<number>;
  };

  /** Each grouped record, the oldest of its group, and what the group is called while this one is its oldest. */
  group_members: { record_id: number; first_id: number; name: string };
  /** Two brands that listings have given to one GTIN. It is null once a second has shown them to be one maker. */
  maker_names: { name: string; other: string; first_gtin: string | null };
  /** The numbers between these two were never cursors here. */
  cursor_gaps: { after_cursor: number; before_cursor: number };
}
