// What flows down a chain. Each stage adds to the value, or ends its attempt by giving it an outcome.
import { type Failure, VisitError } from "../core/errors.ts";
import type { HttpResponse } from "../core/http.ts";
import type { Signals } from "../core/records.ts";
import type { HostFrontier } from "../frontier/host-frontier.ts";
import type { Shortcut } from "../site/profile/unchanged.ts";
import type { Lessons } from "../site/reading/site-reading.ts";
import type { Refusal } from "../store/tables/urls.ts";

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
  /** It checks a belief of the site's profile. */
  isCheck: boolean;
  lessons?: Lessons;
  shortcut: Shortcut;
}

/** Why nothing was sent. A deferred visit stays in its queue. */
export type Denial = { kind: "deferred" } | { kind: "refused"; reason: Refusal; detail?: string };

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

export interface Attempt {
  frontier: HostFrontier;
  admission?: Admission;
  exchange?: Exchange;
}

/** An attempt that has its outcome. Later stages pass it along untouched. */
export type Ended<Outcome = Denial | Failed> = Attempt & { outcome: Outcome };

export type Stage<In, Out, Outcome = Denial | Failed> = TransformStream<In | Ended<Outcome>, Out | Ended<Outcome>>;

/** A stream stage in which a visit's failure travels on as a value. Any other error is our own, and ends the run. */
export function stage<In extends Attempt, Out, Outcome = Denial | Failed>(
  step: (attempt: In) => Out | Ended<Outcome> | Promise<Out | Ended<Outcome>>,
): Stage<In, Out, Outcome | Failed> {
  return new TransformStream({
    async transform(attempt, next): Promise<void> {
      if ("outcome" in attempt) return next.enqueue(attempt);
      try {
        next.enqueue(await step(attempt));
      } catch (error) {
        if (error instanceof VisitError) return next.enqueue({ ...attempt, outcome: failed(error) });
        abandon(attempt);
        throw error;
      }
    },
  });
}

export function failed({ failure, message }: VisitError): Failed {
  return { kind: "failed", failure, detail: message };
}

/** Lets go of what an attempt holds in this process. If it has not committed, its lease just runs out. */
export function abandon({ frontier, exchange }: Attempt): void {
  exchange?.response?.close();
  frontier.settled.resolve();
}
