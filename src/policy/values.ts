/** The kinds of value that a policy holds. Each one says what it expects, and gives the value in its one spelling. */
import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import * as z from "zod";
import { parseAddress, parseHost } from "../core/site.ts";
import { printable } from "../core/text.ts";
import { formatDuration, type Milliseconds, parseDuration } from "../core/time.ts";
import { parseUrlPattern } from "./url-pattern.ts";

/** A library user's `Date`, or one of TOML's. */
export function isDate(input: unknown): input is { toJSON(): string | null } {
  return [Date, Temporal.PlainDate, Temporal.PlainDateTime, Temporal.ZonedDateTime].some((kind) =>
    input instanceof kind
  );
}

/** What the user wrote, to close a message with. Nothing that could hold a password is repeated. */
function insteadOf(input: unknown): string {
  if (input === undefined) return "";
  if (typeof input === "object") {
    return `, not ${Array.isArray(input) ? "a list" : isDate(input) ? "a date" : input ? "a table" : "null"}`;
  }
  if (typeof input !== "string") return `, not ${String(input)}`;
  if (/:.*@|password/is.test(input.slice(0, 2000))) return ", with no user name or password";
  return `, not "${printable(input.slice(0, 80))}"`;
}

export function mustBe(expected: string): (issue: { input?: unknown }) => string {
  return ({ input }) => `must be ${expected}${insteadOf(input)}`;
}

/** A value that `read` accepts. `complain` words the refusal. */
function checked<Value, Typed = Value>(
  read: (input: unknown) => Value | undefined,
  complain: (issue: { input?: unknown }) => string,
): z.ZodType<Value, Typed> {
  return z.custom<Typed>().transform((input, context) => {
    const value = read(input);
    if (value === undefined) context.addIssue({ code: "custom", message: complain({ input }) });
    return value as Value;
  });
}

function onText<Value>(read: (text: string) => Value | undefined): (input: unknown) => Value | undefined {
  return (input) => typeof input === "string" ? read(input.trim()) : undefined;
}

export function text(expected: string, read: (text: string) => string | undefined): z.ZodType<string, string> {
  return checked(onText(read), mustBe(expected));
}

/** Its refusal never repeats the value. */
export function secret(expected: string, read: (text: string) => string | undefined): z.ZodType<string, string> {
  return checked(onText(read), () => `must be ${expected}`);
}

export function matching(shape: RegExp): (text: string) => string | undefined {
  return (text) => shape.test(text) ? text : undefined;
}

export function oneOf<const Choice extends string>(choices: readonly Choice[]): z.ZodType<Choice, Choice> {
  return checked(
    onText((text) => choices.find((choice) => choice === text.toLowerCase())),
    // Only on a refusal, since loading the locale's data slows every command's start.
    (issue) =>
      mustBe(new Intl.ListFormat("en-GB", { type: "disjunction" }).format(choices.map((c) => `"${c}"`)))(issue),
  );
}

export function wholeNumber(min: number, max: number): z.ZodType<number, number> {
  return checked(
    (input) => typeof input === "number" && Number.isInteger(input) && input >= min && input <= max ? input : undefined,
    mustBe(`a whole number from ${min} to ${max}`),
  );
}

export function duration(min: Milliseconds, max: Milliseconds): z.ZodType<Milliseconds, string> {
  const outOfRange = mustBe(`a duration from "${writeDuration(min)}" to "${writeDuration(max)}"`);
  return checked<Milliseconds, string>(
    onText((text) => {
      const length = parseDuration(text);
      return length !== undefined && length >= min && length <= max ? length : undefined;
    }),
    ({ input }) =>
      (typeof input === "number" || typeof input === "string") && /^\d+(\.\d+)?$/.test(String(input))
        ? `needs a unit: write "${input}s", "${input}m", "${input}h" or "${input}d", in quotes`
        : outOfRange({ input }),
  ).meta({ isDuration: true });
}

/** As a policy file spells it, without rounding. */
export function writeDuration(length: Milliseconds): string {
  const short = formatDuration(length);
  return parseDuration(short) === length ? short : `${length}ms`;
}

export function listOf<Item, Typed>(item: z.ZodType<Item, Typed>): z.ZodType<Item[], readonly Typed[]> {
  return z.array(item, { error: mustBe("a list in square brackets") }).transform((items) => [...new Set(items)]);
}

export const flag = z.boolean({ error: mustBe("true or false, without quotes") });

export const prose = text("some words in quotes", matching(/^(?:\P{Cc}|[\t\r\n])+$/u));

function readAddress(text: string): URL | undefined {
  // URL drops line breaks without a word, which would join two addresses into one.
  return /\p{Cc}/u.test(text) ? undefined : parseAddress(text);
}

export const seed = text('a web address such as "https://shop.example/"', (text) => readAddress(text)?.href);

/** Safe in a header, quoted or in a user agent's brackets. It stays as typed where it can. */
export const webAddress = text('an http or https address such as "https://example.com/bot"', (text) => {
  const href = readAddress(text)?.href;
  if (href === `${text}/`) return text;
  return href?.replace(/[()\\"]/g, (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`);
});

export const email = text(
  'an email address such as "bot@example.com"',
  (text) => matching(/^[\w.!#$%&'*+/=?^`{|}~-]+@[a-z0-9-]+(\.[a-z0-9-]+)*$/i)(text.replace(/^mailto:/i, "")),
);

export const host = text('a host name such as "shop.example"', (text) => readAddress(text)?.hostname);

export const urlPattern = text(
  'a pattern that starts with "/", "*" or a host, such as "/products/*"',
  (text) => parseUrlPattern(text) && text,
);

function readIp(text: string): string | undefined {
  const bare = text.replace(/^\[(.*)\]$/, "$1");
  return isIP(bare) && ipaddr.isValid(bare) ? ipaddr.parse(bare).toString() : undefined;
}

export const ipAddress = text('an IP address such as "203.0.113.7"', readIp);

export const listenAddress = text(
  'an address to listen on, without a port, such as "127.0.0.1"',
  (text) => readIp(text) ?? (/[:/]/.test(text) ? undefined : parseHost(text)),
);

export const addressRange = text('an IP address or a CIDR range such as "10.0.0.0/8"', (text) => {
  const [, typed = "", bits] = /^([^/]+)(?:\/(\d{1,3}))?$/.exec(text) ?? [];
  const address = readIp(typed);
  const width = typed.includes(":") ? 128 : 32;
  const prefix = Number(bits ?? width);
  return address && prefix <= width ? `${address}/${prefix}` : undefined;
});

export const dnsServer = text('an IP address with an optional port, such as "127.0.0.1:5353"', (text) => {
  const [, address = "", port] = /^([\d.]+|\[.+\]):(\d+)$/.exec(text) ?? [];
  return readIp(text) ?? (readIp(address) && Number(port) >= 1 && Number(port) <= 65535 ? text : undefined);
});

export const hostAddresses = z
  .record(z.string(), z.custom<string>(), { error: mustBe('a table such as { "shop.test" = "127.0.0.2" }') })
  .transform((table, context) => {
    const addresses = new Map<string, string>();
    for (const [typed, value] of Object.entries(table)) {
      const refuse = (message: string): void => context.addIssue({ code: "custom", message, path: [typed] });
      const name = parseHost(typed);
      const address = ipAddress.safeParse(value);
      if (!name) refuse("is not a host name");
      else if (typeof value === "object") {
        refuse('must be an IP address. Put a host name with dots in quotes: "shop.test" = "127.0.0.2"');
      } else if (!address.success) refuse(address.error.issues[0].message);
      else if ((addresses.get(name) ?? address.data) !== address.data) refuse(`gives ${name} a second address`);
      else addresses.set(name, address.data);
    }
    return Object.fromEntries(addresses);
  });

export const calendarDay = checked<string, string | Date>((input) => {
  const day = isDate(input) ? input.toJSON()?.slice(0, 10) : input;
  return z.iso.date().safeParse(day).data;
}, mustBe("a date such as 2026-12-25"));

export const timeZone = text('an IANA time zone such as "Europe/London"', (name) => {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: name }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
});

// No shell reads the policy, so "~" would become a folder of that name.
const readPath = matching(/^[^~\p{Cc}]\P{Cc}*$/u);

export const filePath = text('the path of a file, with no "~"', readPath);

export function isDatabaseFile(database: string): boolean {
  return database !== ":memory:" && !/^postgres(ql)?:\/\//.test(database);
}

export const database = secret(
  'the path of a file with no "~", or a URL that starts with postgres://',
  // A mistyped URL must not become a file whose name holds the password.
  (text) => isDatabaseFile(text) && /^[a-z][\w+]+:|:\/\/|:.*@|password=/i.test(text) ? undefined : readPath(text),
);
