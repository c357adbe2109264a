import { createHash } from "node:crypto";
import { sql } from "kysely";
import { HOUR } from "../../core/time.ts";
import { VERSION } from "../../core/version.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { DROPPED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import { type Job, runJobs } from "../../store/jobs.ts";
import { readMeta, writeMeta } from "../../store/meta.ts";
import { lockSitesOf, wakeAllSites, wakeSites } from "../../store/sites.ts";
import { chunks, jsonRows, statement } from "../../store/statement.ts";
import type { Store } from "../../store/store.ts";
import { SCOPE_REFUSALS } from "../obstacles.ts";
import { addHosts, addOrigins } from "../origins.ts";
import { applyNewBounds } from "./new-bounds.ts";
import { PRIORITY } from "./priority.ts";
import { REQUEUE } from "./states.ts";

const READ_AT_ONCE = 5000;

/** Brings the stored frontier in line with the policy, and adds this run's own seeds. */
export async function seedFrontier(store: Store, policy: Policy, runSeeds: readonly string[]): Promise<void> {
  const listedIn = policy.file ?? null;
  const listed = new Set([...policy.seeds.map((seed) => new URL(seed).hostname), ...policy.scope.hosts]);
  if (listedIn) await retireUnlisted(store, listedIn, listed);
  await store.write((tx) =>
    addHosts(tx, policy.scope.hosts.map((host) => ({ host, seed_host: host, listed_in: listedIn })))
  );
  await addNewSeeds(store, policy.seeds, listedIn);
  await addNewSeeds(store, runSeeds, null);
  await store.write(retryEarly);
  await runJobs(store, [newPolicy(policy)]);
  await applyNewBounds(store, policy);
}

/** Those of `urls` that are not yet seeds in the scope. It only reads, so known seeds cost next to nothing. */
const selectNewSeeds = statement((db, { urls }: { urls: string }, engine) =>
  db.selectFrom(jsonRows(urls, engine).as("seed")).leftJoin("urls", "urls.url", "seed.value")
    .leftJoin("origins", "origins.id", "urls.origin_id").leftJoin("hosts", "hosts.host", "origins.host")
    .select("seed.value as url").where((where) =>
      where.or([
        where("hosts.host", "is", null),
        where("hosts.retired_at", "is not", null),
        where("urls.depth", ">", 0),
        where("urls.state", "=", "dropped"),
      ])
    )
);

/** `listedIn` is the policy file that lists them, if one does. */
export async function addNewSeeds(store: Store, seeds: readonly string[], listedIn: string | null): Promise<void> {
  for (const many of chunks(seeds, READ_AT_ONCE)) {
    const urls = many.map(tidyUrl);
    const fresh = new Set((await selectNewSeeds(store, { urls: JSON.stringify(urls) })).map(({ url }) => url));
    for (const some of chunks(urls.filter((url) => fresh.has(url)))) {
      await store.write((tx) => addSeeds(tx, some, listedIn));
    }
  }
}

/** A seed that is already known keeps its schedule, so running again fetches nothing early. */
async function addSeeds(tx: Tx, seeds: readonly string[], listedIn: string | null): Promise<void> {
  const urls = [...new Set(seeds)].map((seed) => new URL(seed));
  await addHosts(tx, urls.map(({ hostname }) => ({ host: hostname, seed_host: hostname, listed_in: listedIn })));
  const origins = await addOrigins(tx, urls);
  await tx.db.insertInto("urls").values(urls.map((url) => ({
    url: url.href,
    origin_id: origins.get(url.origin)!.id,
    kind: "page",
    state: "queued",
    depth: 0,
    pattern: patternOf(url).pattern,
    priority: PRIORITY.seed,
    found_at: tx.now,
  }))).onConflict((row) =>
    row.column("url").doUpdateSet({ depth: 0, priority: PRIORITY.seed }).where("urls.depth", ">", 0)
      .where("urls.kind", "=", "page")
  ).execute();
  await tx.db.updateTable("urls").set({ state: "queued" }).where("url", "in", urls.map((url) => url.href))
    .where("state", "=", "dropped").execute();
  const waiting = await tx.db.selectFrom("urls").innerJoin("origins", "origins.id", "origin_id").select("site")
    .where("url", "in", urls.map((url) => url.href)).where("state", "=", "queued").execute();
  await wakeSites(tx, waiting.map((row) => row.site));
}

/** A host leaves the scope when the policy file that brought it in no longer lists its seed, and returns with it. */
async function retireUnlisted(store: Store, file: string, listed: ReadonlySet<string>): Promise<void> {
  const hosts = store.db.selectFrom("hosts").select(["host", "site", "seed_host", "retired_at"])
    .where("listed_in", "=", file).orderBy("host").limit(READ_AT_ONCE);
  const after = (host: string) => hosts.where("host", ">", host).execute();
  for (let rows = await after(""); rows.length > 0; rows = await after(rows.at(-1)!.host)) {
    for (const retire of [true, false]) {
      const changing = rows.filter((row) =>
        (row.retired_at === null) === retire && (listed.has(row.seed_host) || listed.has(row.host)) !== retire
      );
      for (const some of chunks(changing)) {
        await store.write(async (tx) => {
          await tx.db.updateTable("hosts").set({ retired_at: retire ? tx.now : null })
            .where("host", "in", some.map((row) => row.host)).execute();
          await wakeSites(tx, some.map((row) => row.site));
        });
      }
    }
  }
}

/** A new run gives another chance to a robots.txt or a site that has only just begun to fail, or is listed again. */
async function retryEarly(tx: Tx): Promise<void> {
  const retried = await tx.db.updateTable("origins").set({ robots_retry_at: null })
    .where("robots_retry_at", ">", tx.now).where("hop_url", "is", null).where((where) =>
      where.or([where("robots_failures", "<=", 3), where("robots_failure", "in", ["private-address", "dns-failure"])])
    ).returning("site").execute();
  const probed = await tx.db.updateTable("origins").set({ probe_at: tx.now }).where("probe_at", ">", tx.now)
    .where("down_since", ">", tx.now - HOUR).returning("site").execute();
  const returned = await tx.db.selectFrom("sites").select("site").where("state", "=", "retired")
    .where("site", "in", tx.db.selectFrom("hosts").select("site").where("retired_at", "is", null)).execute();
  await wakeSites(tx, [...retried, ...probed, ...returned].map((row) => row.site));
}

/** Gives another chance to what an earlier policy refused. The digest is written last, so a crash loses nothing. */
function newPolicy(policy: Policy): Job {
  const { promises, pace, scope, budget, revisit, identity } = policy;
  const terms = JSON.stringify([VERSION, identity.name, promises, pace, scope, budget, revisit]);
  const digest = createHash("sha256").update(terms).digest("hex");
  return {
    name: "new-policy",
    isNeeded: async ({ db }) => await readMeta(db, "policy") !== digest,
    step: async (tx) => await requeueSomeRefused(tx, policy) || await adoptPolicy(tx, policy, digest).then(() => false),
  };
}

/** Format 2 dropped capped pages, and parked other addresses of a page for a month. The gate now judges both. */
async function requeueSomeRefused(tx: Tx, { revisit }: Policy): Promise<boolean> {
  const { db, now } = tx;
  const urls = db.selectFrom("urls").select("id").limit(READ_AT_ONCE);
  const refused = urls.where(DROPPED).where("reason", "in", [...SCOPE_REFUSALS, "capped"]);
  const parked = urls.where(WAITING).where("due_at", ">", now + revisit.max).where("reason", "in", [
    "alias",
    "duplicate",
  ]);
  const some = sql<boolean>`id in (select id from ${refused.as("a")} union select id from ${parked.as("b")})`;
  await lockSitesOf(tx, some);
  const { numUpdatedRows } = await db.updateTable("urls").set(REQUEUE).where(some).executeTakeFirstOrThrow();
  return numUpdatedRows >= READ_AT_ONCE;
}

async function adoptPolicy(tx: Tx, { identity }: Policy, digest: string): Promise<void> {
  await writeMeta(tx.db, "policy", digest);
  // Which rules and Crawl-delay apply depends on the bot's name.
  if (await readMeta(tx.db, "bot") !== identity.name) {
    await tx.db.updateTable("origins").set({ robots_at: null }).execute();
  }
  await writeMeta(tx.db, "bot", identity.name);
  await wakeAllSites(tx);
}

export async function hasUrls({ db }: Store): Promise<boolean> {
  return !!await db.selectFrom("urls").select("id").limit(1).executeTakeFirst();
}
