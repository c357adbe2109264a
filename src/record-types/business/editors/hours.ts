import { isDeepStrictEqual } from "node:util";
import { FieldError } from "../../../core/errors.ts";
import type { Weekday } from "../../../core/records.ts";
import { capitalised } from "../../../core/text.ts";
import type { Hours, Week } from "../../../parse/values/hours/schedules.ts";
import { formatSpan, overlaps, type Span, WHOLE_DAY } from "../../../parse/values/hours/spans.ts";
import { DAY_INITIALS, DAY_NAMES, WEEK } from "../../../parse/values/hours/vocabulary.ts";
import type { Editor } from "../../editor.ts";

const DAY_WORDS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const UNTIL = String.raw`\s*(?:[-–—]|(?:to|till?|until)(?!\p{L}))\s*`;
const TIME = String.raw`(?:noon|midday|midnight|\d{1,2}(?:[:.h]?\d\d)?(?!\d)(?:\s*[ap]\.?m\b\.?)?)`;
const SPAN = String.raw`(?:from\s+)?(?<from>${TIME})${UNTIL}(?<to>${TIME})`;
const ALL_DAY = String.raw`(?:open\s+)?24\s*(?:hours|hrs|h)`;
const TIMES = new RegExp(String.raw`^(?:(?<closed>closed)|(?<allDay>${ALL_DAY})|${SPAN})(?![\p{L}\d])`, "iu");
const DAYS = new RegExp(String.raw`^(?<first>every day|\p{L}+)\.?(?:${UNTIL}(?<last>\p{L}+)\.?)?(?:\s*[:–—-])?`, "iu");
const SEPARATOR = /^(?:[\s,&/]|and\b|\.(?!\d))+/i;
const GROUPS = new Map([
  ["daily", WEEK],
  ["every day", WEEK],
  ["weekday", WEEK.slice(0, 5)],
  ["weekend", WEEK.slice(5)],
]);
const [NOON, DAY_MINUTES] = [12 * 60, 24 * 60];
const EXAMPLE = "Mon-Fri 09:00-17:00; Sat 09:00-12:00; Sun closed";

export const HOURS_EDITOR: Editor<Hours> = {
  readLine,
  parts: {
    boxes: WEEK.map((name, index) => ({ name, label: capitalised(DAY_WORDS[index]) })),
    hint: "Such as 9am-5pm, 09:00-12:30, 13:30-17:00, or closed. Leave a day empty if it varies.",
    show: (hours) => Object.fromEntries(WEEK.map((day) => [day, hours[day] && (hours[day].join(", ") || "closed")])),
    read(typed): Hours {
      const days = WEEK.filter((day) => typed[day]);
      if (days.length === 0) throw new FieldError(WEEK[0], "Give the hours of at least one day.");
      return Object.fromEntries(days.map((day) => {
        const { spans, rest } = timesAt(typed[day]!.replaceAll(";", ","), day);
        if (spans && !rest) return [day, spans.map(formatSpan)];
        throw new FieldError(day, `"${rest || typed[day]}" cannot be read. Write it like 09:00-17:00, or closed.`);
      }));
    },
  },
};

/** Where two parts name a day, the one with fewer days is the exception: `Tue-Fri 9-17; Thu 9-20`. */
function readLine(typed: string): Hours {
  const stated = typed.split(/[;\n|]/).flatMap(statementsIn).sort((a, b) => b.days.length - a.days.length);
  if (stated.length === 0) throw unreadable(typed);
  const week: Week = new Map();
  for (const day of WEEK) {
    let breadth = Infinity;
    for (const { days, spans } of stated.filter(({ days }) => days.includes(day))) {
      const earlier = week.get(day);
      const isMore = earlier?.length && spans.length && !spans.some((a) => earlier.some((b) => overlaps(a, b)));
      if (!isMore && days.length === breadth && !isDeepStrictEqual(earlier, spans)) {
        throw new FieldError("value", `${capitalised(day)} is given twice, with different hours. Keep one.`);
      }
      week.set(day, isMore ? [...earlier, ...spans].sort((a, b) => a.opens - b.opens) : spans);
      breadth = days.length;
    }
  }
  return Object.fromEntries(week.entries().map(([day, spans]) => [day, spans.map(formatSpan)]));
}

/** Days and then their times, over and over to the end of the text. */
function statementsIn(part: string): { days: Weekday[]; spans: Span[] }[] {
  const statements = [];
  for (let text = part.replace(SEPARATOR, ""); text;) {
    const { days, rest: times } = daysAt(text);
    const { spans, rest } = timesAt(times, "value");
    if (days.length === 0 || !spans) throw unreadable(days.length > 0 && times ? times : text);
    statements.push({ days, spans });
    text = rest;
  }
  return statements;
}

function daysAt(text: string): { days: Weekday[]; rest: string } {
  const days = new Set<Weekday>();
  for (let rest = text;;) {
    const match = DAYS.exec(rest);
    const first = match && daysCalled(match.groups!.first);
    if (!first) return { days: [...days], rest };
    const last = daysCalled(match.groups!.last ?? "");
    const start = WEEK.indexOf(first[0]);
    const length = last ? (WEEK.indexOf(last.at(-1)!) - start + 7) % 7 + 1 : first.length;
    for (let step = 0; step < length; step++) days.add(WEEK[(start + step) % 7]);
    // In "Sun - closed", what follows the dash is no day.
    if (match.groups!.last && !last) {
      return { days: [...days], rest: rest.slice(match[0].lastIndexOf(match.groups!.last)) };
    }
    rest = rest.slice(match[0].length).replace(SEPARATOR, "");
    // "Mon-Wed-Fri" is as likely three days as a range and one more.
    if (last && /[–—-]$/.test(match[0]) && daysCalled(/^\p{L}*/u.exec(rest)![0])) throw unreadable(text);
  }
}

/** A lone letter is left out, since T and S each stand for two days. */
function daysCalled(written: string): readonly Weekday[] | undefined {
  const word = written.toLowerCase();
  const singular = word.replace(/s$/, "");
  const day = DAY_NAMES.get(word) ?? DAY_NAMES.get(singular) ?? (word.length > 1 ? DAY_INITIALS.get(word) : undefined);
  return day ? [day] : GROUPS.get(singular);
}

/** The spans that the text starts with, where closed is none. */
function timesAt(text: string, box: string): { spans?: Span[]; rest: string } {
  let spans: Span[] | undefined;
  let rest = text.replace(SEPARATOR, "");
  for (let match; (match = TIMES.exec(rest)); rest = rest.slice(match[0].length).replace(SEPARATOR, "")) {
    const { closed, allDay, from, to } = match.groups!;
    if (spans && (closed || spans.length === 0)) break;
    const span = allDay ? WHOLE_DAY : from && spanOf(from, to, spans?.at(-1));
    if (!closed && !span) {
      throw new FieldError(box, `"${match[0]}" is not clear. Write it like 09:00-17:00, or with am and pm.`);
    }
    if (span && spans?.some((earlier) => overlaps(earlier, span))) {
      throw new FieldError(box, `"${match[0]}" overlaps the hours before it. Join them, or write am and pm.`);
    }
    spans = span ? [...spans ?? [], span] : [];
  }
  return { spans, rest };
}

/** `9-5` ends in the afternoon, and so does the `2-6` that follows `9-1`. `09:00-05:00` means what it says. */
function spanOf(from: string, to: string, before: Span | undefined): Span | undefined {
  const [opens, ends] = [startOf(from, to, before), readingsOf(to)];
  if (opens === undefined || opens === DAY_MINUTES || ends.length === 0) return undefined;
  const closes = ends.find((end) => end > opens) ?? Math.min(...ends) + DAY_MINUTES;
  // The same time twice is a slip, but for "midnight to midnight".
  const isSlip = closes === opens + DAY_MINUTES && (opens > 0 || to.startsWith("0"));
  return isSlip ? undefined : { opens, closes };
}

/** Undefined where the morning and the afternoon are both likely, as in `2-6` and `5-11`. */
function startOf(from: string, to: string, before: Span | undefined): number | undefined {
  const [first, second] = readingsOf(from);
  if (second === undefined || first >= NOON || /^(?:0\d|1[3-9]|2\d)\b/.test(to)) return first;
  if (before) return first >= before.opens ? first : second;
  const [end, laterEnd] = readingsOf(to);
  if (/p\.?m/i.test(to) && second < end) return first < 6 * 60 ? second : undefined;
  if (/a\.?m|noon|midday/i.test(to) && first < end) return first;
  // A bar's `5-11`, `6-midnight` and `7-1` would do for a bakery too, but `9-12` and `8:30-11:30` are mornings.
  const closesAtNight = laterEnd === undefined ? end < first : end > first || end <= 2 * 60;
  const isMorning = first >= 8 * 60 && (end >= NOON || end < first || /\d\d\d|[:.]/.test(`${from}-${to}`));
  return first >= 6 * 60 && (!closesAtNight || isMorning) ? first : undefined;
}

/** What a time may mean, in minutes, the literal reading first. Nothing, if no clock shows it. */
function readingsOf(written: string): number[] {
  const text = written.toLowerCase();
  if (!/\d/.test(text)) return [text === "midnight" ? 0 : NOON];
  const [, hour, minute = "0", half] = /^(\d{1,2}?)(?:[:.h]?(\d\d))?(?!\d)\s*([ap])?/.exec(text)!;
  const minutes = Number(hour) * 60 + Number(minute);
  if (Number(minute) > 59 || minutes > DAY_MINUTES || half && (Number(hour) < 1 || Number(hour) > 12)) return [];
  if (half) return [minutes % NOON + (half === "p" ? NOON : 0)];
  if (hour.startsWith("0") || Number(hour) > 12) return [minutes];
  return hour === "12" ? [minutes, minutes - NOON] : [minutes, minutes + NOON];
}

function unreadable(part: string): FieldError {
  return new FieldError("value", `"${part.trim()}" cannot be read as hours. Write it like "${EXAMPLE}".`);
}
