import type { Card, Directives, Link, ListCount } from "../core/links.ts";
import { isTooLong, webAddress } from "./html/address.ts";
import { metaDirectives } from "./html/directives.ts";
import { isMostlyNofollow, linksOf } from "./html/links.ts";
import type { Page } from "./page.ts";
import { type Wall, wallOf } from "./walls.ts";

/** All that the crawl needs from a page besides its records. Plain data, whose strings are slices of the page. */
export interface Outline {
  /** Listed even when `directives` says not to follow them. */
  links: Link[];
  /** Some links were too long or too many. */
  linksCut: boolean;
  mostlyNofollow?: true;
  /** As the page states it, so it may name another site. */
  canonical?: string;
  /** From meta tags alone. */
  directives: Directives;
  wall?: Wall;
  /** Added for a page that gave no record. */
  cards?: Card[];
  count?: ListCount;
}

export function outlineOf(
  page: Page,
  { status, botName, refresh }: { status: number; botName: string; refresh?: string },
): Outline {
  const { links, cut } = linksOf(page);
  const canonical = webAddress(page.canonical?.href ?? "");
  return {
    links,
    linksCut: cut,
    ...isMostlyNofollow(page) && { mostlyNofollow: true },
    canonical: canonical && !isTooLong(canonical) ? canonical : undefined,
    directives: metaDirectives(page, botName),
    wall: wallOf(page, status, refresh),
  };
}
