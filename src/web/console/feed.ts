import { html } from "hono/html";
import { count } from "../../core/text.ts";
import { type LastFeed, rejectedCount, type RowNote, summaryOf } from "../../records/feeds/report.ts";
import { type Html, notice } from "../shell.ts";
import { facts, relativeTime } from "./parts.ts";

const FORMATS: Record<string, string> = {
  blm: "BLM",
  rightmove: "Rightmove JSON",
  merchant: "Google Merchant XML",
  table: "CSV or TSV",
};
const ROWS_SHOWN = 10;

/** A site's last feed, for its page. */
export function lastFeedView(feed: LastFeed, now: number): Html {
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
