import * as z from "zod";
import { createDocument, type ZodOpenApiOperationObject, type ZodOpenApiPathsObject } from "zod-openapi";
import { VERSION } from "../../core/version.ts";
import { TIME } from "../../operations/fields.ts";
import { RECORD_WITHDRAWN, RECORD_WRITTEN } from "../../operations/records/shapes.ts";
import type { EventType } from "../../policy/policy.ts";
import { API_PATH, type Endpoint, PROBLEM } from "./route.ts";

const REFUSALS = {
  400: "A field is wrong, or the operation refused.",
  401: "The token is missing or unknown.",
  403: "The token's scope does not allow this.",
  404: "What was named does not exist.",
  409: "It has changed since you saw it.",
  410: "The cursor is older than `keep.changes`, or was lost in a restore.",
  413: "The body is too long.",
  429: "Too many requests. Retry-After says how long to wait.",
};

const PROBLEMS = Object.entries(REFUSALS).map(([status, description]) =>
  [status, {
    id: `Problem${status}`,
    description,
    content: { "application/problem+json": { schema: PROBLEM } },
  }] as const
);

const json = (schema: z.ZodType) => ({ "application/json": { schema } });

/** OpenAPI 3.1 for these routes, and for the webhooks. */
export function openApiDocument(endpoints: Endpoint[]): object {
  const responses = { 200: { description: "OpenAPI 3.1.", content: json(z.record(z.string(), z.unknown())) } };
  const paths: ZodOpenApiPathsObject = {
    "/openapi.json": { get: { operationId: "getOpenApi", summary: "This document", security: [], responses } },
  };
  for (const endpoint of endpoints) {
    paths[endpoint.path] = { ...paths[endpoint.path], [endpoint.method.toLowerCase()]: described(endpoint) };
  }
  return createDocument({
    openapi: "3.1.0",
    info: { title: "Houseguest", version: VERSION },
    servers: [{ url: API_PATH }],
    security: [{ token: [] }],
    paths,
    webhooks: Object.fromEntries(Object.keys(EVENTS).map((type) => [type, { post: delivery(type as EventType) }])),
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer", description: "From `houseguest tokens add`." } },
    },
  }, {
    override({ jsonSchema, io }) {
      // An answer may gain members, which must not break a generated client.
      if (io === "output" && jsonSchema.additionalProperties === false) delete jsonSchema.additionalProperties;
      if (jsonSchema.format) delete jsonSchema.pattern;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
    },
  });
}

function described(
  { name, method, path, scope, params, query, body, upload, declared }: Endpoint,
): ZodOpenApiOperationObject {
  const { summary, status = 200, input, output } = declared;
  // A DELETE's fields may be in either place, so neither requires them.
  const [asked, sent] = [query, body].map((fields) => z.strictObject(fields))
    .map((fields) => method === "DELETE" ? fields.partial() : fields);
  const problems = PROBLEMS.filter(([status]) => method !== "GET" || !/409|413/.test(status))
    .filter(([status]) => status !== "410" || "after" in input);
  return {
    operationId: name,
    summary,
    description: `Needs the \`${scope}\` scope.`,
    tags: [path.split("/")[1]],
    requestParams: { path: z.object(params), query: asked },
    ...Object.keys(body).length > 0 && { requestBody: { required: !sent.safeParse({}).success, content: json(sent) } },
    ...upload && { requestBody: { required: true, content: { "application/octet-stream": {} } } },
    responses: { [status]: { description: summary, content: json(output) }, ...Object.fromEntries(problems) },
  };
}

function delivery(type: EventType): ZodOpenApiOperationObject {
  const [when, data] = EVENTS[type];
  const body = z.object({ type: z.literal(type), timestamp: TIME, data }).describe(when);
  const header = z.object({
    "webhook-id": z.string(),
    "webhook-timestamp": z.string(),
    "webhook-signature": z.string(),
  });
  return {
    summary: when,
    security: [],
    requestParams: { header },
    requestBody: { required: true, content: json(body) },
    responses: { "2XX": { description: "Taken. After any other answer, it is sent again." } },
  };
}

const site = z.string();

const EVENTS: Record<EventType, [when: string, data: z.ZodType]> = {
  "record.added": ["A record was added", RECORD_WRITTEN],
  "record.updated": ["A record changed", RECORD_WRITTEN],
  "record.withdrawn": ["A record was withdrawn", RECORD_WITHDRAWN],
  "suggestions.ready": [
    "A site has new suggestions to review, or has dropped a confirmed fact",
    z.object({ site, suggestions: z.int().describe("All that await a decision."), new: z.int(), gone: z.int() }),
  ],
  "site.stopped": ["A site refused the bot", z.object({ site, reason: z.string(), until: TIME })],
  "site.warning": [
    "A site has a warning that it did not have before",
    z.object({ site, code: z.string().describe("A code of `quality`, or `crawl`."), detail: z.string() }),
  ],
  "site.health": [
    "A business's site has a grave health finding that it did not have before",
    z.object({ site, kind: z.string(), title: z.string(), url: z.string(), detail: z.string() }),
  ],
  "opt-out.received": ["A host opted out", z.object({ host: z.string(), verified: z.boolean(), by: z.string() })],
  "takedown.received": [
    "Someone asked for a record to be removed or corrected",
    z.object({ reference: z.string(), kind: z.enum(["remove", "correct"]), replyDueAt: TIME }),
  ],
  "audit.breach": ["An audit found a breach", z.object({ promise: z.string(), site: site.optional(), at: TIME })],
};
