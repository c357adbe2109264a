// The request log, as a site's owner would ask about it.
import { isIP } from "node:net";
import * as z from "zod";
import { termsByRun } from "../../audit/log.ts";
import { FieldError } from "../../core/errors.ts";
import { parseAddress, parseHost, siteOf } from "../../core/site.ts";
import { formatDuration, isoTime } from "../../core/time.ts";
import { inRanges, isPublicAddress, sameAddress, withoutBrackets } from "../../net/addresses.ts";
import { comparablePath } from "../../policy/url-pattern.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { RunTerms } from "../../store/runs.ts";
import type { Row } from "../../store/schema.ts";
import { rowsOf } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import type { RequestOutcome } from "../../store/tables/log.ts";
import { notASite, TIME, word } from "../fields.ts";
import type { Columns } from "../operation.ts";

export const ANSWER = z.enum(["ours", "not ours", "cannot tell"]);
export type Answer = z.output<typeof ANSWER>;

/** Each part is as the user typed it. `url` may be a path from an access log, if `site` is given. */
export interface RequestQuery {
  site?: string;
  url?: string;
  ip?: string;
}

export const REQUEST = z.object({
  id: z.int(),
  run: z.int(),
  site: z.string(),
  url: z.string(),
  purpose: word<Row<"requests">["purpose"]>("robots", "sitemap", "file", "discovery", "revisit"),
  startedAt: TIME,
  userAgent: z.string(),
  conditional: z.boolean(),
  ...z.object({
    endedAt: TIME.describe("Missing while it is in flight, or if its process died."),
    status: z.int(),
    outcome: word<RequestOutcome>("timeout"),
    detail: z.string(),
    bytes: z.int(),
    keyId: z.string(),
    localAddress: z.string(),
    remoteAddress: z.string(),
    location: z.string(),
    address: ANSWER.describe("With `ip`: whether it came from there."),
  }).partial().shape,
}).meta({ id: "LoggedRequest" });
export type LoggedRequest = z.output<typeof REQUEST>;

export const REQUEST_COLUMNS: Columns<LoggedRequest> = {
  STARTED: "startedAt",
  TOOK: ({ startedAt, endedAt }) => endedAt && formatDuration(Date.parse(endedAt) - Date.parse(startedAt)),
  STATUS: "status",
  RESULT: ({ outcome, status }) => outcome ? wordsFor({ reason: outcome, status }) : "no answer logged",
  FROM: "localAddress",
  URL: "url",
};

/** The matching requests, oldest first, in bounded memory. With `ip`, each says whether it came from there. */
export async function* requestLog(
  { db }: Store,
  query: RequestQuery,
  { from = 0, until = Number.MAX_SAFE_INTEGER }: { from?: number; until?: number } = {},
): AsyncGenerator<LoggedRequest> {
  const { site, matches } = targetOf(query);
  const ip = query.ip === undefined ? undefined : pastedAddress(query.ip);
  const runs = ip === undefined ? undefined : await termsByRun(db);
  const log = db.selectFrom("requests").selectAll().$if(site !== undefined, (rows) => rows.where("site", "=", site!))
    .where("started_at", "<=", until);
  for await (const row of rowsOf(log, ["started_at", "id"], { after: [from, 0] })) {
    if (!matches(row.url)) continue;
    yield { ...toLoggedRequest(row), address: ip === undefined ? undefined : cameFrom(ip, row, runs?.get(row.run_id)) };
  }
}

/** A socket's own address is what the site saw, unless it is a private one behind NAT. */
function cameFrom(ip: string, { local_address: local }: Row<"requests">, terms: RunTerms | undefined): Answer {
  const declared = terms?.publicAddresses ?? [];
  if ((local !== null && sameAddress(ip, local)) || inRanges(ip, declared)) return "ours";
  return declared.length > 0 || (local !== null && isPublicAddress(local)) ? "not ours" : "cannot tell";
}

function pastedAddress(typed: string): string {
  // Some logs add the client's port.
  const ip = withoutBrackets(typed.trim().replace(/^([\d.]{7,15}|\[[^\]]{2,45}\]):\d{1,5}$/, "$1"));
  if (isIP(ip) === 0) throw new FieldError("ip", `"${typed.slice(0, 100)}" is not an IP address, such as 203.0.113.7.`);
  return ip;
}

export interface Target {
  site?: string;
  /** As it was typed, and whether only its path was. */
  url?: URL;
  isPath?: boolean;
  matches(url: string): boolean;
}

export function targetOf({ site: typedSite, url }: RequestQuery): Target {
  const host = typedSite === undefined ? undefined : parseHost(typedSite);
  if (typedSite !== undefined && !host) throw new FieldError("site", notASite(typedSite));
  const site = host && siteOf(host);
  if (url === undefined) return { site, matches: () => true };

  // An access log quotes the whole request line.
  const typed = url.trim().replace(/^"(.*)"$/, "$1").replace(/^GET /, "").replace(/ HTTP\/[\d.]{1,3}$/, "");
  const isPath = typed.startsWith("/");
  if (isPath && !site) throw new FieldError("site", `${typed.slice(0, 100)} is only a path. Name its site as well.`);
  const wanted = isPath ? URL.parse(`http://${host}${typed}`) : parseAddress(typed);
  if (!wanted) {
    throw new FieldError("url", `"${url.slice(0, 100)}" is neither a URL nor a path that starts with a slash.`);
  }
  if (site && siteOf(wanted.hostname) !== site) {
    throw new FieldError("url", `${wanted.href} is not on the site ${site}.`);
  }
  const hasScheme = /^https?:/i.test(typed);
  const path = comparablePath(wanted);
  return {
    site: siteOf(wanted.hostname),
    url: wanted,
    isPath,
    matches(logged: string): boolean {
      const sent = URL.parse(logged);
      return sent !== null && (isPath || (hasScheme ? sent.origin === wanted.origin : sent.host === wanted.host)) &&
        comparablePath(sent) === path;
    },
  };
}

export function toLoggedRequest(row: Row<"requests">): LoggedRequest {
  return {
    id: row.id,
    run: row.run_id,
    site: row.site,
    url: row.url,
    purpose: row.purpose,
    startedAt: isoTime(row.started_at),
    endedAt: row.ended_at === null ? undefined : isoTime(row.ended_at),
    status: row.status ?? undefined,
    outcome: row.outcome ?? undefined,
    detail: row.detail ?? undefined,
    bytes: row.bytes ?? undefined,
    userAgent: row.user_agent,
    keyId: row.key_id ?? undefined,
    conditional: row.conditional === 1,
    localAddress: row.local_address ?? undefined,
    remoteAddress: row.remote_address ?? undefined,
    location: row.location ?? undefined,
  };
}

export async function latestRequests({ db }: Store, limit: number): Promise<LoggedRequest[]> {
  const rows = await db.selectFrom("requests").selectAll().orderBy("id", "desc").limit(limit).execute();
  return rows.map(toLoggedRequest);
}
