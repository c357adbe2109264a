// A place is where a page shows something. It is told by its label and by the steady names of the elements around it,
// never by position, so it can be found again on another page of the same design.
import { crc32 } from "node:zlib";
import type { Element } from "domhandler";
import { longPattern } from "../../core/long-pattern.ts";
import { once } from "../../extract/region.ts";
import { parentOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import { findPairs, standingValue } from "../../parse/html/pairs.ts";
import type { Page } from "../../parse/page.ts";

/** What one page has in one place. */
export interface Spot {
  /** A digest, so that nothing of the page's text is stored. */
  place: number;
  /** For a person to read. */
  path: string;
  text: string;
  line: Line;
}

/** Words, perhaps with one digit to end them: `price2`, but not `product-4711` or `a8f3e`. */
const WORDS = /^[a-z][a-z_-]{0,50}(?:\d(?:[_-][a-z_-]{0,30})?)?$/i;
/** What styling libraries make up. Real words have vowels, and few changes of case. */
const MADE_UP = longPattern()`
  ^(?:css|sc|jsx|jss|svelte|astro|emotion)-|[b-df-hj-np-tv-xz]{6}|(?:[A-Z][a-z]?){3}[A-Z]
  |^[a-z]{1,2}[A-Z]\w{0,2}[A-Z]`;
/** A CSS module's class, whose start outlives a build: `Price_value__3xK9a`. */
const MODULE = /^([a-z][a-z_-]{2,50}?(?:__|--))(?=[\w-]{0,9}[\dA-Z])[\w-]{5,10}$/i;
/** These come and go with the item's state or its place in a list. */
const PASSING = longPattern("i")`
  ^(?:(?:is|has|not|no)[-_].*|active|selected|current|open|show|first|last|odd|even|loaded|disabled|available
  |unavailable|sold.*|(?:in|out[-_]?of)[-_]?stock|(?:on[-_]?)?sale|featured)$`;
const MOST_STEPS = 12;

/** The spots on these lines. A place that holds different texts, as the cards of a list do, is none. */
export function spotsOn(page: Page, lines: readonly Line[]): Spot[] {
  if (lines.length === 0) return [];
  const wanted = new Set(lines);
  const pairs = findPairs(page.lines, (line) => wanted.has(line)).filter(({ kind }) => kind !== "sibling");
  const labelled = new Map(pairs.map((pair) => [pair.line, pair]));
  const spots = lines.map((line): Spot => {
    const [pair, steps] = [labelled.get(line), stepsTo(page, line.element)];
    const path = `${steps.slice(-2).join(" > ").slice(-80)}${pair ? ", by its label" : ""}`;
    const place = crc32(`${steps.join()} ${pair?.label.toLowerCase()}`);
    return { place, path, text: pair ? standingValue(pair) : line.unstruck, line };
  });
  return [...Map.groupBy(spots, ({ place }) => place).values()]
    .filter(([first, ...others]) => first.text && others.every(({ text }) => text === first.text)).map(([first]) =>
      first
    );
}

/** Whether two lines are neighbours, or close together in one box, as a sale price is to the old one. */
export function areBeside({ line: a }: Spot, { line: b }: Spot): boolean {
  const distance = Math.abs(a.index - b.index);
  return distance <= 1 || (distance <= 3 && a.element.parent === b.element.parent);
}

const pathsOf = once((page: Page) => ({
  title: (page.title ?? "").slice(0, 200).toLowerCase().replace(/[^a-z\d]+/g, "-"),
  known: new Map<Element, string[]>(),
}));

function stepsTo(page: Page, element: Element | undefined): string[] {
  if (!element?.parent || element.name === "body" || element.name === "html") return [];
  const { title, known } = pathsOf(page);
  return known.getOrInsertComputed(
    element,
    () => [...stepsTo(page, parentOf(element)).slice(-MOST_STEPS), stepOf(element, title)],
  );
}

/** An element as one step of a path: `h2#prices.box`. Some sites name an element after the item in the `title`. */
function stepOf(element: Element, title: string): string {
  const steadyPart = (name: string | undefined): string | undefined => {
    const ending = /[a-z\d]+-[a-z\d]+$/.exec(name?.slice(-80) ?? "")?.[0];
    if (!name || (ending && title.includes(ending))) return undefined;
    return isSteady(name) ? name : stemOf(name) ?? tailOf(name);
  };
  const [id, classes] = [steadyPart(element.attribs.id), classesOf(element)];
  // A build's made-up name will do until the next build, when the site is learnt again.
  const named = classes.values().map(steadyPart).find(Boolean) ?? classes.find((one) => MADE_UP.test(one));
  return `${element.name}${id ? `#${id}` : ""}${named ? `.${named}` : ""}`;
}

export function isSteady(name: string): boolean {
  return WORDS.test(name) && !MADE_UP.test(name) && !PASSING.test(name) && stemOf(name) === undefined;
}

/** The steady start of a name that ends in a build's hash or an item's number. */
export function stemOf(name: string): string | undefined {
  const stem = MODULE.exec(name)?.[1];
  const isHashed = stem !== undefined && /\d|[A-Z].*[A-Z]/.test(name.slice(stem.length));
  return isHashed ? stem : /^([a-z][a-z_-]{3,50}[_-])\d{2,}$/i.exec(name)?.[1];
}

/** The steady end of an id that a framework has put its own numbering before: `ctl00_Main_lblPrice`. */
export function tailOf(id: string): string | undefined {
  return /\d[a-z_]{0,60}(_[a-z]{4,40})$/i.exec(id.slice(-120))?.[1];
}

export function classesOf({ attribs }: Element): string[] {
  return attribs.class?.split(/\s+/, 12).filter(Boolean) ?? [];
}
