// What `status`, `explain` and the console say of holds.
import { sql } from "kysely";
import { count } from "../../core/text.ts";
import { isoTime } from "../../core/time.ts";
import type { Db } from "../../store/schema.ts";
import { type HoldCause, WHOLE_HOST } from "../../store/tables/records.ts";

export interface Hold {
  host: string;
  cause: HoldCause;
  /** How many of the host's pages it covers. Missing when it covers the whole host. */
  pages?: number;
  /** When the first of it is erased, unless the cause has gone. */
  eraseAt: string;
}

const CAUSES: Record<HoldCause, string> = {
  "noindex": "noindex",
  "disallowed": "robots.txt",
  "blocked": "a refusal",
  "opt-out": "an opt-out",
  "consent-withdrawn": "the end of its consent",
  removed: "its removal",
};

/** A site's holds, or those that cover one of its pages. */
export async function holdsOn(db: Db, site: string, page?: { host: string; urlId: number }): Promise<Hold[]> {
  const isWhole = sql<number>`case when url_id = ${sql.lit(WHOLE_HOST)} then 1 else 0 end`;
  const all = db.selectFrom("holds").where("site", "=", site).where("erase_at", "is not", null)
    .select(["host", "cause", isWhole.as("whole"), sql<number>`count(*)`.as("pages")])
    .select(sql<number>`min(erase_at)`.as("first")).groupBy(["host", "cause", isWhole]).orderBy("first")
    .orderBy("host");
  const rows = await (page ? all.where("host", "=", page.host).where("url_id", "in", [WHOLE_HOST, page.urlId]) : all)
    .execute();
  return rows.map(({ host, cause, whole, pages, first }) => ({
    host,
    cause,
    ...!whole && { pages },
    eraseAt: isoTime(first),
  }));
}

export function holdWords({ host, cause, pages, eraseAt }: Hold, now: number): string {
  const fate = Date.parse(eraseAt) <= now ? "being erased" : `will be erased at ${eraseAt} unless that is lifted first`;
  return `Records from ${pages ? `${count(pages, "page")} of ` : ""}${host} are on hold because of ${CAUSES[cause]}. ` +
    `They are hidden, and ${fate}.`;
}
