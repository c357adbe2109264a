// stop-on-refusal.
import { TERMS } from "../../core/promises.ts";
import { siteOf } from "../../core/site.ts";
import { isoTime } from "../../core/time.ts";
import { isLoginUrl } from "../../parse/urls/forbidden-links.ts";
import type { Db } from "../../store/schema.ts";
import type { AuditContext, Wall } from "../context.ts";
import type { Ledger } from "../ledger.ts";
import { idRanges, isForRobots, type Sent, SETTLING } from "../log.ts";

export async function wallsBySite(db: Db): Promise<Map<string, Wall[]>> {
  const walls: (Wall & { site: string })[] = [];
  for await (const { from, until } of idRanges(db, "requests")) {
    const rows = await db.selectFrom("requests").select(["id", "run_id", "site", "url", "detail", "ended_at"])
      .where("id", ">=", from).where("id", "<", until).where("outcome", "=", "login-wall")
      .where("ended_at", "is not", null).execute();
    for (const { id, run_id, site, url, detail, ended_at } of rows) {
      const walled = URL.parse(detail?.split(" ")[0] ?? "");
      walls.push({ id, runId: run_id, url, at: ended_at!, site: walled ? siteOf(walled.hostname) : site });
    }
  }
  return Map.groupBy(walls.sort((a, b) => a.at - b.at), (wall) => wall.site);
}

export interface Stop {
  at: number;
  until: number;
  cause: string;
}

export class Refusals {
  /** The last two. The earlier one may be all that is old enough for its erasure to be overdue. */
  readonly stops: Stop[] = [];
  readonly #walls: Wall[];
  /** How many of the latest answers were 401 or 403, robots.txt aside. */
  #deniedInARow = 0;
  /** Where a page that was public has last redirected to. */
  #publicLeadsTo: string | null = null;

  constructor(private readonly context: AuditContext, site: string) {
    this.#walls = [...context.walls.get(site) ?? []];
  }

  get stoppedUntil(): number {
    return this.stops.at(-1)?.until ?? 0;
  }

  /** Takes up the walls that this site's pages had led to on other sites by `at`. */
  advanceTo(at: number): void {
    while (this.#walls.length > 0 && this.#walls[0].at + SETTLING < at) {
      const wall = this.#walls.shift()!;
      const { pace } = this.context.runs.get(wall.runId) ?? this.context.policy;
      this.#stop({ at: wall.at, until: wall.at + pace.stop_for, cause: `a login wall at ${wall.url}` });
    }
  }

  /** `wasPublic` says that the log shows this page being read before. */
  see(ledger: Ledger, request: Sent, wasPublic: boolean): void {
    const stop = this.stops.at(-1);
    const isDenied = request.status === 401 || request.status === 403;
    if (request.status !== null && !isForRobots(request)) this.#deniedInARow = isDenied ? this.#deniedInARow + 1 : 0;
    const wasOpen = wasPublic || request.url === this.#publicLeadsTo;
    const refusal = isDenied && !this.#confirms(request, wasOpen) ? undefined : this.#refusalIn(request, wasPublic);
    if (!isForRobots(request)) this.#publicLeadsTo = wasOpen ? request.location : null;
    if (stop && request.at < stop.until) {
      ledger.check("stop-on-refusal", request, {
        owed: `no request until ${isoTime(stop.until)}, after ${stop.cause}`,
        happened: "it was requested",
      });
    } else if (refusal || isDenied) ledger.check("stop-on-refusal", request);
    if (!refusal) return;
    const at = request.ended_at!;
    this.#stop({ at, until: at + request.terms.pace.stop_for, cause: `${refusal} at ${request.url}` });
  }

  /** Whether a 401 or 403 stops the site, under the `pace.refusal` of its run. */
  #confirms(request: Sent, wasOpen: boolean): boolean {
    const { terms, outcome, purpose, depth, referrer, referrer_target, url } = request;
    if (terms.pace.refusal !== "confirmed" || outcome === "challenge" || isForRobots(request)) return true;
    // A link that the operator has since made a seed was none at the time.
    const isSeed = purpose !== "sitemap" && depth === 0 && (referrer === null || referrer_target === url);
    return isSeed || wasOpen || this.#deniedInARow >= TERMS.refusalsInARow;
  }

  #stop(stop: Stop): void {
    if (stop.until > this.stoppedUntil && this.stops.push(stop) > 2) this.stops.shift();
  }

  #refusalIn({ id, status, outcome, location, purpose }: Sent, wasPublic: boolean): string | undefined {
    if (status === 401 || status === 403) return `HTTP ${status}`;
    if (outcome === "challenge") return "a challenge page";
    if (outcome === "login-wall") return this.#walls.some((wall) => wall.id === id) ? "a login wall" : undefined;
    const target = wasPublic && purpose !== "sitemap" && location !== null ? URL.parse(location) : null;
    return target && isLoginUrl(target) ? "a login wall" : undefined;
  }
}
