import type { Element } from "domhandler";
import type { Card, Directives, Link, ListCount } from "../core/links.ts";
import type { PageProblem } from "../core/records.ts";
import { isTooLong, webAddress } from "./html/address.ts";
import { metaDirectives } from "./html/directives.ts";
import { isMostlyNofollow, linksOf } from "./html/links.ts";
import type { Page } from "./page.ts";
import { type Wall, wallOf } from "./walls.ts";

/** All that the crawl needs from a page besides its records. Plain data, whose strings are slices of the page. */
export interface Outline {
  /** Listed even when `directives` says not to follow them. */
  links: Link[];
  /** Some links were too long or too many. */
  linksCut: boolean;
  mostlyNofollow?: true;
  /** As the page states it, so it may name another site. */
  canonical?: string;
  /** From meta tags alone. */
  directives: Directives;
  wall?: Wall;
  problems: PageProblem[];
  /** Added for a page that gave no record. */
  cards?: Card[];
  count?: ListCount;
}

export function outlineOf(
  page: Page,
  { status, botName, refresh }: { status: number; botName: string; refresh?: string },
): Outline {
  const { links, cut } = linksOf(page);
  const canonical = webAddress(page.canonical?.href ?? "");
  return {
    links,
    linksCut: cut,
    ...isMostlyNofollow(page) && { mostlyNofollow: true },
    canonical: canonical && !isTooLong(canonical) ? canonical : undefined,
    directives: metaDirectives(page, botName),
    wall: wallOf(page, status, refresh),
    problems: problemsOf(page),
  };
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

const MOST_OF_A_KIND = 10;
const ADDRESS_CHARACTERS = 200;

/** What the page's owner would want to fix, as far as its markup shows. */
export function problemsOf(page: Page): PageProblem[] {
  const problems: PageProblem[] = [];
  if (!page.title) problems.push({ kind: "missing-title", detail: "The page has no <title>, or an empty one." });
  if (!page.meta("description")) {
    problems.push({ kind: "missing-description", detail: "The page has no meta description, or an empty one." });
  }
  for (const detail of mixedContent(page)) problems.push({ kind: "mixed-content", detail });
  for (const detail of page.structuredProblems.slice(0, MOST_OF_A_KIND)) {
    problems.push({ kind: "bad-structured-data", detail });
  }
  return problems;
}

function mixedContent(page: Page): Set<string> {
  const details = new Set<string>();
  if (page.url.protocol !== "https:") return details;
  const baseIsPlain = page.base.protocol === "http:" && !isTooLong(page.base.href);
  for (const [tag, attributes] of Object.entries(LOADING_ATTRIBUTES)) {
    for (const element of page.byTag(tag)) {
      for (const reference of referencesIn(element, attributes)) {
        const url = baseIsPlain || /^\s*http:/i.test(reference) ? page.resolve(reference) : undefined;
        if (url?.protocol !== "http:") continue;
        details.add(`<${tag}> uses ${url.href.slice(0, ADDRESS_CHARACTERS)}, which is not HTTPS.`);
        if (details.size === MOST_OF_A_KIND) return details;
      }
    }
  }
  return details;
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
