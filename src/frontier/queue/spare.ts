// What a business's spare budget is spent on, once its queue is empty: seeing that its files are there, and whether
// faults that would not be visited again have been mended.
import { sql } from "kysely";
import { TERMS } from "../../core/promises.ts";
import { DAY } from "../../core/time.ts";
import type { Policy } from "../../policy/policy.ts";
import { permissionFor } from "../../registers/permission.ts";
import { isCheckableFile, linkDigest, type Surveyed, surveyedPages } from "../../site/health/survey.ts";
import { DROPPED, QUEUED, WAITING } from "../../store/conditions.ts";
import type { Tx } from "../../store/engine.ts";
import type { Row } from "../../store/schema.ts";
import type { UrlReason } from "../../store/tables/urls.ts";
import type { UrlVisit } from "../host-frontier.ts";
import { PRIORITY } from "./priority.ts";
import { DROP, REQUEUE, updateUrls } from "./states.ts";

/** The rest of the budget is kept for pages. */
const SPARE_SHARE = 2 / 3;
const MOST_FILES = 200;
/** A second one would stop the site again, and three in a row would under any policy. */
export const FILE_REFUSALS: readonly UrlReason[] = ["denied", "challenge"];

export async function spendSpare(tx: Tx, policy: Policy, visit: UrlVisit): Promise<void> {
  const { origin, isRequested } = visit;
  const urls = tx.db.selectFrom("urls").selectAll().where("origin_id", "=", origin.id);
  if (await urls.where(QUEUED).limit(1).executeTakeFirst()) return;
  if (await urls.where(WAITING).where("due_at", "<=", tx.now).limit(1).executeTakeFirst()) return;
  const room = await roomFor(tx, policy, origin);
  if (room <= 0) return;

  const pages = await surveyedPages(tx.db, origin.id);
  const mayBePicture = !policy.promises["no-photos"];
  const hasRefused = await urls.where(DROPPED).where("reason", "in", FILE_REFUSALS).where("kind", "=", "file").limit(1)
    .executeTakeFirst();
  const linked = (hasRefused ? [] : pages).flatMap(({ id, seen }) => seen.files?.map((url) => ({ url, id })) ?? [])
    .filter(({ url }) => isCheckableFile(new URL(url), { mayBePicture }));
  const files = [...Map.groupBy(linked, ({ url }) => url).values()].map(([first]) => first).slice(0, MOST_FILES);
  const known = await urls.where("url", "in", ["", ...files.map(({ url }) => url)]).execute();
  const dead = await urls.where(WAITING).where(sql<boolean>`failures > 0`).limit(MOST_FILES).execute();
  const deadLinks = new Set(dead.map(({ url }) => linkDigest(url)));
  const isBroken = ({ kind, failures }: Row<"urls">): boolean => kind === "file" && failures > 0;
  // A fault that the site's main pages have too is most likely its theme's, and is not mended until theirs is.
  const lasting = new Set(pages.filter(({ reason }) => reason !== "nothing-new").flatMap(kindsOn));
  const faulty = pages.filter((page) =>
    page.reason === "nothing-new" &&
    (kindsOn(page).some((kind) => !lasting.has(kind)) || page.seen.links?.some((link) => deadLinks.has(link)) ||
      known.some((file) => isBroken(file) && page.seen.files?.includes(file.url)))
  );

  const { min, max, on_request } = policy.revisit;
  const olderThan = (rows: Row<"urls">[], wait: number): number[] =>
    rows.filter(({ fetched_at }) => fetched_at !== null && fetched_at + wait < tx.now)
      .sort((a, b) => a.fetched_at! - b.fetched_at!).map(({ id }) => id);
  // Whoever asks for a rescan may have just mended something.
  const stillLinked = dead.filter(({ url }) => pages.some(({ seen }) => seen.links?.includes(linkDigest(url))));
  const mended = isRequested
    ? olderThan([...known.filter(isBroken), ...stillLinked, ...faulty], on_request)
    : olderThan([...known.filter(isBroken), ...faulty], Math.max(min, DAY));
  const fresh = files.filter(({ url }) => !known.some((row) => row.url === url))
    .slice(0, Math.max(0, room - mended.length));
  const sound = olderThan(known.filter((row) => row.kind === "file" && !isBroken(row)), Math.max(max, DAY));
  await updateUrls(tx, [...mended, ...sound].slice(0, room - fresh.length), REQUEUE);
  for (const { url, id } of fresh) {
    const place = { kind: "file", state: "queued", depth: 1, pattern: "file", priority: PRIORITY.file } as const;
    await tx.db.insertInto("urls").values({ ...place, url, origin_id: origin.id, found_at: tx.now, found_on: id })
      .onConflict((row) => row.doNothing()).execute();
  }
}

export async function dropQueuedFiles({ db }: Tx, origin: number): Promise<void> {
  await db.updateTable("urls").set(DROP).where("origin_id", "=", origin).where(QUEUED).where("kind", "=", "file")
    .execute();
}

function kindsOn({ problems, seen }: Surveyed): string[] {
  return [...JSON.parse(problems!), ...seen.problems].map(({ kind }) => kind);
}

async function roomFor(tx: Tx, policy: Policy, { site, host }: Row<"origins">): Promise<number> {
  if ((await permissionFor(tx, policy, host)).competitor) return 0;
  const { budget: { requests, discovery }, promises } = policy;
  const spent = await tx.db.selectFrom("requests").select("purpose").where("site", "=", site)
    .where("started_at", ">", tx.now - TERMS.budgetWindow)
    .where("purpose", "in", promises.budget ? ["file", "sitemap", "discovery", "revisit"] : ["file"])
    .limit(requests).execute();
  const discoveries = spent.filter(({ purpose }) => purpose !== "revisit").length;
  return Math.floor(Math.min(requests * SPARE_SHARE - spent.length, discovery * SPARE_SHARE - discoveries));
}
