/** Decides whether a page is one product's own, since lists and articles carry prices and product markup too. */
import type { Element } from "domhandler";
import { reaches } from "../../extract/candidates.ts";
import { isPriced as hasPrice, templateOf } from "../../extract/cards.ts";
import { type ItemRegion, pricesOn } from "../../extract/region.ts";
import { childrenOf, closest, contains, parentOf, positionOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import { folded } from "../../parse/values/text.ts";
import type { Product } from "./fields.ts";
import type { MarkedProduct } from "./main-item.ts";
import { offersOf } from "./sources/markup.ts";
import {
  BASKET_HEADING,
  HOME_FOR_SALE,
  LIST_CONTROL,
  LISTING_BODY,
  NO_PRODUCT_HEADING,
  PRODUCT_BODY,
  REVIEW_ADDRESS,
  SEARCH_ADDRESS,
} from "./vocabulary/layout.ts";
import { ON_REQUEST } from "./vocabulary/prices.ts";
import { ARTICLE_TYPES } from "./vocabulary/schema.ts";
import type { ProductDraft } from "./weights.ts";

/** What was found around the heading. */
export interface Signs {
  region: ItemRegion;
  draft: ProductDraft;
  buttons: readonly Element[];
  hasVariants: boolean;
  hasBreaks: boolean;
}

/** With this many priced tiles and nothing of its own, a page is a list. */
const MANY_TILES = 3;
/** A page this short has no room for anything but its one product. */
const FEW_LINES = 20;
const CODES = ["sku", "mpn", "gtin"];

export function declaresProduct(page: Page): boolean {
  return /product|item/i.test(page.meta("og:type") ?? "") || PRODUCT_BODY.test(bodyClass(page));
}

/** Whether the markup's product is the page's subject. Without any sign to the contrary, it is. */
export function confirmsMarkup(page: Page, { items, isNamed }: MarkedProduct, signs?: Signs): boolean {
  const isCoded = items.some((item) => ["sku", "mpn", "gtin", "gtin13", "productID"].some((name) => item.text(name)));
  // Categories pose as a product, with a range of prices, to get stars in search results.
  const isSpecific = isNamed && (isCoded || items.flatMap(offersOf).some((offer) => offer.text("price")));
  if (declaresListing(page)) return isSpecific && declaresProduct(page);
  if (!signs) return isSpecific || !isArticle(page);

  const { region, buttons } = signs;
  const [canBuy, isPriced] = [buttons.length > 0, showsPrice(signs)];
  if (isArticle(page) && !canBuy && !(isSpecific && isPriced) && !declaresProduct(page)) return false;
  if (isSpecific) return true;
  if (hasNoProductHeading(region) || !isNamed && opensWithList(signs)) return false;
  const { heading, cards } = region;
  if (!isNamed && heading && isHome(page) && page.lines.length > FEW_LINES) return false;
  return cards.length < (isNamed ? MANY_TILES : 1) || canBuy ||
    (isPriced && (isCoded || items.some((item) => item.text("brand"))));
}

/** Whether a page with no product in its markup still presents one. */
export function showsProduct(page: Page, signs: Signs): boolean {
  const { region, draft, buttons, hasVariants } = signs;
  const { heading, titles, cards } = region;
  if (declaresListing(page) || (heading && BASKET_HEADING.test(folded(titles[0])))) return false;
  if (hasNoProductHeading(region) || REVIEW_ADDRESS.test(page.url.pathname + page.url.search)) return false;
  const has = (...fields: (keyof Product)[]): boolean => draft.has("stated", ...fields);
  const isPriced = hasVariants || signs.hasBreaks || has("price");
  const isCoded = hasVariants || has("sku", "mpn", "gtin");
  if (declaresProduct(page) && (isCoded || showsPrice(signs) || (isPriced && cards.length < MANY_TILES))) return true;
  if (!heading || (isHome(page) && cards.length > 0) || (isArticle(page) && buttons.length === 0)) return false;
  if (!hasVariants && (isUnlinkedList(signs) || opensWithList(signs))) return false;
  if (buttons.length === 0 && HOME_FOR_SALE.test(folded(`${titles[0]} ${page.title}`.slice(0, 600)))) return false;
  // Beside many tiles, "In stock" and a range of prices are a list's filters.
  const isSold = buttons.length > 0 || signs.hasBreaks ||
    (has("availability") && (isCoded || cards.length < MANY_TILES));
  if (isPriced) return isCoded || isSold;
  // With neither a price nor a code, it takes both a count of stock and a way to order.
  const isOnRequest = (line: Line): boolean => line.text.length <= 40 && ON_REQUEST.test(line.text);
  return isCoded
    ? isSold || has("brand")
    : has("stockQuantity") && (buttons.length > 0 || region.lines.some(isOnRequest));
}

function hasNoProductHeading({ titles }: ItemRegion): boolean {
  return titles.some((title) => NO_PRODUCT_HEADING.test(title.slice(0, 200)));
}

/** A list's controls, its price bands or its tiles come between the heading and any price of the page's own. */
function opensWithList({ region, draft, buttons }: Signs): boolean {
  const { heading, lines, cards, locale, distanceOf } = region;
  if (!heading) return false;
  const priced = lines.filter((line) => distanceOf(line) >= 0 && pricesOn(line, locale).length > 0);
  const end = Math.min(priced[0]?.position ?? Infinity, ...buttons.map(positionOf));
  const isControl = (line: Line): boolean =>
    distanceOf(line) > 0 && line.position <= end && line.text.length <= 60 && LIST_CONTROL.test(line.text);
  const codes = draft.candidates.filter(({ field, weight }) => CODES.includes(field) && reaches(weight, "clear"));
  // A family of parts gives its own code first, and then lets visitors sort its sizes.
  const control = lines.find(isControl);
  if (control && !codes.some(({ element }) => element && positionOf(element) < control.position)) return true;
  const isBand = (line: Line): boolean => /\d ?(?:[-–]|to) ?\D{0,3}\d/.test(line.text);
  const hasBands = priced.length >= MANY_TILES && priced.slice(0, MANY_TILES).every(isBand);
  const hasTiles = cards.filter((card) => positionOf(card) < end).length >= MANY_TILES;
  return codes.length === 0 && buttons.length === 0 && (hasBands || hasTiles);
}

/** The first button is in one of several like boxes, each with a price of its own. */
function isUnlinkedList({ buttons, region: { page, locale } }: Signs): boolean {
  const isOffer = (box: Element): boolean =>
    buttons.some((button) => contains(box, button)) &&
    page.linesIn(box).slice(0, 12).some((line) => hasPrice(line, locale));
  const isInRow = (box: Element): boolean =>
    isOffer(box) && !!box.parent &&
    childrenOf(parentOf(box)!).filter((twin) => templateOf(twin) === templateOf(box) && isOffer(twin)).length >=
      MANY_TILES;
  return buttons.length >= MANY_TILES && closest(buttons[0], isInRow, 5) !== undefined;
}

function showsPrice({ draft }: Signs): boolean {
  return draft.candidates.some(({ source, field }) => source === "text" && field === "price");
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
