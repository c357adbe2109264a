import { isIP } from "node:net";
import { z } from "zod";
import { runAudit } from "../../../operations/log/audit.ts";
import { type LoggedRequest, requestLog } from "../../../operations/log/requests.ts";
import { traceRequest } from "../../../operations/log/trace.ts";
import { pageOf } from "../../../operations/pages.ts";
import { explainUrl } from "../../../operations/sites/explain.ts";
import {
  ADDRESS,
  DURATION,
  HOST,
  listed,
  listOf,
  paging,
  readAs,
  SITE,
  text,
  TIME,
} from "../../../operations/fields.ts";
import { type Route, route } from "./route.ts";
import { OBSTACLE, SITE_STATUS } from "./sites.ts";

const ANSWER = z.enum(["ours", "not ours", "cannot tell"]);

const REQUEST = z.object({
  id: z.int(),
  run: z.int(),
  site: z.string(),
  url: z.string(),
  purpose: z.string(),
  startedAt: TIME,
  userAgent: z.string(),
  conditional: z.boolean(),
  ...z.object({
    endedAt: TIME,
    status: z.int(),
    outcome: z.string(),
    detail: z.string(),
    bytes: z.int(),
    keyId: z.string(),
    localAddress: z.string(),
    remoteAddress: z.string(),
    location: z.string(),
    address: ANSWER.describe("With `ip`: whether it came from there."),
  }).partial().shape,
}).meta({ id: "LoggedRequest" });

const TRACE = z.object({
  answer: ANSWER,
  why: z.string(),
  at: TIME,
  withinMs: z.number(),
  notes: z.array(z.string()),
  matches: z.int(),
  nearMisses: z.array(REQUEST.extend({ differs: z.enum(["spelling", "host", "query", "time"]) })),
}).partial();

const BREACH = z.object({
  promise: z.string(),
  site: z.string().optional(),
  url: z.string().optional(),
  at: TIME,
  owed: z.string(),
  happened: z.string(),
}).meta({ id: "Breach" });

const AUDIT = z.object({
  ok: z.boolean(),
  at: TIME,
  since: TIME.optional(),
  site: z.string().optional(),
  requests: z.int(),
  sites: z.int(),
  breachCount: z.int(),
  breaches: z.array(BREACH),
  promises: z.array(z.object({
    promise: z.string(),
    status: z.enum(["kept", "breached", "not-checkable"]),
    checked: z.int(),
    unchecked: z.int(),
    breaches: z.int(),
    note: z.string().optional(),
    examples: z.array(BREACH),
  })),
}).meta({ id: "Audit" });

const EXPLANATION = z.object({
  url: z.string(),
  tidied: z.string().optional(),
  state: z.string(),
  past: z.string(),
  future: z.string(),
  fetchedAt: TIME.optional(),
  nextAt: TIME.optional(),
  obstacles: z.array(z.object(OBSTACLE)),
  site: SITE_STATUS.optional(),
  robots: z.object({
    url: z.string(),
    allowed: z.boolean(),
    line: z.int().optional(),
    text: z.string().optional(),
    status: z.int(),
    readAt: TIME,
    ageMs: z.number(),
    crawlDelayMs: z.number().optional(),
  }).optional(),
  found: z.object({ at: TIME, depth: z.int(), how: z.string(), on: z.string().optional() }).optional(),
  redirectsTo: z.string().optional(),
  requests: z.array(REQUEST),
  records: z.array(z.object({ type: z.string(), key: z.string(), state: z.string(), lastSeen: TIME })),
  suggestions: z.int(),
  copyUntil: TIME.optional(),
  learnt: z.unknown().optional().describe("What its site's pages have taught, as `explain --json` prints it."),
}).meta({ id: "Explanation" });

export const LOG_ROUTES: Route[] = [
  route({
    id: "listRequests",
    method: "GET",
    path: "/requests",
    summary: 'The request log, oldest first. With `at` or `line`, the answer to "was this request ours?"',
    query: {
      site: HOST.optional(),
      url: text().optional().describe("A URL or, with `site`, a path."),
      ip: readAs("the IP address that the site saw", (typed) => isIP(typed) ? typed : undefined).optional(),
      at: text(200).optional().describe("The time of the request, as a log writes it. UTC unless it has a zone."),
      line: text(16_384).optional().describe("A whole line of an access log, in place of the other parts."),
      within: DURATION.optional(),
      ...paging(z.tuple([z.int(), z.int()])),
    },
    answer: listOf(REQUEST).extend(TRACE.shape),
    async handle({ at, limit, after: [from, lastId] = [0, 0], ...query }, { store }) {
      if (at !== undefined || query.line !== undefined) {
        const { requests: items, ...trace } = await traceRequest(store, { ...query, at });
        return { ...trace, items, next: null };
      }
      async function* rest(): AsyncGenerator<LoggedRequest> {
        for await (const request of requestLog(store, query, { from })) {
          const isNew = Date.parse(request.startedAt) > from || request.id > lastId;
          if (isNew && request.address !== "not ours") yield request;
        }
      }
      return listed(await pageOf(rest(), limit, ({ startedAt, id }) => [Date.parse(startedAt), id]));
    },
  }),
  route({
    id: "explainUrl",
    method: "GET",
    path: "/explain",
    summary: "Why a URL was or was not fetched, and when it will be",
    query: { url: ADDRESS },
    answer: EXPLANATION,
    handle: ({ url }, { store, policy }) => explainUrl(store, policy, url),
  }),
  route({
    id: "audit",
    method: "GET",
    path: "/audit",
    summary: "Check the request log against each promise. It reads the whole log, so it can take a while",
    query: { since: text(200).optional().describe("A time, or a length of time such as `7d`."), site: SITE.optional() },
    blames: "since",
    answer: AUDIT,
    handle: (query, { store, policy }) => runAudit(store, policy, query),
  }),
];
