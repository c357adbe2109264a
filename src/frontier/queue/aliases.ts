// Learns which shapes of URL are only other addresses of a page. Invariant: an alias is passed over only once the page
// that it stands for has been read.
import { LRUCache } from "lru-cache";
import { MINUTE } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { type Rewrite, rewriteBetween, rewritten, shapeOf } from "../../site/rewrites.ts";
import { WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { statement } from "../../store/statement.ts";
import type { UrlVisit } from "../host-frontier.ts";
import { PRIORITY } from "./priority.ts";
import { REQUEUE } from "./states.ts";

type Lesson = Row<"aliases">;

/** How many different pages must agree. After one that disagrees, the count starts far below zero. */
const AGREEMENT = { needed: 3, afterDissent: -20 } as const;
/** One alias in so many is fetched anyway, as is one in each `revisit.max`. */
const CHECK_ONE_IN = 100;

const MOST_RECALLED = 2000;

const selectLesson = statement((db, { origin_id, shape }: Pick<Lesson, "origin_id" | "shape">) =>
  db.selectFrom("aliases").selectAll().where("origin_id", "=", origin_id).where("shape", "=", shape)
);

export class Aliases {
  /** Most shapes have no lesson. Another process's is seen within a minute. */
  readonly #cache = new LRUCache<string, { lesson?: Lesson; until: number }>({ max: 20_000 });

  constructor(private readonly policy: Policy) {}

  /** The page that a URL stands for, if it need not be fetched yet. */
  async pageFor(tx: Tx, { url, row, isRequested }: UrlVisit): Promise<string | undefined> {
    if (isRequested || row.kind !== "page" || row.depth === 0 || row.hops > 0 || row.findings > 0) return undefined;
    const lesson = await this.#lessonFor(tx, row.origin_id, url);
    if (!lesson || lesson.agreed < AGREEMENT.needed) return undefined;
    const page = rewritten(url, JSON.parse(lesson.rewrite));
    if (page === row.url || row.id % CHECK_ONE_IN === 0) return undefined;
    // An alias lets its page go first, once. If that gave nothing, the alias is all there is.
    if (!await hasBeenRead(tx, page)) return row.reason === null ? page : undefined;
    if (tx.now < lesson.checked_at + this.policy.revisit.max) return page;
    await this.#save(tx, { ...lesson, checked_at: tx.now });
  }

  /** The address under which the page at `url` is known, going by the lessons alone. */
  async ownAddress(tx: Tx, originId: number, url: URL): Promise<string> {
    const lesson = await this.#lessonFor(tx, originId, url);
    return lesson && lesson.agreed >= AGREEMENT.needed ? rewritten(url, JSON.parse(lesson.rewrite)) : url.href;
  }

  /** A canonical URL is only a claim. While its shape is unsettled, the page that it names is read next, to test it. */
  async test(tx: Tx, { url, row }: UrlVisit, canonical: URL): Promise<void> {
    if (!rewriteBetween(url, canonical)) return;
    const agreed = (await this.#lessonFor(tx, row.origin_id, url))?.agreed ?? 0;
    if (agreed < 0 || agreed >= AGREEMENT.needed) return;
    await tx.db.updateTable("urls").set({ priority: PRIORITY.known - 1 }).where("url", "=", canonical.href)
      .where("state", "=", "queued").where("priority", "<", PRIORITY.known).execute();
  }

  /** Notes that `alias` has turned out to be `page`. */
  async agree(tx: Tx, originId: number, alias: URL, page: URL): Promise<void> {
    const found = rewriteBetween(alias, page);
    if (!found) return;
    const [old, rewrite] = [await this.#lessonFor(tx, originId, alias), JSON.stringify(found)];
    // Many sites name one page as every page's canonical URL.
    if (old?.last_page === page.href) return;
    const isSame = old && rewritten(alias, JSON.parse(old.rewrite)) === page.href;
    const agreed = (isSame ? old.agreed : Math.min(old?.agreed ?? 0, 0)) + 1;
    const name = { origin_id: originId, shape: shapeOf(alias) };
    await this.#save(tx, {
      ...name,
      rewrite: isSame ? old.rewrite : rewrite,
      agreed,
      last_page: page.href,
      checked_at: tx.now,
    });
  }

  /** Drops the lesson for a URL's shape if `differs` says that the URL is not the page that it predicts. */
  async doubt(tx: Tx, { url, row }: UrlVisit, differs: (page: string) => boolean | Promise<boolean>): Promise<void> {
    const lesson = await this.#lessonFor(tx, row.origin_id, url);
    const page = lesson && rewritten(url, JSON.parse(lesson.rewrite) as Rewrite);
    if (!page || page === row.url || !await differs(page)) return;
    await this.#save(tx, { ...lesson, agreed: AGREEMENT.afterDissent });
    if (lesson.agreed < AGREEMENT.needed) return;
    // What was passed over waits longest. Any beyond these are fetched when they fall due.
    const farthest = tx.db.selectFrom("urls").select("id").where("origin_id", "=", row.origin_id).where(WAITING)
      .orderBy("due_at", "desc").limit(MOST_RECALLED);
    await tx.db.updateTable("urls").set(REQUEUE).where("id", "in", farthest).where("reason", "=", "alias").execute();
  }

  async #lessonFor(tx: Tx, originId: number, url: URL): Promise<Lesson | undefined> {
    const name = { origin_id: originId, shape: shapeOf(url) };
    const cached = this.#cache.get(keyOf(name));
    if (cached && cached.until > tx.now) return cached.lesson;
    const [lesson] = await selectLesson(tx, name);
    tx.afterCommit(() => this.#cache.set(keyOf(name), { lesson, until: tx.now + MINUTE }));
    return lesson;
  }

  async #save(tx: Tx, lesson: Lesson): Promise<void> {
    await tx.db.insertInto("aliases").values(lesson)
      .onConflict((row) => row.columns(["origin_id", "shape"]).doUpdateSet(lesson)).execute();
    tx.afterCommit(() => this.#cache.set(keyOf(lesson), { lesson, until: tx.now + MINUTE }));
  }
}

const selectRead = statement((db, { url }: { url: string }) =>
  db.selectFrom("urls").select("id").where("url", "=", url).where("reason", "in", ["read", "not-modified"])
);

export async function hasBeenRead(tx: Tx, url: string): Promise<boolean> {
  return (await selectRead(tx, { url })).length > 0;
}

function keyOf({ origin_id, shape }: Pick<Lesson, "origin_id" | "shape">): string {
  return `${origin_id} ${shape}`;
}
