import { type Context, Hono } from "hono";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { shownHost } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { SECOND } from "../../core/time.ts";
import { examine, type HealthReport, partOwned, siteHealth } from "../../operations/health/health.ts";
import { readReviewToken, REVIEW_PATH } from "../../registers/review-links.ts";
import { isSurveyed } from "../../site/health/survey.ts";
import type { WebDeps } from "../deps.ts";
import { strayRefusal } from "../form-view.ts";
import { rateLimit } from "../guards.ts";
import { HEALTH_STYLE, healthView } from "../health-view.ts";
import { reviewHandler } from "../review-form.ts";
import { REVIEW_STYLE } from "../review-view.ts";
import { type Html, longDate, serveAssets } from "../shell.ts";
import { publicPage } from "./frame.ts";

/** No cookie is involved, so another site cannot forge a form without the link. */
export function ownerReviewRoutes(deps: WebDeps): Hono {
  const app = new Hono();
  const answer = reviewHandler(deps);
  serveAssets(app, [REVIEW_STYLE, HEALTH_STYLE]);
  app.on(["GET", "POST"], `${REVIEW_PATH}/:token`, rateLimit(deps, { burst: 120, every: SECOND }), async (c, next) => {
    // The address is the key, so it must reach no other site and no search engine.
    c.header("referrer-policy", "no-referrer");
    c.header("x-robots-tag", "noindex, nofollow");
    const link = await readReviewToken(deps, c.req.param("token"));
    if (!link) throw new HTTPException(403, { message: "This link is not valid. Check that it was copied whole." });
    if (link.isRevoked) {
      throw new HTTPException(410, { message: "This link has been withdrawn. Ask whoever sent it for a new one." });
    }
    if (link.expiresAt <= await deps.store.now()) {
      throw new HTTPException(410, { message: "This link has expired. Ask whoever sent it for a new one." });
    }
    const part = c.req.method === "GET" && isSurveyed(deps.policy.collect) && await partOwned(deps.store, link);
    const isAsked = c.req.query("view") === "health";
    const report = part && await (isAsked ? siteHealth : examine)(deps.store, part);
    if (report && isAsked) return c.html(healthPage(c, deps, report));
    const frame = (content: Html): Html => ownerPage(c, deps, link, html`${report && healthLink(report)} ${content}`);
    return await answer(c, next, { reviewer: { by: "owner", host: link.host, key: link.key }, frame });
  });
  return app;
}

function ownerPage(c: Context, { policy }: WebDeps, link: { host: string; expiresAt: number }, review: Html): Html {
  const standing = policy.promises["owner-confirms"]
    ? "Nothing is used until you confirm it."
    : "What you confirm takes the place of what we read.";
  const content = html`
    <h1>Is this right?</h1>
    <p class="lead">This is what ${policy.identity.name} read on <b>${shownHost(link.host)}</b>. ${standing}</p>
    <p class="muted">
      What you reject is not suggested again, and you can withdraw what you confirm. Keep this link to yourself: until
      ${longDate(link.expiresAt)}, anyone who has it can answer for your site.
    </p>
    ${strayRefusal(c)} ${review}
  `;
  return publicPage(policy, { title: `Check what we found on ${link.host}`, styles: [REVIEW_STYLE] }, content);
}

function healthLink({ findings, unread }: HealthReport): Html {
  const link = html`<a href="?view=health">See your site’s health report</a>`;
  const grave = findings.find(({ severity }) => severity === "grave");
  if (grave || unread) {
    return html`<p class="notice warn">${grave?.title ?? "We could not check your site"}. ${link}</p>`;
  }
  return html`<p>${link}${findings.length > 0 && `: ${count(findings.length, "thing")} to fix`}</p>`;
}

function healthPage(c: Context, { policy }: WebDeps, report: HealthReport): Html {
  const content = html`
    <h1>Your site’s health</h1>
    <p class="lead">This is what ${policy.identity.name} found on <b>${shownHost(report.site)}</b>.</p>
    ${healthView(report)}
    <p><a href="${c.req.path}">Back to your details</a>, where you can have the site read again.</p>
  `;
  return publicPage(policy, { title: `Health of ${report.site}`, styles: [HEALTH_STYLE] }, content);
}
