import type { Hono } from "hono";
import { html } from "hono/html";
import { parseHost, siteOf } from "../../model/site.ts";
import { type SiteStatus, siteStatus } from "../../report/site-status.ts";
import { stateAt } from "../../report/totals.ts";
import type { SiteState } from "../../store/schema.ts";
import type { WebDeps } from "../deps.ts";
import { consolePage } from "./frame.ts";
import {
  type Cell,
  choiceBox,
  containing,
  dueTime,
  number,
  pager,
  parameter,
  searchBox,
  sentence,
  siteLink,
  STATE_TONES,
  stateBadge,
  stateLabel,
  table,
} from "./parts.ts";

const ON_A_PAGE = 30;

export function sitesRoutes(app: Hono, { store, policy }: WebDeps): void {
  app.get("/sites", async (c) => {
    const now = await store.now();
    const [typed, state] = [parameter(c, "q"), parameter(c, "state")];
    const host = typed && parseHost(typed);
    const names = await store.db.selectFrom("sites").select("site").where("site", ">", parameter(c, "after") ?? "")
      .$if(
        !!typed,
        (query) =>
          query.where((where) => where.or([containing("site", typed!), where("site", "=", siteOf(host || ""))])),
      )
      .$if(!!state, (query) => query.where(stateAt(now), "=", state as SiteState))
      .orderBy("site").limit(ON_A_PAGE + 1).execute();
    const rows: Cell[][] = [];
    for (const { site } of names.slice(0, ON_A_PAGE)) {
      await store.clock.sleep(0);
      rows.push(rowOf((await siteStatus(store, site))!, now));
    }
    const states = Object.keys(STATE_TONES).map((state) => [state, stateLabel(state as SiteState)]);
    const content = html`
      <h1>Sites</h1>
      <form class="filters" role="search">
        ${searchBox(c, "q", "Name or address")} ${choiceBox(c, "state", "State", {
          "": "Any",
          ...Object.fromEntries(states),
        })}
        <button>Find</button>
      </form>
      ${table(
        ["Site", "State", "#Records", "#Queued", "#Requests", "Next request"],
        rows,
        typed || state ? "No site matches." : "There are no sites yet. They appear when a crawl starts.",
      )}
      ${pager(c, "after", names.length > ON_A_PAGE ? names[ON_A_PAGE - 1].site : undefined)}
    `;
    return c.html(consolePage(c, policy, { title: "Sites" }, content));
  });
}

function rowOf(status: SiteStatus, now: number): Cell[] {
  const { site, state, records, queued, requests, nextRequestAt } = status;
  const remark = status.why ?? status.warnings[0] ?? status.whyNothing;
  return [
    html`${siteLink(site)} ${remark && html`<span class="hint">${sentence(remark)}</span>`}`,
    stateBadge(state),
    ...[records, queued, requests].map(number),
    nextRequestAt ? dueTime(Date.parse(nextRequestAt), now) : "none",
  ];
}
