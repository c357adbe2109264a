import { text } from "node:stream/consumers";
import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import { describeKeys, generateKeys, keysPath, readKeys, rotateKeys, type SigningKey } from "../../net/keys.ts";
import { verifyPastedRequest } from "../../net/verify.ts";
import { command, type Terminal } from "../../operations/operation.ts";
import { readUserFile } from "../../policy/read-file.ts";
import { Exit } from "../output.ts";

export const generate = command({
  summary: "Make the first signing key",
  usage: "keys generate",
  run: (_, terminal) => showKeys(generateKeys, terminal),
});

export const rotate = command({
  summary: "Publish a new key, which takes over after two days",
  usage: "keys rotate",
  group: "manage the keys that sign requests",
  run: (_, terminal) => showKeys(rotateKeys, terminal),
});

export const list = command({
  summary: "List the keys and their states",
  usage: "keys list",
  run: (_, terminal) => showKeys(readKeys, terminal),
});

function showKeys(change: (path: string, now: number) => SigningKey[], { policy, list }: Terminal): Promise<void> {
  const now = Date.now();
  const keys = describeKeys(change(keysPath(policy), now), now).map((
    { id, state, signsFrom, publishedUntil: until },
  ) => (
    { id, state, signsFrom: isoTime(signsFrom), publishedUntil: until && isoTime(until) }
  ));
  return list(keys, { "KEY": "id", "STATE": "state", "SIGNS FROM": "signsFrom", "PUBLISHED UNTIL": "publishedUntil" });
}

export const verify = command({
  summary: "Check the signature on a request's headers, from a file or pasted in",
  usage: "verify [file]",
  example: "verify request.txt",
  flags: {
    file: z.string().default("-"),
    url: z.string().optional().describe("The request's address, if the text does not give it."),
  },
  async run({ file, url }, { policy, result, note }) {
    const keys = readKeys(keysPath(policy));
    if (file === "-" && Deno.stdin.isTerminal()) note("Paste the request's headers, then press Ctrl-D.");
    const request = file === "-" ? await text(Deno.stdin.readable) : readUserFile(file, "request", 1);
    if (!request.trim()) throw new UsageError("There is no request to check. Give a file, or paste its headers.");
    const verdict = await verifyPastedRequest(request, keys, Date.now(), url);
    const createdAt = verdict.createdAt === undefined ? undefined : isoTime(verdict.createdAt);
    await result({ ...verdict, createdAt }, `${verdict.valid ? "Ours" : "Not shown to be ours"}: ${verdict.reason}`);
    if (!verdict.valid) throw new Exit(1);
  },
});
