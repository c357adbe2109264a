// A feed is read twice, and a zip from its end, so one that arrives as a stream is first put in a file.
import { createWriteStream } from "node:fs";
import { mkdtemp, open, rm, stat } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { messageOf, UsageError } from "../../core/errors.ts";
import { tooLarge } from "./errors.ts";

/** Gives `use` the bytes as a file that only this user can read, and deletes it afterwards. */
export async function spooled<Result>(
  bytes: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  maxBytes: number,
  use: (file: string) => Promise<Result>,
): Promise<Result> {
  async function* bounded(): AsyncGenerator<Uint8Array> {
    let size = 0;
    for await (const chunk of bytes) {
      if ((size += chunk.length) > maxBytes) throw tooLarge(maxBytes);
      yield chunk;
    }
  }
  const folder = await mkdtemp(join(tmpdir(), "houseguest-feed-"));
  try {
    const file = join(folder, "feed");
    await pipeline(bounded, createWriteStream(file, { highWaterMark: 2 ** 20 }));
    return await use(file);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

export async function checkFile(file: string): Promise<void> {
  let cause = "it is a folder or a pipe, not a file";
  try {
    if ((await stat(file)).isFile()) return await (await open(file)).close();
  } catch (error) {
    cause = (error as { code?: string }).code === "ENOENT" ? "there is no such file" : messageOf(error);
  }
  throw new UsageError(`Cannot read the feed ${file}: ${cause}.`);
}
