import { DAY, MINUTE } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import { stepErasures, whenStepsAreDue } from "../records/erasure/erasure.ts";
import { EXPIRY } from "../records/expiry.ts";
import { MATCH_KEYS } from "../records/matching/keys.ts";
import { prune, pruneCopies } from "../records/pruning.ts";
import { settleVanished } from "../records/vanished.ts";
import { checkQuality } from "../site/quality/check.ts";
import { type Job, JobRunner, runJobs, stepJobs } from "../store/jobs.ts";
import type { Store } from "../store/store.ts";
import { newRules } from "./commit/new-rules.ts";
import { CopyReader } from "./learning/reextract.ts";
import type { Run } from "./run.ts";

/** The jobs that a crawl and `serve` both keep up with, the most urgent first. */
export function standingJobs(policy: Policy): Job[] {
  return [pruneCopies(policy)];
}

/**
 * The chores that need no request. `since` is when the visits that they should weigh began. Only `signal` cuts the
 * quality check short, or runs that always use up their time would never make it.
 */
export async function tidyUp(run: Run, since: number, mustEnd: () => boolean, signal?: AbortSignal): Promise<void> {
  const { store, policy, report, extraction } = run;
  await new CopyReader(store, policy, extraction).readOutdated({ mustEnd });
  for (const message of await settleVanished(store, since)) report({ kind: "warning", message });
  await runJobs(store, [EXPIRY]);
  await prune(store, policy, mustEnd);
  await runJobs(store, [MATCH_KEYS], { mustEnd });
  await checkQuality(store, policy, { maxAgeMs: DAY, triedOnly: true, signal });
}

/** Takes the steps that erasures and changed robots.txt files have left, whichever process began them. */
export class Withdrawals {
  /** New rules and restored records make pages due, so a run does not end in the middle. */
  isBusy = false;

  constructor(private readonly run: Pick<Run, "store" | "policy">) {}

  keepUp(signal: AbortSignal): Promise<void> {
    return whenStepsAreDue(this.run.store, { pollMs: 10 * MINUTE, signal }, () => this.catchUp(() => signal.aborted));
  }

  async catchUp(mustEnd: () => boolean): Promise<void> {
    const { store, policy } = this.run;
    try {
      while (!mustEnd() && (await stepJobs(store, [newRules(policy.identity.name)]) || await stepErasures(store))) {
        this.isBusy = true;
      }
    } finally {
      this.isBusy = false;
    }
  }
}

/** The withdraw and short-copies promises hold even while no crawl runs. What fails is tried again in a minute. */
export async function keepDeadlines(
  store: Store,
  policyNow: () => Policy,
  signal: AbortSignal,
  onError: (error: unknown) => void,
): Promise<void> {
  const jobs = new JobRunner(store, () => standingJobs(policyNow())).keepRunning({ signal, pollMs: MINUTE, onError });
  await whenStepsAreDue(store, { pollMs: MINUTE, signal }, async () => {
    const [policy, mustEnd] = [policyNow(), (): boolean => signal.aborted];
    await new Withdrawals({ store, policy }).catchUp(mustEnd).catch(onError);
  });
  await jobs;
}
