// What the commands that read a saved page have in common.
import { readFileSync, statSync } from "node:fs";
import { FaultError, UsageError, VisitError } from "../core/errors.ts";
import { LIMITS } from "../core/limits.ts";
import type { Terminal } from "../operations/operation.ts";
import type { Policy, RecordTypeName } from "../policy/policy.ts";
import { PRESETS } from "../policy/presets.ts";

export function readSaved<Result>(file: string, read: (bytes: Uint8Array) => Result): Result {
  try {
    return read(savedBytes(file));
  } catch (error) {
    throw error instanceof VisitError ? new FaultError(`${file} cannot be read: ${error.message}.`) : error;
  }
}

/** Without `--config`, the promises are those of the preset that collects this type. */
export function policyForType(terminal: Terminal, type: RecordTypeName): Policy {
  if (terminal.config !== undefined) return terminal.policy;
  return Object.values(PRESETS).find((preset) => preset.collect.includes(type))!;
}

function savedBytes(file: string): Uint8Array {
  const found = statSync(file, { throwIfNoEntry: false });
  if (!found || found.isDirectory()) throw new UsageError(`There is no file ${file}.`);
  if (found.size > LIMITS.pageBytes) {
    throw new UsageError(`${file} is over the limit of ${LIMITS.pageBytes / 2 ** 20} MiB for a page.`);
  }
  const bytes = readFileSync(file);
  if (bytes[0] === 0x1f && bytes[1] === 0x8b) throw new UsageError(`${file} is gzipped. Unpack it first, with gunzip.`);
  if (/^(From: <Saved by|MIME-Version:|bplist00|%PDF-)/.test(bytes.toString("latin1", 0, 20))) {
    throw new UsageError(`${file} is a web archive or a PDF. Save the page as "HTML only".`);
  }
  return bytes;
}
