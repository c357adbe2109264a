import { type Command, InvalidArgumentError } from "commander";
import { UsageError } from "../../core/errors.ts";
import { formatDuration, type Milliseconds, parseDuration } from "../../core/time.ts";
import { type LoggedRequest, requestLog, type RequestQuery } from "../../operations/log/requests.ts";
import { DEFAULT_WITHIN, type Trace, traceRequest } from "../../operations/log/trace.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Store } from "../../store/store.ts";
import { addCommand, type CommonOptions } from "../command.ts";
import { withStore } from "../context.ts";
import { log, print, printJson, printTable } from "../output.ts";

interface Options extends CommonOptions, RequestQuery {
  line?: string;
  at?: string;
  within?: Milliseconds;
}

export function register(program: Command): void {
  addCommand(program, "requests", {
    does: 'show the request log, or answer "was this request ours?"',
    example: 'requests --site shop.example --url /p/ab-12 --at "25/Dec/2026:19:35:48 +0000" --ip 203.0.113.7',
  })
    .option("--line <text>", "ask about the request in a whole line of an access log")
    .option("--site <site>", "only this site's")
    .option("--url <url>", "only this URL's; with --site, a path from an access log will do")
    .option("--at <time>", "ask about a request at this time (UTC unless it has a zone)")
    .option(
      "--within <duration>",
      `how far off that time may be (default: ${formatDuration(DEFAULT_WITHIN)})`,
      duration,
    )
    .option("--ip <address>", "the address that the site saw")
    .action((options: Options) => withStore(options, (store) => showRequests(store, options)));
}

function duration(typed: string): Milliseconds {
  const length = parseDuration(typed);
  if (length === undefined) throw new InvalidArgumentError("Give a duration with its unit, such as 30s or 5m.");
  return length;
}

async function showRequests(store: Store, { at, within, json, ...query }: Options): Promise<void> {
  if (at !== undefined || query.line !== undefined) {
    const trace = await traceRequest(store, { ...query, at, within });
    return await (json ? printJson(trace) : printTrace(trace));
  }
  if (within !== undefined) throw new UsageError("--within goes with --at or --line.");
  let unsure = 0;
  async function* requests(): AsyncGenerator<LoggedRequest> {
    for await (const request of requestLog(store, query)) {
      if (request.address === "cannot tell") unsure++;
      if (request.address !== "not ours") yield request;
    }
  }
  if (json) { for await (const request of requests()) await printJson(request); }
  else await printRequests(requests());
  if (unsure > 0) {
    log(`Cannot tell whether ${unsure} of these came from ${query.ip}: network.public_addresses was not set.`);
  }
}

async function printTrace({ answer, why, notes, requests, nearMisses }: Trace): Promise<void> {
  await print(`${answer[0].toUpperCase()}${answer.slice(1)}. ${why}`);
  for (const note of notes) await print(note);
  if (requests.length + nearMisses.length === 0) return;
  await print();
  if (nearMisses.length > 0) await print("Near misses:");
  await printRequests([...requests, ...nearMisses]);
}

export function printRequests(requests: Iterable<LoggedRequest> | AsyncIterable<LoggedRequest>): Promise<void> {
  async function* rows(): AsyncGenerator<string[]> {
    for await (const { startedAt, endedAt, status, outcome, localAddress = "-", url } of requests) {
      const took = endedAt ? formatDuration(Date.parse(endedAt) - Date.parse(startedAt)) : "-";
      const result = outcome ? wordsFor({ reason: outcome, status }) : "no answer logged";
      yield [startedAt, took, String(status ?? "-"), result, localAddress, url];
    }
  }
  return printTable(["STARTED", "TOOK", "STATUS", "RESULT", "FROM", "URL"], rows());
}
