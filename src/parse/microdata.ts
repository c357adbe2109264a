import type { Element } from "domhandler";
import { contains } from "./elements.ts";
import { Item } from "./item.ts";
import { collapseSpaces } from "./lines.ts";
import type { Page } from "./page.ts";

/** Microdata and RDFa Lite are one idea under different attribute names. */
const SYNTAXES = [
  { source: "microdata", scope: "itemscope", type: "itemtype", id: "itemid", property: "itemprop" },
  { source: "rdfa", scope: "typeof", type: "typeof", id: "resource", property: "property" },
] as const;

const MAX_NAMES = 8;

/** Every microdata item and then every RDFa item, each in document order. */
export function readInlineItems(page: Page): Item[] {
  return SYNTAXES.flatMap((syntax) => {
    const items: Item[] = [];
    const open: Item[] = [];
    for (const element of page.annotated) {
      const { attribs } = element;
      while (open.length > 0 && !contains(open.at(-1)!.element!, element)) open.pop();
      const owner = open.at(-1);
      const names = attribs[syntax.property]?.trim().split(/\s+/, MAX_NAMES) ?? [];
      if (attribs[syntax.scope] !== undefined || attribs[syntax.type] !== undefined) {
        const item = new Item(syntax.source, element);
        item.id = attribs[syntax.id];
        for (const type of attribs[syntax.type]?.split(/\s+/) ?? []) item.addType(type);
        for (const name of names) owner?.adopt(name, item, element);
        items.push(item);
        open.push(item);
      } else if (owner && names.length > 0) {
        const value = valueOf(element, page);
        for (const name of names) owner.add(name, value, element);
      }
    }
    return items;
  });
}

function valueOf(element: Element, page: Page): string {
  const { attribs } = element;
  const stated = attribs.content ?? attribs.datetime ?? attribs.value;
  if (stated !== undefined) return collapseSpaces(stated);
  const address = attribs.href ?? attribs.src ?? attribs.resource;
  // By the standard a link's value is its address, but `<a itemprop="brand">` means its words.
  const meansWords = element.name === "a" &&
    !/url|image|sameas|availability|item$/i.test(attribs.itemprop ?? attribs.property);
  if (address === undefined) return page.textOf(element);
  return (meansWords && page.textOf(element)) || (page.resolve(address)?.href ?? address);
}
