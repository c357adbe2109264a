// Finds the cards of a list page on any template: a card is as much of the page as goes with one price and one item.
import { crc32 } from "node:zlib";
import { type ChildNode, Element } from "domhandler";
import type { Card } from "../../core/links.ts";
import { resolverFor } from "../../parse/html/address.ts";
import { closest, contains, parentOf } from "../../parse/html/elements.ts";
import type { Page } from "../../parse/page.ts";
import { forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { MAY_HOLD_SIGN, PRICE_CLASS, PRICES, STATES } from "./card-words.ts";

const MOST_CARDS = 500;
const MOST_PRICES = 8 * MOST_CARDS;
const CARD_ELEMENTS = 300;
/** Beside its item, a card links to a brand, a branch or its reviews. With more links than this, it is no one card. */
const CARD_LINKS = 6;
const PRICE_ELEMENTS = 8;
const TEXT_CHARACTERS = 2000;
const NOT_SHOWN = new Set(["script", "style", "noscript", "template", "option", "title", "textarea"]);

/** A card while it is being found: one element or, where the page wraps no card, a run of siblings. */
interface Spot {
  nodes: ChildNode[];
  url: string;
}

export function digestOf(text: string): number {
  return crc32(text) | 0;
}

export function cardsOf(page: Page): Card[] {
  const prices = pricesOn(page);
  if (prices.size === 0) return [];
  const links = new ItemLinks(page);
  let spots = spotsOf(prices, links);
  // "Plus shipping" stands beside every price, and is no item.
  for (const [url, same] of Map.groupBy(spots, (spot) => spot.url)) {
    if (same.length < 3 || same.length <= spots.length / 2) continue;
    links.ignore(url);
    spots = spotsOf(prices, links);
    break;
  }
  const cards = new Map<string, Card>();
  for (const nodes of widened(spots, links).slice(0, MOST_CARDS)) {
    const url = links.mainIn(nodes);
    if (url && !cards.has(url)) cards.set(url, { url, digest: digestOf(summaryOf(nodes, prices)) });
  }
  return [...cards.values()];
}

/** Each piece of text that holds or marks a price, in document order of their elements, with the price as written. */
function pricesOn(page: Page): Map<ChildNode, string> {
  const prices = new Map<ChildNode, string>();
  for (const element of page.elements) {
    if (prices.size >= MOST_PRICES) break;
    for (const node of element.children) {
      if (node.type !== "text" || node.data.length > TEXT_CHARACTERS || NOT_SHOWN.has(element.name)) continue;
      const price = MAY_HOLD_SIGN.test(node.data) ? signedPrices(node.data, element) : barePrice(node.data, element);
      if (price) prices.set(node, price);
    }
  }
  return prices;
}

/** The sign, the whole amount and the cents may each have an element of their own. */
function signedPrices(text: string, element: Element): string | undefined {
  const whole = closest(element, isPriceAlone, 2);
  return (whole ? textOf([whole], "") : text).match(PRICES)?.join(" ").replace(/\s+/g, "") ??
    text.match(PRICES)?.join();
}

function isPriceAlone(element: Element): boolean {
  return sizeOf(element) <= PRICE_ELEMENTS && /\d/.test(textOf([element], "")) &&
    !descend(element.children).some((node) => node instanceof Element && node.name === "a");
}

function barePrice(text: string, { attribs }: Element): string | undefined {
  return attribs.class && /^\s*\d[\d.,]*\s*$/.test(text) && PRICE_CLASS.test(attribs.class) ? text.trim() : undefined;
}

/** For each price, the least part of the page that also has a link to an item. */
function spotsOf(prices: ReadonlyMap<ChildNode, string>, links: ItemLinks): Spot[] {
  const holders = new Map<Element, Set<ChildNode>>();
  for (const price of prices.keys()) {
    let child = price;
    let holder = parentOf(price);
    while (holder && sizeOf(holder) <= CARD_ELEMENTS && links.in([holder]).size === 0) {
      [child, holder] = [holder, parentOf(holder)];
    }
    if (holder) holders.getOrInsertComputed(holder, () => new Set()).add(child);
  }
  const spots = [...holders].flatMap(([holder, priced]): Spot[] => {
    const runs = priced.size > 1 ? runsIn(holder, links).filter(({ nodes }) => nodes.some((n) => priced.has(n))) : [];
    if (runs.length > 1) return runs;
    const isCard = mayBeCard(holder, links);
    const url = isCard && links.mainIn([holder]);
    return url ? [{ nodes: [holder], url }] : [];
  }).sort((a, b) => firstOf(a).startIndex! - firstOf(b).startIndex!);
  // A banner's "free over £50" finds its link among the cards below it.
  return spots.filter((spot, index) =>
    !spots.slice(index + 1, index + 1 + CARD_LINKS).some((next) => holdsOther(firstOf(spot), spot, next))
  );
}

/** Cuts an element's children where each new link begins: `<dt><a>…</a></dt><dd>£4</dd>`. */
function runsIn(holder: Element, links: ItemLinks): Spot[] {
  const runs: Spot[] = [];
  for (const node of holder.children) {
    const url = node instanceof Element && sizeOf(node) <= CARD_ELEMENTS ? links.mainIn([node]) : undefined;
    if (url && url !== runs.at(-1)?.url) runs.push({ nodes: [node], url });
    else runs.at(-1)?.nodes.push(node);
  }
  return runs;
}

/** Grows each spot until it would meet another item's, to take in the picture, the title and the "sold" sash. */
function widened(spots: Spot[], links: ItemLinks): ChildNode[][] {
  const apart = spots.filter((spot, index) => spot.url !== spots[index - 1]?.url);
  return apart.map((spot, index) => {
    let nodes = spot.nodes;
    for (let parent = parentOf(firstOf(spot)); parent; parent = parentOf(parent)) {
      const meetsOther = holdsOther(parent, spot, apart[index - 1]) || holdsOther(parent, spot, apart[index + 1]);
      if (meetsOther || !mayBeCard(parent, links)) break;
      nodes = [parent];
    }
    return nodes;
  });
}

/** The whole page is none, or the basket's total would be a card's price. */
function mayBeCard(element: Element, links: ItemLinks): boolean {
  return sizeOf(element) <= CARD_ELEMENTS && element.parent !== null && !/^(?:html|body)$/.test(element.name) &&
    links.in([element]).size <= CARD_LINKS;
}

function holdsOther(element: Element, spot: Spot, other: Spot | undefined): boolean {
  return other !== undefined && other.url !== spot.url && contains(element, firstOf(other));
}

function summaryOf(nodes: ChildNode[], prices: ReadonlyMap<ChildNode, string>): string {
  const amounts = new Set<string | undefined>();
  let words = "";
  for (const node of descend(nodes)) {
    amounts.add(prices.get(node));
    if (node.type === "text") words += ` ${node.data.slice(0, TEXT_CHARACTERS).trim()}`;
    else if (node instanceof Element) words += ` , ${node.attribs.class ?? ""} , ${node.attribs.alt ?? ""} ,`;
  }
  amounts.delete(undefined);
  return [...amounts, ...new Set(words.toLowerCase().replace(/[-_\s]+/g, " ").match(STATES))].join("|");
}

/** The links that could lead to an item. Each is worked out only once a price is found near it. */
class ItemLinks {
  readonly #resolve: (reference: string) => string | undefined;
  readonly #byReference = new Map<string, string | undefined>();
  #ignored?: string;

  constructor(private readonly page: Page) {
    this.#resolve = resolverFor(page.base);
  }

  ignore(url: string): void {
    this.#ignored = url;
  }

  in(nodes: ChildNode[]): Map<string, Element[]> {
    const found = new Map<string, Element[]>();
    for (const element of nodes.filter((node) => node instanceof Element)) {
      for (const anchor of element.name === "a" ? [element] : this.page.byTag("a", element)) {
        const { href = "", rel = "" } = anchor.attribs;
        const url = rel.includes("nofollow") ? undefined : this.#byReference.getOrInsertComputed(href, this.#itemAt);
        if (url && url !== this.#ignored) found.getOrInsertComputed(url, () => []).push(anchor);
      }
    }
    return found;
  }

  /** The item's own link is the one on its picture and its title, and is often given twice. */
  mainIn(nodes: ChildNode[]): string | undefined {
    const links = [...this.in(nodes)];
    if (links.length < 2) return links[0]?.[0];
    const weights = links.map(([, anchors]) => anchors.reduce((sum, anchor) => sum + this.#weightOf(anchor), 0));
    return links[weights.indexOf(Math.max(...weights))][0];
  }

  #weightOf(anchor: Element): number {
    const isTitle = closest(anchor, ({ name }) => /^h[1-6]$/.test(name), 2) ||
      ["h2", "h3", "h4", "h5"].some((name) => this.page.byTag(name, anchor).length > 0);
    const length = sizeOf(anchor) <= PRICE_ELEMENTS ? textOf([anchor], " ").trim().length : Infinity;
    return 1 + (isTitle ? 2 : 0) + Math.min(1, this.page.byTag("img", anchor).length) + Math.min(1, length / 40);
  }

  readonly #itemAt = (reference: string): string | undefined => {
    const address = reference && reference[0] !== "#" ? this.#resolve(reference) : undefined;
    const home = `${this.page.url.origin}/`;
    if (!address?.startsWith(home) || address === home) return undefined;
    const url = tidyUrl(address);
    return url === this.page.url.href || forbiddenReason(new URL(url)) ? undefined : url;
  };
}

function firstOf({ nodes }: Spot): Element {
  return nodes[0] as Element;
}

function sizeOf(element: Element): number {
  return element.endIndex! - element.startIndex! + 1;
}

function descend(nodes: readonly ChildNode[], into: ChildNode[] = []): ChildNode[] {
  for (const node of nodes) {
    if (!(node instanceof Element)) into.push(node);
    else if (!NOT_SHOWN.has(node.name)) descend(node.children, (into.push(node), into));
  }
  return into;
}

function textOf(nodes: readonly ChildNode[], between: string): string {
  return descend(nodes).map((node) => node.type === "text" ? node.data.slice(0, TEXT_CHARACTERS) : "").join(between);
}
