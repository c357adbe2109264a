import type { Element } from "domhandler";
import type { Locale } from "../values/currencies.ts";
import type { FoundPrice } from "../values/money.ts";
import { folded } from "../values/text.ts";
import { firstFrom } from "./elements.ts";

/** The part of the page's layout. All that is in none of the other four is `main`. */
export type Region = "header" | "nav" | "footer" | "aside" | "main";

/** The stretch of a line, from `start` up to `end`, that one element holds directly. */
export interface Run {
  start: number;
  end: number;
  element: Element;
  struck: boolean;
}

/** One line as a browser would lay it out: a block's inline content, up to a `<br>`. Each table cell is its own. */
export interface Line {
  /** Trimmed and never empty, with single plain spaces. `£12<sup>99</sup>` reads `£12.99`. */
  text: string;
  /** The text without what is struck through. */
  unstruck: string;
  /** The block that holds the line. */
  element: Element;
  runs: Run[];
  region: Region;
  /** Its place in `page.lines`, or for a hidden line in `page.hiddenLines`. */
  index: number;
  /** The position of the last element opened before its first word. */
  position: number;
  /** Kept by `foldedOn`. */
  folded: string;
  /** What `pricesOn` last found. */
  prices: { locale: Locale; found: FoundPrice[] } | null;
}

/** The run that holds the character at `offset` of the line's text. */
export function runAt({ runs }: Line, offset: number): Run {
  return runs[Math.min(firstFrom(runs, ({ end }) => end, offset + 1), runs.length - 1)];
}

/** Its text in lower case, without accents. */
export function foldedOn(line: Line): string {
  return line.folded ||= folded(line.text);
}

export function collapseSpaces(text: string): string {
  const trimmed = text.trim();
  return /[^\S ]| {2}/.test(trimmed) ? trimmed.replace(/\s+/g, " ") : trimmed;
}
