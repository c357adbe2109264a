import type { Generated } from "kysely";
import type { Json } from "./columns.ts";

export interface RegisterTables {
  /** Opt-outs, and what takedowns keep out. Rows are never deleted, so they are their own history. */
  exclusions: {
    id: Generated<number>;
    kind: "opt-out" | "takedown";
    /** An opt-out's host, or one of a record's fingerprints. */
    target: string;
    created_at: number;
    created_by: "staff" | "form";
    /** The tokens that added and removed it, where a token did. */
    actor: string | null;
    removed_by: string | null;
    verified_at: number | null;
    removed_at: number | null;
    removed_reason: string | null;
    /** The takedown that made it. With a `correction`, the record stays and those fields are overridden. */
    reference: string | null;
    correction: Json | null;
  };

  /** A request to remove or correct a record, from its arrival to its close. */
  takedowns: {
    reference: string;
    /** What the sender asked for. */
    kind: "remove" | "correct";
    /** What staff chose, and how many items that reached. Null before they have, and in format 1's rows. */
    action: "remove" | "correct" | null;
    matched: number | null;
    /** Where it matched nothing, the request that had removed its advert already. */
    earlier: string | null;
    /** Keyed digests of the addresses of what it removed. */
    removed_addresses: string | null;
    /** Digests of the values that it corrected, and which of its corrections have ended. */
    corrected_from: Json | null;
    /** When staff last took back their decision. */
    undone_at: number | null;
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
    /** The tokens that entered it and took its last step, where a token did. */
    received_by: string | null;
    acted_by: string | null;
    note: string | null;
  };

  /** A corrected item as its site shows it, in digests alone, so that a later takedown still recognises it. */
  corrected_items: {
    /** The digest of its key's fingerprint. */
    item: string;
    reference: string;
    digests: Json;
  };

  /** An owner's link holds how often its host's links had been revoked when it was made. */
  link_revocations: {
    host: string;
    times: number;
    revoked_at: number;
  };

  consents: {
    id: Generated<number>;
    host: string;
    kind: "owner" | "competitor";
    note: string | null;
    given_at: number;
    withdrawn_at: number | null;
    /** The tokens that recorded and ended it, where a token did. */
    given_by: string | null;
    withdrawn_by: string | null;
  };

  takedown_pages: { reference: string; url_id: number };
}
