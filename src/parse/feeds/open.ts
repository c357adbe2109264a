// Tells a feed's format by its content, and hands its text to that format's reader.
import type { FileHandle } from "node:fs/promises";
import { type Bytes, DECLARATION_BYTES, decoderFor, headFirst } from "../../core/bytes.ts";
import { UsageError } from "../../core/errors.ts";
import { readBlm } from "./blm.ts";
import type { Feed } from "./feed.ts";
import type { TableOptions } from "./table.ts";
import { openZip, unpack } from "./unpack.ts";

const HEAD_CHARACTERS = 64 * 1024;

export interface OpenOptions extends TableOptions {
  /** A label such as `windows-1252`, for a file with no byte order mark. It overrules an XML declaration. */
  encoding?: string;
  /** Of a workbook. Without it, the one visible sheet that has headings is read. */
  sheet?: string;
}

export async function openFeed(file: FileHandle, options: OpenOptions): Promise<Feed & AsyncDisposable> {
  const zip = await openZip(file);
  if (zip?.names.includes("xl/workbook.xml")) return (await import("./workbook.ts")).openWorkbook(zip, options);
  if (options.sheet !== undefined) throw new UsageError("The file is not a workbook, so it has no sheet to choose.");
  const rest = decode(unpack(file, zip), options.encoding);
  const close = async (): Promise<void> => void await rest.return(undefined);
  try {
    let head = "";
    for (let next; head.length < HEAD_CHARACTERS && !(next = await rest.next()).done;) head += next.value;
    const text = (async function* (): AsyncGenerator<string> {
      yield head;
      yield* rest;
    })();
    return { ...await readerFor(head, text, options), [Symbol.asyncDispose]: close };
  } catch (error) {
    await close();
    throw error;
  }
}

async function readerFor(head: string, text: AsyncIterable<string>, options: OpenOptions): Promise<Feed> {
  if (head.trim() === "") throw new UsageError("The feed is empty.");
  if (head.slice(0, 16).includes("\0")) {
    throw new UsageError(
      "The feed is not UTF-8 text: it starts with NUL bytes. If it is UTF-16, give --encoding utf-16le.",
    );
  }
  if (/^\s*</.test(head)) return { format: "merchant", rows: (await import("./merchant.ts")).readMerchant(text) };
  if (/^\s*(?:\{|\[\s*[{\]])/.test(head)) {
    return { format: "rightmove", rows: (await import("./messages.ts")).readMessages(text) };
  }
  if (/^[ \t]*#HEADER#/im.test(head)) return { format: "blm", rows: readBlm(text) };
  return (await import("./csv.ts")).readCsv(head, text, options);
}

async function* decode(bytes: Bytes, encoding?: string): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  for await (const chunk of headFirst(bytes, DECLARATION_BYTES)) {
    try {
      decoder ??= decoderFor(chunk, encoding === undefined ? undefined : new TextDecoder(encoding).encoding);
    } catch {
      const name = encoding === undefined ? "What the feed declares" : `"${encoding.slice(0, 40)}"`;
      throw new UsageError(`${name} is not an encoding. Give one such as windows-1252 or utf-16le.`);
    }
    yield decoder.decode(chunk, { stream: true });
  }
  yield decoder?.decode() ?? "";
}
