// The one way to take a form: `handleForm` acts on it, and `postForm` in form-view.ts draws it, again if it is refused.
import { createHash } from "node:crypto";
import type { Context, Handler, MiddlewareHandler } from "hono";
import { accepts } from "hono/accepts";
import { HTTPException } from "hono/http-exception";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { LRUCache } from "lru-cache";
import { FieldError, StaleError, UsageError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { DiskFullError } from "../store/engine.ts";
import type { WebDeps } from "./deps.ts";

export type Form = Partial<Record<string, string>>;

/** A form that was not acted on, and why. */
export interface Refusal {
  /** Which of a page's forms it was: its `id`, or else the path that it was sent to. */
  form: string;
  typed: Form;
  message: string;
  status: ContentfulStatusCode;
  /** The box at fault, if one is. */
  field?: string;
  /** Set once a form has drawn it. */
  isShown?: boolean;
}

export interface FormHandling<Result> {
  /** With these, `refused` also gets a fault of ours or a limit. Otherwise the error page brings the form back. */
  deps?: WebDeps;
  /** Counts the request against a rate. */
  limit?: MiddlewareHandler;
  /** Sending it again is meant to act again, as with a check. */
  isRepeatable?: boolean;
  act(form: Form, c: Context): Result | Promise<Result>;
  done(result: Result, c: Context): Response | Promise<Response>;
  /** Brings the form back. A script that accepts JSON gets the error instead. */
  refused(refusal: Refusal, c: Context): Response | Promise<Response>;
}

const FORMS_REMEMBERED = 1000;

export function handleForm<Result>(
  { deps, limit, isRepeatable, act, done, refused }: FormHandling<Result>,
): Handler {
  const results = new LRUCache<string, Promise<Result>>({ max: FORMS_REMEMBERED });

  /** Each drawing of a form has its own `once`, so a second tap is told what the first one did. */
  function actOnce(form: Form, c: Context): Promise<Result> {
    const run = async (): Promise<Result> => {
      await limit?.(c, () => Promise.resolve());
      return await act(form, c);
    };
    if (!form.once || isRepeatable) return run();
    const key = createHash("sha256").update(JSON.stringify([c.req.path, { ...form, csrf: "" }])).digest("base64");
    const result = results.get(key) ?? run();
    results.set(key, result);
    result.catch(() => results.delete(key));
    return result;
  }

  return async (c): Promise<Response> => {
    const form = await readForm(c);
    let result: Result;
    try {
      result = await actOnce(form, c);
    } catch (error) {
      if (wantsJson(c) || !deps && !(error instanceof UsageError)) throw error;
      return await refused(refuse(c, form, error, deps), c);
    }
    return await done(result, c);
  };
}

/** Runs the `work` of a form that only reads. If what was typed is wrong, it gives nothing, and the form says why. */
export async function lookUp<Result>(
  c: Context,
  work: () => Result | Promise<Result>,
  typed: Form = { ...c.req.query(), form: "search" },
): Promise<Result | undefined> {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof UsageError) || wantsJson(c)) throw error;
    c.status(refuse(c, typed, error).status);
  }
}

/** Notes why a form was not acted on, for whichever page is drawn next. */
export function refuse(c: Context, typed: Form, error: unknown, deps?: WebDeps): Refusal {
  const field = error instanceof FieldError ? error.field : undefined;
  const refusal = { form: typed.form ?? c.req.path, typed, field, ...problemOf(error, deps) };
  c.set("refusal", refusal);
  return refusal;
}

export function refusalOf(c: Context): Refusal | undefined {
  return c.get("refusal");
}

/** Only the message of a `UsageError` or an `HTTPException` is for the visitor. Any other goes to stderr alone. */
export function problemOf(error: unknown, deps?: WebDeps): Pick<Refusal, "status" | "message"> {
  if (error instanceof UsageError) return { status: error instanceof StaleError ? 409 : 400, message: error.message };
  if (error instanceof HTTPException) {
    return { status: error.status, message: error.message || "The request was refused." };
  }
  const fault = deps?.store.engine.faultOf(error);
  const cause = fault?.message ?? (error as Error).stack ?? String(error);
  for (const line of `error: ${cause}`.split("\n")) console.error("%s", printable(line));
  if (fault instanceof DiskFullError) return { status: 500, message: "Our disk is full. Please try again later." };
  const message = "The fault is ours, and your request may not have been saved. Please try again shortly.";
  return { status: 500, message };
}

export function wantsJson(c: Context): boolean {
  const supports = ["text/html", "application/json"];
  return accepts(c, { header: "Accept", supports, default: "text/html" }) === "application/json";
}

/** The trimmed text fields of a URL-encoded, multipart or JSON body. */
export async function readForm(c: Context): Promise<Form> {
  const isJson = /^application\/json\b/i.test(c.req.header("content-type") ?? "");
  const body: unknown = await (isJson ? c.req.json() : c.req.parseBody()).catch(() => undefined);
  if (typeof body !== "object" || body === null) {
    throw new UsageError(`The request's body is not a valid ${isJson ? "JSON object" : "form"}.`);
  }
  const fields = Object.entries(body).filter(([, value]) => typeof value === "string");
  // Neither database can hold a NUL.
  return Object.fromEntries(fields.map(([name, value]) => [name, value.replaceAll("\0", "").toWellFormed().trim()]));
}
