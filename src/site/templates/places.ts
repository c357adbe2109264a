// A place is where a page shows something, told by the steady names around it and by its label, never by position.
// So the same place can be found on another page of the same design.
import type { Element } from "domhandler";
import { contains, parentOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import { findPairs, type Pair, standingValue } from "../../parse/html/pairs.ts";
import type { Page } from "../../parse/page.ts";
import { type Digest, digest } from "./digests.ts";
import { stepOf } from "./names.ts";
import { isWhole, type Step, stepFor } from "./steps.ts";

/** What one page has in one place. */
export interface Spot {
  place: Digest;
  text: string;
  element: Element;
  row: Row;
  /** What sets it apart, besides its path. A `caption` is what stands before it, which may or may not be a label. */
  by?: "label" | "caption" | "wording" | "classes";
}

/** A line of the page, and the spots on it. */
export interface Row {
  line: Line;
  /** Of its path and label, which the pages of one design share. */
  mark: Digest;
  /** Of its path and words, which only the frame shares. */
  wording: Digest;
  /** It has no class or id to be known by. */
  isNameless: boolean;
  spots: Spot[];
}

const PATH_STEPS = 4;
const MAX_LINES = 500;
/** Anything longer is prose. It marks a design, but holds no field. */
const MAX_SPOT = 200;
const MAX_WORDING = 40;
const MAX_RUNS = 8;

/** All the places of one page. */
export class Places {
  readonly rows: Row[] = [];
  /** The rows' marks, and the digest of every place. */
  readonly digests = new Set<Digest>();
  /** Null for a place that holds several different texts, as the cards of a list do. */
  readonly #spots = new Map<Digest, Spot | null>();
  readonly #stepsByPosition: (Step | undefined)[];
  readonly #title: string;

  constructor(page: Page) {
    this.#title = (page.title ?? "").slice(0, MAX_SPOT).toLowerCase().replace(/[^a-z\d]+/g, "-");
    this.#stepsByPosition = new Array(page.elements.length);
    const isWanted = ({ region }: Line): boolean => region !== "nav";
    const lines = page.lines.values().filter(isWanted).take(MAX_LINES).toArray();
    const found = findPairs(page.lines.slice(0, (lines.at(-1)?.index ?? -1) + 1), isWanted);
    const pairs = Map.groupBy(found, ({ line }) => line);
    for (const line of lines) this.rows.push(this.#rowOf(line, pairs.get(line) ?? []));
  }

  at(place: Digest): Spot | undefined {
    return this.#spots.get(place) ?? undefined;
  }

  /** The rows on which an element shows these words, or failing that all its rows. */
  rowsOf(element: Element, words: string): Row[] {
    const rows = this.rows.filter(({ line }) => line.runs.some((run) => contains(element, run.element)));
    const showing = rows.filter(({ line }) => line.text.includes(words));
    return showing.length > 0 ? showing : rows;
  }

  /** For a person to read. */
  describe({ element, by }: Spot): string {
    const box = parentOf(element);
    const path = `${box && !isWhole(box) ? `${stepOf(box, this.#title)} > ` : ""}${
      stepOf(element, this.#title, by === "classes")
    }`.slice(-80);
    return by && by !== "classes" ? `${path}, by its ${by}` : path;
  }

  #rowOf(line: Line, pairs: readonly Pair[]): Row {
    const { element, unstruck } = line;
    const path = this.#digestOf(element);
    const labels = pairs.map(({ label }) => digest(label.toLowerCase(), path));
    // A heading above a line looks like its label, so a guess at one is not taken for the line's mark.
    const stated = pairs.findIndex(({ kind }) => kind !== "sibling");
    const row: Row = {
      line,
      mark: labels[stated] ?? path,
      wording: digest(line.text.slice(0, MAX_SPOT), path + 1),
      isNameless: !this.#stepOf(element).isNamed,
      spots: [],
    };
    this.digests.add(row.mark);
    if (row.isNameless) this.digests.add(row.wording);
    if (line.text.length > MAX_SPOT) return row;

    const add = (place: Digest, text: string, element: Element, by?: Spot["by"]): void => {
      if (text) this.#add({ place, text, element, row, by });
    };
    const addNamed = (element: Element, place: Digest, text: string): void => {
      add(place, text, element);
      if (element.attribs.class?.includes(" ")) add(this.#digestOf(element, true), text, element, "classes");
    };
    pairs.forEach((pair, index) =>
      add(labels[index], standingValue(pair), element, pair.kind === "sibling" ? "caption" : "label")
    );
    if (stated < 0) addNamed(element, path, unstruck);
    if (stated < 0 && unstruck.length <= MAX_WORDING && /\d/.test(unstruck)) {
      // "1 bedroom" and "3 bedrooms" are worded alike.
      add(digest(unstruck.replace(/\d[\d.,]*|s\b/g, ""), path + 2), unstruck, element, "wording");
    }
    for (const inner of this.#namedWithin(line)) {
      const runs = line.runs.filter((run) => !run.struck && contains(inner, run.element));
      if (runs.length > 0) addNamed(inner, this.#digestOf(inner), line.text.slice(runs[0].start, runs.at(-1)!.end));
    }
    return row;
  }

  #add(spot: Spot): void {
    const earlier = this.#spots.get(spot.place);
    if (earlier === undefined) this.#spots.set(spot.place, spot);
    else if (earlier?.text !== spot.text) this.#spots.set(spot.place, null);
    this.digests.add(spot.place);
    spot.row.spots.push(spot);
  }

  /** The inline elements of a line that have a name. */
  #namedWithin({ runs, element: block }: Line): Set<Element> {
    const named = new Set<Element>();
    for (const run of runs.length <= MAX_RUNS ? runs : []) {
      for (let at: Element | undefined = run.element; at && !contains(at, block); at = parentOf(at)) {
        if (this.#stepOf(at).isNamed) named.add(at);
      }
    }
    return named;
  }

  /** Of the element's path. That stops short of the body, whose classes tell of the page and not of the place. */
  #digestOf(element: Element, inFull = false): Digest {
    let path = this.#stepOf(element)[inFull ? "inFull" : "digest"];
    for (let at = parentOf(element), steps = 1; at && steps < PATH_STEPS && !isWhole(at); at = parentOf(at), steps++) {
      path = digest(">", Math.imul(path, 31) + this.#stepOf(at).digest);
    }
    return path;
  }

  #stepOf(element: Element): Step {
    return this.#stepsByPosition[element.startIndex!] ??= stepFor(element, this.#title);
  }
}

/** Captions and wording often change from page to page, so they tell a place only where nothing else does. */
export function isFirm({ by }: Spot): boolean {
  return by !== "caption" && by !== "wording";
}

/** Whether two rows are one line, neighbours, or close together in one box, as a sale price is to the old one. */
export function areBeside({ line: a }: Row, { line: b }: Row): boolean {
  const distance = Math.abs(a.index - b.index);
  return distance <= 1 || (distance <= 3 && a.element.parent === b.element.parent);
}
