/** Opening hours, as the page shows them and as its markup gives them. */
import type { Weekday } from "../../core/records.ts";
import { DATE } from "../../extract/fields.ts";
import { once } from "../../extract/region.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Item } from "../../parse/structured/item.ts";
import { findSchedules, type Hours, hoursOf, type Schedule, type Week } from "../../parse/values/hours/schedules.ts";
import { comesRound, isHoliday, type Season, seasonIn, turnsOf } from "../../parse/values/hours/seasons.ts";
import { readSpan, type Span, TIME, WHOLE_DAY } from "../../parse/values/hours/spans.ts";
import { tokenise } from "../../parse/values/hours/tokens.ts";
import type { Quote } from "../../parse/values/phrases.ts";
import { hiddenText, isInPost, shownText } from "./region.ts";
import type { BusinessDraft } from "./weights.ts";

const MAX_SCHEDULES = 40;
const SEASON_REACH = 80;

/** A schedule that the business states, with the line that it starts on. */
export type Stated = Schedule & { line: Line; text: string; season?: Season };

const [shownSchedules, hiddenSchedules] = [shownText, hiddenText].map((textOf) =>
  once((page: Page): Stated[] => {
    const joined = textOf(page);
    return findSchedules(joined.text).slice(0, MAX_SCHEDULES).flatMap((schedule, at, all) => {
      const { start, end } = schedule;
      const line = joined.ownLineAt(start);
      if (!line || isInPost(page, line.element)) return [];
      const season = seasonIn(joined.text.slice(Math.max(all[at - 1]?.end ?? 0, start - SEASON_REACH), start));
      return { ...schedule, line, text: joined.text.slice(start, end).replaceAll("\n", " "), season };
    });
  })
);

/** Those that hold on the draft's day, a season's first. */
export function schedulesOn(page: Page, draft: BusinessDraft, isHidden = false): Stated[] {
  const all = (isHidden ? hiddenSchedules : shownSchedules)(page);
  for (const { season } of all) if (season) noteTurns(draft, season);
  const current = all.filter(({ season }) => season && !isHoliday(season) && comesRound(season, draft.today));
  return [...current, ...all.filter(({ season }) => !season)];
}

export function offerHours(draft: BusinessDraft, page: Page, businesses: Item[], structuredOnly: boolean): void {
  for (const item of businesses) {
    draft.offer({ hours: markedHours(item, draft) }, { source: item.source }, "in the markup");
  }
  if (structuredOnly) return;
  const marked = draft.valuesOf("hours");
  const isHidden = shownSchedules(page).length === 0;
  const schedules = schedulesOn(page, draft, isHidden);
  for (const { hours, isHeaded, text, line, season } of schedules) {
    const days = Object.keys(hours).length;
    const isRoundTheClock = Object.values(hours).every(([span]) => span === "00:00-24:00");
    // A later table that adds the weekend to a header's "Mon-Fri" is the same statement, made in full.
    const isAbridged = schedules.some((other) => Object.keys(other.hours).length > days && agrees(hours, other.hours));
    const isMarkedInFull = marked.some((markup) => agrees(hours, markup) && !agrees(markup, hours));
    draft.offer(
      { hours },
      { text, element: line.element },
      days >= 3 ? "several days with times" : "a day or two with times",
      isHeaded && "labelled as opening hours",
      season && "in season",
      isAbridged && "stated in full elsewhere",
      (isHidden || isMarkedInFull || isRoundTheClock) && "hidden, or too slight to contradict the markup",
    );
  }
}

/** Whether `full` says the same of every day that `part` names, an unnamed day being closed. */
function agrees(part: Hours, full: Hours): boolean {
  return Object.entries(part).every(([day, spans]) => String(full[day as Weekday] ?? []) === String(spans));
}

const MAX_ENTRIES = 50;
const FIRST_TIME = new RegExp(TIME);

/** An item's schema.org `openingHoursSpecification`, or else its `openingHours`, with the words that were read. */
export function markedHours(item: Item, draft: BusinessDraft): Quote<Hours> | undefined {
  return specifiedHours(item.items("openingHoursSpecification"), draft) ?? writtenHours(item.texts("openingHours"));
}

function specifiedHours(specifications: Item[], draft: BusinessDraft): Quote<Hours> | undefined {
  const week: Week = new Map();
  const [read, seasonal]: [string[], Set<Weekday>] = [[], new Set()];
  for (const entry of inForce(specifications.slice(0, MAX_ENTRIES), draft)) {
    const [opens, closes] = [entry.text("opens"), entry.text("closes")];
    const spans = opens && closes && spansBetween(opens, closes);
    if (!spans) continue;
    // A season's hours come first, and replace the usual ones on its days.
    const isSeasonal = entry.text("validThrough") !== undefined;
    const days = daysOf(entry).filter((day) => isSeasonal || !seasonal.has(day));
    for (const day of isSeasonal ? days : []) seasonal.add(day);
    for (const day of days) week.set(day, [...week.get(day) ?? [], ...spans]);
    read.push(`${days.join(",")} ${opens}-${closes}`);
  }
  return week.values().some((spans) => spans.length > 0) ? { value: hoursOf(week), text: read.join("; ") } : undefined;
}

/** The entries for the day's season, or else the undated ones. A holiday's are never the usual hours. */
function inForce(entries: Item[], draft: BusinessDraft): Item[] {
  const { today } = draft;
  const dateOf = (entry: Item, name: string): string => DATE.read(entry.text(name)?.slice(0, 10) ?? "") ?? "";
  const periods = entries.map((entry) => ({
    entry,
    from: dateOf(entry, "validFrom"),
    through: dateOf(entry, "validThrough"),
  }));
  const usual = periods.filter(({ through }) => !through);
  const seasons = periods.filter((period) => period.through && !isHoliday(period));
  for (const period of [...usual, ...seasons]) noteTurns(draft, period);
  const current = seasons.filter(({ from, through }) => from <= today && today <= through);
  // Dates are often left as they were first written, and the seasons come round again.
  const chosen = current.length + usual.length === 0
    ? seasons.filter((season) => comesRound(season, today))
    : [...current, ...usual.filter(({ from }) => from <= today)];
  return chosen.map(({ entry }) => entry);
}

function noteTurns({ turns }: BusinessDraft, season: Season): void {
  for (const day of turnsOf(season)) turns.add(day);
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
