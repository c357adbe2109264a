// The stored reason codes in plain words, for the terminal and the console alike.
import type { Row } from "./schema.ts";
import type { Ban } from "./tables/sites.ts";
import type { UrlReason } from "./tables/urls.ts";

export const WHY_BANNED: Readonly<Record<Ban, string>> = {
  "opted-out": "it has opted out",
  "no-consent": "its owner's consent is not on record; `houseguest consent add` records it",
  "competitors-off": "it is a competitor's site, and budget.competitors is off",
  google: "it is a Google property",
  retired: "the policy no longer lists its seed",
};

/** The detail of a page that says nofollow, or that marks most of its links so. */
export const NOT_FOLLOWED = "its links are not followed, because of nofollow";

/** How the details of an alias and of a duplicate begin. The address of their page follows. */
export const ALIAS_OF = "of ";
export const DUPLICATE_OF = "its page is ";

/** The page that a URL has turned out to be another address of. */
export function pageNamedBy({ reason, detail, redirect_to }: Partial<Row<"urls">>): string | undefined {
  if (reason === "duplicate" || reason === "alias") return /https?:.*/.exec(detail ?? "")?.[0];
  return reason === "redirect" ? redirect_to ?? undefined : undefined;
}

/** The detail of a redirect that sets a cookie, and of a loop that holds one. */
export const SETS_COOKIE = "it redirects, and sets a cookie";
export const NEEDS_COOKIES = "the site needs cookies, which are never sent";

const WORDS: Readonly<Record<UrlReason, string>> = {
  read: "read",
  "not-modified": "unchanged",
  redirect: "redirected",
  "redirect-loop": "redirects in a loop",
  "too-many-redirects": "redirects too many times",
  "not-a-page": "not a web page",
  "not-found": "not found",
  gone: "gone for good",
  "http-error": "answered with an error",
  throttled: "the site asked us to slow down",
  denied: "the site refused us",
  challenge: "a challenge page",
  login: "leads to a login",
  "login-wall": "a login wall",
  noindex: "says noindex",
  duplicate: "a duplicate of another page",
  disallowed: "disallowed by robots.txt",
  excluded: "left out by scope.include or scope.exclude",
  "past-max-depth": "deeper than scope.max_depth",
  "out-of-scope": "leads outside the scope",
  action: "a link that acts, leads to an account, or carries a preview or token",
  media: "a picture or other file, which is never downloaded",
  "repeating-path": "its path repeats itself",
  alias: "passed over as another address",
  "nothing-new": "it said nothing new, so the budget is not spent on it again",
  capped: "one of a run of pages that gave nothing new",
  "private-address": "a private address",
  "dns-failure": "its host's name could not be looked up",
  "connection-failure": "the connection failed",
  "tls-failure": "its HTTPS certificate or handshake failed",
  timeout: "took too long",
  "headers-too-large": "its headers are too large",
  "cut-off": "its body was cut off",
  "body-too-large": "its body is too large",
  "bad-encoding": "its compression is broken",
  unreadable: "unreadable",
  "too-deep": "its tags are nested too deeply",
  "too-many-elements": "it has too many elements",
  "extractor-error": "an extractor failed on it",
  "lease-lost": "given up, because this process lost the site's lease",
};

export function wordsFor(
  { reason, status, detail }: { reason: UrlReason | null; status?: number | null; detail?: string | null },
): string {
  if (reason === null) return "not fetched yet";
  if (detail === NEEDS_COOKIES) return `${WORDS[reason]}: ${NEEDS_COOKIES}`;
  return reason === "http-error" && status ? `answered with HTTP ${status}` : WORDS[reason];
}
