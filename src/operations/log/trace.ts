// The traceable promise: "was this request ours?"
import { isIP } from "node:net";
import * as z from "zod";
import { LOG_KEPT, termsByRun } from "../../audit/log.ts";
import { FieldError, UsageError } from "../../core/errors.ts";
import { siteOf, withoutWww } from "../../core/site.ts";
import { count } from "../../core/text.ts";
import { DAY, formatDuration, HOUR, isoTime, type Milliseconds, MINUTE, spellDuration } from "../../core/time.ts";
import { isPublicAddress } from "../../net/addresses.ts";
import { parseLogLine } from "../../parse/log-line.ts";
import { comparablePath } from "../../policy/url-pattern.ts";
import type { Store } from "../../store/store.ts";
import { TIME } from "../fields.ts";
import { parseTime, type PastedTime } from "./pasted-time.ts";
import {
  ANSWER,
  type Answer,
  type LoggedRequest,
  REQUEST,
  requestLog,
  type RequestQuery,
  type Target,
  targetOf,
} from "./requests.ts";

/** Allows for the site's clock being a little off. */
export const DEFAULT_WITHIN: Milliseconds = 2 * MINUTE;
/** A site may date a request by its end, and none lasts longer than this. */
const LONGEST_REQUEST: Milliseconds = HOUR;
const MOST_SHOWN = 50;
const MOST_NEAR_MISSES = 10;
const STRENGTH: readonly Answer[] = ["not ours", "cannot tell", "ours"];

export interface TraceQuery extends RequestQuery {
  /** A whole line of an access log. Any other part that is given takes the place of the line's. */
  line?: string;
  /** The time as it was pasted. */
  at?: string;
  within?: Milliseconds;
}

/** `spelling` is the scheme, the port or www: a proxy or a person may have changed those. The closest come first. */
const DIFFERENCES = ["spelling", "host", "query", "time"] as const;
type Difference = typeof DIFFERENCES[number];

export const TRACE = z.object({
  answer: ANSWER,
  why: z.string(),
  at: TIME.describe("The time as it was understood."),
  withinMs: z.number(),
  notes: z.array(z.string()),
  matches: z.int().describe("How many logged requests match the time and the URL."),
  requests: z.array(REQUEST).describe("Those nearest to the time."),
  nearMisses: z.array(REQUEST.extend({ differs: z.enum(DIFFERENCES) })),
});
export type Trace = z.output<typeof TRACE>;
export type NearMiss = Trace["nearMisses"][number];

type Verdict = Pick<Trace, "answer" | "why">;

/** What is asked, with its parts read. A line that names no host leaves `site` open. */
interface Question extends Target, PastedTime {
  within: Milliseconds;
  ip?: string;
  method?: string;
  userAgent?: string;
}

/** Throws `UsageError` for a line, time, URL, site or address that cannot be read. */
export async function traceRequest(store: Store, query: TraceQuery): Promise<Trace> {
  const question = questionIn(query);
  const { at, within, site, url, ip } = question;
  const distance = ({ startedAt, endedAt = startedAt }: LoggedRequest): Milliseconds =>
    Math.max(0, Date.parse(startedAt) - at, at - Date.parse(endedAt));
  const strength = ({ address = "ours" }: LoggedRequest): number => STRENGTH.indexOf(address);
  const best = (found: LoggedRequest[]): LoggedRequest[] =>
    found.sort((a, b) => strength(b) - strength(a) || distance(a) - distance(b)).slice(0, MOST_SHOWN);
  const closest = (found: NearMiss[]): NearMiss[] =>
    found.sort((a, b) => DIFFERENCES.indexOf(a.differs) - DIFFERENCES.indexOf(b.differs) || distance(a) - distance(b))
      .slice(0, MOST_NEAR_MISSES);

  let [requests, nearMisses, matches] = [[] as LoggedRequest[], [] as NearMiss[], 0];
  const sites = new Set<string>();
  async function search(reach: Milliseconds): Promise<void> {
    nearMisses = [];
    for await (
      const request of requestLog(store, { site, ip }, { from: at - reach - LONGEST_REQUEST, until: at + reach })
    ) {
      const difference = differenceOf(question, request.url);
      const isOnTime = distance(request) <= within;
      if (difference === "none" && isOnTime) {
        matches++;
        sites.add(siteOf(new URL(request.url).hostname));
        if (requests.push(request) > 2 * MOST_SHOWN) requests = best(requests);
      } else if (difference && (isOnTime || difference === "none")) {
        nearMisses = closest([...nearMisses, { ...request, differs: difference === "none" ? "time" : difference }]);
      }
    }
  }
  await search(within);
  // The zone is the usual mistake.
  if (matches === 0 && url && within < DAY) await search(DAY);
  requests = best(requests);
  if (matches > 0) nearMisses = [];
  const span = `within ${spellDuration(within)} of ${isoTime(at)}`;
  const verdict = await judgeSender(store, question, requests[0]) ??
    (matches > 0
      ? judgeMatch(question, requests[0], `${count(matches, "matching request")} ${span}`, sites.size)
      : await judgeSilence(store, question, nearMisses[0], span));
  const late = nearMisses.find(({ differs }) => differs === "time");
  const notes = [
    ...question.hasZone ? [] : ["The time has no zone, so it was read as UTC."],
    ...late
      ? [`The bot did ask for it at ${late.startedAt}, ${formatDuration(distance(late))} away. Check the time's zone.`]
      : [],
  ];
  requests.sort((a, b) => a.startedAt.localeCompare(b.startedAt));
  return { ...verdict, at: isoTime(at), withinMs: within, notes, matches, requests, nearMisses };
}

function questionIn({ line: pasted, within = DEFAULT_WITHIN, ...given }: TraceQuery): Question {
  // People paste a whole line into whichever box comes first.
  const misplaced = (["at", "url"] as const).find((part) =>
    /\d\d:\d\d:\d\d.*\b[A-Z]{3,7}\s\S*\//s.test(given[part] ?? "")
  );
  const text = pasted ?? (misplaced && given[misplaced]);
  if (misplaced && pasted === undefined) delete given[misplaced];
  const line = text === undefined ? undefined : parseLogLine(text);
  const [, method = line?.method, url = given.url ?? line?.target] = /^"?([A-Z]{3,8}) (.+?)"?$/.exec(given.url ?? "") ??
    [];
  const site = given.site ?? (url?.startsWith("/") ? line?.host : undefined);
  // A server's own log does not say which site it serves.
  const isSiteOpen = line !== undefined && site === undefined && url!.startsWith("/");
  const target = targetOf({ site: isSiteOpen ? "any.invalid" : site, url });
  const time = timeIn(given.at ?? line?.at, given.at === undefined && line ? "line" : "at");
  const userAgent = line?.userAgent === "-" ? "" : line?.userAgent;
  const ip = given.ip ?? line?.ip;
  return { ...target, ...isSiteOpen && { site: undefined }, ...time, within, method, userAgent, ip };
}

function timeIn(typed: string | undefined, box: string): PastedTime {
  if (typed === undefined) throw new FieldError(box, "Give the time of the request too.");
  try {
    const time = parseTime(typed);
    if (!time.hasClock) throw new UsageError(`${typed} is a whole day. Give the time of day too, such as 19:35:48.`);
    return time;
  } catch (error) {
    throw error instanceof UsageError ? new FieldError(box, error.message) : error;
  }
}

/** Undefined where the logged URL is nothing like the one that is asked about. */
function differenceOf({ site, url, isPath, matches }: Question, logged: string): Difference | "none" | undefined {
  if (!url) return "none";
  const sent = URL.parse(logged);
  if (!sent) return undefined;
  const isSameHost = site === undefined || withoutWww(sent.hostname) === withoutWww(url.hostname);
  if (comparablePath(sent) !== comparablePath(url)) {
    const bare = ({ pathname }: URL): string => pathname.replace(/\/$/, "").toLowerCase();
    return isSameHost && bare(sent) === bare(url) ? "query" : undefined;
  }
  return !isSameHost ? "host" : isPath || matches(logged) ? "none" : "spelling";
}

/** What the line itself gives away, whatever the log holds. */
async function judgeSender(
  store: Store,
  { method = "GET", userAgent }: Question,
  match?: LoggedRequest,
): Promise<Verdict | undefined> {
  if (method !== "GET") return { answer: "not ours", why: `It is a ${method}, and the bot sends only GET.` };
  if (userAgent === undefined) return undefined;
  const ours = match ? [match.userAgent] : [...(await termsByRun(store.db)).values()].map((terms) => terms.userAgent);
  // Logs escape a user agent in several ways, and some cut it short.
  const plain = (agent: string): string => agent.replace(/%[\da-f]{2}|[^a-z\d]/gi, "");
  const isOurs = (agent: string): boolean =>
    plain(agent).slice(0, 40) === plain(userAgent).slice(0, 40) ||
    userAgent.includes(/([\w-]+\/)[^ ;]+[ ;] ?\(?\+/.exec(agent)?.[1] ?? agent);
  if (ours.length === 0 || ours.some(isOurs)) return undefined;
  return { answer: "not ours", why: `Its user agent is not the bot's, which is always ${ours.at(-1)}.` };
}

function judgeMatch({ site, url, ip }: Question, match: LoggedRequest, found: string, sites: number): Verdict {
  const { address, localAddress } = match;
  if (address === "not ours") {
    return isIP(ip!) && !isPublicAddress(ip!) && localAddress && isPublicAddress(localAddress)
      ? cannotTell(`The log has ${found}, but ${ip} is a private address, so it is probably the site's own proxy.`)
      : { answer: address, why: `The log has ${found}, but none came from ${ip}.` };
  }
  if (address === "cannot tell") {
    const cause = localAddress ? `it left from ${localAddress}, behind NAT` : "its own address was not logged";
    return cannotTell(
      `The log has ${found}, but ${cause}, and network.public_addresses was not set, so ${ip} cannot be checked.`,
    );
  }
  if (!ip && !(url && site)) {
    return cannotTell(
      `The log has ${found}, but others may have asked then too. Give the request's ${
        url ? "site" : "URL"
      } or IP address.`,
    );
  }
  const went = sites > 1
    ? ` They went to ${sites} sites, so give the site to tell which this was.`
    : ` It went to ${match.url}.`;
  const where = site === undefined && url ? went : "";
  return {
    answer: "ours",
    why: `The log has ${found}${ip === undefined ? "" : `, and ${ip} was the bot's address`}.${where}`,
  };
}

async function judgeSilence(
  store: Store,
  { site, url, isPath, at, within, hasZone }: Question,
  near: NearMiss | undefined,
  span: string,
): Promise<Verdict> {
  // With only a path and the site's bare name, any of its hosts may have been meant.
  const mayBeMeant = near?.differs === "spelling" || near?.differs === "host" && isPath && url!.hostname === site;
  if (mayBeMeant && near.address !== "not ours") {
    return cannotTell(
      `The log has no request for that very URL ${span}, but has one for ${near.url}. Check which it was.`,
    );
  }
  if (!hasZone && near?.differs === "time" && near.address !== "not ours") {
    return cannotTell(`The time has no zone, and the log has that URL at ${near.startedAt}. Give the zone.`);
  }
  const isKnown = !site ||
    await store.db.selectFrom("sites").select("site").where("site", "=", site).executeTakeFirst();
  if (!isKnown) {
    return cannotTell(
      `${site} is not in this crawl, so the bot sent nothing to that name. ` +
        "Check its spelling, and whether its server has other names.",
    );
  }
  return await beyondLog(store, at, within) ?? { answer: "not ours", why: `The log has no such request ${span}.` };
}

function cannotTell(why: string): Verdict {
  return { answer: "cannot tell", why };
}

/** The log's silence means nothing about a time that it does not cover. */
async function beyondLog(store: Store, at: number, within: Milliseconds): Promise<Verdict | undefined> {
  const now = await store.now();
  if (at - within > now) return cannotTell(`${isoTime(at)} is in the future, so its zone may be wrong.`);
  const first = await store.db.selectFrom("requests").select("started_at").orderBy("started_at").limit(1)
    .executeTakeFirst();
  if (!first) return cannotTell("The log is empty.");
  const mayBePruned = at - within < Math.min(first.started_at, now - LOG_KEPT);
  if (at < first.started_at - within || mayBePruned) {
    return cannotTell(`The log only goes back to ${isoTime(first.started_at)}.`);
  }
}
