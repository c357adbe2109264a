import type { Element } from "domhandler";
import { LIMITS } from "../../core/limits.ts";
import type { Link } from "../../core/links.ts";
import type { Page } from "../page.ts";
import { returnsToken } from "../urls/check-urls.ts";
import { isTooLong, resolverFor } from "./address.ts";
import { landmarkOf } from "./appearance.ts";
import { closest, namesOf } from "./elements.ts";
import { collapseSpaces } from "./lines.ts";

const TEXT_CHARACTERS = 80;
/** How much of a link's inside is read. Unclosed links can each hold the rest of the page. */
const TEXT_NODES = 60;
const NODE_CHARACTERS = 1000;
const FEW_LINKS = 12;
const NOT_READ = new Set(["script", "style", "noscript", "template", "svg"]);

const HOME_PATH = /^(?:\/[^/]{0,20})?\/?$/;
const MENU_NAME = /(?<![a-z])(?:main|top|nav)?menu/;
const MENU_LEVELS = 12;

const NOFOLLOW = /\bnofollow\b/i;
const NEXT = /\bnext\b/i;
const FEED_TYPE = /^\s*application\/(?:rss|atom)\+xml/i;
const COMMENT_FEED = /comment|kommentar|comentario|reacties/i;
const REFRESH = /^[\d.]+[\s;,]+(?:url ?= ?)?(?:"([^"]*)|'([^']*)|(.*))/i;

/** The addresses that the page lets a crawler follow, each once. `cut` says that some were past a limit. */
export function linksOf(page: Page): { links: Link[]; cut: boolean } {
  const resolve = resolverFor(page.base);
  const links = new Map<string, Link>();
  let cut = false;

  function add(reference: string | undefined): Link | undefined {
    const url = reference && resolve(reference);
    if (!url) return;
    let link = links.get(url);
    if (link) return link;
    if (isTooLong(url) || links.size === LIMITS.linksPerPage) cut = true;
    else links.set(url, link = { url });
    return link;
  }

  // The few links that lead onward come first, so that the limit never costs the next page.
  const refresh = refreshTarget(page.meta("refresh"));
  if (!mayPassCheck(page, refresh)) add(refresh);
  for (const element of page.byTag("link").filter(mayFollow)) {
    const isNext = NEXT.test(element.attribs.rel ?? "");
    const link = isNext || isFeed(element) ? add(element.attribs.href) : undefined;
    if (link) link[isNext ? "next" : "isSitemap"] = true;
  }
  const anchors = page.byTag("a").concat(page.byTag("area"));
  const mayBeHome = HOME_PATH.test(page.url.pathname) && !page.url.search;
  for (const element of anchors) {
    const { href, rel } = element.attribs;
    if (anchors.length <= FEW_LINKS && mayPassCheck(page, href)) continue;
    // `#reviews` is this page again, and its text says nothing about the page.
    const link = href && href[0] !== "#" && mayFollow(element) ? add(href) : undefined;
    if (!link) continue;
    const text = labelOf(element);
    if (text.length > (link.text?.length ?? 0)) link.text = text;
    if (rel && NEXT.test(rel)) link.next = true;
    if (mayBeHome && isInMenu(element, text)) link.inMenu = true;
  }
  for (const { attribs } of [...page.byTag("frame"), ...page.byTag("iframe")]) add(attribs.src);
  return { links: [...links.values()], cut: cut || isTooLong(page.base.href) };
}

/** Whether most of the page's links are marked `rel=nofollow`. */
export function isMostlyNofollow(page: Page): boolean {
  const anchors = page.byTag("a");
  return 2 * anchors.filter(({ attribs: { rel } }) => rel && NOFOLLOW.test(rel)).length >= Math.max(1, anchors.length);
}

/** Where a `Refresh` header or `<meta>` leads, as written. */
export function refreshTarget(content: string = ""): string | undefined {
  return REFRESH.exec(content)?.slice(1).find(Boolean);
}

/** A page may hold too much to be taken for a challenge, and still be one. */
function mayPassCheck(page: Page, address: string | undefined): boolean {
  const url = address?.includes("?") ? page.resolve(address) : undefined;
  return url !== undefined && returnsToken(page.url, url);
}

/** A footer also lists recent posts, whose titles are longer than a menu's words. */
function isInMenu(link: Element, label: string): boolean {
  const holder = closest(
    link,
    (element) => !!landmarkOf(element) || element.name === "ul" && MENU_NAME.test(namesOf(element)),
    MENU_LEVELS,
  );
  const region = holder && (landmarkOf(holder) ?? "nav");
  return region === "nav" || region === "header" || (region === "footer" && label.split(" ").length <= 3);
}

export function mayFollow({ attribs }: Element): boolean {
  // Rails and Turbo send such a link with the method that it names.
  const method = attribs["data-method"] || attribs["data-turbo-method"];
  const { rel, download } = attribs;
  return !(rel && NOFOLLOW.test(rel)) && download === undefined && (!method || method.toLowerCase() === "get");
}

function isFeed({ attribs: { rel = "", type = "", title = "", href = "" } }: Element): boolean {
  return /\balternate\b/i.test(rel) && FEED_TYPE.test(type) && !COMMENT_FEED.test(title) && !COMMENT_FEED.test(href);
}

/** The link's words or, for an icon or a picture, what a screen reader would say. */
function labelOf(link: Element): string {
  const inside: Inside = { words: "", pictured: "", nodesLeft: TEXT_NODES };
  readInside(link, inside);
  const label = inside.words || link.attribs["aria-label"] || link.attribs.title || inside.pictured;
  const short = label.slice(0, NODE_CHARACTERS);
  const clean = short.includes("\0") ? short.replaceAll("\0", "") : short;
  return collapseSpaces(clean).slice(0, TEXT_CHARACTERS).toWellFormed();
}

interface Inside {
  words: string;
  pictured: string;
  nodesLeft: number;
}

function readInside(element: Element, inside: Inside): void {
  if (!inside.words) inside.pictured ||= element.attribs.alt ?? "";
  for (const child of element.children) {
    if (--inside.nodesLeft < 0) return;
    if (child.type === "text") {
      const words = child.data.slice(0, NODE_CHARACTERS).trim();
      if (words) inside.words = inside.words ? `${inside.words} ${words}` : words;
    } else if (!NOT_READ.has((child as Element).name)) readInside(child as Element, inside);
  }
}
