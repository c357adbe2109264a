// What a response's headers say of where to go next, when, and what kind of server sent them.
import { parseDate } from "../core/dates.ts";
import { header, headerLines, type ResponseHeaders } from "../core/http.ts";
import { DAY, type Milliseconds, SECOND } from "../core/time.ts";

/** Where `Location` points, under any scheme and without its fragment. Undefined if it is missing or no URL. */
export function redirectTarget(headers: ResponseHeaders, from: URL): URL | undefined {
  // Each character of a header is one byte. Left alone, `URL` would encode the bytes of UTF-8 a second time.
  const location = header(headers, "location")
    ?.replace(/[\x80-\xff]/g, (byte) => `%${byte.charCodeAt(0).toString(16).toUpperCase()}`)
    .trim();
  const target = location ? URL.parse(location, from) : null;
  if (!target) return undefined;
  target.hash = "";
  return target;
}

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

const SERVER = /AmazonS3|UploadServer|AliyunOSS|tencent-cos|MinIO/i;
/** A CDN in front puts in its own `Server`, but passes these on. CloudFront's own `x-amz-cf-*` say nothing. */
const HEADER_NAME = /^x-(?:amz-(?!cf-)|amzn-errortype$|goog-|guploader-uploadid$|(?:oss|cos|obs)-request-id$)/;

/** Whether the answer came from S3 or its like, which answer 403 for a file that is missing. */
export function refusesMissingFiles(headers: ResponseHeaders): boolean {
  return SERVER.test(header(headers, "server") ?? "") || Object.keys(headers).some((name) => HEADER_NAME.test(name));
}
