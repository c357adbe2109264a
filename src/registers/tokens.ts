// Named tokens for the operator's apps and for the sites that send feeds. Only a token's digest is stored.
import { createHash, randomBytes } from "node:crypto";
import { UsageError } from "../core/errors.ts";
import { siteOf } from "../core/site.ts";
import { HOUR, isoTime } from "../core/time.ts";
import { unlessDiskIsFull } from "../store/engine.ts";
import type { Store } from "../store/store.ts";
import type { Scope } from "../store/tables/apps.ts";
import { registeredHost } from "./hosts.ts";

export type { Scope };

export interface Holder {
  name: string;
  /** `write` includes `read`. `feed:SITE` allows that site's feed and nothing else. */
  scope: Scope;
}

export interface TokenEntry extends Holder {
  createdAt: string;
  lastUsedAt?: string;
}

/** The registers already use these for who acted. */
const RESERVED_NAMES = ["staff", "form", "owner"];

/** The token is in the result, and can never be shown again. */
export async function addToken(store: Store, typed: string, typedScope: string): Promise<Holder & { token: string }> {
  const [name, scope] = [readName(typed), readScope(typedScope)];
  const token = `hg_${randomBytes(32).toString("base64url")}`;
  await store.writeSynced(async ({ db, now }) => {
    const digest = digestOf(token);
    await db.insertInto("tokens").values({ name, scope, digest, created_at: now })
      .onConflict((row) => row.doNothing()).execute();
    const stored = await db.selectFrom("tokens").select("digest").where("name", "=", name).executeTakeFirstOrThrow();
    if (stored.digest !== digest) {
      throw new UsageError(`There is already a token called ${name}. Remove it first, or choose another name.`);
    }
  });
  return { name, scope, token };
}

export async function listTokens({ db }: Store): Promise<TokenEntry[]> {
  return (await db.selectFrom("tokens").selectAll().orderBy("name").execute()).map((row) => ({
    name: row.name,
    scope: row.scope,
    createdAt: isoTime(row.created_at),
    lastUsedAt: row.used_at === null ? undefined : isoTime(row.used_at),
  }));
}

/** It stops working at once, in every process. */
export async function removeToken(store: Store, typed: string): Promise<string> {
  const name = readName(typed);
  const removed = await store.writeSynced(({ db }) =>
    db.deleteFrom("tokens").where("name", "=", name).returning("name").execute()
  );
  if (removed.length === 0) throw new UsageError(`There is no token called ${name}. See \`houseguest tokens list\`.`);
  return name;
}

/** Who holds this token, if anyone does. */
export async function tokenHolder(store: Store, token: string): Promise<Holder | undefined> {
  const row = await store.db.selectFrom("tokens").selectAll().where("digest", "=", digestOf(token)).executeTakeFirst();
  if (!row) return undefined;
  const { name, scope } = row;
  if ((row.used_at ?? 0) < store.clock.now() - HOUR) {
    await store.write(({ db, now }) =>
      db.updateTable("tokens").set({ used_at: now }).where("name", "=", name).execute()
    ).catch(unlessDiskIsFull);
  }
  return { name, scope };
}

export function allows({ scope }: Pick<Holder, "scope">, needed: Scope): boolean {
  return scope === needed || (scope === "write" && needed === "read");
}

/** The scope that lets its holder send the feed of the site that `host` is on. */
export function feedScope(host: string): Scope {
  return `feed:${siteOf(host)}`;
}

function readName(typed: string): string {
  const name = typed.trim();
  if (!/^[\p{L}\d][\p{L}\d ._@-]{0,63}$/u.test(name)) {
    throw new UsageError("A token's name has up to 64 letters, digits, spaces and . _ @ -, such as shop-app.");
  }
  if (RESERVED_NAMES.includes(name.toLowerCase())) {
    throw new UsageError(`The registers already use "${name}" to say who acted. Choose another name.`);
  }
  return name;
}

function readScope(typed: string): Scope {
  const scope = typed.trim().toLowerCase();
  if (scope === "read" || scope === "write") return scope;
  if (/^feed:./.test(scope)) return feedScope(registeredHost(scope.slice("feed:".length)));
  throw new UsageError(`"${typed.slice(0, 100)}" is not a scope. Give read, write or feed:SITE.`);
}

/** A token is 256 random bits, so it needs no salt and no slow hash. */
function digestOf(token: string): string {
  return createHash("sha256").update(token).digest("hex");
}
