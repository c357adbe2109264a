/** An advert's map, photographs, floor plan or printable copy repeats its headline and its price, and is no advert. */
import type { ItemRegion } from "../../extract/region.ts";
import { closest } from "../../parse/html/elements.ts";
import { partsOf, stemOf } from "../../parse/urls/url-parts.ts";
import { exactly, looselyAnyOf } from "../../parse/values/phrases.ts";
import { proseOf } from "./region.ts";
import { TITLE_SEPARATOR } from "./vocabulary/layout.ts";

const PICTURES = `maps?, street view, (?<!(?:the|old).)gallery, photo(?:graph)?s?, images, pictures, slide show,
  floor plans?, epc, virtual tour`;
const PRINT = "print(?:able|out)?, printer friendly";
const FILLER = looselyAnyOf(`property, prop, listing, details?, particulars, show, view, get, display, large, full, all,
  location, google, photo, image, popup, page, version, preview, \\d{1,12}`);

/** A name that says nothing else: `showmap`, `property_print`, "Photo gallery". */
const named = (views: string): RegExp => exactly(`(?:${FILLER} ){0,2}${looselyAnyOf(views)}(?: ${FILLER}){0,2}`);
const [NAMES_PICTURES, NAMES_PRINT] = [PICTURES, PRINT].map(named);
/** `12-mill-lane-floorplan`, `map-of-mill-lane`, "Photos of 12 Mill Lane". */
const MENTIONS_PICTURES = new RegExp(
  `^(?:${FILLER}[ _-])?${looselyAnyOf(PICTURES)}[ _-](?:of|for)[ _-]|[_-]${looselyAnyOf(PICTURES)}$`,
  "i",
);
/** "Back to listing" as often leads to the list. */
const WAY_BACK = exactly(
  "(?:go )?(?:back|return) to (?:the )?(?:(?:full |main )?(?:property )?(?:details|particulars|page)|property|advert)",
);
const DETAILS_TAB = exactly("(?:view |see )?(?:full )?(?:property )?(?:details|description|overview)");

export function isSideView(advert: ItemRegion): boolean {
  const { page, titles } = advert;
  const { segments, parameters } = partsOf(page.url);
  const switches = parameters.filter(({ value }) => !/^(?:0|no?|false|off)$/.test(value))
    .flatMap(({ name, value }) => [name, value]);
  // The last part of the path that is no id.
  const leaf = stemOf(segments.findLast((segment) => /\D/.test(segment)) ?? "");
  const headings = titles.flatMap((title) => title.split(TITLE_SEPARATOR)).flatMap((part) => part.split(": "));
  const names = [...segments.map(stemOf), ...switches, ...headings];

  if (NAMES_PICTURES.test(leaf) || names.some((name) => NAMES_PRINT.test(name))) return true;
  if (/\bprint\(/.test(page.byTag("body")[0]?.attribs.onload ?? "") || linksToAdvert(advert, WAY_BACK)) return true;
  // With its description, it is the whole advert, opened at one of its tabs.
  return proseOf(advert).length === 0 &&
    (names.some((name) => NAMES_PICTURES.test(name) || MENTIONS_PICTURES.test(name)) ||
      linksToAdvert(advert, DETAILS_TAB));
}

/** Whether a link with such words leads to another page for the same id or slug, which is not one of its own tabs. */
function linksToAdvert({ page }: ItemRegion, words: RegExp): boolean {
  const idsIn = (url: URL): string[] => {
    const { segments, parameters } = partsOf(url);
    return [...segments.map(stemOf), ...parameters.map(({ value }) => value)].filter((part) => /\d|-.+-/.test(part));
  };
  const [here] = page.url.href.split("#");
  const runs = page.lines.filter(({ text }) => /back|return|details|description|overview/i.test(text.slice(0, 100)))
    .flatMap(({ text, runs }) => runs.filter(({ start, end }) => words.test(text.slice(start, end))));
  return runs.some(({ element }) => {
    const target = page.resolve(closest(element, ({ name }) => name === "a", 2)?.attribs.href ?? "#");
    if (target?.host !== page.url.host || target.href.startsWith(here) || target.href === page.canonical?.href) {
      return false;
    }
    if (/pdf|brochure|download|print/i.test(target.pathname + target.search)) return false;
    const ids = idsIn(target);
    return ids.length > 0 && ids.every((id) => idsIn(page.url).includes(id));
  });
}
