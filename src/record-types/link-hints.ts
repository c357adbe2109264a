// How likely a link is to hold, or lead to, a type's items, from its address and its words.
import { CATALOGUE_SECTIONS, type Parameter } from "../parse/urls/url-parts.ts";

/** A link taken apart once, for all record types. */
export interface Clues {
  stems: string[];
  parameters: readonly Parameter[];
  text: string;
  endless: boolean;
  paging: boolean;
}

/** How items of one record type, and the lists that lead to them, show in links. */
export interface Signs {
  itemSections: ReadonlySet<string>;
  itemParameter: RegExp;
  itemSlug: RegExp;
  itemText: RegExp;
  isList(segment: string): boolean;
  listText: RegExp;
}

export const HINT = { item: 30, list: 15, secondSign: 5, filter: -10, aside: -20 } as const;

export const PRICE = /[£$€] ?\d|\d ?(?:[€£]|(?:eur|gbp|usd|chf|kr|pln|pcm|pw)\b)/;

const REORDERING = /sort|order|^dir$|^view$|^mode$|^display$|limit|per_?page|^print|^share|^currency$/;

const FILTERING = /filter|facet|colou?r|size|brand|material|price|stock|rating|bed|type|^m(?:in|ax)|^(?:f|q|tag)\b/;

const DATE_NAME = /date|^(?:year|month|week|day|ical)$/;

/** For a type whose items each have a page. Without `signs`, only sorting, filtering and paging count. */
export function itemLinkHint(clues: Clues, signs?: Signs): number {
  const { parameters, endless, paging } = clues;
  const hint = signs ? itemHint(signs, clues) : 0;
  const extras = parameters.filter(({ role }) => role === "other");
  if (extras.some(({ name }) => REORDERING.test(name) || DATE_NAME.test(name))) return HINT.aside;
  // An item's link may carry the search that found it. With one sign only, it may as well be a filtered list.
  if (endless && !paging && hint > HINT.item) return HINT.item - HINT.secondSign;
  if (endless && !paging && hint === HINT.item && !extras.some(({ name }) => FILTERING.test(name))) {
    return HINT.secondSign;
  }
  if (endless) return paging ? 0 : Math.max(HINT.filter - HINT.secondSign * extras.length, HINT.aside + HINT.filter);
  return paging ? HINT.list : hint;
}

function itemHint(signs: Signs, { stems, parameters, text }: Clues): number {
  const leaf = stems.at(-1) ?? "";
  // The innermost section decides: `/collections/bolts/products/m8` is an item, `/products/category/bolts` a list.
  const section = stems.findLastIndex((stem) => signs.itemSections.has(stem) || signs.isList(stem));
  const inItemSection = section >= 0 && signs.itemSections.has(stems[section]);
  const hasId = parameters.some(({ name, role }) =>
    role === "id" && (signs.itemParameter.test(name) || (inItemSection && /^(?:id|ref)$/.test(name)))
  );
  const byText = signs.itemText.test(text);
  if (hasId || (inItemSection && section < stems.length - 1)) return byText ? HINT.item + HINT.secondSign : HINT.item;
  const bySlug = signs.itemSlug.test(leaf);
  // In a catalogue, "Under £10" and `bolts-1042` are still lists.
  const below = stems.length - 1 - section;
  if (section >= 0 && (below === 0 || (CATALOGUE_SECTIONS.has(stems[section]) && (below === 1 || !byText)))) {
    return HINT.list;
  }
  if (byText || bySlug) {
    return byText && bySlug ? HINT.item + HINT.secondSign : byText ? HINT.item : HINT.item - HINT.secondSign;
  }
  return section >= 0 || signs.listText.test(text) ? HINT.list : 0;
}
