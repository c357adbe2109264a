// The answers to Rightmove's calls, in the shapes of its schemas. Those for a send and for a removal are the same.
import { isoTime } from "../../core/time.ts";
import type { ListedAdvert } from "../../records/feeds/fed-records.ts";
import { type FeedReport, summaryOf } from "../../records/feeds/report.ts";

type Times = { receivedAt: number; now: number };

export function listAnswer(branch: unknown, adverts: ListedAdvert[], times: Times): Record<string, unknown> {
  const property = adverts.map(({ id, channel, seenAt }) => (
    { agent_ref: id, rightmove_id: null, update_date: timestamp(seenAt), channel }
  ));
  return { ...envelope("The branch's adverts.", true, times), branch, property, errors: null, warnings: null };
}

function envelope(message: string, success: boolean, { receivedAt, now }: Times): Record<string, unknown> {
  const times = { request_timestamp: timestamp(receivedAt), response_timestamp: timestamp(now) };
  return { request_id: crypto.randomUUID(), message, success, ...times };
}

export function messageAnswer(
  outcome: FeedReport | { status: number; message: string },
  { agentRef, ...times }: { agentRef?: string } & Times,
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
    ...envelope(errors[0]?.error_description ?? `${summaryOf(report!)}.`, errors.length === 0, times),
    property: { agent_ref: agentRef ?? null, rightmove_id: null, rightmove_url: null, change_type: change },
    errors: errors.length > 0 ? errors : null,
    warnings: warnings.length > 0 ? warnings : null,
  };
}

/** `dd-MM-yyyy HH:mm:ss`, in UTC. */
function timestamp(at: number): string {
  return isoTime(at).replace(/^(\d+)-(\d+)-(\d+)T([\d:]+).*/, "$3-$2-$1 $4");
}
