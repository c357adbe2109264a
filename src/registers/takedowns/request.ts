// Checks a takedown request, whether it comes from the public form, the console or the command line.
import { FieldError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { holdsSeveralAddresses, isIpLiteral, parseAddress } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { readStreetAddress } from "../../parse/values/street-address-v1.ts";
import type { TakedownRequest } from "./register.ts";

export const ROLES = ["advertiser", "occupier", "other"] as const;
export const MAX_LENGTHS = { url: LIMITS.urlLength, address: 300, contact: 200, message: 4000 } as const;

type Typed = Partial<Record<keyof TakedownRequest, string>>;

export function readTakedownRequest(typed: Typed): TakedownRequest {
  const kind = typed.kind || "remove";
  if (kind !== "remove" && kind !== "correct") {
    throw new FieldError("kind", 'The kind of request is "remove" or "correct".');
  }
  const role = typed.role || null;
  if (role && !ROLES.some((known) => known === role)) {
    throw new FieldError("role", `The role is one of ${ROLES.join(", ")}.`);
  }
  const { url, address } = readTarget(typed);
  if (!url && !address) throw new FieldError("url", "Give the page's web address, or the postal address, or both.");
  const message = textOf(typed, "message");
  if (kind === "correct" && !message) {
    throw new FieldError("message", "Say in the message what is wrong and what it should be.");
  }
  return { kind, url, address, role, contact: textOf(typed, "contact"), message };
}

/** What a request is about. With a URL, the address may be vague; it is then only a note for staff. */
export function readTarget(typed: Typed): Pick<TakedownRequest, "url" | "address"> {
  // Mail programs put an address in angle brackets.
  const pasted = textOf(typed, "url")?.replace(/^[^<>]*<([^<>]+)>\W*$/, "$1")
    .replace(/^[<("'“‘](.+)[>)"'”’]\.?$/, "$1");
  const address = textOf(typed, "address");
  const url = pasted && parseAddress(pasted);
  if (pasted && holdsSeveralAddresses(pasted)) {
    throw new FieldError("url", "That is more than one web address. Send a request for each advert.");
  }
  if (pasted && !(url && (/\.[^.]{2,}$/.test(url.hostname.replace(/^www\./, "")) || isIpLiteral(url.hostname)))) {
    const advice = "Copy it from your browser's address bar, or leave the box empty.";
    throw new FieldError("url", `"${pasted.slice(0, 100)}" is not a web address. ${advice}`);
  }
  if (!url && address && !mayBeAddress(address)) {
    throw new FieldError(
      "address",
      "That is no address, or could be more than one home. Give the house's number or name, the street or village, and the " +
        "postcode, such as 12 Mill Road, Ely CB7 4AA. Or give the advert's web address.",
    );
  }
  return { url: url ? tidyUrl(url.href) : null, address };
}

/** A person checks each request, so this refuses only a lone word, name or postcode, or a whole street. */
function mayBeAddress(typed: string): boolean {
  const { door, street, places, district } = readStreetAddress(typed);
  if (district) return !!(door || street);
  if (places.length === 0) return !!door && !!street && door !== street;
  return !!door || !/^\S+ (?:rd|st|ln|ave|dr|cl)$/.test(street);
}

function textOf(typed: Typed, field: keyof typeof MAX_LENGTHS): string | null {
  // A browser counts a line break as one character, and sends two.
  const text = typed[field]?.replaceAll("\r\n", "\n").trim();
  if (text && text.length > MAX_LENGTHS[field]) {
    const most = count(MAX_LENGTHS[field], "character");
    throw new FieldError(field, `The ${field} is too long: ${most} at most, and it has ${text.length}.`);
  }
  return text || null;
}
