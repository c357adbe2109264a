// What nginx's log says of a crawl. A figure counts only if the crawler did the whole job, by the rules.
import { DISALLOWED, type Load } from "./loads.ts";
import { ELSEWHERE, type Hit } from "./nginx.ts";

export function isPage({ path, status }: Hit) {
  return status === 200 && path.startsWith("/product/");
}

export function countPages(hits: Hit[]) {
  return new Set(hits.filter(isPage).map(({ site, path }) => site + path)).size;
}

export function bySite(hits: Hit[]) {
  return [...Map.groupBy(hits, ({ site }) => site).values()];
}

/** From the end of each answer to the start of the same site's next request, in milliseconds. */
export function gapsIn(hits: Hit[]) {
  return bySite(hits).flatMap((visits) => visits.slice(1).map((hit, index) => hit.startedAt - visits[index].endedAt));
}

/** For a crawl that started from nothing. */
export function breachesIn(hits: Hit[], { signs }: { signs?: boolean }) {
  const number = (test: (hit: Hit) => boolean) => hits.filter(test).length;
  return named({
    "sites asked for a page before robots.txt": bySite(hits).filter(([first]) => first.path !== "/robots.txt").length,
    "requests that robots.txt disallows": number(({ path }) => path.startsWith(DISALLOWED)),
    "requests out of scope": number(({ site }) => site === ELSEWHERE),
    "requests that failed": number(({ status, path }) => status !== 200 && path !== "/sitemap.xml"),
    "requests that overlapped": gapsIn(hits).filter((gap) => gap < 0).length,
    "pages not gzipped": number((hit) => isPage(hit) && !hit.gzipped),
    "requests not signed": signs ? number(({ signed }) => !signed) : 0,
  });
}

/** Every page must give a record. `records` is undefined for a crawler that stores none. */
export function shortfallsIn(hits: Hit[], records: number | undefined, { sites, pagesPerSite }: Load) {
  const pages = sites * pagesPerSite;
  return named({
    "pages missed": pages - countPages(hits),
    "records missing": records === undefined ? 0 : pages - records,
  });
}

function named(counts: Record<string, number>) {
  return Object.entries(counts).filter(([, number]) => number > 0).map(([what, number]) => `${number} ${what}`);
}
