import type { Weekday } from "../../../core/records.ts";
import { readSpan, type Span, TIME, WHOLE_DAY } from "./spans.ts";
import * as words from "./vocabulary.ts";

const { WEEK } = words;

export interface Place {
  start: number;
  end: number;
}

/** No days at all stands for a holiday or a date. */
export interface Days extends Place {
  kind: "days";
  days: Weekday[];
}

export interface Times extends Place {
  kind: "open" | "all-day" | "closed" | "untimed";
  spans: Span[];
  /** The closing time of an `untimed` remark, which changes what was said of its days before. */
  until?: string;
}

export type Token = Days | Times;

const word = (source: string): string => `(?<!\\p{L})(?:${source})(?!\\p{L})`;
export const DAY = word(
  `(?:${[...words.DAY_NAMES.keys()].join("|")})(?:['’]?s)?|${[...words.DAY_INITIALS.keys()].join("|")}`,
);
const BETWEEN_TIMES = `\\s{0,3}(?:${words.UNTIL}|and|,? ?clos(?:es?|ing)(?: at)?:?)\\s{0,3}|\\s{1,3}`;
const DATE =
  `\\d\\d?(?:st|nd|rd|th)?(?: ?[-–] ?\\d\\d?)?(?: of)? ${words.MONTH}|${words.MONTH}\\.? \\d\\d?(?![\\d:]| ?[ap]m)|` +
  "\\d\\d?(?:st|nd|rd|th)|\\d\\d?/\\d\\d?/\\d{2,4}|(?<![:.])[0-3]\\d/[0-3]\\d(?![:.]\\d)";

const TOKEN = new RegExp(
  [
    `(?<special>${word(words.SPECIAL_DAYS)}|(?:${DAY}\\.?,? (?:the )?)?(?<!\\d)${word(DATE)})`,
    `(?<every>${word(words.EVERY_DAY)})(?:,? \\(?(?:except|but|apart from)(?: on| for)? (?<except>${DAY}))?`,
    `(?<working>${word(words.WORKING_DAYS)})|(?<weekend>${word(words.WEEKEND)})`,
    `(?<first>${DAY})\\.?` +
    `(?:(?<!${DAY}-${DAY})\\s{0,3}(?:${words.UNTIL})\\s{0,3}(?<last>${DAY})(?!\\.?[-–]${DAY})\\.?)?`,
    `(?<closed>${word(words.CLOSED)})|(?<untimed>${word(words.UNTIMED)})`,
    `${word("until|till?")} (?<until>${TIME})`,
    `(?<![\\d£$€#/]|\\d[.:,])(?:(?<allDay>${word(words.ALL_DAY)})(?! ?[-–] ?\\d)|` +
    `(?<from>${TIME})(?<between>${BETWEEN_TIMES})(?:(?<to>${TIME})(?!%|-\\d{3})|late|close))`,
  ].join("|"),
  "giu",
);
const COUNTED_THING =
  /^ ?(?:%|(?:years?|yrs|days?|weeks?|months?|hours|min\w{0,4}|people|guests|miles|working|business)\b)/i;
const LIST_GAP = /^[\s,&/+.-]{0,4}(?:(?:and|und|et|y|en) )?$/i;
const TIME_GAP = /^[\s:.,|=–—(-]{0,6}(?:from )?$/i;

/** The days and times that a text mentions, in order. */
export function tokenise(text: string): Token[] {
  const tokens: Token[] = [];
  const initials = new Set<Token>();
  const pattern = new RegExp(TOKEN);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const token = readToken(match, tokens.at(-1));
    // Two numbers that were no span, such as a ZIP code and an hour, may still end in the start of one.
    if (!token) pattern.lastIndex = match.index + (match.groups!.from ?? match[0]).length;
    else tokens.push(token);
    if (token && words.DAY_INITIALS.has(match[0].toLowerCase().replace(".", ""))) initials.add(token);
  }
  return tokens.filter((token, index) => {
    const next = tokens[index + 1];
    const gap = next && text.slice(token.end, next.start);
    // "By appointment, 9-5" does give times.
    if (token.kind === "untimed") return !(next?.kind === "open" && TIME_GAP.test(gap) && !gap.includes("\n"));
    if (!initials.has(token)) return true;
    return next && /[A-Z]/.test(text[token.start]) && (next.kind === "days" ? LIST_GAP : TIME_GAP).test(gap);
  });
}

function readToken(match: RegExpExecArray, previous: Token | undefined): Token | undefined {
  const found = match.groups!;
  const place = { start: match.index, end: match.index + match[0].length };
  const days = (list: readonly Weekday[]): Days => ({ kind: "days", days: [...list], ...place });
  if (found.special) return days([]);
  if (found.every) return days(WEEK.filter((day) => !found.except || day !== dayOf(found.except)));
  if (found.working) return days(WEEK.slice(0, 5));
  if (found.weekend) return days(WEEK.slice(5));
  if (found.first) return days(readDays(found.first, found.last));
  if (found.closed) return { kind: "closed", spans: [], ...place };
  if (found.allDay) return { kind: "all-day", spans: [WHOLE_DAY], ...place };
  if (found.untimed) return { kind: "untimed", spans: [], ...place };
  if (found.until) {
    const followsDay = previous?.kind === "days" && place.start - previous.end < 16;
    return followsDay ? { kind: "untimed", spans: [], until: found.until.toLowerCase(), ...place } : undefined;
  }
  if (!found.to) return /\S/.test(found.between) ? { kind: "untimed", spans: [], ...place } : undefined;

  const [from, to] = [found.from.toLowerCase(), found.to.toLowerCase()];
  // A site builder's form has no other way to say "closed".
  if (from === "00:00" && to === from) return { kind: "closed", spans: [], ...place };
  const isClockTime = (time: string): boolean => /\D/.test(time);
  if (/^\s*(?:and|a)?\s*$/i.test(found.between) && !(isClockTime(from) && isClockTime(to))) return undefined;
  if (!isClockTime(to) && COUNTED_THING.test(match.input.slice(place.end, place.end + 12))) return undefined;
  if (!isClockTime(from + to) && !areBareTimes(from, to)) return undefined;
  const follows = previous?.kind === "open" && place.start - previous.end < 16 ? previous.spans[0].closes : 0;
  const span = readSpan(from, to, follows < 16 * 60 ? follows : 0);
  return span && { kind: "open", spans: [span], ...place };
}

/** "9-5" and "0830-1815" are times, while "555-0100" and "2000-2015" are a phone number and years. */
function areBareTimes(...numbers: string[]): boolean {
  return numbers.every((digits) => /^\d\d?(?:00|15|30|45)?$/.test(digits)) &&
    !numbers.every((digits) => /^20\d\d$/.test(digits));
}

function readDays(first: string, last: string | undefined): Weekday[] {
  const from = WEEK.indexOf(dayOf(first));
  if (!last) return [WEEK[from]];
  // "S-S" is the weekend, and "M-T" would be written "M, T" if it meant Tuesday.
  const to = WEEK.indexOf(/^t$/i.test(last) ? "thu" : /^s$/i.test(last) && from === 5 ? "sun" : dayOf(last));
  const length = from === to ? WEEK.length : (to - from + WEEK.length) % WEEK.length + 1;
  return Array.from({ length }, (_, offset) => WEEK[(from + offset) % WEEK.length]);
}

function dayOf(written: string): Weekday {
  // The pattern ignores case by Unicode's rules, under which "ſ" is an "s".
  const name = written.toUpperCase().toLowerCase();
  return words.DAY_NAMES.get(name) ?? words.DAY_INITIALS.get(name) ?? words.DAY_NAMES.get(name.replace(/['’]?s$/, ""))!;
}

/** Whether two tokens read as one list: "Mon, Wed & Fri". */
export function areListed(text: string, first: Token, second: Token): boolean {
  const gap = text.slice(first.end, second.start);
  return LIST_GAP.test(gap) && (!gap.includes("\n") || /[,&]|and/.test(gap));
}
