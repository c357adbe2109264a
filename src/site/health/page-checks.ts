// What one page shows to be wrong with itself. Each check gives a sentence for each fault.
import type { Element } from "domhandler";
import type { PageProblem } from "../../core/records.ts";
import { siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { longPattern } from "../../core/long-pattern.ts";
import { isHomePage } from "../../extract/findings.ts";
import { isTooLong } from "../../parse/html/address.ts";
import { isHidden } from "../../parse/html/appearance.ts";
import { metaDirectives } from "../../parse/html/directives.ts";
import { closest } from "../../parse/html/elements.ts";
import type { Page } from "../../parse/page.ts";
import { findPhones, parsePhone } from "../../parse/values/phones.ts";
import { anchorsOf, siteCountry } from "../../record-types/business/region.ts";

type Check = (page: Page) => string[] | string | false;

const MOST_OF_A_KIND = 10;
const DETAIL_CHARACTERS = 300;

/** These cost next to nothing once a page's records have been read, so every crawl makes them. */
export const MARKUP_CHECKS = {
  "missing-title": (page) => !page.title && "The page has no <title>, or an empty one.",
  "missing-description": (page) => !page.meta("description") && "The page has no meta description, or an empty one.",
  "mixed-content": mixedContent,
  "bad-structured-data": (page) => page.structuredProblems,
} satisfies Partial<Record<PageProblem["kind"], Check>>;

/** For a business's own site. */
export const OWNER_CHECKS = {
  "parked": standIn,
  "noindex": (page) => metaDirectives(page, "googlebot").noindex && "The page tells Google not to list it.",
  "wrong-canonical": wrongCanonical,
  "soft-404": (page) => headlines(page).some((words) => NOT_FOUND.test(words)) && "It says that it was not found.",
  "phone-link": wrongCallLinks,
  "missing-viewport": (page) =>
    !/device-width|initial-scale|width\s*=\s*[34]\d\d\b/i.test(page.metas("viewport").join()) &&
    "The page does not ask to be fitted to a phone's screen.",
  "missing-alt": undescribedPictures,
  "missing-heading": (page) => page.byTag("h1").length === 0 && "The page has no main heading.",
} satisfies Record<string, Check>;

export function problemsOf<Kind extends string>(
  page: Page,
  checks: Record<Kind, Check>,
): { kind: Kind; detail: string }[] {
  return (Object.keys(checks) as Kind[]).flatMap((kind) =>
    [...new Set([checks[kind](page) || []].flat())].slice(0, MOST_OF_A_KIND)
      .map((detail) => ({ kind, detail: detail.slice(0, DETAIL_CHARACTERS) }))
  );
}

const NOT_FOUND = longPattern("i")`
  ^(?:(?:oops|sorry|error)\W+)*(?:404(?: error)?|(?:404\W+)?(?:error\W+)?(?:(?:th(?:at|e|is) )?page )?
  (?:not found|(?:can.?t|cannot|could not|couldn.t) be found|does(?: not|n.t) exist))\W*$`;

/** What a registrar or a host shows in place of a site. */
const STAND_INS: [RegExp, string][] = [
  [
    /\b(?:domain|website|hosting|subscription)(?: name| registration)?(?: \S+\.\S+)? (?:has |is )?expired\b/i,
    "says that the domain or its hosting has expired",
  ],
  [
    longPattern("i")`
      \b(?:domain(?: name)?(?: \S+\.\S+)?|\w\.[a-z]{2,}) (?:is |may be |might be )(?:for sale|available for purchase)
      |\w\.[a-z]{2,} (?:is )?for sale|\bbuy this domain`,
    "offers the domain for sale",
  ],
  [
    longPattern("i")`
      \b(?:domain(?: name)?|page|site|\w\.[a-z]{2,}) (?:is |has been )(?:currently )?parked|\bparked (?:domain|free)
      |\bdomain parking|\bdomain(?: name)? (?:has (?:just )?been|was recently) registered`,
    "says that the domain is parked",
  ],
  [/\b(?:account|(?:web)?site) (?:has been |is )?suspended\b/i, "says that the hosting is suspended"],
  [
    /^(?:welcome to nginx|apache2? .{0,20}(?:default|test) page|index of \/$|default web ?site page|iis windows)/im,
    "is a web server's default page",
  ],
];
const PARKING_SERVICE = /\b(?:sedoparking|parkingcrew|bodis|afternic|hugedomains)\.(?:com|net)\b|\/parking-lander\//;
const STAND_IN = { characters: 2500, ownLinks: 4 };

function headlines(page: Page): string[] {
  const headings = page.byTag("h1").slice(0, 3).map((heading) => page.textOf(heading));
  return [...page.title?.split(/ [|–—·-] /) ?? [], ...headings].map((words) => words.slice(0, 200));
}

/** A real site that writes about expired domains has a menu, and more to say. */
function standIn(page: Page): string | false {
  if (!isHomePage(page.url) && !/suspended|expired|lander|parked|defaultwebpage/i.test(page.url.pathname)) return false;
  const paths = anchorsOf(page).map(({ href }) => page.resolve(href)).filter((url) => url?.host === page.url.host);
  const isSparse = new Set(paths.map((url) => url!.pathname)).size <= STAND_IN.ownLinks;
  const words = [page.title, isSparse && page.text.length < STAND_IN.characters ? page.text : ""].join("\n");
  const sign = STAND_INS.find(([pattern]) => pattern.test(words.slice(0, 2 * STAND_IN.characters)))?.[1];
  const loaded = ["script", "iframe", "frame"].flatMap((tag) => page.byTag(tag)).map(({ attribs }) => attribs.src);
  return sign ? `The page ${sign}.` : PARKING_SERVICE.test(loaded.join(" ")) && "The page is a parking service's.";
}

function wrongCanonical({ url, canonical }: Page): string | false {
  if (!canonical?.protocol.startsWith("http")) return false;
  const credit = "It tells search engines to list";
  if (siteOf(canonical.hostname) !== siteOf(url.hostname)) return `${credit} another site instead: ${canonical.href}`;
  // A home page often has a second address, with a name such as "welcome".
  const isHomeItself = url.pathname === canonical.pathname ||
    /\/(?:home|index|welcome|start)[^/]*\/?$/i.test(url.pathname);
  return isHomePage(canonical) && !isHomePage(url) && !isHomeItself && `${credit} the home page instead.`;
}

function wrongCallLinks(page: Page): string[] {
  return anchorsOf(page).filter(({ href }) => /^tel:/i.test(href)).slice(0, 50).flatMap(({ href, text }) => {
    const dialled = href.slice(4, 60).replace(/%20/g, " ").replace(/%2b/gi, "+").trim();
    if (!/\w/.test(dialled)) return text ? `“${text.slice(0, 60)}” dials no number.` : [];
    const shown = findPhones(text, siteCountry(page));
    const number = parsePhone(href, siteCountry(page))?.number;
    const isRight = shown.length === 0 || shown.some((phone) => phone.number === number);
    return isRight ? [] : `The link that shows ${shown[0].text} dials ${dialled}.`;
  });
}

/** An empty `alt` is right for a decoration, and a tracking pixel needs none. */
function undescribedPictures(page: Page): string | false {
  const bare = page.byTag("img").slice(0, 500).filter((picture) => {
    const { alt, role, width, title, "aria-label": label, "aria-hidden": hidden } = picture.attribs;
    return (alt ?? role ?? title ?? label ?? hidden) === undefined && !(parseInt(width) <= 1) &&
      !closest(picture, (element) => isHidden(element) || element.name === "noscript", 12);
  });
  const name = bare[0]?.attribs.src?.slice(0, 500).match(/[^/?]+\.\w{3,4}(?=\?|$)/)?.[0];
  return bare.length > 0 && `No description for ${count(bare.length, "picture")}${name ? `, such as ${name}` : ""}.`;
}

/** The attributes that make a browser load something, or send a form. */
const LOADING_ATTRIBUTES = {
  script: ["src"],
  link: ["href"],
  iframe: ["src"],
  form: ["action"],
  img: ["src", "srcset"],
  source: ["src", "srcset"],
  video: ["src", "poster"],
  audio: ["src"],
  embed: ["src"],
  object: ["data"],
};
const LOADED_LINK = /\b(?:stylesheet|icon|preload|modulepreload|manifest)\b/i;

function mixedContent(page: Page): string[] {
  if (page.url.protocol !== "https:") return [];
  const baseIsPlain = page.base.protocol === "http:" && !isTooLong(page.base.href);
  const details = new Set<string>();
  for (const [tag, attributes] of Object.entries(LOADING_ATTRIBUTES)) {
    for (const reference of page.byTag(tag).values().flatMap((element) => referencesIn(element, attributes))) {
      const url = baseIsPlain || /^\s*http:/i.test(reference) ? page.resolve(reference) : undefined;
      if (url?.protocol === "http:") details.add(`<${tag}> uses ${url.href.slice(0, 200)}, which is not HTTPS.`);
      if (details.size === MOST_OF_A_KIND) return [...details];
    }
  }
  return [...details];
}

function referencesIn({ name, attribs }: Element, attributes: string[]): string[] {
  const references: string[] = [];
  if (name === "link" && !LOADED_LINK.test(attribs.rel ?? "")) return references;
  for (const attribute of attributes) {
    const value = attribs[attribute];
    if (attribute !== "srcset" && value) references.push(value);
    else if (value) { for (const address of value.match(/http:(?<![^\s,]http:)\S+/gi) ?? []) references.push(address); }
  }
  return references;
}
