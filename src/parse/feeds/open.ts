// Tells a feed's format by its content, and hands its text to that format's reader.
import type { FileHandle } from "node:fs/promises";
import { type Bytes, DECLARATION_BYTES, decoderFor, headFirst } from "../../core/bytes.ts";
import { UsageError } from "../../core/errors.ts";
import { readBlm } from "./blm.ts";
import type { Feed } from "./feed.ts";
import type { TableOptions } from "./table.ts";
import { openZip, unpack } from "./unpack.ts";

const HEAD_CHARACTERS = 64 * 1024;
const SEND_A_TABLE = "Export it as CSV instead.";

export interface OpenOptions extends TableOptions {
  /** A label such as `windows-1252`, for a file with no byte order mark. It overrules an XML declaration. */
  encoding?: string;
  /** Of a workbook. Without it, the one visible sheet that has headings is read. */
  sheet?: string;
}

export async function openFeed(file: FileHandle, options: OpenOptions): Promise<Feed & AsyncDisposable> {
  const zip = await openZip(file);
  if (zip?.names.includes("xl/workbook.xml")) return (await import("./workbook.ts")).openWorkbook(file, zip, options);
  if (options.sheet !== undefined) throw new UsageError("The file is not a workbook, so it has no sheet to choose.");
  const rest = decode(unpack(file, zip), options.encoding);
  async function* text(): AsyncGenerator<string> {
    yield head;
    yield* rest;
  }
  let head = "";
  try {
    for (let next; head.length < HEAD_CHARACTERS && !(next = await rest.next()).done;) head += next.value;
    return { ...await readerFor(head, text(), options), [Symbol.asyncDispose]: () => rest[Symbol.asyncDispose]() };
  } catch (error) {
    await rest.return(undefined);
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
  if (/^\s*</.test(head)) {
    const [, root = "?"] = /<([a-z][\w:.-]{0,29})/i.exec(head) ?? [];
    if (
      /^html$/i.test(root) || !/<(?:\w+:)?(?:rss|feed|rdf|channel|item|entry|product)[\s>/]/i.test(head) ||
      /<kyero>/i.test(head)
    ) {
      throw new UsageError(
        `The feed is <${root}> markup, not Google Merchant's RSS or Atom, the only XML that we read. ${SEND_A_TABLE}`,
      );
    }
    return { format: "merchant", rows: (await import("./merchant.ts")).readMerchant(text) };
  }
  if (/^\s*(?:\{|\[\s*[{\]])/.test(head)) {
    if (!/^[\s[\]]*$|"(?:network|branch|agent_ref)"\s*:/.test(head)) {
      throw new UsageError(
        `The feed is JSON, but not Rightmove's messages, the only JSON that we read. ${SEND_A_TABLE}`,
      );
    }
    return { format: "rightmove", rows: (await import("./messages.ts")).readMessages(text) };
  }
  if (!/[\r\n]/.test(head)) {
    throw new UsageError("The feed is one line, with no rows. If curl sent it, use --data-binary: -d drops line ends.");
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
