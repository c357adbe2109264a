import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { TERMS } from "../../../core/promises.ts";
import { shownHost } from "../../../core/site.ts";
import { count } from "../../../core/text.ts";
import { isoTime, spellDuration } from "../../../core/time.ts";
import {
  type OriginRules,
  rulesOf,
  type Spending,
  spendingOf,
  timelineOf,
} from "../../../operations/sites/site-detail.ts";
import { getSite } from "../../../operations/sites/sites.ts";
import {
  headingsOf,
  type LastFeed,
  lastFeed,
  rejectedCount,
  type RowNote,
  summaryOf,
} from "../../../records/feeds/report.ts";
import { pausedAt, pauseSite, resumeSite } from "../../../registers/pauses.ts";
import type { WebDeps } from "../../deps.ts";
import { postForm } from "../../form-view.ts";
import { type Html, notice, safeLink } from "../../shell.ts";
import { action, consolePage } from "../frame.ts";
import {
  dueTime,
  facts,
  hint,
  idParameter,
  number,
  pager,
  relativeTime,
  sentence,
  siteIn,
  sitePath,
  stateBadge,
  time,
} from "../parts.ts";
import { gapPlot, timelineTable } from "./requests.ts";

const REQUESTS_SHOWN = 50;

const SPENT_ON: Record<Spending["what"], string> = {
  requests: "requests",
  discovery: "for discovery",
  competitor: "pages of a competitor",
};

export function siteRoutes(app: Hono, deps: WebDeps): void {
  const { store } = deps;
  const back = (c: Context): string => sitePath(siteIn(c));
  app.get("/sites/:site", async (c) => c.html(await sitePage(c, deps, siteIn(c))));
  app.post(
    "/sites/:site/pause",
    action(back, async (_, c) => `Paused ${await pauseSite(store, siteIn(c))}.`),
  );
  app.post(
    "/sites/:site/resume",
    action(back, async ({ seen }, c) => {
      const { site, wasPaused, stoppedUntil, optedOut } = await resumeSite(store, siteIn(c), { seen });
      const { why } = await getSite(store, site);
      const words = [
        wasPaused ? `Resumed ${site}.` : `${site} was not paused.`,
        stoppedUntil && `It refused us, so it stays stopped until ${isoTime(stoppedUntil).slice(0, 10)}.`,
        optedOut && "It has opted out, so it is still not fetched.",
      ].filter(Boolean).join(" ");
      return stoppedUntil || optedOut ? { warn: words } : why ? { warn: `${words} However, ${why}.` } : words;
    }),
  );
}

async function sitePage(c: Context, { store, policy }: WebDeps, site: string): Promise<Html> {
  const { db } = store;
  const status = await getSite(store, site);
  const now = await store.now();
  const feed = await lastFeed(store.db, site);
  const { requests, next } = await timelineOf(db, site, { before: idParameter(c, "before"), limit: REQUESTS_SHOWN });
  const spending = await spendingOf(db, policy, site, now);
  const { origins, more } = await rulesOf(db, policy.identity.name, site);
  const nextAt = status.nextRequestAt && Date.parse(status.nextRequestAt);
  const seen = (await pausedAt(store, site))?.toString();
  const [verb, label] = seen === undefined ? ["pause", "Pause this site"] : ["resume", "Resume this site"];
  const query = new URLSearchParams({ site });
  return consolePage(
    c,
    policy,
    { title: site },
    html`
      <div class="heading">
        <h1>${shownHost(site)}</h1>
        ${stateBadge(status.state)}
        ${postForm(c, `${sitePath(site)}/${verb}`, html`<button class="quiet small">${label}</button>`, {
          hidden: { seen },
        })}
      </div>
      ${status.why && html`<p class="about">${sentence(status.why)}</p>`}
      ${status.warnings.map((warning) => notice("warn", sentence(warning)))}
      <div class="pair">
        <section class="card">
          <h2>Progress</h2>
          ${facts({
            "Next request": nextAt
              ? html`${dueTime(nextAt, now)} <span class="muted">(${time(nextAt, { seconds: true })})</span>`
              : "None is planned",
            "URLs waiting": number(status.queued),
            "Requests": `${number(status.requests)} so far`,
            "Budget": spending.length > 0 ? budgetView(spending) : "No limit",
            "Records": html`<a href="/records?${query}">${count(status.records, "live record")}</a>
            ${!status.why && status.whyNothing && hint(sentence(status.whyNothing))}`,
            "Suggestions": policy.promises["owner-confirms"] &&
              html`<a href="/review/${encodeURIComponent(site)}">Review them</a>`,
            "Quality": html`<a href="${sitePath(site)}/quality">How full its records are</a>`,
            "Health": html`<a href="${sitePath(site)}/health">See what its owner could fix</a>`,
          })}
        </section>
        <section class="card">
          <h2>Its rules</h2>
          ${origins.map((origin) => rulesView(origin, policy.identity.name, now))}
          ${origins.length === 0 && html`<p class="muted">Its robots.txt has not been read.</p>`}
          ${more > 0 &&
            html`<p class="muted">And ${
              count(more, "more origin")
            }. <code>houseguest explain URL</code> gives the rule for any address.</p>`}
        </section>
      </div>
      ${feed && lastFeedView(feed, now)}
      <h2>Timeline</h2>
      ${gapPlot(requests)} ${timelineTable(requests)} ${pager(c, "before", next, "Earlier requests")}
    `,
  );
}

function budgetView(spending: Spending[]): Html {
  const meters = spending.map(({ what, spent, allowed }) => {
    const words = `${number(spent)} of ${number(allowed)} ${SPENT_ON[what]}`;
    return html`${words} <meter value="${spent}" max="${allowed}" aria-label="${words}"></meter>`;
  });
  return html`${meters} <span class="hint">in the last ${spellDuration(TERMS.budgetWindow)}</span>`;
}

function rulesView(origin: OriginRules, bot: string, now: number): Html {
  const { robots_at, rules, more } = origin;
  const read = robots_at !== null && html`Read ${relativeTime(robots_at, now)}.`;
  const lines = rules.map(({ line, text }) => html`<span>${line}</span>${text}${"\n"}`);
  return html`
    <p class="long">${safeLink(`${origin.origin}/robots.txt`)}
      <span class="hint">${read} ${meaningOf(origin, bot)}</span></p>
    ${rules.length > 0 &&
      html`<pre class="rules" tabindex="0">${lines}${more > 0 && `… and ${count(more, "more line")}`}</pre>`}
  `;
}

function meaningOf({ robots_failures, robots_detail, status, rules, named }: OriginRules, bot: string): string {
  if (robots_failures > 0) return `The last try failed (${robots_detail}), so nothing is fetched here.`;
  if (rules.length > 0) return named ? `These lines are for ${bot} by name:` : "These lines are for all bots:";
  return status !== null && status >= 400
    ? `It answered ${status}, so there are no rules.`
    : `It has no rules for ${bot}.`;
}

const FORMATS: Record<string, string> = {
  blm: "BLM",
  rightmove: "Rightmove JSON",
  merchant: "Google Merchant XML",
  table: "CSV or TSV",
};
const ROWS_SHOWN = 10;

/** A site's last feed, for its page. */
function lastFeedView(feed: LastFeed, now: number): Html {
  const { format, received_at, accepted_at, refusal, report } = feed;
  const warned = report ? report.warnings.length + (report.moreWarnings ?? 0) : 0;
  return html`
    <h2 id="feed">Its last feed</h2>
    ${refusal && notice("bad", `It was refused. ${refusal}`)}
    <section class="card">
      ${facts({
        "Received": relativeTime(received_at, now),
        "Format": FORMATS[format ?? ""],
        "Result": report ? summaryOf(report) : "Nothing changed",
        "Headings read": report && headingsOf(report).read,
        "Headings ignored": report && headingsOf(report).ignored,
        "Last accepted": accepted_at !== received_at && (accepted_at ? relativeTime(accepted_at, now) : "Never"),
      })}
    </section>
    ${report && notesView(count(rejectedCount(report), "rejected row"), report.rejected)}
    ${report && notesView(`${count(warned, "value")} left out`, report.warnings)}
  `;
}

function notesView(title: string, notes: RowNote[]): Html | undefined {
  if (notes.length === 0) return undefined;
  const listOf = (some: RowNote[]): Html =>
    html`<div class="card">${facts(some.map(({ row, reason }): [string, string] => [`Row ${row}`, reason]))}</div>`;
  const rest = notes.slice(ROWS_SHOWN);
  return html`
    <h3>${title}</h3>
    ${listOf(notes.slice(0, ROWS_SHOWN))}
    ${rest.length > 0 &&
      html`<details><summary>The next ${count(rest.length, "row")}</summary>${listOf(rest)}</details>`}
  `;
}
