/** Decides whether a page is one product's own, since lists and articles carry prices and product markup too. */
import type { Page } from "../../parse/page.ts";
import type { MarkedProduct } from "./main-item.ts";
import { offersOf } from "./markup.ts";
import { folded } from "./names.ts";
import { type Reading, stated } from "./reading.ts";
import type { Showcase } from "./showcase.ts";
import { BASKET_HEADING, LISTING_BODY, PRODUCT_BODY, SEARCH_ADDRESS } from "./vocabulary/layout.ts";
import { ARTICLE_TYPES } from "./vocabulary/schema.ts";
import { BUY } from "./vocabulary/stock.ts";

/** What was found around the heading. */
export interface Signs {
  showcase: Showcase;
  readings: readonly Reading[];
  buyButtons: number;
  variants: number;
}

/** With this many priced tiles and nothing of its own, a page is a list. */
const MANY_TILES = 3;

export function declaresProduct(page: Page): boolean {
  return /product|item/i.test(page.meta("og:type") ?? "") || PRODUCT_BODY.test(bodyClass(page));
}

/** Whether the markup's product is the page's subject. Without any sign to the contrary, it is. */
export function confirmsMarkup(page: Page, { items, isNamed }: MarkedProduct, signs?: Signs): boolean {
  const offers = items.flatMap(offersOf);
  const isCoded = items.some((item) => ["sku", "mpn", "gtin", "gtin13", "productID"].some((name) => item.text(name)));
  const isSpecific = isNamed && (isCoded || offers.some((offer) => offer.text("price")));
  if (declaresListing(page) && !(isSpecific && declaresProduct(page))) return false;
  if (!signs) return isSpecific || !isArticle(page);
  const { showcase, buyButtons } = signs;
  const showsPrice = stated(shown(signs), "price") !== undefined;
  if (isArticle(page) && buyButtons === 0 && !(isSpecific && showsPrice) && !declaresProduct(page)) return false;
  if (isSpecific) return true;
  if (!isNamed && showcase.heading && isHome(page) && page.lines.length > 20) return false;
  return showcase.tilePrices < (isNamed ? MANY_TILES : 1) || buyButtons > 0 || (showsPrice && isCoded) ||
    (isNamed && offers.length > 0 && showsPrice && items.some((item) => item.text("brand")));
}

/** Whether a page with no product in its markup still presents one. */
export function showsProduct(page: Page, signs: Signs): boolean {
  const { showcase: { heading, tilePrices }, readings, buyButtons, variants } = signs;
  if (declaresListing(page) || (heading && BASKET_HEADING.test(folded(heading.text)))) return false;
  const has = (...fields: (keyof Reading["values"])[]): boolean =>
    readings.some(({ values, weight }) => weight >= 0.4 && fields.some((field) => values[field] !== undefined));
  const [isPriced, isCoded] = [has("price", "priceBreaks") || variants > 1, has("sku", "mpn", "gtin") || variants > 1];
  if (
    declaresProduct(page) && (isPriced || isCoded) &&
    (tilePrices < MANY_TILES || buyButtons > 0 || isCoded || stated(shown(signs), "price"))
  ) return true;
  if (!heading || (isArticle(page) && buyButtons === 0)) return false;
  // A button for each of several prices is a list whose tiles have no links.
  if (buyButtons > MANY_TILES && variants < 2 && !isCoded) return false;
  // Scripts turn any element into a button.
  const canBuy = buyButtons > 0 ||
    signs.showcase.lines.some((line) =>
      line.text.length <= 20 && line.runs[0].element.name !== "a" && BUY.test(signs.showcase.folded(line))
    );
  const clues =
    [isPriced, isCoded, canBuy, has("availability"), has("brand"), has("priceBreaks")].filter(Boolean).length;
  if (isHome(page) && tilePrices > 0) return false;
  return isPriced ? clues >= 2 && (isCoded || canBuy || has("availability", "priceBreaks")) : isCoded && clues >= 2;
}

function shown({ readings }: Signs): Reading[] {
  return readings.filter(({ source }) => source === "text");
}

function declaresListing(page: Page): boolean {
  return SEARCH_ADDRESS.test(page.url.pathname + page.url.search) || LISTING_BODY.test(bodyClass(page)) ||
    page.itemsOfType("CollectionPage", "SearchResultsPage").some(({ parent }) => !parent);
}

function isArticle(page: Page): boolean {
  return page.itemsOfType(...ARTICLE_TYPES).some(({ parent }) => !parent) ||
    (page.meta("og:type") === "article" && page.meta("article:published_time") !== undefined);
}

function isHome({ url }: Page): boolean {
  return url.pathname === "/" && !url.search;
}

function bodyClass(page: Page): string {
  return page.byTag("body")[0]?.attribs.class ?? "";
}
