// What first visits to each pattern of URLs have given, and the belief that a pattern has nothing more to give.
import { isSidePattern, patternOf, patternText } from "../../parse/urls/patterns.ts";
import { type Belief, beliefsOf, isHeld, type Kind, weigh } from "./beliefs.ts";
import type { Profile } from "./resting.ts";
import type { Seen } from "./seen.ts";

export interface Tally {
  fetched: number;
  /** Visits that gave a new record, and those that gave only promising links. */
  fruitful: number;
  leading: number;
  /** Lists that gave neither, but were the first to show some items that were known from elsewhere. */
  watching: number;
  /** How far the visits in a row that gave neither have come towards a cap, which is at 1. */
  spent: number;
  /** The part of its queued URLs' priority that comes from these counts. */
  bonus: number;
}

export const BARREN: Kind<Tally> = {
  name: "barren",
  needs: 1,
  needsAgain: 1,
  does: "skip",
  describe: (pattern) => `pages like ${pattern} give nothing new`,
};

/** How many pages in a row must give nothing new before their pattern is capped. */
const BARREN_RUN = { archive: 1, side: 3, post: 5, repeating: 8, endless: 25, paging: 50, other: 5000 } as const;
const UNTRIED: Tally = { fetched: 0, fruitful: 0, leading: 0, watching: 0, spent: 0, bonus: 0 };

/** Counts a first visit or a check towards its pattern. `isRepeat` says that it showed items, all of them known. */
export async function learnPattern(
  profile: Profile,
  seen: Seen,
  { isRepeat, isWatching }: { isRepeat: boolean; isWatching: boolean },
): Promise<{ tally: Belief<Tally>; warning?: string }> {
  const { url, row: { pattern }, gave } = seen;
  const [stored = null] = await beliefsOf(profile.tx, profile.origin.id, [BARREN], [pattern]);
  const old = stored?.claim ?? UNTRIED;
  const kind = kindOf(seen, old, isRepeat);
  const isBarren = gave === "barren" && !isWatching;
  // Between the lists that are worth watching there may be long runs of their subcategories.
  const run = BARREN_RUN[kind] * (kind === "repeating" ? 1 + old.watching : 1);
  const claim = {
    ...old,
    fetched: old.fetched + 1,
    fruitful: old.fruitful + Number(gave === "fruitful"),
    leading: old.leading + Number(gave === "leading"),
    watching: old.watching + Number(gave === "barren" && isWatching),
    // The slack makes up for rounding.
    spent: isBarren ? old.spent + 1.000001 / run : 0,
  };
  const wasCapped = isHeld(stored ?? undefined);
  const agrees = wasCapped ? isBarren : claim.spent >= 1 || undefined;
  const tally = await weigh(profile, BARREN, { subject: pattern, claim, agrees }, stored);
  // The other kinds are expected to give nothing, so their cap is no news.
  const isNews = !wasCapped && isHeld(tally) && BARREN_RUN[kind] >= BARREN_RUN.endless;
  return {
    tally,
    warning: isNews ? `capped ${patternText(url.origin, pattern)}: a run of such pages gave nothing new` : undefined,
  };
}

function kindOf({ url, row: { pattern }, lesser }: Seen, old: Tally, isRepeat: boolean): keyof typeof BARREN_RUN {
  if (lesser) return lesser;
  if (old.fruitful === 0 && isSidePattern(pattern)) return "side";
  const { endless, paging } = patternOf(url);
  // A pattern with no word of its own, such as `/*`, holds pages of every kind.
  const isOneKind = endless || !pattern.startsWith("/*");
  if (isRepeat && isOneKind && !paging && old.fruitful + old.leading === 0) return "repeating";
  return endless ? "endless" : paging ? "paging" : "other";
}
