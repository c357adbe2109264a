import type { Hono } from "hono";
import { html } from "hono/html";
import { count } from "../../model/text.ts";
import { HOUR, type Milliseconds } from "../../model/time.ts";
import { audit, type AuditReport } from "../../report/audit/audit.ts";
import type { Breach, PromiseResult } from "../../report/audit/ledger.ts";
import type { WebDeps } from "../deps.ts";
import { type Html, notice, safeLink } from "../shell.ts";
import { Background, type Latest } from "./background.ts";
import { action, consolePage, postForm } from "./frame.ts";
import { badge, type Cell, number, relativeTime, sentence, table, time } from "./parts.ts";

const AUDIT_LASTS: Milliseconds = HOUR;

/** The one audit that the overview, the metrics and the audit's own page share. */
export interface Audits {
  /** Starts another if the last is older than `maxAge`. */
  latest(maxAge?: Milliseconds): Promise<Latest<AuditReport>>;
  peek(): Latest<AuditReport>;
}

export function backgroundAudits({ store, policy }: WebDeps): Audits {
  const background = new Background(store.clock, () => audit(store, policy));
  return { latest: (maxAge = AUDIT_LASTS) => background.latest("", maxAge), peek: () => background.peek("") };
}

export function auditRoutes(app: Hono, { store, policy }: WebDeps, audits: Audits): void {
  app.get("/audit", async (c) => {
    const { done, working } = await audits.latest();
    const content = html`
      <div class="heading">
        <h1>Audit</h1>
        ${working
          ? badge("warn", "Running now")
          : postForm(c, "/audit", html`<button class="quiet small">Run it again</button>`)}
      </div>
      <p class="about">Each promise, checked against the request log and against what is stored.</p>
      ${done
        ? reportView(done.result, await store.now())
        : html`<p class="empty">The audit is running. This page refreshes until it is done.</p>`}
    `;
    return c.html(consolePage(c, policy, { title: "Audit", refreshSeconds: working ? 2 : undefined }, content));
  });
  app.post(
    "/audit",
    action(() => "/audit", async () => {
      return (await audits.latest(0)).working ? "The audit has started." : "The audit has run again.";
    }),
  );
}

export function auditSummary(audits: Audits, now: number): Html {
  const { done, working } = audits.peek();
  if (!done) return badge("plain", working ? "Running now" : "Not run yet");
  const { ok, breachCount, at } = done.result;
  return html`<span class="badge ${ok ? "good" : "bad"}">${ok ? "No breach" : breaches(breachCount)}, ${
    relativeTime(Date.parse(at), now)
  }</span>`;
}

function reportView(report: AuditReport, now: number): Html {
  const verdict = html`<b>${report.ok ? "No promise was breached" : breaches(report.breachCount)}</b> in ${
    count(report.requests, "request")
  } to ${count(report.sites, "site")}, as of ${time(report.at)} (${relativeTime(Date.parse(report.at), now)}).`;
  return html`
    ${notice(report.ok ? "good" : "bad", verdict)}
    ${table(["Promise", "Verdict", "#Checked", "Note"], report.promises.map(promiseRow), "")}
    ${!report.ok && html`
      <h2>${report.breaches.length < report.breachCount ? "The first breaches of each promise" : "Breaches"}</h2>
      ${table(["Where", "Promise", "When", "Owed", "What happened"], report.breaches.map(breachRow), "")}
    `}
  `;
}

function promiseRow({ promise, status, checked, unchecked, breaches: broken, note }: PromiseResult): Cell[] {
  const verdict = {
    kept: badge("good", "Kept"),
    breached: badge("bad", breaches(broken)),
    "not-checkable": badge("plain", "Not checked"),
  };
  const unsettled = unchecked > 0 && `${number(unchecked)} could not be settled.`;
  return [
    html`<b class="whole">${promise}</b>`,
    verdict[status],
    number(checked),
    (note || unsettled) && html`<span class="long hint">${note && sentence(note)} ${unsettled}</span>`,
  ];
}

function breachRow({ promise, site, url, at, owed, happened }: Breach): Cell[] {
  return [
    html`<span class="long">${url ? safeLink(url) : site}</span>`,
    badge("bad", promise),
    time(at, { seconds: true }),
    owed,
    happened,
  ];
}

function breaches(total: number): string {
  return total === 1 ? "1 breach" : `${number(total)} breaches`;
}
