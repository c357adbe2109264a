import { header } from "../../core/http.ts";
import type { Signals } from "../../core/records.ts";
import { hintOf } from "../../frontier/hints.ts";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { headerDirectives } from "../../parse/html/directives.ts";
import type { Share } from "../../politeness/memory-budget.ts";
import { type Ended, type Stage, stage } from "../../politeness/stage.ts";
import { HINT } from "../../record-types/link-hints.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import { FOR_TEACHING } from "../../site/copies.ts";
import type { Outcome } from "../outcome.ts";
import type { PageResult } from "../read-page.ts";
import type { Run } from "../run.ts";
import { challengeIn, readStart } from "./classify.ts";
import type { Inflated } from "./inflate.ts";
import { downloadSitemap, sitemapBehind404 } from "./sitemap-download.ts";

/** A page that has been read, and whose records the model may yet add to. */
export interface Read extends Inflated {
  page: PageResult;
  signals: Signals;
}

/** Parses the body as robots.txt, a sitemap or a page, and extracts a page's typed records. */
export function read(run: Run): Stage<Inflated, Read, Outcome> {
  return stage<Inflated, Read, Outcome>(async (inflated) => {
    if (inflated.readAs === "robots") return { ...inflated, outcome: await readRobots(inflated) };
    const memory = run.memory.open(inflated.frontier.settled.promise);
    if (inflated.readAs === "page") return await readHtml(inflated, run, memory);
    const download = inflated.response.status === 404 ? sitemapBehind404 : downloadSitemap;
    return { ...inflated, outcome: await download(inflated, memory) };
  });
}

async function readRobots(inflated: Inflated): Promise<Outcome> {
  const { bytes, error } = await readStart(inflated.body);
  if (error && error.failure !== "body-too-large") throw error;
  // RFC 9309 §2.5 lets a file be cut at a limit. Half of an Allow line would allow too much.
  const body = error ? bytes.subarray(0, Math.max(bytes.lastIndexOf(10), bytes.lastIndexOf(13)) + 1) : bytes;
  return challengeIn(body, inflated) ?? { kind: "robots", body };
}

async function readHtml(
  inflated: Inflated,
  { policy, pool, extraction }: Run,
  memory: Share,
): Promise<Read | Ended<Outcome>> {
  const { response: { status, headers }, admission } = inflated;
  const { url, row } = inflated.frontier.visit as UrlVisit;
  const signals = withHeaderSignals(admission.signals, headers);
  const site = admission.lessons;
  const isForTeaching = row.read_as === FOR_TEACHING;
  const keepCopy = policy.keep.copies > 0 || isForTeaching;
  const page = await pool.read(inflated.body, {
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
      isForTeaching,
      isItemExpected: keepCopy && (row.findings > 0 || hintOf({ url: row.url }, url, policy.collect) >= HINT.item),
    },
  }, memory);
  const { wall } = page.outline;
  if (!wall) return { ...inflated, page, signals };
  return { ...inflated, outcome: wall.kind === "login" ? wall : { kind: "challenge", detail: wall.vendor } };
}
