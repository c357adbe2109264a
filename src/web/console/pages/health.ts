import type { Hono } from "hono";
import { html } from "hono/html";
import { MINUTE } from "../../../core/time.ts";
import { siteHealth } from "../../../operations/health/health.ts";
import { ofKnownSite } from "../../../operations/sites/sites.ts";
import { healthFile, healthView } from "../../health-view.ts";
import type { ConsoleDeps } from "../background.ts";
import { consolePage } from "../frame.ts";
import { siteIn, siteLink } from "../parts.ts";

export function healthRoutes(app: Hono, { policy, background }: ConsoleDeps): void {
  const reports = background.jobs(siteHealth);
  app.get("/sites/:site/health", async (c) => {
    const site = siteIn(c);
    const { done, working } = await reports.latest(site, MINUTE);
    const report = done && ofKnownSite(site, done.result);
    if (report && c.req.query("format") === "html") {
      return c.html(healthFile(report, policy.identity), 200, {
        "content-disposition": 'attachment; filename="health.html"',
      });
    }
    const content = html`
      <p class="crumb">${siteLink(site)}</p>
      <h1>Health</h1>
      ${report
        ? html`${healthView(report)}<p><a href="?format=html">Save it as one file, to send to the owner</a></p>`
        : html`<p class="empty">Reading the site's visits. This page refreshes until that is done.</p>`}
    `;
    return c.html(
      consolePage(c, policy, { title: `Health of ${site}`, refreshSeconds: working ? 2 : undefined }, content),
    );
  });
}
