import type { Element } from "domhandler";
import { between, contains, positionOf } from "../html/elements.ts";
import { collapseSpaces } from "../html/lines.ts";
import { Item } from "./item.ts";

/** Microdata and RDFa Lite are one idea under different attribute names. */
const SYNTAXES = [
  { source: "microdata", scope: "itemscope", type: "itemtype", id: "itemid", property: "itemprop" },
  { source: "rdfa", scope: "typeof", type: "typeof", id: "resource", property: "property" },
] as const;

const MAX_NAMES = 8;
/** A property inside another's text has its words read again, so only this many levels count. */
const MAX_NESTED_TEXTS = 4;
/** How many elements a page's `itemref` attributes may visit. */
const REFERENCE_BUDGET = 50_000;

/** What is needed of a `Page`. */
interface AnnotatedPage {
  annotated: readonly Element[];
  byId(id: string): Element | undefined;
  resolve(address: string): URL | undefined;
  textOf(element: Element): string;
}

/** Every microdata item and then every RDFa item. */
export function readInlineItems(page: AnnotatedPage): Item[] {
  return page.annotated.length > 0 ? SYNTAXES.flatMap((syntax) => itemsIn(page, syntax)) : [];
}

function itemsIn(page: AnnotatedPage, { source, scope, type, id, property }: typeof SYNTAXES[number]): Item[] {
  const items = new Map<Element, Item>();
  const values = new Map<Element, string>();
  /** The properties whose text was last read, outermost first. */
  const texts: Element[] = [];
  let budget = REFERENCE_BUDGET;

  /** Gives each property to the scope around it. With a `referrer`, gives that item the properties that have none. */
  function readProperties(elements: readonly Element[], referrer?: Item): void {
    const open: Item[] = [];
    for (const element of elements) {
      while (open.length > 0 && !contains(open.at(-1)!.element!, element)) open.pop();
      const owner = referrer ? (open.length === 0 ? referrer : undefined) : open.at(-1);
      const isScope = element.attribs[scope] !== undefined || element.attribs[type] !== undefined;
      const item = isScope ? items.getOrInsertComputed(element, itemAt) : undefined;
      if (item) open.push(item);
      if (referrer) budget--;
      for (const name of owner && element.attribs[property]?.trim().split(/\s+/, MAX_NAMES) || []) {
        if (item && !referrer) owner!.adopt(name, item, element);
        else owner!.add(name, item ?? values.getOrInsertComputed(element, valueOf), element);
      }
    }
  }

  function itemAt(element: Element): Item {
    const item = new Item(source, element);
    item.id = element.attribs[id];
    for (const name of element.attribs[type]?.split(/\s+/) ?? []) item.addType(name);
    return item;
  }

  function valueOf(element: Element): string {
    const { attribs } = element;
    const stated = attribs.content ?? attribs.datetime ?? attribs.value;
    if (stated !== undefined) return collapseSpaces(stated);
    const address = attribs.href ?? attribs.src ?? attribs.resource;
    if (address === undefined) return textOf(element);
    // By the standard a link's value is its address, but `<a itemprop="brand">` means its words.
    const meansWords = element.name === "a" && !/url|image|sameas|availability|item$/i.test(attribs[property]);
    return (meansWords && textOf(element)) || (page.resolve(address)?.href ?? address);
  }

  function textOf(element: Element): string {
    while (texts.length > 0 && !contains(texts.at(-1)!, element)) texts.pop();
    return texts.push(element) > MAX_NESTED_TEXTS ? "" : page.textOf(element);
  }

  readProperties(page.annotated);
  for (const [element, item] of items) {
    for (const reference of element.attribs.itemref?.trim().split(/\s+/, MAX_NAMES) ?? []) {
      const target = page.byId(reference);
      if (!target || contains(target, element) || contains(element, target) || budget < 0) continue;
      readProperties(between(page.annotated, positionOf, target.startIndex!, target.endIndex!), item);
    }
  }
  return [...items.values()];
}
