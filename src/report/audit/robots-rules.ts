// robots-first, robots-fresh, robots-failure and robots-redirect.
import { TERMS } from "../../model/promises.ts";
import { formatDuration, isoTime, spellDuration } from "../../model/time.ts";
import type { AuditContext } from "./context.ts";
import type { Ledger } from "./ledger.ts";
import type { Sent } from "./log.ts";
import { failureOf, type RobotsHistory } from "./robots-history.ts";

/** A failed or missing file is the occasion for robots-failure, which a later request for a page can then break. */
export function noteRobotsRead(ledger: Ledger, request: Sent): void {
  if (failureOf(request) || request.status === 404 || request.status === 410) ledger.check("robots-failure", request);
}

/** Holds a request for a page or sitemap to the copy that its origin had last given. */
export async function checkRobots(
  { copies }: AuditContext,
  ledger: Ledger,
  history: RobotsHistory,
  request: Sent,
): Promise<void> {
  const { address, terms, url } = request;
  if (!address) return;
  const known = history.of(address.origin);
  if (known?.failure) {
    return ledger.check("robots-failure", request, {
      owed: "no crawling while robots.txt fails",
      happened: `its read at ${isoTime(known.triedAt)} had ended with ${known.failure}`,
    });
  }
  const promise = request.referrer_target === url ? "robots-redirect" : "robots-first";
  if (known?.isPruned) return ledger.cannotCheck(promise);
  const copy = known?.copyId === undefined ? undefined : await copies.get(known.copyId, terms.name);
  if (!known || !copy) {
    return ledger.check(promise, request, {
      owed: `a read of ${address.origin}/robots.txt first`,
      happened: "no copy had been read",
    });
  }
  const { allowed, line, text } = copy.rules.decide(url);
  ledger.check(
    promise,
    request,
    !allowed && {
      owed: `no request, by ${line ? `line ${line} ("${text}") of ` : ""}the robots.txt of ${isoTime(known.readAt)}`,
      happened: "it was requested",
    },
  );
  const age = request.at - known.readAt;
  ledger.check(
    "robots-fresh",
    request,
    age > TERMS.robotsMaxAge && {
      owed: `a robots.txt at most ${spellDuration(TERMS.robotsMaxAge)} old`,
      happened: `the copy was ${formatDuration(age)} old`,
    },
  );
}
