// The kinds of field that many operations take, and how a list is given a page at a time.
import { Buffer } from "node:buffer";
import * as z from "zod";
import { UsageError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import { parseAddress, parseHost, siteOf } from "../core/site.ts";
import { parseDuration } from "../core/time.ts";

export const LONGEST_PAGE = 1000;

export function text(most: number = 4000): z.ZodString {
  // Neither database can hold these.
  return z.string().max(most).refine(
    (typed) => !typed.includes("\0") && typed.isWellFormed(),
    "It holds a NUL or half of a character",
  );
}

/** Text that `read` turns into a value. It refuses by giving undefined, or by throwing `UsageError`. */
function readAs<Value>(
  expected: string,
  read: (typed: string) => Value | undefined,
): z.ZodType<Value, string> {
  return text(2 * LIMITS.urlLength).transform((typed, context) => {
    let message = `Give ${expected}`;
    try {
      const value = read(typed);
      if (value !== undefined) return value;
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      message = error.message;
    }
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  }).describe(`${expected[0].toUpperCase()}${expected.slice(1)}.`);
}

/** The site that a host or a URL is on. */
export function siteNamed(typed: string): string {
  const host = parseHost(typed);
  if (!host) throw new UsageError(notASite(typed));
  return siteOf(host);
}

export function notASite(typed: string): string {
  return `"${typed.slice(0, 100)}" is not a site. Give a host name such as shop.example.com.`;
}

export const HOST = readAs("a host name such as shop.example", parseHost);
export const SITE = readAs("a site such as shop.example, or any host on it", siteNamed);
export const ADDRESS = readAs("an http or https address with no credentials", parseAddress);
export const DURATION = readAs("a length of time with its unit, such as 30s or 7d", parseDuration);

/**
 * A path, or bytes as they come. A command reads `-` as stdin, and a route takes the request's body. The operation
 * limits how much it reads.
 */
export const FILE = z.custom<string | AsyncIterable<Uint8Array>>(
  (file) => typeof file === "string" || Symbol.asyncIterator in Object(file),
  "Give a file's path, or a stream of bytes",
);

/** In a result, one of a set of words that may grow. So a generated client is told only that it is text. */
export function word<Word extends string>(...examples: Word[]): z.ZodType<Word, Word> {
  const described = z.string().describe(`Such as ${examples.map((example) => `\`${example}\``).join(", ")}.`);
  return described as z.ZodType as z.ZodType<Word, Word>;
}

export const TIME = z.iso.datetime();
export const OBSTACLE = z.object({
  reason: word<string>("disallowed", "out-of-scope", "stopped", "opted-out", "budget-spent"),
  why: z.string(),
  until: TIME.optional(),
});
export const ALL = z.boolean().optional().describe("Also those that have ended.");
export const HOST_PART = text(300).optional().describe("Part of a host's name.");
export const WHO = z.string().describe("A token's name, `staff` or `form`.");
export const LIMIT = z.int().min(1).max(LONGEST_PAGE).default(100)
  .describe("The most items to give. A page can be shorter without being the last.");

/** `limit` and `after`, for a list whose positions have this shape. */
export function paging<Position>(
  position: z.ZodType<Position>,
): { limit: typeof LIMIT; after: z.ZodOptional<z.ZodType<Position, string>> } {
  const after = readAs("the `next` of the page before", (cursor) => {
    try {
      return position.safeParse(JSON.parse(Buffer.from(cursor, "base64url").toString())).data;
    } catch {
      return undefined;
    }
  });
  return { limit: LIMIT, after: after.optional() };
}

export function listOf<Item extends z.ZodType>(
  item: Item,
): z.ZodObject<{ items: z.ZodArray<Item>; next: z.ZodNullable<z.ZodString> }> {
  return z.object({
    items: z.array(item),
    next: z.string().nullable().describe("Pass it as `after` for the next page. Null on the last."),
  });
}

/** A page as a list. Its cursor is opaque, and needs no escaping in a query. */
export function listed<Item>({ items, next }: Page<Item, unknown>): { items: Item[]; next: string | null } {
  return { items, next: next === undefined ? null : Buffer.from(JSON.stringify(next)).toString("base64url") };
}

/** A page of a short list that is read whole. */
export function listedFrom<Item>(all: Item[], { limit, after = 0 }: Paging<number>): ReturnType<typeof listed<Item>> {
  return listed({
    items: all.slice(after, after + limit),
    next: all.length > after + limit ? after + limit : undefined,
  });
}

/** Part of a list. */
export interface Page<Item, Position> {
  items: Item[];
  /** Where to go on from. Left out on the last page. */
  next?: Position;
}

export interface Paging<Position> {
  limit: number;
  after?: Position;
}

/** The first `limit` of `all`. It reads one more, to tell whether this page is the last. */
export async function pageOf<Item, Position>(
  all: Iterable<Item> | AsyncIterable<Item>,
  limit: number,
  positionOf: (item: Item) => Position,
): Promise<Page<Item, Position>> {
  const items: Item[] = [];
  for await (const item of all) {
    if (items.length === limit) return { items, next: positionOf(items.at(-1)!) };
    items.push(item);
  }
  return { items };
}
