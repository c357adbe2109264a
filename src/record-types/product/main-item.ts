/** Tells the page's own product from the tiles, accessories and reviews that are marked up beside it. */
import { isOwnAddress } from "../../extract/cards.ts";
import type { Page } from "../../parse/page.ts";
import type { Item } from "../../parse/structured/item.ts";
import { coverage, keywordsOf, likeness } from "../../parse/values/text.ts";
import { cleanName } from "./identifiers.ts";
import { offersOf } from "./sources/markup.ts";
import { ASIDE_PROPERTIES, PRODUCT_TYPES, WORK_TYPES } from "./vocabulary/schema.ts";

const MAX_PRODUCTS = 300;
const MAX_HEADINGS = 8;

export interface MarkedProduct {
  /** All the items that describe it, the fullest first. Themes and plug-ins often each write their own. */
  items: Item[];
  /** The page's title or heading names it. */
  isNamed: boolean;
}

export function isProduct(item: Item): boolean {
  return item.types.some((type) =>
    PRODUCT_TYPES.has(type.toLowerCase()) || (WORK_TYPES.has(type.toLowerCase()) && item.values("offers").length > 0)
  );
}

export function findMarkedProduct(page: Page): MarkedProduct | undefined {
  const products = page.items.filter((item) => isProduct(item) && standsAlone(item)).slice(0, MAX_PRODUCTS);
  if (products.length === 0) return undefined;
  const headings = page.byTag("h1").slice(0, MAX_HEADINGS).map((heading) => page.textOf(heading)).filter(Boolean);
  const titles = [...new Set([...headings, page.meta("og:title"), page.title])].filter((title) => title !== undefined)
    .map(keywordsOf);

  const rated = products.map((item) => {
    const words = keywordsOf(cleanName(item.text("name")) ?? "");
    const like = Math.max(0, ...titles.map((title) => likeness(words, title)));
    const address = addressOf(item, page);
    const code = keywordsOf(item.text("sku") ?? "");
    const isCoded = /\D\d|\d{5}/.test(item.text("sku") ?? "") && titles.some((title) => coverage(code, title) === 1);
    const isNamed = like >= 0.75 || isCoded ||
      (address !== "elsewhere" && titles.some((title) => coverage(words, title) >= 0.75));
    return { item, words, address, isNamed, fit: like + Number(isNamed) + (address === "here" ? 0.5 : 0) };
  }).sort((a, b) => b.fit - a.fit);

  const [best] = rated;
  const same = rated.filter(({ item, words, address }) =>
    item === best.item || (address !== "elsewhere" && (words.size === 0 || likeness(words, best.words) >= 0.9)) ||
    (item.source !== best.item.source && item.text("sku") !== undefined && item.text("sku") === best.item.text("sku"))
  );
  const rivals = rated.filter((other) => !same.includes(other));
  const isOwn = best.isNamed ||
    (best.address === "here" && rivals.every(({ address }) => address !== "here")) ||
    (rivals.every(({ item }) => best.item.source === "json-ld" && item.source !== "json-ld") &&
      (best.address !== "elsewhere" || (headings.length === 0 && rivals.length === 0)));
  if (!isOwn) return undefined;
  const items = same.map(({ item }) => item).sort((a, b) => fullness(b) - fullness(a));
  return { items, isNamed: best.isNamed };
}

function fullness(item: Item): number {
  return item.properties.size + 100 * Math.sign(offersOf(item).length + item.values("hasVariant").length);
}

function standsAlone(item: Item): boolean {
  for (let link = item.parent; link; link = link.item.parent) {
    if (ASIDE_PROPERTIES.has(link.property) || isProduct(link.item)) return false;
  }
  return true;
}

/** Whether the item says that it lives on this page or on another. */
function addressOf(item: Item, page: Page): "here" | "elsewhere" | undefined {
  const written = item.text("url") ?? offersOf(item)[0]?.text("url");
  const url = written === undefined ? undefined : page.resolve(written);
  return url && (isOwnAddress(url, page) ? "here" : "elsewhere");
}
