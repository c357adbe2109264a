// Why a feed as a whole is refused, where the cause is not that it cannot be read.
import { UsageError } from "../../core/errors.ts";
import { FeedTooLarge } from "../../parse/feeds/feed.ts";

export { FeedTooLarge };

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
