import type { Element } from "domhandler";
import { countryOf, type ItemRegion, localeOfPage, once } from "../../extract/region.ts";
import { childrenOf, closest, isInNamed, parentOf, sizeOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Country } from "../../parse/values/phones.ts";
import { phrases } from "../../parse/values/phrases.ts";
import { CREDIT } from "./wording.ts";

/** Bodies whose details a business gives for complaints and emergencies. */
const OUTSIDE_BODY = phrases(`ombudsman, information commissioner['’]?s?, regulation authority,
  conduct authority, (?:dental|medical|optical|osteopathic) council, quality commission, complaints service,
  trading standards, citizens advice, national grid, gas emergency (?:service|number|line),
  nhs (?:direct|111|england|24), samaritans, poison control, crisis (?:line|lifeline), department of,
  our (?:supplier|partner)s?, manufacturer,
  (?:emergenc(?:y|ies)|out of hours)(?: \\w+){1,3} (?:seen|covered|provided|handled) by(?! our| us| the| one| an? )`);
const CREDIT_REACH = 90;

/** Lines as one text, for what is written across several of them. */
export class JoinedLines {
  readonly text: string;
  readonly #starts: number[] = [];

  constructor(readonly lines: readonly Line[], readonly isHidden: boolean) {
    this.text = lines.map((line) => line.text).join("\n");
    let start = 0;
    for (const { text } of lines) {
      this.#starts.push(start);
      start += text.length + 1;
    }
  }

  /** The line that holds the character at `index` of the text, and the character's offset in it. */
  locate(index: number): { line: Line; offset: number } {
    const row = this.#starts.findLastIndex((start) => start <= index);
    return { line: this.lines[row], offset: index - this.#starts[row] };
  }

  /** That line, unless what stands there is someone else's. */
  ownLineAt(index: number): Line | undefined {
    const { line, offset } = this.locate(index);
    return this.isSomeoneElses(line, offset) ? undefined : line;
  }

  /** Whether what stands at `offset` of a line is a designer's, a regulator's or a customer's. */
  isSomeoneElses(line: Line, offset: number): boolean {
    const before = line.text.slice(Math.max(0, offset - CREDIT_REACH), offset).split("|").at(-1)!;
    const above = offset < 20 ? this.lines.slice(Math.max(0, line.index - 2), line.index) : [];
    return CREDIT.test(before) || OUTSIDE_BODY.test(before) || isQuoted(line.element) ||
      above.some(({ text }) =>
        text.length < 50 && OUTSIDE_BODY.test(text) && !/regulated|member|registered/i.test(text)
      );
  }
}

export interface Anchor {
  element: Element;
  href: string;
  text: string;
}

const MAX_ANCHORS = 1500;
const MAX_ANCHOR_ELEMENTS = 40;

/** A business speaks on all of its page, header and footer too, apart from posts and quotations. */
export function businessRegion(page: Page): ItemRegion {
  const [locale, titles] = [localeOfPage(page, siteCountry(page)), [page.title].filter((text) => text !== undefined)];
  const owns = (element: Element): boolean => !isInPost(page, element) && !isQuoted(element);
  return { page, locale, titles, lines: page.lines, cards: [], owns, distanceOf: ({ index }) => index };
}

export const shownText: (page: Page) => JoinedLines = once(({ lines }) => new JoinedLines(lines, false));
/** Closed panels and menus for small screens, which count only where nothing is shown. */
export const hiddenText: (page: Page) => JoinedLines = once(({ hiddenLines }) => new JoinedLines(hiddenLines, true));

export const anchorsOf: (page: Page) => Anchor[] = once((page) =>
  page.byTag("a").slice(0, MAX_ANCHORS).filter((element) => sizeOf(element) <= MAX_ANCHOR_ELEMENTS)
    .map((element) => ({ element, href: element.attribs.href?.trim() ?? "", text: page.textOf(element) }))
);

/** The numbers that its links dial tell the country too. */
export const siteCountry: (page: Page) => Country | undefined = once((page) => {
  const dialled = anchorsOf(page).filter(({ href }) => href.startsWith("tel:")).map(({ href }) => href.slice(0, 40));
  return countryOf({ url: page.url, language: page.language, text: [page.text, ...dialled].join("\n") });
});

const QUOTING_CLASS = /testimonial|review-(?:item|text|card|content|body)|comment-(?:body|content|list)/;
const POST_CLASS = /\b(?:entry|post|blog)-(?:content|body)/;
const POST_PATH = /(?:blogs?|news|articles?|posts?)\/[^/]|\/(?:19|20)\d\d\/\d\d\//i;

/** SEO plug-ins call every page an Article, so that type says nothing. */
const isPost = once((page: Page) =>
  POST_PATH.test(page.url.pathname) || /\bsingle-post\b/.test(page.byTag("body")[0]?.attribs.class ?? "") ||
  page.url.pathname !== "/" && page.itemsOfType("BlogPosting", "NewsArticle").some((item) => !item.parent)
);

/** Whether the element is in the body of a blog post or a news item, which is about something else. */
export function isInPost(page: Page, element: Element): boolean {
  return isPost(page) && page.regionOf(element) === "main" &&
    (isInNamed(element, POST_CLASS, 12) || !!closest(element, ({ name }) => name === "article" || name === "main", 12));
}

/** Whether the element is in a testimonial, a review or a comment. */
export function isQuoted(element: Element): boolean {
  return isInNamed(element, QUOTING_CLASS, 4);
}

/** Where a line stands in a table. */
export interface Cell {
  table: Element | undefined;
  row: Element;
  column: number;
  /** A row of headings may lack the first cell, so it is matched from its end. */
  fromEnd: number;
  isHeading: boolean;
  /** It is its row's only cell. */
  isAlone: boolean;
}

const MAX_COLUMNS = 30;

export const cellOf: (line: Line) => Cell | undefined = once(({ element }) => {
  const cell = closest(element, ({ name }) => name === "td" || name === "th", 2) ?? closest(element, isGridCell, 1);
  const row = cell && parentOf(cell);
  if (!row || row.children.length > 2 * MAX_COLUMNS) return undefined;
  const cells = childrenOf(row);
  const width = (some: Element[]): number => some.reduce((sum, { attribs }) => sum + (+attribs.colspan || 1), 0);
  const [column, fromEnd] = [cells.slice(0, cells.indexOf(cell)), cells.slice(cells.indexOf(cell) + 1)].map(width);
  const table = row.name === "tr" ? closest(row, ({ name }) => name === "table", 2) : parentOf(row);
  return { table, row, column, fromEnd, isHeading: cell.name === "th", isAlone: cells.length === 1 };
});

/** Site builders draw tables with boxes: a row of headings, then as many cells in a row with several prices. */
function isGridCell(cell: Element): boolean {
  const rows = cell.parent?.parent?.children.values().filter((child) => "attribs" in child).take(2).toArray() ?? [];
  const [headings, first] = rows.map((row) => row.children.length > MAX_COLUMNS ? [] : childrenOf(row));
  const prices = (cells: Element[]): number => cells.filter((one) => /\p{Sc}/u.test(firstWords(one))).length;
  return rows.length === 2 && headings.length === first.length && prices(first) > 1 && prices(headings) === 0;
}

export function firstWords(element: Element, depth = 5): string {
  for (const child of element.children.slice(0, 6)) {
    const words = "data" in child
      ? child.data.slice(0, 300).trim()
      : depth > 0 && firstWords(child as Element, depth - 1);
    if (words) return words;
  }
  return "";
}
