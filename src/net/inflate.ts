// Undoes Content-Encoding with node:zlib, within limits.
import { Buffer } from "node:buffer";
import type { Transform } from "node:stream";
import zlib from "node:zlib";
import { type Bytes, headFirst } from "../core/bytes.ts";
import { messageOf, VisitError } from "../core/errors.ts";

type Decoder = Transform & zlib.Zlib;
/** Gives no decoder for a body that is not packed. */
type Coding = (start: Uint8Array) => Decoder | undefined;

/** Not `deflate`, which servers frame in two ways. Sent unasked, it is read, and so is `zstd`. */
export const ACCEPT_ENCODING = "gzip, br";

const chunkSize = 256 * 1024;
const MAX_LAYERS = 2;
/** RFC 9659: 8 MiB. */
const ZSTD_WINDOW = { [zlib.constants.ZSTD_d_windowLogMax]: 23 };

const unzip = (): Decoder => zlib.createUnzip({ chunkSize });
const unzipIfGzip: Coding = (start) => start[0] === 0x1f && start[1] === 0x8b ? unzip() : undefined;

const CODINGS = new Map<string, Coding>([
  ["gzip", unzip],
  ["x-gzip", unzip],
  ["deflate", (start) => start[0] % 16 === 8 ? unzip() : unzipIfGzip(start) ?? zlib.createInflateRaw({ chunkSize })],
  ["br", () => zlib.createBrotliDecompress({ chunkSize })],
  ["zstd", () => zlib.createZstdDecompress({ chunkSize, params: ZSTD_WINDOW })],
]);

/** Servers put `none` or a charset in the header. A robots.txt in a real but unknown coding must not pass for empty. */
const unknownCoding: Coding = (start) => {
  const decoder = unzipIfGzip(start);
  const isText = start[0] >= 0xfe || start.subarray(0, 512).every((byte) => byte >= 9);
  if (decoder || isText) return decoder;
  throw new VisitError("bad-encoding", "the body's coding is unknown, and it is not text");
};

const oneTooMany: Coding = () => {
  throw new VisitError("bad-encoding", `the body has more than ${MAX_LAYERS} codings`);
};

/** Past either limit it yields what fits, then throws. It throws only `VisitError`. */
export function inflate(
  body: Bytes,
  contentEncoding: string | undefined,
  limits: { wireBytes: number; bytes: number },
): Bytes {
  const names = (contentEncoding ?? "").toLowerCase().split(",").map((name) => name.trim())
    .filter((name) => name !== "" && name !== "identity");
  if (names.length === 0) return capped(body, Math.min(limits.wireBytes, limits.bytes), "as sent");
  const known = names.flatMap((name) => CODINGS.get(name) ?? []).reverse();
  const codings = known.length > MAX_LAYERS ? [oneTooMany] : [...known];
  if (known.length < names.length) codings.push(unknownCoding);
  return codings.reduce(
    (bytes, coding) => capped(unpacked(bytes, coding), limits.bytes, "once unpacked"),
    capped(body, limits.wireBytes, "as sent"),
  );
}

/** For robots.txt and sitemap files, whose names and media types say little about whether they are gzipped. */
export function gunzipIfPacked(body: Bytes, maxBytes: number): Bytes {
  return capped(unpacked(body, unzipIfGzip), maxBytes, "once unpacked");
}

/** Frees the decoder's buffers behind chunks that are done with. Left to pile up, they bring on full collections. */
export function freeInflated(chunks: readonly Uint8Array[]): void {
  for (const { buffer } of chunks) if (buffer.byteLength === chunkSize) (buffer as ArrayBuffer).transfer(0);
}

async function* capped(body: Bytes, maxBytes: number, stage: string): Bytes {
  let room = maxBytes;
  for await (const chunk of body) {
    if (chunk.length > room) {
      if (room > 0) yield chunk.subarray(0, room);
      throw new VisitError("body-too-large", `the body is over ${maxBytes.toLocaleString("en")} bytes ${stage}`);
    }
    room -= chunk.length;
    yield chunk;
  }
}

/** Packed data marks its own end. What follows that, such as a cache's comment or a lost last chunk, does not matter. */
async function* unpacked(body: Bytes, coding: Coding): Bytes {
  let unpacker: Unpacker | undefined;
  let isFirst = true;
  let cutOff: VisitError | undefined;
  try {
    try {
      for await (const chunk of headFirst(body, 512)) {
        const decoder = isFirst ? coding(chunk) : undefined;
        isFirst = false;
        if (decoder) unpacker = new Unpacker(decoder);
        yield* unpacker?.write(chunk) ?? [chunk];
      }
    } catch (error) {
      if (!unpacker || !(error instanceof VisitError) || error.failure !== "cut-off") throw error;
      cutOff = error;
    }
    yield* unpacker?.end(cutOff) ?? [];
  } finally {
    unpacker?.decoder.destroy();
  }
}

/** Drains a zlib stream after each write, because one that fails drops the output that has not been read. */
class Unpacker {
  #hasEnded = false;
  #size = 0;
  #lastByte: Uint8Array = new Uint8Array();
  #wake = (): void => {};

  constructor(readonly decoder: Decoder) {
    for (const event of ["readable", "error"]) decoder.on(event, () => this.#wake());
  }

  async *write(chunk: Uint8Array): Bytes {
    const all = this.#lastByte.length > 0 ? Buffer.concat([this.#lastByte, chunk]) : chunk;
    const bytes = all.subarray(0, -1);
    this.#lastByte = all.subarray(-1);
    // zlib takes text after gzip data for a second, broken file. Gzip of under 16 MiB ends in a zero and text has
    // none, so when what follows the last zero is written apart, no output is lost with that error.
    const split = bytes.lastIndexOf(0) + 1;
    yield* this.#write(bytes.subarray(0, split), false);
    yield* this.#write(bytes.subarray(split), true);
  }

  /** Deno's brotli and zstd accept data that stops short, so one byte is added. Whole data leaves it unread. */
  async *end(cutOff?: VisitError): Bytes {
    try {
      yield* this.#write(Uint8Array.of(...this.#lastByte, 0), true);
      if (this.#hasEnded) return;
    } catch { /* The added byte was read as data. */ }
    throw cutOff ?? new VisitError("cut-off", "the compressed data ends early");
  }

  async *#write(bytes: Uint8Array, mayBeStray: boolean): Bytes {
    const { decoder } = this;
    if (this.#hasEnded || bytes.length === 0) return;
    const expected = decoder.bytesWritten + bytes.length;
    let isWritten = false;
    decoder.write(bytes, () => (isWritten = true, this.#wake()));
    while (!decoder.errored) {
      const output: Uint8Array | null = decoder.read();
      this.#size += output?.length ?? 0;
      if (output) yield output;
      else if (isWritten) return void (this.#hasEnded = decoder.bytesWritten < expected);
      else await new Promise<void>((resolve) => this.#wake = resolve);
    }
    const cause = messageOf(decoder.errored);
    this.#hasEnded = mayBeStray && /header check/.test(cause) && this.#size > 0 && this.#size < 2 ** 23;
    if (!this.#hasEnded) throw new VisitError("bad-encoding", `the body's compressed data is not valid: ${cause}`);
  }
}
