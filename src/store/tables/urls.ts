import type { Generated } from "kysely";
import type { Flag, Json } from "./columns.ts";
import type { RequestOutcome } from "./log.ts";
import type { TripwireColumns } from "./profile.ts";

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

export interface UrlTables {
  urls: TripwireColumns & {
    id: Generated<number>;
    url: string;
    origin_id: number;
    /** A `file` is a business's picture or document. Only its first byte is asked for. */
    kind: "page" | "sitemap" | "file";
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
    /** When it last showed links to its own site. */
    linked_at: number | null;
    /** It has been brought forward to check a belief. */
    is_check: Flag | null;
    failures: Generated<number>;
    interval_ms: number | null;
    etag: string | null;
    last_modified: string | null;
    hash: string | null;
    /** A `Stamp`. It counts only while there is a hash. */
    stamp: Json | null;
    /** When the same bytes may read otherwise, as at the end of a sale. */
    reread_at: number | null;
    /** The version of the extractors that read it. Validators count only for the same one. */
    read_as: string | null;
    unavailable_at: number | null;
    /** Its own Content-Signal and Content-Usage headers. */
    signal_headers: Json | null;
    /** How many records or suggestions come from it. */
    findings: Generated<number>;
    /** A `ListCount`. */
    stated: number | null;
    stranded: number | null;
    /** `PageProblem[]`, for the health report. */
    problems: Json | null;
    /** A `Survey`, for a business's page. `problems` is then never null. */
    survey: Json | null;
  };

  /** A long sitemap whose entries are still joining the queue, gzipped a piece at a time. */
  sitemap_parts: {
    url_id: number;
    position: number;
    body: Uint8Array;
  };
}
