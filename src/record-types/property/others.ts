/** Finds the parts of a page that are about something other than its own property. */
import type { Element } from "domhandler";
import { closest, contains, namesOf, parentOf, rankOf, sizeOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Locale } from "../../parse/values/currencies.ts";
import { findPrices } from "../../parse/values/money.ts";
import { ASIDE_CLASS, ASIDE_HEADING, CARD_LINK, PLOT } from "./vocabulary/layout.ts";
import { describesHome } from "./wording.ts";

const MAX_PRICED_LINES = 400;
const MAX_CARD_ELEMENTS = 250;
const MAX_CARD_DEPTH = 10;
const MAX_ASIDES = 50;

/** A card has a price and leads to a page of its own, or is one plot in a list of them. */
export function findCards(page: Page, headline: Line | undefined, locale: Locale): Element[] {
  const priced = page.lines.values()
    .filter(({ text }) => text.length < 200 && /\d{3}|\d[km]/i.test(text) && findPrices(text, locale).length > 0)
    .take(MAX_PRICED_LINES);
  const boxes = new Set<Element>();
  for (const line of priced) {
    let box: Element | undefined = line.runs[0].element;
    for (let depth = 0; box && depth < MAX_CARD_DEPTH; depth++, box = parentOf(box)) {
      if (sizeOf(box) > MAX_CARD_ELEMENTS || headline && contains(box, headline.element)) break;
      boxes.add(box);
    }
  }
  const cards = [...Map.groupBy(boxes, parentOf).values()].flatMap((siblings) =>
    [...Map.groupBy(siblings, templateOf).values()].flatMap((alike) => {
      const subjects = alike.map((box) => alike.length > 1 ? subjectsOf(page, box) : []);
      // The cards of one list lead to different pages at the same depth. Two rows of one advert seldom do.
      const byShape = Map.groupBy(
        subjects.flatMap((own, box) => own.map((subject) => ({ ...subject, box }))),
        ({ shape }) => shape,
      );
      const listed = new Set(
        [...byShape.values()].filter((all) =>
          new Set(all.map(({ name }) => name)).size > 1 && all[0].box !== all.at(-1)!.box
        )
          .flatMap((all) => all.map(({ box }) => box)),
      );
      return alike.filter((box, index) => listed.has(index) || isLoneCard(page, box));
    })
  ).sort((a, b) => a.startIndex! - b.startIndex!);
  let end = -1;
  return cards.filter((card) => card.startIndex! > end && (end = card.endIndex!));
}

export function templateOf({ name, attribs }: Element): string {
  return `${name} ${(attribs.class ?? "").trim().split(" ", 1)[0].replace(/\d/g, "")}`;
}

/** What could tell one card of a list from the next: where its picture or its words lead, or its plot number. */
function subjectsOf(page: Page, box: Element): { name: string; shape: number }[] {
  const links = advertLinks(page, box).filter((link) => {
    const text = link === box ? "" : page.textOf(link).slice(0, 150);
    return !text || page.byTag("img", link).length > 0 || describesHome(text) || CARD_LINK.test(text);
  });
  const plot = PLOT.exec(page.linesIn(box).slice(0, 4).map(({ text }) => text).join(" "));
  if (plot) return [{ name: plot[0], shape: 0 }];
  return links.map(({ attribs: { href } }) => ({ name: href, shape: href.split("?")[0].split("/").length }));
}

/** With no list around it, a card must be a link itself, or link its picture and its words to the same page. */
function isLoneCard(page: Page, box: Element): boolean {
  const links = advertLinks(page, box);
  if (links[0] === box) return page.linesIn(box).length > 1;
  const picture = links.find((link) => page.byTag("img", link).length > 0);
  return picture !== undefined && page.linesIn(box).length < 12 && links.length > 1 &&
    links.every(({ attribs }) => attribs.href === picture.attribs.href);
}

export function advertLinks(page: Page, box: Element): Element[] {
  return (box.name === "a" ? [box] : page.byTag("a", box)).slice(0, 8).filter(({ attribs: { href } }) => {
    const target = href ? page.resolve(href) : undefined;
    return target?.protocol.startsWith("http") && target.href.split("#")[0] !== page.url.href &&
      !/\.(?:jpe?g|png|webp|pdf)$|mortgage|calculator|fees|stamp-duty|contact|viewing|agent/i.test(target.pathname);
  });
}

/** Stretches of element positions, such as "Similar properties" or a mortgage calculator. */
export function findAsides(page: Page, headline: Line | undefined): [first: number, last: number][] {
  const holdsHeadline = (box: Element): boolean => headline !== undefined && contains(box, headline.element);
  const named = page.elements.values()
    .filter((box) =>
      sizeOf(box) > 3 && box.name !== "body" && box.name !== "html" &&
      ASIDE_CLASS.test(namesOf(box)) &&
      !holdsHeadline(box)
    )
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
