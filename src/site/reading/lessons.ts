// Beliefs about how to read pages, on their way from the store to the reader and back.
import { beliefsOf, isHeld, weigh } from "../profile/beliefs.ts";
import { type Profile, READ_BEFORE_LESSON, release, rest, restsOn } from "../profile/resting.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { CHOOSING_KINDS } from "../profile/kinds.ts";
import { AWAITED, type Learnt, type Lessons } from "./site-reading.ts";

/** A page that the crawl has not found has only its origin. */
export async function lessonsFor(tx: Pick<Tx, "db" | "engine">, row: Partial<Row<"urls">>): Promise<Lessons> {
  const { id, origin_id, pattern = "", findings, public_at, read_as } = row;
  const beliefs = await beliefsOf(tx, origin_id!, CHOOSING_KINDS);
  const restedOn = public_at && beliefs.some(isHeld) ? await restsOn(tx, { page: id! }) : [];
  return { beliefs, restedOn, pattern, hadItem: !!findings, isReread: read_as === READ_BEFORE_LESSON };
}

export async function saveLearnt(profile: Profile, row: Row<"urls">, { evidence, restsOn }: Learnt): Promise<void> {
  const { tx, origin } = profile;
  if (row.public_at !== null) await release(tx, row.id, [...CHOOSING_KINDS, AWAITED]);
  const stored = evidence.length > 0 ? await beliefsOf(tx, origin.id, CHOOSING_KINDS) : [];
  for (const { kind, ...one } of evidence) {
    const belief = stored.find((belief) => belief.kind === kind && belief.subject === one.subject) ?? null;
    await weigh(profile, CHOOSING_KINDS.find(({ name }) => name === kind)!, one, belief);
  }
  await rest(profile, [row.id], restsOn);
}

/** For an origin that may no longer be learnt from. */
export async function forgetLessons({ db }: Tx, originId: number): Promise<void> {
  await db.deleteFrom("beliefs").where("origin_id", "=", originId).where("state", "!=", "pinned")
    .where("kind", "in", CHOOSING_KINDS.map(({ name }) => name)).execute();
}
