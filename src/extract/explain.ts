import type { Fields } from "../core/records.ts";
import { printable } from "../core/text.ts";
import type { Candidate } from "./candidates.ts";
import { shortened } from "./findings.ts";
import type { Fate, Resolution } from "./resolver.ts";
import type { IdleRule } from "./rules.ts";

export interface ExplainedCandidate extends Omit<Candidate, "element" | "together"> {
  /** That of all the candidates that agree with it. */
  score: number;
  outcome: Fate;
}

export interface ExplainedItem {
  type: string;
  /** Missing if the candidates made no record. */
  key?: string;
  /** The record's fields, after the promises. */
  data?: Fields;
  candidates: ExplainedCandidate[];
  idleRules: IdleRule[];
}

/** For the operator's eyes only: its candidates are as the page gave them, before the promises. */
export type Explanation = ExplainedItem[];

export function explainCandidates({ judgements }: Resolution): ExplainedCandidate[] {
  return judgements.map(({ candidate: { field, value, source, text, reason, weight }, outcome, score }) => {
    return { field, value, source, text: shortened(text), reason, weight, score, outcome };
  });
}

const VERDICTS: Record<Fate, string> = {
  won: "won",
  agreed: "agrees",
  outscored: "lost to a higher score, or to an equal one found first",
  doubtful: "lost: too doubtful",
  tied: "lost: tied with another doubtful value",
  overridden: "lost: a rule overrides it",
  orphaned: "lost with the value that it was read beside",
  contradicted: "lost: visitors see something else",
};

/** Each candidate, and why it won or lost, for a terminal. */
export function formatExplanation({ explanation = [] }: { explanation?: Explanation }): string {
  return explanation.map((item) => linesOf(item).map(printable).join("\n")).join("\n\n");
}

function linesOf({ type, key, data, candidates, idleRules }: ExplainedItem): string[] {
  const refusal = candidates.length > 0 ? "these candidates do not make one" : "nothing on the page looks like one";
  const lines = [key === undefined ? `No ${type}: ${refusal}` : `${type} ${key}`];
  for (const [field, offered] of Map.groupBy(candidates, ({ field }) => field)) {
    const wasWithheld = data && offered.some(({ outcome }) => outcome === "won");
    const absence = `is left out${wasWithheld ? " by the last checks, which include the policy's promises" : ""}`;
    lines.push(`  ${field} ${data?.[field] === undefined ? absence : `= ${show(data[field])}`}`);
    offered.sort((a, b) => b.score - a.score);
    for (const { value, source, text, reason, weight, score, outcome } of offered) {
      const mark = outcome === "won" || outcome === "agreed" ? "+" : "-";
      lines.push(
        `    ${mark} ${show(value)} ${VERDICTS[outcome]} (weight ${weight.toFixed(2)}, score ${score.toFixed(2)})`,
        `        ${source}, ${reason}: "${text}"`,
      );
    }
  }
  return [...lines, ...idleRules.map(({ field, reason }) => `  ! ${field}: ${shortened(reason, 300)}`)];
}

function show(value: unknown): string {
  return shortened(JSON.stringify(value), 300);
}
