import { gunzipSync } from "node:zlib";
import type { UpdateQueryBuilder, UpdateResult } from "kysely";
import { LIMITS } from "../../core/limits.ts";
import type { Link } from "../../core/links.ts";
import { siteOf } from "../../core/site.ts";
import { readSitemap } from "../../parse/sitemap.ts";
import type { Policy } from "../../policy/policy.ts";
import { HINT } from "../../record-types/link-hints.ts";
import { DROPPED } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { addTask, type Job, type Rest, type Task } from "../../store/jobs.ts";
import type { Db, Row, Schema } from "../../store/schema.ts";
import { wakeSites, warnAbout } from "../../store/sites.ts";
import { chunks, paged } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { hintOf } from "../hints.ts";
import { isFetchable, scopeRefusal } from "../obstacles.ts";
import { addFoundOrigin, type OriginName } from "../origins.ts";
import type { Discovery } from "./discovery.ts";
import { favoursKeyPages } from "./key-pages.ts";
import { PRIORITY } from "./priority.ts";
import { DROP, REQUEUE } from "./states.ts";

/** Under a budget, a long list of sitemaps must not use up what the pages need. */
const MOST_UNDER_BUDGET = 4;
const MOST_ORIGINS = 5;

export const GUESSED_PATH = "/sitemap.xml";
/** The pattern of a sitemap that nothing has named. */
const GUESS = "guessed-sitemap";

/** Queues the sitemaps that `host`'s robots.txt names (depth 0), or that one of its indexes lists. They may be anywhere. */
export async function enqueueSitemaps(
  tx: Tx,
  policy: Policy,
  links: readonly Link[],
  { host, depth, foundOn, isGuess }: { host: string; depth: number; foundOn: number | null; isGuess?: boolean },
): Promise<void> {
  const wanted = links.flatMap((link) => {
    const url = URL.parse(link.url);
    if (!url || !isFetchable(url)) return [];
    url.hash = "";
    if (scopeRefusal(policy, url, { kind: "sitemap", depth })) return [];
    return [{ url, hint: hintOf({ ...link, isSitemap: true }, url, policy.collect) }];
  }).filter(({ hint }) => depth === 0 || hint > HINT.aside || !favoursKeyPages(policy)).sort((a, b) => b.hint - a.hint)
    .slice(0, policy.promises.budget ? MOST_UNDER_BUDGET : LIMITS.sitemapUrls);

  for (const sitemaps of [...Map.groupBy(wanted, ({ url }) => url.origin).values()].slice(0, MOST_ORIGINS)) {
    const origin = await addFoundOrigin(tx, sitemaps[0].url);
    if (!origin) continue;
    for (const some of chunks(sitemaps)) {
      await tx.db.insertInto("urls").values(some.map(({ url, hint }) => ({
        url: url.href,
        origin_id: origin.id,
        kind: "sitemap",
        state: "queued",
        depth,
        pattern: isGuess ? GUESS : "sitemap",
        priority: depth === 0 ? PRIORITY.sitemap : PRIORITY.listedSitemap + hint,
        found_at: tx.now,
        found_on: foundOn,
        listed_for: host,
      }))).onConflict((row) => row.doNothing()).execute();
    }
    if (!isGuess && sitemaps.some(({ url }) => url.pathname === GUESSED_PATH)) {
      await guessAt(tx, sitemaps[0].url.origin).set({ ...REQUEUE, pattern: "sitemap" }).where(DROPPED).execute();
    }
    await wakeSites(tx, [origin.site]);
  }
}

/** Drops the guess at an origin's sitemap, unless it has been tried. It returns if the site comes to name it. */
export async function dropGuess(tx: Tx, origin: string): Promise<void> {
  await guessAt(tx, origin).set(DROP).where("fetched_at", "is", null).execute();
}

function guessAt({ db }: Tx, origin: string): UpdateQueryBuilder<Schema, "urls", "urls", UpdateResult> {
  return db.updateTable("urls").where("url", "=", origin + GUESSED_PATH).where("pattern", "=", GUESS);
}

// A long sitemap is stored as it came, and its entries join the queue a batch to a transaction. So no transaction grows
// with a sitemap, its visit ends with its download, and after a crash or a SIGTERM it is not fetched again.

export const BATCH_ENTRIES = 1000;

interface Sitemap {
  origin: OriginName;
  row: Pick<Row<"urls">, "id" | "url" | "depth" | "pattern" | "listed_for">;
}

interface Progress {
  /** How many of its entries have joined the queue. */
  queued: number;
  /** Tells it from a later download of the same sitemap. */
  storedAt: number;
}

interface Batch {
  /** How many entries come before these. */
  from: number;
  links: Link[];
  /** Only the last batch has this. */
  end?: { isCut: boolean };
}

/** The job that queues the rest of each long sitemap. Its subject is the sitemap's id in `urls`. */
export class SitemapBacklog implements Job<Progress, Batch & Sitemap> {
  readonly name = "sitemap";
  /** Kept from step to step, since a sitemap can only be parsed from its start. */
  #reading?: { download: string; next: number; batches: ReadableStreamDefaultReader<Batch> };

  constructor(
    private readonly policy: Policy,
    private readonly discovery: Discovery,
    private readonly warn: (message: string) => void,
  ) {}

  /**
   * Queues a sitemap's first `links`, and says whether any was new and promising. If it has more, `parts` is the whole
   * of it, gzipped a piece at a time.
   */
  async add(tx: Tx, sitemap: Sitemap, links: readonly Link[], parts: readonly Uint8Array[]): Promise<boolean> {
    const isLeading = await this.#enqueue(tx, sitemap, links);
    // Under a budget only a few sitemaps are read, and an index's first batch has given those.
    if (parts.length === 0 || (this.policy.promises.budget && links[0].isSitemap)) return isLeading;
    const { row: { id: url_id }, origin: { site } } = sitemap;
    await deleteParts(tx, url_id);
    await tx.db.insertInto("sitemap_parts").values(parts.map((body, position) => ({ url_id, position, body })))
      .execute();
    await addTask(tx, this, { subject: String(url_id), site, state: { queued: links.length, storedAt: tx.now } });
    return true;
  }

  async prepare({ db }: Store, { subject, state: { queued, storedAt } }: Task<Progress>): Promise<Batch & Sitemap> {
    const row = await db.selectFrom("urls").selectAll().where("id", "=", Number(subject)).executeTakeFirstOrThrow();
    const origin = await db.selectFrom("origins").selectAll().where("id", "=", row.origin_id).executeTakeFirstOrThrow();
    const download = `${subject} ${storedAt}`;
    if (this.#reading?.download !== download || this.#reading.next > queued) {
      this.#reading = { download, next: queued, batches: batchesOf(db, row, queued).getReader() };
    }
    // Another process may have queued the next few.
    let batch: Batch;
    do batch = (await this.#reading.batches.read()).value!; while (batch.from < queued && !batch.end);
    this.#reading = batch.end ? undefined : { ...this.#reading, next: batch.from + batch.links.length };
    return { ...batch, row, origin };
  }

  async step(tx: Tx, { state }: Task<Progress>, { links, end, ...sitemap }: Batch & Sitemap): Promise<Rest<Progress>> {
    await this.#enqueue(tx, sitemap, links);
    await wakeSites(tx, [sitemap.origin.site]);
    if (!end) return { state: { ...state, queued: state.queued + links.length } };
    await deleteParts(tx, sitemap.row.id);
    if (end.isCut) {
      const warning = pastLimit(sitemap.row.url, "entries");
      await warnAbout(tx, sitemap.origin.site, warning);
      tx.afterCommit(() => this.warn(warning));
    }
    return false;
  }

  async #enqueue(tx: Tx, sitemap: Sitemap, links: readonly Link[]): Promise<boolean> {
    const { row, origin } = sitemap;
    const host = row.listed_for ?? origin.host;
    const [pages, sitemaps] = [links.filter((link) => !link.isSitemap), links.filter((link) => link.isSitemap)];
    const isLeading = await this.discovery.enqueue(tx, pages, { visit: sitemap, depth: 1, onlySite: siteOf(host) });
    if (row.depth < LIMITS.sitemapDepth) {
      await enqueueSitemaps(tx, this.policy, sitemaps, { host, depth: row.depth + 1, foundOn: row.id });
    }
    return isLeading;
  }
}

export function pastLimit(sitemap: string, limit: "entries" | "nested indexes"): string {
  return `The sitemap ${sitemap} is past the limit on ${limit}. The rest is ignored.`;
}

/** The entries of a stored sitemap, after the first `from`. It is parsed no further than it is read. */
function batchesOf(db: Db, { id, url }: Sitemap["row"], from: number): ReadableStream<Batch> {
  let [toSkip, wanted] = [from, Promise.withResolvers<void>()];
  return new ReadableStream({
    start(batches): void {
      readSitemap(bodyOf(db, id), url, async (links) => {
        toSkip -= links.splice(0, toSkip).length;
        for (; links.length >= BATCH_ENTRIES; from += BATCH_ENTRIES) {
          wanted = Promise.withResolvers();
          batches.enqueue({ from, links: links.splice(0, BATCH_ENTRIES) });
          await wanted.promise;
        }
      }).then(
        ({ links, cut }) => batches.enqueue({ from, links, end: { isCut: cut } }),
        (error) => batches.error(error),
      );
    },
    pull: () => wanted.resolve(),
  }, { highWaterMark: 0 });
}

async function* bodyOf(db: Db, urlId: number): AsyncGenerator<Uint8Array> {
  const first = db.selectFrom("sitemap_parts").selectAll().where("url_id", "=", urlId).orderBy("position").limit(1);
  const parts = paged<Row<"sitemap_parts">>((last) => first.where("position", ">", last?.position ?? -1).execute());
  for await (const { body } of parts) yield gunzipSync(body);
}

async function deleteParts({ db }: Tx, urlId: number): Promise<void> {
  await db.deleteFrom("sitemap_parts").where("url_id", "=", urlId).execute();
}
