import type { HostFrontier } from "../frontier/host-frontier.ts";
import { fetch } from "../politeness/fetch.ts";
import { admit } from "../politeness/gate.ts";
import { wait } from "../politeness/wait.ts";
import { commit } from "./commit/commit.ts";
import type { Run } from "./run.ts";
import { askModel } from "./stages/ask-model.ts";
import { classify } from "./stages/classify.ts";
import { inflate } from "./stages/inflate.ts";
import { read } from "./stages/read.ts";

/** The whole crawler. A run has many chains, each with one site at a time, so a slow site holds up no other. */
export function runChain(frontiers: AsyncIterable<HostFrontier>, run: Run): Promise<void> {
  return ReadableStream.from(frontiers)
    .pipeThrough(wait(run))
    .pipeThrough(admit(run))
    .pipeThrough(fetch(run))
    .pipeThrough(inflate())
    .pipeThrough(classify())
    .pipeThrough(read(run))
    .pipeThrough(askModel(run))
    .pipeTo(commit(run));
}
