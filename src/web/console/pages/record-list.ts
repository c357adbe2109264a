// The records' list: its search form, which follows from the fields' declarations, and a plot of the results' points.
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { FieldError } from "../../../core/errors.ts";
import { siteOf } from "../../../core/site.ts";
import { capitalised, count } from "../../../core/text.ts";
import { type Milliseconds, SECOND } from "../../../core/time.ts";
import { listed, pageOf, paging } from "../../../operations/fields.ts";
import { checkInput } from "../../../operations/operation.ts";
import { POSITION } from "../../../operations/records/export.ts";
import { fieldLabel, valueText } from "../../../operations/review/values.ts";
import { siteStatus } from "../../../operations/sites/site-status.ts";
import { priceText } from "../../../parse/values/money.ts";
import { KM_IN_A_DEGREE, kmBetween, type Point } from "../../../parse/values/points.ts";
import type { Policy } from "../../../policy/policy.ts";
import { fieldNamed, RECORD_TYPES } from "../../../record-types/registry.ts";
import { readCondition, searchableIn } from "../../../records/search/conditions.ts";
import { updateIndex, VALUES, WORDS } from "../../../records/search/indexes.ts";
import { KM, Search } from "../../../records/search/search.ts";
import { pointOf } from "../../../records/search/values.ts";
import { type Found, searchRecords, searchWithdrawn } from "../../../records/search/words.ts";
import type { WebDeps } from "../../deps.ts";
import { type Box, button, searchForm } from "../../form-view.ts";
import { lookUp } from "../../forms.ts";
import { type Cell, hint, type Html, notice } from "../../shell.ts";
import { show } from "../frame.ts";
import { hostParameter, idParameter, pager, parameter, relativeTime, siteLink, table } from "../parts.ts";
import { titleOf } from "./records.ts";

const ON_A_PAGE = 30;
const INDEXING_WAIT: Milliseconds = 2 * SECOND;
const COLUMNS = ["Record", "#Price", "Site"];
const AFTER = { after: paging(POSITION).after };

type Match = Found["records"][number];

export function recordsRoutes(app: Hono, deps: WebDeps): void {
  app.get("/records", async (c) => {
    const indexes = [...c.req.query("q") ? [WORDS] : [], ...isByField(c) ? [VALUES] : []];
    let isIndexed = true;
    for (const index of indexes) isIndexed &&= await updateIndex(deps.store, index, INDEXING_WAIT);
    const results = (isIndexed || !isByField(c)) && await lookUp(c, () => resultsOf(c, deps));
    const content = html`
      <h1>Records</h1>
      ${formFor(c, deps.policy)}
      ${!isIndexed && notice("warn", "Some records are not in the index yet. This page refreshes until they are.")}
      ${results}
    `;
    return show(c, "Records", content, !isIndexed && 2);
  });
}

/** The fields whose boxes are filled in. */
function filteredFields(c: Context): string[] {
  return searchableIn(undefined).filter((field) => c.req.query(field)?.trim());
}

function isByField(c: Context): boolean {
  return filteredFields(c).length > 0 || ["near", "km", "sort", "distinct"].some((name) => c.req.query(name)?.trim());
}

function formFor(c: Context, { collect }: Policy): Html {
  const type = c.req.query("type") ?? "";
  const [types, filtered] = [type ? [type] : collect, filteredFields(c)];
  const fields = [...new Set([...types.flatMap(searchableIn), ...filtered])];
  const hasPoints = !!c.req.query("near") || types.some((type) => RECORD_TYPES.get(type)?.fields.point);
  const orders = fields.flatMap((name) => [[name, `${fieldLabel(name)} ↑`], [`-${name}`, `${fieldLabel(name)} ↓`]]);
  const menu = (name: string, label: string, choices: string[][], blank: string = "Any"): Box => (
    { name, label, kind: "menu", choices: { ...Object.fromEntries([["", blank], ...choices]), "": blank } }
  );
  const boxFor = (name: string): Box => {
    const { kind = "date", choices = kind === "boolean" ? ["true", "false"] : undefined } = fieldNamed(name) ?? {};
    return choices ? menu(name, fieldLabel(name), choices.map((is) => [is, is])) : { name, label: fieldLabel(name) };
  };
  const folded = (boxes: Html): Html =>
    html`
      <details>
        <summary>Filter by field</summary>
        <p class="hint">Type a value, several with commas between them, or limits such as &gt;=2 &lt;5.</p>
        <div class="boxes">${boxes}</div>
      </details>
    `;
  return searchForm(c, [
    { name: "q", label: "Words", placeholder: "A name, part number, postcode or URL" },
    { name: "site", label: "Site", kind: "address" },
    menu("type", "Type", [...collect, type].map((type) => [type, capitalised(type)])),
    menu("sort", "Order", orders, c.req.query("near") ? "Nearest first" : "Newest first"),
    hasPoints && { name: "near", label: "Near", placeholder: "A town, a postcode or LAT,LON" },
    hasPoints && { name: "km", label: "Within, in km", placeholder: String(KM.usual) },
    menu("distinct", "Listed on several sites", [["true", "Show once"]], "Show each"),
    ...filtered.map(boxFor),
    button("Search"),
    { parts: fields.filter((field) => !filtered.includes(field)).map(boxFor), wrap: folded },
  ]);
}

/** A box holds a condition without its field, or two of them. */
function conditionsIn(c: Context, field: string, type: string | undefined): string[] {
  const conditions = parameter(c, field)!.split(/\s+(?=[<>]|!=)/).map((typed) =>
    field + typed.replace(/^(?![<>=]|!=)/, "=")
  );
  try {
    for (const condition of conditions) readCondition(condition, type);
  } catch (error) {
    throw error instanceof FieldError ? new FieldError(field, error.message) : error;
  }
  return conditions;
}

async function resultsOf(c: Context, { store, policy }: WebDeps): Promise<Html> {
  const [text, type, host] = [parameter(c, "q"), parameter(c, "type"), hostParameter(c, "site")];
  if (host && /[\s/@,]/.test(host)) throw new FieldError("site", "That is not a site's name, or part of one.");
  const site = host && (await siteStatus(store, siteOf(host)))?.site;
  const query = { text, type, site, siteText: site ? undefined : host, limit: ON_A_PAGE };
  if (isByField(c) && host && !site) throw new FieldError("site", "Give the whole name of a site in this crawl.");
  if (isByField(c)) return await resultsByField(c, store, query);
  const live = await searchRecords(store, { ...query, before: idParameter(c, "before") });
  const withdrawn = text
    ? await searchWithdrawn(store, { ...query, text, before: idParameter(c, "withdrawn") })
    : undefined;
  const now = await store.now();
  const rowsOf = ({ records }: Found, path: string): Cell[][] =>
    records.map((record) => [...cellsOf(record, path), relativeTime(Date.parse(record.lastSeen), now)]);
  const nothing = text || type || host ? "No live record matches." : "There are no live records.";
  const why = policy.promises["owner-confirms"] ? " Suggestions become records once they are confirmed." : "";
  return html`
    ${pointPlot(live.records)} ${table([...COLUMNS, "Last seen"], rowsOf(live, "/records"), nothing + why)}
    ${pager(c, "before", live.next)} ${!!withdrawn?.records.length && html`
      <h2>Withdrawn</h2>
      ${table([...COLUMNS, "Last changed"], rowsOf(withdrawn, "/records/withdrawn"))}
      ${pager(c, "withdrawn", withdrawn.next)}
    `}
  `;
}

async function resultsByField(
  c: Context,
  store: WebDeps["store"],
  query: Partial<Record<"text" | "type" | "site", string>>,
): Promise<Html> {
  const [near, km, sort = near ? undefined : "-firstSeen"] = ["near", "km", "sort"].map((name) => parameter(c, name));
  const search = await Search.of(store, {
    ...query,
    ...checkInput(AFTER, { after: parameter(c, "after") }),
    where: filteredFields(c).flatMap((field) => conditionsIn(c, field, query.type)),
    sort,
    near,
    km: km ? Number(km) : undefined,
    distinct: !!parameter(c, "distinct"),
    limit: ON_A_PAGE,
  });
  const { items, next } = listed(await pageOf(search.results(), ON_A_PAGE, ({ position }) => position));
  const records = items.map(({ id, record }) => ({ id, ...record }));
  const fields = [...new Set([...filteredFields(c), sort?.replace(/^-/, "")])].filter((field) =>
    field !== "price" && fieldNamed(field ?? "")
  ) as string[];
  const now = await store.now();
  const rows = records.map((record) => [
    ...cellsOf(record, "/records"),
    ...fields.map((field) => field in record.data && valueText(field, record.data[field])),
    ...near ? [record.km!.toFixed(1)] : [],
    relativeTime(Date.parse(record.firstSeen), now),
  ]);
  const headings = [...COLUMNS, ...fields.map(fieldLabel), ...near ? ["#km"] : [], "First seen"];
  const list = table(headings, rows, "No live record matches.");
  return html`${pointPlot(records, search.area)} ${list} ${pager(c, "after", next ?? undefined)}`;
}

function cellsOf(record: Match, path: string): Cell[] {
  const name = html`<a class="long" href="${path}/${record.id}">${titleOf(record)}</a>`;
  return [
    html`${name} ${hint(`${capitalised(record.type)} · ${record.key}`)}`,
    priceText(record.data),
    siteLink(record.site),
  ];
}

/** North is up, and the circle is the search's area or the least that holds the points. It needs no map. */
function pointPlot(records: Match[], area?: Search["area"]): Html | undefined {
  const placed = records.filter(pointOf).map((record) => ({ record, ...pointOf(record)! }));
  if (placed.length === 0) return undefined;
  const middle = (axis: keyof Point): number =>
    (Math.min(...placed.map((point) => point[axis])) + Math.max(...placed.map((point) => point[axis]))) / 2;
  const centre = area ?? { lat: middle("lat"), lon: middle("lon") };
  const km = area?.km ?? Math.ceil(Math.max(1, ...placed.map((point) => kmBetween(centre, point))));
  const dots = [...Map.groupBy(placed, ({ lat, lon }) => `${lat} ${lon}`).values()].map((here) => {
    const [{ lat, lon, record }] = here;
    const east = Math.sign(lon - centre.lon) * kmBetween({ lat, lon: centre.lon }, { lat, lon });
    const [x, y] = [east, (centre.lat - lat) * KM_IN_A_DEGREE].map((length) => (100 * length / km).toFixed(1));
    const tip = here.map(({ record }) => `${titleOf(record)} ${priceText(record.data) ?? ""}`).join("\n");
    return html`
      <a href="/records/${record.id}">
        <title>${tip}</title>
        <circle cx="${x}" cy="${y}" r="${(2.5 * Math.sqrt(here.length)).toFixed(1)}" />
      </a>
    `;
  });
  const summary = `${count(placed.length, "record")} of this page, within ${km} km of ` +
    `${centre.lat.toFixed(2)}, ${centre.lon.toFixed(2)}. North is up, and a larger dot holds several.`;
  return html`
    <figure class="plot points">
      <figcaption><b>Where they are</b> <span>${summary}</span></figcaption>
      <svg viewBox="-108 -108 216 216" role="group" aria-label="${summary}">
        <path class="grid" d="M-100 0H100M0 -100V100" />
        <circle class="grid" r="100" /> <circle class="grid" r="50" /> ${dots}
      </svg>
    </figure>
  `;
}
