/** The command line, the policy or an input file is wrong. The message names the cause and the fix. Exit status 2. */
export class UsageError extends Error {
  override name = "UsageError";
}

/** One typed value is wrong. A form marks the box called `field`. */
export class FieldError extends UsageError {
  constructor(readonly field: string, message: string) {
    super(message);
  }
}

/** What was named does not exist. The API answers 404. */
export class NotFoundError extends UsageError {}

/** What a decision was about has changed since it was shown. */
export class StaleError extends UsageError {}

/** `seen` is what a page showed of `subject`. A script gives none, and acts on whatever is there. */
export function checkSeen(seen: string | undefined, current: unknown, subject: string): void {
  if (seen === undefined || seen === String(current)) return;
  throw new StaleError(`${subject} has changed since that page was opened, so nothing was done. Look at it again.`);
}

/** Something of our own failed: the disk, the database, the clock. Fetching stops. Exit status 1. */
export class FaultError extends Error {
  override name = "FaultError";
}

/** Why one visit gave no usable answer. */
export type Failure =
  | "private-address"
  | "dns-failure"
  | "connection-failure"
  | "tls-failure"
  | "timeout"
  | "headers-too-large"
  | "cut-off"
  | "body-too-large"
  | "bad-encoding"
  | "unreadable"
  | "too-deep"
  | "too-many-elements"
  | "extractor-error"
  | "lease-lost";

/** Ends one visit. The stage that catches it passes it on as a value, and the crawl goes on. */
export class VisitError extends Error {
  override name = "VisitError";

  constructor(readonly failure: Failure, message: string) {
    super(message);
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` that `node:` modules put on an error, such as `ENOENT`. Empty if there is none. */
export function codeOf(error: unknown): string {
  return error instanceof Error && "code" in error ? String(error.code) : "";
}
