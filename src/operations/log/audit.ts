import { audit, type AuditReport } from "../../audit/audit.ts";
import { parseDuration } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Store } from "../../store/store.ts";
import { getSite, siteNamed } from "../sites/sites.ts";
import { announceBreaches } from "../webhooks/events.ts";
import { parseTime } from "./pasted-time.ts";

export interface AuditRequest {
  /** A time (UTC unless it has a zone), or a length of time back from now, such as `7d`. */
  since?: string;
  site?: string;
}

/** Checks the request log against each promise. The policy's webhooks are told of any breach. */
export async function runAudit(store: Store, policy: Policy, request: AuditRequest = {}): Promise<AuditReport> {
  const site = request.site === undefined ? undefined : siteNamed(request.site);
  const report = await audit(store, policy, { site, since: await sinceWhen(store, request) });
  // A mistyped site would otherwise pass.
  if (site && report.ok && report.requests === 0) await getSite(store, site);
  await announceBreaches(store, policy, report);
  return report;
}

async function sinceWhen(store: Store, { since }: AuditRequest): Promise<number | undefined> {
  if (since === undefined) return undefined;
  const length = parseDuration(since);
  return length === undefined ? parseTime(since).at : Math.max(0, await store.now() - length);
}
