// Keeps, lists and removes what the operator has taught.
import { crc32 } from "node:zlib";
import * as z from "zod";
import { NotFoundError } from "../../core/errors.ts";
import { isoTime, type Milliseconds } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { addTask, type Job } from "../../store/jobs.ts";
import type { Db } from "../../store/schema.ts";
import { lockSites, wakeSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import { forget, type Kind, pin } from "../profile/beliefs.ts";
import { type Name, type Profile, readAgain } from "../profile/resting.ts";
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

interface Spread {
  origin: number;
  /** Pages with this pattern are read again, whether or not they gave a record. */
  pattern?: string;
  /** So are all those that gave one. */
  everyItem: boolean;
  keepsCopies: Milliseconds;
  after: number;
}

const KINDS: readonly Kind[] = [TAUGHT_FIELD, NO_ITEM];
const PAGES_AT_ONCE = 200;

/** Has the pages that a new rule bears on read again. */
export const SPREAD_RULE: Job<Spread, void> = {
  name: "spread-rule",
  queues: true,
  async step(tx, { site, state }) {
    const pages = await tx.db.selectFrom("urls").select(["id", "pattern", "findings"])
      .where("origin_id", "=", state.origin).where("id", ">", state.after).orderBy("id").limit(PAGES_AT_ONCE).execute();
    const ids = pages.filter(({ pattern, findings }) => pattern === state.pattern || (state.everyItem && findings > 0))
      .map(({ id }) => id);
    if (ids.length > 0) await readAgain(tx, site!, ids, state.keepsCopies).then(() => wakeSites(tx, [site!]));
    return pages.length === PAGES_AT_ONCE && { state: { ...state, after: pages.at(-1)!.id } };
  },
};

/** `pattern` is that of the page on which they were taught. Gives their ids. */
export async function saveRules(profile: Profile, lessons: readonly Lesson[], pattern: string): Promise<string[]> {
  const { tx, policy, origin: { id, site } } = profile;
  await lockSites(tx, [site]);
  for (const { kind, subject, claim } of lessons) await pin(profile, kind, subject, claim);
  const everyItem = lessons.some(({ kind }) => kind !== NO_ITEM);
  const state = { origin: id, pattern, everyItem, keepsCopies: policy.keep.copies, after: 0 };
  await addTask(tx, SPREAD_RULE, { subject: String(id), site, state });
  return lessons.map(({ kind, subject }) => idOf(id, { kind: kind.name, subject }));
}

function idOf(origin: number, { kind, subject }: Name): string {
  return `${origin}-${crc32(`${kind} ${subject}`).toString(16)}`;
}

async function pinned(db: Db, only: { site?: string; origin?: number }): Promise<(Name & { rule: SavedRule })[]> {
  const rows = await db.selectFrom("beliefs").innerJoin("origins", "origins.id", "origin_id")
    .select(["origin_id", "site", "origin", "kind", "subject", "claim", "checked_at"])
    .where("kind", "in", KINDS.map(({ name }) => name))
    .$if(only.site !== undefined, (query) => query.where("site", "=", only.site!))
    .$if(only.origin !== undefined, (query) => query.where("origin_id", "=", only.origin!))
    .orderBy("site").orderBy("checked_at").orderBy("subject").execute();
  return rows.map(({ origin_id, site, origin, kind, subject, claim, checked_at }) => {
    const says = KINDS.find(({ name }) => name === kind)!.describe(subject, JSON.parse(claim));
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
    const profile = { tx, policy, origin: { id: origin, site: rule.site } };
    await forget(profile, KINDS.find(({ name }) => name === kind)!, subject);
    return rule;
  });
}
