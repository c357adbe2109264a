import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { capitalised, count, figure } from "../../../core/text.ts";
import { DAY, formatDuration, HOUR, isoTime, type Milliseconds, MINUTE } from "../../../core/time.ts";
import { type Answer, ANSWERS, type Period, SAMPLE_SIZE, Traffic } from "../../../operations/log/traffic.ts";
import type { SiteState } from "../../../operations/sites/site-state.ts";
import { type Totals, totalsOf } from "../../../operations/sites/totals.ts";
import { failingWebhooks } from "../../../operations/webhooks/status.ts";
import { dueTakedowns } from "../../../registers/takedowns/register.ts";
import { badge, type Cell, type Html, notice } from "../../shell.ts";
import type { ConsoleDeps } from "../background.ts";
import { show } from "../frame.ts";
import { parameter, relativeTime, stateBadge, withParameters } from "../parts.ts";
import { compact, type Ink, plot, roundedUp } from "../plots.ts";
import { auditSummary } from "./audit.ts";
import { burstWarning } from "./registers.ts";
import { nextStep, takedownLink } from "./takedowns.ts";

interface Range {
  period: Milliseconds;
  periods: number;
  each: string;
  /** The part of an ISO time that labels the axis. */
  label: [number, number];
}

const RANGES: Record<string, Range> = {
  hour: { period: MINUTE, periods: 60, each: "minute", label: [11, 16] },
  day: { period: 30 * MINUTE, periods: 48, each: "half hour", label: [11, 16] },
  week: { period: 4 * HOUR, periods: 42, each: "4 hours", label: [5, 16] },
  month: { period: DAY, periods: 30, each: "day", label: [5, 10] },
};

const ANSWER_INKS: Record<Answer, Ink> = {
  read: "main",
  unchanged: "pale",
  redirect: "blue",
  missing: "grey",
  refused: "amber",
  failed: "red",
};

const DUE_SHOWN = 5;

export function overviewRoutes(app: Hono, deps: ConsoleDeps): void {
  const traffic = new Traffic(deps.store);
  // Counted ahead, so that the first view is as quick as the rest. If it fails, that view will too, and say why.
  Array.fromAsync(Object.values(RANGES), ({ period, periods }) => traffic.periods(period, periods, deps.whenQuiet))
    .catch(() => {});
  app.get("/", (c) => overviewPage(c, deps, traffic));
}

async function overviewPage(c: Context, deps: ConsoleDeps, traffic: Traffic): Promise<Response> {
  const { store, policy } = deps;
  const now = await store.now();
  const totals = await totalsOf(store, policy);
  const asked = parameter(c, "range") ?? "";
  const range = Object.hasOwn(RANGES, asked) ? asked : (totals.firstRequestAt ?? now) > now - HOUR ? "hour" : "day";
  const periods = await traffic.periods(RANGES[range].period, RANGES[range].periods);
  const sent = periods.reduce((sum, { requests }) => sum + requests, 0);
  const isLive = parameter(c, "still") === undefined;
  const liveSwitch = withParameters(c, { still: isLive ? 1 : undefined });
  const lastRequest = totals.lastRequestAt === null ? "None yet" : relativeTime(totals.lastRequestAt, now);
  const content = html`
    <div class="heading">
      <h1>Overview</h1>
      ${totals.running ? badge("good", "Crawling now") : badge("plain", "No crawl running")}
      <nav class="tabs" aria-label="Period">
        ${rangeTabs(c, range)} <a href="${liveSwitch}">${isLive ? "Hold still" : "Go live"}</a>
      </nav>
    </div>
    ${await burstWarning(store)}
    ${(await failingWebhooks(store, policy)).map(({ words }) => notice("bad", words))}
    <div class="tiles">
      ${tile("Requests", figure(sent), `in the last ${range}; ${figure(totals.requests)} ever`)}
      ${tile("Live records", figure(totals.liveRecords), html`<a href="/records">Search them</a>`)}
      ${backlogTile(totals)} ${tile("Last request", lastRequest, runNote(totals, now))}
    </div>
    <div class="pair">
      ${plots(periods, RANGES[range])}
      <section class="card">
        <h2>Standing</h2>
        <ul class="lines">
          <li><a href="/audit">Audit</a> ${auditSummary(deps, now, totals.requests > 0)}</li>
          ${await takedownLines(deps, now)} ${stateLines(totals)}
        </ul>
      </section>
    </div>
  `;
  return show(c, "Overview", content, isLive && (totals.running ? 5 : 30));
}

function tile(label: string, value: Cell, note: Cell): Html {
  return html`<div class="tile"><span>${label}</span><strong>${value}</strong><span>${note}</span></div>`;
}

function backlogTile({ waiting, held, active, timeLeft }: Totals): Html {
  const notes = [
    waiting > 0 && `on ${count(active, "site")}; at least ${formatDuration(timeLeft)} to go`,
    held > 0 && `${figure(held)}${waiting > 0 ? " more" : ""} held on sites that are not being fetched`,
  ];
  return tile("URLs waiting", figure(waiting), notes.filter(Boolean).join("; ") || "Nothing is queued");
}

async function takedownLines({ store, policy }: ConsoleDeps, now: number): Promise<Html[]> {
  const due = await dueTakedowns(store.db, now);
  const all = (words: string, state?: Html): Html => html`<li><a href="/takedowns">${words}</a> ${state}</li>`;
  if (due.length === 0) return policy.promises.takedown ? [all("Takedowns", badge("good", "None due"))] : [];
  const lines = due.slice(0, DUE_SHOWN).map((takedown) =>
    html`<li><span>Takedown ${takedownLink(takedown)}</span> ${nextStep(takedown, now)}</li>`
  );
  return due.length > DUE_SHOWN ? [...lines, all(count(due.length - DUE_SHOWN, "more open takedown"))] : lines;
}

function rangeTabs(c: Context, current: string): Html[] {
  return Object.keys(RANGES).map((range) => {
    const [href, isCurrent] = [withParameters(c, { range }), String(range === current)];
    return html`<a href="${href}" aria-current="${isCurrent}">${capitalised(range)}</a>`;
  });
}

function runNote({ lastRun, running }: Totals, now: number): Html {
  if (!lastRun) return html`Start with <code>houseguest crawl</code>`;
  if (lastRun.ended_at !== null) return html`The last run ended ${relativeTime(lastRun.ended_at, now)}`;
  return html`${running ? "This" : "The last"} run began ${relativeTime(lastRun.started_at, now)}`;
}

function stateLines({ sites }: Totals): Html[] {
  return Object.entries(sites).sort(([, a], [, b]) => b - a).map(([state, total]) =>
    html`<li><a href="/sites?state=${state}">${count(total, "site")}</a> ${stateBadge(state as SiteState)}</li>`
  );
}

function plots(periods: Period[], { each, label }: Range): Html[] {
  const timeOf = ({ startAt }: Period, [from, to]: [number, number]): string =>
    isoTime(startAt).slice(from, to).replace("T", " ");
  const times = periods.filter((_, index) => index % (periods.length / 6) === 0).map((period) => timeOf(period, label));

  function stacked(
    title: string,
    summary: string,
    series: { label: string; ink: Ink; of(period: Period): number }[],
    asShares: boolean = false,
  ): Html {
    const totals = periods.map((period) => series.reduce((sum, { of }) => sum + of(period), 0));
    const amountsIn = (period: Period): string[] =>
      series.filter(({ of }) => of(period) > 0).map(({ label, of }) => `${figure(of(period))} ${label}`);
    const bars = periods.map((period, index) => ({
      tip: `${timeOf(period, [0, 16])}: ${amountsIn(period).join(", ") || "none"}`,
      parts: series.map(({ ink, of }) => ({ ink, value: asShares ? 100 * of(period) / totals[index] : of(period) })),
    }));
    const write = asShares ? (share: number): string => `${share}%` : compact;
    const top = asShares ? 100 : roundedUp(Math.max(...totals));
    return plot({ title, summary, times, bars, range: [0, top], write, legend: series.length > 1 ? series : [] });
  }

  const sampling = periods.some(({ sampled }) => sampled) ? `, from samples of ${SAMPLE_SIZE}` : "";
  const answers = ANSWERS.map((answer) => (
    { label: answer, ink: ANSWER_INKS[answer], of: (period: Period): number => period.answers[answer] }
  ));
  const changes = ([["added", "main"], ["updated", "blue"], ["withdrawn", "amber"]] as const).map(([label, ink]) => (
    { label, ink, of: (period: Period): number => period.changes[label] }
  ));
  return [
    stacked("Requests", `sent each ${each}`, [{ label: "requests", ink: "main", of: ({ requests }) => requests }]),
    stacked("Answers", `by share${sampling}`, answers, true),
    stacked("Records", `changed each ${each}`, changes),
  ];
}
