// Holds a record or suggestion to what its pages, and their robots.txt, last said.
import type { Evidence, Signals, Source } from "../../core/records.ts";
import { HOUR, isoTime } from "../../core/time.ts";
import { withHeaderSignals } from "../../robots/signals.ts";
import type { AuditContext } from "../context.ts";
import type { Subject } from "../ledger.ts";
import type { SiteReplay } from "../replay.ts";
import type { Copy } from "../robots-copies.ts";

const UNSTRUCTURED: readonly Source[] = ["embedded", "text", "model"];

/** A page that a finding rests on, with the last copy of its robots.txt. */
export interface SourceRow {
  url: string;
  fetched_at: number | null;
  signal_headers: string | null;
  origin: string;
  copy_id: number | null;
  confirmed_at: number;
}

export interface Gathered extends Subject {
  firstSeen: number;
  signals: Signals;
  /** Empty for a fact sheet, whose pages are judged by their own suggestions. */
  evidence: Evidence[];
  sources: SourceRow[];
}

type Page = SourceRow & { copy?: Copy; fromRobots: Signals; fromHeaders: Signals };

export async function checkSources(context: AuditContext, replay: SiteReplay, gathered: Gathered): Promise<void> {
  const pages: Page[] = [];
  for (const source of gathered.sources) {
    const botName = replay.robots.of(source.origin)?.botName ?? context.policy.identity.name;
    const copy = source.copy_id === null ? undefined : await context.copies.get(source.copy_id, botName);
    const fromHeaders = withHeaderSignals({}, JSON.parse(source.signal_headers ?? "{}"));
    pages.push({ ...source, copy, fromRobots: copy?.rules.signals(source.url) ?? {}, fromHeaders });
  }
  if (pages.length === 0) return;
  for (const page of pages) checkStillWelcome(context, replay, { ...gathered, url: page.url }, page);
  checkSignals(context, replay, gathered, pages);
}

function checkStillWelcome({ ledger, now }: AuditContext, replay: SiteReplay, gathered: Gathered, page: Page): void {
  const said = replay.pages.of(page.url);
  // A later request, made while the audit was reading, may have had another answer.
  if (said?.noindex && said.readAt === page.fetched_at) {
    return ledger.check(page.confirmed_at < said.readAt ? "withdraw" : "directives", { ...gathered, at: said.readAt }, {
      owed: "nothing on show from a page that says noindex",
      happened: "what it gave is exported",
    });
  }
  const { copy } = page;
  const since = said?.deniedAt === page.fetched_at
    ? `it refused the bot at ${isoTime(said.deniedAt)}`
    : copy && copy.first_read_at + HOUR < now && !copy.rules.allows(page.url) &&
      `the robots.txt of ${isoTime(copy.first_read_at)} disallows it`;
  const fault = { owed: `nothing on show from the page, since ${since}`, happened: "what it gave is exported" };
  ledger.check("withdraw", gathered, !!since && fault);
}

function checkSignals({ ledger }: AuditContext, replay: SiteReplay, gathered: Gathered, pages: Page[]): void {
  const refusals = pages.map(({ fromRobots, fromHeaders }) =>
    [...Object.entries(fromRobots), ...Object.entries(fromHeaders)].filter(([, answer]) => answer === "no")
      .map(([signal]) => signal)
  );
  if (refusals.some((signals) => signals.length === 0)) return;
  // A record from several pages carries the signals of the one that last confirmed it.
  const lacking = refusals.map((signals) => signals.find((signal) => gathered.signals[signal] !== "no"));
  // What was read before the site refused is no breach.
  const wasRefused = pages.every((page) =>
    (page.fromRobots["ai-input"] === "no" && page.copy!.first_read_at <= gathered.firstSeen) ||
    (page.fromHeaders["ai-input"] === "no" && (page.fetched_at ?? Infinity) <= gathered.firstSeen)
  );
  const fromModel = wasRefused && gathered.evidence.some(({ source }) => source === "model");
  ledger.check(
    "content-signal",
    gathered,
    fromModel
      ? { owed: "no text to a model, under ai-input=no", happened: "a model gave one of its values" }
      : lacking.every(Boolean) && { owed: `the site's signal ${lacking[0]}=no`, happened: "the record lacks it" },
  );
  if (!wasRefused || fromModel || !replay.binds("structured-only", gathered.firstSeen)) return;
  ledger.check(
    "structured-only",
    gathered,
    gathered.evidence.some(({ source }) => UNSTRUCTURED.includes(source)) &&
      { owed: "only structured data, under ai-input=no", happened: "a value was read from the page's text" },
  );
}
