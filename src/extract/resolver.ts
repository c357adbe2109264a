import type { Fields, Source } from "../core/records.ts";
import { type Candidate, reaches } from "./candidates.ts";
import type { FieldTraits, Resolved } from "./extractor.ts";

export const MARKUP_SOURCES: ReadonlySet<Source> = new Set(["json-ld", "microdata", "rdfa", "meta"]);

export type Fate = "won" | "agreed" | "outscored" | "doubtful" | "tied" | "overridden" | "orphaned" | "contradicted";

/** What became of one candidate. `score` is that of all the candidates that agree with it. */
export interface Judgement {
  candidate: Candidate;
  outcome: Fate;
  score: number;
}

export interface Resolution extends Resolved<Fields> {
  judgements: Judgement[];
  /** Where markup says one thing and the visible text another. */
  conflicts: { markup: Candidate; visible: Candidate }[];
}

type Traits = FieldTraits<Fields, unknown>;
type AllTraits = Record<string, Traits | undefined>;

/** Candidates that agree, heaviest first. */
interface Group {
  members: Candidate[];
  score: number;
}

/** Chooses each field's value, as `Extractor` describes. */
export function resolve(candidates: readonly Candidate[], fields: AllTraits): Resolution {
  const resolution: Resolution = { data: {}, evidence: {}, confidence: {}, judgements: [], conflicts: [] };
  const byField = Map.groupBy(candidates, ({ field }) => field);
  for (const [field, offered] of byField) if (!fields[field]?.follows) judge(field, offered, fields, resolution);
  for (const [field, offered] of byField) if (fields[field]?.follows) judge(field, offered, fields, resolution);
  return resolution;
}

function judge(field: string, offered: Candidate[], fields: AllTraits, resolution: Resolution): void {
  const traits = fields[field] ?? {};
  const entriesOf = (list: Candidate): Candidate[] => [list.value].flat().map((value) => ({ ...list, value }));
  let running = traits.gathers ? offered.flatMap(entriesOf) : offered;
  const dismiss = (outcome: Fate, test: (candidate: Candidate) => boolean): void => {
    for (const candidate of running.filter(test)) resolution.judgements.push({ candidate, outcome, score: 0 });
    running = running.filter((candidate) => !test(candidate));
  };

  const { follows } = traits;
  if (follows && !(traits.survivesRule && resolution.evidence[follows]?.source === "rule")) {
    const chosen = resolution.data[follows];
    const followsAnother = ({ together: { [follows]: own } }: Candidate): boolean =>
      own !== undefined && (chosen === undefined || !agree(own, chosen, fields[follows]));
    if (running.some(followsAnother)) dismiss("orphaned", followsAnother);
  }
  if (running.some(({ source }) => source === "rule")) dismiss("overridden", ({ source }) => source !== "rule");
  if (running.length === 0) return;
  // Most often all the sources say the very same.
  if (running.every(({ value }) => value === running[0].value)) {
    return choose(field, [groupOf(running)], traits, resolution);
  }
  const [visible, ...unseen] = traits.onConflict ? findConflict(running, traits) : [];
  if (visible) resolution.conflicts.push({ markup: unseen[0], visible });
  if (visible && traits.onConflict === "prefer-visible") dismiss("contradicted", (one) => unseen.includes(one));
  // Sorting is stable, so the first offered wins a tie.
  const agreeing = Map.groupBy(running, ({ value }) => identityOf(value, traits));
  choose(field, [...agreeing.values()].map(groupOf).sort((a, b) => b.score - a.score), traits, resolution);
}

function choose(field: string, groups: Group[], traits: Traits, resolution: Resolution): void {
  const best = groups[0];
  const rivalScore = traits.gathers ? 0 : groups[1]?.score ?? 0;
  const isGuess = rivalScore === best.score && !reaches(best.score, "clear");
  const winners = isGuess ? [] : groups.slice(0, traits.gathers ?? 1).filter(({ score }) => reaches(score, "believed"));

  groups.forEach(({ members, score }, rank) => {
    const loss = !reaches(score, "believed") ? "doubtful" : isGuess && score === best.score ? "tied" : "outscored";
    members.forEach((candidate, index) => {
      const outcome = rank >= winners.length ? loss : index === 0 ? "won" : "agreed";
      resolution.judgements.push({ candidate, outcome, score });
    });
  });
  if (winners.length === 0) return;

  const { source, value, text } = best.members[0];
  const chosen = winners.map(({ members }) => members[0]);
  const texts = traits.gathers && new Set(chosen.filter((one) => one.source === source).map(({ text }) => text));
  resolution.data[field] = traits.gathers ? chosen.map(({ value }) => value) : value;
  resolution.evidence[field] = { source, text: texts ? [...texts].join("; ") : text };
  resolution.confidence[field] = rounded(best.score * (1 - rivalScore / 4));
}

function groupOf(members: Candidate[]): Group {
  if (members.length > 1) members.sort((a, b) => b.weight - a.weight);
  const counted: Source[] = [];
  let doubt = 1;
  for (const { source, weight } of members) {
    if (counted.includes(source)) continue;
    counted.push(source);
    doubt *= 1 - Math.min(Math.max(weight, 0), 1);
  }
  return { members, score: rounded(1 - doubt) };
}

/** What the text clearly says and the markup does not, and then the markup's values that a visitor does not see. */
function findConflict(candidates: Candidate[], traits: Traits): [visible: Candidate, ...unseen: Candidate[]] | [] {
  const identity = ({ value }: Candidate): string => identityOf(value, traits);
  const markup = candidates.filter(({ source, weight }) => MARKUP_SOURCES.has(source) && reaches(weight, "believed"));
  const text = candidates.filter(({ source }) => source === "text");
  if (markup.length === 0 || text.length === 0) return [];
  const [marked, seen] = [new Set(markup.map(identity)), new Set(text.map(identity))];
  const unseen = markup.filter((candidate) => !seen.has(identity(candidate)));
  const [visible] = text.filter((one) => reaches(one.weight, "clear") && !marked.has(identity(one)))
    .sort((a, b) => b.weight - a.weight);
  return unseen.length > 0 && visible ? [visible, ...unseen] : [];
}

export function agree(a: unknown, b: unknown, traits: Traits = {}): boolean {
  return a === b || identityOf(a, traits) === identityOf(b, traits);
}

export function identityOf(value: unknown, traits: Traits): string {
  if (traits.identity) return traits.identity(value);
  if (typeof value !== "string") return JSON.stringify(value);
  return /^\d{1,15}\.\d+$/.test(value) ? String(Number(value)) : value.toLowerCase().replace(/\s+/g, "");
}

function rounded(score: number): number {
  return Math.round(score * 10_000) / 10_000;
}

export function backersOf({ judgements }: Resolution, field: string): Resolution["judgements"] {
  return judgements.filter(({ candidate, outcome }) =>
    candidate.field === field && (outcome === "won" || outcome === "agreed")
  );
}

/** Whether markup, or the page's own data, gives the field's value. */
export function isStated(own: Resolution, field: string): boolean {
  return backersOf(own, field).some(({ candidate: { source, weight } }) =>
    (MARKUP_SOURCES.has(source) || source === "embedded") && reaches(weight, "clear")
  );
}
