/** Reads input against the schema one key at a time, so that a bad key hides no other problem. */
import type { z } from "zod";
import { nearest, printable } from "../core/text.ts";
import type { Policy, SomeKeys } from "./policy.ts";
import { type FieldNames, strayFields } from "./rules.ts";
import { keysOf, SCHEMA } from "./schema.ts";
import { isDate } from "./values.ts";

/** The keys that the user set, and set well. */
export type Given = SomeKeys<Policy>;

export interface Problem {
  /** Such as `pace.min_gap`. */
  key: string;
  /** Follows the key in a sentence. */
  message: string;
}

type Path = readonly PropertyKey[];

const KNOWN_KEYS: string[][] = Object.entries(SCHEMA.shape).flatMap(([name, schema]) => [
  [name],
  ...Object.keys(keysOf(schema) ?? {}).map((key) => [name, key]),
]);

export function checkKeys(input: unknown, fieldNamesOf: FieldNames): { given: Given; problems: Problem[] } {
  const problems: Problem[] = [];
  const given = read(SCHEMA, input, [], problems) as Given ?? {};
  const strays = strayFields((input as { rules?: unknown } | null)?.rules, fieldNamesOf);
  return { given, problems: [...problems, ...strays.map(({ path, message }) => problemAt(path, message))] };
}

function read(schema: z.ZodType, input: unknown, path: string[], problems: Problem[]): unknown {
  const keys = keysOf(schema);
  if (!keys) {
    const { data, error } = schema.safeParse(input);
    for (const issue of error?.issues ?? []) problems.push(problemAt([...path, ...issue.path], issue.message));
    return data;
  }
  if (typeof input !== "object" || input === null || Array.isArray(input) || isDate(input)) {
    problems.push(problemAt(path, path.length ? `must be a table headed [${path[0]}]` : "must be a table of keys"));
    return undefined;
  }
  const table: Record<string, unknown> = {};
  for (const [key, typed] of Object.entries(input)) {
    if (typed === undefined) continue;
    if (!Object.hasOwn(keys, key)) {
      problems.push(problemAt([...path, key], `is not a known key. ${adviceFor(key, path, Object.keys(keys))}`));
      continue;
    }
    const value = read(keys[key], typed, [...path, key], problems);
    if (value !== undefined && !keys[key].meta()?.isFixed) table[key] = value;
  }
  return table;
}

function adviceFor(key: string, table: string[], siblings: string[]): string {
  if (table[0] === "ai" && /key|token/i.test(key)) return "Set the environment variable HOUSEGUEST_AI_KEY instead";
  const sibling = siblings.find((name) => name.includes(key)) ?? nearest(key, siblings)!;
  const name = nearest(key, [sibling, ...KNOWN_KEYS.map((path) => path[path.length - 1])])!;
  // "host" under [scope] is short for "hosts", though [serve] has a key of just that name.
  if (name === sibling || sibling.includes(key)) return `Did you mean ${[...table, sibling].join(".")}?`;
  const homes = KNOWN_KEYS.filter((path) => path[path.length - 1] === name).map((path) =>
    path.length > 1
      ? `${path.join(".")}, under [${path[0]}]`
      : `${name}, ${keysOf(SCHEMA.shape[name as "pace"]) ? "a table of its own" : "above the first table"}`
  );
  return `Did you mean ${homes.join(", or ")}?`;
}

/** Lists count from 1, as people do. */
function problemAt(path: Path, message: string): Problem {
  const steps = path.map((step) => {
    if (typeof step === "number") return `[${step + 1}]`;
    const name = printable(String(step).replace(/:.*@/s, ":…@").slice(0, 80));
    return /^[\w-]+$/.test(name) ? `.${name}` : `."${name}"`;
  });
  return { key: steps.join("").slice(1) || "The policy", message };
}
