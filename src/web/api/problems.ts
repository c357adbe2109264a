// Every refusal is a problem document (RFC 9457).
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import { z } from "zod";
import { FieldError, NotFoundError } from "../../core/errors.ts";
import { type BadField, BadFields } from "../../operations/operation.ts";
import { PrunedCursorError } from "../../records/changes.ts";
import type { WebDeps } from "../deps.ts";
import { problemOf } from "../forms.ts";

// deno-fmt-ignore
const TITLES: Record<number, string> = { 400: "Bad Request", 401: "Unauthorized", 403: "Forbidden", 404: "Not Found",
  405: "Method Not Allowed", 409: "Conflict", 410: "Gone", 413: "Content Too Large", 429: "Too Many Requests",
  500: "Internal Server Error" };

const FIELD_ERROR = z.object({ field: z.string().describe("Such as `limit` or `urls[2]`."), detail: z.string() });

export const PROBLEM = z.object({
  type: z.string(),
  title: z.string(),
  status: z.int(),
  detail: z.string(),
  errors: z.array(FIELD_ERROR).optional(),
}).meta({ id: "Problem" });

export function answerProblem(c: Context, deps: WebDeps, error: Error): Response {
  const { message: detail } = error;
  if (error instanceof BadFields) return problem(c, 400, detail, error.errors);
  if (error instanceof FieldError) return answerProblem(c, deps, new BadFields([{ field: error.field, detail }]));
  if (error instanceof NotFoundError) return problem(c, 404, detail);
  if (error instanceof PrunedCursorError) return problem(c, 410, detail, [{ field: "after", detail }]);
  const { status, message } = problemOf(error, deps);
  return problem(c, status, message);
}

function problem(c: Context, status: ContentfulStatusCode, detail: string, errors?: BadField[]): Response {
  const body: z.input<typeof PROBLEM> = { type: "about:blank", title: TITLES[status], status, detail, errors };
  return c.body(JSON.stringify(body), status, { "content-type": "application/problem+json" });
}
