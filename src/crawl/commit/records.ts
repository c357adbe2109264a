// What a visit does to the records that rest on its page.
import { header } from "../../core/http.ts";
import type { Directives } from "../../core/links.ts";
import { TERMS } from "../../core/promises.ts";
import type { Finding, Signals } from "../../core/records.ts";
import { isReadOnce } from "../../frontier/queue/key-pages.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { type Policy, recordLifetime } from "../../policy/policy.ts";
import { isFactSheet } from "../../record-types/registry.ts";
import { deadlineOf, hold, reopenPage } from "../../records/holds/holds.ts";
import { withEarlierModelFields } from "../../records/model-fields.ts";
import { saveFindings } from "../../records/save-findings.ts";
import { confirmPage, type SourcePage } from "../../records/save-record.ts";
import { noteVanished } from "../../records/vanished.ts";
import { withdrawPages } from "../../records/withdrawals.ts";
import { screenFindings } from "../../registers/takedowns/screening.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import { FOR_TEACHING, saveCopy } from "../../site/copies.ts";
import { idBelief } from "../../site/profile/ids.ts";
import { underRules } from "../../site/teaching/taught.ts";
import type { Tx } from "../../store/engine.ts";
import type { HoldCause } from "../../store/tables/records.ts";
import type { Run } from "../run.ts";
import type { Ending } from "./ending.ts";

const MOST_TWINS = 3;

export interface Saved {
  /** How many findings rest on the page now. */
  findings: number;
  added?: number;
  updated?: number;
  /** It gave something that no other page has. */
  novel?: boolean;
  /** Whether its findings differ from last time. Undefined if it had none then and has none now. */
  changed?: boolean;
  /** Other pages that show just the items that this one is the latest to show. */
  twins?: URL[];
  /** Why a page that was read is not kept as a source. */
  dropped?: "noindex" | "duplicate" | "nothing-new";
  /** For a duplicate, the page that says all that it does. */
  duplicateOf?: string;
  /** What the page gave before is on hold until then. */
  heldUntil?: number;
  /** It shows an item that a takedown has removed. */
  isTakenDown?: boolean;
}

export async function updateRecords(tx: Tx, { policy }: Run, ending: Ending): Promise<Saved> {
  const { row, origin } = ending.visit;
  const asBefore = { findings: row.findings };
  switch (ending.kind) {
    case "page":
      return await pageRead(tx, policy, ending);
    case "unchanged": {
      if (ending.noindex) return await holdNoindex(tx, ending);
      const earlier = withHeaderSignals(ending.admission!.signals, JSON.parse(row.signal_headers ?? "{}"));
      return await confirm(tx, policy, ending, withHeaderSignals(earlier, ending.response!.headers), ending);
    }
    case "redirect":
    case "not-a-page":
      return { findings: row.findings > 0 ? await noteVanished(tx, row.id) : 0 };
    case "refused":
      if (ending.reason !== "disallowed") return asBefore;
      return row.findings > 0 ? await holdPage(tx, ending, "disallowed", tx.now + TERMS.heldFor) : asBefore;
    case "denied":
      return row.findings > 0 ? await holdDenied(tx, policy, ending) : asBefore;
    case "missing":
      if (ending.isInDoubt) return asBefore;
      if (row.findings > 0) await withdrawPages(tx, origin.site, [row.id], ending.reason);
      return { findings: 0 };
    case "failed":
      return ending.noindex ? { ...await holdNoindex(tx, ending), dropped: undefined } : asBefore;
    default:
      return asBefore;
  }
}

async function pageRead(tx: Tx, policy: Policy, ending: Ending<"page">): Promise<Saved> {
  const { visit: { row, origin }, page: { outline: { directives, canonical } }, isLeading } = ending;
  if (directives.noindex) return await holdNoindex(tx, ending);
  // A page on hold has no hash.
  if (row.hash === null && row.public_at !== null) await reopenPage(tx, row.id);
  const saved = await storeFindings(tx, policy, ending);
  if (saved.novel) return saved;
  const twins = row.findings === 0 ? await pagesWithSameItems(tx, ending) : [];
  const isSpent = !isLeading && isReadOnce(policy, row);
  const isView = !directives.nofollow && await isDuplicate(tx, ending);
  // An alias that was fetched as a check would otherwise be revisited for ever.
  const duplicateOf = isView ? tidyUrl(canonical!) : ending.admission!.isCheck ? twins[0]?.href : undefined;
  if (!isSpent && !duplicateOf) return { ...saved, twins };
  await withdrawPages(tx, origin.site, [row.id], "removed");
  return { ...saved, twins, duplicateOf, findings: 0, dropped: isSpent ? "nothing-new" : "duplicate" };
}

async function holdNoindex(tx: Tx, ending: Ending): Promise<Saved> {
  const { row } = ending.visit;
  const mayHaveGiven = row.findings > 0 || (row.public_at !== null && row.reason !== "noindex");
  const held = mayHaveGiven && await holdPage(tx, ending, "noindex", tx.now + TERMS.heldFor);
  return { ...held, findings: 0, dropped: "noindex" };
}

/** The page has a stop of its own. If it refuses again once that has ended, it is erased. */
async function holdDenied(tx: Tx, { pace }: Policy, ending: Ending): Promise<Saved> {
  const { row, origin } = ending.visit;
  const deadline = await deadlineOf(tx.db, { ...origin, urlId: row.id }, "blocked") ?? Infinity;
  const isLasting = deadline - TERMS.heldAfterStop <= tx.now;
  return await holdPage(tx, ending, "blocked", isLasting ? tx.now : tx.now + pace.stop_for + TERMS.heldAfterStop);
}

async function holdPage(tx: Tx, { visit: { row, origin } }: Ending, cause: HoldCause, eraseAt: number): Promise<Saved> {
  const page = { site: origin.site, host: origin.host, urlId: row.id };
  const deadline = Math.min(eraseAt, await deadlineOf(tx.db, page, cause) ?? Infinity);
  await hold(tx, [page], cause, deadline);
  return { findings: 0, heldUntil: deadline > tx.now ? deadline : undefined };
}

async function storeFindings(tx: Tx, policy: Policy, ending: Ending<"page">): Promise<Saved> {
  const { visit: { row, origin }, page, response } = ending;
  if (!page.findings) return await confirm(tx, policy, ending, page.signals, page.outline.directives);
  const source = sourceOf(tx, policy, ending, page.signals, page.outline.directives);
  let found = page.findings.map(withTidyAddress);
  if (page.unreadByModel) found = await withEarlierModelFields(tx.db, row.id, found, page.unreadByModel);
  const screened = await screenFindings(tx, found, { ...source, url: row.url });
  const findings = await underRules(tx, row.id, screened, page.learnt);
  const hadFindings = row.findings > 0;
  const { findingCount, changed, ...saved } = await saveFindings(tx, findings, source, {
    ownerConfirms: policy.promises["owner-confirms"],
    hadFindings,
    believesIds: idBelief({ tx, policy, origin }, row.id),
  });
  const isTakenDown = screened.length !== page.findings.length;
  // A copy would hold what a takedown has removed.
  if (page.copy && !isTakenDown) {
    const contentType = header(response!.headers, "content-type");
    await saveCopy(tx, policy, { ...source, url: row.url }, {
      body: page.copy,
      pageHash: page.hash,
      contentType,
      nearMiss: page.nearMiss,
      gaveNothing: findings.length === 0,
      isForTeaching: row.read_as === FOR_TEACHING,
    });
  }
  return {
    ...saved,
    isTakenDown,
    findings: findingCount,
    changed: findings.length > 0 || hadFindings ? changed : undefined,
  };
}

async function confirm(
  tx: Tx,
  policy: Policy,
  ending: Ending,
  signals: Signals,
  directives: Pick<Directives, "unavailableAt">,
): Promise<Saved> {
  const { findings } = ending.visit.row;
  if (findings > 0) await confirmPage(tx, sourceOf(tx, policy, ending, signals, directives));
  return { findings };
}

function sourceOf(
  tx: Tx,
  policy: Policy,
  { visit }: Ending,
  signals: Signals,
  { unavailableAt }: Pick<Directives, "unavailableAt">,
): SourcePage {
  const expiresAt = Math.min(tx.now + recordLifetime(policy), unavailableAt ?? Infinity);
  return { urlId: visit.row.id, site: visit.origin.site, host: visit.origin.host, signals, expiresAt };
}

/** A canonical URL may itself carry a session id, which would make a new key on every view. */
export function withTidyAddress(finding: Finding): Finding {
  const url = tidyUrl(finding.url);
  return url === finding.url ? finding : { ...finding, url, key: finding.key.replace(finding.url, () => url) };
}

/**
 * Whether the page is a view of its canonical page, which has been read and says all that this one does. Sites often
 * point every page at their home page, or each page of a list at its first, so those claims are not believed.
 */
async function isDuplicate(tx: Tx, { visit: { url, row }, page }: Ending<"page">): Promise<boolean> {
  const { outline, findings } = page;
  const canonical = outline.canonical && tidyUrl(outline.canonical);
  if (!canonical || canonical === row.url || !findings || row.depth === 0 || patternOf(url).paging) return false;
  const original = await tx.db.selectFrom("urls").select(["id", "findings"]).where("url", "=", canonical)
    .where("state", "!=", "dropped").where("failures", "=", 0).where("reason", "in", ["read", "not-modified"])
    .executeTakeFirst();
  if (!original) return false;
  if (findings.length === 0) {
    return row.findings === 0 && new URL(canonical).pathname === url.pathname && url.pathname !== "/";
  }
  const shared = await tx.db.selectFrom("record_sources as here")
    .innerJoin("record_sources as there", "there.record_id", "here.record_id").select("here.record_id")
    .where("here.url_id", "=", row.id).where("there.url_id", "=", original.id).execute();
  return shared.length === findings.length && findings.every((finding) => !isFactSheet(finding.type));
}

async function pagesWithSameItems(tx: Tx, { visit: { row }, page }: Ending<"page">): Promise<URL[]> {
  const items = page.findings?.filter(({ type }) => !isFactSheet(type)).length ?? 0;
  if (items === 0) return [];
  const twins = await tx.db.selectFrom("record_sources as here")
    .innerJoin("record_sources as there", "there.record_id", "here.record_id")
    .innerJoin("urls", "urls.id", "there.url_id")
    .select("urls.url").where("here.url_id", "=", row.id).where("there.url_id", "!=", row.id)
    .where("urls.failures", "=", 0).where("urls.findings", "=", items).groupBy("urls.url").having(
      ({ fn }) => fn.countAll(),
      "=",
      items,
    )
    .orderBy("urls.url").limit(MOST_TWINS).execute();
  return twins.map(({ url }) => new URL(url));
}
