// Settles a sign that several currencies share, such as `$` or `kr`, by a switcher or by the site's other pages.
import type { Element } from "domhandler";
import type { Fields } from "../../core/records.ts";
import { Draft } from "../../extract/candidates.ts";
import type { Resolution } from "../../extract/resolver.ts";
import { closest, contains, rawTextOf } from "../../parse/html/elements.ts";
import type { Page } from "../../parse/page.ts";
import { partsOf } from "../../parse/urls/url-parts.ts";
import { currencyOf, isSign } from "../../parse/values/currencies.ts";
import { findPrices } from "../../parse/values/money.ts";
import type { Currencies, SiteMemory } from "./memory.ts";

/** A price whose sign alone does not say which currency it is in. */
export interface BarePrice {
  sign: string;
  /** What the page's language or domain suggests. */
  guess?: string;
}

const WEIGHTS = { "by the page's currency switcher": 0.9, "as the site's other pages state": 0.9 };
const SWITCHER = /currenc|w[aä]e?hrung|devise|valuta|moneda/i;
const ASKS_FOR_CURRENCY = /[?&](?:\w*currency\w*|curr?)=/i;
const SELECTED = /(?:^|[\s_-])(?:active|selected|current)(?:\s|$)/;
const MAX_SWITCHER_ELEMENTS = 800;
const MOST = { markets: 8, codes: 12 };
const NAMES: readonly [RegExp, string][] = [
  [/\b(?:US|U\.S\.|United States|American) dollar/i, "USD"],
  [/\bCanadian dollar/i, "CAD"],
  [/\bAustralian dollar/i, "AUD"],
  [/\b(?:NZ|New Zealand) dollar/i, "NZD"],
  [/\bSingapore dollar/i, "SGD"],
  [/\bHong Kong dollar/i, "HKD"],
];

/** The currencies that the page's switcher lists, and the one that it has selected. */
export function readSwitcher(page: Page): Currencies {
  const [offered, stated] = [new Set<string>(), new Set<string>()];
  let last: Element | undefined;
  for (const box of page.elements) {
    if ((last && contains(last, box)) || !isSwitcher(box)) continue;
    last = box;
    const found = page.elements.slice(box.startIndex!, box.endIndex! + 1)
      .flatMap((element) => codesOf(element).map((code) => ({ code, element })));
    for (const { code, element } of found) {
      offered.add(code);
      if (closest(element, (at) => at !== box && contains(box, at) && isSelected(at), 2)) stated.add(code);
    }
  }
  return { stated: stated.size === 1 ? [...stated] : [], offered: [...offered] };
}

function isSwitcher({ name, attribs, startIndex, endIndex }: Element): boolean {
  if (name === "body" || name === "html" || endIndex! - startIndex! > MAX_SWITCHER_ELEMENTS) return false;
  return SWITCHER.test(attribs.class ?? "") || SWITCHER.test(attribs.id ?? "") || SWITCHER.test(attribs.name ?? "") ||
    (name === "a" && ASKS_FOR_CURRENCY.test(attribs.href ?? ""));
}

function isSelected({ attribs }: Element): boolean {
  return attribs.selected !== undefined || attribs.checked !== undefined || SELECTED.test(attribs.class ?? "") ||
    attribs["aria-current"] === "true" || attribs["aria-selected"] === "true";
}

function codesOf(element: Element): string[] {
  if (element.name === "script") return [];
  const words = [rawTextOf(element), ...Object.values(element.attribs)].map((text) => text.trim().slice(-200)).join(
    " ",
  );
  const codes = [...words.matchAll(/\b[A-Z]{3}\b/g)].flatMap(([code]) => isSign(code) ? currencyOf(code) ?? [] : []);
  return [...codes, ...NAMES.filter(([name]) => name.test(words)).map(([, code]) => code)];
}

/** Undefined for a page that was asked for in some currency, which says nothing of the site's own. */
export function marketOf(url: URL): string | undefined {
  return ASKS_FOR_CURRENCY.test(url.search) ? undefined : partsOf(url).locale.join("/");
}

export function rememberCurrencies({ currencies }: SiteMemory, market: string | undefined, seen: Currencies): void {
  if (market === undefined || seen.stated.length + seen.offered.length === 0) return;
  if (!(market in currencies) && Object.keys(currencies).length >= MOST.markets) return;
  const known = currencies[market] ??= { stated: [], offered: [] };
  known.stated = [...new Set([...known.stated, ...seen.stated])].slice(0, MOST.codes);
  // Only those that share a sign matter, and a cut list could make one of them seem alone.
  known.offered = [...new Set([...known.offered, ...seen.offered.filter(hasSharedSign)])];
}

function hasSharedSign(code: string): boolean {
  return ["$", "kr", "¥", "Rs"].some((sign) => currencyOf(sign, { currency: code }) === code);
}

export function barePriceOf({ data, evidence, judgements }: Resolution): BarePrice | undefined {
  const source = evidence.currency?.source;
  if (data.price === undefined || (source !== undefined && source !== "text" && source !== "template")) {
    return undefined;
  }
  const [shown] = judgements.filter(({ candidate, outcome }) =>
    candidate.field === "price" && (outcome === "won" || outcome === "agreed")
  ).flatMap(({ candidate }) => findPrices(candidate.text).slice(0, 1));
  if (!shown || shown.currency) return undefined;
  return {
    sign: shown.text.replace(/[\d\s.,'’]*\d(?:[.,]\s?[-–—]+)?\s*/g, ""),
    guess: data.currency as string | undefined,
  };
}

/** A list of currencies settles a sign that only one of them has. Only a plain statement overrules a guess. */
export function currencyFor({ sign, guess }: BarePrice, known: Currencies | undefined): string | undefined {
  const [stated, offered] = [known?.stated ?? [], known?.offered ?? []]
    .map((codes) => codes.filter((currency) => currencyOf(sign, { currency }) === currency));
  const fitting = stated.length > 0 || guess ? stated : offered;
  return fitting.length === 1 && fitting[0] !== guess ? fitting[0] : undefined;
}

/** Offers the currency of a bare price, and returns it. */
export function offerCurrency(
  draft: Draft<Fields>,
  price: BarePrice,
  switcher: Currencies,
  known: Currencies | undefined,
): string | undefined {
  const isOwn = switcher.stated.length > 0 || !known?.stated.length && currencyFor(price, switcher) !== undefined;
  const currency = currencyFor(price, isOwn ? switcher : known);
  const offered = new Draft<Fields>(WEIGHTS);
  offered.offer(
    { currency },
    { source: isOwn ? "text" : "template", text: `${price.sign} ${currency}` },
    isOwn ? "by the page's currency switcher" : "as the site's other pages state",
  );
  draft.adopt(offered.candidates);
  return currency;
}
