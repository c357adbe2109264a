import type { ItemRegion } from "../../../extract/region.ts";
import { closest, rankOf } from "../../../parse/html/elements.ts";
import type { Line } from "../../../parse/html/lines.ts";
import { isSlogan } from "../name-forms.ts";
import { isInPost } from "../region.ts";
import type { Mention } from "./menus.ts";
import { cleanServiceName } from "./service-names.ts";
import { SERVICES_HEADING, WORK } from "./vocabulary.ts";

const MAX_SECTIONS = 10;
const MAX_SECTION_LINES = 100;
const INTRODUCTION = /\b(?:services|treatments|we (?:offer|provide|speciali[sz]e))\b[^.]{0,60}:$/i;
const SENTENCE = /\b(?:we (?:offer|provide)|speciali[sz](?:e|es|ing) in|services includ(?:e|ing)):? ([^.!]{10,250})/i;

/** The bullets or subheadings that follow a heading such as "Our services". */
export function listedServices(site: ItemRegion): Mention[] {
  const { lines } = site.page;
  const headings = lines.filter((line) => opensSection(line) && !isInPost(site.page, line.element)).slice(
    0,
    MAX_SECTIONS,
  );
  return headings.flatMap((heading) => {
    const following = lines.slice(heading.index + 1, heading.index + 1 + MAX_SECTION_LINES);
    const names = entriesOf(heading, following).flatMap(({ text }) =>
      cleanServiceName(text.split(/ [-–—] |: /)[0]) ?? []
    );
    const isWork = names.some((name) => WORK.test(name));
    const cue = isWork
      ? "in a list of work under a heading for services"
      : "under a heading for services, or in a menu of work";
    return names.length < 2 ? [] : names.map((name) => ({ name, cues: [cue] }));
  });
}

/** Where a page has no list: "We offer a, b and c", and headings that name kinds of work. */
export function mentionedServices(site: ItemRegion): Mention[] {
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
  const until = (ends: (line: Line) => boolean): Line[] => rest.slice(0, [...rest.map(ends), true].indexOf(true));
  if (start < 0) {
    return until(({ text, region }) => !cleanServiceName(text) || region !== heading.region).filter(({ text }) =>
      WORK.test(text)
    );
  }
  if (isBullet(rest[0])) return until((line) => !isBullet(line) || line.region !== heading.region);
  const level = rankOf(rest[0].element);
  const cards = until((line) =>
    line.region !== heading.region || (rankOf(line.element) > 0 && rankOf(line.element) < level)
  )
    .filter((line) => rankOf(line.element) === level);
  // Headings of the section's own rank may just as well open the next section.
  return level > rankOf(heading.element) ? cards : cards.filter(({ text }) => WORK.test(text));
}

function isBullet({ element, text }: Line): boolean {
  return !rankOf(element) && (/^[•·*✓✔►»-]/.test(text) || !!closest(element, ({ name }) => name === "li", 1));
}
