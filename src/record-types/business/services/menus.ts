import type { Element } from "domhandler";
import { withoutWww } from "../../../core/site.ts";
import type { Cues } from "../../../extract/candidates.ts";
import type { ItemRegion } from "../../../extract/region.ts";
import { closest, parentOf } from "../../../parse/html/elements.ts";
import { type Anchor, anchorsOf, isInPost } from "../region.ts";
import type { Cue } from "../weights.ts";
import { cleanServiceName } from "./service-names.ts";
import { OTHER_SECTION, SERVICES_FOLDER, SERVICES_HEADING, WORK } from "./vocabulary.ts";

export interface Mention {
  name: string;
  cues: Cues<Cue>;
}

/** The site's links to its services: under a "Services" entry, in such a folder, or in a menu that names work. */
export function linkedServices(site: ItemRegion): Mention[] {
  const entries = anchorsOf(site.page).flatMap((anchor) => {
    const name = cleanServiceName(anchor.text);
    const path = name && innerPath(site, anchor);
    if (!name || !path || isInPost(site.page, anchor.element)) return [];
    // A link in lower case is part of a sentence.
    if (/^\p{Ll}{2}/u.test(name) && !closest(anchor.element, isListItem, 1)) return [];
    const item = closest(anchor.element, isListItem, 3);
    return [{ name, path, item, menu: parentOf(item ?? anchor.element) }];
  });
  const labels = new Map<Element, string>();
  const labelOf = (item: Element): string => labels.getOrInsertComputed(item, () => firstWords(item));

  return [...Map.groupBy(entries, ({ menu }) => menu).values()].flatMap((menu) => {
    const parents = parentItems(menu[0].item).map(labelOf);
    const isUnderServices = parents.some((label) => SERVICES_HEADING.test(label));
    const isUnderOther = parents.length > 0 && OTHER_SECTION.test(parents[0]) && !SERVICES_HEADING.test(parents[0]);
    const namesWork = menu.filter(({ name }) => WORK.test(name)).length >= Math.max(2, menu.length / 3);
    return menu.flatMap(({ name, path }): Mention[] => {
      if (isUnderOther) return [];
      const isWork = WORK.test(name);
      const bonus = isWork && "names a kind of work";
      if (isUnderServices) return [{ name, cues: ["in the menu of services", bonus] }];
      if (OTHER_SECTION.test(path.replace(/[^/]*\/?$/, ""))) return [];
      if (SERVICES_FOLDER.test(path)) return [{ name, cues: ["links to a service's page", bonus] }];
      if (name.split(" ").length > 5) return [];
      if (namesWork) {
        return [{ name, cues: ["under a heading for services, or in a menu of work", bonus && [bonus, 2]] }];
      }
      return isWork ? [{ name, cues: ["a link that names work"] }] : [];
    });
  });
}

/** The path of a link to another of the site's pages than its home. */
function innerPath({ page }: ItemRegion, { href }: Anchor): string | undefined {
  const url = href ? page.resolve(href) : undefined;
  if (!url || withoutWww(url.hostname) !== withoutWww(page.url.hostname)) return undefined;
  return url.pathname === "/" && !url.search && !url.hash ? undefined : url.pathname.slice(0, 200);
}

function isListItem({ name }: Element): boolean {
  return name === "li";
}

/** The entries that a menu item drops down from, nearest first. */
function parentItems(item: Element | undefined, levels = 3): Element[] {
  const list = item && parentOf(item);
  const parent = list && levels > 0 ? closest(list, isListItem, 6) : undefined;
  return parent ? [parent, ...parentItems(parent, levels - 1)] : [];
}

function firstWords(element: Element, depth = 5): string {
  for (const child of element.children.slice(0, 6)) {
    const words = "data" in child
      ? child.data.slice(0, 300).trim()
      : depth > 0
      ? firstWords(child as Element, depth - 1)
      : "";
    if (words) return words;
  }
  return "";
}
