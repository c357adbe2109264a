// What the readers of every feed format have in common, and why a feed as a whole is refused.
import { UsageError } from "../../core/errors.ts";

const MIB = 2 ** 20;

/** docs/feeds.md says what happens past each. */
export const FEED_LIMITS = {
  uploadBytes: 100 * MIB,
  bytes: 1024 * MIB,
  /** A packed feed may grow to this many times its size, and always to `smallBytes`. */
  inflation: 200,
  smallBytes: 32 * MIB,
  rows: 1_000_000,
  rowCharacters: MIB,
  /** A workbook's distinct strings are held in memory, as are its styles and its list of sheets. */
  workbookTextBytes: 128 * MIB,
  partBytes: 16 * MIB,
} as const;

export type FeedFormat = "blm" | "rightmove" | "merchant" | "table";

/** One item, as the sender wrote it. */
export interface FeedRow {
  /** From 1: a table's row as a spreadsheet numbers it, and otherwise the item's place in the file. */
  number: number;
  /** Its cells' headings, elements or JSON paths. Two may be the same. */
  names: readonly string[];
  values: string[];
  /** Why its cells cannot be trusted. */
  problem?: string;
  /** The file ends in this row with no line end, so its last cell may be cut short. */
  isOpenEnded?: boolean;
  /** A workbook's row holds a true number that is not whole, which is written with a decimal point. */
  hasFraction?: boolean;
}

export interface Feed {
  format: FeedFormat;
  /** A table's headings. */
  headings?: string[];
  /** The lines above them. */
  title?: string[];
  /** Throws a `UsageError` where the file turns out to be cut off or unreadable. */
  rows: AsyncIterable<FeedRow>;
}

/** The feed, or what it would unpack to, is past a limit. */
export class FeedTooLarge extends UsageError {}

export function cutOff(sign: string): UsageError {
  return new UsageError(`The feed is cut off: ${sign}. Send the whole file.`);
}

export function rowTooLong(number: number): UsageError {
  return new FeedTooLarge(`Row ${number} of the feed runs to over 1 MiB, so it is damaged or is not a feed.`);
}

/** The first value under each name, trimmed. Empty ones are left out. */
export function cellsOf({ names, values }: FeedRow): Map<string, string> {
  const cells = new Map<string, string>();
  names.forEach((name, column) => {
    const value = values[column]?.trim();
    if (name && value && !cells.has(name)) cells.set(name, value);
  });
  return cells;
}

/** The site may not send a feed at all. */
export class FeedForbidden extends UsageError {}

/** The feed is whole and readable, but is applied only if it is forced. */
export class TooManyWithdrawals extends UsageError {}

/** It stalled, and a newer one has gone ahead of it. */
export class FeedOvertaken extends UsageError {}

export function tooLarge(maxBytes: number): FeedTooLarge {
  return new FeedTooLarge(
    `The feed is too large: the limit is ${maxBytes / 2 ** 20} MiB. Zip or gzip it, and leave out any photographs.`,
  );
}
