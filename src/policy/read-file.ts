import { readFileSync, statSync } from "node:fs";
import { decoderFor } from "../core/bytes.ts";
import { codeOf, messageOf, UsageError } from "../core/errors.ts";
import { printable } from "../core/text.ts";

const CAUSES: Record<string, string> = { ENOENT: "there is no such file", EISDIR: "it is a folder" };

/** A file that the user named, as text. `role` is what messages call it, such as "seeds file". */
export function readUserFile(file: string, role: string, maxMebibytes: number): string {
  const refusal = (cause: string): UsageError =>
    new UsageError(`Cannot read the ${role} ${printable(file)}: ${printable(cause)}.`);
  let text: string | undefined;
  try {
    if (statSync(file).size <= maxMebibytes * 2 ** 20) {
      const bytes = readFileSync(file);
      text = decoderFor(bytes).decode(bytes);
    }
  } catch (error) {
    throw refusal(CAUSES[codeOf(error)] ?? messageOf(error));
  }
  if (text === undefined) throw refusal(`it is larger than ${maxMebibytes} MiB`);
  if (text.includes("\0")) {
    throw refusal(
      "it holds NUL bytes. It may be a workbook such as xlsx, or UTF-16 with no byte order mark: save it as UTF-8 text or CSV",
    );
  }
  return text;
}
