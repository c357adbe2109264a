// A feed's bytes, from a plain, gzipped or zipped file. Nothing is unpacked past the limits.
import { Buffer } from "node:buffer";
import type { FileHandle } from "node:fs/promises";
import { pipeline } from "node:stream";
import { crc32, createGunzip } from "node:zlib";
// @ts-types="@types/yauzl"
import type { Entry, ZipFile } from "yauzl";
import { messageOf, UsageError } from "../../core/errors.ts";
import { FEED_LIMITS, FeedTooLarge } from "./feed.ts";

const CHUNK_BYTES = 64 * 1024;
const MAX_ZIP_ENTRIES = 65_535;
const MAX_DEFLATE_RATIO = 1032;
/** In order of preference, since a BLM's zip may also hold a note or a manifest. */
const FEED_NAMES = [/\.blm$/i, /\.(?:xml|rss|atom|csv|tsv|jsonl?)$/i, /\.txt$/i];
const OLD_OFFICE = "\xd0\xcf\x11\xe0";
const HIDDEN_NAME = /(?:^|\/)(?:\.|__MACOSX\/)/;

export interface Zip {
  names: string[];
  /** Refuses a file of over `most` bytes, and files that together pass the limits, before unpacking any of it. */
  read(name: string, most?: number): AsyncGenerator<Uint8Array>;
}

/** Undefined if the file is no zip. */
export async function openZip(file: FileHandle, limit: number = FEED_LIMITS.bytes): Promise<Zip | undefined> {
  const { size } = await file.stat();
  if (size > limit) throw new FeedTooLarge(`The feed is larger than ${mebibytes(limit)}.`);
  const magic = (await bytesAt(file, 0, 4)).toString("latin1");
  if (magic === OLD_OFFICE) throw notXlsx();
  if (magic !== "PK\x03\x04") return undefined;
  const { default: yauzl } = await import("yauzl");
  const entries = new Map<string, Entry>();
  let zip: ZipFile;
  try {
    // Entries are read one at a time, so none is being read when we stop.
    zip = await yauzl.fromFdPromise(file.fd, { autoClose: false, lazyEntries: true });
    if (zip.entryCount > MAX_ZIP_ENTRIES) throw new FeedTooLarge(`The zip file holds over ${MAX_ZIP_ENTRIES} files.`);
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
  } catch (error) {
    throw damaged("zip", error);
  }
  const opened = new Set<Entry>();
  const total = (of: "compressedSize" | "uncompressedSize"): number =>
    opened.values().reduce((sum, entry) => sum + entry[of], 0);

  async function* read(name: string, most: number = Infinity): AsyncGenerator<Uint8Array> {
    const entry = entries.get(name);
    if (!entry) throw damaged("zip", "a part is missing");
    opened.add(entry);
    // yauzl stops an entry that outgrows its stated size.
    checkGrowth(Math.min(size, total("compressedSize")), total("uncompressedSize"), limit);
    if (entry.uncompressedSize > most) throw new FeedTooLarge(`Its ${name} unpacks to over ${mebibytes(most)}.`);
    if (entry.isEncrypted()) throw new UsageError("The zip file has a password. Send it without one.");
    let sum = 0;
    try {
      // An error that comes after the reader has left would otherwise end the process.
      for await (const chunk of (await zip.openReadStreamPromise(entry)).on("error", () => {})) {
        sum = crc32(chunk, sum);
        yield chunk;
      }
    } catch (error) {
      throw damaged("zip", error);
    }
    if (sum !== entry.crc32) throw damaged("zip", "its checksum is wrong");
  }
  return { names: [...entries.keys()], read };
}

/** The file stays open, so that it can be read again. */
export async function* unpack(
  file: FileHandle,
  zip: Zip | undefined,
  limit: number = FEED_LIMITS.bytes,
): AsyncGenerator<Uint8Array> {
  if (zip) return yield* zip.read(feedIn(zip));
  if ((await bytesAt(file, 0, 2)).toString("latin1") !== "\x1f\x8b") return yield* chunksOf(file);
  const { size } = await file.stat();
  // A gzip file ends in its size. One that is cut off ends in anything, so the bytes are counted as well.
  const stated = size > 4 ? (await bytesAt(file, size - 4, 4)).readUInt32LE() : 0;
  if (stated <= size * MAX_DEFLATE_RATIO) checkGrowth(size, stated, limit);
  let unpacked = 0;
  try {
    for await (const chunk of pipeline(chunksOf(file), createGunzip(), () => {})) {
      checkGrowth(size, unpacked += chunk.length, limit);
      yield chunk;
    }
  } catch (error) {
    throw damaged("gzip", error);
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

function checkGrowth(packedBytes: number, bytes: number, limit: number): void {
  const most = Math.min(limit, Math.max(FEED_LIMITS.smallBytes, packedBytes * FEED_LIMITS.inflation));
  if (bytes <= most) return;
  throw new FeedTooLarge(
    `The feed is too large: it unpacks to over ${mebibytes(most)}, the limit for an archive of its size.`,
  );
}

/** Only the feed is unpacked, never the photographs beside it. */
function feedIn({ names }: Zip): string {
  const shown = names.filter((name) => !HIDDEN_NAME.test(name));
  const [feed, other] = FEED_NAMES.map((like) => shown.filter((name) => like.test(name))).find(([one]) => one) ?? [];
  if (names.includes("[Content_Types].xml") || names.includes("mimetype")) throw notXlsx();
  if (!feed && shown.some((name) => /\.xlsx$/i.test(name))) throw new UsageError("Send the workbook itself, unzipped.");
  if (!feed) throw new UsageError("The zip file holds no feed: no name in it ends in .blm, .xml, .csv, .tsv or .json.");
  if (!other) return feed;
  const both = [feed, other].map((name) => name.slice(-60)).join(" and ");
  throw new UsageError(`The zip file holds more than one feed (${both}). Send each by itself.`);
}

function notXlsx(): UsageError {
  return new UsageError(
    "The file is an .xls or .ods workbook, another kind of document, or has a password. " +
      "Save it as .xlsx with no password, or as CSV UTF-8.",
  );
}

function damaged(packing: string, error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  return new UsageError(`The ${packing} file is cut off or damaged (${messageOf(error).split(".")[0]}).`);
}

function mebibytes(bytes: number): string {
  return `${Math.round(bytes / 2 ** 20)} MiB`;
}
