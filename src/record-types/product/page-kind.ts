/** Decides which product, if any, is a page's own, since lists, tiles and articles carry prices and markup too. */
import type { Element } from "domhandler";
import { longPattern } from "../../core/long-pattern.ts";
import { reaches } from "../../extract/candidates.ts";
import { isOwnAddress, isPriced as hasPrice, templateOf } from "../../extract/cards.ts";
import { isHomePage } from "../../extract/findings.ts";
import { type ItemRegion, pricesOn } from "../../extract/region.ts";
import { childrenOf, closest, contains, parentOf, positionOf } from "../../parse/html/elements.ts";
import type { Line } from "../../parse/html/lines.ts";
import type { Page } from "../../parse/page.ts";
import type { Item } from "../../parse/structured/item.ts";
import { wordSet } from "../../parse/urls/url-parts.ts";
import { phrases } from "../../parse/values/phrases.ts";
import { coverage, folded, keywordsOf, likeness } from "../../parse/values/text.ts";
import type { Product } from "./fields.ts";
import { cleanName } from "./identifiers.ts";
import { offersOf } from "./sources/markup.ts";
import type { ProductDraft } from "./weights.ts";

const MAX_PRODUCTS = 300;
const MAX_HEADINGS = 8;

const PRODUCT_TYPES = wordSet(
  "product productgroup individualproduct productmodel someproducts vehicle car motorcycle",
);
/** Works that are products only where they are on offer. */
const WORK_TYPES = wordSet("book videogame musicalbum softwareapplication");
/** Properties that hold something other than the page's own product. */
const ASIDE_PROPERTIES = wordSet(`itemlistelement item isrelatedto issimilarto isaccessoryorsparepartfor isconsumablefor
  mentions itemreviewed makesoffer hasoffercatalog addon haspart includesobject supply tool owns`);

interface MarkedProduct {
  /** All the items that describe it, the fullest first. Themes and plug-ins often each write their own. */
  items: Item[];
  /** The page's title or heading names it. */
  isNamed: boolean;
}

function isProduct(item: Item): boolean {
  const types = item.types.map((type) => type.toLowerCase());
  return types.some((type) => PRODUCT_TYPES.has(type) || WORK_TYPES.has(type) && item.values("offers").length > 0);
}

/** Tells the page's own product from the tiles, accessories and reviews that are marked up beside it. */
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

/** A query alone is no sign, since a search's results carry it on to the products' pages. */
const SEARCH_ADDRESS =
  /\/(?:search|catalogsearch|suche|recherche|buscar?|ricerca|zoeken|szukaj)(?:[/.?]|$)|^\/\?(?:s|q|query|search)=/i;

/** A page of reviews or questions repeats its product's name and price. */
const REVIEW_ADDRESS = /[/=](?:product-|(?:[a-z]{1,10}_){0,2})(?:reviews?|questions?)(?:_[a-z]+)?(?:[/.?&]|$)/i;

/** Body classes that shop platforms give to pages that list products. */
const LISTING_BODY = longPattern()`
  (?:^|\s)(?:catalog-category-view|catalogsearch-result-index|cms-index-index|post-type-archive-product
  |tax-product_cat|search-results|template-(?:collection|index|search|blog|article|cart)
  |page-(?:category|index|search)|is--?ctl-(?:listing|navigation|search)|single-post|woocommerce-cart
  |checkout-cart-index)(?:\s|$)`;

/** And to a product's own page. */
const PRODUCT_BODY = longPattern()`
  (?:^|\s)(?:catalog-product-view|single-product|template-product|page-product|product-product(?:-\d+)?
  |is--?ctl-(?:detail|product))(?:\s|$)`;

/** An estate agent's advert has a price and a reference, but is not a product. */
const HOME_FOR_SALE = phrases(
  "(house|flat|apartment|bungalow|villa|property|land) (for sale|for rent|to rent|to let)",
);

/** The heading or title of a search's results, or of an error that is sent as an ordinary page. */
const NO_PRODUCT_HEADING = phrases(`search results?, results? for, you searched, ^search( ?[-:–]| for|$),
  no (results|products|matches), suchergebnis~, résultats? (de (la |votre )?recherche|pour), resultados (de|para),
  risultati (della|di|per), zoekresultaten, ^(error )?404( error)?( ?[-:–|]|$), (page|product|item|404) not found,
  ^not found, (page|product) (does not|doesn't) exist, nicht gefunden, introuvable, no encontrad[oa], niet gevonden`);

/** What stands above a list of products. */
const LIST_CONTROL = phrases(`^(sort|order|filter|refine|narrow)(ed)?( (your )?(results|products|search))? by,
  ^sort:?$, ^(default sorting|filters?|refine)$,
  ^(showing|displaying|items|viewing) (all )?\\d.{0,16} (of|results?|products?),
  ^\\d{1,6} (results?|products?|items?)( found)?$, (products|items|results) per page, ^sortier~, ^trier par,
  ^ordenar por, ^ordina per, ^sorteren`);

const BASKET_HEADING = phrases(`^(your |my |shopping )*(basket|cart|bag|checkout|wish ?list)$, warenkorb$,
  panier$`);

const ON_REQUEST = phrases(
  `call for (price|pricing), price (up)?on (request|application), (log|sign) in (for|to see) price~,
  request a (price|quote), poa, preis auf anfrage, prix sur demande`,
);

const ARTICLE_TYPES = wordSet(
  "Article NewsArticle BlogPosting TechArticle ReviewNewsArticle Recipe HowTo DiscussionForumPosting",
);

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
  if (!isNamed && heading && isHomePage(page.url) && page.lines.length > FEW_LINES) return false;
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
  if (!heading || (isHomePage(page.url) && cards.length > 0) || (isArticle(page) && buttons.length === 0)) return false;
  if (!hasVariants && (isUnlinkedList(signs) || opensWithList(signs))) return false;
  if (buttons.length === 0 && HOME_FOR_SALE.test(folded(`${titles[0]} ${page.title}`.slice(0, 600)))) return false;
  // Beside many tiles, "In stock" and a range of prices are a list's filters.
  const isSold = buttons.length > 0 || signs.hasBreaks ||
    (has("availability") && (isCoded || cards.length < MANY_TILES));
  if (isPriced) return isCoded || isSold;
  if (isCoded) return isSold || has("brand");
  // With neither a price nor a code, it takes both a count of stock and a way to order.
  const isOnRequest = (line: Line): boolean => line.text.length <= 40 && ON_REQUEST.test(line.text);
  return has("stockQuantity") && (buttons.length > 0 || region.lines.some(isOnRequest));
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

function bodyClass(page: Page): string {
  return page.byTag("body")[0]?.attribs.class ?? "";
}
