import { DAY, MINUTE } from "../core/time.ts";
import { pruneDeadUrls } from "../frontier/queue/missing.ts";
import type { Policy } from "../policy/policy.ts";
import { EXPIRY } from "../records/expiry.ts";
import { holdsJob } from "../records/holds/holds.ts";
import { DUPLICATES } from "../records/identity/twins.ts";
import { CENTRES } from "../records/places/import.ts";
import { prune, pruneCopies } from "../records/pruning.ts";
import { settleVanished } from "../records/vanished.ts";
import { matchingJobs } from "../site/profile/part-numbers.ts";
import { RECALL } from "../site/profile/resting.ts";
import { checkQuality } from "../site/quality/check.ts";
import { type Job, JobRunner, runJobs, startJob } from "../store/jobs.ts";
import type { Store } from "../store/store.ts";
import { newRules } from "./commit/new-rules.ts";
import { CopyReader } from "./reextract.ts";
import type { Run } from "./run.ts";

/** The jobs that a crawl and `serve` both keep up with, the most urgent first. */
export function standingJobs(policy: Policy): Job[] {
  return [newRules(policy.identity.name), holdsJob, RECALL, pruneCopies(policy), DUPLICATES, CENTRES];
}

/**
 * The chores that need no request. `since` is when the visits that they should weigh began. Only `signal` cuts the
 * quality check short, or runs that always use up their time would never make it.
 */
export async function tidyUp(run: Run, since: number, mustEnd: () => boolean, signal?: AbortSignal): Promise<void> {
  const { store, policy, report, extraction } = run;
  await new CopyReader(store, policy, extraction).readOutdated(mustEnd);
  for (const message of await settleVanished(store, since)) report({ kind: "warning", message });
  await runJobs(store, [EXPIRY]);
  await prune(store, policy, mustEnd);
  await startJob(store, pruneDeadUrls(policy), { mustEnd });
  // Any process may have pruned a URL that this one remembers.
  run.discovery.forgetKnown();
  await runJobs(store, matchingJobs(policy), { mustEnd });
  await checkQuality(store, policy, { maxAgeMs: DAY, triedOnly: true, signal });
}

/** The withdraw and short-copies promises hold even while no crawl runs. What fails is tried again in a minute. */
export function keepDeadlines(
  store: Store,
  policyNow: () => Policy,
  signal: AbortSignal,
  onError: (error: unknown) => void,
): Promise<void> {
  return new JobRunner(store, () => standingJobs(policyNow())).keepRunning({ signal, pollMs: MINUTE, onError });
}
