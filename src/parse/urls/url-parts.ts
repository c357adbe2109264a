import { unescape } from "node:querystring";
import { longPattern } from "../../core/long-pattern.ts";

/** What a query parameter does: name an item, turn the page, or anything else, such as filtering. */
type ParameterRole = "id" | "paging" | "other";

export interface Parameter {
  name: string;
  value: string;
  role: ParameterRole;
  /** The name and the value as they are written. */
  pair: string;
}

const ID_NAME = longPattern()`
  ^(?:id|[pc]id|sku|mpn|ean|gtin|code|slug|ref|reference|cpath|path|route|controller|main_page
  |(?:id_)?(?:products?|prod|item|part|article|artikel|variant|variation|property|prop|listing|advert|lot|plot|post
  |cat|category|page)(?:[_-]?(?:id|no|ref|code|number))?)$`;
const PAGING_NAME = longPattern()`
  ^(?:(?:current|product|results?)?[_-]?page(?:[_-]?(?:no|nr|num|number|index))?|paged|pagen_\d|pg|pn|pgnr|seite
  |pagina|strona|sida|start|startindex|limitstart|offset|skip)$`;
const PAGE_EXTENSION = /\.(?:s?html?|php|aspx?|ashx|jsp|cfm|cgi|do|action)$/;
const LOCALE =
  /^(?:en|de|fr|es|it|nl|pt|pl|sv|da|fi|nb|no|cs|cy|uk|gb|us|ca|au|nz|ie|at|ch|be|se|dk|eu)(?:[-_][a-z]{2})?$/;

/** A URL taken apart. All is decoded and in lower case. */
interface UrlParts {
  /** A leading `/de/`, `/en-gb/` or `/uk/en/`. */
  locale: readonly string[];
  /** The rest of the path, without `;parameters`. */
  segments: readonly string[];
  parameters: readonly Parameter[];
}

/** Each new link is judged, grouped and ranked in turn, so remembering one URL saves most of the work. */
let latest: { href: string; parts: UrlParts } | undefined;

export function partsOf(url: URL): UrlParts {
  const { href } = url;
  if (latest?.href === href) return latest.parts;
  const segments = segmentsOf(url);
  const locale: string[] = [];
  while (locale.length < 2 && LOCALE.test(segments[0] ?? "")) locale.push(...segments.splice(0, 1));
  latest = { href, parts: { locale, segments, parameters: parametersOf(url) } };
  return latest.parts;
}

function segmentsOf(url: URL): string[] {
  const path = decoded(url.pathname).toLowerCase();
  const segments = path.split("/");
  return (path.includes(";") ? segments.map((segment) => before(";", segment)) : segments).filter(Boolean);
}

function parametersOf(url: URL): Parameter[] {
  if (!url.search) return [];
  return url.search.slice(1).split("&").filter(Boolean).map((pair) => {
    const spelled = before("=", pair);
    const name = decoded(spelled).toLowerCase();
    const value = decoded(pair.slice(spelled.length + 1)).toLowerCase();
    return { name, value, role: roleOf(name, value, url), pair };
  });
}

function roleOf(name: string, value: string, url: URL): ParameterRole {
  // `p` is a post's id at the root of a WordPress site, and a page number on a Magento listing.
  if (name === "p") return url.pathname !== "/" && /^\d{1,3}$/.test(value) ? "paging" : "id";
  if (PAGING_NAME.test(name) && /^\d{1,6}$/.test(value)) return "paging";
  return ID_NAME.test(name) ? "id" : "other";
}

/** The address with another path, or only some of its parameters. */
export function rebuilt({ origin }: URL, path: string, pairs: readonly string[]): string {
  return `${origin}${path}${pairs.length > 0 ? "?" : ""}${pairs.join("&")}`;
}

/** `contact.html` gives `contact`. */
export function stemOf(segment: string): string {
  return segment.includes(".") ? segment.replace(PAGE_EXTENSION, "") : segment;
}

/** A vocabulary, written as words between white space. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** `text` up to the first `mark`, or all of it. */
export function before(mark: string, text: string): string {
  const end = text.indexOf(mark);
  return end < 0 ? text : text.slice(0, end);
}

function decoded(text: string): string {
  return text.includes("%") ? unescape(text) : text;
}

// The words that sites name their sections with, as they stand in a path.

/** What follows is one product: `/product/m8-bolt`. */
export const PRODUCT_SECTIONS = wordSet(`
  product products p dp pd ip prod item items itm part parts sku product-detail product-details productdetail
  productdetails product_info product-page produkt produkte artikel produit produits producto productos prodotto
  prodotti produto produtos producten`);

/** What follows is a list of products: `/category/bolts`. */
export const CATALOGUE_SECTIONS = wordSet(`
  category categories c cat collection collections product-category department departments range ranges brand brands
  manufacturer manufacturers kategorie kategorien produkt-kategorie categorie categorie-produit categoria categorias
  kategoria`);

/** A shop's front door. Its basket and login may be inside as well. */
export const SHOP_SECTIONS = wordSet("shop store catalog catalogue katalog boutique tienda negozio winkel sklep");

/** What follows is one advert: `/property/12-high-street`. */
export const PROPERTY_SECTIONS = wordSet(`
  property properties property-details property-detail propertydetails details listing listings lot lots lot-details
  plot plots development developments expose immobilie annonce`);

/** Articles, and the archives that list them. */
export const EDITORIAL_SECTIONS = wordSet(`
  blog blogs news article articles post posts press magazine journal stories insights guides advice tag tags author
  archive archives forum forums topic topics wiki nachrichten ratgeber actualites noticias nieuws`);

export const CALENDAR_SECTIONS = wordSet("calendar calendars kalender calendrier calendario agenda events whats-on");
