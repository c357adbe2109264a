import type { Clock } from "../core/clock.ts";
import type { HttpResponse, Transport } from "../core/http.ts";
import type { Lease } from "../frontier/lease.ts";
import type { Policy } from "../policy/policy.ts";
import type { Admitted } from "./gate.ts";
import { type Exchange, type Stage, stage } from "./stage.ts";

/** A sitemap may be a hundred times the size of a page. */
const SITEMAP_TIME_FACTOR = 10;

export interface Fetched extends Admitted {
  exchange: Exchange;
  response: HttpResponse;
  body: AsyncIterable<Uint8Array>;
}

/** Sends the admitted request. The body streams on to the next stages, under the lease and the deadline. */
export function fetch(
  { policy, clock, transport }: { policy: Policy; clock: Clock; transport: Transport },
): Stage<Admitted, Fetched> {
  return stage(async (attempt: Admitted): Promise<Fetched> => {
    const { frontier: { visit, lease }, admission, addresses } = attempt;
    lease.setDeadline(clock.monotonic(), policy.network.timeout * (visit.kind === "sitemap" ? SITEMAP_TIME_FACTOR : 1));
    // The process may have been frozen since admission, and the site given to another.
    lease.enforce(clock.monotonic());
    lease.signal.throwIfAborted();

    const exchange: Exchange = attempt.exchange = { bytes: 0 };
    const response = await transport.get(
      { url: visit.url, headers: admission.headers, signal: lease.signal },
      addresses,
    );
    exchange.response = response;
    return { ...attempt, exchange, response, body: measured(response.body, exchange, lease, clock) };
  });
}

async function* measured(
  body: AsyncIterable<Uint8Array>,
  exchange: Exchange,
  lease: Lease,
  clock: Clock,
): AsyncGenerator<Uint8Array> {
  for await (const chunk of body) {
    exchange.bytes += chunk.length;
    lease.pauseDeadline(clock.monotonic());
    yield chunk;
    lease.resumeDeadline(clock.monotonic());
  }
  exchange.completedAt = clock.monotonic();
}
