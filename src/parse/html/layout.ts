import type { Element, Text } from "domhandler";
import { isHidden, isStruck, landmarkOf } from "./appearance.ts";
import { parentOf } from "./elements.ts";
import { collapseSpaces, type Line, type Region, type Run } from "./lines.ts";
import { traitsOf } from "./tags.ts";

export interface Layout {
  shown: Line[];
  hidden: Line[];
  /** By each element's position. */
  regions: Region[];
}

type Visit = (at: Element, to: LineWriter, block: Element, region: Region, struck: boolean, inArticle: boolean) => void;

/** Lays out the text of `root`, which is taken to be visible itself. */
export function layOut(root: Element, { skipHidden = false } = {}): Layout {
  const first = root.startIndex!;
  const layout: Layout = { shown: [], hidden: [], regions: new Array(root.endIndex! - first + 1) };
  const shown = new LineWriter(layout.shown);
  const hidden = new LineWriter(layout.hidden);
  let position = first;

  const visit: Visit = (element, writer, block, region, struck, inArticle) => {
    position = element.startIndex!;
    const { isBlock, isTextless } = traitsOf(element.name);
    const landmark = isBlock ? landmarkOf(element) : undefined;
    // A header or footer inside an article belongs to that article, not to the site.
    const isLocal = inArticle && (landmark === "header" || landmark === "footer");
    if (landmark && !isLocal && (region !== "footer" || landmark === "main")) region = landmark;
    layout.regions[position - first] = region;
    if (isTextless && element !== root) {
      while (position < element.endIndex!) layout.regions[++position - first] = region;
      return writer.separate();
    }
    const { children } = element;
    if (children.length === 0) return isBlock ? writer.endLine() : undefined;
    const hides = writer === shown && element !== root && isHidden(element);
    if (hides && skipHidden) return;
    if (hides) writer = hidden;
    if (isBlock || hides) writer.endLine();
    if (isBlock) block = element;
    struck ||= isStruck(element);
    inArticle ||= landmark === "main" || element.name === "article";
    for (let child: Element["next"] = children[0]; child; child = child.next) {
      if (child.type === "text") writer.write(child, block, region, struck, position);
      else visit(child as Element, writer, block, region, struck, inArticle);
    }
    if (isBlock || hides) writer.endLine();
  };

  visit(root, shown, root, "main", false, false);
  shown.endLine();
  return layout;
}

/** An element's text, without hidden descendants. */
export function textOf(element: Element, lineBreak: string): string {
  const { children } = element;
  if (children.length === 0) return "";
  if (children.length === 1 && children[0].type === "text") return tidied(children[0].data);
  return layOut(element, { skipHidden: true }).shown.map((line) => line.text).join(lineBreak);
}

const INVISIBLE = /[\u00ad\u200b-\u200f\u2060\0]/g;
/** A space that is not single and plain, or an invisible character. Spelt out, since `\s` is half as fast. */
const UNTIDY = /[\0\t-\r\u00a0\u00ad\u1680\u2000-\u200f\u2028\u2029\u202f\u205f\u2060\u3000\ufeff]| {2}/;

function tidied(text: string): string {
  const trimmed = text.trim();
  return UNTIDY.test(trimmed) ? collapseSpaces(trimmed.replace(INVISIBLE, "")) : trimmed;
}

class LineWriter {
  #line: Line | undefined;
  /** The line's last few characters, kept apart so that looking back never flattens a long line. */
  #tail = "";
  #spaceDue = false;

  constructor(private readonly lines: Line[]) {}

  separate(): void {
    this.#spaceDue = true;
  }

  write(node: Text, block: Element, region: Region, struck: boolean, position: number): void {
    const { data } = node;
    const words = tidied(data);
    if (!words) return this.separate();
    const element = node.parent as Element;
    const spaced = words.length < data.length ? data.replace(INVISIBLE, "") : data;
    const spaceDue = this.#spaceDue || spaced[0] !== words[0];
    this.#spaceDue = spaced[spaced.length - 1] !== words[words.length - 1];
    const line = this.#line;
    if (!line) {
      const runs = [{ start: 0, end: words.length, element, struck }];
      const [index, unstruck] = [this.lines.length, struck ? "" : words];
      this.#line = { text: words, unstruck, element: block, runs, region, index, position, folded: "", prices: null };
      this.#tail = words;
      return;
    }
    const last = line.runs.at(-1)!;
    const joint = jointBetween(this.#tail, last, words, element, spaceDue);
    const start = line.text.length + joint.length;
    line.runs.push({ start, end: start + words.length, element, struck });
    line.text += joint + words;
    if (!struck) line.unstruck += line.unstruck ? (last.struck ? " " : joint) + words : words;
    this.#tail = words.length >= 12 ? words : this.#tail.slice(-12) + joint + words;
  }

  endLine(): void {
    if (this.#line) this.lines.push(this.#line);
    this.#line = undefined;
  }
}

const PENCE_CLASS = /cents|decimal|fraction|pence|penny|sup\b/i;

/** What a reader sees between two stretches of text: a space, nothing, or the point that small raised pence imply. */
function jointBetween(tail: string, last: Run, words: string, element: Element, spaced: boolean): string {
  // Across a space, only pence are joined on.
  if (spaced && !/^[\d.,]/.test(words)) return " ";
  const before = tail.slice(-12);
  const isSmall = element.name === "small" && /\p{Sc}/u.test(before + words);
  if (/^\d\d(?:\s?\p{Sc})?$/u.test(words) && (isSmall || isRaised(element)) && element !== last.element) {
    if (/\d[.,]$/.test(before)) return "";
    if (/\d$/.test(before) && !/[.,]\d\d?$/.test(before)) return /\.\d{3}$/.test(before) ? "," : ".";
  }
  if (/\d$/.test(before) && /^[.,]\d\d(?!\d)/.test(words)) return "";
  if (spaced || (element.name === "sup" && /\d$/.test(before) && /^\d/.test(words))) return " ";
  // Neighbouring elements are nearly always set apart by a style sheet, unless they spell one price or address.
  const areNeighbours = last.element.endIndex! < element.startIndex!;
  const areOneWord = /(?:\p{Sc}|\d[.,]|[@(/-])$/u.test(before) || /^[.,:;@)%/-]/.test(words) ||
    (words.length === 1 && last.end - last.start === 1 && /\p{L}/u.test(words));
  return areNeighbours && !areOneWord ? " " : "";
}

function isRaised(element: Element): boolean {
  return element.name === "sup" || parentOf(element)?.name === "sup" ||
    PENCE_CLASS.test(element.attribs.class ?? "");
}
