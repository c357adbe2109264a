import { withoutWww } from "../../core/site.ts";
import { partsOf } from "../../parse/urls/url-parts.ts";
import {
  CATALOGUE_SECTIONS,
  PRODUCT_SECTIONS,
  PROPERTY_SECTIONS,
  SHOP_SECTIONS,
} from "../../parse/urls/url-sections.ts";

const SECTIONS = new Set([...PRODUCT_SECTIONS, ...PROPERTY_SECTIONS, ...SHOP_SECTIONS, ...CATALOGUE_SECTIONS]);
/** These choose the kind of page, where a site has one script for all. */
const ROUTE = /^(?:route|controller|main_page|page|view|option|module|action)$/i;
const ITEM_ID = /prod|item|sku|article|artikel|prop|listing|advert|lot|ref|^p?id$|^p$/i;
/** What shops put between an item's name and its number. */
const ID_MARK = /(?<=[a-z\d])(?:-p-|_p_|-pid-|-p(?=\d{3}))(?=\d+(?:\.\w+)?$)/i;

/** A rule's URL pattern for the pages like this one. It keeps what says which kind of page it is, and no more. */
export function pagesLike(url: URL): string {
  const query = queryLike(url);
  const segments = url.pathname.replace(/\/+$/, "").split("/").slice(1);
  // With the item in the query, the path is the script's.
  const path = query || segments.length === 0 ? url.pathname : `/${pathLike(segments, partsOf(url).locale.length)}`;
  return `${withoutWww(url.hostname)}${path}${query || (segments.length > 0 ? "" : url.search ? "?" : "$")}`;
}

function pathLike(segments: string[], locales: number): string {
  const leaf = segments.at(-1)!;
  const folders = segments.slice(0, -1)
    .map((folder, index) => index < locales || SECTIONS.has(folder.toLowerCase()) ? `${folder}/` : "*/");
  const [mark = "", ending = ""] = [ID_MARK.exec(leaf)?.[0], /\.[a-z]{3,5}$/i.exec(leaf)?.[0]];
  const last = segments.length > 1 && SECTIONS.has(leaf.toLowerCase()) ? leaf : `*${mark && `${mark}*`}${ending}`;
  return `${folders.join("")}${last}`.replace(/(?:\*\/)+/g, "*/");
}

function queryLike({ search }: URL): string {
  const pairs = search.slice(1).split("&").filter((pair) => pair.includes("=")).map((pair) => pair.split("=", 2));
  const id = pairs.findLast(([name]) => ITEM_ID.test(name));
  const route = pairs.find(([name, value]) => ROUTE.test(name) && /^[a-z][\w/.%-]*$/i.test(value));
  if (!id) return "";
  const kept = pairs.flatMap((pair) => pair === id ? `${id[0]}=` : pair === route ? route.join("=") : []);
  return `?*${kept.join("*")}`;
}
