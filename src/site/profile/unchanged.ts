// The belief that a page whose checksum is as it was would read as it did, so that it need not be parsed.
import { sql } from "kysely";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import { beliefsOf, type Kind, weigh } from "./beliefs.ts";
import { type Profile, release, restOne, restsOn } from "./resting.ts";

/** What is kept of a page's last full reading, to know it again. It holds none of its text. */
export interface Stamp {
  checksum: string;
  /** Of the headers and settings that it was read under, of the beliefs that it rested on, and of all that it gave. */
  context: number;
  lessons: number;
  result: number;
}

/** How a revisit may spare work. */
export interface Shortcut {
  /** A page that has its checksum still need not be read. */
  maySkip?: boolean;
  /** Why it must be fetched and read in full, whatever its validators and its bytes say. */
  refetch?: "new-extractors" | "dated" | "distrusted";
}

/** A checksum that has missed a change would miss the next one too, so this is never held again. */
export const SAME_CHECKSUM: Kind<null> = {
  name: "same-checksum",
  needs: 0,
  needsAgain: Infinity,
  does: "skip",
  describe: () => "a page in which only tokens, comments and styles differ has not changed",
};

/** Of the pages that match, this share is read all the same. */
export const CHECKED_SHARE = 1 / 32;
const NAME = { kind: SAME_CHECKSUM.name, subject: "" };

const selectMissing = statement((db, { origin, since }: { origin: number; since: number }) =>
  db.selectFrom("urls").select("id").where("origin_id", "=", origin).where("fetched_at", ">=", since)
    .where(sql<boolean>`state = 'waiting' and failures > 0 and reason in ('not-found', 'gone') and kind = 'page'`)
    .limit(sql.lit(1))
);
const addRevisit = statement((db, { site, hits }: { site: string; hits: number }) =>
  db.updateTable("sites").set({
    revisit_count: sql`revisit_count + 1`,
    unchanged_count: sql`unchanged_count + ${hits}`,
  })
    .where("site", "=", site)
);

/** Its links bring back pages that were missing. */
export function isHub({ public_at, findings, depth }: Row<"urls">): boolean {
  return public_at !== null && (findings === 0 || depth === 0);
}

export async function shortcutFor(tx: Tx, origin: Row<"origins">, row: Row<"urls">): Promise<Shortcut> {
  if ((row.reread_at ?? Infinity) <= tx.now) return { refetch: "dated" };
  if (row.stamp === null || row.hash === null) return {};
  if (await isDropped(tx, origin.id)) {
    return (await restsOn(tx, { page: row.id })).some(({ kind }) => kind === NAME.kind)
      ? { refetch: "distrusted" }
      : {};
  }
  // Only a page's content tells a site that is back from a maintenance page.
  const isBare = row.findings === 0 && row.linked_at !== row.public_at;
  if (isBare || row.failures > 0 || origin.down_since !== null) return {};
  if ((row.unavailable_at ?? Infinity) <= tx.now) return {};
  return {
    maySkip: !isHub(row) || (await selectMissing(tx, { origin: origin.id, since: row.public_at! })).length === 0,
  };
}

/** The page was known by its checksum, and not read. */
export async function noteSkipped({ tx, origin }: Profile, row: Row<"urls">): Promise<void> {
  await addRevisit(tx, { site: origin.site, hits: 1 });
  await restOne(tx, { url_id: row.id, origin_id: origin.id, ...NAME });
}

/** For a page that was parsed. If its checksum had matched, `agrees` says whether it read as before. */
export async function noteParsed(profile: Profile, row: Row<"urls">, agrees: boolean | undefined): Promise<void> {
  const { tx, origin } = profile;
  if (row.public_at === null) return;
  await addRevisit(tx, { site: origin.site, hits: 0 });
  await release(tx, row.id, [SAME_CHECKSUM]);
  if (agrees === undefined || await isDropped(tx, origin.id)) return;
  await weigh(profile, SAME_CHECKSUM, { subject: "", agrees });
  // A missed change is proof, so the doubt that it raised is settled at once.
  if (!agrees) await weigh(profile, SAME_CHECKSUM, { subject: "", agrees });
}

async function isDropped(tx: Tx, origin: number): Promise<boolean> {
  return (await beliefsOf(tx, origin, [SAME_CHECKSUM]))[0]?.state === "dropped";
}
