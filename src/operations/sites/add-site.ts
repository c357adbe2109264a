import * as z from "zod";
import { UsageError } from "../../core/errors.ts";
import { siteOf } from "../../core/site.ts";
import { isFetchable } from "../../frontier/obstacles.ts";
import { planSite } from "../../frontier/plan.ts";
import { addNewSeeds } from "../../frontier/queue/seeding.ts";
import { forbiddenReason } from "../../parse/urls/forbidden-links.ts";
import type { Policy } from "../../policy/policy.ts";
import { addConsent } from "../../registers/consents.ts";
import type { Tx } from "../../store/engine.ts";
import { wordsFor } from "../../store/reasons.ts";
import { lockSites, wakeSites } from "../../store/sites.ts";
import { ADDRESS, text } from "../fields.ts";
import { operation } from "../operation.ts";
import { getSite, SITE_STATUS } from "./site-status.ts";

/** As `crawl URL` does. Doing so again changes nothing, and fetches nothing early. */
export const addSite = operation({
  summary: "Add a seed, and perhaps its owner's consent",
  route: "POST /sites",
  status: 201,
  input: { url: ADDRESS, consent: z.strictObject({ note: text().optional() }).optional() },
  blames: "url",
  output: SITE_STATUS,
  async run({ url, consent }, { store, policy }) {
    if (!isFetchable(url)) throw new UsageError(`"${url.href.slice(0, 100)}" is not an address that can be crawled.`);
    const reason = forbiddenReason(url);
    if (reason) {
      throw new UsageError(`${url.href} is never fetched: ${wordsFor({ reason })}. Give the site's home page.`);
    }
    if (consent) await addConsent(store, url.hostname, { kind: "owner", note: consent.note });
    await addNewSeeds(store, [url.href], null);
    await store.write((tx) => planNow(tx, policy, siteOf(url.hostname)));
    return await getSite(store, url.hostname);
  },
});

/** So that the site's state is true at once, such as `no-consent`, whether or not a crawl is running. */
export async function planNow(tx: Tx, policy: Policy, site: string): Promise<void> {
  await lockSites(tx, [site]);
  const row = await tx.db.selectFrom("sites").selectAll().where("site", "=", site).executeTakeFirstOrThrow();
  const { state } = await planSite(tx, policy, row);
  await tx.db.updateTable("sites").set({ state }).where("site", "=", site).execute();
  await wakeSites(tx, [site]);
}
