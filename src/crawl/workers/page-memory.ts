import { LIMITS } from "../../core/limits.ts";
import { freeInflated } from "../../net/inflate.ts";
import type { Share } from "../../politeness/memory-budget.ts";

/** About what a tag costs once it is an element with its text and its place in the layout. */
const BYTES_A_TAG = 300;
/** Each thread builds one tree at a time, so trees up to this size are part of the thread's own cost. */
const SMALL_TREE_BYTES = 16 * 1024 * 1024;
const OPENING_BRACKET = 0x3c;
/** A prime, so that it does not keep step with rows of one length. */
const SAMPLE_STRIDE = 61;

/** Reads a body no faster than the budget has room for it. */
export async function wholeBody(body: AsyncIterable<Uint8Array>, memory: Share): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  // Nothing is inflated while the budget is spent.
  await memory.take("body", 0);
  for await (const chunk of body) {
    chunks.push(chunk);
    await memory.take("body", chunk.length);
  }
  // Not a `Buffer`, which may be a view of a pool, and whose `indexOf` is three times as slow in Deno.
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  chunks.reduce((offset, chunk) => (bytes.set(chunk, offset), offset + chunk.length), 0);
  freeInflated(chunks);
  return bytes;
}

/** What to set aside for parsing a page, or 0 for an ordinary one. */
export function largeTreeBytes(page: Uint8Array): number {
  if (page.length * BYTES_A_TAG / 3 < SMALL_TREE_BYTES) return 0;
  let tags = 0;
  for (let at = 0; at < page.length; at += SAMPLE_STRIDE) if (page[at] === OPENING_BRACKET) tags += SAMPLE_STRIDE;
  const bytes = 4 * page.length + Math.min(tags, 2 * LIMITS.elements) * BYTES_A_TAG;
  return bytes < SMALL_TREE_BYTES ? 0 : bytes;
}

/**
 * Frees a page that has been read. The garbage collector would let a hundred bodies pile up first, or three large trees.
 * The command has `gc` by a V8 flag.
 */
export function freePage(page: Uint8Array): void {
  if (largeTreeBytes(page) > 0) (globalThis as { gc?(): void }).gc?.();
  freeBody(page);
}

export function freeBody({ buffer }: Uint8Array): void {
  (buffer as ArrayBuffer).transfer(0);
}
