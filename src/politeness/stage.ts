// What flows down a chain. Each stage adds to the value, or ends its journey by giving it an outcome.
import type { HostFrontier } from "../frontier/host-frontier.ts";
import { type Failure, VisitError } from "../model/errors.ts";
import type { HttpResponse } from "../model/http.ts";
import type { Signals } from "../model/records.ts";
import type { Refusal } from "../store/schema.ts";

/** The gate's leave for one request, which is already in the log. */
export interface Admission {
  requestId: number;
  /** The store's time, and the monotonic clock's at that moment. */
  at: number;
  monotonic: number;
  headers: Record<string, string>;
  conditional: boolean;
  /** What robots.txt signals for this URL. */
  signals: Signals;
}

/** Why nothing was sent. A held visit stays in its queue. */
export type Denial = { kind: "held" } | { kind: "refused"; reason: Refusal; detail?: string };

export type Verdict = { kind: "admitted"; admission: Admission } | Denial;

export interface Failed {
  kind: "failed";
  failure: Failure;
  detail: string;
}

/** A request that has gone out. It fills in as the answer arrives. */
export interface Exchange {
  response?: HttpResponse;
  bytes: number;
  /** When the body's last byte was read, on the monotonic clock. */
  completedAt?: number;
}

export interface Journey {
  frontier: HostFrontier;
  admission?: Admission;
  exchange?: Exchange;
}

/** A journey that has its outcome. Later stages pass it along untouched. */
export type Ended<Outcome = Denial | Failed> = Journey & { outcome: Outcome };

export type Stage<In, Out, Outcome = Denial | Failed> = TransformStream<In | Ended<Outcome>, Out | Ended<Outcome>>;

/** A stream stage in which a visit's failure travels on as a value. Any other error is our own, and ends the run. */
export function stage<In extends Journey, Out, Outcome = Denial | Failed>(
  step: (journey: In) => Out | Ended<Outcome> | Promise<Out | Ended<Outcome>>,
): Stage<In, Out, Outcome | Failed> {
  return new TransformStream({
    async transform(journey, next): Promise<void> {
      if ("outcome" in journey) return next.enqueue(journey);
      try {
        next.enqueue(await step(journey));
      } catch (error) {
        if (error instanceof VisitError) return next.enqueue({ ...journey, outcome: failed(error) });
        abandon(journey);
        throw error;
      }
    },
  });
}

export function failed({ failure, message }: VisitError): Failed {
  return { kind: "failed", failure, detail: message };
}

/** Lets go of what a journey holds in this process. If it has not committed, its lease just runs out. */
export function abandon({ frontier, exchange }: Journey): void {
  exchange?.response?.close();
  frontier.settled.resolve();
}
