// What the operator's own apps work through: tokens, refreshes and webhooks.
import type { Generated } from "kysely";
import type { Flag, Json } from "./columns.ts";

export type Scope = "read" | "write" | `feed:${string}`;

export interface AppTables {
  tokens: {
    name: string;
    scope: Scope;
    /** SHA-256. The token itself is never stored. */
    digest: string;
    created_at: number;
    /** To the hour. */
    used_at: number | null;
  };

  /** A page that was asked for, until it has been visited. */
  refreshes: {
    id: Generated<number>;
    url_id: number;
    origin_id: number;
    /** Asked for with the rest of its site, so it goes after the pages that were named. */
    whole_site: Flag;
    asked_at: number;
    due_at: number;
  };

  /** How far one receiver has got. */
  webhooks: {
    /** A digest of its URL, which may hold a secret. */
    id: string;
    change_cursor: Generated<number>;
    event_cursor: Generated<number>;
    delivered_at: number | null;
    /** Attempts in a row that failed, since when, and why the last did. */
    failures: Generated<number>;
    failing_since: number | null;
    failure: string | null;
    retry_at: number | null;
    /** When it answered 410. Nothing more is sent until a replay. */
    disabled_at: number | null;
    lease_token: string | null;
    lease_until: number | null;
  };

  /** What webhooks send besides the change feed. Writers take turns, so ids are in the order of commits. */
  events: {
    id: Generated<number>;
    /** Says which happening it is, so that none is noted twice. */
    name: string;
    at: number;
    type: string;
    /** Set where the event tells of what a site gave, and so goes when that is erased. */
    site: string | null;
    data: Json;
  };

  /** What webhooks have been told about a site. */
  site_notices: {
    site: string;
    /** The end of the last visit whose suggestions have been weighed. */
    visited_at: number;
    /** When the newest suggestion that they know of was first seen. */
    suggested_at: number;
    /** How many facts had gone from the site, and awaited a decision. */
    dropped: number | null;
    /** The site's quality and its own warning, as they stood. */
    severity: number;
    codes: Json;
    warning: string | null;
  };

  /** A site's last feed. The file itself is never kept. */
  feeds: {
    site: string;
    /** As its records have it, so that it is erased with them. */
    host: string;
    format: string | null;
    received_at: number;
    /** When a feed was last applied. */
    accepted_at: number | null;
    /** Why the last one changed nothing, or else its `FeedReport`. */
    refusal: string | null;
    report: Json | null;
    /** The template, with `{id}`, for rows that have no link. */
    link: string | null;
  };

  /** The feeds that are being received or applied, in order. */
  feed_turns: {
    id: Generated<number>;
    site: string;
    /** Names the import, since SQLite uses an id again. */
    token: string;
    expires_at: number;
  };

  /** The site's state when webhooks last looked at its health, and the grave kinds that it had, as JSON. */
  health_notices: { site: string; mark: string; kinds: string };
}
