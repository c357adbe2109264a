import type { Element } from "domhandler";
import { isInNamed, namesOf, parentOf, rankOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import { coverage, keywordsOf, likeness } from "../../parse/values/text.ts";
import { isOwnAddress } from "./main-item.ts";

export interface Heading {
  line: Line;
  text: string;
  /** It is an `<h1>`, or is marked as the product's name. */
  isDeclared: boolean;
}

const MAX_HEADINGS = 60;
const MAX_LINES = 2500;
const NAME_CLASS = /(?:product|item|article|goods)[-_]{0,2}(?:name|title)|page-title/;

/** The visible line that names the page's item, found by its likeness to the title and to the name in the markup. */
export function findHeading(page: Page, markedName: string | undefined): Heading | undefined {
  const names = [markedName, page.meta("og:title"), page.title].filter((name) => name !== undefined).map(keywordsOf);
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
    // One of many that has nothing in common with the title heads a menu or a box.
    if (headings.length > 3 && fit(text) === 0) return [];
    const bonus = headings.length > 1 && isNamedAsName(element) && fit(text) > 0 ? 0.5 : 0;
    return { line: lines[0], text, isDeclared: true, score: fit(text) + (isLogo ? 0 : 0.3 + bonus) };
  });
  if (!rated.some(({ score }) => score >= 0.95)) {
    for (const line of page.lines.slice(0, MAX_LINES)) {
      const { text, region, element, runs } = line;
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
  return rated.sort((a, b) => b.score - a.score)[0];
}

function isNamedAsName(element: Element): boolean {
  return element.attribs.itemprop === "name" || NAME_CLASS.test(namesOf(element));
}

/** A link in a heading may lead to the page itself. Any other is a menu's or a tile's. */
function leadsAway(element: Element, page: Page): boolean {
  if (element.name !== "a") return false;
  const { href } = element.attribs;
  const target = href === undefined ? page.url : page.resolve(href);
  return rankOf(parentOf(element)!) === 0 || !target || !isOwnAddress(target, page);
}
