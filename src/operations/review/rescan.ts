import { UsageError } from "../../core/errors.ts";
import { hostAndParents } from "../../core/site.ts";
import type { Policy } from "../../policy/policy.ts";
import type { Scope } from "../../records/review.ts";
import { customersOn, folderWith } from "../../records/sheet-keys.ts";
import type { Store } from "../../store/store.ts";
import { refreshEach } from "../refresh/refresh.ts";

/** A `refresh` of one owner's pages alone. `waitMs` is until the last of them is likely to be read. */
export async function rescan(
  store: Store,
  policy: Policy,
  { host, key }: Scope,
): Promise<{ pages: number; refused: number; waitMs: number }> {
  const folders = key ? await customersOn(store.db, host) : [];
  const own = key && (folderWith(folders, new URL(`https://${key}`)) ?? folders[0]);
  const only = (url: URL): boolean => hostAndParents(url.hostname).includes(host) && folderWith(folders, url) === own;
  const now = await store.now();
  const answer = { pages: 0, refused: 0, waitMs: 0 };
  let why = "none of its pages has been read yet";
  for await (const page of refreshEach(store, policy, { site: host, only })) {
    answer["fetchAt" in page ? "pages" : "refused"]++;
    if ("fetchAt" in page) answer.waitMs = Math.max(answer.waitMs, Date.parse(page.fetchAt) - now);
    else why = page.why + (page.until ? `, until ${page.until.slice(0, 10)}` : "");
  }
  if (answer.pages === 0) throw new UsageError(`The site cannot be read again now: ${why}.`);
  return answer;
}
