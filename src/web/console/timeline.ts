import { html } from "hono/html";
import { count } from "../../core/text.ts";
import { formatDuration, isoTime, type Milliseconds, SECOND } from "../../core/time.ts";
import { type Answer, answerOf } from "../../operations/log/traffic.ts";
import type { TimedRequest } from "../../operations/sites/site-detail.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Row } from "../../store/schema.ts";
import { type Html, safeLink } from "../shell.ts";
import { badge, type Cell, table, time, type Tone } from "./parts.ts";
import { plot, roundedUp } from "./plots.ts";

const MIN_SLOTS = 20;

const TONES: Record<Answer, Tone> = {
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
    steps: timed.map(({ promised }, index) => ({ from: index / slots, value: promised })),
  });
}

export function timelineTable(requests: readonly TimedRequest[]): Html {
  const rows = requests.map((request): Cell[] => {
    const { started_at, ended_at, url, gap, promised } = request;
    return [
      html`<span class="long">${safeLink(url, url.replace(/^https?:\/\//, ""))}</span>`,
      answerCell(request),
      time(started_at, { seconds: true }),
      ended_at !== null && lengthText(ended_at - started_at),
      gap !== undefined && (isShort(request) ? badge("bad", lengthText(gap)) : lengthText(gap)),
      lengthText(promised),
    ];
  });
  return table(["URL", "Answer", "Sent", "#Took", "#Gap before", "#Promised"], rows, "No request is in the log.");
}

export function answerCell({ outcome, status }: Pick<Row<"requests">, "outcome" | "status">): Html {
  const answer = answerOf({ outcome, status });
  if (!answer) return badge("plain", "no answer yet");
  return html`${badge(TONES[answer], String(status ?? "failed"))} ${wordsFor({ reason: outcome })}`;
}

function isShort({ gap, promised }: TimedRequest): boolean {
  return gap! < promised;
}

function lengthText(length: Milliseconds): string {
  return length !== 0 && length < SECOND ? `${length}ms` : formatDuration(length);
}
