import { FieldError } from "../../../core/errors.ts";
import { POSTCODE, TEXT } from "../../../extract/fields.ts";
import { findSchedules, hoursText } from "../../../parse/values/hours/schedules.ts";
import { findPhones, guessCountry, parsePhone } from "../../../parse/values/phones.ts";
import { readStreetAddress } from "../../../parse/values/street-address-v1.ts";
import type { Boxes, Editor, Setting } from "../../editor.ts";
import type { Business } from "../fields.ts";
import { type Location, locationOf } from "../locations.ts";
import { findEmails, postcodeIn } from "../wording.ts";
import { HOURS_EDITOR } from "./hours.ts";

export const PHONE_EDITOR: Editor<string> = {
  readLine(typed, { host, data }): string {
    const { phones, address, postcode, locations = [] } = data as Business;
    const known = [phones, address, postcode, ...locations.flatMap(({ phones, address }) => [phones, address])];
    const country = guessCountry({ host, language: undefined, text: known.flat().join("\n") });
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
  readLine(typed, _, old): string {
    const address = TEXT.read(typed) ?? refuse(`The address must be ${TEXT.expects}.`);
    const kept = old && !postcodeIn(address) && postcodeIn(old);
    if (!kept) return address;
    const [before, after] = [old, address].map((text) => readStreetAddress(text));
    return before.street === after.street && before.places[0] === after.places[0] ? `${address} ${kept.code}` : address;
  },
};

export const POSTCODE_EDITOR: Editor<string> = {
  readLine(typed, { data }): string {
    if (postcodeIn((data as Business).address ?? "")) refuse("The postcode is part of the address. Edit that instead.");
    return POSTCODE.read(typed) ?? refuse(`"${typed}" cannot be read as a postcode. Write it like LS1 4AP.`);
  },
};

export const LOCATION_EDITOR: Editor<Location> = {
  /** The parts may come in any order, but for the name, which stands before the address. */
  readLine(typed, setting): Location {
    const parts = typed.split("|").map((part) => part.trim()).filter(Boolean);
    const phones = parts.find((part) => /^[+(\d][\d\s(),+-]+$/.test(part));
    const hours = parts.find((part) => findSchedules(`Hours: ${part}`).length > 0);
    const [address, name, extra] = parts.filter((part) => part !== phones && part !== hours).reverse();
    if (extra) refuse("Write a branch as its name, address, phones and hours, with | between them.");
    return readLocation({ name, address, phones, hours }, setting, "value");
  },
  parts: {
    boxes: [
      { name: "name", label: "Name" },
      { name: "address", label: "Address" },
      { name: "phones", label: "Phones" },
      { name: "hours", label: "Hours", placeholder: "Mon-Fri 9am-5pm; Sun closed" },
    ],
    show: ({ name, address, phones, hours }) => ({
      name,
      address,
      phones: phones?.join(", "),
      hours: hours && hoursText(hours),
    }),
    read: readLocation,
  },
};

/** A refusal names the part's own box, unless all were typed in one. */
function readLocation(typed: Boxes, setting: Setting, oneBox?: string): Location {
  function inBox<Value>(box: string, read: (words: string) => Value): Value | undefined {
    try {
      return typed[box] ? read(typed[box]) : undefined;
    } catch (error) {
      throw error instanceof FieldError ? new FieldError(oneBox ?? box, error.message) : error;
    }
  }
  const address = inBox("address", (words) => ADDRESS_EDITOR.readLine!(words, setting));
  if (!address) throw new FieldError(oneBox ?? "address", "Give the branch's address.");
  const there = { ...setting, data: { ...setting.data, address } };
  return locationOf({
    name: typed.name || undefined,
    address,
    postcode: postcodeIn(address)?.code,
    phones: inBox("phones", (words) => words.split(/[,;]/).map((one) => PHONE_EDITOR.readLine!(one.trim(), there))),
    hours: inBox("hours", (words) => HOURS_EDITOR.readLine!(words, setting)),
  });
}

function refuse(message: string): never {
  throw new FieldError("value", message);
}
