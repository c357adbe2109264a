// The one store of what is believed about a site. A belief is held once enough pages agree. One contradiction has it
// checked at once, and a second drops it and undoes what it saved.
import { crc32 } from "node:zlib";
import { HOUR } from "../../core/time.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { jsonRows, statement } from "../../store/statement.ts";
import { askToCheck, type Profile, recallPages, someResting } from "./resting.ts";

/** A kind of belief. List it in `kinds.ts`. */
export interface Kind<Claim = unknown> {
  name: string;
  /** How many witnesses in a row must agree before it is held. With 0, it is held until it is contradicted. */
  needs: number;
  /** The same, once it has been dropped. */
  needsAgain: number;
  /** It saves requests, or it chooses among a page's readings. Its pages are then visited or read again to undo it. */
  does: "skip" | "choose";
  /** Past this many, the one that was checked longest ago is forgotten. */
  most?: number;
  /** What is believed, for `explain`. */
  describe(subject: string, claim: Claim): string;
}

export interface Belief<Claim = unknown> extends Omit<Row<"beliefs">, "claim" | "origin_id"> {
  claim: Claim;
}

/** What one page shows of a belief. */
export interface Evidence<Claim = unknown> {
  subject: string;
  /** Left out where the page says nothing either way, and only the claim changes. */
  agrees?: boolean;
  /** Replaces the stored claim. */
  claim?: Claim;
  /** Pages with the same witness count once, such as one item at two addresses. */
  witness?: string | number;
}

/** So many witnesses in a row end a doubt. */
const CLEARING = 3;
const CHECKS_ON_DOUBT = 5;

const selectBeliefs = statement((db, by: { origin: number; kinds: string[]; subjects?: string }, engine) =>
  db.selectFrom("beliefs").select(["kind", "subject", "claim", "state", "witnesses", "checked_at"])
    .where("origin_id", "=", by.origin).where("kind", "in", by.kinds).$if(
      "subjects" in by,
      (query) => query.where("subject", "in", db.selectFrom(jsonRows(by.subjects!, engine).as("one")).select("value")),
    )
);
const upsertBelief = statement((db, { origin_id, kind, subject, ...rest }: Row<"beliefs">) =>
  db.insertInto("beliefs").values({ origin_id, kind, subject, ...rest })
    .onConflict((row) => row.columns(["origin_id", "kind", "subject"]).doUpdateSet(rest))
);

/** Whether to act on a belief. */
export function isHeld(belief: Pick<Belief, "state"> | undefined): boolean {
  return belief?.state === "held" || belief?.state === "doubted" || belief?.state === "pinned";
}

/** An origin's beliefs of these kinds, in any state: all of them, or those about `subjects`. */
export async function beliefsOf<Claim>(
  tx: Pick<Tx, "db" | "engine">,
  origin: number,
  kinds: readonly Kind<Claim>[],
  subjects?: readonly string[],
): Promise<Belief<Claim>[]> {
  const about = subjects && { subjects: JSON.stringify(subjects) };
  const rows = await selectBeliefs(tx, { origin, kinds: kinds.map(({ name }) => name), ...about });
  return rows.map((row) => ({ ...row, claim: JSON.parse(row.claim) }));
}

/** What is believed of a subject about which nothing is stored. */
export function unformed<Claim>(kind: Kind<Claim>, subject: string, claim: Claim): Belief<Claim> {
  const state = kind.needs === 0 ? "held" : "forming";
  return { kind: kind.name, subject, claim, state, witnesses: "[]", checked_at: 0 };
}

/** Weighs evidence, checks or undoes what that calls for, and gives the belief as it now is. */
export async function weigh<Claim>(
  profile: Profile,
  kind: Kind<Claim>,
  evidence: Evidence<Claim>,
  /** Saves a query, if the caller has looked it up. Null says that there is none. */
  stored?: Belief<Claim> | null,
): Promise<Belief<Claim>> {
  const { tx, origin } = profile;
  const { subject, agrees } = evidence;
  if (stored === undefined) [stored] = await beliefsOf(tx, origin.id, [kind], [subject]);
  const before = stored ?? unformed(kind, subject, null as Claim);
  const after = { ...before, ...stateAfter(before, kind, evidence), claim: evidence.claim ?? before.claim };
  const isSame = JSON.stringify(after) === JSON.stringify(before);
  // A belief that every page bears out would otherwise be written at every page.
  if (isSame && (agrees === undefined || tx.now < before.checked_at + HOUR)) return before;
  if (!stored && agrees === false && evidence.claim === undefined && !isHeld(before)) return before;
  if (agrees !== undefined) after.checked_at = tx.now;
  if (!stored && kind.most) await makeRoom(tx, { origin: origin.id, kind: kind.name, kept: kind.most - 1 });
  await save(profile, after);

  if (before.state === "held" && after.state === "doubted" && kind.does === "skip") {
    await askToCheck(tx, await someResting(profile, after, CHECKS_ON_DOUBT), profile.policy.revisit.min);
  }
  const hasTurned = isHeld(before) !== isHeld(after);
  if (hasTurned && (isHeld(before) || kind.does === "choose")) {
    await recallPages(profile, { kind: kind.name, subject }, kind.does);
  }
  return after;
}

function stateAfter(
  { state, witnesses }: Belief,
  kind: Kind,
  { agrees, witness }: Evidence,
): Pick<Belief, "state" | "witnesses"> {
  if (agrees === undefined || state === "pinned" || (agrees && state === "held")) return { state, witnesses };
  if (!agrees) return { state: state === "held" ? "doubted" : "dropped", witnesses: "[]" };
  const earlier: number[] = JSON.parse(witnesses);
  const agreed = [...new Set([...earlier, witness === undefined ? earlier.length : crc32(String(witness))])];
  const enough = { forming: kind.needs, doubted: CLEARING, dropped: kind.needsAgain, held: 0 }[state];
  return agreed.length >= enough ? { state: "held", witnesses: "[]" } : { state, witnesses: JSON.stringify(agreed) };
}

/** Notes that a request is on its way to check these, so that no other is sent for that before `revisit.min`. */
export async function noteCheck(profile: Profile, beliefs: readonly Belief[]): Promise<void> {
  for (const belief of beliefs) await save(profile, { ...belief, checked_at: profile.tx.now });
}

/** What the operator teaches is held whatever the pages say. Pinning a subject again replaces its claim. */
export async function pin<Claim>(profile: Profile, kind: Kind<Claim>, subject: string, claim: Claim): Promise<void> {
  await save(profile, { ...unformed(kind, subject, claim), state: "pinned", checked_at: profile.tx.now });
  await recallPages(profile, { kind: kind.name, subject }, kind.does);
}

/** Deletes a belief, pinned or not, and undoes what it saved. */
export async function forget(profile: Profile, kind: Kind, subject: string): Promise<void> {
  await profile.tx.db.deleteFrom("beliefs").where("origin_id", "=", profile.origin.id).where("kind", "=", kind.name)
    .where("subject", "=", subject).execute();
  await recallPages(profile, { kind: kind.name, subject }, kind.does);
}

async function save({ tx, origin }: Profile, belief: Belief): Promise<void> {
  await upsertBelief(tx, { ...belief, origin_id: origin.id, claim: JSON.stringify(belief.claim) });
}

const makeRoom = statement((db, { origin, kind, kept }: { origin: number; kind: string; kept: number }) => {
  const oldest = db.selectFrom("beliefs").select("subject").where("origin_id", "=", origin).where("kind", "=", kind)
    .where("state", "!=", "pinned").orderBy(({ eb }) => eb("state", "=", "forming")).orderBy("checked_at", "desc")
    .limit(1).offset(kept);
  return db.deleteFrom("beliefs").where("origin_id", "=", origin).where("kind", "=", kind)
    .where("subject", "in", oldest);
});
