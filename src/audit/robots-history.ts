// What one site's robots.txt files said at each moment, rebuilt from the reads in the log.
import { LIMITS } from "../core/limits.ts";
import { siteOf } from "../core/site.ts";
import { DAY, type Milliseconds } from "../core/time.ts";
import type { AuditContext } from "./context.ts";
import { LOG_KEPT, type LogRow, type Sent, SETTLING } from "./log.ts";

type Read = Pick<LogRow, "robots_id" | "started_at" | "ended_at" | "status" | "outcome" | "location">;

export interface OriginRules {
  copyId?: number;
  /** When the request that gave the copy began, and when the last one of any kind did. */
  readAt: number;
  triedAt: number;
  /** The name that the bot had then, which its Crawl-delay and signals depend on. */
  botName: string;
  crawlDelay: Milliseconds;
  /** How the last read failed, if it did. */
  failure?: string;
  /** Its copy is old enough to have been pruned, and is gone. */
  isPruned?: boolean;
}

export class RobotsHistory {
  readonly #origins = new Map<string, OriginRules>();
  /** Reads that ended on another site, after a redirect, and that the log of this one has yet to reach. */
  readonly #abroad = new Map<string, Read>();
  #delay: Milliseconds = 0;
  /** The site's other origins may not yet have heard of a Crawl-delay that was read abroad. */
  #unsettled?: { origin: string; delay: Milliseconds; until: number };

  constructor(private readonly context: AuditContext, private readonly site: string) {}

  of(origin: string): OriginRules | undefined {
    return this.#origins.get(origin);
  }

  /** The longest among the site's origins. */
  crawlDelayFor({ at, address }: Pick<Sent, "at" | "address">): Milliseconds {
    const news = this.#unsettled;
    return news && at < news.until && address?.origin !== news.origin ? Math.min(news.delay, this.#delay) : this.#delay;
  }

  /** Takes up the copies whose reads may have been pruned from before the site's first logged request. */
  async begin(first: Sent): Promise<void> {
    const { db, now, copies } = this.context;
    const horizon = Math.min(first.at, now - LOG_KEPT);
    const botName = first.terms.name;
    const latest = db.selectFrom("robots_copies").select((copy) => copy.fn.max("id").as("id"))
      .where("origin", "in", db.selectFrom("origins").select("origin").where("site", "=", this.site))
      .where("first_read_at", "<", horizon).groupBy("origin");
    const inherited = await db.selectFrom("robots_copies").select(["id", "origin", "last_read_at"])
      .where("id", "in", latest).execute();
    for (const { id, origin, last_read_at } of inherited) {
      const readAt = Math.min(last_read_at, horizon);
      const crawlDelay = (await copies.get(id, botName))?.rules.crawlDelay ?? 0;
      this.#set(origin, { copyId: id, readAt, triedAt: readAt, botName, crawlDelay });
    }
  }

  /** Applies the reads that had ended on other sites by `at`. */
  async advanceTo(at: number): Promise<void> {
    for (const [origin, read] of this.#abroad) {
      if (read.started_at > at) continue;
      this.#abroad.delete(origin);
      this.#unsettled = { origin, delay: this.#delay, until: read.ended_at! + SETTLING };
      await this.#apply(origin, read, this.#origins.get(origin)!.botName);
    }
  }

  /** Learns from a request for robots.txt. A hop on behalf of another site's origin belongs to that site's history. */
  async learn(request: Sent): Promise<void> {
    const origin = request.robots_for!;
    if (siteOf(URL.parse(origin)?.hostname ?? "") !== this.site) return;
    this.#abroad.delete(origin);
    await this.#apply(origin, request, request.terms.name);
    const ending = await this.#endingAbroad(origin, request);
    if (ending) this.#abroad.set(origin, ending);
  }

  async #apply(origin: string, read: Read, botName: string): Promise<void> {
    const before = this.#origins.get(origin) ?? { readAt: 0, crawlDelay: 0 };
    const tried = { ...before, triedAt: read.started_at, botName };
    const failure = failureOf(read);
    if (failure) return this.#set(origin, { ...tried, failure });
    if (read.robots_id === null || read.ended_at === null) return this.#set(origin, tried);
    const copy = await this.context.copies.get(read.robots_id, botName);
    const fresh = { readAt: read.started_at, triedAt: read.started_at, botName };
    if (copy?.origin === origin) {
      this.#set(origin, { ...fresh, copyId: copy.id, crawlDelay: copy.rules.crawlDelay ?? 0 });
    } else this.#set(origin, { ...fresh, crawlDelay: 0, isPruned: read.started_at < this.context.now - LOG_KEPT });
  }

  #set(origin: string, rules: OriginRules): void {
    const hasChanged = this.#origins.get(origin)?.crawlDelay !== rules.crawlDelay;
    this.#origins.set(origin, rules);
    if (hasChanged) this.#delay = this.#origins.values().reduce((most, each) => Math.max(most, each.crawlDelay), 0);
  }

  /** Follows a redirect through other sites' logs, to its last hop there. A hop waits a day at most. */
  async #endingAbroad(origin: string, start: Read): Promise<Read | undefined> {
    let ending: Read | undefined;
    for (let read = start, hops = 0; read.location !== null && hops <= LIMITS.redirects; hops++) {
      const site = siteOf(URL.parse(read.location)?.hostname ?? "");
      if (site === this.site) break;
      const next: Read | undefined = await this.context.db.selectFrom("requests")
        .select(["robots_id", "started_at", "ended_at", "status", "outcome", "location"])
        .where("site", "=", site).where("robots_for", "=", origin).where("url", "=", read.location)
        .where("started_at", ">=", read.started_at).where("started_at", "<=", read.started_at + DAY + SETTLING)
        .where("ended_at", "is not", null).orderBy("started_at").limit(1).executeTakeFirst();
      if (!next) break;
      ending = read = next;
    }
    return ending;
  }
}

/** RFC 9309 §2.3.1.4. The status decides, whatever the crawler made of it, unless the body never came whole. */
export function failureOf({ status, outcome, ended_at }: Read): string | undefined {
  if (ended_at === null || outcome === "lease-lost") return undefined;
  if (status === null) return "no answer";
  if (status === 429 || outcome === "throttled" || status >= 500) return `HTTP ${status}`;
  return status < 300 && outcome !== "read" ? "an answer that could not be read" : undefined;
}
