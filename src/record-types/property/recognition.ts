/** Tells an advert from a list of adverts, an agent's home page and an article. */
import type { Element } from "domhandler";
import { longPattern } from "../../core/long-pattern.ts";
import { reaches } from "../../extract/candidates.ts";
import { leadIn, templateOf } from "../../extract/cards.ts";
import type { Resolved } from "../../extract/extractor.ts";
import type { ItemRegion } from "../../extract/region.ts";
import { closest, parentOf, rankOf, sizeOf } from "../../parse/html/elements.ts";
import { exactly, phrases } from "../../parse/values/phrases.ts";
import { namesStreet, readAddress } from "./addresses.ts";
import { readAskings } from "./asking.ts";
import type { Property } from "./fields.ts";
import { factLinesOf, isShell, isSpelledByHost, MAX_TITLE } from "./region.ts";
import { listingItems } from "./sources/markup.ts";
import { shownReference } from "./sources/particulars.ts";
import { PLOT, TITLE_SEPARATOR } from "./vocabulary/layout.ts";
import { describesHome, readRooms, readStatedType } from "./wording.ts";

/** The headline of a list of properties. */
const RESULTS_HEADLINE = phrases(
  "search results?, ^(?:sold )?house prices, \\d+ (?:results?|properties|listings|lots)",
);
/** Usually heads a list too, though an advert may be headed by its category. */
const PLURAL_HEADLINE = phrases(`^(?:property|real estate) (?:for|to|search), ^(?:for sale|to let|to rent)$,
  properties, homes, houses, flats, apartments, bungalows, listings, lots, catalogue, pisos, casas, viviendas, maisons,
  appartements, wohnungen, h[aä]user, woningen, estate agents?, letting agents?`);
/** Articles, and an agent's terms. */
const NO_ADVERT_PATH = longPattern("i")`
  \/(?:blogs?|news|articles?|insights|(?:area-)?guides?|advice|press|case-stud(?:y|ies))\/
  |\/(?:[a-z]{1,12}-)?(?:fees|valuation|landlords|tenants)(?:\.\w+|\/)?$`;
/** Where a builder shows a design or an incentive, with the price of an example. */
const EXAMPLE_PATH = /\/(?:house-?(?:types?|styles)|offers|incentives|ways-to-buy|part-exchange)(?:\/|$)/i;
const BASKET = exactly("add to (?:basket|cart|bag|trolley)");

/** Beside its price, an advert may show one like sum: a deposit, a loan or a former price. */
const MAX_OWN_PRICES = 2;
const MAX_CARD = 40;
/** Anything cheaper, with no address, is a shop's doll's house. */
const LEAST_SALE_PRICE = 5000;

export function isAdvert({ data, confidence, evidence }: Resolved<Property>, advert: ItemRegion): boolean {
  const { page, titles } = advert;
  const count = (...fields: (keyof Property)[]): number =>
    fields.filter((field) => reaches(confidence[field], "stated")).length;
  // The title of an empty page is often the firm's name, which may well end in "Homes".
  const heading =
    titles[0]?.split(TITLE_SEPARATOR).find((part) => !isShell(advert) || !isSpelledByHost(part, page.url)) ?? "";
  const isPriced = count("price") > 0 || "price" in data && count("bedrooms") > 0 || data.priceQualifier === "POA";
  const showsPrice = isPriced && (evidence.price ?? evidence.priceQualifier).source === "text";
  const isListed = shownReference(advert) !== undefined ||
    listingItems(advert).some((item) =>
      item.types.length > 0 && !item.types.every((type) => /product|offer|price/i.test(type))
    );
  const isNamed = titles.some((title) => readRooms("bedrooms", title) || readStatedType(title) || readAddress(title));
  const isPlaced = count("address", "postcode") > 0;
  const facts = count("propertyType", "bedrooms", "bathrooms", "tenure", "auctionDate");

  if (RESULTS_HEADLINE.test(heading) || NO_ADVERT_PATH.test(page.url.pathname)) return false;
  if (PLOT.test(data.address ?? "") && data.newBuild && (isPriced || data.status)) return true;
  if (!isPlaced && !isListed && EXAMPLE_PATH.test(page.url.pathname)) return false;
  if (!isPlaced && advert.lines.some(({ text }) => BASKET.test(text))) return false;
  // "Regent Apartments, Dock Street" is an address.
  const leastFacts = isPlaced && !describesHome(heading) ? 1 : 2;
  const isOneHome = (): boolean => showsPrice && (isListed || facts >= leastFacts && standsAlone(data, advert));
  if (PLURAL_HEADLINE.test(heading) && !isOneHome()) return false;
  const isFrontPage = page.url.pathname === "/" && !page.url.search;
  if (isFrontPage && !isListed && !(showsPrice && facts >= (isNamed ? 2 : 3))) return false;
  // Some SEO plug-ins call every page a blog post.
  if (page.itemsOfType("BlogPosting", "NewsArticle").length > 0 && !isListed && !(showsPrice && facts >= 3)) {
    return false;
  }

  if (isHeadedByCard(advert) || !isNamed && !isListed && showsLoneCard(data, advert)) return false;
  if (!isListed && isUnheadedList(advert) && !standsAlone(data, advert)) return false;

  if (!isPriced) {
    const support = facts + count("postcode", "status") + Number(isListed) + Number("price" in data);
    return (isNamed || isListed) && support >= 3 && (isListed || advert.cards.length === 0 || count("status") > 0);
  }
  if (data.transaction !== "let" && Number(data.price) < LEAST_SALE_PRICE && !isPlaced) return false;
  const identity = Number(isNamed) + Number(isPlaced) + Number(isListed);
  if (data.transaction === undefined) return facts >= 2 && identity > 0;
  return facts >= 2 || identity >= 2 && (facts > 0 || "postcode" in data || namesStreet(data.address ?? "")) ||
    identity > 0 && "propertyType" in data ||
    showsPrice && reaches(Math.min(confidence.price, confidence.bedrooms), "prominent") && standsAlone(data, advert);
}

/** The heading was taken from one card of a list: its box leads to a page of its own, alone or like the others. */
function isHeadedByCard({ page, heading, cards, locale }: ItemRegion): boolean {
  if (!heading || page.title?.includes(heading.text)) return false;
  const isCard = (box: Element): boolean => sizeOf(box) < MAX_CARD && !!leadIn(page, box, locale)?.isPlain;
  if (heading.element.name !== "h1" && closest(heading.element, isCard, 2)) return true;
  return cards.some((card) => {
    const box = closest(heading.element, ({ parent }) => parent === card.parent);
    return box !== undefined && templateOf(box) === templateOf(card) && sizeOf(box) <= 2 * sizeOf(card) &&
      leadIn(page, box, locale) !== undefined;
  });
}

/** An agent's page may list just one home. Its price then stands in a box whose heading leads to the advert. */
function showsLoneCard({ price }: Property, { page, heading, cards, locale }: ItemRegion): boolean {
  const boxes = cards.filter(rankOf).map((card) => parentOf(card)!).filter((box) => sizeOf(box) < MAX_CARD);
  return boxes.map((box) => page.linesIn(box)).some((lines) =>
    !lines.includes(heading!) && lines.some(({ text }) => readAskings(text, locale)[0]?.price === price)
  );
}

/** Homes of several sizes, on a page that neither its title nor a main heading gives to one of them. */
function isUnheadedList(advert: ItemRegion): boolean {
  const { page, heading } = advert;
  if (heading?.element.name === "h1" || heading && page.title?.includes(heading.text)) return false;
  const sizes = new Set(factLinesOf(advert).flatMap(({ text }) => readRooms("bedrooms", text)?.value ?? []));
  return sizes.size > 2 && !readRooms("bedrooms", page.title?.slice(0, MAX_TITLE) ?? "");
}

/** A list shows several sums of a size. An advert's taxes and fees are far from its price. */
function standsAlone({ price }: Property, advert: ItemRegion): boolean {
  const sums = factLinesOf(advert).flatMap(({ text }) => readAskings(text, advert.locale)[0]?.price ?? []).map(Number);
  return new Set(sums.filter((sum) => !(sum < Number(price) / 4))).size <= MAX_OWN_PRICES;
}
