import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { FieldError } from "../../../core/errors.ts";
import type { CrawlRecord } from "../../../core/records.ts";
import { siteOf } from "../../../core/site.ts";
import { capitalised } from "../../../core/text.ts";
import { type Milliseconds, SECOND } from "../../../core/time.ts";
import { type Found, searchRecords, searchWithdrawn } from "../../../operations/records/record-search.ts";
import { findSites } from "../../../operations/sites/site-status.ts";
import { priceText } from "../../../parse/values/money.ts";
import { RECORD_TYPE_NAMES } from "../../../policy/policy.ts";
import { updateSearchIndex } from "../../../records/search-index.ts";
import type { WebDeps } from "../../deps.ts";
import { searchForm } from "../../form-view.ts";
import { lookUp } from "../../forms.ts";
import { type Html, notice } from "../../shell.ts";
import { consolePage } from "../frame.ts";
import { type Cell, hostParameter, idParameter, pager, parameter, relativeTime, siteLink, table } from "../parts.ts";

const ON_A_PAGE = 30;
const INDEXING_WAIT: Milliseconds = 2 * SECOND;
const COLUMNS = ["Record", "#Price", "Site"];

export function recordsRoutes(app: Hono, deps: WebDeps): void {
  app.get("/records", async (c) => {
    const isIndexed = !c.req.query("q") || await updateSearchIndex(deps.store, INDEXING_WAIT);
    const results = await lookUp(c, () => resultsOf(c, deps));
    const types = [...RECORD_TYPE_NAMES, c.req.query("type") ?? ""].map((type) => [type, capitalised(type) || "Any"]);
    const content = html`
      <h1>Records</h1>
      ${searchForm(c, (box) =>
        html`
          ${box({ name: "q", label: "Words", placeholder: "A name, part number, postcode or URL" })}
          ${box({ name: "site", label: "Site", kind: "address" })}
          ${box({ name: "type", label: "Type", kind: "menu", choices: { "": "Any", ...Object.fromEntries(types) } })}
          <button>Search</button>
        `)}
      ${!isIndexed &&
        notice(
          "warn",
          "Some records are not in the index yet, so these may not be all. This page refreshes until they are.",
        )}
      ${results}
    `;
    return c.html(
      consolePage(c, deps.policy, { title: "Records", refreshSeconds: isIndexed ? undefined : 2 }, content),
    );
  });
}

async function resultsOf(c: Context, { store, policy }: WebDeps): Promise<Html> {
  const [text, type, host] = [parameter(c, "q"), parameter(c, "type"), hostParameter(c, "site")];
  if (host && /[\s/@,]/.test(host)) throw new FieldError("site", "That is not a site's name, or part of one.");
  const named = host && siteOf(host);
  const site = named && (await findSites(store, { text: named, limit: 1000 })).find((site) => site === named);
  const search = {
    text,
    type,
    site,
    siteText: site ? undefined : host,
    limit: ON_A_PAGE,
  };
  const live = await searchRecords(store, { ...search, before: idParameter(c, "before") });
  const withdrawn = text ? await searchWithdrawn(store, { ...search, before: idParameter(c, "withdrawn") }) : undefined;
  const now = await store.now();
  const rowsOf = ({ records }: Found, path: string): Cell[][] => records.map((record) => rowOf(record, path, now));
  const nothing = text || type || host ? "No live record matches." : "There are no live records.";
  const hint = policy.promises["owner-confirms"] ? " Suggestions become records once they are confirmed." : "";
  return html`
    ${table([...COLUMNS, "Last seen"], rowsOf(live, "/records"), nothing + hint)} ${pager(c, "before", live.next)}
    ${!!withdrawn?.records.length && html`
      <h2>Withdrawn</h2>
      ${table([...COLUMNS, "Last changed"], rowsOf(withdrawn, "/records/withdrawn"), "")} ${pager(
        c,
        "withdrawn",
        withdrawn.next,
      )}
    `}
  `;
}

export function titleOf({ data, key }: Pick<CrawlRecord, "data" | "key">): string {
  return [data.name, data.address, data.title].find((words) => typeof words === "string") as string ?? key;
}

function rowOf(record: Found["records"][number], path: string, now: number): Cell[] {
  return [
    html`
      <a class="long" href="${path}/${record.id}">${titleOf(record)}</a>
      <span class="hint">${capitalised(record.type)} · ${record.key}</span>
    `,
    priceText(record.data),
    siteLink(record.site),
    relativeTime(Date.parse(record.lastSeen), now),
  ];
}
