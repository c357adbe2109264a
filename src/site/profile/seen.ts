import type { Finding } from "../../core/records.ts";
import type { Milliseconds } from "../../core/time.ts";
import type { Outline } from "../../parse/outline.ts";
import type { Row } from "../../store/schema.ts";
import type { UrlReason } from "../../store/tables/urls.ts";

/** What one visit has shown, as the profile reads it. */
export interface Seen {
  url: URL;
  /** As they were before the visit. */
  row: Row<"urls">;
  origin: Row<"origins">;
  outcome: UrlReason;
  status?: number;
  startedAt: number;
  /** A belief would have had it skipped, or left for later. */
  isCheck: boolean;
  /** It is a seed, asked to tell an outage from pages that have gone. */
  isProbe: boolean;
  /** Under a budget, it is one of the site's main pages, which say nothing of their look-alikes. */
  isKeyPage: boolean;
  /** A page that came with a body. It has `findings` unless it is the same as last time. */
  page?: { outline: Outline; findings?: Finding[] };
  redirect?: URL;
  /** The page that it has turned out to be another address of. */
  standsFor?: string;
  /** Something new to record, only new links that look promising, or neither. */
  gave: "fruitful" | "leading" | "barren";
  /** How many findings rest on it now, and whether it has changed a record. */
  findings: number;
  hasChanged: boolean;
  /** Other pages that show just the items that this one is the latest to show. */
  twins: URL[];
  /** How long a page with records may wait, and still be read within `revisit.max`. */
  longestWait: Milliseconds;
  /** Under a budget, what the page probably is if its address has no bearing on what is collected. */
  lesser?: "archive" | "post";
}

export function wasRead({ outcome }: Pick<Seen, "outcome">): boolean {
  return outcome === "read" || outcome === "not-modified";
}
