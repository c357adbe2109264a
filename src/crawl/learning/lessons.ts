// Stores what a page has taught, and has the pages that a new lesson bears on read again.
import { sql } from "kysely";
import type { UrlVisit } from "../../frontier/host-frontier.ts";
import { REQUEUE, updateUrls } from "../../frontier/queue/states.ts";
import type { Policy } from "../../policy/policy.ts";
import { deleteCopiesWithoutRecord } from "../../records/pruning.ts";
import type { Robots } from "../../robots/robots.ts";
import { liveCopies } from "../../site/copies.ts";
import { readMemory } from "../../site/templates/memory.ts";
import { isOutdated, lessonsOf } from "../../site/templates/notes.ts";
import type { Learnt, SiteContext } from "../../site/templates/study.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { chunks, statement } from "../../store/statement.ts";
import type { PageOutcome } from "../outcome.ts";
import type { Run } from "../run.ts";

type Origin = Pick<Row<"origins">, "id" | "memory">;

/** No extractors have this version, so the page is asked for whole, and the log says why. */
const READ_BEFORE_LESSON = "before a lesson";
/** Behind the pages that are new, so that one more request takes in all the lessons that those bring. */
const REREAD_PRIORITY = -60;

export function siteContextOf({ origin, row }: UrlVisit): SiteContext {
  const isReread = row.read_as === READ_BEFORE_LESSON;
  return { memory: origin.memory, pattern: row.pattern, hadItem: row.findings > 0, isReread };
}

const saveMemory = statement((db, { id, memory }: Origin) =>
  db.updateTable("origins").set({ memory }).where("id", "=", id)
);
const saveNote = statement((db, { url_id, origin_id, note }: Omit<Row<"page_notes">, "outdated">) =>
  db.insertInto("page_notes").values({ url_id, origin_id, note, outdated: 0 })
    .onConflict((row) => row.column("url_id").doUpdateSet({ note, outdated: 0 }))
);

export async function learnFrom(tx: Tx, run: Run, { origin, row }: UrlVisit, page: PageOutcome): Promise<void> {
  if (run.extraction.optionsFor(page.signals).structuredOnly) await forgetOrigin(tx, origin);
  else if (page.learnt) await saveLearnt(tx, run.policy, { origin, urlId: row.id, mayFetch: true }, page.learnt);
}

/** The caller holds the site's lock. Without `mayFetch`, no page is queued. */
export async function saveLearnt(
  tx: Tx,
  policy: Policy,
  { origin, urlId, mayFetch }: { origin: Origin; urlId: number; mayFetch: boolean },
  { memory, note }: Learnt,
): Promise<void> {
  if (note) await saveNote(tx, { url_id: urlId, origin_id: origin.id, note: JSON.stringify(note) });
  if (memory === undefined) return;
  await saveMemory(tx, { id: origin.id, memory });
  const [before, after] = [readMemory(origin.memory), readMemory(memory)];
  const notes = tx.db.selectFrom("page_notes").where("origin_id", "=", origin.id);
  // A redesign starts the count again, and the old notes are of pages that are no more.
  if (Object.keys(after.noted).length < Object.keys(before.noted).length) await forgetNotes(tx, origin.id, urlId);
  if (lessonsOf(before) === lessonsOf(after)) return;

  const outdated = (await notes.select(["url_id", "note"]).execute())
    .filter(({ note }) => isOutdated(JSON.parse(note), after)).map(({ url_id }) => url_id);
  for (const ids of chunks(outdated)) await readAgain(tx, policy, ids, mayFetch);
}

/** A page with a working copy is read from that when the run tidies up. Any other is fetched once more. */
async function readAgain(tx: Tx, policy: Policy, ids: number[], mayFetch: boolean): Promise<void> {
  const { db } = tx;
  const pages = await db.selectFrom("urls").where("id", "in", ids).where("state", "!=", "dropped")
    .where("reason", "in", ["read", "not-modified"])
    .select([
      "id",
      sql<boolean>`id in ${liveCopies(db, policy, tx.now).select("urls.id").where("urls.id", "in", ids)}`.as("hasCopy"),
    ])
    .execute();
  const [copied, uncopied] = [true, false].map((has) =>
    pages.filter((page) => !!page.hasCopy === has).map(({ id }) => id)
  );
  await updateUrls(tx, [...copied, ...uncopied], { read_as: READ_BEFORE_LESSON });
  if (copied.length > 0) {
    await db.updateTable("page_notes").set({ outdated: 1 }).where("url_id", "in", copied).execute();
  }
  const spent = ids.filter((id) => !copied.includes(id));
  if (spent.length > 0) await db.deleteFrom("page_notes").where("url_id", "in", spent).execute();
  if (mayFetch) await updateUrls(tx, uncopied, { ...REQUEUE, priority: REREAD_PRIORITY });
}

/** A new robots.txt may forbid a page whose copy no record accounts for, or forbid learning. */
export async function obeyNewRules(tx: Tx, run: Run, origin: Row<"origins">, robots: Robots): Promise<void> {
  if (run.policy.keep.copies > 0) await deleteCopiesWithoutRecord(tx, origin.host);
  if (run.extraction.optionsFor(robots.signals(`${origin.origin}/`)).structuredOnly) await forgetOrigin(tx, origin);
}

/** For an origin that may no longer be learnt from. */
async function forgetOrigin(tx: Tx, { id, memory }: Origin): Promise<void> {
  if (memory === null) return;
  await saveMemory(tx, { id, memory: null });
  await forgetNotes(tx, id);
}

async function forgetNotes({ db }: Tx, originId: number, except = 0): Promise<void> {
  await db.deleteFrom("page_notes").where("origin_id", "=", originId).where("url_id", "!=", except).execute();
}
