// An owner's link is the whole of their sign-in: it names one host and an expiry, and is signed with the store's secret.
// It is not stored, so revoking one is revoking all that were made for its host until then.
import { Buffer } from "node:buffer";
import { sql } from "kysely";
import { FieldError, NotFoundError } from "../core/errors.ts";
import { hostAndParents } from "../core/site.ts";
import { DAY, isoTime, type Milliseconds } from "../core/time.ts";
import { type Policy, publicUrl } from "../policy/policy.ts";
import type { Scope } from "../records/review.ts";
import { customersOn, sheetKeyOf } from "../records/sheet-keys.ts";
import type { Db } from "../store/schema.ts";
import type { Store } from "../store/store.ts";
import { knownHost } from "./hosts.ts";
import { isSigned, signed } from "./signed.ts";

export const REVIEW_PATH = "/bot/review";
export const LINK_LIFETIME: Milliseconds = 7 * DAY;
const LONGEST_LINK: Milliseconds = 90 * DAY;

/** A link with which the owner of `site`, a host with its subdomains, can review it while `serve` runs. */
export async function makeReviewLink(
  store: Store,
  policy: Policy,
  site: string,
  lifetimeMs: Milliseconds = LINK_LIFETIME,
): Promise<{ host: string; url: string; expiresAt: string }> {
  if (!(lifetimeMs > 0 && lifetimeMs <= LONGEST_LINK)) {
    throw new FieldError("for", "Give the link a duration such as 48h or 14d, of 90 days at most.");
  }
  const { host, key } = await scopeOf(store, site);
  const [customer] = key ? [] : await customersOn(store.db, host);
  if (customer) throw new FieldError("site", `Several customers share ${host}. Name one, such as ${host}${customer}.`);
  const expiresAt = await store.now() + lifetimeMs;
  return { host, url: await reviewLink({ store, policy }, host, expiresAt, key), expiresAt: isoTime(expiresAt) };
}

/** What was typed, as a host or, where customers share one, as `host/folder`. */
export async function scopeOf(store: Store, typed: string): Promise<Scope> {
  const host = await knownHost(store, typed);
  const url = URL.parse(`https://${host}${/^(?:\w+:\/\/)?[^/]*(.*)/s.exec(typed.trim())![1]}`);
  if (!url || url.pathname === "/" || (await customersOn(store.db, host)).length === 0) return { host };
  const key = await sheetKeyOf(store.db, url);
  if (!key) throw new NotFoundError(`No customer of ${host} has a seed at ${url.pathname}.`);
  return { host, key };
}

export async function reviewLink(
  deps: { store: Store; policy: Policy },
  host: string,
  expiresAt: number,
  key?: string,
): Promise<string> {
  const revocations = await timesRevoked(deps.store.db, host);
  const name = Buffer.from(key ? `${host} ${key}` : host).toString("base64url");
  const claim = [name, expiresAt, ...revocations ? [revocations] : []].join(".");
  return publicUrl(deps.policy, `${REVIEW_PATH}/${await signed(deps.store, "review", claim)}`);
}

/** What a link's last part says, if this crawler issued it. */
export async function readReviewToken(
  { store }: { store: Store },
  token: string,
): Promise<Scope & { expiresAt: number; isRevoked: boolean } | undefined> {
  if (!await isSigned(store, "review", token)) return undefined;
  const [name, expiresAt, revocations = 0] = token.split(".").slice(0, -1);
  const [host, key] = Buffer.from(name, "base64url").toString().split(" ");
  const isRevoked = Number(revocations) < await timesRevoked(store.db, host);
  return { host, key, expiresAt: Number(expiresAt), isRevoked };
}

/** Ends every link made so far for the host and its subdomains. Later links work. Gives the host. */
export async function revokeLinks(store: Store, typed: string): Promise<string> {
  const host = await knownHost(store, typed);
  await store.writeSynced(({ db, now }) =>
    db.insertInto("link_revocations").values({ host, times: 1, revoked_at: now })
      .onConflict((row) => row.column("host").doUpdateSet({ times: sql`link_revocations.times + 1`, revoked_at: now }))
      .execute()
  );
  return host;
}

/** A link works while this is what it was when the link was made. */
async function timesRevoked(db: Db, host: string): Promise<number> {
  const rows = await db.selectFrom("link_revocations").select("times").where("host", "in", hostAndParents(host))
    .execute();
  return rows.reduce((sum, { times }) => sum + times, 0);
}
