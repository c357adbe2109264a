import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { capitalised } from "../../core/text.ts";
import { formatDuration } from "../../core/time.ts";
import { DURATION, listed, listOf, pageOf, paging, text } from "../fields.ts";
import { checkInput, type Context, operation, type Terminal } from "../operation.ts";
import { type LoggedRequest, REQUEST, REQUEST_COLUMNS, requestLog, type RequestQuery } from "./requests.ts";
import { DEFAULT_WITHIN, TRACE, type Trace, traceRequest } from "./trace.ts";

const QUESTION = {
  line: text(16_384).optional().describe("Ask about the request in a whole line of an access log."),
  site: text().optional().describe("Only this site's."),
  url: text().optional().describe("Only this URL's. With a site, a path from an access log will do."),
  at: text(200).optional().describe("Ask about a request at this time, which is UTC unless it has a zone."),
  within: DURATION.optional().describe(`How far off that time may be (default: ${formatDuration(DEFAULT_WITHIN)}).`),
  ip: text(100).optional().describe("The IP address that the site saw."),
};

export const listRequests = operation({
  summary: 'Show the request log, oldest first, or answer "was this request ours?"',
  route: "GET /requests",
  input: { ...QUESTION, ...paging(z.tuple([z.int(), z.int()])) },
  output: listOf(REQUEST).extend(TRACE.omit({ requests: true }).partial().shape),
  async run({ limit, after, ...query }, context) {
    if (query.at !== undefined || query.line !== undefined) {
      const { requests: items, ...trace } = await traceRequest(context.store, query);
      return { ...trace, items, next: null };
    }
    return listed(
      await pageOf(requestsAfter(context, query, after), limit, ({ startedAt, id }) => [Date.parse(startedAt), id]),
    );
  },
  command: {
    usage: "requests",
    example: 'requests --site shop.example --url /p/ab-12 --at "25/Dec/2026:19:35:48 +0000" --ip 203.0.113.7',
    async run(typed, terminal) {
      const [query, context] = [checkInput(QUESTION, typed), await terminal.context()];
      if (query.at !== undefined || query.line !== undefined) {
        return await showTrace(await traceRequest(context.store, query), terminal);
      }
      if (query.within !== undefined) throw new UsageError("--within goes with --at or --line.");
      await terminal.list(requestsAfter(context, query), REQUEST_COLUMNS);
    },
  },
});

/** Without those that are known to have come from another address than `ip`. */
async function* requestsAfter(
  { store, note }: Context,
  query: RequestQuery,
  [from, lastId]: [number, number] = [0, 0],
): AsyncGenerator<LoggedRequest> {
  let unsure = 0;
  for await (const request of requestLog(store, query, { from })) {
    if (request.address === "cannot tell") unsure++;
    const isNew = Date.parse(request.startedAt) > from || request.id > lastId;
    if (isNew && request.address !== "not ours") yield request;
  }
  if (unsure === 0) return;
  note(`Cannot tell whether ${unsure} of these came from ${query.ip}: network.public_addresses was not set.`);
}

async function showTrace(trace: Trace, { json, printJson, print, list }: Terminal): Promise<void> {
  if (json) return await printJson(trace);
  const { answer, why, notes, requests, nearMisses } = trace;
  await print(`${capitalised(answer)}. ${why}`, ...notes);
  if (requests.length + nearMisses.length === 0) return;
  await print("", ...nearMisses.length > 0 ? ["Near misses:"] : []);
  await list([...requests, ...nearMisses], REQUEST_COLUMNS);
}
