import { sql } from "kysely";
import type { Robots } from "../robots/robots.ts";
import { withHeaderSignals } from "../robots/signals.ts";
import { HAS_FINDINGS, WAITING } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import { updateSignals } from "../store/records.ts";
import type { Row } from "../store/schema.ts";
import { chunks } from "../store/statement.ts";
import { eraseSite, NOTHING_KEPT, withdrawPages } from "../store/withdrawals.ts";

/** Brings what is stored in line with a robots.txt that has changed. It needs no page to be fetched. */
export async function applyNewRules(tx: Tx, origin: Row<"origins">, robots: Robots): Promise<void> {
  const urls = tx.db.selectFrom("urls").select(["id", "url", "signal_headers"]).where("origin_id", "=", origin.id);

  const disallowed: number[] = [];
  for (const page of await urls.where(HAS_FINDINGS).execute()) {
    if (!robots.allows(page.url)) disallowed.push(page.id);
    else {await updateSignals(
        tx,
        page.id,
        withHeaderSignals(robots.signals(page.url), JSON.parse(page.signal_headers ?? "{}")),
      );}
  }
  await withdrawPages(tx, origin.site, disallowed, "disallowed");
  for (const some of chunks(disallowed)) {
    await tx.db.updateTable("urls").set({ ...NOTHING_KEPT, reason: "disallowed" }).where("id", "in", some).execute();
  }
  // Pages that no longer show an item may still have its history in the change feed.
  if (robots.blocksEverything && disallowed.length > 0) {
    await eraseSite(tx, origin.site, "disallowed", sql`id = ${origin.id}`);
  }

  const waiting = await urls.where(WAITING).where("reason", "=", "disallowed").execute();
  for (const some of chunks(waiting.filter((page) => robots.allows(page.url)))) {
    await tx.db.updateTable("urls").set({ state: "queued", due_at: null }).where(
      "id",
      "in",
      some.map((page) => page.id),
    ).execute();
  }
}
