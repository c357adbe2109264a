// Reads working copies again, under the rules and lessons of today. It sends no request, so nothing counts as seen:
// a record keeps the times that the page's last visit gave it.
import * as z from "zod";
import { UsageError, VisitError } from "../core/errors.ts";
import type { Signals } from "../core/records.ts";
import type { CustomExtractor } from "../extract/define.ts";
import type { ExtractOptions } from "../extract/extraction.ts";
import { PRIORITY } from "../frontier/queue/priority.ts";
import { updateUrl } from "../frontier/queue/states.ts";
import { type Policy, recordLifetime } from "../policy/policy.ts";
import { RobotsCache } from "../politeness/robots-cache.ts";
import { RECORD_TYPES } from "../record-types/registry.ts";
import { withEarlierModelFields } from "../records/model-fields.ts";
import { saveFindings } from "../records/save-findings.ts";
import { dropOtherRecords } from "../records/withdrawals.ts";
import { permissionFor } from "../registers/permission.ts";
import { screenFindings } from "../registers/takedowns/screening.ts";
import { withHeaderSignals } from "../robots/signals.ts";
import { bytesOf, liveCopies } from "../site/copies.ts";
import { healthColumns } from "../site/health/survey.ts";
import { idBelief } from "../site/profile/ids.ts";
import { READ_COPY } from "../site/profile/resting.ts";
import { checkQuality } from "../site/quality/check.ts";
import { lessonsFor, saveLearnt } from "../site/reading/lessons.ts";
import { underRules } from "../site/teaching/taught.ts";
import type { Tx } from "../store/engine.ts";
import { type Job, runJobs } from "../store/jobs.ts";
import type { Row } from "../store/schema.ts";
import { lockSites } from "../store/sites.ts";
import { paged } from "../store/statement.ts";
import type { Store } from "../store/store.ts";
import { withTidyAddress } from "./commit/records.ts";
import { ExtractionPlan } from "./extraction-plan.ts";
import { type PageResult, readPage } from "./read-page.ts";
import { hasHash } from "./stamp.ts";

export interface ReextractOptions {
  /** A registrable domain. By default, every site. */
  site?: string;
  /** The same as the crawl is given, or the pages that have their records are skipped. */
  extractors?: readonly CustomExtractor[];
}

export const REEXTRACTED = z.object({
  pages: z.int().describe("The copies that were read."),
  added: z.int().describe("Of records."),
  updated: z.int(),
  skipped: z.int().describe("Copies whose page has changed or failed since, or whose site may no longer be read."),
  warnings: z.array(z.string()),
});
export type Reextracted = z.output<typeof REEXTRACTED>;

type Page =
  & Row<"urls">
  & Pick<Row<"copies">, "body" | "content_type" | "gave_nothing" | "page_hash">
  & Pick<Row<"origins">, "site" | "host" | "robots_id">;

/** Applies the policy's rules, and what the sites have taught, to every working copy. */
export async function reextract(store: Store, policy: Policy, options: ReextractOptions = {}): Promise<Reextracted> {
  const { site, extractors = [] } = options;
  if (
    site !== undefined && !await store.db.selectFrom("sites").select("site").where("site", "=", site).executeTakeFirst()
  ) {
    throw new UsageError(`${site} is not in this crawl. \`houseguest status\` lists the sites that are.`);
  }
  const startedAt = await store.now();
  const reader = new CopyReader(store, policy, new ExtractionPlan(policy, extractors));
  const copies = liveCopies(store.db, policy, startedAt).select("urls.id").orderBy("copies.url_id").limit(500)
    .$if(site !== undefined, (query) => query.where("origins.site", "=", site!));
  for await (
    const { id } of paged<{ id: number }>((last) => copies.where("copies.url_id", ">", last?.id ?? 0).execute())
  ) {
    await reader.read(id);
  }
  const { pages, skipped } = reader.totals;
  await reader.readOutdated();
  const { totals, sites } = reader;
  for (const site of sites) await checkQuality(store, policy, { site, maxAgeMs: 0 });
  return { ...totals, pages, skipped };
}

export class CopyReader {
  readonly totals: Reextracted = { pages: 0, added: 0, updated: 0, skipped: 0, warnings: [] };
  readonly sites = new Set<string>();
  readonly #robots: RobotsCache;

  constructor(private readonly store: Store, private readonly policy: Policy, private readonly plan: ExtractionPlan) {
    this.#robots = new RobotsCache(policy.identity.name);
  }

  /** Reads the copies that a belief has come too late for, or that rested on one that has been dropped. */
  async readOutdated(mustEnd?: () => boolean): Promise<void> {
    const job: Job = {
      name: READ_COPY,
      prepare: (_, { subject }) => this.read(Number(subject)),
      step: () => Promise.resolve(false),
    };
    await runJobs(this.store, [job], { mustEnd });
  }

  async read(urlId: number): Promise<void> {
    const { store, totals } = this;
    const page = await this.#pageOf({ db: store.db, now: await store.now() }, urlId);
    const robots = page?.robots_id ? await this.#robots.rules(store.db, page.robots_id) : undefined;
    const saved = page && robots?.allows(page.url) && await this.#readAndSave(page, robots.signals(page.url));
    if (!saved) return void totals.skipped++;
    totals.pages++;
    totals.added += saved.added;
    totals.updated += saved.updated;
    this.sites.add(page.site);
  }

  #pageOf({ db, now }: Pick<Tx, "db" | "now">, urlId: number): Promise<Page | undefined> {
    return liveCopies(db, this.policy, now).selectAll("urls")
      .select(["body", "content_type", "gave_nothing", "page_hash", "origins.site", "origins.host", "robots_id"])
      .where("urls.id", "=", urlId).executeTakeFirst();
  }

  async #readAndSave(page: Page, robotsSignals: Signals): Promise<{ added: number; updated: number } | undefined> {
    const signals = withHeaderSignals(robotsSignals, JSON.parse(page.signal_headers ?? "{}"));
    const site = await lessonsFor(this.store, page);
    let result: PageResult;
    try {
      const options = { ...this.plan.optionsFor(signals), forModel: false, site };
      const bytes = bytesOf(page);
      // The page has since been fetched with other content, of which no copy was kept.
      const isCurrent = page.page_hash === null
        ? hasHash(bytes, options.structuredOnly, page.hash)
        : page.page_hash === page.hash && page.page_hash.endsWith("s") === options.structuredOnly;
      if (!isCurrent) return undefined;
      result = readPage(bytes, { url: page.url, contentType: page.content_type ?? undefined, options });
    } catch (error) {
      if (!(error instanceof VisitError)) throw error;
      if (this.totals.warnings.length < 20) this.totals.warnings.push(`${page.url}: ${error.message}`);
      return undefined;
    }
    return await this.store.write((tx) => this.#save(tx, page, result, signals, this.plan.versionFor(robotsSignals)));
  }

  async #save(
    tx: Tx,
    read: Page,
    { extraction, survey }: PageResult,
    signals: Signals,
    version: string,
  ): Promise<{ added: number; updated: number } | undefined> {
    const { policy } = this;
    await lockSites(tx, [read.site]);
    // A crawl, a takedown or an erasure may have come between the reading and now.
    const page = await this.#pageOf(tx, read.id);
    if (page?.hash !== read.hash || page.robots_id !== read.robots_id || await isBarred(tx, policy, page)) {
      return undefined;
    }
    if (await hasOtherTypes(tx, page.id, this.plan.optionsFor(signals))) return undefined;
    const seenAt = page.public_at!;
    const expiresAt = Math.min(seenAt + recordLifetime(policy), page.unavailable_at ?? Infinity);
    if (expiresAt <= tx.now) return undefined;

    const source = { urlId: page.id, site: page.site, host: page.host, signals, expiresAt, seenAt };
    const fresh = await withEarlierModelFields(tx.db, page.id, extraction!.findings.map(withTidyAddress));
    const screened = await screenFindings(tx, fresh, { ...source, url: page.url });
    const findings = await underRules(tx, page.id, screened, extraction!.learnt);
    if (screened.length < fresh.length) await tx.db.deleteFrom("copies").where("url_id", "=", page.id).execute();
    const ownerConfirms = policy.promises["owner-confirms"];
    // The same bytes no longer give the item, so the site has not changed, and there is nothing to wait for.
    const isLost = screened.length === 0 && !page.gave_nothing;
    if (isLost) await dropOtherRecords(tx, page.id);
    const believesIds = idBelief({ tx, policy, origin: { id: page.origin_id, site: page.site } }, page.id);
    const saved = await saveFindings(tx, findings, source, {
      ownerConfirms,
      hadFindings: page.findings > 0,
      believesIds,
    });
    await updateUrl(tx, {
      id: page.id,
      findings: saved.findingCount,
      // Today's rules may read what it left out.
      stamp: null,
      // Which files may be checked depends on headers, which a copy lacks.
      ...healthColumns(extraction!.problems, survey && { ...survey, files: JSON.parse(page.survey ?? "{}").files }),
      // The next visit can be conditional, unless it is needed to ask the model.
      read_as: policy.ai.endpoint === undefined ? version : page.read_as,
      ...findings.length > 0 && page.findings === 0 && firstRevisit(policy, page),
    });
    await tx.db.updateTable("copies").set({ gave_nothing: findings.length > 0 ? 0 : 1 })
      .where("url_id", "=", page.id).execute();
    const origin = { id: page.origin_id, site: page.site };
    if (extraction!.learnt) await saveLearnt({ tx, policy, origin }, page, extraction!.learnt);
    return saved;
  }
}

/** A page that only now gives a record must be revisited before that expires. */
function firstRevisit({ revisit }: Policy, page: Page): Partial<Row<"urls">> {
  const dueAt = page.state === "waiting" ? Math.min(page.due_at!, page.public_at! + revisit.max) : page.due_at;
  return { due_at: dueAt, priority: Math.max(page.priority, PRIORITY.hasFindings) };
}

async function isBarred(tx: Tx, policy: Policy, { site, host }: Page): Promise<boolean> {
  const stopped = await tx.db.selectFrom("sites").select("site").where("site", "=", site)
    .where("stopped_until", ">", tx.now).executeTakeFirst();
  return stopped !== undefined || (await permissionFor(tx, policy, host)).ban !== undefined;
}

/** Whether the page has a record from an extractor that this process lacks, which a new reading would withdraw. */
async function hasOtherTypes({ db }: Tx, urlId: number, { custom = [] }: ExtractOptions): Promise<boolean> {
  const known = [...RECORD_TYPES.keys(), ...custom.map(({ type }) => type)];
  return await db.selectFrom("record_sources").innerJoin("records", "records.id", "record_id").select("record_id")
    .where("url_id", "=", urlId).where("type", "not in", known).executeTakeFirst() !== undefined;
}
