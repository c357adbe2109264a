// Tells the site's profile what a visit has shown.
import { KEY_PATTERN, lesserKind } from "../../frontier/queue/key-pages.ts";
import { PRIORITY } from "../../frontier/queue/priority.ts";
import { longestInterval } from "../../frontier/schedule.ts";
import { type Advice, learnFromVisit } from "../../site/profile/profile.ts";
import { noteParsed, noteSkipped } from "../../site/profile/unchanged.ts";
import { keepCards } from "../../site/quality/cards.ts";
import { forgetLessons, saveLearnt } from "../../site/reading/lessons.ts";
import type { Tx } from "../../store/engine.ts";
import type { Run } from "../run.ts";
import type { Ending } from "./ending.ts";
import type { Saved } from "./records.ts";

export async function updateProfile(tx: Tx, run: Run, ending: Ending, saved: Saved): Promise<Advice> {
  const { visit: { url, row, origin, passMs }, result, response, admission } = ending;
  const profile = { tx, policy: run.policy, origin };
  // A refusal or a hold says nothing of what a site holds.
  if (result.stops || ending.kind === "denied" || saved.heldUntil) return {};
  const page = ending.kind === "page" ? ending.page : undefined;
  const isUnchanged = ending.kind === "unchanged";
  if (page) await noteParsed(profile, row, page.isAsBefore);
  else if (isUnchanged && result.outcome === "read") await noteSkipped(profile, row);
  if (page?.learnt) await saveLearnt(profile, row, page.learnt);
  else if (page && run.extraction.optionsFor(page.signals).structuredOnly) await forgetLessons(tx, origin.id);
  if (page?.outline.cards && !page.outline.directives.noindex) await keepCards(tx, row, page.outline.cards);

  const isFollowed = ending.kind === "redirect" && ending.reason === "redirect";
  return await learnFromVisit(profile, {
    url,
    row,
    origin,
    outcome: isUnchanged ? "not-modified" : result.outcome,
    status: response?.status,
    startedAt: admission?.at ?? tx.now,
    isCheck: !!admission?.isCheck,
    isProbe: row.priority === PRIORITY.probe,
    isKeyPage: row.pattern === KEY_PATTERN,
    page,
    redirect: ending.kind === "redirect" ? URL.parse(ending.to) ?? undefined : undefined,
    standsFor: isFollowed ? ending.to : ending.kind === "alias" ? ending.page : saved.duplicateOf,
    gave: saved.novel ? "fruitful" : "isLeading" in ending && ending.isLeading ? "leading" : "barren",
    findings: saved.findings,
    hasChanged: !!saved.added || !!saved.updated,
    twins: saved.twins ?? [],
    longestWait: longestInterval(run.policy.revisit, passMs),
    lesser: lesserKind(run.policy, url),
  });
}
