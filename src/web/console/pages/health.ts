import type { Hono } from "hono";
import { html } from "hono/html";
import { count } from "../../../core/text.ts";
import { MINUTE } from "../../../core/time.ts";
import { type HealthFinding, type HealthReport, siteHealth } from "../../../operations/health/health.ts";
import { ofKnownSite } from "../../../operations/sites/sites.ts";
import { type Html, notice, safeLink } from "../../shell.ts";
import type { ConsoleDeps } from "../background.ts";
import { consolePage } from "../frame.ts";
import { badge, hint, long, number, sentence, siteIn, siteLink, table, time, urlCell } from "../parts.ts";

export function healthRoutes(app: Hono, { policy, background }: ConsoleDeps): void {
  const reports = background.jobs(siteHealth);
  app.get("/sites/:site/health", async (c) => {
    const site = siteIn(c);
    const { done, working } = await reports.latest(site, MINUTE);
    const content = html`
      <p class="crumb">${siteLink(site)}</p>
      <h1>Health</h1>
      ${done
        ? reportView(ofKnownSite(site, done.result))
        : html`<p class="empty">Reading the site's visits. This page refreshes until that is done.</p>`}
    `;
    return c.html(
      consolePage(c, policy, { title: `Health of ${site}`, refreshSeconds: working ? 2 : undefined }, content),
    );
  });
}

function reportView({ at, pagesVisited, pagesRead, pagesWaiting, findings }: HealthReport): Html {
  const nothing = pagesRead > 0
    ? notice("good", "Nothing was found to fix.")
    : notice("warn", "No page has been read, so there is nothing to go by.");
  return html`
    <p class="about">From the crawl's own visits to ${count(pagesVisited, "page")}, as of ${time(at)}.
      ${pagesWaiting > 0 && `Not visited yet: ${count(pagesWaiting, "page")}.`}</p>
    ${findings.length > 0 ? findings.map(findingView) : nothing}
  `;
}

function findingView({ title, fix, count, places }: HealthFinding): Html {
  const rows = places.map(({ url, detail, linkedFrom }) => [
    html`${urlCell(url)} ${hint(linkedFrom && html`Linked from ${safeLink(linkedFrom)}`)}`,
    long(detail),
  ]);
  return html`
    <h2>${title} ${badge("warn", number(count))}</h2>
    <p class="about">${sentence(fix)} ${count > places.length && `The first ${places.length} are listed.`}</p>
    <div class="halves">${table(["Where", "What"], rows, "")}</div>
  `;
}
