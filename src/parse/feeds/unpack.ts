// A feed's bytes, from a plain, gzipped or zipped file. Nothing is unpacked past the limits.
import { Buffer } from "node:buffer";
import type { FileHandle } from "node:fs/promises";
import { pipeline } from "node:stream";
import { createGunzip } from "node:zlib";
// @ts-types="@types/yauzl"
import type { Entry, ZipFile } from "yauzl";
import { messageOf, UsageError } from "../../core/errors.ts";
import { FEED_LIMITS, FeedTooLarge } from "./feed.ts";

const CHUNK_BYTES = 64 * 1024;
const MAX_ZIP_ENTRIES = 65_535;
const MAX_DEFLATE_RATIO = 1032;
/** In order of preference, since a BLM's zip may also hold a note or a manifest. */
const FEED_NAMES = [/\.blm$/i, /\.(?:xml|rss|atom|csv|tsv|jsonl?)$/i, /\.txt$/i];
const HIDDEN_NAME = /(?:^|\/)(?:\.|__MACOSX\/)/;

/** The file stays open, so that it can be read again. */
export async function* unpack(file: FileHandle): AsyncGenerator<Uint8Array> {
  const { size } = await file.stat();
  const magic = (await bytesAt(file, 0, 4)).toString("latin1");
  if (size > FEED_LIMITS.bytes) throw new FeedTooLarge(`The feed is larger than ${mebibytes(FEED_LIMITS.bytes)}.`);
  const packing = magic.startsWith("PK\x03\x04") ? "zip" : magic.startsWith("\x1f\x8b") ? "gzip" : undefined;
  if (!packing) return yield* chunksOf(file);
  // A gzip file ends in its size. One that is cut off ends in anything, so the bytes are counted as well.
  const stated = packing === "gzip" && size > 4 ? (await bytesAt(file, size - 4, 4)).readUInt32LE() : 0;
  if (stated <= size * MAX_DEFLATE_RATIO) checkGrowth(size, stated);
  let unpacked = 0;
  try {
    const chunks = packing === "zip" ? unzip(file) : pipeline(chunksOf(file), createGunzip(), () => {});
    for await (const chunk of chunks) {
      checkGrowth(size, unpacked += chunk.length);
      yield chunk;
    }
  } catch (error) {
    if (error instanceof UsageError) throw error;
    throw new UsageError(`The ${packing} file is cut off or damaged (${messageOf(error).split(".")[0]}).`);
  }
}

async function bytesAt(file: FileHandle, position: number, most: number): Promise<Buffer> {
  const { buffer, bytesRead } = await file.read(Buffer.alloc(most), 0, most, position);
  return buffer.subarray(0, bytesRead);
}

/** A read stream would close the file if its reader stopped early. */
async function* chunksOf(file: FileHandle): AsyncGenerator<Uint8Array> {
  for (let at = 0, chunk; (chunk = await bytesAt(file, at, CHUNK_BYTES)).length > 0; at += chunk.length) yield chunk;
}

function checkGrowth(packedBytes: number, bytes: number): void {
  const most = Math.min(FEED_LIMITS.bytes, Math.max(FEED_LIMITS.smallBytes, packedBytes * FEED_LIMITS.inflation));
  if (bytes <= most) return;
  throw new FeedTooLarge(
    `The feed is too large: it unpacks to over ${mebibytes(most)}, the limit for an archive of its size.`,
  );
}

/** Only the feed is unpacked, never the photographs beside it. */
async function* unzip(file: FileHandle): AsyncGenerator<Uint8Array> {
  const { default: yauzl } = await import("yauzl");
  // Entries are read one at a time, so none is being read when we stop.
  const zip = await yauzl.fromFdPromise(file.fd, { autoClose: false, lazyEntries: true });
  const entry = await feedIn(zip);
  // yauzl stops an entry that outgrows its stated size.
  checkGrowth(entry.compressedSize, entry.uncompressedSize);
  if (entry.isEncrypted()) throw new UsageError("The zip file has a password. Send it without one.");
  // An error that comes after the reader has left would otherwise end the process.
  yield* (await zip.openReadStreamPromise(entry)).on("error", () => {});
}

async function feedIn(zip: ZipFile): Promise<Entry> {
  if (zip.entryCount > MAX_ZIP_ENTRIES) throw new FeedTooLarge(`The zip file holds over ${MAX_ZIP_ENTRIES} files.`);
  const found: Entry[][] = FEED_NAMES.map(() => []);
  for await (const entry of zip.eachEntry()) {
    if (entry.fileName === "[Content_Types].xml" || entry.fileName === "mimetype") {
      throw new UsageError("The feed is a workbook, such as xlsx. Save it as CSV UTF-8.");
    }
    const like = found[FEED_NAMES.findIndex((name) => name.test(entry.fileName))];
    if (like?.length < 2 && !HIDDEN_NAME.test(entry.fileName)) like.push(entry);
  }
  const [feed, other] = found.find((entries) => entries.length > 0) ?? [];
  if (!feed) throw new UsageError("The zip file holds no feed: no name in it ends in .blm, .xml, .csv, .tsv or .json.");
  if (!other) return feed;
  const names = [feed, other].map(({ fileName }) => fileName.slice(-60)).join(" and ");
  throw new UsageError(`The zip file holds more than one feed (${names}). Send each by itself.`);
}

function mebibytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MiB`;
}
