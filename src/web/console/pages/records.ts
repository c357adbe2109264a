import type { Hono } from "hono";
import { html } from "hono/html";
import { NotFoundError } from "../../../core/errors.ts";
import type { CrawlRecord } from "../../../core/records.ts";
import { capitalised } from "../../../core/text.ts";
import { isoTime } from "../../../core/time.ts";
import {
  HISTORY_LENGTH,
  type RecordHistory,
  recordHistory,
  type Revision,
  withdrawnHistory,
} from "../../../operations/records/records.ts";
import { differenceText, fieldLabel, valueText } from "../../../operations/review/values.ts";
import { priceText } from "../../../parse/values/money.ts";
import type { Product } from "../../../record-types/product/fields.ts";
import { fieldNamed } from "../../../record-types/registry.ts";
import { othersInGroups } from "../../../records/matching/grouped-records.ts";
import type { WebDeps } from "../../deps.ts";
import { badge, type Cell, facts, type Html, safeLink } from "../../shell.ts";
import { show } from "../frame.ts";
import { siteLink, table, time, urlCell } from "../parts.ts";
import { plot, priceAxes } from "../plots.ts";

export function titleOf({ data, key }: Pick<CrawlRecord, "data" | "key">): string {
  return [data.name, data.address, data.title].find((words) => typeof words === "string") as string ?? key;
}

export function recordRoutes(app: Hono, { store }: WebDeps): void {
  for (const [path, historyOf] of [["/records", recordHistory], ["/records/withdrawn", withdrawnHistory]] as const) {
    app.get(`${path}/:id{[0-9]{1,15}}`, async (c) => {
      const history = await historyOf(store, Number(c.req.param("id")));
      if (!history) throw new NotFoundError("There is no such record now. If it was withdrawn, search for it.");
      return show(c, titleOf(history.record), await recordView(store, `${c.req.path}/teach`, history));
    });
  }
}

/** A withdrawn record has no `expiresAt`. */
async function recordView(
  store: WebDeps["store"],
  teachPath: string,
  { record, expiresAt, revisions }: Omit<RecordHistory, "expiresAt"> & Partial<RecordHistory>,
): Promise<Html> {
  const isLive = expiresAt !== undefined;
  const others = (await othersInGroups(store, [record], { waits: false })).map(({ id, record }) => [
    html`<a href="/records/${id}">${titleOf(record)}</a>`,
    priceText(record.data),
    siteLink(record.site),
  ]);
  const about = facts({
    "Page": urlCell(record.url),
    "Site": siteLink(record.site),
    "Key": html`<code>${record.key}</code>`,
    "First seen": time(record.firstSeen),
    // The change feed does not note a visit that found nothing new.
    [isLive ? "Last seen" : "Last changed"]: time(record.lastSeen),
    "Expires": expiresAt === null
      ? "Never: it was confirmed in review"
      : isLive && html`${time(expiresAt)}, unless it is seen again`,
    "Signals": Object.entries(record.signals).map(([name, answer]) => `${name}=${answer}`).join(", ") || "None",
  });
  const history = revisions.toReversed().map(revisionRow);
  return html`
    <div class="heading">
      <h1>${titleOf(record)}</h1> ${badge("plain", capitalised(record.type))} ${!isLive && badge("warn", "Withdrawn")}
    </div>
    <div class="pair"><section class="card">${about}</section> ${isLive && pricePlot(record, revisions)}</div>
    ${others.length > 0 && html`<h2>The same elsewhere</h2> ${table(["Record", "#Price", "Site"], others)}`}
    <h2>Fields and their evidence</h2>
    ${isLive && html`<p class="about">Is one wrong or missing? <a href="${teachPath}">Teach a value</a>.</p>`}
    ${table(["Field", "Value", "Source", "Words read"], fieldRows(record), "It has no fields.")}
    <h2>History</h2>
    ${table(["When", "Change", "#Price", "Read from", "What changed"], history, "No change is on record.")}
    ${revisions.length === HISTORY_LENGTH &&
      html`<p class="muted">These are the latest ${HISTORY_LENGTH}. <code>export --changes</code> has more.</p>`}
  `;
}

function fieldRows({ data, evidence }: CrawlRecord): Cell[][] {
  return Object.entries(data).map(([field, value]) => {
    const shown = (item: unknown): Html | string =>
      fieldNamed(field)?.holdsLinks ? safeLink(String(item)) : valueText(field, item);
    const items = [value].flat().map((item) => html`<div>${shown(item)}</div>`);
    const { source, text } = evidence[field] ?? {};
    return [
      html`<b>${fieldLabel(field)}</b>`,
      html`<div class="long">${items}</div>`,
      source && badge("plain", source),
      text && html`<span class="long muted">${text}</span>`,
    ];
  });
}

function revisionRow(revision: Revision): Cell[] {
  const { at, change, reason, differences, priceEvidence: read } = revision;
  const lines = differences.map((difference) => html`<div class="long">${differenceText(difference)}</div>`);
  return [
    time(at),
    badge(change === "withdrawn" ? "warn" : "plain", change),
    priceText(revision),
    read && html`<span class="long">${safeLink(read.url, read.source)} <span class="muted">${read.text}</span></span>`,
    reason ?? html`${lines}`,
  ];
}

/** Amounts in another currency than today's would not share its scale. */
function pricePlot(record: CrawlRecord, revisions: Revision[]): Html | undefined {
  const { price, currency } = record.data as Product;
  const isPlotted = (revision: Revision): boolean =>
    revision.currency === currency && Number.isFinite(Number(revision.price));
  const priced = revisions.filter(isPlotted);
  if (price === undefined || priced.length === 0) return undefined;
  const byAmount = priced.toSorted((a, b) => Number(a.price) - Number(b.price));
  const [least, most] = [byAmount[0], byAmount.at(-1)!];
  const decimals = String(price).split(".")[1]?.length ?? 0;
  const axes = priceAxes(priced.map(({ price }) => Number(price)), priced[0].at, Date.parse(record.lastSeen));
  const unbroken = revisions.slice(revisions.findLastIndex((revision) => !isPlotted(revision)) + 1);
  // Earlier versions may have been pruned, erased or left off.
  const isWhole = unbroken.length === revisions.length && revisions[0].at === Date.parse(record.firstSeen);
  const since = isWhole ? "it was first seen" : isoTime((unbroken[0] ?? priced.at(-1)!).at).slice(0, 10);
  const steps = revisions.slice(revisions.indexOf(priced[0]))
    .map((each) => ({ from: axes.placeOf(each.at), value: isPlotted(each) ? Number(each.price) : undefined }));
  const gaps = priced.length < revisions.length ? ", with gaps" : "";
  const range = `now; from ${priceText(least)} to ${priceText(most)}${gaps}`;
  return plot({
    title: "Price",
    summary: `${priceText(record.data)} ${least.price === most.price ? `since ${since}` : range}`,
    ...axes,
    write: (amount) => priceText({ price: amount.toFixed(Math.min(decimals, 10)), currency })!,
    lines: [{ steps }],
  });
}
