// Links that were made for one visitor or one click: a draft's preview, a signed request, a command to the shop.
import { longPattern } from "../../core/long-pattern.ts";
import { squashed } from "./forbidden-words.ts";
import { type Parameter, partsOf, wordSet } from "./url-parts.ts";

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

export function isOneOff(url: URL): boolean {
  const { segments, parameters } = partsOf(url);
  return parameters.some((parameter) => isPrivate(parameter) || isOrder(parameter)) ||
    segments.some((segment, index) => PRIVATE_SECTIONS.has(segment) && OPAQUE.test(segments[index + 1] ?? ""));
}

function isPrivate({ name, value }: Parameter): boolean {
  // A link that was escaped twice has `&amp;` between its parameters.
  const word = squashed(name.replace(/^amp;/, ""));
  return PRIVATE_NAME.test(word) && !HARMLESS_NAME.test(word) && !SWITCHED_OFF.has(value);
}

function isOrder({ name, value }: Parameter): boolean {
  const word = squashed(name.replace(/^amp;/, ""));
  // Zen Cart counts the click, and only then sends the visitor on.
  if (word === "mainpage") return value === "redirect";
  if (!COMMAND_NAMES.has(word)) return false;
  const words = value.split(/[^a-z]+/);
  // `view_set` shows a set.
  return !/^(?:view|show|list|search|details?)$/.test(words[0]) &&
    words.some((part) => COMMANDS.has(part) || JOINED_COMMAND.test(part));
}
