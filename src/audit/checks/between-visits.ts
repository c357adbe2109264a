// What a site is owed between visits: erasure after a block or an opt-out, and a daily read of its robots.txt.
import { type Expression, sql, type SqlBool } from "kysely";
import { TERMS } from "../../core/promises.ts";
import { formatDuration, HOUR, isoTime } from "../../core/time.ts";
import { isGoogleProperty } from "../../net/google.ts";
import { feedHost } from "../../records/feeds/fed-records.ts";
import { deadlineOf } from "../../records/holds/holds.ts";
import { isLive } from "../../records/live-records.ts";
import { IS_GATHERED } from "../../store/conditions.ts";
import type { Db } from "../../store/schema.ts";
import type { AuditContext } from "../context.ts";
import type { SiteReplay } from "../replay.ts";
import type { Stop } from "./refusals.ts";
import type { OptOut } from "./registers.ts";

/** A site that has stopped answering is rested, and a robots.txt redirect may be waited for. */
const DAILY_READ_SLACK = HOUR / 2;

type Host = { site: string; host: string };

/** What has a host's data erased. */
interface Block extends Pick<Stop, "at" | "cause" | "eraseAt"> {
  /** Whatever dates from before this must go. */
  until: number;
  /** An opt-out binds what the site has sent us too. Refusing the crawler does not. */
  coversFeed?: boolean;
}

export async function checkErasure(context: AuditContext, replay: SiteReplay): Promise<void> {
  const [{ db, now }, { site, refusals: { stops } }] = [context, replay];
  for (const { host } of await db.selectFrom("origins").select("host").distinct().where("site", "=", site).execute()) {
    const { optOuts } = await replay.registersOf(host);
    const standing = optOuts.find(({ created_at, removed_at }) => removed_at === null && created_at <= now);
    if (standing) {
      const { id, target, created_at: at } = standing;
      // Staff may have removed it since the register was read.
      const stands = sql<SqlBool>`exists (select 1 from exclusions where id = ${id} and removed_at is null)`;
      await checkHidden(context, { site, host }, { at, cause: `${target} opted out` }, stands);
    }
    if (now < replay.refusals.stoppedUntil) await checkHidden(context, { site, host }, stops.at(-1)!);
    for (const stop of stops) if (stop.eraseAt < Infinity) await checkErased(context, { site, host }, stop);
    for (const { target, created_at: at, removed_at } of optOuts.filter((optOut) => !wasUndone(optOut))) {
      const block = { at, cause: `the opt-out of ${target}`, eraseAt: at + TERMS.heldFor, until: removed_at ?? now };
      await checkErased(context, { site, host }, { ...block, coversFeed: true });
    }
  }
  await checkHeldPages(context, site);
}

async function checkErased({ db, ledger, now }: AuditContext, { site, host }: Host, block: Block): Promise<void> {
  const { at, cause, eraseAt, until, coversFeed } = block;
  const left = await leftBehind(db, { site, host }, until) ??
    (coversFeed && await leftBehind(db, { site, host: feedHost(host) }, until));
  const dueAt = eraseAt + TERMS.erasingTakes;
  if (!left) return ledger.pass("withdraw");
  if (now <= dueAt) return ledger.cannotCheck("withdraw");
  const owed = `erasure of what ${host} gave by ${isoTime(dueAt)}, after ${cause}`;
  ledger.breach("withdraw", { site, at, url: left.url }, owed, `${left.what} is still stored`);
}

/** The log cannot say which pages had records, so their holds are taken at their word. A deadline of 0 is unknown. */
async function checkHeldPages({ db, ledger, now }: AuditContext, site: string): Promise<void> {
  const late = await db.selectFrom("holds").leftJoin("urls", "urls.id", "url_id").select(["url", "cause", "erase_at"])
    .where("site", "=", site).where("erase_at", ">", 0).where("erase_at", "<", now - TERMS.erasingTakes)
    .where((where) => where.or([where("url", "is not", null), where("cause", "=", "disallowed")])).limit(1)
    .executeTakeFirst();
  if (!late) return;
  const owed = `erasure by ${isoTime(late.erase_at! + TERMS.erasingTakes)} of what is on hold as ${late.cause}`;
  ledger.breach("withdraw", { site, at: late.erase_at!, url: late.url ?? undefined }, owed, "it is still stored");
}

/** Staff removed it while it only hid the records, so no erasure is owed. */
function wasUndone({ created_by, created_at, verified_at, removed_at }: OptOut): boolean {
  return created_by === "form" && verified_at === null &&
    (removed_at ?? Infinity) < created_at + TERMS.heldFor;
}

/** A hold puts erasure off, but nothing may be shown meanwhile. */
async function checkHidden(
  { db, ledger, now }: AuditContext,
  { site, host }: Host,
  { at, cause }: Pick<Block, "at" | "cause">,
  stands: Expression<SqlBool> = sql`true`,
): Promise<void> {
  const shown = await db.selectFrom("records").select("url").where("host", "=", host)
    .where(IS_GATHERED).where(isLive(now)).where(stands).limit(1).executeTakeFirst();
  const owed = `no record of ${host} on show, after ${cause} at ${isoTime(at)}`;
  ledger.check("withdraw", { site, at, url: shown?.url }, shown && { owed, happened: "one is exported" });
}

/** Facts that an owner confirmed have no expiry and no page, and they stay. */
async function leftBehind(
  db: Db,
  { site, host }: Host,
  before: number,
): Promise<{ what: string; url?: string } | undefined> {
  const record = await db.selectFrom("records").select("url").where("site", "=", site).where("host", "=", host)
    .where("expires_at", "is not", null).where("last_seen", "<", before).limit(1).executeTakeFirst();
  if (record) return { what: "a record", url: record.url };
  const suggestion = await db.selectFrom("suggestions").select("id").where("site", "=", site).where("host", "=", host)
    .where("first_seen", "<", before).limit(1).executeTakeFirst();
  if (suggestion) return { what: "a suggestion" };
  const change = await db.selectFrom("changes").select("id").where("site", "=", site).where("host", "=", host)
    .where("url_id", "is not", null).where("at", "<", before).limit(1).executeTakeFirst();
  return change && { what: "a record's history in the change feed" };
}

/** Only the last full run is judged: downtime is no run's fault, and a pause that has been lifted leaves no trace. */
export async function checkDailyRead(context: AuditContext, replay: SiteReplay): Promise<void> {
  const { db, ledger, now, lastFullRun: run, runs } = context;
  const terms = run && runs.get(run.id);
  if (!run || !terms) return;
  const { site } = replay;
  const crawlDelay = replay.robots.crawlDelayFor({ at: now, address: null });
  const freeAt = Math.max(replay.pacing.freeBy(crawlDelay), replay.refusals.stoppedUntil);
  const origins = await db.selectFrom("origins").select(["origin", "host"]).where("site", "=", site).execute();
  for (const { origin, host } of origins) {
    const triedAt = replay.robots.of(origin)?.triedAt;
    if (triedAt === undefined || run.ended_at! < Math.max(triedAt + TERMS.robotsMaxAge, freeAt) + DAILY_READ_SLACK) {
      continue;
    }
    // What robots.txt has put on hold is owed the daily read too, since that is how it returns.
    const isHeld = await deadlineOf(db, { site, host }, "disallowed") !== undefined;
    const live = db.selectFrom("records").select("id").where("site", "=", site).where(isLive(now));
    const record = await db.selectFrom("record_sources").innerJoin("urls", "urls.id", "url_id")
      .innerJoin("origins", "origins.id", "origin_id").select("record_id").where("origin", "=", origin)
      .$if(!isHeld, (sources) => sources.where("record_id", "in", live)).limit(1).executeTakeFirst();
    if (!record) continue;
    const registers = await replay.registersOf(host);
    const consent = registers.consentAt(run.ended_at!);
    const isBanned = registers.hasErasedSince(triedAt) ||
      (terms.promises.consent && consent !== "owner" && !(consent && terms.budget.competitors)) ||
      (terms.promises["never-google"] && isGoogleProperty(host, terms.googleDomains));
    if (isBanned || await mayHaveBeenSetAside(context, { site, host }, run.started_at)) {
      ledger.cannotCheck("robots-fresh");
    } else {
      const subject = { site, url: `${origin}/robots.txt`, at: run.ended_at! };
      const happened = `run ${run.id} ended with the last read ${formatDuration(subject.at - triedAt)} old`;
      ledger.breach("robots-fresh", subject, "a daily read while the site has records", happened);
    }
  }
}

/** Whether the operator has paused or unlisted the host, or has woken it since `at`, as lifting either does. */
async function mayHaveBeenSetAside({ db, now }: AuditContext, { site, host }: Host, at: number): Promise<boolean> {
  const row = await db.selectFrom("sites").select(["paused_at", "due_at"]).where("site", "=", site).executeTakeFirst();
  const listing = await db.selectFrom("hosts").select("retired_at").where("host", "=", host).executeTakeFirst();
  const dueAt = row?.due_at ?? 0;
  return !!row?.paused_at || !!listing?.retired_at || (dueAt >= at && dueAt <= now);
}
