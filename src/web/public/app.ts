// Every route of the public port. The console is another app on another port, so none of its routes is here.
import { Hono } from "hono";
import { DIRECTORY_PATH } from "../../net/signing.ts";
import type { WebDeps } from "../deps.ts";
import { type Rate, rateLimit, securityHeaders, showErrors, sizeLimit } from "../guards.ts";
import { serveAssets } from "../shell.ts";
import { botPage } from "./bot-page.ts";
import { keyDirectory } from "./directory.ts";
import { feedRoutes } from "./feeds.ts";
import { PATHS, PUBLIC_ASSETS, publicPage } from "./frame.ts";
import { optOutRoutes } from "./opt-out.ts";
import { removeRoutes } from "./remove.ts";
import { ownerReviewRoutes } from "./review.ts";

const ANY_REQUEST: Rate = { burst: 600, every: 200 };

export function publicApp(deps: WebDeps): Hono {
  const { policy } = deps;
  const app = new Hono({ strict: false });
  showErrors(app, deps, (title, content) => publicPage(policy, { title }, content));
  app.use(securityHeaders());
  // A feed is no form, and has limits of its own.
  app.route("/", feedRoutes(deps));
  app.use(sizeLimit(), rateLimit(deps, ANY_REQUEST));
  serveAssets(app, PUBLIC_ASSETS);
  return app
    .get("/", (c) => c.redirect(PATHS.bot))
    .get(PATHS.bot, (c) => c.html(botPage(policy)))
    .get(DIRECTORY_PATH, (c) => keyDirectory(c, deps))
    .route(PATHS.optOut, optOutRoutes(deps))
    .route(PATHS.remove, removeRoutes(deps))
    .route("/", ownerReviewRoutes(deps));
}
