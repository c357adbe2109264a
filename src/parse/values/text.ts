const MAX_COMPARED = 400;
/** Scripts that are written without spaces are compared character by character. */
const WORD = /[\u0e00-\u0e7f\u3040-\u9fff]|[a-z\d\u00c0-\u0dff\u10a0-\u1fff\uac00-\ud7af]+/g;

/** Nothing below `À` decomposes, nor do dashes, quotes and currency signs. */
const MAY_HAVE_ACCENT = /[^\0-\u00bf\u2010-\u20bf]/;

export function unaccented(text: string): string {
  return MAY_HAVE_ACCENT.test(text) ? text.normalize("NFD").replace(/[\u0300-\u036f]/g, "").normalize() : text;
}

/** Lower case without accents, so that one spelling of a word is enough. */
export function folded(text: string): string {
  return unaccented(text.toLowerCase());
}

/** The first matches of a global pattern that is never empty. `matchAll` would copy the pattern each time. */
export function matchesIn(text: string, pattern: RegExp, most: number): RegExpExecArray[] {
  const matches = [];
  pattern.lastIndex = 0;
  for (let match; matches.length < most && (match = pattern.exec(text));) matches.push(match);
  return matches;
}

/** Turns a table of values, each with its words between spaces, into a look-up by word. */
export function byWord<Value extends string>(table: Record<Value, string>): ReadonlyMap<string, Value> {
  const values = Object.keys(table) as Value[];
  return new Map(values.flatMap((value) => table[value].split(" ").map((word) => [word, value] as const)));
}

export function wordsOf(text: string): string[] {
  return text.toLowerCase().match(/[\p{L}\d]+/gu) ?? [];
}

/** The folded words of a name, for `coverage` and `likeness`. */
export function keywordsOf(text: string): Set<string> {
  return new Set(folded(text.slice(0, MAX_COMPARED)).match(WORD));
}

/** How much of `part` is found in `whole`, from 0 to 1. */
export function coverage(part: ReadonlySet<string>, whole: ReadonlySet<string>): number {
  let shared = 0;
  for (const word of part) if (whole.has(word)) shared++;
  return part.size === 0 ? 0 : shared / part.size;
}

/** 1 for the same words, 0 for none in common. */
export function likeness(a: ReadonlySet<string>, b: ReadonlySet<string>): number {
  return 2 * coverage(a, b) * a.size / (a.size + b.size || 1);
}
