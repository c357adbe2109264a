// conditional, nofollow and the waits before a check or a refresh. These rest on what the same page, or the page that
// linked to it, last answered.
import { isoTime, spellDuration } from "../../core/time.ts";
import type { Ledger } from "../ledger.ts";
import type { Sent } from "../log.ts";
import { isDenial } from "./refusals.ts";
import type { HostRegisters } from "./registers.ts";

/** About 100,000 URLs of one site. Requests for any further ones are counted as unchecked. */
const MOST_BYTES = 24_000_000;
const BYTES_BESIDE_URL = 160;

/** What a page said when it was last read. */
export interface PageMemory {
  readAt: number;
  hasValidator: boolean;
  noindex: boolean;
  /** When it refused us, if it has not been read since. */
  deniedAt?: number;
  /** The start of the first of its latest answers that all said nofollow. */
  nofollowSince?: number;
}

export class Pages {
  readonly #pages = new Map<string, PageMemory>();
  #bytes = 0;

  get isFull(): boolean {
    return this.#bytes >= MOST_BYTES;
  }

  of(url: string): PageMemory | undefined {
    return this.#pages.get(url);
  }

  see(ledger: Ledger, request: Sent, registers: HostRegisters): void {
    const page = this.#pages.get(request.url);
    if (page?.hasValidator) checkConditional(ledger, request, page, registers);
    else if (!page && this.isFull) ledger.cannotCheck("conditional");
    if (request.purpose === "file") checkUnread(ledger, request);
    if (page && request.is_check) checkWait(ledger, request, page);
    if (!page && request.referrer !== null) this.#checkReferrer(ledger, request, request.referrer);
    this.#remember(ledger, request, page);
  }

  #checkReferrer(ledger: Ledger, request: Sent, referrer: string): void {
    const page = this.#pages.get(referrer);
    if (!page) return this.isFull ? ledger.cannotCheck("directives") : undefined;
    // A URL that was pruned and found again was found after its old requests, perhaps somewhere else.
    const foundAt = request.found_at!;
    if (foundAt < (page.nofollowSince ?? Infinity) || foundAt > request.at) return ledger.pass("directives");
    const owed = `no link followed from ${referrer}, which said nofollow`;
    ledger.breach("directives", request, owed, "this URL was found there");
  }

  #remember(ledger: Ledger, request: Sent, page: PageMemory | undefined): void {
    const { url, at, status, outcome } = request;
    const isPage = request.purpose !== "sitemap";
    const noindex = isPage && request.noindex === 1;
    if (status === 304 && outcome === "not-modified" && page) {
      page.readAt = at;
      page.noindex ||= noindex;
    } else if ((status === 200 || status === 203) && outcome === "read") {
      if (noindex) ledger.pass("directives");
      if (!page && this.isFull) return;
      if (!page) this.#bytes += url.length + BYTES_BESIDE_URL;
      const nofollowSince = isPage && request.nofollow === 1 ? page?.nofollowSince ?? at : undefined;
      this.#pages.set(url, { readAt: at, hasValidator: request.has_validator === 1, noindex, nofollowSince });
    } else if (page && isDenial(request)) page.deniedAt = at;
    else if (page && request.location !== null) page.nofollowSince = undefined;
  }
}

function checkUnread(ledger: Ledger, request: Sent): void {
  const { status, bytes } = request;
  if ((status ?? 0) >= 300 || (bytes ?? 0) <= 1) ledger.pass("conditional");
  else ledger.breach("conditional", request, "no more than a file's first byte", `${bytes} bytes were read`);
}

/** A request that only checks a belief must not make a page's visits more frequent than `revisit.min`. */
function checkWait(ledger: Ledger, request: Sent, { readAt }: PageMemory): void {
  const { at, terms: { revisit: { min } } } = request;
  const owed = `${spellDuration(min)} before the page is fetched again as a check (revisit.min)`;
  ledger.check("gap", request, at - readAt < min && { owed, happened: `waited ${spellDuration(at - readAt)}` });
}

function checkConditional(ledger: Ledger, request: Sent, page: PageMemory, registers: HostRegisters): void {
  if (request.conditional === 1) return ledger.pass("conditional");
  // A 304 is of no use once the page's data is erased or the extractors are new. The log has only the crawler's word.
  if (request.refetch !== null || registers.hasErasedSince(page.readAt)) return ledger.cannotCheck("conditional");
  const owed = `the ETag or Last-Modified that the page gave at ${isoTime(page.readAt)}`;
  ledger.breach("conditional", request, owed, "it carried neither");
}

/** A page is fetched on request no sooner than `revisit.on_request` after it was last read. That is part of the gap. */
export class Refreshes {
  /** The pages that were read within that time, oldest first. */
  readonly #readAt = new Map<string, number>();

  see(ledger: Ledger, request: Sent): void {
    const { url, at, outcome, requested } = request;
    // Runs from before there were refreshes have no such term.
    const least = request.terms.revisit.on_request ?? 0;
    for (const [page, readAt] of this.#readAt) {
      if (at - readAt < least) break;
      this.#readAt.delete(page);
    }
    const readAt = this.#readAt.get(url);
    if (requested && readAt !== undefined) {
      const owed = `${spellDuration(least)} before the page is fetched again on request (revisit.on_request)`;
      ledger.breach("gap", request, owed, `waited ${spellDuration(at - readAt)}`);
    }
    if (outcome !== "read" && outcome !== "not-modified") return;
    this.#readAt.delete(url);
    this.#readAt.set(url, at);
  }
}
