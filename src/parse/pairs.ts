import type { Element } from "domhandler";
import { parentOf } from "./elements.ts";
import type { Line } from "./lines.ts";

/** A value that the page labels. */
export interface Pair {
  /** As written, without its colon. */
  label: string;
  value: string;
  /** `table`, `definition` (dt and dd) and `colon` are stated by the page. `sibling` is a guess from the layout. */
  kind: "table" | "definition" | "colon" | "sibling";
  /** The line that the value is on, which gives its region. */
  line: Line;
  /** The element that holds the value's first word. */
  element: Element;
}

export function findPairs(lines: readonly Line[]): Pair[] {
  return lines.flatMap((line, index): Pair[] => {
    const colon = /^([^:]{1,50}): ?(.+)/.exec(line.text);
    if (colon) return [{ label: colon[1].trim(), value: colon[2], kind: "colon", line, element: line.element }];
    const next = lines[index + 1];
    if (!next || line.text.length > 50 || parentOf(line.element) !== parentOf(next.element)) return [];
    const kind = next.element.name === "td" ? "table" : next.element.name === "dd" ? "definition" : "sibling";
    return [{ label: line.text.replace(/ ?:$/, ""), value: next.text, kind, line: next, element: next.element }];
  });
}
