// Results go to stdout and everything else to stderr. Text for a terminal passes `printable` here, whoever wrote it.
import { printable } from "../core/text.ts";

const BUFFER_CHARACTERS = 64 * 1024;
const encoder = new TextEncoder();
let buffered = "";

/** Ends the command with a status, once its result has been printed. */
export class Exit extends Error {
  constructor(readonly status: number) {
    super(`exit status ${status}`);
  }
}

/** Whoever was reading stdout has seen enough, as `head` does. */
export class ReaderGone extends Error {}

/** Writes what is already safe, such as CSV. */
export async function write(content: string | Uint8Array): Promise<void> {
  if (typeof content !== "string") return await flush().then(() => send(content));
  buffered += content;
  if (buffered.length >= BUFFER_CHARACTERS || Deno.stdout.isTerminal()) await flush();
}

/** For a writer that cannot wait. It goes out with the next flush. */
export function hold(text: string): void {
  buffered += text;
}

export function flush(): Promise<void> {
  const bytes = encoder.encode(buffered);
  buffered = "";
  return send(bytes);
}

async function send(bytes: Uint8Array): Promise<void> {
  try {
    while (bytes.length > 0) bytes = bytes.subarray(await Deno.stdout.write(bytes));
  } catch (error) {
    throw error instanceof Deno.errors.BrokenPipe ? new ReaderGone() : error;
  }
}

export function print(...lines: string[]): Promise<void> {
  return write(lines.map((line) => `${printable(line)}\n`).join(""));
}

/** One line of JSON. The escapes that `printable` adds are JSON's own, so the value is unchanged. */
export function printJson(value: unknown): Promise<void> {
  return print(JSON.stringify(value));
}

/** Rows in aligned columns. Widths come from the first rows, so that a long table can stream. */
export async function printTable(heading: string[], rows: Iterable<string[]> | AsyncIterable<string[]>): Promise<void> {
  let first: string[][] | undefined = [heading];
  let widths: number[] = [];
  const printRow = (row: string[]): Promise<void> =>
    print(row.map((cell, index) => cell.padEnd(widths[index])).join("  ").trimEnd());
  const printFirst = async (rows: string[][]): Promise<void> => {
    widths = heading.map((_, index) => Math.min(60, Math.max(...rows.map((row) => row[index]?.length ?? 0))));
    for (const row of rows) await printRow(row);
  };
  for await (const row of rows) {
    if (!first) await printRow(row);
    else if (first.push(row) > 200) first = void await printFirst(first);
  }
  if (first) await printFirst(first);
}

/** Progress and advice. Under systemd, `priority` marks the line for the journal. */
export function log(line: string = "", priority?: "error" | "warning"): void {
  const prefix = priority && Deno.env.has("JOURNAL_STREAM") ? { error: "<3>", warning: "<4>" }[priority] : "";
  console.error("%s", prefix + printable(line));
}

export function logError(message: string): void {
  for (const line of `error: ${message}`.split("\n")) log(line, "error");
}

/** One line for a POSIX shell, which takes each word exactly as it is given. */
export function shellLine(...words: string[]): string {
  return words.map((word) => /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`).join(" ");
}
