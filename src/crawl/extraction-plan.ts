import { UsageError } from "../core/errors.ts";
import type { Signals } from "../core/records.ts";
import type { CustomExtractor } from "../extract/define.ts";
import type { ExtractOptions } from "../extract/extraction.ts";
import type { Policy } from "../policy/policy.ts";
import { extractorsVersion } from "./extract-page.ts";

/** What may be read from a page, given what its site signals. */
export class ExtractionPlan {
  readonly #options: ExtractOptions;
  readonly #version: string;

  constructor(private readonly policy: Policy, custom: readonly CustomExtractor[]) {
    const repeated = custom.find(({ type }, index) => custom.findIndex((other) => other.type === type) < index);
    if (repeated) throw new UsageError(`Two extractors have the type "${repeated.type}". Give each its own.`);
    const { collect, rules, promises } = policy;
    this.#options = { types: collect, rules, promises, structuredOnly: false, custom };
    this.#version = extractorsVersion(this.#options);
  }

  optionsFor(signals: Signals): ExtractOptions {
    const forModel = this.policy.ai.endpoint !== undefined && signals["ai-input"] !== "no";
    return { ...this.#options, structuredOnly: this.#isStructuredOnly(signals), forModel };
  }

  /** Differs whenever an unchanged page could give other records, or be obeyed differently. */
  versionFor(signals: Signals): string {
    const { identity, promises } = this.policy;
    const mode = `${promises["owner-confirms"] ? "c" : ""}${this.#isStructuredOnly(signals) ? "s" : ""}`;
    return `${this.#version}${mode} ${identity.name}`;
  }

  #isStructuredOnly(signals: Signals): boolean {
    return this.policy.promises["structured-only"] && signals["ai-input"] === "no";
  }
}
