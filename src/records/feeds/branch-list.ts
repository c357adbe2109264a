// What a branch has live with us, so that its software can send what is missing and remove what is not.
import type { Store } from "../../store/store.ts";
import { RECORD_IS_SHOWN } from "../holds/hidden.ts";

/** A branch has some hundreds. */
const MOST_LISTED = 50_000;

export interface ListedAdvert {
  id: string;
  /** 1 for sales and 2 for lettings. */
  channel: number;
  seenAt: number;
}

export async function branchList(
  store: Store,
  site: string,
  branch: string,
  only?: number | null,
): Promise<ListedAdvert[]> {
  const rows = await store.db.selectFrom("records").select(["key", "data", "last_seen"]).where("site", "=", site)
    .where("feed_branch", "=", branch).where("state", "=", "live").where("expires_at", ">", await store.now())
    .where(RECORD_IS_SHOWN).orderBy("id").limit(MOST_LISTED).execute();
  // A key adds the branch or the channel to an id that another advert had first.
  const added = new RegExp(`^${RegExp.escape(branch)}/|/(?:sale|let)$`, "g");
  return rows.map(({ key, data, last_seen }) => (
    { id: key.replace(added, ""), channel: JSON.parse(data).transaction === "let" ? 2 : 1, seenAt: last_seen }
  )).filter(({ channel }) => channel === (only ?? channel));
}
