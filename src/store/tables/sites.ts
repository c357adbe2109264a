import type { Generated } from "kysely";
import type { OutageColumns } from "./profile.ts";

/** Why a host may not be fetched at all. */
const BANS = ["opted-out", "no-consent", "competitors-off", "google", "retired"] as const;
export type Ban = typeof BANS[number];

/** What the planner last concluded about a site. */
export const PLANNED_STATES = [
  "crawling",
  "up-to-date",
  "paused",
  "stopped",
  "robots-failed",
  "uncrawlable",
  "budget-spent",
  ...BANS,
] as const;
export type SiteState = typeof PLANNED_STATES[number];

export interface SiteTables {
  /** A registrable domain. It owns the lease, the gap and the stop. */
  sites: {
    site: string;
    state: SiteState;
    /** When a run should next look at it. While leased, the lease's end. Null: not until something wakes it. */
    due_at: number | null;
    /** No request starts before this. */
    next_at: Generated<number>;
    last_end_at: number | null;
    /** The gap that 429s and 503s have built up, or 0. */
    back_off_ms: Generated<number>;
    /** Requests in a row that got no answer. */
    failures: Generated<number>;
    stopped_at: number | null;
    stopped_until: number | null;
    stop_reason: string | null;
    paused_at: number | null;
    lease_token: string | null;
    lease_until: number | null;
    url_count: Generated<number>;
    request_count: Generated<number>;
    /** Triggers keep these four. The first is of records whose state is `live`, some of which may not be shown. */
    record_count: Generated<number>;
    queued_count: Generated<number>;
    /** The queued pages that have never been fetched, and the pages that have findings. */
    unread_count: Generated<number>;
    giving_count: Generated<number>;
    /** Revisits that brought a whole page, and those of them that were known to be unchanged without parsing. */
    revisit_count: Generated<number>;
    unchanged_count: Generated<number>;
    /** Something for the operator to look at: a limit that was reached, or records on hold. */
    warning: string | null;
  };

  /** The scope: hosts whose links are followed. */
  hosts: {
    host: string;
    site: string;
    /** The seed's host that brought it in, by being it, its twin or its redirect. */
    seed_host: string;
    /** The policy file that lists that seed. Null for a seed given to one run. */
    listed_in: string | null;
    /** Set once that file no longer lists it. */
    retired_at: number | null;
  };

  /** A scheme, host and port: one robots.txt and one queue. */
  origins: OutageColumns & {
    id: Generated<number>;
    origin: string;
    host: string;
    site: string;
    robots_id: number | null;
    /** When the request that gave that copy began. */
    robots_at: number | null;
    /** Failed reads in a row. While above 0, no page is fetched. */
    robots_failures: Generated<number>;
    robots_failure: string | null;
    robots_detail: string | null;
    robots_retry_at: number | null;
    crawl_delay_ms: Generated<number>;
    /** Where robots.txt has redirected to. That request waits in `hop_site`'s queue. */
    hop_url: string | null;
    hop_site: string | null;
    hops: Generated<number>;
    certificate_expires_at: number | null;
  };

  /** Each different robots.txt that an origin has sent. A missing file has an empty body. */
  robots_copies: {
    id: Generated<number>;
    origin: string;
    first_read_at: number;
    last_read_at: number;
    status: number;
    body: Uint8Array;
  };
}
