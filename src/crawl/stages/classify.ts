// What a response means before, or apart from, its content.
import { Buffer } from "node:buffer";
import { VisitError } from "../../core/errors.ts";
import { header, type HttpResponse } from "../../core/http.ts";
import { REFUSAL_STATUSES, THROTTLE_STATUSES } from "../../core/promises.ts";
import { redirectTarget } from "../../net/headers.ts";
import { parsePage } from "../../parse/page.ts";
import { challengeInHeaders, wallOf } from "../../parse/walls.ts";
import { type Denial, type Failed, type Stage, stage } from "../../politeness/stage.ts";
import type { Answer } from "../outcome.ts";
import type { Inflated } from "./inflate.ts";

/** Challenge pages are small. A longer body is not searched for one. */
const CHALLENGE_BYTES = 256 * 1024;

/** Ends each visit whose answer brings nothing to read: a challenge, a redirect, an error, or a file that is no page. */
export function classify(): Stage<Inflated, Inflated, Answer | Denial | Failed> {
  return stage<Inflated, Inflated, Answer | Denial | Failed>(async (inflated) => {
    const outcome = await answerOf(inflated);
    return outcome ? { ...inflated, outcome } : inflated;
  });
}

async function answerOf(inflated: Inflated): Promise<Answer | undefined> {
  // A challenge comes first: it may be sent with any status.
  const vendor = challengeInHeaders(inflated.response.headers);
  if (vendor) return { kind: "challenge", detail: vendor };
  // A file that is there is left unread, even if it is sent whole. An empty one has no first byte, hence 416.
  const { status } = inflated.response;
  if (inflated.readAs === "file" && (status < 300 || status === 416)) return { kind: "not-a-page" };
  const answer = answerOfStatus(inflated);
  // Some sitemaps are sent whole with a 404, so that body is still read.
  if (answer?.kind === "not-found" && inflated.readAs === "sitemap") return undefined;
  if (answer) return await challengeBehindStatus(inflated) ?? answer;
  return inflated.readAs === "page" && !isHtml(inflated.response) ? { kind: "not-a-page" } : undefined;
}

/** Undefined for a status that brings content. */
function answerOfStatus({ response, admission, frontier: { visit } }: Inflated): Answer | undefined {
  const { status } = response;
  if (status === 200 || status === 203) return undefined;
  if (REFUSAL_STATUSES.includes(status)) return { kind: "denied" };
  if (THROTTLE_STATUSES.includes(status)) return { kind: "throttled" };
  if (status === 304) return { kind: admission.conditional ? "not-modified" : "http-error" };
  if (status === 404) return { kind: "not-found" };
  if (status === 410) return { kind: "gone" };
  if (status >= 300 && status < 400) {
    const to = redirectTarget(response.headers, visit.url);
    return to ? { kind: "redirect", to } : { kind: "http-error" };
  }
  // RFC 9309 §2.3.1.1 takes any 2xx. A page must be whole, or its missing items would be withdrawn.
  return visit.kind === "robots" && status < 300 && status !== 206 ? undefined : { kind: "http-error" };
}

export function isHtml({ headers }: Pick<HttpResponse, "headers">): boolean {
  return /^\s*(text\/html|application\/xhtml\+xml|$)/i.test(header(headers, "content-type") ?? "");
}

/** Reads an error's or a redirect's body to its end. Whatever goes wrong with that, its status still stands. */
async function challengeBehindStatus(inflated: Inflated): Promise<Answer | undefined> {
  const { bytes } = await readStart(inflated.body, CHALLENGE_BYTES);
  return challengeIn(bytes, inflated);
}

export function challengeIn(bytes: Uint8Array, { response, frontier: { visit } }: Inflated): Answer | undefined {
  if (bytes.length >= CHALLENGE_BYTES || !bytes.includes("<".charCodeAt(0))) return undefined;
  try {
    const page = parsePage(bytes, visit.url.href, header(response.headers, "content-type"));
    const wall = wallOf(page, response.status, header(response.headers, "refresh"));
    return wall?.kind === "challenge" ? { kind: "challenge", detail: wall.vendor } : undefined;
  } catch (error) {
    if (!(error instanceof VisitError)) throw error;
  }
}

/** The body as far as it could be read, or until `enough` bytes, and the error that ended it early. */
export async function readStart(
  body: AsyncIterable<Uint8Array>,
  enough: number = Infinity,
): Promise<{ bytes: Uint8Array; error?: VisitError }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      chunks.push(chunk);
      if ((size += chunk.length) >= enough) break;
    }
    return { bytes: Buffer.concat(chunks) };
  } catch (error) {
    if (!(error instanceof VisitError)) throw error;
    return { bytes: Buffer.concat(chunks), error };
  }
}
