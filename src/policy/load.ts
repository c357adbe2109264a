import { existsSync } from "node:fs";
import { resolve } from "node:path";
import process from "node:process";
import { parse, TomlError } from "smol-toml";
import { UsageError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { policyFrom } from "./define.ts";
import type { Policy, PolicyInput } from "./policy.ts";
import { readUserFile } from "./read-file.ts";
import type { FieldNames } from "./rules.ts";
import { database, isDatabaseFile } from "./values.ts";

export function readPolicyFile(file: string, fieldNamesOf: FieldNames): Policy {
  if (!existsSync(file)) {
    throw new UsageError(`There is no policy file ${printable(file)}. Write one with \`houseguest init\`.`);
  }
  return withEnvironment(policyFrom(parseToml(readUserFile(file, "policy file", 16), file), file, fieldNamesOf));
}

/** What is in force without a file: the parts preset, unsigned because there is nowhere to publish a key. */
export function builtInPolicy(): Policy {
  return withEnvironment(policyFrom({ promises: { signed: false } }));
}

function parseToml(text: string, file: string): PolicyInput {
  const refusal = (line: number, cause: string): UsageError =>
    new UsageError(`${printable(file)}, line ${line}: ${cause}.`);
  const lines = text.split("\n");
  const garbled = lines.findIndex((line) => line.includes("\ufffd") && !line.trimStart().startsWith("#"));
  if (garbled >= 0) throw refusal(garbled + 1, "this is not UTF-8 text. Save the file as UTF-8");
  try {
    // The legacy dates read 30 February as 2 March.
    return parse(text, { useLegacyDate: false });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the lines around the fault, which may hold a password.
    const cause = error.message.split("\n", 1)[0].replace("Invalid TOML document: ", "").replace(/\.$/, "");
    const hint = /redefine/.test(cause)
      ? ". Write each [table] once, with all of its keys under it"
      : hintFor(lines[error.line - 1]);
    throw refusal(error.line, `not valid TOML at column ${error.column}: ${cause}${hint}`);
  }
}

function hintFor(line = ""): string {
  if (/\r./s.test(line)) return ". Save the file with LF or CRLF line ends";
  if (line.includes("\u00a0")) return ". Replace the non-breaking space with a plain one";
  if (/\d{4}-\d+-\d/.test(line)) return ". Write a date that exists, such as 2026-12-25";
  if (/[“”‘’]/.test(line)) return ". Use straight quotes, not curly ones";
  if (line.includes("\\")) return ". Put text that holds a backslash in 'single quotes'";
  if (/^[^="']*=\s*[^\s"'{]/.test(line) && !/["']/.test(line)) return '. Text and durations go in quotes, as in "2s"';
  return "";
}

function withEnvironment(policy: Policy): Policy {
  const typed = process.env.HOUSEGUEST_DATABASE;
  if (!typed) return policy;
  const { data, error } = database.safeParse(typed);
  if (error) throw new UsageError(`HOUSEGUEST_DATABASE ${error.issues[0].message}.`);
  return { ...policy, database: isDatabaseFile(data) ? resolve(data) : data };
}
