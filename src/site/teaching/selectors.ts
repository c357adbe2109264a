// The ways in which a rule could name an element, each with a guess at how well it will hold on other pages.
import type { Element } from "domhandler";
import { longPattern } from "../../core/long-pattern.ts";
import { childrenOf, contains, parentOf } from "../../parse/html/elements.ts";
import type { Page } from "../../parse/page.ts";
import { classesOf, isSteady, stemOf, tailOf } from "../reading/places.ts";

export interface Selector {
  css: string;
  /** Higher for names that say what a thing is, and lower for those that say how it looks. */
  merit: number;
}

const MERIT = {
  declared: 5,
  id: 4,
  class: 3,
  stem: 2.5,
  heading: 3,
  wording: 2.5,
  path: 2,
  itemBox: 1,
  styling: 0.5,
  ofField: 2,
  step: -0.4,
};
const DECLARING = ["itemprop", "property", "name", "data-testid", "data-test", "data-qa", "data-field", "data-label"];
const STYLING = longPattern("i")`
  ^(?:(?:col|row|grid|flex|text|font|bg|d|[mp][tbxylrse]?|[wh]|fs|fw|align|float|pull|justify|items|gap)(?:[-_].*)?
  |bold|big|small|large|left|right|center|clearfix|red|green|inner|wrap(?:per)?|container|h\d)$`;
const SCOPE_LEVELS = 8;
const MAX_PATH = 4;
const MAX_WORDING = 30;

/** `words` are those by which a name may speak of the field. */
export function selectorsFor(element: Element, page: Page, words: RegExp): Selector[] {
  const own = [...namesOf(element, words), ...byWording(element, page)];
  const scoped = scopesOf(parentOf(element), page, words).flatMap(({ css, merit, between }) => {
    const inside = own.map((inner) => ({ css: `${css} ${inner.css}`, merit: inner.merit + merit }));
    // An element with no name is told by the tags that lead down to it.
    const path = {
      css: [css, ...between, element.name].join(" > "),
      merit: MERIT.path + merit + between.length * MERIT.step,
    };
    return between.length < MAX_PATH ? [...inside, path] : inside;
  });
  return [...own, ...scoped];
}

/** A box that a rule can be kept inside. Its merit is what that adds to the rule's. */
interface Scope extends Selector {
  /** The tags below it, down to where the search began. */
  between: string[];
}

/** From `box` outwards. */
export function scopesOf(box: Element | undefined, page: Page, words: RegExp): Scope[] {
  const [heading] = page.byTag("h1").filter((one) => page.regionOf(one) === "main");
  const scopes: Scope[] = [];
  for (
    let between: string[] = [];
    box?.parent && box.name !== "body" && between.length < SCOPE_LEVELS;
    box = parentOf(box)
  ) {
    // The box that also holds the heading is the item's own, and a list of items is unlikely to have one like it.
    const bonus = (heading && contains(box, heading) ? MERIT.itemBox : 0) + MERIT.step - between.length / 20;
    for (const { css, merit } of namesOf(box, words).slice(0, 3)) {
      scopes.push({ css, merit: bonus + Math.min(merit - MERIT.class, 0.5) / 2, between });
    }
    between = [box.name, ...between];
  }
  return scopes;
}

/** The best first. */
function namesOf(element: Element, words: RegExp): Selector[] {
  const { name: tag, attribs } = element;
  const named = (css: string, name: string, merit: number): Selector => ({
    css,
    merit: STYLING.test(name) ? MERIT.styling : merit + (words.test(name) ? MERIT.ofField : 0),
  });
  const either = (name: string, whole: string, attribute: string, merit: number): Selector[] => {
    const stem = stemOf(name);
    if (isSteady(name)) return [named(whole, name, merit)];
    return stem ? [named(`${tag}[${attribute}="${stem}"]`, stem, MERIT.stem)] : [];
  };
  const classes = classesOf(element).flatMap((name) => either(name, `${tag}.${name}`, "class*", MERIT.class));
  const tail = isSteady(attribs.id ?? "") ? undefined : tailOf(attribs.id ?? "");
  const steady = classesOf(element).filter(isSteady).slice(0, 3);
  return [
    ...DECLARING.filter((name) => /^[a-z][\w: -]{0,40}$/i.test(attribs[name] ?? "") && !/\d\d/.test(attribs[name]))
      .map((name) => named(`${tag}[${name}="${attribs[name]}"]`, attribs[name], MERIT.declared)),
    ...attribs.id ? either(attribs.id, `#${attribs.id}`, "id^", MERIT.id) : [],
    ...tail ? [named(`${tag}[id$="${tail}"]`, tail, MERIT.stem)] : [],
    ...classes,
    ...steady.length > 1
      ? [{ css: `${tag}.${steady.join(".")}`, merit: Math.max(...classes.map(({ merit }) => merit)) + MERIT.step }]
      : [],
    ...tag === "h1" ? [{ css: tag, merit: MERIT.heading }] : [],
  ].sort((a, b) => b.merit - a.merit);
}

/** By the words before the value: in the element itself, in the one before it, or in the box that holds both. */
function byWording(element: Element, page: Page): Selector[] {
  const box = parentOf(element);
  if (!box || box.endIndex! - box.startIndex! > 40) return [];
  const siblings = childrenOf(box);
  const before = siblings[siblings.indexOf(element) - 1];
  const having = (holder: Element | undefined): string | undefined => {
    const text = holder ? page.textOf(holder) : "";
    const words = /^\p{L}[\p{L} ]*\p{L}/u.exec(text)?.[0] ?? /^[\d.,]+ (\p{L}{3,}?)s?$/u.exec(text)?.[1];
    // A heading's words, and a value's own, change from page to page.
    const isLabel = words && words.length <= MAX_WORDING && !/^h[12]$/.test(holder!.name) &&
      (holder === before || /[\d:]/.test(text));
    return isLabel ? `${holder!.name}:contains("${words}")` : undefined;
  };
  const [own, previous, around] = [having(element), having(before), having(box)];
  return [own, previous && `${previous} + ${element.name}`, around && `${around} > ${element.name}`]
    .flatMap((css) => css ? { css, merit: MERIT.wording } : []);
}
