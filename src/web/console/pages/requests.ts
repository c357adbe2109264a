import type { Hono } from "hono";
import { html } from "hono/html";
import { capitalised } from "../../../core/text.ts";
import { SECOND } from "../../../core/time.ts";
import { latestRequests, type LoggedRequest } from "../../../operations/log/requests.ts";
import { type NearMiss, type Trace, traceRequest } from "../../../operations/log/trace.ts";
import { searchForm } from "../../form-view.ts";
import { lookUp } from "../../forms.ts";
import { type Html, notice, safeLink } from "../../shell.ts";
import type { ConsoleDeps } from "../deps.ts";
import { consolePage } from "../frame.ts";
import { type Cell, parameter, table, time } from "../parts.ts";
import { answerCell } from "../timeline.ts";

const LATEST_SHOWN = 30;
const TONES = { ours: "good", "not ours": "bad", "cannot tell": "warn" } as const;

const DIFFERENCES: Record<NearMiss["differs"], string> = {
  spelling: "Another scheme, port or www",
  host: "Another host of the site",
  query: "The path or query is a little different",
  time: "At another time",
};

export function requestsRoutes(app: Hono, { store, policy, background }: ConsoleDeps): void {
  const traces = background.jobs((store, query) => traceRequest(store, JSON.parse(query)));
  app.get("/requests", async (c) => {
    let refreshSeconds: number | undefined;
    const result = await lookUp(c, async () => {
      const [at, url, site, ip] = ["at", "url", "site", "ip"].map((name) => parameter(c, name));
      const query = { line: c.req.query("line")?.replaceAll("\0", "").trim() || undefined, at, url, site, ip };
      if (!Object.values(query).some(Boolean)) {
        return html`<h2>The latest requests</h2>${requestTable(await latestRequests(store, LATEST_SHOWN))}`;
      }
      const { done, working } = await traces.latest(JSON.stringify(query), 10 * SECOND);
      if (working) refreshSeconds = 1;
      return working ? html`<p class="empty">Searching the log…</p>` : traceView(done!.result);
    });
    const form = searchForm(c, (box) =>
      html`
        ${box({ name: "line", label: "A whole line of their log", kind: "lines" })}
        ${box({ name: "at", label: "Time", placeholder: "25/Dec/2026:19:35:48" })}
        ${box({ name: "url", label: "URL or path", placeholder: "/p/ab-12", kind: "address" })}
        ${box({ name: "site", label: "Site, for a path", placeholder: "shop.example", kind: "address" })}
        ${box({ name: "ip", label: "From IP address", placeholder: "203.0.113.7" })}
        <button>Look it up</button>
      `);
    const content = html`
      <h1>Was this request ours?</h1>
      <p class="about">Paste the line that a site's owner sent you, or give the time and what else you have.</p>
      ${form} ${result}
    `;
    return c.html(consolePage(c, policy, { title: "Was this request ours?", refreshSeconds }, content));
  });
}

function traceView({ answer, why, notes, requests, nearMisses }: Trace): Html {
  return html`
    <div tabindex="-1" autofocus>${notice(
      TONES[answer],
      html`<b>${capitalised(answer)}.</b> ${[why, ...notes].join(" ")}`,
    )}</div>
    ${requests.length > 0 && requestTable(requests)}
    ${nearMisses.length > 0 && html`<h2>Near misses</h2>${requestTable(nearMisses)}`}
  `;
}

function requestTable(requests: (LoggedRequest & Partial<NearMiss>)[]): Html {
  const rows = requests.map((
    { url, outcome = null, status = null, startedAt, localAddress, remoteAddress, keyId, differs },
  ): Cell[] => [
    html`<span class="long">${safeLink(url)}</span> ${
      differs && html`<span class="hint">${DIFFERENCES[differs]}</span>`
    }`,
    answerCell({ outcome, status }),
    time(startedAt, { seconds: true }),
    localAddress,
    remoteAddress,
    keyId ? "yes" : "no",
  ]);
  return table(["URL", "Answer", "Sent", "From", "To", "Signed"], rows, "The log is empty.");
}
