// The belief that an origin is down. A run of failures has a seed asked, and if that fails too, the queue waits behind
// a probe now and then. The first page that is read undoes it. It is kept in the origin's row, which the planner reads.
import { sql } from "kysely";
import { twinOf } from "../../core/site.ts";
import { type Milliseconds, MINUTE } from "../../core/time.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import type { Row } from "../../store/schema.ts";
import type { OutageColumns } from "../../store/tables/profile.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import { askToCheck, type Profile } from "./resting.ts";
import { type Seen, wasRead } from "./seen.ts";

/** An `error` is no answer or a 5xx. A `loss` is an answer without the page, which may be true of that page alone. */
export type Sign = "up" | "error" | "loss";

/** What the queue is to do about a visit's sign. */
export type Outage =
  | { kind: "suspected"; askSeed: number }
  /** If the visit was the probe, that is sent again at `probeAt`. */
  | { kind: "down"; probeAt?: number }
  | { kind: "over"; since: number };

const NO_ANSWER: readonly UrlReason[] = ["connection-failure", "cut-off", "timeout", "dns-failure", "tls-failure"];
/** A seed is asked after this many failures in a row, and again each time that they have grown by this factor. */
const SUSPICIOUS_RUN = 4;

export function isDownOrProbed({ origin, isProbe }: Pick<Seen, "origin" | "isProbe">): boolean {
  return origin.down_since !== null || isProbe;
}

export function isForGood(status: number | undefined): boolean {
  return status === 301 || status === 308 || status === 410;
}

export function hasLinks({ page, origin }: Pick<Seen, "page" | "origin">): boolean {
  return !!page && page.outline.links.values().filter(({ url }) => url.startsWith(origin.origin)).drop(1).some(Boolean);
}

/** Undefined if the visit says nothing either way. */
export function signOf({ tx, policy }: Profile, seen: Seen): Sign | undefined {
  const { url, row, outcome, status = 0, redirect, page } = seen;
  if (NO_ANSWER.includes(outcome) || status >= 500) return "error";
  if (redirect) return isSamePage(url, redirect) ? undefined : "loss";
  if (outcome === "not-a-page") return row.public_at !== null ? "loss" : undefined;
  if (outcome === "not-found" || outcome === "gone" || outcome === "http-error") {
    // Most sitemaps that were never there are our own guess.
    return row.kind === "page" || row.public_at !== null ? "loss" : undefined;
  }
  if (!page && !(outcome === "not-modified" && row.kind === "page")) return undefined;

  // A maintenance page may well come with 200, in place of the page or at the end of its redirect.
  if (page?.findings?.length) return "up";
  const isAsItFailed = row.failures > 0 && row.reason !== null && wasRead({ outcome: row.reason });
  if (seen.findings > 0) return page?.findings || isAsItFailed ? "loss" : "up";
  if (page ? hasLinks(seen) : !isAsItFailed) return row.hops > 0 ? undefined : "up";
  if (!isDownOrProbed(seen)) return undefined;
  // A page that has always been nearly empty, as one that a script draws is, is as it should be.
  const wasBlank = row.public_at !== null && (row.linked_at ?? 0) < tx.now - 2 * recordLifetime(policy);
  return wasBlank && seen.isProbe ? "up" : "loss";
}

/** Another scheme, host or language, a closing slash, a session id, or the page without its parameters. */
function isSamePage(from: URL, to: URL): boolean {
  const [path, newPath] = [from, to].map(({ pathname }) => pathname.replace(/\/$/, ""));
  const isHomeStill = newPath === "" && (to.hostname === from.hostname || to.hostname === twinOf(from.hostname));
  return tidyUrl(to.href) === from.href ||
    ((path === "" ? isHomeStill : newPath.endsWith(path)) && to.search.startsWith(from.search));
}

/** Keeps the origin's account of failures. */
export async function weighSign(profile: Profile, seen: Seen, sign: Sign): Promise<Outage | undefined> {
  const { origin, row } = seen;
  if (sign === "up") {
    // The seed was asked only to rule out an outage. Counting on has it asked ever more rarely.
    if (origin.failures === 0 || (seen.isProbe && origin.down_since === null)) return undefined;
    await updateOrigin(profile, { failures: 0, failing_since: null, down_since: null, probe_at: null });
    return origin.down_since === null ? undefined : { kind: "over", since: origin.failing_since! };
  }
  // Another item's page is asked for early: after a passing redirect, which may lead to a maintenance page, and after
  // a third loss in a row, which would otherwise look like a fault of the whole site.
  const needsWitness = seen.redirect && !isForGood(seen.status) ? origin.failures <= 2 : origin.failures === 2;
  if (needsWitness && sign === "loss" && seen.findings > 0 && row.failures === 0) await callWitness(profile, row);
  const wasBrokenBefore = row.failures > 0 && (row.fetched_at ?? 0) < (origin.failing_since ?? Infinity);
  return wasBrokenBefore && !isDownOrProbed(seen) ? undefined : await countFailure(profile, seen, sign);
}

async function countFailure(profile: Profile, seen: Seen, sign: Sign): Promise<Outage | undefined> {
  const { tx: { now }, policy } = profile;
  const { origin, row } = seen;
  const run = { failures: origin.failures + 1, failing_since: origin.failing_since ?? seen.startedAt };
  // Broken links are common, so it takes more of those.
  const isSuspect = !isDownOrProbed(seen) &&
    isCheckpoint(run.failures, row.public_at === null ? SUSPICIOUS_RUN ** 2 : SUSPICIOUS_RUN);
  const seed = isSuspect ? await steadySeed(profile, run.failing_since) : undefined;
  const isProbe = seen.isProbe || seed === row.id;
  const hasNoSeed = isSuspect && seed === undefined && sign === "error" && run.failures > SUSPICIOUS_RUN;
  if (!isProbe && !hasNoSeed && origin.down_since === null) {
    await updateOrigin(profile, run);
    return seed === undefined ? undefined : { kind: "suspected", askSeed: seed };
  }
  const [down_since, isThrottled] = [origin.down_since ?? now, seen.status === 503];
  const nextAt = now + probeDelay(policy.revisit, now - down_since, isThrottled);
  // One other page follows the seed, in case it is the seed alone that is broken.
  const isFollowed = isProbe && (!isThrottled || run.failures % SUSPICIOUS_RUN === 0);
  await updateOrigin(profile, { ...run, down_since, probe_at: isFollowed ? now : nextAt });
  return { kind: "down", probeAt: isProbe ? nextAt : undefined };
}

/** The wait between probes of a site that has been down for so long. Each 503 doubles its gap, so those are rarer. */
function probeDelay({ min }: Policy["revisit"], downFor: Milliseconds, isThrottled: boolean): Milliseconds {
  return Math.round(Math.max(Math.min(min, 5 * MINUTE), Math.min(2 * downFor, min / (isThrottled ? 3 : 12))));
}

async function updateOrigin(
  { tx, origin }: Profile,
  set: Partial<Pick<Row<"origins">, keyof OutageColumns>>,
): Promise<void> {
  await tx.db.updateTable("origins").set(set).where("id", "=", origin.id).execute();
}

function isCheckpoint(failures: number, first: number): boolean {
  return failures === first || (failures > first && isCheckpoint(failures, first * SUSPICIOUS_RUN));
}

/** The seed that was last read. A maintenance page is at depth 0 too, once a seed has led there, but it is new. */
async function steadySeed({ tx, policy, origin }: Profile, since: number): Promise<number | undefined> {
  const seed = await tx.db.selectFrom("urls").select("id").where("origin_id", "=", origin.id)
    .where(sql<boolean>`depth = 0`).where("public_at", ">", tx.now - 2 * recordLifetime(policy))
    .where("kind", "=", "page").where("state", "!=", "dropped").where("found_at", "<", since)
    .orderBy("public_at", "desc").limit(1).executeTakeFirst();
  return seed?.id;
}

/** Has the page with records that is next anyway read as soon as it may be, to show whether such pages still work. */
async function callWitness({ tx, policy, origin }: Profile, failed: Row<"urls">): Promise<void> {
  const witness = await tx.db.selectFrom("urls").select("id").where("origin_id", "=", origin.id)
    .where(sql<boolean>`findings > 0 and failures = 0`).where("id", "!=", failed.id).orderBy("public_at").limit(1)
    .execute();
  await askToCheck(tx, witness.map(({ id }) => id), policy.revisit.min);
}
