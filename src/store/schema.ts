// The tables as Kysely sees them. Times are epoch milliseconds, states are text, and flags are 0 or 1.
import type { Generated, Kysely, Selectable } from "kysely";
import type { Failure } from "../model/errors.ts";

/** Text that holds JSON. */
type Json = string;
type Flag = 0 | 1;

/** Why a host may not be fetched at all. */
export type Bar = "opted-out" | "no-consent" | "competitors-off" | "google" | "retired";

/** What the planner last concluded about a site. */
export type SiteState =
  | "crawling"
  | "up-to-date"
  | "paused"
  | "stopped"
  | "robots-failed"
  | "uncrawlable"
  | "budget-spent"
  | Bar;

/** A registrable domain. It owns the lease, the gap and the stop. */
interface SiteTable {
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
  /** Something for the operator to look at: a limit that was reached, or records on hold. */
  warning: string | null;
}

/** The scope: hosts whose links are followed. */
interface HostTable {
  host: string;
  site: string;
  /** The seed's host that brought it in, by being it, its twin or its redirect. */
  seed_host: string;
  /** The policy file that lists that seed. Null for a seed given to one run. */
  listed_in: string | null;
  /** Set once that file no longer lists it. */
  retired_at: number | null;
}

/** A scheme, host and port: one robots.txt and one queue. */
interface OriginTable {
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
}

/** Each different robots.txt that an origin has sent. A missing file has an empty body. */
interface RobotsCopyTable {
  id: Generated<number>;
  origin: string;
  first_read_at: number;
  last_read_at: number;
  status: number;
  body: Uint8Array;
}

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
  | "too-many-redirects";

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

export type UrlReason = Refusal | RequestOutcome | "noindex" | "duplicate" | "redirect-loop";

interface UrlTable {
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
  /** How many records or suggestions rest on it. */
  findings: Generated<number>;
  /** `PageProblem[]`, for the health report. */
  problems: Json | null;
}

/** What first visits to similar URLs of an origin have given. */
interface PatternTable {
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

interface RecordTable {
  id: Generated<number>;
  type: string;
  site: string;
  key: string;
  host: string;
  url: string;
  data: Json;
  evidence: Json;
  signals: Json;
  /** An expired record is kept for a while, so that a 304 can bring it back. A withdrawn one is deleted. */
  state: "live" | "expired";
  first_seen: number;
  last_seen: number;
  /** Null for facts that their owner has confirmed. */
  expires_at: number | null;
}

interface RecordSourceTable {
  record_id: number;
  url_id: number;
  site: string;
  confirmed_at: number;
  /** When the page was first seen without any item. */
  missing_at: number | null;
}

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

interface ChangeTable {
  id: Generated<number>;
  /** Given only once the row has committed, by the next reader. So no reader can pass a row that it has not seen. */
  cursor: number | null;
  at: number;
  change: "added" | "updated" | "withdrawn";
  type: string;
  site: string;
  key: string;
  host: string;
  /** The whole `CrawlRecord`, and the page that it came from. Null for a withdrawal. */
  record: Json | null;
  url_id: number | null;
  reason: WithdrawalReason | null;
}

/** Written before the request is sent. A row with no `ended_at` is in flight, or its process died. */
interface RequestTable {
  id: Generated<number>;
  run_id: number;
  site: string;
  url: string;
  /** `revisit` is a page that has given facts; any other page is `discovery`. */
  purpose: "robots" | "sitemap" | "discovery" | "revisit";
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
  refetch: "new-extractors" | "nothing-kept" | null;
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
}

/** Opt-outs, and what takedowns keep out. Rows are never deleted, so they are their own history. */
interface ExclusionTable {
  id: Generated<number>;
  kind: "opt-out" | "takedown";
  /** An opt-out's host, or one of a record's fingerprints. */
  target: string;
  created_at: number;
  created_by: "staff" | "form";
  verified_at: number | null;
  removed_at: number | null;
  removed_reason: string | null;
  /** The takedown that made it. With a `correction`, the record stays and those fields are overridden. */
  reference: string | null;
  correction: Json | null;
}

/** A request to remove or correct a record, from its arrival to its close. */
interface TakedownTable {
  reference: string;
  kind: "remove" | "correct";
  state: "received" | "confirmed" | "done" | "declined";
  url: string | null;
  address: string | null;
  role: string | null;
  contact: string | null;
  message: string | null;
  correction: Json | null;
  received_at: number;
  reply_due_at: number;
  replied_at: number | null;
  confirmed_at: number | null;
  act_due_at: number | null;
  closed_at: number | null;
  note: string | null;
}

interface ConsentTable {
  id: Generated<number>;
  host: string;
  kind: "owner" | "competitor";
  note: string | null;
  given_at: number;
  withdrawn_at: number | null;
}

/** One value of one field, as one page gives it. */
interface SuggestionTable {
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
}

/** The owner's answer to a suggestion. A rejection keeps only the digest. */
interface DecisionTable {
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
  decided_at: number;
  decided_by: "staff" | "owner";
}

/** A short-lived working copy of a page, gzipped. */
interface SnapshotTable {
  url_id: number;
  host: string;
  taken_at: number;
  expires_at: number;
  body: Uint8Array;
}

interface RunTable {
  id: Generated<number>;
  version: string;
  /** `RunTerms`: the policy that the run's requests are audited against. */
  terms: Json;
  started_at: number;
  ended_at: number | null;
  ending: string | null;
}

export interface Schema {
  meta: { key: string; value: string };
  runs: RunTable;
  sites: SiteTable;
  hosts: HostTable;
  origins: OriginTable;
  robots_copies: RobotsCopyTable;
  urls: UrlTable;
  patterns: PatternTable;
  records: RecordTable;
  record_sources: RecordSourceTable;
  changes: ChangeTable;
  requests: RequestTable;
  exclusions: ExclusionTable;
  takedowns: TakedownTable;
  consents: ConsentTable;
  suggestions: SuggestionTable;
  decisions: DecisionTable;
  snapshots: SnapshotTable;
}

export type Db = Kysely<Schema>;
export type Row<Table extends keyof Schema> = Selectable<Schema[Table]>;
