import type { AuditReport } from "../../audit/audit.ts";
import type { CrawlRecord, Fields } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import { fieldLabel, valueText } from "../../operations/review/values.ts";
import { priceText } from "../../parse/values/money.ts";
import type { Preset } from "../../policy/policy.ts";
import { print, printTable } from "../output.ts";
import type { RefreshView } from "./refresh.ts";
import type { SiteView, Tour } from "./tour.ts";

const BOTS: Record<Preset, string> = {
  parts: "a bot that compares prices",
  business: "a bot that suggests facts to a business's owner",
  property: "a bot for a property search",
};

/** The fields that fit on a line. */
const COLUMNS = {
  parts: ["name", "sku", "mpn", "price", "availability", "delivery"],
  property: ["transaction", "price", "propertyType", "bedrooms", "address", "advertiser"],
};

export async function showTour({ preset, gapMs, suggestions, records, refresh, sites, audit }: Tour): Promise<void> {
  await print();
  await print(`== ${preset}: ${BOTS[preset]} ==`);
  if (preset === "business") await showProfile(suggestions, records);
  else await showRecords(records, COLUMNS[preset]);
  if (refresh) await showRefresh(refresh);
  for (const site of sites) await showLog(site, gapMs);
  await showAudit(audit);
}

async function showRecords(records: CrawlRecord[], fields: string[]): Promise<void> {
  await print();
  await printTable(
    fields.map((field) => fieldLabel(field).toUpperCase()),
    records.map(({ data }) => fields.map((field) => cell(data, field))),
  );
}

function cell(data: Fields, field: string): string {
  if (data[field] === undefined) return "-";
  if (field !== "price") return valueText(field, data[field]);
  return `${priceText(data)}${data.rentPeriod ? ` a ${data.rentPeriod}` : ""}`;
}

async function showProfile(suggestions: Tour["suggestions"], records: CrawlRecord[]): Promise<void> {
  await print();
  await printTable(["FIELD", "SUGGESTION"], suggestions.map(({ field, value }) => [field, valueText(field, value)]));
  await print();
  await print("None of this is exported until the owner confirms it. The demo plays the owner, and gets:");
  for (const { key, data } of records) await print(`  ${key}: a record with ${Object.keys(data).join(", ")}`);
}

async function showRefresh({ url, oldPrice, webhooks }: RefreshView): Promise<void> {
  await print();
  await print(`The shop cuts a price from ${oldPrice}, and the demo plays an app that asks for a refresh:`);
  await print(`  Refresh     ${url}`);
  for (const { type, data, id, signature, afterMs } of webhooks) {
    const said = "record" in data ? `${data.key} is now ${priceText(data.record.data)}` : data.key;
    await print(`  Webhook     ${type} after ${afterMs} ms: ${said}`);
    await print(`  Signed      ${id} ${signature}`);
  }
}

async function showLog({ host, requests, leftAlone, stopped }: SiteView, promised: number): Promise<void> {
  const shortest = Math.min(...requests.flatMap(({ gapMs }) => gapMs ?? []));
  const signed = requests.every(({ isSigned }) => isSigned) ? ", all signed" : "";
  const agents = new Set(requests.map(({ userAgent }) => userAgent));
  await print();
  await print(`The log of ${host}: ${count(requests.length, "request")}${signed}`);
  await print(`  From        ${[...agents].join(", ")}`);
  await print(
    `  Asked for   ${requests.map(({ path, status }) => status === 200 ? path : `${path} (${status})`).join("  ")}`,
  );
  if (requests.length > 1) await print(`  Least gap   ${shortest} ms (${promised} ms was promised)`);
  for (const [path, why] of Object.entries(leftAlone)) await print(`  Left alone  ${path} (${why})`);
  if (stopped) await print(`  Stopped     ${stopped}`);
}

async function showAudit({ requests, promises, breaches }: AuditReport): Promise<void> {
  const kept = promises.filter(({ status, checked }) => status === "kept" && checked > 0).map(({ promise }) => promise);
  const untried = promises.filter(({ promise, status }) => status !== "breached" && !kept.includes(promise));
  await print();
  await print(`Audit of ${count(requests, "request")} against ${count(promises.length, "promise")}`);
  await printList("Kept", kept);
  await printList("No evidence", untried.map(({ promise }) => promise));
  for (const { promise, owed, happened } of breaches) await print(`  BREACHED    ${promise}: ${owed}, but ${happened}`);
}

async function printList(label: string, names: string[]): Promise<void> {
  const lines = names.join(", ").match(/\S.{0,80}(?= |$)/g) ?? [];
  for (const [index, line] of lines.entries()) await print(`  ${(index === 0 ? label : "").padEnd(12)}${line}`);
}
