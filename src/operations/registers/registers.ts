// The registers' entries as the commands print them and the API gives them.
import { isoTime } from "../../core/time.ts";
import { listConsents } from "../../registers/consents.ts";
import type { RegisterPage } from "../../registers/hosts.ts";
import { listOptOuts, reversibleUntil } from "../../registers/opt-outs.ts";
import type { Row } from "../../store/schema.ts";
import { paged } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";

export interface RegisterQuery {
  /** Also those that have been removed or have ended. */
  all?: boolean;
  /** Part of a host's name. */
  text?: string;
  /** An entry's `id`. */
  after?: number;
}

export interface OptOutEntry {
  id: number;
  host: string;
  active: boolean;
  verified: boolean;
  since: string;
  /** `form`, `staff` or a token's name. */
  by: string;
  /** Until then its records are only hidden, and return if it is removed. */
  reversibleUntil?: string;
  removedAt?: string;
  removedBy?: string;
  reason?: string;
}

export interface ConsentEntry {
  id: number;
  host: string;
  kind: "owner" | "competitor";
  since: string;
  /** `staff` or a token's name. */
  by: string;
  until?: string;
  removedBy?: string;
  note?: string;
}

function newestFirst<Entry extends { id: number }>(
  list: (page: RegisterPage) => Promise<Entry[]>,
  { text = "", after = Number.MAX_SAFE_INTEGER }: RegisterQuery,
): AsyncGenerator<Entry> {
  return paged<Entry>((last) => list({ text, before: last?.id ?? after, limit: 200 }));
}

export async function* optOuts({ db }: Store, query: RegisterQuery = {}): AsyncGenerator<OptOutEntry> {
  for await (const row of newestFirst<Row<"exclusions">>((page) => listOptOuts(db, page), query)) {
    if (row.removed_at !== null && !query.all) continue;
    yield {
      id: row.id,
      host: row.target,
      active: row.removed_at === null,
      verified: row.verified_at !== null,
      since: isoTime(row.created_at),
      by: row.actor ?? row.created_by,
      ...row.removed_at === null && reversibleUntil(row) > row.created_at &&
        { reversibleUntil: isoTime(reversibleUntil(row)) },
      ...row.removed_at !== null &&
        { removedAt: isoTime(row.removed_at), removedBy: row.removed_by ?? "staff", reason: row.removed_reason ?? "" },
    };
  }
}

export async function* consents({ db }: Store, query: RegisterQuery = {}): AsyncGenerator<ConsentEntry> {
  for await (const row of newestFirst<Row<"consents">>((page) => listConsents(db, page), query)) {
    if (row.withdrawn_at !== null && !query.all) continue;
    yield {
      id: row.id,
      host: row.host,
      kind: row.kind,
      since: isoTime(row.given_at),
      by: row.given_by ?? "staff",
      ...row.withdrawn_at !== null && { until: isoTime(row.withdrawn_at), removedBy: row.withdrawn_by ?? "staff" },
      note: row.note ?? undefined,
    };
  }
}
