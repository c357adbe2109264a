// What a page that was read, or found unchanged, adds to the store.
import { header } from "../../core/http.ts";
import type { Directives } from "../../core/links.ts";
import type { Finding, Signals } from "../../core/records.ts";
import { hintOf } from "../../frontier/hints.ts";
import { isReadOnce } from "../../frontier/queue/key-pages.ts";
import { PRIORITY } from "../../frontier/queue/priority.ts";
import { DROP } from "../../frontier/queue/states.ts";
import { nextInterval } from "../../frontier/schedule.ts";
import { headerDirectives } from "../../parse/html/directives.ts";
import { patternOf } from "../../parse/urls/patterns.ts";
import { tidyUrl } from "../../parse/urls/tidy-url.ts";
import { recordLifetime } from "../../policy/policy.ts";
import { isProfile } from "../../record-types/registry.ts";
import { withEarlierModelFields } from "../../records/model-fields.ts";
import { saveFindings } from "../../records/save-findings.ts";
import { confirmPage, type SourcePage, updateSignals } from "../../records/save-record.ts";
import { NOTHING_KEPT } from "../../records/source-pages.ts";
import { withdrawPages } from "../../records/withdrawals.ts";
import { screenFindings } from "../../registers/takedowns/screening.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import { saveCopy } from "../../site/copies.ts";
import { DUPLICATE_OF, NOT_FOLLOWED } from "../../store/reasons.ts";
import type { PageOutcome } from "../outcome.ts";
import { learnAliases } from "./aliases.ts";
import { comeBackIn, type Effects, RARE_VISIT_FACTOR, type UrlCommit, wasRead } from "./effects.ts";
import { sitemapInterval } from "./sitemap.ts";

export async function commitPage(commit: UrlCommit, page: PageOutcome): Promise<Effects> {
  const { tx, run: { policy, discovery }, visit, attempt } = commit;
  const { row } = visit;
  const { directives, canonical, linksCut } = page.outline;
  const links = directives.nofollow ? [] : canonical ? [...page.outline.links, { url: canonical }] : page.outline.links;
  const leading = await discovery.enqueue(tx, links, { visit, depth: row.depth + 1 });

  const stored = directives.noindex ? await withdrawNoindex(commit) : await storeFindings(commit, page);
  const findings = stored.url.findings ?? row.findings;
  // Tokens and adverts make most pages differ on every view, so a page with records is judged by those.
  const changed = stored.changed ?? (page.hash !== row.hash && row.hash !== null);
  const { "content-signal": signal, "content-usage": usage } = attempt.exchange!.response!.headers;
  const url: Effects["url"] = {
    ...wasRead(commit, nextInterval(policy.revisit, row, changed)),
    priority: row.depth === 0
      ? PRIORITY.seed
      : findings > 0
      ? PRIORITY.hasFindings
      : hintOf({ url: row.url }, visit.url, policy.collect),
    hash: page.hash,
    unavailable_at: directives.unavailableAt ?? null,
    signal_headers: signal || usage ? JSON.stringify({ "content-signal": signal, "content-usage": usage }) : null,
    ...(page.findings || directives.noindex) &&
      { problems: page.problems.length > 0 ? JSON.stringify(page.problems) : null },
    ...page.unreadByModel && readAgain(commit),
    ...stored.url,
  };
  const { added, updated, novel } = stored;
  const detail = linksCut ? "some links were past the limits on their number or length, and are ignored" : undefined;
  const effects: Effects = {
    url: { ...url, detail: detail ?? (directives.nofollow || page.outline.mostlyNofollow ? NOT_FOLLOWED : null) },
    added,
    updated,
    detail,
    gave: novel ? "fruitful" : leading ? "leading" : "barren",
  };
  await learnAliases(commit, page, effects.gave);
  if (!novel && !directives.nofollow && await isDuplicate(commit, page)) {
    await withdrawPages(tx, visit.origin.site, [row.id], "removed");
    Object.assign(effects.url, NOTHING_KEPT, comeBackIn(commit, RARE_VISIT_FACTOR * policy.revisit.max), {
      reason: "duplicate",
      detail: DUPLICATE_OF + canonical,
      priority: 0,
    });
  }
  if (effects.gave === "barren" && isReadOnce(policy, row) && !directives.noindex) {
    await withdrawPages(tx, visit.origin.site, [row.id], "removed");
    Object.assign(effects.url, NOTHING_KEPT, DROP, { reason: "nothing-new" });
  }
  return effects;
}

/**
 * The model is asked again the next time that the page comes with a body. Only a first failure costs the site an
 * unconditional request for that.
 */
function readAgain({ run, visit: { row }, attempt }: UrlCommit): Effects["url"] {
  const isFirstFailure = row.hash !== null || row.public_at === null;
  const version = run.extraction.versionFor(attempt.admission!.signals);
  return { hash: null, read_as: isFirstFailure ? `${version}, without the model` : version };
}

/** A 304 confirms the page's records, and the directives that it had stay in force. */
export async function commitUnchanged(commit: UrlCommit): Promise<Effects> {
  const { tx, run: { policy }, visit: { row }, attempt } = commit;
  if (row.kind === "sitemap") return { url: wasRead(commit, sitemapInterval(policy)) };
  const { headers } = attempt.exchange!.response!;
  const directives = headerDirectives(headers, policy.identity.name);
  const unavailableAt = Math.min(directives.unavailableAt ?? Infinity, row.unavailable_at ?? Infinity);
  const url = wasRead(commit, nextInterval(policy.revisit, row, false));
  if (row.detail === NOT_FOLLOWED) url.detail = NOT_FOLLOWED;
  if (directives.noindex || row.reason === "noindex" || unavailableAt <= tx.now) {
    return { url: { ...url, ...(await withdrawNoindex(commit)).url } };
  }
  const earlier = withHeaderSignals(attempt.admission!.signals, JSON.parse(row.signal_headers ?? "{}"));
  await confirm(commit, withHeaderSignals(earlier, headers), { unavailableAt });
  return { url };
}

type Stored = Pick<Effects, "url" | "added" | "updated"> & { novel?: boolean; changed?: boolean };

async function withdrawNoindex({ tx, visit: { row, origin } }: UrlCommit): Promise<Stored> {
  if (row.public_at !== null && row.reason !== "noindex") await withdrawPages(tx, origin.site, [row.id], "noindex");
  return { url: { reason: "noindex", findings: 0, hash: null } };
}

async function storeFindings(commit: UrlCommit, page: PageOutcome): Promise<Stored> {
  const { tx, run: { policy }, visit: { row } } = commit;
  if (!page.findings) {
    await confirm(commit, page.signals, page.outline.directives);
    return { url: {} };
  }
  const source = sourceOf(commit, page.signals, page.outline.directives);
  let found = page.findings.map(withTidyAddress);
  if (page.unreadByModel) found = await withEarlierModelFields(tx.db, row.id, found, page.unreadByModel);
  const findings = await screenFindings(tx, found, { ...source, url: row.url });
  const hadFindings = row.findings > 0;
  const saved = await saveFindings(tx, findings, source, {
    ownerConfirms: policy.promises["owner-confirms"],
    hadFindings,
  });
  // A copy would hold what a takedown has removed.
  if (page.copy && findings.length === page.findings.length) {
    const contentType = header(commit.attempt.exchange!.response!.headers, "content-type");
    await saveCopy(tx, policy, { ...source, url: row.url }, { body: page.copy, contentType, nearMiss: page.nearMiss });
  }
  return {
    ...saved,
    url: { findings: saved.findingCount },
    changed: findings.length > 0 || hadFindings ? saved.changed : undefined,
  };
}

async function confirm(
  commit: UrlCommit,
  signals: Signals,
  directives: Pick<Directives, "unavailableAt">,
): Promise<void> {
  const { tx, visit: { row } } = commit;
  if (row.findings === 0) return;
  await updateSignals(tx, row.id, signals);
  await confirmPage(tx, sourceOf(commit, signals, directives));
}

function sourceOf(
  { tx, run, visit }: UrlCommit,
  signals: Signals,
  { unavailableAt }: Pick<Directives, "unavailableAt">,
): SourcePage {
  const expiresAt = Math.min(tx.now + recordLifetime(run.policy), unavailableAt ?? Infinity);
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
async function isDuplicate(
  { tx, visit: { url, row } }: UrlCommit,
  { outline, findings }: PageOutcome,
): Promise<boolean> {
  const canonical = outline.canonical && tidyUrl(outline.canonical);
  if (!canonical || canonical === row.url || !findings || row.depth === 0 || patternOf(url).paging) return false;
  const original = await tx.db.selectFrom("urls").select(["id", "findings"]).where("url", "=", canonical)
    .where("state", "!=", "dropped").where("reason", "in", ["read", "not-modified"]).executeTakeFirst();
  if (!original) return false;
  if (findings.length === 0) {
    return row.findings === 0 && new URL(canonical).pathname === url.pathname && url.pathname !== "/";
  }
  const shared = await tx.db.selectFrom("record_sources as here")
    .innerJoin("record_sources as there", "there.record_id", "here.record_id").select("here.record_id")
    .where("here.url_id", "=", row.id).where("there.url_id", "=", original.id).execute();
  return shared.length === findings.length && findings.every((finding) => !isProfile(finding.type));
}
