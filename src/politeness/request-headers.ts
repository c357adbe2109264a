import type { Visit } from "../frontier/host-frontier.ts";
import { ACCEPT_ENCODING } from "../net/inflate.ts";
import { type Policy, userAgent } from "../policy/policy.ts";
import type { Row } from "../store/schema.ts";

const ACCEPT: Record<Visit["kind"], string> = {
  robots: "text/plain, */*;q=0.5",
  sitemap: "application/xml, text/xml, */*;q=0.5",
  page: "text/html, application/xhtml+xml, */*;q=0.5",
};

/** All that a request says about us, validators and a signature aside. There is no cookie jar to draw on. */
export function plainHeaders(policy: Policy, visit: Visit): Record<string, string> {
  return { "user-agent": userAgent(policy), accept: ACCEPT[visit.kind], "accept-encoding": ACCEPT_ENCODING };
}

/** The validators that spare the site an unchanged download, or why a page that was read before goes without. */
export function conditionsFor(
  visit: Visit,
  readAs: string,
): { validators?: Record<string, string>; refetch?: Row<"requests">["refetch"] } {
  if (visit.kind === "robots" || visit.row.public_at === null) return {};
  const { etag, last_modified, read_as } = visit.row;
  if (etag === null && last_modified === null) return { refetch: "nothing-kept" };
  if (read_as !== null && read_as !== readAs) return { refetch: "new-extractors" };
  return {
    validators: { ...etag && { "if-none-match": etag }, ...last_modified && { "if-modified-since": last_modified } },
  };
}
