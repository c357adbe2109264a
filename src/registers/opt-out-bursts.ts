// Many unverified opt-outs within a short time are more likely one stranger's work than many owners'.
import { HOUR } from "../core/time.ts";
import type { Store } from "../store/store.ts";
import type { OptOutRow } from "./opt-outs.ts";

/** So many in a row, each within this time of the one before. */
const BURST = { size: 5, gapMs: HOUR };
/** The rest show once these have been dealt with. */
const MOST_LISTED = 500;

/** The bursts of standing, unverified opt-outs from the form. The newest come first, here and within each. */
export async function optOutBursts({ db }: Store): Promise<OptOutRow[][]> {
  const entries = await db.selectFrom("exclusions").selectAll().where("kind", "=", "opt-out")
    .where("created_by", "=", "form").where("verified_at", "is", null).where("removed_at", "is", null)
    .orderBy("created_at", "desc").orderBy("id", "desc").limit(MOST_LISTED).execute();
  const runs: OptOutRow[][] = [];
  entries.forEach((entry, index) => {
    if (index === 0 || entries[index - 1].created_at - entry.created_at > BURST.gapMs) runs.push([]);
    runs.at(-1)!.push(entry);
  });
  return runs.filter((run) => run.length >= BURST.size);
}
