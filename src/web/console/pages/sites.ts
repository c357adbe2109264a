import type { Hono } from "hono";
import { html } from "hono/html";
import type { SiteState } from "../../../operations/sites/site-state.ts";
import { findSites, type SiteStatus } from "../../../operations/sites/site-status.ts";
import { getSite } from "../../../operations/sites/sites.ts";
import type { WebDeps } from "../../deps.ts";
import { searchForm } from "../../form-view.ts";
import { consolePage } from "../frame.ts";
import {
  type Cell,
  dueTime,
  hint,
  hostParameter,
  number,
  pager,
  parameter,
  sentence,
  siteLink,
  STATE_TONES,
  stateBadge,
  stateLabel,
  table,
} from "../parts.ts";

const ON_A_PAGE = 30;

export function sitesRoutes(app: Hono, { store, policy }: WebDeps): void {
  app.get("/sites", async (c) => {
    const now = await store.now();
    const [typed, state] = [hostParameter(c, "q"), parameter(c, "state")];
    const names = await findSites(store, { text: typed, state, after: parameter(c, "after"), limit: ON_A_PAGE + 1 });
    const rows: Cell[][] = [];
    for (const site of names.slice(0, ON_A_PAGE)) {
      await store.clock.sleep(0);
      rows.push(rowOf(await getSite(store, site), now));
    }
    const states = Object.keys(STATE_TONES).map((state) => [state, stateLabel(state as SiteState)]);
    const content = html`
      <h1>Sites</h1>
      ${searchForm(c, (box) =>
        html`
          ${box({ name: "q", label: "Name or address", kind: "address" })}
          ${box({ name: "state", label: "State", kind: "menu", choices: { "": "Any", ...Object.fromEntries(states) } })}
          <button>Find</button>
        `)}
      ${table(
        ["Site", "State", "#Records", "#Queued", "#Requests", "Next request"],
        rows,
        typed || state ? "No site matches." : "There are no sites yet. They appear when a crawl starts.",
      )}
      ${pager(c, "after", names.length > ON_A_PAGE ? names[ON_A_PAGE - 1] : undefined)}
    `;
    return c.html(consolePage(c, policy, { title: "Sites" }, content));
  });
}

function rowOf(status: SiteStatus, now: number): Cell[] {
  const { site, state, records, queued, requests, nextRequestAt } = status;
  const remark = status.why ?? status.whyNothing ?? status.warnings[0];
  return [
    html`${siteLink(site)} ${remark && hint(sentence(remark))}`,
    stateBadge(state),
    ...[records, queued, requests].map(number),
    nextRequestAt ? dueTime(Date.parse(nextRequestAt), now) : "none",
  ];
}
