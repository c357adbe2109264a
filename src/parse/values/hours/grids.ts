import { TIME } from "./spans.ts";
import { DAY } from "./tokens.ts";
import { CLOSED } from "./vocabulary.ts";

const CELL = `(?:${TIME}|${CLOSED}|-)\\n`;
const LABEL = "(?:(?:opens?|opening|from|am|closes?|closing|to|until|pm):?\\n)?";
const GRID = new RegExp(`^((?:${DAY}\\.?:?\\n){5,7})(${LABEL}(?:${CELL}){5,7}${LABEL}(?:${CELL}){5,7})`, "gimu");
const IS_LABEL = new RegExp(`^${LABEL}$`, "i");

/**
 * Rewrites a table of all the days, then all the opening times, then all the closing times, as one day to a line.
 * The text keeps its length, so that a place in it still leads to the page.
 */
export function byRows(text: string): string {
  return `${text}\n`.replace(GRID, (grid, dayLines: string, cellLines: string) => {
    const days = dayLines.trimEnd().split("\n");
    const cells = cellLines.trimEnd().split("\n").filter((cell) => !IS_LABEL.test(`${cell}\n`));
    if (cells.length !== 2 * days.length) return grid;
    const rows = days.map((day, at) => `${day} ${cells[at]}-${cells[days.length + at]}`);
    return `${rows.join("\n").padEnd(grid.length - 1)}\n`;
  }).slice(0, -1);
}
