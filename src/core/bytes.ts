// From bytes to text, for pages, sitemaps, feeds and the user's own files.
import { Buffer } from "node:buffer";
import { ResultType, Sniffer } from "encoding-sniffer/sniffer";
import { VisitError } from "./errors.ts";

export type Bytes = AsyncIterable<Uint8Array>;

/** Room for a byte order mark and an XML declaration, but not for a `<meta>` that a table's cell quotes. */
export const DECLARATION_BYTES = 128;

/**
 * Goes by a byte order mark, then `label`, then what the first `searchBytes` declare, and otherwise takes UTF-8.
 * Bytes that do not fit become U+FFFD.
 */
export function decoderFor(start: Uint8Array, label?: string, searchBytes: number = DECLARATION_BYTES): TextDecoder {
  const sniffer = new Sniffer({ transportLayerEncodingLabel: label, defaultEncoding: "UTF-8", maxBytes: searchBytes });
  // In steps, because it reads on after it has its answer.
  for (let at = 0; at < Math.min(start.length, searchBytes); at += DECLARATION_BYTES) {
    sniffer.write(start.subarray(at, at + DECLARATION_BYTES));
    if (sniffer.resultType !== ResultType.DEFAULT) break;
  }
  if (sniffer.encoding === "replacement") throw new VisitError("unreadable", "its charset is one that browsers refuse");
  return new TextDecoder(sniffer.encoding);
}

/** Whether a value holds text that did not decode, as it stands or escaped in a URL. */
export function isUnreadable(value: unknown): boolean {
  if (typeof value === "string") return /\ufffd|%EF%BF%BD/.test(value) || !value.isWellFormed();
  return typeof value === "object" && value !== null && Object.entries(value).flat().some(isUnreadable);
}

/** The same bytes, with at least `length` of them in the first chunk if there are so many. */
export async function* headFirst(body: Bytes, length: number): AsyncGenerator<Uint8Array> {
  const held: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of body) {
      held.push(chunk);
      if ((size += chunk.length) >= length) yield held.length === 1 ? held.pop()! : Buffer.concat(held.splice(0));
    }
  } finally {
    // What came before an error is given before the error.
    if (held.length > 0) yield Buffer.concat(held);
  }
}
