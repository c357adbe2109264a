import { LRUCache } from "lru-cache";
import type { Milliseconds } from "../core/time.ts";
import type { Policy } from "../policy/policy.ts";
import { parseRobots, type Robots } from "../robots/robots.ts";
import type { RunTerms } from "../store/runs.ts";
import type { Db, Row } from "../store/schema.ts";
import type { Ledger } from "./ledger.ts";

/** What all checks share. It is fixed at the start, so that a crawl can go on while the audit reads. */
export interface AuditContext {
  db: Db;
  policy: Policy;
  ledger: Ledger;
  now: number;
  /** The last row of the log that is audited. */
  lastId: number;
  runs: ReadonlyMap<number, RunTerms>;
  /** The last run that ended because nothing more was due. */
  lastFullRun?: Pick<Row<"runs">, "id" | "started_at" | "ended_at">;
  copies: RobotsCopies;
  /** Login walls by the site that they stop. */
  walls: ReadonlyMap<string, Wall[]>;
  /** How far a register's time may be from the moment that other transactions could see its entry. */
  registerSlack: Milliseconds;
}

/** A login wall stops the site whose page led to it, and a redirect may have left that site by then. */
export interface Wall {
  id: number;
  runId: number;
  url: string;
  at: number;
}

export type Copy = Pick<Row<"robots_copies">, "id" | "origin" | "first_read_at" | "status"> & { rules: Robots };

/** The stored robots.txt files, as a bot of a given name reads them. */
export class RobotsCopies {
  readonly #parsed = new LRUCache<string, Copy>({ max: 2000, maxSize: 4_000_000 });

  constructor(private readonly db: Db) {}

  async get(id: number, botName: string): Promise<Copy | undefined> {
    const key = `${id} ${botName}`;
    if (this.#parsed.has(key)) return this.#parsed.get(key);
    const row = await this.db.selectFrom("robots_copies").select(["id", "origin", "first_read_at", "status", "body"])
      .where("id", "=", id).executeTakeFirst();
    if (!row) return undefined;
    const { body, ...about } = row;
    const copy = { ...about, rules: parseRobots(body, botName) };
    this.#parsed.set(key, copy, { size: body.length + 200 });
    return copy;
  }
}
