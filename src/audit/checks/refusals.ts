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
  for await (const isInRange of idRanges(db, "requests")) {
    const rows = await db.selectFrom("requests").select(["id", "run_id", "site", "url", "detail", "ended_at"])
      .where(isInRange).where("outcome", "=", "login-wall").where("ended_at", "is not", null).execute();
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
  /** When what the site gave must be erased. Never, if a page was read first. */
  eraseAt: number;
}

export function isDenial({ status, terms }: Sent): boolean {
  return status === 401 || status === 403 || ((status === 402 || status === 451) && !!terms.edition);
}

export class Refusals {
  /** The last two. The earlier one may be all that is old enough for its erasure to be overdue. */
  readonly stops: Stop[] = [];
  readonly #walls: Wall[];
  /** How many of the latest answers were refusals, robots.txt aside. */
  #deniedInARow = 0;
  /** The origins that have refused a file. */
  readonly #withoutFiles = new Set<string | undefined>();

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
    const isDenied = isDenial(request);
    if (request.purpose === "file") this.#seeFile(ledger, request);
    if (request.status !== null && !isForRobots(request)) this.#deniedInARow = isDenied ? this.#deniedInARow + 1 : 0;
    const refusal = isDenied && !this.#confirms(request) ? undefined : this.#refusalIn(request, wasPublic);
    const isPageRead = ["discovery", "revisit"].includes(request.purpose) &&
      (request.outcome === "read" || request.outcome === "not-modified");
    if (stop && isPageRead && request.at >= stop.until && request.at < stop.eraseAt) stop.eraseAt = Infinity;
    if (stop && request.at < stop.until) {
      ledger.breach("stop-on-refusal", request, `no request until ${isoTime(stop.until)}, after ${stop.cause}`);
    } else if (refusal || isDenied) ledger.pass("stop-on-refusal");
    if (!refusal) return;
    const at = request.ended_at!;
    this.#stop({ at, until: at + request.terms.pace.stop_for, cause: `${refusal} at ${request.url}` });
  }

  #seeFile(ledger: Ledger, request: Sent): void {
    const origin = request.address?.origin;
    if (this.#withoutFiles.has(origin)) ledger.breach("stop-on-refusal", request, "no file, since one was refused");
    if (request.outcome === "denied" || request.outcome === "challenge") this.#withoutFiles.add(origin);
  }

  /** Whether a refusing status stops the site, under the `pace.refusal` of its run. */
  #confirms(request: Sent): boolean {
    const { terms, outcome, purpose, depth, referrer, referrer_target, url } = request;
    if (terms.pace.refusal !== "confirmed" || outcome === "challenge" || isForRobots(request)) return true;
    // A link that the operator has since made a seed was none at the time.
    const isSeed = purpose !== "sitemap" && depth === 0 && (referrer === null || referrer_target === url);
    return isSeed || this.#deniedInARow >= TERMS.refusalsInARow;
  }

  #stop(stop: Omit<Stop, "eraseAt">): void {
    const last = this.stops.at(-1);
    if (stop.until <= this.stoppedUntil) return;
    if (last && last.until <= stop.at && last.eraseAt < Infinity) last.eraseAt = Math.min(last.eraseAt, stop.at);
    // A second refusal within one stop only lengthens it.
    else if (last && last.until > stop.at) this.stops.pop();
    if (this.stops.push({ ...stop, eraseAt: stop.until + TERMS.heldAfterStop }) > 2) this.stops.shift();
  }

  #refusalIn(request: Sent, wasPublic: boolean): string | undefined {
    const { id, status, outcome, location, purpose } = request;
    if (isDenial(request)) return `HTTP ${status}`;
    if (outcome === "challenge") return "a challenge page";
    if (outcome === "login-wall") return this.#walls.some((wall) => wall.id === id) ? "a login wall" : undefined;
    const target = wasPublic && purpose !== "sitemap" && location !== null ? URL.parse(location) : null;
    return target && isLoginUrl(target) ? "a login wall" : undefined;
  }
}
