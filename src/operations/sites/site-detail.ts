// What the console shows of one site, beyond its status.
import { TERMS } from "../../core/promises.ts";
import type { Milliseconds } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { asText, readGroups } from "../../robots/groups.ts";
import type { Db, Row } from "../../store/schema.ts";
import { isUnder } from "../../store/sites.ts";

const MAX_ORIGINS = 5;
const MAX_RULES = 100;

export interface TimedRequest extends Row<"requests"> {
  /** From the end of the request before. Unknown for the first, and after one that never ended. */
  gap?: Milliseconds;
  /** The least gap that was owed: the policy's, a Crawl-delay, a back-off or a Retry-After. */
  promised: Milliseconds;
}

/** A site's requests before the one with the id `before`, newest first. */
export async function timelineOf(
  db: Db,
  site: string,
  { before, limit }: { before?: number; limit: number },
): Promise<{ requests: TimedRequest[]; next?: number }> {
  const bound = db.selectFrom("requests").select("started_at").where("id", "=", before ?? 0);
  const rows = await db.selectFrom("requests").selectAll().where("site", "=", site)
    .$if(before !== undefined, (query) => query.where("started_at", "<=", bound).where("id", "<", before!))
    .orderBy("started_at", "desc").orderBy("id", "desc").limit(limit + 1).execute();
  const requests = rows.slice(0, limit).map((request, index): TimedRequest => {
    const earlier: Row<"requests"> | undefined = rows[index + 1];
    return {
      ...request,
      gap: earlier?.ended_at ? request.started_at - earlier.ended_at : undefined,
      promised: Math.max(request.gap_ms, earlier?.outcome === "throttled" ? earlier.retry_after_ms ?? 0 : 0),
    };
  });
  return { requests, next: rows.length > limit ? requests.at(-1)!.id : undefined };
}

export interface Spending {
  what: "requests" | "discovery" | "competitor";
  spent: number;
  allowed: number;
}

/** What the site has used of each limit that the policy puts on it. */
export async function spendingOf(
  db: Db,
  policy: Pick<Policy, "promises" | "budget">,
  site: string,
  now: number,
): Promise<Spending[]> {
  const { promises, budget } = policy;
  const competitor = promises.consent && await db.selectFrom("consents").select("id").where("kind", "=", "competitor")
    .where("withdrawn_at", "is", null).where(isUnder(site)).executeTakeFirst();
  if (!promises.budget && !competitor) return [];
  const spent = await db.selectFrom("requests").select("purpose").where("site", "=", site)
    .where("started_at", ">", now - TERMS.budgetWindow).where("purpose", "!=", "robots")
    .limit(Math.max(budget.requests, budget.competitor_pages)).execute();
  if (competitor) return [{ what: "competitor", spent: spent.length, allowed: budget.competitor_pages }];
  return [
    { what: "requests", spent: spent.length, allowed: budget.requests },
    {
      what: "discovery",
      spent: spent.filter(({ purpose }) => purpose !== "revisit").length,
      allowed: budget.discovery,
    },
  ];
}

export interface OriginRules
  extends Pick<Row<"origins">, "origin" | "robots_at" | "robots_failures" | "robots_detail"> {
  /** The status that the copy came with. Null before the first. */
  status: number | null;
  /** Whether a group names the bot. If none does, `*` applies. */
  named: boolean;
  /** The first of the lines that bind the bot, and how many more there are. */
  rules: { line: number; text: string }[];
  more: number;
}

/** The robots.txt lines that bind the bot at a site's first origins, and how many origins are left out. */
export async function rulesOf(db: Db, bot: string, site: string): Promise<{ origins: OriginRules[]; more: number }> {
  const all = await db.selectFrom("origins")
    .select(["origin", "robots_id", "robots_at", "robots_failures", "robots_detail"]).where("site", "=", site)
    .where((where) => where.or([where("robots_id", "is not", null), where("robots_failures", ">", 0)]))
    .orderBy("id").execute();
  const origins: OriginRules[] = [];
  for (const { robots_id, ...origin } of all.slice(0, MAX_ORIGINS)) {
    const copy = await db.selectFrom("robots_copies").select(["status", "body"]).where("id", "=", robots_id ?? 0)
      .executeTakeFirst();
    const { own, general } = readGroups(copy?.body ?? new Uint8Array(), bot);
    const lines = own ?? general;
    const rules = lines.slice(0, MAX_RULES).map(({ line, source }) => ({ line, text: asText(source).slice(0, 300) }));
    origins.push({ ...origin, status: copy?.status ?? null, named: !!own, rules, more: lines.length - rules.length });
  }
  return { origins, more: all.length - origins.length };
}
