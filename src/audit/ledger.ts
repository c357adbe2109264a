// Invariant: a promise counts as kept only if something was checked against it and nothing broke it.
import * as z from "zod";
import { CORE_PROMISES, type Fault, OPTIONAL_PROMISES, type PromiseName } from "../core/promises.ts";
import { isoTime } from "../core/time.ts";

const MOST_EXAMPLES = 20;
const PROMISE_NAMES = [...CORE_PROMISES, ...OPTIONAL_PROMISES];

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
    PROMISE_NAMES.map((name) => [name, { checked: 0, unchecked: 0, breaches: 0, examples: [] }]),
  );

  /** Counts one check, which passed unless there is a `fault`. */
  check(promise: PromiseName, subject: Subject, fault?: Fault | false): void {
    if (fault) this.breach(promise, subject, fault.owed, fault.happened);
    else this.pass(promise);
  }

  pass(promise: PromiseName, checks: number = 1): void {
    this.#tallies.get(promise)!.checked += checks;
  }

  breach(promise: PromiseName, { site, url, at }: Subject, owed: string, happened: string = "it was requested"): void {
    const tally = this.#tallies.get(promise)!;
    tally.checked++;
    if (++tally.breaches <= MOST_EXAMPLES) tally.examples.push({ promise, site, url, at: isoTime(at), owed, happened });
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

/** What the audit needs before it can say anything about a promise, and the part that no stored data shows. */
const COVERAGE: Readonly<Record<PromiseName, { needs: string; unseen?: string }>> = {
  identity: { needs: "request" },
  "public-only": { needs: "request", unseen: "the method and cookies" },
  "robots-first": { needs: "request for a page" },
  "robots-fresh": { needs: "request for a page", unseen: "daily reads missed in the past" },
  "robots-failure": { needs: "missing or failed robots.txt" },
  "robots-redirect": { needs: "followed redirect" },
  "one-at-a-time": { needs: "second request to a site" },
  gap: { needs: "second request to a site" },
  "back-off": { needs: "request after a 429, 430, 503 or Retry-After" },
  "stop-on-refusal": { needs: "refusal", unseen: "a challenge that was not recognised" },
  directives: { needs: "followed link or noindex page", unseen: "rel=nofollow on single links" },
  conditional: { needs: "revisit of a page with a validator" },
  "no-private": { needs: "answered request" },
  "opt-out": { needs: "request" },
  withdraw: { needs: "block, opt-out or stored record" },
  "content-signal": { needs: "record from a page with signals", unseen: "what was sent to a model" },
  signed: { needs: "request", unseen: "the signature itself" },
  consent: { needs: "request" },
  budget: { needs: "request for a page" },
  "never-google": { needs: "request" },
  "structured-only": { needs: "finding under ai-input=no" },
  "owner-confirms": { needs: "exported record" },
  "facts-only": { needs: "advert" },
  "no-photos": { needs: "request for a page" },
  "address-precision": { needs: "advert", unseen: "what the page showed a visitor" },
  "branch-contacts": { needs: "advert", unseen: "whether a name is a person's" },
  "short-copies": { needs: "copy of a page" },
  takedown: { needs: "takedown request" },
  traceable: { needs: "fetched URL" },
};
