import type { UrlVisit } from "../frontier/host-frontier.ts";
import { header } from "../model/http.ts";
import type { Signals } from "../model/records.ts";
import { headerDirectives } from "../parse/directives.ts";
import { readSitemap } from "../parse/sitemap.ts";
import { challengeInHeaders } from "../parse/walls.ts";
import { type Ended, type Stage, stage } from "../politeness/stage.ts";
import { withHeaderSignals } from "../robots/signals.ts";
import { answerOfStatus, challengeBehindStatus, challengeIn, isHtml, readStart } from "./answers.ts";
import type { Decoded } from "./decode.ts";
import type { Outcome } from "./outcome.ts";
import type { ParsedPage } from "./page-reading.ts";
import type { Run } from "./run.ts";

export interface Parsed extends Decoded {
  page: ParsedPage;
  signals: Signals;
}

/** Reads the body as it arrives. Only a page that is no wall goes on to have its records extracted. */
export function parse(run: Run): Stage<Decoded, Parsed, Outcome> {
  return stage<Decoded, Parsed, Outcome>(async (decoded) => {
    const outcome = await outcomeWithoutPage(decoded);
    return outcome ? { ...decoded, outcome } : await parsePage(decoded, run);
  });
}

async function outcomeWithoutPage(decoded: Decoded): Promise<Outcome | undefined> {
  // A challenge comes first: it may be sent with any status.
  const vendor = challengeInHeaders(decoded.response.headers);
  if (vendor) return { kind: "challenge", detail: vendor };
  const answer = answerOfStatus(decoded);
  if (answer) return await challengeBehindStatus(decoded) ?? answer;
  if (decoded.readAs === "robots") return await readRobots(decoded);
  if (decoded.readAs === "sitemap") return await readListing(decoded);
  return isHtml(decoded.response) ? undefined : { kind: "not-a-page" };
}

async function readRobots(decoded: Decoded): Promise<Outcome> {
  const { bytes, error } = await readStart(decoded.body);
  if (error && error.failure !== "body-too-large") throw error;
  // RFC 9309 §2.5 lets a file be cut at a limit. Half of an Allow line would allow too much.
  const body = error ? bytes.subarray(0, Math.max(bytes.lastIndexOf(10), bytes.lastIndexOf(13)) + 1) : bytes;
  return challengeIn(body, decoded) ?? { kind: "robots", body };
}

async function readListing(decoded: Decoded): Promise<Outcome> {
  const { format, links, cut, head } = await readSitemap(decoded.body, decoded.frontier.visit.url.href);
  return format === "other" ? challengeIn(head, decoded) ?? { kind: "not-a-page" } : { kind: "sitemap", links, cut };
}

async function parsePage(decoded: Decoded, { policy, readers, extraction }: Run): Promise<Parsed | Ended<Outcome>> {
  const { response: { status, headers }, admission } = decoded;
  const { url, row } = decoded.frontier.visit as UrlVisit;
  const signals = withHeaderSignals(admission.signals, headers);
  const page = await readers.read(decoded.body, {
    url: url.href,
    status,
    contentType: header(headers, "content-type"),
    botName: policy.identity.name,
    directives: headerDirectives(headers, policy.identity.name),
    now: admission.at,
    knownHash: row.read_as === extraction.versionFor(admission.signals) ? row.hash : null,
    keepCopy: policy.keep.copies > 0,
    options: extraction.optionsFor(signals),
  });
  const { wall } = page.outline;
  if (!wall) return { ...decoded, page, signals };
  return { ...decoded, outcome: wall.kind === "login" ? wall : { kind: "challenge", detail: wall.vendor } };
}
