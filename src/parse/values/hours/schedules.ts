import type { Weekday } from "../../../core/records.ts";
import { capitalised } from "../../../core/text.ts";
import { closingAt, formatSpan, joinSpans, overlaps, readSpan, type Span, TIME } from "./spans.ts";
import { areListed, DAY, type Days, type Place, type Times, type Token, tokenise } from "./tokens.ts";
import { CLOSED, OPENING_HEADING, OTHER_TIMES, UNTIL, WEEK } from "./vocabulary.ts";

export type Hours = Partial<Record<Weekday, string[]>>;
export type Week = Map<Weekday, Span[]>;

/** One statement of opening hours, and where in the text it stands. */
export interface Schedule extends Place {
  hours: Hours;
  /** Introduced by a word such as "Hours" or "Open". */
  isHeaded: boolean;
}

const HEADING_REACH = 80;
/** How much may stand between two rules of one schedule. */
const MAX_REMARK = 100;
const MAX_TEXT = 300_000;
const LUNCH_BREAK = new RegExp(
  `\\b(?:(closed) (?:daily )?(?=for lunch|[^\\n]{5,30} for lunch|between)(?:for lunch:?\\s)?|` +
    `lunch(?: ?break| ?time| hour)?[: -]{0,3}\\s)` +
    `(?:from |between )?(${TIME}) ?(?:${UNTIL}|and|&) ?(${TIME})`,
  "gi",
);
/** A longer "Lunch 12-3" is when a restaurant serves it. */
const LONGEST_BREAK = 90;
const MAX_BREAKS = 100;
const OTHER_HEADING = new RegExp(
  `${OTHER_TIMES.source}(?: hours| times| opening hours| available| served| are| is| from| on| runs?| every)*\\W{0,4}$`,
  "i",
);
const ALWAYS_OPEN = /\b(?:open|hours)(?: of \w{1,12})?\W{1,4}$/i;

/**
 * Every statement of opening hours in a text whose lines end in line feeds.
 *
 * `findSchedules("0830 to 1815 Monday to Friday")[0].hours.mon` is `["08:30-18:15"]`.
 */
export function findSchedules(whole: string): Schedule[] {
  const written = whole.slice(0, MAX_TEXT);
  // A break is blanked out, so that neither its "closed" nor its times are taken for a day's.
  const breaks = breaksIn(written);
  const text = breaks.reduce(
    (text, { start, end }) => text.slice(0, start).padEnd(end) + text.slice(end),
    byRows(written),
  );
  const allRules = passagesOf(text, tokenise(text)).flatMap((passage) => openingRules(text, passage));
  const statements = splitBetween(allRules, (previous, rule) => rule.start - previous.end > MAX_REMARK);
  return statements.flatMap((rules) => weeksOf(withBreaks(rules, breaks))).flatMap(({ week, start, end }) => {
    const isHeaded = OPENING_HEADING.test(text.slice(Math.max(0, start - HEADING_REACH), end));
    const isPlain = /\d[:.h]\d\d|\d ?[ap]|\d{4}|noon|24/i.test(text.slice(start, end));
    const isOpen = week.values().some((spans) => spans.length > 0);
    if (!isOpen || !(isHeaded || isPlain || week.size >= 4)) return [];
    return [{ hours: hoursOf(week), isHeaded, start, end }];
  });
}

export function hoursOf(week: Week): Hours {
  return Object.fromEntries(
    WEEK.filter((day) => week.has(day)).map((day) => [day, joinSpans(week.get(day)!).map(formatSpan)]),
  );
}

/** The passage's rules, without those for a happy hour, an emergency line and the like. */
function openingRules(text: string, passage: Token[]): Rule[] {
  let isUnderOtherHeading = false;
  const rules = rulesOf(text, passage).filter((rule, index, all) => {
    const lead = text.slice(Math.max(all[index - 1]?.end ?? 0, rule.start - HEADING_REACH), rule.start).split("\n");
    const heading = lead.slice(index > 0 && lead.length > 1 ? 1 : 0).slice(-2).findLast((line) =>
      /\p{L}{3}/u.test(line)
    );
    if (heading) isUnderOtherHeading = OTHER_HEADING.test(heading);
    if (rule.times[0].kind !== "all-day") return !isUnderOtherHeading;
    // "24 hours a day, 7 days a week" is mostly a boast about answering the phone.
    const words = text.slice(rule.start, rule.end);
    const namesDays = rule.days.length < WEEK.length || /mon|sun/i.test(words);
    return !isAboutOtherTimes(text, rule) && (namesDays || /\bopen|hours\W{0,3}$/i.test(heading ?? ""));
  });
  return rules.some(({ times }) => times[0].spans.length > 0) ? rules : [...alwaysOpen(text, passage), ...rules];
}

function isAboutOtherTimes(text: string, { start, end }: Place): boolean {
  const before = text.slice(Math.max(0, start - 40), start).split("\n").at(-1);
  return OTHER_TIMES.test(before + text.slice(start, end) + text.slice(end, end + 40).split("\n")[0]);
}

/** "Open 24 hours" names no days. */
function alwaysOpen(text: string, passage: Token[]): Rule[] {
  const token = passage.find((token) => token.kind === "all-day");
  if (token?.kind !== "all-day") return [];
  const before = text.slice(Math.max(0, token.start - 30), token.start);
  const isOpen = ALWAYS_OPEN.test(before) && !isAboutOtherTimes(text, token);
  return isOpen ? [{ days: [...WEEK], times: [token], start: token.start, end: token.end }] : [];
}

/** Rules add up to one week until one contradicts it, which starts another: a second branch, or a repeat. */
function weeksOf(rules: Rule[]): (Place & { week: Week })[] {
  const weeks: (Place & { week: Week })[] = [];
  const breadth = new Map<Weekday, number>();
  for (const { days, times, start, end } of rules) {
    const [{ until }, earlier] = [times[0], weeks.at(-1)?.week];
    for (const day of days) if (until && earlier?.has(day)) earlier.set(day, closingAt(earlier.get(day)!, until));
    if (times[0].kind === "untimed" || days.length === 0) continue;
    const spans = times[0].kind === "closed" ? [] : times.flatMap((token) => token.spans);
    const clashes = (day: Weekday): boolean => {
      const known = weeks.at(-1)?.week.get(day);
      return !!known && (known.length * spans.length === 0 || known.some((a) => spans.some((b) => overlaps(a, b))));
    };
    // "Daily 9-5, Sunday 10-4" makes an exception.
    const isException = (day: Weekday): boolean => days.length <= 2 && breadth.get(day)! >= 5;
    if (weeks.length === 0 || days.some((day) => clashes(day) && !isException(day))) {
      weeks.push({ week: new Map(), start, end });
    }
    const current = weeks.at(-1)!;
    current.end = Math.max(current.end, end);
    for (const day of days) {
      current.week.set(day, clashes(day) ? spans : [...current.week.get(day) ?? [], ...spans]);
      breadth.set(day, days.length);
    }
  }
  return weeks;
}

type Break = Place & Span;

function breaksIn(text: string): Break[] {
  return [...text.matchAll(LUNCH_BREAK).take(MAX_BREAKS)].flatMap(({ 0: words, 1: closed, 2: from, 3: to, index }) => {
    const span = readSpan(from.toLowerCase(), to.toLowerCase());
    const isMeal = /dinner|evening|served/i.test(text.slice(Math.max(0, index - MAX_REMARK), index + MAX_REMARK));
    const isBreak = span && (closed || !isMeal && span.closes - span.opens <= LONGEST_BREAK);
    return isBreak ? { ...span, start: index, end: index + words.length } : [];
  });
}

/** A break belongs to the rule before it. One that only follows the last rule holds for them all. */
function withBreaks(rules: Rule[], all: Break[]): Rule[] {
  const last = rules.at(-1)!;
  const breaks = all.filter(({ start }) => start >= rules[0].start && start < last.end + HEADING_REACH);
  const shared = breaks[0]?.start >= last.end ? breaks[0] : undefined;
  return rules.map((rule, at) => {
    const lunch = shared ?? breaks.find(({ start }) => start >= rule.start && !(start >= rules[at + 1]?.start));
    const cut = (span: Span): Span[] =>
      lunch && span.opens < lunch.opens && lunch.closes < span.closes
        ? [{ ...span, closes: lunch.opens }, { ...span, opens: lunch.closes }]
        : [span];
    return { ...rule, times: rule.times.map((times) => ({ ...times, spans: times.spans.flatMap(cut) })) };
  });
}

/** Days in a row that are alike are joined: `Mon-Fri 09:00-17:00; Sun closed`. */
export function hoursText(hours: Hours): string {
  const runs: { days: string[]; times?: string }[] = [];
  for (const day of WEEK) {
    const times = hours[day] && ([hours[day]].flat().join(", ") || "closed");
    if (runs.length > 0 && runs.at(-1)!.times === times) runs.at(-1)!.days.push(capitalised(day));
    else runs.push({ days: [capitalised(day)], times });
  }
  return runs.filter(({ times }) => times)
    .map(({ days, times }) => `${days[0]}${days.length > 1 ? `-${days.at(-1)}` : ""} ${times}`).join("; ");
}

const CELL = `(?:${TIME}|${CLOSED}|-)\\n`;
const LABEL = "(?:(?:opens?|opening|from|am|closes?|closing|to|until|pm):?\\n)?";
const GRID = new RegExp(`^((?:${DAY}\\.?:?\\n){5,7})(${LABEL}(?:${CELL}){5,7}${LABEL}(?:${CELL}){5,7})`, "gimu");
const IS_LABEL = new RegExp(`^${LABEL}$`, "i");

/**
 * Rewrites a table of all the days, then all the opening times, then all the closing times, as one day to a line.
 * The text keeps its length, so that a place in it still leads to the page.
 */
function byRows(text: string): string {
  return `${text}\n`.replace(GRID, (grid, dayLines: string, cellLines: string) => {
    const days = dayLines.trimEnd().split("\n");
    const cells = cellLines.trimEnd().split("\n").filter((cell) => !IS_LABEL.test(`${cell}\n`));
    if (cells.length !== 2 * days.length) return grid;
    const rows = days.map((day, at) => `${day} ${cells[at]}-${cells[days.length + at]}`);
    return `${rows.join("\n").padEnd(grid.length - 1)}\n`;
  }).slice(0, -1);
}

/** Some days, and what is said of them. */
interface Rule extends Place {
  days: Weekday[];
  times: Times[];
}

/** Days and times that belong together. Either side is empty while its partner is on another line. */
interface Clause {
  days: Days[];
  times: Times[];
}

const MAX_GAP_CHARACTERS = 60;
const MAX_GAP_WORDS = 4;
const MAX_PASSAGE_TOKENS = 200;

/** Splits the tokens where other matter comes between them. */
function passagesOf(text: string, tokens: Token[]): Token[][] {
  const passages = splitBetween(tokens, (previous, token) => {
    const gap = text.slice(previous.end, token.start).replace(/[._… -]{3,}/g, " ");
    return gap.length > MAX_GAP_CHARACTERS || (gap.match(/[\p{L}\d]+/gu)?.length ?? 0) > MAX_GAP_WORDS;
  });
  return passages.map((passage) => passage.slice(0, MAX_PASSAGE_TOKENS));
}

/** Pairs a passage's days with its times, whichever comes first, on one line, on the next or in a second column. */
function rulesOf(text: string, passage: Token[]): Rule[] {
  const lines = splitBetween(passage, (previous, token) => {
    const isOneList = previous.kind === "days" && token.kind === "days" && areListed(text, previous, token);
    return !isOneList && text.slice(previous.end, token.start).includes("\n");
  });
  return pairAcrossLines(lines.flatMap((line) => clausesOf(text, line))).map(({ days, times }) => ({
    days: [...new Set(days.flatMap((token) => token.days))],
    // In a table of mornings and afternoons, a day may be closed for only the first.
    times: times[0].kind === "closed" && times[1]?.start === times[0].end + 1 ? times.slice(1) : times,
    start: Math.min(days[0].start, times[0].start),
    end: Math.max(days.at(-1)!.end, times.at(-1)!.end),
  }));
}

function clausesOf(text: string, line: Token[]): Clause[] {
  const groups = splitBetween(
    line,
    (previous, token) =>
      previous.kind === "days" ? token.kind !== "days" || !areListed(text, previous, token) : token.kind !== "open" ||
        previous.kind !== "open",
  );
  const areDays = (group: Token[] | undefined): boolean => group?.[0].kind === "days";
  const clauses: Clause[] = [];
  while (groups.length > 0) {
    const [first, second, third] = groups;
    // In "24/7 Mon-Fri 9-5" the days belong to what follows them.
    const isAside = !areDays(first) && first[0].kind !== "open" && second?.length === 1 && third?.[0].kind === "open" &&
      !areDays(groups.at(-1));
    if (!second || areDays(first) === areDays(second) || isAside) {
      clauses.push(clauseOf(groups.shift()!));
      continue;
    }
    // The comma in "9-5 Mon-Fri, Sat 10-2" parts two clauses, although it looks like a list's.
    const opensNext = second.length > 1 && third && areDays(third) === areDays(first) &&
      areDays(groups.at(-1)) === areDays(first) && groups.length % 2 === 1;
    groups.splice(0, 2, ...opensNext ? [second.splice(-1)] : []);
    clauses.push(clauseOf([...first, ...second]));
  }
  return clauses;
}

function clauseOf(tokens: Token[]): Clause {
  return {
    days: tokens.filter((token) => token.kind === "days"),
    times: tokens.filter((token) => token.kind !== "days"),
  };
}

function pairAcrossLines(clauses: Clause[]): Clause[] {
  const lacks = ({ days, times }: Clause): keyof Clause | undefined =>
    days.length === 0 ? "days" : times.length === 0 ? "times" : undefined;
  const runs = splitBetween(clauses, (previous, clause) => lacks(previous) !== lacks(clause));
  const timesLead = clauses[0].times[0]?.kind === "open" && lacks(clauses[0]) === "days" &&
    lacks(clauses.at(-1)!) === "times";
  const paired: Clause[] = [];
  runs.forEach((run, index) => {
    if (!lacks(run[0])) paired.push(...run);
    if (lacks(run[0]) !== "days") return;
    const times = run.flatMap((clause) => clause.times);
    const neighbour = runs[timesLead ? index + 1 : index - 1] ?? [];
    const nearest = neighbour.at(timesLead ? 0 : -1);
    if (!nearest) return;
    if (lacks(nearest) !== "times") {
      // A second sitting on a line of its own.
      if (nearest.times.at(-1)!.kind === "open") nearest.times.push(...times.filter(({ kind }) => kind === "open"));
    } else if (run.length > 1 && neighbour.length > 1 && Math.abs(neighbour.length - run.length) <= 1) {
      const column = neighbour.slice(-run.length);
      paired.push(...column.map(({ days }, row) => ({ days, times: run[row].times })));
    } else paired.push({ days: nearest.days, times });
  });
  return paired;
}

function splitBetween<T>(things: T[], areApart: (previous: T, thing: T) => boolean): T[][] {
  const groups: T[][] = [];
  things.forEach((thing, index) => {
    if (index === 0 || areApart(things[index - 1], thing)) groups.push([thing]);
    else groups.at(-1)!.push(thing);
  });
  return groups;
}
