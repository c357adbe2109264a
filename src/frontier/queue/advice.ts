// What the queue does about other URLs, once a visit has taught the site's profile something.
import { sql } from "kysely";
import { isFactSheet } from "../../record-types/registry.ts";
import { type Belief, weigh } from "../../site/profile/beliefs.ts";
import { BARREN, type Tally } from "../../site/profile/patterns.ts";
import type { Advice } from "../../site/profile/profile.ts";
import type { Profile } from "../../site/profile/resting.ts";
import { statement } from "../../store/statement.ts";
import { headOfQueue } from "./next-visit.ts";
import { IN_LANE, PRIORITY } from "./priority.ts";
import { REQUEUE, updateUrl } from "./states.ts";
import { startSweep } from "./sweeps.ts";

const BONUS_STEP = 10;

const selectNextPattern = statement((db, { origin }: { origin: number }) =>
  headOfQueue(db, origin).select("pattern").where(IN_LANE.new)
);

export async function followAdvice(profile: Profile, { outage, readNext, tally }: Advice): Promise<void> {
  const { tx, origin } = profile;
  if (outage?.kind === "suspected") await updateUrl(tx, { id: outage.askSeed, ...REQUEUE, priority: PRIORITY.probe });
  if (outage?.kind === "over") {
    await tx.db.updateTable("urls").set({ priority: PRIORITY.seed }).where("origin_id", "=", origin.id)
      .where(sql<boolean>`depth = 0`).where("priority", "=", PRIORITY.probe).execute();
    await startSweep(tx, origin.id, { kind: "retry", since: outage.since });
  }
  if (readNext) {
    await tx.db.updateTable("urls").set({ priority: PRIORITY.known - 1 }).where("url", "=", readNext)
      .where("state", "=", "queued").where(IN_LANE.new).execute();
  }
  if (tally) await reorder(profile, tally);
}

/** A new bonus rewrites the queue. So a small change waits, and so does a rise while the pattern is next anyway. */
async function reorder(profile: Profile, tally: Belief<Tally>): Promise<void> {
  const [{ tx, policy, origin }, { subject: pattern, claim }] = [profile, tally];
  const aboveUntried = (claim.fruitful + (claim.leading + claim.watching) / 2 + 0.5) / (claim.fetched + 2) - 0.25;
  // One product page promises many more, but a business has only the one contact page, so its hints count for more.
  const reward = policy.collect.some(isFactSheet) ? 10 : 47;
  // From -40 for a pattern that never gives anything to 35 for one that always does. An untried one has 0.
  const bonus = Math.round(aboveUntried * (aboveUntried > 0 ? reward : 160));
  const amount = bonus - claim.bonus;
  if (Math.abs(amount) < BONUS_STEP) return;
  if (amount > 0 && (await selectNextPattern(tx, { origin: origin.id }))[0]?.pattern === pattern) return;
  await weigh(profile, BARREN, { subject: pattern, claim: { ...claim, bonus } }, tally);
  await startSweep(tx, origin.id, { kind: "shift", pattern, amount });
}
