/** Makes a site's or a user's text safe for one line of a terminal or a log. */
export function printable(text: string): string {
  return text.replace(
    /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** `2,000`. `toLocaleString` would load the locale's data, which slows a short command by a tenth. */
export function figure(amount: number): string {
  return String(amount).replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** `1 page`, `2,000 pages`. */
export function count(amount: number, noun: string): string {
  return `${figure(amount)} ${noun}${amount === 1 ? "" : "s"}`;
}

/** The candidate that takes the fewest edits to reach. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.toLowerCase().slice(0, 100);
  return candidates.toSorted((a, b) => editDistance(typed, a.toLowerCase()) - editDistance(typed, b.toLowerCase()))[0];
}

function editDistance(from: string, to: string): number {
  let above = Array.from({ length: to.length + 1 }, (_, index) => index);
  for (let i = 1; i <= from.length; i++) {
    const row = [i];
    for (let j = 1; j <= to.length; j++) {
      row[j] = Math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (from[i - 1] === to[j - 1] ? 0 : 1));
    }
    above = row;
  }
  return above[to.length];
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const UNITS = ["kB", "MB", "GB", "TB"];

/** `240 kB`, `1.5 GB`. */
export function formatSize(bytes: number): string {
  const power = Math.max(0, UNITS.findLastIndex((_, index) => bytes >= 1000 ** (index + 1)));
  return `${Number((bytes / 1000 ** (power + 1)).toFixed(1))} ${UNITS[power]}`;
}
