// Where each of an operation's fields goes in a request, and how a request is read or refused.
import type { Context } from "hono";
import type { ContentfulStatusCode } from "hono/utils/http-status";
import * as z from "zod";
import { FieldError, NotFoundError, UsageError } from "../../core/errors.ts";
import { FILE } from "../../operations/fields.ts";
import {
  type BadField,
  BadFields,
  type Declaration,
  fromText,
  unknownField,
  unwrapped,
} from "../../operations/operation.ts";
import { PrunedCursorError } from "../../records/changes.ts";
import type { WebDeps } from "../deps.ts";
import { problemOf } from "../forms.ts";

export const API_PATH = "/api/v1";

export interface Endpoint extends Record<"params" | "query" | "body", z.ZodRawShape> {
  name: string;
  method: string;
  path: string;
  scope: "read" | "write";
  declared: Declaration;
  /** The field that the whole body is, as a file. The others are then in the query. */
  upload?: string;
}

export function endpointOf(name: string, declared: Declaration): Endpoint {
  const [method, path] = declared.route!.split(" ");
  const fields = Object.entries(declared.input);
  const inPath = fields.filter(([field]) => path.includes(`{${field}}`));
  const upload = fields.find(([, schema]) => unwrapped(schema) === FILE)?.[0];
  const rest = Object.fromEntries(fields.filter((entry) => !inPath.includes(entry) && entry[0] !== upload));
  return {
    name,
    method,
    path,
    scope: declared.scope ?? (method === "GET" ? "read" : "write"),
    declared,
    params: Object.fromEntries(inPath.map(([field, schema]) => [field, unwrapped(schema)])),
    upload,
    // Some clients cannot send a body with DELETE.
    query: method === "POST" && !upload ? {} : rest,
    body: method === "GET" || upload ? {} : rest,
  };
}

/** The fields of a request, not yet checked. */
export async function givenIn(c: Context, { method, query, body, upload }: Endpoint): Promise<object> {
  // An empty value counts as left out.
  const inQuery = Object.entries(c.req.queries() as Record<string, string[]>).filter(([, texts]) =>
    texts.some(Boolean)
  );
  const inBody = method === "GET" || upload ? {} : await bodyOf(c);
  const strays = (names: string[], fields: z.ZodRawShape) =>
    names.filter((name) => !Object.hasOwn(fields, name)).map((name) => unknownField([name], fields));
  const errors = [...strays(inQuery.map(([name]) => name), query), ...strays(Object.keys(inBody), body)];
  if (errors.length > 0) throw new BadFields(errors);
  const values = inQuery.map(([name, texts]) => {
    if (unwrapped(query[name]).type === "array") return [name, texts];
    if (texts.length > 1) throw new BadFields([{ field: name, detail: "Give it once." }]);
    return [name, fromText(query[name], texts[0])];
  });
  return {
    ...c.req.param() as object,
    ...Object.fromEntries(values),
    ...inBody,
    ...upload && { [upload]: c.req.raw.body ?? undefined },
  };
}

/** Whatever its Content-Type says: `curl -d` calls JSON a form. */
async function bodyOf(c: Context): Promise<object> {
  const text = await c.req.text();
  let body: unknown;
  try {
    body = text.trim() === "" ? {} : JSON.parse(text);
  } catch (error) {
    throw new UsageError(`The body is not valid JSON: ${(error as Error).message}.`);
  }
  if (typeof body === "object" && body !== null && !Array.isArray(body)) return body;
  throw new UsageError("The body must be a JSON object.");
}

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

/** Every refusal is a problem document (RFC 9457). */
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
