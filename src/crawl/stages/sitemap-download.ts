import { gzipSync } from "node:zlib";
import { VisitError } from "../../core/errors.ts";
import { BATCH_ENTRIES } from "../../frontier/queue/sitemaps.ts";
import { readSitemap } from "../../parse/sitemap.ts";
import type { Share } from "../../politeness/memory-budget.ts";
import type { Outcome } from "../outcome.ts";
import { challengeIn } from "./classify.ts";
import type { Inflated } from "./inflate.ts";

const SLICE_BYTES = 64 * 1024;
const PART_BYTES = 256 * 1024;

/** Parses a sitemap's first batch of entries. A longer one is only packed, to be parsed once it is stored. */
export async function downloadSitemap(inflated: Inflated, memory: Share, xmlOnly = false): Promise<Outcome> {
  const parts: Uint8Array[] = [];
  const slices = packing(inflated.body, parts, memory);
  let isLong = false;
  async function* start(): AsyncGenerator<Uint8Array> {
    for (let next; !isLong && !(next = await slices.next()).done;) yield next.value;
  }
  try {
    const { format, links, cut, head } = await readSitemap(start(), inflated.frontier.visit.url.href, (links) => {
      isLong = links.length > BATCH_ENTRIES;
    });
    const isListing = format !== "other" && !(xmlOnly && (format === "text" || links.length === 0));
    if (!isListing) return challengeIn(head, inflated) ?? { kind: "not-a-page" };
    if (!isLong) return { kind: "sitemap", links, parts: [], cut };
    return { kind: "sitemap", links: links.slice(0, BATCH_ENTRIES), parts, cut: await isTooLarge(slices) };
  } finally {
    await slices.return(undefined);
  }
}

/** WordPress sends a whole sitemap with 404 when the blog has no posts. Any other body leaves the 404 standing. */
export async function sitemapBehind404(inflated: Inflated, memory: Share): Promise<Outcome> {
  try {
    const outcome = await downloadSitemap(inflated, memory, true);
    if (outcome.kind !== "not-a-page") return outcome;
  } catch (error) {
    if (!(error instanceof VisitError)) throw error;
  }
  return { kind: "not-found" };
}

/** Reads to the end. What came before the limit on bytes still counts. */
async function isTooLarge(rest: AsyncIterable<Uint8Array>): Promise<boolean> {
  try {
    for await (const _ of rest);
    return false;
  } catch (error) {
    if (error instanceof VisitError && error.failure === "body-too-large") return true;
    throw error;
  }
}

/** Passes a body on in small slices, and adds a packed copy of it to `parts`. */
async function* packing(
  body: AsyncIterable<Uint8Array>,
  parts: Uint8Array[],
  memory: Share,
): AsyncGenerator<Uint8Array> {
  // Used for every part. Chunks that waited here would outlive the young generation, and pile up as garbage.
  const unpacked = new Uint8Array(PART_BYTES + SLICE_BYTES);
  let bytes = 0;
  async function pack(): Promise<void> {
    // A copy, since zlib's result is a view of a larger buffer.
    parts.push(new Uint8Array(gzipSync(unpacked.subarray(0, bytes), { level: 1 })));
    bytes = 0;
    await memory.take("body", parts.at(-1)!.length);
  }
  for await (const chunk of body) {
    for (let start = 0; start < chunk.length; start += SLICE_BYTES) {
      const slice = chunk.subarray(start, start + SLICE_BYTES);
      unpacked.set(slice, bytes);
      if ((bytes += slice.length) >= PART_BYTES) await pack();
      yield slice;
    }
  }
  if (bytes > 0) await pack();
}
