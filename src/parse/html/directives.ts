import { parseDate } from "../../core/dates.ts";
import { headerLines, type ResponseHeaders } from "../../core/http.ts";
import type { Directives } from "../../core/links.ts";
import type { Page } from "../page.ts";

const UNRESTRICTED: Directives = { noindex: false, nofollow: false };
const DATE_CHARACTERS = 64;

/** A word, and any colon after it. A preview setting takes its value along, since that value can be `none`. */
const TOKEN = /max-[\w-]+(?:\s*[:=]\s*[\w-]*)?|([\w*./-]+)(\s*:)?/gi;

/** What the `X-Robots-Tag` lines ask of this bot. */
export function headerDirectives(headers: ResponseHeaders, botName: string): Directives {
  return directivesIn(headerLines(headers, "x-robots-tag"), botName);
}

/** What the page's meta tags ask of this bot, wherever in the page they stand. */
export function metaDirectives(page: Page, botName: string): Directives {
  return directivesIn(["robots", "x-robots-tag", botName].flatMap((name) => page.metas(name)), botName);
}

/** Restrictions add up. */
export function combineDirectives(a: Directives, b: Directives): Directives {
  const combined: Directives = { noindex: a.noindex || b.noindex, nofollow: a.nofollow || b.nofollow };
  const unavailableAt = Math.min(a.unavailableAt ?? Infinity, b.unavailableAt ?? Infinity);
  return unavailableAt === Infinity ? combined : { ...combined, unavailableAt };
}

function directivesIn(lines: readonly string[], botName: string): Directives {
  const ourNames = ["*", "robots", botName.toLowerCase()];
  let directives = { ...UNRESTRICTED };
  for (const line of lines) {
    // A bot's name holds until the next name, or the end of the line.
    let isForUs = true;
    for (const { 0: token, 1: spelled = "", 2: colon, index } of line.matchAll(TOKEN)) {
      const word = spelled.toLowerCase();
      const after = index + token.length;
      const restriction = restrictionOf(word, line.slice(after, after + DATE_CHARACTERS));
      if (restriction && isForUs) directives = combineDirectives(directives, restriction);
      // The hour in a date also ends in a colon, but starts with a digit.
      else if (!restriction && colon && /^\D/.test(word)) isForUs = ourNames.includes(word.split("/", 1)[0]);
    }
  }
  return directives;
}

function restrictionOf(word: string, following: string): Directives | undefined {
  switch (word) {
    case "noindex":
      return { ...UNRESTRICTED, noindex: true };
    case "nofollow":
      return { ...UNRESTRICTED, nofollow: true };
    case "none":
      return { noindex: true, nofollow: true };
    case "unavailable_after":
      return { ...UNRESTRICTED, unavailableAt: parseDate(following) };
  }
}
