// Keeps, lists and removes what the operator has taught.
import { crc32 } from "node:zlib";
import * as z from "zod";
import { NotFoundError } from "../../core/errors.ts";
import { isoTime } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Db } from "../../store/schema.ts";
import { lockSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import { forget, type Kind, pin } from "../profile/beliefs.ts";
import { type Name, type Profile, recallPages } from "../profile/resting.ts";
import { NO_ITEM, TAUGHT_FIELD } from "./taught.ts";

export const SAVED_RULE = z.object({
  id: z.string(),
  site: z.string(),
  origin: z.string(),
  says: z.string(),
  savedAt: z.iso.datetime(),
}).meta({ id: "Rule" });
export type SavedRule = z.output<typeof SAVED_RULE>;

/** A belief to pin. */
export interface Lesson {
  kind: Kind;
  subject: string;
  claim: unknown;
}

const KINDS = new Map<string, Kind>([TAUGHT_FIELD, NO_ITEM].map((kind) => [kind.name, kind]));

/** `pattern` is that of the page on which they were taught. Gives their ids. */
export async function saveRules(profile: Profile, lessons: readonly Lesson[], pattern: string): Promise<string[]> {
  await lockSites(profile.tx, [profile.origin.site]);
  for (const { kind, subject, claim } of lessons) await pin(profile, kind, subject, claim);
  await recallPages(profile, { pattern, everyItem: lessons.some(({ kind }) => kind !== NO_ITEM) }, "choose");
  return lessons.map(({ kind, subject }) => idOf(profile.origin.id, { kind: kind.name, subject }));
}

function idOf(origin: number, { kind, subject }: Name): string {
  return `${origin}-${crc32(`${kind} ${subject}`).toString(16)}`;
}

async function pinned(db: Db, only: { site?: string; origin?: number }): Promise<(Name & { rule: SavedRule })[]> {
  const rows = await db.selectFrom("beliefs").innerJoin("origins", "origins.id", "origin_id")
    .select(["origin_id", "site", "origin", "kind", "subject", "claim", "checked_at"])
    .where("kind", "in", [...KINDS.keys()])
    .$if(only.site !== undefined, (query) => query.where("site", "=", only.site!))
    .$if(only.origin !== undefined, (query) => query.where("origin_id", "=", only.origin!))
    .orderBy("site").orderBy("checked_at").orderBy("subject").execute();
  return rows.map(({ origin_id, site, origin, kind, subject, claim, checked_at }) => {
    const says = KINDS.get(kind)!.describe(subject, JSON.parse(claim));
    const id = idOf(origin_id, { kind, subject });
    return { kind, subject, rule: { id, site, origin, says, savedAt: isoTime(checked_at) } };
  });
}

export async function savedRules(db: Db, site?: string): Promise<SavedRule[]> {
  return (await pinned(db, { site })).map(({ rule }) => rule);
}

/** The pages that rested on it are read again. */
export function forgetRule(store: Store, policy: Policy, id: string): Promise<SavedRule> {
  const origin = Number(/^\d{1,9}(?=-)/.exec(id)?.[0] ?? 0);
  return store.write(async (tx) => {
    const found = (await pinned(tx.db, { origin })).find(({ rule }) => rule.id === id.toLowerCase());
    if (!found) throw new NotFoundError(`There is no rule ${id}. \`houseguest rules list\` gives their ids.`);
    const { kind, subject, rule } = found;
    await lockSites(tx, [rule.site]);
    await forget({ tx, policy, origin: { id: origin, site: rule.site } }, KINDS.get(kind)!, subject);
    return rule;
  });
}
