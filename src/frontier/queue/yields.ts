// Learns what each pattern of URLs gives, to fetch the fruitful ones first and to cap the endless ones.
import { sql } from "kysely";
import { DAY } from "../../core/time.ts";
import { isSidePattern, patternOf } from "../../parse/urls/patterns.ts";
import type { Policy } from "../../policy/policy.ts";
import { isProfile } from "../../record-types/registry.ts";
import type { Tx } from "../../store/engine.ts";
import type { Job } from "../../store/jobs.ts";
import type { Row } from "../../store/schema.ts";
import { wakeSites } from "../../store/sites.ts";
import { chunks, statement } from "../../store/statement.ts";
import type { UrlVisit } from "../host-frontier.ts";
import { KEY_PATTERN, lesserKind } from "./key-pages.ts";
import { headOfQueue } from "./next-visit.ts";
import { PRIORITY } from "./priority.ts";
import { startSweep } from "./sweeps.ts";

/** What a first visit gave: something new to record, only links that look promising, or neither. */
export type Yield = "fruitful" | "leading" | "barren";
type Pattern = Row<"patterns">;

/** How many barren visits in a row cap a pattern. */
const BARREN_RUN = { archive: 1, side: 3, post: 5, endless: 25, paging: 50, other: 5000 } as const;
/** A cap lapses, in case the site has changed. */
const CAP_LASTS_MS = 30 * DAY;
const CAPS_AT_ONCE = 20;
const BONUS_STEP = 10;

const selectPattern = statement((db, { origin_id, pattern }: Pick<Pattern, "origin_id" | "pattern">) =>
  db.selectFrom("patterns").selectAll().where("origin_id", "=", origin_id).where("pattern", "=", pattern)
);
const selectNextPattern = statement((db, { origin_id, id }: { origin_id: number; id: number }) =>
  headOfQueue(db, origin_id).select("pattern").where("id", "!=", id).where("priority", "<", sql.lit(PRIORITY.known))
);
const upsertPattern = statement((db, { origin_id, pattern, ...counts }: Pattern) =>
  db.insertInto("patterns").values({ origin_id, pattern, ...counts })
    .onConflict((row) => row.columns(["origin_id", "pattern"]).doUpdateSet(counts))
);

export function isCapped(pattern: Pick<Pattern, "capped_at"> | undefined, now: number): boolean {
  return (pattern?.capped_at ?? -Infinity) + CAP_LASTS_MS > now;
}

export async function patternsOf(tx: Tx, originId: number, names: readonly string[]): Promise<Map<string, Pattern>> {
  const rows: Pattern[] = [];
  for (const some of chunks([...new Set(names)])) {
    rows.push(
      ...await tx.db.selectFrom("patterns").selectAll().where("origin_id", "=", originId).where("pattern", "in", some)
        .execute(),
    );
  }
  return new Map(rows.map((row) => [row.pattern, row]));
}

/** From -40 for a pattern that never gives anything to 35 for one that always does. An untried one has 0. */
function bonusFor(
  { fetched, fruitful, leading }: Pick<Pattern, "fetched" | "fruitful" | "leading">,
  policy: Policy,
): number {
  const aboveUntried = (fruitful + leading / 2 + 0.5) / (fetched + 2) - 0.25;
  // One product page promises many more, but a business has only the one contact page, so its hints count for more.
  const reward = policy.collect.some(isProfile) ? 10 : 47;
  return Math.round(aboveUntried * (aboveUntried > 0 ? reward : 160));
}

/** A new bonus rewrites the queue. So a small change waits, and so does a rise while the pattern is next anyway. */
function isWorthRewriting({ pattern, bonus }: Pattern, wanted: number, nextPattern?: string): boolean {
  return Math.abs(wanted - bonus) >= BONUS_STEP && (wanted < bonus || nextPattern !== pattern);
}

function barrenRunFor(policy: Policy, url: URL, { pattern, fruitful }: Pick<Pattern, "pattern" | "fruitful">): number {
  const kind = lesserKind(policy, url);
  if (kind) return BARREN_RUN[kind];
  if (fruitful === 0 && isSidePattern(pattern)) return BARREN_RUN.side;
  const { endless, paging } = patternOf(url);
  return endless ? BARREN_RUN.endless : paging ? BARREN_RUN.paging : BARREN_RUN.other;
}

/** Counts a first visit towards its pattern. Says so if that capped the pattern. */
export async function learnYield(
  tx: Tx,
  policy: Policy,
  { url, row }: UrlVisit,
  gave: Yield,
): Promise<string | undefined> {
  if (row.pattern === KEY_PATTERN) return undefined;
  const name = { origin_id: row.origin_id, pattern: row.pattern };
  const [[stored], [next]] = await Promise.all([
    selectPattern(tx, name),
    selectNextPattern(tx, { origin_id: row.origin_id, id: row.id }),
  ]);
  const old = stored ?? { ...name, fetched: 0, fruitful: 0, leading: 0, barren: 0, bonus: 0, capped_at: null };
  const counts = {
    fetched: old.fetched + 1,
    fruitful: old.fruitful + Number(gave === "fruitful"),
    leading: old.leading + Number(gave === "leading"),
    barren: gave === "barren" ? old.barren + 1 : 0,
  };
  const wanted = bonusFor(counts, policy);
  const bonus = isWorthRewriting(old, wanted, next?.pattern) ? wanted : old.bonus;
  const capping = counts.barren > 0 && counts.barren >= barrenRunFor(policy, url, { ...name, ...counts });
  await upsertPattern(tx, {
    ...name,
    ...counts,
    barren: capping ? 0 : counts.barren,
    bonus,
    capped_at: capping ? tx.now : old.capped_at,
  });
  if (bonus === old.bonus && !capping) return undefined;

  const { pattern } = row;
  const job = capping
    ? { kind: "cap" as const, pattern }
    : { kind: "shift" as const, pattern, amount: bonus - old.bonus };
  await startSweep(tx, row.origin_id, job);
  // Side pages and posts are expected to give nothing, so their cap is no news.
  return capping && !isSidePattern(pattern) && !lesserKind(policy, url)
    ? `capped ${url.origin}${row.pattern}: ${counts.barren} such pages in a row gave nothing new`
    : undefined;
}

/** Gives the URLs of each pattern whose cap has lapsed another chance. */
export const LIFT_CAPS: Job = { name: "lift-caps", step: liftSomeCaps };

async function liftSomeCaps(tx: Tx): Promise<boolean> {
  const lapsed = await tx.db.selectFrom("patterns").innerJoin("origins", "origins.id", "origin_id")
    .select(["origin_id", "pattern", "site"]).where("capped_at", "<=", tx.now - CAP_LASTS_MS).limit(CAPS_AT_ONCE)
    .execute();
  await wakeSites(tx, lapsed.map(({ site }) => site));
  for (const { origin_id, pattern } of lapsed) {
    await tx.db.updateTable("patterns").set({ capped_at: null }).where("origin_id", "=", origin_id)
      .where("pattern", "=", pattern).execute();
    await startSweep(tx, origin_id, { kind: "uncap", pattern });
  }
  return lapsed.length === CAPS_AT_ONCE;
}
