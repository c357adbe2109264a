import { text } from "node:stream/consumers";
import type { Command } from "commander";
import { UsageError } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import { describeKeys, generateKeys, keysPath, readKeys, rotateKeys, type SigningKey } from "../../net/keys.ts";
import { verifyPastedRequest } from "../../net/verify.ts";
import { readUserFile } from "../../policy/read-file.ts";
import { addCommand, addGroup, type CommonOptions } from "../command.ts";
import { policyFor } from "../context.ts";
import { Exit, log, printList, printResult } from "../output.ts";

export function register(program: Command): void {
  const group = addGroup(program, "keys", { does: "manage the keys that sign requests", example: "keys rotate" });
  addCommand(group, "generate", { does: "make the first signing key", example: "keys generate" }).action(
    showing(generateKeys),
  );
  addCommand(group, "rotate", { does: "publish a new key, which takes over after two days", example: "keys rotate" })
    .action(showing(rotateKeys));
  addCommand(group, "list", { does: "list the keys and their states", example: "keys list" }).action(showing(readKeys));
  addCommand(program, "verify [file]", {
    does: "check the signature on a request's headers, from a file or pasted in",
    example: "verify request.txt",
  }).option("--url <url>", "the request's address, if the text does not give it").action(verify);
}

function showing(change: (path: string, now: number) => SigningKey[]): (options: CommonOptions) => Promise<void> {
  return async (options) => {
    const now = Date.now();
    const keys = describeKeys(change(keysPath(policyFor(options)), now), now).map((key) => ({
      id: key.id,
      state: key.state,
      signsFrom: isoTime(key.signsFrom),
      publishedUntil: key.publishedUntil === undefined ? undefined : isoTime(key.publishedUntil),
    }));
    await printList(options.json, keys, {
      "KEY": ({ id }) => id,
      "STATE": ({ state }) => state,
      "SIGNS FROM": ({ signsFrom }) => signsFrom,
      "PUBLISHED UNTIL": ({ publishedUntil }) => publishedUntil,
    });
  };
}

async function verify(file: string | undefined, options: CommonOptions & { url?: string }): Promise<void> {
  const keys = readKeys(keysPath(policyFor(options)));
  const isPasted = file === undefined || file === "-";
  if (isPasted && Deno.stdin.isTerminal()) log("Paste the request's headers, then press Ctrl-D.");
  const request = isPasted ? await text(Deno.stdin.readable) : readUserFile(file, "request", 1);
  if (!request.trim()) throw new UsageError("There is no request to check. Give a file, or paste its headers.");
  const verdict = await verifyPastedRequest(request, keys, Date.now(), options.url);
  const createdAt = verdict.createdAt === undefined ? undefined : isoTime(verdict.createdAt);
  const line = `${verdict.valid ? "Ours" : "Not shown to be ours"}: ${verdict.reason}`;
  await printResult(options.json, { ...verdict, createdAt }, line);
  if (!verdict.valid) throw new Exit(1);
}
