/**
 * Finds the rules that match a path, in a time that a hostile file cannot stretch.
 *
 * Each rule is filed under one short run of its own characters. A path can match it only by holding that run, so a
 * check looks at a handful of rules however long the file is.
 */
import makeGuard from "robots-txt-guard";
import { endOfPieces, parsePathPattern, type Wildcards } from "../policy/url-pattern.ts";

const RUN_LENGTH = 4;
const FEW_RULES = 100;

/** The most character comparisons that one check may need. Only a file built to slip past the filing comes near it. */
const MAX_STEPS = 5_000_000;
const STEPS_PER_RULE = 1000;

export interface PathRule<Meaning> extends Wildcards {
  /** The pattern's octets, wildcards included. The longest match wins (RFC 9309 §2.2.2). */
  length: number;
  meaning: Meaning;
  guard?: ReturnType<typeof makeGuard>;
}

/** `pattern` starts with `/` or `*`. */
export function pathRule<Meaning>(pattern: string, meaning: Meaning): PathRule<Meaning> {
  const { pieces, anchored } = parsePathPattern(pattern);
  const marks = pattern.split("*").length - 1 + Number(anchored);
  return { pieces, anchored, length: pieces.reduce((sum, piece) => sum + piece.length, marks), meaning };
}

export class PathRules<Meaning> {
  readonly #byRun = new Map<string, PathRule<Meaning>[]>();

  #count = 0;

  constructor(rules: Iterable<PathRule<Meaning>>) {
    for (const rule of rules) {
      this.#count++;
      const run = this.#leastUsedRun(rule);
      const filed = this.#byRun.get(run);
      if (filed) filed.push(rule);
      else this.#byRun.set(run, [rule]);
    }
  }

  /** `path` comes from `comparablePath`. Undefined when finding out would take too long. */
  matching(path: string): PathRule<Meaning>[] | undefined {
    // With few rules, looking for each one's run is quicker than listing the path's.
    const isFew = this.#count <= FEW_RULES;
    const runs = isFew ? [...this.#byRun.keys()].filter((run) => path.includes(run)) : runsIn(path);
    const holds = (run: string): boolean => runs instanceof Set ? runs.has(run) : path.includes(run);
    const candidates: PathRule<Meaning>[] = [];
    let steps = 0;
    for (const run of runs) {
      for (const rule of this.#byRun.get(run) ?? []) {
        if (!mayMatch(rule, path, holds)) continue;
        steps += mostSteps(rule, path);
        if (steps > MAX_STEPS) return undefined;
        candidates.push(rule);
      }
    }
    return candidates.filter((rule) => matches(rule, path));
  }

  #leastUsedRun({ pieces }: Wildcards): string {
    let least = { run: "", uses: Infinity };
    // From the end, where rules differ most.
    for (const piece of pieces.toReversed()) {
      for (let end = piece.length; end > 0 && end >= Math.min(RUN_LENGTH, piece.length); end--) {
        const run = piece.slice(Math.max(0, end - RUN_LENGTH), end);
        const uses = this.#byRun.get(run)?.length;
        if (!uses) return run;
        if (uses < least.uses) least = { run, uses };
      }
    }
    return least.run;
  }
}

function runsIn(path: string): Set<string> {
  const runs = new Set([""]);
  for (let start = 0; start < path.length; start++) {
    for (let length = 1; length <= RUN_LENGTH; length++) runs.add(path.slice(start, start + length));
  }
  return runs;
}

function mayMatch({ pieces }: Wildcards, path: string, holds: (run: string) => boolean): boolean {
  return path.startsWith(pieces[0]) &&
    pieces.every((piece) => piece.length <= path.length && holds(piece.slice(-RUN_LENGTH)));
}

function mostSteps({ pieces, anchored }: Wildcards, path: string): number {
  if (pieces.length === 1 && !anchored) return STEPS_PER_RULE;
  return STEPS_PER_RULE + path.length * pieces.reduce((longest, piece) => Math.max(longest, piece.length), 1);
}

/**
 * robots-txt-guard's regular expression takes seconds on a few wildcards. So a guard gets one rule with one wildcard at
 * most: the first piece and the last. The pieces between are found here, and cut from the path that it sees.
 */
function matches(rule: PathRule<unknown>, path: string): boolean {
  const { pieces, anchored } = rule;
  const first = pieces[0];
  const end = endOfPieces(path, pieces.slice(1, -1), first.length);
  if (end < 0) return false;
  // A guard wants its rule to start with a slash, and a pattern may start with `*`: both get one more.
  const outline = `/${first}${pieces.length > 1 ? `*${pieces.at(-1)}` : ""}${anchored ? "$" : ""}`;
  rule.guard ??= makeGuard({ groups: [{ agents: ["*"], rules: [{ rule: "disallow", path: outline }] }] });
  return !rule.guard.isAllowed("*", `/${path.slice(0, first.length)}${path.slice(end)}`);
}
