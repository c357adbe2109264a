import type { Weekday } from "../../core/records.ts";
import type { ItemRegion } from "../../extract/region.ts";
import { findSchedules, type Hours } from "../../parse/values/hours/schedules.ts";
import { hiddenText, isInPost, isSomeoneElses, type JoinedLines, shownText } from "./region.ts";
import type { BusinessDraft } from "./weights.ts";

const MAX_SCHEDULES = 20;

/** Call it after the markup's hours have been offered. */
export function offerHours(draft: BusinessDraft, site: ItemRegion): void {
  const marked = draft.valuesOf("hours");
  if (!offerFrom(shownText(site.page), draft, site, marked)) offerFrom(hiddenText(site.page), draft, site, marked);
}

function offerFrom(joined: JoinedLines, draft: BusinessDraft, site: ItemRegion, marked: Hours[]): boolean {
  const schedules = findSchedules(joined.text).slice(0, MAX_SCHEDULES).filter(({ start }) => {
    const { line, offset } = joined.locate(start);
    return !isSomeoneElses(joined, line, offset) && !isInPost(site.page, line.element);
  });
  for (const { hours, isHeaded, start, end } of schedules) {
    const days = Object.keys(hours).length;
    const isRoundTheClock = Object.values(hours).every(([span]) => span === "00:00-24:00");
    // A later table that adds the weekend to a header's "Mon-Fri" is the same statement, made in full.
    const isAbridged = schedules.some((other) => Object.keys(other.hours).length > days && agrees(hours, other.hours));
    const isMarkedInFull = marked.some((markup) => agrees(hours, markup) && !agrees(markup, hours));
    draft.offer(
      { hours },
      { text: joined.text.slice(start, end).replaceAll("\n", " "), element: joined.locate(start).line.element },
      days >= 3 ? "several days with times" : "a day or two with times",
      isHeaded && "labelled as opening hours",
      isAbridged && "stated in full elsewhere",
      (joined.isHidden || isMarkedInFull || isRoundTheClock) && "hidden, or too slight to contradict the markup",
    );
  }
  return schedules.length > 0;
}

/** Whether `full` says the same of every day that `part` names, an unnamed day being closed. */
function agrees(part: Hours, full: Hours): boolean {
  return Object.entries(part).every(([day, spans]) => String(full[day as Weekday] ?? []) === String(spans));
}
