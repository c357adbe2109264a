import type { UrlVisit } from "../../frontier/host-frontier.ts";
import type { Ended } from "../../politeness/stage.ts";
import type { Tx } from "../../store/engine.ts";
import type { Outcome } from "../outcome.ts";
import type { Run } from "../run.ts";
import { endingOf } from "./ending.ts";
import { updateProfile } from "./profile.ts";
import { updateQueue } from "./queue.ts";
import { updateRecords } from "./records.ts";
import type { Result } from "./result.ts";

/** A visit to a page or a sitemap ends in one plain value, which the records, the profile and the queue each read once. */
export async function commitUrl(
  tx: Tx,
  run: Run,
  visit: UrlVisit,
  attempt: Ended<Outcome>,
  result: Result,
): Promise<Result> {
  const ending = await endingOf(tx, run, visit, attempt, result);
  const saved = await updateRecords(tx, run, ending);
  const advice = await updateProfile(tx, run, ending, saved);
  await updateQueue(tx, run, ending, saved, advice);
  const { added, updated } = saved;
  return { ...ending.result, added, updated, warning: ending.result.warning ?? advice.warning };
}
