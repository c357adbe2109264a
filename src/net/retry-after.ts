import { parseDate } from "../core/dates.ts";
import { header, headerLines, type ResponseHeaders } from "../core/http.ts";
import { DAY, type Milliseconds, SECOND } from "../core/time.ts";

const LONGEST_WAIT = 3653 * DAY;

/** How long the site asked us to wait, up to ten years. Of several lines, the longest. Undefined if none is readable. */
export function retryAfter(headers: ResponseHeaders, now: number): Milliseconds | undefined {
  const waits = headerLines(headers, "retry-after").flatMap((line) => waitFor(line.trim(), headers, now) ?? []);
  return waits.length === 0 ? undefined : Math.min(Math.ceil(Math.max(0, ...waits)), LONGEST_WAIT);
}

function waitFor(value: string, headers: ResponseHeaders, now: number): Milliseconds | undefined {
  // With a unit, or as a list where a proxy has joined two lines.
  const seconds = value.split(",").map((part) =>
    Number(/^ ?(\d+(?:\.\d+)?)(?: ?s(?:ec(?:ond)?s?)?)?$/i.exec(part)?.[1])
  );
  if (!seconds.some(Number.isNaN)) return seconds.reduce((a, b) => Math.max(a, b)) * SECOND;
  const until = parseDate(value, now);
  // The site's clock may differ from ours, so its date is measured against its own `Date`.
  return until === undefined ? undefined : until - (parseDate(header(headers, "date") ?? "", now) ?? now);
}
