// Invariant: past `requireSignIn`, a request has a live session, and a POST has that session's CSRF token.
// The one exception is reading the metrics, for which the token will do.
import { createHmac, randomBytes } from "node:crypto";
import type { Context, Hono } from "hono";
import { deleteCookie, getCookie, setCookie } from "hono/cookie";
import { html } from "hono/html";
import { HTTPException } from "hono/http-exception";
import { LRUCache } from "lru-cache";
import { FieldError } from "../../core/errors.ts";
import { HOUR, SECOND } from "../../core/time.ts";
import { sameSecret } from "../../registers/signed.ts";
import type { WebDeps } from "../deps.ts";
import { button, postForm } from "../form-view.ts";
import { type Form, handleForm, readForm } from "../forms.ts";
import { bearerOf, clientAddress, clientKey, type Rate, rateLimit } from "../guards.ts";
import { type Html, notice } from "../shell.ts";
import { barePage, holdSession, type Session } from "./frame.ts";

const COOKIE = "houseguest_session";
const SESSION_LENGTH = 12 * HOUR;
const GUESSES: Rate = { burst: 10, every: 30 * SECOND };

/** A form that came without a sign-in, and waits for one. */
interface HeldForm {
  path: string;
  form: Form;
}

/** Adds the sign-in form, and guards every route that is added afterwards. */
export function requireSignIn(app: Hono, deps: WebDeps & { token: string }): void {
  const { store, policy, token } = deps;
  const sessions = new LRUCache<string, Session & { expiresAt: number }>({ max: 1000 });
  const heldForms = new LRUCache<string, HeldForm>({
    max: 200,
    maxEntrySize: 128 * 1024,
    sizeCalculation: (held) => JSON.stringify(held).length,
  });
  const checkBearer = bearerCheck(deps, GUESSES, "That is not the console's token.");
  /** It shows that a form was drawn for a holder of the token, also once its session has been forgotten. */
  const csrfFrom = (salt: string): string => `${salt}.${createHmac("sha256", token).update(salt).digest("base64url")}`;

  app.get("/sign-in", (c) => c.html(signInPage(c, deps, c.req.query())));
  app.post(
    "/sign-in",
    handleForm({
      deps,
      limit: rateLimit(deps, GUESSES),
      isRepeatable: true,
      act(form): Form {
        if (sameSecret(form.token ?? "", token)) return form;
        throw new FieldError("token", "That is not the token.");
      },
      done: startSession,
      refused: ({ typed, status }, c) => c.html(signInPage(c, deps, typed), status === 400 ? 401 : status),
    }),
  );

  async function startSession({ next, held = "" }: Form, c: Context): Promise<Response> {
    const [id, csrf] = [randomText(), csrfFrom(randomText())];
    sessions.set(id, { csrf, expiresAt: store.clock.now() + SESSION_LENGTH });
    const waiting = heldForms.get(held);
    c.res = waiting ? await sendHeld(c, waiting, id, csrf) : c.redirect(ownPath(next), 303);
    // A second tap on the button sends it again, and only its `once` makes that harmless.
    if (!waiting?.form.once) heldForms.delete(held);
    const secure = policy.serve.trusted_proxies.length > 0 && c.req.header("x-forwarded-proto") === "https";
    setCookie(c, COOKIE, id, { httpOnly: true, sameSite: "Lax", secure, maxAge: SESSION_LENGTH / SECOND });
    return c.res;
  }

  /** A form that this console did not draw keeps its own CSRF token, and so is only shown, to be sent by hand. */
  function sendHeld(c: Context, { path, form }: HeldForm, session: string, csrf: string): Response | Promise<Response> {
    const isOurs = sameSecret(form.csrf ?? "", csrfFrom(form.csrf?.split(".")[0] ?? ""));
    const body = new URLSearchParams({ ...form, csrf: isOurs ? csrf : "" });
    const headers = { cookie: `${COOKIE}=${session}`, accept: "text/html" };
    return app.request(path, { method: "POST", headers, body }, c.env);
  }

  async function turnAway(c: Context): Promise<Response> {
    if (!/text\/html/.test(c.req.header("accept") ?? "")) {
      refuse(c, "Sign in at /sign-in. A program sends `Authorization: Bearer TOKEN` to /api/v1 or to /metrics.");
    }
    const { pathname, search } = new URL(c.req.url);
    const path = ownPath(pathname + search);
    if (path === "/" || pathname === "/sign-out") return c.redirect("/sign-in", 303);
    if (c.req.method !== "POST") return c.redirect(`/sign-in?${new URLSearchParams({ next: path })}`, 303);
    const held = randomText();
    heldForms.set(held, { path, form: await readForm(c) });
    return c.redirect(`/sign-in?held=${held}`, 303);
  }

  app.use(async (c, next) => {
    const bearer = bearerOf(c);
    if (bearer !== undefined && c.req.path === "/metrics") return await checkBearer(c, bearer).then(next);
    const session = sessions.get(getCookie(c, COOKIE) ?? "");
    if (!session || session.expiresAt <= store.clock.now()) return await turnAway(c);
    holdSession(c, session, policy);
    const isReading = c.req.method === "GET" || c.req.method === "HEAD";
    if (!isReading && !sameSecret((await readForm(c)).csrf ?? "", session.csrf)) {
      throw new HTTPException(403, {
        message:
          `That form, for ${c.req.path}, is not from this sign-in, so nothing was done. If it is yours, send it again.`,
      });
    }
    await next();
  });

  app.post("/sign-out", (c) => {
    sessions.delete(deleteCookie(c, COOKIE) ?? "");
    return c.redirect("/sign-in", 303);
  });
}

/** A client's every try counts as a guess, unless its last one was right. So a scraper is never held up. */
export function bearerCheck(
  deps: WebDeps & { token: string },
  guesses: Rate,
  refusal: string,
): (c: Context, given: string) => Promise<void> {
  const countGuess = rateLimit(deps, guesses);
  const proven = new LRUCache<string, true>({ max: 1000 });
  return async (c, given): Promise<void> => {
    const client = clientKey(clientAddress(c, deps.policy.serve.trusted_proxies));
    if (!proven.has(client)) await countGuess(c, () => Promise.resolve());
    if (sameSecret(given, deps.token)) return void proven.set(client, true);
    proven.delete(client);
    refuse(c, refusal);
  };
}

function refuse(c: Context, message: string): never {
  c.header("www-authenticate", 'Bearer realm="console"');
  throw new HTTPException(401, { message });
}

/** Only a path of this console, so that a crafted link cannot lead elsewhere after signing in. */
function ownPath(path: string = ""): string {
  return /^\/[a-z][!-[\]-~]*$/.test(path) ? path : "/";
}

function randomText(): string {
  return randomBytes(32).toString("base64url");
}

function signInPage(c: Context, { policy }: WebDeps, { next, held }: Form): Html {
  const hint = html`If you have not set one, <code class="whole">houseguest serve --show-token</code> prints it.`;
  const form = postForm(c, "/sign-in", [
    html`<h1>Sign in</h1>`,
    !!held && notice("warn", "Your sign-in had ended, so your form is waiting. Sign in, and it will be sent."),
    { name: "token", label: "Console token", hint, kind: "password", required: true },
    button("Sign in"),
  ], { style: "card sign-in", hidden: { next: ownPath(next), held } });
  return barePage(policy, "Sign in", form);
}
