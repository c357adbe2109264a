// What grouping shows: that a site's SKUs are part numbers, and that two brands are one maker.
import type { Policy } from "../../policy/policy.ts";
import { isSameMaker } from "../../record-types/product/matching/makers.ts";
import { numberKey } from "../../record-types/product/matching/numbers.ts";
import { Part } from "../../record-types/product/matching/part.ts";
import { PRODUCT } from "../../record-types/product/type.ts";
import { MATCH_KEYS, noteMakerNames, PART_NUMBER_SKUS } from "../../records/matching/keys.ts";
import { type Batch, REGROUP, storeGroups } from "../../records/matching/stored-groups.ts";
import type { Tx } from "../../store/engine.ts";
import { addTask, type Job, runJobs } from "../../store/jobs.ts";
import { lockSites } from "../../store/sites.ts";
import type { Store } from "../../store/store.ts";
import { beliefsOf, type Evidence, isHeld, type Kind, weigh } from "./beliefs.ts";

export const NUMBERED_SKUS: Kind = {
  name: PART_NUMBER_SKUS,
  needs: 3,
  needsAgain: 20,
  does: "choose",
  describe: () => "the site's SKUs are makers' part numbers",
};

/** So many of a batch's listings are weighed for each site. */
const SAMPLE = 5;
const STEPS_AFTER_IMPORT = 5;

/** In order, the jobs that bring the stored groups up to date. */
export function matchingJobs(policy: Policy): Job[] {
  async function learn(tx: Tx, batch: Batch): Promise<void> {
    const hasLearnt = [await learnSkus(tx, policy, batch), await learnMakers(tx, batch)];
    if (hasLearnt.includes(true)) await addTask(tx, REGROUP);
  }
  return [MATCH_KEYS, storeGroups(learn), REGROUP];
}

/** A large import would take half as long again, so it leaves the rest to `serve` or the next crawl. */
export async function groupAfterImport(store: Store, policy: Policy): Promise<void> {
  let steps = 0;
  await runJobs(store, matchingJobs(policy), { mustEnd: () => ++steps > STEPS_AFTER_IMPORT });
}

async function learnSkus(tx: Tx, policy: Policy, { rows, groups }: Batch): Promise<boolean> {
  const alone = rows.slice(0, SAMPLE).filter(({ type }) => type === PRODUCT.name).map((
    { data, site },
  ) => [new Part(JSON.parse(data), site)]);
  const shown = [...partsIn(groups), ...alone].flatMap(evidenceIn);
  let hasTurned = false;
  for (const [site, all] of Map.groupBy(shown, ({ site }) => site)) {
    const origin = await tx.db.selectFrom("origins").select(["id", "site"]).where("site", "=", site).orderBy("id")
      .limit(1).executeTakeFirst();
    if (!origin) continue;
    await lockSites(tx, [site]);
    let [belief] = await beliefsOf(tx, origin.id, [NUMBERED_SKUS]);
    const wasHeld = isHeld(belief);
    for (const one of all.slice(0, SAMPLE)) belief = await weigh({ tx, policy, origin }, NUMBERED_SKUS, one, belief);
    hasTurned ||= wasHeld !== isHeld(belief);
  }
  return hasTurned;
}

/** A SKU can be checked where some listing of the part states its MPN. */
function evidenceIn(group: Part[]): (Evidence & { site: string })[] {
  const stated = new Set(group.flatMap(({ hasMpn, mpn, data }) => hasMpn ? [mpn, numberKey(data.mpn)] : []));
  return group.filter(({ data }) => data.sku && stated.size > 0).map(({ data, site }) => {
    const sku = numberKey(data.sku);
    return { site, subject: "", agrees: stated.has(sku), witness: sku };
  });
}

/** From listings that have one GTIN and one number, and two brands. */
async function learnMakers(tx: Tx, { groups, known }: Batch): Promise<boolean> {
  let hasLearnt = false;
  for (const parts of partsIn(groups)) {
    const [first, ...others] = parts.filter(({ gtin, hasMpn, maker }) => gtin && hasMpn && maker);
    for (const { gtin, mpn, maker } of others) {
      if (gtin !== first.gtin || mpn !== first.mpn || isSameMaker(maker, first.maker, known)) continue;
      hasLearnt = await noteMakerNames(tx, [maker, first.maker], gtin) || hasLearnt;
    }
  }
  return hasLearnt;
}

function partsIn(groups: unknown[][]): Part[][] {
  return groups.filter((group): group is Part[] => group[0] instanceof Part);
}
