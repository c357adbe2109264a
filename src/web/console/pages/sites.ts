// The list of sites, and each site's page and health report.
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { TERMS } from "../../../core/promises.ts";
import { shownHost } from "../../../core/site.ts";
import { count } from "../../../core/text.ts";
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
import { searchForm } from "../../form-view.ts";
import { healthFile, healthView } from "../../health-view.ts";
import { type Html, notice, safeLink } from "../../shell.ts";
import type { ConsoleDeps } from "../background.ts";
import { action, consolePage } from "../frame.ts";
import {
  buttonForm,
  type Cell,
  dueTime,
  facts,
  hint,
  hostParameter,
  idParameter,
  number,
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

export function sitesRoutes(app: Hono, { store, policy }: WebDeps): void {
  app.get("/sites", async (c) => {
    const now = await store.now();
    const [typed, state] = [hostParameter(c, "q"), parameter(c, "state")];
    const { items, next } = await listSites(store, {
      text: typed,
      state,
      after: parameter(c, "after"),
      limit: ON_A_PAGE,
    });
    const states = Object.keys(STATE_TONES).map((state) => [state, stateLabel(state as SiteState)]);
    const content = html`
      <h1>Sites</h1>
      ${searchForm(c, (box) =>
        html`
          ${box({ name: "q", label: "Name or address", kind: "address" })}
          ${box({ name: "state", label: "State", kind: "menu", choices: { "": "Any", ...Object.fromEntries(states) } })}
          <button>Find</button>
        `)}
      ${table(
        ["Site", "State", "#Records", "#Queued", "#Requests", "Next request"],
        items.map((status) => rowOf(status, now)),
        typed || state ? "No site matches." : "There are no sites yet. They appear when a crawl starts.",
      )}
      ${pager(c, "after", next)}
    `;
    return c.html(consolePage(c, policy, { title: "Sites" }, content));
  });
}

function rowOf(status: SiteStatus, now: number): Cell[] {
  const { site, state, records, queued, requests, nextRequestAt } = status;
  const remark = status.why ?? status.whyNothing ?? status.warnings[0];
  return [
    html`${siteLink(site)} ${remark && hint(sentence(remark))}`,
    stateBadge(state),
    ...[records, queued, requests].map(number),
    nextRequestAt ? dueTime(Date.parse(nextRequestAt), now) : "none",
  ];
}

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
  app.post("/sites/:site/pause", action(back, async (_, c) => `Paused ${await pauseSite(store, siteIn(c))}.`));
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
  const content = html`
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
  `;
  return consolePage(c, policy, { title: site }, content);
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

export function healthRoutes(app: Hono, { policy, background }: ConsoleDeps): void {
  const reports = background.jobs(siteHealth);
  app.get("/sites/:site/health", async (c) => {
    const site = siteIn(c);
    const { done, working } = await reports.latest(site, MINUTE);
    const report = done && ofKnownSite(site, done.result);
    if (report && c.req.query("format") === "html") {
      return c.html(healthFile(report, policy.identity), 200, {
        "content-disposition": 'attachment; filename="health.html"',
      });
    }
    const content = html`
      <p class="crumb">${siteLink(site)}</p>
      <h1>Health</h1>
      ${report
        ? html`${healthView(report)}<p><a href="?format=html">Save it as one file, to send to the owner</a></p>`
        : html`<p class="empty">Reading the site's visits. This page refreshes until that is done.</p>`}
    `;
    return c.html(
      consolePage(c, policy, { title: `Health of ${site}`, refreshSeconds: working ? 2 : undefined }, content),
    );
  });
}
