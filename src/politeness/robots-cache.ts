import { LRUCache } from "lru-cache";
import { parseRobots, type Robots } from "../robots/robots.ts";
import type { Db } from "../store/schema.ts";

/** Parsed robots.txt copies by their id. A copy never changes, so nothing here goes stale. */
export class RobotsCache {
  readonly #parsed = new LRUCache<number, Robots>({ maxSize: 8_000_000 });

  constructor(private readonly botName: string) {}

  async rules(db: Db, copyId: number): Promise<Robots> {
    const cached = this.#parsed.get(copyId);
    if (cached) return cached;
    const { body } = await db.selectFrom("robots_copies").select("body").where("id", "=", copyId)
      .executeTakeFirstOrThrow();
    const robots = parseRobots(body, this.botName);
    this.#parsed.set(copyId, robots, { size: Math.max(400, body.length + 200) });
    return robots;
  }
}
