// A feed is read twice, and a zip from its end, so one that arrives as a stream is first put in a file.
import { randomUUID } from "node:crypto";
import { type FileHandle, open, stat, unlink } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { codeOf, messageOf, UsageError } from "../../core/errors.ts";
import { tooLarge } from "../../parse/feeds/feed.ts";

/** The file loses its name before anything is written, so it is gone when it is closed or the process dies. */
export async function spool(
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxBytes: number,
): Promise<FileHandle> {
  const path = join(tmpdir(), `houseguest-feed-${randomUUID()}`);
  const file = await open(path, "ax+", 0o600);
  try {
    await unlink(path);
    let size = 0;
    for await (const chunk of bytes) {
      if ((size += chunk.length) > maxBytes) throw tooLarge(maxBytes);
      await file.appendFile(chunk);
    }
    return file;
  } catch (error) {
    await file.close();
    throw error;
  }
}

export async function openFile(path: string): Promise<FileHandle> {
  let cause = "it is a folder or a pipe, not a file";
  try {
    if ((await stat(path)).isFile()) return await open(path);
  } catch (error) {
    cause = codeOf(error) === "ENOENT" ? "there is no such file" : messageOf(error);
  }
  throw new UsageError(`Cannot read ${path}: ${cause}.`);
}
