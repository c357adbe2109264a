import type { Link } from "../core/links.ts";
import { longPattern } from "../core/long-pattern.ts";
import { patternOf } from "../parse/urls/patterns.ts";
import { CALENDAR_SECTIONS, CATALOGUE_SECTIONS, EDITORIAL_SECTIONS, partsOf, stemOf } from "../parse/urls/url-parts.ts";
import { folded } from "../parse/values/text.ts";
import { type Clues, HINT, itemLinkHint } from "../record-types/link-hints.ts";
import { RECORD_TYPES } from "../record-types/registry.ts";

const SMALL_PRINT = longPattern()`
  ^(?:(?:privacy|cookies?|terms|legal|returns?|refund|shipping
  |delivery)(?:-(?:policy|notice|information|(?:and-)?conditions|of-[a-z]+))?|policies|disclaimer|accessibility|gdpr
  |careers|jobs|vacancies|faqs?|agb|datenschutz|cgv|mentions-legales|newsletter|feed)$`;

const ASIDE_SITEMAP =
  /(?<![a-z])(?:posts?|blogs?|news|articles?|tags?|authors?|users|images?|videos?|media|attachments?|events?)(?![a-z])/;
const FEED = /feed|rss|atom/;
const LIST_SITEMAP = /categor|collection|brand|[_-]cat\b/;

/** From -50 to 50: how likely the link is to hold, or lead to, records of the types in `collect`. */
export function hintOf(link: Link, url: URL, collect: readonly string[]): number {
  if (link.isSitemap) return sitemapHint(url, collect);
  const { endless, paging } = patternOf(url);
  const { segments, parameters } = partsOf(url);
  const clues: Clues = {
    stems: segments.map(stemOf),
    parameters,
    text: folded(link.text ?? ""),
    endless,
    paging: paging || link.next === true,
  };
  return collect.length === 0 ? 0 : Math.max(...collect.map((type) => typeHint(type, clues)));
}

function typeHint(type: string, clues: Clues): number {
  const links = RECORD_TYPES.get(type)?.links;
  if (isAside(clues, links?.itemSections)) return clues.endless ? HINT.aside + HINT.filter : HINT.aside;
  return links ? links.hint(clues) : itemLinkHint(clues);
}

/** Under a blog, a calendar or the small print. A product called "calendar" is not. */
function isAside({ stems }: Clues, itemSections?: ReadonlySet<string>): boolean {
  for (const stem of stems) {
    if (itemSections?.has(stem) || CATALOGUE_SECTIONS.has(stem) || stem === "services") return false;
    if (EDITORIAL_SECTIONS.has(stem) || CALENDAR_SECTIONS.has(stem) || SMALL_PRINT.test(stem)) return true;
  }
  // WordPress files its posts by date.
  return stems.length > 1 && /^20\d\d$/.test(stems[0]) && /^\d\d$/.test(stems[1]);
}

function sitemapHint(url: URL, collect: readonly string[]): number {
  // WordPress calls every content type "posts": `wp-sitemap-posts-product-1.xml`.
  const name = (url.pathname + url.search).toLowerCase().replace("wp-sitemap-posts-", "");
  const wanted = collect.flatMap((type) => RECORD_TYPES.get(type)?.links ?? []);
  if (ASIDE_SITEMAP.test(name)) return HINT.aside;
  if (LIST_SITEMAP.test(name)) return wanted.some(({ readsListSitemaps }) => readsListSitemaps) ? HINT.list : 0;
  if (wanted.some(({ sitemapName }) => sitemapName.test(name))) return HINT.item + 2 * HINT.secondSign;
  if (FEED.test(name)) return HINT.filter;
  // One that says nothing of itself is often the only one, or the index of the rest.
  return [...RECORD_TYPES.values()].some(({ links }) => links.sitemapName.test(name)) ? 0 : HINT.item + HINT.secondSign;
}
