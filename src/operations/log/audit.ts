import * as auditing from "../../audit/audit.ts";
import { count } from "../../core/text.ts";
import { parseDuration } from "../../core/time.ts";
import type { Store } from "../../store/store.ts";
import { SITE, text } from "../fields.ts";
import { operation, type Terminal } from "../operation.ts";
import { getSite } from "../sites/site-status.ts";
import { announceBreaches } from "../webhooks/events.ts";
import { parseTime } from "./pasted-time.ts";

/** It reads the whole log. The policy's webhooks are told of any breach. */
export const audit = operation({
  summary: "Check the request log against each promise",
  route: "GET /audit",
  input: {
    since: text(200).optional().describe(
      "Only requests from this time on (UTC unless it has a zone), or of the last 7d, say.",
    ),
    site: SITE.optional().describe("Only this site."),
  },
  blames: "since",
  output: auditing.AUDIT_REPORT,
  async run({ site, since }, { store, policy }) {
    const report = await auditing.audit(store, policy, { site, since: await sinceWhen(store, since) });
    // A mistyped site would otherwise pass.
    if (site && report.ok && report.requests === 0) await getSite(store, site);
    await announceBreaches(store, policy, report);
    return report;
  },
  command: { usage: "audit", example: "audit --since 7d", print: printAudit, fails: ({ ok }) => !ok },
});

async function sinceWhen(store: Store, since?: string): Promise<number | undefined> {
  if (since === undefined) return undefined;
  const length = parseDuration(since);
  return length === undefined ? parseTime(since).at : Math.max(0, await store.now() - length);
}

async function printAudit(
  { promises, requests, sites, since, breachCount }: auditing.AuditReport,
  { print, table }: Terminal,
): Promise<void> {
  await table(
    ["PROMISE", "RESULT", "CHECKS", "NOTE"],
    promises.map(({ promise, status, checked, unchecked, breaches, note }) => [
      promise,
      { kept: "kept", breached: `BREACHED (${breaches})`, "not-checkable": "not checkable" }[status],
      String(checked),
      [unchecked > 0 && `${unchecked} more could not be settled`, note].filter(Boolean).join("; "),
    ]),
  );
  for (const { promise, breaches, examples } of promises) {
    for (const { site, at, url, owed, happened } of examples) {
      await print("", [`Breach of ${promise}:`, site, at, url].filter(Boolean).join("  "));
      await print(`  Owed:     ${owed}`, `  Happened: ${happened}`);
    }
    if (breaches > examples.length) await print(`  … and ${breaches - examples.length} more of ${promise}.`);
  }
  const verdict = breachCount === 0 ? "No breach" : breachCount === 1 ? "1 breach" : `${breachCount} breaches`;
  await print(
    "",
    `${verdict} in ${count(requests, "request")} to ${count(sites, "site")}${since ? ` since ${since}` : ""}.`,
  );
}
