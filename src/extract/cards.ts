// Finds the boxes that each offer another item, by their structure: they repeat, and each leads to a page of its own.
import type { Element } from "domhandler";
import { longPattern } from "../core/long-pattern.ts";
import {
  childrenOf,
  closest,
  contains,
  firstFrom,
  namesOf,
  parentOf,
  positionOf,
  rankOf,
  sizeOf,
} from "../parse/html/elements.ts";
import { type Line, runAt } from "../parse/html/lines.ts";
import type { Page } from "../parse/page.ts";
import type { Locale } from "../parse/values/currencies.ts";
import { once, pricesOn } from "./region.ts";

export interface FoundCard {
  box: Element;
  /** Missing only where the type names the card itself. */
  url?: URL;
}

export interface CardSearch {
  locale: Locale;
  /** The page's own item, which is in no card. */
  heading?: Line;
  /** What else than a price shows that a line may be a card's, such as "Sold". */
  standsForPrice?(line: Line): boolean;
  /** What tells a card that has no link from the next. */
  nameOf?(box: Element): string | undefined;
}

export const ITEM_PARAMETERS = ["id", "product_id", "products_id", "id_product", "productid", "pid", "product"];

const MAX_PRICED_LINES = 2000;
const MAX_ELEMENTS = 250;
const MAX_DEPTH = 10;
const MAX_LINKS = 10;
/** A long row of boxes that is no list would be compared again for each of its prices. */
const MAX_COMPARISONS = 50_000;
/** A file, a tool beside an item, or the page of its brand or its agent. */
const NO_ITEM = longPattern("i")`
  \.(?:jpe?g|png|gif|webp|pdf)$|[/=](?:product[-_]?)?(?:reviews?|questions?|wishlist|compare|cart|checkout)(?:[/.&=_]|$)
  |\/(?:mortgage|stamp-duty|contact|viewing|(?:[a-z]+-)?(?:calculator|fees))s?(?:-us)?\/?(?:\?|$)
  |\/(?:brands?|manufacturers?|agents?|agency|branch(?:es)?|offices?|author)\/[^/]*\/?$`;
const INVITATION =
  /^(?:(?:view |see )?(?:more |full |further |property )?details|view (?:property|home|lot|product))\W*$/i;
/** Weaker, since a link about delivery or finance may say the same. */
const NAMING = /^(?:more info\w*|(?:read|find out) more|view)\W*$|\b(?:road|street|lane)$/i;
const ADDRESS = /\p{Ll}, \p{Lu}/u;
const PLACE_IN_LIST = /\b(?:first|last|odd|even)\b|\S*(?:Odd|Even)\b/g;

/** The host is ignored, since mirrors and staging copies keep the original's markup. */
export function isOwnAddress(url: URL, page: Page): boolean {
  const path = ({ pathname }: URL): string => pathname.replace(/\/$/, "").toLowerCase();
  const idsOf = ({ searchParams }: URL): string =>
    [...ITEM_PARAMETERS, "p", "ref", "property_id", "listing_id"].map((name) => searchParams.get(name)).join();
  return [page.url, page.canonical].some((own) => own && path(url) === path(own) && idsOf(url) === idsOf(own));
}

export function isPriced(line: Line, locale: Locale): boolean {
  const { text, runs } = line;
  if (text.length > 200 || !/\d/.test(text)) return false;
  // Some shops draw the sign with a style sheet.
  return pricesOn(line, locale).length > 0 ||
    runs.some(({ start, end, element }) =>
      /^[\d.,]+p?$/.test(text.slice(start, end)) && /price/.test(namesOf(element))
    );
}

/** Finds a page's cards: all of them, or only as many as it takes to answer for one box. */
export class Cards {
  readonly #leads = new Map<Element, Lead | undefined>();
  readonly #rows = new Map<Element, Map<string, Element[]>>();
  readonly #inRow = new Map<Element[], Set<Element>>();
  #comparisons = 0;

  constructor(private readonly page: Page, private readonly search: CardSearch) {}

  /** In document order. None holds another. */
  all(): FoundCard[] {
    return this.#around(this.page.lines).map((box) => ({ box, url: this.#leadOf(box)?.url }));
  }

  /** Only the outermost small box around it, and that box's like siblings, have a say. */
  has(element: Element): boolean {
    if (!this.#isSmall(element) || !(this.search.nameOf || holdsLink(this.page, element))) return false;
    const row = this.#alike(closest(element, (box) => !this.#isSmall(parentOf(box)!))!);
    return this.#inRow.getOrInsertComputed(row, () => {
      const { lines } = this.page;
      // A line may start before a box and have its price inside it.
      const near: Line[] = [];
      for (const box of row) {
        const first = Math.max(firstFrom(lines, startOf, box.startIndex!) - 1, (near.at(-1)?.index ?? -1) + 1);
        for (let at = first; at < lines.length && lines[at].position <= box.endIndex!; at++) near.push(lines[at]);
      }
      return new Set(this.#around(near));
    }).has(element);
  }

  #around(lines: readonly Line[]): Element[] {
    const { page, search: { locale, standsForPrice } } = this;
    const boxes = new Set<Element>();
    const priced = lines.filter((line) => isPriced(line, locale) || standsForPrice?.(line));
    for (const line of priced.slice(0, MAX_PRICED_LINES)) {
      const start = runAt(line, pricesOn(line, locale)[0]?.start ?? 0).element;
      if (closest(start, (box) => boxes.has(box), MAX_DEPTH)) continue;
      let found: Element[] = [];
      for (let box = start, depth = 0; depth < MAX_DEPTH && this.#isSmall(box); box = parentOf(box)!, depth++) {
        const list = this.#listAround(box);
        if (list.length > 0 && (isPriced(line, locale) || page.linesIn(box).length > 2)) {
          found = list;
          break;
        }
        const lead = this.#leadOf(box);
        if (lead?.isPlain && (found.length === 0 || lead.url.href === this.#leadOf(found[0])!.url.href)) found = [box];
      }
      for (const box of found) boxes.add(box);
    }
    return [...boxes].sort((a, b) => positionOf(a) - positionOf(b))
      .filter((box, at, all) => !(all[at + 1] && contains(box, all[at + 1])));
  }

  /** A box with its like siblings, if they have other subjects. Two rows of one item seldom lead to one depth. */
  #listAround(box: Element): Element[] {
    const { nameOf } = this.search;
    const subjectOf = (box: Element): string | undefined => nameOf?.(box) ?? this.#leadOf(box)?.url.href;
    const alike = nameOf || holdsLink(this.page, box) ? this.#alike(box) : [];
    if (alike.length < 2 || !subjectOf(box) || (this.#comparisons += alike.length) > MAX_COMPARISONS) return [];
    const own = this.#leadOf(box);
    const isAlike = (twin?: Lead): boolean =>
      !!twin && (twin.isOffer || twin.isNamed) && !twin.paths.isDisjointFrom(own!.paths);
    const list = alike.filter((twin) => nameOf?.(box) ? nameOf(twin) : isAlike(this.#leadOf(twin)));
    const isRival = (twin: Element): boolean =>
      subjectOf(twin) !== subjectOf(box) &&
      (this.#leadOf(twin)?.isNamed && list.length > 2 || depthOf(this.#leadOf(twin)) === depthOf(own));
    return list.includes(box) && list.some(isRival) ? list : [];
  }

  #alike(box: Element): Element[] {
    const rowsIn = (parent: Element): Map<string, Element[]> =>
      Map.groupBy(childrenOf(parent).filter((child) => this.#isSmall(child)), templateOf);
    return this.#rows.getOrInsertComputed(parentOf(box)!, rowsIn).get(templateOf(box))!;
  }

  #isSmall(box: Element): boolean {
    const { heading } = this.search;
    return !!box.parent && sizeOf(box) <= MAX_ELEMENTS && box.name !== "body" &&
      !(heading && contains(box, heading.runs[0].element));
  }

  #leadOf(box: Element): Lead | undefined {
    if (!holdsLink(this.page, box)) return undefined;
    return this.#leads.getOrInsertComputed(box, () => leadIn(this.page, box, this.search.locale));
  }
}

function holdsLink(page: Page, box: Element): boolean {
  const links = page.byTag("a");
  const next = links.at(firstFrom(links, positionOf, positionOf(box)));
  return next !== undefined && contains(box, next);
}

export function templateOf({ name, attribs }: Element): string {
  const all = attribs.class ?? "";
  const kept = /first|last|[oO]dd|[eE]ven/.test(all) ? all.replace(PLACE_IN_LIST, "") : all;
  return `${name} ${/^[^\s\d]*/.exec(kept.trimStart())![0]}`;
}

const startOf = (line: Line): number => line.position;
const depthOf = (lead?: Lead): number => lead?.url.pathname.split("/").length ?? 0;

interface Lead {
  url: URL;
  /** The tags from the box down to each link to that page. They are the same in every card of a list. */
  paths: Set<string>;
  /** The box has a price. */
  isOffer: boolean;
  /** The link is a picture, a heading or an invitation. */
  isNamed: boolean;
  /** The box is a card even with no list around it. */
  isPlain: boolean;
}

/** Where a box's picture, its heading or the words before its price lead. A later link is about delivery or the like. */
export function leadIn(page: Page, box: Element, locale: Locale): Lead | undefined {
  const links = (box.name === "a" ? [box] : page.byTag("a", box).slice(0, MAX_LINKS))
    .filter((link) => itemAddress(page, link));
  if (links.length === 0) return undefined;
  const lines = page.linesIn(box);
  const priced = lines.slice(0, 30).find((line) => isPriced(line, locale));
  const price = priced && runAt(priced, pricesOn(priced, locale)[0]?.start ?? 0).element;
  const headings = lines.slice(0, 4).filter(({ element }) => rankOf(element) > 0);
  const rated = links.flatMap((link) => {
    const url = itemAddress(page, link)!;
    const isPictured = page.byTag("img", link).length > 0;
    const isHeading = headings.some(({ runs }) => contains(link, runs[0].element));
    const isBefore = !price || positionOf(link) <= positionOf(price) || link.parent === price;
    const words = wordsByLink(page).getOrInsertComputed(link, () => page.textOf(link).slice(0, 150));
    const isInviting = INVITATION.test(words);
    const isNamed = isPictured && isBefore || isHeading || isInviting || NAMING.test(words) || ADDRESS.test(words);
    return isBefore || isNamed ? [{ url, link, isPictured, isHeading, isBefore, isInviting, isNamed }] : [];
  });
  const worthOf = (same: typeof rated): number =>
    same.reduce((sum, link) => sum + 1 + +link.isPictured + 2 * +link.isHeading + +link.isBefore / 2, 0);
  const [best] = [...Map.groupBy(rated, ({ url }) => url.href).values()].sort((a, b) => worthOf(b) - worthOf(a));
  if (!best) return undefined;
  const isPictured = best.some(({ isPictured }) => isPictured);
  const isHeaded = lines.slice(0, 3).some(({ element }) => rankOf(element) > 1);
  const isPlain = best[0].link === box
    ? best[0].isNamed && lines.length > 0 || lines.length > 2
    : isPictured && best.length > 1 ||
      best.some(({ isHeading, isBefore, isInviting }) => isHeading && isBefore || isInviting && isHeaded) ||
      /Product$/.test(box.attribs.itemtype ?? "");
  return {
    url: best[0].url,
    paths: new Set(best.map(({ link }) => pathTo(link, box))),
    isOffer: !!priced,
    isNamed: best.some(({ isNamed }) => isNamed),
    isPlain: isPlain && best[0].url.host === page.base.host,
  };
}

// A link is met again in each box around it.
const wordsByLink = once((_: Page) => new Map<Element, string>());
const itemAddresses = once((_: Page) => new Map<string, URL | undefined>());

function itemAddress(page: Page, { attribs: { href = "#" } }: Element): URL | undefined {
  return itemAddresses(page).getOrInsertComputed(href, () => {
    const url = href[0] === "#" ? undefined : page.resolve(href);
    const isPage = url?.protocol.startsWith("http") && !NO_ITEM.test(url.pathname + url.search);
    return url && isPage && !isOwnAddress(url, page) ? url : undefined;
  });
}

function pathTo(inner: Element, box: Element): string {
  return inner === box ? "" : `${pathTo(parentOf(inner)!, box)} > ${templateOf(inner)}`;
}
