import { longPattern } from "../../core/long-pattern.ts";
import {
  CALENDAR_SECTIONS,
  CATALOGUE_SECTIONS,
  EDITORIAL_SECTIONS,
  type Parameter,
  partsOf,
  PRODUCT_SECTIONS,
  PROPERTY_SECTIONS,
  SHOP_SECTIONS,
  stemOf,
  wordSet,
} from "./url-parts.ts";

export interface UrlPattern {
  /** Shared by similar URLs of one origin: `/product/*`, `/shop?page`. Under 200 characters. */
  pattern: string;
  /** A site can make up new URLs of this shape for ever. */
  endless: boolean;
  /** A later page of a list, with no filter or sorting. */
  paging: boolean;
}

const PAGING_WORDS = wordSet("page seite pagina strona sida");
const FILTER_WORDS = wordSet("filter filters filtre filtro shopby sort sortby sort-by");
const SIDE_WORDS = wordSet(`review reviews bewertungen avis comment comments question questions feed embed print
  trackback friend amp`);
/** Shared by the feeds that pages name, of which a site may have one for each tag. */
export const FEED_PATTERN = "feed";

/** An origin's pages with one pattern, for a person to read. */
export function patternText(origin: string, pattern: string): string {
  return pattern.startsWith("/") ? origin + pattern : `each ${pattern} of ${origin}`;
}

const ROUTE_NAME = /^(?:route|main_page|controller)$/;
const ROUTE = /^[a-z][a-z_./|-]{0,39}$/;

/** Kept wherever they stand, since they say what kind of page follows. */
const LANDMARKS = new Set([
  ...PRODUCT_SECTIONS,
  ...CATALOGUE_SECTIONS,
  ...SHOP_SECTIONS,
  ...PROPERTY_SECTIONS,
  ...EDITORIAL_SECTIONS,
  ...CALENDAR_SECTIONS,
  ...PAGING_WORDS,
  ...FILTER_WORDS,
]);

/** One word, or a well-known compound. Anything else at the root may be one of thousands of slugs. */
const SECTION_NAME = longPattern()`
  ^(?:[a-z]{1,20}(?:_[a-z]{1,12})?\.(?:php|aspx?|jsp|cfm|cgi)|[a-z]{1,20}|(?:our|product|property|new)-[a-z]{1,12}
  |(?:(?:property|properties|houses?|flats?|homes)-)?(?:for-sale|to-rent|for-rent|to-let))$`;
const NUMBERED_PAGE = /^(?:page|seite|pagina)[-_]?\d{1,5}$/;
const YEAR = /^(?:1[89]|2\d)\d\d$/;
const DAY_OR_MONTH = /^(?:\d\d?|w\d\d?|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6})$/;
const WHOLE_DATE = /^(?:\d{4}-(?:0?[1-9]|1[0-2]|w\d\d)(?:-\d\d?)?|\d\d-\d\d-\d{4})$/;

const DEEP_PATH = 8;
const PATH_CHARACTERS = 110;
const ID_AND_PAGING_NAMES = 3;

/** Groups a URL with its like, so that the crawler can learn what such URLs give. */
export function patternOf(url: URL): UrlPattern {
  const { locale, segments, parameters } = partsOf(url);
  const path = pathPattern(locale, segments, parameters.length > 0);
  const query = queryPattern(parameters);
  const endless = path.endless || query.endless;
  return { pattern: path.pattern + query.pattern, endless, paging: !endless && (path.paging || query.paging) };
}

/** The kind of page that a front controller is asked for: `product/product` in `?route=product/product`. */
export function routeOf(url: URL): string | undefined {
  return partsOf(url).parameters.find(isRoute)?.value;
}

function isRoute({ name, value }: Parameter): boolean {
  return ROUTE_NAME.test(name) && ROUTE.test(value);
}

/** Whether a pattern's pages stand beside an item or an article, as its reviews and its comment feed do. */
export function isSidePattern(pattern: string): boolean {
  const [path, query = ""] = pattern.split("?");
  const route = /=([^&]*)/.exec(query)?.[1] ?? "";
  return [path.split("/").at(-1)!, /^\/(reviews?)\//.exec(path)?.[1] ?? "", ...route.split(/[^a-z]/)].some((word) =>
    SIDE_WORDS.has(word)
  );
}

function pathPattern(locale: readonly string[], segments: readonly string[], hasQuery: boolean): UrlPattern {
  const pageAt = pageNumberStart(segments);
  const dateAt = dateStart(segments.slice(0, pageAt));
  const named = segments.slice(0, Math.min(dateAt, DEEP_PATH));
  const isDeep = dateAt > DEEP_PATH;
  const hasTail = named.length < segments.length;
  const parts = named.map((segment, index) => {
    const isLeaf = index === named.length - 1 && !hasTail;
    if (index === 0 && (!isLeaf || hasQuery) && SECTION_NAME.test(segment)) return segment;
    if (index > 0 && isLeaf && SIDE_WORDS.has(segment)) return segment;
    return !isLeaf && LANDMARKS.has(segment) ? segment : `*${isLeaf ? segment.slice(stemOf(segment).length) : ""}`;
  });
  // However deep a path goes, it shares the pattern of the others in its section.
  if (isDeep) parts.splice(1, DEEP_PATH, "**");
  else if (dateAt < pageAt) parts.push("{date}");
  else if (pageAt < segments.length) parts.push("page/*");

  return {
    pattern: `/${[...locale, ...parts].join("/")}`.slice(0, PATH_CHARACTERS),
    endless: isDeep || dateAt < pageAt || parts.some((part) => FILTER_WORDS.has(part)) || isNumberedCalendar(named),
    paging: pageAt < segments.length,
  };
}

/** Where a closing `/page/2` or `/page-2` starts, or the path's length. */
function pageNumberStart(segments: readonly string[]): number {
  const last = stemOf(segments.at(-1) ?? "");
  if (NUMBERED_PAGE.test(last)) return segments.length - 1;
  return PAGING_WORDS.has(segments.at(-2) ?? "") && /^\d+$/.test(last) ? segments.length - 2 : segments.length;
}

/** Where a closing date starts, or the path's length. A date before a slug belongs to an article. */
function dateStart(segments: readonly string[]): number {
  let start = segments.length - 1;
  while (start > 0 && DAY_OR_MONTH.test(stemOf(segments[start]))) start--;
  if (start < 0) return 0;
  const isDate = WHOLE_DATE.test(stemOf(segments[start])) ||
    (start < segments.length - 1 && YEAR.test(segments[start]));
  return isDate && !PRODUCT_SECTIONS.has(segments[start - 1]) ? start : segments.length;
}

/** `/calendar/2031` or `/agenda/week/1764547200`. */
function isNumberedCalendar(segments: readonly string[]): boolean {
  return /^-?\d+$/.test(segments.at(-1) ?? "") && segments.some((segment) => CALENDAR_SECTIONS.has(segment));
}

function queryPattern(parameters: readonly Parameter[]): UrlPattern {
  const kept = new Set<string>();
  const others: string[] = [];
  for (const { name, role } of parameters) {
    if (role === "other" || kept.has(name) || kept.size === ID_AND_PAGING_NAMES) others.push(name);
    else kept.add(name);
  }
  const route = parameters.find(isRoute);
  const names = [...kept].sort().map((name) => name === route?.name ? `${name}=${route.value}` : name);
  // A name with digits in it may be new on every page, as a cache-buster is.
  if (others.length > 0) names.push(others.length === 1 && /^[a-z_.[\]-]{1,24}$/.test(others[0]) ? others[0] : "*");
  return {
    pattern: names.length > 0 ? `?${names.join("&")}` : "",
    endless: others.length > 0,
    paging: parameters.some(({ role }) => role === "paging"),
  };
}
