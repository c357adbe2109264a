// Working copies: pages kept for a short time, so that they can be read again with no request.
import { gunzipSync } from "node:zlib";
import type { SelectQueryBuilder } from "kysely";
import { TERMS } from "../core/promises.ts";
import type { Finding } from "../core/records.ts";
import type { Policy } from "../policy/policy.ts";
import { pageIsShown } from "../records/holds/hidden.ts";
import type { SourcePage } from "../records/save-record.ts";
import { screenFindings } from "../registers/takedowns/screening.ts";
import { IS_BRIEF } from "../store/conditions.ts";
import type { Tx } from "../store/engine.ts";
import type { Db, Row, Schema } from "../store/schema.ts";

/** No extractors have this version. It marks a page that is to be fetched whole and kept, to teach from. */
export const FOR_TEACHING = "for teaching";

export interface Copy {
  /** Gzipped. */
  body: Uint8Array;
  pageHash: string;
  contentType?: string;
  /** For a page that gave nothing, the item that it seems to show. A takedown may know the page by that. */
  nearMiss?: Finding;
  gaveNothing: boolean;
  isForTeaching: boolean;
}

export async function saveCopy(
  tx: Tx,
  { keep }: Policy,
  page: SourcePage & { url: string },
  copy: Copy,
): Promise<void> {
  if (copy.nearMiss && (await screenFindings(tx, [copy.nearMiss], page, { onlyRemove: true })).length === 0) return;
  const row = {
    host: page.host,
    taken_at: tx.now,
    expires_at: tx.now + Math.max(keep.copies, copy.isForTeaching ? TERMS.teachingCopies : 0),
    body: copy.body,
    page_hash: copy.pageHash,
    content_type: copy.contentType?.slice(0, 200) ?? null,
    gave_nothing: copy.gaveNothing ? 1 as const : 0 as const,
  };
  await tx.db.insertInto("copies").values({ url_id: page.urlId, ...row })
    .onConflict((copy) => copy.column("url_id").doUpdateSet(row)).execute();
}

/** The copies whose time lasts, with their pages, where the page was last seen to be there and to allow indexing. */
export function liveCopies(
  db: Db,
  { keep }: Pick<Policy, "keep">,
  now: number,
): SelectQueryBuilder<Schema, "copies" | "urls" | "origins", object> {
  return db.selectFrom("copies").innerJoin("urls", "urls.id", "copies.url_id")
    .innerJoin("origins", "origins.id", "urls.origin_id")
    .where("copies.expires_at", ">", now)
    .where((where) => where.or([where("taken_at", ">", now - keep.copies), IS_BRIEF]))
    .where(pageIsShown("copies"))
    .where("urls.hash", "is not", null).where("urls.reason", "not in", ["noindex", "not-found"]);
}

export function bytesOf({ body }: Pick<Row<"copies">, "body">): Uint8Array {
  return gunzipSync(body);
}
