import { FieldError } from "../../../core/errors.ts";
import { findPhones, guessCountry, parsePhone } from "../../../parse/values/phones.ts";
import { type Postcode, postcodeOfAddress } from "../../../parse/values/postcodes-v1.ts";
import { readStreetAddress } from "../../../parse/values/street-address-v1.ts";
import type { Editor } from "../../editor.ts";
import type { Business } from "../fields.ts";
import { findEmails } from "../wording.ts";

export const PHONE_EDITOR: Editor<string> = {
  readLine(typed, { host, data }): string {
    const { phones = [], address, postcode } = data as Business;
    const country = guessCountry({ host, language: undefined, text: [...phones, address, postcode].join("\n") });
    if (findPhones(typed, country).length > 1) refuse(`"${typed}" holds several phones. Give one at a time.`);
    const number = parsePhone(typed, country)?.number ??
      refuse(`"${typed}" cannot be read as phones. Write it like +44 20 7946 0123.`);
    // Only a prefix, which is five digits at most, may be written otherwise in the stored number.
    const isWhole = number.endsWith(typed.replace(/\D/g, "").slice(5));
    const [words] = /\p{L}.*/u.exec(typed.replace(/^(?:tel|phone)\W*/i, "")) ?? [];
    if (words || !isWhole) {
      refuse(`"${words ?? typed}" cannot be kept as part of a phone number. Give the number alone.`);
    }
    return number;
  },
};

export const EMAIL_EDITOR: Editor<string> = {
  readLine(typed): string {
    const emails = findEmails(typed);
    if (emails.length > 1) refuse(`"${typed}" holds ${emails.length} emails. Give one at a time.`);
    return emails[0] === typed.toLowerCase().replace(/^mailto:/, "")
      ? emails[0]
      : refuse(`"${typed}" cannot be read as an email address. Write it like hello@example.com.`);
  },
};

export const ADDRESS_EDITOR: Editor<string> = {
  /** With no postcode typed, the old one holds only for the same street and town. */
  implies(address, old) {
    const postcode = postcodeIn(address)?.code;
    if (postcode) return { postcode };
    const [before, after] = [old ?? address, address].map((text) => readStreetAddress(text));
    return before.street === after.street && before.places[0] === after.places[0] ? {} : { postcode: null };
  },
};

export const POSTCODE_EDITOR: Editor<string> = {
  implies(postcode, _, { confirmed }) {
    const { address = "" } = confirmed as Business;
    const old = postcodeIn(address);
    return old && old.code !== postcode
      ? { address: address.slice(0, old.start) + postcode + address.slice(old.end) }
      : {};
  },
};

/** People type postcodes in small letters too, and only a whole one counts before the end: "Unit B1" is none. */
function postcodeIn(address: string): Postcode | undefined {
  const found = postcodeOfAddress(address.replace(/[a-z]/g, (letter) => letter.toUpperCase()));
  return found?.form === "unit" || found?.end === address.length ? found : undefined;
}

function refuse(message: string): never {
  throw new FieldError("value", message);
}
