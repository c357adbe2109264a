// A process that stays up follows its policy file, so that the bot does what its page says.
import { statSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { messageOf } from "../core/errors.ts";
import { type Milliseconds, SECOND } from "../core/time.ts";
import { loadPolicy } from "../operations/policy.ts";
import type { Policy } from "../policy/policy.ts";
import { log, logError } from "./output.ts";

const POLL_MS: Milliseconds = SECOND / 2;

/** Gives what `build` makes of the policy, anew once its file or one of `others` changes. A broken edit is passed over. */
export function following<Built>(policy: Policy, build: (policy: Policy) => Built, others: string[] = []): () => Built {
  const { file } = policy;
  const versionOf = (): string =>
    (file === undefined ? [] : [file, ...others]).map((path) => statSync(path, { throwIfNoEntry: false }))
      .map((stats) => `${stats?.mtimeMs} ${stats?.size}`).join();
  let [built, version] = [build(policy), versionOf()];
  return () => {
    const latest = versionOf();
    if (latest === version) return built;
    version = latest;
    try {
      built = build(loadPolicy(file!));
      log(`${file} has changed, and is now followed.`);
    } catch (error) {
      logError(`${messageOf(error)}\nIt will keep to the policy as it was.`);
    }
    return built;
  };
}

/** Runs `work`, and aborts it and runs it again each time that `current` gives something new. */
export async function restarting<Built>(
  current: () => Built,
  stop: AbortSignal,
  work: (built: Built, signal: AbortSignal) => Promise<void>,
): Promise<void> {
  for (let isOutdated = true; isOutdated;) {
    const [built, ending] = [current(), new AbortController()];
    const signal = AbortSignal.any([stop, ending.signal]);
    const watching = (async (): Promise<boolean> => {
      while (!signal.aborted && current() === built) await delay(POLL_MS, undefined, { signal }).catch(() => {});
      return !signal.aborted;
    })().finally(() => ending.abort("outdated"));
    await work(built, signal).finally(() => ending.abort("ended"));
    isOutdated = await watching && !stop.aborted;
  }
}
