import { crc32 } from "node:zlib";
import { header } from "../../core/http.ts";
import type { Signals } from "../../core/records.ts";
import { hintOf } from "../../frontier/hints.ts";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { hasChecksum } from "../../parse/html/checksum.ts";
import { headerDirectives } from "../../parse/html/directives.ts";
import type { Share } from "../../politeness/memory-budget.ts";
import { type Ended, type Stage, stage } from "../../politeness/stage.ts";
import { HINT } from "../../record-types/link-hints.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import { FOR_TEACHING } from "../../site/copies.ts";
import { CHECKED_SHARE, type Stamp } from "../../site/profile/unchanged.ts";
import type { Outcome } from "../outcome.ts";
import type { PageResult } from "../read-page.ts";
import type { Run } from "../run.ts";
import { pageHash, readsAlike } from "../stamp.ts";
import { freeBody, wholeBody } from "../workers/page-memory.ts";
import { challengeIn, readStart } from "./classify.ts";
import type { Inflated } from "./inflate.ts";
import { downloadSitemap, sitemapBehind404 } from "./sitemap-download.ts";

/** A page that has been read, and whose records the model may yet add to. */
export interface Read extends Inflated {
  page: PageResult;
  signals: Signals;
  isAsBefore?: boolean;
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

async function readHtml(inflated: Inflated, run: Run, memory: Share): Promise<Read | Ended<Outcome>> {
  const { policy, pool, extraction } = run;
  const { response: { status, headers }, admission } = inflated;
  const { url, row } = inflated.frontier.visit as UrlVisit;
  // The body is parsed only once it is whole. Parsing many by turns would keep all their trees in memory.
  const bytes = await wholeBody(inflated.body, memory);
  const signals = withHeaderSignals(admission.signals, headers);
  const options = { ...extraction.optionsFor(signals), site: admission.lessons };
  const contentType = header(headers, "content-type");
  const answer = {
    status,
    directives: headerDirectives(headers, policy.identity.name),
    refresh: header(headers, "refresh"),
  };

  const context = crc32(JSON.stringify([answer, contentType, signals, options.forModel, row.depth]));
  const stored: Stamp | undefined = row.stamp === null ? undefined : JSON.parse(row.stamp);
  const isReadAlike = row.read_as === extraction.versionFor(admission.signals) && !admission.shortcut.refetch &&
    (stored?.context ?? context) === context;
  const knownHash = isReadAlike ? row.hash : null;
  const stamp = knownHash === null ? undefined : stored;
  const hasSameBytes = knownHash === pageHash(bytes, options.structuredOnly);
  const hasSameSum = !!stamp && !hasSameBytes && hasChecksum(bytes, stamp.checksum);
  if (stamp && (hasSameBytes || hasSameSum) && admission.shortcut.maySkip && run.random() >= CHECKED_SHARE) {
    freeBody(bytes);
    return { ...inflated, outcome: { kind: "same-page" } };
  }

  const isForTeaching = row.read_as === FOR_TEACHING;
  const keepCopy = policy.keep.copies > 0 || isForTeaching;
  const page = await pool.read(bytes, {
    url: url.href,
    contentType,
    options,
    response: {
      ...answer,
      botName: policy.identity.name,
      now: admission.at,
      knownHash,
      context,
      keepCopy,
      isForTeaching,
      isItemExpected: keepCopy && (row.findings > 0 || hintOf({ url: row.url }, url, policy.collect) >= HINT.item),
    },
  }, memory);
  const { wall } = page.outline;
  if (wall) return { ...inflated, outcome: wall.kind === "login" ? wall : { kind: "challenge", detail: wall.vendor } };
  return { ...inflated, page, signals, isAsBefore: hasSameSum ? readsAlike(stamp, page.stamp) : undefined };
}
