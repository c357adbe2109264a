import { type Element, Text } from "domhandler";
import { LIMITS } from "../model/limits.ts";
import type { Link } from "../model/links.ts";
import { isTooLong, resolverFor } from "./address.ts";
import { collapseSpaces } from "./lines.ts";
import type { Page } from "./page.ts";

const TEXT_CHARACTERS = 80;
/** How much of a link's inside is read. Unclosed links can each hold the rest of the page. */
const TEXT_NODES = 60;
const NODE_CHARACTERS = 1000;
const NOT_READ = new Set(["script", "style", "noscript", "template", "svg"]);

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

  function add(reference: string | undefined, { text, next, isSitemap }: Omit<Link, "url"> = {}): void {
    const url = reference && resolve(reference);
    if (!url) return;
    const link = links.get(url) ?? { url };
    if (isTooLong(url) || (links.size === LIMITS.linksPerPage && !links.has(url))) {
      cut = true;
      return;
    }
    if (text && text.length > (link.text?.length ?? 0)) link.text = text;
    if (next) link.next = true;
    if (isSitemap) link.isSitemap = true;
    links.set(url, link);
  }

  // The few links that lead onward come first, so that the limit never costs the next page.
  add(refreshTarget(page));
  for (const element of page.byTag("link").filter(mayFollow)) {
    if (NEXT.test(element.attribs.rel ?? "")) add(element.attribs.href, { next: true });
    else if (isFeed(element)) add(element.attribs.href, { isSitemap: true });
  }
  for (const element of [...page.byTag("a"), ...page.byTag("area")]) {
    const { href, rel = "" } = element.attribs;
    // `#reviews` is this page again, and its text says nothing about the page.
    if (href && !href.startsWith("#") && mayFollow(element)) {
      add(href, { text: labelOf(element), next: NEXT.test(rel) });
    }
  }
  for (const { attribs } of [...page.byTag("frame"), ...page.byTag("iframe")]) add(attribs.src);
  return { links: [...links.values()], cut: cut || isTooLong(page.base.href) };
}

/** Where `<meta http-equiv=refresh>` leads, as written. */
export function refreshTarget(page: Page): string | undefined {
  return REFRESH.exec(page.meta("refresh") ?? "")?.slice(1).find(Boolean);
}

function mayFollow({ attribs }: Element): boolean {
  // Rails and Turbo send such a link with the method that it names.
  const method = attribs["data-method"] || attribs["data-turbo-method"] || "get";
  return !NOFOLLOW.test(attribs.rel ?? "") && attribs.download === undefined && method.toLowerCase() === "get";
}

function isFeed({ attribs: { rel = "", type = "", title = "", href = "" } }: Element): boolean {
  return /\balternate\b/i.test(rel) && FEED_TYPE.test(type) && !COMMENT_FEED.test(title) && !COMMENT_FEED.test(href);
}

/** The link's words or, for an icon or a picture, what a screen reader would say. */
function labelOf(link: Element): string {
  let words = "";
  let pictured = "";
  let nodesLeft = TEXT_NODES;

  function read(element: Element): void {
    pictured ||= element.attribs.alt ?? "";
    for (const child of element.children) {
      if (--nodesLeft < 0) return;
      if (child instanceof Text) words += ` ${child.data.slice(0, NODE_CHARACTERS)}`;
      else if (!NOT_READ.has((child as Element).name)) read(child as Element);
    }
  }

  read(link);
  const label = words.trim() || link.attribs["aria-label"] || link.attribs.title || pictured;
  return collapseSpaces(label.slice(0, NODE_CHARACTERS).replaceAll("\0", "")).slice(0, TEXT_CHARACTERS).toWellFormed();
}
