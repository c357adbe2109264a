// A false alarm stops a site for weeks, so a sign in the body counts only on a page that holds little else.
import { header, headerLines, type ResponseHeaders } from "../../core/http.ts";
import { longPattern } from "../../core/long-pattern.ts";
import { closest, rawTextOf } from "../html/elements.ts";
import { refreshTarget } from "../html/links.ts";
import type { Page } from "../page.ts";
import { checkVendorOf, returnsToken } from "../urls/check-urls.ts";
import { CHALLENGE_HEADERS, MARKS, type Suspect, WIDGETS } from "./vendors.ts";

/** The most links, and characters of text, for a page to count as each. */
export const SPARSE = { links: 12, characters: 2000 };
export const BLANK = { links: 2, characters: 200 };
const BARE_CHARACTERS = 600;

export const PRICE = /[£$€] ?\d|\d ?[€£]/;
const HUMAN_CHECK = longPattern("im")`
  \byou(?: are|['’]re) (?:a )?human\b|\bare you (?:a )?(?:human|robot)\b|\bnot a (?:ro)?bot\b
  |\b(?:human|bot) (?:verification|check)\b|^just a moment|^attention required|^robot or human`;
const BROWSER_CHECK = longPattern("i")`
  \b(?:checking|verifying) your browser(?: before|\.\.\.|…| and ip)|\bverifying (?:that )?you are (?:a )?human\b
  |\bchecking if the site connection is secure\b`;
/** The links that a check has beside the one that passes it. */
const SMALL_PRINT = /^\/$|privacy|terms|cookie|legal|imprint|impressum|\b(?:help|why|support)\b/i;
const SCRIPTED_MOVE = /\blocation(?:\.href|\.search)?\s*(?:=|\.(?:replace|assign)\()\s*["']([^"']{1,2000})["']/g;

/** The vendor whose header says that this response is a challenge, or sends us to one. It holds at any status. */
export function challengeInHeaders(headers: ResponseHeaders): string | undefined {
  const onward = header(headers, "location") ?? refreshTarget(header(headers, "refresh"));
  return CHALLENGE_HEADERS.find(({ name, value }) => headerLines(headers, name).some((line) => value.test(line)))
    ?.vendor ?? (onward ? checkVendorOf(onward) : undefined);
}

/** The vendor of the challenge that this page is, or what shows it to be one. `refresh` is the header of that name. */
export function challengeInBody(page: Page, status: number, refresh?: string): string | undefined {
  if (!isSparse(page)) return undefined;
  const suspect = suspectOf(page, status);
  const refreshes = [...page.metas("refresh"), refresh].flatMap((line) => resolved(page, refreshTarget(line)));
  return markedVendor(suspect) ?? refreshes.map(({ href }) => checkVendorOf(href)).find(Boolean) ??
    widgetVendor(suspect) ?? unnamedCheck(suspect, refreshes);
}

/** Only such a page can be a challenge. */
export function isSparse(page: Page): boolean {
  return holdsAtMost(page, SPARSE);
}

function markedVendor(suspect: Suspect): string | undefined {
  const { page, code, headings } = suspect;
  return MARKS.find((mark) =>
    (mark.id && page.byId(mark.id)) || mark.code?.test(code) || mark.heading?.test(headings) || mark.shows?.(suspect)
  )?.vendor;
}

function widgetVendor({ page, status, code, headings }: Suspect): string | undefined {
  // Without one of these, a widget is guarding a contact form.
  if (!(status >= 400 && !isMissing(status)) && !HUMAN_CHECK.test(headings)) return undefined;
  const names = page.elements.map(({ name, attribs }) => `${name} ${attribs.class ?? ""}`).join(" ");
  return WIDGETS.find((widget) => names.includes(widget.name) || widget.code.test(code))?.vendor;
}

/** The general guard: what any check does, whoever made it. */
function unnamedCheck({ page, status, isBlank, code, words }: Suspect, refreshes: URL[]): string | undefined {
  // A redirect's body repeats its `Location`, which may well carry a session id that we do not know.
  if ((status >= 300 && status < 400) || isMissing(status) || PRICE.test(words)) return undefined;
  const isTokenReturn = (to: URL): boolean => returnsToken(page.url, to);
  if (refreshes.some(isTokenReturn)) return "it refreshes with a new token";
  if (words.length > BARE_CHARACTERS) return undefined;

  const scripts = page.byTag("script");
  const links = page.byTag("a").flatMap(({ attribs }) => resolved(page, attribs.href))
    .filter(({ hostname, href }) => hostname === page.url.hostname && href.split("#")[0] !== page.url.href);
  const moves = [...code.matchAll(SCRIPTED_MOVE)].flatMap(([, to]) => resolved(page, to));
  const frames = page.byTag("iframe").flatMap(({ attribs }) => resolved(page, attribs.src));
  const others = links.filter((link) => !isTokenReturn(link) && !checkVendorOf(link.href));
  if (others.some(({ pathname }) => !SMALL_PRINT.test(pathname))) return undefined;
  if (links.length > others.length) return "its only way on is a link with a new token";
  if (moves.some(isTokenReturn) || frames.some(isTokenReturn)) return "it reloads with a new token";
  if (BROWSER_CHECK.test(words) && scripts.length + refreshes.length > 0) return "it says that it checks the browser";
  const setsCookie = isBlank && links.length === 0 && scripts.every(({ attribs }) => !attribs.src) &&
    /\bdocument\.cookie\s*=[^=]/.test(code);
  return setsCookie && /\blocation\.reload\(/.test(code) ? "its script sets a cookie and reloads" : undefined;
}

function suspectOf(page: Page, status: number): Suspect {
  const code = [
    ...page.byTag("script").filter(({ attribs }) => !attribs.type?.includes("json"))
      .map((script) => `${script.attribs.src ?? ""} ${rawTextOf(script)}`),
    ...page.byTag("iframe").map(({ attribs }) => attribs.src),
    ...page.byTag("link").filter(({ attribs }) => attribs.rel === "stylesheet").map(({ attribs }) => attribs.href),
    ...page.byTag("form").map(({ attribs }) => attribs.action),
  ].join("\n");
  const fallback = page.byTag("noscript").length === 0 ? [] : page.elements
    .filter((element) => element.name !== "script" && closest(element, ({ name }) => name === "noscript", 4))
    .map(rawTextOf);
  const words = [page.text, ...fallback].join("\n").trim();
  return { page, status, isBlank: holdsAtMost(page, BLANK), code, headings: headingsOf(page), words };
}

function resolved(page: Page, address: string | undefined): URL[] {
  const url = address && page.resolve(address);
  return url ? [url] : [];
}

/** Links are counted first, which spares an ordinary page the cost of laying out its text. */
function holdsAtMost(page: Page, most: { links: number; characters: number }): boolean {
  return page.byTag("a").length <= most.links && page.text.length <= most.characters;
}

/** A site's own "not found" page may carry any of its forms. */
export function isMissing(status: number): boolean {
  return status === 404 || status === 410;
}

export function headingsOf(page: Page): string {
  const [heading] = page.byTag("h1");
  return `${page.title ?? ""}\n${heading ? page.textOf(heading) : ""}`;
}
