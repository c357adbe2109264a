// A policy's rules name the record types' fields, so this is where the two meet.
import { policyFrom } from "../policy/define.ts";
import { readPolicyFile } from "../policy/load.ts";
import type { Policy, PolicyInput } from "../policy/policy.ts";
import { fieldNamesOf } from "../record-types/registry.ts";

/**
 * Checks a policy and fills it in from its preset. Paths are relative to `file`, or else to the working directory.
 *
 * ```ts
 * const policy = definePolicy({ preset: "property", seeds: ["agent.example"], pace: { min_gap: "10s" } });
 * ```
 *
 * @throws {UsageError} listing every problem, each with its key and the fix.
 */
export function definePolicy(input: PolicyInput = {}, file?: string): Policy {
  return policyFrom(input, file, fieldNamesOf);
}

/** Reads and checks a policy file. Throws a `UsageError` that lists every problem. */
export function loadPolicy(file: string): Policy {
  return readPolicyFile(file, fieldNamesOf);
}
