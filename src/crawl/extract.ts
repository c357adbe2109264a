import { fillWithModel } from "../extract/model.ts";
import { type Ended, stage } from "../politeness/stage.ts";
import type { Outcome } from "./outcome.ts";
import type { Parsed } from "./parse.ts";
import type { Run } from "./run.ts";

/** Turns a page into typed records. They leave only now, at the end of the document, since noindex can come late. */
export function extract(run: Run): TransformStream<Parsed | Ended<Outcome>, Ended<Outcome>> {
  return stage<Parsed, never, Outcome>(async (parsed) => {
    const { page: { hash, outline, extract }, signals, frontier, admission, exchange } = parsed;
    const { extraction, copy } = extract();
    let findings = extraction?.findings;
    if (extraction?.modelText !== undefined) {
      const filled = await fillWithModel(extraction, run.policy.ai, run.extraction.optionsFor(signals));
      if (filled.warning) run.report({ kind: "warning", message: `${frontier.visit.url}: ${filled.warning}` });
      findings = filled.findings;
    }
    const problems = [...outline.problems, ...extraction?.problems ?? []];
    // Without `page`, so that its tree can be freed while the commit waits its turn.
    return {
      frontier,
      admission,
      exchange,
      outcome: { kind: "page", hash, outline, signals, findings, problems, copy },
    };
  });
}
