import type { Element } from "domhandler";
import { matchesIn } from "../values/text.ts";
import { closest, contains, namesOf, nextElement, parentOf, positionOf } from "./elements.ts";
import { collapseSpaces, type Line, runAt } from "./lines.ts";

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

export const MAX_LABEL = 50;
/** How many wrappers can lie between a cell and its text. */
const WRAPPERS = 3;

/** The labelled values on those of the lines that are wanted. It stops at the line that brings them to `enough`. */
export function findPairs(
  lines: readonly Line[],
  isWanted: (line: Line) => boolean = () => true,
  enough = Infinity,
): Pair[] {
  const pairs: Pair[] = [];
  for (let index = 0; index < lines.length && pairs.length < enough; index++) {
    const line = lines[index];
    const columns = line.element.name === "th" && columnPairs(lines, index);
    if (columns) {
      pairs.push(...columns.filter(({ line }) => isWanted(line)));
      index += 2 * columns.length - 1;
      continue;
    }
    if (isWanted(line)) addPairsWithin(line, pairs);
    const picture = pictureAfter(line, lines.at(index + 1));
    if (picture) {
      if (isWanted(line)) pairs.push(...picturedPair(line, picture));
      continue;
    }
    if (index + 1 === lines.length || !isWanted(lines[index + 1])) continue;
    const across = pairAcross(index > 0 ? lines[index - 1] : undefined, line, lines[index + 1]);
    if (across) pairs.push(across);
  }
  return pairs;
}

/** The value without what is struck through in it, such as an old price. */
export function standingValue({ value, line }: Pair): string {
  const struck = line.runs.filter((run) => run.struck).map(({ start, end }) => line.text.slice(start, end));
  return struck.reduce((left, words) => left.replace(words, ""), value).trim();
}

function isLabel(text: string): boolean {
  return text.length <= MAX_LABEL && /\p{L}/u.test(text);
}

function endsInColon(text: string): boolean {
  return ":：".includes(text[text.length - 1]);
}

function pairOf(label: string, kind: Pair["kind"], line: Line, start = 0, end = line.text.length): Pair {
  const value = line.text.slice(start, end).trim();
  if (endsInColon(label)) label = label.slice(0, -1);
  return { label: label.trim(), value, kind, line, element: runAt(line, start).element };
}

/** A colon that is not part of a time, a ratio or a URL. */
const COLON = /(?<!\d)[:：](?!\/\/) ?|(?<=\d)[:：](?!\d) ?/g;
const MAX_PAIRS_PER_LINE = 12;

/** `Label: value`, several of those in a row, or a label and a value in two inline elements. */
function addPairsWithin(line: Line, pairs: Pair[]): void {
  const { text, runs } = line;
  const labels: { start: number; end: number; valueStart: number }[] = [];
  for (const { index: end, 0: colon } of /[:：]/.test(text) ? matchesIn(text, COLON, MAX_PAIRS_PER_LINE) : []) {
    const start = labelStart(line, labels.at(-1)?.valueStart, end);
    if (start < end && isLabel(text.slice(start, end))) labels.push({ start, end, valueStart: end + colon.length });
  }
  labels.forEach(({ start, end, valueStart }, index) => {
    const pair = pairOf(text.slice(start, end), "colon", line, valueStart, labels[index + 1]?.start);
    pair.value = pair.value.replace(/ ?[|•·,;]$/, "");
    if (pair.value) pairs.push(pair);
  });
  if (labels.length > 0 || runs.length < 2 || runs.length > 4 || runs[0].element.name === "a") return;
  const label = text.slice(0, runs[0].end);
  if (isLabel(label) && runs[0].end < runs[1].start) pairs.push(pairOf(label, "sibling", line, runs[1].start));
}

/** A line's first label starts it, if short enough. Any other starts at an element or after a separator. */
function labelStart(line: Line, previousValue: number | undefined, colon: number): number {
  const from = Math.max(previousValue ?? 0, colon - MAX_LABEL);
  const separated = from + 1 + line.text.slice(from, colon).search(/[|•·;][^|•·;]*$/);
  if (separated > from) return separated;
  if (previousValue === undefined && from === 0) return 0;
  const { start } = runAt(line, colon - 1);
  return start > from ? start : colon;
}

function cellOf({ element }: Line): Element | undefined {
  return closest(element, ({ name }) => name === "td" || name === "th" || name === "dt" || name === "dd", WRAPPERS);
}

/** A label on one line and its value on the next. */
function pairAcross(previous: Line | undefined, label: Line, value: Line): Pair | undefined {
  if (label.text.length > MAX_LABEL && label.runs.length > 1) label = withoutTooltip(label);
  if (!isLabel(label.text) || endsInColon(value.text)) return;
  const from = cellOf(label);
  const to = from && cellOf(value);
  if (from && to && from !== to) {
    if (from.name === "dt" && to.name === "dd") return pairOf(label.text, "definition", value);
    if (to.name === "td" && from.parent === to.parent && isLabelCell(from)) return pairOf(label.text, "table", value);
    return;
  }
  if (endsInColon(label.text)) return pairOf(label.text, "colon", value);
  if (label.text.includes(": ") || label.element === value.element) return;
  // The label must open the box that holds both, or each item of a list would label the next.
  const box = closest(label.element, (element) => contains(element, value.element), 2);
  if (!box || box.name === "ul" || box.name === "ol") return;
  const opensBox = !previous || !contains(box, previous.element);
  const alternates = label.element.attribs.class !== value.element.attribs.class && parentOf(label.element) === box &&
    /label|name|title|key|term/i.test(label.element.attribs.class ?? "");
  if (opensBox || alternates) return pairOf(label.text, "sibling", value);
}

/** A label may be followed by a note that only shows when it is pointed at. */
function withoutTooltip(line: Line): Line {
  const isTooltip = (box: Element): boolean => box.attribs.role === "tooltip" || namesOf(box).includes("tooltip");
  const isNoted = line.runs[0].end <= MAX_LABEL && closest(line.runs[1].element, isTooltip, WRAPPERS);
  return isNoted ? { ...line, text: line.text.slice(0, line.runs[0].end) } : line;
}

const ICON = /icon|info|help|tooltip|question|arrow|bullet|spacer|blank/i;
/** How many elements can lie between a label and its picture. */
const PICTURE_REACH = 8;

/** The picture that stands where a label's value would, as a maker's logo does. */
function pictureAfter(label: Line, next: Line | undefined): Element | undefined {
  const { element, text, position } = label;
  if (!endsInColon(text) && element.name !== "dt" && element.name !== "th" || !isLabel(text)) return undefined;
  const end = Math.min(next?.position ?? Infinity, position + PICTURE_REACH);
  for (let at: Element | undefined = element; at && positionOf(at) <= end; at = nextElement(at)) {
    if (at.name !== "img" || positionOf(at) <= position || ICON.test(`${namesOf(at)} ${at.attribs.src}`)) continue;
    // One that shares a box with the next line only adorns it.
    const box = next && closest(at, (box) => contains(box, next.element));
    return !box || box !== next.element && contains(box, element) ? at : undefined;
  }
}

/** Its description is the value, if that is more than a file's name or the label again. */
function picturedPair(label: Line, picture: Element): Pair[] {
  const pair = pairOf(label.text, "colon", label);
  const value = collapseSpaces(picture.attribs.alt || picture.attribs.title || "").replace(/ ?\blogo$/i, "");
  const isEmpty = /^(?:image|picture|photo)?$|\.(?:png|jpe?g|gif|svg|webp)$/i.test(value) || ICON.test(value) ||
    value.toLowerCase() === pair.label.toLowerCase();
  return isEmpty ? [] : [{ ...pair, value, element: picture }];
}

/** How many lines a row of figures and their captions can have. */
const MAX_ROW = 24;

/** For a line that is known to be a label, the value that stands above it, as in a row of figures with captions. */
export function pairAbove(lines: readonly Line[], label: Line): Pair | undefined {
  const value = lines[label.index - 1];
  if (!value || endsInColon(label.text) || label.element.name === "dt" || label.element.name === "th") return undefined;
  const box = closest(label.element, (element) => contains(element, value.element))!;
  const row = lines.slice(Math.max(0, label.index - MAX_ROW), label.index + MAX_ROW)
    .filter(({ element }) => contains(box, element));
  // The two have a box to themselves, or figures and words take turns from the start of theirs.
  const takesTurns = row.length % 2 === 0 && row.every(({ text }, at) => /\d/.test(text) === (at % 2 === 0));
  const isCaption = (row.length === 2 || takesTurns) && row[0].element.name !== "h1";
  return isCaption ? pairOf(label.text, "sibling", value) : undefined;
}

const MAX_COLUMNS = 20;

/** In a row of `label | value | label | value`, the first and the third. */
function isLabelCell(cell: Element): boolean {
  let before = 0;
  for (let node = cell.prev; node && before < MAX_COLUMNS; node = node.prev) if (node.type !== "text") before++;
  return cell.name === "th" || before % 2 === 0;
}

/** A row of headings that starts at `index`, over the table's only row of values. */
function columnPairs(lines: readonly Line[], index: number): Pair[] | undefined {
  const row = lines[index].element.parent;
  if (lines[index - 1]?.element.parent === row) return;
  const isHeading = (line?: Line): boolean => line?.element.name === "th" && line.element.parent === row;
  let width = 1;
  while (width < MAX_COLUMNS && isHeading(lines[index + width])) width++;
  const values = lines.slice(index + width, index + 2 * width);
  const valueRow = values[0]?.element.parent;
  const isOneRow = width > 1 && values.length === width && valueRow !== row &&
    values.every(({ element }) => element.name === "td" && element.parent === valueRow) &&
    lines[index + 2 * width]?.element.parent?.parent !== valueRow?.parent;
  return isOneRow ? values.map((value, column) => pairOf(lines[index + column].text, "table", value)) : undefined;
}
