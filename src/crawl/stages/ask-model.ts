import { fillWithModel } from "../../extract/llm.ts";
import { type Ended, stage } from "../../politeness/stage.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import type { Outcome } from "../outcome.ts";
import type { Run } from "../run.ts";
import type { Read } from "./read.ts";

/** Has the optional model fill in the fields that a page's records lack, which ends the visit. */
export function askModel(run: Run): TransformStream<Read | Ended<Outcome>, Ended<Outcome>> {
  return stage<Read, never, Outcome>(async (read) => {
    const { page: { extraction, ...page }, signals, isAsBefore, frontier, admission, exchange } = read;
    let findings = extraction?.findings;
    let unreadByModel: string | undefined;
    if (extraction?.modelText !== undefined) {
      const filled = await fillWithModel(extraction, run.model, run.extraction.optionsFor(signals), RECORD_TYPES);
      if (filled.warning) run.report({ kind: "warning", message: `${frontier.visit.url}: ${filled.warning}` });
      if (filled.warning) unreadByModel = extraction.modelText;
      findings = filled.findings;
    }
    return {
      frontier,
      admission,
      exchange,
      outcome: {
        kind: "page",
        ...page,
        isAsBefore,
        signals,
        findings,
        unreadByModel,
        problems: extraction?.problems ?? [],
        learnt: extraction?.learnt,
      },
    };
  });
}
