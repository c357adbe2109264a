import type { Weekday } from "../../../core/records.ts";
import { areListed, type Days, type Place, type Times, type Token } from "./tokens.ts";

/** Some days, and what is said of them. */
export interface Rule extends Place {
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
export function passagesOf(text: string, tokens: Token[]): Token[][] {
  const passages = splitBetween(tokens, (previous, token) => {
    const gap = text.slice(previous.end, token.start).replace(/[._… -]{3,}/g, " ");
    return gap.length > MAX_GAP_CHARACTERS || (gap.match(/[\p{L}\d]+/gu)?.length ?? 0) > MAX_GAP_WORDS;
  });
  return passages.map((passage) => passage.slice(0, MAX_PASSAGE_TOKENS));
}

/** Pairs a passage's days with its times, whichever comes first, on one line, on the next or in a second column. */
export function rulesOf(text: string, passage: Token[]): Rule[] {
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

export function splitBetween<T>(things: T[], areApart: (previous: T, thing: T) => boolean): T[][] {
  const groups: T[][] = [];
  things.forEach((thing, index) => {
    if (index === 0 || areApart(things[index - 1], thing)) groups.push([thing]);
    else groups.at(-1)!.push(thing);
  });
  return groups;
}
