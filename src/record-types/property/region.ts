/** Finds the advert's headline and its own part of the page, and tells whose site it is on. */
import type { Element } from "domhandler";
import type { Sighting } from "../../extract/candidates.ts";
import { Cards } from "../../extract/cards.ts";
import { domainWordOf, type ItemRegion, localeOfPage, once } from "../../extract/region.ts";
import { childrenOf, closest, contains, namesOf, rankOf, sizeOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Locale } from "../../parse/values/currencies.ts";
import { looselyAnyOf, phrases } from "../../parse/values/phrases.ts";
import { STREET } from "../../parse/values/streets.ts";
import { unaccented, wordsOf } from "../../parse/values/text.ts";
import { readPoa } from "./asking.ts";
import { NUMBERED_ADDRESS, PLOT, PROSE, TITLE_SEPARATOR } from "./vocabulary/layout.ts";
import { describesHome, readStatus, readType } from "./wording.ts";

/** No advert states its facts further from its headline. */
const LINES_BEFORE = 80;
const LINES_AFTER = 500;
/** A header that ends this close to the headline is the advert's, not the site's. */
const HEADER_REACH = 3;
export const MAX_TITLE = 250;
/** A longer line is prose. */
export const MAX_FACT_LINE = 100;

/** What a page says about its own property, apart from menus and other properties. */
export const advertOf: (page: Page) => ItemRegion = once((page) => {
  const locale = localeOfPage(page);
  const title = page.title?.slice(0, MAX_TITLE);
  const heading = findHeadline(page, title ?? "");
  const cards = cardsOn(page, heading, locale);
  const foreign = new Uint8Array(page.elements.length);
  for (const [first, last] of findAsides(page, heading)) foreign.fill(1, first, last + 1);
  for (const card of cards) foreign.fill(1, card.startIndex!, card.endIndex! + 1);
  const owns = (element: Element): boolean => !foreign[element.startIndex!];
  const headline = heading ?? openingOf(page, owns);

  const isOwn = (line: Line): boolean =>
    line === headline || owns(line.runs[0].element) && line.runs[0].element.name !== "option" &&
      (line.region === "main" || line.region === "aside" || line.region === headline?.region ||
        line.region === "header" && line.index > (headline?.index ?? Infinity) - HEADER_REACH);
  const all = page.lines.filter(isOwn);
  const middle = headline ? all.indexOf(headline) : 0;
  const lines = all.slice(Math.max(0, middle - LINES_BEFORE), middle + LINES_AFTER);
  const top = Math.min(middle, LINES_BEFORE);
  const distances = new Map(lines.map((line, at) => [line, at - top]));
  const titles = [headline?.text, title].filter((text) => text !== undefined);
  const distanceOf = (line: Line): number => distances.get(line) ?? Infinity;
  return { page, locale, heading: headline, titles, lines, cards, owns, distanceOf };
});

/** Next to nothing is shown until scripts run. */
export function isShell({ lines }: ItemRegion): boolean {
  return lines.length < 10 && !lines.some(({ text }) => /\d/.test(text));
}

const HEADING_RANK: Record<string, number> = { h1: 3, h2: 1, h3: 0.5 };
const MAX_HEADINGS = 60;

/** The first `<h1>` is often the logo, so headings compete on rank and on how much of the title they repeat. */
function findHeadline(page: Page, title: string): Line | undefined {
  const titleWords = new Set(wordsOf(title.split(TITLE_SEPARATOR).slice(0, 2).join(" ")));
  const scored = Object.entries(HEADING_RANK).flatMap(([tag, rank]) =>
    page.byTag(tag).slice(0, MAX_HEADINGS).flatMap((heading) => {
      const [line] = page.linesIn(heading);
      if (!line || line.text.length > MAX_TITLE || line.region === "footer") return [];
      const words = wordsOf(line.text);
      const shared = words.filter((word) => titleWords.has(word)).length;
      const echo = shared / Math.max(words.length, 3);
      const isNaming = describesHome(line.text) || STREET.test(line.text) || NUMBERED_ADDRESS.test(line.text);
      const isElsewhere = linkAway(page, line.runs[0].element) || !isNaming && isSpelledByHost(line.text, page.url);
      const penalty = (line.region === "main" ? 0 : 1) + (isElsewhere ? 3.5 : 0);
      return [{ line, score: rank + 2 * echo + (isNaming ? 1 : readType(line.text) ? 0.5 : 0) - penalty }];
    })
  );
  const [best] = scored.sort((a, b) => b.score - a.score || a.line.index - b.line.index);
  if (best?.score >= 1.5) return best.line;
  const echoesTitle = ({ text, region }: Line): boolean =>
    region === "main" && text.length > 12 && text.length <= MAX_TITLE && title.includes(text) &&
    !isSpelledByHost(text, page.url, true);
  return page.lines.find(echoesTitle);
}

/** A page without headings opens its advert with a price or a number of bedrooms, often under the address. */
function openingOf({ lines }: Page, owns: ItemRegion["owns"]): Line | undefined {
  const opening = lines.slice(0, LINES_AFTER).find((line) =>
    line.region === "main" && line.text.length <= MAX_FACT_LINE && /\p{Sc} ?\d|\d ?(?:\p{Sc}|bed)/iu.test(line.text) &&
    owns(line.element) && !closest(line.runs[0].element, ({ name }) => name === "a" || name === "select", 6)
  );
  const above = opening && lines[opening.index - 1];
  return above && above.text.length <= MAX_FACT_LINE && STREET.test(above.text) && !PROSE.test(above.text)
    ? above
    : opening;
}

/** The link to another page that holds the element. */
function linkAway(page: Page, element: Element): Element | undefined {
  const link = closest(element, ({ name }) => name === "a", 6);
  const target = link?.attribs.href === undefined ? undefined : page.resolve(link.attribs.href);
  return target && target.pathname !== page.url.pathname ? link : undefined;
}

/** Menus and buttons name things that the property is not: "To rent", "Land", "Sold". */
export function isControl(line: Line): boolean {
  const control = closest(line.runs[0].element, ({ name }) => name === "a" || name === "button" || name === "label", 3);
  return control !== undefined && contains(control, line.runs.at(-1)!.element) && control.attribs.rel !== "tag";
}

/** How far a line is from the heading. Lines above it count double. */
export function remoteness({ distanceOf }: ItemRegion, line: Line): number {
  return Math.max(distanceOf(line), -2 * distanceOf(line));
}

/** Where one of the titles stands: the page's own has no place in its body. */
export function titleSighting({ heading }: ItemRegion, title: string): Sighting {
  return { element: title === heading?.text ? heading.element : undefined };
}

/** The lines that are short enough to state a fact. */
export function factLinesOf({ lines }: ItemRegion): Line[] {
  return lines.filter(({ text }) => text.length <= MAX_FACT_LINE);
}

/** The first lines of description below the headline, cut to a length that is quick to search. */
export function proseOf({ lines, heading }: ItemRegion): string[] {
  return lines.filter(({ text, index }) => text.length > MAX_FACT_LINE && index > (heading?.index ?? -1))
    .slice(0, 8).map(({ text }) => text.slice(0, 1500));
}

const MAX_ASIDES = 50;

/** A card may give its home's status in place of a price. One with no link is a plot in a list of them. */
function cardsOn(page: Page, heading: Line | undefined, locale: Locale): Element[] {
  const standsForPrice = ({ text, element }: Line): boolean =>
    text.length <= MAX_FACT_LINE &&
    (rankOf(element) > 0 && describesHome(text) || text.length <= 30 && !!(readPoa(text) ?? readStatus(text)));
  const nameOf = (box: Element): string | undefined => PLOT.exec(cardLines(page, box, 4).join(" "))?.[0];
  return new Cards(page, { locale, heading, standsForPrice, nameOf }).all().map(({ box }) => box);
}

const PLOT_COLUMN = /^(?:plot|home ?site)(?: (?:no\.?|number|#))?$/i;

/** What a card says. In a table of plots, a bare figure takes its column's heading: "Plot 12", "Beds: 3". */
export function cardLines(page: Page, card: Element, most = Infinity): string[] {
  const table = card.name === "tr" && closest(card, ({ name }) => name === "table", 2);
  const headings = table ? childrenOf(page.byTag("tr", table)[0]).map((cell) => page.textOf(cell)) : [];
  const isPlotRow = headings.some((words) => PLOT_COLUMN.test(words)) && childrenOf(card).length === headings.length;
  return page.linesIn(card).slice(0, most).map(({ unstruck, element }) => {
    if (!isPlotRow || !/^\d[\d,.]*[a-z]?$/i.test(unstruck)) return unstruck;
    const heading = headings[childrenOf(card).findIndex((cell) => contains(cell, element))] ?? "";
    return PLOT_COLUMN.test(heading) ? `Plot ${unstruck}` : `${heading}: ${unstruck}`;
  });
}

const HOMES = looselyAnyOf("propert(?:y|ies), homes?, houses, listings?, lots, plots, flats, apartments, rooms, ads");
const OTHER = looselyAnyOf("similar, related, recommended, featured, other, nearby, latest, recent, comparable");
/** A heading over other properties, or over sums that are only examples. */
const ASIDE_HEADING = phrases(`${OTHER} ${HOMES},
  more ${HOMES} (?:like|in|near|from), you (?:may|might) (?:also )?(?:like|be interested),
  also (?:viewed|browsed|like), recently (?:viewed|browsed|sold|added), ${HOMES} (?:nearby|near), of the (?:week|month),
  (?:price|sales?|property|tax) history, sold prices, (?:mortgage|stamp duty|affordability) calculator, your mortgage,
  similares, simili, similaires, [aä]hnliche, vergelijkbare`);
const ASIDE_CLASS =
  /similar|related|recommend|nearby|recently|also-?like|(?:other|featured)[-_]?(?:propert|listing)|calculator|cookie/;

/** Stretches of element positions, such as "Similar properties" or a mortgage calculator. */
function findAsides(page: Page, headline: Line | undefined): [first: number, last: number][] {
  const holdsHeadline = (box: Element): boolean => headline !== undefined && contains(box, headline.element);
  const named = page.elements.values()
    .filter((box) => sizeOf(box) > 3 && !["body", "html"].includes(box.name) && ASIDE_CLASS.test(namesOf(box)))
    .filter((box) => !holdsHeadline(box))
    .map((box): [number, number] => [box.startIndex!, box.endIndex!]);
  const headed = page.lines.values()
    .filter((line) => line !== headline && isHeading(line) && ASIDE_HEADING.test(line.text))
    .map((line): [number, number] => {
      const last = page.lines[line.index + 2] ?? page.lines.at(-1)!;
      const section = closest(line.element, (box) => contains(box, last.element)) ?? page.root;
      // A heading that shares its box with the advert rules only up to the next heading of its own rank.
      const next = holdsHeadline(section)
        ? page.lines.slice(line.index + 1, line.index + 200).find((other) =>
          other === headline || rankOf(other.element) > 0 && other.element.name <= line.element.name
        )
        : undefined;
      return [line.element.startIndex!, next ? next.element.startIndex! - 1 : section.endIndex!];
    });
  return [...named.take(MAX_ASIDES), ...headed.take(MAX_ASIDES)];
}

function isHeading(line: Line): boolean {
  return line.text.length < 70 && line.region !== "nav" &&
    (rankOf(line.element) > 0 || line.runs[0].element.name !== "a" && /title|heading/.test(namesOf(line.element)));
}

/** Whether the site's domain is made from the name: all of it, or just its first word or its initials. */
export function isSpelledByHost(name: string, url: URL, wholly = false): boolean {
  const domain = domainWordOf(url);
  const spelled = (text: string): string[] =>
    wordsOf(unaccented(text.replace(/(?:\.[a-z]{2,3}){1,2}$|’s$/i, ""))).filter((word) => word !== "the");
  const words = spelled(name);
  if (words.length === 0) return false;
  if ([words, spelled(name.replace("&", "and"))].some((all) => domain.includes(all.join("")))) return true;
  return !wholly && (domain.startsWith(words[0]) && words[0].length > 2 ||
    words.length > 1 && domain.startsWith(words.map((word) => word[0]).join("")));
}

/** A site that carries other firms' adverts invites them. */
const PORTAL = phrases(`find (?:estate )?agents, agent directory, by (?:a )?private (?:landlord|seller),
  (?:place|post) (?:an? |your |free )?(?:ad|advert|classified|property|listing), advertise (?:with us|your property),
  publica(?:r)? (?:tu )?anuncio, pubblica annuncio, d[eé]poser une annonce, inserieren`);
const PORTAL_HINT = phrases(`find (?:an? )?(?:estate )?(?:agent|realtor),
  (?:call|email|contact|message) (?:the )?(?:agent|dealer|advertiser), (?:agent|advertiser) (?:log in|sign in),
  sold (?:house )?prices, list your property, profesional, anunciante, inserzionista, anbieter`);

/** A portal carries other firms' adverts. A large agent's own site can read like one, and is "unsure". */
export const kindOfSite: (page: Page) => "portal" | "unsure" | "own" = once((page) => {
  const says = (words: RegExp): boolean => page.lines.some(({ text }) => text.length < 200 && words.test(text));
  if (says(PORTAL)) return "portal";
  const goesByDomain = /\w\.(?:com|net|co\.[a-z]{2}|[a-z]{2})\b/.test(`${page.meta("og:site_name")} ${page.title}`);
  return goesByDomain || says(PORTAL_HINT) ? "unsure" : "own";
});
