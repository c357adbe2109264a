import { MONTHS } from "../../../core/dates.ts";
import { DAY, isoTime } from "../../../core/time.ts";
import { MONTH, UNTIL } from "./vocabulary.ts";

/** Its first and last day, as `YYYY-MM-DD`. An open end is empty. */
export interface Season {
  from: string;
  through: string;
}

const LONGEST_HOLIDAY = 21 * DAY;
const NUMBER = "(\\d\\d?)(?:st|nd|rd|th)?";
const DATE = `(?:${NUMBER} (?:of )?|(?:the )?(?:end|start) of )?\\b(${MONTH})\\b\\.?(?: ${NUMBER}\\b)?(?:,? 20\\d\\d)?`;
const RANGE = new RegExp(`${DATE} ?(?:${UNTIL}) ?${DATE}`, "gi");

/** The last range of dates in a heading such as "Summer (1 April - September)". Its year means nothing. */
export function seasonIn(words: string): Season | undefined {
  const [, ...parts] = [...words.matchAll(RANGE)].at(-1) ?? [];
  if (parts.length === 0) return undefined;
  const [first, last] = [parts[1], parts[4]].map((month) => MONTHS.indexOf(month.slice(0, 3).toLowerCase()));
  const [firstDay, lastDay] = [parts[0] ?? parts[2], parts[3] ?? parts[5]].map(Number);
  const from = Date.UTC(2001, first, firstDay || 1);
  // Day 0 of a month is the last of the month before.
  const endIn = (year: number): number => Date.UTC(year, lastDay ? last : last + 1, lastDay || 0);
  return { from: dateOf(from), through: dateOf(endIn(endIn(2001) < from ? 2002 : 2001)) };
}

export function isHoliday({ from, through }: Season): boolean {
  return Date.parse(through) - Date.parse(from) < LONGEST_HOLIDAY;
}

/** Whether the date would be in the season, if that were the same in every year. */
export function comesRound(season: Season, date: string): boolean {
  const [first, next] = turnsOf(season);
  const day = date.slice(5);
  return !next || (first < next ? first <= day && day < next : first <= day || day < next);
}

/** Its first day and the day after its last, as `MM-DD`. */
export function turnsOf({ from, through }: Season): string[] {
  const days = [from, through && dateOf(Date.parse(through) + DAY)];
  return days.filter(Boolean).map((date) => date.slice(5).replace("02-29", "03-01"));
}

function dateOf(time: number): string {
  return isoTime(time).slice(0, 10);
}
