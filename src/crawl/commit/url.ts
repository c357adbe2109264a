import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { dropQueuedFiles, FILE_REFUSALS, spendSpare } from "../../frontier/queue/spare.ts";
import { DROP, updateUrl } from "../../frontier/queue/states.ts";
import type { Ended } from "../../politeness/stage.ts";
import { isSurveyed } from "../../site/health/survey.ts";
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
  if (visit.kind === "file") return await commitFile(tx, visit, attempt, result);
  const ending = await endingOf(tx, run, visit, attempt, result);
  const saved = await updateRecords(tx, run, ending);
  const advice = await updateProfile(tx, run, ending, saved);
  await updateQueue(tx, run, ending, saved, advice);
  if (isSurveyed(run.policy.collect) && !ending.result.stops && advice.outage?.kind !== "down") {
    await spendSpare(tx, run.policy, visit);
  }
  const { added, updated } = saved;
  return { ...ending.result, added, updated, warning: ending.result.warning ?? advice.warning };
}

/** A file's redirect is not followed. After a refusal, no file of its origin is asked for again. */
async function commitFile(tx: Tx, { row }: UrlVisit, { exchange }: Ended<Outcome>, result: Result): Promise<Result> {
  const { outcome: reason, detail = null } = result;
  if (FILE_REFUSALS.includes(reason)) await dropQueuedFiles(tx, row.origin_id);
  await updateUrl(tx, {
    ...DROP,
    id: row.id,
    reason,
    detail,
    status: exchange?.response?.status ?? null,
    fetched_at: FILE_REFUSALS.includes(reason) ? null : tx.now,
    failures: ["not-found", "gone", "http-error"].includes(reason) ? row.failures + 1 : 0,
  });
  return result;
}
