// Every kind of belief, and what `explain` says of those that bear on a page.
import { isoTime } from "../../core/time.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { CURRENCY } from "../reading/currency.ts";
import { DECOY, PLACE } from "../reading/templates.ts";
import { NO_ITEM, TAUGHT_FIELD } from "../teaching/taught.ts";
import { ALIAS, ITEM_VIEW, LIST_VIEW } from "./aliases.ts";
import { type Belief, beliefsOf, isHeld, type Kind, unformed } from "./beliefs.ts";
import { STEADY_IDS } from "./ids.ts";
import { QUIET_CARDS, TRUE_ALARMS } from "./lists.ts";
import { NUMBERED_SKUS } from "./part-numbers.ts";
import { BARREN } from "./patterns.ts";
import { restsOn } from "./resting.ts";
import { SAME_CHECKSUM } from "./unchanged.ts";

/** These go to the reader with each page. */
export const CHOOSING_KINDS: readonly Kind[] = [PLACE, DECOY, CURRENCY, NUMBERED_SKUS, TAUGHT_FIELD, NO_ITEM];
const SKIPPING_KINDS: readonly Kind[] = [BARREN, ALIAS, LIST_VIEW, ITEM_VIEW, QUIET_CARDS, TRUE_ALARMS, SAME_CHECKSUM];
const KINDS: readonly Kind[] = [...CHOOSING_KINDS, ...SKIPPING_KINDS, STEADY_IDS];

export interface Explained {
  kind: string;
  says: string;
  state: Belief["state"];
  checkedAt?: string;
}

/** The beliefs that have a page skipped or left for later, or that chose one of its values. */
export async function beliefsBehind(
  tx: Pick<Tx, "db" | "engine">,
  origin: Row<"origins">,
  page: Pick<Row<"urls">, "id" | "findings"> | URL,
): Promise<Explained[]> {
  const names = page instanceof URL
    ? [{ kind: BARREN.name, subject: patternOf(page).pattern }]
    : await restsOn(tx, { page: page.id });
  // It bears on all of a site's items, so no page is noted as resting on it.
  if ("findings" in page && page.findings > 0) names.push({ kind: NUMBERED_SKUS.name, subject: "" });
  const stored = await beliefsOf(tx, origin.id, KINDS, names.map(({ subject }) => subject));
  const beliefs = names.flatMap(({ kind: name, subject }): Explained | [] => {
    const kind = KINDS.find((kind) => kind.name === name);
    if (!kind) return [];
    const { state, claim, checked_at } = stored.find((one) => one.kind === name && one.subject === subject) ??
      unformed(kind, subject, null);
    const checkedAt = checked_at > 0 ? isoTime(checked_at) : undefined;
    return isHeld({ state }) ? { kind: name, says: kind.describe(subject, claim), state, checkedAt } : [];
  });
  if (origin.down_since === null) return beliefs;
  const last = await tx.db.selectFrom("requests").select("started_at").where("site", "=", origin.site)
    .orderBy("started_at", "desc").limit(1).executeTakeFirst();
  const checkedAt = isoTime(last?.started_at ?? origin.down_since);
  return [{ kind: "down", says: `${origin.origin} is down`, state: "held", checkedAt }, ...beliefs];
}
