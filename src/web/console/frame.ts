// What every console page and form has in common.
import type { Context, Handler } from "hono";
import { html } from "hono/html";
import type { Policy } from "../../policy/policy.ts";
import { fieldNamesOf, isFactSheet } from "../../record-types/registry.ts";
import { postForm, strayRefusal } from "../form-view.ts";
import { type Form, handleForm, type Refusal } from "../forms.ts";
import { HEALTH_STYLE } from "../health-view.ts";
import { REVIEW_STYLE } from "../review-view.ts";
import { type Asset, type Html, notice, page, type Shell } from "../shell.ts";
import { SHARED_ASSETS } from "../stylesheet.ts";
import { CONSOLE_STYLE } from "./stylesheet.ts";

export const CONSOLE_ASSETS: readonly Asset[] = [...SHARED_ASSETS, REVIEW_STYLE, HEALTH_STYLE, CONSOLE_STYLE];

const PAGES = {
  "/": "Overview",
  "/sites": "Sites",
  "/quality": "Quality",
  "/records": "Records",
  "/offers": "Offers",
  "/review": "Review",
  "/audit": "Audit",
  "/requests": "Requests",
  "/opt-outs": "Opt-outs",
  "/consents": "Consents",
  "/takedowns": "Takedowns",
};

function isUsed(path: string, { promises, collect }: Policy): boolean {
  const optional: Record<string, boolean> = {
    "/offers": collect.some((type) => fieldNamesOf(type)?.includes("mpn")),
    "/review": promises["owner-confirms"] || collect.some(isFactSheet),
    "/consents": promises.consent,
    "/takedowns": promises.takedown,
  };
  return optional[path] ?? true;
}

export interface Session {
  csrf: string;
  /** How the last form went, for the page at `path` to show. Another tab's page leaves it alone. */
  outcome?: { path: string } & ({ done: Done } | { refusal: Refusal });
}

/** What an action did, in words. With `warn`, that falls short of what was asked. */
export type Done = string | { warn: string };

/** Gives a request its session, and the outcome that was waiting for its page. */
export function holdSession(c: Context, session: Session): void {
  c.set("session", session);
  c.set("csrf", session.csrf);
  const { outcome } = session;
  if (c.req.method !== "GET" || outcome?.path !== new URL(c.req.url).pathname) return;
  delete session.outcome;
  if ("done" in outcome) c.set("done", outcome.done);
  else c.set("refusal", { ...outcome.refusal });
}

export function sessionOf(c: Context): Session | undefined {
  return c.get("session");
}

export function consolePage(
  c: Context,
  policy: Policy,
  { title, refreshSeconds }: { title: string; refreshSeconds?: number },
  content: Html,
): Html {
  const done: Done | undefined = c.get("done");
  const outcome = done && (typeof done === "string" ? notice("good", done) : notice("warn", done.warn));
  const section = `/${c.req.path.split("/")[1]}`;
  return page({
    ...shellOf(policy, title),
    nav: Object.entries(PAGES).filter(([href]) => href === section || isUsed(href, policy)).map(([href, label]) => ({
      href,
      label,
      current: href === section,
    })),
    head: refreshSeconds === undefined ? undefined : html`<meta http-equiv="refresh" content="${refreshSeconds}">`,
    footer: html`
      <div class="closing">
        <span>Times are in UTC. <a href="/metrics">Metrics</a></span>
        ${postForm(c, "/sign-out", html`<button class="quiet small">Sign out</button>`)}
      </div>
    `,
  }, html`${outcome}${strayRefusal(c)}${content}`);
}

/** For whoever may not have signed in. */
export function barePage(policy: Policy, title: string, content: Html): Html {
  return page(shellOf(policy, title), content);
}

function shellOf({ identity }: Policy, title: string): Shell {
  const name = `${identity.name} console`;
  return { title: `${title} · ${name}`, brand: { name, href: "/" }, assets: CONSOLE_ASSETS, wide: true };
}

/** Handles a console form. The page `back` then shows what `work` says that it did, or the form with its refusal. */
export function action(back: (c: Context) => string, work: (form: Form, c: Context) => Promise<Done>): Handler {
  function goBack(c: Context, outcome: { done: Done } | { refusal: Refusal }): Response {
    sessionOf(c)!.outcome = { path: back(c).split(/[?#]/)[0], ...outcome };
    return c.redirect(back(c), 303);
  }
  return handleForm({
    act: work,
    done: (done, c) => goBack(c, { done }),
    refused: (refusal, c) => goBack(c, { refusal }),
  });
}
