import type { AuditReport } from "../../audit/audit.ts";
import type { Fields } from "../../core/records.ts";
import { count } from "../../core/text.ts";
import { command } from "../../operations/operation.ts";
import { fieldLabel, valueText } from "../../operations/review/values.ts";
import { priceText } from "../../parse/values/money.ts";
import type { Preset } from "../../policy/policy.ts";
import { PRESETS } from "../../policy/presets.ts";
import { onShutdown } from "../command.ts";
import { ExampleServer, LOOPBACK } from "../demo/server.ts";
import { EXAMPLE_SITES } from "../demo/sites.ts";
import { HASTE, type RefreshView, type SiteView, type Tour, tour } from "../demo/tour.ts";
import { Exit, log, print, printJson, printTable } from "../output.ts";

export const demo = command({
  summary: "Crawl example sites on this machine under each preset, and show the records and the audit",
  usage: "demo",
  async run(_, { json }) {
    // The only variable that could reach a policy made in code. The demo must not sign with a real key.
    Deno.env.delete("HOUSEGUEST_KEYS");
    log(`Crawling ${EXAMPLE_SITES.length} example sites on ${LOOPBACK}, which takes a few seconds.`);
    log(`For the demo only, the gaps between requests are 1/${HASTE} of each preset's real ones.`);
    const tours = await tourAll();
    for (const tour of tours) await (json ? printJson(tour) : showTour(tour));
    if (!json) await print("", "Nothing was left on disk. For a bot of your own, see `houseguest init --help`.");
    if (tours.some(({ audit }) => !audit.ok)) throw new Exit(1);
  },
});

async function tourAll(): Promise<Tour[]> {
  using shutdown = onShutdown();
  await using server = new ExampleServer(EXAMPLE_SITES);
  const folder = Deno.makeTempDirSync({ prefix: "houseguest-demo-" });
  const tours = (Object.keys(PRESETS) as Preset[]).map((preset) => tour(preset, server, folder, shutdown.signal));
  // Windows cannot remove a database that is open, so even a failure waits for the others.
  await Promise.allSettled(tours);
  Deno.removeSync(folder, { recursive: true });
  if (shutdown.signal.aborted) throw new Exit(130);
  return await Promise.all(tours);
}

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

async function showTour({ preset, gapMs, suggestions, records, refresh, sites, audit }: Tour): Promise<void> {
  await print("", `== ${preset}: ${BOTS[preset]} ==`, "");
  if (preset === "business") {
    await printTable(["FIELD", "SUGGESTION"], suggestions.map(({ field, value }) => [field, valueText(field, value)]));
    await print("", "None of this is exported until the owner confirms it. The demo plays the owner, and gets:");
    await print(...records.map(({ key, data }) => `  ${key}: a record with ${Object.keys(data).join(", ")}`));
  } else {
    const rows = records.map(({ data }) => COLUMNS[preset].map((field) => cell(data, field)));
    await printTable(COLUMNS[preset].map((field) => fieldLabel(field).toUpperCase()), rows);
  }
  await print(...refresh ? refreshLines(refresh) : []);
  await print(...sites.flatMap((site) => [...logLines(site, gapMs)]), ...auditLines(audit));
}

function cell(data: Fields, field: string): string {
  if (data[field] === undefined) return "-";
  if (field !== "price") return valueText(field, data[field]);
  return `${priceText(data)}${data.rentPeriod ? ` a ${data.rentPeriod}` : ""}`;
}

function* refreshLines({ url, oldPrice, webhooks }: RefreshView): Generator<string> {
  yield* ["", `The shop cuts a price from ${oldPrice}, and the demo plays an app that asks for a refresh:`];
  yield `  Refresh     ${url}`;
  for (const { type, data, id, signature, afterMs } of webhooks) {
    const said = "record" in data ? `${data.key} is now ${priceText(data.record.data)}` : data.key;
    yield* [`  Webhook     ${type} after ${afterMs} ms: ${said}`, `  Signed      ${id} ${signature}`];
  }
}

function* logLines({ host, requests, leftAlone, stopped }: SiteView, promised: number): Generator<string> {
  const shortest = Math.min(...requests.flatMap(({ gapMs }) => gapMs ?? []));
  const signed = requests.every(({ isSigned }) => isSigned) ? ", all signed" : "";
  yield* ["", `The log of ${host}: ${count(requests.length, "request")}${signed}`];
  yield `  From        ${[...new Set(requests.map(({ userAgent }) => userAgent))].join(", ")}`;
  yield `  Asked for   ${requests.map(({ path, status }) => status === 200 ? path : `${path} (${status})`).join("  ")}`;
  if (requests.length > 1) yield `  Least gap   ${shortest} ms (${promised} ms was promised)`;
  for (const [path, why] of Object.entries(leftAlone)) yield `  Left alone  ${path} (${why})`;
  if (stopped) yield `  Stopped     ${stopped}`;
}

function* auditLines({ requests, promises, breaches }: AuditReport): Generator<string> {
  const kept = promises.filter(({ status, checked }) => status === "kept" && checked > 0);
  const untried = promises.filter((result) => result.status !== "breached" && !kept.includes(result));
  yield* ["", `Audit of ${count(requests, "request")} against ${count(promises.length, "promise")}`];
  for (const [label, some] of Object.entries({ "Kept": kept, "No evidence": untried })) {
    const lines = some.map(({ promise }) => promise).join(", ").match(/\S.{0,80}(?= |$)/g) ?? [];
    yield* lines.map((line, index) => `  ${(index === 0 ? label : "").padEnd(12)}${line}`);
  }
  for (const { promise, owed, happened } of breaches) yield `  BREACHED    ${promise}: ${owed}, but ${happened}`;
}
