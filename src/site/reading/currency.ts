// Settles a sign that several currencies share, such as `$` or `kr`, by a switcher or by the site's other pages.
import type { Element } from "domhandler";
import type { Fields } from "../../core/records.ts";
import { Draft } from "../../extract/candidates.ts";
import { backersOf, isStated, type Resolution } from "../../extract/resolver.ts";
import { closest, contains, rawTextOf } from "../../parse/html/elements.ts";
import type { Page } from "../../parse/page.ts";
import { partsOf } from "../../parse/urls/url-parts.ts";
import { currencyOf, isSign } from "../../parse/values/currencies.ts";
import { findPrices } from "../../parse/values/money.ts";
import type { Kind } from "../profile/beliefs.ts";
import type { SiteReading } from "./site-reading.ts";

/** Its subject is a sign and a market, which is a path's leading `en-ca` or nothing. Its claim is a currency's code. */
export const CURRENCY: Kind<string> = {
  name: "currency",
  needs: 1,
  needsAgain: 10,
  does: "choose",
  most: 8,
  describe: (subject, code) => `${subject.split(" ")[0]} means ${code}, as the site's other pages state`,
};

const SHARED_SIGNS = ["$", "kr", "¥", "Rs"];
const WEIGHTS = { "by the page's currency switcher": 0.9, "as the site's other pages state": 0.9 };
const SWITCHER = /currenc|w[aä]e?hrung|devise|valuta|moneda/i;
const ASKS_FOR_CURRENCY = /[?&](?:\w*currency\w*|curr?)=/i;
const SELECTED = /(?:^|[\s_-])(?:active|selected|current)(?:\s|$)/;
const MAX_SWITCHER_ELEMENTS = 800;
const NAMES: readonly [RegExp, string][] = [
  [/\b(?:US|U\.S\.|United States|American) dollar/i, "USD"],
  [/\bCanadian dollar/i, "CAD"],
  [/\bAustralian dollar/i, "AUD"],
  [/\b(?:NZ|New Zealand) dollar/i, "NZD"],
  [/\bSingapore dollar/i, "SGD"],
  [/\bHong Kong dollar/i, "HKD"],
];

/** The currencies that the page's switcher lists, and the one that it has selected. */
function readSwitcher(page: Page): { stated: string[]; offered: string[] } {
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
  const words = [rawTextOf(element), ...Object.values(element.attribs)].map((text) => text.trim().slice(-200))
    .join(" ");
  const codes = [...words.matchAll(/\b[A-Z]{3}\b/g)].flatMap(([code]) => isSign(code) ? currencyOf(code) ?? [] : []);
  return [...codes, ...NAMES.filter(([name]) => name.test(words)).map(([, code]) => code)];
}

/** `own` is the main draft, resolved. Only a plain statement overrules what the page's language or domain suggests. */
export function settleCurrency(drafts: Draft<Fields>[], own: Resolution, page: Page, site?: SiteReading): void {
  // A page that was asked for in some currency says nothing of the site's own.
  const known = ASKS_FOR_CURRENCY.test(page.url.search) ? undefined : site;
  const subjectOf = (sign: string): string => `${sign} ${partsOf(page.url).locale.join("/")}`;
  const given = own.data.currency as string | undefined;
  if (isStated(own, "currency")) {
    const sign = SHARED_SIGNS.find((sign) => fits(sign, given!));
    const belief = sign ? known?.about(CURRENCY, subjectOf(sign)) : undefined;
    const agrees = (belief?.claim ?? given) === given;
    const claim = belief?.state === "held" ? belief.claim : given;
    if (sign) known?.shows(CURRENCY, { subject: subjectOf(sign), agrees, claim });
    return;
  }
  const sign = bareSignOf(own);
  if (sign === undefined) return;
  const switcher = readSwitcher(page);
  const [subject, asked] = [subjectOf(sign), switcher.stated.length === 0 ? known : undefined];
  const belief = asked?.about(CURRENCY, subject);
  const isBelieved = belief?.state === "held";
  const listed = switcher.stated.length > 0 || given ? switcher.stated : switcher.offered;
  const fitting = isBelieved ? [belief.claim] : listed.filter((code) => fits(sign, code));
  const currency = fitting.length === 1 ? fitting[0] : given;
  if (!currency) asked?.waitsFor(CURRENCY, subject);
  else if (isBelieved && currency !== given) asked!.restsOn(CURRENCY, subject);
  else asked?.awaits(CURRENCY, subject, currency);
  if (currency === given) return;
  const offered = new Draft<Fields>(WEIGHTS);
  offered.offer(
    { currency },
    { source: isBelieved ? "template" : "text", text: `${sign} ${currency}` },
    isBelieved ? "as the site's other pages state" : "by the page's currency switcher",
  );
  for (const draft of drafts) draft.adopt(offered.candidates);
}

function fits(sign: string, currency: string): boolean {
  return currencyOf(sign, { currency }) === currency;
}

/** The sign of a price that does not say by itself which currency it is in. */
function bareSignOf(own: Resolution): string | undefined {
  const { data, evidence } = own;
  if (data.price === undefined || (evidence.currency?.source ?? "text") !== "text") return undefined;
  const [shown] = backersOf(own, "price").flatMap(({ candidate }) => findPrices(candidate.text).slice(0, 1));
  return shown && !shown.currency ? shown.text.replace(/[\d\s.,'’]*\d(?:[.,]\s?[-–—]+)?\s*/g, "") : undefined;
}
