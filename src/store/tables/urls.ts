import type { Generated } from "kysely";
import type { Json } from "./columns.ts";
import type { RequestOutcome } from "./log.ts";
import type { TripwireColumns } from "./schedule.ts";

/** Why a URL is not fetched. */
export type Refusal =
  | "disallowed"
  | "excluded"
  | "past-max-depth"
  | "out-of-scope"
  | "login"
  | "action"
  | "media"
  | "repeating-path"
  | "capped"
  | "alias"
  | "too-many-redirects";

export type UrlReason = Refusal | RequestOutcome | "noindex" | "duplicate" | "nothing-new" | "redirect-loop";

export interface UrlTable extends TripwireColumns {
  id: Generated<number>;
  url: string;
  origin_id: number;
  kind: "page" | "sitemap";
  /** `queued` is due now, `waiting` is due at `due_at`, and `dropped` is never due. */
  state: "queued" | "waiting" | "dropped";
  /** What last happened to it. */
  reason: UrlReason | null;
  detail: string | null;
  /** 0 for a seed and for the targets of its redirects. For a sitemap, the indexes above it. */
  depth: number;
  pattern: string;
  priority: number;
  due_at: number | null;
  found_at: number;
  /** The id of the page, sitemap or redirect that first led here. */
  found_on: number | null;
  /** For a sitemap, the host whose robots.txt named it. */
  listed_for: string | null;
  /** A sitemap's `lastmod` for it. */
  modified_at: number | null;
  /** Redirects followed to get here, and the id of the URL where they began. */
  hops: Generated<number>;
  chain_start: number | null;
  redirect_to: string | null;
  fetched_at: number | null;
  status: number | null;
  /** When it last gave a page that needed no login. */
  public_at: number | null;
  failures: Generated<number>;
  interval_ms: number | null;
  etag: string | null;
  last_modified: string | null;
  hash: string | null;
  /** The version of the extractors that read it. Validators count only for the same one. */
  read_as: string | null;
  unavailable_at: number | null;
  /** Its own Content-Signal and Content-Usage headers. */
  signal_headers: Json | null;
  /** How many records or suggestions come from it. */
  findings: Generated<number>;
  /** `PageProblem[]`, for the health report. */
  problems: Json | null;
}

/** What first visits to similar URLs of an origin have given. */
export interface PatternTable {
  origin_id: number;
  pattern: string;
  fetched: number;
  /** Visits that gave a new record, and those that gave only promising links. */
  fruitful: number;
  leading: number;
  /** Visits in a row that gave neither. */
  barren: number;
  /** The part of its queued URLs' priority that comes from these counts. */
  bonus: number;
  capped_at: number | null;
}

/** A long sitemap whose entries are still joining the queue, gzipped a piece at a time. */
export interface SitemapPartTable {
  url_id: number;
  position: number;
  body: Uint8Array;
}

/** What an origin's URLs of one shape have turned out to be other addresses of. */
export interface AliasTable {
  origin_id: number;
  shape: string;
  /** A `Rewrite`. */
  rewrite: Json;
  /** How many different pages have borne it out, and the last of them. Below zero after one that did not. */
  agreed: number;
  last_page: string;
  checked_at: number;
}
