import * as z from "zod";
import { siteOf } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { finishErasures, hold } from "../../records/holds/holds.ts";
import { withdrawRecords } from "../../records/withdrawals.ts";
import { pauseSite } from "../../registers/pauses.ts";
import { lockSites } from "../../store/sites.ts";
import { SITE } from "../fields.ts";
import { operation } from "../operation.ts";
import { planNow } from "./add-site.ts";
import { getSite } from "./site-status.ts";

const RECORDS_AT_ONCE = 200;

/** What the site is owed outlives it: its log, its stop, its opt-outs and its takedowns. */
export const removeSite = operation({
  summary: "Forget a site that you no longer want, with its records and rules",
  route: "DELETE /sites/{site}",
  input: { site: SITE },
  output: z.object({
    site: z.string(),
    records: z.int().describe("How many were withdrawn."),
    paused: z.boolean().describe("The policy still lists it, so it is paused to keep it from being crawled afresh."),
  }),
  async run({ site }, { store, policy }) {
    const { records } = await getSite(store, site);
    const listed = [...policy.seeds.map((seed) => new URL(seed).hostname), ...policy.scope.hosts];
    const paused = listed.some((host) => siteOf(host) === site);
    if (paused) await pauseSite(store, site);
    await store.write(async (tx) => {
      await lockSites(tx, [site]);
      await tx.db.updateTable("hosts").set({ retired_at: tx.now }).where("site", "=", site).execute();
      const origins = await tx.db.selectFrom("origins").select("host").where("site", "=", site).execute();
      const hosts = new Set([site, ...origins.map(({ host }) => host)]);
      await hold(tx, [...hosts].map((host) => ({ site, host })), "removed");
      await planNow(tx, policy, site);
    });
    await finishErasures(store, site);
    // An erasure spares the facts that an owner has confirmed.
    for (let isDone = false; !isDone;) {
      isDone = await store.write(async (tx) => {
        await lockSites(tx, [site]);
        const left = await tx.db.selectFrom("records").select("id").where("site", "=", site).limit(RECORDS_AT_ONCE)
          .execute();
        await withdrawRecords(tx, left.map(({ id }) => id), "removed");
        return left.length < RECORDS_AT_ONCE;
      });
    }
    return { site, records, paused };
  },
  command: {
    usage: "remove <site>",
    example: "remove shop.example",
    async print({ site, records, paused }, { print }) {
      await print(`Removed ${site}, with ${count(records, "record")}.`);
      if (paused) await print("The policy still lists it, so it is paused. Take it out of the seeds.");
    },
  },
});
