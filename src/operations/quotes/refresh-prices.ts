// Reads the pages of some records again now, through the same gate as any crawl.
import type { Milliseconds } from "../../core/time.ts";
import { createCrawler } from "../../crawl/crawler.ts";
import { refreshableAt } from "../../frontier/queue/refreshes.ts";
import type { Policy } from "../../policy/policy.ts";
import { chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { refreshEach } from "../refresh/refresh.ts";

/** Says why, for each record that could not be checked by `endAt`. One that was read a moment ago needs no check. */
export async function refreshRecords(
  store: Store,
  policy: Policy,
  ids: readonly number[],
  endAt: Milliseconds,
): Promise<Map<number, string>> {
  const startedAt = await store.now();
  const pagesOf = (some: readonly number[]) =>
    store.db.selectFrom("records").innerJoin("record_sources", "record_id", "records.id")
      .innerJoin("urls", "urls.id", "url_id").where("records.id", "in", [0, ...some]).where("feed_branch", "is", null)
      .select(["record_id", "urls.id", "origin_id", "urls.url", "fetched_at", "last_seen"]).execute();
  const pages = await pagesOf(ids);
  const isFresh = (page: typeof pages[number]): boolean =>
    refreshableAt(policy, { fetched_at: page.last_seen }) > startedAt;
  const urls = pages.filter((page) => !isFresh(page) && refreshableAt(policy, page) <= startedAt).map(({ url }) => url);
  const answers = urls.length > 0 ? await Array.fromAsync(refreshEach(store, policy, { urls })) : [];

  // Pages that were asked for go first, so a run of that many requests reads just them.
  const queued = [...Map.groupBy(answers.filter((page) => "fetchAt" in page), ({ site }) => site)];
  // Each run has its own count of requests to an address.
  for (const some of chunks(queued, policy.pace.per_address)) {
    const left = endAt - await store.now();
    if (left <= 0) break;
    const crawler = createCrawler({ policy, store });
    await Promise.all(some.map(([site, { length }]) => crawler.run({ site, maxPages: length, for: left })));
  }

  const reasons = new Map(ids.map((id) => [id, "it comes from the shop's feed"]));
  const after = new Map((await pagesOf(ids)).map((page) => [page.record_id, page]));
  for (const { record_id: id, url } of pages) {
    const answer = answers.find((page) => page.url === url);
    if (!after.has(id) || after.get(id)!.last_seen >= startedAt || isFresh(after.get(id)!)) reasons.delete(id);
    else reasons.set(id, answer && "why" in answer ? answer.why : "its page could not be read in time");
  }
  return reasons;
}
