// What a list says beyond its cards: how many items it has, and the addresses that only its scripts would follow.
import type { Link, ListCount } from "../../core/links.ts";
import { LIMITS } from "../../core/limits.ts";
import { longPattern } from "../../core/long-pattern.ts";
import { isTooLong, resolverFor } from "../../parse/html/address.ts";
import { namesOf, sizeOf } from "../../parse/html/elements.ts";
import { mayFollow } from "../../parse/html/links.ts";
import type { Page } from "../../parse/page.ts";
import { objectsIn } from "../../parse/structured/json.ts";
import { patternOf } from "../../parse/urls/patterns.ts";

const ADDRESS_ATTRIBUTE = /^(?:data-(?:[a-z-]{1,20}-)?(?:url|href|link|next|next-page)|(?:data-)?hx-get)$/;
const LOAD_MORE =
  /(?:load|show|view|see)[-_ ]?(?:more|next)|more (?:products|items|results|properties)|next[-_ ]?page|infinite/i;
const ADDRESS_KEY =
  /^(?:product|item|property|listing|details?|pdp|canonical)?_?(?:url|uri|href|link|path|permalink)$/i;
const NEXT_KEY = /^next_?(?:page)?_?(?:url|href|link)?$/i;
const ITEM_KEY = /price|^sku$|^bedrooms$/i;
const NAME_KEY = /(?:name|title|address)$/i;
const STATE_CHARACTERS = 1_500_000;

/** The addresses behind a "load more" button, and those of the items in the page's data. Nothing is ever guessed. */
export function scriptedLinks(page: Page): Link[] {
  const found: { address: unknown; next?: true }[] = [];
  for (const element of page.elements) {
    for (const name in element.attribs) {
      if (name.length < 6 || !ADDRESS_ATTRIBUTE.test(name) || !mayFollow(element)) continue;
      const words = `${name} ${namesOf(element)} ${sizeOf(element) < 6 ? page.textOf(element).slice(0, 80) : ""}`;
      if (LOAD_MORE.test(words) || name.includes("next")) found.push({ address: element.attribs[name], next: true });
    }
  }
  let budget = STATE_CHARACTERS;
  for (const state of page.state) {
    if (!/(?:url|uri|href|link|path|next)\\?["']?:/i.test(state.source) || (budget -= state.source.length) < 0) {
      continue;
    }
    // A framework's data is the page. Other scripts' settings name many pages that no visitor is led to.
    const isFramework = /(?:^|\.)__/.test(state.name);
    for (const { object } of objectsIn(state.value)) {
      const keys = Object.keys(object);
      const isItem = keys.some((key) => ITEM_KEY.test(key) || isFramework && NAME_KEY.test(key));
      for (const key of keys) {
        if (isItem && ADDRESS_KEY.test(key)) found.push({ address: object[key] });
        else if (isFramework && NEXT_KEY.test(key)) found.push({ address: object[key], next: true });
      }
    }
  }
  const resolve = resolverFor(page.base);
  return found.flatMap(({ address, next }) => {
    const url = typeof address === "string" && /^(?:https?:|[/?])[^\s{}[\]]*$/.test(address) && resolve(address);
    return url && url.startsWith(`${page.url.origin}/`) && !isTooLong(url) ? [{ url, ...next && { next } }] : [];
  }).slice(0, LIMITS.linksPerPage);
}

const NUMBER = String.raw`\d{1,3}(?:[,.]\d{3})+|\d{1,7}`;
const ITEMS = "(?:product|item|result|propert|home|listing|lot)";
/** "Showing 1-6 of 18", "Items 1 to 6 of 18 total", "You have viewed 6 of 18 products" or "18 properties found". */
const COUNT = new RegExp(
  longPattern()`
    (?:\b(?:showing|displaying|viewing|viewed|seen|items?|products?|results?|properties)\b\D{0,12}\d+(?: ?(?:[-–—]|to) ?\d+)?
    |^\d+ ?(?:[-–—]|to) ?\d+)(?: [a-z]+)? \(?(?:of|out of) `.source +
    `(${NUMBER})|^(?:there are |we found |found )?(${NUMBER}) ${ITEMS}\\w*(?: found| for sale| to rent|\\.)?$`,
  "i",
);
const NOT_ITEMS = /review|comment|post|article|photo|image|question|basket|cart|^(?:showing )?page/i;

/** Only for a page that has `cards`, since reviews and posts are counted too. `links` are those that it shows. */
export function countOf(page: Page, cards: number, links: readonly Link[]): ListCount | undefined {
  const said = page.lines.values().filter(({ text, region }) => region === "main" && text.length < 120)
    .map(({ text }) => NOT_ITEMS.test(text) ? null : COUNT.exec(text)).find(Boolean);
  const stated = Number(said?.slice(1).find(Boolean)?.replace(/\D/g, ""));
  if (cards === 0 || !(stated > cards)) return undefined;
  const leadsOn = links.some(({ url, next }) => next || patternOf(new URL(url)).paging);
  return { stated, stranded: leadsOn ? 0 : cards };
}
