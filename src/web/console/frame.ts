// What every console page and form has in common.
import type { Context, Hono } from "hono";
import { html } from "hono/html";
import type { Policy } from "../../policy/policy.ts";
import { fieldNamesOf, isFactSheet } from "../../record-types/registry.ts";
import { strayRefusal } from "../form-view.ts";
import { type Form, handleForm, type Refusal } from "../forms.ts";
import { HEALTH_STYLE } from "../health-view.ts";
import { REVIEW_STYLE } from "../review-view.ts";
import { type Asset, type Html, notice, page, type Shell } from "../shell.ts";
import { SHARED_ASSETS } from "../stylesheet.ts";
import { buttonForm } from "./parts.ts";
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
export function holdSession(c: Context, session: Session, policy: Policy): void {
  c.set("policy", policy);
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

/** A page that is waiting for something reloads itself after `refreshSeconds`. */
export function consolePage(c: Context, title: string, content: Html, refreshSeconds?: number | false): Html {
  const policy: Policy = c.get("policy");
  const done: Done | undefined = c.get("done");
  const outcome = done && (typeof done === "string" ? notice("good", done) : notice("warn", done.warn));
  const section = `/${c.req.path.split("/")[1]}`;
  return page({
    ...shellOf(policy, title),
    nav: Object.entries(PAGES).filter(([href]) => href === section || isUsed(href, policy))
      .map(([href, label]) => ({ href, label, current: href === section })),
    head: !!refreshSeconds && html`<meta http-equiv="refresh" content="${refreshSeconds}">`,
    footer: html`
      <div class="closing">
        <span>Times are in UTC. <a href="/metrics">Metrics</a></span>
        ${buttonForm(c, "/sign-out", "Sign out")}
      </div>
    `,
  }, html`${outcome}${strayRefusal(c)}${content}`);
}

export function show(
  c: Context,
  title: string,
  content: Html,
  refreshSeconds?: number | false,
): Response | Promise<Response> {
  return c.html(consolePage(c, title, content, refreshSeconds));
}

/** For whoever may not have signed in. */
export function barePage(policy: Policy, title: string, content: Html): Html {
  return page(shellOf(policy, title), content);
}

function shellOf({ identity }: Policy, title: string): Shell {
  const name = `${identity.name} console`;
  return { title: `${title} · ${name}`, brand: { name, href: "/" }, assets: CONSOLE_ASSETS, wide: true };
}

/** Takes a console form. The page `back` then shows what `work` says that it did, or the form with its refusal. */
export function post(
  app: Hono,
  path: string,
  back: string | ((c: Context) => string),
  work: (form: Form, c: Context) => Promise<Done>,
): void {
  function goBack(c: Context, outcome: { done: Done } | { refusal: Refusal }): Response {
    const page = typeof back === "string" ? back : back(c);
    sessionOf(c)!.outcome = { path: page.split(/[?#]/)[0], ...outcome };
    return c.redirect(page, 303);
  }
  app.post(
    path,
    handleForm({ act: work, done: (done, c) => goBack(c, { done }), refused: (refusal, c) => goBack(c, { refusal }) }),
  );
}
