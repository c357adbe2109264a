/** Opening hours, as the page shows them and as its markup gives them. */
import type { Weekday } from "../../core/records.ts";
import { DAY } from "../../core/time.ts";
import type { ItemRegion } from "../../extract/region.ts";
import type { Item } from "../../parse/structured/item.ts";
import { findSchedules, type Hours, hoursOf, type Week } from "../../parse/values/hours/schedules.ts";
import { readSpan, type Span, TIME, WHOLE_DAY } from "../../parse/values/hours/spans.ts";
import { tokenise } from "../../parse/values/hours/tokens.ts";
import type { Quote } from "../../parse/values/phrases.ts";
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

const MAX_ENTRIES = 50;
const LONGEST_HOLIDAY = 21 * DAY;
const YEAR = 365.25 * DAY;
const FIRST_TIME = new RegExp(TIME);

/** An item's schema.org `openingHoursSpecification`, or else its `openingHours`, with the words that were read. */
export function markedHours(item: Item): Quote<Hours> | undefined {
  return specifiedHours(item.items("openingHoursSpecification")) ?? writtenHours(item.texts("openingHours"));
}

function specifiedHours(specifications: Item[]): Quote<Hours> | undefined {
  const week: Week = new Map();
  const [read, seasonal]: [string[], Set<Weekday>] = [[], new Set()];
  for (const entry of inForce(specifications.slice(0, MAX_ENTRIES), Date.now())) {
    const [opens, closes] = [entry.text("opens"), entry.text("closes")];
    const spans = opens && closes && spansBetween(opens, closes);
    if (!spans) continue;
    // A season's hours come first, and replace the usual ones on its days.
    const isSeasonal = entry.text("validThrough") !== undefined;
    const days = daysOf(entry).filter((day) => isSeasonal || !seasonal.has(day));
    if (isSeasonal) { for (const day of days) seasonal.add(day); }
    for (const day of days) week.set(day, [...week.get(day) ?? [], ...spans]);
    read.push(`${days.join(",")} ${opens}-${closes}`);
  }
  return week.values().some((spans) => spans.length > 0) ? { value: hoursOf(week), text: read.join("; ") } : undefined;
}

/** The entries for the season that `now` falls in, or else the undated ones. A holiday's are never the usual hours. */
function inForce(entries: Item[], now: number): Item[] {
  const periods = entries.map((entry) => {
    const [from, through] = ["validFrom", "validThrough"].map((name) =>
      Date.parse(entry.text(name)?.slice(0, 10) ?? "")
    );
    return { entry, from: from || -Infinity, until: through + DAY || Infinity };
  });
  const usual = periods.filter(({ until }) => until === Infinity);
  const seasons = periods.filter(({ from, until }) => until < Infinity && until - from > LONGEST_HOLIDAY);
  const current = seasons.filter(({ from, until }) => from <= now && now < until);
  if (current.length === 0 && usual.length === 0) {
    // Dates are often left as they were first written, and the seasons come round again.
    const again = seasons.filter(({ from, until }) => !((((now - from) % YEAR) + YEAR) % YEAR >= until - from));
    return again.map(({ entry }) => entry);
  }
  return [...current, ...usual.filter(({ from }) => from <= now)].map(({ entry }) => entry);
}

function daysOf(entry: Item): Weekday[] {
  const names = entry.values("dayOfWeek").map((day) => typeof day === "string" ? day : day.id ?? day.text("name"));
  return tokenise(`${names.join(", ").slice(0, 500)} closed`).flatMap((token) =>
    token.kind === "days" ? token.days : []
  );
}

/** By the search engines' convention, 00:00 to 00:00 is closed and 00:00 to 23:59 is all day. */
function spansBetween(opens: string, closes: string): Span[] | undefined {
  const [from, to] = [opens, closes].map((time) => FIRST_TIME.exec(time.slice(0, 30).toLowerCase())?.[0]);
  if (!from || !to) return /closed/i.test(opens) ? [] : undefined;
  const span = readSpan(from, to);
  return span && (from === to && span.closes === WHOLE_DAY.closes ? [] : [span]);
}

function writtenHours(entries: string[]): Quote<Hours> | undefined {
  const text = entries.slice(0, MAX_ENTRIES).join("\n").slice(0, 2000);
  // Days without times, such as "Mo-Su", mean all day. Squarespace writes a closed day's as "Su " instead.
  const spelledOut = text === "Mo-Su" ? "Mo-Su 00:00-24:00" : text.replace(/00:00 ?- ?00:00/g, "closed")
    .replace(/(?<=\d, ?(?:[A-Z][a-z] , ?){0,6}|^)([A-Z][a-z]) (?=,)/g, "$1 closed");
  const [schedule] = findSchedules(`Hours: ${spelledOut}`);
  return schedule && { value: schedule.hours, text };
}
