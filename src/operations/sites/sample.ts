// The pages that a rule is taught from and tried on.
import * as z from "zod";
import { NotFoundError, UsageError } from "../../core/errors.ts";
import type { Fields, Finding } from "../../core/records.ts";
import { extractPage } from "../../crawl/extract-page.ts";
import { ExtractionPlan } from "../../crawl/extraction-plan.ts";
import { type Page, parsePage } from "../../parse/page.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import type { Policy } from "../../policy/policy.ts";
import { RobotsCache } from "../../politeness/robots-cache.ts";
import { isLive } from "../../records/live-records.ts";
import { updatePages } from "../../records/source-pages.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import { bytesOf, FOR_TEACHING, liveCopies } from "../../site/copies.ts";
import { type Belief, unformed } from "../../site/profile/beliefs.ts";
import { lessonsFor } from "../../site/reading/lessons.ts";
import type { Lesson } from "../../site/teaching/rules.ts";
import { fieldsAtStake } from "../../site/teaching/taught.ts";
import { HAS_FINDINGS } from "../../store/conditions.ts";
import { wordsFor } from "../../store/reasons.ts";
import type { Db, Row } from "../../store/schema.ts";
import type { Store } from "../../store/store.ts";
import type { RefreshAccepted, RefreshRefused } from "../refresh/forecast.ts";
import { refreshEach } from "../refresh/refresh.ts";
import { differencesOf, differenceText, fieldLabel } from "../review/values.ts";

const LIKE_PAGES = 5;
const PREVIEWED_PAGES = 12;

const FIELDS = z.record(z.string(), z.unknown());
export const PREVIEW = z.object({
  url: z.string(),
  now: FIELDS.optional().describe("Of the record that the page gives today, if any."),
  then: FIELDS.optional().describe("Of the record that it would give, if any."),
  read: FIELDS.describe("What the rule reads, after the policy's promises."),
  lacks: z.array(z.string()).describe("The record is left as it is until these fields are taught too."),
});
export type Preview = z.output<typeof PREVIEW>;

/** A page of a site in the crawl, with the means to read it and its like as the crawl would. */
export class Sample {
  private constructor(
    private readonly store: Store,
    private readonly policy: Policy,
    readonly url: URL,
    readonly origin: Row<"origins">,
    readonly pattern: string,
  ) {}

  static async of(store: Store, policy: Policy, typed: URL): Promise<Sample> {
    const url = new URL(tidyUrl(typed.href));
    const origin = await store.db.selectFrom("origins").selectAll().where("origin", "=", url.origin).executeTakeFirst();
    if (!origin) throw new NotFoundError(`${url.origin} is not in this crawl. Check its scheme and its www.`);
    return new Sample(store, policy, url, origin, patternOf(url).pattern);
  }

  /** The working copies of the page, which comes first, and of some like it. None if the page itself has none. */
  async pages(most: number = PREVIEWED_PAGES): Promise<Page[]> {
    const copies = liveCopies(this.store.db, this.policy, await this.store.now())
      .select(["url", "body", "content_type"]).where("copies.host", "=", this.origin.host);
    const own = await copies.where("url", "=", this.url.href).execute();
    const others = own.length === 0 ? [] : await copies.where("origins.id", "=", this.origin.id)
      .where("url", "!=", this.url.href)
      .where((where) => where.or([where("pattern", "=", this.pattern), where("findings", ">", 0)]))
      .limit(most - 1).execute();
    return [...own, ...others].map((copy) => parsePage(bytesOf(copy), copy.url, copy.content_type ?? undefined));
  }

  /** Asks for the page and a few like it to be fetched whole and kept. Gives when the page itself is expected. */
  async askForPages(): Promise<string> {
    const { store, url: { href } } = this;
    const read = store.db.selectFrom("urls").select("url").where("origin_id", "=", this.origin.id)
      .where("url", "!=", href).where("reason", "in", ["read", "not-modified"]).orderBy("id").limit(LIKE_PAGES);
    const like = read.where("pattern", "=", this.pattern);
    const others = [...await like.where(HAS_FINDINGS).execute(), ...await like.execute()].map(({ url }) => url);
    const [first] = await this.#askFor([href]);
    if (!("fetchAt" in first)) throw new UsageError(`${href} cannot be fetched: ${first.why}.`);
    if (others.length > 0) await this.#askFor([...new Set(others)].slice(0, LIKE_PAGES));
    return first.fetchAt;
  }

  async #askFor(urls: string[]): Promise<(RefreshAccepted | RefreshRefused)[]> {
    const marked = (db: Db) => updatePages(db, { read_as: FOR_TEACHING }).where("url", "in", urls);
    // A running crawl may send the request at once, and a page that is new has no row until it is asked for.
    await this.store.write(({ db }) => marked(db).execute());
    const answers = await Array.fromAsync(refreshEach(this.store, this.policy, { urls }));
    await this.store.write(({ db }) => marked(db).where("fetched_at", "is", null).execute());
    return answers;
  }

  /** From when the page may be fetched, if it has been asked for, and what went wrong the last time, if anything. */
  async progress(): Promise<{ dueAt?: number; failure?: string }> {
    const row = await this.store.db.selectFrom("urls").leftJoin("refreshes", "url_id", "urls.id")
      .select(["refreshes.due_at", "read_as", "reason", "status"]).where("url", "=", this.url.href).executeTakeFirst();
    if (row?.read_as === FOR_TEACHING && row.due_at !== null) return { dueAt: row.due_at };
    return row?.reason && row.reason !== "read" && row.reason !== "not-modified" ? { failure: wordsFor(row) } : {};
  }

  /** What a page gives, and would with these lessons. */
  async read(page: Page, lessons: readonly Lesson[] = []): Promise<Finding[]> {
    const { store, policy, origin } = this;
    const row = await store.db.selectFrom("urls").selectAll().where("url", "=", page.url.href).executeTakeFirst();
    const robots = origin.robots_id && await new RobotsCache(policy.identity.name).rules(store.db, origin.robots_id);
    const signals = withHeaderSignals(
      robots ? robots.signals(page.url.href) : {},
      JSON.parse(row?.signal_headers ?? "{}"),
    );
    const options = { ...new ExtractionPlan(policy, []).optionsFor(signals), forModel: false };
    if (options.structuredOnly) throw new UsageError("The site says ai-input=no, so no rule may read its pages.");
    const known = await lessonsFor(store, { ...row, origin_id: origin.id });
    const added = lessons.map(({ kind, subject, claim }): Belief => ({
      ...unformed(kind, subject, claim),
      state: "pinned",
    }));
    const kept = known.beliefs.filter((old) =>
      !added.some(({ kind, subject }) => kind === old.kind && subject === old.subject)
    );
    const site = { ...known, beliefs: [...kept, ...added], pattern: patternOf(page.url).pattern, isReread: true };
    return extractPage(page, { ...options, site }).findings;
  }

  /** A line for each record that the page gives or would give. */
  async preview(page: Page, lessons: readonly Lesson[], fields: string[]): Promise<Preview[]> {
    const [before, after] = [await this.read(page), await this.read(page, lessons)];
    const given = this.store.db.selectFrom("record_sources").innerJoin("urls", "urls.id", "url_id").select("record_id");
    const rows = await this.store.db.selectFrom("records").select("data").where(isLive(await this.store.now()))
      .where("id", "in", given.where("urls.url", "=", page.url.href)).orderBy("id").execute();
    const stored = rows.map(({ data }): Fields => JSON.parse(data));
    // A page that has stopped giving its record still has the one that is held.
    const now = before.length > 0 && !before[0].isByRuleAlone ? before.map(({ data }) => data) : stored;
    const lacks = after[0] && stored[0] ? fieldsAtStake(after[0], stored[0]) : [];
    return Array.from({ length: Math.max(now.length, after.length, 1) }, (_, index) => {
      const { data, evidence = {} } = after[index] ?? {};
      const read = fields.filter((field) => evidence[field]?.source === "rule").map((field) => [field, data[field]]);
      const then = lacks.length > 0 ? now[index] : data;
      return { url: page.url.href, now: now[index], then, read: Object.fromEntries(read), lacks };
    });
  }
}

/** All that a rule would do to one record, in words. None if it stays the same. */
export function changesIn({ now, then, lacks }: Preview): string[] {
  const names = lacks.map(fieldLabel).join(" and ");
  if (names) return [`Left as it is, since it would lose its ${names}. Teach that too`];
  if (now && !then) return ["Its record is withdrawn"];
  const changed = differencesOf(now, then).map(differenceText);
  return then && !now ? ["A new record", ...changed] : changed;
}
