// Invariant: a promise counts as kept only if something was checked against it and nothing broke it.
import { z } from "zod";
import { CORE_PROMISES, type Fault, OPTIONAL_PROMISES, type PromiseName } from "../core/promises.ts";
import { isoTime } from "../core/time.ts";
import { COVERAGE } from "./coverage.ts";

const MOST_EXAMPLES = 20;

/** What a check is about: a request, or something stored. */
export interface Subject {
  site?: string;
  url?: string;
  at: number;
}

const PROMISE = z.string() as z.ZodType as z.ZodType<PromiseName>;

export const BREACH = z.object({
  promise: PROMISE,
  site: z.string().optional(),
  url: z.string().optional(),
  at: z.iso.datetime(),
  owed: z.string(),
  happened: z.string(),
}).meta({ id: "Breach" });
export type Breach = z.output<typeof BREACH>;

export const PROMISE_RESULT = z.object({
  promise: PROMISE,
  status: z.enum(["kept", "breached", "not-checkable"]),
  checked: z.int().describe("The requests, records or events that were held to it."),
  unchecked: z.int().describe("Those that the stored data could not settle."),
  breaches: z.int(),
  note: z.string().optional().describe("Why nothing was checked, or which part of it no stored data can show."),
  examples: z.array(BREACH).describe("The first few breaches."),
});
export type PromiseResult = z.output<typeof PROMISE_RESULT>;

type Tally = Pick<PromiseResult, "checked" | "unchecked" | "breaches" | "examples">;

export class Ledger {
  readonly #tallies = new Map<PromiseName, Tally>(
    [...CORE_PROMISES, ...OPTIONAL_PROMISES].map((name) => [
      name,
      { checked: 0, unchecked: 0, breaches: 0, examples: [] },
    ]),
  );

  /** Counts one check, which passed unless there is a `fault`. */
  check(promise: PromiseName, { site, url, at }: Subject, fault?: Fault | false): void {
    const tally = this.#tallies.get(promise)!;
    tally.checked++;
    if (!fault || ++tally.breaches > MOST_EXAMPLES) return;
    tally.examples.push({ promise, site, url, at: isoTime(at), ...fault });
  }

  /** Counts checks that the database has made, and that passed. */
  pass(promise: PromiseName, checks: number): void {
    this.#tallies.get(promise)!.checked += checks;
  }

  cannotCheck(promise: PromiseName): void {
    this.#tallies.get(promise)!.unchecked++;
  }

  /** The promises in force now, and any other that an earlier policy had made. */
  results(inForce: readonly PromiseName[]): PromiseResult[] {
    return [...this.#tallies].filter(([promise, { checked }]) => checked > 0 || inForce.includes(promise))
      .map(([promise, tally]): PromiseResult => {
        const { needs, unseen } = COVERAGE[promise];
        if (tally.checked === 0) return { promise, status: "not-checkable", ...tally, note: `no ${needs} to check` };
        const note = unseen && `not shown: ${unseen}`;
        return { promise, status: tally.breaches > 0 ? "breached" : "kept", ...tally, note };
      });
  }
}
