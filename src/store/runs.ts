import { VERSION } from "../core/version.ts";
import { type Policy, userAgent } from "../policy/policy.ts";
import type { Tx } from "./engine.ts";

/** The parts of the policy that a run's requests are audited against. They hold no secret. */
export interface RunTerms extends Pick<Policy, "preset" | "promises" | "pace" | "budget" | "revisit" | "keep"> {
  /** Missing for a run from before 402 and 451 were refusals, and 430 a reason to slow down. */
  edition?: 2;
  name: string;
  userAgent: string;
  allowPrivate: string[];
  publicAddresses: string[];
  googleDomains: string[];
}

export function termsOf(policy: Policy): RunTerms {
  const { preset, promises, pace, budget, revisit, keep, identity, network, scope } = policy;
  return {
    edition: 2,
    preset,
    promises,
    pace,
    budget,
    revisit,
    keep,
    name: identity.name,
    userAgent: userAgent(policy),
    allowPrivate: network.allow_private,
    publicAddresses: network.public_addresses,
    googleDomains: scope.google_domains,
  };
}

export async function startRun(tx: Tx, policy: Policy): Promise<number> {
  const run = await tx.db.insertInto("runs")
    .values({ version: VERSION, terms: JSON.stringify(termsOf(policy)), started_at: tx.now })
    .returning("id").executeTakeFirstOrThrow();
  return run.id;
}

export async function markCaughtUp(tx: Tx, id: number): Promise<void> {
  await tx.db.updateTable("runs").set({ caught_up_at: tx.now }).where("id", "=", id).execute();
}

export async function endRun(tx: Tx, id: number, ending: string): Promise<void> {
  await tx.db.updateTable("runs").set({ ended_at: tx.now, ending }).where("id", "=", id).execute();
}
