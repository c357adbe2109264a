import type { Generated } from "kysely";
import type { Json } from "./columns.ts";

/** A site's last feed. The file itself is never kept. */
export interface FeedTable {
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
}

/** The feeds that are being received or applied, in order. */
export interface FeedTurnTable {
  id: Generated<number>;
  site: string;
  /** Names the import, since SQLite uses an id again. */
  token: string;
  expires_at: number;
}
