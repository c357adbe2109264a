import type { Context, Hono } from "hono";
import { html } from "hono/html";
import { NotFoundError } from "../core/errors.ts";
import type { WebDeps } from "./deps.ts";
import { formAgain } from "./form-view.ts";
import { problemOf, readForm, wantsJson } from "./forms.ts";
import type { Html } from "./shell.ts";

const TITLES: Record<number, string> = {
  403: "Not allowed",
  404: "Not found",
  413: "That was too long",
  429: "Too many requests",
  500: "Something went wrong",
};

/** Gives the app its error pages, in the frame that `frame` draws. A form that may yet succeed comes back on them. */
export function showErrors(app: Hono, deps: WebDeps, frame: (title: string, content: Html, c: Context) => Html): void {
  async function show(c: Context, { status, message }: ReturnType<typeof problemOf>): Promise<Response> {
    if (wantsJson(c)) return c.json({ error: message }, status);
    const title = TITLES[status] ?? "That did not work";
    // Only a signed-in browser's 403 is put right by sending the form again.
    const mayRetry = status === 429 || status >= 500 || status === 403 && c.get("csrf") !== undefined;
    const typed = mayRetry && c.req.method === "POST" && await readForm(c).catch(() => undefined);
    const content = html`
      <h1>${title}</h1>
      <p class="lead" role="alert">${message}</p>
      ${typed && !("token" in typed) && formAgain(c, typed)}
    `;
    return c.html(frame(title, content, c), status);
  }
  app.notFound((c) => show(c, { status: 404, message: "There is no page at this address." }));
  app.onError((error, c) =>
    show(c, { ...problemOf(error, deps), ...error instanceof NotFoundError && { status: 404 } })
  );
}
