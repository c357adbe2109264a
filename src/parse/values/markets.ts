import { longPattern } from "../../core/long-pattern.ts";
import { withoutWww } from "../../core/site.ts";
import { partsOf } from "../urls/url-parts.ts";

/** Parameters that choose a currency, a language or a country. */
const MARKET_PARAMETER = longPattern()`
  ^(?:(?:set|select|change|switch|id|wmc|aelia_cs)[_-]?)?(?:_{0,3}store|cur|curr|currency|lang|language|locale|hl
  |country|market|region)(?:[_-]?(?:code|id|iso))?$`;
/** `/ja-jp/` or `/usd/`, beyond the first segments that `partsOf` knows. */
const MARKET_SEGMENT =
  /^(?:[a-z]{2}[-_][a-z]{2}|ja|jp|zh|cn|ko|ru|tr|ar|el|hu|ro|usa|intl|int|gbp|usd|eur|cad|aud|chf)$/;

/** What an address says of the country, language or currency that its page is for. Empty if it says nothing. */
export function marketMarks(url: URL): string {
  const { locale, segments, parameters } = partsOf(url);
  const folder = MARKET_SEGMENT.test(segments[0] ?? "") ? [segments[0]] : [];
  const chosen = parameters.filter(({ name, value }) => value && MARKET_PARAMETER.test(name));
  return [...locale, ...folder, ...chosen.map(({ name, value }) => `${name}=${value}`).sort()].join(" ");
}

/** The host with those marks, since a site may also give each market its own host. */
export function storefrontOf(address: string): string {
  const url = new URL(address);
  return `${withoutWww(url.hostname)} ${marketMarks(url)}`;
}
