import { fillWithModel } from "../../extract/llm.ts";
import { ModelClient } from "../../extract/model-client.ts";
import type { Policy } from "../../policy/policy.ts";
import { type Ended, stage } from "../../politeness/stage.ts";
import { RECORD_TYPES } from "../../record-types/registry.ts";
import { readMeta, writeMeta } from "../../store/meta.ts";
import type { Store } from "../../store/store.ts";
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

/** A client whose `Retry-After` is kept in the database, so that it binds the next run and other processes too. */
export function modelFor({ ai }: Policy, store: Store): ModelClient {
  const server = `${URL.parse(ai.endpoint ?? "")?.host} ${ai.model}`;
  return new ModelClient(ai, store.clock, {
    async read(): Promise<number> {
      const wait = JSON.parse(await store.write((tx) => readMeta(tx.db, "model-wait")) ?? "{}");
      return wait.server === server ? wait.until : 0;
    },
    write: (until) => store.write((tx) => writeMeta(tx.db, "model-wait", JSON.stringify({ server, until }))),
  });
}
