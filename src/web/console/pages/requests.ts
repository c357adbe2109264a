// The request log: the page that looks a request up, and a site's timeline.
import type { Hono } from "hono";
import { html } from "hono/html";
import { capitalised, count } from "../../../core/text.ts";
import { formatDuration, isoTime, type Milliseconds, SECOND } from "../../../core/time.ts";
import { latestRequests, type LoggedRequest } from "../../../operations/log/requests.ts";
import { type NearMiss, type Trace, traceRequest } from "../../../operations/log/trace.ts";
import { type Answer, answerOf, type Logged } from "../../../operations/log/traffic.ts";
import type { TimedRequest } from "../../../operations/sites/site-detail.ts";
import { wordsFor } from "../../../store/reasons.ts";
import { button, searchForm } from "../../form-view.ts";
import { lookUp } from "../../forms.ts";
import { badge, type Cell, hint, type Html, notice, type Tone } from "../../shell.ts";
import type { ConsoleDeps } from "../background.ts";
import { show } from "../frame.ts";
import { empty, parameter, table, time, urlCell } from "../parts.ts";
import { plot, roundedUp } from "../plots.ts";

const LATEST_SHOWN = 30;
const TONES = { ours: "good", "not ours": "bad", "cannot tell": "warn" } as const;

const DIFFERENCES: Record<NearMiss["differs"], string> = {
  spelling: "Another scheme, port or www",
  host: "Another host of the site",
  query: "The path or query is a little different",
  time: "At another time",
};

export function requestsRoutes(app: Hono, { store, background }: ConsoleDeps): void {
  const traces = background.jobs((store, query) => traceRequest(store, JSON.parse(query)));
  app.get("/requests", async (c) => {
    let refreshSeconds: number | undefined;
    const result = await lookUp(c, async () => {
      const [at, url, site, ip] = ["at", "url", "site", "ip"].map((name) => parameter(c, name));
      const query = { line: c.req.query("line")?.replaceAll("\0", "").trim() || undefined, at, url, site, ip };
      if (!Object.values(query).some(Boolean)) {
        return html`<h2>The latest requests</h2>${requestTable(await latestRequests(store, LATEST_SHOWN))}`;
      }
      const { done, working } = await traces.latest(JSON.stringify(query), 10 * SECOND);
      if (working) refreshSeconds = 1;
      return working ? empty("Searching the log…") : traceView(done!.result);
    });
    const form = searchForm(c, [
      { name: "line", label: "A whole line of their log", kind: "lines" },
      { name: "at", label: "Time", placeholder: "25/Dec/2026:19:35:48" },
      { name: "url", label: "URL or path", placeholder: "/p/ab-12", kind: "address" },
      { name: "site", label: "Site, for a path", placeholder: "shop.example", kind: "address" },
      { name: "ip", label: "From IP address", placeholder: "203.0.113.7" },
      button("Look it up"),
    ]);
    const content = html`
      <h1>Was this request ours?</h1>
      <p class="about">Paste the line that a site's owner sent you, or give the time and what else you have.</p>
      ${form} ${result}
    `;
    return show(c, "Was this request ours?", content, refreshSeconds);
  });
}

function traceView({ answer, why, notes, requests, nearMisses }: Trace): Html {
  const verdict = html`<b>${capitalised(answer)}.</b> ${[why, ...notes].join(" ")}`;
  return html`
    <div tabindex="-1" autofocus>${notice(TONES[answer], verdict)}</div>
    ${requests.length > 0 && requestTable(requests)}
    ${nearMisses.length > 0 && html`<h2>Near misses</h2>${requestTable(nearMisses)}`}
  `;
}

function requestTable(requests: (LoggedRequest & Partial<NearMiss>)[]): Html {
  const rows = requests.map((request): Cell[] => [
    html`${urlCell(request.url)} ${hint(request.differs && DIFFERENCES[request.differs])}`,
    answerCell(request),
    time(request.startedAt, { seconds: true }),
    request.localAddress,
    request.remoteAddress,
    request.keyId ? "yes" : "no",
  ]);
  return table(["URL", "Answer", "Sent", "From", "To", "Signed"], rows, "The log is empty.");
}

const MIN_SLOTS = 20;

const ANSWER_TONES: Record<Answer, Tone> = {
  read: "good",
  unchanged: "good",
  redirect: "plain",
  missing: "plain",
  refused: "warn",
  failed: "bad",
};

/** The gap before each request, against the gap that was promised. `requests` are newest first. */
export function gapPlot(requests: readonly TimedRequest[]): Html | undefined {
  const timed = requests.filter((request) => request.gap !== undefined).reverse();
  if (timed.length === 0) return undefined;
  // A rest between two runs would flatten all the other bars, so it is cut off at the top.
  const usual = timed.map(({ gap }) => gap!).sort((a, b) => a - b)[Math.floor((timed.length - 1) * 0.75)];
  const top = roundedUp(1.25 * Math.max(usual, ...timed.map(({ promised }) => promised), 10));
  const short = timed.filter(isShort).length;
  const slots = Math.max(MIN_SLOTS, timed.length);
  return plot({
    title: "Gaps",
    summary: `before ${count(timed.length, "request")}; ${short === 0 ? "none" : short} shorter than promised`,
    range: [0, top],
    write: lengthText,
    slots,
    times: [0, 1, 2, 3].map((quarter) => timed[Math.floor(quarter * slots / 4)])
      .map((request) => request ? isoTime(request.started_at).slice(5, 19).replace("T", " ") : ""),
    legend: [
      { label: "gap kept", ink: "main" },
      { label: "longer than the scale", ink: "pale" },
      { label: "too short", ink: "red" },
      { label: "promised", ink: "line" },
    ],
    bars: timed.map((request) => ({
      tip: `${lengthText(request.gap!)} before ${request.url}`,
      parts: [{
        value: Math.max(request.gap!, top / 50),
        ink: isShort(request) ? "red" : request.gap! > top ? "pale" : "main",
      }],
    })),
    lines: [{ steps: timed.map(({ promised }, index) => ({ from: index / slots, value: promised })) }],
  });
}

export function timelineTable(requests: readonly TimedRequest[]): Html {
  const rows = requests.map((request): Cell[] => {
    const { started_at, ended_at, url, gap, promised } = request;
    return [
      urlCell(url, url.replace(/^https?:\/\//, "")),
      answerCell(request),
      time(started_at, { seconds: true }),
      ended_at !== null && lengthText(ended_at - started_at),
      gap !== undefined && (isShort(request) ? badge("bad", lengthText(gap)) : lengthText(gap)),
      lengthText(promised),
    ];
  });
  return table(["URL", "Answer", "Sent", "#Took", "#Gap before", "#Promised"], rows, "No request is in the log.");
}

function answerCell({ outcome, status }: Logged): Html {
  const answer = answerOf({ outcome, status });
  if (!answer) return badge("plain", "no answer yet");
  return html`${badge(ANSWER_TONES[answer], String(status ?? "failed"))} ${wordsFor({ reason: outcome! })}`;
}

function isShort({ gap, promised }: TimedRequest): boolean {
  return gap! < promised;
}

function lengthText(length: Milliseconds): string {
  return length !== 0 && length < SECOND ? `${length}ms` : formatDuration(length);
}
