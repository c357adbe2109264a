/** Whose site an advert is on. */
import { domainWordOf } from "../../extract/region.ts";
import type { Page } from "../../parse/page.ts";
import { unaccented, wordsOf } from "../../parse/values/text.ts";
import { PORTAL, PORTAL_HINT } from "./vocabulary/people.ts";

/** Whether the site's domain is made from the name: all of it, or just its first word or its initials. */
export function isSpelledByHost(name: string, url: URL, wholly = false): boolean {
  const domain = domainWordOf(url);
  const spelled = (text: string): string[] =>
    wordsOf(unaccented(text.replace(/(?:\.[a-z]{2,3}){1,2}$|’s$/i, "")))
      .filter((word) => word !== "the");
  const words = spelled(name);
  if (words.length === 0) return false;
  if ([words, spelled(name.replace("&", "and"))].some((all) => domain.includes(all.join("")))) return true;
  return !wholly && (domain.startsWith(words[0]) && words[0].length > 2 ||
    words.length > 1 && domain.startsWith(words.map((word) => word[0]).join("")));
}

/** A portal carries other firms' adverts. A large agent's own site can read like one, and is "unsure". */
export function kindOfSite(page: Page): "portal" | "unsure" | "own" {
  const says = (words: RegExp): boolean => page.lines.some(({ text }) => text.length < 200 && words.test(text));
  if (says(PORTAL)) return "portal";
  const goesByDomain = /\w\.(?:com|net|co\.[a-z]{2}|[a-z]{2})\b/.test(`${page.meta("og:site_name")} ${page.title}`);
  return goesByDomain || says(PORTAL_HINT) ? "unsure" : "own";
}
