import { longPattern } from "../../core/long-pattern.ts";
import { siteOf } from "../../core/site.ts";
import { checkVendorOf } from "./check-urls.ts";
import {
  ACCOUNT,
  ACCOUNT_NOUNS,
  ACTION_PARAMETERS,
  BASKET_GOODS,
  BASKET_NOUNS,
  BASKET_PARENTS,
  BUY_COMMANDS,
  isCommand,
  LINK_COMMANDS,
  LOG_IN,
  LOG_OUT,
  ROOT_BASKET_NOUNS,
  ROUTING_PARAMETERS,
  squashed,
  VERBS,
} from "./forbidden-words.ts";
import {
  before,
  CATALOGUE_SECTIONS,
  EDITORIAL_SECTIONS,
  type Parameter,
  partsOf,
  PRODUCT_SECTIONS,
  PROPERTY_SECTIONS,
  SHOP_SECTIONS,
  stemOf,
  wordSet,
} from "./url-parts.ts";

export type ForbiddenReason = "login" | "action" | "media" | "repeating-path";

const IMAGES = "jpe?g|jfif|png|gif|webp|avif|heic|bmp|tiff?|svgz?|ico";
/** `.xml`, `.txt` and `.gz` are missing on purpose: sitemaps have those names. */
const FILE_NAME = new RegExp(
  `\\.(?:${IMAGES}|psd|eps|mp[34g]|mpeg|m4[av]|mov|avi|wmv|mkv|webm|flv|og[gv]|wav|flac|aac|m3u8|swf` +
    "|pdf|docx?|xls[xm]?|pp[ts]x?|od[tsp]|rtf|csv|epub|ics|vcf|kml|gpx|dwg|dxf|ste?p|stl|ige?s" +
    "|zip|rar|7z|tar|tgz|tar\\.gz|bz2|xz|exe|msi|dmg|apk|deb|rpm|jar|bin|css|m?js|json|wasm|woff2?|[to]tf|eot)$",
);
/** A script that serves a photo or a brochure: `/_next/image?url=front.jpg`. */
const SERVED_FILE = new RegExp(`\\.(?:${IMAGES}|pdf)$`);

/** Below these a word is the name of a product, a category or an article. */
const CONTENT_SECTIONS = new Set([...PRODUCT_SECTIONS, ...CATALOGUE_SECTIONS, ...EDITORIAL_SECTIONS, "services"]);
const LONGEST_COMMAND = 40;
const LONGEST_REPEAT = 8;

/** A script is named for its job, where a slug may be named for anything: `cart_add.php`, `login-form.aspx`. */
const SCRIPT_JOB = /^(?:(log(?:in|out|off)|account)|cart|basket|checkout|wishlist)[-_][a-z]+\.(?:php|aspx?|jsp|cfm)$/;
const OWN_BASKET = /^(?:shopping(?:basket|cart)|(?:basket|cart)?\d+(?:items?)?\d*)$/;
const NAMED_LOGIN = /^[a-z]+[-_]log(?:in|out)$/;

/** `/password` is a Shopify shop that is closed to the public. */
const LOGIN_AT_ROOT = wordSet("password connexion anmelden");
const LOGIN_LABELS = wordSet("login logon signin sso auth");
const SSO_HOST = longPattern()`
  ^(?:accounts\.google\.com|appleid\.apple\.com|accounts\.shopify\.com)$
  |^(?!www\.).+\.(?:okta\.com|auth0\.com|onelogin\.com|b2clogin\.com|ciamlogin\.com|amazoncognito\.com
  |cloudflareaccess\.com)$`;

/** Why a link must not be followed, if it must not. `text` is what a visitor reads on it. */
export function forbiddenReason(url: URL, text?: string): ForbiddenReason | undefined {
  return forbiddenEvenIfGiven(url, text) ?? (isOneOff(url) ? "action" : undefined);
}

/** The same for a seed or a sitemap. Those were handed to the bot, so a token in one is meant for it. */
export function forbiddenEvenIfGiven(url: URL, text?: string): ForbiddenReason | undefined {
  const { locale, segments, parameters } = partsOf(url);
  if (FILE_NAME.test(segments.at(-1) ?? "") || parameters.some(servesFile)) return "media";
  if (repeatsItself(locale.length > 0 ? [...locale, ...segments] : segments)) return "repeating-path";
  if (isSignOnService(url, parameters)) return "login";
  // Cloudflare answers for `/cdn-cgi/` itself, with e-mail decoders, checks, and a maze for bots that follow links there.
  if (segments[0] === "cdn-cgi" || checkVendorOf(url.href)) return "action";
  return pathReason(segments) ?? queryReason(parameters) ?? textReason(text, segments, parameters);
}

/** Whether a redirect to `url` asks for a login. Stricter than `forbiddenReason`, since a yes can stop a site. */
export function isLoginUrl(url: URL): boolean {
  const { segments, parameters } = partsOf(url);
  // With `prompt=none` the service only looks for a session, and sends any visitor straight back.
  if (parameters.some(({ name, value }) => name === "prompt" && value === "none")) return false;
  if (isSignOnService(url, parameters)) return true;
  if (segments.length === 1 && LOGIN_AT_ROOT.has(segments[0])) return true;
  const routes = parameters.filter(isRouting).map(({ value }) => routeOf(value));
  return [segments, ...routes].some((path) =>
    path.some((segment, index) =>
      segment === "wp-login.php" || (LOG_IN.has(squashed(stemOf(segment))) && !CONTENT_SECTIONS.has(path[index - 1]))
    )
  ) || parameters.some(({ name, value }) => name === "controller" && value === "authentication");
}

function isSignOnService({ hostname }: URL, parameters: readonly Parameter[]): boolean {
  const has = (wanted: string): boolean => parameters.some(({ name }) => name === wanted);
  return SSO_HOST.test(hostname) || has("samlrequest") || (has("client_id") && has("redirect_uri")) ||
    (LOGIN_LABELS.has(before(".", hostname)) && siteOf(hostname) !== hostname);
}

function pathReason(segments: readonly string[]): ForbiddenReason | undefined {
  const words = segments.map((segment) => segment.length > LONGEST_COMMAND ? "" : squashed(stemOf(segment)));
  if (words.length === 1 && ROOT_BASKET_NOUNS.has(words[0])) return "action";
  let inContent = false;
  for (const [index, word] of words.entries()) {
    if (LOG_IN.has(word) || LOG_OUT.has(word) || ACCOUNT.has(word)) return "login";
    if (isCommand(word) || word === "delete" || word === "destroy") return "action";
    if ((BASKET_NOUNS.has(word) || ROOT_BASKET_NOUNS.has(word)) && VERBS.has(words[index + 1])) return "action";
    if (!inContent && (ACCOUNT_NOUNS.has(word) || NAMED_LOGIN.test(segments[index]))) return "login";
    if (!inContent && BASKET_NOUNS.has(word) && !isGoods(segments, words, index)) return "action";
    inContent ||= CONTENT_SECTIONS.has(segments[index]);
  }
  const job = inContent ? undefined : SCRIPT_JOB.exec(segments.at(-1) ?? "");
  if (job) return job[1] ? "login" : "action";
}

/** Whether a basket or cart is one to buy: it stands, as no script, in a section that is not the shop's machinery. */
function isGoods(segments: readonly string[], words: readonly string[], index: number): boolean {
  const parent = words[index - 1];
  return index > 0 && BASKET_GOODS.has(segments[index].replace(/\.html?$/, "")) && /^[a-z]{3,}$/.test(parent) &&
    !BASKET_PARENTS.has(parent) && !SHOP_SECTIONS.has(parent) && !/(?:shop|store)$/.test(parent);
}

function queryReason(parameters: readonly Parameter[]): ForbiddenReason | undefined {
  for (const parameter of parameters) {
    const name = squashed(parameter.name);
    if (LOG_IN.has(name) || LOG_OUT.has(name)) return "login";
    if (ACTION_PARAMETERS.has(name) || isCommand(name)) return "action";
    if (!isRouting(parameter)) continue;
    if (parameter.value === "authentication") return "login";
    const route = routeOf(parameter.value);
    // A route names the shop's own code, so no basket in it is for sale.
    const reason = pathReason(route) ?? (BASKET_GOODS.has(route[1]) && !CONTENT_SECTIONS.has(route[0]) && "action");
    if (reason) return reason;
    // On an estate agent's site `action=buy` is a search.
    if (route.some((step) => step !== "buy" && VERBS.has(squashed(step)))) return "action";
  }
}

function textReason(
  text: string | undefined,
  path: readonly string[],
  parameters: readonly Parameter[],
): ForbiddenReason | undefined {
  if (!text || text.length > LONGEST_COMMAND) return undefined;
  const word = squashed(text);
  // "Basket (2)" and "Shopping cart" lead to the shop's own, wherever that is.
  if (BASKET_GOODS.has(path.at(-1) ?? "") && OWN_BASKET.test(word) && !CONTENT_SECTIONS.has(path.at(-2) ?? "")) {
    return "action";
  }
  if (LOG_OUT.has(word)) return "login";
  const isLogin = LOG_IN.has(word) || ACCOUNT.has(word);
  if (!isLogin && !isCommand(word) && !LINK_COMMANDS.has(word)) return undefined;
  if (isPlainItemPage(path, parameters, BUY_COMMANDS.has(word))) return undefined;
  return isLogin ? "login" : "action";
}

/** `mayBeSlug` also accepts `/m8-bolt`, which has nothing but its link to say that it is a product. */
function isPlainItemPage(segments: readonly string[], parameters: readonly Parameter[], mayBeSlug: boolean): boolean {
  if (parameters.some(({ role }) => role !== "id")) return false;
  const stems = segments.map(stemOf);
  if (stems.some((stem) => VERBS.has(stem.split(/[-_]/, 1)[0]))) return false;
  return stems.some((stem) => PRODUCT_SECTIONS.has(stem) || PROPERTY_SECTIONS.has(stem)) ||
    parameters.some(({ value }) => routeOf(value).some((step) => PRODUCT_SECTIONS.has(step))) ||
    (mayBeSlug && parameters.length === 0 && /\w-\w|\.html?$/.test(segments.at(-1) ?? ""));
}

function isRouting({ name }: Parameter): boolean {
  return ROUTING_PARAMETERS.has(squashed(name));
}

function routeOf(value: string): string[] {
  return value.split(/[/.|]/);
}

function servesFile({ name, value }: Parameter): boolean {
  return SERVED_FILE.test(value) || SERVED_FILE.test(name);
}

/** The same run of segments three times over, as a relative link on a catch-all page produces. */
function repeatsItself(segments: readonly string[]): boolean {
  for (let length = 1; length <= LONGEST_REPEAT && 3 * length <= segments.length; length++) {
    let matched = 0;
    for (let index = length; index < segments.length; index++) {
      matched = segments[index] === segments[index - length] ? matched + 1 : 0;
      // Searches fill their unused slots with one mark: `/search/0/0/0/oxford`.
      if (matched >= 2 * length && !/^(?:\d+|-|any|all)$/.test(segments[index])) return true;
    }
  }
  return false;
}

const PRIVATE_NAME = longPattern()`
  preview|nonce|csrf|xsrf|token$|^(?:token(?:id|key|hash)|signature|hmac|jwt|otp|secret|password
  |(?:auth|access|api|secret|secure|security|activation|reset|order|moderation)(?:key|hash))$`;
/** A list's cursor is called a token too, and a picture's size a preview. Neither opens anything private. */
const HARMLESS_NAME = /^(?:next|prev|previous)?(?:page|paging|pagination|continuation|cursor|next)token$|^previewsize$/;
const SWITCHED_OFF = wordSet("false no off 0");
const PRIVATE_SECTIONS = wordSet("preview token nonce");
/** A number or a hash, where an item would have a name. */
const OPAQUE = /^(?:\d+|(?=.*\d)\w{12,}|[\da-f]{8}-[\da-f-]{27})$/;

/** Parameters that tell a script what to do. Most such links only show something: `action=view`, `task=details`. */
const COMMAND_NAMES = wordSet("action act do task cmd op func fnc wcajax");
const COMMANDS = wordSet(`
  add remove delete clear empty update save submit send reset cancel confirm approve activate deactivate toggle set
  notify subscribe unsubscribe follow unfollow like unlike unwatch vote rate flag reorder compare woocompare wishlist
  favourite favorite bookmark shortlist banner click redirect`);
/** The same, with what they act on run together: `setcurrency`, `notifyme`. */
const JOINED_COMMAND = longPattern()`
  ^(?:add|remove|delete|save|set|notify|clear)
  (?:me|product|item|property|search|alert|review|currency|language|notification|all)s?$`;

/** A link that was made for one visitor or one click: a draft's preview, a signed request, a command to the shop. */
function isOneOff(url: URL): boolean {
  const { segments, parameters } = partsOf(url);
  return parameters.some((parameter) => isPrivate(parameter) || isOrder(parameter)) ||
    segments.some((segment, index) => PRIVATE_SECTIONS.has(segment) && OPAQUE.test(segments[index + 1] ?? ""));
}

/** A link that was escaped twice has `&amp;` between its parameters. */
const wordOf = (name: string): string => squashed(name.replace(/^amp;/, ""));

function isPrivate({ name, value }: Parameter): boolean {
  const word = wordOf(name);
  return PRIVATE_NAME.test(word) && !HARMLESS_NAME.test(word) && !SWITCHED_OFF.has(value);
}

function isOrder({ name, value }: Parameter): boolean {
  const word = wordOf(name);
  // Zen Cart counts the click, and only then sends the visitor on.
  if (word === "mainpage") return value === "redirect";
  if (!COMMAND_NAMES.has(word)) return false;
  const words = value.split(/[^a-z]+/);
  // `view_set` shows a set.
  return !/^(?:view|show|list|search|details?)$/.test(words[0]) &&
    words.some((part) => COMMANDS.has(part) || JOINED_COMMAND.test(part));
}
