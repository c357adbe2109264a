import type { Link } from "../model/links.ts";
import { longPattern } from "../model/long-pattern.ts";
import { businessHint } from "./business-hints.ts";
import { patternOf } from "./patterns.ts";
import {
  CALENDAR_SECTIONS,
  CATALOGUE_SECTIONS,
  EDITORIAL_SECTIONS,
  PRODUCT_SECTIONS,
  PROPERTY_SECTIONS,
  SHOP_SECTIONS,
} from "./sections.ts";
import { folded, type Parameter, partsOf, stemOf } from "./url-parts.ts";

/** How items of one record type, and the lists that lead to them, show in links. */
interface Signs {
  itemSections: ReadonlySet<string>;
  itemParameter: RegExp;
  itemSlug: RegExp;
  itemText: RegExp;
  isList(segment: string): boolean;
  listText: RegExp;
}

/** A link taken apart once, for all record types. */
interface Clues {
  stems: string[];
  parameters: readonly Parameter[];
  text: string;
  endless: boolean;
  paging: boolean;
}

const ITEM = 30;
const LIST = 15;
const SECOND_SIGN = 5;
const FILTER = -10;
const ASIDE = -20;

const PRICE = /[£$€] ?\d|\d ?(?:[€£]|(?:eur|gbp|usd|chf|kr|pln|pcm|pw)\b)/;
const PROPERTY_LIST = longPattern()`
  ^(?:(?:(?:property|properties|houses|flats|homes)-)?(?:for-sale|to-rent|for-rent|to-let|search)|search-results
  |sales|lettings|rentals|buy|rent|auctions?|(?:current|next|upcoming)-auctions?|new-homes|catalogue)$`;

const SIGNS = new Map<string, Signs>([
  ["product", {
    itemSections: PRODUCT_SECTIONS,
    itemParameter: /^(?:id_)?(?:prod|item|part|artikel|sku|mpn|pid)/,
    itemSlug: /[a-z][-_]p?[-_]?\d{4,}$|-p-\d+$/,
    itemText: PRICE,
    isList: (segment) => CATALOGUE_SECTIONS.has(segment) || SHOP_SECTIONS.has(segment),
    listText: /^(?:(?:all|our) )?(?:products|parts|categories|brands|catalog(?:ue)?|shop(?: all| now)?)$/,
  }],
  ["property", {
    itemSections: PROPERTY_SECTIONS,
    itemParameter: /^(?:prop|listing|advert|lot|plot|pid)/,
    itemSlug: /\d-bed(?:room)?s?-|^(?:lot|plot)-\d|^\d{5,}$|[a-z]-\d{5,}$/,
    itemText: new RegExp(`${PRICE.source}|\\d[ -]?bed|\\b(?:guide price|offers over|poa|(?:lot|plot) \\d)`),
    isList: (segment) => PROPERTY_LIST.test(segment),
    listText: /\b(?:for sale|to rent|to let|properties|lettings|new homes|auctions?)\b/,
  }],
]);

const SMALL_PRINT = longPattern()`
  ^(?:(?:privacy|cookies?|terms|legal|returns?|refund|shipping
  |delivery)(?:-(?:policy|notice|information|(?:and-)?conditions|of-[a-z]+))?|policies|disclaimer|accessibility|gdpr
  |careers|jobs|vacancies|faqs?|agb|datenschutz|cgv|mentions-legales|newsletter|feed)$`;
const REORDERING = /sort|order|^dir$|^view$|^mode$|^display$|limit|per_?page|^print|^share|^currency$/;
const FILTERING = /filter|facet|colou?r|size|brand|material|price|stock|rating|bed|type|^m(?:in|ax)|^(?:f|q|tag)\b/;
const DATE_NAME = /date|^(?:year|month|week|day|ical)$/;

const WANTED_SITEMAPS = new Map([
  ["product", /produ[ck]t|produit|prodott|(?<!s)item|parts|artikel/],
  ["property", /propert|listing|development|lettings|(?<![a-z])(?:p?lots?|sales?|rent(?:als)?)(?![a-z])/],
  ["business", /page|service|location|menu|treatment/],
]);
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
  const { stems, parameters, text, endless, paging } = clues;
  const signs = SIGNS.get(type);
  if (isAside(clues, signs)) return endless ? ASIDE + FILTER : ASIDE;
  if (type === "business") {
    const hint = businessHint(stems, parameters, text);
    // Some sites put `?lang=en` on every link, the contact page's included.
    return !endless && !paging ? hint : hint > ITEM ? hint - LIST : FILTER;
  }
  const hint = signs ? itemHint(signs, clues) : 0;
  const extras = parameters.filter(({ role }) => role === "other");
  if (extras.some(({ name }) => REORDERING.test(name) || DATE_NAME.test(name))) return ASIDE;
  // An item's link may carry the search that found it. With one sign only, it may as well be a filtered list.
  if (endless && !paging && hint > ITEM) return ITEM - SECOND_SIGN;
  if (endless && !paging && hint === ITEM && !extras.some(({ name }) => FILTERING.test(name))) return SECOND_SIGN;
  if (endless) return paging ? 0 : Math.max(FILTER - SECOND_SIGN * extras.length, ASIDE + FILTER);
  return paging ? LIST : hint;
}

/** Under a blog, a calendar or the small print. A product called "calendar" is not. */
function isAside({ stems }: Clues, signs?: Signs): boolean {
  for (const stem of stems) {
    if (signs?.itemSections.has(stem) || CATALOGUE_SECTIONS.has(stem) || stem === "services") return false;
    if (EDITORIAL_SECTIONS.has(stem) || CALENDAR_SECTIONS.has(stem) || SMALL_PRINT.test(stem)) return true;
  }
  // WordPress files its posts by date.
  return stems.length > 1 && /^20\d\d$/.test(stems[0]) && /^\d\d$/.test(stems[1]);
}

function itemHint(signs: Signs, { stems, parameters, text }: Clues): number {
  const leaf = stems.at(-1) ?? "";
  // The innermost section decides: `/collections/bolts/products/m8` is an item, `/products/category/bolts` a list.
  const section = stems.findLastIndex((stem) => signs.itemSections.has(stem) || signs.isList(stem));
  const inItemSection = section >= 0 && signs.itemSections.has(stems[section]);
  const hasId = parameters.some(({ name, role }) =>
    role === "id" && (signs.itemParameter.test(name) || (inItemSection && /^(?:id|ref)$/.test(name)))
  );
  const byText = signs.itemText.test(text);
  if (hasId || (inItemSection && section < stems.length - 1)) return byText ? ITEM + SECOND_SIGN : ITEM;
  const bySlug = signs.itemSlug.test(leaf);
  // In a catalogue, "Under £10" and `bolts-1042` are still lists.
  const below = stems.length - 1 - section;
  if (section >= 0 && (below === 0 || (CATALOGUE_SECTIONS.has(stems[section]) && (below === 1 || !byText)))) {
    return LIST;
  }
  if (byText || bySlug) return byText && bySlug ? ITEM + SECOND_SIGN : byText ? ITEM : ITEM - SECOND_SIGN;
  return section >= 0 || signs.listText.test(text) ? LIST : 0;
}

function sitemapHint(url: URL, collect: readonly string[]): number {
  // WordPress calls every content type "posts": `wp-sitemap-posts-product-1.xml`.
  const name = (url.pathname + url.search).toLowerCase().replace("wp-sitemap-posts-", "");
  if (ASIDE_SITEMAP.test(name)) return ASIDE;
  if (LIST_SITEMAP.test(name)) return collect.includes("product") ? LIST : 0;
  if (collect.some((type) => WANTED_SITEMAPS.get(type)?.test(name))) return ITEM + 2 * SECOND_SIGN;
  if (FEED.test(name)) return FILTER;
  // One that says nothing of itself is often the only one, or the index of the rest.
  return [...WANTED_SITEMAPS.values()].some((other) => other.test(name)) ? 0 : ITEM + SECOND_SIGN;
}
