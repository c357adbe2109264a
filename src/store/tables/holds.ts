import type { Generated } from "kysely";

export type HoldCause = "noindex" | "disallowed" | "blocked" | "opt-out" | "consent-withdrawn" | "removed";

/** From the moment that the row is written, nothing that its host or page gave is shown. */
export interface HoldTable {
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
}

export const WHOLE_HOST = 0;
