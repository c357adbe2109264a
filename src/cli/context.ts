import { existsSync } from "node:fs";
import { UsageError } from "../core/errors.ts";
import { loadPolicy } from "../operations/policy.ts";
import { builtInPolicy } from "../policy/load.ts";
import type { Policy } from "../policy/policy.ts";
import { openStore, type RecordStore } from "../records/record-store.ts";
import { isPostgres } from "../store/store.ts";
import { type CommonOptions, DEFAULT_POLICY_FILE } from "./command.ts";

/** The policy that `--config` names, else `houseguest.toml`, else the built-in one. */
export function policyFor({ config }: CommonOptions): Policy {
  return config !== undefined || existsSync(DEFAULT_POLICY_FILE)
    ? loadPolicy(config ?? DEFAULT_POLICY_FILE)
    : builtInPolicy();
}

/** With neither a policy file nor a database, the user is in the wrong folder. */
export function existingStore(policy: Policy, { create }: { create?: boolean }): Promise<RecordStore> {
  if (!create && !policy.file && !isPostgres(policy.database) && !existsSync(policy.database)) {
    throw new UsageError(
      `There is no ${DEFAULT_POLICY_FILE} here and no database at ${policy.database}. ` +
        "Name a policy with --config, or start with `houseguest init` or `houseguest crawl URL`.",
    );
  }
  return openStore(policy);
}

/** Runs `work` on the policy's database. */
export async function withStore<Result>(
  options: CommonOptions & { create?: boolean },
  work: (store: RecordStore, policy: Policy) => Promise<Result>,
): Promise<Result> {
  const policy = policyFor(options);
  return await usingStore(policy, (store) => work(store, policy), options);
}

export async function usingStore<Result>(
  policy: Policy,
  work: (store: RecordStore) => Promise<Result>,
  options: { create?: boolean } = { create: true },
): Promise<Result> {
  const store = await existingStore(policy, options);
  try {
    return await work(store);
  } catch (error) {
    throw store.engine.faultOf(error) ?? error;
  } finally {
    await store.close();
  }
}
