import { unescape } from "node:querystring";

/** What a query parameter does: name an item, turn the page, or anything else, such as filtering. */
export type ParameterRole = "id" | "paging" | "other";

export interface Parameter {
  name: string;
  value: string;
  role: ParameterRole;
}

const ID_NAME =
  /^(?:id|[pc]id|sku|mpn|ean|gtin|code|slug|ref|reference|cpath|path|route|controller|main_page|(?:id_)?(?:products?|prod|item|part|article|artikel|variant|variation|property|prop|listing|advert|lot|plot|post|cat|category|page)(?:[_-]?(?:id|no|ref|code|number))?)$/;
const PAGING_NAME =
  /^(?:(?:current|product|results?)?[_-]?page(?:[_-]?(?:no|nr|num|number|index))?|paged|pagen_\d|pg|pn|pgnr|seite|pagina|strona|sida|start|startindex|limitstart|offset|skip)$/;
const PAGE_EXTENSION = /\.(?:s?html?|php|aspx?|ashx|jsp|cfm|cgi|do|action)$/;
const LOCALE =
  /^(?:en|de|fr|es|it|nl|pt|pl|sv|da|fi|nb|no|cs|cy|uk|gb|us|ca|au|nz|ie|at|ch|be|se|dk|eu)(?:[-_][a-z]{2})?$/;

/** The path's segments: decoded, in lower case, and without `;parameters`. */
export function segmentsOf(url: URL): string[] {
  const path = decoded(url.pathname).toLowerCase();
  const segments = path.split("/");
  return (path.includes(";") ? segments.map((segment) => segment.split(";", 1)[0]) : segments).filter(Boolean);
}

/** The query's parameters: decoded and in lower case. */
export function parametersOf(url: URL): Parameter[] {
  if (!url.search) return [];
  return url.search.slice(1).split("&").filter(Boolean).map((pair) => {
    const spelled = pair.split("=", 1)[0];
    const name = decoded(spelled).toLowerCase();
    const value = decoded(pair.slice(spelled.length + 1)).toLowerCase();
    return { name, value, role: roleOf(name, value, url) };
  });
}

function roleOf(name: string, value: string, url: URL): ParameterRole {
  // `p` is a post's id at the root of a WordPress site, and a page number on a Magento listing.
  if (name === "p") return url.pathname !== "/" && /^\d{1,3}$/.test(value) ? "paging" : "id";
  if (PAGING_NAME.test(name) && /^\d{1,6}$/.test(value)) return "paging";
  return ID_NAME.test(name) ? "id" : "other";
}

/** `contact.html` gives `contact`. */
export function stemOf(segment: string): string {
  return segment.includes(".") ? segment.replace(PAGE_EXTENSION, "") : segment;
}

/** The segments after a leading `/de/`, `/en-gb/` or `/uk/en/`. */
export function withoutLocale(segments: string[]): string[] {
  let start = 0;
  while (start < 2 && start < segments.length && LOCALE.test(segments[start])) start++;
  return start === 0 ? segments : segments.slice(start);
}

/** A vocabulary, written as words between white space. */
export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Lower case without accents, so that one spelling of a word is enough. */
export function folded(text: string): string {
  const lower = text.toLowerCase();
  return /[^ -~]/.test(lower) ? lower.normalize("NFD").replace(/\p{M}/gu, "") : lower;
}

function decoded(text: string): string {
  return text.includes("%") ? unescape(text) : text;
}
