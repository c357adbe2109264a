import type { Element } from "domhandler";
import { siteOf } from "../core/site.ts";
import type { Line } from "../parse/html/lines.ts";
import type { Page } from "../parse/page.ts";
import { type Locale, localeOf } from "../parse/values/currencies.ts";
import { findPrices, type FoundPrice } from "../parse/values/money.ts";
import { type Country, guessCountry } from "../parse/values/phones.ts";

/** The part of a page that is about its own item, without menus and other items. Each type finds its own. */
export interface ItemRegion {
  page: Page;
  locale: Locale;
  /** The line that names the item. */
  heading?: Line;
  /** The heading's words, then the page's title. */
  titles: string[];
  /** The item's own lines, in order. */
  lines: readonly Line[];
  /** The boxes that each offer another item. */
  cards: Element[];
  /** Whether the element lies outside every box that is about something else. */
  owns(element: Element): boolean;
  /** The amounts that could each be its price, where only the likeliest is offered. */
  possiblePrices?: string[];
  /** Lines from the heading, negative above it. */
  distanceOf(line: Line): number;
}

/** Whether the item owns an element, and it is not in the site's header, menu or footer. */
export function isInOwnPart(element: Element, { page, heading, owns }: ItemRegion): boolean {
  return ["main", heading?.region].includes(page.regionOf(element)) && owns(element);
}

/**
 * Makes a function work out its result once for each page or region. The result is kept on that object. As the value
 * in a `WeakMap`, it would keep the page's whole tree alive until the next full garbage collection.
 */
export function once<Key extends object, Result>(find: (key: Key) => Result): (key: Key) => Result {
  const slot = Symbol();
  return (key) => {
    if (!Object.hasOwn(key, slot)) Object.defineProperty(key, slot, { value: find(key) });
    return (key as { [slot]: Result })[slot];
  };
}

const MAX_PRICED_TEXT = 400;

export function pricesOn(line: Line, locale: Locale): FoundPrice[] {
  if (line.prices?.locale !== locale) {
    line.prices = { locale, found: findPrices(line.text.slice(0, MAX_PRICED_TEXT), locale) };
  }
  return line.prices.found;
}

/** The country whose national numbers the page would show. */
export const countryOf: (page: Omit<PageText, "mainText">) => Country | undefined = once(({ url, language, text }) =>
  guessCountry({ host: url.hostname, language, text })
);

/** On a `.com`, only the page's addresses and phone numbers say which dollar or rupee is meant. */
export function localeOfPage(page: PageText, country: Country | undefined = countryOf(page)): Locale {
  const locale = localeOf(page.url, page.language);
  return { ...locale, country: country?.toLowerCase() ?? locale.country };
}

/** `smithandson` for `www.smith-and-son.co.uk`. */
export function domainWordOf({ hostname }: URL): string {
  return siteOf(hostname).split(".", 1)[0].replaceAll("-", "");
}

/** What is still known of a page when the model answers. A `Page` is one. */
export type PageText = Pick<Page, "url" | "language" | "text" | "mainText">;
