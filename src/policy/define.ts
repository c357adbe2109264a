import { dirname, resolve } from "node:path";
import type { z } from "zod";
import { UsageError } from "../core/errors.ts";
import { count, nearest, printable } from "../core/text.ts";
import type { Policy, PolicyInput, SomeKeys } from "./policy.ts";
import { PRESETS } from "./presets.ts";
import { type FieldNames, strayFields } from "./rules.ts";
import { keysOf, SCHEMA } from "./schema.ts";
import { isDatabaseFile, isDate, writeDuration } from "./values.ts";

const DISCOVERY_SHARE = 0.6;

/** A published bot must say who it is, so a file cannot leave these to the preset. */
const REQUIRED_IN_A_FILE = { name: "ExampleBot", info_url: "https://example.com/bot", contact: "bot@example.com" };

/** Checks a policy and fills it in from its preset. `fieldNamesOf` is needed only where it has rules. */
export function policyFrom(input: PolicyInput, file?: string, fieldNamesOf: FieldNames = () => undefined): Policy {
  const problems: Problem[] = [];
  const given = read(SCHEMA, input, [], problems) as Given ?? {};
  for (const { path, message } of strayFields(input?.rules, fieldNamesOf)) problems.push(problemAt(path, message));
  const policy = overlay(structuredClone(PRESETS[given.preset ?? "parts"]), given);
  followGivenKeys(policy, given);

  // A key that was refused has been reported, and what stands in for it is not the user's fault.
  const refused = (key: string): boolean => problems.some((problem) => `${key}.`.startsWith(`${problem.key}.`));
  const further = [...(file === undefined ? [] : missingIdentity(given)), ...conflicts(policy)]
    .filter(({ key, against }) => !refused(key) && !(against && refused(against)));
  if (problems.length + further.length > 0) throw refusal([...problems, ...further], file);

  if (file !== undefined) {
    policy.file = resolve(file);
    policy.identity.version = given.identity?.version ?? "1.0";
  }
  const folder = dirname(policy.file ?? ".");
  if (isDatabaseFile(policy.database)) policy.database = resolve(folder, policy.database);
  policy.signing.keys = resolve(folder, policy.signing.keys);
  return policy;
}

function overlay(preset: Policy, given: Given): Policy {
  const overlaid = Object.entries(given).map(([key, value]) => [
    key,
    typeof value === "object" && !Array.isArray(value) ? { ...preset[key as "pace"], ...value } : value,
  ]);
  return { ...preset, ...Object.fromEntries(overlaid) };
}

/** Moves the defaults that depend on another key. */
function followGivenKeys({ preset, pace, revisit, budget, identity, signing, serve }: Policy, given: Given): void {
  if (given.pace?.max_gap === undefined) {
    const isFixed = PRESETS[preset].pace.min_gap === PRESETS[preset].pace.max_gap;
    pace.max_gap = isFixed ? pace.min_gap : Math.max(pace.min_gap, pace.max_gap);
  }
  if (given.revisit?.max === undefined) revisit.max = Math.max(revisit.min, revisit.max);
  if (given.revisit?.min === undefined) revisit.min = Math.min(revisit.min, revisit.max);
  if (given.budget?.discovery === undefined) {
    budget.discovery = Math.max(1, Math.floor(budget.requests * DISCOVERY_SHARE));
  }
  if (identity.info_url) {
    const { origin } = new URL(identity.info_url);
    signing.directory ??= `${origin}/.well-known/http-message-signatures-directory`;
    serve.public_url ??= origin;
  }
}

function missingIdentity({ identity = {} }: Given): Problem[] {
  return Object.entries(REQUIRED_IN_A_FILE).filter(([key]) => !(key in identity)).map(([key, example]) => ({
    key: `identity.${key}`,
    message: `is missing. Under [identity], add a line such as ${key} = "${example}"`,
  }));
}

function* conflicts({ pace, revisit, budget, ai }: Policy): Generator<Problem> {
  const bounds = [
    ["pace.min_gap", pace.min_gap, "pace.max_gap", pace.max_gap, writeDuration],
    ["revisit.min", revisit.min, "revisit.max", revisit.max, writeDuration],
    ["budget.discovery", budget.discovery, "budget.requests", budget.requests, String],
  ] as const;
  for (const [key, low, against, high, write] of bounds) {
    const message = `(${write(low)}) is more than ${against} (${write(high)}). Lower the first or raise the second`;
    if (low > high) yield { key, against, message };
  }
  if (ai.endpoint && !ai.model) {
    yield { key: "ai.model", message: "is missing. Name the model that ai.endpoint serves" };
  }
  if (ai.model && !ai.endpoint) yield { key: "ai.endpoint", message: "is missing. Give the URL that serves ai.model" };
}

function refusal(problems: Problem[], file?: string): UsageError {
  const lines = problems.map(({ key, message }) => `\n  ${key} ${message}${/[.?]$/.test(message) ? "" : "."}`);
  return new UsageError(
    `${printable(file ?? "The policy")} has ${count(problems.length, "problem")}:${lines.join("")}`,
  );
}

/** The keys that the user set, and set well. */
type Given = SomeKeys<Policy>;

interface Problem {
  /** Such as `pace.min_gap`. */
  key: string;
  /** Follows the key in a sentence. */
  message: string;
  /** The other key, where it lies between two. */
  against?: string;
}

type Path = readonly PropertyKey[];

const KNOWN_KEYS: string[][] = Object.entries(SCHEMA.shape).flatMap(([name, schema]) => [
  [name],
  ...Object.keys(keysOf(schema) ?? {}).map((key) => [name, key]),
]);

/** One key at a time, so that a bad key hides no other problem. */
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
