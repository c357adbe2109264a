import type { Element } from "domhandler";
import { isHomePage } from "../../extract/findings.ts";
import { domainWordOf, type ItemRegion } from "../../extract/region.ts";
import { closest, isInNamed } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import { nameKey, nameWords } from "./identities-v1.ts";
import { isInPost } from "./region.ts";
import type { BusinessDraft, Cue } from "./weights.ts";
import { cleanName, copyrightHolders, hasLegalForm, isSlogan, likenessToDomain, partsOf } from "./wording.ts";

/** What a place is worth to a longer or shorter form of the name that stands there. */
const VARIANT_SHARE = 0.5;
const MAX_CLUES_PER_PLACE = 8;

/** No one place is reliable, so a name gains weight from each that gives it, and from its likeness to the domain. */
export function offerNames(draft: BusinessDraft, site: ItemRegion, addresses: Line[]): void {
  const sightings = Object.entries(cluesOn(site, addresses)).flatMap(([place, all]) =>
    [...new Set(all)].slice(0, MAX_CLUES_PER_PLACE).flatMap((written) => {
      const name = cleanName(written);
      return name && nameKey(name) ? { place: place as Cue, written, name, words: nameWords(name) } : [];
    })
  );
  for (const group of Map.groupBy(sightings, ({ name }) => nameKey(name)).values()) {
    const { name, words, written } = group.find(({ name }) => /\p{Lu}/u.test(name) && /\p{Ll}/u.test(name)) ?? group[0];
    const places = new Set(group.map(({ place }) => place));
    // "Smith Plumbing" and "Smith Plumbing & Heating" speak for each other.
    const nearPlaces = new Set(sightings.filter((other) => areVariants(words, other.words)).map(({ place }) => place));
    // A domain often holds only the start of a name, or one word of it, such as the trade.
    const isFragment = places.size === 1 && places.has("spells the domain") &&
      (nearPlaces.size > 2 || sightings.some((other) => !places.has(other.place) && endsName(words, other)));
    if (isFragment) continue;
    const likeness = likenessToDomain(name, domainWordOf(site.page.url));
    const isDomainName = /\.(?:com|net|org|biz|co\.uk)$/i.test(name);
    draft.offer(
      { name },
      { text: written },
      ...places,
      ...[...nearPlaces.difference(places)].map((place) => [place, VARIANT_SHARE] as const),
      ["like the domain", likeness],
      group.some(({ name }) => hasLegalForm(name)) && "has a legal form",
      (isDomainName || isSlogan(name) && likeness < 0.7) && "like a slogan or a domain",
    );
  }
}

function endsName(words: string[], { name, words: whole }: { name: string; words: string[] }): boolean {
  const before = whole.length - words.length;
  return before > 0 && before <= 3 && !isSlogan(name) && whole.slice(1).join(" ").includes(words.join(" "));
}

function areVariants(a: string[], b: string[]): boolean {
  const [short, long] = a.length < b.length ? [a, b] : [b, a];
  return long.length - short.length <= 3 && short.every((word, index) => word === long[index]);
}

/** The words in each place where a name may stand. */
function cluesOn(site: ItemRegion, addresses: Line[]): Partial<Record<Cue, string[]>> {
  const { page } = site;
  const word = domainWordOf(page.url);
  const titles = [page.title, page.meta("og:title")].flatMap((title) => partsOf(title ?? ""));
  const isAboutBusiness = page.url.pathname === "/" &&
      (titles.length > 1 || likenessToDomain(titles[0] ?? "", word) > 0) ||
    titles.some((part) => /^(?:home|contact|about|welcome)\b/i.test(part));
  const headings = page.lines.filter(({ element }) => /^h[12]$/.test(element.name) && !isInPost(site.page, element));
  const pictures = page.byTag("img").slice(0, 40).filter(({ attribs }) => attribs.alt);
  const logos = pictures.filter((picture) => isLogo(site, picture)).slice(0, 1);
  const brandLines = page.lines.slice(0, 60).filter((line) => isInNamed(line.runs[0].element, BRANDING, 2)).slice(0, 1);
  return {
    "in the copyright line": page.lines.flatMap((line) => copyrightHolders(line.text)),
    "on the logo": [
      ...logos.flatMap(({ attribs }) => partsOf(attribs.alt).slice(0, 2)),
      ...brandLines.map(({ text }) => text),
    ],
    "in a welcome": page.lines.flatMap(({ text }) => WELCOME.exec(text)?.[1] ?? []),
    "spells the domain": spellingsOf(word, `${page.title}\n${page.meta("description")}\n${page.text}`),
    "above the address": addresses.flatMap((line) => namesBeside(site, line)),
    "in the title": [...titles, ...titles.flatMap((part) => piecesOf(part))],
    "the title of a page about the business": isAboutBusiness
      ? titles.filter((part) => cleanName(part) && !isSlogan(part)).slice(0, 1)
      : [],
    "in a heading": headings.map(({ text }) => text),
    "on a picture": pictures.map(({ attribs }) => attribs.alt),
  };
}

/** "Smith & Son, Leeds" and "Plumbing by Smith & Son" each hold a name. */
function piecesOf(part: string): string[] {
  const pieces = part.split(/, | (?:in|at|by|from|near|serving) /);
  return pieces.length > 1 ? [pieces[0], pieces.at(-1)!] : [];
}

const CAPITALISED = "[\\p{Lu}\\d][\\p{L}\\d'’&.+-]{0,30}";
const PROPER_NAME = `${CAPITALISED}(?: (?:(?:&|and|of|the|on|de|la|n|\\+) ){0,2}${CAPITALISED}){0,6}`;
const WELCOME = new RegExp(
  `^(?:Welcome [Tt]o|WELCOME TO|Thank you for (?:visiting|choosing|your interest in)|` +
    `Here at|At(?= [^,]{3,50}, (?:we|our))) (?:the )?(${PROPER_NAME})`,
  "u",
);

const BRANDING = /logo(?!ut|s)|site-?(?:title|name)|navbar-brand/;

/** A picture that is called a logo or links to the home page, and is not a partner's badge further down. */
function isLogo({ page }: ItemRegion, picture: Element): boolean {
  const href = closest(picture, ({ name }) => name === "a", 3)?.attribs.href;
  const target = href && href !== "#" ? page.resolve(href) : undefined;
  if (target) {
    return target.host.replace("www.", "") === page.url.host.replace("www.", "") &&
      isHomePage(new URL(target.pathname, target));
  }
  const isNearTop = page.regionOf(picture) === "header" || page.byTag("img").indexOf(picture) < 2;
  return isNearTop &&
    (isInNamed(picture, BRANDING, 3) || /logo/i.test(`${picture.attribs.src} ${picture.attribs.alt}`));
}

function namesBeside({ page }: ItemRegion, address: Line): string[] {
  const ahead = /^([^\d:]{3,60})[,|•·-] ?(?:\d|Unit)/.exec(address.text)?.[1];
  const above = page.lines[address.index - 1]?.text;
  return ahead ? [ahead] : above && !/:$|\d{3}|address|office|\b(?:us|our|we)\b/i.test(above) ? [above] : [];
}

const MAX_SPELLING_TEXT = 60_000;

/** Runs of capitalised words that, without their spaces, are the domain's word. */
function spellingsOf(domainWord: string, text: string): string[] {
  const letters = [...domainWord.replace(/^the|(?:ltd|inc|llc|uk|online)$/g, "").replace(/[^a-z\d]/g, "")];
  if (letters.length < 3) return [];
  const pattern = new RegExp(`(?<![\\w@./-])${letters.join("(?:[ '’.-]{0,2}| ?& ?| and )")}(?![\\w@]|\\.\\w)`, "gi");
  const sample = text.slice(0, MAX_SPELLING_TEXT);
  const withAnd = domainWord.includes("and") ? sample.replace(/ ?& ?/g, " and ") : sample;
  return [...withAnd.matchAll(pattern).take(20)].map(([words]) => words).filter((words) => /^[\p{Lu}\d]/u.test(words))
    .map((words) =>
      [words, words.replace(" and ", " & "), words.replace(" and ", "&")].find((form) => sample.includes(form)) ?? words
    );
}
