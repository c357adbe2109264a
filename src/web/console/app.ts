// Every route of the console's port. Whatever comes after `requireSignIn` needs a sign-in.
import { Hono } from "hono";
import { html } from "hono/html";
import { TrieRouter } from "hono/router/trie-router";
import { HOUR } from "../../core/time.ts";
import { audit } from "../../operations/log/audit.ts";
import { BILL_LIMITS } from "../../operations/quotes/bill.ts";
import { checkQuality } from "../../site/quality/check.ts";
import { readMeta } from "../../store/meta.ts";
import { apiApp } from "../api/app.ts";
import { API_PATH } from "../api/route.ts";
import type { WebDeps } from "../deps.ts";
import { type Rate, rateLimit, securityHeaders, showErrors, sizeLimit } from "../guards.ts";
import { serveAssets } from "../shell.ts";
import { Background, type ConsoleDeps } from "./background.ts";
import { barePage, CONSOLE_ASSETS, consolePage, sessionOf } from "./frame.ts";
import { metricsRoutes } from "./metrics.ts";
import { auditRoutes } from "./pages/audit.ts";
import { offersRoutes, QUOTE_PATH } from "./pages/offers.ts";
import { overviewRoutes } from "./pages/overview.ts";
import { qualityRoutes } from "./pages/quality.ts";
import { recordsRoutes } from "./pages/record-list.ts";
import { recordRoutes } from "./pages/records.ts";
import { consentRoutes, optOutRoutes } from "./pages/registers.ts";
import { requestsRoutes } from "./pages/requests.ts";
import { reviewRoutes } from "./pages/review.ts";
import { siteRoutes } from "./pages/sites.ts";
import { takedownRoutes } from "./pages/takedowns.ts";
import { teachRoutes } from "./pages/teach.ts";
import { requireSignIn } from "./sign-in.ts";

const ANY_REQUEST: Rate = { burst: 600, every: 20 };

// deno-fmt-ignore
const PAGES = [overviewRoutes, siteRoutes, recordsRoutes, recordRoutes, offersRoutes, reviewRoutes, auditRoutes,
  requestsRoutes, optOutRoutes, consentRoutes, takedownRoutes, metricsRoutes, qualityRoutes, teachRoutes];

export function consoleApp(deps: WebDeps & { token: string } & Pick<ConsoleDeps, "whenQuiet">): Hono {
  const { store, policy, whenQuiet } = deps;
  // Hono would first try a router that these paths do not fit, while the first request waits.
  const app = new Hono({ strict: false, router: new TrieRouter() });
  showErrors(app, deps, (title, content, c) => {
    if (sessionOf(c)) return consolePage(c, title, content);
    return barePage(policy, title, html`${content}<p><a href="/">Back to the overview</a></p>`);
  });
  // It has guards and error answers of its own.
  app.route(API_PATH, apiApp(deps));
  const [forms, uploads] = [sizeLimit(), sizeLimit(BILL_LIMITS.uploadBytes / 1024)];
  app.use(securityHeaders(), (c, next) => (c.req.path === QUOTE_PATH ? uploads : forms)(c, next));
  app.use(rateLimit(deps, ANY_REQUEST));
  serveAssets(app, CONSOLE_ASSETS);
  app.get(
    "/healthz",
    (c) => readMeta(store.db, "schema").then(() => c.text("ok\n"), () => c.text("unavailable\n", 503)),
  );

  requireSignIn(app, deps);
  const background = new Background(store);
  const audits = background.jobs((store) => audit(store, policy));
  const qualityChecks = background.jobs((store) => checkQuality(store, policy, { maxAgeMs: HOUR }));
  app.use(background.givingWay);
  for (const addRoutes of PAGES) addRoutes(app, { store, policy, whenQuiet, background, audits, qualityChecks });
  return app;
}
