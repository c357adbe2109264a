// Pages that were asked for go ahead of their origin's queue. That changes only the order: they pass the same gate.
import { sql } from "kysely";
import { SECOND } from "../../core/time.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import type { Policy } from "../../policy/policy.ts";
import { HAS_FINDINGS } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import { lockSites, wakeSites } from "../../store/sites.ts";
import { statement } from "../../store/statement.ts";
import { addFoundOrigin } from "../origins.ts";
import { PRIORITY } from "./priority.ts";

/** So many refreshes that turn out not to be due are cleared in one turn. The site's next turn follows at once. */
const MOST_PASSED_OVER = 50;

type Page = Pick<Row<"urls">, "id" | "origin_id" | "fetched_at">;

/** The soonest that a page is fetched on request. The site dates a request by its arrival, a little after we do. */
export function refreshableAt({ revisit }: Policy, { fetched_at }: Pick<Page, "fetched_at">): number {
  if (fetched_at === null) return 0;
  return fetched_at + revisit.on_request + Math.min(SECOND, Math.floor(revisit.on_request / 10));
}

/** Asking again keeps a page's place, unless it is now named and was only part of its site. */
export async function askFor(
  tx: Tx,
  policy: Policy,
  site: string,
  pages: readonly Page[],
  wholeSite: boolean,
): Promise<void> {
  await lockSites(tx, [site]);
  await tx.db.insertInto("refreshes").values(pages.map((page) => ({
    url_id: page.id,
    origin_id: page.origin_id,
    whole_site: wholeSite ? 1 : 0,
    asked_at: tx.now,
    due_at: Math.max(tx.now, refreshableAt(policy, page)),
  }))).onConflict((row) => row.column("url_id").doUpdateSet({ asked_at: tx.now, ...!wholeSite && { whole_site: 0 } }))
    .execute();
  await wakeSites(tx, [site]);
}

/** Stores a page that no link has led to yet, unless its site has too many origins. */
export async function addAskedPage(tx: Tx, url: URL, depth: number): Promise<Row<"urls"> | undefined> {
  const origin = await addFoundOrigin(tx, url);
  if (!origin) return undefined;
  await tx.db.updateTable("sites").set({ url_count: sql`url_count + 1` }).where("site", "=", origin.site).execute();
  await tx.db.insertInto("urls").values({
    url: url.href,
    origin_id: origin.id,
    kind: "page",
    state: "queued",
    depth,
    pattern: patternOf(url).pattern,
    priority: PRIORITY.plain,
    found_at: tx.now,
  }).onConflict((row) => row.doNothing()).execute();
  return await tx.db.selectFrom("urls").selectAll().where("url", "=", url.href).executeTakeFirst();
}

function selectFirst(
  revisitsOnly: boolean,
): (tx: Tx, values: { origin: number; wholeSite: 0 | 1; by: number }) => Promise<(Row<"urls"> & Asked)[]> {
  return statement((db, { origin, wholeSite, by }) =>
    db.selectFrom("refreshes").innerJoin("urls", "urls.id", "url_id").selectAll("urls").select("asked_at")
      .where("refreshes.origin_id", "=", origin).where("whole_site", "=", wholeSite).where("refreshes.due_at", "<=", by)
      .$if(revisitsOnly, (query) => query.where(HAS_FINDINGS))
      .orderBy("refreshes.due_at").orderBy("refreshes.id").limit(sql.lit(1))
  );
}
type Asked = Pick<Row<"refreshes">, "asked_at">;
const [firstAsked, firstAskedRevisit] = [selectFirst(false), selectFirst(true)];

/** The origin's first page that was asked for and may be fetched `at`. */
export async function nextRefresh(
  tx: Tx,
  policy: Policy,
  { origin, at, revisitsOnly }: { origin: number; at: number; revisitsOnly?: boolean },
): Promise<Row<"urls"> | undefined> {
  const first = revisitsOnly ? firstAskedRevisit : firstAsked;
  for (let passed = 0; passed < MOST_PASSED_OVER; passed++) {
    const page = (await first(tx, { origin, wholeSite: 0, by: at }))[0] ??
      (await first(tx, { origin, wholeSite: 1, by: at }))[0];
    if (!page) return undefined;
    const dueAt = refreshableAt(policy, page);
    // The ordinary queue has reached it since, or it was in flight when it was asked for.
    if ((page.fetched_at ?? 0) > page.asked_at) await endRefresh(tx, page.id, page.fetched_at!);
    else if (dueAt <= at) return page;
    else await tx.db.updateTable("refreshes").set({ due_at: dueAt }).where("url_id", "=", page.id).execute();
  }
}

/** A visit answers whoever asked before it began. */
export async function endRefresh({ db }: Tx, urlId: number, visitedAt: number): Promise<void> {
  await db.deleteFrom("refreshes").where("url_id", "=", urlId).where("asked_at", "<=", visitedAt).execute();
}

/** When the first of an origin's pages that were asked for, and that gave facts, is due. */
export async function firstRevisitAskedFor({ db }: Pick<Tx, "db">, origin: number): Promise<number | undefined> {
  const first = await db.selectFrom("refreshes").innerJoin("urls", "urls.id", "url_id").select("refreshes.due_at")
    .where("refreshes.origin_id", "=", origin).where(HAS_FINDINGS).orderBy("refreshes.due_at").limit(1)
    .executeTakeFirst();
  return first?.due_at;
}
