// The answer to one of Rightmove's messages. The schemas for a send and for a removal are the same.
import { isoTime } from "../../core/time.ts";
import { type FeedReport, summaryOf } from "../../records/feeds/report.ts";

export function messageAnswer(
  outcome: FeedReport | { status: number; message: string },
  { agentRef, receivedAt, now }: { agentRef?: string; receivedAt: number; now: number },
): Record<string, unknown> {
  const report = "rejected" in outcome ? outcome : undefined;
  const errors = "rejected" in outcome
    ? outcome.rejected.map(({ reason }) => ({ error_code: "REJECTED", error_description: reason }))
    : [{ error_code: `HTTP_${outcome.status}`, error_description: outcome.message }];
  const changes = { CREATE: report?.added, UPDATE: report?.updated || report?.unchanged, DELETE: report?.withdrawn };
  const change = Object.entries(changes).find(([, amount]) => amount)?.[0] ?? null;
  const warnings = (report?.warnings ?? []).map(({ reason }) => ({
    warning_code: "LEFT_OUT",
    warning_description: reason,
  }));
  if (errors.length === 0 && !change) {
    warnings.push({ warning_code: "NOT_SHOWN", warning_description: "That branch was not showing this advert." });
  }
  return {
    request_id: crypto.randomUUID(),
    message: errors[0]?.error_description ?? `${summaryOf(report!)}.`,
    success: errors.length === 0,
    request_timestamp: timestamp(receivedAt),
    response_timestamp: timestamp(now),
    property: { agent_ref: agentRef ?? null, rightmove_id: null, rightmove_url: null, change_type: change },
    errors: errors.length > 0 ? errors : null,
    warnings: warnings.length > 0 ? warnings : null,
  };
}

/** `dd-MM-yyyy HH:mm:ss`, in UTC. */
function timestamp(at: number): string {
  return isoTime(at).replace(/^(\d+)-(\d+)-(\d+)T([\d:]+).*/, "$3-$2-$1 $4");
}
