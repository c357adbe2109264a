import type { Element } from "domhandler";
import { withoutWww } from "../../../core/site.ts";
import type { Cues } from "../../../extract/candidates.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { closest, parentOf, rankOf } from "../../../parse/html/elements.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { nameKey } from "../identities-v1.ts";
import { type Anchor, anchorsOf, firstWords, isInPost } from "../region.ts";
import type { BusinessDraft, Cue } from "../weights.ts";
import { isSlogan } from "../wording.ts";
import { findPricedLines } from "./price-lists.ts";
import { cleanServiceName, namesAmong, OTHER_SECTION, SERVICES_FOLDER, SERVICES_HEADING, WORK } from "./vocabulary.ts";

/** Call it after the names have been offered, since a link that bears the business's name is not a service. */
export function offerServices(draft: BusinessDraft, site: ItemRegion): void {
  for (const { value, line, text } of findPricedLines(site.lines, site.locale)) {
    if (site.owns(line.element)) draft.offer({ services: [value] }, { ...line, text }, "in a price list");
  }
  const grouped = draft.valuesOf("services").flat().filter(({ group }) => group).map(({ name }) => name);
  const taken = new Set([...draft.valuesOf("name", "clear"), ...grouped].map(nameKey));
  const listed = [...linkedServices(site), ...listedServices(site)];
  for (const { name, cues } of listed.length < 3 ? [...listed, ...mentionedServices(site)] : listed) {
    if (!taken.has(nameKey(name))) draft.offer({ services: [{ name }] }, { text: name }, ...cues);
  }
}

interface Mention {
  name: string;
  cues: Cues<Cue>;
}

/** The site's links to its services: under a "Services" entry, in such a folder, or in a menu that names work. */
function linkedServices(site: ItemRegion): Mention[] {
  const entries = anchorsOf(site.page).flatMap((anchor) => {
    const name = cleanServiceName(anchor.text);
    const path = name && innerPath(site, anchor);
    if (!name || !path || isInPost(site.page, anchor.element)) return [];
    // A link in lower case is part of a sentence.
    if (/^\p{Ll}{2}/u.test(name) && !closest(anchor.element, isListItem, 1)) return [];
    const item = closest(anchor.element, isListItem, 3);
    return [{ name, path, item, menu: parentOf(item ?? anchor.element) }];
  });
  const labels = new Map<Element, string>();
  const labelOf = (item: Element): string => labels.getOrInsertComputed(item, () => firstWords(item));

  return [...Map.groupBy(entries, ({ menu }) => menu).values()].flatMap((menu) => {
    const parents = parentItems(menu[0].item).map(labelOf);
    const isUnderServices = parents.some((label) => SERVICES_HEADING.test(label));
    const isUnderOther = parents.length > 0 && OTHER_SECTION.test(parents[0]) && !SERVICES_HEADING.test(parents[0]);
    const namesWork = menu.filter(({ name }) => WORK.test(name)).length >= Math.max(2, menu.length / 3);
    return (isUnderOther ? [] : menu).flatMap(({ name, path }): Mention[] => {
      const isWork = WORK.test(name);
      const bonus = isWork && "names a kind of work";
      if (isUnderServices) return [{ name, cues: ["in the menu of services", bonus] }];
      if (OTHER_SECTION.test(path.replace(/[^/]*\/?$/, ""))) return [];
      if (SERVICES_FOLDER.test(path)) return [{ name, cues: ["links to a service's page", bonus] }];
      if (name.split(" ").length > 5) return [];
      if (namesWork) {
        return [{ name, cues: ["under a heading for services, or in a menu of work", bonus && [bonus, 2]] }];
      }
      return isWork ? [{ name, cues: ["a link that names work"] }] : [];
    });
  });
}

/** The path of a link to another of the site's pages than its home. */
function innerPath({ page }: ItemRegion, { href }: Anchor): string | undefined {
  const url = href ? page.resolve(href) : undefined;
  if (!url || withoutWww(url.hostname) !== withoutWww(page.url.hostname)) return undefined;
  return url.pathname === "/" && !url.search && !url.hash ? undefined : url.pathname.slice(0, 200);
}

function isListItem({ name }: Element): boolean {
  return name === "li";
}

/** The entries that a menu item drops down from, nearest first. */
function parentItems(item: Element | undefined, levels = 3): Element[] {
  const list = item && parentOf(item);
  const parent = list && levels > 0 ? closest(list, isListItem, 6) : undefined;
  return parent ? [parent, ...parentItems(parent, levels - 1)] : [];
}

const MAX_SECTIONS = 10;
const MAX_SECTION_LINES = 100;
const INTRODUCTION = /\b(?:services|treatments|we (?:offer|provide|speciali[sz]e))\b[^.]{0,60}:$/i;
const SENTENCE = /\b(?:we (?:offer|provide)|speciali[sz](?:e|es|ing) in|services includ(?:e|ing)):? ([^.!]{10,250})/i;

/** The bullets or subheadings that follow a heading such as "Our services". */
function listedServices(site: ItemRegion): Mention[] {
  const { lines } = site.page;
  const headings = lines.filter((line) => opensSection(line) && !isInPost(site.page, line.element));
  return headings.slice(0, MAX_SECTIONS).flatMap((heading) => {
    const following = lines.slice(heading.index + 1, heading.index + 1 + MAX_SECTION_LINES);
    const names = namesAmong(entriesOf(heading, following).map(({ text }) => text)).flatMap((name) => name ?? []);
    const isWork = names.some((name) => WORK.test(name));
    const cue = isWork
      ? "in a list of work under a heading for services"
      : "under a heading for services, or in a menu of work";
    return names.length < 2 ? [] : names.map((name) => ({ name, cues: [cue] }));
  });
}

/** Where a page has no list: "We offer a, b and c", and headings that name kinds of work. */
function mentionedServices(site: ItemRegion): Mention[] {
  const lines = site.page.lines.filter(({ element }) => site.owns(element));
  const workIn = (phrases: string[]): Mention[] => {
    const names = phrases.flatMap((phrase) => cleanServiceName(phrase) ?? [])
      .filter((name) => WORK.test(name) && name.split(" ").length <= 4 && !isSlogan(name));
    return names.length < 2 ? [] : names.map((name) => ({ name, cues: ["work in a heading or a sentence"] }));
  };
  return [
    ...workIn(lines.filter((line) => rankOf(line.element) > 1).map(({ text }) => text)),
    ...lines.flatMap(({ text }) => workIn(SENTENCE.exec(text)?.[1].split(/,? and |, /) ?? [])),
  ];
}

function opensSection(line: Line): boolean {
  const isMenuEntry = line.region === "nav" || isBullet(line) ||
    line.runs[0].element.name === "a" && !rankOf(line.element);
  return !isMenuEntry &&
    (line.text.length <= 60 && SERVICES_HEADING.test(line.text) || INTRODUCTION.test(line.text.slice(-120)));
}

/** The first kind of entry after the heading sets the pattern for the rest. */
function entriesOf(heading: Line, following: Line[]): Line[] {
  const isEntry = (line: Line): boolean => isBullet(line) || rankOf(line.element) > 0 && !!cleanServiceName(line.text);
  const start = following.slice(0, 4).findIndex(isEntry);
  const rest = following.slice(Math.max(start, 0));
  const until = (ends: (line: Line) => boolean): Line[] =>
    rest.slice(0, [...rest.map((line) => line.region !== heading.region || ends(line)), true].indexOf(true));
  const work = (lines: Line[]): Line[] => lines.filter(({ text }) => WORK.test(text));
  if (start < 0) return work(until(({ text }) => !cleanServiceName(text)));
  if (isBullet(rest[0])) return until((line) => !isBullet(line));
  const level = rankOf(rest[0].element);
  const cards = until(({ element }) => rankOf(element) > 0 && rankOf(element) < level)
    .filter(({ element }) => rankOf(element) === level);
  // Headings of the section's own rank may just as well open the next section.
  return level > rankOf(heading.element) ? cards : work(cards);
}

function isBullet({ element, text }: Line): boolean {
  return !rankOf(element) && (/^[•·*✓✔►»-]/.test(text) || !!closest(element, ({ name }) => name === "li", 1));
}
