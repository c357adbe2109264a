import { header } from "../../core/http.ts";
import type { Signals } from "../../core/records.ts";
import { hintOf } from "../../frontier/hints.ts";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { headerDirectives } from "../../parse/html/directives.ts";
import { challengeInHeaders } from "../../parse/walls.ts";
import type { Share } from "../../politeness/memory-budget.ts";
import { type Ended, type Stage, stage } from "../../politeness/stage.ts";
import { HINT } from "../../record-types/link-hints.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import { siteContextOf } from "../learning/lessons.ts";
import type { Outcome } from "../outcome.ts";
import type { PageResult } from "../read-page.ts";
import type { Run } from "../run.ts";
import { answerOfStatus, challengeBehindStatus, challengeIn, isHtml, readStart } from "./answers.ts";
import type { Decoded } from "./decode.ts";
import { downloadSitemap, sitemapBehind404 } from "./sitemap-download.ts";

export interface Parsed extends Decoded {
  page: PageResult;
  signals: Signals;
}

/** Reads the body. Only a page that is no wall goes on to give records. */
export function parse(run: Run): Stage<Decoded, Parsed, Outcome> {
  return stage<Decoded, Parsed, Outcome>(async (decoded) => {
    const memory = run.memory.open(decoded.frontier.settled.promise);
    const outcome = await outcomeWithoutPage(decoded, memory);
    return outcome ? { ...decoded, outcome } : await parsePage(decoded, run, memory);
  });
}

async function outcomeWithoutPage(decoded: Decoded, memory: Share): Promise<Outcome | undefined> {
  // A challenge comes first: it may be sent with any status.
  const vendor = challengeInHeaders(decoded.response.headers);
  if (vendor) return { kind: "challenge", detail: vendor };
  const answer = answerOfStatus(decoded);
  if (answer?.kind === "not-found" && decoded.readAs === "sitemap") return await sitemapBehind404(decoded, memory);
  if (answer) return await challengeBehindStatus(decoded) ?? answer;
  if (decoded.readAs === "robots") return await readRobots(decoded);
  if (decoded.readAs === "sitemap") return await downloadSitemap(decoded, memory);
  return isHtml(decoded.response) ? undefined : { kind: "not-a-page" };
}

async function readRobots(decoded: Decoded): Promise<Outcome> {
  const { bytes, error } = await readStart(decoded.body);
  if (error && error.failure !== "body-too-large") throw error;
  // RFC 9309 §2.5 lets a file be cut at a limit. Half of an Allow line would allow too much.
  const body = error ? bytes.subarray(0, Math.max(bytes.lastIndexOf(10), bytes.lastIndexOf(13)) + 1) : bytes;
  return challengeIn(body, decoded) ?? { kind: "robots", body };
}

async function parsePage(
  decoded: Decoded,
  { policy, pool, extraction }: Run,
  memory: Share,
): Promise<Parsed | Ended<Outcome>> {
  const { response: { status, headers }, admission } = decoded;
  const { url, row } = decoded.frontier.visit as UrlVisit;
  const signals = withHeaderSignals(admission.signals, headers);
  const site = siteContextOf(decoded.frontier.visit as UrlVisit);
  const keepCopy = policy.keep.copies > 0;
  const page = await pool.read(decoded.body, {
    url: url.href,
    contentType: header(headers, "content-type"),
    options: { ...extraction.optionsFor(signals), site },
    response: {
      status,
      botName: policy.identity.name,
      directives: headerDirectives(headers, policy.identity.name),
      refresh: header(headers, "refresh"),
      now: admission.at,
      knownHash: row.read_as === extraction.versionFor(admission.signals) ? row.hash : null,
      keepCopy,
      isItemExpected: keepCopy && (site.hadItem || hintOf({ url: row.url }, url, policy.collect) >= HINT.item),
    },
  }, memory);
  const { wall } = page.outline;
  if (!wall) return { ...decoded, page, signals };
  return { ...decoded, outcome: wall.kind === "login" ? wall : { kind: "challenge", detail: wall.vendor } };
}
