/** Minutes after the opening day's midnight, so a closing after the next midnight is above 1440. */
export interface Span {
  opens: number;
  closes: number;
}

const HALF_DAY = 720;
export const WHOLE_DAY: Span = { opens: 0, closes: 2 * HALF_DAY };

/** One time of day, as a pattern without groups: `9`, `8:30am`, `7a`, `0830`, `9h30`, `12 noon`. */
export const TIME = "(?:(?:12(?:[:.]00)? ?)?(?:noon|midday|midnight)|" +
  "(?:\\d{3,4}|\\d\\d?(?:(?:[:.h;]| ?: )\\d\\d(?::00)?)?)(?!\\d)" +
  "(?: ?[ap]\\.? ?m(?![a-z])\\.?|[ap](?![a-z])| ?(?:h|hrs|uhr|uur)(?![a-z]))?)";

interface Time {
  /** What the time may mean, earliest first: one reading if it is clear, else morning and afternoon. */
  readings: number[];
  /** Written with a leading zero, as on a 24-hour clock. */
  isPadded: boolean;
  /** Written with "am" or "pm", or as a word. */
  namesHalf: boolean;
}

function readTime(written: string): Time | undefined {
  if (/noon|midday/.test(written)) return { readings: [HALF_DAY], isPadded: false, namesHalf: true };
  if (/midnight/.test(written)) return { readings: [0], isPadded: false, namesHalf: true };
  const [, hourDigits, minuteDigits] = /^(\d\d?)\D{0,3}(\d\d)?(?!\d)/.exec(written) ?? [];
  const [hour, minute] = [Number(hourDigits), Number(minuteDigits ?? 0)];
  if (!(hour <= 24 && minute < 60)) return undefined;
  const morning = hour % 12 * 60 + minute;
  const half = /[ap]/.exec(written)?.[0];
  const style = { isPadded: hourDigits.startsWith("0"), namesHalf: half !== undefined };
  if (hour > 12 || hour === 0) return { readings: [hour % 24 * 60 + minute], ...style };
  return { readings: half ? [half === "a" ? morning : morning + HALF_DAY] : [morning, morning + HALF_DAY], ...style };
}

/**
 * Reads two lower-case times as a business would mean them: `8:00` to `5:30` ends in the afternoon.
 * `notBefore` is when the same day's previous span closed.
 */
export function readSpan(from: string, to: string, notBefore = 0): Span | undefined {
  const [start, end] = [readTime(from), readTime(to)];
  if (!start || !end) return undefined;
  const opens = openingOf(start, end, notBefore);
  const closings = end.readings.map((time) => time > opens ? time : time + 2 * HALF_DAY).sort((a, b) => a - b);
  const isTooBrief = closings[0] < 11 * 60 && closings[0] - opens <= 3 * 60;
  // "10:00-02:00" is a late bar, but "09:00-05:00" is an office.
  const isSmallHours = end.isPadded && (end.readings[0] < 4 * 60 || opens >= HALF_DAY);
  const closes = isSmallHours
    ? end.readings[0] + (end.readings[0] > opens ? 0 : 2 * HALF_DAY)
    : closings.at(isTooBrief ? -1 : 0)!;
  return { opens, closes: closes === WHOLE_DAY.closes - 1 ? WHOLE_DAY.closes : closes };
}

function openingOf(start: Time, end: Time, notBefore: number): number {
  const [morning, afternoon] = start.readings;
  if (afternoon === undefined) return morning;
  if (morning < notBefore) return afternoon;
  if (start.isPadded) return morning;
  const [closes, laterCloses] = end.readings;
  // No one opens at 12 midnight or at 4 in the morning without saying so.
  if (morning < 5 * 60) return afternoon;
  if (laterCloses !== undefined) return morning < 6 * 60 && closes >= 8 * 60 ? afternoon : morning;
  // "5-10pm" and "6-1am" are evenings, while "8-9pm" and "6:00-22:00" are whole days.
  const isEvening = end.namesHalf && morning < 7 * 60 && (closes > afternoon + 60 || closes < morning);
  return isEvening ? afternoon : morning;
}

/** A day's spans, with the last one closing at another time: "Thursdays until 8". */
export function closingAt(spans: Span[], written: string): Span[] {
  const last = spans.at(-1);
  const closes = last && readSpan(formatSpan(last).slice(0, 5), written, last.opens)?.closes;
  return closes ? [...spans.slice(0, -1), { opens: last.opens, closes }] : spans;
}

/** Spans in order, with those that touch or overlap made one. */
export function joinSpans(spans: Span[]): Span[] {
  const joined: Span[] = [];
  for (const span of spans.toSorted((a, b) => a.opens - b.opens)) {
    const last = joined.at(-1);
    if (last && span.opens <= last.closes) last.closes = Math.max(last.closes, span.closes);
    else joined.push({ ...span });
  }
  return joined;
}

export function overlaps(a: Span, b: Span): boolean {
  return a.opens < b.closes && b.opens < a.closes;
}

/** `09:00-17:00`, `00:00-24:00`, `18:00-02:00`. */
export function formatSpan({ opens, closes }: Span): string {
  const clock = (minutes: number): string =>
    [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
  return `${clock(opens)}-${clock(closes > WHOLE_DAY.closes ? closes - WHOLE_DAY.closes : closes)}`;
}
