import type { Generated } from "kysely";
import type { Failure } from "../../core/errors.ts";
import type { Flag, Json } from "./columns.ts";

/** How a request ended. */
export type RequestOutcome =
  | "read"
  | "not-modified"
  | "redirect"
  | "not-a-page"
  | "not-found"
  | "gone"
  | "http-error"
  | "throttled"
  | "denied"
  | "challenge"
  | "login"
  | "login-wall"
  | Failure;

export interface LogTables {
  /** Written before the request is sent. A row with no `ended_at` is in flight, or its process died. */
  requests: {
    id: Generated<number>;
    run_id: number;
    site: string;
    url: string;
    /** `revisit` is a page that has given facts; any other page is `discovery`. */
    purpose: "robots" | "sitemap" | "file" | "discovery" | "revisit";
    /** For robots.txt and its redirects, the origin that the rules are for. */
    robots_for: string | null;
    /** The copy that allowed this request or, for robots.txt, the copy that it gave. */
    robots_id: number | null;
    /** The least gap that the gate held to before it. */
    gap_ms: number;
    user_agent: string;
    key_id: string | null;
    /** Whether it carried a validator. If the page had given one and it did not, `refetch` says why. */
    conditional: Flag;
    refetch: "new-extractors" | "nothing-kept" | "teaching" | "dated" | "distrusted" | null;
    /** Set where the page was fetched because `refresh` asked for it. */
    requested: Flag | null;
    /** Set where it checked a belief of the site's profile. */
    is_check: Flag | null;
    started_at: number;
    ended_at: number | null;
    status: number | null;
    outcome: RequestOutcome | null;
    detail: string | null;
    bytes: number | null;
    local_address: string | null;
    remote_address: string | null;
    /** From the answer: whether it had a validator, its Retry-After, its redirect's target and its robots directives. */
    has_validator: Flag | null;
    retry_after_ms: number | null;
    location: string | null;
    noindex: Flag | null;
    nofollow: Flag | null;
  };

  runs: {
    id: Generated<number>;
    version: string;
    /** `RunTerms`: the policy that the run's requests are audited against. */
    terms: Json;
    started_at: number;
    ended_at: number | null;
    ending: string | null;
    /** For a run that keeps running, when it last had nothing due. */
    caught_up_at: number | null;
  };

  /** The tasks that are left of work that goes in steps. `../jobs.ts` describes the columns. */
  jobs: {
    id: Generated<number>;
    name: string;
    subject: string;
    site: string | null;
    state: Json;
    /** No step is taken before this. */
    due_at: number;
  };
}
