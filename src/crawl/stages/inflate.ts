import { header, headerLines, type HttpResponse } from "../../core/http.ts";
import { LIMITS } from "../../core/limits.ts";
import type { Visit } from "../../frontier/host-frontier.ts";
import { gunzipIfPacked, inflate as inflateBody } from "../../net/inflate.ts";
import type { Fetched } from "../../politeness/fetch.ts";
import { type Stage, stage } from "../../politeness/stage.ts";

/** A response whose body comes out inflated, and ends with an error at its limit. */
export interface Inflated extends Fetched {
  readAs: Visit["kind"];
}

const BODY_LIMITS: Record<Visit["kind"], { wireBytes: number; bytes: number }> = {
  robots: { wireBytes: LIMITS.robotsBytes, bytes: LIMITS.robotsBytes },
  sitemap: { wireBytes: LIMITS.sitemapBytes, bytes: LIMITS.sitemapBytes },
  page: { wireBytes: LIMITS.pageWireBytes, bytes: LIMITS.pageBytes },
  // Only an error page is ever read.
  file: { wireBytes: LIMITS.pageWireBytes, bytes: LIMITS.pageBytes },
};

export function inflate(): Stage<Fetched, Inflated> {
  return stage((fetched: Fetched): Inflated => {
    const { frontier: { visit }, response } = fetched;
    const readAs = isSitemapGivenAsSeed(visit, response) ? "sitemap" : visit.kind;
    const encoding = headerLines(response.headers, "content-encoding").join(",");
    const body = inflateBody(fetched.body, encoding, BODY_LIMITS[readAs]);
    return { ...fetched, readAs, body: readAs === "page" ? body : gunzipIfPacked(body, BODY_LIMITS[readAs].bytes) };
  });
}

function isSitemapGivenAsSeed(visit: Visit, { headers }: HttpResponse): boolean {
  if (visit.kind !== "page" || visit.row.depth !== 0) return false;
  // Stray output makes PHP send any file as HTML, so the name counts too.
  return /sitemap[^/]*\.(?:xml|txt)(?:\.gz)?$/i.test(visit.url.pathname) ||
    /^(text|application)\/((rss\+|atom\+)?xml|(x-)?gzip)\b/i.test(header(headers, "content-type") ?? "");
}
