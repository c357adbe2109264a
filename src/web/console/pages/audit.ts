import type { Hono } from "hono";
import { html } from "hono/html";
import type { AuditReport } from "../../../audit/audit.ts";
import type { Breach, PromiseResult } from "../../../audit/ledger.ts";
import { count, figure } from "../../../core/text.ts";
import { HOUR, type Milliseconds } from "../../../core/time.ts";
import { latestRequests } from "../../../operations/log/requests.ts";
import { badge, type Cell, type Html, notice } from "../../shell.ts";
import type { ConsoleDeps, Latest } from "../background.ts";
import { post, show } from "../frame.ts";
import { buttonForm, empty, long, relativeTime, sentence, table, time, urlCell } from "../parts.ts";

const AUDIT_LASTS: Milliseconds = HOUR;
const WHOLE_CRAWL = "";

/** Starts another audit if the last is older than `maxAge`, or came before the first request. */
export async function latestAudit(
  { audits, store }: ConsoleDeps,
  maxAge: Milliseconds = AUDIT_LASTS,
): Promise<Latest<AuditReport>> {
  const wasEmpty = audits.peek(WHOLE_CRAWL).done?.result.requests === 0;
  return audits.latest(WHOLE_CRAWL, wasEmpty && (await latestRequests(store, 1)).length > 0 ? 0 : maxAge);
}

export function auditRoutes(app: Hono, deps: ConsoleDeps): void {
  app.get("/audit", async (c) => {
    const { done, working } = await latestAudit(deps);
    const now = await deps.store.now();
    const content = html`
      <div class="heading">
        <h1>Audit</h1>
        ${working ? badge("warn", "Running now") : buttonForm(c, "/audit", "Run it again")}
      </div>
      <p class="about">Each promise, checked against the request log and against what is stored.</p>
      ${done ? reportView(done.result, now) : empty("The audit is running. This page refreshes until it is done.")}
    `;
    return show(c, "Audit", content, working && 2);
  });
  post(app, "/audit", "/audit", async () => {
    return (await latestAudit(deps, 0)).working ? "The audit has started." : "The audit has run again.";
  });
}

export function auditSummary({ audits }: ConsoleDeps, now: number, hasRequests: boolean): Html {
  const { done, working } = audits.peek(WHOLE_CRAWL);
  if (!done) return badge("plain", working ? "Running now" : "Not run yet");
  const { ok, breachCount, requests, at } = done.result;
  if (ok && requests === 0) {
    return badge("plain", hasRequests ? "Not run since the crawl began" : "No requests to audit");
  }
  const when = relativeTime(Date.parse(at), now);
  return badge(ok ? "good" : "bad", html`${ok ? "No breach" : breaches(breachCount)}, ${when}`);
}

function reportView(report: AuditReport, now: number): Html {
  const verdict = html`<b>${report.ok ? "No promise was breached" : breaches(report.breachCount)}</b> in ${
    count(report.requests, "request")
  } to ${count(report.sites, "site")}, as of ${time(report.at)} (${relativeTime(Date.parse(report.at), now)}).`;
  return html`
    ${report.ok && report.requests === 0
      ? notice("warn", html`The log held no requests to audit, as of ${time(report.at)}.`)
      : notice(report.ok ? "good" : "bad", verdict)}
    ${table(["Promise", "Verdict", "#Checked", "Note"], report.promises.map(promiseRow))}
    ${!report.ok && html`
      <h2>${report.breaches.length < report.breachCount ? "The first breaches of each promise" : "Breaches"}</h2>
      ${table(["Where", "Promise", "When", "Owed", "What happened"], report.breaches.map(breachRow))}
    `}
  `;
}

function promiseRow({ promise, status, checked, unchecked, breaches: broken, note }: PromiseResult): Cell[] {
  const verdict = {
    kept: badge("good", "Kept"),
    breached: badge("bad", breaches(broken)),
    "not-checkable": badge("plain", "Not checked"),
  };
  const unsettled = unchecked > 0 && `${figure(unchecked)} could not be settled.`;
  return [
    html`<b class="whole">${promise}</b>`,
    verdict[status],
    figure(checked),
    (note || unsettled) && html`<span class="long hint">${note && sentence(note)} ${unsettled}</span>`,
  ];
}

function breachRow({ promise, site, url, at, owed, happened }: Breach): Cell[] {
  return [url ? urlCell(url) : long(site), badge("bad", promise), time(at, { seconds: true }), owed, happened];
}

function breaches(total: number): string {
  return total === 1 ? "1 breach" : `${figure(total)} breaches`;
}
