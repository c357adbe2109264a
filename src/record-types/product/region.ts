/** Finds the product's heading, and the part of the page around it that is the product's own. */
import type { Element } from "domhandler";
import { longPattern } from "../../core/long-pattern.ts";
import { Cards, isOwnAddress } from "../../extract/cards.ts";
import { type ItemRegion, pricesOn } from "../../extract/region.ts";
import {
  between,
  closest,
  contains,
  isInNamed,
  isNamed,
  parentOf,
  positionOf,
  rankOf,
  rawTextOf,
} from "../../parse/html/elements.ts";
import { foldedOn, type Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Locale } from "../../parse/values/currencies.ts";
import { phrases } from "../../parse/values/phrases.ts";
import { coverage, keywordsOf, likeness } from "../../parse/values/text.ts";

export interface Heading {
  line: Line;
  text: string;
  /** It is an `<h1>`, or is marked as the product's name. */
  isDeclared: boolean;
}

const MAX_HEADINGS = 60;
const MAX_LINES = 2500;
const NAME_CLASS = /(?:product|item|article|goods)[-_]{0,2}(?:name|title)|page-title/i;

/** The visible line that names the page's item, found by its likeness to the title and to the name in the markup. */
export function findHeading(page: Page, markedName: string | undefined): Heading | undefined {
  const titles = new Set([markedName, page.meta("og:title"), page.title]);
  const names = [...titles].filter((name) => name !== undefined).map(keywordsOf);
  const fit = (text: string): number => {
    const words = keywordsOf(text);
    return Math.max(0, ...names.map((name) => (likeness(words, name) + coverage(words, name)) / 2));
  };
  const headings = page.byTag("h1").slice(0, MAX_HEADINGS);
  const rated = headings.flatMap((element) => {
    const lines = page.linesIn(element).slice(0, 4);
    const whole = lines.map((line) => line.text).join(" ");
    // A heading can hold a brand above the name, or a button below it.
    const text = lines.length > 1 && fit(lines[0].text) > fit(whole) ? lines[0].text : whole;
    if (!text) return [];
    const isLogo = lines[0].region !== "main" && lines[0].runs[0].element.name === "a";
    const own = fit(text);
    // One of many that has nothing in common with the title heads a menu or a box.
    if (headings.length > 3 && own === 0) return [];
    const bonus = headings.length > 1 && isNamedAsName(element) && own > 0 ? 0.5 : 0;
    return { line: lines[0], text, isDeclared: true, score: own + (isLogo ? 0 : 0.3 + bonus) };
  });
  if (!rated.some(({ score }) => score >= 0.95)) {
    for (const line of page.lines.slice(0, MAX_LINES)) {
      const { text, region, element, runs } = line;
      // A long title may list the product's specification, which the page then repeats in a table.
      if (rated.length > 0 && element.name === "td" && line.index > rated[0].line.index) continue;
      if (region === "nav" || region === "footer" || text.length < 4 || text.length > 300) continue;
      if (element.name === "li" || leadsAway(runs[0].element, page)) continue;
      // A name that is cut short can only be the start of the title.
      const stem = /^(.{20,}) \S*(?:\.{3}|…)$/.exec(text)?.[1];
      const whole = stem && page.title?.startsWith(stem) ? page.title.split(" | ", 1)[0] : undefined;
      const score = whole ? 1 : fit(text);
      if (score < 0.6 || isInNamed(element, /crumb/, 3)) continue;
      const isDeclared = /^h[23]$/.test(element.name) || isNamedAsName(element) || isNamedAsName(runs[0].element);
      rated.push({ line, text: whole ?? text, isDeclared, score: score + (isDeclared ? 0.1 : -0.1) });
    }
  }
  const [best] = rated.sort((a, b) => b.score - a.score);
  if (!best || !isSiteName(best.text, page)) return best;
  const line = page.lines.slice(best.line.index + 1, best.line.index + 4).find(({ element }) => element.name === "h2");
  return line ? { line, text: line.text, isDeclared: true } : best;
}

/** Some shops give every page their own name as its heading and its title. It is also their link to the home page. */
function isSiteName(text: string, page: Page): boolean {
  return !!page.title?.endsWith(text) &&
    page.byTag("a").slice(0, MAX_HEADINGS).some((link) => link.attribs.href === "/" && rawTextOf(link).trim() === text);
}

function isNamedAsName(element: Element): boolean {
  return element.attribs.itemprop === "name" || isNamed(element, NAME_CLASS);
}

/** A link in a heading may lead to the page itself. Any other is a menu's or a tile's. */
function leadsAway(element: Element, page: Page): boolean {
  if (element.name !== "a") return false;
  if (rankOf(parentOf(element)!) === 0) return true;
  const target = page.resolve(element.attribs.href ?? page.url.href);
  return !target || !isOwnAddress(target, page);
}

/** Classes and ids of boxes that hold other products, the basket or reviews. */
const FOREIGN_BOX = longPattern("i")`
  related|up-?_?sell|cross-?_?sell|recommend|similar|also[-_]?(?:bought|like|viewed|purchased)|recently|accessories
  |bought-?together|best-?sellers|sponsored|suggest|comparison|mini-?_?(?:cart|basket)
  |(?:cart|basket)[-_]{0,2}(?:drawer|dropdown|preview|summary|total)|(?:header|block)[-_]?cart|breadcrumb|mega-?menu
  |cookie|newsletter`;

const OPTION_BOX = /swatch|(?:size|colou?r|variant|option)s?[-_]{0,2}(?:item|list|select|picker|value|option)/i;

/** Headings over other products. */
const OTHER_PRODUCTS = phrases(
  `(related|similar|recommended|sponsored|other|more|alternative) (products|items|ads),
  (may|might) also, also (bought|viewed|like|purchased), bought together, recently viewed, compare with,
  ähnliche (artikel|produkte), verwandte produkte, kunden (kauften|die), zusammen gekauft,
  auch (gefallen|interessieren), (produits|articles) (similaires|associés|liés), aimerez aussi, ont également,
  achetés ensemble, productos (relacionados|similares), también (te|le|compraron|vieron),
  produtos (relacionados|similares), prodotti (correlati|simili), hanno (anche|visto), comprati insieme, gerelateerde,
  podobne produkty, související, похожие товары, с этим товаром, 関連商品, 相关商品, 관련 ?상품`,
);

const LINES_BEFORE = 12;
const LINES_AFTER = 130;
const MAX_LINE = 400;
const MAX_ELEMENTS = 1200;

/** What lies around the heading, less other products' boxes. */
export function productRegion(page: Page, named: Heading | undefined, locale: Locale): ItemRegion {
  const [heading, lines, cards]: [Line | undefined, Line[], Element[]] = [named?.line, [], []];
  const anchor = anchorOf({ page, heading });
  const tiles = new Cards(page, { locale, heading: anchor });
  const owned: (boolean | undefined)[] = new Array(page.elements.length);
  const owns = (element: Element): boolean =>
    !anchor || contains(element, anchor.runs[0].element) ||
    (owned[positionOf(element)] ??= owns(parentOf(element)!) && !isNamed(element, FOREIGN_BOX) && !tiles.has(element));
  const distanceOf = ({ index }: Line): number => index - anchor!.index;

  let others: Element | undefined;
  const around = anchor ? page.lines.slice(Math.max(0, anchor.index - LINES_BEFORE), anchor.index + LINES_AFTER) : [];
  for (const line of around) {
    const { region, text, element } = line;
    if (text.length > MAX_LINE || (region !== anchor!.region && region !== "main" && region !== "aside")) continue;
    const isBelow = distanceOf(line) > 0;
    const rank = rankOf(element);
    if (isBelow && rank > 1 && rank < 6 && OTHER_PRODUCTS.test(foldedOn(line))) others = sectionOf(element, anchor!);
    if (!(others && contains(others, element)) && owns(line.runs[0].element)) lines.push(line);
    else if (isBelow && pricesOn(line, locale).length > 0) cards.push(element);
  }
  const titles = [named?.text, page.title].filter((text) => text !== undefined);
  return { page, locale, heading, titles, lines, cards, owns, distanceOf };
}

function anchorOf({ page, heading }: Pick<ItemRegion, "page" | "heading">): Line | undefined {
  return heading ?? page.lines.find(({ region }) => region === "main");
}

/** The elements among the region's lines, or those of one tag. They include other products' boxes, so ask `owns`. */
export function elementsOf(region: ItemRegion, tag?: string): Element[] {
  const [{ page, lines }, anchor] = [region, anchorOf(region)];
  if (!anchor) return [];
  const middle = positionOf(anchor.element);
  const first = Math.max(Math.min(lines[0]?.position ?? middle, middle) - 20, middle - MAX_ELEMENTS / 3, 0);
  const end = Math.min((lines.at(-1)?.position ?? middle) + 60, first + MAX_ELEMENTS);
  return tag ? between(page.byTag(tag), positionOf, first, end - 1) : page.elements.slice(first, end);
}

/** The nearest box that holds a subheading and something after it, without holding the product too. */
function sectionOf(subheading: Element, anchor: Line): Element | undefined {
  for (let box = parentOf(subheading); box && !contains(box, anchor.element); box = parentOf(box)) {
    const size = box.endIndex! - subheading.endIndex!;
    if (size > 8 || (size > 0 && contains(parentOf(box)!, anchor.element))) return box;
  }
}

/** Whether the line is one size or colour in a chooser. Its price and stock are not the product's. */
export function isOption({ runs }: Line): boolean {
  const test = (element: Element): boolean => element.name === "option" || isNamed(element, OPTION_BOX);
  return closest(runs[0].element, test, 3) !== undefined;
}
