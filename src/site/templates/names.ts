// Tells the class names and ids that a site's pages share from those made up for one page or one build.
import type { Element } from "domhandler";
import { longPattern } from "../../core/long-pattern.ts";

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

/** The last two words of each name, where an item's slug would be. */
export function endingsOf(names: string): string[] {
  return names.match(/(?<![a-z\d])[a-z\d]+-[a-z\d]+(?!\S)/g) ?? [];
}

/**
 * An element as one step of a path: `h2#prices.box`. With `inFull`, all its steady classes and not just the first.
 * `title` is the page's own, in the form of a slug, since some sites name an element after the item.
 */
export function stepOf(element: Element, title: string, inFull = false): string {
  const { name, attribs: { itemprop } } = element;
  const isShared = (name: string): boolean => !title || !endingsOf(name).some((ending) => title.includes(ending));
  const id = element.attribs.id && isShared(element.attribs.id) ? element.attribs.id : undefined;
  const classes = classesOf(element).filter(isShared);
  const steady = classes.flatMap((one) => isSteady(one) ? one : stemOf(one) ?? []);
  // A build's made-up name will do until the next build, when the site is learnt again.
  if (steady.length === 0) steady.push(...classes.filter((one) => MADE_UP.test(one)));
  const ownId = id && (isSteady(id) ? id : stemOf(id) ?? tailOf(id));
  const shown = inFull ? steady : steady.slice(0, 1);
  return [
    name,
    ownId && `#${ownId}`,
    ...shown.map((one) => `.${one}`),
    itemprop && isSteady(itemprop) && `[${itemprop}]`,
  ]
    .filter(Boolean).join("");
}
