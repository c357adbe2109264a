import { dirname, resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { count, printable } from "../core/text.ts";
import { checkKeys, type Given, type Problem } from "./check.ts";
import type { Policy, PolicyInput } from "./policy.ts";
import { PRESETS } from "./presets.ts";
import type { FieldNames } from "./rules.ts";
import { isDatabaseFile, writeDuration } from "./values.ts";

export type { PolicyInput };

const DISCOVERY_SHARE = 0.6;

/** A published bot must say who it is, so a file cannot leave these to the preset. */
const REQUIRED_IN_A_FILE = { name: "ExampleBot", info_url: "https://example.com/bot", contact: "bot@example.com" };

/** Checks a policy and fills it in from its preset. `fieldNamesOf` is needed only where it has rules. */
export function policyFrom(input: PolicyInput, file?: string, fieldNamesOf: FieldNames = () => undefined): Policy {
  const { given, problems } = checkKeys(input, fieldNamesOf);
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

/** A problem that may lie between two keys. */
type Conflict = Problem & { against?: string };

function missingIdentity({ identity = {} }: Given): Conflict[] {
  return Object.entries(REQUIRED_IN_A_FILE).filter(([key]) => !(key in identity)).map(([key, example]) => ({
    key: `identity.${key}`,
    message: `is missing. Under [identity], add a line such as ${key} = "${example}"`,
  }));
}

function* conflicts({ pace, revisit, budget, ai }: Policy): Generator<Conflict> {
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
