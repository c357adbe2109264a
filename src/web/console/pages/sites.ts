// The list of sites, and each site's page and health report.
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { TERMS } from "../../../core/promises.ts";
import { shownHost } from "../../../core/site.ts";
import { count, figure } from "../../../core/text.ts";
import { isoTime, MINUTE, spellDuration } from "../../../core/time.ts";
import { siteHealth } from "../../../operations/health/health.ts";
import {
  type OriginRules,
  rulesOf,
  type Spending,
  spendingOf,
  timelineOf,
} from "../../../operations/sites/site-detail.ts";
import type { SiteState } from "../../../operations/sites/site-state.ts";
import { getSite, listSites, ofKnownSite, type SiteStatus } from "../../../operations/sites/site-status.ts";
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
import { button, searchForm } from "../../form-view.ts";
import { healthFile, healthView } from "../../health-view.ts";
import { type Cell, facts, hint, type Html, notice, safeLink } from "../../shell.ts";
import type { ConsoleDeps } from "../background.ts";
import { post, show } from "../frame.ts";
import {
  buttonForm,
  dueTime,
  empty,
  hostParameter,
  idParameter,
  pager,
  parameter,
  relativeTime,
  sentence,
  siteIn,
  siteLink,
  sitePath,
  STATE_TONES,
  stateBadge,
  stateLabel,
  table,
  time,
} from "../parts.ts";
import { gapPlot, timelineTable } from "./requests.ts";

const ON_A_PAGE = 30;

export function siteRoutes(app: Hono, deps: ConsoleDeps): void {
  const { store, policy } = deps;
  const back = (c: Context): string => sitePath(siteIn(c));
  app.get("/sites", async (c) => show(c, "Sites", await listView(c, deps)));
  app.get("/sites/:site", async (c) => show(c, siteIn(c), await siteView(c, deps, siteIn(c))));
  post(app, "/sites/:site/pause", back, async (_, c) => `Paused ${await pauseSite(store, siteIn(c))}.`);
  post(app, "/sites/:site/resume", back, async ({ seen }, c) => {
    const { site, wasPaused, stoppedUntil, optedOut } = await resumeSite(store, siteIn(c), { seen });
    const { why } = await getSite(store, site);
    const words = [
      wasPaused ? `Resumed ${site}.` : `${site} was not paused.`,
      stoppedUntil && `It refused us, so it stays stopped until ${isoTime(stoppedUntil).slice(0, 10)}.`,
      optedOut && "It has opted out, so it is still not fetched.",
    ].filter(Boolean).join(" ");
    return stoppedUntil || optedOut ? { warn: words } : why ? { warn: `${words} However, ${why}.` } : words;
  });

  const reports = deps.background.jobs(siteHealth);
  app.get("/sites/:site/health", async (c) => {
    const site = siteIn(c);
    const { done, working } = await reports.latest(site, MINUTE);
    const report = done && ofKnownSite(site, done.result);
    if (report && c.req.query("format") === "html") {
      c.header("content-disposition", 'attachment; filename="health.html"');
      return c.html(healthFile(report, policy.identity));
    }
    const content = report
      ? html`${healthView(report)}<p><a href="?format=html">Save it as one file, to send to the owner</a></p>`
      : empty("Reading the site's visits. This page refreshes until that is done.");
    const heading = html`
      <p class="crumb">${siteLink(site)}</p>
      <h1>Health</h1>
    `;
    return show(c, `Health of ${site}`, html`${heading} ${content}`, working && 2);
  });
}

async function listView(c: Context, { store }: WebDeps): Promise<Html> {
  const now = await store.now();
  const [typed, state] = [hostParameter(c, "q"), parameter(c, "state")];
  const after = parameter(c, "after");
  const { items, next } = await listSites(store, { text: typed, state, after, limit: ON_A_PAGE });
  const rows = items.map((status) => rowOf(status, now));
  const states = Object.keys(STATE_TONES).map((state) => [state, stateLabel(state as SiteState)]);
  const form = searchForm(c, [
    { name: "q", label: "Name or address", kind: "address" },
    { name: "state", label: "State", kind: "menu", choices: { "": "Any", ...Object.fromEntries(states) } },
    button("Find"),
  ]);
  const nothing = typed || state ? "No site matches." : "There are no sites yet. They appear when a crawl starts.";
  return html`
    <h1>Sites</h1>
    ${form} ${table(["Site", "State", "#Records", "#Queued", "#Requests", "Next request"], rows, nothing)}
    ${pager(c, "after", next)}
  `;
}

function rowOf(status: SiteStatus, now: number): Cell[] {
  const { site, state, records, queued, requests, nextRequestAt } = status;
  const remark = status.why ?? status.whyNothing ?? status.warnings[0];
  return [
    html`${siteLink(site)} ${remark && hint(sentence(remark))}`,
    stateBadge(state),
    ...[records, queued, requests].map(figure),
    nextRequestAt ? dueTime(Date.parse(nextRequestAt), now) : "none",
  ];
}

const REQUESTS_SHOWN = 50;

const SPENT_ON: Record<Spending["what"], string> = {
  requests: "requests",
  discovery: "for discovery",
  competitor: "pages of a competitor",
};

async function siteView(c: Context, { store, policy }: WebDeps, site: string): Promise<Html> {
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
  const rest = `And ${count(more, "more origin")}.`;
  return html`
    <div class="heading">
      <h1>${shownHost(site)}</h1>
      ${stateBadge(status.state)}
      ${buttonForm(c, `${sitePath(site)}/${verb}`, label, { seen })}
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
          "URLs waiting": figure(status.queued),
          "Requests": `${figure(status.requests)} so far`,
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
          html`<p class="muted">${rest} <code>houseguest explain URL</code> gives the rule for any address.</p>`}
      </section>
    </div>
    ${feed && lastFeedView(feed, now)}
    <h2>Timeline</h2>
    ${gapPlot(requests)} ${timelineTable(requests)} ${pager(c, "before", next, "Earlier requests")}
  `;
}

function budgetView(spending: Spending[]): Html {
  const meters = spending.map(({ what, spent, allowed }) => {
    const words = `${figure(spent)} of ${figure(allowed)} ${SPENT_ON[what]}`;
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
