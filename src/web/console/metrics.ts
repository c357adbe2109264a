// Prometheus's text format. The number of series is bounded.
import type { Hono } from "hono";
import { MINUTE, SECOND } from "../../core/time.ts";
import { periodOf } from "../../operations/log/traffic.ts";
import { qualityTotals } from "../../operations/sites/quality.ts";
import { hitRates, totalsOf } from "../../operations/sites/totals.ts";
import { countOptOuts } from "../../registers/opt-outs.ts";
import { dueTakedowns } from "../../registers/takedowns/register.ts";
import type { SiteState } from "../../store/tables/sites.ts";
import type { ConsoleDeps } from "./background.ts";
import { latestAudit } from "./pages/audit.ts";
import { isCheckingQuality } from "./pages/quality.ts";
import { STATE_TONES } from "./parts.ts";

const RECENT = 5 * MINUTE;
const MOST_SITES = 1000;

export function metricsRoutes(app: Hono, deps: ConsoleDeps): void {
  const { store, policy } = deps;
  app.get("/metrics", async (c) => {
    const now = await store.now();
    const totals = await totalsOf(store, policy);
    const { answers } = await periodOf(store, now - RECENT, now + 1);
    const due = await dueTakedowns(store.db, now);
    const optOuts = await countOptOuts(store.db);
    const report = (await latestAudit(deps)).done?.result;
    const sites = Object.keys(STATE_TONES).map((state) => [state, totals.sites[state as SiteState] ?? 0]);
    const breaches = report?.promises.map(({ promise, breaches }) => [promise, breaches]);
    await isCheckingQuality(deps);
    const quality = await qualityTotals(store);
    const fill = Object.entries(quality.fill).map(([field, share]) => [hyphenated(field), share]);
    const hits = await hitRates(store, MOST_SITES);
    const overdue = due.filter(({ overdue }) => overdue);
    const text = [
      metric("requests_total", "Requests admitted since the database was made.", totals.requests),
      metric("recent_answers", "Answers in the last five minutes, from a sample when there are many.", {
        answer: answers,
      }),
      metric("sites", "Sites in each state.", { state: Object.fromEntries(sites) }),
      metric("live_records", "Records that an export would give.", totals.liveRecords),
      metric("sites_with_warnings", "Sites with any quality warning.", quality.warned),
      metric("quality_warnings", "Sites with each quality warning.", { code: quality.byCode }),
      metric("field_fill_ratio", "The share of records that have each field.", { field: Object.fromEntries(fill) }),
      metric("revisit_hit_ratio", "Of a site's revisits that brought a whole page, the share that needed no parsing.", {
        site: hits,
      }),
      metric("queued_urls", "URLs that are due and waiting.", totals.waiting),
      metric("backlog_seconds", "The slowest site's queue at its gap.", totals.timeLeft / SECOND),
      metric("crawl_running", "1 while a crawl is running.", Number(totals.running)),
      metric("last_request_timestamp_seconds", "When the last request was sent.", inSeconds(totals.lastRequestAt)),
      metric("opt_outs", "Opt-outs in force.", optOuts),
      metric("takedowns_open", "Takedown requests that are open.", due.length),
      metric("takedowns_overdue", "Takedown requests that are past a deadline.", overdue.length),
      metric("audit_breaches", "Breaches in the latest audit.", breaches && { promise: Object.fromEntries(breaches) }),
      metric("audit_timestamp_seconds", "When the latest audit began.", inSeconds(report && Date.parse(report.at))),
    ];
    return c.body(text.join(""), 200, { "content-type": "text/plain; version=0.0.4; charset=utf-8" });
  });
}

/** `values` is one number, or by a label's name one for each of its values. Without any, the metric is left out. */
function metric(shortName: string, help: string, values?: number | Record<string, Record<string, number>>): string {
  if (values === undefined) return "";
  const name = `houseguest_${shortName}`;
  const samples = typeof values === "number"
    ? [`${name} ${values}`]
    : Object.entries(values).flatMap(([label, series]) =>
      Object.entries(series).map(([key, value]) => `${name}{${label}=${JSON.stringify(key)}} ${value}`)
    );
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return [`# HELP ${name} ${help}`, `# TYPE ${name} ${type}`, ...samples, ""].join("\n");
}

/** As every other label's values are written. */
function hyphenated(field: string): string {
  return field.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
}

function inSeconds(at: number | null | undefined): number | undefined {
  return at ? at / SECOND : undefined;
}
