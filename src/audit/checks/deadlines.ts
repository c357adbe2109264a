// The promises about time limits of our own: takedown, short-copies and traceable.
import { sql } from "kysely";
import { type Fault, TERMS } from "../../core/promises.ts";
import { parseHost, siteOf } from "../../core/site.ts";
import { DAY, formatDuration, HOUR, isoTime, spellDuration } from "../../core/time.ts";
import { addressKey, removalProbe } from "../../registers/takedowns/digests.ts";
import { isCaught } from "../../registers/takedowns/fingerprints-v1.ts";
import { IS_BRIEF } from "../../store/conditions.ts";
import type { Row } from "../../store/schema.ts";
import { rowsOf } from "../../store/statement.ts";
import type { AuditContext } from "../context.ts";
import { idRanges, LOG_KEPT } from "../log.ts";

/** A request that was taken is owed its answer, whatever the policy says today. */
export async function checkTakedowns(context: AuditContext, only?: string): Promise<void> {
  const { db, ledger, now } = context;
  for await (const takedown of rowsOf(db.selectFrom("takedowns").selectAll(), ["reference"])) {
    const host = takedown.url === null ? undefined : parseHost(takedown.url);
    const site = host && siteOf(host);
    if (only !== undefined && site !== only) continue;
    const subject = { site, url: takedown.url ?? undefined, at: takedown.received_at };
    ledger.check("takedown", subject, overdue(takedown, now));
  }
  await checkRemovals(context, only);
}

function overdue(takedown: Row<"takedowns">, now: number): Fault | false {
  const { reference, replied_at, reply_due_at, confirmed_at, act_due_at, closed_at } = takedown;
  const late = (what: string, dueAt: number | null): Fault | false =>
    dueAt !== null && now > dueAt &&
    { owed: `${what} ${reference} by ${isoTime(dueAt)}`, happened: `it is ${formatDuration(now - dueAt)} overdue` };
  return closed_at === null && (
    (confirmed_at !== null && late("action on", act_due_at)) ||
    (replied_at === null && late("a reply to", reply_due_at))
  );
}

/** No stored record is one that a finished removal keeps out, by what it shows or by the address that it hides. */
async function checkRemovals({ db, ledger }: AuditContext, only?: string): Promise<void> {
  const marks = await db.selectFrom("exclusions").innerJoin("takedowns", "takedowns.reference", "exclusions.reference")
    .select(["target", "takedowns.reference"]).where("exclusions.kind", "=", "takedown").where("state", "=", "done")
    .where("removed_at", "is", null).where("exclusions.correction", "is", null).execute();
  if (marks.length === 0) return;
  const key = await addressKey(db);
  const removals = new Map(marks.map(({ target, reference }) => [target, reference]));
  if (key) { for (const { target, reference } of marks) removals.set(key(target), reference); }
  const records = db.selectFrom("records").selectAll().$if(only !== undefined, (all) => all.where("site", "=", only!));
  for await (const row of rowsOf(records, ["id"], { size: 100 })) {
    const { sure, photos } = removalProbe({ ...row, urls: [row.url], data: JSON.parse(row.data) });
    const probe = { sure: [...sure, ...row.private_address?.split(" ") ?? []], photos };
    const reference = [...probe.sure, ...photos.flat()].flatMap((digest) => removals.get(digest) ?? [])
      .find((reference) => isCaught(probe, (digest) => removals.get(digest) === reference));
    if (!reference) continue;
    const subject = { site: row.site, url: row.url, at: row.last_seen };
    ledger.breach("takedown", subject, `the removal of what ${reference} names, for good`, "its record is stored");
  }
}

/** A copy is deleted by the next run after its time. With no run at all, a day's grace is allowed. */
export async function checkCopies(context: AuditContext, only?: string): Promise<void> {
  const { db, ledger, now, policy, runs, lastFullRun } = context;
  const kept = Math.max(policy.keep.copies, ...[...new Set(runs.values())].map(({ keep }) => keep.copies));
  const longest = Math.max(kept, TERMS.teachingCopies);
  // Every bot page says how long the pages that are fetched in full for teaching are kept.
  const promise = policy.promises["short-copies"] ? "short-copies" : "conditional";
  const sweptAt = Math.max(now - DAY, lastFullRun?.started_at ?? 0);
  const copies = db.selectFrom("copies").leftJoin("urls", "urls.id", "url_id")
    .select(["url_id", "url", "host", "taken_at", "expires_at"]).$if(
      promise === "conditional",
      (all) => all.where(IS_BRIEF),
    );
  for await (const { url, host, taken_at, expires_at } of rowsOf(copies, ["url_id"])) {
    const site = siteOf(host);
    if (only !== undefined && site !== only) continue;
    const dueAt = Math.min(expires_at, taken_at + longest);
    const fault = dueAt < sweptAt && {
      owed: `deletion of the page's copy at ${isoTime(dueAt)}`,
      happened: `it is still stored ${formatDuration(now - dueAt)} later; any crawl deletes it`,
    };
    ledger.check(promise, { site, url: url ?? undefined, at: taken_at }, fault);
  }
}

/** The queue remembers each URL's last fetch by itself, so a row that has gone from the log shows there. */
export async function checkLogIsWhole({ db, ledger, now, policy }: AuditContext, only?: string): Promise<void> {
  if (!policy.promises.traceable) return;
  const fetched = db.selectFrom("urls").innerJoin("origins", "origins.id", "origin_id")
    // Pruning may have moved on since the audit began.
    .where("fetched_at", ">=", now - LOG_KEPT + HOUR).$if(only !== undefined, (urls) => urls.where("site", "=", only!));
  const isUnlogged = sql<boolean>`not exists (
    select 1 from requests where site = origins.site and started_at = urls.fetched_at and url = urls.url
  )`;
  const owed = `a row in the log for ${spellDuration(LOG_KEPT)}`;
  for await (const isInRange of idRanges(db, "urls")) {
    const some = fetched.where(isInRange);
    const unlogged = await some.select(["url", "site", "fetched_at as at"]).where(isUnlogged).$narrowType<
      { at: number }
    >().execute();
    for (const fetch of unlogged) ledger.breach("traceable", fetch, owed, "the log has none for this fetch");
    const { total } = await some.select(sql<number>`count(*)`.as("total")).executeTakeFirstOrThrow();
    ledger.pass("traceable", total - unlogged.length);
  }
}
