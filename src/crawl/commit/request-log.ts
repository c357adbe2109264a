import { sql } from "kysely";
import { header } from "../../core/http.ts";
import { LIMITS } from "../../core/limits.ts";
import { retryAfter } from "../../net/headers.ts";
import { headerDirectives } from "../../parse/html/directives.ts";
import type { Ended } from "../../politeness/stage.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { RequestOutcome } from "../../store/tables/log.ts";
import type { Outcome } from "../outcome.ts";
import type { Run } from "../run.ts";
import type { Result } from "./result.ts";

const updateRequest = statement((db, { id, robots_id, ...answer }: Partial<Row<"requests">> & { id: number }) =>
  db.updateTable("requests").set({ ...answer, robots_id: sql`coalesce(robots_id, ${robots_id})` }).where("id", "=", id)
    // A transaction whose commit went unanswered is run again, and must not undo the first.
    .where("outcome", "is", null)
);

/** Completes the row that admission wrote. If nothing was sent after all, it takes the row back. */
export async function closeRequest(
  tx: Tx,
  { policy }: Run,
  { admission, exchange, outcome }: Ended<Outcome>,
  result: Result,
  endedAt: number | null,
): Promise<void> {
  if (!admission) return;
  if (!exchange) return void await tx.db.deleteFrom("requests").where("id", "=", admission.requestId).execute();
  const { response } = exchange;
  const headers = response?.headers ?? {};
  const directives = outcome.kind === "page"
    ? outcome.outline.directives
    : headerDirectives(headers, policy.identity.name);
  await updateRequest(tx, {
    id: admission.requestId,
    robots_id: result.robotsId ?? null,
    ended_at: endedAt,
    status: response?.status ?? null,
    outcome: result.outcome as RequestOutcome,
    detail: result.detail ?? null,
    bytes: exchange.bytes,
    local_address: response?.localAddress ?? null,
    remote_address: response?.remoteAddress ?? null,
    has_validator: header(headers, "etag") || header(headers, "last-modified") ? 1 : 0,
    retry_after_ms: retryAfter(headers, endedAt ?? tx.now) ?? null,
    location: outcome.kind === "redirect" ? withoutCredentials(outcome.to) : null,
    noindex: directives.noindex ? 1 : 0,
    nofollow: directives.nofollow ? 1 : 0,
  });
}

function withoutCredentials(url: URL): string {
  return Object.assign(new URL(url), { username: "", password: "" }).href.slice(0, LIMITS.urlLength);
}
