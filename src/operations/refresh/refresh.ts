// Asks for pages sooner than they are due, and foretells what the gate will make of each. The gate still decides.
import * as z from "zod";
import { FieldError, NotFoundError, UsageError } from "../../core/errors.ts";
import { LIMITS } from "../../core/limits.ts";
import { parseAddress, siteOf } from "../../core/site.ts";
import { count, figure } from "../../core/text.ts";
import { KEY_PATTERN } from "../../frontier/queue/key-pages.ts";
import { addAskedPage, askFor } from "../../frontier/queue/refreshes.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { urlsIn } from "../../policy/seeds.ts";
import { HAS_FINDINGS, QUEUED, WAITING } from "../../store/conditions.ts";
import type { Db, Row } from "../../store/schema.ts";
import { batchesOf, chunks } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { ADDRESS, SITE, siteNamed } from "../fields.ts";
import { operation, type Terminal } from "../operation.ts";
import { planNow } from "../sites/add-site.ts";
import { isSeed } from "../sites/obstacles.ts";
import {
  ACCEPTED,
  type Asked,
  type Forecast,
  forecastFor,
  type RefreshAccepted,
  type RefreshRefused,
  REFUSED,
} from "./forecast.ts";

export type { RefreshAccepted, RefreshRefused };

const AT_ONCE = 200;
const MOST_LISTED = 1000;

/** The URLs go first, if there are both. */
export interface RefreshRequest {
  urls?: readonly string[];
  site?: string;
  /** Which of the site's pages. */
  only?(url: URL): boolean;
}

const REFRESH = z.object({
  accepted: z.array(ACCEPTED),
  refused: z.array(REFUSED),
  total: z.object({ accepted: z.int(), refused: z.int() }).describe(`Each list holds the first ${MOST_LISTED}.`),
}).meta({ id: "Refresh" });
export type RefreshAnswer = z.output<typeof REFRESH>;

/** A crawl must be running, or be run, to fetch them. */
export const refresh = operation({
  summary: "Put pages at the front of their queues, and say when each will be fetched",
  route: "POST /refresh",
  status: 202,
  input: {
    urls: z.array(ADDRESS).optional().describe(`A request may name ${MOST_LISTED} at most.`),
    site: SITE.optional().describe("Every page of this site that has been read."),
  },
  blames: "urls",
  output: REFRESH,
  async run({ urls, site }, { store, policy, front }) {
    if (front === "api" && urls && site) throw new FieldError("site", "Give urls or site, not both.");
    if (front === "api" && urls && urls.length > MOST_LISTED) throw new UsageError(`Give ${MOST_LISTED} at most.`);
    const answer: RefreshAnswer = { accepted: [], refused: [], total: { accepted: 0, refused: 0 } };
    for await (const page of refreshEach(store, policy, { urls: urls?.map(String), site })) {
      const list = "fetchAt" in page ? "accepted" : "refused";
      if (answer.total[list]++ < MOST_LISTED) (answer[list] as (typeof page)[]).push(page);
    }
    return answer;
  },
  command: {
    usage: "refresh [url...]",
    example: "refresh https://shop.example/p/ab-12",
    flags: {
      url: z.array(z.string()),
      urls: z.string().meta({ placeholder: "file" }).optional()
        .describe("A file of more pages: a URL to a line, or a CSV with a URL column."),
    },
    run: ({ url, urls: file, site }, terminal) =>
      showEach({ urls: [...url, ...file === undefined ? [] : urlsIn(file, "URLs", terminal.note)], site }, terminal),
  },
});

async function showEach(request: RefreshRequest, { context, json, print, printJson, note }: Terminal): Promise<void> {
  if (!request.urls?.length && !request.site) throw new UsageError("Give a URL, or --urls FILE, or --site SITE.");
  const { store, policy } = await context();
  let [accepted, refused] = [0, 0];
  for await (const page of refreshEach(store, policy, request)) {
    if ("fetchAt" in page) accepted++;
    else refused++;
    if (json) await printJson(page);
    else if ("fetchAt" in page) await print(`${page.url}: will be fetched at about ${page.fetchAt}`);
    else await print(`${page.url}: will not be fetched: ${page.why}${page.until ? `, until ${page.until}` : ""}`);
  }
  note(
    `Queued ${count(accepted, "page")}${refused > 0 ? `, and refused ${figure(refused)}` : ""}.` +
      (accepted > 0 ? " A crawl that is running takes them up; otherwise run `houseguest crawl`." : ""),
  );
}

/** Like `refresh`, in bounded memory. Each page is given once its request is stored. */
export async function* refreshEach(
  store: Store,
  policy: Policy,
  { urls = [], site: typed, only = () => true }: RefreshRequest,
): AsyncGenerator<RefreshAccepted | RefreshRefused> {
  if (urls.length === 0 && typed === undefined) throw new UsageError("Give the URLs or the site to refresh.");
  const named = urls.map(readUrl);
  const site = typed === undefined ? undefined : siteNamed(typed);
  const origins = site === undefined ? [] : await originsOf(store.db, site);
  if (site !== undefined && origins.length === 0) named.push(...listedSeeds(policy, site));

  for await (const some of namedPages(store.db, named)) {
    for (const [site, own] of Map.groupBy(some, ({ url }) => siteOf(url.hostname))) {
      yield* await ask(store, policy, own, await forecastFor(store, policy, site, false));
    }
  }
  if (origins.length === 0) return;
  const forecast = await forecastFor(store, policy, site!, true);
  for await (const some of pagesOf(store, origins, forecast.isBudgeted)) {
    yield* await ask(store, policy, some.filter(({ url }) => only(url)), forecast);
  }
}

function readUrl(typed: string): string {
  const url = parseAddress(typed);
  if (!url) throw new UsageError(`"${typed.slice(0, 100)}" is not an http or https address without credentials.`);
  return url.href;
}

async function originsOf(db: Db, site: string): Promise<number[]> {
  return (await db.selectFrom("origins").select("id").where("site", "=", site).execute()).map(({ id }) => id);
}

/** For a site that no crawl has taken up yet. */
function listedSeeds({ seeds }: Policy, site: string): string[] {
  const own = seeds.filter((seed) => siteOf(new URL(seed).hostname) === site);
  if (own.length === 0) throw new NotFoundError(`${site} is not in this crawl. Add it as a seed first.`);
  return own;
}

/** With the pages that they last redirected to, since those hold the facts. */
async function* namedPages(db: Db, urls: readonly string[]): AsyncGenerator<Asked[]> {
  const seen = new Set<string>();
  for (let hops = 0, round = urls; round.length > 0 && hops <= LIMITS.redirects; hops++) {
    const fresh = round.map(tidyUrl).filter((url) => !seen.has(url) && seen.add(url));
    const targets: string[] = [];
    for (const some of chunks(fresh, AT_ONCE)) {
      const rows = await db.selectFrom("urls").selectAll().where("url", "in", some).execute();
      targets.push(...rows.flatMap(({ reason, redirect_to }) => reason === "redirect" ? redirect_to ?? [] : []));
      yield some.map((url) => ({ url: new URL(url), row: rows.find((row) => row.url === url) }));
    }
    round = targets;
  }
}

/** Pages that gave facts, then seeds and the other pages that were read. A budget is spent only on key pages. */
async function* pagesOf(store: Store, origins: readonly number[], isBudgeted: boolean): AsyncGenerator<Asked[]> {
  const startedAt = await store.now();
  // A page that a running crawl fetches meanwhile moves along the index, and would be met again.
  const pages = store.db.selectFrom("urls").selectAll().where("kind", "=", "page")
    .where((where) => where.or([where("fetched_at", "is", null), where("fetched_at", "<=", startedAt)]));
  const barren = pages.where("findings", "=", 0);
  const waiting = barren.where(WAITING).where((where) =>
    where.or([
      where("depth", "=", 0),
      // A key page that is empty or missing may be a branch's that has opened again.
      isBudgeted ? where("pattern", "=", KEY_PATTERN) : where("reason", "in", ["read", "not-modified"]),
    ])
  );
  // Each follows an index.
  const scans = [
    [pages.where(HAS_FINDINGS), ["id"]],
    [barren.where(QUEUED).where("depth", "=", 0), ["id"]],
    [waiting, ["due_at", "id"]],
  ] as const;
  for (const [scan, key] of scans) {
    for (const origin of origins) {
      const order = { size: AT_ONCE, clock: store.clock, after: key.map(() => 0) };
      for await (const rows of batchesOf(scan.where("origin_id", "=", origin), key, order)) {
        yield rows.map((row) => ({ url: new URL(row.url), row }));
      }
    }
  }
}

async function ask(
  store: Store,
  policy: Policy,
  pages: readonly Asked[],
  { site, wholeSite, answer }: Forecast,
): Promise<(RefreshAccepted | RefreshRefused)[]> {
  const answers = await answer(pages);
  const accepted = pages.filter((_, index) => "fetchAt" in answers[index]);
  const unstored = accepted.length === 0 ? [] : await store.write(async (tx) => {
    const rows: (Row<"urls"> | undefined)[] = [];
    for (const { url, row } of accepted) {
      rows.push(row ?? await addAskedPage(tx, url, isSeed(policy, url) ? 0 : Math.min(1, policy.scope.max_depth)));
    }
    if (rows.some(Boolean)) await askFor(tx, policy, site, rows.filter((row) => !!row), wholeSite);
    await planNow(tx, policy, site);
    return accepted.filter((_, index) => !rows[index]).map(({ url }) => url.href);
  });
  const why = "its site already has as many hosts and ports as are kept";
  return answers.map((page) => unstored.includes(page.url) ? { url: page.url, site, reason: "capped", why } : page);
}

/** Those of these pages that a crawl would leave alone because they are not due, with when they will be. */
export async function notDue(store: Store, urls: readonly string[]): Promise<{ url: string; dueAt: number }[]> {
  const now = await store.now();
  const pages: { url: string; dueAt: number }[] = [];
  for (const some of chunks(urls.map(tidyUrl))) {
    const rows = await store.db.selectFrom("urls").leftJoin("refreshes", "url_id", "urls.id")
      .select(["url", "urls.due_at"]).where("url", "in", some).where("state", "=", "waiting")
      .where("urls.due_at", ">", now).where("refreshes.id", "is", null).execute();
    pages.push(...rows.map(({ url, due_at }) => ({ url, dueAt: due_at! })));
  }
  return pages;
}
