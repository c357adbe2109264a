// A site's memory holds no page text, only these short digests of it.
import { Buffer } from "node:buffer";

export type Digest = number;

/** FNV-1a, cut to 30 bits. `from` continues an earlier digest. */
export function digest(text: string, from: Digest = 0x11c9dc5): Digest {
  for (let at = 0; at < text.length; at++) from = Math.imul(from ^ text.charCodeAt(at), 0x1000193);
  return (from ^ from >>> 15) & 0x3fffffff;
}

/** About one digest in a hundred then seems to be there when it is not. */
const BITS_EACH = 12;
const PROBES = [1, 0x9e3779b1, 0x85ebca6b, 0xc2b2ae35];

function bitsOf(one: Digest, bytes: number): number[] {
  return PROBES.map((factor) => (Math.imul(one, factor) >>> 4) % (8 * bytes));
}

/** A set of digests as a Bloom filter, in base64. */
export function sketchOf(digests: ReadonlySet<Digest>): string {
  const filter = Buffer.alloc(16 + Math.ceil(digests.size * BITS_EACH / 8));
  for (const one of digests) for (const bit of bitsOf(one, filter.length)) filter[bit >> 3] |= 1 << (bit & 7);
  return filter.toString("base64");
}

export function readSketch(sketch: string): Pick<ReadonlySet<Digest>, "has"> {
  const filter = Buffer.from(sketch, "base64");
  return { has: (one) => bitsOf(one, filter.length).every((bit) => filter[bit >> 3] & 1 << (bit & 7)) };
}
